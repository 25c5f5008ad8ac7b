//! The ways to load a save into a host, and to reload one.

use std::collections::{BTreeMap, BTreeSet};

use attributes_owner_chain::{Chain, ChainError, Hooks, Host, HostMut, Owner, PlainHost};

use super::capture::{OURS, Purpose};
use super::record::Record;
use super::unpack::Ids;
use super::{Loaded, Save, SaveError, Saver};
use crate::{GameRules, Populate};

/// What a save is to the host that it is [loaded onto](Saver::load_onto).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The host takes its clock and its dice, and owners that are not in it lose their state and hooks.
    WholeGame,
    /// The host goes on as it was, and the timers of the save go on from its present tick.
    Addition,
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
        let loaded = arrivals.enter(host, &save.timeline, loaded)?;
        #[cfg(feature = "status-modifiers")]
        crate::StatusModifierSystem::mend(host)?;
        Ok(loaded)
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
                // One that is loaded onto is no longer the owner that the save refers to.
                ids.retain(|_, it| !taken.contains(it));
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
        host.with_host(|host| {
            host.timeline_mut().map(|it| it.cut_watches(|it| replaced.contains(&it)))
        })?;
        to_detach.into_iter().try_for_each(|it| host.adopt(None, it))?;
        replaced.iter().try_for_each(|&it| host.set_hooks(it, Hooks::new()))?;
        for kind in OURS.iter().copied().chain(self.kinds.saved.iter().map(|it| it.id)) {
            replaced.iter().for_each(|&owner| host.discard(owner, kind));
        }
        let loaded = arrivals.enter(host, &save.timeline, loaded)?;
        #[cfg(feature = "status-modifiers")]
        if scope == Scope::Addition {
            host.with_host(|host| crate::StatusModifierSystem::mend(host))?;
        }
        Ok(loaded)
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
