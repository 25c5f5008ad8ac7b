#![doc = include_str!("../README.md")]

pub use attributes_core::*;
