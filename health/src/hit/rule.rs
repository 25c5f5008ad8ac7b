//! A game's own rules, and the hit as they see it.

use arrayvec::ArrayVec;
use attributes_owner_chain::{Dice, Failure, Hook, Host, Owner, Seam};

use super::{Hit, MAX_PORTIONS, Stage};
use crate::pool::MAX_AMOUNT;
use crate::rules::Types;
use crate::{Gauge, Health};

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
#[derive(Clone)]
pub struct Blow<'a> {
    pub(super) host: &'a dyn Host,
    pub(super) victim: Owner,
    pub(super) hit: &'a Hit<'a>,
    pub(super) stage: Stage,
    pub(super) portions: ArrayVec<Portion<'a>, MAX_PORTIONS>,
    /// The victim's health, as the stages so far have left it.
    pub(super) health: Gauge,
    pub(super) dice: Dice,
    pub(super) is_critical: bool,
    pub(super) is_cancelled: bool,
    /// Whether a number has been held to its range since the last step.
    pub(super) is_clamped: bool,
    /// At the stages `Lifesteal` and `Reflect`, what is to be stolen or reflected.
    pub(super) returned: f64,
    pub(super) spared_with: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Portion<'a> {
    pub(super) name: &'a str,
    pub(super) kind: Types,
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
        if self.is_returning() { self.returned } else { self.total() }
    }

    /// The damage type of each portion, and what is left of it.
    pub fn portions(&self) -> impl Iterator<Item = (&'a str, f64)> {
        self.portions.iter().map(|it| (it.name, it.amount))
    }

    /// Whether something with this chance happens, by the host's dice.
    pub fn roll(&mut self, chance: f64) -> bool {
        self.dice.roll(chance)
    }

    /// Sets the [`amount`](Self::amount), which the portions share as they did. It is held to 0 or
    /// more, and after the stage `Rounding` it is made whole again.
    ///
    /// # Errors
    ///
    /// At the stage `Death`, and for a number that is not finite.
    pub fn set_amount(&mut self, amount: f64) -> Result<(), Failure> {
        if self.is_returning() {
            self.returned = self.held(amount)?;
            return Ok(());
        }
        let (total, count) = (self.total(), self.portions.len() as f64);
        self.set_portions(|_, it| amount * if total > 0.0 { it / total } else { 1.0 / count })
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
        for index in 0..self.portions.len() {
            let Portion { name, amount, .. } = self.portions[index];
            self.portions[index].amount = self.held(change(name, amount))?;
        }
        Ok(())
    }

    /// Cancels the hit: no shield is spent, and nothing triggers.
    ///
    /// # Errors
    ///
    /// After the stage `Shields`.
    pub fn cancel(&mut self) -> Result<(), Failure> {
        self.allow(Stage::Guard..=Stage::Shields, "cancel the hit")
            .map(|()| self.is_cancelled = true)
    }

    /// Vetoes the death. The victim is left with `health`: at least 1, and no more than it had.
    ///
    /// # Errors
    ///
    /// Before the stage `Death`.
    pub fn spare(&mut self, health: u64) -> Result<(), Failure> {
        self.allow(Stage::Death..=Stage::Death, "spare the victim")
            .map(|()| self.spared_with = health.max(1))
    }

    #[inline(always)]
    pub(super) fn total(&self) -> f64 {
        self.portions.iter().fold(0.0, |total, it| total + it.amount)
    }

    /// Multiplies the portions that `applies` picks by a finite factor that is not negative.
    #[inline(always)]
    pub(super) fn scale(&mut self, factor: f64, applies: impl Fn(&Portion<'_>) -> bool) {
        for portion in self.portions.iter_mut().filter(|it| applies(it)) {
            self.is_clamped |= portion.scale(factor);
        }
    }

    fn is_returning(&self) -> bool {
        matches!(self.stage, Stage::Lifesteal | Stage::Reflect)
    }

    fn held(&mut self, amount: f64) -> Result<f64, Failure> {
        if !amount.is_finite() {
            return Err(format!("it gave {amount}").into());
        }
        self.is_clamped |= !(0.0..=MAX_AMOUNT).contains(&amount);
        Ok(amount.clamp(0.0, MAX_AMOUNT) + 0.0)
    }

    fn allow(&self, stages: std::ops::RangeInclusive<Stage>, what: &str) -> Result<(), Failure> {
        match stages.contains(&self.stage) {
            true => Ok(()),
            false => Err(format!("a rule of the stage `{:?}` cannot {what}", self.stage).into()),
        }
    }
}

impl Portion<'_> {
    /// Says whether it saturated.
    #[inline(always)]
    pub(super) fn scale(&mut self, factor: f64) -> bool {
        let exact = self.amount * factor;
        self.amount = if exact > MAX_AMOUNT { MAX_AMOUNT } else { exact };
        exact > MAX_AMOUNT
    }
}
