//! A bundle on an ancestor's set must not outlast its receiver's place below that ancestor.

use attributes_adapter_kit::{
    ChainError, Changed, Due, Host, HostMut, Owner, Phase, ReadAttributes, System, Watch,
    WriteAttributes,
};
use attributes_status_effects::{ReadStatuses, WriteStatuses};

use crate::key;

const TETHER: Phase = Phase(50);

/// Takes a status's bundle off an ancestor's set once the receiver is despawned or has moved, and
/// puts it on the set that serves the receiver now. Give it to each
/// [`advance`](attributes_adapter_kit::advance) if a receiver may have no set of its own.
#[derive(Clone, Copy, Debug, Default)]
pub struct StatusModifierSystem;

/// Watches where a receiver is, if it has no set of its own. Says whether any set serves it.
pub(crate) fn tie(host: &mut dyn HostMut, receiver: Owner, id: u64) -> Result<bool, ChainError> {
    let holder = host.read(|host| holder_for(host, receiver))?;
    if holder != receiver {
        host.timeline_mut()?.watch(TETHER, [receiver, holder], id);
    }
    Ok(holder != Owner::NOBODY)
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
                _ = host.write(old, |set| set.detach_key(&key(id)));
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
