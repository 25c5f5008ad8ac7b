//! An attribute scales the damage that its owner takes: a resistance, or a weakness.
//!
//! - **Placement:** on the victim itself, the owner that has the health. Attaching it anywhere else
//!   is refused. The attributes may be on any ancestor.
//! - **Range:** several multiply, for each typed portion of a hit. No answer is no opinion. An answer
//!   at or below 0 is **immune**: the portion lands for 0, and never heals. An answer that is not
//!   finite is skipped.
//!
//! ```
//! use attributes_adapter_kit::*;
//! use attributes_affinity::AffinityAdapter;
//! use attributes_health::*;
//!
//! let rules = Rules::from_toml("attributes.fire_resistance = '75%'")?;
//! let health = HealthRules::from_toml("health.damage_types = ['physical', 'fire']")?;
//! let mapping = Mapping::new(&rules, "fire_resistance", "1 - value", Miss::NoOpinion)?;
//! let adapter = AffinityAdapter::of_types(mapping, &health, ["fire"])?;
//!
//! let mut host = PlainHost::new();
//! let imp = host.spawn_with(HostedSet::from(AttributeSet::new(&rules)));
//! host.insert(imp, health.plain_health(100))?;
//! host.attach(imp, adapter.into_hook("fire"))?;
//! assert_eq!(host.hit(imp, &Hit::mixed(&[("physical", 10.0), ("fire", 20.0)]))?.lost, 15);
//! # Ok::<(), Failure>(())
//! ```

use attributes_adapter_kit::{Answer, Fields, Mapping, Problems, Rules, Site, Text};
use attributes_health::{DamageAffinity, HealthRules, Hit};

/// A [`DamageAffinity`] that answers with an attribute of the victim.
#[derive(Clone, Debug)]
pub struct AffinityAdapter {
    mapping: Mapping,
    /// None, for all.
    types: Option<Vec<String>>,
}

impl AffinityAdapter {
    /// An adapter for every type of damage.
    pub fn new(mapping: Mapping) -> Self {
        Self { mapping, types: None }
    }

    /// An adapter that has no opinion on any type of damage but these.
    ///
    /// # Errors
    ///
    /// If `health` lacks one of them.
    pub fn of_types(
        mapping: Mapping,
        health: &HealthRules,
        types: impl IntoIterator<Item = impl Into<Text>>,
    ) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let types = types.into_iter().map(Into::into).map(|name: Text| {
            health.check_damage_type(&name, &mut problems);
            name.to_string()
        });
        let types = Some(types.collect());
        problems.or(Self { mapping, types })
    }

    /// Reads it from a rules file: the keys of a [`Mapping`], and `types`.
    #[doc(hidden)]
    pub fn read(rules: &Rules, health: &HealthRules, adapter: &mut Fields<'_>) -> Option<Self> {
        match (Mapping::read(rules, adapter), adapter.get::<Vec<Text>>("types")) {
            (mapping, None) => mapping.map(Self::new),
            (mapping, Some(types)) => Self::of_types(mapping?, health, types)
                .map_err(|it| adapter.problems.append(it))
                .ok(),
        }
    }
}

impl DamageAffinity for AffinityAdapter {
    fn factor(&self, victim: Site<'_>, damage_type: &str, _: &Hit<'_>) -> Answer {
        match &self.types {
            Some(types) if !types.iter().any(|it| it == damage_type) => Ok(None),
            _ => self.mapping.answer(victim),
        }
    }
}
