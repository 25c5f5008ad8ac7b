//! What the page shows of one owner.

use game_attributes::{Bundle, Error, NameKind, Reader};
use serde_json::{Value, json};

use crate::{Graph, Loadout, explanation_json};

/// Every value, and what is attached.
pub(crate) fn sheet(owner: Reader<'_>, loadout: &Loadout) -> Result<Value, Error> {
    let params = |bundle: &Bundle| Value::from_iter(bundle.params().map(|it| json!(it)));
    let own = owner.attachments()?.into_iter();
    let own =
        own.map(|(_, key, it)| json!({ "key": key, "name": it.name(), "params": params(it) }));
    loadout.on(owner, |tried| {
        let row = |(name, value): (&str, f64)| {
            let base = if tried.is_derived(name)? { None } else { Some(tried.base(name)?) };
            Ok(json!({ "name": name, "value": value, "base": base, "is_faulty": !tried.faults(name)?.is_empty() }))
        };
        let added = loadout.attach.iter().map(|it| {
            let bundle = it.make(owner)?;
            let unmet = Value::from_iter(tried.unmet(&bundle)?.iter().map(ToString::to_string));
            Ok(json!({ "params": params(&bundle), "unmet": unmet }))
        });
        Ok(json!({
            "rows": tried.values()?.into_iter().map(row).collect::<Result<Value, Error>>()?,
            "own": Value::from_iter(own),
            "added": added.collect::<Result<Value, Error>>()?,
        }))
    })
}

/// One value: why it is so, its neighbours, and the bases that bear on it.
pub(crate) fn detail(owner: Reader<'_>, attribute: &str) -> Result<Value, Error> {
    let (explanation, graph) = (owner.explain(attribute)?, Graph::of(owner)?);
    let neighbours = |is_upstream| {
        let all = graph.reach(attribute, is_upstream, 1).into_iter().skip(1);
        all.map(|name| Ok(json!({ "name": name, "value": owner.get(name)? })))
            .collect::<Result<Value, Error>>()
    };
    let mut bases = graph.reach(attribute, true, usize::MAX);
    // Its own base is the dullest to plot it against.
    bases.rotate_left(1);
    bases.retain(|name| owner.is_derived(name).is_ok_and(|it| !it));
    let notes = owner.rules().notes_of(NameKind::Attribute, attribute);
    Ok(json!({
        "description": notes.and_then(|it| it.description.as_ref()),
        "explanation": explanation_json(&explanation),
        "inputs": neighbours(true)?,
        "readers": neighbours(false)?,
        "bases": bases,
    }))
}
