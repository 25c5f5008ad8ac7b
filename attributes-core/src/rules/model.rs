//! Stacking models, and running one over an attribute's modifiers.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};

use super::term::{Tag, Term};
use crate::Verdict;
use crate::formula::{
    Formula, Line, LineFormula, Program, Reduction, Scope, TagId, Tags, Variable,
};
use crate::node::NodeId;

/// A model is simplified for each combination of this many of its tags.
const TRACKED_TAGS: usize = u8::BITS as usize;

pub(crate) struct Model {
    pub(crate) name: Arc<str>,
    pub(crate) formula: Formula,
    /// The tags that it reads.
    pub(super) tags: Vec<TagId>,
    /// The tag `flat`, if it reads that.
    pub(super) flat: Option<Tag>,
    /// Whether it takes modifiers of any tag and reads none, as `none` does. So does a model with
    /// problems, in rules that will be refused.
    pub(crate) is_off: bool,
    /// By the mask of the tags that are present.
    variants: Box<[OnceLock<Box<Variant>>]>,
}

/// What is left of a model when only some of its tags have modifiers.
struct Variant {
    program: Program,
    line: Option<LineFormula>,
}

impl Model {
    pub(super) fn new(
        name: &str,
        formula: Formula,
        tags: Vec<TagId>,
        all: &Tags,
        is_off: bool,
    ) -> Self {
        let variants = (0..1 << tags.len().min(TRACKED_TAGS)).map(|_| OnceLock::new()).collect();
        let model = Self { name: name.into(), formula, tags, flat: None, is_off, variants };
        let flat = all.id("flat").filter(|id| model.tags.contains(id)).map(|id| model.tag(id));
        Self { flat, ..model }
    }

    pub(super) fn tag(&self, id: TagId) -> Tag {
        Tag::new(id, self.tags.iter().take(TRACKED_TAGS).position(|&tag| tag == id))
    }

    /// Combines `base` with `terms`, which are in order. The result may not be finite.
    #[inline(always)]
    pub(crate) fn run(&self, base: f64, terms: &[Term], attributes: &impl Scope) -> f64 {
        let variant = self.variant(terms.iter().map(|term| term.tag));
        let stack = Stack { base, terms, attributes };
        let Some(formula) = &variant.line else { return variant.program.run(&stack) };
        let mut line = Line::UNKNOWN;
        formula.run(&stack, &mut line);
        line.apply(base)
    }

    /// Runs the model as it is written, and tells what became of each of `terms`.
    pub(crate) fn audit(&self, base: f64, terms: &[Term], attributes: &impl Scope) -> Vec<Verdict> {
        let verdicts = vec![Cell::new(Verdict::Unread); terms.len()];
        self.formula
            .program
            .run(&Audit { stack: Stack { base, terms, attributes }, verdicts: &verdicts });
        verdicts.into_iter().map(Cell::into_inner).collect()
    }

    /// What [`run`](Self::run) does to any base, if that is a line.
    #[inline(always)]
    pub(crate) fn line(&self, terms: &[Term]) -> Line {
        let mut line = Line::UNKNOWN;
        if let Some(formula) = self.line_formula(terms.iter().map(|term| term.tag)) {
            formula.run(&Stack { base: f64::NAN, terms, attributes: &() }, &mut line);
        }
        line
    }

    /// How to get the line of modifiers with these tags, if they have one.
    #[inline(always)]
    pub(super) fn line_formula(
        &self,
        tags: impl ExactSizeIterator<Item = Tag>,
    ) -> Option<&LineFormula> {
        // Ignored modifiers get no line, so that a read notices them.
        if self.is_off && tags.len() > 0 { None } else { self.variant(tags).line.as_ref() }
    }

    #[inline(always)]
    fn variant(&self, tags: impl Iterator<Item = Tag>) -> &Variant {
        let present = tags.fold(0, |mask, tag| mask | tag.presence());
        self.variants[usize::from(present)].get_or_init(|| {
            let is_present = |id| {
                Some(self.tag(id).presence()).filter(|&bit| bit != 0).map(|bit| present & bit != 0)
            };
            let program = self.formula.program.given(&is_present);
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

    #[inline(always)]
    fn reduce(&self, reduction: &Reduction) -> f64 {
        // Not `filter`, whose loops are unrolled for lists far longer than these.
        let mut terms = self.terms.iter();
        let tagged = std::iter::from_fn(move || terms.find(|term| term.tag.id() == reduction.tag));
        reduction.run(tagged.map(|term| term.value), self)
    }
}

/// A stack that notes which terms its reducers take.
struct Audit<'a, S> {
    stack: Stack<'a, S>,
    verdicts: &'a [Cell<Verdict>],
}

impl<S: Scope> Scope for Audit<'_, S> {
    fn node(&self, node: NodeId) -> f64 {
        self.stack.node(node)
    }

    fn variable(&self, variable: Variable) -> f64 {
        self.stack.variable(variable)
    }

    fn reduce(&self, reduction: &Reduction) -> f64 {
        let tagged = self.stack.terms.iter().zip(self.verdicts);
        let tagged = tagged.filter(|(term, _)| term.tag.id() == reduction.tag);
        let values = tagged.clone().map(|(term, _)| term.value);
        let winner = reduction.winner(values.clone(), self);
        for (index, (_, verdict)) in tagged.enumerate() {
            let counts = winner.is_none_or(|it| it == index) || verdict.get() == Verdict::Counted;
            verdict.set(if counts { Verdict::Counted } else { Verdict::Outranked });
        }
        reduction.run(values, self)
    }
}
