//! The section `[adapters]`: each entry goes to the crate that its `seam` names.

use attributes_core::Text;
use attributes_document::Fields;
use attributes_owner_chain::Hook;

#[allow(unused_imports, reason = "which are used depends on the features")]
use crate::*;

/// Each seam, which is also the name of its feature, and whether its systems are compiled in.
const SEAMS: [(&str, bool); 5] = [
    ("attacker-damage", cfg!(feature = "health")),
    ("healing", cfg!(feature = "health")),
    ("affinity", cfg!(feature = "health")),
    ("health-stats", cfg!(feature = "health")),
    ("pool-attributes", cfg!(feature = "health")),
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
        other => {
            // To skip it while its system runs would give wrong numbers in silence.
            if let Some((feature, true)) = other {
                let message = format!("`{name}` needs the feature `{feature}` of game-attributes");
                it.problems.push(Problem::new(name.span(), message));
            }
            it.skip_the_rest();
            None
        }
    }
}
