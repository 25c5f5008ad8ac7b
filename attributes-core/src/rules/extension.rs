//! Attributes that one set defines at run time.
//!
//! Such a set moves to rules of its own: the authored ones, with more attributes at the end. Nodes
//! keep their places, so its state and every handle stay valid, and the new attribute is cached,
//! modified and explained like any other. Sets that define the same things share those rules.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use attributes_document::{Problem, Problems, Text};
use foldhash::HashMap;

use super::archetype::{self, Layer};
use super::vocabulary::check_name;
use super::{Compiled, Rules, RulesId};
use crate::formula::{Formula, Place};
use crate::node::NodeId;
use crate::{AttributeDef, NameKind};

/// An attribute that was defined at run time.
pub(crate) struct Defined {
    /// That of its handles. It stands for this definition and for all before it.
    pub(crate) id: RulesId,
    pub(crate) name: Text,
    pub(crate) definition: AttributeDef,
    base: Formula,
}

pub(super) enum Family {
    Authored(Mutex<Extensions>),
    /// Of these authored rules.
    Extended(Rules),
}

#[derive(Default)]
pub(super) struct Extensions {
    /// By the id before it and by what it adds. An id is kept for good, so that handles outlast a
    /// restore.
    ids: HashMap<(RulesId, String), RulesId>,
    /// By their last id and by archetype, for as long as a set uses them.
    rules: HashMap<(RulesId, Option<u32>), Weak<Compiled>>,
}

impl Rules {
    /// These rules without what was defined at run time.
    pub(crate) fn authored(&self) -> &Self {
        if let Family::Extended(authored) = &self.0.family { authored } else { self }
    }

    /// The layer that a set of `archetype` follows. Extended rules have only that one.
    pub(crate) fn layer(&self, archetype: Option<u32>) -> &Arc<Layer> {
        match archetype.filter(|_| self.0.defined.is_empty()) {
            Some(index) => &self.0.archetypes[index as usize],
            None => &self.0.root,
        }
    }

    /// Whether a handle with this id means here what it meant where it was made.
    #[inline]
    pub(crate) fn accepts(&self, id: RulesId) -> bool {
        id == self.0.id || self.0.defined.iter().any(|defined| defined.id == id)
    }

    /// These rules with more attributes, for a set of `archetype`.
    pub(crate) fn extended(
        &self,
        archetype: Option<u32>,
        definitions: &[(Text, AttributeDef)],
    ) -> Result<Self, Problems> {
        let Family::Authored(extensions) = &self.authored().0.family else { unreachable!() };
        let mut extensions = extensions.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut id, mut ids) = (self.0.defined.last().map_or(self.0.id, |it| it.id), Vec::new());
        for (name, definition) in definitions {
            let key = (id, format!("{name}\0{}", definition.meaning()));
            id = *extensions.ids.entry(key).or_insert_with(RulesId::next);
            ids.push(id);
        }
        let shared = extensions.rules.entry((id, archetype)).or_default();
        let rules = match shared.upgrade() {
            Some(rules) => rules,
            None => Arc::new(self.extend(archetype, ids.into_iter().zip(definitions))?),
        };
        *shared = Arc::downgrade(&rules);
        Ok(Self(rules))
    }

    fn extend<'a>(
        &self,
        archetype: Option<u32>,
        definitions: impl Iterator<Item = (RulesId, &'a (Text, AttributeDef))>,
    ) -> Result<Compiled, Problems> {
        let old = &*self.0;
        let (mut vocabulary, mut defined) = (old.vocabulary.clone(), old.defined.clone());
        for (id, (name, definition)) in definitions {
            let mut problems = Problems::default();
            check_name(NameKind::Attribute, name, &mut problems);
            if vocabulary.names.index_of(name).is_some() {
                problems.push(Problem::new(
                    name.span(),
                    format!("the attribute `{name}` is defined already"),
                ));
            }
            // Its formulas are compiled before its name is known, so they can close no cycle.
            let subject = format_args!("the base of `{name}`");
            let base = Formula::compile(
                &definition.base,
                subject,
                vocabulary.names(),
                Place::Plain,
                &mut problems,
            );
            vocabulary.add_attribute(id, name, definition, &mut problems);
            problems.or(())?;
            vocabulary.names.add(name, ());
            defined.push(Arc::new(Defined {
                id,
                name: name.clone(),
                definition: definition.clone(),
                base,
            }));
        }

        let added = (old.vocabulary.attributes.len()..vocabulary.attributes.len())
            .map(NodeId::of_attribute);
        let first = vocabulary.attributes.len() - defined.len();
        let bases =
            (first..).map(NodeId::of_attribute).zip(defined.iter().map(|it| it.base.clone()));
        let parent = self.authored().layer(archetype).clone();
        Ok(Compiled {
            id: old.id,
            version: old.version,
            ranks: old.ranks.with_last(added.clone()),
            vocabulary,
            listing: old.listing.iter().copied().chain(added).collect(),
            root: archetype::extension(parent, bases.collect()),
            archetypes: old.archetypes.clone(),
            bundles: old.bundles.clone(),
            listed_bundles: old.listed_bundles,
            notes: old.notes.clone(),
            own_notes: old.own_notes.clone(),
            defined,
            heritage: old.heritage.clone(),
            family: Family::Extended(self.authored().clone()),
        })
    }
}

impl AttributeDef {
    /// Text that two definitions share only if they do the same.
    fn meaning(&self) -> String {
        let Self { base, min, max, round, stacking, on_change, visibility, notes } = self;
        let formulas =
            [Some(base), min.as_ref(), max.as_ref()].map(|it| it.map(ToString::to_string));
        format!(
            "{:?}",
            (
                formulas,
                round,
                stacking.as_deref(),
                on_change.as_deref(),
                visibility,
                &notes.description
            )
        )
    }
}
