//! The section `[adapters]`: each entry goes to the crate that its `seam` names.

use attributes_core::Text;
use attributes_document::Fields;
use attributes_owner_chain::Hook;

#[allow(unused_imports, reason = "which are used depends on the features")]
use crate::*;

/// Each seam, and whether its systems are compiled in.
pub(crate) const SEAMS: [(&str, bool); 10] = [
    ("attacker-damage", cfg!(feature = "health")),
    ("healing", cfg!(feature = "health")),
    ("affinity", cfg!(feature = "health")),
    ("health-stats", cfg!(feature = "health")),
    ("pool-attributes", cfg!(feature = "health")),
    ("potency", cfg!(feature = "status-effects")),
    ("power", cfg!(feature = "status-effects")),
    ("resistance", cfg!(feature = "status-effects")),
    ("crafting-level", cfg!(feature = "crafting")),
    ("crafting-stats", cfg!(feature = "crafting")),
];

/// None, if it has a problem or its system is not compiled in.
#[allow(unused_variables, reason = "which are used depends on the features")]
pub(crate) fn read(rules: &GameRules, name: &Text, it: &mut Fields<'_>) -> Option<Hook> {
    let (key, attributes) = (name.as_str(), &rules.attributes);
    match it.require_word("seam", &SEAMS.map(|seam| (seam.0, seam))) {
        #[cfg(feature = "attacker-damage")]
        Some(("attacker-damage", _)) => {
            Some(AttackerDamageAdapter(Mapping::read(attributes, it)?).into_hook(key))
        }
        #[cfg(feature = "healing")]
        Some(("healing", _)) => Some(HealingAdapter(Mapping::read(attributes, it)?).into_hook(key)),
        #[cfg(feature = "affinity")]
        Some(("affinity", _)) => {
            Some(AffinityAdapter::read(attributes, &rules.health, it)?.into_hook(key))
        }
        #[cfg(feature = "health-stats")]
        Some(("health-stats", _)) => {
            Some(HealthStatAdapter::read(attributes, &rules.health, it)?.into_hook(key))
        }
        #[cfg(feature = "pool-attributes")]
        Some(("pool-attributes", _)) => {
            Some(PoolAdapter::read(attributes, &rules.health, it)?.into_hook(key))
        }
        #[cfg(feature = "potency")]
        Some(("potency", _)) => {
            filtered(rules, it).map(|it| PotencyAdapter(it.0, it.1).into_hook(key))
        }
        #[cfg(feature = "potency")]
        Some(("power", _)) => filtered(rules, it).map(|it| PowerAdapter(it.0, it.1).into_hook(key)),
        #[cfg(feature = "resistance")]
        Some(("resistance", _)) => {
            filtered(rules, it).map(|it| ResistanceAdapter(it.0, it.1).into_hook(key))
        }
        #[cfg(feature = "crafting-level")]
        Some(("crafting-level", _)) => {
            Some(CraftingLevelAdapter::read(attributes, &rules.crafting, it)?.into_hook(key))
        }
        #[cfg(feature = "crafting-stats")]
        Some(("crafting-stats", _)) => {
            Some(CraftingStatAdapter::read(attributes, &rules.crafting, it)?.into_hook(key))
        }
        other => {
            if let Some((seam, true)) = other {
                it.problems
                    .push(needs_feature(name, if seam == "power" { "potency" } else { seam }));
            }
            it.skip_the_rest();
            None
        }
    }
}

/// Of two adapters for one stat of health, the later answers. That lets an archetype replace one that it
/// extends, but within one list it is a slip, such as a missing `pool`.
#[cfg(feature = "health-stats")]
pub(crate) fn check_rivals(rules: &GameRules, listed: &[Text], problems: &mut Problems) {
    let mut answered = std::collections::BTreeMap::new();
    for name in listed {
        let word = |key| {
            let node = rules.adapter_section.as_ref()?.get(name)?.get(key)?;
            node.text(&mut Problems::default())
        };
        let is = |key, wanted| word(key).is_some_and(|it| it.eq_ignore_ascii_case(wanted));
        let pool = word("pool").map_or(HEALTH.into(), |it| it.to_string());
        if let Some(stat) = word("stat").filter(|_| is("seam", "health-stats"))
            && let Some(rival) = answered.insert((stat.to_lowercase(), pool.clone()), name)
            && rival.as_str() != name.as_str()
            && !is("miss", "no_opinion")
        {
            let message = format!("`{rival}` and `{name}` both give the `{stat}` of `{pool}`");
            problems.push(Problem::new(name.span(), message).help("give one a `pool`, or drop it"));
        }
    }
}

/// To skip an adapter while its systems run would give wrong numbers in silence.
pub(crate) fn needs_feature(name: &Text, feature: &str) -> Problem {
    Problem::new(name.span(), format!("`{name}` needs the feature `{feature}` of game-attributes"))
}

#[cfg(any(feature = "potency", feature = "resistance"))]
fn filtered(rules: &GameRules, it: &mut Fields<'_>) -> Option<(Mapping, StatusFilter)> {
    Mapping::read(&rules.attributes, it).zip(Some(StatusFilter::read(&rules.statuses, it)))
}
