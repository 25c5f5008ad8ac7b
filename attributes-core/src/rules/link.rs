//! Links to other owners.
//!
//! Each attribute that a link can read becomes one more attribute of the rules, such as
//! `wielder.strength`, whose base is its unbound value. So a set with no link bound is cached like
//! any other, and a formula needs no step of its own for a link.

use std::sync::Arc;

use attributes_document::{Problem, Problems, Text};

use super::vocabulary::{check_name, distinct};
use crate::catalog::Catalog;
use crate::node::NodeId;
use crate::{AttributeDef, LinkDef, NameKind};

/// A link's index among those of its rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LinkId(pub(crate) usize);

#[derive(Clone)]
pub(crate) struct Link {
    pub(crate) inverse: Option<Arc<str>>,
    /// The attributes that stand for what it reads.
    pub(crate) nodes: Box<[NodeId]>,
}

/// The attributes that stand for what `links` read.
pub(super) fn attributes(
    links: &[&(Text, LinkDef)],
    problems: &mut Problems,
) -> Vec<(Text, AttributeDef)> {
    let mut attributes = Vec::new();
    for (link, definition) in links {
        check_name(NameKind::Link, link, problems);
        for (name, unbound) in distinct(NameKind::Attribute, &definition.unbound, problems) {
            let name = Text::new(format!("{link}.{name}"), name.span().cloned());
            attributes.push((name, AttributeDef::new(unbound.clone()).stacking("none")));
        }
    }
    attributes
}

pub(super) fn compile(
    links: &[&(Text, LinkDef)],
    names: &Catalog<()>,
    problems: &mut Problems,
) -> Catalog<Link> {
    let mut indices = Catalog::new(NameKind::Link);
    links.iter().for_each(|(name, _)| _ = indices.add(name, indices.len()));
    let mut inverses = vec![None; links.len()];
    for (index, (name, link)) in links.iter().enumerate() {
        let Some(inverse) = &link.inverse else { continue };
        let Some(other) = indices.resolve(inverse, problems) else { continue };
        let pairs = [(index, other), (other, index)];
        if !pairs.into_iter().all(|(a, b)| *inverses[a].get_or_insert(b) == b) {
            let message = format!("`{name}` and `{inverse}` cannot be inverses: one has another");
            problems.push(Problem::new(inverse.span(), message));
        }
    }
    indices.map(|name, &index| {
        let nodes = links[index].1.unbound.iter().filter_map(|(attribute, _)| {
            names.resolve(attribute, problems);
            names.index_of(&format!("{name}.{attribute}")).map(NodeId::of_attribute)
        });
        Link { inverse: inverses[index].map(|it| indices.name(it).into()), nodes: nodes.collect() }
    })
}
