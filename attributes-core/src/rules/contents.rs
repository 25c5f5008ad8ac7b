//! What a bundle holds, once the bundles that it includes are laid out flat inside it.

use std::sync::Arc;

use attributes_document::{Problem, Problems, Text};

use super::modifier::{Modifier, WithParams};
use super::ordered::compile_in_order;
use super::vocabulary::{Vocabulary, check_name, distinct};
use crate::catalog::Catalog;
use crate::formula::{self, Formula, Place, Scope};
use crate::node::NodeId;
use crate::{BundleDef, FormulaDef, IncludeDef, NameKind};

/// How many modifiers, parameters and requirements `include` may copy in all. Bundles that each
/// include the last one twice would otherwise double at every step.
pub(super) const MAX_INCLUDED: usize = 1_000_000;

#[derive(Clone)]
pub(crate) struct Contents {
    /// Its own parameters, with their defaults.
    pub(crate) params: Catalog<f64>,
    /// The parameters that follow those, which no one sets by name.
    pub(crate) inner: Vec<Inner>,
    pub(crate) modifiers: Vec<Modifier>,
    /// Each attribute that it asks for, and how much.
    pub(crate) requirements: Vec<(NodeId, Parametric)>,
}

#[derive(Clone)]
pub(crate) enum Inner {
    /// A parameter of an included bundle, at its default or as it is passed.
    Default(f64),
    Passed(Parametric),
    /// The value of a captured modifier of this attribute, with this tag and formula. It is NaN until the bundle is attached.
    Captured(NodeId, [Arc<str>; 2], Parametric),
}

/// A formula whose parameters start at `first`.
#[derive(Clone)]
pub(crate) struct Parametric {
    pub(super) formula: Formula,
    first: usize,
}

impl Parametric {
    pub(crate) fn run(&self, params: &[f64], attributes: &impl Scope) -> f64 {
        self.formula.program.run(&WithParams { params, first: self.first, attributes })
    }

    fn shifted(&self, by: usize) -> Self {
        Self { formula: self.formula.clone(), first: self.first + by }
    }
}

/// Compiles the bundles of the rules, each after those that it includes.
pub(super) fn pack_all(
    definitions: &[(Text, BundleDef)],
    vocabulary: &Vocabulary,
    problems: &mut Problems,
) -> Catalog<Arc<Contents>> {
    let (kind, mut budget) = ((NameKind::Bundle, "include"), MAX_INCLUDED);
    compile_in_order(
        kind,
        definitions,
        |it| it.includes.iter().map(|it| &it.bundle),
        problems,
        |name, bundle, find, problems| {
            let mut packer = Packer { vocabulary, problems, budget };
            let contents = packer.pack(bundle, Some(name), |name, _| find(name));
            budget = packer.budget;
            Arc::new(contents)
        },
    )
}

/// Compiles one bundle.
pub(super) struct Packer<'a> {
    pub(super) vocabulary: &'a Vocabulary,
    pub(super) problems: &'a mut Problems,
    /// How much more `include` may copy.
    pub(super) budget: usize,
}

impl Packer<'_> {
    /// `find` gives the bundles that it includes.
    pub(super) fn pack(
        &mut self,
        bundle: &BundleDef,
        name: Option<&str>,
        find: impl Fn(&Text, &mut Problems) -> Option<Arc<Contents>>,
    ) -> Contents {
        let params = self.params(&bundle.params);
        let mut contents =
            Contents { params, inner: Vec::new(), modifiers: Vec::new(), requirements: Vec::new() };
        let written_in = name.map(Arc::from);
        for definition in &bundle.modifiers {
            let Some(mut modifier) =
                self.vocabulary.modifier(definition, &contents.params, self.problems)
            else {
                continue;
            };
            if definition.is_captured {
                let stand_in = modifier.value.captured_in(contents.param_count());
                let formula = std::mem::replace(&mut modifier.value, stand_in);
                let words = [definition.tag.as_deref().unwrap_or("flat"), definition.value.text()]
                    .map(Arc::from);
                contents.inner.push(Inner::Captured(
                    modifier.target,
                    words,
                    Parametric { formula, first: 0 },
                ));
            }
            contents.modifiers.push(Modifier { written_in: written_in.clone(), ..modifier });
        }
        for (name, least) in &bundle.requires {
            let least =
                self.formula(least, format_args!("the required `{name}`"), &contents.params);
            let attribute = self.vocabulary.names.resolve(name, self.problems);
            contents.requirements.extend(attribute.map(|it| (NodeId::of_attribute(it), least)));
        }
        for include in &bundle.includes {
            if let Some(part) = find(&include.bundle, self.problems) {
                self.include(&mut contents, include, &part);
            }
        }
        contents
    }

    fn params(&mut self, definitions: &[(Text, FormulaDef)]) -> Catalog<f64> {
        let mut params = Catalog::new(NameKind::Parameter);
        for (name, default) in distinct(NameKind::Parameter, definitions, self.problems) {
            check_name(NameKind::Parameter, name, self.problems);
            if self.vocabulary.names.index_of(name).is_some() {
                let message = format!("the parameter `{name}` has the name of an attribute");
                self.problems.push(Problem::new(name.span(), message));
            }
            let subject = format_args!("the parameter `{name}`");
            params.add(name, formula::constant(default, subject, self.problems));
        }
        params
    }

    fn include(&mut self, whole: &mut Contents, include: &IncludeDef, part: &Contents) {
        let mut params = Vec::from_iter(part.params.items().map(|&it| Inner::Default(it)));
        for (name, value) in distinct(NameKind::Parameter, &include.params, self.problems) {
            let passed = self.formula(value, format_args!("the parameter `{name}`"), &whole.params);
            if !passed.formula.inputs.is_empty() {
                let message =
                    format!("what is passed as `{name}` can name parameters, but not attributes");
                self.problems.push(Problem::new(value.span(), message));
            }
            if let Some(index) = part.params.resolve(name, self.problems) {
                params[index] = Inner::Passed(passed);
            }
        }
        for (name, passed) in part.params.names().zip(&params) {
            // To pass it on and to keep its default are both likely, and give other numbers.
            if matches!(passed, Inner::Default(_)) && whole.params.index_of(name).is_some() {
                let message = format!(
                    "this bundle and `{}` both have the parameter `{name}`",
                    include.bundle
                );
                let help =
                    format!("pass it on with `params.{name} = \"{name}\"`, or pass a number");
                self.problems.push(Problem::new(include.bundle.span(), message).help(help));
            }
        }
        let size = part.param_count() + part.modifiers.len() + part.requirements.len();
        if size > self.budget {
            if std::mem::take(&mut self.budget) > 0 || self.problems.is_empty() {
                let message = format!(
                    "`include` copies more than the limit of {MAX_INCLUDED} modifiers and parameters"
                );
                self.problems.push(Problem::new(include.bundle.span(), message));
            }
            return;
        }
        self.budget -= size;

        let shift = whole.param_count();
        whole.inner.extend(params);
        whole.inner.extend(part.inner.iter().map(|inner| match inner {
            Inner::Default(value) => Inner::Default(*value),
            Inner::Passed(formula) => Inner::Passed(formula.shifted(shift)),
            Inner::Captured(target, words, formula) => {
                Inner::Captured(*target, words.clone(), formula.shifted(shift))
            }
        }));
        let shifted =
            |it: &Modifier| Modifier { first_param: it.first_param + shift, ..it.clone() };
        whole.modifiers.extend(part.modifiers.iter().map(shifted));
        whole
            .requirements
            .extend(part.requirements.iter().map(|(node, it)| (*node, it.shifted(shift))));
    }

    fn formula(
        &mut self,
        definition: &FormulaDef,
        subject: formula::Subject<'_>,
        params: &Catalog<f64>,
    ) -> Parametric {
        let names = self.vocabulary.names();
        let formula =
            Formula::compile(definition, subject, names, Place::Bundle(params), self.problems);
        Parametric { formula, first: 0 }
    }
}

impl Contents {
    fn param_count(&self) -> usize {
        self.params.len() + self.inner.len()
    }

    /// The values of all its parameters, given those of its own. `capture` has the values so far.
    pub(super) fn all_params(
        &self,
        own: &[f64],
        mut capture: impl FnMut(&Parametric, &[f64]) -> f64,
    ) -> Box<[f64]> {
        let mut params = own.to_vec();
        for inner in &self.inner {
            params.push(match inner {
                Inner::Default(value) => *value,
                Inner::Passed(formula) => formula.run(&params, &()),
                Inner::Captured(.., formula) => capture(formula, &params) + 0.0,
            });
        }
        params.into()
    }

    /// Every node that it names.
    pub(super) fn nodes(&self) -> impl Iterator<Item = NodeId> {
        let captured = self
            .inner
            .iter()
            .filter_map(|it| if let Inner::Captured(.., it) = it { Some(it) } else { None });
        let formulas = captured.chain(self.requirements.iter().map(|(_, least)| least));
        let modifiers = self.modifiers.iter().flat_map(|it| it.inputs().chain([it.target]));
        let required = self.requirements.iter().map(|&(node, _)| node);
        formulas.flat_map(|it| it.formula.inputs.iter().copied()).chain(modifiers).chain(required)
    }
}
