//! The stages of a hit that concern its victim.

use arrayvec::ArrayVec;
use attributes_owner_chain::{ChainError, Dice, Hooks, Owner, Product, Round};

use super::rule::Portion;
use super::{Blow, Crit, DamageRule, Hit, HitOutcome, Impact, MAX_PORTIONS, Stage};
use crate::draft::{Draft, Events};
use crate::heal::whole;
use crate::party::Party;
use crate::pool::MAX_AMOUNT;
use crate::stat::DEFAULTS;
use crate::{
    ArmorModel, AttackerDamageModifier, DamageAffinity, Death, HealthChange, HealthError,
    Protection, Stat,
};

pub(super) struct Strike<'a> {
    pub(super) blow: Blow<'a>,
    pub(super) impact: &'a mut Impact,
    pub(super) attacker: Option<&'a Party<'a>>,
    victim: &'a Party<'a>,
    /// The bit of each stage that has a rule.
    ruled: u16,
    /// What shields and health took, before any execution or veto.
    pub(super) dealt: u64,
    /// Where the event of the hit belongs, which cannot be written until any veto is known.
    event_at: usize,
    spared_by: Option<String>,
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
    attacker.record.hooks.product::<dyn AttackerDamageModifier>(0.0..=f64::MAX, ask)
}

impl<'a> Strike<'a> {
    #[inline(always)]
    pub(super) fn new(
        hit: &'a Hit<'a>,
        (attacker, victim): (Option<&'a Party<'a>>, &'a Party<'a>),
        draft: &Draft<'a>,
        dice: Dice,
        impact: &'a mut Impact,
    ) -> Self {
        let blow = Blow {
            host: victim.site.host,
            victim: victim.site.owner,
            hit,
            stage: Stage::Guard,
            portions: ArrayVec::new(),
            health: draft.state.life.gauge(),
            dice,
            is_critical: false,
            is_cancelled: false,
            is_clamped: false,
            returned: 0.0,
            spared_with: 0,
        };
        Self { blow, impact, attacker, victim, ruled: 0, dealt: 0, event_at: 0, spared_by: None }
    }

    /// Takes it through the stage `Health`, and says whether it landed. If not, `victim` is as it was.
    #[inline(always)]
    pub(super) fn land(
        &mut self,
        victim: &mut Draft<'a>,
        events: &mut Events,
    ) -> Result<bool, HealthError> {
        self.validate(victim)?;
        match self.stages(victim, events) {
            Ok(()) => Ok(true),
            Err(Stop::Missed(outcome)) => {
                (self.impact.outcome, self.impact.remainder) = (outcome, self.blow.hit.carry);
                self.note(0.0);
                Ok(false)
            }
            Err(Stop::Refused(error)) => Err((*error).into()),
        }
    }

    #[inline(always)]
    fn validate(&mut self, victim: &Draft<'a>) -> Result<(), HealthError> {
        let hit = self.blow.hit;
        for &(name, amount) in &hit.portions {
            let (name, kind) = victim.profile.combat.damage_type(name)?;
            let mut portion =
                Portion { name, kind, amount: HealthError::amount("the amount of a hit", amount)? };
            self.blow.is_clamped |= portion.scale(1.0);
            self.blow.portions.push(portion);
        }
        self.impact.amount = self.blow.total();
        HealthError::carry(hit.carry)?;
        hit.attacker_factor
            .map(|it| HealthError::amount("an attacker's factor", it))
            .transpose()?;
        // Times 0, any number but a finite one is NaN.
        let value = hit.bonuses.iter().fold(0.0, |sum, it| sum + it * 0.0);
        match hit.misused {
            Some(stat) => Err(HealthError::NoSuchStat { stat, of: "a hit".into() }),
            None if hit.has_too_many_portions => Err(HealthError::TooManyPortions(MAX_PORTIONS)),
            None if value.is_nan() => {
                Err(HealthError::BadNumber { what: "a bonus of a hit", value })
            }
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn stages(&mut self, victim: &mut Draft<'a>, events: &mut Events) -> Result<(), Stop> {
        for (hooks, _) in self.rule_holders() {
            hooks
                .implementing::<DamageRule>()
                .for_each(|(_, it)| self.ruled |= 1 << it.stage as u16);
        }
        self.guard(victim)?;
        self.teams(victim)?;
        self.attacker_modifiers()?;
        self.crit()?;
        self.armor(victim)?;
        self.affinity()?;
        self.enter(Stage::Rounding)?;
        self.impact.remainder = self.round(self.blow.hit.carry);
        self.note(self.blow.total());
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
        if self.blow.is_clamped {
            self.note(self.blow.total());
        }
        Ok(())
    }

    #[inline(always)]
    fn teams(&mut self, victim: &Draft<'_>) -> Result<(), Stop> {
        self.enter(Stage::Teams)?;
        let team = |party: &Party<'a>| party.health?.team.as_deref();
        let attacker = self.attacker.filter(|it| it.site.owner != self.blow.victim);
        if attacker.and_then(team).is_some_and(|it| team(self.victim) == Some(it)) {
            match victim.profile.combat.friendly_fire {
                0.0 => return Err(Stop::Missed(HitOutcome::Friendly)),
                share => self.scale(share, |_| true),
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
                self.blow.is_clamped |= product.is_clamped;
                (product.value, product.has_zero)
            }
        };
        if is_cancelled {
            return Err(Stop::Missed(HitOutcome::Cancelled));
        }
        self.scale(factor, |_| true);
        Ok(())
    }

    #[inline(always)]
    fn crit(&mut self) -> Result<(), Stop> {
        self.enter(Stage::Crit)?;
        self.blow.is_critical = match self.blow.hit.crit {
            Crit::Roll => {
                let chance = self.stat(self.attacker, Stat::CritChance)?;
                self.blow.dice.roll(chance)
            }
            Crit::Always => true,
            Crit::Never => false,
        };
        self.impact.is_critical = self.blow.is_critical;
        if self.blow.is_critical {
            let multiplier = self.stat(self.attacker, Stat::CritMultiplier)?;
            self.scale(multiplier, |_| true);
        } else if self.blow.is_clamped {
            self.note(self.blow.total());
        }
        Ok(())
    }

    #[inline(always)]
    fn armor(&mut self, victim: &Draft<'_>) -> Result<(), Stop> {
        self.enter(Stage::Armor)?;
        if self.blow.hit.is_true {
            return Ok(());
        }
        let mut armor = self.stat(Some(self.victim), Stat::Armor)?;
        if armor > 0.0 {
            armor *= 1.0 - self.stat(self.attacker, Stat::PercentPenetration)?;
            armor -= self.stat(self.attacker, Stat::FlatPenetration)?.min(armor);
        } else if !self.blow.is_clamped {
            return Ok(());
        }
        let combat = &victim.profile.combat;
        let is_armored = |it: &Portion<'_>| it.kind.overlap(combat.armored);
        let factor = match combat.armor_model {
            ArmorModel::Ratio => combat.armor_halves_at / (combat.armor_halves_at + armor),
            ArmorModel::Flat => {
                let armored = self.blow.portions.iter().filter(|it| is_armored(it));
                let total: f64 = armored.map(|it| it.amount).sum();
                if total > armor { (total - armor) / total } else { 0.0 }
            }
        };
        self.scale(factor, is_armored);
        Ok(())
    }

    #[inline(always)]
    fn affinity(&mut self) -> Result<(), Stop> {
        self.enter(Stage::Affinity)?;
        let (Party { site, record, .. }, hit) = (self.victim, self.blow.hit);
        if hit.is_true {
            return Ok(());
        }
        for portion in &mut self.blow.portions {
            let ask = |it: &dyn DamageAffinity| it.factor(*site, portion.name, hit);
            let product = record.hooks.product::<dyn DamageAffinity>(0.0..=f64::MAX, ask)?;
            self.blow.is_clamped |= portion.scale(product.value) | product.is_clamped;
        }
        self.note(self.blow.total());
        Ok(())
    }

    /// Rounds the running total, so that the portions come out whole and add up to the whole of
    /// their sum. Gives what is left over.
    #[inline(always)]
    fn round(&mut self, carry: f64) -> f64 {
        let Some(health) = self.victim.health else { return carry };
        let (mut exact, mut given, mut remainder) = (carry, 0, carry);
        for portion in self.blow.portions.iter_mut().filter(|it| it.amount > 0.0) {
            exact += portion.amount;
            let earlier = given;
            (given, remainder) = whole(health.profile.combat.round, exact);
            portion.amount = (given - earlier) as f64;
        }
        self.blow.is_clamped |= exact > MAX_AMOUNT + 1.0;
        remainder
    }

    #[inline(always)]
    fn shields(&mut self, victim: &mut Draft<'_>, events: &mut Events) -> Result<(), Stop> {
        self.enter(Stage::Shields)?;
        if self.blow.hit.skips_shields || victim.state.shields.is_empty() {
            return Ok(());
        }
        for index in 0..victim.state.shields.len() {
            let shield = &mut victim.state.shields[index];
            let (rule, had) = (victim.profile.combat.shield(shield.id), shield.pool.current);
            for portion in self.blow.portions.iter_mut().filter(|it| it.kind.overlap(rule.types)) {
                portion.amount -=
                    shield.pool.take(&rule.pool, portion.amount as u64, victim.now) as f64;
            }
            self.impact.absorbed += had - shield.pool.current;
            if had > 0 && shield.pool.current == 0 {
                victim
                    .tell(events, || HealthChange::ShieldBroken { shield: rule.pool.name.clone() });
            }
        }
        victim.drop_spent_shields(events);
        self.note(self.blow.total());
        Ok(())
    }

    #[inline(always)]
    fn health(&mut self, victim: &mut Draft<'_>) -> Result<(), Stop> {
        self.enter(Stage::Health)?;
        let (profile, now, is_direct) = (victim.profile, victim.now, !self.blow.hit.is_indirect);
        let (damage, life) = (self.blow.total() as u64, &mut victim.state.life);
        let mut lost = life.take(&profile.life, damage, now);
        (self.impact.overkill, self.dealt) = (damage - lost, self.impact.absorbed + lost);
        self.blow.is_clamped |= lost < damage;
        if is_direct && lost > 0 && life.current > 0 {
            let threshold = self.stat(self.attacker, Stat::Execute)? * life.max as f64;
            if threshold > 0.0 && life.current <= Round::Down.count(threshold) {
                lost += life.take(&profile.life, life.current, now);
                self.impact.is_executed = true;
            }
        }
        (self.impact.lost, self.blow.health) = (lost, life.gauge());
        self.note(lost as f64);
        if self.dealt > 0 {
            life.interrupt(&profile.life, now);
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
        self.blow.returned = (self.dealt as f64 * self.stat(Some(of), stat)?).min(MAX_AMOUNT);
        self.enter_late(stage)?;
        if self.blow.is_clamped {
            self.note(self.impact.lost as f64);
        }
        Ok(self.blow.returned)
    }

    /// Goes on from the conclusion of an earlier strike, whose event has been put before its own.
    pub(super) fn follow(&mut self, earlier: &Strike<'_>, has_event: bool) {
        self.blow.dice = earlier.blow.dice;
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
        let (hit, length) = (self.blow.hit, events.len());
        let Impact { absorbed, lost, is_critical, .. } = *self.impact;
        let attacker = hit.attacker;
        victim.tell(events, || HealthChange::Hit {
            attacker,
            cause: hit.cause.into(),
            absorbed,
            lost,
            is_critical,
        });
        events.move_last(length, self.event_at);
        Ok(())
    }

    fn death(&mut self, victim: &mut Draft<'_>, events: &mut Events) -> Result<(), ChainError> {
        // An undying victim needs no veto, so none is used up.
        match victim.state.is_protected(Protection::Undying, victim.now) {
            true => (self.blow.stage, self.blow.spared_with) = (Stage::Death, 1),
            false => self.enter_late(Stage::Death)?,
        }
        let left = self.blow.spared_with.min(self.impact.lost);
        if left == 0 {
            self.impact.is_fatal = true;
            victim.die(
                Death { killer: self.blow.hit.attacker, overkill: self.impact.overkill },
                events,
            );
        } else {
            victim.state.life.put(left);
            self.impact.lost -= left;
            self.note(self.impact.lost as f64);
            victim.tell(events, || HealthChange::Spared { rule: self.spared_by.take() });
        }
        Ok(())
    }

    #[inline(always)]
    fn stat(&mut self, of: Option<&Party<'_>>, stat: Stat) -> Result<f64, ChainError> {
        let own = match of {
            Some(party) => party.stat(stat)?,
            None => DEFAULTS[stat as usize],
        };
        let value = own + self.blow.hit.bonuses[stat as usize];
        if stat.range().contains(&value) {
            return Ok(value);
        }
        self.blow.is_clamped = true;
        Ok(stat.hold(value))
    }

    #[inline(always)]
    fn scale(&mut self, factor: f64, applies: impl Fn(&Portion<'_>) -> bool) {
        self.blow.scale(factor, applies);
        self.note(self.blow.total());
    }

    #[inline(always)]
    fn note(&mut self, after: f64) {
        self.impact.note(self.blow.stage, after, std::mem::take(&mut self.blow.is_clamped));
    }

    /// Starts a stage at which the hit can still be cancelled.
    #[inline(always)]
    fn enter(&mut self, stage: Stage) -> Result<(), Stop> {
        self.enter_late(stage)?;
        if self.blow.is_cancelled { Err(Stop::Missed(HitOutcome::Cancelled)) } else { Ok(()) }
    }

    #[inline(always)]
    fn enter_late(&mut self, stage: Stage) -> Result<(), ChainError> {
        self.blow.stage = stage;
        if self.ruled >> stage as u16 & 1 == 1 { self.run_rules() } else { Ok(()) }
    }

    /// The hooks that rules are looked for in, and whether those are to be an attacker's rules.
    #[inline(always)]
    fn rule_holders(&self) -> [(&'a Hooks, Option<bool>); 3] {
        [
            (self.blow.host.registry().subscribers(), None),
            (self.attacker.map_or(Hooks::NONE, |it| it.record.hooks), Some(true)),
            (self.victim.record.hooks, Some(false)),
        ]
    }

    #[cold]
    fn run_rules(&mut self) -> Result<(), ChainError> {
        let stage = self.blow.stage;
        for (hooks, is_the_attackers) in self.rule_holders() {
            for (hook, rule) in hooks.implementing::<DamageRule>() {
                let is_over = self.blow.is_cancelled || self.blow.spared_with > 0;
                if is_over
                    || rule.stage != stage
                    || is_the_attackers == Some(!rule.is_the_attackers)
                {
                    continue;
                }
                let before = self.blow.clone();
                self.blow.is_clamped = false;
                if let Err(failure) = hook.call(|| (rule.apply)(&mut self.blow)) {
                    ChainError::pass_if_hidden(&*failure)?;
                    self.blow = before;
                    continue;
                }
                self.note_rule(hook.key(), before.total());
                self.blow.is_clamped = before.is_clamped;
            }
        }
        Ok(())
    }

    fn note_rule(&mut self, key: &str, before: f64) {
        let Blow { stage, is_cancelled, .. } = self.blow;
        if (Stage::Shields..=Stage::Health).contains(&stage) {
            self.round(0.0);
        }
        let (before, after) = match stage {
            _ if is_cancelled => (before, 0.0),
            _ if stage <= Stage::Health => (before, self.blow.total()),
            _ => (
                self.impact.lost as f64,
                self.impact.lost.saturating_sub(self.blow.spared_with) as f64,
            ),
        };
        if self.blow.spared_with > 0 {
            self.spared_by = Some(key.into());
        }
        if before != after || self.blow.is_clamped {
            self.impact.note_rule(stage, key, after, self.blow.is_clamped);
        }
    }
}
