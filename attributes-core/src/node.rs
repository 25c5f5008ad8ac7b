//! The numbers that a set computes, laid out in pages so that a `u64` can stand for any group of
//! them on one page.

use std::collections::BTreeMap;

/// How many nodes a page holds: one for each bit of a mask.
pub(crate) const PAGE: usize = 64;

/// An attribute's value, or its base as `base_of` reads it.
///
/// Values fill the even pages. Each base sits on the page after its value, at the same offset, so
/// rules that never use `base_of` leave the odd pages untouched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(u32);

impl NodeId {
    /// The value of the attribute with this index.
    #[inline]
    pub(crate) fn of_attribute(index: usize) -> Self {
        Self::at(index / PAGE * 2, index % PAGE)
    }

    #[inline]
    pub(crate) fn at(page: usize, offset: usize) -> Self {
        Self((page * PAGE + offset) as u32)
    }

    /// How many pages this many attributes take.
    pub(crate) fn pages_for(attributes: usize) -> usize {
        attributes.div_ceil(PAGE) * 2
    }

    /// The index of the attribute whose value or base this is.
    #[inline]
    pub(crate) fn attribute(self) -> usize {
        self.page() / 2 * PAGE + self.offset()
    }

    #[inline]
    pub(crate) fn base(self) -> Self {
        Self(self.0 | PAGE as u32)
    }

    #[inline]
    pub(crate) fn value(self) -> Self {
        Self(self.0 & !(PAGE as u32))
    }

    pub(crate) fn is_base(self) -> bool {
        self == self.base()
    }

    /// Its place among the nodes of all pages.
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub(crate) fn page(self) -> usize {
        self.0 as usize / PAGE
    }

    #[inline]
    pub(crate) fn offset(self) -> usize {
        self.0 as usize % PAGE
    }

    /// The mask of this node alone.
    #[inline]
    pub(crate) fn bit(self) -> u64 {
        1 << self.offset()
    }
}

/// Some nodes of one page.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Group {
    pub(crate) page: usize,
    pub(crate) mask: u64,
}

impl Group {
    /// Its nodes, in order.
    #[inline]
    pub(crate) fn nodes(self) -> impl Iterator<Item = NodeId> {
        let Self { page, mut mask } = self;
        std::iter::from_fn(move || {
            let node = NodeId::at(page, mask.lowest_one()? as usize);
            mask &= mask - 1;
            Some(node)
        })
    }

    /// All that `masks`, which are by offset, give for its nodes.
    #[inline]
    pub(crate) fn closure(self, masks: &[u64; PAGE]) -> u64 {
        match self.mask.is_power_of_two() {
            true => masks[self.mask.trailing_zeros() as usize % PAGE],
            false => self.nodes().fold(0, |all, node| all | masks[node.offset()]),
        }
    }

    /// The same nodes, as one group for each page.
    pub(crate) fn merge(groups: impl Iterator<Item = Self>) -> Box<[Self]> {
        let mut masks = BTreeMap::new();
        groups.for_each(|Self { page, mask }| *masks.entry(page).or_insert(0) |= mask);
        masks.into_iter().map(|(page, mask)| Self { page, mask }).collect()
    }
}

impl From<NodeId> for Group {
    #[inline]
    fn from(node: NodeId) -> Self {
        Self { page: node.page(), mask: node.bit() }
    }
}
