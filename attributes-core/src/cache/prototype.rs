//! An owner of an archetype as it is spawned, shared by all of them.

use std::sync::Arc;

use super::Cache;
use super::plan::{self, Plan};
use crate::fault::{Fault, Observer, Part};
use crate::node::{NodeId, PAGE};
use crate::rules::{AttributeRule, Compiled, Layer};

/// Which bases are nodes that formulas can read. Each one makes some writes dearer.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    /// Those that `base_of` names somewhere in the rules.
    BasesOfTheRules,
    /// All, for a set with a bundle from outside the rules that reads another.
    EveryBase,
}

impl Reach {
    pub(crate) const COUNT: usize = 2;
}

pub(crate) struct Prototype {
    pub(super) plan: Plan,
    pub(super) reach: Reach,
    /// Of every node, by page. A stored base is here even if no formula reads it.
    pub(super) values: Box<[[f64; PAGE]]>,
    /// The values that have something to log. A new set has them dirty, so that the log hears of
    /// those that a game reads, and not of a default that it replaces first.
    pub(super) troubled: Box<[NodeId]>,
}

impl Prototype {
    pub(crate) fn of<'a>(layer: &'a Layer, rules: &Compiled, reach: Reach) -> &'a Arc<Self> {
        layer.prototypes[reach as usize].get_or_init(|| Arc::new(Self::build(layer, rules, reach)))
    }

    fn build(layer: &Layer, rules: &Compiled, reach: Reach) -> Self {
        let plan = plan::build(layer, rules, reach);
        let mut values: Box<[_]> = vec![[0.0; PAGE]; plan.len()].into();
        for node in rules.vocabulary.nodes().map(NodeId::base) {
            values[node.page()][node.offset()] = layer.base(node).as_number().unwrap_or(0.0);
        }

        let seed =
            Self { plan: plan.clone(), reach, values: values.clone(), troubled: Box::default() };
        let mut cache = Cache::new(Arc::new(seed));
        let mut troubled = Troubled(Vec::new());
        cache.invalidate_all();
        for (index, page) in cache.pages.iter().enumerate() {
            let Some(page) = page else { continue };
            cache.refresh(cache.wired(index), page, &mut troubled);
            cache
                .wired(index)
                .nodes()
                .for_each(|it| values[index][it.offset()] = page.values.get(it));
        }
        troubled.0.dedup();
        Self { plan, reach, values, troubled: troubled.0.into() }
    }

    #[inline]
    pub(super) fn value(&self, node: NodeId) -> f64 {
        self.values[node.page()][node.offset()]
    }

    #[inline]
    pub(super) fn default_base(&self, node: NodeId) -> f64 {
        self.value(node.base())
    }
}

struct Troubled(Vec<NodeId>);

impl Observer for Troubled {
    fn fault(&mut self, rule: &AttributeRule, _: Part, _: impl FnOnce() -> Fault) {
        self.0.push(rule.handle.node);
    }

    fn ignored(&mut self, rule: &AttributeRule) {
        self.0.push(rule.handle.node);
    }
}
