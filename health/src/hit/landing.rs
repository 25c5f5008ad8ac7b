//! The stages that take the damage from the victim, and what follows from that.

use attributes_owner_chain::{ChainError, Round};

use super::strike::{Stop, Strike, amount_of};
use super::{Impact, Stage};
use crate::draft::{Draft, Events};
use crate::party::Party;
use crate::{Death, HealthChange, Protection, Stat};

#[inline(always)]
fn points_of(whole_amount: f64) -> u64 {
    whole_amount as i64 as u64
}

impl Strike<'_> {
    #[inline(always)]
    pub(super) fn shields(
        &mut self,
        victim: &mut Draft<'_>,
        events: &mut Events,
    ) -> Result<(), Stop> {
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
    pub(super) fn health(&mut self, victim: &mut Draft<'_>) -> Result<(), Stop> {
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
}
