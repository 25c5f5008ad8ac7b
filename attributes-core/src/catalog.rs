//! Things that rules define by name.

use std::ops::Index;
use std::sync::Arc;

use attributes_document::{Problems, Suggestion, Text};
use foldhash::HashMap;

use crate::{Error, NameKind};

/// Named items of one kind, in the order added.
#[derive(Clone)]
pub(crate) struct Catalog<T> {
    kind: NameKind,
    entries: Vec<(Arc<str>, T)>,
    indices: HashMap<Arc<str>, usize>,
}

impl<T> Catalog<T> {
    pub(crate) fn new(kind: NameKind) -> Self {
        Self { kind, entries: Vec::new(), indices: HashMap::default() }
    }

    /// The index of `name`, which gets `item` unless it is there already.
    pub(crate) fn add(&mut self, name: &str, item: T) -> usize {
        self.index_of(name).unwrap_or_else(|| {
            let name = Arc::<str>::from(name);
            self.indices.insert(name.clone(), self.entries.len());
            self.entries.push((name, item));
            self.entries.len() - 1
        })
    }

    #[inline]
    pub(crate) fn index_of(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    /// The index of a name that game code asks for.
    #[inline]
    pub(crate) fn find(&self, name: &str) -> Result<usize, Error> {
        self.index_of(name).ok_or_else(|| self.unknown(name))
    }

    #[cold]
    fn unknown(&self, name: &str) -> Error {
        let nearest = Suggestion::nearest(name, self.names());
        Error::Unknown { kind: self.kind, name: name.into(), nearest }
    }

    /// The index of a name that a definition mentions.
    pub(crate) fn resolve(&self, name: &Text, problems: &mut Problems) -> Option<usize> {
        let index = self.index_of(name);
        if index.is_none() {
            problems.unknown(self.kind.as_str(), name, self.names());
        }
        index
    }

    /// The item of a name that game code asks for.
    pub(crate) fn get(&self, name: &str) -> Result<&T, Error> {
        Ok(&self[self.find(name)?])
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn name(&self, index: usize) -> &str {
        &self.entries[index].0
    }

    pub(crate) fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.entries.iter().map(|(name, _)| &**name)
    }

    pub(crate) fn items(&self) -> impl ExactSizeIterator<Item = &T> {
        self.entries.iter().map(|(_, item)| item)
    }

    /// The same names, each with what `convert` makes of its item.
    pub(crate) fn map<U>(&self, mut convert: impl FnMut(&Arc<str>, &T) -> U) -> Catalog<U> {
        let entries = self.entries.iter().map(|(name, item)| (name.clone(), convert(name, item)));
        Catalog { kind: self.kind, entries: entries.collect(), indices: self.indices.clone() }
    }
}

impl<T> Index<usize> for Catalog<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.entries[index].1
    }
}
