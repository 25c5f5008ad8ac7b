//! The steps of time and chance, and the check of what has happened.

use attributes_document::{Fields, Node, Problem, Text};
use game_attributes::{Advance, Dice, HostMut};
use serde_json::Value;

use super::happening::check_kinds;
use super::stage::At;
use super::step::{Action, Kind, Step, on_stage};

pub(super) const STEPS: &[Kind] = &[
    ("advance", advance),
    ("repeat", |it| {
        let (times, steps): (Option<u64>, Option<Vec<Step>>) =
            (it.require("times"), it.require("steps"));
        let (times, steps) = (times?, steps?);
        on_stage(move |stage, step| {
            stage.spend(times.saturating_mul(steps.len().max(1) as u64), &step.span)?;
            (0..times).try_for_each(|_| steps.iter().try_for_each(|step| stage.run(step)))
        })
    }),
    ("seed", |it| {
        let dice = Dice::new(it.require("seed")?);
        on_stage(move |stage, step| {
            stage.host.timeline_mut().map(|it| it.dice = dice).at(&step.span)
        })
    }),
    ("happened", |it| {
        let (kinds, want): (Option<Vec<Text>>, Node) = (it.get("kinds"), it.require("events")?);
        on_stage(move |stage, _| {
            kinds.as_deref().map(check_kinds).transpose()?;
            let is_wanted = |it: &Value| {
                kinds.as_ref().is_none_or(|all| all.iter().any(|kind| it["kind"] == kind.as_str()))
            };
            let events = stage.happenings.take().into_iter().map(|it| it.table());
            stage.compare("the events", &want, events.filter(is_wanted).collect())
        })
    }),
];

fn advance(it: &mut Fields<'_>) -> Option<Action> {
    let (length, ticks): (Option<u64>, u64) = (it.get("step"), it.require("ticks")?);
    if length == Some(0) {
        it.problems.push(Problem::new(
            it.table().get("step").map(Node::span),
            "a step is at least 1 tick",
        ));
    }
    let length = length.unwrap_or(ticks).max(1);
    on_stage(move |stage, Step { span: at, .. }| {
        stage.spend(ticks / length, at)?;
        (0..ticks / length).try_for_each(|_| stage.host.advance(length)).at(at)?;
        stage.host.advance(ticks % length).at(at)
    })
}
