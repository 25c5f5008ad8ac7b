//! TOML and JSON files as one tree that knows where each value was written.
//!
//! Rules and scenarios are read from this tree, so both formats share one schema and every
//! [`Problem`] has a file, a line and a column. Of what the files describe, it knows only the kinds of name.
//!
//! ```
//! use attributes_document::{Node, Problems};
//!
//! let file = Node::parse("sword.toml", b"wieght = 3")?;
//! let mut problems = Problems::default();
//! let (_, [weight]) = file.definition(["weight"], &mut problems);
//! assert!(weight.is_none());
//! assert_eq!(
//!     problems.to_string(),
//!     "sword.toml:1:1: unknown key `wieght`; did you mean `weight`?"
//! );
//! # Ok::<(), Problems>(())
//! ```

mod check;
mod deserialize;
mod edit;
mod fields;
mod files;
mod names;
mod node;
mod parse;
mod problem;
mod readable;
mod span;
mod suggest;

pub use check::Check;
pub use edit::{Editor, Renaming};
pub use fields::{Fields, FromNode};
pub use files::Files;
pub use names::{Fate, Name, NameKind, Patch};
pub use node::{Node, Notes, Value};
pub use parse::read_file;
pub use problem::{Problem, Problems};
pub use readable::readable;
pub use span::{Span, Text};
pub use suggest::{Suggestion, Unknown, decimal_comma_help};
