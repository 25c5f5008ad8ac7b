//! The binary form of saves and deltas.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Digest;

/// What is around a binary message: four bytes that tell its kind, two for its format, and at the end
/// the digest of all before. That much is the same in every format.
pub(crate) struct Envelope {
    pub(crate) magic: [u8; 4],
    pub(crate) format: u16,
}

pub(crate) enum Flaw {
    Foreign,
    Damaged,
    Format(u16),
}

impl Envelope {
    pub(crate) fn seal(&self, message: &impl Serialize) -> Vec<u8> {
        let mut bytes = encode(message, [&self.magic[..], &self.format.to_le_bytes()].concat());
        bytes.extend(Digest::of_bytes(&bytes).to_bits().to_le_bytes());
        bytes
    }

    pub(crate) fn open<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8], Flaw> {
        if bytes.iter().zip(self.magic).any(|(&byte, magic)| byte != magic) {
            return Err(Flaw::Foreign);
        }
        let (sealed, &digest) = bytes.split_last_chunk().ok_or(Flaw::Damaged)?;
        match sealed {
            _ if Digest::of_bytes(sealed).to_bits() != u64::from_le_bytes(digest) => {
                Err(Flaw::Damaged)
            }
            [_, _, _, _, low, high, body @ ..] => match u16::from_le_bytes([*low, *high]) {
                format if format == self.format => Ok(body),
                format => Err(Flaw::Format(format)),
            },
            _ => Err(Flaw::Damaged),
        }
    }
}

pub(crate) fn encode(value: &impl Serialize, after: Vec<u8>) -> Vec<u8> {
    postcard::serialize_with_flavor(value, after).expect("every list knows its length")
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Flaw> {
    postcard::from_bytes_exact(bytes).or(Err(Flaw::Damaged))
}
