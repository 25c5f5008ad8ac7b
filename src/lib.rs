#![doc = include_str!("../README.md")]

pub use attributes_core::*;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide.md")]
mod guide {}
