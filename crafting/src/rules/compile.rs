//! The one validation of items, stations and recipes, from files and from code.

use std::collections::BTreeSet;
use std::sync::Arc;

use attributes_document::{Check, Node, Problem, Problems, Text};

use super::recipe::{ItemId, Need, Recipe};
use super::{Compiled, CraftingRules, MAX_AMOUNT, Table};
use crate::{CraftingDef, Ingredient, MAX_BATCH, NeedDef, OutputDef, RecipeDef, StationDef};

const MAX_QUEUE: u32 = 10_000;
/// The most inputs, tools or outputs of a recipe.
const MAX_LISTED: usize = 100;

impl CraftingRules {
    pub(super) fn compile(
        it: &CraftingDef,
        [crafting, recipes]: [Option<&Node>; 2],
        problems: &mut Problems,
    ) -> Self {
        let (mut check, mut all) =
            (Check::new("crafting", crafting, problems), Compiled::default());
        let mut labelled = Table::<BTreeSet<ItemId>>::new();
        check.at("items").each(&it.items, |name, item, mut check| {
            check.within("stack", item.stack, 1..=u64::MAX);
            let (name, id) = (Arc::<str>::from(name.as_str()), all.items.len());
            item.labels
                .iter()
                .for_each(|it| _ = labelled.entry(it.as_str().into()).or_default().insert(id));
            all.item_ids.insert(name.clone(), id);
            all.items.push((name, item.clone()));
        });
        all.labels = labelled
            .into_iter()
            .map(|(it, items)| (it, all.pools.intern(&Vec::from_iter(items))))
            .collect();
        check.at("stations").each(&it.stations, |name, station, mut check| {
            all.stations.insert(name.as_str().into(), checked(station, &mut check));
        });
        all.by_hand = checked(&it.by_hand, &mut check.at("by_hand"));
        let disciplines =
            BTreeSet::from_iter(it.recipes.iter().filter_map(|(_, it)| it.discipline.as_deref()));
        all.disciplines = disciplines.into_iter().map(Box::from).collect();
        all.recipes = Check::new("recipes", recipes, problems)
            .each(&it.recipes, |name, it, mut check| all.recipe(name, it, &mut check));
        all.recipes.sort_by(|a, b| a.name.cmp(&b.name));
        Self(all.into())
    }
}

fn checked(it: &StationDef, check: &mut Check<'_>) -> StationDef {
    check.within("queue", it.queue, 1..=MAX_QUEUE);
    check.within("parallel", it.parallel, 1..=MAX_QUEUE);
    check.within("batch", it.batch, 1..=MAX_BATCH);
    it.clone()
}

impl Compiled {
    fn find_item(&self, name: &Text, check: &mut Check<'_>) -> Option<ItemId> {
        let found = self.item_ids.get(name.as_str()).copied();
        if found.is_none() && self.labels.contains_key(name.as_str()) {
            let problem =
                Problem::new(name.span(), format!("`{name}` is a label, and not an item"));
            check.problems.push(
                problem.help(format!("in `inputs` or `tools`, write {{ label = \"{name}\" }}")),
            );
        } else if found.is_none() {
            check.unknown("item", name, self.item_names());
        }
        found
    }

    fn recipe(&mut self, name: &Text, def: &RecipeDef, check: &mut Check<'_>) -> Recipe {
        self.check(def, check);
        let mut needs = Vec::new();
        for (key, listed) in [("inputs", &def.inputs), ("tools", &def.tools)] {
            for NeedDef { of, count } in listed.iter().take(MAX_LISTED) {
                let pool = match of {
                    Ingredient::Item(item) => {
                        self.find_item(item, check).map(|it| self.pools.intern(&[it]))
                    }
                    Ingredient::Label(label) => check
                        .find("label", label, self.labels.keys().map(|it| &**it))
                        .and(self.labels.get(label.as_str()).copied()),
                };
                let count = check.at(key).within("count", *count, 1..=MAX_AMOUNT);
                needs.extend(pool.map(|pool| Need {
                    of: of.clone(),
                    count,
                    is_tool: key == "tools",
                    pool,
                }));
            }
        }
        needs.sort_by_key(|need| matches!(need.of, Ingredient::Label(_)));
        let bounds = self.pools.bounds(&needs).unwrap_or_else(|| {
            check.refuse("inputs", "has labels that overlap in too many ways");
            Vec::new()
        });
        let discipline = def
            .discipline
            .as_ref()
            .and_then(|name| self.disciplines.binary_search_by(|it| (**it).cmp(name)).ok());
        Recipe { name: name.as_str().into(), def: def.clone(), discipline, needs, bounds }
    }

    /// All but its needs.
    fn check(&self, it: &RecipeDef, check: &mut Check<'_>) {
        for OutputDef { item, count, chance } in &it.outputs {
            self.find_item(item, check);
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
        check.at("cost").each(&it.cost, |_, _, _| ());
        for (name, cost) in &it.cost {
            check.at("cost").within(name, *cost, 0..=MAX_AMOUNT);
            if self.item(name).is_some() {
                check.at("cost").refuse(name, "is an item, so list it in `inputs`");
            }
        }
        it.station
            .iter()
            .for_each(|name| _ = check.find("station", name, self.stations.keys().map(|it| &**it)));
        check.within("xp", it.xp, 0.0..=MAX_AMOUNT as f64);
        if it.level > 0 && it.discipline.is_none() {
            check.refuse("level", "needs a `discipline`");
        }
    }
}
