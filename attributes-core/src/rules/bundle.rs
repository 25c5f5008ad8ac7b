//! A bundle, made ready to attach.

use std::fmt;
use std::sync::Arc;

use attributes_document::{Problems, Text};
use serde::{Deserialize, Serialize};

use super::contents::{Contents, Inner, MAX_INCLUDED, Packer, Parametric};
use super::modifier::{Modifier, Settled};
use super::order::{Flow, Ranks};
use super::term::Term;
use super::{Compiled, Rules, RulesId};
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
    /// Its own, and then the inner ones.
    pub(crate) params: Box<[f64]>,
    /// Which of its own were given a value, and so do not follow the rules. Empty, if none was.
    given: Box<[bool]>,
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
    /// The rules, or the run-time attribute, without which it means nothing.
    pub(crate) rules: RulesId,
    pub(crate) source: Source,
    pub(crate) contents: Arc<Contents>,
    pub(crate) flow: Flow,
    pub(crate) captures: bool,
}

/// Where a bundle comes from, which is what a snapshot keeps of it.
#[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Source {
    Named(Arc<str>),
    Defined(Arc<BundleDef>),
}

impl Source {
    pub(crate) fn name(&self) -> Option<&str> {
        if let Self::Named(name) = self { Some(name) } else { None }
    }
}

impl Bundle {
    /// Validates and compiles a bundle that `rules` do not define, such as a rolled item.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], with every problem that it has.
    pub fn new(rules: &Rules, definition: impl Into<BundleDef>) -> Result<Self, Error> {
        let (definition, mut problems) = (definition.into(), Problems::default());
        let Compiled { vocabulary, bundles, ranks, .. } = &*rules.0;
        let find = |name: &Text, problems: &mut Problems| {
            Some(bundles[bundles.resolve(name, problems)?].0.rule.contents.clone())
        };
        let mut packer = Packer { vocabulary, problems: &mut problems, budget: MAX_INCLUDED };
        let contents = packer.pack(&definition, None, find);
        let newest = contents.nodes().map(NodeId::value).max();
        let id = newest.map_or(rules.0.id, |node| rules.handle(node).rules);
        Ok(Self::assemble(
            id,
            Source::Defined(definition.into()),
            problems.or(contents)?.into(),
            ranks,
        ))
    }

    /// Its name in the rules, if they define it.
    pub fn name(&self) -> Option<&str> {
        self.0.rule.source.name()
    }

    /// Whether the two have one name in their rules, or one definition, whatever their parameters.
    #[doc(hidden)]
    pub fn is_like(&self, other: &Self) -> bool {
        self.0.rule.source == other.0.rule.source
    }

    /// Its parameters and their values.
    pub fn params(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.rule.contents.params.names().zip(self.0.params.iter().copied())
    }

    /// This bundle with another value for one parameter.
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`] if it has no such parameter, and [`Error::NotFinite`].
    pub fn with(&self, param: &str, value: impl Into<f64>) -> Result<Self, Error> {
        self.with_all([(param, value.into())])
    }

    pub(crate) fn with_all<'a>(
        &self,
        params: impl IntoIterator<Item = (&'a str, f64)>,
    ) -> Result<Self, Error> {
        let (contents, mut own) = (&self.0.rule.contents, self.own_params().to_vec());
        let mut given =
            Box::from_iter((0..own.len()).map(|it| self.0.given.get(it) == Some(&true)));
        for (name, value) in params {
            let index = contents.params.find(name)?;
            (own[index], given[index]) = (Error::finite(value, || name)?, true);
        }
        let params = contents.all_params(&own, |_, _| f64::NAN);
        Ok(Self::instantiate(self.0.rule.clone(), params, given))
    }

    pub(crate) fn given_params(&self) -> impl Iterator<Item = (&str, f64)> {
        self.params().zip(&self.0.given).filter(|(_, is_given)| **is_given).map(|(param, _)| param)
    }

    /// This bundle with what `capture` gives as the value of each captured modifier.
    pub(crate) fn capturing(&self, capture: impl FnMut(&Parametric, &[f64]) -> f64) -> Self {
        let params = self.0.rule.contents.all_params(self.own_params(), capture);
        Self::instantiate(self.0.rule.clone(), params, self.0.given.clone())
    }

    /// The attribute, the tag and formula, and the value of each captured modifier.
    pub(crate) fn captured(&self) -> impl Iterator<Item = (NodeId, &[Arc<str>; 2], f64)> {
        let inner =
            self.0.rule.contents.inner.iter().zip(&self.0.params[self.own_params().len()..]);
        inner.filter_map(|(it, &value)| {
            if let Inner::Captured(node, words, _) = it {
                Some((*node, words, value))
            } else {
                None
            }
        })
    }

    fn own_params(&self) -> &[f64] {
        &self.0.params[..self.0.rule.contents.params.len()]
    }

    pub(super) fn assemble(
        rules: RulesId,
        source: Source,
        contents: Arc<Contents>,
        ranks: &Ranks,
    ) -> Self {
        let modifiers = &contents.modifiers;
        let flow = modifiers.iter().map(|modifier| ranks.flow(modifier)).max().unwrap_or_default();
        let captures = contents.inner.iter().any(|inner| matches!(inner, Inner::Captured(..)));
        let params =
            contents.all_params(&Vec::from_iter(contents.params.items().copied()), |_, _| f64::NAN);
        Self::instantiate(
            Arc::new(BundleRule { rules, source, contents, flow, captures }),
            params,
            Box::default(),
        )
    }

    fn instantiate(rule: Arc<BundleRule>, params: Box<[f64]>, given: Box<[bool]>) -> Self {
        let (mut settled, mut live) = (Vec::new(), Vec::new());
        for (index, modifier) in (0..).zip(&rule.contents.modifiers) {
            match modifier.settle(&params) {
                Settled::Constant(term) => settled.push((modifier, term)),
                Settled::Absent => {}
                Settled::Live => live.push(index),
            }
        }
        settled.sort_by(|(a, x), (b, y)| a.target.cmp(&b.target).then(x.order(y)));
        let pages = settled.chunk_by(|(a, _), (b, _)| a.target.page() == b.target.page());
        let constants = pages.map(Constants::new).collect();
        Self(Arc::new(Instance { rule, params, given, constants, live: live.into() }))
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
        self.live.iter().map(|&index| (index, &self.rule.contents.modifiers[index as usize]))
    }
}

impl fmt::Debug for Bundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bundle = f.debug_struct(self.name().unwrap_or("Bundle"));
        self.params().for_each(|(name, value)| _ = bundle.field(name, &value));
        bundle.finish()
    }
}

impl Rules {
    /// A bundle, if it is one of these rules.
    #[inline]
    pub(crate) fn own_bundle(&self, bundle: impl IntoBundle) -> Result<Bundle, Error> {
        let bundle = bundle.into_bundle(self)?;
        if self.accepts(bundle.0.rule.rules) { Ok(bundle) } else { self.inherited_bundle(&bundle) }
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
