//! An attribute shortens the statuses that its owner receives.
//!
//! - **Placement:** on the receiver itself, the owner that has the statuses. Attaching it anywhere
//!   else is refused. The attributes may be on any ancestor.
//! - **Range:** an answer is the share of the duration that is **kept**. Each is **clamped to
//!   `0..=1`**, and then they multiply. At 0 the status is resisted. An answer that is not finite is
//!   skipped.
//!
//! ```
//! use attributes_adapter_kit::*;
//! use attributes_resistance::ResistanceAdapter;
//! use attributes_status_effects::*;
//!
//! let rules = Rules::from_toml("attributes.tenacity = '25%'")?;
//! let statuses = StatusRules::from_toml("statuses.stun = { duration = 2000, labels = ['control'] }")?;
//! let mapping = Mapping::new(&rules, "tenacity", "1 - value", Miss::NoOpinion)?;
//! let adapter = ResistanceAdapter(mapping, StatusFilter::new(&statuses, ["control"])?);
//!
//! let mut host = PlainHost::new();
//! let hero = host.spawn_with(HostedSet::from(AttributeSet::new(&rules)));
//! host.insert(hero, Statuses::new(&statuses))?;
//! host.attach(hero, adapter.into_hook("tenacity"))?;
//! host.apply_status(hero, &Application::of("stun"))?;
//! assert_eq!(host.statuses(hero)?.get("stun")?.and_then(|it| it.remaining()), Some(1_500));
//! # Ok::<(), Failure>(())
//! ```

use attributes_adapter_kit::{Answer, Mapping, Site};
use attributes_status_effects::{Incoming, StatusFilter, StatusResistance};

/// A [`StatusResistance`] that answers with an attribute of the receiver, for some statuses.
#[derive(Clone, Debug)]
pub struct ResistanceAdapter(pub Mapping, pub StatusFilter);

impl StatusResistance for ResistanceAdapter {
    fn factor(&self, receiver: Site<'_>, status: Incoming<'_>) -> Answer {
        if self.1.admits(status) { self.0.answer(receiver) } else { Ok(None) }
    }
}
