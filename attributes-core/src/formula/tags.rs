//! The tags of a game's rules. A model brings a tag into being by reading it.

use crate::NameKind;
use crate::catalog::Catalog;

/// A tag's index among those of its rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TagId(pub(crate) u16);

impl TagId {
    /// The tag of a modifier that no model will read.
    pub(crate) const UNREAD: Self = Self(u16::MAX);
}

/// Every tag: first those that the rules list, then those that models read.
pub(crate) struct Tags {
    names: Catalog<()>,
    listed: usize,
    /// How many are listed or built in. Only these may share a name with an attribute.
    declared: usize,
}

impl Tags {
    pub(crate) fn new<'a>(
        listed: impl IntoIterator<Item = &'a str>,
        built_in: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let mut names = Catalog::new(NameKind::Tag);
        listed.into_iter().for_each(|name| _ = names.add(name, ()));
        let listed = names.len();
        built_in.into_iter().for_each(|name| _ = names.add(name, ()));
        Self { listed, declared: names.len(), names }
    }

    pub(crate) fn id(&self, name: &str) -> Option<TagId> {
        let id = TagId(self.names.index_of(name)?.try_into().ok()?);
        (id != TagId::UNREAD).then_some(id)
    }

    /// Empty for [`TagId::UNREAD`].
    pub(crate) fn name(&self, id: TagId) -> &str {
        if id == TagId::UNREAD { "" } else { self.names.name(id.0.into()) }
    }

    pub(crate) fn is_listed(&self, name: &str) -> bool {
        self.names.index_of(name).is_some_and(|index| index < self.listed)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.names()
    }

    pub(crate) fn listed(&self) -> impl Iterator<Item = &str> {
        self.names.names().take(self.listed)
    }
}

/// Notes the tags that one model reads, as it is compiled.
pub(crate) struct TagReader<'a> {
    pub(crate) tags: &'a mut Tags,
    pub(crate) read: &'a mut Vec<TagId>,
}

impl TagReader<'_> {
    pub(super) fn is_declared(&self, name: &str) -> bool {
        self.tags.names.index_of(name).is_some_and(|index| index < self.tags.declared)
    }

    /// The id of `name`, unless there are too many tags.
    pub(super) fn read(&mut self, name: &str) -> Option<TagId> {
        self.tags.names.add(name, ());
        let id = self.tags.id(name)?;
        if !self.read.contains(&id) {
            self.read.push(id);
        }
        Some(id)
    }
}
