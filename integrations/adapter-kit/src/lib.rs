//! What every adapter shares: which attribute, how it converts, and what a miss means.
//!
//! An adapter is a [`Mapping`] and an implementation of one seam that calls it.
//!
//! ```
//! use attributes_adapter_kit::*;
//!
//! let rules = Rules::from_toml("attributes.might = 40")?;
//! let mapping = Mapping::new(&rules, "might", "1 + value / 100", Miss::NoOpinion)?;
//!
//! let mut host = PlainHost::new();
//! let hero = host.spawn_with(HostedSet::from(AttributeSet::new(&rules)));
//! let rock = host.spawn();
//! assert_eq!(mapping.answer(Site { host: &host, owner: hero })?, Some(1.4));
//! assert_eq!(mapping.answer(Site { host: &host, owner: rock })?, None);
//! # Ok::<(), Failure>(())
//! ```

#[doc(no_inline)]
pub use attributes_core::*;
#[doc(no_inline)]
pub use attributes_document::{Fields, FromNode};
#[doc(no_inline)]
pub use attributes_owner_chain::*;

use attributes_document::Value;

/// Turns an attribute into the answer of a seam. Nothing in it has a default, since only the game
/// knows what 40 strength is worth.
#[derive(Clone, Debug)]
pub struct Mapping {
    handle: Attribute,
    name: String,
    labels: Labels,
    conversion: Conversion,
    miss: Miss,
}

/// What to answer when the owner has no attributes, or lacks this one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Miss {
    /// Nothing, as if the adapter were not there.
    NoOpinion,
    /// This, with no conversion.
    Fixed(f64),
    /// It fails: it is skipped, and that is logged once.
    Error,
}

impl Mapping {
    /// A mapping of `attribute` through `conversion`, a formula of `value` and the tables of `rules`.
    /// On a set of other rules, the attribute is found by its name.
    ///
    /// # Errors
    ///
    /// If `rules` lack the attribute, the formula is invalid, or a fixed answer is not finite.
    pub fn new(
        rules: &Rules,
        attribute: impl Into<Text>,
        conversion: impl Into<FormulaDef>,
        miss: Miss,
    ) -> Result<Self, Problems> {
        let (name, mut problems) = (attribute.into(), Problems::default());
        let handle = rules.find_attribute(&name);
        if handle.is_none() {
            problems.unknown("attribute", &name, rules.attributes().map(|(name, _)| name));
        }
        let conversion = rules.conversion(conversion).map_err(|it| problems.append(it)).ok();
        if let Miss::Fixed(answer) = miss
            && !answer.is_finite()
        {
            let message =
                format!("the answer to a miss of `{name}` is {answer}, which is not finite");
            problems.push(Problem::new(name.span(), message));
        }
        match handle.zip(conversion).filter(|_| problems.is_empty()) {
            Some((handle, conversion)) => Ok(Self {
                handle,
                name: name.to_string(),
                labels: Labels::default(),
                conversion,
                miss,
            }),
            None => Err(problems),
        }
    }

    /// This mapping, with its reads carrying `labels`.
    #[must_use]
    pub fn labelled(self, labels: Labels) -> Self {
        Self { labels, ..self }
    }

    /// Reads the keys `attribute`, `conversion`, `miss` and `labels` of an adapter in a rules file.
    #[doc(hidden)]
    pub fn read(rules: &Rules, adapter: &mut Fields<'_>) -> Option<Self> {
        let attribute = adapter.require::<Text>("attribute");
        let (conversion, miss) =
            (adapter.require::<FormulaDef>("conversion"), adapter.require("miss"));
        let labels: Vec<Text> = adapter.get("labels").unwrap_or_default();
        let labels = rules.labels(labels.iter().map(Text::as_str)).map_err(|error| {
            adapter
                .problems
                .push(Problem::new(labels.first().and_then(Text::span), error.to_string()))
        });
        // With stand-ins for what is missing, the problems of the rest are still found.
        let mapping = Self::new(
            rules,
            attribute?,
            conversion.unwrap_or(0.into()),
            miss.unwrap_or(Miss::Error),
        );
        Some(mapping.map_err(|it| adapter.problems.append(it)).ok()?.labelled(labels.ok()?))
    }

    /// The converted value of the attribute, on whatever serves the site's owner.
    ///
    /// # Errors
    ///
    /// For a miss under [`Miss::Error`], and for a read that could not be right.
    #[inline]
    pub fn answer(&self, site: Site<'_>) -> Answer {
        let reader = match site.host.attributes(site.owner) {
            Ok(reader) => reader.labelled(&self.labels),
            Err(error) => return self.without_a_value(error),
        };
        match reader.get(self.handle) {
            Ok(value) => Ok(Some(self.conversion.apply(value))),
            Err(error) => self.without_the_handle(reader, error),
        }
    }

    #[cold]
    fn without_the_handle(&self, reader: Reader<'_>, error: Error) -> Answer {
        let value = match (error, reader.rules().find_attribute(&self.name)) {
            (Error::ForeignHandle, Some(handle)) => reader.get(handle),
            (Error::ForeignHandle, None) => {
                return self.missed(|| format!("there is no attribute `{}`", self.name).into());
            }
            (error, _) => Err(error),
        };
        value.map_or_else(|it| self.without_a_value(it), |it| Ok(Some(self.conversion.apply(it))))
    }

    #[cold]
    fn without_a_value(&self, error: Error) -> Answer {
        match error {
            Error::NoSource(_) | Error::Miss { .. } => self.missed(|| error.into()),
            error => Err(error.into()),
        }
    }

    fn missed(&self, failure: impl FnOnce() -> Failure) -> Answer {
        match self.miss {
            Miss::NoOpinion => Ok(None),
            Miss::Fixed(answer) => Ok(Some(answer)),
            Miss::Error => Err(failure()),
        }
    }
}

/// From `"no_opinion"`, `"error"` or a number.
impl FromNode for Miss {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        match node.value() {
            Value::String(word) if word.starts_with(char::is_alphabetic) => node.word(
                "miss",
                &[("no_opinion", Self::NoOpinion), ("error", Self::Error)],
                problems,
            ),
            _ => f64::from_node(node, problems).map(Self::Fixed),
        }
    }
}
