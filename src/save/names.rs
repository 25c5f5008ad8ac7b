//! The names that rules define, and those that they lack.

use std::collections::BTreeSet;
use std::fmt;

use attributes_core::{AttributeSet, Fate, Name, NameKind, Patch, Suggestion};
use attributes_owner_chain::{Hook, Registry};

use super::record::Contents;
use super::{SaveError, Saver};
use crate::GameRules;

/// Only this many missing names get a suggestion, since each is compared with all that are known.
const MAX_SUGGESTIONS: usize = 100;

/// A name that saved state can hold, and that the rules do not have.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Missing {
    /// What it stands for. [`NameKind::Base`] is a base that was set, of an attribute that is derived now.
    pub kind: NameKind,
    /// The name.
    pub name: String,
    /// The archetype of a base, the bundle of a parameter, or the profile of a pool.
    pub within: Option<String>,
    /// The known name that is most like it.
    pub nearest: Option<Suggestion>,
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}`", self.kind, self.name)?;
        self.within.iter().try_for_each(|it| write!(f, " of `{it}`"))?;
        match self.kind {
            NameKind::Base => f.write_str(", which is a formula now"),
            NameKind::Hook => {
                f.write_str(", which is neither an adapter of the rules nor in the registry")
            }
            NameKind::State => f.write_str(", whose type the saver has not been told of"),
            _ => self.nearest.iter().try_for_each(|it| write!(f, "; {it}")),
        }
    }
}

/// Every name that the rules define and saved state can hold: by kind, and then by what it is within.
#[derive(Default)]
pub(super) struct Known(
    pub(super) foldhash::HashMap<NameKind, foldhash::HashMap<String, BTreeSet<String>>>,
);

/// A name, and what it is within.
type Lack = (NameKind, String, Option<String>);

impl Known {
    pub(super) fn of(rules: &GameRules) -> Self {
        use NameKind::*;
        let (mut known, attributes) = (Self::default(), &rules.attributes);
        for kind in [Attribute, Archetype, Bundle, Model, Table, Link, Label] {
            known.add(kind, None, attributes.names(kind));
        }
        known.add(Base, None, AttributeSet::new(attributes).stored_bases().map(|it| it.0));
        for set in attributes
            .archetypes()
            .filter_map(|it| AttributeSet::with_archetype(attributes, it).ok())
        {
            known.add(Base, set.archetype(), set.stored_bases().map(|it| it.0));
        }
        for bundle in attributes.bundles().filter_map(|it| attributes.bundle(it).ok()) {
            known.add(Parameter, bundle.name(), bundle.params().map(|it| it.0));
        }
        known.add(Hook, None, rules.hooks().map(self::Hook::key));
        #[cfg(feature = "health")]
        {
            known.add(Profile, None, rules.health.profiles());
            for profile in rules.health.profiles().map(Some).chain([None]) {
                known.add(Pool, profile, rules.health.pools(profile));
            }
        }
        #[cfg(feature = "status-effects")]
        known.add(Status, None, rules.statuses.tags());
        #[cfg(feature = "crafting")]
        {
            known.add(Recipe, None, rules.crafting.recipes());
            known.add(Item, None, rules.crafting.items());
            known.add(Station, None, rules.crafting.stations());
        }
        known
    }

    fn add<'a>(
        &mut self,
        kind: NameKind,
        within: Option<&str>,
        names: impl IntoIterator<Item = &'a str>,
    ) {
        let names = names.into_iter().map(String::from).collect();
        self.0.entry(kind).or_default().insert(within.unwrap_or_default().into(), names);
    }

    /// None, if what the name is within is itself unknown, or rules do not define its kind.
    fn beside(&self, name: Name<'_>) -> Option<&BTreeSet<String>> {
        self.0.get(&name.kind)?.get(name.within.unwrap_or_default())
    }

    pub(super) fn lacks(&self, name: Name<'_>) -> bool {
        self.beside(name).is_some_and(|all| !all.contains(name.text))
            // The base of an unknown attribute is told of as that.
            && (name.kind != NameKind::Base || !self.lacks(NameKind::Attribute.named(name.text)))
    }

    pub(super) fn explain(&self, lacks: BTreeSet<Lack>) -> Vec<Missing> {
        let explain = |(index, (kind, name, within)): (usize, Lack)| {
            let known = self
                .beside(kind.named(&name).within(within.as_deref()))
                .filter(|_| index < MAX_SUGGESTIONS);
            let nearest =
                known.and_then(|all| Suggestion::nearest(&name, all.iter().map(String::as_str)));
            Missing { kind, name, within, nearest }
        };
        lacks.into_iter().enumerate().map(explain).collect()
    }
}

impl Saver {
    /// A bag and a job can hold what the rules lack. Any other unknown name is found as owners are built,
    /// so only these are looked for beforehand.
    pub(super) fn check_goods(
        &self,
        save: &mut Contents,
        registry: &Registry,
    ) -> Result<(), SaveError> {
        let lacks = |name: Name<'_>| self.known().lacks(name);
        let mut finder = Finder { lacks, found: BTreeSet::new() };
        for record in &mut save.owners {
            record.crafting.iter_mut().for_each(|it| it.queue.patch(&mut finder));
            record.inventory.iter_mut().for_each(|it| it.patch(&mut finder));
        }
        if finder.found.is_empty() { Ok(()) } else { self.check_names(save, registry) }
    }

    fn known(&self) -> &Known {
        self.derived.known.get_or_init(|| Known::of(&self.rules))
    }

    /// Lists every name that is unknown.
    pub(super) fn check_names(
        &self,
        save: &mut Contents,
        registry: &Registry,
    ) -> Result<(), SaveError> {
        let known = self.known();
        let lacks = |name: Name<'_>| match name.kind {
            NameKind::Hook => known.lacks(name) && !registry.has(name.text),
            NameKind::Bundle => {
                known.lacks(name) && self.rules.attributes.bundle(name.text).is_err()
            }
            NameKind::State => self.kinds.under(name.text).is_none(),
            _ => known.lacks(name),
        };
        let mut finder = Finder { lacks, found: BTreeSet::new() };
        save.owners.iter_mut().for_each(|record| record.patch(&mut finder));
        if finder.found.is_empty() {
            Ok(())
        } else {
            Err(SaveError::Missing(known.explain(finder.found)))
        }
    }
}

struct Finder<F> {
    lacks: F,
    found: BTreeSet<Lack>,
}

impl<F: Fn(Name<'_>) -> bool> Patch for Finder<F> {
    fn name(&mut self, name: Name<'_>) -> Fate {
        if !name.is_loose && (self.lacks)(name) {
            self.found.insert((name.kind, name.text.into(), name.within.map(String::from)));
        }
        Fate::Kept
    }
}
