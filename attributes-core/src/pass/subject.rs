//! Meeting a set: finding its extra inputs, and all that depends on them.

use attributes_owner_chain::{Chain, Owner};

use super::evaluate::Holder;
use super::memo::{Asking, Marks, Memo, Subject};
use super::provide::touched;
use super::{Detail, Pass, Within};
use crate::node::{Group, NodeId};
use crate::read::Source;
use crate::{AttributeSet, HostedSet};

impl<'a> Pass<'a> {
    /// The set where the read began.
    pub(crate) fn start(&'a self) -> Option<Within<'a>> {
        Some(self.within(self.owner, self.source.set()?))
    }

    #[inline]
    pub(super) fn within(&'a self, owner: Owner, set: &'a AttributeSet) -> Within<'a> {
        let memo = self.memo.borrow();
        let known = match memo.subjects.first() {
            Some(first) if first.owner == owner => Some(0),
            Some(_) => memo.by_owner.get(&owner).copied(),
            None => None,
        };
        drop(memo);
        let subject = known.unwrap_or_else(|| self.meet(owner, set));
        Within { holder: Holder { pass: self, owner, set }, subject }
    }

    /// A set that has been met.
    pub(super) fn subject(&'a self, subject: u32, memo: &Memo) -> Within<'a> {
        let owner = memo.subjects[subject as usize].owner;
        let set = match self.source {
            Source::Set(set) if owner == self.owner => Some(set),
            _ => self.host.state::<HostedSet>(owner).ok().flatten().map(|hosted| &hosted.0),
        };
        let set = set.expect("a host does not change during a read");
        Within { holder: Holder { pass: self, owner, set }, subject }
    }

    fn meet(&self, owner: Owner, set: &AttributeSet) -> u32 {
        let cache = &set.cache;
        // `touches` gets no way into this pass, so the memo can stay borrowed.
        let memo = &mut *self.memo.borrow_mut();
        let (first_page, first_asking) = (memo.add_pages(cache.page_count()), memo.askings.len());
        let found = self.for_each_provider(owner, |provider, hook| {
            let asking = |node| Asking { holder: provider.holder, hook, node };
            let is_all = touched(provider, set, 0, Some(&mut memo.touched)).is_none();
            memo.askings
                .extend(memo.touched.drain(..).map(Some).chain(is_all.then_some(None)).map(asking));
        });
        memo.error = memo.error.take().or(found.err().map(Into::into));
        let subject = memo.subjects.len() as u32;
        memo.subjects.push(Subject {
            owner,
            first_page,
            askings: first_asking..memo.askings.len(),
        });
        if subject > 0 {
            memo.by_owner.insert(owner, subject);
        }

        let (marks, askings) = (&mut memo.marks[first_page..], &memo.askings[first_asking..]);
        let asks_all = askings.iter().any(|asking| asking.node.is_none());
        for node in askings.iter().filter_map(|asking| asking.node) {
            marks[node.page()].asked |= node.bit();
        }
        if asks_all || self.detail == Detail::Everything {
            for (page, marks) in marks.iter_mut().enumerate() {
                marks.volatile = cache.wired(page).mask;
                marks.asked |= if asks_all { u64::MAX } else { 0 };
            }
            return subject;
        }
        for page in (0..marks.len()).filter(|&page| !NodeId::at(page, 0).is_base()) {
            let labelled = if self.labels.is_empty() { 0 } else { cache.labelled(page).mask };
            let sources = Group { page, mask: marks[page].asked | labelled };
            set.trace(sources, marks, &mut memo.pending);
        }
        let goal = if let Detail::Faults(goal) = self.detail { Some(goal) } else { None };
        for node in set.extra_nodes().chain(goal.filter(|_| owner == self.owner)) {
            set.trace(node.into(), marks, &mut memo.pending);
        }
        subject
    }
}

impl AttributeSet {
    /// Marks `sources` as volatile, and all that depends on them.
    #[inline]
    fn trace(&self, sources: Group, marks: &mut [Marks], pending: &mut Vec<Group>) {
        if sources.mask != 0 {
            self.cache.trace(sources, pending, |Group { page, mask }| {
                let newly = mask & !marks[page].volatile;
                marks[page].volatile |= mask;
                newly
            });
        }
    }
}
