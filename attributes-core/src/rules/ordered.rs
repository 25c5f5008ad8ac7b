//! Definitions that build on others of their kind: archetypes that extend, bundles that include.

use attributes_document::{Problem, Problems, Text};

use super::vocabulary::distinct;
use crate::catalog::Catalog;
use crate::{Cycle, NameKind, graph};

/// Compiles each definition after those that it `mentions`, which `compile` can look up. One that
/// is unknown, or on a cycle, is a problem and is not found. `relation` says what a cycle is of.
pub(super) fn compile_in_order<'a, T, U: Clone, M: Iterator<Item = &'a Text>>(
    (kind, relation): (NameKind, &str),
    definitions: &'a [(Text, T)],
    mentions: impl Fn(&'a T) -> M,
    problems: &mut Problems,
    mut compile: impl FnMut(&Text, &T, &dyn Fn(&Text) -> Option<U>, &mut Problems) -> U,
) -> Catalog<U> {
    let definitions = distinct(kind, definitions, problems);
    let mut indices = Catalog::new(kind);
    definitions.iter().for_each(|(name, _)| _ = indices.add(name, indices.len()));
    let mentioned = definitions.iter().map(|(_, definition)| {
        Vec::from_iter(mentions(definition).filter_map(|name| indices.resolve(name, problems)))
    });
    let mentioned = Vec::from_iter(mentioned);
    for ring in graph::cycles(0..mentioned.len(), |index| mentioned[index].iter().copied()) {
        let cycle = Cycle(ring.iter().map(|&index| indices.name(index).into()).collect());
        let next = indices.name(ring[1 % ring.len()]);
        let mention = mentions(&definitions[ring[0]].1).find(|name| name.as_str() == next);
        let message = format!("{kind}s {relation} each other in a cycle: {cycle}");
        problems.push(Problem::new(mention.and_then(Text::span), message));
    }

    let mut compiled = vec![None; definitions.len()];
    for index in graph::inputs_first(&mentioned) {
        let ((name, definition), known_problems) = (definitions[index], problems.len());
        let find = |name: &Text| compiled[indices.index_of(name)?].clone();
        compiled[index] = Some(compile(name, definition, &find, problems));
        problems.locate_since(known_problems, || format!("in the {kind} `{name}`"));
    }
    indices.map(|_, &index| compiled[index].take().expect("each was compiled"))
}
