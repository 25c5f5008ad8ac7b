//! A bundle on an ancestor's set must not outlast its receiver's place below that ancestor.

use attributes_adapter_kit::{
    ChainError, Changed, Due, Host, HostMut, Owner, Phase, ReadAttributes, System, Watch,
    WriteAttributes,
};
use attributes_status_effects::ReadStatuses;

use crate::key;

const TETHER: Phase = Phase(50);

/// Takes a status's bundle off an ancestor's set once the receiver is despawned or has moved, and
/// puts it on the set that serves the receiver now. Give it to each
/// [`advance`](attributes_adapter_kit::advance) if a receiver may have no set of its own.
#[derive(Clone, Copy, Debug, Default)]
pub struct StatusModifierSystem;

pub(crate) fn tie(
    host: &mut dyn HostMut,
    receiver: Owner,
    holder: Option<Owner>,
    id: u64,
) -> Result<(), ChainError> {
    if let Some(holder) = holder.filter(|&it| it != receiver) {
        host.timeline_mut()?.watch(TETHER, [receiver, holder], id);
    }
    Ok(())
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
        let is_stale =
            |host: &dyn Host, it: Watch| Ok(rightful_holder(host, it) != Some(it.owners[1]));
        Watch::each(host, TETHER, is_stale, |host, watch| {
            let (Watch { owners: [receiver, old], task: id, .. }, key) = (watch, key(watch.task));
            let new = host.read(|host| rightful_holder(host, watch));
            if let (Ok(bundle), Some(new)) = (host.write(old, |set| set.detach_key(&key)), new) {
                // One that the status has attached there since is the newer.
                _ = host.write(new, |set| {
                    let bundle = set.detach_key(&key).unwrap_or(bundle);
                    set.attach_as(&key, &bundle)
                });
            }
            tie(host, receiver, new, id).map(|()| false)
        })
    }
}

/// The owner of the set that serves the receiver, while that has the status.
fn rightful_holder(
    host: &dyn Host,
    Watch { owners: [receiver, _], task: id, .. }: Watch,
) -> Option<Owner> {
    host.statuses(receiver).ok()?.iter().find(|it| it.id() == id)?;
    host.attributes(receiver).ok()?.owner()
}
