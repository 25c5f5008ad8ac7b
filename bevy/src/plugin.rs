//! The one plugin.

use bevy_app::{App, FixedUpdate, Plugin, PreStartup};
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use game_attributes::GameRules;

use crate::access::Access;
use crate::{Clock, Declared, Ticks, events, rules, time};

/// Runs every system of game-attributes that is compiled in.
///
/// By default it has no rules, and waits for the game to bring some.
pub struct AttributesPlugin {
    rules: Option<GameRules>,
    #[cfg(feature = "assets")]
    asset: Option<bevy_asset::AssetPath<'static>>,
    access: fn() -> Access,
    #[cfg(feature = "saves")]
    saver: fn(game_attributes::Saver) -> game_attributes::Saver,
}

/// When the plugin's systems run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttributeSystems {
    /// In `PreUpdate`: rules that have loaded or changed are put in force.
    Reload,
    /// In `FixedUpdate`: [ticks](Ticks) pass.
    Advance,
    /// After that, and in `PostUpdate`: components [follow](crate::AttributesApp::follow) their values.
    Follow,
}

impl Default for AttributesPlugin {
    fn default() -> Self {
        Self {
            rules: None,
            #[cfg(feature = "assets")]
            asset: None,
            access: Access::new::<(), ()>,
            #[cfg(feature = "saves")]
            saver: |it| it,
        }
    }
}

impl AttributesPlugin {
    /// With rules that are at hand.
    pub fn new(rules: impl Into<GameRules>) -> Self {
        Self { rules: Some(rules.into()), ..Self::default() }
    }

    /// With the rules of an asset, which are reloaded whenever Bevy sees one of their files change. Add it
    /// after the `AssetPlugin`.
    #[cfg(feature = "assets")]
    pub fn from_asset(path: impl Into<bevy_asset::AssetPath<'static>>) -> Self {
        Self { asset: Some(path.into()), ..Self::default() }
    }

    /// This plugin, letting hooks see the components `D` as time passes, and in commands, followers and saves.
    /// `D` and `F` are as for [`Owners`](crate::Owners).
    #[must_use]
    pub fn declare<D: Declared, F: QueryFilter + 'static>(self) -> Self {
        Self { access: Access::new::<D, F>, ..self }
    }

    /// This plugin, saving with what `configure` makes of a saver, such as `|it| it.state::<Bag>()`. Such a
    /// type is a component, and must be [declared](Self::declare).
    #[cfg(feature = "saves")]
    #[must_use]
    pub fn saver(self, configure: fn(game_attributes::Saver) -> game_attributes::Saver) -> Self {
        Self { saver: configure, ..self }
    }
}

impl Plugin for AttributesPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource((self.access)())
            .init_resource::<Clock>()
            .init_resource::<Ticks>()
            .configure_sets(
                FixedUpdate,
                (AttributeSystems::Advance, AttributeSystems::Follow).chain(),
            )
            .add_systems(PreStartup, rules::check_at_startup)
            .add_systems(FixedUpdate, time::advance.in_set(AttributeSystems::Advance));
        events::forward(app);
        #[cfg(feature = "saves")]
        app.insert_resource(crate::saves::Saving::new(self.saver));
        #[cfg(feature = "assets")]
        crate::assets::watch(app, self.asset.clone());
        if let Some(rules) = &self.rules {
            rules::enact(app.world_mut(), rules.clone());
            rules::outfit_those_waiting(app.world_mut());
        }
    }
}
