//! How a value came to be, as data.

use std::fmt;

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
    /// What went wrong.
    pub faults: Vec<Fault>,
    /// What it read, as indices into [`Explanation::all`].
    pub inputs: Vec<usize>,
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
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Or a long chain would take the square of its length in spaces.
        const MAX_INDENT: usize = 32;
        let (mut is_shown, mut stack) = (vec![false; self.0.len()], vec![(0, 0)]);
        while let Some((index, depth)) = stack.pop() {
            let (it, indent) = (&self.0[index], "  ".repeat(depth.min(MAX_INDENT)));
            let owner = it
                .owner
                .filter(|_| it.owner != self.root().owner)
                .map(|owner| format!(" of {owner}"));
            write!(f, "{indent}{}{} = {}", it.attribute, owner.unwrap_or_default(), it.value)?;
            if std::mem::replace(&mut is_shown[index], true) {
                writeln!(f, ", as above")?;
                continue;
            }
            writeln!(f)?;
            it.details().iter().try_for_each(|line| writeln!(f, "{indent}  {line}"))?;
            stack.extend(it.inputs.iter().rev().map(|&input| (input, depth + 1)));
        }
        Ok(())
    }
}

impl Explained {
    fn details(&self) -> Vec<String> {
        let mut lines = Vec::new();
        let is_link = self.attribute.contains('.');
        if !is_link
            && (self.formula.is_some() || self.value != self.base || !self.modifiers.is_empty())
        {
            let formula = self.formula.as_ref().map(|formula| format!(" from `{formula}`"));
            lines.push(format!("base {}{}", self.base, formula.unwrap_or_default()));
        }
        lines.extend(self.modifiers.iter().map(Contribution::to_string));
        if !is_link
            && self.stacked != self.base
            && (self.stacked != self.value || self.model != "standard")
        {
            lines.push(format!("`{}` gives {}", self.model, self.stacked));
        }
        let rounded = self.round.map(|round| round.apply(self.stacked));
        lines.extend(rounded.filter(|&it| it != self.stacked).map(|it| format!("rounded to {it}")));
        lines.extend(self.bound.map(|(part, bound)| match part {
            Part::Min => format!("raised to its min, {bound}"),
            _ => format!("held to its max, {bound}"),
        }));
        lines.extend(self.faults.iter().map(|fault| format!("fault: {fault}")));
        lines
    }
}

impl fmt::Display for Contribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.tag)?;
        self.value.iter().try_for_each(|value| write!(f, " {value}"))?;
        self.formula.iter().try_for_each(|formula| write!(f, " (`{formula}`)"))?;
        write!(f, " from {}", self.origin)?;
        match self.verdict {
            Verdict::Counted => Ok(()),
            Verdict::ConditionFalse => {
                write!(f, ": not counted, `{}` is false", self.condition.as_deref().unwrap_or("0"))
            }
            Verdict::LabelsUnmet => f.write_str(": not counted, the read has other labels"),
            Verdict::Outranked => f.write_str(": not counted, another outranks it"),
            Verdict::Unread => f.write_str(": not counted, the model did not read its tag"),
            Verdict::Faulty => f.write_str(": not counted, it is faulty"),
            Verdict::BaseServed => f.write_str(": not counted, the base is served"),
            Verdict::ProviderFailed => f.write_str(": not counted, the provider failed"),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rules => f.write_str("the rules"),
            Self::Archetype(name) => write!(f, "the archetype `{name}`"),
            Self::Provider { key, holder } => write!(f, "the provider `{key}` on {holder}"),
            Self::Bundle { name, key, included } => {
                included.iter().try_for_each(|included| write!(f, "`{included}` in "))?;
                match name {
                    Some(name) => write!(f, "`{name}`")?,
                    None => f.write_str("a bundle")?,
                }
                key.iter().filter(|_| key != name).try_for_each(|key| write!(f, " under `{key}`"))
            }
        }
    }
}
