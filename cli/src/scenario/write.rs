//! The steps that write to a set. A `preview` takes them too.

use attributes_document::{Problem, Problems, Span, Text};
use game_attributes::{AttributeDef, Batch, Bundle, BundleDef, Error, Rules};

use super::stage::{At, Cast};
use super::step::{COMMON, Fields, Numbers};

pub(super) enum Write {
    Set(Numbers),
    Adjust(Numbers),
    Attach { key: Option<Text>, bundle: BundleStep },
    Detach(Text),
    Link { link: Text, to: Option<Text> },
    Define(Vec<(Text, AttributeDef)>),
    Restore(Text),
}

/// A bundle of the rules with parameters, or one that is written in the step.
pub(super) enum BundleStep {
    Named(Text, Numbers),
    Inline(BundleDef, Span),
}

pub(super) fn values(it: &mut Fields<'_>) -> Option<Numbers> {
    (it.allow(["values"]) & it.has("values")).then(|| it.numbers("values"))
}

pub(super) fn attach(it: &mut Fields<'_>) -> Option<Write> {
    Some(Write::Attach { key: it.text("key"), bundle: BundleStep::read(it, "key")? })
}

pub(super) fn detach(it: &mut Fields<'_>) -> Option<Write> {
    it.allow(["key"]);
    it.required_text("key").map(Write::Detach)
}

pub(super) fn link(it: &mut Fields<'_>) -> Option<Write> {
    it.allow(["link", "to"]);
    Some(Write::Link { to: it.text("to"), link: it.required_text("link")? })
}

pub(super) fn define(it: &mut Fields<'_>) -> Option<Write> {
    let read = |node: &_, problems: &mut _| Some(AttributeDef::read(node, problems));
    (it.allow(["attributes"]) & it.has("attributes"))
        .then(|| Write::Define(it.table("attributes", read)))
}

pub(super) fn restore(it: &mut Fields<'_>) -> Option<Write> {
    it.allow(["name"]);
    Some(Write::Restore(
        it.text("name").unwrap_or_else(|| Text::new("", Some(it.step.span().clone()))),
    ))
}

impl BundleStep {
    /// Reads it from a step that also has the key `other`.
    pub(super) fn read(it: &mut Fields<'_>, other: &str) -> Option<Self> {
        let is_inline = ["modifiers", "include"].iter().any(|key| it.step.get(key).is_some());
        match (it.step.get("bundle"), is_inline) {
            (Some(_), false) => {
                it.allow(["bundle", "params", other]);
                Some(Self::Named(it.text("bundle")?, it.numbers("params")))
            }
            (None, true) => {
                let others = [&COMMON[..], &[other]].concat();
                Some(Self::Inline(
                    BundleDef::read_among(it.step, &others, it.problems),
                    it.step.span().clone(),
                ))
            }
            _ => {
                it.allow(["bundle", "modifiers", "include", "params", "requires", other]);
                it.problems.push(
                    it.step
                        .problem("this step takes either `bundle`, or `modifiers` and `include`"),
                );
                None
            }
        }
    }

    pub(super) fn make(&self, rules: &Rules) -> Result<Bundle, Problems> {
        match self {
            Self::Named(name, params) => {
                params.iter().try_fold(rules.bundle(name).at(name.span())?, |it, (name, value)| {
                    it.with(name, *value).at(name.span())
                })
            }
            Self::Inline(definition, span) => Bundle::new(rules, definition.clone()).at(Some(span)),
        }
    }
}

impl Write {
    /// Every error is [`Error::Invalid`], so that it keeps its place in the file.
    pub(super) fn apply(
        &self,
        batch: &mut Batch<'_>,
        cast: &Cast,
        span: &Span,
    ) -> Result<(), Error> {
        Ok(match self {
            Self::Set(values) => values
                .iter()
                .try_for_each(|(name, x)| batch.set_base(name.as_str(), *x).at(name.span())),
            Self::Adjust(values) => values
                .iter()
                .try_for_each(|(name, x)| batch.adjust_base(name.as_str(), *x).at(name.span())),
            Self::Attach { key, bundle } => {
                let bundle = bundle.make(&batch.rules()?)?;
                match key.as_deref().or(bundle.name()) {
                    Some(key) => batch.attach_as(key, &bundle).map(drop).at(Some(span)),
                    None => batch.attach(&bundle).map(drop).at(Some(span)),
                }
            }
            Self::Detach(key) => batch.detach_key(key).map(drop).at(key.span()),
            Self::Link { link, to } => {
                batch.link(link, to.as_ref().map(|to| cast.owner(to)).transpose()?).at(link.span())
            }
            Self::Define(attributes) => attributes.iter().try_for_each(|(name, it)| {
                batch.define(name.clone(), it.clone()).map(drop).at(name.span())
            }),
            Self::Restore(name) => match cast.snapshots.get(name.as_str()) {
                Some(snapshot) => batch.restore(snapshot).at(Some(span)),
                None => {
                    Err(Problem::new(name.span(), "no snapshot has been taken under this name")
                        .into())
                }
            },
        }?)
    }
}
