//! The stacking models of a game, by name.

use std::sync::Arc;

use attributes_document::{Problem, Problems, Text};

use super::model::Model;
use super::vocabulary::distinct;
use crate::catalog::Catalog;
use crate::formula::{Formula, Names, Place, TagReader, Tags};
use crate::{FormulaDef, NameKind, RulesBuilder};

const STANDARD: &str = "highest(override, (base + sum(flat) + highest(best)) \
    * (1 + sum(percent)) * product(multiply) + sum(final))";
const STANDARD_TAGS: [&str; 6] = ["flat", "percent", "multiply", "best", "final", "override"];

pub(super) struct Models {
    /// That of an attribute that names none.
    default: Arc<Model>,
    standard: Arc<Model>,
    none: Arc<Model>,
    all: Catalog<Arc<Model>>,
}

impl Models {
    /// Gives the tags too, since models bring them into being.
    pub(super) fn compile(
        definitions: &RulesBuilder,
        names: Names<'_>,
        problems: &mut Problems,
    ) -> (Self, Tags) {
        let mut tags = Tags::new(definitions.tags.iter().map(Text::as_str), STANDARD_TAGS);
        let mut compile = |name: &str, formula: &FormulaDef, problems: &mut Problems| {
            let (mut read, known_problems) = (Vec::new(), problems.len());
            let place = Place::Model(TagReader { tags: &mut tags, read: &mut read });
            let subject = format_args!("the stacking model `{name}`");
            let formula = Formula::compile(formula, subject, names, place, problems);
            // A broken model takes any tag, since nobody knows which it was meant to read.
            let is_off = name == "none" || problems.len() > known_problems;
            Arc::new(Model::new(name, formula, read, &tags, is_off))
        };
        let mut all = Catalog::new(NameKind::Model);
        let [standard, none] = [("standard", STANDARD), ("none", "base")].map(|(name, formula)| {
            let model = compile(name, &formula.into(), problems);
            all.add(name, model.clone());
            model
        });
        let mut models = Self { default: standard.clone(), standard, none, all };
        for (name, model) in distinct(NameKind::Model, &definitions.models, problems) {
            if models.built_in(name).is_some() {
                let message =
                    format!("the stacking model `{name}` is built in: choose another name");
                problems.push(Problem::new(name.span(), message));
            }
            models.all.add(name, compile(name, &model.formula, problems));
        }
        let default = definitions.stacking.0.as_ref().map(|(name, at)| Text::new(name, at.clone()));
        models.default = models.find(default.as_ref(), problems).clone();
        (models, tags)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.all.names()
    }

    /// That of each, and under no name that of the default.
    pub(super) fn formulas(&self) -> impl Iterator<Item = (&str, &Formula)> {
        let all = self.names().zip(self.all.items()).chain([("", &self.default)]);
        all.map(|(name, model)| (name, &model.formula))
    }

    fn built_in(&self, name: &str) -> Option<&Arc<Model>> {
        [&self.standard, &self.none].into_iter().find(|model| model.name.eq_ignore_ascii_case(name))
    }

    pub(super) fn find(&self, name: Option<&Text>, problems: &mut Problems) -> &Arc<Model> {
        let Some(name) = name else { return &self.default };
        let defined = || self.all.resolve(name, problems).map(|index| &self.all[index]);
        self.built_in(name).or_else(defined).unwrap_or(&self.none)
    }
}
