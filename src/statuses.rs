//! The adapters that give statuses their meaning, which the keys of each status configure.

use attributes_core::{Node, Problems, Text};
use attributes_owner_chain::{ChainError, Hook, Owner, PlainHost};
use attributes_status_effects::Statuses;

use crate::{GameRules, Outfit};

/// The keys of a status that an adapter reads, and whether it is missing though its systems are there.
const KEYS: [(&str, [&str; 2], bool); 2] = [
    ("status-modifiers", ["bundle", "modifiers"], !cfg!(feature = "status-modifiers")),
    (
        "status-health",
        ["hit", "heal"],
        cfg!(all(feature = "health", not(feature = "status-health"))),
    ),
];

/// Each of those adapters, and whether it needs a health.
#[derive(Clone, Debug, Default)]
pub(crate) struct Effects(Vec<(Hook, bool)>);

impl Effects {
    #[allow(unused_variables, unused_mut, reason = "which are used depends on the features")]
    pub(crate) fn read(rules: &GameRules, section: Option<&Node>, problems: &mut Problems) -> Self {
        let (all, mut hooks) =
            (section.map_or(&[][..], |it| it.entries(&mut Problems::default())), Vec::new());
        for (feature, keys, _) in KEYS.into_iter().filter(|it| it.2) {
            if let Some((name, _)) =
                all.iter().find(|(_, it)| keys.iter().any(|key| it.get(key).is_some()))
            {
                problems.push(crate::adapters::needs_feature(name, feature));
            }
        }
        #[cfg(feature = "status-modifiers")]
        {
            let adapter = all
                .iter()
                .fold(crate::StatusModifierAdapter::default(), |adapter, (name, node)| {
                    adapter.read(&rules.attributes, name, node, problems)
                });
            hooks.push((crate::StatusEffect::into_hook(adapter, "status-modifiers"), false));
        }
        #[cfg(feature = "status-health")]
        {
            let all = all.iter().filter_map(|(name, node)| {
                Some(((name.as_str(), rules.statuses.status(name).ok()?), node))
            });
            let adapter = all
                .fold(crate::StatusHealthAdapter::default(), |adapter, (status, node)| {
                    adapter.read(&rules.health, status, node, problems)
                });
            hooks.push((crate::StatusEffect::into_hook(adapter, "status-health"), true));
            hooks.push((crate::StatusHealthAdapter::death_hook("status-death"), true));
        }
        Self(hooks)
    }

    pub(crate) fn hooks(&self, has_health: bool) -> impl Iterator<Item = &Hook> {
        self.0.iter().filter(move |(_, needs_health)| has_health || !needs_health).map(|it| &it.0)
    }
}

/// Builds attributes with the bundles that statuses write inline. If one of those has a problem it
/// builds them without, so that the problem is told with those of all other sections.
#[cfg(feature = "status-modifiers")]
pub(crate) fn build_with_bundles(
    rules: crate::RulesBuilder,
    section: Option<&Node>,
) -> Result<crate::Rules, Problems> {
    let Some(section) = section else { return rules.build() };
    let define = |rules, (name, status): (String, _)| {
        crate::StatusModifierAdapter::define(rules, &name, status)
    };
    section.children().into_iter().fold(rules.clone(), define).build().or_else(|_| rules.build())
}

impl Outfit {
    pub(crate) fn with_statuses<'a>(
        mut self,
        rules: &GameRules,
        mut immune_to: impl Iterator<Item = &'a Text>,
    ) -> Self {
        #[cfg(feature = "health")]
        let has_health = self.health.is_some();
        #[cfg(not(feature = "health"))]
        let has_health = false;
        if rules.statuses.statuses().len() > 0 {
            self.statuses = immune_to
                .try_fold(Statuses::new(&rules.statuses), |it, name| it.immune_to(name))
                .ok();
            self.hooks.extend(rules.effects.hooks(has_health).cloned());
        }
        self
    }
}

impl GameRules {
    /// Lets an owner of a plain host that is of no archetype have statuses, with the adapters that
    /// give them their meaning. Give it any health first. What it has of these already stays.
    ///
    /// # Errors
    ///
    /// [`ChainError::NoOwner`].
    pub fn allow_statuses(&self, host: &mut PlainHost, owner: Owner) -> Result<(), ChainError> {
        if host.state_mut::<Statuses>(owner).is_none() {
            host.insert(owner, Statuses::new(&self.statuses))?;
        }
        for hook in self.effects.hooks(true) {
            if !host.hooks_mut(owner)?.as_slice().iter().any(|it| it.key() == hook.key()) {
                // One that needs a health is refused where there is none.
                _ = host.attach(owner, hook.clone());
            }
        }
        Ok(())
    }
}
