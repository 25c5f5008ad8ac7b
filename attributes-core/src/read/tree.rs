//! An explanation as text.

use std::fmt;

use attributes_document::{Span, readable};

use crate::{Contribution, Explained, Explanation, Origin, Part, Verdict};

/// An attribute that several others read is spelt out where it is nearest to the root. With `{:#}`, each
/// line ends with its place in the rules.
impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Or a long chain would take the square of its length in spaces.
        const MAX_INDENT: usize = 32;
        let (all, depths) = (self.all(), self.depths());
        let (mut is_shown, mut stack) = (vec![false; all.len()], vec![(0, 0)]);
        while let Some((index, depth)) = stack.pop() {
            let (it, indent) = (&all[index], "  ".repeat(depth.min(MAX_INDENT)));
            let owner =
                it.owner.filter(|_| it.owner != self.root().owner).map(|it| format!(" of {it}"));
            write!(
                f,
                "{indent}{}{} = {}",
                it.attribute,
                owner.unwrap_or_default(),
                readable(it.value)
            )?;
            if it.is_plain() {
                let is_set = if it.is_set && f.alternate() { ", as set" } else { "" };
                write!(f, "{is_set}")?;
                end_line(f, it.base_span())?;
            } else if it.is_cut {
                writeln!(f, ", ...")?;
            } else if is_shown[index] || depth > depths[index] {
                writeln!(f, ", as {}", if is_shown[index] { "above" } else { "below" })?;
            } else {
                is_shown[index] = true;
                writeln!(f)?;
                for (line, span) in it.details() {
                    write!(f, "{indent}  {}", Vec::from_iter(line.split_whitespace()).join(" "))?;
                    end_line(f, span)?;
                }
                stack.extend(it.inputs.iter().rev().map(|&input| (input, depth + 1)));
            }
        }
        Ok(())
    }
}

fn end_line(f: &mut fmt::Formatter<'_>, span: Option<&Span>) -> fmt::Result {
    match span.filter(|_| f.alternate()) {
        Some(span) => writeln!(f, "  [{}:{}]", span.path().display(), span.line()),
        None => writeln!(f),
    }
}

impl Explained {
    /// Whether it is its base, and there is no more to say.
    pub(super) fn is_plain(&self) -> bool {
        let is_bare = self.formula.is_none() && self.modifiers.is_empty() && self.faults.is_empty();
        is_bare && self.inputs.is_empty() && self.value == self.base && !self.is_cut
    }

    fn base_span(&self) -> Option<&Span> {
        self.span.as_ref().filter(|_| !self.is_set)
    }

    fn details(&self) -> Vec<(String, Option<&Span>)> {
        let (mut lines, is_link) = (Vec::new(), self.attribute.contains('.'));
        if !is_link {
            let formula = self.formula.as_ref().map(|formula| format!(" from `{formula}`"));
            let source = formula.unwrap_or(if self.is_set { ", as set" } else { "" }.into());
            lines.push((format!("base {}{source}", readable(self.base)), self.base_span()));
        }
        lines.extend(self.modifiers.iter().map(|it| (it.to_string(), it.span.as_ref())));
        if !is_link
            && self.stacked != self.base
            && (self.stacked != self.value || self.model != "standard")
        {
            lines.push((format!("`{}` gives {}", self.model, readable(self.stacked)), None));
        }
        let rounded =
            self.round.map(|round| round.apply(self.stacked)).filter(|&it| it != self.stacked);
        lines.extend(rounded.map(|it| (format!("rounded to {}", readable(it)), None)));
        lines.extend(self.bound.map(|(part, bound)| {
            let moved = if part == Part::Min { "raised to its min" } else { "held to its max" };
            (format!("{moved}, {}", readable(bound)), self.bound_span.as_ref())
        }));
        lines.extend(self.faults.iter().map(|fault| (format!("fault: {fault}"), None)));
        lines
    }
}

impl Contribution {
    /// Why it did not count, in words, unless it did.
    pub fn why_not(&self) -> Option<String> {
        let why = match self.verdict {
            Verdict::Counted => return None,
            Verdict::ConditionFalse => {
                &format!("`{}` is false", self.condition.as_deref().unwrap_or("0"))
            }
            Verdict::LabelsUnmet => "the read has other labels",
            Verdict::Outranked => "another outranks it",
            Verdict::Unread => "the model did not read its tag",
            Verdict::Faulty => "it is faulty",
            Verdict::BaseServed => "the base is served",
            Verdict::ProviderFailed => "the provider failed",
        };
        Some(why.into())
    }
}

impl fmt::Display for Contribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.tag)?;
        self.value.iter().try_for_each(|&value| write!(f, " {}", readable(value)))?;
        self.formula.iter().try_for_each(|formula| write!(f, " (`{formula}`)"))?;
        write!(f, " from {}", self.origin)?;
        self.why_not().iter().try_for_each(|why| write!(f, ": not counted, {why}"))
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
