//! A hook on the wrong owner would compile and never be called. This finds such hooks.

use std::any::{Any, TypeId};
use std::fmt;

use crate::{Chain, Hook, Hooks, Host, Owner};

/// Tells why a hook is out of place on an owner, if it is.
pub type Placement = fn(&dyn Host, Owner) -> Option<Doubt>;

/// Why a hook is out of place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Doubt {
    /// Where such a hook is looked for, as in "on the owner that has the health".
    pub looked_for: &'static str,
    /// The owner that it seems to be meant for.
    pub belongs_on: Option<Owner>,
    /// False if the game could still have it called where it is. Only an audit tells of it then.
    pub is_certain: bool,
}

impl Doubt {
    /// The doubt about a hook that is looked for beside state of the type `T`, if `owner` has none.
    /// It belongs on the nearest ancestor that has.
    pub fn unless_beside<T: Any>(
        host: &dyn Host,
        owner: Owner,
        looked_for: &'static str,
    ) -> Option<Self> {
        // What the host hides is no ground for doubt.
        let may_have = |owner| !matches!(host.state::<T>(owner), Ok(None));
        let belongs_on = host.lineage(owner).map(|(it, _)| it).find(|&it| may_have(it));
        (belongs_on != Some(owner)).then_some(Self { looked_for, belongs_on, is_certain: true })
    }

    /// This doubt about a hook that can also work with no such state, as an attacker's can. Nothing
    /// is left of it unless there is an owner that the hook seems to be meant for.
    pub fn mere_suspicion(self) -> Option<Self> {
        self.belongs_on.and(Some(Self { is_certain: false, ..self }))
    }
}

/// A hook that is where its system does not look.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Misplaced {
    /// The hook's key.
    pub key: String,
    /// The owner that it is on.
    pub holder: Owner,
    /// What is wrong with that.
    pub doubt: Doubt,
}

impl Misplaced {
    pub(crate) fn find(host: &dyn Host, holder: Owner, hook: &Hook) -> Option<Self> {
        Some(Self { doubt: hook.placement()(host, holder)?, key: hook.key().into(), holder })
    }

    pub(crate) fn audit(host: &dyn Host) -> Result<Vec<Self>, crate::ChainError> {
        let mut found = Vec::new();
        host.each_owner_with(TypeId::of::<Hooks>(), &mut |holder| {
            let hooks = host.record(holder).map_or(Hooks::NONE, |record| record.hooks);
            found.extend(hooks.as_slice().iter().filter_map(|it| Self::find(host, holder, it)));
        })
        .map_err(|_| crate::ChainError::Hidden(std::any::type_name::<Hooks>()))?;
        found.sort_by_key(|it| it.holder);
        Ok(found)
    }
}

impl fmt::Display for Misplaced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { key, holder, doubt } = self;
        write!(f, "`{key}` is out of place on {holder}: it is looked for {}", doubt.looked_for)?;
        doubt.belongs_on.iter().try_for_each(|owner| write!(f, ", so it belongs on {owner}"))
    }
}
