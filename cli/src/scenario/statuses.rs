//! The steps of status effects.

use attributes_document::{Fields, Node, Text};
use game_attributes::{ActiveStatus, Application, ReadStatuses, WriteStatuses};
use serde_json::{Value, json};

use super::stage::At;
use super::step::{Action, Kind, Number, on_owner};

pub(super) const STEPS: &[Kind] = &[
    ("apply", apply),
    ("aura", |it| {
        let (magnitude, inside) =
            (it.get::<Number>("magnitude"), it.require::<Vec<Text>>("inside"));
        let (status, inside): (Text, _) = (it.require("status")?, inside?);
        on_owner(move |stage, owner, at| {
            let inside =
                inside.iter().map(|it| stage.cast.owner(it)).collect::<Result<Vec<_>, _>>()?;
            let mut aura = Application::of(&status);
            aura.magnitude = magnitude.map(f64::from);
            stage.host.set_aura(owner, &aura, &inside).at(at)
        })
    }),
    ("cleanse", |it| {
        let (from, name): (_, Text) = (it.get("from"), it.require("status")?);
        on_owner(move |stage, owner, at| {
            let removed = match stage.cast.find(&from)? {
                Some(source) => stage.host.cleanse_from(owner, &name, source),
                None => stage.host.cleanse(owner, &name),
            };
            removed.map(drop).at(at)
        })
    }),
    ("take_stacks", |it| {
        let (count, name): (_, Text) = (it.or("count", 1), it.require("status")?);
        on_owner(move |stage, owner, at| {
            stage.host.take_stacks(owner, &name, count).map(drop).at(at)
        })
    }),
    ("dispel", |it| {
        let (tier, count, kind): (_, _, Text) =
            (it.or("tier", 0), it.or("count", u32::MAX), it.require("type")?);
        on_owner(move |stage, owner, at| {
            stage.host.dispel(owner, &kind, tier, count).map(drop).at(at)
        })
    }),
    ("suspend", |it| suspend(it, true)),
    ("resume", |it| suspend(it, false)),
    ("set_immune", |it| {
        let (is_immune, name): (_, Text) = (it.or("immune", true), it.require("status")?);
        on_owner(move |stage, owner, at| stage.host.set_immune(owner, &name, is_immune).at(at))
    }),
    ("set_dead", |it| {
        let is_dead = it.or("dead", true);
        on_owner(move |stage, owner, at| stage.host.set_dead(owner, is_dead).at(at))
    }),
    ("statuses", |it| {
        let want: Node = it.require("are")?;
        on_owner(move |stage, owner, at| {
            stage.compare(
                "the statuses",
                &want,
                stage.host.statuses(owner).at(at)?.iter().map(status).collect(),
            )
        })
    }),
];

fn apply(it: &mut Fields<'_>) -> Option<Action> {
    let (by, magnitude, duration) =
        (it.get("by"), it.get::<Number>("magnitude"), it.get("duration"));
    let (stacks, want, status): (_, _, Text) =
        (it.or("stacks", 1), it.node("outcome").cloned(), it.require("status")?);
    on_owner(move |stage, owner, at| {
        let mut application = Application::of(&status).by(stage.cast.find(&by)?).stacks(stacks);
        (application.magnitude, application.duration) = (magnitude.map(f64::from), duration);
        let outcome = stage.host.apply_status(owner, &application).at(at)?;
        want.iter().try_for_each(|want| stage.compare("the outcome", want, json!(outcome)))
    })
}

fn suspend(it: &mut Fields<'_>, is_suspended: bool) -> Option<Action> {
    let name: Text = it.require("status")?;
    on_owner(move |stage, owner, at| stage.host.set_suspended(owner, &name, is_suspended).at(at))
}

fn status(it: ActiveStatus<'_>) -> Value {
    json!({
        "status": it.name(), "source": it.source(), "stacks": it.stacks(), "magnitude": it.magnitude(),
        "remaining": it.remaining(), "is_suspended": it.is_suspended(), "parts": Vec::from_iter(it.parts()),
    })
}
