//! An owner's statuses by name, for saves.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use attributes_owner_chain::{Countdown, Owner, Tick};
use serde::{Deserialize, Serialize};

use crate::operation::Operation;
use crate::receiver::Receiver;
use crate::state::{EXPIRE, MAX_ID, Part, Status, Strength, TICK};
use crate::{StatusError, StatusRules, Statuses};

/// An owner's statuses by name, from [`ActiveStatuses::snapshot`](crate::ActiveStatuses::snapshot).
/// Its times count from the moment at which it was taken, so it can be restored on any timeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatusSnapshot {
    statuses: Vec<SavedStatus>,
    /// The status and the part of each running timer, and whether it is the end, in the order of
    /// their tasks.
    timers: Vec<(usize, usize, bool)>,
    is_dead: bool,
    immunities: BTreeSet<Box<str>>,
    diminished: BTreeMap<Box<str>, (u32, u64)>,
    auras: BTreeMap<Box<str>, Vec<Owner>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedStatus {
    id: u64,
    name: Arc<str>,
    is_suspended: bool,
    carry: f64,
    parts: Vec<SavedPart>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct SavedPart {
    strength: Strength,
    source: Option<Owner>,
    stacks: u32,
    is_aura: bool,
    next_tick: Option<u64>,
    remaining: Option<u64>,
    duration: Option<u64>,
}

impl StatusSnapshot {
    /// Gives each source, and each owner in an aura, the id that `remap` makes of its own. What the
    /// aura of a source that has none gave is dropped at the next step of time.
    pub fn remap(&mut self, mut remap: impl FnMut(Owner) -> Option<Owner>) {
        for part in self.statuses.iter_mut().flat_map(|status| &mut status.parts) {
            let nobody = part.is_aura.then_some(Owner::NOBODY);
            part.source = part.source.and_then(&mut remap).or(nobody);
        }
        for members in self.auras.values_mut() {
            *members = members.iter().copied().filter_map(&mut remap).collect();
        }
    }

    pub(crate) fn of(all: &Statuses, now: Tick) -> Self {
        let mut timers = Vec::new();
        let statuses = all.active.iter().enumerate().map(|(index, status)| {
            let parts = status.parts.iter().enumerate().map(|(place, part)| {
                for (countdown, is_end) in [(part.tick, false), (part.end, true)] {
                    if let Countdown::Running(timer) = countdown {
                        timers.push((timer, (index, place, is_end)));
                    }
                }
                let Part { strength, source, stacks, is_aura, duration, .. } = *part;
                let (next_tick, remaining) = (part.tick.left(now), part.end.left(now));
                SavedPart { strength, source, stacks, is_aura, next_tick, remaining, duration }
            });
            let Status { id, is_suspended, carry, .. } = *status;
            SavedStatus {
                id,
                name: all.rules.rule(status.rule).name.clone(),
                is_suspended,
                carry,
                parts: parts.collect(),
            }
        });
        let statuses = statuses.collect();
        timers.sort_unstable();
        let diminished = all.diminished.iter().filter(|(_, it)| it.1 > now);
        Self {
            statuses,
            timers: timers.into_iter().map(|(_, place)| place).collect(),
            is_dead: all.is_dead,
            immunities: all.immunities.clone(),
            diminished: diminished
                .map(|(group, &(count, until))| (group.clone(), (count, until.0 - now.0)))
                .collect(),
            auras: all.auras.clone(),
        }
    }

    pub(crate) fn restore(
        &self,
        it: &mut Operation<'_>,
        receiver: &Receiver,
    ) -> Result<(), StatusError> {
        let Receiver { owner, rules, .. } = receiver;
        let mut active =
            self.statuses.iter().map(|it| it.restore(rules)).collect::<Result<Vec<_>, _>>()?;
        self.immunities.iter().try_for_each(|name| rules.know_tag(name))?;
        self.auras.keys().try_for_each(|name| rules.find(name).map(drop))?;
        if !active.is_sorted_by(|a, b| a.id < b.id)
            || active.last().is_some_and(|it| it.id > MAX_ID / 2)
        {
            return Err(StatusError::Mismatch("its statuses are out of order"));
        }

        let old = std::mem::take(&mut it.statuses(receiver)?.active);
        let timeline = it.host.timeline_mut()?;
        for mut status in old {
            status.retire(timeline, *owner);
        }
        for &(index, place, is_end) in &self.timers {
            if let Some(Status { id, parts, is_suspended: false, .. }) = active.get_mut(index)
                && let Some(Part { tick, end, .. }) = parts.get_mut(place)
            {
                let (countdown, phase) = if is_end { (end, EXPIRE) } else { (tick, TICK) };
                countdown.resume(timeline, phase, *owner, *id);
            }
        }
        for (place, status) in active.iter_mut().enumerate() {
            timeline.skip_sequence_to(status.id);
            status.arm(timeline, *owner, place);
            status.watch(rules.rule(status.rule), timeline, *owner, true);
        }
        let standings =
            Vec::from_iter(active.iter().map(|it| it.standing_on(*owner, rules.rule(it.rule))));
        let now = timeline.now().0;
        let diminished = self
            .diminished
            .iter()
            .map(|(group, it)| (group.clone(), (it.0, Tick(now.saturating_add(it.1)))));
        *it.statuses(receiver)? = Statuses {
            rules: rules.clone(),
            active,
            wake: Countdown::Never,
            is_dead: self.is_dead,
            immunities: self.immunities.clone(),
            diminished: diminished.collect(),
            auras: self.auras.clone(),
        };
        for standing in &standings {
            receiver.each_effect(|effect| effect.restored(it.host, standing))?;
        }
        Ok(())
    }
}

impl SavedStatus {
    fn restore(&self, rules: &StatusRules) -> Result<Status, StatusError> {
        let rule = rules.find(&self.name)?;
        let parts = self.parts.iter().map(|saved| {
            let SavedPart { strength, source, stacks, is_aura, duration, .. } = *saved;
            let Strength { base, magnitude, captured } = strength;
            // A patch may have given it a period, or taken that away.
            let next_tick = rule.def.period.map(|period| saved.next_tick.unwrap_or(period));
            let [tick, end] = [next_tick, saved.remaining]
                .map(|it| it.map_or(Countdown::Never, Countdown::Paused));
            let is_sound = stacks > 0
                && [base, magnitude, captured, self.carry].iter().all(|it| it.is_finite());
            is_sound.then_some(Part { strength, source, stacks, is_aura, tick, end, duration })
        });
        let parts = parts.collect::<Option<_>>().filter(|_| !self.parts.is_empty());
        let parts = parts.ok_or(StatusError::Mismatch(
            "a status has no stacks, or a number that is not finite",
        ))?;
        Ok(Status {
            is_suspended: self.is_suspended,
            carry: self.carry,
            parts,
            ..Status::new(self.id, rule.id)
        })
    }
}
