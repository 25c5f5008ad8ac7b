//! How a value came to be, as data.

use attributes_document::Span;
use attributes_owner_chain::Owner;

use crate::{Fault, Part, Round};

/// A value and all that went into it. Displays as a tree.
///
/// An attribute that several others read is here once, so the size follows the rules and not the
/// number of paths through them.
#[derive(Clone, Debug)]
pub struct Explanation(Vec<Explained>);

/// How one attribute came to have its value.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Explained {
    /// The owner of its set, if that is in a host.
    pub owner: Option<Owner>,
    /// Its name as a formula writes it: `strength`, `base_of(strength)` or `wielder.strength`.
    pub attribute: String,
    /// What a read gives.
    pub value: f64,
    /// Its base. For a name read through a link, that is the unbound value.
    pub base: f64,
    /// Whether the game has set that, so that it is not the one at `span`.
    pub is_set: bool,
    /// The formula that gave the base, if it is derived.
    pub formula: Option<String>,
    /// Where the rules give its base.
    pub span: Option<Span>,
    /// Every modifier of it, counted or not.
    pub modifiers: Vec<Contribution>,
    /// The name of its stacking model, or the key of the combiner in that one's place.
    pub model: String,
    /// What the model gave, before rounding and bounds.
    pub stacked: f64,
    /// How that was rounded.
    pub round: Option<Round>,
    /// The bound that the value was moved to: [`Part::Min`] or [`Part::Max`], and its number.
    pub bound: Option<(Part, f64)>,
    /// Where the rules give that bound.
    pub bound_span: Option<Span>,
    /// What went wrong.
    pub faults: Vec<Fault>,
    /// What it read, as indices into [`Explanation::all`].
    pub inputs: Vec<usize>,
    /// Whether its modifiers and inputs have been [left out](Explanation::to_depth).
    pub is_cut: bool,
}

/// One modifier of an attribute.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contribution {
    /// Where it comes from.
    pub origin: Origin,
    /// Its tag.
    pub tag: String,
    /// Its value, if that was worked out and is finite.
    pub value: Option<f64>,
    /// Whether it counted, or why not.
    pub verdict: Verdict,
    /// Its value as written, if that is a formula.
    pub formula: Option<String>,
    /// Its `when` as written, if that is a formula.
    pub condition: Option<String>,
    /// Its `description`.
    pub description: Option<String>,
    /// Where it is written, if in a file.
    pub span: Option<Span>,
}

/// Where a modifier comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// The rules give it to every owner.
    Rules,
    /// The archetype with this name.
    Archetype(String),
    /// An attached bundle.
    Bundle {
        /// Its name, if the rules define it.
        name: Option<String>,
        /// The key that it is under.
        key: Option<String>,
        /// The bundle in which the modifier is written, if that is one that it includes.
        included: Option<String>,
    },
    /// A provider.
    Provider {
        /// The key of its hook.
        key: String,
        /// The owner that it is attached to.
        holder: Owner,
    },
}

/// Whether a modifier counted, or why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The model took it in. All that a combiner from code is given counts as this.
    Counted,
    /// Its `when` was 0.
    ConditionFalse,
    /// The read did not have the labels that it asks for.
    LabelsUnmet,
    /// The model takes the highest or lowest with its tag, and that was another.
    Outranked,
    /// The model did not look at its tag, as when an override leaves the rest unread.
    Unread,
    /// Its value or its condition was not finite, or a provider gave it a tag that is not allowed.
    Faulty,
    /// The model or the combiner failed, or the attribute is on a cycle, so its base is served.
    BaseServed,
    /// Its provider failed after giving it.
    ProviderFailed,
}

impl Contribution {
    pub(crate) fn new(origin: Origin, tag: &str, value: Option<f64>, verdict: Verdict) -> Self {
        let (formula, condition, description, span) = Default::default();
        Self { origin, tag: tag.into(), value, verdict, formula, condition, description, span }
    }
}

impl Explanation {
    /// Keeps the first of `account`, and those that it read, directly or not.
    pub(crate) fn of_first(mut account: Vec<Explained>) -> Self {
        let mut places = vec![None; account.len()];
        let (mut kept, mut order) = (Vec::new(), vec![0]);
        places[0] = Some(0);
        while let Some(&next) = order.get(kept.len()) {
            let mut explained = std::mem::take(&mut account[next]);
            let mut seen = foldhash::HashSet::default();
            explained.inputs.retain(|&input| seen.insert(input));
            for input in &mut explained.inputs {
                *input = *places[*input].get_or_insert_with(|| {
                    order.push(*input);
                    order.len() - 1
                });
            }
            kept.push(explained);
        }
        Self(kept)
    }

    /// The attribute that was asked about.
    pub fn root(&self) -> &Explained {
        &self.0[0]
    }

    /// That one first, and then everything that went into it.
    pub fn all(&self) -> &[Explained] {
        &self.0
    }

    /// This with so many levels of inputs spelt out. Of the next level it has only the values.
    #[must_use]
    pub fn to_depth(mut self, depth: usize) -> Self {
        let depths = self.depths();
        for (it, _) in self.0.iter_mut().zip(depths).filter(|it| it.1 > depth) {
            (it.is_cut, it.inputs, it.modifiers) = (!it.is_plain(), Vec::new(), Vec::new());
        }
        Self::of_first(self.0)
    }

    /// How far each is from the root. They are in that order.
    pub(super) fn depths(&self) -> Vec<usize> {
        let mut depths = vec![0];
        for (index, it) in self.0.iter().enumerate() {
            let count = it.inputs.iter().map(|input| input + 1).fold(depths.len(), usize::max);
            depths.resize(count, depths[index] + 1);
        }
        depths
    }
}
