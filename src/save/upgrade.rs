//! Bringing the records of a save up to the present rules.

use attributes_core::{NameKind, Snapshot};
use attributes_owner_chain::{Failure, Registry};

use super::record::{Contents, Record};
use super::{SaveError, SavedOwner, Saver};
use crate::migration::{Change, Formula, Step};

impl Saver {
    /// Runs the migrations, and has each owner follow what has changed about its archetype.
    pub(super) fn upgrade(
        &self,
        save: &mut Contents,
        registry: &Registry,
    ) -> Result<(), SaveError> {
        let rules = self.rules.attributes.version();
        if save.version > rules {
            return Err(SaveError::NewerContent { state: save.version, rules });
        }
        save.owners.sort_by_key(|it| it.id);
        if let Some(twins) = save.owners.windows(2).find(|pair| pair[0].id == pair[1].id) {
            return Err(SaveError::Damaged(format!("two owners have the id {}", twins[0].id)));
        }
        if (save.version, save.rules) == (rules, self.fingerprint()) {
            return Ok(());
        }
        // By place, since two archetypes may become one.
        let places =
            foldhash::HashMap::from_iter(save.seeds.iter().map(Record::archetype).zip(0..));
        let seeds =
            Vec::from_iter(save.owners.iter().map(|it| places.get(&it.archetype()).copied()));
        let had_an_archetype =
            Vec::from_iter(save.seeds.iter().map(|it| it.archetype().flatten().is_some()));
        for migration in self.rules.migrations.since(save.version).filter(|it| it.version <= rules)
        {
            let done = migration
                .steps
                .iter()
                .try_for_each(|step| self.take_step(migration.version, step, save, &seeds));
            done.map_err(|cause| SaveError::Migration { version: migration.version, cause })?;
        }
        // An owner whose archetype has been removed keeps all that it had.
        let new = save
            .seeds
            .iter()
            .zip(had_an_archetype)
            .map(|(it, had)| self.seed(it.archetype().filter(|it| it.is_some() == had)?));
        let new = Vec::from_iter(new);
        for (record, seed) in save.owners.iter_mut().zip(seeds) {
            if let Some((old, new)) = seed.and_then(|it| Some((&save.seeds[it], new[it]?))) {
                record.rebase(old, new);
            }
            // A status whose modifiers a patch has moved gets them again as it is settled.
            #[cfg(feature = "status-modifiers")]
            if let Some(set) = &mut record.attributes {
                let prefix = crate::StatusModifierAdapter::bundle_name("");
                let is_gone =
                    |it: &str| it.starts_with(&prefix) && self.rules.attributes.bundle(it).is_err();
                set.detach(|_, name| name.is_some_and(is_gone));
            }
        }
        self.check_goods(save, registry)
    }

    fn take_step(
        &self,
        version: u32,
        step: &Step,
        save: &mut Contents,
        seeds: &[Option<usize>],
    ) -> Result<(), Failure> {
        let each_owner =
            |save: &mut Contents, code: &dyn Fn(&mut SavedOwner<'_>) -> Result<(), Failure>| {
                save.owners.iter_mut().zip(seeds).try_for_each(|(record, seed)| {
                    let mut owner = SavedOwner { record, seed: seed.map(|it| &save.seeds[it]) };
                    code(&mut owner)
                        .map_err(|cause| Failure::from(format!("{}: {cause}", owner.id())))
                })
            };
        match step {
            Step::Code { saves: None, .. } => Ok(()),
            Step::Code { saves: Some(key), .. } => {
                let lacking = || {
                    format!("the saver has no code with the key `{key}`: add it with `migration`")
                };
                each_owner(save, &**self.code.get(key.as_str()).ok_or_else(lacking)?)
            }
            Step::Change(change) if let Some(formula) = change.base_formula() => {
                let work_out = |it: &mut SavedOwner<'_>| {
                    self.work_out(version, &change.subject.name, formula, it)
                };
                each_owner(save, &work_out)?;
                // What a seed holds matters only to later steps, which tell if they miss it.
                save.seeds
                    .iter_mut()
                    .for_each(|record| _ = work_out(&mut SavedOwner { record, seed: None }));
                Ok(())
            }
            Step::Change(change) => {
                for seed in save.seeds.iter_mut().flat_map(|it| &mut it.attributes) {
                    change.reseed(seed.archetype().map(String::from).as_deref(), seed.bases_mut());
                }
                patch(change, save)
            }
        }
    }

    /// Sets the base of an attribute to what a formula of the migration to `version` makes of the owner's.
    fn work_out(
        &self,
        version: u32,
        attribute: &str,
        formula: &Formula,
        owner: &mut SavedOwner<'_>,
    ) -> Result<(), Failure> {
        let Some(archetype) = owner.record.archetype() else { return Ok(()) };
        if owner.base(attribute).is_none() {
            let today = |kind: NameKind, name| {
                Some(self.rules.migrations.follow(version, kind.named(name))?.0)
            };
            let seed =
                self.seed(archetype.and_then(|it| today(NameKind::Archetype, it)).as_deref());
            let is_derived = |(name, seed): (String, &Snapshot)| {
                self.rules.attributes.find_attribute(&name).is_some()
                    && !seed.bases().contains_key(&*name)
            };
            let has_none = formula.variables().any(|it| it == "value" || it == attribute);
            if has_none
                || today(NameKind::Attribute, attribute)
                    .zip(seed.and_then(|it| it.attributes.as_ref()))
                    .is_some_and(is_derived)
            {
                return Ok(());
            }
        }
        let base = |name| {
            let lacking = || {
                format!("`{name}` has no stored base; if it is newer than the save, `add` it first")
            };
            owner.base(if name == "value" { attribute } else { name }).ok_or_else(lacking)
        };
        let values = formula.variables().map(base).collect::<Result<Vec<_>, _>>()?;
        owner.set_base(attribute, formula.apply(&values)?);
        Ok(())
    }
}

fn patch(change: &Change, save: &mut Contents) -> Result<(), Failure> {
    #[cfg(feature = "status-modifiers")]
    let before = status_ids(save);
    let mut patch = change.patch();
    save.seeds.iter_mut().for_each(|record| record.patch(&mut patch));
    patch.failure = None;
    for record in &mut save.owners {
        record.patch(&mut patch);
        patch.failure.take().map_or(Ok(()), |cause| Err(format!("{}: {cause}", record.id)))?;
    }
    #[cfg(feature = "status-modifiers")]
    detach_the_bundles_of(&(&before - &status_ids(save)), save);
    Ok(())
}

/// Of each status, its receiver and its id.
#[cfg(feature = "status-modifiers")]
type StatusIds = std::collections::BTreeSet<(crate::Owner, u64)>;

#[cfg(feature = "status-modifiers")]
fn status_ids(save: &Contents) -> StatusIds {
    let all = save.owners.iter().filter_map(|it| Some((it.id, it.statuses.as_ref()?)));
    all.flat_map(|(receiver, statuses)| statuses.ids().map(move |id| (receiver, id))).collect()
}

#[cfg(feature = "status-modifiers")]
fn detach_the_bundles_of(statuses: &StatusIds, save: &mut Contents) {
    let own =
        statuses.iter().map(|&(receiver, id)| (receiver, crate::StatusModifierAdapter::key(id)));
    let lent = crate::StatusModifierSystem::saved_bundles(&save.timeline);
    for (holder, key) in own.chain(lent.filter(|it| statuses.contains(&it.0)).map(|it| it.1)) {
        if let Ok(place) = save.owners.binary_search_by_key(&holder, |it| it.id)
            && let Some(set) = &mut save.owners[place].attributes
        {
            set.detach(|it, _| it == Some(&key));
        }
    }
}
