//! Reading statuses in a host.

use std::fmt;

use attributes_owner_chain::plumbing::Timed;
use attributes_owner_chain::{AsHost, Host, Owner, Tick};

use crate::receiver::statuses_of;
use crate::rules::StatusRule;
use crate::state::Status;
use crate::{StatusDef, StatusError, StatusSnapshot, Statuses};

/// Reads statuses in any [`Host`].
pub trait ReadStatuses: AsHost {
    /// The statuses of `owner` itself.
    ///
    /// # Errors
    ///
    /// [`StatusError::NoStatuses`], and [`StatusError::Chain`] for an owner that is despawned.
    fn statuses(&self, owner: Owner) -> Result<ActiveStatuses<'_>, StatusError> {
        let host = self.as_host();
        Ok(ActiveStatuses { host, statuses: statuses_of(host, owner)? })
    }
}

impl<H: AsHost + ?Sized> ReadStatuses for H {}

/// The statuses that an owner has.
#[derive(Clone, Copy)]
pub struct ActiveStatuses<'a> {
    host: &'a dyn Host,
    statuses: &'a Statuses,
}

/// A status that an owner has: one icon.
#[derive(Clone, Copy)]
pub struct ActiveStatus<'a> {
    of: ActiveStatuses<'a>,
    status: &'a Status,
    rule: &'a StatusRule,
}

/// What has timers of its own within a status: an independent stack, an application that is or was
/// the strongest, or what one aura gives.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct StatusPart {
    /// Who gave it.
    pub source: Option<Owner>,
    /// Its magnitude.
    pub magnitude: f64,
    /// How many of its stacks count. It is 0 while it waits.
    pub stacks: u32,
    /// The ticks that it has left, unless it has no end.
    pub remaining: Option<u64>,
    /// What it had left when it was last applied, for a bar.
    pub duration: Option<u64>,
    /// The ticks until its next periodic tick.
    pub next_tick: Option<u64>,
    /// Whether an aura gives it.
    pub is_aura: bool,
}

impl<'a> ActiveStatuses<'a> {
    /// All of them, the oldest first. One that is per source comes once for each.
    pub fn iter(self) -> impl ExactSizeIterator<Item = ActiveStatus<'a>> {
        let Statuses { active, rules, .. } = self.statuses;
        active.iter().map(move |status| ActiveStatus {
            of: self,
            status,
            rule: rules.rule(status.rule),
        })
    }

    /// The oldest with this name or label.
    ///
    /// # Errors
    ///
    /// [`StatusError::Unknown`].
    pub fn get(self, name: &str) -> Result<Option<ActiveStatus<'a>>, StatusError> {
        self.statuses.rules.know_tag(name).map(|()| self.iter().find(|it| it.rule.is(name)))
    }

    /// Whether any with this name or label is in effect: there, and not suspended.
    ///
    /// # Errors
    ///
    /// [`StatusError::Unknown`].
    pub fn has(self, name: &str) -> Result<bool, StatusError> {
        self.statuses.rules.know_tag(name).map(|()| self.statuses.in_effect().any(|it| it.is(name)))
    }

    /// Whether it is immune to a status, diminishing returns aside.
    ///
    /// # Errors
    ///
    /// [`StatusError::Unknown`].
    pub fn is_immune(self, status: &str) -> Result<bool, StatusError> {
        Ok(self.statuses.is_immune(self.statuses.rules.find(status)?))
    }

    /// Their state by name, for serde.
    pub fn snapshot(self) -> StatusSnapshot {
        self.statuses.snapshot(Owner::NOBODY, self.now())
    }

    /// Only what tells of time reads the timeline, since a hook that does is asked at every tick.
    fn now(self) -> Tick {
        self.host.timeline().map_or(Tick(0), |timeline| timeline.now())
    }
}

impl<'a> ActiveStatus<'a> {
    /// Its name.
    pub fn name(self) -> &'a str {
        &self.rule.name
    }

    /// Its definition, with its labels, `description` and `meta`.
    pub fn definition(self) -> &'a StatusDef {
        &self.rule.def
    }

    /// Who gave the newest part that counts.
    pub fn source(self) -> Option<Owner> {
        self.status.lead(self.rule)?.source
    }

    /// How many stacks it has, which is at least 1.
    pub fn stacks(self) -> u32 {
        self.status.standing(self.rule).0
    }

    /// The magnitude of one stack, or their mean if they differ.
    pub fn magnitude(self) -> f64 {
        self.status.standing(self.rule).1
    }

    /// The ticks until all the parts that count now have ended, unless one has no end.
    pub fn remaining(self) -> Option<u64> {
        self.parts()
            .filter(|it| it.stacks > 0)
            .try_fold(0, |most, it| Some(it.remaining?.max(most)))
    }

    /// Whether its time and its effects are paused.
    pub fn is_suspended(self) -> bool {
        self.status.is_suspended
    }

    /// Its parts, in the order applied.
    pub fn parts(self) -> impl Iterator<Item = StatusPart> {
        let now = self.of.now();
        self.status.counted(self.rule).map(move |(part, stacks)| StatusPart {
            source: part.source,
            magnitude: part.strength.magnitude,
            stacks,
            remaining: part.end.left(now),
            duration: part.duration,
            next_tick: part.tick.left(now),
            is_aura: part.is_aura,
        })
    }

    /// See [`Standing::id`](crate::Standing::id).
    pub fn id(self) -> u64 {
        self.status.id
    }
}

impl fmt::Debug for ActiveStatuses<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl fmt::Debug for ActiveStatus<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple(self.name()).field(&Vec::from_iter(self.parts())).finish()
    }
}
