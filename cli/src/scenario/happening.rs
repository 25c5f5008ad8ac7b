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

/// An inbox that gets each event as a table of `owner`, `at`, `kind`, and the fields of that kind.
pub(super) fn subscribe(registry: &mut Registry) -> Inbox<Value> {
    let inbox = Inbox::new();
    registry.subscribers_mut().add(listener::<HealthEvent>(inbox.clone()));
    registry.subscribers_mut().add(listener::<StatusEvent>(inbox.clone()));
    registry.subscribers_mut().add(listener::<CraftingEvent>(inbox.clone()));
    inbox
}

fn listener<E: Serialize + 'static>(inbox: Inbox<Value>) -> Hook {
    Hook::handler("happenings", move |event: &E, _, _| {
        let Value::Object(mut event) = json!(event) else { return Ok(()) };
        let change = flatten(event.remove("change").unwrap_or_default());
        event.extend(change);
        inbox.push(event.into());
        Ok(())
    })
}

/// A variant of an enum as a table of its `kind` and its fields.
pub(super) fn flatten(variant: Value) -> Map<String, Value> {
    let (kind, fields) = match variant {
        Value::Object(it) => {
            it.into_iter().next().map(|it| (it.0.into(), it.1)).unwrap_or_default()
        }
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
