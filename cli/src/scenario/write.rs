//! The steps that write to a set. A `preview` takes them too.

use attributes_document::{Fields, Problem, Problems, Span, Text};
use game_attributes::{AttributeDef, Batch, Bundle, BundleDef, Error, Rules};

use super::cast::Cast;
use super::stage::At;
use super::step::{Action, Kind, Numbers};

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

pub(super) const STEPS: &[Kind] = &[
    ("set", |it| Some(Action::Write(Write::Set(it.require("values")?)))),
    ("adjust", |it| Some(Action::Write(Write::Adjust(it.require("values")?)))),
    ("attach", |it| {
        Some(Action::Write(Write::Attach { key: it.get("key"), bundle: BundleStep::read(it)? }))
    }),
    ("detach", |it| Some(Action::Write(Write::Detach(it.require("key")?)))),
    ("link", |it| Some(Action::Write(Write::Link { to: it.get("to"), link: it.require("link")? }))),
    ("define", |it| Some(Action::Write(Write::Define(it.require("attributes")?)))),
    ("restore", |it| {
        let unnamed = Text::new("", Some(it.table().span().clone()));
        Some(Action::Write(Write::Restore(it.or("name", unnamed))))
    }),
];

impl BundleStep {
    pub(super) fn read(it: &mut Fields<'_>) -> Option<Self> {
        let step = it.table();
        match (
            it.node("bundle"),
            ["modifiers", "include"].iter().any(|key| step.get(key).is_some()),
        ) {
            (Some(_), false) => {
                let params = it.get("params").unwrap_or_default();
                Some(Self::Named(it.get("bundle")?, params))
            }
            (None, true) => Some(Self::Inline(BundleDef::from_fields(it), step.span().clone())),
            _ => {
                it.skip_the_rest();
                let message = "this step takes either `bundle`, or `modifiers` and `include`";
                it.problems.push(step.problem(message));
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
