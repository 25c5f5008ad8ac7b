//! A bundle on an ancestor's set must not outlast its receiver's place below that ancestor.

use attributes_adapter_kit::plumbing::Watch;
use attributes_adapter_kit::{
    ChainError, Changed, Due, Host, HostMut, Owner, Phase, ReadAttributes, System, WriteAttributes,
};
use attributes_status_effects::{ReadStatuses, Standing, WriteStatuses};

use crate::StatusModifierAdapter;

const TETHER: Phase = Phase(50);

/// Takes a status's bundle off an ancestor's set once the receiver is despawned or has moved, and
/// puts it on the set that serves the receiver now. Give it to each
/// [`advance`](attributes_adapter_kit::advance) if a receiver may have no set of its own.
#[derive(Clone, Copy, Debug, Default)]
pub struct StatusModifierSystem;

/// Watches where a receiver is, if it has no set of its own and its status `has_a_bundle`. Says whether
/// any set serves it.
pub(crate) fn tie(
    host: &mut dyn HostMut,
    &Standing { owner: receiver, id, .. }: &Standing<'_>,
    has_a_bundle: bool,
) -> Result<bool, ChainError> {
    let holder = host.read(|host| holder_for(host, receiver))?;
    match (holder != receiver, has_a_bundle) {
        (true, true) => host.timeline_mut()?.watch(TETHER, [receiver, holder], id),
        (true, false) => host.timeline_mut()?.unwatch(TETHER, [receiver, holder], id),
        (false, _) => {}
    }
    Ok(holder != Owner::NOBODY)
}

/// Whether the receiver has moved, and the next step of time will move the bundle.
pub(crate) fn is_pending(host: &dyn HostMut, standing: &Standing<'_>) -> Result<bool, ChainError> {
    host.read(|host| {
        let mut watches = host.timeline()?.watches_of(TETHER, standing.id);
        let own = watches.find(|it| it.owners[0] == standing.owner);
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
        Watch::each(
            host,
            TETHER,
            is_stale,
            |host, Watch { owners: [receiver, old], task: id, .. }| {
                // Either may be gone, and then there is nothing to do for it.
                _ = host.write(old, |set| set.detach_key(&StatusModifierAdapter::key(id)));
                _ = host.renew_effects(receiver, id);
                Ok(false)
            },
        )
    }
}

fn is_stale(
    host: &dyn Host,
    Watch { owners: [receiver, holder], task: id, .. }: Watch,
) -> Result<bool, ChainError> {
    let has_it = host.statuses(receiver).is_ok_and(|all| all.iter().any(|it| it.id() == id));
    Ok(!has_it || holder_for(host, receiver)? != holder)
}

/// The owner of the set that serves a receiver, or nobody.
fn holder_for(host: &dyn Host, receiver: Owner) -> Result<Owner, ChainError> {
    match host.attributes(receiver) {
        Ok(reader) => Ok(reader.owner().unwrap_or(receiver)),
        Err(error) => ChainError::pass_if_hidden(&error).map(|()| Owner::NOBODY),
    }
}
