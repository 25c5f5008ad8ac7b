//! What a game tells the app: which attributes its code names, and which of its components follow them.

use std::sync::Arc;

use bevy_app::{App, FixedUpdate, PostUpdate};
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use game_attributes::{Error, Failure, Host, Owner, ReadAttributes};

use crate::rules::Required;
use crate::{AttributeSystems, ToOwner, WorldOwners};

/// Ties a game's code to the rules.
pub trait AttributesApp {
    /// Has start-up fail if the rules lack one of these attributes, and rules that come later, as from an asset, be refused.
    fn require_attributes(&mut self, names: impl IntoIterator<Item = impl AsRef<str>>)
    -> &mut Self;

    /// Keeps each `C` what `make` makes of an attribute of its entity, providers and links included. The
    /// attribute is [required](Self::require_attributes). An entity that no set serves keeps what it has.
    ///
    /// That is done in [`AttributeSystems::Follow`], and `Changed<C>` fires only if it differs.
    fn follow<C: Component<Mutability = Mutable> + PartialEq>(
        &mut self,
        attribute: impl AsRef<str>,
        make: impl Fn(f64) -> C + Send + Sync + 'static,
    ) -> &mut Self {
        let name = attribute.as_ref().to_owned();
        self.require_attributes([&name]).follow_with(move |host, owner| {
            match host.attributes(owner) {
                Err(Error::NoSource(_)) => Ok(None),
                found => Ok(Some(make(found?.get(&name)?))),
            }
        })
    }

    /// The same for any number of values, of any system. With `None` or an error the component stays as it
    /// is, and the first error is logged.
    fn follow_with<C: Component<Mutability = Mutable> + PartialEq>(
        &mut self,
        make: impl Fn(&dyn Host, Owner) -> Result<Option<C>, Failure> + Send + Sync + 'static,
    ) -> &mut Self;
}

impl AttributesApp for App {
    fn require_attributes(
        &mut self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> &mut Self {
        let names = names.into_iter().map(|it| it.as_ref().into());
        self.world_mut().get_resource_or_init::<Required>().0.extend(names);
        self
    }

    fn follow_with<C: Component<Mutability = Mutable> + PartialEq>(
        &mut self,
        make: impl Fn(&dyn Host, Owner) -> Result<Option<C>, Failure> + Send + Sync + 'static,
    ) -> &mut Self {
        let make = Arc::new(make);
        self.add_systems(FixedUpdate, follower(make.clone()).in_set(AttributeSystems::Follow))
            .add_systems(PostUpdate, follower(make).in_set(AttributeSystems::Follow))
    }
}

type Followers<C> = QueryState<(Entity, &'static mut C)>;

/// It reads them all and then writes them all, so a hook may read `C` too.
fn follower<C: Component<Mutability = Mutable> + PartialEq>(
    make: Arc<impl Fn(&dyn Host, Owner) -> Result<Option<C>, Failure>>,
) -> impl FnMut(&mut World, &mut Followers<C>) {
    let (mut all, mut has_logged) = (Vec::new(), false);
    move |world, followers| {
        all.extend(followers.iter(world).map(|(entity, _)| (entity, None)));
        world.with_owners(|host| {
            for (entity, new) in &mut all {
                match make(host, entity.owner()) {
                    Ok(made) => *new = made,
                    Err(_) if std::mem::replace(&mut has_logged, true) => {}
                    Err(error) => {
                        tracing::error!(
                            "`{}` of {entity} cannot follow: {error}",
                            std::any::type_name::<C>()
                        );
                    }
                }
            }
        });
        let mut followers = followers.query_mut(world);
        for (entity, new) in all.drain(..).filter_map(|(entity, new)| Some((entity, new?))) {
            _ = followers.get_mut(entity).map(|(_, mut old)| old.set_if_neq(new));
        }
    }
}
