//! Finding a game's own rules for a strike, and running them.

use attributes_owner_chain::{ChainError, Hook, Hooks};
use smallvec::SmallVec;

use super::strike::Strike;
use super::{DamageRule, Portion, Stage};

impl<'a> Strike<'a> {
    #[inline(always)]
    pub(super) fn find_rules(&mut self) {
        if self.holders().iter().any(|(hooks, _)| hooks.has::<DamageRule>()) {
            self.ruled = self.rules().fold(0, |stages, (_, rule)| stages | 1 << rule.stage as u16);
        }
    }

    #[inline(always)]
    pub(super) fn run_rules(&mut self, stage: Stage) -> Result<(), ChainError> {
        if self.ruled >> stage as u16 & 1 == 1 { self.run_each(stage) } else { Ok(()) }
    }

    /// The hooks that rules are looked for in, and whether those must be an attacker's rules.
    #[inline(always)]
    fn holders(&self) -> [(&'a Hooks, Option<bool>); 3] {
        [
            (self.blow.host.registry().subscribers(), None),
            (self.attacker.map_or(Hooks::NONE, |it| it.hooks), Some(true)),
            (self.victim.hooks, Some(false)),
        ]
    }

    fn rules(&self) -> impl Iterator<Item = (&'a Hook, &'a DamageRule)> + use<'a> {
        self.holders().into_iter().flat_map(|(hooks, side)| {
            let rules = hooks.implementing::<DamageRule>();
            rules.filter(move |(_, rule)| side.is_none_or(|it| it == rule.is_the_attackers))
        })
    }

    #[inline(never)]
    fn run_each(&mut self, stage: Stage) -> Result<(), ChainError> {
        self.blow.stage = stage;
        for (hook, rule) in self.rules().filter(|(_, rule)| rule.stage == stage) {
            let (before, portions) =
                (self.blow.now, SmallVec::<Portion, 8>::from(&*self.blow.portions));
            if before.is_cancelled || before.spared_with > 0 {
                break;
            }
            self.blow.now.is_clamped = false;
            match hook.call(|| (rule.apply)(&mut self.blow)) {
                Ok(()) => self.note_rule(hook.key(), before.total),
                Err(failure) => {
                    ChainError::pass_if_hidden(&*failure)?;
                    self.blow.now = before;
                    self.blow.portions.copy_from_slice(&portions);
                }
            }
            self.blow.now.is_clamped = before.is_clamped;
        }
        Ok(())
    }

    fn note_rule(&mut self, key: &'a str, total_before: f64) {
        let (stage, lost) = (self.blow.stage, self.impact.lost);
        if matches!(stage, Stage::Shields | Stage::Health) {
            self.round(0.0);
        }
        let now = self.blow.now;
        let (before, after) = match stage {
            _ if now.is_cancelled => (total_before, 0.0),
            _ if stage <= Stage::Health => (total_before, now.total),
            _ => (lost as f64, lost.saturating_sub(now.spared_with) as f64),
        };
        if now.spared_with > 0 {
            self.spared_by = Some(key);
        }
        if before != after || now.is_clamped {
            self.impact.note_rule(stage, key, after, now.is_clamped);
        }
    }
}
