//! The owners of a scenario, by name.

use std::collections::BTreeMap;

use attributes_document::{Problem, Problems, Text};
use game_attributes::{JobId, Owner, Snapshot};

use super::step::Step;

/// What a scenario has given names to.
#[derive(Clone, Default)]
pub(super) struct Cast {
    owners: BTreeMap<String, Owner>,
    last: Option<Owner>,
    pub(super) snapshots: BTreeMap<String, Snapshot>,
    /// Each with the owner of its queue.
    pub(super) jobs: BTreeMap<String, (Owner, JobId)>,
}

impl Cast {
    pub(super) fn add(&mut self, name: Option<&Text>, owner: Owner) {
        self.owners.extend(name.map(|name| (name.to_string(), owner)));
        self.last = Some(owner);
    }

    /// Follows a load. Whoever `remap` does not know is forgotten.
    pub(super) fn remap(&mut self, remap: impl Fn(Owner) -> Option<Owner>) {
        let stays = |owner: &mut Owner| remap(*owner).map(|new| *owner = new).is_some();
        self.owners.retain(|_, owner| stays(owner));
        self.jobs.retain(|_, (place, _)| stays(place));
        self.last = self.last.and_then(&remap).or(self.owners.values().copied().min());
    }

    /// Gives the names of `other` to its owners.
    pub(super) fn extend(&mut self, other: Self) {
        self.owners.extend(other.owners);
        self.jobs.extend(other.jobs);
        self.last = other.last;
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.owners.contains_key(name)
    }

    pub(super) fn find(&self, name: &Option<Text>) -> Result<Option<Owner>, Problems> {
        name.as_ref().map(|name| self.owner(name)).transpose()
    }

    pub(super) fn owner(&self, name: &Text) -> Result<Owner, Problems> {
        self.owners.get(name.as_str()).copied().ok_or_else(|| {
            let mut problems = Problems::default();
            problems.unknown("owner", name, self.owners.keys().map(String::as_str));
            problems
        })
    }

    pub(super) fn subject_of(&self, step: &Step) -> Result<Owner, Problems> {
        match (&step.owner, self.last) {
            (Some(name), _) => self.owner(name),
            (_, Some(last)) => Ok(last),
            _ => Err(Problem::new(Some(&step.span), "there is no owner yet")
                .help("start with a `spawn` step")
                .into()),
        }
    }

    pub(super) fn name(&self, owner: Owner) -> String {
        let name = self.owners.iter().find(|(_, it)| **it == owner);
        name.map_or_else(|| owner.to_string(), |(name, _)| name.clone())
    }

    /// `text`, with the name of each owner in place of its id.
    pub(super) fn with_names(&self, text: &str) -> String {
        let mut pieces = text.split('#');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |all, piece| {
            let (digits, rest) =
                piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
            all + &digits.parse().map_or(format!("#{digits}"), |id| self.name(Owner::from_bits(id)))
                + rest
        })
    }
}
