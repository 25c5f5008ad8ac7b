//! Telling handlers of changed bases, and carrying out their answers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use attributes_owner_chain::{Chain, Failure, Hook, Host, HostMut, Owner, Seam};

use crate::fault::is_first;
use crate::node::NodeId;
use crate::read::Source;
use crate::{Attribute, Batch, Error, HostedSet};

/// A cascade ends after this many rounds of commands that answer commands, or this many commands.
const MAX_ROUNDS: usize = 1_000;
const MAX_COMMANDS: usize = 1_000_000;

/// A base that a committed write has changed.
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

/// Hears of changed bases, once the write has been committed.
///
/// For each change, the handler that the attribute names in `on_change` is called first: add it to
/// the host's registry under that key. Then come the registry's subscribers.
pub trait ChangeHandler: Send + Sync + 'static {
    /// Answers one change. `host` has the settled values.
    ///
    /// # Errors
    ///
    /// Any. Its commands are then dropped, as they are after a panic. The first is logged.
    fn changed(
        &self,
        change: &BaseChange,
        host: &dyn Host,
        commands: &mut Commands,
    ) -> Result<(), Failure>;

    /// This handler under `key`, for a registry.
    fn into_hook(self, key: impl Into<String>) -> Hook
    where
        Self: Sized,
    {
        Hook::new::<dyn ChangeHandler>(key, Box::new(self))
    }
}

impl Seam for dyn ChangeHandler {}

/// The writes that handlers ask for. They are made in order, after every handler has heard of every
/// change of the write before.
pub struct Commands(Vec<(Owner, Box<Writes>)>);

type Writes = dyn FnOnce(&mut Batch<'_>) -> Result<(), Error>;

impl Commands {
    /// Asks for a [`write`](crate::WriteAttributes::write). If it is refused or panics, that is logged.
    pub fn write<T>(
        &mut self,
        owner: Owner,
        writes: impl FnOnce(&mut Batch<'_>) -> Result<T, Error> + 'static,
    ) {
        self.0.push((owner, Box::new(|batch| writes(batch).map(drop))));
    }
}

pub(super) fn write<T>(
    host: &mut dyn HostMut,
    owner: Owner,
    writes: impl FnOnce(&mut Batch<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let mut commands = Commands(Vec::new());
    let result = commit(host, owner, writes, &mut commands)?;
    if !commands.0.is_empty() {
        cascade(host, commands);
    }
    Ok(result)
}

fn cascade(host: &mut dyn HostMut, mut commands: Commands) {
    let mut allowance = MAX_COMMANDS;
    for _ in 0..MAX_ROUNDS {
        for (owner, writes) in std::mem::take(&mut commands.0).into_iter().take(allowance) {
            allowance -= 1;
            match catch_unwind(AssertUnwindSafe(|| commit(host, owner, writes, &mut commands))) {
                Ok(Ok(())) => {}
                Ok(Err(error)) => {
                    tracing::warn!("a handler's command for {owner} was refused: {error}")
                }
                Err(_) => {
                    tracing::warn!("a handler's command for {owner} panicked, and was undone")
                }
            }
        }
        if commands.0.is_empty() && allowance > 0 {
            return;
        }
    }
    tracing::error!(
        "handlers keep answering each other's changes, so their last commands are dropped"
    );
}

fn commit<T>(
    host: &mut dyn HostMut,
    owner: Owner,
    writes: impl FnOnce(&mut Batch<'_>) -> Result<T, Error>,
    commands: &mut Commands,
) -> Result<T, Error> {
    let (owner, has_subscribers) = host.read(|host| match Source::nearest(host, owner)? {
        (owner, Source::Set(_)) => {
            Ok((owner, !host.registry().subscribers().as_slice().is_empty()))
        }
        (owner, Source::Own(..)) => Err(Error::NotASet(owner)),
    })?;
    let (result, changed) = Batch::hosted(host, owner, |batch| {
        Ok((
            writes(batch)?,
            batch.bases_before(|rule| has_subscribers || rule.on_change.is_some())?,
        ))
    })?;
    if !changed.is_empty() {
        host.read(|host| announce(host, owner, &changed, commands));
    }
    Ok(result)
}

fn announce(host: &dyn Host, owner: Owner, changed: &[(NodeId, f64)], commands: &mut Commands) {
    let Ok(Some(HostedSet(set))) = host.state(owner) else { return };
    for &(node, before) in changed {
        let (rule, after) = (set.cache.rule(node), set.cache.stored_base(node));
        if before == after {
            continue;
        }
        let named = rule.on_change.as_deref().and_then(|key| {
            let handler = host.registry().get(key).and_then(|hook| Some((hook, hook.code()?)));
            if handler.is_none() && is_first(&rule.logged.missing_handler) {
                tracing::warn!(
                    "`{}` names the handler `{key}`, which the registry lacks",
                    rule.name
                );
            }
            handler
        });
        let change =
            BaseChange { owner, attribute: rule.handle, name: rule.name.clone(), before, after };
        let subscribers = host.registry().subscribers().implementing::<dyn ChangeHandler>();
        for (hook, handler) in named.into_iter().chain(subscribers) {
            let earlier = commands.0.len();
            if hook.call(|| handler.changed(&change, host, commands)).is_err() {
                commands.0.truncate(earlier);
            }
        }
    }
}
