//! The `[health]` section, as a file or a game's code writes it.

use attributes_document::{Fields, FromNode, Node, Notes, Problems, Text, Value};
use attributes_owner_chain::Round;

use crate::Stat;
use crate::stat::COMBAT_STATS;

/// All that [`HealthRules`](crate::HealthRules) are made from. Each field is the key of that name
/// in a file.
#[derive(Clone, Debug)]
pub struct HealthDef {
    /// Up to 64. A hit that names none has the first. By default there is one, `physical`.
    pub damage_types: Vec<Text>,
    /// How armour works.
    pub armor: ArmorDef,
    /// The share of a hit that a team-mate takes. By default none.
    pub friendly_fire: f64,
    /// How hits, heals and costs become whole. By default to the nearest.
    pub round: Round,
    /// The shields that any owner can be given.
    pub shields: Vec<(Text, ShieldDef)>,
    /// What an owner's health can start as.
    pub profiles: Vec<(Text, ProfileDef)>,
}

/// How armour works.
#[derive(Clone, Debug)]
pub struct ArmorDef {
    /// The damage types that it stops. By default all.
    pub types: Option<Vec<Text>>,
    /// What it does to them.
    pub model: ArmorModel,
    /// Under [`ArmorModel::Ratio`], the armour that halves damage. By default 100.
    pub halves_at: f64,
}

/// What armour does to damage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ArmorModel {
    /// Multiplies it by `halves_at / (halves_at + armor)`.
    #[default]
    Ratio,
    /// Takes itself off it, once for each hit.
    Flat,
}

/// What an owner's health starts as.
#[derive(Clone, Debug)]
pub struct ProfileDef {
    /// Health itself. In a file its keys are the profile's own.
    pub health: PoolDef,
    /// Its stats of combat. In a file each is a key of the profile.
    pub stats: Vec<(Stat, f64)>,
    /// Owners of one team are spared each other's hits.
    pub team: Option<Text>,
    /// Its named pools, such as mana.
    pub pools: Vec<(Text, PoolDef)>,
    /// The shields that it has, full, at the start of each life.
    pub shields: Vec<Text>,
    /// The shield that gets the healing for which health has no room.
    pub overheal: Option<Text>,
    /// The least that a healing modifier's answer counts as. By default 0.
    pub min_healing_factor: f64,
    /// The most. By default 10.
    pub max_healing_factor: f64,
    /// For how many ticks it is invulnerable after a direct hit has dealt it damage.
    pub invulnerable_after_hit: u64,
    /// The same after it is revived.
    pub invulnerable_after_revive: u64,
    /// Its `description` and `meta`.
    pub notes: Notes,
}

/// Health, or a named pool.
#[derive(Clone, Debug)]
pub struct PoolDef {
    /// Its maximum. By default 100.
    pub max: u64,
    /// What it starts with. By default it is full.
    pub start: Option<u64>,
    /// How it fills with time. A named pool drains if the amount is negative.
    pub regeneration: RateDef,
    /// What a change of its maximum does to its value.
    pub on_max_change: MaxChange,
}

/// What a change of a pool's maximum does to its value. Neither kills.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MaxChange {
    /// It stays, if it fits.
    #[default]
    KeepValue,
    /// It is the same share of the new maximum, rounded down.
    KeepRatio,
}

/// An even flow of points. In a file, a bare number is its `amount`.
#[derive(Clone, Copy, Debug)]
pub struct RateDef {
    /// How many points, to a millionth.
    pub amount: f64,
    /// In how many ticks. By default 1.
    pub per: u64,
    /// For how many ticks it rests after damage, or after whatever else works against it.
    pub delay: u64,
}

/// Something that takes damage before health does.
#[derive(Clone, Debug, Default)]
pub struct ShieldDef {
    /// The most that it holds. Only one that recharges, or that a profile starts with, needs one.
    pub max: Option<u64>,
    /// The damage types that it takes. By default all.
    pub types: Option<Vec<Text>>,
    /// The higher takes damage first. Then come those with `types`, then those that do not
    /// recharge, and then the order of names.
    pub priority: i32,
    /// How it fills. Such a shield stays when it is empty.
    pub recharge: Option<RateDef>,
    /// How it drains.
    pub decay: Option<RateDef>,
    /// How many ticks after it was last added to it ends.
    pub duration: Option<u64>,
    /// Its `description` and `meta`.
    pub notes: Notes,
}

impl Default for HealthDef {
    fn default() -> Self {
        Self {
            damage_types: vec!["physical".into()],
            armor: ArmorDef::default(),
            friendly_fire: 0.0,
            round: Round::Nearest,
            shields: Vec::new(),
            profiles: Vec::new(),
        }
    }
}

impl Default for ArmorDef {
    fn default() -> Self {
        Self { types: None, model: ArmorModel::default(), halves_at: 100.0 }
    }
}

impl Default for ProfileDef {
    fn default() -> Self {
        Self {
            health: PoolDef::default(),
            stats: Vec::new(),
            team: None,
            pools: Vec::new(),
            shields: Vec::new(),
            overheal: None,
            min_healing_factor: 0.0,
            max_healing_factor: 10.0,
            invulnerable_after_hit: 0,
            invulnerable_after_revive: 0,
            notes: Notes::default(),
        }
    }
}

impl Default for PoolDef {
    fn default() -> Self {
        let (regeneration, on_max_change) = Default::default();
        Self { max: 100, start: None, regeneration, on_max_change }
    }
}

impl Default for RateDef {
    fn default() -> Self {
        Self { amount: 0.0, per: 1, delay: 0 }
    }
}

impl FromNode for HealthDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        let default = Self::default();
        Some(node.fields(problems, |it| Self {
            damage_types: it.or("damage_types", default.damage_types),
            armor: it.or("armor", default.armor),
            friendly_fire: it.or("friendly_fire", default.friendly_fire),
            round: it.word("round", &Round::WORDS).unwrap_or(default.round),
            shields: it.or("shields", default.shields),
            profiles: it.or("profiles", default.profiles),
        }))
    }
}

impl FromNode for ArmorDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        let models = [("ratio", ArmorModel::Ratio), ("flat", ArmorModel::Flat)];
        Some(node.fields(problems, |it| Self {
            types: it.get("types"),
            model: it.word("model", &models).unwrap_or_default(),
            halves_at: it.or("halves_at", Self::default().halves_at),
        }))
    }
}

impl FromNode for ProfileDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        let (default, stats) = (Self::default(), Stat::WORDS[..COMBAT_STATS].iter());
        Some(node.fields(problems, |it| Self {
            health: PoolDef::read(it),
            stats: stats.filter_map(|&(word, stat)| Some((stat, it.get(word)?))).collect(),
            team: it.get("team"),
            pools: it.or("pools", default.pools),
            shields: it.or("shields", default.shields),
            overheal: it.get("overheal"),
            min_healing_factor: it.or("min_healing_factor", default.min_healing_factor),
            max_healing_factor: it.or("max_healing_factor", default.max_healing_factor),
            invulnerable_after_hit: it.or("invulnerable_after_hit", 0),
            invulnerable_after_revive: it.or("invulnerable_after_revive", 0),
            notes: it.notes(),
        }))
    }
}

impl PoolDef {
    fn read(it: &mut Fields<'_>) -> Self {
        let policies = [("keep_value", MaxChange::KeepValue), ("keep_ratio", MaxChange::KeepRatio)];
        Self {
            max: it.or("max", Self::default().max),
            start: it.get("start"),
            regeneration: it.get("regeneration").unwrap_or_default(),
            on_max_change: it.word("on_max_change", &policies).unwrap_or_default(),
        }
    }
}

impl FromNode for PoolDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        Some(node.fields(problems, Self::read))
    }
}

impl FromNode for RateDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        let default = Self::default();
        if !matches!(node.value(), Value::Table(_)) {
            return Some(Self { amount: Points::from_node(node, problems)?.0, ..default });
        }
        Some(node.fields(problems, |it| Self {
            amount: it.get("amount").map_or(default.amount, |Points(amount)| amount),
            per: it.or("per", default.per),
            delay: it.or("delay", default.delay),
        }))
    }
}

/// A number that a percentage would be misread as: `"2%"` is 0.02, and no share of a maximum.
struct Points(f64);

impl FromNode for Points {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        if matches!(node.value(), Value::String(text) if text.contains('%')) {
            let help = "for a share of the maximum, have a `health-stats` adapter work it out";
            problems.push(node.problem("a rate is in points, and not in percent").help(help));
        }
        f64::from_node(node, problems).map(Self)
    }
}

impl FromNode for ShieldDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        Some(node.fields(problems, |it| Self {
            max: it.get("max"),
            types: it.get("types"),
            priority: it.or("priority", 0),
            recharge: it.get("recharge"),
            decay: it.get("decay"),
            duration: it.get("duration"),
            notes: it.notes(),
        }))
    }
}
