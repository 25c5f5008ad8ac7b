//! Finding providers, and asking them.

use std::fmt;

use attributes_owner_chain::{Chain, ChainError, Failure, Found, Owner};

use super::Pass;
use super::account::Witness;
use super::evaluate::Holder;
use crate::cache::Parts;
use crate::fault::{Cause, Observer, Part};
use crate::node::{Group, NodeId};
use crate::rules::{AttributeRule, Term};
use crate::seams::Topic;
use crate::{AttributeSet, ModifierProvider, Modifiers, Query, Touches, Verdict};

pub(super) type Provider<'a> = Found<'a, dyn ModifierProvider>;

impl<'a> Pass<'a> {
    /// Hands `visit` each provider on `owner` and above it, and its place among its holder's hooks.
    #[inline(always)]
    pub(super) fn for_each_provider(
        &self,
        owner: Owner,
        mut visit: impl FnMut(Provider<'a>, usize),
    ) -> Result<(), ChainError> {
        for (holder, record) in self.host.lineage(owner) {
            if record.is_hidden {
                return Err(ChainError::HiddenOwner(holder));
            }
            for (index, hook) in record.hooks.as_slice().iter().enumerate() {
                hook.code().into_iter().for_each(|code| visit(Found { holder, hook, code }, index));
            }
            if !record.may_have_hooks_above {
                break;
            }
        }
        Ok(())
    }
}

/// The nodes of `page` that `provider` touches, unless it touches all of `set`. `nodes` gets those
/// of every page.
#[inline(always)]
pub(super) fn touched(
    provider: Provider<'_>,
    set: &AttributeSet,
    page: usize,
    nodes: Option<&mut Vec<NodeId>>,
) -> Option<u64> {
    let (rules, on_page) = (set.rules(), Group { page, mask: 0 });
    let mut touches = Touches { rules, hook: provider.hook, is_all: false, on_page, nodes };
    let declared = provider.hook.call(|| {
        provider.code.touches(&mut touches);
        Ok(())
    });
    (declared.is_ok() && !touches.is_all).then_some(touches.on_page.mask)
}

/// Asks providers about one node.
pub(super) struct Asker<'a> {
    topic: Topic<'a>,
    modifiers: Modifiers<'a>,
    witness: &'a mut Witness,
}

impl<'a> Asker<'a> {
    /// None, for a node that takes no modifiers.
    #[inline(always)]
    pub(super) fn new(
        holder: &Holder<'a>,
        parts: &Parts<'a>,
        terms: &'a mut Vec<Term>,
        witness: &'a mut Witness,
    ) -> Option<Self> {
        let (node, topic) = (parts.node, holder.topic(parts.rule));
        if node.is_base() || topic.rule.through.is_some() {
            return None;
        }
        if topic.rule.model.is_off && holder.set.combiner(node).is_none() {
            witness.ignored(topic.rule);
            return None;
        }
        let vocabulary = &holder.set.rules().0.vocabulary;
        let modifiers =
            Modifiers { vocabulary, model: &topic.rule.model, terms, faulty: Vec::new() };
        Some(Self { topic, modifiers, witness })
    }

    #[inline(always)]
    pub(super) fn ask(&mut self, provider: &Provider<'_>) {
        let (query, first) =
            (Query { about: &self.topic, holder: provider.holder }, self.modifiers.terms.len());
        let result = provider.hook.call(|| provider.code.provide(query, &mut self.modifiers));
        if result.is_err() || !self.modifiers.faulty.is_empty() || self.witness.itemizes() {
            self.review(provider, first, result);
        }
    }

    /// Goes over what `provider` has added from the term `first` on.
    #[cold]
    fn review(&mut self, provider: &Provider<'_>, first: usize, result: Result<(), Failure>) {
        let Modifiers { vocabulary, terms, faulty, .. } = &mut self.modifiers;
        let (rule, faulty): (&AttributeRule, _) = (self.topic.rule, std::mem::take(faulty));
        let verdict = if result.is_ok() { Verdict::Counted } else { Verdict::ProviderFailed };
        self.witness.provided(provider, &terms[first..], verdict, &faulty, vocabulary);
        let mut fault = |why: &dyn fmt::Display| {
            let cause = || Cause::Failed(format!("`{}`: {why}", provider.hook.key()));
            self.witness.fault(rule, Part::Provider, || rule.fault(Part::Provider, cause(), None));
        };
        if let Err(failure) = result {
            self.topic.pass.fail_if_hidden(&*failure);
            terms.truncate(first);
            return fault(&failure);
        }
        for (tag, value) in faulty {
            let why = fmt::from_fn(|f| match value.is_finite() {
                true => write!(f, "{}", vocabulary.unread_tag(rule.handle.node, &tag, None)),
                false => write!(f, "it gave {value} for `{}`", rule.name),
            });
            provider.hook.report(&why);
            fault(&why);
        }
    }
}
