//! What an owner's statuses are made of.
//!
//! A *status* is what a player sees as one icon. It has *parts*, each with a magnitude and timers of
//! its own: one, or one for each independent stack, each waiting application and each aura.

use std::collections::{BTreeMap, BTreeSet};

use attributes_owner_chain::plumbing::Countdown;
use attributes_owner_chain::{Owner, Phase, Tick, Timeline};
use smallvec::SmallVec;

use crate::rules::{StatusId, StatusRule};
use crate::{Standing, StatusError, StatusRules};

/// The last tick of a status comes before its expiry, and both come before health is polled.
pub(crate) const TICK: Phase = Phase(16);
pub(crate) const EXPIRE: Phase = Phase(32);
/// Wakes a status that follows its source. It is also the phase of the watch on one.
pub(crate) const FOLLOW: Phase = Phase(48);
/// The phase of the watch on the sources of auras.
pub(crate) const AURA: Phase = Phase(49);

/// A task is the id of its status, plus this times the place that the status had. That spares a search.
pub(crate) const MAX_ID: u64 = 1 << 56;

#[inline]
pub(crate) fn task_of(id: u64, place: usize) -> u64 {
    id | (place as u64).wrapping_mul(MAX_ID)
}

/// An owner's statuses, to hand to a host as its state. Use [`ReadStatuses`](crate::ReadStatuses)
/// and [`WriteStatuses`](crate::WriteStatuses) on the host.
///
/// Its timers are on the host's timeline. So to move or copy one that is in use, take a
/// [snapshot](crate::ActiveStatuses::snapshot).
#[derive(Clone, Debug)]
pub struct Statuses {
    pub(crate) rules: StatusRules,
    /// In the order of their ids.
    pub(crate) active: Vec<Status>,
    /// Until a task has those that follow their source polled.
    pub(crate) wake: Countdown,
    pub(crate) is_dead: bool,
    pub(crate) immunities: BTreeSet<Box<str>>,
    /// By group, how many applications there have been, and until when they count.
    pub(crate) diminished: BTreeMap<Box<str>, (u32, Tick)>,
    /// Those that it gives, and who has each.
    pub(crate) auras: BTreeMap<Box<str>, Vec<Owner>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Status {
    pub(crate) id: u64,
    pub(crate) rule: StatusId,
    pub(crate) is_suspended: bool,
    pub(crate) is_watched_as_an_aura: bool,
    pub(crate) carry: f64,
    /// In the order applied. It is empty only while it is being changed.
    pub(crate) parts: SmallVec<Part, 1>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub(crate) strength: Strength,
    pub(crate) source: Option<Owner>,
    pub(crate) stacks: u32,
    pub(crate) is_aura: bool,
    pub(crate) tick: Countdown,
    pub(crate) end: Countdown,
    /// The time that it had left when it was last applied.
    pub(crate) duration: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Strength {
    /// The magnitude before power and potency.
    pub(crate) base: f64,
    pub(crate) magnitude: f64,
    pub(crate) captured: f64,
}

impl Statuses {
    /// No statuses yet.
    pub fn new(rules: &StatusRules) -> Self {
        let (active, immunities, diminished, auras) = Default::default();
        Self {
            rules: rules.clone(),
            active,
            wake: Countdown::Never,
            is_dead: false,
            immunities,
            diminished,
            auras,
        }
    }

    /// These statuses, immune to all that have this name or label.
    ///
    /// # Errors
    ///
    /// [`StatusError::Unknown`].
    pub fn immune_to(mut self, name: &str) -> Result<Self, StatusError> {
        self.rules.know_tag(name)?;
        self.immunities.insert(name.into());
        Ok(self)
    }

    /// Finds a status by its id, or by a task of its.
    #[inline]
    pub(crate) fn place_of(&self, task: u64) -> Option<usize> {
        let (id, hint) = (task % MAX_ID, (task / MAX_ID) as usize);
        match self.active.get(hint) {
            Some(status) if status.id == id => Some(hint),
            _ => self.active.binary_search_by_key(&id, |status| status.id).ok(),
        }
    }

    /// The statuses that are not suspended.
    pub(crate) fn in_effect(&self) -> impl Iterator<Item = &StatusRule> {
        self.active.iter().filter(|it| !it.is_suspended).map(|it| self.rules.rule(it.rule))
    }

    pub(crate) fn is_immune(&self, rule: &StatusRule) -> bool {
        (self.is_dead && !rule.def.survives_death)
            || self.immunities.iter().any(|name| rule.is(name))
            || (rule.is_blockable && self.in_effect().any(|it| rule.is_any(&it.def.blocks)))
    }
}

impl Status {
    pub(crate) fn new(id: u64, rule: StatusId) -> Self {
        let parts = SmallVec::new();
        Self { id, rule, is_suspended: false, is_watched_as_an_aura: false, carry: 0.0, parts }
    }

    /// Each part, and how many of its stacks count. The others wait.
    #[inline]
    pub(crate) fn counted(&self, rule: &StatusRule) -> impl Iterator<Item = (&Part, u32)> {
        let size = |part: &Part| part.strength.magnitude.abs();
        let strongest = (!rule.has_stacks() && self.parts.len() > 1)
            .then(|| self.parts.iter().map(size).fold(0.0, f64::max));
        let mut room = rule.stacks_of(u32::MAX);
        self.parts.iter().map(move |part| {
            let stacks =
                if strongest.is_some_and(|it| size(part) < it) { 0 } else { part.stacks.min(room) };
            room -= stacks;
            (part, stacks)
        })
    }

    /// The stacks that count, and their mean magnitude.
    pub(crate) fn standing(&self, rule: &StatusRule) -> (u32, f64) {
        self.counted(rule).filter(|it| it.1 > 0).fold((0, 0.0), |(count, mean), (part, stacks)| {
            let (magnitude, share) =
                (part.strength.magnitude, f64::from(stacks) / f64::from(count + stacks));
            // Equal magnitudes must give just that magnitude.
            let mean =
                if mean == magnitude { mean } else { mean * (1.0 - share) + magnitude * share };
            (count + stacks, saturate(mean))
        })
    }

    pub(crate) fn standing_on<'a>(&self, owner: Owner, rule: &'a StatusRule) -> Standing<'a> {
        let (stacks, magnitude) = self.standing(rule);
        let stacks = if self.is_suspended { 0 } else { stacks };
        Standing { owner, id: self.id, status: &rule.name, stacks, magnitude }
    }

    /// The newest part that counts.
    pub(crate) fn lead(&self, rule: &StatusRule) -> Option<&Part> {
        self.counted(rule).filter(|it| it.1 > 0).last().map(|(part, _)| part)
    }

    /// Has its timers run, or not while it is suspended.
    #[inline]
    pub(crate) fn arm(&mut self, timeline: &mut Timeline, owner: Owner, place: usize) {
        let task = task_of(self.id, place);
        for Part { tick, end, .. } in &mut self.parts {
            for (countdown, phase) in [(tick, TICK), (end, EXPIRE)] {
                match self.is_suspended {
                    true => countdown.pause(timeline),
                    false => countdown.resume(timeline, phase, owner, task),
                }
            }
        }
    }

    /// Has the timeline poll it, if it needs that. `is_new` is whether it has just come to the timeline.
    pub(crate) fn watch(
        &mut self,
        rule: &StatusRule,
        timeline: &mut Timeline,
        owner: Owner,
        is_new: bool,
    ) {
        if is_new && rule.def.follows_source {
            timeline.watch(FOLLOW, [owner; 2], self.id);
        }
        if !self.is_watched_as_an_aura && self.parts.iter().any(|part| part.is_aura) {
            timeline.watch(AURA, [owner; 2], self.id);
            self.is_watched_as_an_aura = true;
        }
    }

    /// Takes all that it has on the timeline off it.
    #[cold]
    pub(crate) fn retire(&mut self, timeline: &mut Timeline, owner: Owner) {
        self.remove_parts(timeline, |_| true);
        [FOLLOW, AURA].into_iter().for_each(|phase| timeline.unwatch(phase, [owner; 2], self.id));
    }

    pub(crate) fn remove_parts(
        &mut self,
        timeline: &mut Timeline,
        is_gone: impl Fn(&Part) -> bool,
    ) {
        self.parts
            .iter_mut()
            .filter(|part| is_gone(part))
            .for_each(|part| _ = part.discard(timeline));
        self.parts.retain(|part| part.stacks > 0);
    }
}

impl Part {
    /// Leaves it with no stacks and no tasks, and gives the time until it would have ticked.
    pub(crate) fn discard(&mut self, timeline: &mut Timeline) -> Countdown {
        self.end.pause(timeline);
        self.tick.pause(timeline);
        self.stacks = 0;
        self.tick
    }

    /// The time that it has left, as a number by which a permanent one comes last.
    pub(crate) fn left(&self, now: Tick) -> u64 {
        self.end.left(now).unwrap_or(u64::MAX)
    }
}

pub(crate) fn saturate(number: f64) -> f64 {
    number.clamp(f64::MIN, f64::MAX) + 0.0
}
