//! Items, stations and recipes that have passed validation.

mod definition;

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use attributes_document::{Check, Files, FromNode, Node, Problems, Text};

pub use definition::{CraftingDef, Ingredient, ItemDef, NeedDef, OutputDef, RecipeDef, StationDef};

use crate::{CraftingError, MAX_BATCH};

/// The most of one thing that a unit takes, costs or makes. A whole batch of that fits in 64 bits.
pub(crate) const MAX_AMOUNT: u64 = 1_000_000_000_000;
const MAX_QUEUE: u32 = 10_000;
/// The most inputs, tools or outputs of a recipe.
const MAX_LISTED: usize = 100;

type Table<T> = BTreeMap<Arc<str>, T>;

/// A game's items, stations and recipes, validated. They never change, and a clone shares them.
#[derive(Clone, Default)]
pub struct CraftingRules(Arc<Compiled>);

#[derive(Default)]
struct Compiled {
    items: Table<ItemDef>,
    /// By label, its items in the order of definition.
    labelled: Table<Vec<Arc<str>>>,
    stations: Table<StationDef>,
    by_hand: StationDef,
    recipes: Table<RecipeDef>,
}

fn table<T: Clone>(definitions: &[(Text, T)]) -> Table<T> {
    definitions.iter().map(|(name, it)| (name.as_str().into(), it.clone())).collect()
}

fn names<T>(table: &Table<T>) -> impl ExactSizeIterator<Item = &str> {
    table.keys().map(|name| &**name)
}

fn find<'a, T>(
    table: &'a Table<T>,
    kind: &'static str,
    name: &str,
) -> Result<(&'a Arc<str>, &'a T), CraftingError> {
    table.get_key_value(name).ok_or_else(|| CraftingError::unknown(kind, name, names(table)))
}

fn know<T>(table: &Table<T>, kind: &str, name: &Text, check: &mut Check<'_>) {
    if !table.contains_key(name.as_str()) {
        check.unknown(kind, name, names(table));
    }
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

    fn compile(
        it: &CraftingDef,
        [crafting, recipes]: [Option<&Node>; 2],
        problems: &mut Problems,
    ) -> Self {
        let (mut check, mut labelled) =
            (Check::new("crafting", crafting, problems), Table::<Vec<_>>::new());
        check.at("items").each(&it.items, |name, item, mut check| {
            check.within("stack", item.stack, 1..=u64::MAX);
            for label in &item.labels {
                let items = labelled.entry(label.as_str().into()).or_default();
                if items.last().is_none_or(|last: &Arc<str>| **last != **name) {
                    items.push(name.as_str().into());
                }
            }
        });
        check
            .at("stations")
            .each(&it.stations, |_, station, mut check| check_station(station, &mut check));
        check_station(&it.by_hand, &mut check.at("by_hand"));
        let (items, stations, by_hand) =
            (table(&it.items), table(&it.stations), it.by_hand.clone());
        let all = Compiled { items, labelled, stations, by_hand, recipes: table(&it.recipes) };
        Check::new("recipes", recipes, problems)
            .each(&it.recipes, |_, it, mut check| all.check(it, &mut check));
        Self(all.into())
    }

    /// The definition of a recipe.
    ///
    /// # Errors
    ///
    /// [`CraftingError::Unknown`], with the nearest name.
    pub fn recipe(&self, name: &str) -> Result<&RecipeDef, CraftingError> {
        Ok(self.find_recipe(name)?.1)
    }

    /// The definition of an item.
    ///
    /// # Errors
    ///
    /// As [`recipe`](Self::recipe).
    pub fn item(&self, name: &str) -> Result<&ItemDef, CraftingError> {
        Ok(find(&self.0.items, "item", name)?.1)
    }

    /// The definition of a kind of station.
    ///
    /// # Errors
    ///
    /// As [`recipe`](Self::recipe).
    pub fn station(&self, name: &str) -> Result<&StationDef, CraftingError> {
        Ok(find(&self.0.stations, "station", name)?.1)
    }

    /// The names of the recipes, in alphabetical order.
    pub fn recipes(&self) -> impl ExactSizeIterator<Item = &str> {
        names(&self.0.recipes)
    }

    /// Adds a problem unless some recipe has this discipline.
    pub fn check_discipline(&self, name: &Text, problems: &mut Problems) {
        let known = || self.0.recipes.values().filter_map(|it| it.discipline.as_deref());
        if !known().any(|it| it == name.as_str()) {
            problems.unknown("discipline", name, known());
        }
    }

    pub(crate) fn find_recipe(&self, name: &str) -> Result<(&Arc<str>, &RecipeDef), CraftingError> {
        find(&self.0.recipes, "recipe", name)
    }

    pub(crate) fn limits(&self, station: Option<&str>) -> &StationDef {
        station.and_then(|name| self.0.stations.get(name)).unwrap_or(&self.0.by_hand)
    }

    pub(crate) fn stack_of(&self, item: &str) -> u64 {
        self.0.items.get(item).map_or_else(|| ItemDef::default().stack, |it| it.stack)
    }

    /// The items that will do, in the order in which they are used.
    pub(crate) fn items_for(&self, ingredient: &Ingredient) -> &[Arc<str>] {
        let items = match ingredient {
            Ingredient::Item(name) => {
                self.0.items.get_key_value(name.as_str()).map(|it| std::slice::from_ref(it.0))
            }
            Ingredient::Label(label) => self.0.labelled.get(label.as_str()).map(Vec::as_slice),
        };
        items.unwrap_or_default()
    }
}

fn check_station(it: &StationDef, check: &mut Check<'_>) {
    check.within("queue", it.queue, 1..=MAX_QUEUE);
    check.within("parallel", it.parallel, 1..=MAX_QUEUE);
    check.within("batch", it.batch, 1..=MAX_BATCH);
}

impl Compiled {
    fn check(&self, it: &RecipeDef, check: &mut Check<'_>) {
        for (key, needs) in [("inputs", &it.inputs), ("tools", &it.tools)] {
            for NeedDef { of, count } in needs {
                match of {
                    Ingredient::Item(item) => know(&self.items, "item", item, check),
                    Ingredient::Label(label) => know(&self.labelled, "label", label, check),
                }
                check.at(key).within("count", *count, 1..=MAX_AMOUNT);
            }
        }
        for OutputDef { item, count, chance } in &it.outputs {
            know(&self.items, "item", item, check);
            check.at("outputs").within("count", *count, 1..=MAX_AMOUNT);
            check.at("outputs").within("chance", *chance, 0.0..=1.0);
        }
        for (key, length) in
            [("inputs", it.inputs.len()), ("tools", it.tools.len()), ("outputs", it.outputs.len())]
        {
            if length > MAX_LISTED {
                check.refuse(key, format_args!("lists more than the limit of {MAX_LISTED}"));
            }
        }
        it.cost
            .iter()
            .for_each(|(name, cost)| _ = check.at("cost").within(name, *cost, 0..=MAX_AMOUNT));
        check.at("cost").each(&it.cost, |_, _, _| ());
        it.station.iter().for_each(|name| know(&self.stations, "station", name, check));
        check.within("xp", it.xp, 0.0..=MAX_AMOUNT as f64);
        if it.level > 0 && it.discipline.is_none() {
            check.refuse("level", "needs a `discipline`");
        }
    }
}

impl fmt::Debug for CraftingRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CraftingRules").field("recipes", &self.0.recipes.len()).finish()
    }
}
