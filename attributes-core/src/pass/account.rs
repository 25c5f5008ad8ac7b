//! Writes down what a pass does, when faults or an explanation are asked for.

use super::Pass;
use super::evaluate::{Holder, Stages};
use super::provide::Provider;
use crate::evaluation::Evaluation;
use crate::fault::{Log, Observer, Part};
use crate::formula::Scope;
use crate::node::NodeId;
use crate::read::NOBODY;
use crate::rules::{AttributeRule, Modifier, Outcome, Term, Vocabulary};
use crate::{Contribution, Explained, Explanation, Fault, Origin, Verdict};

/// How much a pass is to find out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    Value,
    /// The faults of this node of the first set.
    Faults(NodeId),
    Everything,
}

/// The observer of one evaluation in a pass.
pub(super) struct Witness(Option<Box<Notes>>);

struct Notes {
    itemizes: bool,
    explained: Explained,
    /// Each term that went to the model, and the index of its contribution.
    terms: Vec<(Term, usize)>,
}

impl Witness {
    #[inline]
    pub(super) fn new(detail: Detail) -> Self {
        let itemizes = detail == Detail::Everything;
        let notes =
            || Box::new(Notes { itemizes, explained: Explained::default(), terms: Vec::new() });
        Self((detail != Detail::Value).then(notes))
    }

    /// Whether it wants to hear of each modifier.
    #[inline]
    pub(super) fn itemizes(&self) -> bool {
        self.0.as_ref().is_some_and(|notes| notes.itemizes)
    }

    fn item(&mut self, contribution: Contribution, term: Option<Term>) {
        let Some(notes) = &mut self.0 else { return };
        notes.terms.extend(term.map(|term| (term, notes.explained.modifiers.len())));
        notes.explained.modifiers.push(contribution);
    }

    pub(super) fn provided(
        &mut self,
        provider: &Provider<'_>,
        terms: &[Term],
        verdict: Verdict,
        faulty: &[(String, f64)],
        vocabulary: &Vocabulary,
    ) {
        if !self.itemizes() {
            return;
        }
        let origin =
            || Origin::Provider { key: provider.hook.key().into(), holder: provider.holder };
        for &term in terms {
            let tag = vocabulary.tags.name(term.tag.id());
            let contribution = Contribution::new(origin(), tag, Some(term.value), verdict);
            self.item(contribution, (verdict == Verdict::Counted).then_some(term));
        }
        for (tag, value) in faulty {
            let value = Some(*value).filter(|value| value.is_finite());
            self.item(Contribution::new(origin(), tag, value, Verdict::Faulty), None);
        }
    }

    /// `verdicts` gives one for each term, in the order of [`Term::order`].
    #[inline]
    pub(super) fn audit(&mut self, verdicts: impl FnOnce() -> Vec<Verdict>) {
        let Some(notes) = self.0.as_mut().filter(|notes| notes.itemizes) else { return };
        notes.terms.sort_by(|(a, _), (b, _)| a.order(b));
        for (&(_, index), verdict) in notes.terms.iter().zip(verdicts()) {
            notes.explained.modifiers[index].verdict = verdict;
        }
    }
}

impl Observer for Witness {
    fn fault(&mut self, rule: &AttributeRule, part: Part, describe: impl FnOnce() -> Fault) {
        let Some(notes) = &mut self.0 else { return Log.fault(rule, part, describe) };
        let fault = describe();
        Log.fault(rule, part, || fault.clone());
        notes.explained.faults.push(fault);
    }

    fn ignored(&mut self, rule: &AttributeRule) {
        Log.ignored(rule);
    }

    fn bounded(&mut self, part: Part, bound: f64) {
        self.0.iter_mut().for_each(|notes| notes.explained.bound = Some((part, bound + 0.0)));
    }
}

impl Holder<'_> {
    /// Gathers the terms of `node` from each modifier in turn. The cache has the same terms, but
    /// not where they came from.
    pub(super) fn gather_itemized(
        &self,
        node: NodeId,
        steps: &mut Evaluation<'_, impl Scope, Witness>,
        terms: &mut Vec<Term>,
    ) {
        let mut run = |origin: Origin, modifier: &Modifier, params: &[f64]| {
            let (term, verdict) = match steps.modifier(modifier, params, terms) {
                Outcome::Present(term) => (Some(term), Verdict::Counted),
                Outcome::ConditionFalse => (None, Verdict::ConditionFalse),
                Outcome::LabelsUnmet => (None, Verdict::LabelsUnmet),
                Outcome::Ignored => (None, Verdict::Unread),
                Outcome::Faulty(..) => (None, Verdict::Faulty),
            };
            let tag = self.set.rules().0.vocabulary.tags.name(modifier.tag.id());
            let contribution = Contribution {
                formula: modifier.value.text.as_deref().map(String::from),
                condition: modifier
                    .when
                    .as_ref()
                    .and_then(|when| when.text.as_deref())
                    .map(String::from),
                description: modifier.description.as_deref().map(String::from),
                span: modifier.value.span.clone(),
                ..Contribution::new(origin, tag, term.map(|term| term.value), verdict)
            };
            steps.observer.item(contribution, term);
        };
        for layer in Vec::from_iter(self.set.layer().lineage()).into_iter().rev() {
            let origin = || {
                layer
                    .name
                    .as_ref()
                    .map_or(Origin::Rules, |name| Origin::Archetype(name.to_string()))
            };
            layer.own_modifiers(node).iter().for_each(|modifier| run(origin(), modifier, &[]));
        }
        for (_, key, bundle) in self.set.attachments() {
            for modifier in bundle.0.rule.contents.modifiers.iter().filter(|it| it.target == node) {
                let included =
                    modifier.written_in.as_deref().filter(|&name| Some(name) != bundle.name());
                let [name, key, included] =
                    [bundle.name(), key, included].map(|it| it.map(String::from));
                run(Origin::Bundle { name, key, included }, modifier, &bundle.0.params);
            }
        }
    }

    #[inline]
    pub(super) fn write_down(&self, visit: u32, stages: &Stages, witness: Witness) {
        if let Some(notes) = witness.0 {
            self.complete(visit, stages, notes.explained);
        }
    }

    fn complete(&self, visit: u32, stages: &Stages, mut noted: Explained) {
        let memo = &mut *self.pass.memo.borrow_mut();
        let (node, entry) =
            (memo.visits[visit as usize].key.node, &mut memo.account[visit as usize]);
        let (rule, base_formula) = (self.set.cache.rule(node), self.set.layer().base(node));
        let is_derived = self.set.cache.is_derived(node.value());
        let [base, stacked, value] =
            [stages.base, stages.stacked, stages.value].map(|number| number + 0.0);
        let has_fault = |parts: &[Part]| noted.faults.iter().any(|it| parts.contains(&it.part));
        if has_fault(&[Part::Inputs]) {
            // What they came to while the cycle was still open means nothing.
            let unsettled = std::mem::take(&mut entry.modifiers).into_iter();
            noted.modifiers.extend(unsettled.map(|it| Contribution {
                value: None,
                verdict: Verdict::BaseServed,
                ..it
            }));
        } else if has_fault(&[Part::Model, Part::Combiner]) {
            let counted = noted.modifiers.iter_mut().filter(|it| it.verdict == Verdict::Counted);
            counted.for_each(|it| it.verdict = Verdict::BaseServed);
        }
        *entry = Explained {
            owner: Some(self.owner).filter(|&owner| owner != NOBODY),
            attribute: self.set.rules().0.vocabulary.spell(node),
            value,
            base,
            formula: base_formula.text.as_deref().filter(|_| is_derived).map(String::from),
            is_set: self.set.cache.is_written(node.value()),
            span: base_formula.span.clone(),
            bound_span: noted.bound.and_then(|(part, _)| {
                if part == Part::Min { &rule.min } else { &rule.max }.as_ref()?.span.clone()
            }),
            model: self.set.combiner(node).map_or(&*rule.model.name, |(hook, _)| hook.key()).into(),
            stacked,
            round: rule.round.filter(|_| !node.is_base()),
            inputs: std::mem::take(&mut entry.inputs),
            ..noted
        };
    }
}

impl Pass<'_> {
    /// What was written down of the first node that was read, and of all that went into it.
    pub(crate) fn explanation(&self) -> Explanation {
        Explanation::of_first(std::mem::take(&mut self.memo.borrow_mut().account))
    }

    /// The faults of the first node that was read.
    pub(crate) fn faults(&self) -> Vec<Fault> {
        let mut memo = self.memo.borrow_mut();
        memo.account.first_mut().map_or_default(|first| std::mem::take(&mut first.faults))
    }
}
