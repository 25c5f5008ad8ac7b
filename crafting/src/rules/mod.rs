//! Items, stations and recipes that have passed validation.

mod compile;
mod definition;
mod recipe;

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use attributes_document::{Files, FromNode, Problems, Text, Unknown};

pub use definition::{CraftingDef, Ingredient, ItemDef, NeedDef, OutputDef, RecipeDef, StationDef};
use recipe::Pools;
pub(crate) use recipe::{ItemId, Need, Recipe};

use crate::CraftingError;

/// The most of one thing that a unit takes, costs or makes. A whole batch of that fits in 64 bits.
pub(crate) const MAX_AMOUNT: u64 = 1_000_000_000_000;

type Table<T> = BTreeMap<Arc<str>, T>;

/// A game's items, stations and recipes, validated. They never change, and a clone shares them.
#[derive(Clone, Default)]
pub struct CraftingRules(Arc<Compiled>);

#[derive(Default)]
struct Compiled {
    /// In the order of definition.
    items: Vec<(Arc<str>, ItemDef)>,
    item_ids: foldhash::HashMap<Arc<str>, ItemId>,
    /// By label, the pool of its items.
    labels: Table<usize>,
    pools: Pools,
    disciplines: Vec<Box<str>>,
    stations: Table<StationDef>,
    by_hand: StationDef,
    /// In the order of names.
    recipes: Vec<Recipe>,
}

fn names<T>(table: &Table<T>) -> impl Iterator<Item = &str> {
    table.keys().map(|name| &**name)
}

impl CraftingRules {
    /// Validates rules that are written in code.
    ///
    /// # Errors
    ///
    /// Every problem that they have.
    pub fn new(definition: &CraftingDef) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let rules = Self::compile(definition, [None, None], &mut problems);
        problems.or(rules)
    }

    /// Loads the sections `[crafting]` and `[recipes]` of a TOML or JSON file, and of those that it
    /// includes.
    ///
    /// # Errors
    ///
    /// Every problem that the sections have.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Problems> {
        Self::from_files(&Files::load(path))
    }

    /// Reads those sections of TOML text.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load).
    pub fn from_toml(text: &str) -> Result<Self, Problems> {
        Self::from_files(&Files::from_toml(text))
    }

    /// Reads those sections of files from anywhere.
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
        let crafting = files.section("crafting", &["items", "stations"], problems);
        let recipes = files.section("recipes", &[], problems);
        let definition = CraftingDef {
            recipes: recipes
                .as_ref()
                .and_then(|it| FromNode::from_node(it, problems))
                .unwrap_or_default(),
            ..crafting.as_ref().and_then(|it| FromNode::from_node(it, problems)).unwrap_or_default()
        };
        Self::compile(&definition, [crafting.as_ref(), recipes.as_ref()], problems)
    }

    /// The definition of a recipe.
    ///
    /// # Errors
    ///
    /// [`CraftingError::Unknown`], with the nearest name.
    pub fn recipe(&self, name: &str) -> Result<&RecipeDef, CraftingError> {
        Ok(&self.find_recipe(name)?.def)
    }

    /// The definition of an item.
    ///
    /// # Errors
    ///
    /// As [`recipe`](Self::recipe).
    pub fn item(&self, name: &str) -> Result<&ItemDef, CraftingError> {
        self.0
            .item(name)
            .ok_or_else(|| CraftingError::Unknown(Unknown::new("item", name, self.0.item_names())))
    }

    /// The definition of a kind of station.
    ///
    /// # Errors
    ///
    /// As [`recipe`](Self::recipe).
    pub fn station(&self, name: &str) -> Result<&StationDef, CraftingError> {
        let stations = &self.0.stations;
        stations
            .get(name)
            .ok_or_else(|| CraftingError::Unknown(Unknown::new("station", name, names(stations))))
    }

    /// The names of the recipes, in alphabetical order.
    pub fn recipes(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.recipes.iter().map(|recipe| &*recipe.name)
    }

    /// The names of the items, in the order of definition.
    pub fn items(&self) -> impl Iterator<Item = &str> {
        self.0.item_names()
    }

    /// The names of the kinds of station, in alphabetical order.
    pub fn stations(&self) -> impl Iterator<Item = &str> {
        names(&self.0.stations)
    }

    pub(crate) fn lists(&self, item: &str) -> bool {
        self.0.item_ids.contains_key(item)
    }

    /// Adds a problem unless some recipe has this discipline.
    #[doc(hidden)]
    pub fn check_discipline(&self, name: &Text, problems: &mut Problems) {
        let known = || self.0.disciplines.iter().map(|it| &**it);
        if !known().any(|it| it == name.as_str()) {
            problems.unknown("discipline", name, known());
        }
    }

    pub(crate) fn all_recipes(&self) -> &[Recipe] {
        &self.0.recipes
    }

    pub(crate) fn find_recipe(&self, name: &str) -> Result<&Recipe, CraftingError> {
        let place = self.0.recipes.binary_search_by(|recipe| (*recipe.name).cmp(name));
        Ok(&self.0.recipes[place
            .map_err(|_| CraftingError::Unknown(Unknown::new("recipe", name, self.recipes())))?])
    }

    pub(crate) fn limits(&self, station: Option<&str>) -> &StationDef {
        station.and_then(|name| self.0.stations.get(name)).unwrap_or(&self.0.by_hand)
    }

    pub(crate) fn stack_of(&self, item: &str) -> u64 {
        self.0.item(item).map_or_else(|| ItemDef::default().stack, |it| it.stack)
    }

    pub(crate) fn item_name(&self, item: ItemId) -> &Arc<str> {
        &self.0.items[item].0
    }

    /// Its items, in the order in which they are used.
    pub(crate) fn pool(&self, pool: usize) -> &[ItemId] {
        &self.0.pools.items[pool]
    }

    pub(crate) fn pool_count(&self) -> usize {
        self.0.pools.items.len()
    }

    pub(crate) fn discipline_count(&self) -> usize {
        self.0.disciplines.len()
    }
}

impl Compiled {
    fn item(&self, name: &str) -> Option<&ItemDef> {
        Some(&self.items[*self.item_ids.get(name)?].1)
    }

    fn item_names(&self) -> impl Iterator<Item = &str> {
        self.items.iter().map(|(name, _)| &**name)
    }
}

impl fmt::Debug for CraftingRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CraftingRules").field("recipes", &self.0.recipes.len()).finish()
    }
}
