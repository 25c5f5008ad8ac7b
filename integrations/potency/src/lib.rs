//! An attribute scales the magnitude of the statuses that its owner receives.
//!
//! - **Placement:** on the receiver itself, the owner that has the statuses. Attaching it anywhere
//!   else is refused. The attributes may be on any ancestor.
//! - **Range:** each answer is **floored at 0**, with no ceiling, and then they multiply. An answer
//!   that is not finite is skipped.
//!
//! A [`PowerAdapter`] is the same for the statuses that its owner gives, and goes on the source.
//!
//! ```
//! use attributes_adapter_kit::*;
//! use attributes_potency::PotencyAdapter;
//! use attributes_status_effects::*;
//!
//! let rules = Rules::from_toml("attributes.frailty = 50")?;
//! let statuses = StatusRules::from_toml("statuses.poison = { duration = 9, magnitude = 10 }")?;
//! let mapping = Mapping::new(&rules, "frailty", "1 + value / 100", Miss::NoOpinion)?;
//!
//! let mut host = PlainHost::new();
//! let hero = host.spawn_with(HostedSet::from(AttributeSet::new(&rules)));
//! host.insert(hero, Statuses::new(&statuses))?;
//! host.attach(hero, PotencyAdapter(mapping, StatusFilter::default()).into_hook("frailty"))?;
//! host.apply_status(hero, &Application::of("poison"))?;
//! assert_eq!(host.statuses(hero)?.get("poison")?.map(|it| it.magnitude()), Some(15.0));
//! # Ok::<(), Failure>(())
//! ```

use attributes_adapter_kit::{Answer, Mapping, Site};
use attributes_status_effects::{Incoming, StatusFilter, StatusPotency, StatusPower};

/// A [`StatusPotency`] that answers with an attribute of the receiver, for some statuses.
#[derive(Clone, Debug)]
pub struct PotencyAdapter(pub Mapping, pub StatusFilter);

impl StatusPotency for PotencyAdapter {
    fn factor(&self, receiver: Site<'_>, status: Incoming<'_>) -> Answer {
        if self.1.admits(status) { self.0.answer(receiver) } else { Ok(None) }
    }
}

/// A [`StatusPower`] that answers with an attribute of the source, for some statuses.
#[derive(Clone, Debug)]
pub struct PowerAdapter(pub Mapping, pub StatusFilter);

impl StatusPower for PowerAdapter {
    fn factor(&self, source: Site<'_>, status: Incoming<'_>) -> Answer {
        if self.1.admits(status) { self.0.answer(source) } else { Ok(None) }
    }
}
