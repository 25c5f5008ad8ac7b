//! The stages of a hit that concern its victim.

use attributes_owner_chain::{ChainError, Dice, Owner, Product, Round};

use super::rule::Progress;
use super::{Blow, Crit, Hit, HitOutcome, Impact, Portion, Stage};
use crate::draft::{Draft, Events};
use crate::heal::whole;
use crate::party::Party;
use crate::pool::MAX_AMOUNT;
use crate::stat::DEFAULTS;
use crate::{
    ArmorModel, AttackerDamageModifier, DamageAffinity, Death, HealthChange, Protection, Stat,
};

pub(super) struct Strike<'a> {
    pub(super) blow: Blow<'a>,
    pub(super) impact: &'a mut Impact,
    pub(super) attacker: Option<&'a Party<'a>>,
    pub(super) victim: &'a Party<'a>,
    /// The bit of each stage that has a rule.
    pub(super) ruled: u16,
    /// The key of the rule that vetoed the death.
    pub(super) spared_by: Option<&'a str>,
    /// What shields and health took, without an execution, or the point that the undying keep.
    dealt: u64,
    /// Where the event of the hit belongs, which cannot be written until any veto is known.
    event_at: usize,
}

/// Why a strike goes no further.
enum Stop {
    Missed(HitOutcome),
    Refused(Box<ChainError>),
}

impl From<ChainError> for Stop {
    #[cold]
    fn from(error: ChainError) -> Self {
        Self::Refused(error.into())
    }
}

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

/// Points are few enough for the signed conversions, which are much the quicker.
#[inline(always)]
fn amount_of(points: u64) -> f64 {
    points as i64 as f64
}

#[inline(always)]
fn points_of(whole_amount: f64) -> u64 {
    whole_amount as i64 as u64
}

impl<'a> Strike<'a> {
    #[inline(always)]
    pub(super) fn new(
        (hit, portions): (&'a Hit<'a>, &'a mut [Portion]),
        (attacker, victim): (Option<&'a Party<'a>>, &'a Party<'a>),
        draft: &Draft<'a>,
        dice: Dice,
        impact: &'a mut Impact,
    ) -> Self {
        let now = Progress {
            total: 0.0,
            dice,
            is_cancelled: false,
            is_clamped: false,
            returned: 0.0,
            spared_with: 0,
        };
        let mut blow = Blow {
            host: victim.site.host,
            victim: victim.site.owner,
            hit,
            combat: &draft.profile.combat,
            stage: Stage::Guard,
            portions,
            health: draft.state.life.gauge(),
            is_critical: false,
            now,
        };
        blow.map(|it| it.amount);
        Self { blow, impact, attacker, victim, ruled: 0, spared_by: None, dealt: 0, event_at: 0 }
    }

    /// Takes it through the stage `Health`, and says whether it landed. If not, `victim` is as it was.
    #[inline(never)]
    pub(super) fn land(
        &mut self,
        victim: &mut Draft<'_>,
        events: &mut Events,
    ) -> Result<bool, ChainError> {
        self.impact.amount = self.blow.now.total;
        match self.stages(victim, events) {
            Ok(()) => Ok(true),
            Err(Stop::Missed(outcome)) => {
                (self.impact.outcome, self.impact.remainder) = (outcome, self.blow.hit.carry);
                self.note(self.blow.stage, 0.0);
                Ok(false)
            }
            Err(Stop::Refused(error)) => Err(*error),
        }
    }

    #[inline(always)]
    fn stages(&mut self, victim: &mut Draft<'_>, events: &mut Events) -> Result<(), Stop> {
        self.find_rules();
        self.guard(victim)?;
        self.teams()?;
        self.attacker_modifiers()?;
        self.crit()?;
        self.armor()?;
        self.affinity()?;
        self.enter(Stage::Rounding)?;
        self.impact.remainder = self.round(self.blow.hit.carry);
        self.note_total(Stage::Rounding);
        self.shields(victim, events)?;
        self.health(victim)?;
        self.event_at = events.len();
        Ok(())
    }

    #[inline(always)]
    fn guard(&mut self, victim: &Draft<'_>) -> Result<(), Stop> {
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
    fn teams(&mut self) -> Result<(), Stop> {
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
    fn attacker_modifiers(&mut self) -> Result<(), Stop> {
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
    fn crit(&mut self) -> Result<(), Stop> {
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
    fn armor(&mut self) -> Result<(), Stop> {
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
    fn affinity(&mut self) -> Result<(), Stop> {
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

    #[inline(always)]
    fn shields(&mut self, victim: &mut Draft<'_>, events: &mut Events) -> Result<(), Stop> {
        self.enter(Stage::Shields)?;
        if self.blow.hit.skips_shields || victim.state.shields.is_empty() {
            return Ok(());
        }
        let mut has_broken = false;
        for index in 0..victim.state.shields.len() {
            let shield = &mut victim.state.shields[index];
            let (rule, had) = (self.blow.combat.shield(shield.id), shield.pool.current);
            for portion in self.blow.portions.iter_mut().filter(|it| rule.types.has(it.kind)) {
                portion.amount -=
                    amount_of(shield.pool.take(&rule.pool, points_of(portion.amount), victim.now));
            }
            self.impact.absorbed += had - shield.pool.current;
            if had > 0 && shield.pool.current == 0 {
                has_broken = true;
                victim
                    .tell(events, || HealthChange::ShieldBroken { shield: rule.pool.name.clone() });
            }
        }
        if has_broken {
            victim.drop_spent_shields(events);
        }
        self.blow.now.total -= amount_of(self.impact.absorbed);
        self.note_total(Stage::Shields);
        Ok(())
    }

    #[inline(always)]
    fn health(&mut self, victim: &mut Draft<'_>) -> Result<(), Stop> {
        self.enter(Stage::Health)?;
        let (profile, now, is_direct) = (victim.profile, victim.now, !self.blow.hit.is_indirect);
        let (damage, life) = (points_of(self.blow.now.total), &mut victim.state.life);
        let mut lost = life.take(&profile.life, damage, now);
        (self.impact.overkill, self.dealt) = (damage - lost, self.impact.absorbed + lost);
        self.blow.now.is_clamped |= lost < damage;
        if is_direct && lost > 0 && life.current > 0 {
            let threshold = self.stat(self.attacker, Stat::Execute)? * amount_of(life.max);
            if threshold > 0.0 && life.current <= Round::Down.count(threshold) {
                lost += life.take(&profile.life, life.current, now);
                self.impact.is_executed = true;
            }
        }
        (self.impact.lost, self.blow.health) = (lost, life.gauge());
        self.note(Stage::Health, amount_of(lost));
        let is_kept =
            victim.state.life.current == 0 && victim.state.is_protected(Protection::Undying, now);
        self.dealt -= u64::from(is_kept && !self.impact.is_executed);
        if self.dealt > 0 {
            victim.state.life.interrupt(&profile.life, now);
            for shield in &mut victim.state.shields {
                shield.pool.interrupt(&profile.combat.shield(shield.id).pool, now);
            }
            if is_direct && profile.invulnerable_after_hit > 0 {
                victim.state.protect(Protection::Invulnerable, profile.invulnerable_after_hit, now);
            }
        }
        Ok(())
    }

    /// What is to be stolen or reflected: the share `stat` of what was dealt, as rules leave it.
    #[inline(always)]
    pub(super) fn returned(
        &mut self,
        stage: Stage,
        of: &Party<'_>,
        stat: Stat,
    ) -> Result<f64, ChainError> {
        let exact = amount_of(self.dealt) * self.stat(Some(of), stat)?;
        self.blow.now.returned = self.blow.now.hold(exact);
        self.run_rules(stage)?;
        if self.blow.now.is_clamped {
            self.note(stage, amount_of(self.impact.lost));
        }
        Ok(self.blow.now.returned)
    }

    /// Goes on from the conclusion of an earlier strike, whose event has been put before its own.
    pub(super) fn follow(&mut self, earlier: &Strike<'_>, has_event: bool) {
        self.blow.now.dice = earlier.blow.now.dice;
        self.event_at += usize::from(has_event);
    }

    /// The stage `Death`, and the events of the hit.
    #[inline(always)]
    pub(super) fn conclude(
        &mut self,
        victim: &mut Draft<'_>,
        events: &mut Events,
    ) -> Result<(), ChainError> {
        if victim.state.life.current == 0 {
            self.death(victim, events)?;
        }
        let length = events.len();
        victim.tell(events, || {
            let (hit, Impact { absorbed, lost, is_critical, .. }) = (self.blow.hit, &*self.impact);
            let (absorbed, lost, is_critical) = (*absorbed, *lost, *is_critical);
            HealthChange::Hit {
                attacker: hit.attacker,
                cause: hit.cause.into(),
                absorbed,
                lost,
                is_critical,
            }
        });
        events.move_last(length, self.event_at);
        Ok(())
    }

    fn death(&mut self, victim: &mut Draft<'_>, events: &mut Events) -> Result<(), ChainError> {
        // An undying victim needs no veto, so none is used up.
        match victim.state.is_protected(Protection::Undying, victim.now) {
            true => self.blow.now.spared_with = 1,
            false => self.run_rules(Stage::Death)?,
        }
        let left = self.blow.now.spared_with.min(self.impact.lost);
        if left == 0 {
            self.impact.is_fatal = true;
            victim.die(
                Death { killer: self.blow.hit.attacker, overkill: self.impact.overkill },
                events,
            );
        } else {
            victim.state.life.current = left;
            self.impact.lost -= left;
            self.note(Stage::Death, amount_of(self.impact.lost));
            victim.tell(events, || HealthChange::Spared { rule: self.spared_by.map(String::from) });
        }
        Ok(())
    }

    #[inline(always)]
    fn stat(&mut self, of: Option<&Party<'_>>, stat: Stat) -> Result<f64, ChainError> {
        let Some(party) = of.filter(|it| it.follows || it.health.is_some()) else {
            return Ok(self.with_bonus(stat, DEFAULTS[stat as usize]));
        };
        let own = party.stat(stat)?;
        // An owner's own numbers are in range already.
        Ok(if party.follows || self.blow.hit.bonuses.is_some() {
            self.with_bonus(stat, own)
        } else {
            own
        })
    }

    fn with_bonus(&mut self, stat: Stat, own: f64) -> f64 {
        let value = own + self.blow.hit.bonuses.as_ref().map_or(0.0, |it| it[stat as usize]);
        self.blow.now.is_clamped |= !stat.range().contains(&value);
        stat.hold(value)
    }

    #[inline(always)]
    fn scale(&mut self, stage: Stage, factor: f64) {
        self.blow.map(|it| it.amount * factor);
        self.note_total(stage);
    }

    #[inline(always)]
    fn note(&mut self, stage: Stage, after: f64) {
        self.impact.note(stage, after);
        if self.blow.now.is_clamped {
            self.blow.now.is_clamped = false;
            self.impact.note_clamp(stage);
        }
    }

    #[inline(always)]
    fn note_total(&mut self, stage: Stage) {
        self.note(stage, self.blow.now.total);
    }

    #[inline(always)]
    fn note_any_clamp(&mut self, stage: Stage) {
        if self.blow.now.is_clamped {
            self.note_total(stage);
        }
    }

    /// Starts a stage at which the hit can still be cancelled.
    #[inline(always)]
    fn enter(&mut self, stage: Stage) -> Result<(), Stop> {
        self.blow.stage = stage;
        if self.ruled != 0 {
            self.run_rules(stage)?;
            if self.blow.now.is_cancelled {
                return Err(Stop::Missed(HitOutcome::Cancelled));
            }
        }
        Ok(())
    }
}
