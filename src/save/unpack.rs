//! From records to the state of their owners, with no host touched.

use std::collections::BTreeMap;

use attributes_core::AttributeSet;
use attributes_owner_chain::{Owner, Registry, Tick};

use super::arrivals::Arrivals;
use super::record::{Contents, Record};
use super::{Loaded, SaveError, Saver};

pub(super) enum Ids {
    Kept,
    /// One for each owner of the save, and who those that are not in it are.
    New(Vec<Owner>, BTreeMap<Owner, Owner>),
}

impl Saver {
    /// Builds the state of every owner.
    pub(super) fn unpack(
        &self,
        save: &mut Contents,
        registry: &Registry,
        now: Tick,
        ids: Ids,
    ) -> Result<(Arrivals, Loaded), SaveError> {
        let mut loaded = match &ids {
            Ids::Kept => Loaded::new(&save.owners, save.owners.iter().map(|it| it.id)),
            Ids::New(ids, _) => Loaded::new(&save.owners, ids.iter().copied()),
        };
        let order = loaded.parents_first(&save.owners)?;
        let mut arrivals =
            Arrivals { has_new_ids: matches!(ids, Ids::New(..)), ..Arrivals::default() };
        match ids {
            Ids::Kept => save
                .owners
                .iter_mut()
                .for_each(|it| _ = it.parent.take_if(|it| loaded.place(*it).is_none())),
            Ids::New(_, outside) => {
                // A watch tells how things stood at the save, which no longer holds of an owner outside it.
                save.timeline.remap(|it| loaded.owner(it));
                loaded.outside = outside;
                let remap = |it| loaded.owner(it);
                save.owners.iter_mut().for_each(|it| it.remap(&remap));
            }
        }
        let mut all = registry.clone();
        self.rules.register(&mut all);
        arrivals.sets.reserve(save.owners.iter().filter(|it| it.attributes.is_some()).count());
        let unpacked = order.into_iter().try_for_each(|place| {
            self.unpack_one(&save.owners[place], loaded.owners[place].1, &all, now, &mut arrivals)
        });
        // One unknown name is seldom alone.
        unpacked.or_else(|error| self.check_names(save, registry).and(Err(error)))?;
        Ok((arrivals, loaded))
    }

    #[allow(unused_variables, reason = "which are used depends on the features")]
    fn unpack_one(
        &self,
        record: &Record,
        owner: Owner,
        registry: &Registry,
        now: Tick,
        arrivals: &mut Arrivals,
    ) -> Result<(), SaveError> {
        let Record { id, parent, is_active, .. } = *record;
        let hooks = record.hooks.iter().map(|it| registry.restore(it)).collect::<Result<_, _>>();
        arrivals.owners.push((owner, is_active, hooks.map_err(SaveError::unfit(id))?));
        arrivals.parents.extend(parent.map(|parent| (owner, parent)));
        if let Some(saved) = &record.attributes {
            let set = AttributeSet::from_snapshot(&self.rules.attributes, saved, registry);
            arrivals.sets.push((owner, set.map_err(SaveError::unfit(id))?.into()));
        }
        #[cfg(feature = "health")]
        if let Some(saved) = &record.health {
            let health = crate::Health::restore(&self.rules.health, saved);
            arrivals.healths.push((owner, health.map_err(SaveError::unfit(id))?));
        }
        #[cfg(feature = "status-effects")]
        if let Some(saved) = &record.statuses {
            let statuses = crate::Statuses::restore(&self.rules.statuses, saved, now);
            arrivals.statuses.push((owner, statuses.map_err(SaveError::unfit(id))?));
        }
        #[cfg(feature = "crafting")]
        {
            let rules = &self.rules.crafting;
            if let Some(saved) = &record.crafting {
                let mut crafting =
                    crate::Crafting::restore(rules, &saved.queue).map_err(SaveError::unfit(id))?;
                for (place, key) in
                    (0..).zip(&saved.stores).filter_map(|it| Some((it.0, it.1.as_ref()?)))
                {
                    let as_store = self.kinds.under(key).and_then(|it| it.as_store[place]);
                    let why = || {
                        format!(
                            "the saver has no `{}` with the key `{key}`",
                            ["inventory", "wallet"][place]
                        )
                    };
                    crafting = as_store.ok_or_else(why).map_err(SaveError::unfit(id))?(crafting);
                }
                arrivals.crafting.push((owner, crafting));
            }
            let inventory =
                record.inventory.as_ref().map(|it| crate::SlottedInventory::restore(rules, it));
            arrivals.inventories.extend(inventory.map(|it| (owner, it)));
            arrivals.purses.extend(record.purse.clone().map(|it| (owner, *it)));
        }
        for (key, value) in &record.states {
            let kind =
                self.kinds.under(key).ok_or("unknown state").map_err(SaveError::unfit(id))?;
            let state = (kind.read)(&value.0).map_err(|cause| SaveError::State {
                owner: id,
                key: key.clone(),
                cause,
            });
            arrivals.states.push((owner, state?));
        }
        Ok(())
    }
}
