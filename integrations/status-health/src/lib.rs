//! The ticks of a status hit or heal through the real pipeline, and death ends statuses.
//!
//! - **Placement:** on the receiver itself, which must have both the statuses and the health.
//!   Attaching it anywhere else is refused.
//! - **Range:** the amount of a tick is that of the hit or heal, and carries its remainder. A
//!   negative one is skipped and logged once.
//!
//! A hit is indirect, is credited to the source, and has the status's name as its cause. The source's
//! attacker modifiers are captured with the magnitude. All else is as it is at the tick.
//!
//! ```
//! use attributes_health::*;
//! use attributes_status_effects::*;
//! use attributes_status_health::{StatusHealthAdapter, TickHit};
//!
//! let rules = StatusRules::from_toml("statuses.poison = { duration = 5000, period = 1000, magnitude = 10 }")?;
//! let adapter = StatusHealthAdapter::default().hitting("poison", TickHit::default());
//!
//! let mut host = PlainHost::new();
//! let wolf = host.spawn_with(Health::new(100));
//! host.insert(wolf, Statuses::new(&rules))?;
//! host.attach(wolf, adapter.into_hook("status-health"))?;
//! host.attach(wolf, StatusHealthAdapter::death_hook("status-death"))?;
//! host.apply_status(wolf, &Application::of("poison"))?;
//! advance(&mut host, 9_000, &mut [&mut HealthSystem::default(), &mut StatusSystem::default()])?;
//! assert_eq!(host.health(wolf)?.current(), 50);
//! # Ok::<(), Failure>(())
//! ```

use std::collections::BTreeMap;

use attributes_document::{Node, Value};
use attributes_health::{Crit, Heal, Health, HealthRules, Hit, LifeEvent, ReadHealth, WriteHealth};
use attributes_status_effects::{
    Answer, Failure, Hook, HostMut, Incoming, Owner, Placement, Problems, Seam, Site, StatusDef,
    StatusEffect, StatusTick, Text, WriteStatuses,
};

/// A [`StatusEffect`] that makes the ticks of some statuses hit or heal their receiver.
#[derive(Clone, Debug, Default)]
pub struct StatusHealthAdapter(BTreeMap<String, Effect>);

#[derive(Clone, Debug)]
enum Effect {
    Hit(TickHit),
    Heal,
}

/// What kind of hit a tick is. Each field is the key of that name in a file.
#[derive(Clone, Debug, Default)]
pub struct TickHit {
    /// By default the first. In a file the key is `type`.
    pub damage_type: Option<Text>,
    /// Whether it skips armour and affinity.
    pub true_damage: bool,
    /// Whether it goes straight to health.
    pub skips_shields: bool,
    /// Whether it rolls for a crit, by the source's chance.
    pub can_crit: bool,
}

const BESIDE_BOTH: Placement = |host, owner| {
    <dyn StatusEffect>::PLACEMENT(host, owner).or_else(|| Health::BESIDE(host, owner))
};

impl StatusHealthAdapter {
    /// This adapter, with one more status that hits.
    #[must_use]
    pub fn hitting(mut self, status: &str, hit: TickHit) -> Self {
        self.0.insert(status.into(), Effect::Hit(hit));
        self
    }

    /// This adapter, with one more status that heals.
    #[must_use]
    pub fn healing(mut self, status: &str) -> Self {
        self.0.insert(status.into(), Effect::Heal);
        self
    }

    /// The same for a status of a rules file, if it has the key `hit` or `heal`.
    #[must_use]
    #[doc(hidden)]
    pub fn read(
        self,
        health: &HealthRules,
        (name, def): (&str, &StatusDef),
        status: &Node,
        problems: &mut Problems,
    ) -> Self {
        let hit = status.get("hit").and_then(|node| TickHit::read(health, node, problems));
        let heals = status.get("heal").and_then(|node| node.flag(problems)) == Some(true);
        let flaw = match (&hit, heals) {
            (None, false) => return self,
            (Some(_), true) => "cannot both hit and heal",
            _ if def.period.is_none() => "has no `period`, so it would never hit or heal",
            _ if def.magnitude < 0.0 => "hits or heals, so its magnitude cannot be negative",
            _ => return hit.into_iter().fold(self.healing(name), |it, hit| it.hitting(name, hit)),
        };
        problems.push(status.problem(format!("`{name}` {flaw}")));
        self
    }

    /// A handler for the same owner, which tells its statuses when it dies and when it is revived.
    pub fn death_hook(key: impl Into<String>) -> Hook {
        let hook = Hook::handler(key, |&LifeEvent { owner, is_alive, .. }, _, commands| {
            commands.push(move |host| host.set_dead(owner, !is_alive));
            Ok(())
        });
        hook.placed(BESIDE_BOTH)
    }
}

impl TickHit {
    fn read(health: &HealthRules, node: &Node, problems: &mut Problems) -> Option<Self> {
        if let Value::Bool(hits) = node.value() {
            return hits.then(Self::default);
        }
        let hit = node.fields(problems, |it| Self {
            damage_type: it.get("type"),
            true_damage: it.or("true_damage", false),
            skips_shields: it.or("skips_shields", false),
            can_crit: it.or("can_crit", false),
        });
        hit.damage_type.iter().for_each(|name| health.check_damage_type(name, problems));
        Some(hit)
    }

    fn hit<'a>(&'a self, status: &'a str, source: Option<Owner>, amount: f64) -> Hit<'a> {
        let mut hit =
            Hit::of(self.damage_type.as_deref(), amount).by(source).cause(status).indirect();
        (hit.is_true, hit.skips_shields) = (self.true_damage, self.skips_shields);
        hit.crit(if self.can_crit { Crit::Roll } else { Crit::Never })
    }
}

impl StatusEffect for StatusHealthAdapter {
    fn capture(&self, receiver: Site<'_>, status: Incoming<'_>) -> Answer {
        let Some(Effect::Hit(kind)) = self.0.get(status.name()) else { return Ok(None) };
        let hit = kind.hit(status.name(), status.source, status.definition().magnitude);
        Ok(Some(receiver.host.attacker_factor(receiver.owner, &hit)?))
    }

    fn tick(&self, host: &mut dyn HostMut, tick: &mut StatusTick<'_>) -> Result<(), Failure> {
        tick.carry = match self.0.get(tick.status) {
            Some(Effect::Hit(kind)) => {
                let mut hit = kind.hit(tick.status, tick.source, tick.amount);
                (hit.attacker_factor, hit.carry) = (Some(tick.captured), tick.carry);
                host.hit(tick.owner, &hit)?.remainder
            }
            Some(Effect::Heal) => {
                let mut heal = Heal::new(tick.amount).by(tick.source);
                heal.carry = tick.carry;
                host.heal(tick.owner, &heal)?.remainder
            }
            None => tick.carry,
        };
        Ok(())
    }

    fn into_hook(self, key: impl Into<String>) -> Hook {
        Hook::new::<dyn StatusEffect>(key, Box::new(self)).placed(BESIDE_BOTH)
    }
}
