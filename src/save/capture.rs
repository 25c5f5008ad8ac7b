//! From the owners of a host to their records.

use std::any::TypeId;
use std::collections::BTreeSet;

use attributes_core::{AttributeSet, HostedSet};
#[cfg(any(feature = "health", feature = "status-effects", feature = "crafting"))]
use attributes_owner_chain::plumbing::Timed;
use attributes_owner_chain::{Chain, ChainError, Hook, Host, Owner, PlainHost, Tick};

use super::record::{Contents, Json, Record};
use super::{Digest, Save, SaveError, Saver, Scope};
use crate::Populate;

/// The types of state that are ours.
pub(crate) const OURS: &[TypeId] = &[
    TypeId::of::<HostedSet>(),
    #[cfg(feature = "health")]
    TypeId::of::<crate::Health>(),
    #[cfg(feature = "status-effects")]
    TypeId::of::<crate::Statuses>(),
    #[cfg(feature = "crafting")]
    TypeId::of::<crate::Crafting>(),
    #[cfg(feature = "crafting")]
    TypeId::of::<crate::SlottedInventory>(),
    #[cfg(feature = "crafting")]
    TypeId::of::<crate::Purse>(),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Save,
    /// The game's code stays with its owners, and so does its state, unless a migration may want that.
    Reload {
        takes_states: bool,
    },
}

impl Saver {
    /// Saves a whole host: every owner, the clock, the tasks and the dice.
    ///
    /// # Errors
    ///
    /// [`SaveError::Unsaved`] and [`SaveError::State`] for state of the game's own,
    /// [`SaveError::OtherRules`], and [`SaveError::Chain`] while time is passing.
    pub fn save(&self, host: &PlainHost) -> Result<Save, SaveError> {
        let owners = Vec::from_iter(host.owners());
        self.check_types(host, &owners)?;
        let save = self.capture(host, owners, |_| true, Purpose::Save)?;
        Ok(Save(Contents { spent_ids: Some(host.spent_ids()), ..save }))
    }

    /// Saves one owner with all its descendants, such as a character and its gear.
    ///
    /// # Errors
    ///
    /// As [`save`](Self::save), and for an owner that is despawned.
    pub fn save_owner(&self, host: &PlainHost, owner: Owner) -> Result<Save, SaveError> {
        self.save_owners(host, [owner])
    }

    /// The same for several, such as a party.
    ///
    /// # Errors
    ///
    /// As [`save_owner`](Self::save_owner).
    pub fn save_owners(
        &self,
        host: &PlainHost,
        owners: impl IntoIterator<Item = Owner>,
    ) -> Result<Save, SaveError> {
        let mut all = BTreeSet::new();
        for owner in owners {
            host.record(owner).ok_or(ChainError::NoOwner(owner))?;
            if !all.contains(&owner) {
                all.extend(host.family(owner));
            }
        }
        self.check_types(host, &Vec::from_iter(all.iter().copied()))?;
        self.save_from(host, all, Scope::Addition)
    }

    /// Saves just these owners of a host of any kind, with the clock, the dice, and their tasks or for a whole game all. Of the
    /// game's own state it takes the types that this saver has been told of.
    ///
    /// # Errors
    ///
    /// As [`save_owner`](Self::save_owner), and if the host hides a type that is to be saved.
    pub fn save_from(
        &self,
        host: &(impl Host + ?Sized),
        owners: impl IntoIterator<Item = Owner>,
        scope: Scope,
    ) -> Result<Save, SaveError> {
        let all = BTreeSet::from_iter(owners);
        self.capture(
            host,
            all.iter().copied().collect(),
            |it| scope == Scope::WholeGame || all.contains(&it),
            Purpose::Save,
        )
        .map(Save)
    }

    /// The owners of a host that have hooks, or state that this saver keeps.
    pub fn owners_of(&self, host: &mut impl Populate) -> BTreeSet<Owner> {
        let mut all = BTreeSet::from_iter(host.all_owners());
        host.with_host(|host| {
            for kind in &self.kinds.saved {
                // A type that is hidden fails the save.
                _ = host.read(|host| host.each_owner_with(kind.id, &mut |it| _ = all.insert(it)));
            }
        });
        all
    }

    /// A hash of all that a save of the host would hold, but for the rules. Hosts that have one hash
    /// go on alike, whether or not one has been rewound or restored, and whatever has been read.
    ///
    /// # Errors
    ///
    /// As [`save`](Self::save).
    pub fn hash(&self, host: &PlainHost) -> Result<Digest, SaveError> {
        let (timeline, mut owners) =
            (host.timeline()?.save(|_| true)?, Vec::from_iter(host.owners()));
        owners.sort_unstable();
        self.check_types(host, &owners)?;
        let mut bytes = super::envelope::encode(&(&timeline, host.spent_ids()), Vec::new());
        for owner in owners {
            bytes = super::envelope::encode(
                &self.record(host, owner, timeline.now(), Purpose::Save)?,
                bytes,
            );
        }
        Ok(Digest::of_bytes(&bytes))
    }

    pub(super) fn capture(
        &self,
        host: &(impl Host + ?Sized),
        mut ids: Vec<Owner>,
        has_tasks_of: impl Fn(Owner) -> bool,
        purpose: Purpose,
    ) -> Result<Contents, SaveError> {
        let timeline = host.timeline()?.save(has_tasks_of)?;
        ids.sort_unstable();
        let mut owners = Vec::with_capacity(ids.len());
        for owner in ids {
            owners.push(self.record(host, owner, timeline.now(), purpose)?);
        }
        let mut archetypes = BTreeSet::new();
        archetypes.extend(owners.iter().filter_map(Record::archetype));
        let seeds = archetypes.into_iter().filter_map(|name| self.seed(name)).cloned().collect();
        let (version, rules) = (self.rules.attributes.version(), self.fingerprint());
        Ok(Contents { version, rules, timeline, spent_ids: None, seeds, owners })
    }

    /// A new owner of an archetype or of none, with every stored base. None, if there is no such archetype.
    pub(super) fn seed(&self, archetype: Option<&str>) -> Option<&Record> {
        let seed = self.derived.seeds.get(&archetype.map(Box::from))?;
        if seed.get().is_none() {
            let (rules, mut host) = (&self.rules.attributes, PlainHost::new());
            let set = archetype
                .map_or(Ok(AttributeSet::new(rules)), |it| AttributeSet::with_archetype(rules, it))
                .ok()?;
            let owner = match archetype {
                Some(name) => self.rules.spawn(&mut host, name).ok()?,
                None => host.spawn_with(HostedSet::from(set.clone())),
            };
            let mut record = self.record(&host, owner, Tick(0), Purpose::Save).ok()?;
            record
                .attributes
                .as_mut()?
                .bases_mut()
                .extend(set.stored_bases().map(|it| (it.0.into(), it.1)));
            seed.get_or_init(|| record);
        }
        seed.get()
    }

    fn check_types(&self, host: &PlainHost, owners: &[Owner]) -> Result<(), SaveError> {
        let known = || {
            OURS.iter().chain(&self.kinds.skipped).chain(self.kinds.saved.iter().map(|it| &it.id))
        };
        for (id, kind) in host.state_types().filter(|(id, _)| !known().any(|it| it == id)) {
            if let Some(&owner) =
                owners.iter().find(|&&it| matches!(host.state_by_type(it, id), Ok(Some(_))))
            {
                return Err(SaveError::Unsaved { owner, kind, method: "state" });
            }
        }
        Ok(())
    }

    #[allow(unused_variables, reason = "which are used depends on the features")]
    fn record(
        &self,
        host: &(impl Host + ?Sized),
        owner: Owner,
        now: Tick,
        purpose: Purpose,
    ) -> Result<Record, SaveError> {
        let found = host.record(owner).ok_or(ChainError::NoOwner(owner))?;
        let save = |hook: &Hook| match purpose {
            Purpose::Reload { .. } if !self.rules.hooks().any(|it| it.key() == hook.key()) => {
                hook.carry()
            }
            _ => hook.save(),
        };
        let set = host.state::<HostedSet>(owner)?;
        if set.is_some_and(|it| !it.rules().is(&self.rules.attributes)) {
            return Err(SaveError::OtherRules(owner));
        }
        let mut record = Record {
            parent: found.parent,
            is_active: found.is_active,
            hooks: found.hooks.as_slice().iter().map(save).collect(),
            attributes: set.map(|it| it.snapshot_with(save)),
            #[cfg(feature = "health")]
            health: host.state::<crate::Health>(owner)?.map(|it| it.snapshot(owner, now).into()),
            #[cfg(feature = "status-effects")]
            statuses: host
                .state::<crate::Statuses>(owner)?
                .map(|it| it.snapshot(owner, now).into()),
            #[cfg(feature = "crafting")]
            crafting: host
                .state(owner)?
                .map(|it| self.crafter(it, owner, now, purpose))
                .transpose()?,
            #[cfg(feature = "crafting")]
            inventory: host.state::<crate::SlottedInventory>(owner)?.map(|it| it.snapshot().into()),
            #[cfg(feature = "crafting")]
            purse: host.state(owner)?.cloned().map(Box::new),
            ..Record::empty(owner)
        };
        for kind in
            self.kinds.saved.iter().filter(|_| purpose != Purpose::Reload { takes_states: false })
        {
            if let Some(state) =
                host.state_by_type(owner, kind.id).or(Err(ChainError::Hidden(kind.key)))?
            {
                let value = (kind.write)(state).map_err(|cause| SaveError::State {
                    owner,
                    key: kind.key.into(),
                    cause,
                });
                record.states.insert(kind.key.into(), Json(value?));
            }
        }
        Ok(record)
    }

    #[cfg(feature = "crafting")]
    fn crafter(
        &self,
        crafting: &crate::Crafting,
        owner: Owner,
        now: Tick,
        purpose: Purpose,
    ) -> Result<Box<super::record::Crafter>, SaveError> {
        let store = |place: usize, method| match crafting.store_types()[place] {
            (id, _) if OURS.contains(&id) || purpose != Purpose::Save => Ok(None),
            (id, kind) => {
                match self.kinds.saved.iter().find(|it| it.id == id && it.as_store[place].is_some())
                {
                    Some(kind) => Ok(Some(kind.key.into())),
                    None => Err(SaveError::Unsaved { owner, kind, method }),
                }
            }
        };
        let stores = [store(0, "inventory")?, store(1, "wallet")?];
        Ok(super::record::Crafter { queue: crafting.snapshot(owner, now), stores }.into())
    }
}
