//! A modifier as a model takes it: a tag and a number.

use std::cmp::Ordering;

use crate::formula::TagId;

/// A modifier's tag, as its attribute's model knows it. It is one word, so that it moves as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tag(u32);

impl Tag {
    /// `place` is its place among the tags that its model tracks.
    pub(super) fn new(id: TagId, place: Option<usize>) -> Self {
        Self(u32::from(id.0) << u16::BITS | place.map_or(0, |place| 1 << place))
    }

    #[inline]
    pub(crate) fn id(self) -> TagId {
        TagId((self.0 >> u16::BITS) as u16)
    }

    /// Its bit among the model's tags, or 0 if the model does not track it.
    #[inline]
    pub(super) fn presence(self) -> u8 {
        self.0 as u8
    }
}

/// A modifier that is present, with its value worked out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(Rust, packed(4))] // Twelve bytes, not sixteen: a set keeps one for each modifier.
pub(crate) struct Term {
    pub(crate) value: f64,
    pub(crate) tag: Tag,
}

impl Term {
    #[inline]
    pub(crate) fn new(tag: Tag, value: f64) -> Self {
        Self { value: value + 0.0, tag }
    }

    /// The one order in which terms are reduced. It depends on the terms alone, so the order of
    /// attaching or of definition cannot reach a result.
    #[inline]
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        match (self.value, other.value) {
            (a, b) if a < b => Ordering::Less,
            (a, b) if a > b => Ordering::Greater,
            _ => { self.tag }.cmp(&{ other.tag }),
        }
    }
}
