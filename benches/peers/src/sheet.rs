//! The benchmark's character: as data from `sheet.toml`, and as Rust for those that take no data.

use attributes_document::{Node, Value};

pub const TEXT: &str = include_str!("../../sheet.toml");

/// The value of the flat modifier that the row `modify` adds to `strength`.
pub const BUFF: f32 = 4.0;

pub struct Gear {
    pub stat: Stat,
    pub is_percent: bool,
    pub value: f32,
}

pub enum Base {
    Number(f32),
    Formula(String),
}

/// The base of each stat, in order, and the modifiers of the gear.
pub fn data() -> (Vec<(Stat, Base)>, Vec<Gear>) {
    let file = Node::parse("sheet.toml", TEXT.as_bytes()).unwrap();
    let at = |path: &[&str]| path.iter().fold(&file, |node, key| node.get(key).unwrap());
    let bases = Stat::ALL.map(|stat| match at(&["attributes", stat.name()]) {
        node if let Value::String(formula) = node.value() => (stat, Base::Formula(formula.clone())),
        node => (stat, Base::Number(node.deserialize().unwrap())),
    });
    let Value::List(gear) = at(&["bundles", "gear", "modifiers"]).value() else {
        panic!("no gear")
    };
    let gear = gear.iter().map(|node| Gear {
        stat: Stat::named(node.get("attribute").unwrap().deserialize().unwrap()).unwrap(),
        is_percent: node.get("tag").is_some(),
        value: node.get("value").unwrap().deserialize().unwrap(),
    });
    (bases.into(), gear.collect())
}

macro_rules! sheet {
    ($($primary:ident)*; $s:ident; $($derived:ident = $formula:expr;)*) => {
        #[allow(non_camel_case_types, reason = "they are spelt as in the sheet")]
        #[derive(Clone, Copy, Debug, PartialEq, bevy_stat_query::Stat)]
        #[stat(value = "bevy_stat_query::types::StatFloatAdditive<f32>")]
        pub enum Stat { $($primary,)* $($derived,)* }

        impl Stat {
            pub const PRIMARIES: usize = [$(Self::$primary,)*].len();
            pub const COUNT: usize = Self::PRIMARIES + [$(Self::$derived,)*].len();
            pub const ALL: [Self; Self::COUNT] = [$(Self::$primary,)* $(Self::$derived,)*];

            pub fn name(self) -> &'static str {
                [$(stringify!($primary),)* $(stringify!($derived),)*][self as usize]
            }

            #[inline]
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($primary) => Some(Self::$primary),)*
                    $(stringify!($derived) => Some(Self::$derived),)*
                    _ => None,
                }
            }
        }

        /// The sheet's formulas, compiled for each type that stores its stats.
        pub trait Formulas {
            fn primary(&self, stat: Stat) -> f32;
            fn derived(&self, stat: Stat, base: impl FnOnce() -> f32) -> f32;

            $(fn $primary(&self) -> f32 { self.primary(Stat::$primary) })*
            $(fn $derived(&self) -> f32 {
                let $s = self;
                self.derived(Stat::$derived, || $formula)
            })*

            #[inline]
            fn get(&self, stat: Stat) -> f32 {
                match stat {
                    $(Stat::$primary => self.$primary(),)*
                    $(Stat::$derived => self.$derived(),)*
                }
            }

            /// Hands `store` the base of each derived stat, after those of its inputs.
            #[inline]
            fn derive_all(&mut self, store: impl Fn(&mut Self, Stat, f32)) {
                $(
                    let $s = &*self;
                    let base = $formula;
                    store(self, Stat::$derived, base);
                )*
            }
        }
    };
}

sheet! {
    strength dexterity intellect vitality wisdom luck level weapon_base armor_base speed_base;
    s;
    attack_power = s.strength() * 2.0 + s.level();
    max_health = s.vitality() * 10.0 + s.strength() * 2.0 + s.level() * 5.0;
    carry = s.strength() * 5.0 + 50.0;
    block = s.strength() * 0.5 + s.dexterity() * 0.25;
    knockback = s.strength() * 0.125;
    stamina = s.strength() + s.vitality() * 3.0;
    intimidate = s.strength() * 0.5 + s.level();
    throw_range = s.strength() * 0.25 + 5.0;
    attack_speed = 1.0 + s.dexterity() * 0.01;
    crit_chance = f32::min(s.dexterity() * 0.002 + s.luck() * 0.01, 0.75);
    evasion = s.dexterity() * 2.0 + s.luck();
    spell_power = s.intellect() * 2.0 + s.level();
    max_mana = s.intellect() * 5.0 + s.wisdom() * 8.0;
    armor = s.armor_base() + s.vitality() * 0.5;
    melee_damage = s.weapon_base() + s.attack_power() * 0.5;
    health_regen = s.max_health() * 0.01 + s.vitality() * 0.1;
    stamina_regen = s.stamina() * 0.05;
    move_speed = s.speed_base() + s.carry() * 0.002;
    mana_regen = s.max_mana() * 0.02 + s.wisdom() * 0.1;
    mitigation = s.armor() / (s.armor() + 100.0);
    crit_factor = 1.0 + s.crit_chance() * 1.5;
    spell_damage = s.spell_power() * 1.5 + s.wisdom();
    dps = s.melee_damage() * s.attack_speed() * s.crit_factor();
    effective_health = s.max_health() / (1.0 - s.mitigation());
    spell_dps = s.spell_damage() * s.crit_factor();
    dodge = s.evasion() * 0.001 + s.move_speed() * 0.01;
    sustain = s.health_regen() + s.mana_regen();
    threat = s.dps() * 1.5 + s.spell_dps();
    toughness = s.effective_health() * 0.1 + s.evasion();
    leech = s.dps() * 0.02;
}
