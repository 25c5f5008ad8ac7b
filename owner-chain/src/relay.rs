//! Stands between an operation and its host, to gather what the operation leads to.

use std::any::{Any, TypeId};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{ChainError, Commands, Host, HostMut, Owner, Timeline};

/// A cascade ends after this many rounds of commands that answer commands, or this many commands.
const MAX_ROUNDS: usize = 1_000;
const MAX_COMMANDS: usize = 1_000_000;

pub(crate) struct Relay<'a> {
    host: &'a mut dyn HostMut,
    commands: Commands,
    /// The owners whose state has been lent out to be changed, if they are wanted.
    written: Option<Vec<Owner>>,
}

impl<'a> Relay<'a> {
    pub(crate) fn new(host: &'a mut dyn HostMut) -> Self {
        Self { host, commands: Commands::default(), written: None }
    }

    pub(crate) fn noting(host: &'a mut dyn HostMut, written: Vec<Owner>) -> Self {
        Self { written: Some(written), ..Self::new(host) }
    }

    /// Puts in `list` the owners that were written to since the last call.
    pub(crate) fn swap_written(&mut self, list: &mut Vec<Owner>) {
        list.clear();
        self.written.iter_mut().for_each(|written| std::mem::swap(written, list));
    }

    #[inline]
    pub(crate) fn carry_out_commands(&mut self) {
        if !self.commands.0.is_empty() {
            self.cascade();
        }
    }

    fn cascade(&mut self) {
        let mut allowance = MAX_COMMANDS;
        for _ in 0..MAX_ROUNDS {
            for command in std::mem::take(&mut self.commands.0).into_iter().take(allowance) {
                allowance -= 1;
                match catch_unwind(AssertUnwindSafe(|| command(self))) {
                    Ok(Ok(())) => {}
                    Ok(Err(error)) => tracing::warn!("a handler's command was refused: {error}"),
                    Err(_) => tracing::warn!("a handler's command panicked"),
                }
            }
            if self.commands.0.is_empty() && allowance > 0 {
                return;
            }
        }
        self.commands.0.clear();
        tracing::error!(
            "handlers keep answering each other's events, so their last commands are dropped"
        );
    }
}

#[inline]
fn note(written: &mut Option<Vec<Owner>>, owner: Owner) {
    if let Some(written) = written.as_mut().filter(|it| it.last() != Some(&owner)) {
        written.push(owner);
    }
}

impl HostMut for Relay<'_> {
    #[inline]
    fn view(&self, read: &mut dyn FnMut(&dyn Host)) {
        self.host.view(read);
    }

    #[inline]
    fn state_by_type_mut(&mut self, owner: Owner, kind: TypeId) -> Option<&mut dyn Any> {
        self.host.state_by_type_mut(owner, kind).inspect(|_| note(&mut self.written, owner))
    }

    #[inline]
    fn state_by_type_quietly(&mut self, owner: Owner, kind: TypeId) -> Option<&mut dyn Any> {
        self.host.state_by_type_quietly(owner, kind).inspect(|_| note(&mut self.written, owner))
    }

    #[inline]
    fn note_change(&mut self, owner: Owner, kind: TypeId) {
        self.host.note_change(owner, kind);
    }

    #[inline]
    fn timeline_mut(&mut self) -> Result<&mut Timeline, ChainError> {
        self.host.timeline_mut()
    }

    fn pending_commands(&mut self) -> Option<&mut Commands> {
        Some(&mut self.commands)
    }
}
