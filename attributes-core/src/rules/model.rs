//! Stacking models, and running one over an attribute's modifiers.

use std::sync::{Arc, OnceLock};

use crate::formula::{Formula, Line, LineFormula, Program, Reduction, Scope, TagId, Variable};
use crate::node::NodeId;

pub(super) const STANDARD: &str = "highest(override, (base + sum(flat) + highest(best)) \
    * (1 + sum(percent)) * product(multiply) + sum(final))";
pub(super) const STANDARD_TAGS: [&str; 6] =
    ["flat", "percent", "multiply", "best", "final", "override"];

/// A model is simplified for each combination of this many of its tags.
const TRACKED_TAGS: usize = u8::BITS as usize;

pub(crate) struct Model {
    pub(crate) name: Arc<str>,
    pub(crate) formula: Formula,
    /// The tags that it reads.
    pub(super) tags: Vec<TagId>,
    /// Whether it is `none`, which takes modifiers of any tag and reads none.
    pub(crate) is_off: bool,
    /// By the mask of the tags that are present.
    variants: Box<[OnceLock<Box<Variant>>]>,
}

/// What is left of a model when only some of its tags have modifiers.
struct Variant {
    program: Program,
    line: Option<LineFormula>,
}

/// A modifier's tag, as its attribute's model knows it.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)] // Three bytes, so that a `Term` takes sixteen.
pub(crate) struct Tag {
    pub(crate) id: TagId,
    /// Its bit among the model's tags, or 0 if the model does not track it.
    presence: u8,
}

/// A modifier that is present, with its value worked out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub(crate) value: f64,
    pub(crate) tag: Tag,
    /// Where its attribute is on its page.
    pub(crate) offset: u8,
    /// In a set's list of terms, the slot of the attachment that gave it.
    pub(crate) attachment: u32,
}

impl Term {
    /// Puts terms in the order in which they are reduced. It depends on their values alone, so the
    /// order of attaching or of definition cannot reach a result.
    #[inline]
    pub(crate) fn sort(terms: &mut [Self]) {
        terms.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
    }
}

impl Model {
    pub(super) fn new(name: &str, formula: Formula, tags: Vec<TagId>, is_off: bool) -> Self {
        let variants = (0..1 << tags.len().min(TRACKED_TAGS)).map(|_| OnceLock::new()).collect();
        Self { name: name.into(), formula, tags, is_off, variants }
    }

    pub(super) fn tag(&self, id: TagId) -> Tag {
        let place = self.tags.iter().take(TRACKED_TAGS).position(|&tag| tag == id);
        Tag { id, presence: place.map_or(0, |place| 1 << place) }
    }

    /// Combines `base` with `terms`, which ascend. The result may not be finite.
    #[inline]
    pub(crate) fn run(&self, base: f64, terms: &[Term], attributes: &impl Scope) -> f64 {
        self.variant(terms).program.run(&Stack { base, terms, attributes })
    }

    /// What [`run`](Self::run) does to any base, if that is a line.
    #[inline]
    pub(crate) fn line(&self, terms: &[Term]) -> Option<Line> {
        // Ignored modifiers get no shortcut, so that they are noticed.
        let line =
            self.variant(terms).line.as_ref().filter(|_| !self.is_off || terms.is_empty())?;
        Some(line.run(&Stack { base: f64::NAN, terms, attributes: &() }))
    }

    #[inline]
    fn variant(&self, terms: &[Term]) -> &Variant {
        let present = terms.iter().fold(0, |mask, term| mask | term.tag.presence);
        self.variants[usize::from(present)].get_or_init(|| {
            let program = self.formula.program.without(&|id| self.tag(id).presence & !present != 0);
            Box::new(Variant { line: program.as_line(), program })
        })
    }
}

/// What a model sees.
struct Stack<'a, S> {
    base: f64,
    terms: &'a [Term],
    attributes: &'a S,
}

impl<S: Scope> Scope for Stack<'_, S> {
    fn node(&self, node: NodeId) -> f64 {
        self.attributes.node(node)
    }

    fn variable(&self, _: Variable) -> f64 {
        self.base
    }

    #[inline]
    fn reduce(&self, reduction: &Reduction) -> f64 {
        let tagged = self.terms.iter().filter(|term| { term.tag.id } == reduction.tag);
        reduction.run(tagged.map(|term| term.value), self)
    }
}
