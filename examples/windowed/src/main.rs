//! The duel of `examples/arena.rs` in a window. Change `examples/emberfall/arena.toml` while it runs.

mod duel;
mod panels;

use attributes_bevy::prelude::*;
use bevy::prelude::*;

fn main() -> AppExit {
    let assets = AssetPlugin {
        file_path: concat!(env!("CARGO_MANIFEST_DIR"), "/../emberfall").into(),
        ..default()
    };
    let window = Window { title: "Emberfall".into(), resolution: (900, 420).into(), ..default() };
    let windows = WindowPlugin { primary_window: Some(window), ..default() };
    App::new()
        .add_plugins((
            DefaultPlugins.set(assets).set(windows),
            AttributesPlugin::from_asset("arena.toml"),
        ))
        .add_plugins((duel::plugin, panels::plugin))
        .run()
}
