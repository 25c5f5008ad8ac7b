//! The suite that every host passes, on Bevy; and the ways in which Bevy differs.

#[path = "../../tests/common/log.rs"]
mod log;
#[path = "../../tests/hosts/suite.rs"]
mod suite;

use std::assert_matches;
use std::sync::Mutex;

use attributes_bevy::{
    Attributes, HookRegistry, OwnerHooks, Owners, OwnersMut, ToOwner, entity_of, try_set_parent,
};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::schedule::MultiThreadedExecutor;
use bevy_ecs::system::SystemState;
use game_attributes::{
    AttributeSet, ChainError, Error, Hooks, Host, HostMut, Owner, ReadAttributes, Registry,
};
use suite::{flat, morale_as_strength};

#[derive(Component)]
struct Morale(f64);

/// What the suite asks of a host, beyond the traits.
#[derive(Default)]
struct Game(World);

impl Game {
    fn entity(&mut self, owner: Owner) -> EntityWorldMut<'_> {
        self.0.entity_mut(entity_of(owner).unwrap())
    }

    fn spawn(&mut self, set: Option<AttributeSet>) -> Owner {
        let mut entity = self.0.spawn_empty();
        set.map(|set| entity.insert(Attributes::from(set)));
        entity.id().owner()
    }

    fn despawn(&mut self, owner: Owner) {
        self.entity(owner).despawn();
    }

    fn set_parent(&mut self, child: Owner, parent: Owner) -> Result<(), ChainError> {
        try_set_parent(&mut self.0, entity_of(child).unwrap(), entity_of(parent).unwrap())
    }

    fn deactivate(&mut self, owner: Owner) {
        self.entity(owner).insert(Disabled);
    }

    fn set_morale(&mut self, owner: Owner, morale: f64) {
        self.entity(owner).insert(Morale(morale));
    }

    fn hooks(&mut self, owner: Owner) -> &mut Hooks {
        let mut entity = self.entity(owner);
        entity.insert_if_new(OwnerHooks::default());
        &mut entity.into_mut::<OwnerHooks>().unwrap().into_inner().0
    }

    fn registry(&mut self) -> &mut Registry {
        &mut self.0.get_resource_or_init::<HookRegistry>().into_inner().0
    }

    fn view<T>(&mut self, read: impl FnOnce(&dyn Host) -> T) -> T {
        read(&SystemState::<Owners<&'static Morale>>::new(&mut self.0).get(&self.0).unwrap())
    }

    fn change<T>(&mut self, write: impl FnOnce(&mut dyn HostMut) -> T) -> T {
        write(
            &mut SystemState::<OwnersMut<&'static Morale>>::new(&mut self.0)
                .get_mut(&mut self.0)
                .unwrap(),
        )
    }
}

#[test]
fn ordinary_systems_read_with_no_conflict_between_them() {
    #[derive(Resource, Default)]
    struct Seen(Mutex<Vec<f64>>);
    #[derive(Component)]
    struct Position;

    fn read(
        owners: Owners<&'static Morale>,
        heroes: Query<Entity, With<Attributes>>,
        seen: Res<Seen>,
    ) {
        let attacks = heroes.iter().map(|hero| owners.attributes(hero.owner())?.get("attack"));
        seen.0.lock().unwrap().extend(attacks.map(Result::unwrap));
    }
    fn walk(_: Owners, _: Query<&mut Position>) {}

    let (mut game, [root, ..]) = Game::with_chain();
    game.hooks(root).add(morale_as_strength());
    game.set_morale(root, 5.0);
    game.0.init_resource::<Seen>();
    let mut schedule = Schedule::default();
    // Two systems with no order between them are ambiguous unless they could run at once.
    let ambiguity_detection = bevy_ecs::schedule::LogLevel::Error;
    schedule.set_build_settings(bevy_ecs::schedule::ScheduleBuildSettings {
        ambiguity_detection,
        ..Default::default()
    });
    schedule
        .set_executor(MultiThreadedExecutor::new())
        .add_systems((read, read, walk))
        .run(&mut game.0);
    assert_eq!(*game.0.resource::<Seen>().0.lock().unwrap(), [30.0, 30.0]);
}

#[test]
fn a_component_that_the_system_does_not_declare_fails_the_read() {
    let (mut game, [root, _, hero]) = Game::with_chain();
    game.hooks(root).add(morale_as_strength());
    let mut state = SystemState::<Owners>::new(&mut game.0);
    let error = state.get(&game.0).unwrap().attributes(hero).unwrap().get("attack").unwrap_err();
    assert!(error.to_string().contains("cannot see `host::Morale`"), "{error}");

    game.hooks(root).add(suite::provider("direct", "mana", |query, _| {
        Ok(game_attributes::Chain::state::<Morale>(query.host(), query.holder()).map(drop)?)
    }));
    assert!(state.get(&game.0).unwrap().attributes(hero).unwrap().get("mana").is_err());
}

#[test]
fn an_ancestor_behind_the_games_own_disabling_component_is_never_skipped() {
    #[derive(Component)]
    struct Frozen;

    let (mut game, [root, middle, hero]) = Game::with_chain();
    game.0.register_disabling_component::<Frozen>();
    game.hooks(root).add(flat("aura", "strength", 1.0));
    game.entity(middle).insert(Frozen);
    assert_matches!(game.get(hero, "attack"), Err(Error::Chain(ChainError::HiddenOwner(_))));
    let mut state = SystemState::<Owners<(), Allow<Frozen>>>::new(&mut game.0);
    assert_eq!(state.get(&game.0).unwrap().attributes(hero).unwrap().get("attack").unwrap(), 22.0);
}

#[test]
fn a_loop_that_bevy_allows_hangs_nothing_and_counts_each_provider_once() {
    let (mut game, [root, middle, hero]) = Game::with_chain();
    game.hooks(root).add(flat("aura", "strength", 1.0));
    game.entity(root).insert(ChildOf(entity_of(middle).unwrap()));
    assert_eq!(game.get(hero, "strength").unwrap(), 11.0);
    assert_matches!(game.get(root, "strength"), Err(Error::NoSource(_)));
}
