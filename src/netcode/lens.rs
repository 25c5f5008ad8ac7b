//! What clients may know of one owner, read from a host.

use attributes_core::{Attribute, Error, HostedSet, ReadAttributes, Rules, Visibility};
use attributes_owner_chain::{Chain, Failure, Host, Owner, Tick};

use super::seen::Seen;
use super::{Sharing, listed};
use crate::GameRules;

#[derive(Debug)]
pub(super) struct Lens {
    sharing: Sharing,
    attributes: Vec<(Attribute, Box<str>, Visibility)>,
    rules: Rules,
}

impl Lens {
    pub(super) fn new(game: &GameRules) -> Self {
        let rules = game.attributes.clone();
        let handle = |(name, it): (&str, _)| Some((rules.find_attribute(name)?, name.into(), it));
        let attributes = listed(game).into_iter().filter_map(handle).collect();
        Self { sharing: game.sharing, attributes, rules }
    }

    /// Fills `seen` with what is public, and with what the owner's own client may know.
    #[allow(unused_variables, reason = "which are used depends on the features")]
    pub(super) fn look(
        &self,
        host: &dyn Host,
        owner: Owner,
        now: Tick,
        seen: &mut [Seen; 2],
    ) -> Result<(), Failure> {
        let [public, own] = seen;
        self.look_at_attributes(host, owner, public, own)?;
        let Sharing { health, pools, statuses, jobs, inventory, .. } = self.sharing;
        #[allow(unused_macros, reason = "that depends on the features")]
        macro_rules! share {
            ($table:ident, $visibility:expr, $entries:expr) => {
                own.$table.fill(
                    ($visibility != Visibility::Server).then(|| $entries).into_iter().flatten(),
                );
                public.$table.fill(
                    own.$table.0.iter().filter(|_| $visibility == Visibility::Public).cloned(),
                );
            };
        }
        #[cfg(any(feature = "health", feature = "status-effects", feature = "crafting"))]
        use crate::*;
        #[cfg(feature = "health")]
        {
            let is_wanted = health.max(pools) != Visibility::Server;
            let vitals = host
                .state::<Health>(owner)?
                .filter(|_| is_wanted)
                .map(|_| host.health(owner))
                .transpose()?;
            let pool = |name: &str| {
                let Gauge { current, max, .. } = vitals?.pool(name).ok()?;
                Some((std::sync::Arc::from(name), SeenPool { current, max }))
            };
            share!(
                health,
                health,
                vitals.iter().flat_map(|it| it.shields().chain([HEALTH])).filter_map(pool)
            );
            share!(pools, pools, vitals.iter().flat_map(Vitals::pools).filter_map(pool));
        }
        #[cfg(any(feature = "status-effects", feature = "crafting"))]
        let until = |left: u64, runs| {
            if runs { Until::At(Tick(now.0.saturating_add(left))) } else { Until::Paused(left) }
        };
        #[cfg(feature = "status-effects")]
        {
            let all = host.state::<Statuses>(owner)?.map(|_| host.statuses(owner)).transpose()?;
            share!(
                statuses,
                statuses,
                all.into_iter().flat_map(ActiveStatuses::iter).map(|it| {
                    let (stacks, magnitude, is_suspended) =
                        (it.stacks(), it.magnitude(), it.is_suspended());
                    let ends =
                        it.remaining().map_or(Until::Never, |left| until(left, !is_suspended));
                    (
                        it.id(),
                        SeenStatus {
                            name: it.name().into(),
                            stacks,
                            magnitude,
                            is_suspended,
                            ends,
                        },
                    )
                })
            );
        }
        #[cfg(feature = "crafting")]
        {
            let queue = host.state::<Crafting>(owner)?.map(|_| host.workload(owner)).transpose()?;
            share!(
                jobs,
                jobs,
                (0..).zip(queue.into_iter().flat_map(Workload::jobs).map(|it| {
                    let JobStatus { count, done, time, .. } = it;
                    SeenJob {
                        recipe: it.recipe.into(),
                        count,
                        done,
                        time,
                        next: until(it.next_in, it.is_running),
                    }
                }))
            );
            let (bag, purse) =
                (host.state::<SlottedInventory>(owner)?, host.state::<Purse>(owner)?);
            share!(
                items,
                inventory,
                bag.into_iter().flat_map(SlottedInventory::items).map(|it| (it.0.into(), it.1))
            );
            share!(
                money,
                inventory,
                purse.into_iter().flat_map(|it| &it.0).map(|it| (it.0.as_str().into(), *it.1))
            );
        }
        Ok(())
    }

    fn look_at_attributes(
        &self,
        host: &dyn Host,
        owner: Owner,
        public: &mut Seen,
        own: &mut Seen,
    ) -> Result<(), Failure> {
        for seen in [&mut *public, own] {
            seen.attributes.0.clear();
            seen.defined.0.clear();
        }
        let reader = match host.attributes(owner) {
            Ok(reader) if reader.owner() == Some(owner) => reader,
            // An ancestor's values are that ancestor's to show.
            Ok(_) | Err(Error::NoSource(_)) => return Ok(()),
            Err(error) => return Err(error.into()),
        };
        // Its visibilities may be other than those here.
        if host.state::<HostedSet>(owner)?.is_some_and(|it| !it.rules().is(&self.rules)) {
            return Err(format!("{owner} follows other rules than the publisher's: after a reload, call its `reload`").into());
        }
        for (place, (handle, name, visibility)) in (0..).zip(&self.attributes) {
            // A game's own source has rules of its own.
            let value = match reader.get(handle).or_else(|_| reader.get(&**name)) {
                Err(Error::Unknown { .. } | Error::Miss { .. }) => continue,
                value => value?,
            };
            own.attributes.0.push((place, value));
            public
                .attributes
                .0
                .extend((*visibility == Visibility::Public).then_some((place, value)));
        }
        let rules = reader.rules();
        for (name, handle) in rules.attributes().skip(self.rules.attributes().len()) {
            let stated = rules.visibilities().find(|it| it.0 == name);
            let (visibility, value) =
                (stated.map_or(self.sharing.attributes, |it| it.1), reader.get(handle)?);
            own.defined.0.extend((visibility != Visibility::Server).then(|| (name.into(), value)));
            public
                .defined
                .0
                .extend((visibility == Visibility::Public).then(|| (name.into(), value)));
        }
        [public, own].into_iter().for_each(|seen| seen.defined.0.sort_by(|a, b| a.0.cmp(&b.0)));
        Ok(())
    }
}
