//! Change detection fires for a real change of stored state, and for nothing else.

use game_attributes::{Crafting, Health, HostMut, HostedSet, Stat};

use super::*;

/// Which kinds of the hero's state `act` and a frame change.
fn changed_by(app: &mut App, hero: Entity, act: impl FnOnce(&mut dyn HostMut, Owner)) -> String {
    fn tick<T: Send + Sync + 'static>(app: &App, hero: Entity) -> u32 {
        app.world().entity(hero).get_ref::<Stored<T>>().unwrap().last_changed().get()
    }
    let ticks = |app: &App| {
        [
            tick::<HostedSet>,
            tick::<Health>,
            tick::<Statuses>,
            tick::<Crafting>,
            tick::<SlottedInventory>,
        ]
        .map(|tick| tick(app, hero))
    };
    let before = ticks(app);
    app.world_mut().with_owners(|host| act(host, hero.owner()));
    app.update();
    let names = ["set", "health", "statuses", "crafting", "bag"].into_iter();
    let changed = names.zip(before.into_iter().zip(ticks(app))).filter(|(_, it)| it.0 != it.1);
    Vec::from_iter(changed.map(|it| it.0)).join(" ")
}

#[test]
fn only_a_real_change_is_one() {
    type Act = fn(&mut dyn HostMut, Owner);
    let set_might: Act = |host, me| host.write(me, |it| it.set_base("might", 12)).unwrap();
    let aura: Act = |host, me| host.set_aura(me, &Application::of("slow"), &[me]).unwrap();
    let armor: Act = |host, me| host.set_stat(me, Stat::Armor, 5).unwrap();
    let craft: Act = |host, me| _ = host.craft(me, &Order::of("nail"));
    let acts: [(Act, &str); 14] = [
        (|_, _| {}, ""),
        (set_might, "set"),
        (set_might, ""),
        (
            |host, me| {
                _ = host.write(me, |it| it.set_base("might", 1).and(it.set_base("attack", 1)))
            },
            "",
        ),
        (|host, me| _ = host.heal(me, &Heal::new(5)).unwrap(), ""),
        (|host, me| _ = host.hit(me, &Hit::new(5)).unwrap(), "health"),
        (armor, "health"),
        (armor, ""),
        (|host, me| _ = host.cleanse(me, "poison").unwrap(), ""),
        (aura, "set statuses"),
        (aura, ""),
        (craft, "crafting bag"),
        (craft, ""),
        (|host, me| _ = host.collect_goods(me, me).unwrap(), ""),
    ];
    let (mut app, hero) = app();
    app.world_mut().get_mut::<Stored<SlottedInventory>>(hero).unwrap().insert("ore", 1);
    app.update();
    for (place, (act, wanted)) in acts.into_iter().enumerate() {
        assert_eq!(changed_by(&mut app, hero, act), wanted, "act {place}");
    }
}

#[test]
fn a_hit_that_takes_just_what_has_regenerated_is_a_change() {
    let mut app = app_with(AttributesPlugin::new(rules()));
    let troll = app.world_mut().spawn(Archetype::new("troll")).id();
    app.update();
    changed_by(&mut app, troll, |host, me| _ = host.hit(me, &Hit::new(50)).unwrap());
    assert_eq!(health(&mut app, troll), 51);
    assert_eq!(
        changed_by(&mut app, troll, |host, me| _ = host.hit(me, &Hit::new(1)).unwrap()),
        "health"
    );
}
