//! Archetypes, as layers over what every owner has.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use attributes_document::{Problem, Problems, Text};

use super::modifier::Modifier;
use super::ordered::compile_in_order;
use super::vocabulary::{Vocabulary, distinct};
use crate::cache::{Prototype, Reach};
use crate::catalog::Catalog;
use crate::formula::{Formula, Place};
use crate::node::NodeId;
use crate::{ArchetypeDef, FormulaDef, ModifierDef, NameKind};

/// How many archetypes one may extend, directly or not.
const MAX_ANCESTORS: usize = 64;

/// What one archetype changes, or, at the root, what every owner starts from.
pub(crate) struct Layer {
    pub(crate) name: Option<Arc<str>>,
    pub(crate) parent: Option<Arc<Layer>>,
    pub(crate) bases: BTreeMap<NodeId, Formula>,
    /// By target.
    pub(crate) modifiers: Box<[Modifier]>,
    /// By [`Reach`]. Each is built when it is first needed.
    pub(crate) prototypes: [OnceLock<Arc<Prototype>>; Reach::COUNT],
}

impl Layer {
    pub(super) fn compile<'a>(
        name: Option<&str>,
        parent: Option<Arc<Layer>>,
        bases: impl IntoIterator<Item = (&'a Text, &'a FormulaDef)>,
        modifiers: &[ModifierDef],
        vocabulary: &Vocabulary,
        problems: &mut Problems,
    ) -> Arc<Self> {
        let bases = bases.into_iter().filter_map(|(name, base)| {
            let subject = format_args!("the base of `{name}`");
            let base = Formula::compile(base, subject, vocabulary.names(), Place::Plain, problems);
            Some((NodeId::of_attribute(vocabulary.names.resolve(name, problems)?), base))
        });
        let bases = bases.collect();
        let no_params = Catalog::new(NameKind::Parameter);
        for captured in modifiers.iter().filter(|modifier| modifier.is_captured) {
            let message =
                "only a bundle's modifier can be captured, since no other is ever attached";
            problems.push(Problem::new(captured.attribute.span(), message));
        }
        let modifiers =
            modifiers.iter().filter_map(|it| vocabulary.modifier(it, &no_params, problems));
        let mut modifiers = Vec::from_iter(modifiers);
        modifiers.sort_by_key(|modifier| modifier.target);
        let (name, modifiers) = (name.map(Arc::from), modifiers.into());
        Arc::new(Self { name, parent, bases, modifiers, prototypes: Default::default() })
    }

    /// This layer and those under it, down to the root.
    pub(crate) fn lineage(&self) -> impl Iterator<Item = &Layer> {
        std::iter::successors(Some(self), |layer| layer.parent.as_deref())
    }

    pub(crate) fn base(&self, node: NodeId) -> &Formula {
        match (self.bases.get(&node.value()), &self.parent) {
            (None, Some(parent)) => parent.base(node),
            (base, _) => base.expect("the root has a base for every attribute"),
        }
    }

    /// The modifiers of `node` in this layer alone.
    pub(crate) fn own_modifiers(&self, node: NodeId) -> &[Modifier] {
        let start = self.modifiers.partition_point(|modifier| modifier.target < node);
        let rest = &self.modifiers[start..];
        &rest[..rest.partition_point(|modifier| modifier.target == node)]
    }

    pub(crate) fn modifiers(&self, node: NodeId) -> impl Iterator<Item = &Modifier> {
        self.lineage().flat_map(move |layer| layer.own_modifiers(node))
    }

    /// Every formula that goes into `node`, for an owner of this archetype with nothing attached.
    pub(crate) fn formulas<'a>(
        &'a self,
        node: NodeId,
        vocabulary: &'a Vocabulary,
    ) -> impl Iterator<Item = &'a Formula> {
        let rule = (!node.is_base()).then(|| vocabulary.rule(node).formulas());
        let modifiers = self.modifiers(node).flat_map(Modifier::formulas);
        std::iter::once(self.base(node)).chain(modifiers).chain(rule.into_iter().flatten())
    }

    pub(crate) fn inputs<'a>(
        &'a self,
        node: NodeId,
        vocabulary: &'a Vocabulary,
    ) -> impl Iterator<Item = NodeId> {
        self.formulas(node, vocabulary).flat_map(|formula| formula.inputs.iter().copied())
    }

    /// Each node that this layer alone makes read another, and that other.
    pub(super) fn own_edges(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        let bases = self.bases.iter().flat_map(|(&node, base)| {
            base.inputs.iter().flat_map(move |&input| [(node, input), (node.base(), input)])
        });
        bases.chain(self.modifiers.iter().flat_map(Modifier::edges))
    }

    /// The pages of values for which it does more than give other numbers to stored bases.
    pub(crate) fn reshaped_pages(
        &self,
        parent: &Layer,
        vocabulary: &Vocabulary,
    ) -> BTreeSet<usize> {
        let is_number = |base: &Formula| base.as_number().is_some();
        let bases = self.bases.iter().filter(|&(&node, base)| {
            // What an unbound link gives is never stored, number or not.
            !is_number(base)
                || !is_number(parent.base(node))
                || vocabulary.rule(node).through.is_some()
        });
        let nodes = bases.map(|(&node, _)| node).chain(self.modifiers.iter().map(|it| it.target));
        nodes.map(NodeId::page).collect()
    }
}

/// A layer that gives `bases` to attributes that `parent` does not have.
pub(super) fn extension(parent: Arc<Layer>, bases: BTreeMap<NodeId, Formula>) -> Arc<Layer> {
    let (name, modifiers, prototypes) = (parent.name.clone(), Box::default(), Default::default());
    Arc::new(Layer { name, parent: Some(parent), bases, modifiers, prototypes })
}

/// The root, and then each archetype.
pub(super) fn layers<'a>(
    root: &'a Layer,
    archetypes: &'a Catalog<Arc<Layer>>,
) -> impl Iterator<Item = &'a Layer> {
    std::iter::once(root).chain(archetypes.items().map(|layer| &**layer))
}

/// Compiles the archetypes, each after the one that it extends.
pub(super) fn compile_all(
    definitions: &[(Text, ArchetypeDef)],
    root: &Arc<Layer>,
    vocabulary: &Vocabulary,
    problems: &mut Problems,
) -> Catalog<Arc<Layer>> {
    let kind = (NameKind::Archetype, "extend");
    compile_in_order(
        kind,
        definitions,
        |it| it.extends.iter(),
        problems,
        |name, archetype, find, problems| {
            let extends = archetype.extends.as_ref();
            let mut parent: Arc<Layer> = extends.and_then(find).unwrap_or_else(|| root.clone());
            if parent.lineage().count() > MAX_ANCESTORS + 1 {
                let message = format!("`extends` goes deeper than the limit of {MAX_ANCESTORS}");
                problems.push(Problem::new(extends.and_then(Text::span), message));
                parent = root.clone();
            }
            let bases = distinct(NameKind::Attribute, &archetype.bases, problems);
            let bases = bases.into_iter().map(|(name, base)| (name, base));
            Layer::compile(
                Some(name),
                Some(parent),
                bases,
                &archetype.modifiers,
                vocabulary,
                problems,
            )
        },
    )
}
