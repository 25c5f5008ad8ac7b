//! A save as bytes, as JSON, and as a file.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::record::{Contents, Record};
use super::{Digest, SaveError};

const SAVE: Envelope = Envelope { magic: *b"GAsv", format: 1 };

/// Owners as they were at one moment, by name. Make and load one with a [`Saver`](super::Saver).
#[derive(Clone)]
pub struct Save(pub(super) Contents);

/// The systems whose state a save holds, which a build without one of them must know before it reads on.
type Systems = [bool; 3];
const SYSTEMS: [(&str, bool); 3] = [
    ("health", cfg!(feature = "health")),
    ("status-effects", cfg!(feature = "status-effects")),
    ("crafting", cfg!(feature = "crafting")),
];

/// What a JSON save starts with.
#[derive(Serialize, Deserialize)]
struct Header {
    format: u16,
    /// Left out of one that has been edited by hand.
    checksum: Option<Digest>,
    #[serde(default)]
    systems: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Body<T> {
    save: T,
}

impl Save {
    /// The version of the game's content that it was made under.
    pub fn version(&self) -> u32 {
        self.0.version
    }

    /// In the compact binary format.
    pub fn to_bytes(&self) -> Vec<u8> {
        SAVE.seal(&(self.systems(), &self.0))
    }

    /// As JSON, which is just as exact.
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Whole<'a> {
            #[serde(flatten)]
            header: Header,
            save: &'a Contents,
        }
        let systems = SYSTEMS.iter().zip(self.systems()).filter(|it| it.1).map(|it| it.0.0.into());
        let checksum = Some(Digest::of(&self.0));
        let header = Header { format: SAVE.format, checksum, systems: systems.collect() };
        serde_json::to_string_pretty(&Whole { header, save: &self.0 })
            .expect("every key is a string")
            + "\n"
    }

    /// Reads a save in either format.
    ///
    /// # Errors
    ///
    /// [`SaveError::NotASave`], [`SaveError::Damaged`], [`SaveError::NewerFormat`] and
    /// [`SaveError::NoSystem`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SaveError> {
        let refusal = |flaw| match flaw {
            Flaw::Format(format) => SaveError::NewerFormat(format),
            Flaw::Foreign | Flaw::Damaged => {
                SaveError::Damaged("it is cut short or corrupt".into())
            }
        };
        let body = match SAVE.open(bytes) {
            Err(Flaw::Foreign) => return Self::from_json(&encoding_rs::UTF_8.decode(bytes).0),
            body => body.map_err(refusal)?,
        };
        let (systems, rest): (Systems, _) =
            postcard::take_from_bytes(body).or(Err(refusal(Flaw::Damaged)))?;
        need(SYSTEMS.iter().zip(systems).filter(|it| it.1).map(|it| it.0.0))?;
        decode(rest).map(Self).map_err(refusal)
    }

    fn from_json(text: &str) -> Result<Self, SaveError> {
        let damaged = |error: serde_json::Error| SaveError::Damaged(error.to_string());
        let Header { format, checksum, systems } = match serde_json::from_str(text) {
            Err(error) if error.is_data() || !text.trim_start().starts_with('{') => {
                Err(SaveError::NotASave)
            }
            header => header.map_err(damaged),
        }?;
        if format != SAVE.format {
            return Err(SaveError::NewerFormat(format));
        }
        need(systems.iter().map(String::as_str))?;
        let Body { save } = serde_json::from_str(text).map_err(damaged)?;
        if checksum.is_some_and(|it| it != Digest::of(&save)) {
            let why =
                "its checksum does not match; after an edit by hand, delete the line `checksum`";
            return Err(SaveError::Damaged(why.into()));
        }
        Ok(Self(save))
    }

    fn systems(&self) -> Systems {
        let any = |has: fn(&Record) -> bool| self.0.seeds.iter().chain(&self.0.owners).any(has);
        [
            any(|it| it.health.is_some()),
            any(|it| it.statuses.is_some()),
            any(|it| it.crafting.is_some() || it.inventory.is_some() || it.purse.is_some()),
        ]
    }
}

fn need<'a>(systems: impl Iterator<Item = &'a str>) -> Result<(), SaveError> {
    let lacking = Vec::from_iter(systems.filter(|&it| !SYSTEMS.contains(&(it, true))));
    if lacking.is_empty() { Ok(()) } else { Err(SaveError::NoSystem(lacking.join(", "))) }
}

impl fmt::Debug for Save {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut save = f.debug_struct("Save");
        save.field("version", &self.0.version).field("owners", &self.0.owners.len()).finish()
    }
}

#[cfg(not(target_family = "wasm"))]
pub(crate) use disk::stage;

#[cfg(not(target_family = "wasm"))]
mod disk {
    use std::io::{self, Read, Write};
    use std::path::Path;

    use atomic_write_file::AtomicWriteFile;

    use super::{Save, SaveError};

    const MAX_FILE_BYTES: u64 = 4 << 30;

    impl Save {
        /// Writes it to a file: as JSON if the extension is `.json`, and otherwise as binary. Whatever
        /// happens, the file is then either as it was or all new.
        ///
        /// # Errors
        ///
        /// [`SaveError::File`].
        pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
            let path = path.as_ref();
            let is_json = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
            let bytes = if is_json { self.to_json().into_bytes() } else { self.to_bytes() };
            let written =
                within_the_limit(bytes.len() as u64).and_then(|()| stage(path, &bytes)?.commit());
            written.map_err(|cause| SaveError::File { path: path.into(), cause })
        }

        /// Reads a file in either format.
        ///
        /// # Errors
        ///
        /// [`SaveError::File`], and those of [`from_bytes`](Self::from_bytes).
        pub fn read(path: impl AsRef<Path>) -> Result<Self, SaveError> {
            let (path, mut bytes) = (path.as_ref(), Vec::new());
            let read = std::fs::File::open(path).and_then(|file| {
                within_the_limit(file.metadata()?.len())?;
                file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)
            });
            read.map_err(|cause| SaveError::File { path: path.into(), cause })?;
            Self::from_bytes(&bytes)
        }
    }

    fn within_the_limit(bytes: u64) -> io::Result<()> {
        let refusal = || io::Error::other("it is larger than the limit of 4 GiB");
        if bytes > MAX_FILE_BYTES { Err(refusal()) } else { Ok(()) }
    }

    /// Writes what is to take the place of a file, once it is committed.
    pub(crate) fn stage(path: &Path, bytes: &[u8]) -> io::Result<AtomicWriteFile> {
        // A symbolic link would itself be replaced.
        let mut file = AtomicWriteFile::open(path.canonicalize().unwrap_or_else(|_| path.into()))?;
        file.write_all(bytes).map(|()| file)
    }
}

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

    #[cfg(feature = "netcode")]
    pub(crate) fn unseal<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T, Flaw> {
        decode(self.open(bytes)?)
    }

    fn open<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8], Flaw> {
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

pub(super) fn encode(value: &impl Serialize, after: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(value, after).expect("every list knows its length")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Flaw> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(Flaw::Damaged),
    }
}
