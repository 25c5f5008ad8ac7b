//! The events of all systems, in one list and one shape.

use attributes_document::{Problems, Text};
use game_attributes::{CraftingEvent, HealthEvent, Hook, Inbox, Registry, StatusEvent};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::step::Done;

#[rustfmt::skip]
const KINDS: &[&str] = &[
    "hit", "healed", "died", "spared", "revived", "shield_added", "shield_broken", "shield_ended",
    "pool_changed", "max_changed",
    "applied", "refreshed", "stacked", "immune", "resisted", "ticked", "changed", "suspended", "resumed",
    "ended",
    "queued", "made", "finished", "job_paused", "job_resumed", "cancelled", "stored", "collected",
];

/// An event of any system. It is kept as it is until a step asks, since a table takes ten times the room.
#[derive(Clone, Serialize)]
#[serde(untagged)]
pub(super) enum Happening {
    Health(HealthEvent),
    Status(StatusEvent),
    Crafting(CraftingEvent),
}

impl Happening {
    /// As a table of `owner`, `at`, `kind`, and the fields of that kind.
    pub(super) fn table(&self) -> Value {
        let Value::Object(mut event) = json!(self) else { return Value::Null };
        let change = flatten(event.remove("change").unwrap_or_default());
        event.extend(change);
        event.into()
    }
}

pub(super) fn subscribe(registry: &mut Registry) -> Inbox<Happening> {
    fn listener<E: Clone + 'static>(inbox: &Inbox<Happening>, wrap: fn(E) -> Happening) -> Hook {
        let inbox = inbox.clone();
        Hook::handler("happenings", move |event: &E, _, _| {
            inbox.push(wrap(event.clone()));
            Ok(())
        })
    }
    let (inbox, subscribers) = (Inbox::new(), registry.subscribers_mut());
    subscribers.add(listener(&inbox, Happening::Health));
    subscribers.add(listener(&inbox, Happening::Status));
    subscribers.add(listener(&inbox, Happening::Crafting));
    inbox
}

/// A variant of an enum as a table of its `kind` and its fields.
pub(super) fn flatten(variant: Value) -> Map<String, Value> {
    let (kind, fields) = match variant {
        Value::Object(it) => it.into_iter().next().map_or_default(|it| (it.0.into(), it.1)),
        kind => (kind, Value::Null),
    };
    let mut table = fields.as_object().cloned().unwrap_or_default();
    table.insert("kind".into(), kind);
    table
}

/// A misspelt kind would let `events = []` pass whatever had happened.
pub(super) fn check_kinds(kinds: &[Text]) -> Done {
    let mut problems = Problems::default();
    for kind in kinds.iter().filter(|it| !KINDS.contains(&it.as_str())) {
        problems.unknown("kind of event", kind, KINDS.iter().copied());
    }
    problems.or(())
}
