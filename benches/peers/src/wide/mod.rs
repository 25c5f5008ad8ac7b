//! Every feature through every interface, on small rules and large, to show one that is out of line.

mod rules;
pub mod tools;

use std::hint::black_box;

use attributes_bevy::prelude::{Archetype, AttributesPlugin, ToOwner, WorldOwners};
use game_attributes::*;

use crate::Table;
use crate::hosts::{Doubling, Flat};
use crate::timing::{Sampler, medians, per_operation};

/// What a feature is timed with.
#[derive(Clone)]
struct Keys {
    rules: GameRules,
    strength: Attribute,
    dps: Attribute,
    fire: Labels,
    flat: Bundle,
    formula: Bundle,
}

type Prepare = fn(&mut Batch<'_>) -> Result<(), Error>;
type Write = fn(&mut Batch<'_>, &Keys, u32) -> Result<(), Error>;
type Read = fn(Reader<'_>, &Keys) -> f64;
type Operation = fn(&mut dyn HostMut, [Owner; 2], &Keys);

/// A turn is a write, if it has one, and then a read. A set alone can do it too.
#[derive(Clone, Copy)]
struct Turn(Prepare, Option<Write>, Read);

const AS_IT_IS: Prepare = |_| Ok(());
const SET: Option<Write> = Some(|it, keys, turn| it.set_base(keys.strength, 21 + turn % 64));
const DPS: Read = |it, keys| it.get(keys.dps).unwrap();

const TURNS: [(&str, Turn); 15] = [
    ("read", Turn(AS_IT_IS, None, DPS)),
    ("set", Turn(AS_IT_IS, SET, DPS)),
    ("set, formula", Turn(|it| it.attach("formula").map(drop), SET, DPS)),
    ("swap flat", Turn(AS_IT_IS, Some(|it, keys, _| swap(it, &keys.flat)), DPS)),
    ("swap formula", Turn(AS_IT_IS, Some(|it, keys, _| swap(it, &keys.formula)), DPS)),
    ("swap captured", Turn(AS_IT_IS, Some(|it, _, _| swap(it, "captured")), DPS)),
    ("swap rolled", Turn(AS_IT_IS, Some(|it, keys, turn| swap(it, rolled(keys, turn))), DPS)),
    (
        "swap defined",
        Turn(AS_IT_IS, Some(|it, _, n| swap(it, ModifierDef::new("strength", n))), DPS),
    ),
    (
        "labelled",
        Turn(
            |it| it.attach("fiery").map(drop),
            None,
            |it, keys| DPS(it.labelled(&keys.fire), keys),
        ),
    ),
    ("combiner", Turn(|it| it.set_combiner("strength", Doubling.into_hook("twice")), None, DPS)),
    ("all values", Turn(AS_IT_IS, None, |it, _| it.values().unwrap().len() as f64)),
    ("preview one", Turn(AS_IT_IS, None, |it, keys| DPS(preview(it, keys).after(), keys))),
    (
        "preview all",
        Turn(AS_IT_IS, None, |it, keys| preview(it, keys).changes().unwrap().len() as f64),
    ),
    ("explain", Turn(AS_IT_IS, None, |it, keys| it.explain(keys.dps).unwrap().root().value)),
    ("snapshot", Turn(AS_IT_IS, None, |it, _| black_box(it.snapshot()).map_or(f64::NAN, |_| 0.0))),
];

/// What takes a host, and how it is made ready.
const OPERATIONS: [(&str, Operation, Operation); 8] = [
    ("link", link, read),
    ("hit", idle, |host, [hero, pet], _| _ = host.hit(pet, &Hit::new(1).by(hero)).unwrap()),
    ("heal", idle, |host, [hero, _], _| _ = host.heal(hero, &Heal::new(1)).unwrap()),
    ("status", idle, |host, [hero, _], _| apply_and_cleanse(host, hero, "mark")),
    ("buff", idle, |host, [hero, _], _| apply_and_cleanse(host, hero, "fury")),
    ("refresh buff", idle, |host, [hero, _], _| apply(host, hero, "fury")),
    (
        "poison tick",
        |host, [hero, _], _| apply(host, hero, "poison"),
        |host, _, _| host.advance(1).unwrap(),
    ),
    ("craft", idle, |host, [hero, _], _| _ = host.craft(hero, &Order::of("mine")).unwrap()),
];

fn swap(set: &mut Batch<'_>, bundle: impl IntoBundle) -> Result<(), Error> {
    set.attach_as("hand", bundle).map(drop)
}

fn rolled(keys: &Keys, plus: u32) -> Bundle {
    keys.rules.attributes.bundle("rolled").unwrap().with("plus", plus).unwrap()
}

fn preview<'a>(reader: Reader<'a>, keys: &Keys) -> Preview<'a> {
    reader.preview(|it| it.set_base(keys.strength, 99)).unwrap()
}

fn idle(_: &mut dyn HostMut, _: [Owner; 2], _: &Keys) {}

fn read(host: &mut dyn HostMut, [hero, _]: [Owner; 2], keys: &Keys) {
    black_box(host.read(|host| DPS(host.attributes(hero).unwrap(), keys)));
}

fn link(host: &mut dyn HostMut, [hero, pet]: [Owner; 2], _: &Keys) {
    host.write(hero, |it| it.link("pet", pet).and(it.attach("bond"))).unwrap();
}

fn apply(host: &mut dyn HostMut, owner: Owner, status: &str) {
    host.apply_status(owner, &Application::of(status)).unwrap();
}

fn apply_and_cleanse(host: &mut dyn HostMut, owner: Owner, status: &str) {
    apply(host, owner, status);
    host.cleanse(owner, status).unwrap();
}

pub fn measure() -> Table {
    let mut table = Table::new();
    for (size, text) in [("small", rules::small()), ("large", rules::large())] {
        let (keys, custom) =
            (Keys::new(&text), Keys::new(&format!("{}{text}", rules::CUSTOM_MODEL)));
        let mut row = |name, samplers| table.push((format!("{size} {name}"), medians(samplers)));
        TURNS.iter().for_each(|&(name, turn)| row(name, turn.samplers(&keys)));
        row("set, model", Turn(AS_IT_IS, SET, DPS).samplers(&custom));
        for (name, declares) in [("provider", true), ("provider of all", false)] {
            let hook = Flat { attribute: keys.strength, value: 5.0, declares }.into_hook("aura");
            row(
                name,
                in_hosts(&keys, Some(hook), idle, |host, owners, keys, _| read(host, owners, keys)),
            );
        }
        for (name, prepare, operate) in OPERATIONS {
            row(
                name,
                in_hosts(&keys, None, prepare, move |host, owners, keys, _| {
                    operate(host, owners, keys)
                }),
            );
        }
        whole_owners(&keys, text).into_iter().for_each(|(name, it)| row(name, vec![("plain", it)]));
    }
    table
}

impl Keys {
    fn new(text: &str) -> Self {
        let game = GameRules::from_toml(text).unwrap();
        let rules = &game.attributes;
        let [strength, dps] = ["strength", "dps"].map(|it| rules.attribute(it).unwrap());
        let [flat, formula] = ["flat", "formula"].map(|it| rules.bundle(it).unwrap());
        Self { strength, dps, flat, formula, fire: rules.labels(["fire"]).unwrap(), rules: game }
    }

    fn plain_host(&self) -> (PlainHost, [Owner; 2]) {
        let mut host = PlainHost::new();
        let owners = [(); 2].map(|()| self.rules.spawn(&mut host, "hero").unwrap());
        equip(&mut host, owners);
        (host, owners)
    }
}

fn equip(host: &mut dyn HostMut, owners: [Owner; 2]) {
    owners.into_iter().for_each(|owner| _ = host.write(owner, |it| it.attach("gear")).unwrap());
}

impl Turn {
    fn samplers(self, keys: &Keys) -> Vec<(&'static str, Sampler)> {
        let (Self(prepare, write, read), own) = (self, keys.clone());
        let mut set = AttributeSet::new(&keys.rules.attributes);
        set.batch(|it| it.attach("gear").and(prepare(it))).unwrap();
        let alone = per_operation(move |count| {
            for turn in 0..count as u32 {
                write.inspect(|write| set.batch(|it| write(it, &own, turn)).unwrap());
                black_box(read(black_box(&set).reader(), &own));
            }
        });
        let hosted = in_hosts(
            keys,
            None,
            move |host, [hero, _], _| host.write(hero, prepare).unwrap(),
            move |host, [hero, _], keys, turn| {
                write.inspect(|write| host.write(hero, |it| write(it, keys, turn)).unwrap());
                black_box(host.read(|host| read(host.attributes(hero).unwrap(), keys)));
            },
        );
        [("alone", alone)].into_iter().chain(hosted).collect()
    }
}

/// Times `operate` in the plain host and in Bevy, where the time includes sending its events.
fn in_hosts(
    keys: &Keys,
    hook: Option<Hook>,
    prepare: impl Fn(&mut dyn HostMut, [Owner; 2], &Keys),
    operate: impl Fn(&mut dyn HostMut, [Owner; 2], &Keys, u32) + Copy + 'static,
) -> Vec<(&'static str, Sampler)> {
    /// Operations between two frames, which clear the messages.
    const FRAME: usize = 1_000;

    let ((mut host, owners), own) = (keys.plain_host(), keys.clone());
    hook.iter().for_each(|hook| host.attach(owners[0], hook.clone()).unwrap());
    prepare(&mut host, owners, keys);
    let plain = per_operation(move |count| {
        (0..count as u32).for_each(|turn| operate(black_box(&mut host), owners, &own, turn))
    });

    let (mut app, own) = (bevy_app::App::new(), keys.clone());
    app.add_plugins(AttributesPlugin::new(keys.rules.clone()));
    let entities = [(); 2].map(|()| app.world_mut().spawn(Archetype::new("hero")).id());
    let owners = entities.map(|it| it.owner());
    if let Some(hook) = hook {
        app.world_mut().get_mut::<attributes_bevy::OwnerHooks>(entities[0]).unwrap().0.add(hook);
    }
    app.world_mut().with_owners(|host| (equip(host, owners), prepare(host, owners, keys)));
    let bevy = per_operation(move |count| {
        for first in (0..count).step_by(FRAME) {
            let turns = first as u32..count.min(first + FRAME) as u32;
            app.world_mut()
                .with_owners(|host| turns.for_each(|it| operate(host, owners, &own, it)));
            app.update();
        }
    });
    vec![("plain", plain), ("bevy", bevy)]
}

/// What is done to rules and to owners as a whole.
fn whole_owners(keys: &Keys, text: String) -> [(&'static str, Sampler); 6] {
    fn time<T>(
        keys: &Keys,
        mut work: impl FnMut(&mut PlainHost, Owner, &Saver) -> T + 'static,
    ) -> Sampler {
        let ((mut host, [hero, _]), saver) = (keys.plain_host(), Saver::new(&keys.rules));
        per_operation(move |count| {
            (0..count).for_each(|_| _ = black_box(work(&mut host, hero, &saver)))
        })
    }
    let (mut publisher, mut feed) = (Publisher::new(&keys.rules), Feed::new());
    let (mut replica, strength) = (Replica::new(&keys.rules), keys.strength);
    let delta = move |host: &mut PlainHost, hero, _: &Saver| {
        host.write(hero, |it| it.adjust_base(strength, 1)).unwrap();
        publisher.poll(host).unwrap();
        replica.apply(&publisher.delta(&mut feed, |_| Access::Owner).unwrap()).unwrap();
    };
    let spawn = |host: &mut PlainHost, _, saver: &Saver| {
        let new = saver.rules().spawn(host, "hero").unwrap();
        host.despawn(new).unwrap();
    };
    let save_and_load = |host: &mut PlainHost, hero, saver: &Saver| {
        let bytes = saver.save_owner(host, hero).unwrap().to_bytes();
        let loaded = saver.load(host, Save::from_bytes(&bytes).unwrap()).unwrap();
        host.despawn(loaded.roots()[0]).unwrap();
    };
    [
        ("load rules", time(keys, move |_, _, _| GameRules::from_toml(&text).unwrap())),
        ("spawn", time(keys, spawn)),
        ("checkpoint", time(keys, |host, _, _| host.checkpoint())),
        ("hash", time(keys, |host, _, saver| saver.hash(host).unwrap())),
        ("save, load", time(keys, save_and_load)),
        ("delta", time(keys, delta)),
    ]
}
