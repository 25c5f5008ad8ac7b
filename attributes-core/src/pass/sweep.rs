//! The quick form of a pass, for a value whose formulas all lie on one page.
//!
//! The page is in dependency order, so masks give the nodes to evaluate and their order, and their
//! values fit on the stack. If a link or the game's code reads something else on the way, the search
//! does that read on its own. Its answer is final, so the sweep is right unless it met a cycle.

use super::account::Witness;
use super::evaluate::Holder;
use super::provide::{Asker, touched};
use super::{Detail, Pass};
use crate::formula::Scope;
use crate::node::{Group, NodeId, PAGE};
use crate::{AttributeSet, Labels};

/// With this many providers that bear on one value, the search takes over.
const MAX_PROVIDERS: usize = 8;

impl Pass<'_> {
    /// The value of `goal` in the set where the read began, unless it takes the search to find it.
    #[inline]
    pub(crate) fn sweep(&self, set: &AttributeSet, goal: NodeId) -> Option<f64> {
        let (cache, page) = (&set.cache, goal.page());
        let needed = cache.upstream_on_one_page(goal)?;
        let on_page = |node: NodeId| if node.page() == page { node.bit() & needed } else { 0 };

        let (mut providers, mut masks) = ([None; MAX_PROVIDERS], [0; MAX_PROVIDERS]);
        let (mut count, mut asked) = (0, 0);
        self.for_each_provider(self.owner, |provider, _| {
            // One that does not bear on the value is overwritten by the next.
            let place = count % MAX_PROVIDERS;
            providers[place] = Some(provider);
            let mask = touched(provider, set, page, None).unwrap_or(needed) & needed;
            masks[place] = mask;
            (count, asked) = (count + usize::from(mask != 0), asked | mask);
        })
        .ok()
        .filter(|()| count < MAX_PROVIDERS)?;
        let labelled = if self.labels.is_empty() { 0 } else { cache.labelled(page).mask & needed };
        let special = set.extra_nodes().fold(0, |mask, node| mask | on_page(node));
        let sources = Group { page, mask: asked | labelled | special };
        let volatile = cache.downstream_in_order(sources, needed)?;
        if volatile == 0 {
            return Some(cache.read(goal));
        }

        let mut scope = OnePage { values: [0.0; PAGE], labels: self.labels };
        let (holder, mut known) = (Holder { pass: self, owner: self.owner, set }, volatile);
        let mut terms = self.memo.borrow_mut().spare_terms.pop().unwrap_or_default();
        let witness = &mut Witness::new(Detail::Value);
        for node in (Group { page, mask: volatile }).nodes() {
            let parts = cache.parts(node);
            for input in (Group { page, mask: parts.inputs_on_page() & !known }).nodes() {
                scope.values[input.offset()] = cache.read(input);
                known |= input.bit();
            }
            if asked & node.bit() != 0
                && let Some(mut asker) = Asker::new(&holder, &parts, &mut terms, witness)
            {
                for (provider, mask) in providers.iter().zip(&masks[..count]) {
                    if let Some(provider) = provider.as_ref().filter(|_| mask & node.bit() != 0) {
                        asker.ask(provider);
                    }
                }
            }
            let is_plain = terms.is_empty() && special & node.bit() == 0;
            let quick = is_plain.then(|| parts.shortcut(|input| scope.node(input))).flatten();
            scope.values[node.offset()] =
                quick.unwrap_or_else(|| holder.evaluate(&parts, &scope, &mut terms, witness).value);
        }
        let mut memo = self.memo.borrow_mut();
        memo.spare_terms.push(terms);
        (!memo.has_cycle).then_some(scope.node(goal) + 0.0)
    }
}

struct OnePage<'a> {
    values: [f64; PAGE],
    labels: &'a Labels,
}

impl Scope for OnePage<'_> {
    #[inline]
    fn node(&self, node: NodeId) -> f64 {
        self.values[node.offset()]
    }

    fn has_label(&self, label: &str) -> bool {
        self.labels.contains(label)
    }
}
