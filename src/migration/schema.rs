//! Where a rules file defines and names each kind of thing.
//!
//! A pattern is a path with dots. In it `*` is any key or any item, and `a|b` is either.

use attributes_core::NameKind::{self, *};
use attributes_core::Node;

pub(super) type Path = Vec<String>;

/// What is at the end of a pattern.
#[derive(Clone, Copy)]
pub(super) enum Role {
    /// A key that is a name.
    Key(NameKind),
    /// A string that is a name.
    Name(NameKind),
    /// A key that is an attribute, perhaps through a link.
    KeyFormula,
    Formula,
    ModelFormula,
    /// A formula whose only names are tables.
    Conversion,
}

/// The table in which each kind is defined.
pub(super) const HOMES: [(NameKind, &str); 15] = [
    (Attribute, "attributes"),
    (Archetype, "archetypes"),
    (Bundle, "bundles"),
    (Parameter, "bundles.*.params"),
    (Link, "links"),
    (Table, "tables"),
    (Model, "models"),
    (Hook, "adapters"),
    (Profile, "health.profiles"),
    (Pool, "health.shields"),
    (Pool, "health.profiles.*.pools"),
    (Status, "statuses"),
    (Recipe, "recipes"),
    (Item, "crafting.items"),
    (Station, "crafting.stations"),
];

/// The lists of modifiers, and what each belongs to.
pub(super) const MODIFIERS: [(Option<NameKind>, &str); 4] = [
    (None, "modifiers"),
    (Some(Bundle), "bundles.*.modifiers"),
    (Some(Archetype), "archetypes.*.modifiers"),
    (Some(Status), "statuses.*.modifiers"),
];

/// The keys of other systems whose numbers must be whole.
pub(super) const WHOLE: [&str; 12] = [
    "duration",
    "period",
    "max_duration",
    "max_stacks",
    "max",
    "start",
    "per",
    "delay",
    "time",
    "level",
    "stack",
    "inventory",
];

const OF_A_MODIFIER: [(&str, Role); 5] = [
    ("attribute", Role::Name(Attribute)),
    ("value|when", Role::Formula),
    ("tag", Role::Name(Tag)),
    ("labels.*", Role::Name(Label)),
    ("labels.all|any|none.*", Role::Name(Label)),
];

const USES: &[(&str, Role)] = &[
    ("stacking", Role::Name(Model)),
    ("tags.*", Role::Name(Tag)),
    ("labels.*", Role::Name(Label)),
    ("models.*", Role::ModelFormula),
    ("models.*.formula", Role::ModelFormula),
    ("attributes.*", Role::Formula),
    ("attributes.*.base|min|max", Role::Formula),
    ("attributes.*.stacking", Role::Name(Model)),
    ("attributes.*.on_change", Role::Name(Hook)),
    ("links.*.inverse", Role::Name(Link)),
    ("links.*.unbound.*", Role::Key(Attribute)),
    ("links.*.unbound.*", Role::Formula),
    ("archetypes.*.extends", Role::Name(Archetype)),
    ("archetypes.*.base.*", Role::KeyFormula),
    ("archetypes.*.base.*", Role::Formula),
    ("archetypes.*.health", Role::Name(Profile)),
    ("archetypes.*.immune_to.*", Role::Name(Status)),
    ("archetypes.*.station", Role::Name(Station)),
    ("archetypes.*.adapters.*", Role::Name(Hook)),
    ("bundles.*.requires.*", Role::Key(Attribute)),
    ("bundles.*.requires.*", Role::Formula),
    ("bundles.*.include.*", Role::Name(Bundle)),
    ("bundles.*.include.*.bundle", Role::Name(Bundle)),
    ("bundles.*.include.*.params.*", Role::Key(Parameter)),
    ("bundles.*.include.*.params.*", Role::Formula),
    ("adapters.*.attribute", Role::Name(Attribute)),
    ("adapters.*.conversion", Role::Conversion),
    ("adapters.*.labels.*", Role::Name(Label)),
    ("adapters.*.pool", Role::Name(Pool)),
    ("adapters.*.statuses.*", Role::Name(Status)),
    ("health.profiles.*.shields.*", Role::Name(Pool)),
    ("health.profiles.*.overheal", Role::Name(Pool)),
    ("statuses.*.bundle", Role::Name(Bundle)),
    ("statuses.*.labels|blocks|removes.*", Role::Name(Status)),
    ("statuses.*.diminishing.group", Role::Name(Status)),
    ("statuses.*.on_apply|on_tick|on_max_stacks|on_expire|on_remove.*", Role::Name(Status)),
    ("statuses.*.on_apply|on_tick|on_max_stacks|on_expire|on_remove.*.status", Role::Name(Status)),
    ("recipes.*.inputs|tools|outputs.*", Role::Name(Item)),
    ("recipes.*.inputs|tools|outputs.*.item", Role::Name(Item)),
    ("recipes.*.cost.*", Role::Key(Currency)),
    ("recipes.*.station", Role::Name(Station)),
];

/// Each pattern at which a name can stand, its definition included.
pub(super) fn mentions() -> impl Iterator<Item = (String, Role)> {
    let homes = HOMES.iter().map(|&(kind, home)| (format!("{home}.*"), Role::Key(kind)));
    let lists = MODIFIERS
        .iter()
        .flat_map(|(_, list)| OF_A_MODIFIER.map(|(key, role)| (format!("{list}.*.{key}"), role)));
    homes.chain(lists).chain(USES.iter().map(|&(pattern, role)| (pattern.into(), role)))
}

/// All in a file that a pattern leads to.
pub(super) fn find<'a>(root: &'a Node, pattern: &str) -> Vec<(Path, &'a Node)> {
    pattern.split('.').fold(vec![(Path::new(), root)], |found, keys| {
        let below = found.into_iter().flat_map(|(path, node)| {
            let children = match keys {
                "*" => node.children(),
                _ => keys.split('|').filter_map(|key| Some((key.into(), node.get(key)?))).collect(),
            };
            children.into_iter().map(move |(key, child)| ([&path[..], &[key]].concat(), child))
        });
        below.collect()
    })
}
