//! Statuses that have passed validation.

mod check;
mod definition;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use attributes_document::{Check, Fields, Files, FromNode, Problems, Text, Unknown};

pub use definition::{DiminishingDef, DispelDef, Per, Stacking, StatusDef, Trigger, TriggerDef};

use crate::{Incoming, StatusError};

/// The most stacks of one status that can each have a timer. Each of their ticks looks through all.
const MAX_PARTS: u32 = 1_000;

/// A game's statuses, validated. They never change, and a clone shares them.
///
/// ```
/// use attributes_status_effects::{StatusDef, StatusRules};
///
/// let poison = StatusDef { duration: Some(5_000), period: Some(1_000), ..Default::default() };
/// let rules = StatusRules::new([("poison", poison)])?;
/// assert_eq!(rules.status("poison")?.magnitude, 1.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct StatusRules(Arc<Compiled>);

#[derive(Default)]
struct Compiled {
    statuses: Vec<StatusRule>,
    by_name: BTreeMap<Arc<str>, StatusId>,
    /// The names of all statuses and labels.
    tags: BTreeSet<Box<str>>,
    dispel_types: BTreeSet<Box<str>>,
}

/// A place in [`Compiled::statuses`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StatusId(u32);

pub(crate) struct StatusRule {
    pub(crate) id: StatusId,
    pub(crate) name: Arc<str>,
    pub(crate) def: StatusDef,
    /// What the magnitude is divided by to give the amount of a tick.
    pub(crate) shares: f64,
    /// Whether any status blocks it. If none does, applying it need not look at the others.
    pub(crate) is_blockable: bool,
}

impl StatusRule {
    /// Whether `tag` is its name or one of its labels.
    pub(crate) fn is(&self, tag: &str) -> bool {
        *self.name == *tag || self.def.labels.iter().any(|label| label.as_str() == tag)
    }

    pub(crate) fn is_any(&self, tags: &[Text]) -> bool {
        tags.iter().any(|tag| self.is(tag))
    }

    /// How many of the stacks that an application brings it can have.
    pub(crate) fn stacks_of(&self, brought: u32) -> u32 {
        if self.has_stacks() { brought.min(self.def.max_stacks) } else { 1 }
    }

    pub(crate) fn has_stacks(&self) -> bool {
        matches!(self.def.stacking, Stacking::Stack | Stacking::Independent)
    }
}

impl StatusRules {
    /// Validates statuses that are written in code.
    ///
    /// # Errors
    ///
    /// Every problem that they have.
    pub fn new(
        statuses: impl IntoIterator<Item = (impl Into<Text>, StatusDef)>,
    ) -> Result<Self, Problems> {
        let statuses = statuses.into_iter().map(|(name, it)| (name.into(), it)).collect();
        let mut problems = Problems::default();
        let rules = Self::compile(statuses, Check::new("statuses", None, &mut problems));
        problems.or(rules)
    }

    /// Loads the `[statuses]` section of a TOML or JSON file, and of those that it includes.
    ///
    /// # Errors
    ///
    /// Every problem that the section has.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Problems> {
        Self::from_files(&Files::load(path))
    }

    /// Reads the `[statuses]` section of TOML text.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load).
    pub fn from_toml(text: &str) -> Result<Self, Problems> {
        Self::from_files(&Files::from_toml(text))
    }

    /// Reads the `[statuses]` section of files from anywhere.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load).
    pub fn from_files(files: &Files) -> Result<Self, Problems> {
        files.read(Self::read)
    }

    /// The same, for whoever reads other sections too. If it adds a problem, the result serves only
    /// to look for more.
    pub fn read(files: &Files, problems: &mut Problems) -> Self {
        let section = files.section("statuses", &[], problems);
        let statuses = section.as_ref().and_then(|it| FromNode::from_node(it, problems));
        Self::compile(
            statuses.unwrap_or_default(),
            Check::new("statuses", section.as_ref(), problems),
        )
    }

    fn compile(statuses: Vec<(Text, StatusDef)>, mut check: Check<'_>) -> Self {
        let mut all = Compiled::default();
        let blocked =
            BTreeSet::from_iter(statuses.iter().flat_map(|(_, it)| &it.blocks).map(Text::as_str));
        for (id, (name, def)) in (0..).map(StatusId).zip(&statuses) {
            let tags = || [name].into_iter().chain(&def.labels).map(Text::as_str);
            let is_blockable = tags().any(|tag| blocked.contains(tag));
            all.tags.extend(tags().map(Into::into));
            all.dispel_types.extend(def.dispel.as_ref().map(|it| it.kind.as_str().into()));
            let ticks = def.duration.zip(def.period).and_then(|(all, one)| all.checked_div(one));
            let (name, shares) =
                (Arc::from(name.as_str()), ticks.filter(|_| def.spread).unwrap_or(1) as f64);
            all.by_name.insert(Arc::clone(&name), id);
            all.statuses.push(StatusRule { id, name, def: def.clone(), shares, is_blockable });
        }
        let rules = Self(all.into());
        check.each(&statuses, |_, def, mut check| rules.check(def, &mut check));
        rules
    }

    /// The definition of a status.
    ///
    /// # Errors
    ///
    /// [`StatusError::Unknown`], with the nearest name.
    pub fn status(&self, name: &str) -> Result<&StatusDef, StatusError> {
        Ok(&self.find(name)?.def)
    }

    /// The names of the statuses, in the order of definition.
    pub fn statuses(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.statuses.iter().map(|rule| &*rule.name)
    }

    /// Adds a problem unless `name` is that of a status or of a label.
    #[doc(hidden)]
    pub fn check_name(&self, name: &Text, problems: &mut Problems) {
        if !self.0.tags.contains(name.as_str()) {
            problems.unknown("status or label", name, self.tags());
        }
    }

    pub(crate) fn find(&self, name: &str) -> Result<&StatusRule, StatusError> {
        let id = self.0.by_name.get(name);
        Ok(self.rule(
            *id.ok_or_else(|| StatusError::Unknown(Unknown::new("status", name, self.statuses())))?,
        ))
    }

    #[inline]
    pub(crate) fn rule(&self, id: StatusId) -> &StatusRule {
        &self.0.statuses[id.0 as usize]
    }

    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn know_tag(&self, name: &str) -> Result<(), StatusError> {
        let unknown = || StatusError::Unknown(Unknown::new("status or label", name, self.tags()));
        self.0.tags.get(name).map(drop).ok_or_else(unknown)
    }

    pub(crate) fn know_dispel_type(&self, name: &str) -> Result<(), StatusError> {
        let known = &self.0.dispel_types;
        let unknown = || {
            StatusError::Unknown(Unknown::new("type of dispel", name, known.iter().map(|it| &**it)))
        };
        known.get(name).map(drop).ok_or_else(unknown)
    }

    /// The names of the statuses and of their labels, in alphabetical order.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.0.tags.iter().map(|tag| &**tag)
    }
}

impl fmt::Debug for StatusRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StatusRules").field("statuses", &self.0.statuses.len()).finish()
    }
}

/// The statuses that an adapter has an opinion on. By default it is all of them.
#[derive(Clone, Debug, Default)]
pub struct StatusFilter(Option<Vec<Text>>);

impl StatusFilter {
    /// Those that have one of these names or labels.
    ///
    /// # Errors
    ///
    /// If `rules` lack one.
    pub fn new(
        rules: &StatusRules,
        names: impl IntoIterator<Item = impl Into<Text>>,
    ) -> Result<Self, Problems> {
        let (names, mut problems) =
            (Vec::from_iter(names.into_iter().map(Into::into)), Problems::default());
        names.iter().for_each(|name| rules.check_name(name, &mut problems));
        problems.or(Self(Some(names)))
    }

    /// Reads the key `statuses` of an adapter in a rules file.
    pub fn read(rules: &StatusRules, adapter: &mut Fields<'_>) -> Self {
        let names: Option<Vec<Text>> = adapter.get("statuses");
        names.iter().flatten().for_each(|name| rules.check_name(name, adapter.problems));
        Self(names)
    }

    /// Whether a status is one of them.
    pub fn admits(&self, status: Incoming<'_>) -> bool {
        self.0.as_ref().is_none_or(|names| status.rule.is_any(names))
    }
}
