//! The few things that a system must look at in each poll, so that it need not look at all.

use std::ops::Bound;

use serde::{Deserialize, Serialize};

use crate::{ChainError, Host, HostMut, Owner, Phase};

/// Something that the [`Timeline`](crate::Timeline) keeps for a system to poll.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
        let first = Self { phase, task: 0, owners: [Owner::from_bits(0); 2] };
        let mut from = Bound::Included(first);
        loop {
            let stale = host.read(|host| {
                let watches = host.timeline()?.watches.range((from, Bound::Unbounded));
                let mut own = watches.take_while(|it| it.phase == phase);
                own.find_map(|&it| {
                    is_stale(host, it).map(|is_stale| is_stale.then_some(it)).transpose()
                })
                .transpose()
            })?;
            let Some(watch) = stale else { return Ok(()) };
            if !renew(host, watch)? {
                host.timeline_mut()?.watches.remove(&watch);
            }
            from = Bound::Excluded(watch);
        }
    }
}
