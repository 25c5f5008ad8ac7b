//! Rules as assets, on real files that Bevy watches.

use std::fs;
use std::time::Instant;

use attributes_bevy::RulesRefused;
use bevy_asset::AssetPlugin;

use super::*;

#[derive(Resource, Default)]
struct Refusals(String);

fn app_on(folder: &tempfile::TempDir) -> App {
    let file_path = folder.path().canonicalize().unwrap().display().to_string();
    let assets =
        AssetPlugin { file_path, watch_for_changes_override: Some(true), ..Default::default() };
    let note = |mut refused: MessageReader<RulesRefused>, mut all: ResMut<Refusals>| {
        all.0.extend(refused.read().map(|it| it.0.to_string()));
    };
    let mut app = App::new();
    app.add_plugins((
        TaskPoolPlugin::default(),
        assets,
        AttributesPlugin::from_asset("game/main.toml"),
    ))
    .require_attributes(["attack"])
    .init_resource::<Refusals>()
    .add_systems(Update, note);
    app
}

#[track_caller]
fn until(app: &mut App, mut is_done: impl FnMut(&mut App) -> bool) {
    let start = Instant::now();
    while !is_done(app) {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "{}",
            app.world().resource::<Refusals>().0
        );
        app.update();
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn is_refused(words: &str) -> impl Fn(&mut App) -> bool {
    move |app| app.world().resource::<Refusals>().0.contains(words)
}

#[test]
fn an_included_file_is_followed_through_mistakes_and_owners_keep_their_state() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("game")).unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("game/main.toml", "include = ['../a.toml']\narchetypes.hero.health = 50");
    write("a.toml", "include = ['b.toml']\nattributes.might = 10");
    write("b.toml", "attributes.attack = 'mihgt * 2'");
    let mut app = app_on(&folder);
    let hero = app.world_mut().spawn(Archetype::new("hero")).id();
    until(&mut app, is_refused("b.toml:1"));

    write("b.toml", "attributes.attack = 'might * 2'");
    until(&mut app, |app| app.world().contains_resource::<ActiveRules>());
    app.world_mut().with_owners(|host| {
        host.write(hero.owner(), |it| it.set_base("might", 7)).unwrap();
        host.hit(hero.owner(), &Hit::new(8)).unwrap();
    });
    write("b.toml", "attributes.damage = 'might * 9'");
    until(&mut app, is_refused("unknown attribute `attack`"));
    assert_eq!(value(&mut app, hero, "attack"), 14.0);

    write("b.toml", "attributes.attack = 'might * 3'");
    until(&mut app, |app| value(app, hero, "attack") == 21.0);
    assert_eq!(health(&mut app, hero), 42);
}

#[test]
fn a_missing_file_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    until(&mut app_on(&folder), is_refused("main.toml"));
}
