//! The attached modifiers of one page that are run at each evaluation, and their far edges.

use crate::Bundle;
use crate::node::{Group, NodeId};
use crate::rules::Modifier;

/// Both lists are in order, so that one entry is found without a look at all.
#[derive(Default)]
pub(super) struct Wiring {
    /// The nodes that `live` has modifiers of.
    targets: u64,
    live: Vec<Live>,
    readers: Vec<Reader>,
}

/// One modifier of one attachment.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LiveId {
    pub(super) target: NodeId,
    /// Those that do come last, so that one look tells whether any of a node's does.
    has_inputs: bool,
    attachment: u32,
    index: u32,
}

/// An attached modifier of a node on this page.
#[derive(Clone)]
pub(super) struct Live {
    pub(super) id: LiveId,
    pub(super) bundle: Bundle,
}

/// An attached modifier that reads `input`, a node on this page.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reader {
    pub(super) input: NodeId,
    pub(super) modifier: LiveId,
}

impl Wiring {
    #[inline]
    pub(super) fn has_live(&self, node: NodeId) -> bool {
        self.targets & node.bit() != 0
    }

    pub(super) fn live(&self, node: NodeId) -> &[Live] {
        let from_first = &self.live[self.live.partition_point(|live| live.id.target < node)..];
        &from_first[..from_first.partition_point(|live| live.id.target == node)]
    }

    /// Whether a modifier of `node` reads any attribute.
    pub(super) fn waits(&self, node: NodeId) -> bool {
        self.live(node).last().is_some_and(|live| live.id.has_inputs)
    }

    /// Whether a modifier reads `node`.
    pub(super) fn exports(&self, node: NodeId) -> bool {
        self.readers.binary_search_by_key(&node, |reader| reader.input).is_ok()
    }

    /// The nodes that have a modifier with labels.
    pub(super) fn labelled(&self) -> u64 {
        let labelled = self.live.iter().filter(|it| it.modifier().labels.is_some());
        labelled.fold(0, |mask, it| mask | it.id.target.bit())
    }

    /// The targets of the modifiers that read one of `inputs`.
    #[inline]
    pub(super) fn readers(&self, inputs: Group) -> impl Iterator<Item = NodeId> {
        let readers = self.readers.iter().filter(move |it| it.input.bit() & inputs.mask != 0);
        readers.map(|reader| reader.modifier.target)
    }

    pub(super) fn add_live(&mut self, live: Live) {
        self.targets |= live.id.target.bit();
        self.live.insert(self.live.partition_point(|it| it.id < live.id), live);
    }

    pub(super) fn remove_live(&mut self, id: LiveId) {
        if let Ok(place) = self.live.binary_search_by_key(&id, |live| live.id) {
            self.live.remove(place);
        }
        if self.live(id.target).is_empty() {
            self.targets &= !id.target.bit();
        }
    }

    pub(super) fn add_reader(&mut self, reader: Reader) {
        self.readers.insert(self.readers.partition_point(|it| *it < reader), reader);
    }

    pub(super) fn remove_reader(&mut self, reader: Reader) {
        if let Ok(place) = self.readers.binary_search(&reader) {
            self.readers.remove(place);
        }
    }
}

impl Clone for Wiring {
    fn clone(&self) -> Self {
        Self { live: self.live.clone(), readers: self.readers.clone(), ..*self }
    }

    fn clone_from(&mut self, Self { targets, live, readers }: &Self) {
        self.targets = *targets;
        self.live.clone_from(live);
        self.readers.clone_from(readers);
    }
}

impl LiveId {
    pub(super) fn new(attachment: u32, index: u32, modifier: &Modifier) -> Self {
        let has_inputs = modifier.inputs().next().is_some();
        Self { target: modifier.target, has_inputs, attachment, index }
    }
}

impl Live {
    #[inline]
    pub(super) fn modifier(&self) -> &Modifier {
        &self.bundle.0.rule.contents.modifiers[self.id.index as usize]
    }
}
