//! Stable hashes.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A hash that is the same in every run and on every platform. It finds accidents, and is no defence
/// against forgery. Displays as 16 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest(u64);

impl Digest {
    /// Its bits.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    pub(crate) fn of_bytes(bytes: &[u8]) -> Self {
        Self(twox_hash::XxHash3_64::oneshot(bytes))
    }

    pub(crate) fn of(value: &impl Serialize) -> Self {
        Self::of_bytes(&super::envelope::encode(value, Vec::new()))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// In text as its digits, since many readers of JSON round a number this large.
impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() {
            to.collect_str(self)
        } else {
            self.0.to_le_bytes().serialize(to)
        }
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let bits = match from.is_human_readable() {
            true => u64::from_str_radix(&String::deserialize(from)?, 16)
                .map_err(serde::de::Error::custom),
            false => Deserialize::deserialize(from).map(u64::from_le_bytes),
        };
        bits.map(Self)
    }
}
