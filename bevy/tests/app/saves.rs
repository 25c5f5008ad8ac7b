//! Saves, with entities mapped.

use bevy_ecs::entity::EntityHashMap;
use game_attributes::{Loaded, SavedState, Tick};

use super::*;

#[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
struct Target(Owner);

impl SavedState for Target {
    const KEY: &str = "target";

    fn remap(&mut self, loaded: &Loaded) {
        self.0 = loaded.owner(self.0).unwrap_or(Owner::NOBODY);
    }
}

fn saving_app(rules: GameRules) -> App {
    let plugin = AttributesPlugin::new(rules).declare::<&Target, ()>();
    let mut app = app_with(plugin.saver(|it| it.state::<Target>()));
    app.update();
    app
}

/// A hero in a level, who is poisoned by a foe and has a sword in a hand.
fn game() -> (App, [Entity; 4]) {
    let mut app = saving_app(rules());
    let world = app.world_mut();
    let (level, foe) = (world.spawn_empty().id(), world.spawn(Archetype::new("hero")).id());
    let hero = world.spawn((Archetype::new("hero"), Target(foe.owner()), ChildOf(level))).id();
    let hand = world.spawn(ChildOf(hero)).id();
    let sword = world.spawn((Archetype::new("sword"), ChildOf(hand))).id();
    world.spawn(ChildOf(sword));
    world.with_owners(|host| {
        host.write(hero.owner(), |it| it.set_base("might", 17)).unwrap();
        host.write(sword.owner(), |it| it.link("wielder", hero.owner())).unwrap();
    });
    apply(&mut app, hero, Application::of("poison").by(foe.owner()));
    frames(&mut app, 7);
    (app, [hero, hand, sword, foe])
}

#[test]
fn a_game_goes_on_in_another_world_under_other_ids() {
    let (mut old, [hero, hand, sword, foe]) = game();
    let save = Save::from_bytes(&old.world_mut().save_game().unwrap().to_bytes()).unwrap();
    assert_eq!(save.owners().len(), 4);

    let mut app = saving_app(rules());
    let others = [(); 9].map(|()| app.world_mut().spawn(Archetype::new("hero")).id());
    let mut map = EntityHashMap::from([(hero, others[8])]);
    let loaded = app.world_mut().load_save(save, &mut map, Scope::WholeGame).unwrap();
    let world = app.world();
    assert!(loaded.emptied().len() == 8 && world.get::<Archetype>(others[0]).is_none());
    assert_eq!(world.resource::<Clock>().0.now(), Tick(700));
    assert!(map[&hero] == others[8] && world.get::<Attributes>(others[0]).is_none());
    assert_eq!(world.get::<ChildOf>(map[&sword]), Some(&ChildOf(map[&hand])));
    assert_eq!(world.get::<Archetype>(map[&sword]), Some(&Archetype::new("sword")));
    assert_eq!(world.get::<Target>(map[&hero]).unwrap().0, map[&foe].owner());
    assert_eq!(value(&mut app, map[&sword], "edge"), 17.0);
    let source = app.world_mut().with_owners(|host| {
        host.statuses(map[&hero].owner()).unwrap().get("poison").unwrap().unwrap().source()
    });
    assert_eq!(source, Some(map[&foe].owner()));
    for _ in 0..30 {
        app.update();
        old.update();
        assert_eq!(health(&mut app, map[&hero]), health(&mut old, hero));
    }
    assert_eq!(health(&mut old, hero), 76);
}

#[test]
fn a_load_onto_the_same_entities_leaves_one_poison_running() {
    for scope in [Scope::WholeGame, Scope::Addition] {
        let (mut app, all @ [hero, ..]) = game();
        let save = app.world_mut().save_entities([hero]).unwrap();
        assert_eq!(save.owners().len(), 3);
        frames(&mut app, 5);
        app.world_mut()
            .load_save(save, &mut EntityHashMap::from(all.map(|it| (it, it))), scope)
            .unwrap();
        assert_eq!(health(&mut app, hero), 96);
        frames(&mut app, 40);
        assert_eq!(health(&mut app, hero), 76);
    }
}

#[test]
fn a_load_that_fails_changes_nothing() {
    let save = game().0.world_mut().save_game().unwrap();
    let mut app = saving_app(GameRules::from_toml(&RULES.replace("poison", "venom")).unwrap());
    let (hero, mut map) =
        (app.world_mut().spawn(Archetype::new("hero")).id(), EntityHashMap::new());
    let count = |app: &mut App| app.world_mut().query::<Entity>().iter(app.world()).count();
    let before = count(&mut app);
    let error = app.world_mut().load_save(save, &mut map, Scope::WholeGame).unwrap_err();
    assert!(error.to_string().contains("poison"), "{error}");
    assert_eq!((count(&mut app), map.len(), health(&mut app, hero)), (before, 0, 100));
}

#[test]
fn a_load_puts_back_who_was_whose_parent() {
    let (mut app, all @ [hero, hand, sword, foe]) = game();
    let world = app.world_mut();
    let (save, level) = (world.save_game().unwrap(), world.get::<ChildOf>(hero).cloned());
    world.entity_mut(sword).insert(level.clone().unwrap());
    world.entity_mut(hero).insert(ChildOf(sword));
    world.entity_mut(foe).insert(ChildOf(hand));
    let mut map = EntityHashMap::from(all.map(|it| (it, it)));
    map.extend(level.iter().map(|it| (it.0, it.0)));
    world.load_save(save.clone(), &mut map, Scope::WholeGame).unwrap();
    let parents = [hero, sword, foe].map(|it| world.get::<ChildOf>(it).cloned());
    assert_eq!(parents, [level.clone(), Some(ChildOf(hand)), None]);

    world.entity_mut(hero).remove::<ChildOf>();
    world.entity_mut(level.unwrap().0).insert(ChildOf(sword));
    assert!(world.load_save(save, &mut map, Scope::WholeGame).is_err());
    assert_eq!(health(&mut app, hero), 96);
}

#[test]
fn an_entity_that_the_game_hides_is_never_left_out_of_a_save_or_a_reload() {
    #[derive(Component)]
    struct Frozen;

    let mut app = App::new();
    app.world_mut().register_disabling_component::<Frozen>();
    let world = app.add_plugins(AttributesPlugin::new(rules())).world_mut();
    world.spawn((Archetype::new("hero"), Frozen));
    assert!(world.save_game().is_err() && world.reload_rules(&rules()).is_err());
}
