//! The client's side: what the deltas so far add up to.

use std::collections::BTreeMap;

use attributes_core::{Error, Rules};
use attributes_owner_chain::{Owner, Tick};

use super::seen::Seen;
use super::{DELTA, Delta, listed};
use crate::save::envelope::{Flaw, decode};
use crate::{Digest, GameRules};

/// Why a delta was refused. It has changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DeltaError {
    /// It is cut short or corrupt, or is no delta at all.
    #[error("the delta is malformed")]
    Malformed,
    /// Another release of this library made it.
    #[error("the delta has the format {0}, which this program does not read")]
    Format(u16),
    /// The server's rules are not the client's.
    #[error("the delta is for the rules {server}, and these are {client}")]
    OtherRules {
        /// The fingerprint of the server's.
        server: Digest,
        /// That of the client's.
        client: Digest,
    },
    /// It does not follow the last: one was lost or repeated, or it is another client's. If the one that
    /// follows does not come, ask the server for a new [`Feed`](super::Feed).
    #[error("the delta is out of order")]
    OutOfOrder,
}

/// What a client knows of a server's owners, under the server's ids.
#[derive(Clone, Debug)]
pub struct Replica {
    rules: Rules,
    fingerprint: Digest,
    listed: Vec<Box<str>>,
    /// The number of the last delta.
    last: Option<u64>,
    now: Tick,
    owners: BTreeMap<Owner, Seen>,
}

impl Replica {
    /// A replica that waits for its first full state. Make a new one for each connection.
    pub fn new(rules: &GameRules) -> Self {
        Self {
            rules: rules.attributes.clone(),
            fingerprint: rules.fingerprint(),
            listed: listed(rules).into_iter().map(|it| it.0.into()).collect(),
            last: None,
            now: Tick(0),
            owners: BTreeMap::new(),
        }
    }

    /// Takes in a delta or a full state, and gives the owners that have come, changed or gone, in order.
    ///
    /// # Errors
    ///
    /// If it is malformed, for other rules or out of order.
    pub fn apply(&mut self, delta: &[u8]) -> Result<Vec<Owner>, DeltaError> {
        let Delta { rules, number, after, now, mut gone, changed } =
            DELTA.open(delta).and_then(decode).map_err(|flaw| match flaw {
                Flaw::Format(format) => DeltaError::Format(format),
                Flaw::Foreign | Flaw::Damaged => DeltaError::Malformed,
            })?;
        if rules != self.fingerprint {
            return Err(DeltaError::OtherRules { server: rules, client: self.fingerprint });
        }
        if Some(number) <= self.last || after.is_some_and(|_| after != self.last) {
            return Err(DeltaError::OutOfOrder);
        }
        if !changed.iter().flat_map(|it| &it.1).all(|part| part.is_sound(self.listed.len())) {
            return Err(DeltaError::Malformed);
        }
        if after.is_none() {
            gone.extend(self.owners.keys());
        }
        gone.iter().for_each(|owner| _ = self.owners.remove(owner));
        let mut touched = gone;
        for (owner, changes) in changed {
            self.owners.entry(owner).or_default().apply(changes);
            touched.push(owner);
        }
        (self.last, self.now) = (Some(number), now);
        touched.sort_unstable();
        touched.dedup();
        Ok(touched)
    }

    /// The server's tick at the last delta.
    pub fn now(&self) -> Tick {
        self.now
    }

    /// The owners that it has been told anything of, in order.
    pub fn owners(&self) -> impl Iterator<Item = Owner> {
        self.owners.keys().copied()
    }

    /// The health, statuses, jobs and goods of one.
    pub fn seen(&self, owner: Owner) -> Option<&Seen> {
        self.owners.get(&owner)
    }

    /// The value of an attribute on the server. None, if this client is not told of it.
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`] for a name that neither the rules nor that owner has.
    pub fn get(&self, owner: Owner, attribute: &str) -> Result<Option<f64>, Error> {
        let seen = self.seen(owner);
        match self.listed.binary_search_by(|it| (**it).cmp(attribute)) {
            Ok(place) => Ok(seen.and_then(|it| it.attributes.get(&(place as u32))).copied()),
            Err(_) => match seen.and_then(|it| it.defined.get(&attribute.into())) {
                Some(&value) => Ok(Some(value)),
                None => self.rules.attribute(attribute).map(|_| None),
            },
        }
    }

    /// The name and value of each attribute of an owner that this client is told of.
    pub fn values(&self, owner: Owner) -> impl Iterator<Item = (&str, f64)> {
        self.seen(owner).into_iter().flat_map(|seen| {
            let listed =
                seen.attributes.0.iter().map(|&(place, it)| (&*self.listed[place as usize], it));
            listed.chain(seen.defined.0.iter().map(|(name, it)| (&**name, *it)))
        })
    }
}
