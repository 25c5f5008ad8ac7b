//! A save as bytes, and as JSON.

use std::fmt;

use serde::{Deserialize, Serialize};

use serde_json::value::RawValue;

use super::envelope::{Envelope, Flaw, decode};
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

/// Of the text itself, so that no later release need write the same. Layout leaves it alone.
fn checksum(json: &str) -> Digest {
    Digest::of_bytes(&Vec::from_iter(json.bytes().filter(|it| !it.is_ascii_whitespace())))
}

impl Save {
    /// The version of the game's content that it was made under.
    pub fn version(&self) -> u32 {
        self.0.version
    }

    /// The ids that its owners had.
    pub fn owners(&self) -> impl ExactSizeIterator<Item = attributes_owner_chain::Owner> {
        self.0.owners.iter().map(|it| it.id)
    }

    /// Shows `patch` every name that it holds, and does what that says, as a migration would.
    pub fn patch(&mut self, patch: &mut dyn attributes_core::Patch) {
        self.0.seeds.iter_mut().chain(&mut self.0.owners).for_each(|record| record.patch(patch));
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
            save: &'a RawValue,
        }
        let systems = SYSTEMS.iter().zip(self.systems()).filter(|it| it.1).map(|it| it.0.0.into());
        let save = serde_json::to_string_pretty(&self.0).expect("every key is a string");
        let save = RawValue::from_string(save.replace('\n', "\n  ")).expect("it is JSON");
        let checksum = Some(checksum(save.get()));
        let header = Header { format: SAVE.format, checksum, systems: systems.collect() };
        serde_json::to_string_pretty(&Whole { header, save: &save }).expect("every key is a string")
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
        let Body::<&RawValue> { save } = serde_json::from_str(text).map_err(damaged)?;
        if checksum.is_some_and(|it| it != self::checksum(save.get())) {
            let why =
                "its checksum does not match; after an edit by hand, delete the line `checksum`";
            return Err(SaveError::Damaged(why.into()));
        }
        serde_json::from_str(text).map(|Body { save }| Self(save)).map_err(damaged)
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
    lacking.is_empty().ok_or_else(|| SaveError::NoSystem(lacking.join(", ")))
}

impl fmt::Debug for Save {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut save = f.debug_struct("Save");
        save.field("version", &self.0.version).field("owners", &self.0.owners.len()).finish()
    }
}
