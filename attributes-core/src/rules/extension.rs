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
    /// With each extension that has been made, by the last id before it and by what it adds.
    Authored(Mutex<HashMap<(RulesId, String), Extension>>),
    /// Of these authored rules.
    Extended(Rules),
}

pub(super) struct Extension {
    id: RulesId,
    /// By archetype, for as long as a set uses them.
    rules: HashMap<Option<u32>, Weak<Compiled>>,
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

    /// These rules with one more attribute, for a set of `archetype`.
    pub(crate) fn extended(
        &self,
        archetype: Option<u32>,
        name: &Text,
        definition: AttributeDef,
    ) -> Result<Self, Problems> {
        let Family::Authored(extensions) = &self.authored().0.family else { unreachable!() };
        let mut extensions = extensions.lock().unwrap_or_else(PoisonError::into_inner);
        let last = self.0.defined.last().map_or(self.0.id, |defined| defined.id);
        let key = (last, format!("{name}\0{}", definition.meaning()));
        let known = extensions.get(&key);
        if let Some(rules) = known.and_then(|known| known.rules.get(&archetype)?.upgrade()) {
            return Ok(Self(rules));
        }
        let id = known.map_or_else(RulesId::next, |known| known.id);
        let rules = Arc::new(self.extend(archetype, id, name, definition)?);
        let extension =
            extensions.entry(key).or_insert(Extension { id, rules: HashMap::default() });
        extension.rules.insert(archetype, Arc::downgrade(&rules));
        Ok(Self(rules))
    }

    fn extend(
        &self,
        archetype: Option<u32>,
        id: RulesId,
        name: &Text,
        definition: AttributeDef,
    ) -> Result<Compiled, Problems> {
        let (old, mut problems) = (&*self.0, Problems::default());
        check_name(NameKind::Attribute, name, &mut problems);
        if old.vocabulary.names.index_of(name).is_some() {
            problems.push(Problem::new(
                name.span(),
                format!("the attribute `{name}` is defined already"),
            ));
        }
        // Its formulas are compiled before its name is known, so they can close no cycle.
        let (mut vocabulary, subject) =
            (old.vocabulary.clone(), format_args!("the base of `{name}`"));
        let base = Formula::compile(
            &definition.base,
            subject,
            vocabulary.names(),
            Place::Plain,
            &mut problems,
        );
        vocabulary.add_attribute(id, name, &definition, &mut problems);
        problems.or(())?;
        let node = NodeId::of_attribute(vocabulary.names.add(name, ()));

        let mut defined = old.defined.clone();
        defined.push(Arc::new(Defined { id, name: name.clone(), definition, base }));
        let first = vocabulary.attributes.len() - defined.len();
        let bases =
            (first..).map(NodeId::of_attribute).zip(defined.iter().map(|it| it.base.clone()));
        let parent = self.authored().layer(archetype).clone();
        Ok(Compiled {
            id: old.id,
            version: old.version,
            ranks: old.ranks.with_last(node),
            vocabulary,
            listing: old.listing.iter().copied().chain([node]).collect(),
            root: archetype::extension(parent, bases.collect()),
            archetypes: old.archetypes.clone(),
            bundles: old.bundles.clone(),
            notes: old.notes.clone(),
            own_notes: old.own_notes.clone(),
            defined,
            family: Family::Extended(self.authored().clone()),
        })
    }
}

impl AttributeDef {
    /// Text that two definitions share only if they do the same.
    fn meaning(&self) -> String {
        let Self { base, min, max, round, stacking, on_change, notes } = self;
        let formulas =
            [Some(base), min.as_ref(), max.as_ref()].map(|it| it.map(ToString::to_string));
        format!(
            "{:?}",
            (formulas, round, stacking.as_deref(), on_change.as_deref(), &notes.description)
        )
    }
}
