//! Telling clients what an authoritative server holds.
//!
//! What travels is results: effective values, not bases and bundles. So a client needs no provider, and
//! learns nothing that it is not sent.

mod lens;
mod publisher;
mod replica;
mod seen;

use attributes_core::{Files, Problems, Visibility};
use attributes_owner_chain::{Owner, Tick};
use serde::{Deserialize, Serialize};

pub use publisher::{Access, Feed, Publisher};
pub use replica::{DeltaError, Replica};
pub use seen::{Seen, SeenJob, SeenPool, SeenStatus, Until};

use crate::save::envelope::Envelope;
use crate::{Digest, GameRules};

const DELTA: Envelope = Envelope { magic: *b"GAdl", format: 1 };

#[derive(Serialize, Deserialize)]
struct Delta {
    rules: Digest,
    /// Counts all that a publisher has made, for any client.
    number: u64,
    /// The number of the one that it follows. A full state follows none.
    after: Option<u64>,
    now: Tick,
    gone: Vec<Owner>,
    changed: Vec<(Owner, seen::Changes)>,
}

/// The section `[netcode]`: which clients are told of what.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sharing {
    /// Of those that state no `visibility`.
    attributes: Visibility,
    /// Health and shields.
    health: Visibility,
    pools: Visibility,
    statuses: Visibility,
    jobs: Visibility,
    /// Items and money.
    inventory: Visibility,
}

impl Sharing {
    pub(crate) fn read(files: &Files, problems: &mut Problems) -> Self {
        let Some(section) = files.section("netcode", &[], problems) else { return Self::default() };
        section.fields(problems, |it| {
            let keys = ["attributes", "health", "pools", "statuses", "jobs", "inventory"];
            let [attributes, health, pools, statuses, jobs, inventory] = keys.map(|key| {
                it.node(key)
                    .and_then(|node| node.word("visibility", &Visibility::WORDS, it.problems))
                    .unwrap_or_default()
            });
            Self { attributes, health, pools, statuses, jobs, inventory }
        })
    }
}

/// The attributes that some client is told of, by name. A delta has their places in this list.
fn listed(rules: &GameRules) -> Vec<(&str, Visibility)> {
    let stated = foldhash::HashMap::from_iter(rules.attributes.visibilities());
    let all = rules
        .attributes
        .attributes()
        .map(|(name, _)| (name, *stated.get(name).unwrap_or(&rules.sharing.attributes)));
    let mut listed = Vec::from_iter(all.filter(|it| it.1 != Visibility::Server));
    listed.sort_unstable();
    listed
}
