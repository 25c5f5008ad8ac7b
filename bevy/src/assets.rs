//! Rules as an asset.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use bevy_app::{App, PreUpdate};
use bevy_asset::io::Reader;
use bevy_asset::{
    Asset, AssetApp, AssetId, AssetLoader, AssetPath, AssetServer, AssetTrackingSystems, Assets,
    Handle, LoadContext, LoadState,
};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use game_attributes::{Failure, Files, GameRules, Problems};

use crate::{AttributeSystems, WorldSaves};

/// A TOML or JSON rules file with all that it includes, or what is wrong with them.
// Invalid rules load too, or Bevy would not watch the included file that has the mistake.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct RulesAsset(pub Result<GameRules, Problems>);

/// The asset whose rules are to be in force. Insert another to change them.
#[derive(Resource, Clone, Debug)]
pub struct RulesHandle(pub Handle<RulesAsset>);

/// The rules of the asset are missing or invalid, or do not fit the game. Any that were in force stay. It is
/// logged too.
#[derive(Message, Debug)]
pub struct RulesRefused(pub Failure);

pub(crate) fn watch(app: &mut App, path: Option<AssetPath<'static>>) {
    app.add_message::<RulesRefused>();
    let Some(server) = app.world().get_resource::<AssetServer>().cloned() else {
        assert!(
            path.is_none(),
            "add `AttributesPlugin::from_asset` after `DefaultPlugins` or `AssetPlugin`"
        );
        return;
    };
    app.init_asset::<RulesAsset>().register_asset_loader(Loader).add_systems(
        PreUpdate,
        reload.in_set(AttributeSystems::Reload).after(AssetTrackingSystems),
    );
    path.map(|path| app.insert_resource(RulesHandle(server.load(path))));
}

/// What has last been put in force or refused.
#[derive(Clone, Copy, PartialEq)]
enum Tried {
    Loaded(AssetId<RulesAsset>),
    Failed(AssetId<RulesAsset>),
}

fn reload(
    world: &mut World,
    mut tried: Local<Option<Tried>>,
    mut events: Local<bevy_ecs::message::MessageCursor<bevy_asset::AssetEvent<RulesAsset>>>,
) {
    let Some(id) = world.get_resource::<RulesHandle>().map(|it| it.0.id()) else { return };
    let is_modified = events.read(world.resource()).filter(|it| it.is_modified(id)).count() > 0;
    let asset = world.resource::<Assets<RulesAsset>>().get(id);
    let (now, rules) = match (asset, world.resource::<AssetServer>().load_state(id)) {
        (_, LoadState::Failed(_)) if *tried == Some(Tried::Failed(id)) => return,
        (_, LoadState::Failed(error)) => (Tried::Failed(id), Err(error.into())),
        (Some(_), LoadState::Loading) if *tried == Some(Tried::Failed(id)) => return,
        (Some(asset), _) if is_modified || *tried != Some(Tried::Loaded(id)) => {
            (Tried::Loaded(id), asset.0.clone().map_err(Failure::from))
        }
        _ => return,
    };
    *tried = Some(now);
    if let Err(error) = rules.and_then(|rules| world.reload_rules(&rules)) {
        tracing::error!("the rules are refused: {error}");
        world.write_message(RulesRefused(error));
    }
}

#[derive(TypePath)]
struct Loader;

impl AssetLoader for Loader {
    type Asset = RulesAsset;
    type Settings = ();
    type Error = !;

    /// Reading rules asks for files as it goes, and cannot wait. So it is tried until it has asked for none
    /// that is new, which is once for each level of includes.
    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<RulesAsset, !> {
        let (own, mut bytes) = (context.path().clone(), Vec::new());
        let root = reader.read_to_end(&mut bytes).await.and(Ok(bytes)).map_err(|it| it.to_string());
        let mut fetched = BTreeMap::from([(PathBuf::from(own.path()), root)]);
        loop {
            let mut wanted = Vec::new();
            let files = Files::default().file(own.path(), |path: &Path| match fetched.get(path) {
                Some(found) => found.clone().map_err(io::Error::other),
                None => (wanted.push(path.to_owned()), Err(io::ErrorKind::WouldBlock.into())).1,
            });
            if wanted.is_empty() {
                return Ok(RulesAsset(GameRules::from_files(files)));
            }
            for path in wanted {
                // Bevy tells of a change under the path that has no `..` in it.
                let plain = AssetPath::default().resolve(&AssetPath::from_path(&path));
                let bytes = context.read_asset_bytes(plain.with_source(own.source().clone())).await;
                fetched.insert(path, bytes.map_err(|it| it.to_string()));
            }
        }
    }

    fn extensions(&self) -> &[&str] {
        &["rules.toml", "rules.json"]
    }
}
