//! A bundle on an ancestor's set must not outlast its receiver's place below that ancestor.

use attributes_adapter_kit::plumbing::{SavedTimeline, Watch};
use attributes_adapter_kit::{
    ChainError, Changed, Due, Failure, Host, HostMut, Owner, Phase, ReadAttributes, System,
    Timeline, WriteAttributes,
};
use attributes_status_effects::{ReadStatuses, Standing, WriteStatuses};

use crate::StatusModifierAdapter;

/// Its task is the number in the bundle's key, which is the id of the status.
const TETHER: Phase = Phase(50);
/// The same, for a status that a load has brought with the id of another on that set. Its task has a number above the
/// id, which tells the two apart.
const TWIN: Phase = Phase(51);
const ID_BITS: u32 = 55;

/// Takes a status's bundle off an ancestor's set once the receiver is despawned or has moved, and
/// puts it on the set that serves the receiver now. Give it to each
/// [`advance`](attributes_adapter_kit::advance) if a receiver may have no set of its own.
#[derive(Clone, Copy, Debug, Default)]
pub struct StatusModifierSystem;

impl StatusModifierSystem {
    /// Puts right the bundles of which a load has brought, or replaced, only the receiver or only the holder.
    ///
    /// # Errors
    ///
    /// If the host hides something that it needs.
    #[doc(hidden)]
    pub fn mend(host: &mut dyn HostMut) -> Result<(), ChainError> {
        release_each(host, |host, it| Ok(it.owners.contains(&Owner::NOBODY) && is_stale(host, it)?))
    }

    /// For each status of a save whose bundle is on another's set: its receiver and id, then that owner and the key.
    #[doc(hidden)]
    pub fn saved_bundles(
        timeline: &SavedTimeline,
    ) -> impl Iterator<Item = ((Owner, u64), (Owner, String))> {
        let tethers = timeline.watches().iter().filter(|it| [TETHER, TWIN].contains(&it.phase));
        tethers.map(|&Watch { owners: [receiver, holder], task, .. }| {
            ((receiver, id_in(task)), (holder, StatusModifierAdapter::key(task)))
        })
    }
}

/// Watches where a receiver is, if it has no set of its own and its status `has_a_bundle`. Gives the key of that
/// bundle, if any set serves the receiver.
pub(crate) fn tie(
    host: &mut dyn HostMut,
    &Standing { owner: receiver, id, .. }: &Standing<'_>,
    has_a_bundle: bool,
) -> Result<Option<String>, Failure> {
    let holder = host.read(|host| holder_for(host, receiver))?;
    if holder == receiver {
        return Ok(Some(StatusModifierAdapter::key(id)));
    }
    let owners = [receiver, holder];
    let (old, free) = host.read(|host| {
        let timeline = host.timeline()?;
        let old = tethers_of(timeline, id).find(|it| it.owners == owners);
        let fresh = (0..=u64::MAX >> ID_BITS).map(|twin| twin << ID_BITS | id);
        let mut tasks = old.map(|it| it.task).into_iter().chain(fresh);
        Ok::<_, ChainError>((old, tasks.find(|&it| !is_anothers(host, timeline, owners, it))))
    })?;
    let task = free.ok_or("too many copies of one saved status share a set")?;
    let timeline = host.timeline_mut()?;
    if let Some(old) = old {
        timeline.unwatch(old.phase, owners, old.task);
    }
    if has_a_bundle {
        timeline.watch(if task == id { TETHER } else { TWIN }, owners, task);
    }
    Ok((holder != Owner::NOBODY).then(|| StatusModifierAdapter::key(task)))
}

/// Whether the receiver has moved, and the next step of time will move the bundle.
pub(crate) fn is_pending(host: &dyn HostMut, standing: &Standing<'_>) -> Result<bool, ChainError> {
    host.read(|host| {
        let own =
            tethers_of(host.timeline()?, standing.id).find(|it| it.owners[0] == standing.owner);
        own.map_or(Ok(false), |watch| is_stale(host, watch))
    })
}

impl System for StatusModifierSystem {
    fn phases(&self) -> &[Phase] {
        &[]
    }

    fn run(&mut self, _: &mut dyn HostMut, _: Due) -> Result<(), ChainError> {
        Ok(())
    }

    fn poll(&mut self, host: &mut dyn HostMut, changed: Changed<'_>) -> Result<(), ChainError> {
        let Changed::Anything = changed else { return Ok(()) };
        release_each(host, is_stale)
    }
}

fn release_each(
    host: &mut dyn HostMut,
    is_due: impl Fn(&dyn Host, Watch) -> Result<bool, ChainError>,
) -> Result<(), ChainError> {
    [TETHER, TWIN].into_iter().try_for_each(|phase| Watch::each(host, phase, &is_due, release))
}

fn is_stale(
    host: &dyn Host,
    Watch { owners: [receiver, holder], task, .. }: Watch,
) -> Result<bool, ChainError> {
    Ok(!has_status(host, receiver, id_in(task)) || holder_for(host, receiver)? != holder)
}

/// Takes the bundle off its old set, and has its status attach it anew.
fn release(host: &mut dyn HostMut, Watch { owners, task, .. }: Watch) -> Result<bool, ChainError> {
    let [receiver, old] = owners;
    // Either may be gone, and then there is nothing to do for it.
    if !host.read(|host| host.timeline().map(|it| is_anothers(host, it, owners, task)))? {
        _ = host.write(old, |set| set.detach_key(&StatusModifierAdapter::key(task)));
    }
    _ = host.renew_effects(receiver, id_in(task));
    Ok(false)
}

fn id_in(task: u64) -> u64 {
    task % (1 << ID_BITS)
}

fn tethers_of(timeline: &Timeline, id: u64) -> impl Iterator<Item = Watch> {
    let twins = timeline.watches(TWIN).filter(move |it| id_in(it.task) == id);
    timeline.watches_of(TETHER, id).chain(twins)
}

/// Whether the key of `task` on the holder's set belongs to a status of the holder, or of another receiver.
fn is_anothers(
    host: &dyn Host,
    timeline: &Timeline,
    [receiver, holder]: [Owner; 2],
    task: u64,
) -> bool {
    let mut claims = timeline.watches_of(TETHER, task).chain(timeline.watches_of(TWIN, task));
    let is_a_rival = |[other, on]: [Owner; 2]| {
        on == holder && other != receiver && has_status(host, other, id_in(task))
    };
    holder != Owner::NOBODY
        && (has_status(host, holder, task) || claims.any(|it| is_a_rival(it.owners)))
}

fn has_status(host: &dyn Host, owner: Owner, id: u64) -> bool {
    host.statuses(owner).is_ok_and(|all| all.iter().any(|it| it.id() == id))
}

/// The owner of the set that serves a receiver, or nobody.
fn holder_for(host: &dyn Host, receiver: Owner) -> Result<Owner, ChainError> {
    match host.attributes(receiver) {
        Ok(reader) => Ok(reader.owner().unwrap_or(receiver)),
        Err(error) => ChainError::pass_if_hidden(&error).map(|()| Owner::NOBODY),
    }
}
