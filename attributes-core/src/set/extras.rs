//! What few sets have: links, combiners from code, and attributes of their own.

use std::collections::BTreeMap;
use std::sync::Arc;

use attributes_document::Text;
use attributes_owner_chain::{Hook, Owner};

use super::AttributeSet;
use crate::cache::{Prototype, Reach};
use crate::node::NodeId;
use crate::rules::{LinkId, RulesId};
use crate::{Attribute, AttributeDef, Combiner, Error, ToAttribute};

#[derive(Clone, Default)]
pub(super) struct Extras {
    links: BTreeMap<LinkId, Owner>,
    pub(super) combiners: BTreeMap<NodeId, Hook>,
}

impl AttributeSet {
    /// Defines an attribute that this set alone has. It can read the others, and take modifiers.
    /// From then on [`rules`](Self::rules) has it too, and every handle still works.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], as it would be in a file, or if the name is taken.
    pub fn define(
        &mut self,
        name: impl Into<Text>,
        attribute: impl Into<AttributeDef>,
    ) -> Result<Attribute, Error> {
        let (name, mut definition) = (name.into(), attribute.into());
        // A number is this set's base, and no part of the rules that it shares with others.
        let base = definition.take_number();
        self.define_all(&[(name.clone(), definition)])?;
        let attribute = self.rules.attribute(&name)?;
        base.map_or(Ok(()), |base| self.set_base(attribute, base))?;
        Ok(attribute)
    }

    pub(super) fn define_all(&mut self, definitions: &[(Text, AttributeDef)]) -> Result<(), Error> {
        self.rules = self.rules.extended(self.archetype, definitions)?;
        let (layer, rules) = (self.rules.layer(self.archetype), &self.rules.0);
        let mut inputs = layer.bases.keys().flat_map(|&node| layer.inputs(node, &rules.vocabulary));
        let reach = if inputs.any(NodeId::is_base) { Reach::EveryBase } else { self.cache.reach() };
        self.cache.widen(Prototype::of(layer, rules, reach).clone());
        Ok(())
    }

    /// Puts a [`Combiner`] in the place of an attribute's stacking model. `None` brings the model
    /// back.
    ///
    /// # Errors
    ///
    /// [`Error::NotACombiner`], and those of [`get`](Self::get).
    pub fn set_combiner(
        &mut self,
        attribute: impl ToAttribute,
        combiner: impl Into<Option<Hook>>,
    ) -> Result<(), Error> {
        let node = self.node(attribute)?;
        match combiner.into() {
            Some(_) if self.cache.rule(node).through.is_some() => {
                return Err(Error::Derived { attribute: self.cache.rule(node).name.to_string() });
            }
            Some(hook) if hook.code::<dyn Combiner>().is_none() => {
                return Err(Error::NotACombiner(hook.key().into()));
            }
            Some(hook) => self.change_extras(|extras| extras.combiners.insert(node, hook)),
            None => self.change_extras(|extras| extras.combiners.remove(&node)),
        };
        Ok(())
    }

    #[inline]
    pub(crate) fn combiner(&self, node: NodeId) -> Option<(&Hook, &dyn Combiner)> {
        let hook = self.extras.as_ref()?.combiners.get(&node)?;
        Some((hook, hook.code()?))
    }

    pub(crate) fn link_id(&self, name: &str) -> Result<LinkId, Error> {
        self.rules.0.vocabulary.links.find(name).map(LinkId)
    }

    pub(crate) fn linked(&self, link: LinkId) -> Option<Owner> {
        self.extras.as_ref()?.links.get(&link).copied()
    }

    pub(crate) fn linked_by_name(&self, name: &str) -> Option<Owner> {
        self.linked(LinkId(self.rules.0.vocabulary.links.index_of(name)?))
    }

    pub(crate) fn inverse_of(&self, link: LinkId) -> Option<&Arc<str>> {
        self.rules.0.vocabulary.links[link.0].inverse.as_ref()
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = (&str, Owner)> {
        let links = self.extras.iter().flat_map(|extras| &extras.links);
        links.map(|(link, &owner)| (self.rules.0.vocabulary.links.name(link.0), owner))
    }

    /// Points one link, whatever its inverse says, and gives where it led before.
    pub(super) fn bind(&mut self, link: LinkId, target: Option<Owner>) -> Option<Owner> {
        self.change_extras(|extras| match target {
            Some(target) => extras.links.insert(link, target),
            None => extras.links.remove(&link),
        })
    }

    /// The nodes whose value the cache cannot know: those with a combiner, and those of bound links.
    #[inline]
    pub(crate) fn extra_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.extras.iter().flat_map(|extras| {
            let linked =
                extras.links.keys().flat_map(|link| &self.rules.0.vocabulary.links[link.0].nodes);
            extras.combiners.keys().chain(linked).copied()
        })
    }

    fn change_extras<T>(&mut self, change: impl FnOnce(&mut Extras) -> T) -> T {
        let result = change(self.extras.get_or_insert_default());
        self.cached = if self.extra_nodes().next().is_some() { RulesId::NONE } else { self.id };
        result
    }
}
