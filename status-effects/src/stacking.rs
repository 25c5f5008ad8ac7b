//! What an application does to the parts of a status.

use attributes_owner_chain::Timeline;
use attributes_owner_chain::plumbing::Countdown;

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
        let (now, mut is_new) = (timeline.now(), was_empty);
        // A part that takes another's place keeps its rhythm, or to apply often would stop all ticks.
        let in_rhythm = |part: Part, of: Option<Countdown>| match of.and_then(|it| it.left(now)) {
            Some(left) if !def.refresh_resets_period => {
                Part { tick: Countdown::Paused(left), ..part }
            }
            _ => part,
        };
        let rival = self.lead(rule).filter(|_| !rule.has_stacks()).map(|part| part.tick);
        let is_same = |it: &Part| match def.stacking {
            Stacking::Strongest => {
                (it.source, it.strength.magnitude) == (new.source, new.strength.magnitude)
            }
            stacking => stacking != Stacking::Independent,
        };
        if new.is_aura {
            self.parts.push(in_rhythm(Part::new(rule, new), rival));
        } else if let Some(part) = self.parts.iter_mut().find(|it| !it.is_aura && is_same(it)) {
            part.renew(rule, new, timeline);
        } else if def.stacking == Stacking::Independent {
            let (count, part) =
                (new.stacks.min(def.max_stacks), Part { stacks: 1, ..Part::new(rule, new) });
            let mut evicted =
                self.keep_at_most(def.max_stacks - count, timeline, |it| it.left(now)).into_iter();
            self.parts.extend((0..count).map(|_| in_rhythm(part, evicted.next().map(|it| it.1))));
        } else {
            self.parts.push(in_rhythm(Part::new(rule, new), rival));
            // The bits of numbers that are not negative sort as the numbers do.
            let worth = |it: &Part| (it.strength.magnitude.abs().to_bits(), it.left(now));
            let newest = self.parts.len() - 1;
            if self.keep_at_most(def.max_stacks, timeline, worth).iter().any(|it| it.0 == newest) {
                return StatusOutcome::Resisted;
            }
            is_new |= def.stacking == Stacking::Strongest;
        }
        match self.standing(rule).0 > stacks_before {
            _ if is_new => StatusOutcome::Applied,
            true => StatusOutcome::Stacked,
            false => StatusOutcome::Refreshed,
        }
    }

    /// Removes the parts, auras aside, that are `worth` least. Gives the place that each had, and its tick.
    fn keep_at_most<K: Ord>(
        &mut self,
        most: u32,
        timeline: &mut Timeline,
        worth: impl Fn(&Part) -> K,
    ) -> Vec<(usize, Countdown)> {
        let applied = || (0..self.parts.len()).filter(|&index| !self.parts[index].is_aura);
        let Some(excess @ 1..) = applied().count().checked_sub(most as usize) else {
            return Vec::new();
        };
        let mut least = Vec::from_iter(applied());
        least.sort_by_key(|&index| worth(&self.parts[index]));
        let evicted = least[..excess]
            .iter()
            .map(|&index| (index, self.parts[index].discard(timeline)))
            .collect();
        self.parts.retain(|part| part.stacks > 0);
        evicted
    }

    /// Takes up to `count` stacks, those that end soonest first, and says how many that was.
    pub(crate) fn take_stacks(&mut self, count: u32, timeline: &mut Timeline) -> u32 {
        let (now, mut wanted) = (timeline.now(), count);
        let mut applied = Vec::from_iter(self.parts.iter_mut().filter(|part| !part.is_aura));
        applied.sort_by_key(|part| part.left(now));
        for part in applied {
            let taken = part.stacks.min(wanted);
            (part.stacks, wanted) = (part.stacks - taken, wanted - taken);
            if part.stacks == 0 {
                part.discard(timeline);
            }
        }
        self.parts.retain(|part| part.stacks > 0);
        count - wanted
    }
}

impl Part {
    fn new(rule: &StatusRule, new: &Admitted) -> Self {
        let Admitted { strength, source, duration, is_aura, .. } = *new;
        let duration = duration.map(|it| it.min(rule.def.max_duration.unwrap_or(it)));
        let [tick, end] =
            [rule.def.period, duration].map(|it| it.map_or(Countdown::Never, Countdown::Paused));
        let stacks = rule.stacks_of(new.stacks);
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
