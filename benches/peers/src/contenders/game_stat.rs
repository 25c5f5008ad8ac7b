//! game_stat has no derived stats, so the formulas are Rust around it and run at each read.

use game_stat::prelude::{Stat as Modifiable, StatModifier, StatModifierHandle};

use super::{Contender, Writer};
use crate::sheet::{self, Base, Formulas, Stat};

pub struct GameStat {
    bases: [f32; Stat::COUNT],
    gear: Vec<(Stat, StatModifier)>,
    characters: Vec<Character>,
}

pub struct Character {
    /// Few have more than two modifiers, and those that do spill to the heap.
    stats: [Modifiable<2>; Stat::COUNT],
    /// A modifier lasts as long as its handle.
    _gear: Vec<StatModifierHandle>,
}

impl Formulas for Character {
    fn primary(&self, stat: Stat) -> f32 {
        // `value` does not notice a new base, and is the slower even where the base stays.
        self.derived(stat, || self.stats[stat as usize].base_value)
    }

    fn derived(&self, stat: Stat, base: impl FnOnce() -> f32) -> f32 {
        self.stats[stat as usize].value_with_base(base())
    }
}

impl Contender for GameStat {
    const NAME: &'static str = "game_stat";
    const HAS_NAMES: bool = false;

    type Character = Character;
    type Key = Stat;

    fn new() -> Self {
        let (bases, gear) = sheet::data();
        let bases =
            std::array::from_fn(|at| if let Base::Number(it) = bases[at].1 { it } else { 0.0 });
        let flat = gear
            .iter()
            .filter(|it| !it.is_percent)
            .map(|it| (it.stat, StatModifier::Flat(it.value)));
        // Its percentages compound, so those of one stat are given as their sum.
        let percent = Stat::ALL.into_iter().filter_map(|stat| {
            let values =
                gear.iter().filter(|it| it.is_percent && it.stat == stat).map(|it| it.value);
            Some((stat, StatModifier::PercentAdd(values.reduce(|a, b| a + b)?)))
        });
        Self { bases, gear: flat.chain(percent).collect(), characters: Vec::new() }
    }

    fn key(&self, stat: Stat) -> Stat {
        stat
    }

    fn spawn(&mut self, count: usize) {
        self.characters.extend((0..count).map(|_| {
            let mut stats = self.bases.map(Modifiable::new);
            let gear = self.gear.iter().map(|&(stat, it)| stats[stat as usize].add_modifier(it));
            Character { _gear: gear.collect(), stats }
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
        hero.get(stat).into()
    }

    fn read_name(_: &Character, _: &str) -> f64 {
        unreachable!("game_stat has no names")
    }
}

impl Writer<Character> for &mut GameStat {
    type Buff = StatModifierHandle;

    fn character(&self, index: usize) -> &Character {
        &self.characters[index]
    }

    fn set_strength(&mut self, index: usize, strength: f32) {
        self.characters[index].stats[Stat::strength as usize].base_value = strength;
    }

    fn add_buff(&mut self, index: usize) -> StatModifierHandle {
        self.characters[index].stats[Stat::strength as usize]
            .add_modifier(StatModifier::Flat(sheet::BUFF))
    }

    fn remove_buff(&mut self, _: usize, buff: StatModifierHandle) {
        drop(buff);
    }
}
