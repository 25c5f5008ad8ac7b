#![doc = include_str!("../README.md")]

pub use attributes_core::*;
pub use attributes_owner_chain::*;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide.md")]
mod guide {}

#[cfg(doctest)]
#[doc = include_str!("../docs/owners.md")]
mod owners {}
