//! The names that saved state holds, and the one way to go through them.
//!
//! Each system shows every name in its snapshot to a [`Patch`], and does what that says. So one walk
//! serves to rename, to remove, and to list the names that new rules lack.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum NameKind {
    /// An attribute.
    Attribute,
    /// The stored base of an attribute, within an archetype.
    Base,
    /// The modifiers of an attribute, within a bundle.
    Modifier,
    /// An archetype.
    Archetype,
    /// A bundle.
    Bundle,
    /// A parameter, within a bundle.
    Parameter,
    /// A stacking model.
    Model,
    /// A table.
    Table,
    /// A tag of modifiers.
    Tag,
    /// A link to another owner.
    Link,
    /// A label of reads.
    Label,
    /// The key of a hook, such as an adapter of the rules.
    Hook,
    /// A profile of health.
    Profile,
    /// A named pool or a shield, within a profile.
    Pool,
    /// A status, or a label of statuses.
    Status,
    /// A recipe.
    Recipe,
    /// An item.
    Item,
    /// A currency.
    Currency,
    /// A kind of station.
    Station,
    /// The key of a game's own type of state.
    State,
}

impl NameKind {
    /// As a message says it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Attribute => "attribute",
            Self::Base => "base",
            Self::Modifier => "modifier",
            Self::Archetype => "archetype",
            Self::Bundle => "bundle",
            Self::Parameter => "parameter",
            Self::Model => "stacking model",
            Self::Table => "table",
            Self::Tag => "tag",
            Self::Link => "link",
            Self::Label => "label",
            Self::Hook => "hook",
            Self::Profile => "profile",
            Self::Pool => "pool",
            Self::Status => "status",
            Self::Recipe => "recipe",
            Self::Item => "item",
            Self::Currency => "currency",
            Self::Station => "station",
            Self::State => "state",
        }
    }

    /// A name of this kind.
    pub fn named(self, text: &str) -> Name<'_> {
        Name { kind: self, text, within: None, tag: None, is_loose: false }
    }
}

impl fmt::Display for NameKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// One name, as saved state holds it.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    /// What it stands for.
    pub kind: NameKind,
    /// The name itself.
    pub text: &'a str,
    /// What it is within, for the kinds that say so, if that has a name.
    pub within: Option<&'a str>,
    /// The tag, for a modifier.
    pub tag: Option<&'a str>,
    /// Whether it can do without a definition in the rules, as a run-time attribute can.
    pub is_loose: bool,
}

impl<'a> Name<'a> {
    /// This name within another.
    #[must_use]
    pub fn within(self, within: Option<&'a str>) -> Self {
        Self { within, ..self }
    }

    /// This name, needing no definition if `is_loose`.
    #[must_use]
    pub fn loose(self, is_loose: bool) -> Self {
        Self { is_loose, ..self }
    }
}

/// What becomes of a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It stays.
    Kept,
    /// This takes its place.
    Renamed(String),
    /// What it names goes.
    Removed,
}

/// Is shown the names and numbers of a snapshot, and says what becomes of each.
pub trait Patch {
    /// What becomes of a name.
    fn name(&mut self, name: Name<'_>) -> Fate;

    /// What becomes of the number that something has under `key`.
    fn number(&mut self, _of: Name<'_>, _key: &str, value: f64) -> f64 {
        value
    }

    /// What takes the place of a modifier's formula, if anything does.
    fn formula(&mut self, _of: Name<'_>, _formula: &str) -> Option<String> {
        None
    }

    /// Hears that a rename has brought two things under one name, where only one can be.
    fn collide(&mut self, _name: Name<'_>) {}
}

impl dyn Patch + '_ {
    /// Shows it `text`, as a name that is otherwise like `like`. Renames it, and says whether it stays.
    pub fn keeps<T: Deref<Target = str> + From<String>>(
        &mut self,
        like: Name<'_>,
        text: &mut T,
    ) -> bool {
        match self.name(Name { text, ..like }) {
            Fate::Kept => {}
            Fate::Renamed(new) => *text = new.into(),
            Fate::Removed => return false,
        }
        true
    }

    /// The same, for a name that may be absent.
    pub fn optional<T: Deref<Target = str> + From<String>>(
        &mut self,
        kind: NameKind,
        text: &mut Option<T>,
    ) {
        text.take_if(|text| !self.keeps(kind.named(""), text));
    }

    /// The same for each key of `map`. Where two keys become one, `merge` says whether it could add
    /// the second value to the first.
    pub fn keys<'a, K: Deref<Target = str> + From<String> + Ord, V>(
        &mut self,
        like: impl Fn(&str) -> Name<'a>,
        map: &mut BTreeMap<K, V>,
        merge: impl Fn(&mut V, V) -> bool,
    ) {
        let mut fates = Vec::new();
        let moved = map.extract_if(.., |text, _| {
            match self.name(Name { text, ..like(text) }) {
                Fate::Kept => return false,
                fate => fates.push(fate),
            }
            true
        });
        for ((_, value), fate) in Vec::from_iter(moved).into_iter().zip(fates) {
            let Fate::Renamed(text) = fate else { continue };
            match map.get_mut(&K::from(text.clone())) {
                Some(first) => {
                    if !merge(first, value) {
                        self.collide(Name { text: &text, ..like(&text) });
                    }
                }
                None => _ = map.insert(text.into(), value),
            }
        }
    }

    /// What becomes of a whole number, to the nearest. One that it leaves alone keeps every digit.
    pub fn count(&mut self, of: Name<'_>, key: &str, count: u64) -> u64 {
        let new = self.number(of, key, count as f64);
        if new == count as f64 { count } else { new.round() as u64 }
    }
}
