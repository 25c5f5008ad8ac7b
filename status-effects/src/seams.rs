//! The traits through which a game's own code scales statuses and gives them their meaning.
//!
//! Each is looked for on one owner, and never up its chain.

use attributes_owner_chain::{Answer, Doubt, Failure, Hook, HostMut, Owner, Placement, Seam, Site};

use crate::rules::StatusRule;
use crate::{StatusDef, Statuses};

/// A status that is being applied, or that follows its source.
#[derive(Clone, Copy)]
pub struct Incoming<'a> {
    pub(crate) rule: &'a StatusRule,
    /// Who gets it.
    pub receiver: Owner,
    /// Who gives it.
    pub source: Option<Owner>,
}

impl<'a> Incoming<'a> {
    /// Its name.
    pub fn name(self) -> &'a str {
        &self.rule.name
    }

    /// Whether this is its name or one of its labels.
    pub fn is(self, name: &str) -> bool {
        self.rule.is(name)
    }

    /// Its definition.
    pub fn definition(self) -> &'a StatusDef {
        &self.rule.def
    }
}

macro_rules! factor_seam {
    ($(#[$doc:meta])* $name:ident, $placement:expr) => {
        $(#[$doc])*
        pub trait $name: Send + Sync + 'static {
            /// Its answer for a status. The site's owner is the one that it is on.
            ///
            /// # Errors
            ///
            /// Any. It is then skipped.
            fn factor(&self, site: Site<'_>, status: Incoming<'_>) -> Answer;

            /// This under `key`, to attach to an owner.
            fn into_hook(self, key: impl Into<String>) -> Hook
            where
                Self: Sized,
            {
                Hook::new::<dyn $name>(key, Box::new(self))
            }
        }

        impl Seam for dyn $name {
            const PLACEMENT: Placement = $placement;
        }
    };
}

factor_seam! {
    /// Scales the magnitude of the statuses that the owner it is on gives, as spell power does.
    ///
    /// It is found on **the source itself**. Each answer is **floored at 0**, and then they multiply.
    StatusPower, |host, owner| {
        Doubt::unless_beside::<Statuses>(host, owner, "on the owner that is named as the source")?.mere_suspicion()
    }
}

factor_seam! {
    /// Scales the magnitude of the statuses that the owner it is on receives.
    ///
    /// It is found on **the receiver itself**. Each answer is **floored at 0**, with no ceiling, and
    /// then they multiply.
    StatusPotency, ON_THE_RECEIVER
}

factor_seam! {
    /// Gives the share of its duration that a status keeps on the owner it is on.
    ///
    /// It is found on **the receiver itself**. Each answer is **clamped to `0..=1`**, and then they
    /// multiply. A status that keeps no time is resisted.
    StatusResistance, ON_THE_RECEIVER
}

/// Gives statuses their meaning: what they do while in effect, and at each tick.
///
/// It is found on **the receiver itself**. Several are called in the order attached, after the
/// statuses have changed and before their events, though after the event of a tick. One that fails is skipped, and logged once.
///
/// ```
/// use attributes_status_effects::*;
///
/// #[derive(Clone)]
/// struct Hearts(f64);
/// struct Burning;
///
/// impl StatusEffect for Burning {
///     fn tick(&self, host: &mut dyn HostMut, tick: &mut StatusTick<'_>) -> Result<(), Failure> {
///         host.state_mut::<Hearts>(tick.owner).ok_or("it has no hearts")?.0 -= tick.amount;
///         Ok(())
///     }
/// }
///
/// let rules = StatusRules::from_toml("statuses.burn = { duration = 3, period = 1, magnitude = 2 }")?;
/// let mut host = PlainHost::new();
/// let hero = host.spawn_with(Statuses::new(&rules));
/// host.insert(hero, Hearts(10.0))?;
/// host.attach(hero, Burning.into_hook("burning"))?;
/// host.apply_status(hero, &Application::of("burn"))?;
/// advance(&mut host, 9, &mut [&mut StatusSystem::default()])?;
/// assert_eq!(host.state::<Hearts>(hero)?.map(|it| it.0), Some(4.0));
/// # Ok::<(), Failure>(())
/// ```
pub trait StatusEffect: Send + Sync + 'static {
    /// A factor to keep with an application, for [`StatusTick::captured`]. Each answer is floored at
    /// 0, and then they multiply.
    ///
    /// # Errors
    ///
    /// Any.
    fn capture(&self, _receiver: Site<'_>, _status: Incoming<'_>) -> Answer {
        Ok(None)
    }

    /// Hears that a status was applied, or that how much of it is in effect has changed.
    ///
    /// # Errors
    ///
    /// Any.
    fn changed(&self, _host: &mut dyn HostMut, _standing: &Standing<'_>) -> Result<(), Failure> {
        Ok(())
    }

    /// Hears that a status has come back from a snapshot, whose other effects are restored apart.
    /// The rules may have been patched meanwhile.
    ///
    /// # Errors
    ///
    /// Any.
    fn restored(&self, _host: &mut dyn HostMut, _standing: &Standing<'_>) -> Result<(), Failure> {
        Ok(())
    }

    /// Carries out one tick of a status.
    ///
    /// # Errors
    ///
    /// Any.
    fn tick(&self, _host: &mut dyn HostMut, _tick: &mut StatusTick<'_>) -> Result<(), Failure> {
        Ok(())
    }

    /// This effect under `key`, to attach to a receiver.
    fn into_hook(self, key: impl Into<String>) -> Hook
    where
        Self: Sized,
    {
        Hook::new::<dyn StatusEffect>(key, Box::new(self))
    }
}

const ON_THE_RECEIVER: Placement = |host, owner| {
    Doubt::unless_beside::<Statuses>(host, owner, "on the owner that has the statuses")
};

impl Seam for dyn StatusEffect {
    const PLACEMENT: Placement = ON_THE_RECEIVER;
}

/// How much of a status is in effect.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Standing<'a> {
    /// The receiver.
    pub owner: Owner,
    /// Tells it from every other status of its receiver, and from all that began in the same host. It stays through
    /// saves, so a copy that is loaded has it too.
    pub id: u64,
    /// Its name.
    pub status: &'a str,
    /// It is 0 once the status has ended, and while it is suspended.
    pub stacks: u32,
    /// The magnitude of one stack, or their mean if they differ.
    pub magnitude: f64,
}

/// One tick of a status.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StatusTick<'a> {
    /// The receiver.
    pub owner: Owner,
    /// The name of the status.
    pub status: &'a str,
    /// Who is credited with it. That owner may have been despawned.
    pub source: Option<Owner>,
    /// The magnitude times the stacks that tick together. If it is `spread`, this tick's share of that.
    pub amount: f64,
    /// What [`StatusEffect::capture`] gave, or 1.
    pub captured: f64,
    /// A finite number that an effect may keep from one tick to the next, such as what rounding has
    /// left over. It starts at 0.
    pub carry: f64,
}
