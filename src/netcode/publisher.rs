//! The server's side: polling a host, and a delta for each client.

use std::any::TypeId;
use std::sync::Arc;

use attributes_core::{Attribute, Error, HostedSet, ReadAttributes, Rules, Visibility};
use attributes_owner_chain::{Chain, ChainError, Failure, Hooks, Host, Owner, Tick};

use super::seen::Seen;
use super::{DELTA, Delta, Sharing, listed};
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
    sharing: Sharing,
    attributes: Vec<(Attribute, Box<str>, Visibility)>,
    rules: Rules,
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
        let handle =
            |(name, it): (&str, _)| Some((rules.attributes.find_attribute(name)?, name.into(), it));
        Self {
            fingerprint: rules.fingerprint(),
            sharing: rules.sharing,
            attributes: listed(rules).into_iter().filter_map(handle).collect(),
            rules: rules.attributes.clone(),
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
            self.look(host, owner, now, &mut seen)?;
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
        let known =
            Some(std::mem::take(&mut feed.owners)).filter(|_| after.is_some()).unwrap_or_default();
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

    /// Fills `seen` with what is public, and with what the owner's own client may know.
    #[allow(unused_variables, reason = "which are used depends on the features")]
    fn look(
        &self,
        host: &dyn Host,
        owner: Owner,
        now: Tick,
        seen: &mut [Seen; 2],
    ) -> Result<(), Failure> {
        let [public, own] = seen;
        self.look_at_attributes(host, owner, public, own)?;
        let Sharing { health, pools, statuses, jobs, inventory, .. } = self.sharing;
        #[allow(unused_macros, reason = "that depends on the features")]
        macro_rules! share {
            ($table:ident, $visibility:expr, $entries:expr) => {
                own.$table.fill(
                    ($visibility != Visibility::Server).then(|| $entries).into_iter().flatten(),
                );
                public.$table.fill(
                    own.$table.0.iter().filter(|_| $visibility == Visibility::Public).cloned(),
                );
            };
        }
        #[cfg(any(feature = "health", feature = "status-effects", feature = "crafting"))]
        use crate::*;
        #[cfg(feature = "health")]
        {
            let is_wanted = health.max(pools) != Visibility::Server;
            let vitals = host
                .state::<Health>(owner)?
                .filter(|_| is_wanted)
                .map(|_| host.health(owner))
                .transpose()?;
            let pool = |name: &str| {
                let Gauge { current, max, .. } = vitals?.pool(name).ok()?;
                Some((Arc::from(name), SeenPool { current, max }))
            };
            share!(
                health,
                health,
                vitals.iter().flat_map(|it| it.shields().chain([HEALTH])).filter_map(pool)
            );
            share!(pools, pools, vitals.iter().flat_map(Vitals::pools).filter_map(pool));
        }
        #[cfg(any(feature = "status-effects", feature = "crafting"))]
        let until = |left: u64, runs| {
            if runs { Until::At(Tick(now.0.saturating_add(left))) } else { Until::Paused(left) }
        };
        #[cfg(feature = "status-effects")]
        {
            let all = host.state::<Statuses>(owner)?.map(|_| host.statuses(owner)).transpose()?;
            share!(
                statuses,
                statuses,
                all.into_iter().flat_map(ActiveStatuses::iter).map(|it| {
                    let (stacks, magnitude, is_suspended) =
                        (it.stacks(), it.magnitude(), it.is_suspended());
                    let ends =
                        it.remaining().map_or(Until::Never, |left| until(left, !is_suspended));
                    (
                        it.id(),
                        SeenStatus {
                            name: it.name().into(),
                            stacks,
                            magnitude,
                            is_suspended,
                            ends,
                        },
                    )
                })
            );
        }
        #[cfg(feature = "crafting")]
        {
            let queue = host.state::<Crafting>(owner)?.map(|_| host.workload(owner)).transpose()?;
            share!(
                jobs,
                jobs,
                (0..).zip(queue.into_iter().flat_map(Workload::jobs).map(|it| {
                    let JobStatus { count, done, time, .. } = it;
                    SeenJob {
                        recipe: it.recipe.into(),
                        count,
                        done,
                        time,
                        next: until(it.next_in, it.is_running),
                    }
                }))
            );
            let (bag, purse) =
                (host.state::<SlottedInventory>(owner)?, host.state::<Purse>(owner)?);
            share!(
                items,
                inventory,
                bag.into_iter().flat_map(SlottedInventory::items).map(|it| (it.0.into(), it.1))
            );
            share!(
                money,
                inventory,
                purse.into_iter().flat_map(|it| &it.0).map(|it| (it.0.as_str().into(), *it.1))
            );
        }
        Ok(())
    }

    fn look_at_attributes(
        &self,
        host: &dyn Host,
        owner: Owner,
        public: &mut Seen,
        own: &mut Seen,
    ) -> Result<(), Failure> {
        for seen in [&mut *public, own] {
            seen.attributes.0.clear();
            seen.defined.0.clear();
        }
        let reader = match host.attributes(owner) {
            Ok(reader) if reader.owner() == Some(owner) => reader,
            // An ancestor's values are that ancestor's to show.
            Ok(_) | Err(Error::NoSource(_)) => return Ok(()),
            Err(error) => return Err(error.into()),
        };
        // Its visibilities may be other than those here.
        if host.state::<HostedSet>(owner)?.is_some_and(|it| !it.rules().is(&self.rules)) {
            return Err(format!("{owner} follows other rules than the publisher's: after a reload, call its `reload`").into());
        }
        for (place, (handle, name, visibility)) in (0..).zip(&self.attributes) {
            // A game's own source has rules of its own.
            let value = match reader.get(handle).or_else(|_| reader.get(&**name)) {
                Err(Error::Unknown { .. } | Error::Miss { .. }) => continue,
                value => value?,
            };
            own.attributes.0.push((place, value));
            public
                .attributes
                .0
                .extend((*visibility == Visibility::Public).then_some((place, value)));
        }
        let rules = reader.rules();
        for (name, handle) in rules.attributes().skip(self.rules.attributes().len()) {
            let stated = rules.visibilities().find(|it| it.0 == name);
            let (visibility, value) =
                (stated.map_or(self.sharing.attributes, |it| it.1), reader.get(handle)?);
            own.defined.0.extend((visibility != Visibility::Server).then(|| (name.into(), value)));
            public
                .defined
                .0
                .extend((visibility == Visibility::Public).then(|| (name.into(), value)));
        }
        [public, own].into_iter().for_each(|seen| seen.defined.0.sort_by(|a, b| a.0.cmp(&b.0)));
        Ok(())
    }
}
