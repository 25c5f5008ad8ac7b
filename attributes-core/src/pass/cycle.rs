//! Settles the nodes of a cycle that links or code have closed.

use std::cell::OnceCell;

use super::Pass;
use super::account::Witness;
use super::evaluate::Stages;
use super::memo::{Frame, Memo};
use crate::Cycle;
use crate::evaluation::Evaluation;
use crate::fault::{Cause, Observer, Part};

impl Pass<'_> {
    /// Gives `first`, and every open visit after it, its bounded base.
    ///
    /// A base or a bound may itself read one of them. Within a set formulas have no cycle, so each
    /// is settled after its inputs there, and a link among them gives its unbound value.
    #[cold]
    pub(super) fn settle_cycle(&self, first: u32) {
        let mut memo = self.memo.borrow_mut();
        let (floor, outer) = (memo.frames.len(), memo.evaluating.take());
        let path = OnceCell::new();
        while let Some(member) = memo.open.pop_if(|visit| *visit >= first) {
            memo.frames.push(Frame::Leave(member));
        }
        while memo.frames.len() > floor
            && let Some(&Frame::Leave(visit)) = memo.frames.last()
        {
            let (key, height) = (memo.visits[visit as usize].key, memo.frames.len());
            if !memo.visits[visit as usize].is_open {
                memo.frames.pop();
                continue;
            }
            let within = self.subject(key.subject, &memo);
            let cache = &within.holder.set.cache;
            cache.for_each_input(key.node, |inputs| {
                for input in inputs.nodes() {
                    let open = memo
                        .visit_of(within.key(input))
                        .filter(|&it| memo.visits[it as usize].is_open);
                    memo.frames.extend(open.map(Frame::Leave));
                }
            });
            if memo.frames.len() > height {
                continue;
            }
            drop(memo);

            let (rule, mut witness) = (cache.rule(key.node), Witness::new(self.detail));
            let mut steps = Evaluation::new(rule, &within, &mut witness);
            let base = cache.parts(key.node).base(&mut steps);
            let value = if key.node.is_base() { base } else { steps.bound(base) };
            let cause =
                || Cause::Cycle(path.get_or_init(|| self.path(first, &self.memo.borrow())).clone());
            witness.fault(rule, Part::Inputs, || rule.fault(Part::Inputs, cause(), None));
            within.holder.write_down(visit, &Stages { base, stacked: base, value }, witness);

            memo = self.memo.borrow_mut();
            let visit = &mut memo.visits[visit as usize];
            (visit.value, visit.is_open) = (value, false);
        }
        memo.evaluating = outer;
    }

    /// The ring that the inputs of `start` lead into.
    fn path(&self, start: u32, memo: &Memo) -> Cycle {
        let mut seen = foldhash::HashSet::default();
        let next = |&visit: &u32| memo.visits[visit as usize].reaches.map(|(_, input)| input);
        let entry = std::iter::successors(Some(start), next).find(|&visit| !seen.insert(visit));
        let ring =
            std::iter::successors(entry, |visit| next(visit).filter(|&it| Some(it) != entry));
        let ring = Vec::from_iter(ring.map(|visit| memo.visits[visit as usize].key));
        let spans_owners = ring.iter().any(|key| key.subject != ring[0].subject);
        let names = ring.iter().map(|key| {
            let within = self.subject(key.subject, memo);
            let name = within.holder.set.rules().0.vocabulary.spell(key.node);
            if spans_owners { format!("{name} of {}", within.holder.owner) } else { name }
        });
        Cycle(names.collect())
    }
}
