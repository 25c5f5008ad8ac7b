//! The steps of crafting.

use std::collections::BTreeMap;

use attributes_document::{Fields, Node, Problem, Problems, Span, Text};
use game_attributes::{
    Chain, Inventory, JobId, Order, Owner, Purse, ReadCrafting, SlottedInventory, WriteCrafting,
};
use serde_json::{Value, json};

use super::stage::{At, Stage};
use super::step::{Action, Done, Kind, on_owner, on_stage};

type Counts = Vec<(Text, u64)>;

pub(super) const STEPS: &[Kind] = &[
    ("give", |it| {
        stock(it, |bag, item, count| bag.insert(item, count) == count, "there is no room for")
    }),
    ("take", |it| stock(it, Inventory::remove, "there are not")),
    ("craft", craft),
    ("pause_job", |it| {
        on_job(it, |stage, place, job, at| stage.host.set_job_paused(place, job, true).at(at))
    }),
    ("resume_job", |it| {
        on_job(it, |stage, place, job, at| stage.host.set_job_paused(place, job, false).at(at))
    }),
    ("cancel_job", |it| {
        on_job(it, |stage, place, job, at| stage.host.cancel_job(place, job).map(drop).at(at))
    }),
    ("move_job", |it| {
        let position: u32 = it.require("position").unwrap_or_default();
        on_job(it, move |stage, place, job, at| {
            stage.host.move_job(place, job, position as usize).at(at)
        })
    }),
    ("collect", |it| {
        let place = it.get("at");
        on_owner(move |stage, owner, at| {
            stage
                .host
                .collect_goods(owner, stage.cast.find(&place)?.unwrap_or(owner))
                .map(drop)
                .at(at)
        })
    }),
    ("jobs", |it| {
        let want: Node = it.require("are")?;
        on_owner(move |stage, owner, at| {
            stage.compare(
                "the jobs",
                &want,
                json!(Vec::from_iter(stage.host.workload(owner).at(at)?.jobs())),
            )
        })
    }),
    ("holds", holds),
];

fn stock(
    it: &mut Fields<'_>,
    change: fn(&mut SlottedInventory, &str, u64) -> bool,
    why_not: &'static str,
) -> Option<Action> {
    let items: Counts = it.require("items")?;
    on_owner(move |stage, owner, at| {
        let mut bag = stage
            .host
            .state_mut::<SlottedInventory>(owner)
            .ok_or("it has no inventory")
            .at(at)?
            .clone();
        for (item, count) in &items {
            stage.rules.crafting.item(item).at(item.span())?;
            change(&mut bag, item, *count)
                .ok_or_else(|| format!("{why_not} {count} of {item}"))
                .at(at)?;
        }
        stage.host.insert(owner, bag).at(at)
    })
}

fn craft(it: &mut Fields<'_>) -> Option<Action> {
    let (count, station, name) = (it.or("count", 1), it.get("at"), it.get::<Text>("job"));
    let (check, recipe): (_, Text) = (it.node("check").cloned(), it.require("recipe")?);
    on_owner(move |stage, owner, at| {
        let order = Order::of(&recipe).times(count).at(stage.cast.find(&station)?);
        if let Some(want) = &check {
            let check = stage.host.check_craft(owner, &order).at(at)?;
            let mut got = json!(check);
            got["refusals"] =
                check.refusals.iter().map(|it| super::happening::flatten(json!(it))).collect();
            return stage.compare("the check", want, got);
        }
        if let Some(job) = stage.host.craft(owner, &order).at(at)?.job() {
            let place = order.station.unwrap_or(owner);
            stage.cast.jobs.insert(name.as_ref().unwrap_or(&recipe).to_string(), (place, job));
        }
        Ok(())
    })
}

fn on_job(
    it: &mut Fields<'_>,
    run: impl Fn(&mut Stage, Owner, JobId, &Span) -> Done + 'static,
) -> Option<Action> {
    let name: Text = it.require("job")?;
    on_stage(move |stage, step| {
        let Some(&(place, job)) = stage.cast.jobs.get(name.as_str()) else {
            let mut problems = Problems::default();
            problems.unknown("job", &name, stage.cast.jobs.keys().map(String::as_str));
            return Err(problems);
        };
        run(stage, place, job, &step.span)
    })
}

/// Unlike a pattern, each table lists all that there is.
fn holds(it: &mut Fields<'_>) -> Option<Action> {
    let wanted = ["items", "money", "waiting"].map(|key| (key, it.get::<Counts>(key)));
    if wanted.iter().all(|it| it.1.is_none()) {
        it.problems.push(it.table().problem("this step takes `items`, `money` or `waiting`"));
    }
    on_owner(move |stage, owner, at| {
        let host = &stage.host;
        let (bag, purse) =
            (host.state::<SlottedInventory>(owner).at(at)?, host.state::<Purse>(owner).at(at)?);
        let waiting = host
            .workload(owner)
            .at(at)?
            .waiting()
            .flat_map(|(_, it)| it.items.iter().chain(&it.money));
        let all = [
            totals(bag.into_iter().flat_map(|it| it.items())),
            totals(
                purse.into_iter().flat_map(|it| &it.0).map(|(name, count)| (name.as_str(), *count)),
            ),
            totals(waiting.map(|(name, count)| (&**name, *count))),
        ];
        wanted.iter().zip(all).try_for_each(|((key, want), got)| {
            match want
                .as_ref()
                .map(|it| totals(it.iter().map(|(name, count)| (name.as_str(), *count))))
            {
                Some(want) if want != got => {
                    Err(Problem::new(Some(at), format!("`{key}` is {got}, expected {want}")).into())
                }
                _ => Ok(()),
            }
        })
    })
}

fn totals<'a>(counts: impl Iterator<Item = (&'a str, u64)>) -> Value {
    let mut totals = BTreeMap::<_, u64>::new();
    for (name, count) in counts.filter(|it| it.1 > 0) {
        let total = totals.entry(name).or_default();
        *total = total.saturating_add(count);
    }
    json!(totals)
}
