//! Whether a part of the rules has been edited.

use attributes_core::{Node, Problems};
use attributes_document::{FromNode, Value};

/// Whether two values mean the same, however they are spelt and described.
pub(super) fn is_same(a: Option<&Node>, b: Option<&Node>) -> bool {
    let (Some(a), Some(b)) = (a.map(bare), b.map(bare)) else { return a.is_none() && b.is_none() };
    let number = |it| f64::from_node(it, &mut Problems::default());
    match (a.value(), b.value()) {
        (Value::Table(_), Value::Table(_)) => {
            let mut keys = a.children().into_iter().chain(b.children());
            keys.all(|(key, _)| is_same(meant(a, &key), meant(b, &key)))
        }
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(Some(a), Some(b)))
        }
        (Value::Bool(a), Value::Bool(b)) => a == b,
        _ if number(a).is_some() => number(a) == number(b),
        (Value::String(a) | Value::Date(a), Value::String(b) | Value::Date(b)) => {
            a.split_whitespace().flat_map(str::chars).eq(b.split_whitespace().flat_map(str::chars))
        }
        _ => false,
    }
}

/// The entry `key`, unless it changes nothing.
fn meant<'a>(table: &'a Node, key: &str) -> Option<&'a Node> {
    let is_flat =
        |it: &Node| matches!(it.value(), Value::String(tag) if key == "tag" && tag == "flat");
    table.get(key).filter(|it| key != "description" && !is_flat(it))
}

/// An attribute that has only a base may be written as that.
fn bare(node: &Node) -> &Node {
    let has_only_that =
        || node.children().iter().all(|(key, _)| key == "base" || key == "description");
    node.get("base")
        .filter(|it| !matches!(it.value(), Value::Table(_)) && has_only_that())
        .unwrap_or(node)
}
