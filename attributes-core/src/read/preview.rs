//! Writes that are planned and not committed.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;

use attributes_owner_chain::{
    Chain, ChainError, Hidden, Host, HostMut, Owner, Record, Registry, Timeline,
};

use super::{NOBODY, Reader, ValueChange};
use crate::{Batch, Error, HostedSet, ReadAttributes};

/// The game as it would be after some writes. See [`Reader::preview`].
pub struct Preview<'a> {
    before: Reader<'a>,
    draft: Draft<'a>,
}

impl<'a> Reader<'a> {
    /// Makes `writes` on a copy. Nothing is changed, and there is no event.
    ///
    /// ```
    /// # use attributes_core::{AttributeSet, Rules};
    /// let rules = Rules::from_toml("attributes = { strength = 10, attack = 'strength * 2' }")?;
    /// let hero = AttributeSet::new(&rules);
    /// let stronger = hero.reader().preview(|hero| hero.adjust_base("strength", 1))?;
    /// assert_eq!(stronger.after().get("attack")?, 22.0);
    /// assert_eq!(stronger.changes()?.len(), 2);
    /// assert_eq!(hero.get("attack")?, 20.0);
    /// # Ok::<(), attributes_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The error of `writes`, and [`Error::NotASet`].
    pub fn preview<T>(
        &self,
        writes: impl FnOnce(&mut Batch<'_>) -> Result<T, Error>,
    ) -> Result<Preview<'a>, Error> {
        let set = self.set()?;
        let mut draft =
            Draft { host: self.host, sets: [(self.owner, HostedSet(set.clone()))].into() };
        Batch::hosted(&mut draft, self.owner, writes)?;
        Ok(Preview { before: *self, draft })
    }
}

impl Preview<'_> {
    /// The attributes of the owner as they would be.
    pub fn after(&self) -> Reader<'_> {
        let reader =
            self.draft.attributes(self.before.owner).expect("the draft has this owner's set");
        reader.labelled(self.before.labels)
    }

    /// Its values that would change, in the order of definition.
    ///
    /// # Errors
    ///
    /// As [`Reader::values`].
    pub fn changes(&self) -> Result<Vec<ValueChange>, Error> {
        difference(self.before, self.after())
    }

    /// The values that would change of another owner, such as one that is linked to this.
    ///
    /// # Errors
    ///
    /// As [`ReadAttributes::attributes`] and [`Reader::values`].
    pub fn changes_of(&self, owner: Owner) -> Result<Vec<ValueChange>, Error> {
        let (before, after) = (self.before.host.attributes(owner)?, self.draft.attributes(owner)?);
        difference(before.labelled(self.before.labels), after.labelled(self.before.labels))
    }

    /// The whole game as it would be, to read any owner in.
    pub fn host(&self) -> &dyn Host {
        &self.draft
    }
}

fn difference(before: Reader<'_>, after: Reader<'_>) -> Result<Vec<ValueChange>, Error> {
    let (before, after) = (before.values()?, after.values()?);
    let change = |name: &str, before, after| {
        (before != after).then(|| ValueChange { attribute: name.into(), before, after })
    };
    // The two nearly always have the same names, which then need no lookup.
    let aligned = before.iter().zip(&after).take_while(|(old, new)| old.0 == new.0).count();
    let pairs = before.iter().zip(&after).take(aligned);
    let mut changes =
        Vec::from_iter(pairs.filter_map(|(old, new)| change(new.0, Some(old.1), Some(new.1))));
    let (before, after) = (&before[aligned..], &after[aligned..]);
    let mut old = foldhash::HashMap::from_iter(before.iter().copied());
    changes.extend(after.iter().filter_map(|&(name, it)| change(name, old.remove(name), Some(it))));
    changes.extend(before.iter().filter_map(|&(name, _)| change(name, old.remove(name), None)));
    Ok(changes)
}

/// A host, with copies in place of the sets that have been written to.
struct Draft<'a> {
    host: &'a dyn Host,
    sets: BTreeMap<Owner, HostedSet>,
}

impl Host for Draft<'_> {
    fn record(&self, owner: Owner) -> Option<Record<'_>> {
        if owner == NOBODY { Some(Record::new(None, None)) } else { self.host.record(owner) }
    }

    fn state_by_type(&self, owner: Owner, kind: TypeId) -> Result<Option<&dyn Any>, Hidden> {
        match self.sets.get(&owner).filter(|_| kind == TypeId::of::<HostedSet>()) {
            Some(set) => Ok(Some(set)),
            None => self.host.state_by_type(owner, kind),
        }
    }

    fn registry(&self) -> &Registry {
        self.host.registry()
    }

    fn timeline(&self) -> Result<&Timeline, ChainError> {
        self.host.timeline()
    }

    fn each_owner_with(&self, kind: TypeId, visit: &mut dyn FnMut(Owner)) -> Result<(), Hidden> {
        self.host.each_owner_with(kind, visit)
    }
}

impl HostMut for Draft<'_> {
    fn view(&self, read: &mut dyn FnMut(&dyn Host)) {
        read(self);
    }

    /// A batch asks only for sets.
    fn state_by_type_mut(&mut self, owner: Owner, _: TypeId) -> Option<&mut dyn Any> {
        if !self.sets.contains_key(&owner) {
            self.sets.insert(owner, self.host.state::<HostedSet>(owner).ok()??.clone());
        }
        Some(self.sets.get_mut(&owner)?)
    }
}
