//! The value of one volatile node, once its providers have been asked.

use attributes_owner_chain::{Chain, ChainError, Hook, Owner};

use super::Pass;
use super::account::Witness;
use crate::cache::Parts;
use crate::evaluation::Evaluation;
use crate::fault::{Cause, Observer, Part};
use crate::formula::Scope;
use crate::rules::{AttributeRule, LinkId, Term};
use crate::seams::Topic;
use crate::{AttributeSet, Combiner, Error, HostedSet, Stack};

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
    #[inline(always)]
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

    #[inline(always)]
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
            let is_plain = terms.is_empty() && combiner.is_none();
            let quick = is_plain.then(|| parts.stack_quickly(base, steps.scope));
            if let Some(value) = quick.filter(|value| value.is_finite()) {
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
            Err(ref failure) => self.pass.fail_if_hidden(&**failure),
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
        let why = match self.far_end(link)?.map(|owner| self.pass.read(owner, &rule.far_name())) {
            Ok(Ok(value)) => return Some(value),
            Ok(Err(Error::Chain(ChainError::NoOwner(_)))) => return None,
            Ok(Err(why)) | Err(why) => why,
        };
        self.pass.fail_if_hidden(&why);
        let cause = || Cause::Failed(why.to_string());
        witness.fault(rule, Part::Link, || rule.fault(Part::Link, cause(), None));
        None
    }

    /// Where a link leads, if it is bound. One with an inverse holds only while its partner links
    /// back, since a game can copy or replace a set without telling either.
    pub(super) fn far_end(&self, link: LinkId) -> Option<Result<Owner, Error>> {
        let (host, partner) = (self.pass.host, self.set.linked(link)?);
        let Some(inverse) = self.set.inverse_of(link) else { return Some(Ok(partner)) };
        host.record(partner)?;
        Some(match host.state(partner) {
            Ok(Some(HostedSet(set))) if set.linked_by_name(inverse) == Some(self.owner) => {
                Ok(partner)
            }
            Ok(_) => Err(Error::Unpaired { partner, inverse: inverse.to_string() }),
            Err(hidden) => Err(hidden.into()),
        })
    }

    #[inline]
    pub(super) fn topic(&self, rule: &'a AttributeRule) -> Topic<'a> {
        Topic { pass: self.pass, rule, owner: self.owner }
    }
}
