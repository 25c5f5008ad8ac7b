//! The sheet in the plain host: a character at the foot of a chain of three owners.

use std::hint::black_box;

use game_attributes::*;

use crate::sheet::{self, Stat};
use crate::timing::{Sampler, medians, per_operation, without_allocation};
use crate::{Table, stat_query};

/// What each of four providers gives. All four bear on `dps`.
const PROVIDED: [(Stat, f32); 4] = [
    (Stat::strength, 5.0),
    (Stat::dexterity, 3.0),
    (Stat::melee_damage, 4.0),
    (Stat::crit_chance, 0.01),
];

/// What the sheet lacks, for the row of other features.
const EXTRAS: &str = "labels = ['fire']\nlinks.pet.unbound.strength = 0";

pub struct Flat {
    pub attribute: Attribute,
    pub value: f32,
    pub declares: bool,
}

impl ModifierProvider for Flat {
    fn provide(&self, query: Query<'_>, modifiers: &mut Modifiers<'_>) -> Result<(), Failure> {
        if self.declares || query.attribute() == self.attribute {
            modifiers.add("flat", self.value);
        }
        Ok(())
    }

    fn touches(&self, touches: &mut Touches<'_>) {
        if self.declares { touches.add(self.attribute) } else { touches.all() }
    }
}

pub struct Doubling;

impl Combiner for Doubling {
    fn combine(&self, _: Query<'_>, base: f64, modifiers: Stack<'_>) -> Result<f64, Failure> {
        Ok(base + 2.0 * modifiers.tagged("flat").sum::<f64>())
    }
}

#[derive(Clone)]
struct Game {
    host: PlainHost,
    chain: [Owner; 3],
    hero: Owner,
    set: AttributeSet,
    dps: Attribute,
}

impl Game {
    fn new() -> Self {
        let rules = Rules::from_toml(&format!("{EXTRAS}\n{}", sheet::TEXT)).unwrap();
        let (mut host, mut set) = (PlainHost::new(), AttributeSet::new(&rules));
        set.attach("gear").unwrap();
        let chain = [host.spawn(), host.spawn(), host.spawn_with(HostedSet::from(set.clone()))];
        chain.windows(2).for_each(|pair| host.set_parent(pair[1], pair[0]).unwrap());
        Self { host, chain, hero: chain[2], set, dps: rules.attribute("dps").unwrap() }
    }

    fn with_providers(mut self, declares: bool) -> Self {
        for (&(stat, value), holder) in PROVIDED.iter().zip(self.chain.into_iter().cycle()) {
            let (name, attribute) = (stat.name(), self.set.rules().attribute(stat.name()).unwrap());
            let provider = Flat { attribute, value, declares };
            self.host.hooks_mut(holder).unwrap().add(provider.into_hook(name));
        }
        self
    }

    fn with<T>(mut self, writes: impl FnOnce(&mut Batch<'_>) -> Result<T, Error>) -> Self {
        self.host.write(self.hero, writes).unwrap();
        self
    }

    #[inline(always)]
    fn reader(&self) -> Reader<'_> {
        black_box(&self.host).attributes(self.hero).unwrap()
    }

    /// Times `operation`, which may allocate.
    fn time<T>(mut self, mut operation: impl FnMut(&mut Self) -> T + 'static) -> Sampler {
        per_operation(move |count| (0..count).for_each(|_| _ = black_box(operation(&mut self))))
    }

    /// Times `read`, which may not.
    fn time_read(mut self, mut read: impl FnMut(&mut Self) -> f64 + 'static) -> Sampler {
        without_allocation(move || read(&mut self))
    }

    fn time_dps(self) -> Sampler {
        self.time_read(|game| game.reader().get(game.dps).unwrap())
    }
}

pub fn measure() -> Table {
    let game = Game::new();
    let rows = [
        ("host_read", reads(&game)),
        ("providers", providers(&game)),
        ("features", features(&game)),
    ];
    rows.into_iter().map(|(row, samplers)| (row.into(), medians(samplers))).collect()
}

fn reads(game: &Game) -> Vec<(&'static str, Sampler)> {
    let [alone, resolved, hosted] = [(); 3].map(|()| game.clone());
    let standalone = per_operation(move |count| {
        let (set, dps) = (&alone.set, alone.dps);
        (0..count).for_each(|_| _ = black_box(black_box(set).get(dps).unwrap()));
    });
    let reader = per_operation(move |count| {
        let (reader, dps) = (resolved.reader(), resolved.dps);
        (0..count).for_each(|_| _ = black_box(black_box(&reader).get(dps).unwrap()));
    });
    let host = per_operation(move |count| {
        let (host, hero, dps) = (&hosted.host, hosted.hero, hosted.dps);
        let read = || black_box(host).attributes(hero)?.get(dps);
        (0..count).for_each(|_| _ = black_box(read().unwrap()));
    });
    vec![("standalone", standalone), ("reader", reader), ("host", host)]
}

fn providers(game: &Game) -> Vec<(&'static str, Sampler)> {
    let [declared, undeclared] =
        [true, false].map(|declares| game.clone().with_providers(declares));
    let dps = declared.reader().get(game.dps).unwrap();
    assert_eq!(undeclared.reader().get(game.dps).unwrap(), dps);
    // An attached formula is run at each evaluation. This one changes no value.
    let formula =
        declared.clone().with(|hero| hero.attach(ModifierDef::new("strength", "luck * 0")));
    let peer = stat_query::read_dps(&PROVIDED, dps);
    vec![
        ("declared", declared.time_dps()),
        ("undeclared", undeclared.time_dps()),
        ("with_a_formula", formula.time_dps()),
        ("bevy_stat_query", peer),
    ]
}

/// Each extra input bears on `strength`.
fn features(game: &Game) -> Vec<(&'static str, Sampler)> {
    let mut linked = game.clone();
    let pet = linked.host.spawn_with(HostedSet::from(game.set.clone()));
    let linked = linked.with(|hero| {
        hero.link("pet", pet).and(hero.attach(ModifierDef::new("strength", "pet.strength")))
    });
    let labelled =
        game.clone().with(|hero| hero.attach(ModifierDef::new("strength", 1).all_of(["fire"])));
    let combined =
        game.clone().with(|hero| hero.set_combiner("strength", Doubling.into_hook("doubling")));
    let rules = game.set.rules();
    let (fire, strength, mut turn) =
        (rules.labels(["fire"]).unwrap(), rules.attribute("strength").unwrap(), 0);
    let set_read = game.clone().time_read(move |game| {
        turn = (turn + 1) % 64;
        game.host.write(game.hero, |hero| hero.set_base(strength, 21 + turn)).unwrap();
        game.reader().get(game.dps).unwrap()
    });
    let preview =
        move |game: &mut Game| game.reader().preview(|it| it.set_base(strength, 21))?.changes();
    vec![
        ("set_read", set_read),
        ("link", linked.time_dps()),
        (
            "labelled",
            labelled.time_read(move |game| game.reader().labelled(&fire).get(game.dps).unwrap()),
        ),
        ("combiner", combined.time_dps()),
        ("preview", game.clone().time(move |game| preview(game).unwrap())),
        ("explain", game.clone().time(|game| game.reader().explain(game.dps).unwrap())),
    ]
}
