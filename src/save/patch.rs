//! What a patch would do to the saves of the rules before it.

use std::collections::BTreeSet;

use attributes_core::{AttributeSet, HostedSet, Name, NameKind, Problem, Problems};
use attributes_owner_chain::PlainHost;

use super::names::Known;
use super::{Missing, SaveError, Saver};
use crate::migration::{Change, Step};
use crate::{GameRules, Migration};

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

    /// The migrations that a save of the rules `old` counts as done, and that those rules lack or have
    /// otherwise. Such a save would load without them.
    pub fn missed_migrations(&self, old: &Self) -> impl Iterator<Item = &Migration> {
        let done = self.migrations.since(0).filter(|it| it.version <= old.attributes.version());
        done.filter(|new| !old.migrations.since(0).any(|it| it.has_the_steps_of(new)))
    }

    /// What a patch from the rules `old` probably does not mean to do to saves.
    pub fn patch_warnings(&self, old: &Self) -> Problems {
        let (mut warnings, version) = (self.idle_steps(old), old.attributes.version());
        // What a name has become, unless a step has given it new numbers.
        let untouched = |kind: NameKind, name: &str| {
            let (new, _) = self.migrations.follow(version, kind.named(name))?;
            let mut steps = self.migrations.since(version).flat_map(|it| &it.steps);
            let sets = |it: &Change| it.sets(kind, name) || it.sets(kind, &new);
            (!steps.any(|step| matches!(step, Step::Change(it) if sets(it)))).then_some(new)
        };
        let mut warn =
            |message: String, help| warnings.push(Problem::new(None, message).help(help));
        let [before, after] = [old, self].map(|it| AttributeSet::new(&it.attributes));
        for (name, attribute) in old.attributes.attributes() {
            if before.reader().is_derived(attribute).unwrap_or(false)
                && let Some(new) = untouched(NameKind::Attribute, name)
                && self.attributes.find_attribute(&new).is_some()
                && !after.reader().is_derived(&new).unwrap_or(true)
            {
                let message = format!("`{new}` is no longer derived, so saves get its default");
                warn(message, "`add` it with a `formula`, to give each owner a base");
            }
        }
        #[cfg(feature = "status-effects")]
        for name in old.statuses.statuses() {
            let kept = |it: &crate::StatusDef| (it.magnitude, it.spread, it.duration.is_none());
            if let Some(new) = untouched(NameKind::Status, name)
                && let (Ok(before), Ok(after)) =
                    (old.statuses.status(name), self.statuses.status(&new))
                && kept(before) != kept(after)
            {
                let message =
                    format!("in saves, the status `{new}` keeps its old magnitude and end");
                warn(message, "to change those, `transform` its `magnitude` or its `duration`");
            }
        }
        warnings
    }

    /// The steps since the rules `old` whose subject neither those nor an earlier step has, as for a typo.
    fn idle_steps(&self, old: &Self) -> Problems {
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
