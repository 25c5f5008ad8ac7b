//! Attributes, formulas and stacking models, defined as data.
//!
//! [`Rules`] are loaded once. Each owner has an [`AttributeSet`], which game code reads numbers
//! from, sets bases on and attaches [`Bundle`]s to.
//!
//! ```
//! use attributes_core::{AttributeSet, Rules};
//!
//! let rules = Rules::from_toml(r#"
//!     attributes = { strength = 10, attack = "strength * 2" }
//!     bundles.sword.modifiers = [{ attribute = "attack", value = 12 }]
//! "#)?;
//! let mut hero = AttributeSet::new(&rules);
//! hero.attach("sword")?;
//! assert_eq!(hero.get("attack")?, 32.0);
//! # Ok::<(), attributes_core::Error>(())
//! ```

mod cache;
mod catalog;
mod definition;
mod error;
mod evaluation;
mod fault;
mod formula;
mod graph;
mod hosted;
mod node;
mod pass;
mod read;
mod rules;
mod scratch;
mod seams;
mod set;

pub use attributes_document::{
    Fate, Files, Name, NameKind, Node, Notes, Patch, Problem, Problems, Span, Suggestion, Text,
    read_file,
};
pub use attributes_owner_chain::Round;

pub use definition::{
    ArchetypeDef, AttributeDef, BundleDef, FormulaDef, IncludeDef, LinkDef, ModifierDef,
    RulesBuilder, Visibility,
};
pub use definition::{OTHERS_OF_ARCHETYPE, SECTIONS_OF_SYSTEMS};
pub use error::{Cycle, Error};
pub use fault::{Cause, Fault, Part};
pub use formula::{parse_number, patch_formula};
pub use hosted::{BaseChange, HostedSet, ReadAttributes, WriteAttributes};
pub use read::{
    Contribution, Explained, Explanation, Origin, Preview, Reader, Shortfall, ValueChange, Verdict,
    Watcher,
};
pub use rules::{Attribute, Bundle, Conversion, Function, IntoBundle, Labels, Rules, ToAttribute};
pub use seams::{AttributeSource, Combiner, ModifierProvider, Modifiers, Query, Stack, Touches};
pub use set::{Attachment, AttributeSet, Batch, Snapshot};
