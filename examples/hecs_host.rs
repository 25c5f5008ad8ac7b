//! How does a game with its own ECS become a host? Here it is for hecs.

use std::any::{Any, TypeId};

use game_attributes::{
    AttributeSet, Error, Failure, Hidden, Hooks, Host, HostMut, HostedSet, ModifierProvider,
    Modifiers, Owner, Query, ReadAttributes, Record, Registry, Rules, WriteAttributes,
};
use hecs::{Entity, ViewBorrow, World};

struct Parent(Entity);
struct Morale(f64);

/// All that we, and the game's providers, may read of an entity.
type Seen<'w> = (Option<&'w Parent>, Option<&'w Hooks>, Option<&'w HostedSet>, Option<&'w Morale>);

struct View<'w>(ViewBorrow<'w, Seen<'static>>);

fn owner(entity: Entity) -> Owner {
    Owner::from_bits(entity.to_bits().get())
}

impl Host for View<'_> {
    fn record(&self, id: Owner) -> Option<Record<'_>> {
        let (parent, hooks, ..) = self.0.get(Entity::from_bits(id.to_bits())?)?;
        Some(Record::new(parent.map(|parent| owner(parent.0)), hooks))
    }

    fn state_by_type(&self, id: Owner, kind: TypeId) -> Result<Option<&dyn Any>, Hidden> {
        let seen = Entity::from_bits(id.to_bits()).and_then(|entity| self.0.get(entity));
        let (.., set, morale) = seen.unwrap_or_default();
        match kind {
            _ if kind == TypeId::of::<HostedSet>() => Ok(set.map(|it| it as _)),
            _ if kind == TypeId::of::<Morale>() => Ok(morale.map(|it| it as _)),
            _ => Err(Hidden),
        }
    }

    fn registry(&self) -> &Registry {
        Registry::EMPTY
    }
}

struct Game(World);

impl HostMut for Game {
    fn view(&self, read: &mut dyn FnMut(&dyn Host)) {
        read(&View(self.0.view()));
    }

    fn state_by_type_mut(&mut self, id: Owner, kind: TypeId) -> Option<&mut dyn Any> {
        let entity =
            Entity::from_bits(id.to_bits()).filter(|_| kind == TypeId::of::<HostedSet>())?;
        Some(self.0.query_one_mut::<&mut HostedSet>(entity).ok()?)
    }
}

/// Gives everyone in a party its morale as might.
struct Banner;

impl ModifierProvider for Banner {
    fn provide(&self, query: Query<'_>, modifiers: &mut Modifiers<'_>) -> Result<(), Failure> {
        if query.name() == "might" {
            modifiers.add("flat", query.state::<Morale>(query.holder()).ok_or("no morale")?.0);
        }
        Ok(())
    }
}

fn main() -> Result<(), Error> {
    let rules = Rules::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/emberfall/rules.toml"))?;
    let mut game = Game(World::new());
    let party = game.0.spawn((Morale(2.0), Hooks::from_iter([Banner.into_hook("banner")])));
    let warden = HostedSet::from(AttributeSet::with_archetype(&rules, "warden")?);
    let warden = owner(game.0.spawn((Parent(party), warden)));

    game.write(warden, |warden| warden.attach("wick_blade"))?;
    let view = View(game.0.view());
    print!("{}", view.attributes(warden)?.explain("attack")?);
    assert_eq!(view.attributes(warden)?.get("attack")?, 53.0);
    Ok(())
}

#[test]
fn it_runs() -> Result<(), Error> {
    main()
}
