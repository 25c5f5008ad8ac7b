//! Saves and hot reload for a `World`.

use std::collections::BTreeSet;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use game_attributes::{
    Chain, ChainError, Failure, GameRules, Host, Loaded, Owner, Populate, Save, Saver, Scope,
};

use crate::access::Whole;
use crate::{ActiveRules, Archetype, Attributes, ToOwner, WorldOwners, entity_of, rules};

/// Saves, loads and reloads. Each method fails as that of a [`Saver`] does, and before there are rules. One
/// that fails has changed nothing.
#[allow(clippy::missing_errors_doc, reason = "it is said once, above")]
pub trait WorldSaves {
    /// Saves every entity that has hooks, or state that is saved, with the clock and the dice.
    fn save_game(&mut self) -> Result<Save, Failure>;

    /// The same for these entities and their descendants alone, such as a party and its gear.
    fn save_entities(&mut self, roots: impl IntoIterator<Item = Entity>) -> Result<Save, Failure>;

    /// Loads a save, with no event. `map` has, for the id that an entity had, the one that it has now, as for
    /// a scene. An owner of the save that is not in it, or is despawned, gets a new entity, which is added.
    fn load_save(
        &mut self,
        save: Save,
        map: &mut EntityHashMap<Entity>,
        scope: Scope,
    ) -> Result<Loaded, Failure>;

    /// Puts other rules in force, or the first. Every owner keeps its state.
    fn reload_rules(&mut self, rules: &GameRules) -> Result<(), Failure>;
}

#[derive(Resource)]
pub(crate) struct Saving {
    configure: fn(Saver) -> Saver,
    /// It is made when it is first needed.
    saver: Option<Saver>,
}

impl Saving {
    pub(crate) fn new(configure: fn(Saver) -> Saver) -> Self {
        Self { configure, saver: None }
    }

    fn saver(world: &mut World) -> Result<Saver, Failure> {
        let rules = world.get_resource::<ActiveRules>().ok_or("the rules have not loaded yet")?;
        let rules = GameRules::clone(rules);
        let Self { configure, saver } = Self::of(world)?;
        Ok(saver.get_or_insert_with(|| configure(Saver::new(&rules))).clone())
    }

    fn of(world: &mut World) -> Result<&mut Self, Failure> {
        Ok(world.get_resource_mut::<Self>().ok_or("there is no `AttributesPlugin`")?.into_inner())
    }
}

impl WorldSaves for World {
    fn save_game(&mut self) -> Result<Save, Failure> {
        save(self, None)
    }

    fn save_entities(&mut self, roots: impl IntoIterator<Item = Entity>) -> Result<Save, Failure> {
        save(self, Some(roots.into_iter().map(ToOwner::owner).collect()))
    }

    fn load_save(
        &mut self,
        save: Save,
        map: &mut EntityHashMap<Entity>,
        scope: Scope,
    ) -> Result<Loaded, Failure> {
        let (saver, saved) = (Saving::saver(self)?, Vec::from_iter(save.owners()));
        let mut new = Vec::new();
        for &owner in &saved {
            let known = entity_of(owner).and_then(|it| map.get(&it));
            if known.is_none_or(|&it| self.get_entity(it).is_err()) {
                new.push((owner, self.spawn_empty().id()));
            }
        }
        let known = map.iter().map(|(old, new)| (old.owner(), *new));
        let ids = known.chain(new.iter().copied()).map(|(old, new)| (old, new.owner()));
        let loaded = saver.load_onto(&mut Whole(self), save, ids, scope);
        let loaded = loaded.inspect_err(|_| new.iter().for_each(|it| _ = self.despawn(it.1)))?;
        map.extend(new.into_iter().filter_map(|(old, new)| Some((entity_of(old)?, new))));
        for entity in loaded.emptied().iter().filter_map(|&it| entity_of(it)) {
            _ = self.get_entity_mut(entity).map(|mut it| _ = it.remove::<Archetype>());
        }
        saved.into_iter().filter_map(|it| loaded.owner(it)).for_each(|it| name_archetype(self, it));
        Ok(loaded)
    }

    fn reload_rules(&mut self, new: &GameRules) -> Result<(), Failure> {
        rules::check(self, new)?;
        if !self.contains_resource::<ActiveRules>() {
            rules::enact(self, new.clone());
            rules::outfit_those_waiting(self);
            return Ok(());
        }
        let mut saver = Saving::saver(self)?;
        saver.reload(&mut Whole(self), new)?;
        Saving::of(self)?.saver = Some(saver);
        rules::enact(self, new.clone());
        Whole(self).all_owners().into_iter().for_each(|it| name_archetype(self, it));
        Ok(())
    }
}

/// An entity with nothing to save is saved only if it is a root, or links two that are saved.
fn save(world: &mut World, roots: Option<BTreeSet<Owner>>) -> Result<Save, Failure> {
    let saver = Saving::saver(world)?;
    let ours = saver.owners_of(&mut Whole(world));
    let tops = roots.as_ref().unwrap_or(&ours);
    Ok(world.with_owners(|host| {
        let mut saved = tops.clone();
        for &owner in &ours {
            if host.record(owner).is_some_and(|it| it.is_hidden) {
                return Err(ChainError::HiddenOwner(owner).into());
            }
            let line = Vec::from_iter(host.lineage(owner).map(|it| it.0));
            let top = line.iter().rposition(|it| tops.contains(it));
            saved.extend(top.into_iter().flat_map(|top| &line[..top]));
        }
        saver.save_from(
            host,
            saved,
            if roots.is_some() { Scope::Addition } else { Scope::WholeGame },
        )
    })?)
}

/// Gives an entity the [`Archetype`] of its set, which a migration may have renamed.
fn name_archetype(world: &mut World, owner: Owner) {
    let Some(mut entity) = entity_of(owner).and_then(|it| world.get_entity_mut(it).ok()) else {
        return;
    };
    let name = entity.get::<Attributes>().and_then(|it| it.archetype());
    if name != entity.get::<Archetype>().map(Archetype::name) {
        name.map(String::from).map(|name| entity.insert(Archetype::new(name)));
    }
}
