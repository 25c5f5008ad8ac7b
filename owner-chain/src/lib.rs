//! What every system of game-attributes stands on, and knows nothing of any of them.
//!
//! An [`Owner`] is an id. A [`Host`] tells its parent, its state and its [`Hook`]s, which are
//! pieces of keyed code. [`Chain`] looks things up on an owner and its ancestors, in any host.
//! [`PlainHost`] is the host for a game with no ECS, and [`advance`] runs what is due as time passes.
//!
//! ```
//! use attributes_owner_chain::{Chain, PlainHost};
//!
//! let mut host = PlainHost::new();
//! let (mount, rider) = (host.spawn(), host.spawn());
//! host.set_parent(rider, mount)?;
//! assert!(host.lineage(rider).map(|(owner, _)| owner).eq([rider, mount]));
//! assert!(host.set_parent(mount, rider).is_err());
//! # Ok::<(), attributes_owner_chain::ChainError>(())
//! ```

mod answer;
mod chain;
mod countdown;
mod dice;
mod driver;
mod error;
mod events;
mod hook;
mod host;
mod placement;
mod plain;
mod poll;
mod queue;
mod registry;
mod relay;
mod resume;
mod round;
mod timeline;
mod watch;

pub use answer::{Answer, Product, Site};
pub use chain::{Chain, Found};
pub use dice::Dice;
pub use driver::{Changed, System, advance};
pub use error::ChainError;
pub use events::{Commands, Inbox};
pub use hook::{Failure, Hook, Hooks, SavedHook, Seam};
pub use host::{AsHost, AsHostMut, Hidden, Host, HostMut, Owner, Record};
pub use placement::{Doubt, Misplaced, Placement};
pub use plain::{Checkpoint, PlainHost};
pub use registry::Registry;
pub use round::Round;
pub use timeline::{Due, Phase, Tick, Timeline, Timer};

/// What health, status effects and crafting are built of. A game needs none of it, and it may change.
#[doc(hidden)]
pub mod plumbing {
    pub use crate::countdown::{Countdown, SavedCountdown};
    pub use crate::poll::{Poll, Readers};
    pub use crate::resume::{SavedTimeline, Timed, Wait};
    pub use crate::watch::Watch;
}
