//! Telling handlers of changed bases.

use std::sync::Arc;

use attributes_owner_chain::{Chain, Commands, Host, HostMut, Owner};
use smallvec::SmallVec;

use crate::fault::is_first;
use crate::node::NodeId;
use crate::read::Source;
use crate::{Attribute, Batch, Error, HostedSet};

/// The event of a base that a committed write has changed.
///
/// The handler that the attribute names in `on_change` hears of it first: add that to the host's
/// registry under its key. Then come the handlers on the owner, and the registry's subscribers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BaseChange {
    /// The owner of the set.
    pub owner: Owner,
    /// The attribute.
    pub attribute: Attribute,
    /// Its name.
    pub name: Arc<str>,
    /// The base before the write.
    pub before: f64,
    /// The base after it, which is another number.
    pub after: f64,
}

pub(super) fn write<T>(
    host: &mut dyn HostMut,
    owner: Owner,
    writes: impl FnOnce(&mut Batch<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let (owner, is_heard) = host.read(|host| match Source::nearest(host, owner)? {
        (owner, Source::Set(_)) => {
            let record = host.record(owner);
            Ok((owner, record.is_some_and(|it| Commands::is_heard::<BaseChange>(host, it.hooks))))
        }
        (owner, Source::Own(..)) => Err(Error::NotASet(owner)),
    })?;
    let mut changed = SmallVec::new();
    let result = Batch::hosted(host, owner, |batch| {
        let result = writes(batch)?;
        batch.bases_before(|rule| is_heard || rule.on_change.is_some(), &mut changed)?;
        Ok(result)
    })?;
    if !changed.is_empty() {
        host.read(|host| announce(host, owner, &changed)).carry_out(host);
    }
    Ok(result)
}

fn announce(host: &dyn Host, owner: Owner, changed: &[(NodeId, f64)]) -> Commands {
    let mut commands = Commands::default();
    let Ok(Some(HostedSet(set))) = host.state(owner) else { return commands };
    for &(node, before) in changed {
        let (rule, after) = (set.cache.rule(node), set.cache.stored_base(node));
        if before == after {
            continue;
        }
        let change =
            BaseChange { owner, attribute: rule.handle, name: rule.name.clone(), before, after };
        if let Some(key) = &rule.on_change
            && !host.registry().get(key).is_some_and(|hook| commands.tell(host, hook, &change))
            && is_first(&rule.logged.missing_handler)
        {
            tracing::warn!("`{}` names the handler `{key}`, which the registry lacks", rule.name);
        }
        commands.announce(host, owner, &change);
    }
    commands
}
