//! From records to the owners of a host.

use std::collections::{BTreeMap, BTreeSet};

use attributes_core::AttributeSet;
use attributes_owner_chain::{
    Chain, ChainError, Hooks, Host, HostMut, Owner, PlainHost, Registry, Tick, Timer,
};

use super::arrivals::Arrivals;
use super::capture::{OURS, Purpose};
use super::record::{Contents, Record};
use super::{Save, SaveError, Saver};
use crate::{GameRules, Populate};

/// What a save is to the host that it is [loaded onto](Saver::load_onto).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The host takes its clock and its dice, and owners that are not in it lose their state and hooks.
    WholeGame,
    /// The host goes on as it was, and the timers of the save go on from its present tick.
    Addition,
}

/// The ids that the owners of a save have now.
#[derive(Clone, Debug, Default)]
pub struct Loaded {
    /// Each id in the save and in the host, in the order of the first.
    owners: Vec<(Owner, Owner)>,
    /// The same for owners that are not in the save.
    outside: BTreeMap<Owner, Owner>,
    roots: Vec<Owner>,
    emptied: Vec<Owner>,
    /// The same for the game's own tasks.
    pub(super) timers: Vec<(Timer, Timer)>,
}

impl Loaded {
    /// The owner that had this id when it was saved, if it is in the save or was
    /// [named](Saver::load_among).
    pub fn owner(&self, saved_as: Owner) -> Option<Owner> {
        self.place(saved_as)
            .map(|it| self.owners[it].1)
            .or_else(|| self.outside.get(&saved_as).copied())
    }

    /// The owners whose parents are not in the save. For a save of one owner, it is that one.
    pub fn roots(&self) -> &[Owner] {
        &self.roots
    }

    /// The owners of the host that have lost their state, since a [whole game](Scope::WholeGame) was loaded and they
    /// are not in it.
    pub fn emptied(&self) -> &[Owner] {
        &self.emptied
    }

    /// The timer of a task of the game's own that was waiting when it was saved.
    pub fn timer(&self, saved_as: Timer) -> Option<Timer> {
        Some(self.timers[self.timers.binary_search_by_key(&saved_as, |it| it.0).ok()?].1)
    }

    fn new(records: &[Record], ids: impl Iterator<Item = Owner>) -> Self {
        let mut loaded =
            Self { owners: records.iter().map(|it| it.id).zip(ids).collect(), ..Self::default() };
        let is_a_root =
            |it: &&Record| it.parent.is_none_or(|parent| loaded.place(parent).is_none());
        loaded.roots =
            records.iter().filter(is_a_root).filter_map(|it| loaded.owner(it.id)).collect();
        loaded
    }

    fn place(&self, saved_as: Owner) -> Option<usize> {
        // The ids of most hosts are 0, 1, 2 and so on.
        let guess = usize::try_from(saved_as.to_bits()).ok();
        let guess = guess.filter(|&it| self.owners.get(it).is_some_and(|it| it.0 == saved_as));
        guess.or_else(|| self.owners.binary_search_by_key(&saved_as, |it| it.0).ok())
    }

    /// The places of the records, each after that of its parent.
    fn parents_first(&self, records: &[Record]) -> Result<Vec<usize>, SaveError> {
        let (mut order, mut met_from) =
            (Vec::with_capacity(records.len()), vec![None; records.len()]);
        for start in 0..records.len() {
            let (first, mut next) = (order.len(), Some(start));
            while let Some(place) = next.filter(|&it| met_from[it].is_none()) {
                met_from[place] = Some(start);
                order.push(place);
                next = records[place].parent.and_then(|parent| self.place(parent));
            }
            if next.is_some_and(|it| met_from[it] == Some(start)) {
                return Err(SaveError::Damaged("an owner is its own ancestor".into()));
            }
            order[first..].reverse();
        }
        Ok(order)
    }
}

impl Saver {
    /// Makes the host what was saved, in place of all that it holds but its registry. No event comes of
    /// it. The owners of a whole host get the ids that they had, and the game goes on exactly as it would have.
    ///
    /// Add the game's own hooks to the registry first. The adapters of the rules need no adding.
    ///
    /// # Errors
    ///
    /// [`SaveError::NewerContent`], [`SaveError::Migration`], [`SaveError::Missing`],
    /// [`SaveError::Unfit`], [`SaveError::State`] and [`SaveError::Damaged`].
    pub fn restore(&self, host: &mut PlainHost, Save(mut save): Save) -> Result<Loaded, SaveError> {
        self.upgrade(&mut save, host.registry())?;
        let (ids, now) = (Vec::from_iter(save.owners.iter().map(|it| it.id)), save.timeline.now());
        let (mut new, (arrivals, loaded)) = match &save.spent_ids {
            Some(spent) => (
                PlainHost::with_ids(&ids, spent)
                    .ok_or(SaveError::Damaged("its ids do not add up".into()))?,
                self.unpack(&mut save, host.registry(), now, Ids::Kept)?,
            ),
            None => {
                let mut new = PlainHost::new();
                let ids = ids.iter().map(|_| new.spawn()).collect();
                (new, self.unpack(&mut save, host.registry(), now, Ids::New(ids, BTreeMap::new()))?)
            }
        };
        *new.timeline_mut()? = save.timeline.clock();
        *new.registry_mut() = std::mem::take(host.registry_mut());
        *host = new;
        Ok(arrivals.enter(host, &save.timeline, loaded)?)
    }

    /// Adds the owners of a save to a running host, under new ids and with no event. Their timers go on
    /// from the host's present tick, and its dice stay. Any owner that is not in the save counts as despawned.
    ///
    /// # Errors
    ///
    /// As [`restore`](Self::restore).
    pub fn load(&self, host: &mut PlainHost, save: Save) -> Result<Loaded, SaveError> {
        self.load_among(host, save, [])
    }

    /// The same, where `outside` has the old and the new id of parents, links and sources that are not
    /// in the save.
    ///
    /// # Errors
    ///
    /// As [`restore`](Self::restore).
    pub fn load_among(
        &self,
        host: &mut PlainHost,
        Save(mut save): Save,
        outside: impl IntoIterator<Item = (Owner, Owner)>,
    ) -> Result<Loaded, SaveError> {
        self.upgrade(&mut save, host.registry())?;
        let outside = outside.into_iter().filter(|it| host.record(it.1).is_some()).collect();
        let ids = Ids::New(host.upcoming_ids().take(save.owners.len()).collect(), outside);
        let (arrivals, loaded) =
            self.unpack(&mut save, host.registry(), host.timeline()?.now(), ids)?;
        save.owners.iter().for_each(|_| _ = host.spawn());
        Ok(arrivals.enter(host, &save.timeline, loaded)?)
    }

    /// Loads into a host of any kind, whose owners are there already. `ids` has the old and the new id of every
    /// owner of the save, which loses any state of ours that it has, and of any others that these refer to.
    ///
    /// # Errors
    ///
    /// As [`restore`](Self::restore), and if `ids` lacks an owner of the save or gives two the same id.
    pub fn load_onto(
        &self,
        host: &mut impl Populate,
        Save(mut save): Save,
        ids: impl IntoIterator<Item = (Owner, Owner)>,
        scope: Scope,
    ) -> Result<Loaded, SaveError> {
        let mut ids = BTreeMap::from_iter(ids);
        let (arrivals, mut loaded, to_detach) = host.with_host(|host| {
            host.read(|host| {
                self.upgrade(&mut save, host.registry())?;
                ids.retain(|_, it| host.record(*it).is_some());
                let (mut new, mut taken) = (Vec::new(), BTreeSet::new());
                for Record { id, .. } in &save.owners {
                    let owner = ids.remove(id).filter(|&it| taken.insert(it));
                    let why = "it has no owner of its own to be loaded onto";
                    new.push(owner.ok_or(why).map_err(SaveError::unfit(*id))?);
                }
                for kind in &self.kinds.saved {
                    let shown = host.state_by_type(Owner::NOBODY, kind.id);
                    shown.or(Err(ChainError::Hidden(kind.key)))?;
                }
                let now = match (scope, host.timeline()?.now()) {
                    (Scope::WholeGame, _) => save.timeline.now(),
                    (Scope::Addition, now) => now,
                };
                let had_parents = Vec::from_iter(save.owners.iter().map(|it| it.parent.is_some()));
                let (arrivals, loaded) =
                    self.unpack(&mut save, host.registry(), now, Ids::New(new, ids))?;
                let moves = loaded.owners.iter().zip(&save.owners).zip(had_parents);
                let moves = moves.map(|((id, it), had_one)| (id.1, it.parent, had_one));
                let to_detach = to_detach(host, moves, &taken)?;
                Ok::<_, SaveError>((arrivals, loaded, to_detach))
            })
        })?;
        let mut replaced = BTreeSet::from_iter(loaded.owners.iter().map(|it| it.1));
        if scope == Scope::WholeGame {
            loaded.emptied =
                self.owners_of(host).into_iter().filter(|&it| replaced.insert(it)).collect();
            host.with_host(|host| host.timeline_mut().map(|it| *it = save.timeline.clock()))?;
        }
        to_detach.into_iter().try_for_each(|it| host.adopt(None, it))?;
        replaced.iter().try_for_each(|&it| host.set_hooks(it, Hooks::new()))?;
        for kind in OURS.iter().copied().chain(self.kinds.saved.iter().map(|it| it.id)) {
            replaced.iter().for_each(|&owner| host.discard(owner, kind));
        }
        Ok(arrivals.enter(host, &save.timeline, loaded)?)
    }

    /// Moves every owner of the host onto `rules`, with no event, and makes those this saver's. It is as
    /// a save and a restore, migrations included, but ids, handles and the game's own hooks and state stay.
    ///
    /// # Errors
    ///
    /// As [`save`](Self::save) and [`restore`](Self::restore). The old rules then go on running.
    pub fn reload(&mut self, host: &mut impl Populate, rules: &GameRules) -> Result<(), SaveError> {
        let takes_states = rules.migrations.since(self.rules.attributes.version()).next().is_some();
        let (owners, purpose) =
            (Vec::from_iter(self.owners_of(host)), Purpose::Reload { takes_states });
        let mut save =
            host.with_host(|host| host.read(|host| self.capture(host, owners, |_| true, purpose)))?;
        let new = Self { kinds: self.kinds.clone(), code: self.code.clone(), ..Self::new(rules) };
        let mut registry = host.registry_mut().clone();
        for key in self.rules.hooks().map(|it| it.key()) {
            registry.remove(key);
        }
        new.upgrade(&mut save, &registry)?;
        let now = save.timeline.now();
        #[allow(unused_mut, reason = "that depends on the features")]
        let (mut arrivals, loaded) = new.unpack(&mut save, &registry, now, Ids::Kept)?;
        #[cfg(feature = "crafting")]
        host.with_host(|host| {
            for (owner, crafting) in &mut arrivals.crafting {
                if let Ok(old) = host.quietly(*owner) {
                    *crafting = crafting.clone().stores_of(old);
                }
            }
        });
        arrivals.parents.clear();
        for kind in self.kinds.saved.iter().filter(|_| takes_states) {
            save.owners.iter().for_each(|it| host.discard(it.id, kind.id));
        }
        rules.attributes.inherit(&self.rules.attributes);
        rules.register(&mut registry);
        host.with_host(|host| host.timeline_mut().map(|it| *it = save.timeline.clock()))?;
        (*host.registry_mut(), *self) = (registry, new);
        Ok(arrivals.enter(host, &save.timeline, loaded).map(drop)?)
    }

    /// Builds the state of every owner.
    fn unpack(
        &self,
        save: &mut Contents,
        registry: &Registry,
        now: Tick,
        ids: Ids,
    ) -> Result<(Arrivals, Loaded), SaveError> {
        let mut loaded = match &ids {
            Ids::Kept => Loaded::new(&save.owners, save.owners.iter().map(|it| it.id)),
            Ids::New(ids, _) => Loaded::new(&save.owners, ids.iter().copied()),
        };
        let order = loaded.parents_first(&save.owners)?;
        let mut arrivals =
            Arrivals { has_new_ids: matches!(ids, Ids::New(..)), ..Arrivals::default() };
        match ids {
            Ids::Kept => save
                .owners
                .iter_mut()
                .for_each(|it| _ = it.parent.take_if(|it| loaded.place(*it).is_none())),
            Ids::New(_, outside) => {
                loaded.outside = outside;
                let remap = |it| loaded.owner(it);
                save.timeline.remap(remap);
                save.owners.iter_mut().for_each(|it| it.remap(&remap));
            }
        }
        let mut all = registry.clone();
        self.rules.register(&mut all);
        arrivals.sets.reserve(save.owners.iter().filter(|it| it.attributes.is_some()).count());
        let unpacked = order.into_iter().try_for_each(|place| {
            self.unpack_one(&save.owners[place], loaded.owners[place].1, &all, now, &mut arrivals)
        });
        // One unknown name is seldom alone.
        unpacked.or_else(|error| self.check_names(save, registry).and(Err(error)))?;
        Ok((arrivals, loaded))
    }

    #[allow(unused_variables, reason = "which are used depends on the features")]
    fn unpack_one(
        &self,
        record: &Record,
        owner: Owner,
        registry: &Registry,
        now: Tick,
        arrivals: &mut Arrivals,
    ) -> Result<(), SaveError> {
        let Record { id, parent, is_active, .. } = *record;
        let hooks = record.hooks.iter().map(|it| registry.restore(it)).collect::<Result<_, _>>();
        arrivals.owners.push((owner, is_active, hooks.map_err(SaveError::unfit(id))?));
        arrivals.parents.extend(parent.map(|parent| (owner, parent)));
        if let Some(saved) = &record.attributes {
            let set = AttributeSet::from_snapshot(&self.rules.attributes, saved, registry);
            arrivals.sets.push((owner, set.map_err(SaveError::unfit(id))?.into()));
        }
        #[cfg(feature = "health")]
        if let Some(saved) = &record.health {
            let health = crate::Health::restore(&self.rules.health, saved);
            arrivals.healths.push((owner, health.map_err(SaveError::unfit(id))?));
        }
        #[cfg(feature = "status-effects")]
        if let Some(saved) = &record.statuses {
            let statuses = crate::Statuses::restore(&self.rules.statuses, saved, now);
            arrivals.statuses.push((owner, statuses.map_err(SaveError::unfit(id))?));
        }
        #[cfg(feature = "crafting")]
        {
            let rules = &self.rules.crafting;
            if let Some(saved) = &record.crafting {
                let mut crafting =
                    crate::Crafting::restore(rules, &saved.queue).map_err(SaveError::unfit(id))?;
                for (place, key) in
                    (0..).zip(&saved.stores).filter_map(|it| Some((it.0, it.1.as_ref()?)))
                {
                    let as_store = self.kinds.under(key).and_then(|it| it.as_store[place]);
                    let why = || {
                        format!(
                            "the saver has no `{}` with the key `{key}`",
                            ["inventory", "wallet"][place]
                        )
                    };
                    crafting = as_store.ok_or_else(why).map_err(SaveError::unfit(id))?(crafting);
                }
                arrivals.crafting.push((owner, crafting));
            }
            let inventory =
                record.inventory.as_ref().map(|it| crate::SlottedInventory::restore(rules, it));
            arrivals.inventories.extend(inventory.map(|it| (owner, it)));
            arrivals.purses.extend(record.purse.clone().map(|it| (owner, *it)));
        }
        for (key, value) in &record.states {
            let kind =
                self.kinds.under(key).ok_or("unknown state").map_err(SaveError::unfit(id))?;
            let state = (kind.read)(&value.0).map_err(|cause| SaveError::State {
                owner: id,
                key: key.clone(),
                cause,
            });
            arrivals.states.push((owner, state?));
        }
        Ok(())
    }
}

/// The owners that must leave their present parents, or the loop that their saved ones would close. `moves` has each
/// one that is `loaded`, its saved parent if the host has that, and whether it had any.
///
/// One whose saved parent is unknown stays where the game has put it, unless that is below another of them.
fn to_detach(
    host: &dyn Host,
    moves: impl Iterator<Item = (Owner, Option<Owner>, bool)>,
    loaded: &BTreeSet<Owner>,
) -> Result<Vec<Owner>, ChainError> {
    let present = |owner| host.record(owner)?.parent;
    let parents = BTreeMap::from_iter(moves.map(|(owner, parent, had_one)| {
        let may_stay =
            |_: &Owner| had_one && !host.lineage(owner).skip(1).any(|it| loaded.contains(&it.0));
        (owner, parent.or_else(|| present(owner).filter(may_stay)))
    }));
    for (&child, &parent) in &parents {
        let (Some(parent), mut seen) = (parent.filter(|it| !loaded.contains(it)), BTreeSet::new())
        else {
            continue;
        };
        let above = |it: &Owner| parents.get(it).copied().unwrap_or_else(|| present(*it));
        if std::iter::successors(Some(parent), above)
            .take_while(|&it| seen.insert(it))
            .any(|it| it == child)
        {
            return Err(ChainError::Loop { child, parent });
        }
    }
    Ok(parents.into_iter().filter(|&(it, parent)| present(it) != parent).map(|it| it.0).collect())
}

enum Ids {
    Kept,
    /// One for each owner of the save, and who those that are not in it are.
    New(Vec<Owner>, BTreeMap<Owner, Owner>),
}
