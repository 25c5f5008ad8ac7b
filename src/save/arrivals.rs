//! The last step of a load: handing finished state to the host.

use attributes_core::HostedSet;
use attributes_owner_chain::plumbing::SavedTimeline;
#[cfg(any(feature = "health", feature = "status-effects", feature = "crafting"))]
use attributes_owner_chain::plumbing::Timed;
use attributes_owner_chain::{ChainError, Hooks, HostMut, Owner};

use super::Loaded;
use super::state::Pending;
use crate::Populate;

/// All that owners are to have. Nothing can go wrong with it any more.
#[derive(Default)]
pub(super) struct Arrivals {
    pub(super) has_new_ids: bool,
    /// With whether each is active.
    pub(super) owners: Vec<(Owner, bool, Hooks)>,
    pub(super) parents: Vec<(Owner, Owner)>,
    pub(super) sets: Vec<(Owner, HostedSet)>,
    #[cfg(feature = "health")]
    pub(super) healths: Vec<(Owner, crate::Health)>,
    #[cfg(feature = "status-effects")]
    pub(super) statuses: Vec<(Owner, crate::Statuses)>,
    #[cfg(feature = "crafting")]
    pub(super) crafting: Vec<(Owner, crate::Crafting)>,
    #[cfg(feature = "crafting")]
    pub(super) inventories: Vec<(Owner, crate::SlottedInventory)>,
    #[cfg(feature = "crafting")]
    pub(super) purses: Vec<(Owner, crate::Purse)>,
    pub(super) states: Vec<(Owner, Pending)>,
}

impl Arrivals {
    /// The host has the owners already.
    #[allow(unused_mut, unused_variables, reason = "that depends on the features")]
    pub(super) fn enter(
        mut self,
        host: &mut impl Populate,
        saved: &SavedTimeline,
        mut loaded: Loaded,
    ) -> Result<Loaded, ChainError> {
        fn give<T: Clone + Send + Sync + 'static>(
            host: &mut impl Populate,
            all: Vec<(Owner, T)>,
        ) -> Result<(), ChainError> {
            all.into_iter().try_for_each(|(owner, state)| host.put(owner, &mut Some(state)))
        }
        type Settle = fn(&mut dyn HostMut, Owner) -> Result<(), ChainError>;
        let now = host.with_host(|host| host.timeline_mut().map(|it| it.now()))?;
        let (mut waits, mut unsettled) = (Vec::new(), Vec::<(Settle, Owner)>::new());
        #[allow(unused_macros, reason = "that depends on the features")]
        macro_rules! timed {
            ($all:expr, $state:ty) => {
                for (owner, state) in &mut $all {
                    state.waits(*owner, now, &mut waits);
                    unsettled.push((<$state>::settle, *owner));
                }
            };
        }
        #[cfg(feature = "health")]
        timed!(self.healths, crate::Health);
        #[cfg(feature = "status-effects")]
        timed!(self.statuses, crate::Statuses);
        #[cfg(feature = "crafting")]
        timed!(self.crafting, crate::Crafting);
        loaded.timers =
            host.with_host(|host| host.timeline_mut().map(|it| it.resume_with(saved, waits)))?;
        loaded.timers.sort_unstable();

        for (owner, is_active, hooks) in self.owners {
            host.set_active(owner, is_active).and(host.set_hooks(owner, hooks))?;
        }
        self.parents.into_iter().try_for_each(|(child, parent)| host.adopt(Some(parent), child))?;
        #[cfg(feature = "health")]
        give(host, self.healths)?;
        #[cfg(feature = "status-effects")]
        give(host, self.statuses)?;
        #[cfg(feature = "crafting")]
        give(host, self.crafting).and(give(host, self.inventories)).and(give(host, self.purses))?;
        for (owner, pack) in self.states {
            host.put(owner, &mut *pack(self.has_new_ids.then_some(&loaded)))?;
        }
        give(host, self.sets)?;
        host.with_host(|host| {
            // It is too late to refuse, and one owner's hook must not keep the rest from settling.
            for (owner, error) in unsettled.into_iter().filter_map(|(settle, it)| Some((it, settle(host, it).err()?))) {
                tracing::error!("{owner} is loaded, but what follows from its state is not all in place: {error}");
            }
        });
        Ok(loaded)
    }
}
