//! Why a save was not made, or not loaded.

use std::path::PathBuf;

use attributes_owner_chain::{ChainError, Failure, Owner};

use super::Missing;

/// Why a save, a load or a reload was refused. It has changed nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The bytes are those of something else.
    #[error("this is not a save")]
    NotASave,
    /// The save is cut short or corrupt.
    #[error("the save is damaged: {0}")]
    Damaged(String),
    /// A later release of this library wrote it.
    #[error("the save has the format {0}, which is newer than this program reads")]
    NewerFormat(u16),
    /// It was made under a later version of the game's content.
    #[error(
        "the state is of version {state} of the rules, which is newer than their version {rules}"
    )]
    NewerContent {
        /// The version that it was made under.
        state: u32,
        /// The version of the rules.
        rules: u32,
    },
    /// It holds the state of a system that is not compiled in.
    #[error("the save has state of a system that this program was built without: {0}")]
    NoSystem(String),
    /// Every name that it holds, and that neither the rules nor their migrations account for.
    #[error(
        "these are unknown, and no migration renames or removes them:{}",
        .0.iter().map(|it| format!("\n  {it}")).collect::<String>()
    )]
    Missing(Vec<Missing>),
    /// A migration could not be carried out.
    #[error("the migration to version {version} failed: {cause}")]
    Migration {
        /// The version that it leads to.
        version: u32,
        /// What went wrong.
        cause: Failure,
    },
    /// The rules refuse something that an owner has.
    #[error("the state of {owner} does not fit the rules: {cause}")]
    Unfit {
        /// Its id in the save.
        owner: Owner,
        /// What they refuse.
        cause: Failure,
    },
    /// An owner has state of a type that the saver has not been told of.
    #[error(
        "{owner} has state of the type `{kind}`: tell the saver to keep it with `{method}`, or to `skip` it"
    )]
    Unsaved {
        /// The owner.
        owner: Owner,
        /// The name of the type.
        kind: &'static str,
        /// The method of [`Saver`](super::Saver) that it needs.
        method: &'static str,
    },
    /// State of the game's own could not be written so that it reads back, or could not be read.
    #[error("the state `{key}` of {owner} cannot be kept as JSON: {cause}")]
    State {
        /// The owner.
        owner: Owner,
        /// The key of its type.
        key: String,
        /// What serde said.
        cause: serde_json::Error,
    },
    /// An owner's attribute set is not of the saver's rules.
    #[error(
        "{0} follows other rules than the saver's, as one does that was spawned from those before a reload, or from another load of the file"
    )]
    OtherRules(Owner),
    /// A file could not be read or written.
    #[error("`{}`: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The host refused.
    #[error("{0}")]
    Chain(#[from] ChainError),
}

impl SaveError {
    pub(super) fn unfit<E: Into<Failure>>(owner: Owner) -> impl Fn(E) -> Self {
        move |cause| Self::Unfit { owner, cause: cause.into() }
    }
}
