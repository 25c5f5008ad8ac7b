//! Checkpoints, saves, reloads and deltas of 10,000 geared characters of the sheet.

use std::hint::black_box;

use game_attributes::*;

use crate::Table;
use crate::sheet;
use crate::timing::{Sampler, bytes_kept, medians, per_operation};

const CHARACTERS: u32 = 10_000;

#[derive(Clone)]
struct World {
    host: PlainHost,
    saver: Saver,
    turn: u32,
}

fn rules(patch: &str) -> GameRules {
    let text = format!("netcode.attributes = 'owner'\n{}", sheet::TEXT);
    GameRules::from_toml(&text.replace("dps * 0.02", patch)).unwrap()
}

impl World {
    /// Every character has set all ten of its bases.
    fn new() -> Self {
        let (rules, mut host) = (rules("dps * 0.02"), PlainHost::new());
        let plain = AttributeSet::new(&rules.attributes);
        for number in 0..CHARACTERS {
            let mut set = plain.clone();
            set.attach("gear").unwrap();
            plain.stored_bases().for_each(|(name, base)| {
                set.set_base(name, base + f64::from(number % 50)).unwrap()
            });
            set.get("threat").unwrap();
            host.spawn_with(HostedSet::from(set));
        }
        Self { host, saver: Saver::new(&rules), turn: 0 }
    }

    /// A tenth of the characters change.
    fn play(&mut self) {
        self.turn += 1;
        for id in (self.turn % 10..CHARACTERS).step_by(10) {
            self.host
                .write(Owner::from_bits(id.into()), |it| it.adjust_base("strength", 1))
                .unwrap();
        }
    }

    fn time<T>(&self, mut operation: impl FnMut(&mut Self) -> T + 'static) -> Sampler {
        let mut world = self.clone();
        per_operation(move |count| (0..count).for_each(|_| _ = black_box(operation(&mut world))))
    }

    /// Times `operation` alone, each time after a turn of play.
    fn time_after_a_turn<S: 'static, T>(
        &self,
        mut state: S,
        mut prepare: impl FnMut(&mut Self, &mut S) + 'static,
        mut operation: impl FnMut(&mut Self, &mut S) -> T + 'static,
    ) -> Sampler {
        let mut world = self.clone();
        Box::new(move || {
            let mut once = || {
                world.play();
                prepare(&mut world, &mut state);
                crate::timing::elapsed(|| _ = black_box(operation(&mut world, &mut state)))
            };
            (0..2).for_each(|_| _ = once());
            (0..8).map(|_| once().as_nanos() as f64).sum::<f64>() / 8.0
        })
    }
}

pub fn measure() -> Table {
    let world = World::new();
    let save = world.saver.save(&world.host).unwrap();
    let (binary, json) = (save.to_bytes(), save.to_json().into_bytes());
    let bytes = bytes_kept(|| std::mem::forget(world.host.checkpoint()));
    let sizes =
        vec![("memory", bytes), ("binary", binary.len() as f64), ("json", json.len() as f64)];
    let rows = [
        ("checkpoint", checkpoints(&world, bytes as usize)),
        ("saves", saves(&world, [binary, json])),
        ("deltas", deltas(&world)),
    ];
    let rows = rows.into_iter().map(|(row, samplers)| (row.into(), medians(samplers)));
    rows.chain([("bytes".into(), sizes)]).collect()
}

fn checkpoints(world: &World, bytes: usize) -> Vec<(&'static str, Sampler)> {
    let copy = |_: &mut World, [from, to]: &mut [Vec<u8>; 2]| black_box(to).copy_from_slice(from);
    let checkpoint = || world.host.checkpoint();
    vec![
        ("plain_copy", world.time_after_a_turn([1, 2].map(|it| vec![it; bytes]), |_, _| (), copy)),
        (
            "retake",
            world.time_after_a_turn(checkpoint(), |_, _| (), |it, old| old.retake(&it.host)),
        ),
        ("rewind", world.time_after_a_turn(checkpoint(), |_, _| (), |it, old| it.host.rewind(old))),
        (
            "new",
            world.time_after_a_turn(checkpoint(), |_, _| (), |it, old| *old = it.host.checkpoint()),
        ),
    ]
}

fn saves(world: &World, [binary, json]: [Vec<u8>; 2]) -> Vec<(&'static str, Sampler)> {
    let load = |bytes: Vec<u8>| {
        world.time(move |it| {
            it.saver.restore(&mut it.host, Save::from_bytes(&bytes).unwrap()).unwrap()
        })
    };
    let patches = ["dps * 0.03", "dps * 0.04"].map(rules);
    let reload = move |it: &mut World| {
        it.turn += 1;
        it.saver.reload(&mut it.host, &patches[it.turn as usize % 2]).unwrap();
    };
    vec![
        ("save", world.time(|it| it.saver.save(&it.host).unwrap().to_bytes())),
        ("load", load(binary)),
        ("reload", world.time(reload)),
        ("hash", world.time(|it| it.saver.hash(&it.host).unwrap())),
        ("save_json", world.time(|it| it.saver.save(&it.host).unwrap().to_json())),
        ("load_json", load(json)),
    ]
}

/// All forty attributes are shared, with a client that owns every character.
fn deltas(world: &World) -> Vec<(&'static str, Sampler)> {
    let server = || (Publisher::new(world.saver.rules()), Feed::new());
    let poll =
        |it: &mut World, (publisher, _): &mut (Publisher, Feed)| publisher.poll(&it.host).unwrap();
    let delta = |_: &mut World, (publisher, feed): &mut (Publisher, Feed)| {
        publisher.delta(feed, |_| Access::Owner)
    };
    vec![
        ("poll", world.time_after_a_turn(server(), |_, _| (), poll)),
        ("delta", world.time_after_a_turn(server(), poll, delta)),
    ]
}
