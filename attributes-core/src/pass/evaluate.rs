//! The value of one volatile node, once its providers have been asked.

use attributes_owner_chain::{ChainError, Hook, Owner};

use super::Pass;
use super::account::Witness;
use crate::cache::Parts;
use crate::evaluation::Evaluation;
use crate::fault::{Cause, Observer, Part};
use crate::formula::Scope;
use crate::rules::{AttributeRule, LinkId, Term};
use crate::seams::Topic;
use crate::{AttributeSet, Combiner, Error, Stack};

/// A set in a pass, and its owner.
#[derive(Clone, Copy)]
pub(super) struct Holder<'a> {
    pub(super) pass: &'a Pass<'a>,
    pub(super) owner: Owner,
    pub(super) set: &'a AttributeSet,
}

/// What a node is at each stage.
pub(super) struct Stages {
    pub(super) base: f64,
    pub(super) stacked: f64,
    pub(super) value: f64,
}

impl<'a> Holder<'a> {
    /// `terms` has what providers gave, and is left empty.
    #[inline]
    pub(super) fn evaluate(
        &self,
        parts: &Parts<'_>,
        scope: &impl Scope,
        terms: &mut Vec<Term>,
        witness: &mut Witness,
    ) -> Stages {
        let Parts { node, rule, .. } = *parts;
        let steps = &mut Evaluation::new(rule, scope, witness);
        let base = parts.base(steps);
        let stacked = match rule.through {
            _ if node.is_base() => base,
            Some(link) => self.follow(link, rule, steps.observer).unwrap_or(base),
            None => self.stack(parts, base, terms, steps),
        };
        terms.clear();
        let value =
            if node.is_base() || !rule.is_bounded() { stacked } else { steps.bound(stacked) };
        Stages { base, stacked, value }
    }

    #[inline]
    fn stack(
        &self,
        parts: &Parts<'_>,
        base: f64,
        terms: &mut Vec<Term>,
        steps: &mut Evaluation<'_, impl Scope, Witness>,
    ) -> f64 {
        let combiner = self.set.combiner(parts.node);
        steps.is_off &= combiner.is_none();
        if steps.observer.itemizes() {
            self.gather_itemized(parts.node, steps, terms);
        } else {
            let line = (terms.is_empty() && combiner.is_none()).then(|| parts.line().apply(base));
            if let Some(value) = line.filter(|value| value.is_finite()) {
                return value;
            }
            parts.gather(steps, terms);
        }
        terms.sort_unstable_by(Term::order);
        if let Some(combiner) = combiner {
            return self.combine(parts.rule, combiner, base, terms, steps.observer);
        }
        steps.observer.audit(|| steps.rule.model.audit(base, terms, steps.scope));
        steps.stack(base, terms)
    }

    fn combine(
        &self,
        rule: &AttributeRule,
        (hook, combiner): (&Hook, &dyn Combiner),
        base: f64,
        terms: &[Term],
        witness: &mut Witness,
    ) -> f64 {
        let (topic, stack) =
            (self.topic(rule), Stack { vocabulary: &self.set.rules().0.vocabulary, terms });
        let result = hook.call(|| combiner.combine(topic.query(), base + 0.0, stack));
        match result {
            Ok(value) if value.is_finite() => return value,
            Ok(value) => hook.report(&format_args!("it gave {value} for `{}`", rule.name)),
            Err(_) => {}
        }
        let cause = || {
            result.map_or_else(
                |why| Cause::Failed(format!("`{}`: {why}", hook.key())),
                Cause::NotFinite,
            )
        };
        witness.fault(rule, Part::Combiner, || rule.fault(Part::Combiner, cause(), None));
        base
    }

    /// What a link gives, unless it leads to nobody.
    fn follow(&self, link: LinkId, rule: &AttributeRule, witness: &mut Witness) -> Option<f64> {
        match self.pass.read(self.set.linked(link)?, &rule.far_name()) {
            Ok(value) => return Some(value),
            Err(Error::Chain(ChainError::NoOwner(_))) => {}
            Err(why) => witness.fault(rule, Part::Link, || {
                rule.fault(Part::Link, Cause::Failed(why.to_string()), None)
            }),
        }
        None
    }

    #[inline]
    pub(super) fn topic(&self, rule: &'a AttributeRule) -> Topic<'a> {
        Topic { pass: self.pass, rule, owner: self.owner }
    }
}
