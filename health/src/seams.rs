//! The traits through which a game's own code gives health its numbers.
//!
//! Each is looked for on one owner, and never up its chain.

use attributes_owner_chain::{Answer, Doubt, Hook, Owner, Placement, Seam, Site};

use crate::{Heal, Health, Hit, PoolStat};

/// Scales the hits of the owner that it is on.
///
/// It is found on **the attacker itself**. Several multiply. Any answer at or below 0 **cancels the
/// hit**: no shield is spent, and nothing triggers.
pub trait AttackerDamageModifier: Send + Sync + 'static {
    /// What to multiply the hit by. The site's owner is the attacker.
    ///
    /// # Errors
    ///
    /// Any. It is then skipped.
    fn factor(&self, site: Site<'_>, victim: Owner, hit: &Hit<'_>) -> Answer;

    /// This modifier under `key`, to attach to an attacker.
    fn into_hook(self, key: impl Into<String>) -> Hook
    where
        Self: Sized,
    {
        Hook::new::<dyn AttackerDamageModifier>(key, Box::new(self))
    }
}

/// Scales each type of damage that the owner it is on takes.
///
/// It is found on **the victim itself**. Several multiply, for each portion of a hit. An answer at
/// or below 0 is **immune**: that portion lands for 0, and never heals.
pub trait DamageAffinity: Send + Sync + 'static {
    /// What to multiply a portion of this type by. The site's owner is the victim.
    ///
    /// # Errors
    ///
    /// Any. It is then skipped.
    fn factor(&self, site: Site<'_>, damage_type: &str, hit: &Hit<'_>) -> Answer;

    /// This affinity under `key`, to attach to an owner that has health.
    fn into_hook(self, key: impl Into<String>) -> Hook
    where
        Self: Sized,
    {
        Hook::new::<dyn DamageAffinity>(key, Box::new(self))
    }
}

/// Scales the healing that the owner it is on receives, lifesteal included.
///
/// It is found on **the healed owner itself**. **Each answer is clamped**, to `0..=10` unless the
/// profile says otherwise, and then they multiply.
pub trait HealingModifier: Send + Sync + 'static {
    /// What to multiply the heal by. The site's owner is the healed one.
    ///
    /// # Errors
    ///
    /// Any. It is then skipped.
    fn factor(&self, site: Site<'_>, heal: &Heal) -> Answer;

    /// This modifier under `key`, to attach to an owner that has health.
    fn into_hook(self, key: impl Into<String>) -> Hook
    where
        Self: Sized,
    {
        Hook::new::<dyn HealingModifier>(key, Box::new(self))
    }
}

/// Answers for the [`Stat`](crate::Stat)s of the owner that it is on, in place of its own numbers.
///
/// It is found on **the owner itself**. Of several, the last attached that answers counts. The
/// answer is **held to the stat's range**. It is asked whenever the stat is used, and as time passes.
pub trait HealthStats: Send + Sync + 'static {
    /// The value of a stat of the site's owner.
    ///
    /// # Errors
    ///
    /// Any. It is then skipped.
    fn stat(&self, site: Site<'_>, stat: PoolStat<'_>) -> Answer;

    /// These stats under `key`, to attach to their owner.
    fn into_hook(self, key: impl Into<String>) -> Hook
    where
        Self: Sized,
    {
        Hook::new::<dyn HealthStats>(key, Box::new(self))
    }
}

impl Health {
    /// The placement of a hook that is looked for on the owner that has the health.
    pub const BESIDE: Placement =
        |host, owner| Doubt::unless_beside::<Self>(host, owner, "on the owner that has the health");

    /// That of a hook that is looked for on an attacker. A trap can attack and has no health, so
    /// there is only a suspicion, when an ancestor has one.
    pub const ON_AN_ATTACKER: Placement = |host, owner| {
        let looked_for = "on the owner that a hit names as its attacker";
        Doubt::unless_beside::<Self>(host, owner, looked_for)?.mere_suspicion()
    };
}

impl Seam for dyn AttackerDamageModifier {
    const PLACEMENT: Placement = Health::ON_AN_ATTACKER;
}

impl Seam for dyn DamageAffinity {
    const PLACEMENT: Placement = Health::BESIDE;
}

impl Seam for dyn HealingModifier {
    const PLACEMENT: Placement = Health::BESIDE;
}

/// Some stats are an attacker's.
impl Seam for dyn HealthStats {
    const PLACEMENT: Placement = Health::ON_AN_ATTACKER;
}
