//! Formulas can read how full health, a named pool or a shield is: "on low life".
//!
//! The adapter is a provider that overrides one attribute. On an owner without it, or without that
//! pool, the attribute keeps its base, so give a ratio the base 1.
//!
//! - **Placement:** on the pool's owner, which must have the attribute set too. Attaching it anywhere
//!   else is refused. Unlike other providers, it gives nothing to the sets below.
//! - **Range:** a ratio is from 0 to 1, and is 0 for a maximum of 0.
//!
//! ```
//! use attributes_adapter_kit::*;
//! use attributes_health::*;
//! use attributes_pool_attributes::{PoolAdapter, Reading};
//!
//! let rules = Rules::from_toml("attributes = { life = 1, fury = 'life < 35%' }")?;
//! let adapter = PoolAdapter::new(&rules, "life", Reading::Ratio, HEALTH)?;
//!
//! let mut host = PlainHost::new();
//! let hero = host.spawn_with(HostedSet::from(AttributeSet::new(&rules)));
//! host.insert(hero, Health::new(100))?;
//! host.attach(hero, adapter.into_hook("life"))?;
//! host.hit(hero, &Hit::new(66))?;
//! assert_eq!(host.attributes(hero)?.get("fury")?, 1.0);
//! # Ok::<(), Failure>(())
//! ```

use attributes_adapter_kit::{
    AttributeSet, Doubt, Error, Failure, Fields, Hook, Host, HostedSet, ModifierDef,
    ModifierProvider, Modifiers, Owner, Problem, Problems, Query, Rules, Text, Touches, Verdict,
};
use attributes_health::{HEALTH, Health, HealthError, HealthRules, ReadHealth};

const TAG: &str = "override";

/// What an attribute is to show of a pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// Its value.
    Current,
    /// Its maximum.
    Max,
    /// The one as a share of the other.
    Ratio,
}

/// A [`ModifierProvider`] that makes an attribute show a pool of its owner.
#[derive(Clone, Debug)]
pub struct PoolAdapter {
    attribute: String,
    reading: Reading,
    pool: String,
}

impl PoolAdapter {
    /// An adapter that makes `attribute` show a reading of `pool`.
    ///
    /// # Errors
    ///
    /// If `rules` lack the attribute, or its stacking model does not read the tag `override`.
    pub fn new(
        rules: &Rules,
        attribute: impl Into<Text>,
        reading: Reading,
        pool: &str,
    ) -> Result<Self, Problems> {
        let attribute = attribute.into();
        let mut set = AttributeSet::new(rules);
        let attached = set.attach(ModifierDef::new(attribute.clone(), 0).tag(TAG));
        let problem = |message: String| Problem::new(attribute.span(), message).into();
        match attached.and_then(|_| set.reader().explain(attribute.as_str())) {
            Ok(why) if why.root().modifiers.iter().any(|it| it.verdict == Verdict::Unread) => {
                Err(problem(format!(
                    "`{attribute}` cannot show a pool, since its model does not read `{TAG}`"
                )))
            }
            Ok(_) => Ok(Self { attribute: attribute.to_string(), reading, pool: pool.into() }),
            Err(Error::Invalid(problems)) => Err(problems),
            Err(error) => Err(problem(error.to_string())),
        }
    }

    /// Reads it from a rules file: the keys `attribute`, `reading` and `pool`.
    #[doc(hidden)]
    pub fn read(rules: &Rules, health: &HealthRules, adapter: &mut Fields<'_>) -> Option<Self> {
        let readings =
            [("current", Reading::Current), ("max", Reading::Max), ("ratio", Reading::Ratio)];
        let attribute = adapter.require::<Text>("attribute");
        let reading = adapter.require_word("reading", &readings);
        let pool: Text = adapter.or("pool", HEALTH.into());
        health.check_pool(&pool, adapter.problems);
        Self::new(rules, attribute?, reading?, &pool).map_err(|it| adapter.problems.append(it)).ok()
    }
}

impl ModifierProvider for PoolAdapter {
    fn provide(&self, query: Query<'_>, modifiers: &mut Modifiers<'_>) -> Result<(), Failure> {
        if query.owner() != query.holder() {
            return Ok(());
        }
        let gauge = match query.host().health(query.owner())?.pool(&self.pool) {
            Err(HealthError::Unknown(_)) => return Ok(()),
            gauge => gauge?,
        };
        let value = match self.reading {
            Reading::Current => gauge.current as f64,
            Reading::Max => gauge.max as f64,
            Reading::Ratio => gauge.ratio(),
        };
        modifiers.add(TAG, value);
        Ok(())
    }

    fn touches(&self, touches: &mut Touches<'_>) {
        touches.add(&self.attribute);
    }

    fn into_hook(self, key: impl Into<String>) -> Hook {
        Hook::new::<dyn ModifierProvider>(key, Box::new(self)).placed(placement)
    }
}

fn placement(host: &dyn Host, owner: Owner) -> Option<Doubt> {
    let looked_for = "on an owner that has both the health and the attribute set";
    let no_set = || Doubt::unless_beside::<HostedSet>(host, owner, looked_for);
    Doubt::unless_beside::<Health>(host, owner, looked_for)
        .or_else(|| no_set().map(|doubt| Doubt { belongs_on: None, ..doubt }))
}
