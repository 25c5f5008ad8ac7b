//! An owner's statuses by name, for saves.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use attributes_document::{NameKind, Patch};
use attributes_owner_chain::plumbing::{Countdown, SavedCountdown, Timed, Wait};
use attributes_owner_chain::{ChainError, HostMut, Owner, Tick};
use serde::{Deserialize, Serialize};

use crate::operation::Operation;
use crate::receiver::Receiver;
use crate::state::{EXPIRE, FOLLOW, MAX_ID, Part, Status, Strength, TICK, task_of};
use crate::{StatusError, StatusRules, Statuses};

/// An owner's statuses by name, from [`ActiveStatuses::snapshot`](crate::ActiveStatuses::snapshot).
/// Its times count from the moment at which it was taken, so it can be restored on any timeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StatusSnapshot {
    statuses: Vec<SavedStatus>,
    wake: Option<SavedCountdown>,
    is_dead: bool,
    immunities: BTreeSet<Box<str>>,
    diminished: BTreeMap<Box<str>, (u32, u64)>,
    auras: BTreeMap<Box<str>, Vec<Owner>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedStatus {
    id: u64,
    name: Arc<str>,
    is_suspended: bool,
    carry: f64,
    parts: Vec<SavedPart>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedPart {
    strength: Strength,
    source: Option<Owner>,
    stacks: u32,
    is_aura: bool,
    tick: Option<SavedCountdown>,
    end: Option<SavedCountdown>,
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

    /// The id of each status.
    pub fn ids(&self) -> impl Iterator<Item = u64> {
        self.statuses.iter().map(|status| status.id)
    }

    /// Shows `patch` each status and label that it names, and does what that says. The numbers of a
    /// status are its `magnitude`, and as its `duration` the time that it has left.
    pub fn patch(&mut self, patch: &mut dyn Patch) {
        let like = NameKind::Status.named("");
        let had = BTreeSet::from_iter(self.statuses.iter().map(|it| it.name.clone()));
        self.statuses.retain_mut(|SavedStatus { name, .. }| {
            let old = name.clone();
            // One that becomes a status which the owner has already would count twice.
            patch.keeps(like, name) && (*name == old || !had.contains(name))
        });
        for SavedStatus { name, parts, .. } in &mut self.statuses {
            let name = NameKind::Status.named(name);
            for SavedPart { strength: Strength { base, magnitude, .. }, end, duration, .. } in parts
            {
                [base, magnitude]
                    .into_iter()
                    .for_each(|it| *it = patch.number(name, "magnitude", *it));
                for ticks in end.iter_mut().map(|it| &mut it.left).chain(duration) {
                    *ticks = patch.count(name, "duration", *ticks);
                }
            }
        }
        let immunities = std::mem::take(&mut self.immunities).into_iter();
        self.immunities
            .extend(immunities.filter_map(|mut it| patch.keeps(like, &mut it).then_some(it)));
        // A group that has no name of its own has that of its status.
        patch.keys(|_| like.loose(true), &mut self.diminished, |_, _| true);
        patch.keys(|_| like, &mut self.auras, |first, more| (first.extend(more), true).1);
    }

    /// Follows a patch that has a new owner start as `new` where it started as `old`: in its immunities.
    #[doc(hidden)]
    pub fn rebase(&mut self, old: &Self, new: &Self) {
        old.immunities.difference(&new.immunities).for_each(|it| _ = self.immunities.remove(it));
        self.immunities.extend(new.immunities.difference(&old.immunities).cloned());
    }

    pub(crate) fn restore(
        &self,
        it: &mut Operation<'_>,
        receiver: &Receiver,
    ) -> Result<(), StatusError> {
        let (owner, now) = (receiver.owner, it.host.timeline_mut()?.now());
        let (mut restored, mut waits) =
            (Statuses::restore(&receiver.rules, self, now)?, Vec::new());
        let old = std::mem::take(&mut it.statuses(receiver)?.active);
        let timeline = it.host.timeline_mut()?;
        old.into_iter().for_each(|mut status| status.retire(timeline, owner));
        restored.waits(owner, now, &mut waits);
        timeline.resume(waits);
        *it.statuses(receiver)? = restored;
        Ok(Statuses::settle(it.host, owner)?)
    }
}

impl Statuses {
    /// The statuses that a snapshot was taken of, from the tick `now`. Their timers do not run until
    /// they are [resumed](Timed), which [`restore_statuses`](crate::WriteStatuses::restore_statuses)
    /// sees to.
    ///
    /// # Errors
    ///
    /// [`StatusError::Unknown`] for a name that `rules` lack, and [`StatusError::Mismatch`].
    pub fn restore(
        rules: &StatusRules,
        saved: &StatusSnapshot,
        now: Tick,
    ) -> Result<Self, StatusError> {
        let active = saved.statuses.iter().map(|it| it.restore(rules));
        let active = active.collect::<Result<Vec<_>, _>>()?;
        saved.immunities.iter().try_for_each(|name| rules.know_tag(name))?;
        saved.auras.keys().try_for_each(|name| rules.find(name).map(drop))?;
        if !active.is_sorted_by(|a, b| a.id < b.id)
            || active.last().is_some_and(|it| it.id > MAX_ID / 4)
        {
            return Err(StatusError::Mismatch("its statuses are out of order"));
        }
        let diminished = saved.diminished.iter();
        Ok(Self {
            rules: rules.clone(),
            active,
            wake: saved.wake.into(),
            is_dead: saved.is_dead,
            immunities: saved.immunities.clone(),
            diminished: diminished
                .map(|(group, it)| (group.clone(), (it.0, Tick(now.0.saturating_add(it.1)))))
                .collect(),
            auras: saved.auras.clone(),
        })
    }
}

impl Timed for Statuses {
    type Snapshot = StatusSnapshot;

    fn snapshot(&self, _: Owner, now: Tick) -> StatusSnapshot {
        let statuses = self.active.iter().map(
            |&Status { id, rule, is_suspended, carry, ref parts, .. }| {
                let parts = parts.iter().map(
                    |&Part { strength, source, stacks, is_aura, tick, end, duration }| {
                        let (tick, end) = (tick.save(now), end.save(now));
                        SavedPart { strength, source, stacks, is_aura, tick, end, duration }
                    },
                );
                let name = self.rules.rule(rule).name.clone();
                SavedStatus { id, name, is_suspended, carry, parts: parts.collect() }
            },
        );
        let diminished = self.diminished.iter().filter(|(_, it)| it.1 > now);
        StatusSnapshot {
            statuses: statuses.collect(),
            wake: self.wake.save(now).filter(|it| it.left > 0),
            is_dead: self.is_dead,
            immunities: self.immunities.clone(),
            diminished: diminished
                .map(|(group, &(count, until))| (group.clone(), (count, until.0 - now.0)))
                .collect(),
            auras: self.auras.clone(),
        }
    }

    fn waits<'a>(&'a mut self, owner: Owner, _: Tick, waits: &mut Vec<Wait<'a>>) {
        if self.wake != Countdown::Never {
            waits.push(Wait { countdown: &mut self.wake, phase: FOLLOW, owner, task: 0 });
        }
        for (place, status) in self.active.iter_mut().enumerate() {
            let task = task_of(status.id, place);
            for Part { tick, end, .. } in &mut status.parts {
                let both = [(tick, TICK), (end, EXPIRE)];
                waits.extend(both.map(|(countdown, phase)| Wait { countdown, phase, owner, task }));
            }
        }
    }

    fn settle(host: &mut dyn HostMut, owner: Owner) -> Result<(), ChainError> {
        if host.writable::<Self>(owner)?.active.is_empty() {
            return Ok(());
        }
        let Some(receiver) = host.read(|host| Receiver::find(host, owner))? else { return Ok(()) };
        Operation::run(host, |it| {
            for (id, rule) in it.pick(&receiver, |_, _| true)? {
                let standing = it.edit(&receiver, id, |status, timeline| {
                    timeline.skip_sequence_to(id);
                    status.watch(rule, timeline, owner, true);
                    status.standing_on(owner, rule)
                })?;
                if let Some(standing) = standing {
                    receiver.each_effect(|effect| effect.restored(it.host, &standing))?;
                }
            }
            Ok(())
        })
    }
}

impl SavedStatus {
    fn restore(&self, rules: &StatusRules) -> Result<Status, StatusError> {
        let rule = rules.find(&self.name)?;
        let parts = self.parts.iter().map(|saved| {
            let SavedPart { strength, source, stacks, is_aura, duration, .. } = *saved;
            let Strength { base, magnitude, captured } = strength;
            // A patch may have given it a period, or taken that away.
            let tick = match (rule.def.period, saved.tick) {
                (None, _) => Countdown::Never,
                (Some(period), None) => Countdown::Paused(period),
                (Some(_), tick) => tick.into(),
            };
            let is_sound = stacks > 0
                && [base, magnitude, captured, self.carry].iter().all(|it| it.is_finite());
            let end = saved.end.into();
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
