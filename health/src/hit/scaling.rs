//! The stages that work out how much damage there is. They change no state.

use attributes_owner_chain::{ChainError, Owner, Product};

use super::strike::{Stop, Strike, amount_of};
use super::{Blow, Crit, Hit, HitOutcome, Stage};
use crate::draft::Draft;
use crate::heal::whole;
use crate::party::Party;
use crate::pool::MAX_AMOUNT;
use crate::{ArmorModel, AttackerDamageModifier, DamageAffinity, Protection, Stat};

/// The product of the modifiers on `attacker`.
#[inline(always)]
pub(crate) fn attacker_factor(
    attacker: &Party<'_>,
    victim: Owner,
    hit: &Hit<'_>,
) -> Result<Product, ChainError> {
    let ask = |it: &dyn AttackerDamageModifier| it.factor(attacker.site, victim, hit);
    attacker.hooks.product::<dyn AttackerDamageModifier>(0.0..=f64::MAX, ask)
}

impl<'a> Strike<'a> {
    #[inline(always)]
    pub(super) fn guard(&mut self, victim: &Draft<'_>) -> Result<(), Stop> {
        self.enter(Stage::Guard)?;
        if victim.state.death.is_some() {
            return Err(Stop::Missed(HitOutcome::Dead));
        }
        if victim.state.is_protected(Protection::Invulnerable, victim.now) {
            return Err(Stop::Missed(HitOutcome::Invulnerable));
        }
        self.note_any_clamp(Stage::Guard);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn teams(&mut self) -> Result<(), Stop> {
        self.enter(Stage::Teams)?;
        let team = |party: &Party<'a>| party.health?.team.as_deref();
        if let Some(own) = team(self.victim)
            && self.attacker.filter(|it| it.site.owner != self.blow.victim).and_then(team)
                == Some(own)
        {
            match self.blow.combat.friendly_fire {
                0.0 => return Err(Stop::Missed(HitOutcome::Friendly)),
                share => self.scale(Stage::Teams, share),
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn attacker_modifiers(&mut self) -> Result<(), Stop> {
        self.enter(Stage::Attacker)?;
        let (factor, is_cancelled) = match (self.blow.hit.attacker_factor, self.attacker) {
            (Some(factor), _) => (factor, factor == 0.0),
            (None, None) => return Ok(()),
            (None, Some(attacker)) => {
                let product = attacker_factor(attacker, self.blow.victim, self.blow.hit)?;
                self.blow.now.is_clamped = product.is_clamped;
                (product.value, product.has_zero)
            }
        };
        if is_cancelled {
            return Err(Stop::Missed(HitOutcome::Cancelled));
        }
        self.scale(Stage::Attacker, factor);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn crit(&mut self) -> Result<(), Stop> {
        self.enter(Stage::Crit)?;
        let is_critical = match self.blow.hit.crit {
            Crit::Roll => {
                let chance = self.stat(self.attacker, Stat::CritChance)?;
                self.blow.now.dice.roll(chance)
            }
            Crit::Always => true,
            Crit::Never => false,
        };
        if is_critical {
            (self.blow.is_critical, self.impact.is_critical) = (true, true);
            let multiplier = self.stat(self.attacker, Stat::CritMultiplier)?;
            self.scale(Stage::Crit, multiplier);
        }
        self.note_any_clamp(Stage::Crit);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn armor(&mut self) -> Result<(), Stop> {
        self.enter(Stage::Armor)?;
        let mut armor =
            if self.blow.hit.is_true { 0.0 } else { self.stat(Some(self.victim), Stat::Armor)? };
        if armor > 0.0 {
            armor *= 1.0 - self.stat(self.attacker, Stat::PercentPenetration)?;
            armor -= self.stat(self.attacker, Stat::FlatPenetration)?.min(armor);
            let combat = self.blow.combat;
            let factor = match combat.armor_model {
                ArmorModel::Ratio => combat.armor_halves_at / (combat.armor_halves_at + armor),
                ArmorModel::Flat => {
                    let armored =
                        self.blow.portions.iter().filter(|it| combat.armored.has(it.kind));
                    let total: f64 = armored.map(|it| it.amount).sum();
                    if total > armor { (total - armor) / total } else { 0.0 }
                }
            };
            self.blow.map(|it| it.amount * if combat.armored.has(it.kind) { factor } else { 1.0 });
            self.note_total(Stage::Armor);
        }
        self.note_any_clamp(Stage::Armor);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn affinity(&mut self) -> Result<(), Stop> {
        self.enter(Stage::Affinity)?;
        let (Party { site, hooks, .. }, Blow { hit, combat, .. }) = (self.victim, &self.blow);
        let (hit, combat, mut is_clamped) = (*hit, *combat, false);
        if hit.is_true {
            return Ok(());
        }
        self.blow.try_map(
            #[inline(always)]
            |portion| {
                let ask =
                    |it: &dyn DamageAffinity| it.factor(*site, combat.type_name(portion.kind), hit);
                let product = hooks.product::<dyn DamageAffinity>(0.0..=f64::MAX, ask)?;
                is_clamped |= product.is_clamped;
                Ok::<_, Stop>(portion.amount * product.value)
            },
        )?;
        self.blow.now.is_clamped |= is_clamped;
        self.note_total(Stage::Affinity);
        Ok(())
    }

    /// Rounds the running total, so that the portions come out whole and add up to the whole of
    /// their sum. Gives what is left over.
    #[inline(always)]
    pub(super) fn round(&mut self, carry: f64) -> f64 {
        let (mut exact, mut given, mut remainder) = (carry, 0, carry);
        for portion in self.blow.portions.iter_mut().filter(|it| it.amount > 0.0) {
            exact += portion.amount;
            let earlier = given;
            (given, remainder) = whole(self.blow.combat.round, exact);
            portion.amount = amount_of(given - earlier);
        }
        self.blow.now.total = amount_of(given);
        self.blow.now.is_clamped |= exact > MAX_AMOUNT + 1.0;
        remainder
    }
}
