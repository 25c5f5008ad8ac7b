//! A game's own rules, and the hit as they see it.

use attributes_owner_chain::{Dice, Failure, Hook, Host, Owner, Seam};

use super::{Hit, Stage};
use crate::pool::MAX_AMOUNT;
use crate::rules::{Combat, DamageType};
use crate::{Gauge, Health, HealthError};

/// A game's own rule, which runs just before the own work of one [`Stage`].
///
/// Among the subscribers of the host's registry it runs for every hit. On an owner it runs for the
/// hits that the owner takes, or deals. The subscribers' run first, then the attacker's, then the
/// victim's. If one fails or panics, what it did is undone, and the first failure is logged.
///
/// ```
/// # use attributes_health::*;
/// let dodge = DamageRule::taking(Stage::Attacker, |blow| {
///     if blow.roll(0.25) {
///         blow.cancel()?;
///     }
///     Ok(())
/// });
/// let mut host = PlainHost::new();
/// let rogue = host.spawn_with(Health::new(1_000));
/// host.attach(rogue, dodge.into_hook("dodge"))?;
/// for _ in 0..100 {
///     host.hit(rogue, &Hit::new(1))?;
/// }
/// assert!((915..935).contains(&host.health(rogue)?.current()));
/// # Ok::<(), Failure>(())
/// ```
pub struct DamageRule {
    pub(super) stage: Stage,
    pub(super) is_the_attackers: bool,
    pub(super) apply: Box<Apply>,
}

type Apply = dyn Fn(&mut Blow<'_>) -> Result<(), Failure> + Send + Sync;

impl Seam for DamageRule {}

impl DamageRule {
    /// A rule for the hits that its owner takes, or for all hits.
    pub fn taking(
        stage: Stage,
        apply: impl Fn(&mut Blow<'_>) -> Result<(), Failure> + Send + Sync + 'static,
    ) -> Self {
        Self { stage, is_the_attackers: false, apply: Box::new(apply) }
    }

    /// A rule for the hits that its owner deals.
    pub fn dealing(
        stage: Stage,
        apply: impl Fn(&mut Blow<'_>) -> Result<(), Failure> + Send + Sync + 'static,
    ) -> Self {
        Self { is_the_attackers: true, ..Self::taking(stage, apply) }
    }

    /// This rule under `key`, for an owner or for a registry's subscribers.
    pub fn into_hook(self, key: impl Into<String>) -> Hook {
        let placement = if self.is_the_attackers { Health::ON_AN_ATTACKER } else { Health::BESIDE };
        Hook::new(key, Box::new(self)).placed(placement)
    }
}

/// A hit on its way through the stages. Each way to change it is refused once its stage is past.
pub struct Blow<'a> {
    pub(super) host: &'a dyn Host,
    pub(super) victim: Owner,
    pub(super) hit: &'a Hit<'a>,
    pub(super) combat: &'a Combat,
    pub(super) stage: Stage,
    pub(super) portions: &'a mut [Portion],
    /// The victim's health, as the stages so far have left it.
    pub(super) health: Gauge,
    pub(super) is_critical: bool,
    pub(super) now: Progress,
}

/// What a rule can change, besides the portions.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    /// The sum of the portions.
    pub(super) total: f64,
    pub(super) dice: Dice,
    pub(super) is_cancelled: bool,
    /// Whether a number has been held to its range since the last step.
    pub(super) is_clamped: bool,
    /// At the stages `Lifesteal` and `Reflect`, what is to be stolen or reflected.
    pub(super) returned: f64,
    pub(super) spared_with: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Portion {
    pub(super) kind: DamageType,
    pub(super) amount: f64,
}

impl<'a> Blow<'a> {
    /// The owners, as they were before the hit.
    pub fn host(&self) -> &'a dyn Host {
        self.host
    }

    /// Who is hit.
    pub fn victim(&self) -> Owner {
        self.victim
    }

    /// The victim's health, as the stages so far have left it.
    pub fn health(&self) -> Gauge {
        self.health
    }

    /// The hit as it was given.
    pub fn hit(&self) -> &'a Hit<'a> {
        self.hit
    }

    /// Whether it has turned out to be a crit.
    pub fn is_critical(&self) -> bool {
        self.is_critical
    }

    /// What this stage is about to work on: the damage that is left, or at `Lifesteal` and `Reflect`
    /// what is to be stolen or reflected.
    pub fn amount(&self) -> f64 {
        if self.is_returning() { self.now.returned } else { self.now.total }
    }

    /// The damage type of each portion, and what is left of it.
    pub fn portions(&self) -> impl Iterator<Item = (&'a str, f64)> {
        self.portions.iter().map(|it| (self.combat.type_name(it.kind), it.amount))
    }

    /// Whether something with this chance happens, by the host's dice.
    pub fn roll(&mut self, chance: f64) -> bool {
        self.now.dice.roll(chance)
    }

    /// Sets the [`amount`](Self::amount), which the portions share as they did. It is held to 0 or
    /// more, and after the stage `Rounding` it is made whole again.
    ///
    /// # Errors
    ///
    /// At the stage `Death`, and for a number that is not finite.
    pub fn set_amount(&mut self, amount: f64) -> Result<(), Failure> {
        if self.is_returning() {
            self.now.returned = self.now.hold(finite(amount)?);
            return Ok(());
        }
        self.allow(Stage::Guard..=Stage::Health, "change the damage")?;
        finite(amount).map(|amount| self.share_out(amount))
    }

    /// Sets each portion to what `change` makes of its damage type and amount.
    ///
    /// # Errors
    ///
    /// After the stage `Health`, and for a number that is not finite.
    pub fn set_portions(
        &mut self,
        mut change: impl FnMut(&str, f64) -> f64,
    ) -> Result<(), Failure> {
        self.allow(Stage::Guard..=Stage::Health, "change the damage")?;
        let combat = self.combat;
        self.try_map(|it| finite(change(combat.type_name(it.kind), it.amount)))
    }

    /// Cancels the hit: no shield is spent, and nothing triggers.
    ///
    /// # Errors
    ///
    /// After the stage `Shields`.
    pub fn cancel(&mut self) -> Result<(), Failure> {
        self.allow(Stage::Guard..=Stage::Shields, "cancel the hit")
            .map(|()| self.now.is_cancelled = true)
    }

    /// Vetoes the death. The victim is left with `health`: at least 1, and no more than it had.
    ///
    /// # Errors
    ///
    /// Before the stage `Death`.
    pub fn spare(&mut self, health: u64) -> Result<(), Failure> {
        self.allow(Stage::Death..=Stage::Death, "spare the victim")
            .map(|()| self.now.spared_with = health.max(1))
    }

    /// Sets each portion to what `change` makes of it, which is not NaN, held to its range.
    #[inline(always)]
    pub(super) fn try_map<E>(
        &mut self,
        mut change: impl FnMut(Portion) -> Result<f64, E>,
    ) -> Result<(), E> {
        let mut total = 0.0;
        for portion in &mut *self.portions {
            portion.amount = self.now.hold(change(*portion)?);
            total += portion.amount;
        }
        self.now.total = total;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn map(&mut self, mut change: impl FnMut(Portion) -> f64) {
        let Ok(()) = self.try_map(|it| Ok::<_, !>(change(it)));
    }

    /// Makes the portions add up to `amount`, in the proportions that they have.
    pub(super) fn share_out(&mut self, amount: f64) {
        let (total, count) = (self.now.total, self.portions.len() as f64);
        self.map(|it| amount * if total > 0.0 { it.amount / total } else { 1.0 / count });
    }

    fn is_returning(&self) -> bool {
        matches!(self.stage, Stage::Lifesteal | Stage::Reflect)
    }

    fn allow(&self, stages: std::ops::RangeInclusive<Stage>, what: &str) -> Result<(), Failure> {
        match stages.contains(&self.stage) {
            true => Ok(()),
            false => Err(format!("a rule of the stage `{:?}` cannot {what}", self.stage).into()),
        }
    }
}

impl Portion {
    pub(super) fn order(&self) -> (DamageType, u64) {
        (self.kind, self.amount.to_bits())
    }

    #[inline(always)]
    pub(super) fn new(
        combat: &Combat,
        name: Option<&str>,
        amount: f64,
    ) -> Result<Self, HealthError> {
        let amount = HealthError::amount("the amount of a hit", amount)?;
        Ok(Self { kind: combat.damage_type(name)?, amount })
    }
}

impl Progress {
    #[inline(always)]
    pub(super) fn hold(&mut self, amount: f64) -> f64 {
        if (0.0..=MAX_AMOUNT).contains(&amount) {
            return amount;
        }
        self.is_clamped = true;
        amount.clamp(0.0, MAX_AMOUNT)
    }
}

fn finite(amount: f64) -> Result<f64, Failure> {
    if amount.is_finite() { Ok(amount + 0.0) } else { Err(format!("it gave {amount}").into()) }
}
