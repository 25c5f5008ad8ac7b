//! A status that is in effect attaches a bundle, with `magnitude` and `stacks` as its parameters.
//!
//! - **Placement:** on the receiver itself, the owner that has the statuses. Attaching it anywhere
//!   else is refused. The bundle goes to the one set that serves the receiver, under the key
//!   `status:` and the status's id, or another number if a load has brought two with that id to the set.
//! - **Range:** any. If the set refuses the bundle, as for a cycle, that is logged once.
//!
//! ```
//! use attributes_adapter_kit::*;
//! use attributes_status_effects::*;
//! use attributes_status_modifiers::StatusModifierAdapter;
//!
//! let rules = Rules::from_toml(r#"
//!     attributes.attack = 100
//!     bundles.fury.params = { magnitude = 0, stacks = 0 }
//!     bundles.fury.modifiers = [{ attribute = "attack", tag = "percent", value = "magnitude * stacks" }]
//! "#)?;
//! let statuses = StatusRules::from_toml("statuses.fury = { duration = 9, magnitude = 0.25, stacking = 'stack' }")?;
//! let adapter = StatusModifierAdapter::default().with("fury", rules.bundle("fury")?);
//!
//! let mut host = PlainHost::new();
//! let hero = host.spawn_with(HostedSet::from(AttributeSet::new(&rules)));
//! host.insert(hero, Statuses::new(&statuses))?;
//! host.attach(hero, adapter.into_hook("status-modifiers"))?;
//! host.apply_status(hero, &Application::of("fury").stacks(2))?;
//! assert_eq!(host.attributes(hero)?.get("attack")?, 150.0);
//! # Ok::<(), Failure>(())
//! ```

mod tether;

use std::collections::BTreeMap;

use attributes_adapter_kit::{
    AttributeSet, Bundle, BundleDef, Chain, Error, Failure, FromNode, HostMut, HostedSet,
    ModifierDef, Node, Problem, Problems, ReadAttributes, Rules, RulesBuilder, Text,
    WriteAttributes,
};
use attributes_status_effects::{Standing, StatusEffect};

pub use tether::StatusModifierSystem;

/// A [`StatusEffect`] that keeps a bundle attached for each status that has one.
#[derive(Clone, Debug, Default)]
pub struct StatusModifierAdapter(BTreeMap<String, Bundle>);

impl StatusModifierAdapter {
    /// This adapter, with a bundle for one more status. It need have neither parameter.
    #[must_use]
    pub fn with(mut self, status: &str, bundle: Bundle) -> Self {
        self.0.insert(status.into(), bundle);
        self
    }

    /// The same for a status of a rules file, if it has the key `bundle` or `modifiers`.
    #[must_use]
    #[doc(hidden)]
    pub fn read(self, rules: &Rules, name: &str, status: &Node, problems: &mut Problems) -> Self {
        let (at, bundle) = match (status.get("bundle"), status.get("modifiers")) {
            (None, None) => return self,
            (Some(node), None) => (node, node.text(problems).map(|name| rules.bundle(&name))),
            (None, Some(node)) => match rules.bundle(&Self::bundle_name(name)) {
                Ok(bundle) => (node, Some(Ok(bundle))),
                Err(_) => (node, inline(node, problems).map(|it| Bundle::new(rules, it))),
            },
            (Some(_), Some(node)) => {
                problems.push(node.problem("a status takes either `bundle` or `modifiers`"));
                return self;
            }
        };
        // One that closes a cycle with the rules alone could never be attached.
        let bundle = bundle.map(|it| {
            it.and_then(|it| match AttributeSet::new(rules).attach(&it) {
                Err(cycle @ Error::Cycle(_)) => Err(cycle),
                _ => Ok(it),
            })
        });
        match bundle {
            Some(Ok(bundle))
                if status.get("magnitude").is_none()
                    && let Some(own) = own_magnitude(&bundle) =>
            {
                let message =
                    format!("`{name}` has no `magnitude`, so 1 would replace its bundle's {own}");
                problems
                    .push(at.problem(message).help(format!("give the status `magnitude = {own}`")));
            }
            Some(Ok(bundle)) => return self.with(name, bundle),
            Some(Err(Error::Invalid(found))) => problems.append(found),
            Some(Err(error)) => problems.push(Problem::new(Some(at.span()), error.to_string())),
            None => {}
        }
        self
    }

    /// Defines the `modifiers` of a status as a bundle of the rules, for [`read`](Self::read) to find. A
    /// save then holds its name, and not its definition.
    #[doc(hidden)]
    pub fn define(rules: RulesBuilder, name: &str, status: &Node) -> RulesBuilder {
        let mut problems = Problems::default();
        let bundle = status.get("modifiers").and_then(|node| inline(node, &mut problems));
        let bundle = bundle.filter(|_| problems.is_empty());
        bundle
            .into_iter()
            .fold(rules, |rules, it| rules.unlisted_bundle(Self::bundle_name(name), it))
    }

    /// The name of that bundle.
    #[doc(hidden)]
    pub fn bundle_name(status: &str) -> String {
        format!("status:{status}")
    }

    /// The key under which the bundle of the status with this id is attached.
    pub fn key(id: u64) -> String {
        format!("status:{id}")
    }

    /// What a status is to have attached, if anything.
    fn bundle(&self, standing: &Standing<'_>) -> Result<Option<Bundle>, Error> {
        let Standing { status, stacks, magnitude, .. } = *standing;
        let Some(mut bundle) = self.0.get(status).filter(|_| stacks > 0).cloned() else {
            return Ok(None);
        };
        for (param, value) in [("magnitude", magnitude), ("stacks", stacks.into())] {
            if bundle.params().any(|it| it.0 == param && it.1 != value) {
                bundle = bundle.with(param, value)?;
            }
        }
        Ok(Some(bundle))
    }
}

impl StatusEffect for StatusModifierAdapter {
    fn changed(&self, host: &mut dyn HostMut, standing: &Standing<'_>) -> Result<(), Failure> {
        if !self.0.contains_key(standing.status) {
            return Ok(());
        }
        let bundle = self.bundle(standing)?;
        let key = tether::tie(host, standing, bundle.is_some())?;
        key.map_or(Ok(()), |key| put(host, standing, &key, bundle))
    }

    /// The set has come back with the bundle on it, which a patch may have outdated.
    fn restored(&self, host: &mut dyn HostMut, standing: &Standing<'_>) -> Result<(), Failure> {
        if tether::is_pending(host, standing)? {
            return Ok(());
        }
        let wanted = self.bundle(standing)?;
        let Some(key) = tether::tie(host, standing, wanted.is_some())? else { return Ok(()) };
        let is_right = host.read(|host| {
            let holder = host.attributes(standing.owner).ok()?.owner()?;
            let attached = host.state::<HostedSet>(holder).ok()??.attached(&key);
            Some(match (attached, &wanted) {
                (Some(it), Some(wanted)) => it.is_like(wanted) && it.params().eq(wanted.params()),
                (attached, wanted) => attached.is_none() && wanted.is_none(),
            })
        });
        if is_right == Some(false) { put(host, standing, &key, wanted) } else { Ok(()) }
    }
}

/// The default of a bundle's parameter `magnitude`, unless that is 0 or 1, which only hold its place.
fn own_magnitude(bundle: &Bundle) -> Option<f64> {
    let (_, default) = bundle.params().find(|it| it.0 == "magnitude")?;
    (default != 0.0 && default != 1.0).then_some(default)
}

/// The bundle of a status's key `modifiers`.
fn inline(node: &Node, problems: &mut Problems) -> Option<BundleDef> {
    let param = |it: BundleDef, name| it.param(Text::new(name, Some(node.span().clone())), 1);
    let empty = ["magnitude", "stacks"].into_iter().fold(BundleDef::new(), param);
    Some(
        Vec::<ModifierDef>::from_node(node, problems)?.into_iter().fold(empty, BundleDef::modifier),
    )
}

/// Makes `bundle` that of a status, on the set that serves its receiver.
fn put(
    host: &mut dyn HostMut,
    standing: &Standing<'_>,
    key: &str,
    bundle: Option<Bundle>,
) -> Result<(), Failure> {
    let written = host.write(standing.owner, |set| match bundle {
        Some(bundle) => set.attach_as(key, bundle).map(drop),
        None => set.detach_key(key).map(drop),
    });
    match written {
        Ok(()) | Err(Error::NotAttached { .. } | Error::NoSource(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
