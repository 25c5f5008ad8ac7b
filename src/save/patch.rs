//! What a patch would do to the saves of the rules before it.

use std::collections::BTreeSet;

use attributes_core::{AttributeSet, HostedSet, Name, NameKind, Problem, Problems};
use attributes_owner_chain::PlainHost;

use super::names::Known;
use super::{Missing, SaveError, Saver};
use crate::GameRules;
use crate::migration::Step;

impl GameRules {
    /// The names that a save of the rules `old` can hold, and that these rules neither have nor migrate.
    /// A save that holds one would not load.
    pub fn missing_from(&self, old: &Self) -> Vec<Missing> {
        let (known, mut found) = (Known::of(self), BTreeSet::new());
        let follow = |name: Name<'_>| self.migrations.follow(old.attributes.version(), name);
        for (&kind, groups) in &Known::of(old).0 {
            for (within, names) in groups {
                let within = Some(within.as_str()).filter(|it| !it.is_empty());
                for (text, within) in
                    names.iter().filter_map(|it| follow(kind.named(it).within(within)))
                {
                    if known.lacks(kind.named(&text).within(within.as_deref())) {
                        found.insert((kind, text, within));
                    }
                }
            }
        }
        // What is missing everywhere need not be listed for each archetype or profile too.
        let everywhere = found.clone();
        found.retain(|(kind, name, within)| {
            within.is_none() || !everywhere.contains(&(*kind, name.clone(), None))
        });
        known.explain(found)
    }

    /// Saves a new owner of each archetype under the rules `old`, and loads that under these. The code of
    /// migrations is left out.
    ///
    /// # Errors
    ///
    /// Why it does not load.
    pub fn rehearse(&self, old: &Self) -> Result<(), SaveError> {
        let (mut host, mut saver) = (PlainHost::new(), Saver::new(self));
        host.spawn_with(HostedSet::from(AttributeSet::new(&old.attributes)));
        old.attributes.archetypes().for_each(|name| _ = old.spawn(&mut host, name));
        for step in self.migrations.since(0).flat_map(|it| &it.steps) {
            if let Step::Code { saves: Some(key), .. } = step {
                saver = saver.migration(key.as_str(), |_| Ok(()));
            }
        }
        let save = Saver::new(old).save(&host)?;
        saver.restore(&mut host, save).map(drop)
    }

    /// The steps since the rules `old` whose subject neither those nor an earlier step has, as for a typo.
    pub fn idle_steps(&self, old: &Self) -> Problems {
        let (known, mut made, mut idle) = (Known::of(old), BTreeSet::new(), Problems::default());
        for step in self.migrations.since(old.attributes.version()).flat_map(|it| &it.steps) {
            let Step::Change(change) = step else { continue };
            let Some(subject) = change.subject.as_name() else { continue };
            made.extend(change.makes().map(|name| (subject.kind, name)));
            // A game's own hooks are in no rules, and a pool may be of any profile.
            let is_known = matches!(subject.kind, NameKind::Hook)
                || (subject.kind, subject.within) == (NameKind::Pool, None)
                || !known.lacks(subject);
            if !is_known && !made.contains(&(subject.kind, subject.text)) {
                let message = format!("the old rules have no {} `{}`", subject.kind, subject.text);
                idle.push(Problem::new(change.subject.name.span(), message));
            }
        }
        idle
    }
}
