//! Time, events, commands and followers.

use std::assert_matches;

use bevy_ecs::system::RunSystemOnce;
use game_attributes::{Crafting, Tick};

use super::*;

#[derive(Component, PartialEq, Debug)]
struct Speed(f64);

#[test]
fn a_poison_and_a_craft_run_on_fixed_time() {
    let (mut app, hero) = app();
    app.world_mut().get_mut::<Stored<SlottedInventory>>(hero).unwrap().insert("ore", 2);
    let start = move |mut owners: OwnersMut| {
        owners.apply_status(hero.owner(), &Application::of("poison")).unwrap();
        owners.craft(hero.owner(), &Order::of("nail").times(2)).unwrap();
    };
    app.world_mut().run_system_once(start).unwrap();
    frames(&mut app, 15);
    let nails = app.world().get::<Stored<SlottedInventory>>(hero).unwrap().count("nail");
    assert_eq!((health(&mut app, hero), nails), (88, 1));
}

#[test]
fn ticks_lose_no_fraction_and_can_be_steps_or_turns() {
    let odd = Ticks::Every(Duration::from_millis(30));
    for (ticks, wanted) in [(odd, 33), (Ticks::PerStep, 10), (Ticks::Manual, 0)] {
        let (mut app, _) = app();
        frames(app.insert_resource(ticks), 10);
        assert_eq!(app.world().resource::<Clock>().0.now(), Tick(wanted));
    }
}

#[test]
fn events_reach_observers_in_order_and_readers_once() {
    #[derive(Resource, Default)]
    struct Heard(Vec<&'static str>, usize);

    let (mut app, hero) = app();
    app.init_resource::<Heard>()
        .add_observer(|_: On<Happened<StatusEvent>>, mut heard: ResMut<Heard>| {
            heard.0.push("status")
        })
        .add_observer(|_: On<Happened<BaseChange>>, mut heard: ResMut<Heard>| heard.0.push("base"))
        .add_systems(
            Update,
            |mut all: MessageReader<Happened<HealthEvent>>, mut heard: ResMut<Heard>| {
                heard.1 += all.read().count();
            },
        );
    let rage = |hit: On<Happened<HealthEvent>>, mut owners: OwnersMut, mut heard: ResMut<Heard>| {
        heard.0.push("hit");
        owners.write(hit.entity.owner(), |it| it.adjust_base("might", 1)).unwrap();
    };
    app.world_mut().entity_mut(hero).observe(rage);
    let attack = move |mut owners: OwnersMut| {
        owners.hit(hero.owner(), &Hit::new(1)).unwrap();
        owners.apply_status(hero.owner(), &Application::of("slow")).unwrap();
    };
    app.world_mut().run_system_once(attack).unwrap();
    frames(&mut app, 3);
    let Heard(order, read) = app.world().resource();
    assert_eq!((&order[..], *read), (&["hit", "status", "base"][..], 1));
}

#[test]
fn commands_work_on_an_entity_that_is_only_just_spawned_and_a_refusal_is_logged() {
    let (mut app, _) = app();
    let spawn = |mut commands: Commands| {
        commands.spawn_empty().write_attributes(|it| it.set_base("might", 1));
        commands
            .spawn(Archetype::new("hero"))
            .write_attributes(|it| it.set_base("might", 12))
            .operate(|host, me| host.hit(me, &Hit::new(30)))
            .id()
    };
    let hero = app.world_mut().run_system_once(spawn).unwrap();
    assert_eq!((value(&mut app, hero, "attack"), health(&mut app, hero)), (24.0, 70));
    let logged = log::logged(|| _ = app.world_mut().spawn(Archetype::new("herro")));
    assert!(logged[0].contains("`hero`"), "{logged:?}");
}

#[test]
fn a_follower_sees_statuses_and_providers_and_changes_only_then() {
    #[derive(Component)]
    struct Wind(f64);
    struct Tailwind;
    impl game_attributes::ModifierProvider for Tailwind {
        fn provide(
            &self,
            query: game_attributes::Query<'_>,
            modifiers: &mut game_attributes::Modifiers<'_>,
        ) -> Result<(), game_attributes::Failure> {
            modifiers.add("flat", query.state::<Wind>(query.holder()).ok_or("no wind")?.0);
            Ok(())
        }

        fn touches(&self, touches: &mut game_attributes::Touches<'_>) {
            touches.add("move_speed");
        }
    }
    #[derive(Resource, Default)]
    struct Seen(Vec<f64>);

    let mut app = app_with(AttributesPlugin::new(rules()).declare::<&Wind, ()>());
    let watch = |speeds: Query<&Speed, Changed<Speed>>, mut seen: ResMut<Seen>| {
        seen.0.extend(speeds.iter().map(|it| it.0));
    };
    app.follow("move_speed", Speed).init_resource::<Seen>().add_systems(Last, watch);
    let mut hooks = OwnerHooks::default();
    hooks.0.add(game_attributes::ModifierProvider::into_hook(Tailwind, "wind"));
    let sky = app.world_mut().spawn((hooks, Wind(0.0))).id();
    let hero = app.world_mut().spawn((Archetype::new("hero"), Speed(0.0), ChildOf(sky))).id();
    frames(&mut app, 2);
    apply(&mut app, hero, Application::of("slow"));
    frames(&mut app, 12);
    app.world_mut().entity_mut(sky).insert(Wind(3.0));
    frames(&mut app, 2);
    assert_eq!(app.world().resource::<Seen>().0, [5.0, 2.5, 5.0, 8.0]);
}

#[test]
#[should_panic(expected = "unknown attribute `move_sped`")]
fn a_typo_in_the_code_stops_start_up() {
    app_with(AttributesPlugin::new(rules())).follow("move_sped", Speed).update();
}

#[test]
fn a_games_own_component_can_be_an_inventory() {
    #[derive(Component, Clone, Debug)]
    struct Pouch(u64, u64);
    impl Inventory for Pouch {
        fn count(&self, item: &str) -> u64 {
            if item == "ore" { self.0 } else { self.1 }
        }
        fn insert(&mut self, _: &str, count: u64) -> u64 {
            self.1 += count;
            count
        }
        fn remove(&mut self, _: &str, count: u64) -> bool {
            self.0.checked_sub(count).map(|left| self.0 = left).is_some()
        }
    }

    let mut app = app_with(AttributesPlugin::new(rules()).declare::<&mut Pouch, ()>());
    let crafting = Crafting::new(&rules().crafting).inventory::<Pouch>();
    let smith = app.world_mut().spawn((Stored(crafting), Pouch(3, 0))).id();
    app.world_mut().with_owners(|host| host.craft(smith.owner(), &Order::of("nail"))).unwrap();
    frames(&mut app, 12);
    assert_matches!(app.world().get(smith), Some(Pouch(2, 1)));
}

#[test]
fn what_a_despawned_entity_had_under_way_reaches_nobody() {
    let (mut app, hero) = app();
    let other = app.world_mut().spawn(Archetype::new("hero")).id();
    apply(&mut app, hero, Application::of("poison").by(other.owner()));
    apply(&mut app, other, Application::of("poison").by(hero.owner()));
    app.world_mut().despawn(hero);
    let heir = app.world_mut().spawn(Archetype::new("hero")).id();
    assert_eq!(log::logged(|| frames(&mut app, 40)), [""; 0]);
    assert_eq!((health(&mut app, heir), health(&mut app, other)), (100, 76));
}

#[test]
fn an_archetype_and_the_games_own_state_and_hooks_keep_each_other() {
    let (mut app, _) = app();
    let spawn = |mut commands: Commands| {
        let own = (Archetype::new("hero"), Stored(game_attributes::Health::new(7)));
        commands.spawn(own).add_hook(Hook::handler("own", |_: &BaseChange, _, _| Ok(()))).id()
    };
    let hero = app.world_mut().run_system_once(spawn).unwrap();
    apply(&mut app, hero, Application::of("slow"));
    assert_eq!((health(&mut app, hero), value(&mut app, hero, "move_speed")), (7, 2.5));
    assert_eq!(
        app.world().get::<OwnerHooks>(hero).unwrap().0.as_slice().last().unwrap().key(),
        "own"
    );
}
