//! The sections `[crafting]` and `[recipes]`, as a file or a game's code writes them.

use std::fmt;

use attributes_document::{FromNode, Node, Notes, Problems, Text, Value};

use crate::MAX_BATCH;

/// All that [`CraftingRules`](crate::CraftingRules) are made from. Here and below, each field is the
/// key of that name in a file.
#[derive(Clone, Debug, Default)]
pub struct CraftingDef {
    /// Every item that a recipe names. Where a label leaves a choice, the earlier is used first.
    pub items: Vec<(Text, ItemDef)>,
    /// The kinds of station.
    pub stations: Vec<(Text, StationDef)>,
    /// The limits of the queue of a crafter that is no station.
    pub by_hand: StationDef,
    /// In a file they are a section of their own.
    pub recipes: Vec<(Text, RecipeDef)>,
}

/// An item.
#[derive(Clone, Debug)]
pub struct ItemDef {
    /// What recipes can ask for it by, as in "any metal".
    pub labels: Vec<Text>,
    /// How many fit in one slot of a [`SlottedInventory`](crate::SlottedInventory). By default 99.
    pub stack: u64,
    /// Its `description` and `meta`.
    pub notes: Notes,
}

/// The limits of a queue.
#[derive(Clone, Debug)]
pub struct StationDef {
    /// How many jobs it can have. By default 100, and at most 10,000.
    pub queue: u32,
    /// How many of them run at once. By default 1.
    pub parallel: u32,
    /// How many units one order can have. By default, and at most, [`MAX_BATCH`].
    pub batch: u64,
    /// Its `description` and `meta`.
    pub notes: Notes,
}

/// How to make one unit of something.
#[derive(Clone, Debug, Default)]
pub struct RecipeDef {
    /// What each unit uses up.
    pub inputs: Vec<NeedDef>,
    /// What the crafter must have besides, when the order is accepted.
    pub tools: Vec<NeedDef>,
    /// What each unit costs, by currency.
    pub cost: Vec<(Text, u64)>,
    /// What each unit makes.
    pub outputs: Vec<OutputDef>,
    /// How many ticks each unit takes. At 0 it is instant.
    pub time: u64,
    /// The kind of station that it needs.
    pub station: Option<Text>,
    /// What its level and its XP are in.
    pub discipline: Option<Text>,
    /// The level that it needs. At 0 it needs none.
    pub level: u64,
    /// A number for each unit that events pass on. Crafting itself grants nothing.
    pub xp: f64,
    /// Its `description` and `meta`.
    pub notes: Notes,
}

/// An input or a tool. A file has `{ item, count }`, `{ label, count }`, or the bare name of an item.
#[derive(Clone, Debug)]
pub struct NeedDef {
    /// What will do.
    pub of: Ingredient,
    /// How many. In a file, by default 1.
    pub count: u64,
}

/// What will do for a need.
#[derive(Clone, Debug)]
pub enum Ingredient {
    /// This item.
    Item(Text),
    /// Any items with this label, mixed if need be.
    Label(Text),
}

/// An output. A file has `{ item, count, chance }`, or the bare name of an item.
#[derive(Clone, Debug)]
pub struct OutputDef {
    /// The item.
    pub item: Text,
    /// How many. In a file, by default 1.
    pub count: u64,
    /// From 0 to 1, rolled for each unit. In a file, by default 1.
    pub chance: f64,
}

impl Default for ItemDef {
    fn default() -> Self {
        Self { labels: Vec::new(), stack: 99, notes: Notes::default() }
    }
}

impl Default for StationDef {
    fn default() -> Self {
        Self { queue: 100, parallel: 1, batch: MAX_BATCH, notes: Notes::default() }
    }
}

impl fmt::Display for Ingredient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Item(item) => item.fmt(f),
            Self::Label(label) => write!(f, "any {label}"),
        }
    }
}

impl FromNode for CraftingDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        Some(node.fields(problems, |it| Self {
            items: it.get("items").unwrap_or_default(),
            stations: it.get("stations").unwrap_or_default(),
            by_hand: it.get("by_hand").unwrap_or_default(),
            recipes: Vec::new(),
        }))
    }
}

impl FromNode for ItemDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        let Self { labels, stack, .. } = Self::default();
        Some(node.fields(problems, |it| Self {
            labels: it.or("labels", labels),
            stack: it.or("stack", stack),
            notes: it.notes(),
        }))
    }
}

impl FromNode for StationDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        let Self { queue, parallel, batch, .. } = Self::default();
        Some(node.fields(problems, |it| Self {
            queue: it.or("queue", queue),
            parallel: it.or("parallel", parallel),
            batch: it.or("batch", batch),
            notes: it.notes(),
        }))
    }
}

impl FromNode for RecipeDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        Some(node.fields(problems, |it| Self {
            inputs: it.get("inputs").unwrap_or_default(),
            tools: it.get("tools").unwrap_or_default(),
            cost: it.get("cost").unwrap_or_default(),
            outputs: it.require("outputs").unwrap_or_default(),
            time: it.or("time", 0),
            station: it.get("station"),
            discipline: it.get("discipline"),
            level: it.or("level", 0),
            xp: it.or("xp", 0.0),
            notes: it.notes(),
        }))
    }
}

impl FromNode for NeedDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        if !matches!(node.value(), Value::Table(_)) {
            return Some(Self { of: Ingredient::Item(node.text(problems)?), count: 1 });
        }
        node.fields(problems, |it| match (it.get("item"), it.get("label"), it.or("count", 1)) {
            (Some(item), None, count) => Some(Self { of: Ingredient::Item(item), count }),
            (None, Some(label), count) => Some(Self { of: Ingredient::Label(label), count }),
            _ => {
                it.problems.push(node.problem("an input or a tool has either `item` or `label`"));
                None
            }
        })
    }
}

impl FromNode for OutputDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        if !matches!(node.value(), Value::Table(_)) {
            return Some(Self { item: node.text(problems)?, count: 1, chance: 1.0 });
        }
        node.fields(problems, |it| {
            Some(Self {
                count: it.or("count", 1),
                chance: it.or("chance", 1.0),
                item: it.require("item")?,
            })
        })
    }
}
