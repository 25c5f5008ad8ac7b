//! The practical limit: plain arrays, with every formula run again at each write.

use super::{Contender, Writer};
use crate::sheet::{self, Base, Formulas, Gear, Stat};

pub struct Hand {
    naked: Character,
    gear: Vec<Gear>,
    characters: Vec<Character>,
}

#[derive(Clone)]
pub struct Character {
    bases: [f32; Stat::PRIMARIES],
    stats: [Cell; Stat::COUNT],
}

#[derive(Clone, Copy, Default)]
struct Cell {
    flat: f32,
    percent: f32,
    value: f32,
}

impl Character {
    fn recompute(&mut self) {
        let store = |it: &mut Self, stat: Stat, base: f32| {
            let cell = &mut it.stats[stat as usize];
            cell.value = (base + cell.flat) * (1.0 + cell.percent);
        };
        (0..Stat::PRIMARIES).for_each(|at| store(self, Stat::ALL[at], self.bases[at]));
        self.derive_all(store);
    }
}

impl Formulas for Character {
    fn primary(&self, stat: Stat) -> f32 {
        self.stats[stat as usize].value
    }

    fn derived(&self, stat: Stat, _: impl FnOnce() -> f32) -> f32 {
        self.stats[stat as usize].value
    }
}

impl Contender for Hand {
    const NAME: &'static str = "hand";

    type Character = Character;
    type Key = Stat;

    fn new() -> Self {
        let (bases, gear) = sheet::data();
        let bases =
            std::array::from_fn(|at| if let Base::Number(it) = bases[at].1 { it } else { 0.0 });
        let naked = Character { bases, stats: [Cell::default(); Stat::COUNT] };
        Self { naked, gear, characters: Vec::new() }
    }

    fn key(&self, stat: Stat) -> Stat {
        stat
    }

    fn spawn(&mut self, count: usize) {
        self.characters.extend((0..count).map(|_| {
            let mut hero = self.naked.clone();
            for &Gear { stat, is_percent, value } in &self.gear {
                let cell = &mut hero.stats[stat as usize];
                *(if is_percent { &mut cell.percent } else { &mut cell.flat }) += value;
            }
            hero.recompute();
            hero
        }));
    }

    fn despawn_all(&mut self) {
        self.characters.clear();
    }

    fn writer(&mut self) -> impl Writer<Character> {
        self
    }

    fn characters(&mut self) -> impl Iterator<Item = &Character> {
        self.characters.iter()
    }

    fn read(hero: &Character, stat: Stat) -> f64 {
        hero.stats[stat as usize].value.into()
    }

    fn read_name(hero: &Character, name: &str) -> f64 {
        Self::read(hero, Stat::named(name).unwrap())
    }
}

impl Writer<Character> for &mut Hand {
    type Buff = ();

    fn character(&self, index: usize) -> &Character {
        &self.characters[index]
    }

    fn set_strength(&mut self, index: usize, strength: f32) {
        self.characters[index].bases[Stat::strength as usize] = strength;
        self.characters[index].recompute();
    }

    fn add_buff(&mut self, index: usize) {
        self.characters[index].stats[Stat::strength as usize].flat += sheet::BUFF;
        self.characters[index].recompute();
    }

    fn remove_buff(&mut self, index: usize, (): ()) {
        self.characters[index].stats[Stat::strength as usize].flat -= sheet::BUFF;
        self.characters[index].recompute();
    }
}
