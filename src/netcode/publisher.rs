//! The server's side: polling a host, and a delta for each client.

use std::any::TypeId;
use std::sync::Arc;

use attributes_owner_chain::{ChainError, Failure, Hooks, Host, Owner, Tick};

use super::lens::Lens;
use super::seen::Seen;
use super::{DELTA, Delta};
use crate::save::OURS;
use crate::{Digest, GameRules};

/// How much of an owner one client may know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Not even that it exists, as for one that is out of sight.
    Nothing,
    /// What is public.
    Public,
    /// What is for its owner too.
    Owner,
}

/// Makes the deltas of an authoritative server. [Poll](Self::poll) it once a tick, and then ask for the
/// [delta](Self::delta) of each client.
#[derive(Debug)]
pub struct Publisher {
    fingerprint: Digest,
    lens: Lens,
    now: Tick,
    /// In order, each with what is public and what its owner sees. One that has not changed is the same
    /// allocation, so a feed passes it by at once.
    owners: Vec<(Owner, [Arc<Seen>; 2])>,
    made: u64,
}

/// What one client has been sent. The first delta of a new feed is the full state, so a client that
/// joins late, or has lost its place, gets a new one.
#[derive(Clone, Debug, Default)]
pub struct Feed {
    /// The fingerprint and the number of its last delta.
    last: Option<(Digest, u64)>,
    owners: Vec<(Owner, Arc<Seen>)>,
}

impl Feed {
    /// That of a client which knows nothing yet.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Publisher {
    /// A publisher for the owners of these rules.
    pub fn new(rules: &GameRules) -> Self {
        Self {
            fingerprint: rules.fingerprint(),
            lens: Lens::new(rules),
            now: Tick(0),
            owners: Vec::new(),
            made: 0,
        }
    }

    /// Follows a reload. If the rules work otherwise, the next delta of each feed is a full state, for a
    /// new replica. Poll before asking for one.
    pub fn reload(&mut self, rules: &GameRules) {
        *self = Self { made: self.made, ..Self::new(rules) };
    }

    /// Reads all that clients may be told, providers included.
    ///
    /// # Errors
    ///
    /// If the host hides something, a read could not be right, or a set follows other rules. The last poll then stands.
    pub fn poll(&mut self, host: &dyn Host) -> Result<(), Failure> {
        let (mut ids, now) = (Vec::new(), host.timeline().map_or(Tick(0), |it| it.now()));
        // A game's own source of attributes is a hook.
        for &kind in OURS.iter().chain(&[TypeId::of::<Hooks>()]) {
            host.each_owner_with(kind, &mut |it| ids.push(it))
                .or(Err(ChainError::Hidden("the owners")))?;
        }
        ids.sort();
        ids.dedup();
        let (mut old, mut seen) =
            (self.owners.iter().peekable(), [Seen::default(), Seen::default()]);
        let mut owners = Vec::with_capacity(ids.len());
        for owner in ids {
            self.lens.look(host, owner, now, &mut seen)?;
            while old.next_if(|it| it.0 < owner).is_some() {}
            let old = old.next_if(|it| it.0 == owner);
            owners.push((
                owner,
                [0, 1].map(|side| match old.map(|it| &it.1[side]) {
                    Some(old) if **old == seen[side] => old.clone(),
                    _ => seen[side].clone().into(),
                }),
            ));
        }
        (self.owners, self.now) = (owners, now);
        Ok(())
    }

    /// What has changed for a client between its last delta and the last poll, if anything has. `access`
    /// says how much it may know of each owner. Send every delta, reliably and in order.
    pub fn delta(
        &mut self,
        feed: &mut Feed,
        mut access: impl FnMut(Owner) -> Access,
    ) -> Option<Vec<u8>> {
        let after = feed.last.filter(|it| it.0 == self.fingerprint).map(|it| it.1);
        if after.is_none() {
            feed.owners.clear();
        }
        let known = std::mem::take(&mut feed.owners);
        let (mut gone, mut changed, nothing) = (Vec::new(), Vec::new(), Seen::default());
        feed.owners.reserve(known.len());
        let mut known = known.into_iter().peekable();
        for (owner, [public, own]) in &self.owners {
            let seen = match access(*owner) {
                Access::Nothing => continue,
                Access::Public => public,
                Access::Owner => own,
            };
            gone.extend(std::iter::from_fn(|| known.next_if(|it| it.0 < *owner)).map(|it| it.0));
            match known.next_if(|it| it.0 == *owner) {
                Some(same) if Arc::ptr_eq(&same.1, seen) => feed.owners.push(same),
                old if **seen == nothing => gone.extend(old.map(|it| it.0)),
                old => {
                    let changes = seen.changes_since(old.as_ref().map_or(&nothing, |it| &it.1));
                    changed.extend((!changes.is_empty()).then_some((*owner, changes)));
                    feed.owners.push((*owner, seen.clone()));
                }
            }
        }
        gone.extend(known.map(|it| it.0));
        if after.is_some() && gone.is_empty() && changed.is_empty() {
            return None;
        }
        self.made += 1;
        feed.last = Some((self.fingerprint, self.made));
        Some(DELTA.seal(&Delta {
            rules: self.fingerprint,
            number: self.made,
            after,
            now: self.now,
            gone,
            changed,
        }))
    }
}
