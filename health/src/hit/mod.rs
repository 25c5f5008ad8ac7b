//! A hit, as a game describes it.

mod exchange;
mod landing;
mod receipt;
mod rule;
mod ruling;
mod scaling;
mod strike;

use attributes_owner_chain::Owner;

pub(crate) use exchange::exchange;
pub use receipt::{HitOutcome, HitReceipt, HitStep, Impact, Stage};
pub(crate) use rule::Portion;
pub use rule::{Blow, DamageRule};
pub(crate) use scaling::attacker_factor;

use crate::rules::Combat;
use crate::stat::{COMBAT_STATS, CombatStats};
use crate::{HealthError, Stat};

/// Damage on its way to a victim.
///
/// ```
/// # use attributes_health::*;
/// # let hero = PlainHost::new().spawn();
/// let flame_strike = Hit::mixed(&[("physical", 30.0), ("fire", 12.0)]).by(hero);
/// let bite = Hit::new(8).by(hero).with(Stat::Lifesteal, 0.25);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit<'a> {
    /// Whose hooks, stats and team count, and who is credited. It need have no health, and may have
    /// been despawned.
    pub attacker: Option<Owner>,
    /// The game's own word for what it is, such as a skill's name, for hooks and events.
    pub cause: &'a str,
    /// True damage skips armour and affinity.
    pub is_true: bool,
    /// Whether it goes straight to health.
    pub skips_shields: bool,
    /// An indirect hit, such as a poison's, steals no life, is not reflected, does not execute, and
    /// starts no invulnerability.
    pub is_indirect: bool,
    /// Whether it is a crit.
    pub crit: Crit,
    /// A product of the attacker's modifiers to use in place of asking them. See
    /// [`ReadHealth::attacker_factor`](crate::ReadHealth::attacker_factor).
    pub attacker_factor: Option<f64>,
    /// For a periodic hit, the [`remainder`](Impact::remainder) of the one before.
    pub carry: f64,
    /// Its one portion, unless it is mixed.
    single: Option<(Option<&'a str>, f64)>,
    mixed: &'a [(&'a str, f64)],
    bonuses: Option<CombatStats>,
    /// A stat that was given a bonus and can have none.
    misused: Option<Stat>,
}

/// Whether a hit is a crit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Crit {
    /// The host's dice decide, by the attacker's chance.
    #[default]
    Roll,
    /// It is.
    Always,
    /// It is not.
    Never,
}

impl<'a> Hit<'a> {
    /// A hit of the first damage type of its victim's rules, from nobody. An amount must be finite
    /// and not negative.
    #[inline]
    pub fn new(amount: impl Into<f64>) -> Self {
        Self::of(None, amount)
    }

    /// A hit of one damage type.
    #[inline]
    pub fn of(damage_type: impl Into<Option<&'a str>>, amount: impl Into<f64>) -> Self {
        Self { single: Some((damage_type.into(), amount.into())), ..Self::mixed(&[]) }
    }

    /// A hit of several portions, each with its damage type.
    #[inline]
    pub fn mixed(portions: &'a [(&'a str, f64)]) -> Self {
        Self {
            attacker: None,
            cause: "",
            is_true: false,
            skips_shields: false,
            is_indirect: false,
            crit: Crit::Roll,
            attacker_factor: None,
            carry: 0.0,
            single: None,
            mixed: portions,
            bonuses: None,
            misused: None,
        }
    }

    /// This hit from `attacker`.
    #[inline]
    #[must_use]
    pub fn by(self, attacker: impl Into<Option<Owner>>) -> Self {
        Self { attacker: attacker.into(), ..self }
    }

    /// This hit with a `cause`.
    #[must_use]
    pub fn cause(self, cause: &'a str) -> Self {
        Self { cause, ..self }
    }

    /// This hit as true damage.
    #[must_use]
    pub fn true_damage(self) -> Self {
        Self { is_true: true, ..self }
    }

    /// This hit, going straight to health.
    #[must_use]
    pub fn skipping_shields(self) -> Self {
        Self { skips_shields: true, ..self }
    }

    /// This hit as an indirect one.
    #[must_use]
    pub fn indirect(self) -> Self {
        Self { is_indirect: true, ..self }
    }

    /// This hit with its crit decided another way.
    #[must_use]
    pub fn crit(self, crit: Crit) -> Self {
        Self { crit, ..self }
    }

    /// This hit with `bonus` added to a stat for it alone, before that is held to its range. The hit
    /// is refused if the stat is a pool's.
    #[must_use]
    pub fn with(mut self, stat: Stat, bonus: impl Into<f64>) -> Self {
        match stat.index() {
            Some(index) => self.bonuses.get_or_insert([0.0; COMBAT_STATS])[index] += bonus.into(),
            None => self.misused = Some(stat),
        }
        self
    }

    /// The damage type and amount of each portion, as they were given.
    pub fn portions(&self) -> impl Iterator<Item = (Option<&'a str>, f64)> + use<'a> {
        self.single.into_iter().chain(self.mixed.iter().map(|&(name, amount)| (Some(name), amount)))
    }

    /// Validates it, and lists its portions in the order of these rules' damage types, so that the
    /// order in which they were given changes nothing.
    #[inline(always)]
    fn unpack(&self, combat: &Combat, portions: &mut Vec<Portion>) -> Result<(), HealthError> {
        portions.clear();
        if let Some((name, amount)) = self.single {
            portions.push(Portion::new(combat, name, amount)?);
        }
        for &(name, amount) in self.mixed {
            portions.push(Portion::new(combat, Some(name), amount)?);
        }
        if portions.len() > 1 {
            portions.sort_unstable_by_key(Portion::order);
        }
        HealthError::carry(self.carry)?;
        if let Some(factor) = self.attacker_factor {
            HealthError::amount("an attacker's factor", factor)?;
        }
        if let Some(&value) =
            self.bonuses.as_ref().and_then(|it| it.iter().find(|it| !it.is_finite()))
        {
            return Err(HealthError::BadNumber { what: "a bonus of a hit", value });
        }
        match self.misused {
            Some(stat) => Err(HealthError::NoSuchStat { stat, of: "a hit".into() }),
            None => Ok(()),
        }
    }
}
