//! Healing: its modifiers, rounding, and overheal.

use attributes_owner_chain::{Owner, Round};
use serde::{Deserialize, Serialize};

use crate::draft::{Draft, Events};
use crate::pool::MAX_AMOUNT;
use crate::{HealingModifier, HealthChange, HealthError, MAX_POINTS};

/// An amount of healing, and who gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Heal {
    /// It must be finite and not negative.
    pub amount: f64,
    /// Who is credited with it.
    pub healer: Option<Owner>,
    /// Whether it is the lifesteal of a hit.
    pub is_lifesteal: bool,
    /// For a periodic heal, the [`remainder`](HealReceipt::remainder) of the one before.
    pub carry: f64,
}

/// What a heal did at each stage. `rounded` is always `healed + overheal`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HealReceipt {
    /// The dead are not healed, and all that follows is then 0.
    pub is_dead: bool,
    /// The product of the healing modifiers.
    pub factor: f64,
    /// Whether an answer of theirs was out of range, or the amount was past [`MAX_POINTS`].
    pub is_clamped: bool,
    /// The amount times the factor, made whole.
    pub rounded: u64,
    /// What rounding left over.
    pub remainder: f64,
    /// What health gained.
    pub healed: u64,
    /// What it had no room for.
    pub overheal: u64,
    /// How much of that went to the profile's overheal shield.
    pub shielded: u64,
}

impl Heal {
    /// A heal from nobody.
    pub fn new(amount: impl Into<f64>) -> Self {
        Self { amount: amount.into(), healer: None, is_lifesteal: false, carry: 0.0 }
    }

    /// This heal from `healer`.
    #[must_use]
    pub fn by(self, healer: impl Into<Option<Owner>>) -> Self {
        Self { healer: healer.into(), ..self }
    }
}

/// `amount` made whole, and what that leaves over.
#[inline(always)]
pub(crate) fn whole(round: Round, amount: f64) -> (u64, f64) {
    let whole = round.count(amount).min(MAX_POINTS);
    (whole, amount.min(MAX_AMOUNT) - whole as i64 as f64)
}

impl Draft<'_> {
    #[inline(never)]
    pub(crate) fn heal(
        &mut self,
        heal: &Heal,
        events: &mut Events,
    ) -> Result<HealReceipt, HealthError> {
        let amount = HealthError::amount("the amount of a heal", heal.amount)?;
        let remainder = HealthError::carry(heal.carry)?;
        if self.state.death.is_some() {
            return Ok(HealReceipt { is_dead: true, ..HealReceipt::default() });
        }
        let (site, profile) = (self.party.site, self.profile);
        let factor = self
            .party
            .hooks
            .product::<dyn HealingModifier>(profile.healing_factors.clone(), |modifier| {
                modifier.factor(site, heal)
            })?;
        let amount = amount * factor.value;
        let (rounded, remainder) = whole(profile.combat.round, amount + remainder);
        let healed = self.state.life.add(&profile.life, rounded, self.now);
        let overheal = rounded - healed;
        self.tell(events, || HealthChange::Healed { healer: heal.healer, healed, overheal });
        let shielded = match profile.overheal.filter(|_| overheal > 0) {
            Some(shield) => self.add_to_shield(shield, overheal, events)?,
            None => 0,
        };
        let (factor, is_clamped) = (factor.value, factor.is_clamped || amount > MAX_AMOUNT);
        Ok(HealReceipt {
            is_dead: false,
            factor,
            is_clamped,
            rounded,
            remainder,
            healed,
            overheal,
            shielded,
        })
    }
}
