//! An attribute scales the healing that its owner receives, lifesteal included.
//!
//! - **Placement:** on the healed owner itself, the one that has the health. Attaching it anywhere
//!   else is refused. The attributes may be on any ancestor.
//! - **Range:** **each answer is clamped**, to `0..=10` unless that health's profile says otherwise,
//!   and then they multiply. An answer that is not finite is skipped.
//!
//! ```
//! use attributes_adapter_kit::*;
//! use attributes_healing::HealingAdapter;
//! use attributes_health::*;
//!
//! let rules = Rules::from_toml("attributes.spirit = 50")?;
//! let mapping = Mapping::new(&rules, "spirit", "1 + value / 100", Miss::NoOpinion)?;
//!
//! let mut host = PlainHost::new();
//! let hero = host.spawn_with(HostedSet::from(AttributeSet::new(&rules)));
//! host.insert(hero, Health::new(100))?;
//! host.attach(hero, HealingAdapter(mapping).into_hook("spirit"))?;
//! host.hit(hero, &Hit::new(90))?;
//! assert_eq!(host.heal(hero, &Heal::new(20))?.healed, 30);
//! # Ok::<(), Failure>(())
//! ```

use attributes_adapter_kit::{Answer, Mapping, Site};
use attributes_health::{Heal, HealingModifier};

/// A [`HealingModifier`] that answers with an attribute of the healed owner.
#[derive(Clone, Debug)]
pub struct HealingAdapter(pub Mapping);

impl HealingModifier for HealingAdapter {
    fn factor(&self, healed: Site<'_>, _: &Heal) -> Answer {
        self.0.answer(healed)
    }
}
