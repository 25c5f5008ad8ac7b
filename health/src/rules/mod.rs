//! Rules of health that have passed validation.

mod compile;
mod definition;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use attributes_document::{Check, Files, FromNode, Node, Notes, Problems, Text, Unknown, Value};
use attributes_owner_chain::Round;

pub use definition::{
    ArmorDef, ArmorModel, HealthDef, MaxChange, PoolDef, ProfileDef, RateDef, ShieldDef,
};

use crate::pool::PoolRule;
use crate::stat::CombatStats;
use crate::{HEALTH, Health, HealthError};

/// A game's damage types, shields and profiles, validated. They never change.
///
/// ```
/// use attributes_health::{HealthDef, HealthRules, PoolDef, ProfileDef};
///
/// let mage = ProfileDef { pools: vec![("mana".into(), PoolDef::default())], ..Default::default() };
/// let rules = HealthRules::new(&HealthDef { profiles: vec![("mage".into(), mage)], ..Default::default() })?;
/// assert!(rules.health("mage").is_ok());
/// # Ok::<(), attributes_health::Problems>(())
/// ```
#[derive(Clone, Debug)]
pub struct HealthRules {
    /// That of a health which names none.
    pub(crate) plain: Arc<Profile>,
    profiles: Arc<BTreeMap<Arc<str>, Arc<Profile>>>,
}

/// What all profiles share.
#[derive(Debug)]
pub(crate) struct Combat {
    pub(crate) damage_types: Vec<Box<str>>,
    pub(crate) armored: Types,
    pub(crate) armor_model: ArmorModel,
    pub(crate) armor_halves_at: f64,
    pub(crate) friendly_fire: f64,
    pub(crate) round: Round,
    /// In the order in which they take damage.
    pub(crate) shields: Vec<ShieldRule>,
    shields_by_name: BTreeMap<Arc<str>, ShieldId>,
}

/// A place in [`Combat::damage_types`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DamageType(usize);

/// Some of the damage types.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Types(u64);

/// A shield's place in [`Combat::shields`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ShieldId(usize);

#[derive(Debug)]
pub(crate) struct ShieldRule {
    pub(crate) pool: PoolRule,
    pub(crate) types: Types,
    pub(crate) duration: Option<u64>,
    notes: Notes,
}

#[derive(Debug)]
pub(crate) struct Profile {
    pub(crate) name: Option<Arc<str>>,
    pub(crate) combat: Arc<Combat>,
    pub(crate) life: PoolRule,
    pub(crate) pools: Vec<PoolRule>,
    pub(crate) stats: CombatStats,
    pub(crate) team: Option<Arc<str>>,
    /// In order.
    pub(crate) shields: Vec<ShieldId>,
    pub(crate) overheal: Option<ShieldId>,
    pub(crate) healing_factors: RangeInclusive<f64>,
    pub(crate) invulnerable_after_hit: u64,
    pub(crate) invulnerable_after_revive: u64,
    notes: Notes,
}

impl HealthRules {
    /// Validates rules that are written in code.
    ///
    /// # Errors
    ///
    /// Every problem that they have.
    pub fn new(definition: &HealthDef) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let rules = Self::compile(definition, Check::new("health", None, &mut problems));
        problems.or(rules)
    }

    /// Loads the `[health]` section of a TOML or JSON file, and of those that it includes.
    ///
    /// # Errors
    ///
    /// Every problem that the section has.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Problems> {
        Self::from_files(&Files::load(path))
    }

    /// Reads the `[health]` section of TOML text.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load).
    pub fn from_toml(text: &str) -> Result<Self, Problems> {
        Self::from_files(&Files::from_toml(text))
    }

    /// Reads the `[health]` section of files from anywhere.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load).
    pub fn from_files(files: &Files) -> Result<Self, Problems> {
        files.read(Self::read)
    }

    /// The same, for whoever reads other sections too. If it adds a problem, the result serves only
    /// to look for more.
    pub fn read(files: &Files, problems: &mut Problems) -> Self {
        let section: Option<Node> = files.section("health", &["shields", "profiles"], problems);
        let definition = section.as_ref().and_then(|it| HealthDef::from_node(it, problems));
        Self::compile(
            &definition.unwrap_or_default(),
            Check::new("health", section.as_ref(), problems),
        )
    }

    /// A new health of a profile.
    ///
    /// # Errors
    ///
    /// [`HealthError::Unknown`], with the nearest name.
    pub fn health(&self, profile: &str) -> Result<Health, HealthError> {
        Ok(Health::of(self.profile(profile)?.clone()))
    }

    /// A new health of no profile, which knows the damage types and shields of these rules. Its
    /// maximum is held to at least 1.
    pub fn plain_health(&self, max: u64) -> Health {
        let mut health = Health::of(self.plain.clone());
        health.state.life.own_max = self.plain.life.hold_max(max as f64);
        health
    }

    /// A new health as a file names it: by a profile, or by the maximum of a plain one.
    #[doc(hidden)]
    pub fn read_health(&self, node: &Node, problems: &mut Problems) -> Option<Health> {
        let Value::String(name) = node.value() else {
            return u64::from_node(node, problems).map(|max| self.plain_health(max));
        };
        if !self.profiles.contains_key(name.as_str()) {
            let name = node.text(problems)?;
            problems.unknown("health profile", &name, self.profiles());
        }
        self.health(name).ok()
    }

    /// The names of the profiles, in alphabetical order.
    pub fn profiles(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.profiles.keys().map(|name| &**name)
    }

    /// The names of the damage types.
    pub fn damage_types(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.plain.combat.damage_types.iter().map(|name| &**name)
    }

    /// The names of the named pools of a profile, and of all shields.
    pub fn pools(&self, profile: Option<&str>) -> impl Iterator<Item = &str> {
        let named =
            profile.and_then(|it| self.profiles.get(it)).into_iter().flat_map(|it| &it.pools);
        named.map(|it| &*it.name).chain(self.plain.combat.shield_names())
    }

    /// The widest range to which any profile holds the answer of a healing modifier.
    #[doc(hidden)]
    pub fn healing_factors(&self) -> RangeInclusive<f64> {
        let all = self.profiles.values().chain([&self.plain]).map(|it| &it.healing_factors);
        all.fold(1.0..=1.0, |widest, it| {
            it.start().min(*widest.start())..=it.end().max(*widest.end())
        })
    }

    /// Adds a problem unless `name` is a damage type.
    #[doc(hidden)]
    pub fn check_damage_type(&self, name: &Text, problems: &mut Problems) {
        if !self.damage_types().any(|it| it == name.as_str()) {
            problems.unknown("damage type", name, self.damage_types());
        }
    }

    /// Adds a problem unless `name` is health, a shield, or a pool of some profile.
    #[doc(hidden)]
    pub fn check_pool(&self, name: &Text, problems: &mut Problems) {
        let named = self.profiles.values().flat_map(|profile| &profile.pools).map(|it| &*it.name);
        let known =
            || [HEALTH].into_iter().chain(self.plain.combat.shield_names()).chain(named.clone());
        if !known().any(|it| it == name.as_str()) {
            problems.unknown("pool", name, known());
        }
    }

    /// The `description` and `meta` of a profile.
    pub fn profile_notes(&self, profile: &str) -> Option<&Notes> {
        Some(&self.profiles.get(profile)?.notes)
    }

    /// The `description` and `meta` of a shield.
    pub fn shield_notes(&self, shield: &str) -> Option<&Notes> {
        let combat = &self.plain.combat;
        Some(&combat.shield(combat.shield_named(shield)?).notes)
    }

    pub(crate) fn profile(&self, name: &str) -> Result<&Arc<Profile>, HealthError> {
        self.profiles
            .get(name)
            .ok_or_else(|| HealthError::Unknown(Unknown::new("profile", name, self.profiles())))
    }
}

/// The rules of an empty `[health]` section.
impl Default for HealthRules {
    fn default() -> Self {
        static DEFAULT: LazyLock<HealthRules> =
            LazyLock::new(|| HealthRules::read(&Files::default(), &mut Problems::default()));
        DEFAULT.clone()
    }
}

impl Combat {
    /// The damage type `name`, or the first.
    #[inline]
    pub(crate) fn damage_type(&self, name: Option<&str>) -> Result<DamageType, HealthError> {
        let (Some(name), names) = (name, self.damage_types.iter().map(|it| &**it)) else {
            return Ok(DamageType(0));
        };
        let index = names.clone().position(|it| it == name);
        index
            .map(DamageType)
            .ok_or_else(|| HealthError::Unknown(Unknown::new("damage type", name, names)))
    }

    #[inline]
    pub(crate) fn type_name(&self, id: DamageType) -> &str {
        &self.damage_types[id.0]
    }

    #[inline]
    pub(crate) fn shield(&self, id: ShieldId) -> &ShieldRule {
        &self.shields[id.0]
    }

    pub(crate) fn find_shield(&self, name: &str) -> Result<ShieldId, HealthError> {
        let unknown = || HealthError::Unknown(Unknown::new("shield", name, self.shield_names()));
        self.shield_named(name).ok_or_else(unknown)
    }

    pub(crate) fn shield_named(&self, name: &str) -> Option<ShieldId> {
        self.shields_by_name.get(name).copied()
    }

    pub(crate) fn shield_names(&self) -> impl Iterator<Item = &str> {
        self.shields_by_name.keys().map(|name| &**name)
    }
}

impl Types {
    #[inline]
    pub(crate) fn has(self, kind: DamageType) -> bool {
        self.0 >> kind.0 & 1 == 1
    }
}
