//! A bundle, made ready to attach.

use std::fmt;
use std::sync::Arc;

use attributes_document::Problems;

use super::model::Term;
use super::modifier::{Modifier, Settled};
use super::order::{Flow, Ranks};
use super::{Rules, RulesId};
use crate::catalog::Catalog;
use crate::formula::Line;
use crate::node::{Group, NodeId};
use crate::{BundleDef, Error, ModifierDef};

/// Modifiers that are ready to attach to any set of their rules. Cloning one is cheap.
///
/// ```
/// # use attributes_core::{AttributeSet, Bundle, ModifierDef, Rules};
/// let rules = Rules::from_toml(r#"
///     attributes.attack = 10
///     bundles.sword.params.plus = 0
///     bundles.sword.modifiers = [{ attribute = "attack", value = "12 + plus" }]
/// "#)?;
/// let sword = rules.bundle("sword")?.with("plus", 3)?;
/// let rage = Bundle::new(&rules, ModifierDef::new("attack", "20%").tag("percent"))?;
///
/// let mut hero = AttributeSet::new(&rules);
/// hero.attach(&sword)?;
/// hero.attach(&rage)?;
/// assert_eq!(hero.get("attack")?, 30.0);
/// # Ok::<(), attributes_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Bundle(pub(crate) Arc<Instance>);

/// A bundle with a value for each parameter.
pub(crate) struct Instance {
    pub(crate) rule: Arc<BundleRule>,
    pub(crate) params: Box<[f64]>,
    /// The modifiers whose value cannot change, by page.
    pub(crate) constants: Box<[Constants]>,
    /// The indices of the modifiers that must be run at each evaluation.
    pub(crate) live: Box<[u32]>,
}

/// Those of one page.
pub(crate) struct Constants {
    pub(crate) targets: Group,
    /// How many terms the runs have in all.
    pub(crate) count: usize,
    pub(crate) runs: Box<[Run]>,
}

/// Those of one attribute.
pub(crate) struct Run {
    pub(crate) target: NodeId,
    /// In order.
    pub(crate) terms: Box<[Term]>,
    /// The attribute's line, if these are all the modifiers that it has.
    pub(crate) line_alone: Line,
}

pub(crate) struct BundleRule {
    pub(crate) rules: RulesId,
    pub(crate) name: Option<Arc<str>>,
    pub(crate) params: Catalog<f64>,
    pub(crate) modifiers: Box<[Modifier]>,
    pub(crate) flow: Flow,
    /// The pages that its formulas read or feed.
    pub(crate) live_pages: Box<[usize]>,
}

/// The parameters and modifiers of a bundle that has passed validation.
#[derive(Clone)]
pub(super) struct Contents {
    pub(super) params: Catalog<f64>,
    pub(super) modifiers: Box<[Modifier]>,
}

impl Bundle {
    /// Validates and compiles a bundle that `rules` do not define, such as a rolled item.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], with every problem that it has.
    pub fn new(rules: &Rules, definition: impl Into<BundleDef>) -> Result<Self, Error> {
        let mut problems = Problems::default();
        let contents = rules.0.vocabulary.bundle(&definition.into(), None, &mut problems);
        Ok(Self::assemble(rules.0.id, None, problems.or(contents)?, &rules.0.ranks))
    }

    /// Its name in the rules, if they define it.
    pub fn name(&self) -> Option<&str> {
        self.0.rule.name.as_deref()
    }

    /// Its parameters and their values.
    pub fn params(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.rule.params.names().zip(self.0.params.iter().copied())
    }

    /// This bundle with another value for one parameter.
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`] if it has no such parameter, and [`Error::NotFinite`].
    pub fn with(&self, param: &str, value: impl Into<f64>) -> Result<Self, Error> {
        let mut params = self.0.params.clone();
        params[self.0.rule.params.find(param)?] = Error::finite(value.into(), || param)?;
        Ok(Self::instantiate(self.0.rule.clone(), params))
    }

    pub(super) fn assemble(
        rules: RulesId,
        name: Option<Arc<str>>,
        Contents { params, modifiers }: Contents,
        ranks: &Ranks,
    ) -> Self {
        let flow = modifiers.iter().map(|modifier| ranks.flow(modifier)).max().unwrap_or_default();
        let formulas = modifiers
            .iter()
            .filter(|modifier| modifier.formulas().any(|formula| formula.as_number().is_none()));
        let nodes = formulas.flat_map(|modifier| modifier.inputs().chain([modifier.target]));
        let mut pages: Vec<usize> = nodes.map(NodeId::page).collect();
        pages.sort_unstable();
        pages.dedup();
        let defaults = params.items().copied().collect();
        let rule = BundleRule { rules, name, params, modifiers, flow, live_pages: pages.into() };
        Self::instantiate(Arc::new(rule), defaults)
    }

    fn instantiate(rule: Arc<BundleRule>, params: Box<[f64]>) -> Self {
        let (mut settled, mut live) = (Vec::new(), Vec::new());
        for (index, modifier) in (0..).zip(&rule.modifiers) {
            match modifier.settle(&params) {
                Settled::Constant(term) => settled.push((modifier, term)),
                Settled::Absent => {}
                Settled::Live => live.push(index),
            }
        }
        settled.sort_by(|(a, x), (b, y)| a.target.cmp(&b.target).then(x.order(y)));
        let pages = settled.chunk_by(|(a, _), (b, _)| a.target.page() == b.target.page());
        let constants = pages.map(Constants::new).collect();
        Self(Arc::new(Instance { rule, params, constants, live: live.into() }))
    }
}

impl Constants {
    fn new(settled: &[(&Modifier, Term)]) -> Self {
        let runs = settled.chunk_by(|(a, _), (b, _)| a.target == b.target).map(|run| {
            let (Modifier { target, model, .. }, _) = run[0];
            let terms: Box<[Term]> = run.iter().map(|&(_, term)| term).collect();
            Run { target: *target, line_alone: model.line(&terms), terms }
        });
        let mask = settled.iter().fold(0, |mask, (modifier, _)| mask | modifier.target.bit());
        let targets = Group { page: settled[0].0.target.page(), mask };
        Self { targets, count: settled.len(), runs: runs.collect() }
    }
}

impl Instance {
    /// Each live modifier, with its index.
    pub(crate) fn live(&self) -> impl Iterator<Item = (u32, &Modifier)> {
        self.live.iter().map(|&index| (index, &self.rule.modifiers[index as usize]))
    }
}

impl fmt::Debug for Bundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bundle = f.debug_struct(self.name().unwrap_or("Bundle"));
        self.params().for_each(|(name, value)| _ = bundle.field(name, &value));
        bundle.finish()
    }
}

/// What can be attached: a [`Bundle`], its name, or a definition to compile on the spot.
pub trait IntoBundle {
    /// Looks it up in `rules` or compiles it, if it is not a bundle already.
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`] for a name, and [`Error::Invalid`] for a definition.
    fn into_bundle(self, rules: &Rules) -> Result<Bundle, Error>;
}

macro_rules! into_bundle {
    ($($source:ty),+ => $convert:expr) => {$(
        impl IntoBundle for $source {
            #[inline]
            fn into_bundle(self, rules: &Rules) -> Result<Bundle, Error> {
                $convert(rules, self)
            }
        }
    )+};
}

into_bundle!(Bundle => |_, bundle| Ok(bundle));
into_bundle!(&Bundle => |_, bundle| Ok(Bundle::clone(bundle)));
into_bundle!(&str, &String => Rules::bundle);
into_bundle!(BundleDef, ModifierDef => Bundle::new);
