//! Saves, and what is made of them: hashes of state, and hot reload.
//!
//! Going out, `capture` turns owners into `record`s, and `file` those into bytes. Coming in, `upgrade`
//! brings records up to the present rules, `names` lists what those lack, and `unpack` builds every
//! owner's state before `load` touches the host. So a load that fails has changed nothing. A reload is the
//! same round trip, in memory.

mod arrivals;
mod capture;
mod digest;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod disk;
pub(crate) mod envelope;
mod error;
mod file;
mod fingerprint;
mod load;
mod loaded;
mod names;
mod owner;
mod patch;
mod record;
mod state;
mod unpack;
mod upgrade;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use attributes_owner_chain::Failure;

#[cfg(feature = "netcode")]
pub(crate) use capture::OURS;
pub use digest::Digest;
pub use error::SaveError;
pub use file::Save;
pub(crate) use fingerprint::sections;
pub use load::Scope;
pub use loaded::Loaded;
pub use names::Missing;
pub use owner::SavedOwner;
pub use state::SavedState;

use crate::GameRules;
use names::Known;
use record::Record;
use state::Kinds;

type Code = dyn Fn(&mut SavedOwner<'_>) -> Result<(), Failure> + Send + Sync;

/// Saves, loads, hashes and reloads the owners of a host, across every system that is compiled
/// in. Make one for a game's rules, and keep it.
///
/// ```
/// use game_attributes::*;
///
/// let rules = GameRules::from_toml("attributes.level = 1\narchetypes.hero = {}")?;
/// let (saver, mut host) = (Saver::new(&rules), PlainHost::new());
/// let hero = rules.spawn(&mut host, "hero")?;
/// host.write(hero, |hero| hero.set_base("level", 7))?;
/// let bytes = saver.save(&host)?.to_bytes();
///
/// let mut host = PlainHost::new();
/// saver.restore(&mut host, Save::from_bytes(&bytes)?)?;
/// assert_eq!(host.attributes(hero)?.get("level")?, 7.0);
/// # Ok::<(), Failure>(())
/// ```
#[derive(Clone)]
pub struct Saver {
    rules: GameRules,
    derived: Arc<Derived>,
    kinds: Kinds,
    code: BTreeMap<String, Arc<Code>>,
}

/// What follows from the rules. Each part is worked out when it is first needed.
struct Derived {
    fingerprint: OnceLock<Digest>,
    known: OnceLock<Known>,
    /// By archetype, and under no name for an owner of none.
    seeds: foldhash::HashMap<Option<Box<str>>, OnceLock<Record>>,
}

impl Saver {
    /// A saver for the owners of these rules.
    pub fn new(rules: &GameRules) -> Self {
        let archetypes = rules.attributes.archetypes().map(|name| Some(name.into())).chain([None]);
        let seeds = archetypes.map(|name| (name, OnceLock::new())).collect();
        let derived =
            Derived { fingerprint: OnceLock::new(), known: OnceLock::new(), seeds }.into();
        Self { rules: rules.clone(), derived, kinds: Kinds::default(), code: BTreeMap::new() }
    }

    /// This saver, with the code of the migration step `{ do = "code", saves = key }`. It is called for
    /// each owner of a save that the migration applies to.
    #[must_use]
    pub fn migration(
        mut self,
        key: impl Into<String>,
        code: impl Fn(&mut SavedOwner<'_>) -> Result<(), Failure> + Send + Sync + 'static,
    ) -> Self {
        self.code.insert(key.into(), Arc::new(code));
        self
    }

    /// The rules that it was made for, or has last [reloaded](Self::reload).
    pub fn rules(&self) -> &GameRules {
        &self.rules
    }

    fn fingerprint(&self) -> Digest {
        *self.derived.fingerprint.get_or_init(|| self.rules.fingerprint())
    }
}

impl fmt::Debug for Saver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Saver").field("rules", &self.rules.attributes).finish_non_exhaustive()
    }
}
