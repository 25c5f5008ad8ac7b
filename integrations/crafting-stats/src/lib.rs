//! The time, the cost or the yield of crafting follows an attribute.
//!
//! - **Placement:** on the crafter **or any ancestor**. It reads the attributes that serve the owner
//!   it is on.
//! - **Range:** each answer is **floored at 0**, and then all on the chain multiply. One that is not
//!   finite is skipped. A job keeps what they gave when it was accepted.
//!
//! ```
//! use attributes_adapter_kit::*;
//! use attributes_crafting::*;
//! use attributes_crafting_stats::CraftingStatAdapter;
//!
//! let rules = Rules::from_toml("attributes.haste = 100")?;
//! let crafting = CraftingRules::from_toml("recipes.rest = { outputs = [], time = 60 }")?;
//! let mapping = Mapping::new(&rules, "haste", "100 / (100 + value)", Miss::NoOpinion)?;
//!
//! let mut host = PlainHost::new();
//! let smith = host.spawn_with(HostedSet::from(AttributeSet::new(&rules)));
//! host.insert(smith, Crafting::new(&crafting))?;
//! host.attach(smith, CraftingStatAdapter::new(CraftingStat::Time, mapping).into_hook("haste"))?;
//! assert_eq!(host.check_craft(smith, &Order::of("rest"))?.time, 30);
//! # Ok::<(), Failure>(())
//! ```

use attributes_adapter_kit::{Answer, Fields, Mapping, Rules, Site, Text};
use attributes_crafting::{CraftingRules, CraftingStat, CraftingStats, Request};

/// [`CraftingStats`] that scale one stat by an attribute.
#[derive(Clone, Debug)]
pub struct CraftingStatAdapter {
    stat: CraftingStat,
    /// None, for all recipes.
    discipline: Option<String>,
    mapping: Mapping,
}

impl CraftingStatAdapter {
    /// An adapter for a stat of all recipes.
    pub fn new(stat: CraftingStat, mapping: Mapping) -> Self {
        Self { stat, discipline: None, mapping }
    }

    /// This adapter, with no opinion on the recipes of any other discipline.
    #[must_use]
    pub fn only_for(self, discipline: &str) -> Self {
        Self { discipline: Some(discipline.into()), ..self }
    }

    /// Reads it from a rules file: the keys of a [`Mapping`], `stat` and `discipline`.
    #[doc(hidden)]
    pub fn read(rules: &Rules, crafting: &CraftingRules, adapter: &mut Fields<'_>) -> Option<Self> {
        let stats = [
            ("time", CraftingStat::Time),
            ("cost", CraftingStat::Cost),
            ("yield", CraftingStat::Yield),
        ];
        let (mapping, stat) = (Mapping::read(rules, adapter), adapter.require_word("stat", &stats));
        let discipline: Option<Text> = adapter.get("discipline");
        discipline.iter().for_each(|name| crafting.check_discipline(name, adapter.problems));
        Some(Self {
            stat: stat?,
            discipline: discipline.map(|it| it.to_string()),
            mapping: mapping?,
        })
    }
}

impl CraftingStats for CraftingStatAdapter {
    fn factor(&self, holder: Site<'_>, stat: CraftingStat, request: &Request<'_>) -> Answer {
        let is_ours = self.discipline.is_none()
            || self.discipline.as_deref() == request.recipe.discipline.as_deref();
        if stat == self.stat && is_ours { self.mapping.answer(holder) } else { Ok(None) }
    }
}
