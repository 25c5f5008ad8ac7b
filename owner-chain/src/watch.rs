//! The few things that a system must look at in each poll, so that it need not look at all.

use std::ops::Bound;

use serde::{Deserialize, Serialize};

use crate::{ChainError, Host, HostMut, Owner, Phase, Timeline};

/// Something that the [`Timeline`](crate::Timeline) keeps for a system to poll.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Watch {
    /// Tells whose it is.
    pub phase: Phase,
    /// What it is, in its system's own terms. The watches of a phase come in this order.
    pub task: u64,
    /// The owners that it concerns, which may be the same.
    pub owners: [Owner; 2],
}

impl Watch {
    /// Goes through the watches of a phase. `renew` gets each that `is_stale`, and says whether it
    /// is to be kept.
    ///
    /// # Errors
    ///
    /// The first that either gives, and [`ChainError::NoTimeline`].
    pub fn each(
        host: &mut dyn HostMut,
        phase: Phase,
        is_stale: impl Fn(&dyn Host, Self) -> Result<bool, ChainError>,
        mut renew: impl FnMut(&mut dyn HostMut, Self) -> Result<bool, ChainError>,
    ) -> Result<(), ChainError> {
        let mut last = None;
        loop {
            let stale = host.read(|host| {
                let mut own = host.timeline()?.watches_after(phase, last);
                own.find_map(|it| {
                    is_stale(host, it).map(|is_stale| is_stale.then_some(it)).transpose()
                })
                .transpose()
            })?;
            let Some(watch) = stale else { return Ok(()) };
            if !renew(host, watch)? {
                host.timeline_mut()?.watches.remove(&watch);
            }
            last = Some(watch);
        }
    }
}

impl Timeline {
    /// The watches of a phase, in order.
    pub fn watches(&self, phase: Phase) -> impl Iterator<Item = Watch> {
        self.watches_after(phase, None)
    }

    /// Those of one task.
    pub fn watches_of(&self, phase: Phase, task: u64) -> impl Iterator<Item = Watch> {
        let all =
            [Owner::from_bits(0), Owner::NOBODY].map(|it| Watch { phase, task, owners: [it; 2] });
        self.watches.range(all[0]..=all[1]).copied()
    }

    fn watches_after(&self, phase: Phase, last: Option<Watch>) -> impl Iterator<Item = Watch> {
        let first = Watch { phase, task: 0, owners: [Owner::from_bits(0); 2] };
        let from = last.map_or(Bound::Included(first), Bound::Excluded);
        self.watches
            .range((from, Bound::Unbounded))
            .copied()
            .take_while(move |it| it.phase == phase)
    }
}
