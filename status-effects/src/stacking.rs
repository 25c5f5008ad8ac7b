//! What an application does to the parts of a status.

use attributes_owner_chain::{Countdown, Timeline};

use crate::application::Admitted;
use crate::rules::StatusRule;
use crate::state::{Part, Status};
use crate::{Stacking, StatusOutcome};

impl Status {
    /// It leaves the timers that it changes paused.
    pub(crate) fn stack(
        &mut self,
        rule: &StatusRule,
        new: &Admitted,
        timeline: &mut Timeline,
    ) -> StatusOutcome {
        let (def, was_empty, (stacks_before, _)) =
            (&rule.def, self.parts.is_empty(), self.standing(rule));
        let mut is_new = was_empty;
        match def.stacking {
            _ if new.is_aura => self.parts.push(Part::new(rule, new)),
            Stacking::Independent => {
                let now = timeline.now();
                for _ in 0..new.stacks.min(def.max_stacks) {
                    self.make_room(rule, timeline, |part| (part.left(now), 0));
                    self.parts.push(Part { stacks: 1, ..Part::new(rule, new) });
                }
            }
            stacking => {
                let is_strongest = stacking == Stacking::Strongest;
                let is_same = |it: &Part| {
                    (it.source, it.strength.magnitude) == (new.source, new.strength.magnitude)
                };
                match self.parts.iter_mut().find(|it| !it.is_aura && (!is_strongest || is_same(it)))
                {
                    Some(part) => part.renew(rule, new, timeline),
                    None => {
                        let now = timeline.now();
                        // The bits of numbers that are not negative sort as the numbers do.
                        self.make_room(rule, timeline, |it| {
                            (it.strength.magnitude.abs().to_bits(), it.left(now))
                        });
                        self.parts.push(Part::new(rule, new));
                        is_new |= is_strongest;
                    }
                }
            }
        }
        match self.standing(rule).0 > stacks_before {
            _ if is_new => StatusOutcome::Applied,
            true => StatusOutcome::Stacked,
            false => StatusOutcome::Refreshed,
        }
    }

    /// At the cap, removes the part that is `worth` least.
    fn make_room(
        &mut self,
        rule: &StatusRule,
        timeline: &mut Timeline,
        worth: impl Fn(&Part) -> (u64, u64),
    ) {
        let applied = || self.parts.iter().enumerate().filter(|(_, part)| !part.is_aura);
        if applied().count() >= rule.def.max_stacks as usize
            && let Some((index, _)) = applied().min_by_key(|(_, part)| worth(part))
        {
            self.remove_part(index, timeline);
        }
    }

    /// Takes up to `count` stacks, those that end soonest first, and says how many that was.
    pub(crate) fn take_stacks(&mut self, count: u32, timeline: &mut Timeline) -> u32 {
        let (now, mut wanted) = (timeline.now(), count);
        while wanted > 0
            && let Some((index, part)) = self
                .parts
                .iter_mut()
                .enumerate()
                .filter(|it| !it.1.is_aura)
                .min_by_key(|it| it.1.left(now))
        {
            let taken = part.stacks.min(wanted);
            (part.stacks, wanted) = (part.stacks - taken, wanted - taken);
            if part.stacks == 0 {
                self.remove_part(index, timeline);
            }
        }
        count - wanted
    }
}

impl Part {
    fn new(rule: &StatusRule, new: &Admitted) -> Self {
        let Admitted { strength, source, duration, is_aura, .. } = *new;
        let duration = duration.map(|it| it.min(rule.def.max_duration.unwrap_or(it)));
        let [tick, end] =
            [rule.def.period, duration].map(|it| it.map_or(Countdown::Never, Countdown::Paused));
        let stacks = if rule.has_stacks() { new.stacks.min(rule.def.max_stacks) } else { 1 };
        Self { strength, source, stacks, is_aura, tick, end, duration }
    }

    fn renew(&mut self, rule: &StatusRule, new: &Admitted, timeline: &mut Timeline) {
        let (def, left) = (&rule.def, self.end.left(timeline.now()));
        (self.strength, self.source) = (new.strength, new.source);
        self.duration = match (def.stacking, left.zip(new.duration)) {
            (Stacking::Replace, _) => new.duration,
            (_, None) => None,
            (Stacking::Extend, Some((left, more))) => {
                Some(left.saturating_add(more).min(def.max_duration.unwrap_or(u64::MAX)))
            }
            (_, Some((left, new))) => Some(left.max(new)),
        };
        if self.duration != left {
            self.end.set(timeline, self.duration);
        }
        if def.refresh_resets_period || def.stacking == Stacking::Replace {
            self.tick.set(timeline, def.period);
        }
        if def.stacking == Stacking::Stack {
            self.stacks = self.stacks.saturating_add(new.stacks).min(def.max_stacks);
        }
    }
}
