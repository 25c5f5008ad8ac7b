//! Attaching bundles to a set, and detaching them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use slab::Slab;

use super::AttributeSet;
use crate::cache::{Prototype, Reach};
use crate::rules::Flow;
use crate::{Bundle, Cycle, Error, IntoBundle, graph};

/// One bundle on one set, to detach it by. Once that bundle is detached or replaced the handle is
/// stale, and never reaches what takes its place. A clone of the set accepts it too.
///
/// It means nothing outside this run of the program. In state that is saved or compared, keep a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub(super) slot: u32,
    serial: Serial,
}

/// A number that no other attachment of any set has had. It never reaches a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Serial(u64);

/// A new one.
impl Default for Serial {
    #[inline]
    fn default() -> Self {
        // Each thread takes numbers a block at a time, so that threads do not contend.
        const BLOCK: u64 = 1 << 20;
        static NEXT_BLOCK: AtomicU64 = AtomicU64::new(0);
        thread_local!(static NEXT: Cell<u64> = const { Cell::new(0) });

        let mut serial = NEXT.get();
        if serial.is_multiple_of(BLOCK) {
            serial = NEXT_BLOCK.fetch_add(BLOCK, Ordering::Relaxed);
        }
        NEXT.set(serial + 1);
        Self(serial)
    }
}

#[derive(Clone, Default)]
pub(super) struct Attachments {
    slots: Slab<Attached>,
    keys: BTreeMap<Arc<str>, u32>,
    /// How many have [`Flow::Backward`].
    backward: u32,
}

#[derive(Clone)]
pub(super) struct Attached {
    pub(super) bundle: Bundle,
    pub(super) serial: Serial,
    pub(super) key: Option<Arc<str>>,
}

impl Attachments {
    pub(super) fn iter(&self) -> impl Iterator<Item = &Attached> {
        self.slots.iter().map(|(_, attached)| attached)
    }

    /// Whether the very same things are attached, and the next would take the same slot.
    #[inline]
    pub(super) fn are(&self, other: &Self) -> bool {
        let identity =
            |(slot, it): (usize, &Attached)| (slot, it.serial, Arc::as_ptr(&it.bundle.0));
        self.slots.vacant_key() == other.slots.vacant_key()
            && self.slots.iter().map(identity).eq(other.slots.iter().map(identity))
    }
}

impl AttributeSet {
    /// Attaches one more copy of a bundle.
    ///
    /// # Errors
    ///
    /// [`Error::Cycle`] if an attribute would depend on itself, [`Error::ForeignHandle`] for a
    /// bundle of other rules, [`Error::NotCapturable`], and those of [`IntoBundle`].
    #[inline]
    pub fn attach(&mut self, bundle: impl IntoBundle) -> Result<Attachment, Error> {
        match self.rules.own_bundle(bundle)? {
            bundle if bundle.0.rule.captures => self.batch(|set| set.attach(bundle)),
            bundle => self.try_insert(None, bundle),
        }
    }

    /// Attaches a bundle under `key`, such as an equipment slot, in place of what was there.
    ///
    /// # Errors
    ///
    /// As [`attach`](Self::attach). What was there then stays.
    pub fn attach_as(&mut self, key: &str, bundle: impl IntoBundle) -> Result<Attachment, Error> {
        self.batch(|set| set.attach_as(key, bundle))
    }

    /// Detaches a bundle and gives it back.
    ///
    /// # Errors
    ///
    /// [`Error::Stale`] if it is not attached here.
    #[inline]
    pub fn detach(&mut self, attachment: Attachment) -> Result<Bundle, Error> {
        Ok(self.remove(self.slot_of(attachment)?).bundle)
    }

    /// Detaches the bundle under `key` and gives it back.
    ///
    /// # Errors
    ///
    /// [`Error::NotAttached`] if there is none.
    pub fn detach_key(&mut self, key: &str) -> Result<Bundle, Error> {
        self.batch(|set| set.detach_key(key))
    }

    /// Whether `attachment` is still on this set.
    pub fn is_attached(&self, attachment: Attachment) -> bool {
        self.slot_of(attachment).is_ok()
    }

    /// The bundle under `key`.
    pub fn attached(&self, key: &str) -> Option<&Bundle> {
        Some(&self.attachments.slots[self.slot_under(key)? as usize].bundle)
    }

    /// All that is attached: its handle, its key if it has one, and the bundle.
    pub fn attachments(&self) -> impl Iterator<Item = (Attachment, Option<&str>, &Bundle)> {
        self.attachments.slots.iter().map(|(slot, Attached { bundle, serial, key })| {
            (Attachment { slot: slot as u32, serial: *serial }, key.as_deref(), bundle)
        })
    }

    #[inline]
    pub(super) fn slot_of(&self, Attachment { slot, serial }: Attachment) -> Result<u32, Error> {
        match self.attachments.slots.get(slot as usize) {
            Some(attached) if attached.serial == serial => Ok(slot),
            _ => self.moved_slot(serial),
        }
    }

    /// A restore keeps what is attached, but not its slots.
    #[cold]
    fn moved_slot(&self, serial: Serial) -> Result<u32, Error> {
        let found = self.attachments.slots.iter().find(|(_, it)| it.serial == serial);
        found.map(|(slot, _)| slot as u32).ok_or(Error::Stale)
    }

    pub(super) fn slot_under(&self, key: &str) -> Option<u32> {
        self.attachments.keys.get(key).copied()
    }

    /// Attaches a bundle of these rules as it is, capturing nothing.
    #[inline]
    pub(super) fn try_insert(
        &mut self,
        key: Option<Arc<str>>,
        bundle: Bundle,
    ) -> Result<Attachment, Error> {
        self.try_insert_as(Serial::default(), key, bundle)
    }

    #[inline]
    pub(super) fn try_insert_as(
        &mut self,
        serial: Serial,
        key: Option<Arc<str>>,
        bundle: Bundle,
    ) -> Result<Attachment, Error> {
        let is_live = !bundle.0.live.is_empty();
        if is_live {
            self.wire_inputs_of(&bundle);
        }
        let slot = self.insert(Attached { bundle, serial, key });
        if is_live && let Some(cycle) = self.cycle_through(slot) {
            self.remove(slot);
            return Err(Error::Cycle(cycle));
        }
        Ok(Attachment { slot, serial })
    }

    fn wire_inputs_of(&mut self, bundle: &Bundle) {
        if bundle.0.live().flat_map(|(_, it)| it.inputs()).any(|input| !self.cache.is_wired(input))
        {
            self.cache.widen(Prototype::of(self.layer(), &self.rules.0, Reach::EveryBase).clone());
        }
    }

    fn cycle_through(&self, slot: u32) -> Option<Cycle> {
        let bundle = &self.attachments.slots[slot as usize].bundle.0;
        if bundle.rule.flow == Flow::Forward && self.attachments.backward == 0 {
            return None;
        }
        let (layer, vocabulary) = (self.layer(), &self.rules.0.vocabulary);
        let targets = || bundle.live().map(|(_, modifier)| modifier.target);
        let inputs = |node| layer.inputs(node, vocabulary).chain(self.cache.attached_inputs(node));
        let new_inputs = bundle.live().flat_map(|(_, modifier)| modifier.inputs());
        let mut ring = graph::cycles(new_inputs, inputs).into_iter().next()?;
        let targets = foldhash::HashSet::from_iter(targets());
        let first = ring.iter().position(|node| targets.contains(node));
        ring.rotate_left(first.unwrap_or(0));
        Some(vocabulary.cycle(&ring))
    }

    /// Takes the slot that was vacated last, so undoing a removal keeps its handle valid.
    #[inline]
    pub(super) fn insert(&mut self, attached: Attached) -> u32 {
        let Attachments { slots, keys, backward } = &mut self.attachments;
        let slot = slots.vacant_key() as u32;
        self.cache.attach(&attached.bundle, slot);
        *backward += u32::from(attached.bundle.0.rule.flow == Flow::Backward);
        if let Some(key) = &attached.key {
            keys.insert(key.clone(), slot);
        }
        if slots.capacity() == 0 {
            slots.reserve_exact(1);
        }
        slots.insert(attached);
        slot
    }

    #[inline]
    pub(super) fn remove(&mut self, slot: u32) -> Attached {
        let Attachments { slots, keys, backward } = &mut self.attachments;
        let attached = slots.remove(slot as usize);
        self.cache.detach(&attached.bundle, slot);
        *backward -= u32::from(attached.bundle.0.rule.flow == Flow::Backward);
        if let Some(key) = &attached.key {
            keys.remove(key);
        }
        attached
    }
}
