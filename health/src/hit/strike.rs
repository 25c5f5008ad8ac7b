//! A hit on its way through the stages that concern its victim, and the receipt that it keeps.

use attributes_owner_chain::{ChainError, Dice};

use super::rule::Progress;
use super::{Blow, Hit, HitOutcome, Impact, Portion, Stage};
use crate::Stat;
use crate::draft::{Draft, Events};
use crate::party::Party;
use crate::stat::DEFAULTS;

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
    pub(super) dealt: u64,
    /// Where the event of the hit belongs, which cannot be written until any veto is known.
    pub(super) event_at: usize,
}

/// Why a strike goes no further.
pub(super) enum Stop {
    Missed(HitOutcome),
    Refused(Box<ChainError>),
}

impl From<ChainError> for Stop {
    #[cold]
    fn from(error: ChainError) -> Self {
        Self::Refused(error.into())
    }
}

/// Points are few enough for the signed conversions, which are much the quicker.
#[inline(always)]
pub(super) fn amount_of(points: u64) -> f64 {
    points as i64 as f64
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
    pub(super) fn stat(&mut self, of: Option<&Party<'_>>, stat: Stat) -> Result<f64, ChainError> {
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
    pub(super) fn scale(&mut self, stage: Stage, factor: f64) {
        self.blow.map(|it| it.amount * factor);
        self.note_total(stage);
    }

    #[inline(always)]
    pub(super) fn note(&mut self, stage: Stage, after: f64) {
        self.impact.note(stage, after);
        if self.blow.now.is_clamped {
            self.blow.now.is_clamped = false;
            self.impact.note_clamp(stage);
        }
    }

    #[inline(always)]
    pub(super) fn note_total(&mut self, stage: Stage) {
        self.note(stage, self.blow.now.total);
    }

    #[inline(always)]
    pub(super) fn note_any_clamp(&mut self, stage: Stage) {
        if self.blow.now.is_clamped {
            self.note_total(stage);
        }
    }

    /// Starts a stage at which the hit can still be cancelled.
    #[inline(always)]
    pub(super) fn enter(&mut self, stage: Stage) -> Result<(), Stop> {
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
