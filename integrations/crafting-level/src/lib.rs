//! An attribute is a crafter's level in a discipline.
//!
//! - **Placement:** on the crafter **or any ancestor**. The nearest that answers counts. It reads the
//!   attributes that serve the owner it is on.
//! - **Range:** the answer is rounded down, floored at 0, and saturates. One that is not finite is
//!   skipped. With no answer, a recipe that needs a level is refused.
//!
//! ```
//! use attributes_adapter_kit::*;
//! use attributes_crafting::*;
//! use attributes_crafting_level::CraftingLevelAdapter;
//!
//! let rules = Rules::from_toml("attributes.smithing_xp = 950")?;
//! let mapping = Mapping::new(&rules, "smithing_xp", "value / 100", Miss::NoOpinion)?;
//!
//! let mut host = PlainHost::new();
//! let smith = host.spawn_with(HostedSet::from(AttributeSet::new(&rules)));
//! host.attach(smith, CraftingLevelAdapter::new("smithing", mapping).into_hook("smithing"))?;
//! assert_eq!(host.crafting_level(smith, "smithing")?, Some(9));
//! assert_eq!(host.crafting_level(smith, "cooking")?, None);
//! # Ok::<(), Failure>(())
//! ```

use attributes_adapter_kit::{Answer, Fields, Mapping, Owner, Rules, Site, Text};
use attributes_crafting::{CraftingLevelSource, CraftingRules};

/// A [`CraftingLevelSource`] that answers for one discipline with an attribute.
#[derive(Clone, Debug)]
pub struct CraftingLevelAdapter {
    discipline: String,
    mapping: Mapping,
}

impl CraftingLevelAdapter {
    /// An adapter for a discipline.
    pub fn new(discipline: &str, mapping: Mapping) -> Self {
        Self { discipline: discipline.into(), mapping }
    }

    /// Reads it from a rules file: the keys of a [`Mapping`], and `discipline`.
    #[doc(hidden)]
    pub fn read(rules: &Rules, crafting: &CraftingRules, adapter: &mut Fields<'_>) -> Option<Self> {
        let (mapping, discipline): (_, Text) =
            (Mapping::read(rules, adapter), adapter.require("discipline")?);
        crafting.check_discipline(&discipline, adapter.problems);
        Some(Self::new(&discipline, mapping?))
    }
}

impl CraftingLevelSource for CraftingLevelAdapter {
    fn level(&self, holder: Site<'_>, _crafter: Owner, discipline: &str) -> Answer {
        if discipline == self.discipline { self.mapping.answer(holder) } else { Ok(None) }
    }
}
