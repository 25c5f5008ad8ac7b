//! The value of one volatile node.

use attributes_owner_chain::{ChainError, Hook, Owner};

use super::Within;
use super::account::Witness;
use super::memo::{Asking, Key};
use crate::evaluation::Evaluation;
use crate::fault::{Cause, Log, Observer, Part};
use crate::node::NodeId;
use crate::read::Source;
use crate::rules::{LinkId, Term};
use crate::{Combiner, Error, ModifierProvider, Modifiers, Query, Stack, Verdict};

type Steps<'e, 'a> = Evaluation<'e, Within<'a>, Witness>;

impl<'a> Within<'a> {
    #[inline]
    pub(super) fn evaluate(&self, node: NodeId, visit: u32) -> f64 {
        let (rule, mut witness) = (self.set.cache.rule(node), Witness::new(self.pass.detail));
        let steps = &mut Evaluation::new(rule, self, &mut witness);
        let base = self.set.cache.base(node, steps);
        let stacked = match rule.through {
            _ if node.is_base() => base,
            Some(link) => self.follow(link, node, steps).unwrap_or(base),
            None => self.stack(node, base, steps),
        };
        let value =
            if node.is_base() || !rule.is_bounded() { stacked } else { steps.bound(stacked) };
        self.write_down(visit, [base, stacked, value], witness);
        value
    }

    /// The base of any attribute.
    #[inline(never)]
    pub(crate) fn base(&self, node: NodeId) -> f64 {
        self.set.cache.base(node, &mut Evaluation::new(self.set.cache.rule(node), self, &mut Log))
            + 0.0
    }

    #[inline]
    fn stack(&self, node: NodeId, base: f64, steps: &mut Steps<'_, 'a>) -> f64 {
        let (cache, combiner) = (&self.set.cache, self.set.combiner(node));
        let mut memo = self.pass.memo.borrow_mut();
        let is_asked = memo.marks[memo.page_of(self.key(node))].asked & node.bit() != 0;
        let needs_terms = combiner.is_some() || steps.observer.itemizes();
        let by_line =
            || Some(cache.line(node).apply(base)).filter(|it| it.is_finite() && !needs_terms);
        if !is_asked && let Some(value) = by_line() {
            return value;
        }
        let mut terms = memo.spare_terms.pop().unwrap_or_default();
        drop(memo);

        steps.is_off &= combiner.is_none();
        if is_asked {
            self.ask_providers(node, &mut terms, steps);
        }
        let value = terms.is_empty().then(by_line).flatten().unwrap_or_else(|| {
            if steps.observer.itemizes() {
                self.gather_itemized(node, steps, &mut terms);
            } else {
                cache.gather(node, steps, &mut terms);
            }
            terms.sort_unstable_by(Term::order);
            match combiner {
                Some((hook, code)) => self.combine(node, (hook, code), base, &terms, steps),
                None => {
                    steps.observer.audit(|| steps.rule.model.audit(base, &terms, self));
                    steps.stack(base, &terms)
                }
            }
        });
        terms.clear();
        self.pass.memo.borrow_mut().spare_terms.push(terms);
        value
    }

    fn ask_providers(&self, node: NodeId, terms: &mut Vec<Term>, steps: &mut Steps<'_, 'a>) {
        if steps.is_off {
            return steps.observer.ignored(steps.rule);
        }
        let askings = self.pass.memo.borrow().subjects[self.subject as usize].askings.clone();
        let (mut last, mut hooks) = (None, (None, &[][..]));
        for index in askings {
            let Asking { holder, hook, node: wanted } = self.pass.memo.borrow().askings[index];
            // A provider that names an attribute twice is still asked once.
            if wanted.is_some_and(|it| it != node)
                || last.replace((holder, hook)) == Some((holder, hook))
            {
                continue;
            }
            if hooks.0 != Some(holder) {
                hooks = (
                    Some(holder),
                    self.pass.host.record(holder).map_or(&[], |it| it.hooks.as_slice()),
                );
            }
            if let Some(hook) = hooks.1.get(hook) {
                self.ask(hook, self.query(node, holder), terms, steps);
            }
        }
    }

    #[inline]
    fn ask(&self, hook: &Hook, query: Query<'_>, terms: &mut Vec<Term>, steps: &mut Steps<'_, 'a>) {
        let Some(provider) = hook.code::<dyn ModifierProvider>() else { return };
        let (vocabulary, rule, first) = (&self.set.rules().0.vocabulary, steps.rule, terms.len());
        let mut modifiers = Modifiers { vocabulary, target: query.node, terms, faulty: Vec::new() };
        let result = hook.call(|| provider.provide(query, &mut modifiers));
        let Modifiers { faulty, .. } = modifiers;
        if result.is_ok() && faulty.is_empty() && !steps.observer.itemizes() {
            return;
        }

        let verdict = if result.is_ok() { Verdict::Counted } else { Verdict::ProviderFailed };
        steps.observer.provided(hook, query.holder, &terms[first..], verdict, &faulty, vocabulary);
        let mut fault = |why: &dyn std::fmt::Display| {
            let cause = || Cause::Failed(format!("`{}`: {why}", hook.key()));
            steps
                .observer
                .fault(rule, Part::Provider, || rule.fault(Part::Provider, cause(), None));
        };
        if let Err(failure) = result {
            terms.truncate(first);
            return fault(&failure);
        }
        for (tag, value) in faulty {
            let why = std::fmt::from_fn(|f| match value.is_finite() {
                true => write!(f, "{}", vocabulary.unread_tag(query.node, &tag, None)),
                false => write!(f, "it gave {value} for `{}`", rule.name),
            });
            hook.report(&why);
            fault(&why);
        }
    }

    fn combine(
        &self,
        node: NodeId,
        (hook, combiner): (&Hook, &dyn Combiner),
        base: f64,
        terms: &[Term],
        steps: &mut Steps<'_, 'a>,
    ) -> f64 {
        let (rule, stack) =
            (steps.rule, Stack { vocabulary: &self.set.rules().0.vocabulary, terms });
        let result =
            hook.call(|| combiner.combine(self.query(node, self.owner), base + 0.0, stack));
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
        steps.observer.fault(rule, Part::Combiner, || rule.fault(Part::Combiner, cause(), None));
        base
    }

    /// What a link gives for `node`, unless it leads to nobody.
    fn follow(&self, link: LinkId, node: NodeId, steps: &mut Steps<'_, 'a>) -> Option<f64> {
        match self.pass.read(self.set.linked(link)?, &self.far_name(node)) {
            Ok(value) => return Some(value),
            Err(Error::Chain(ChainError::NoOwner(_))) => {}
            Err(why) => {
                let (rule, cause) = (steps.rule, || Cause::Failed(why.to_string()));
                steps.observer.fault(rule, Part::Link, || rule.fault(Part::Link, cause(), None));
            }
        }
        None
    }

    /// The node of another set that `node` reads through `link`, if there is one.
    pub(super) fn link_target(&self, link: LinkId, node: NodeId) -> Option<Key> {
        let (owner, Source::Set(set)) = self.pass.source_of(self.set.linked(link)?).ok()? else {
            return None;
        };
        let attribute = set.rules().find_attribute(self.far_name(node))?;
        Some(self.pass.within(owner, set).key(attribute.node))
    }

    /// `strength`, for the node `wielder.strength`.
    fn far_name(&self, node: NodeId) -> &str {
        self.set.cache.rule(node).name.split_once('.').map_or("", |(_, name)| name)
    }

    #[inline]
    fn query(&self, node: NodeId, holder: Owner) -> Query<'a> {
        Query { pass: self.pass, rules: self.set.rules(), node, owner: self.owner, holder }
    }
}
