//! An attribute scales the hits that its owner deals.
//!
//! - **Placement:** on the attacker itself, the owner that a hit names. On a weapon whose wielder is
//!   named it is never called, and an audit lists it. The attributes may be on any ancestor.
//! - **Range:** several multiply. Any answer at or below 0 **cancels the hit**: no shield is spent,
//!   and nothing triggers. An answer that is not finite is skipped.
//!
//! ```
//! use attributes_adapter_kit::*;
//! use attributes_attacker_damage::AttackerDamageAdapter;
//! use attributes_health::*;
//!
//! let rules = Rules::from_toml("attributes.might = 50")?;
//! let mapping = Mapping::new(&rules, "might", "1 + value / 100", Miss::NoOpinion)?;
//!
//! let mut host = PlainHost::new();
//! let hero = host.spawn_with(HostedSet::from(AttributeSet::new(&rules)));
//! host.attach(hero, AttackerDamageAdapter(mapping).into_hook("might"))?;
//! let wolf = host.spawn_with(Health::new(100));
//! assert_eq!(host.hit(wolf, &Hit::new(20).by(hero))?.lost, 30);
//! # Ok::<(), Failure>(())
//! ```

use attributes_adapter_kit::{Answer, Mapping, Owner, Site};
use attributes_health::{AttackerDamageModifier, Hit};

/// An [`AttackerDamageModifier`] that answers with an attribute of the attacker.
#[derive(Clone, Debug)]
pub struct AttackerDamageAdapter(pub Mapping);

impl AttackerDamageModifier for AttackerDamageAdapter {
    fn factor(&self, attacker: Site<'_>, _victim: Owner, _: &Hit<'_>) -> Answer {
        self.0.answer(attacker)
    }
}
