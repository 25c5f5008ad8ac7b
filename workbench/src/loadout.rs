//! An owner to look at, and what to try on it.

use std::collections::BTreeMap;

use game_attributes::{
    AttributeSet, Error, Fate, GameRules, HostedSet, Missing, Name, NameKind, Owner, Patch,
    PlainHost, Reader, Save, SaveError, Saver,
};
use serde::Deserialize;

/// Changes to try on an owner. They are made on a copy.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Loadout {
    /// Bases to set.
    pub bases: BTreeMap<String, f64>,
    /// Bundles to take off, each by its key and its name. One that is not there is passed over.
    pub detach: Vec<(Option<String>, Option<String>)>,
    /// Bundles to attach.
    pub attach: Vec<Attach>,
    /// The labels that reads carry.
    pub labels: Vec<String>,
}

/// One more copy of a bundle of the rules.
#[derive(Clone, Debug, Deserialize)]
pub struct Attach {
    /// Its name.
    pub bundle: String,
    /// The parameters that are not to have their defaults.
    pub params: BTreeMap<String, f64>,
}

impl Loadout {
    /// What `read` makes of an owner as it would be with these changes.
    ///
    /// # Errors
    ///
    /// If the owner would refuse one, and the error of `read`.
    pub fn on<T, E: From<Error>>(
        &self,
        owner: Reader<'_>,
        read: impl FnOnce(Reader<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let (labels, mut attached) = (owner.rules().labels(&self.labels)?, owner.attachments()?);
        let preview = owner.preview(|set| {
            for (key, name) in &self.detach {
                let place = attached
                    .iter()
                    .position(|it| (it.1, it.2.name()) == (key.as_deref(), name.as_deref()));
                place.map(|it| set.detach(attached.remove(it).0)).transpose()?;
            }
            self.bases.iter().try_for_each(|(name, &base)| set.set_base(name, base))?;
            self.attach.iter().try_for_each(|it| set.attach(it.make(owner)?).map(drop))
        })?;
        read(preview.after().labelled(&labels))
    }
}

impl Attach {
    pub(crate) fn make(&self, owner: Reader<'_>) -> Result<game_attributes::Bundle, Error> {
        self.params.iter().try_fold(owner.rules().bundle(&self.bundle)?, |it, (name, &value)| {
            it.with(name, value)
        })
    }
}

/// A host with one new owner, of an archetype or of none.
///
/// # Errors
///
/// If the rules have no such archetype.
pub fn new_owner(rules: &GameRules, archetype: Option<&str>) -> Result<(PlainHost, Owner), Error> {
    let mut host = PlainHost::new();
    let owner = match archetype {
        Some(name) => rules.spawn(&mut host, name)?,
        None => host.spawn_with(HostedSet::from(AttributeSet::new(&rules.attributes))),
    };
    Ok((host, owner))
}

/// A host with the owners of a save, to look at outside their game. Also gives a warning of each hook
/// that is left out because only the game has its code, since numbers may differ for that.
///
/// # Errors
///
/// As [`Saver::restore`].
pub fn open_save(rules: &GameRules, save: &Save) -> Result<(PlainHost, Vec<String>), SaveError> {
    struct Without(Vec<Missing>);
    impl Patch for Without {
        fn name(&mut self, name: Name<'_>) -> Fate {
            if self.0.iter().any(|it| (it.kind, &*it.name) == (name.kind, name.text)) {
                Fate::Removed
            } else {
                Fate::Kept
            }
        }
    }
    let (saver, mut host) = (Saver::new(rules), PlainHost::new());
    let mut missing = match saver.restore(&mut host, save.clone()) {
        Err(SaveError::Missing(all)) => Without(all),
        restored => return restored.map(|_| (host, Vec::new())),
    };
    missing.0.retain(|it| matches!(it.kind, NameKind::Hook | NameKind::State));
    let mut save = save.clone();
    save.patch(&mut missing);
    saver.restore(&mut host, save)?;
    let hooks = missing.0.iter().filter(|it| it.kind == NameKind::Hook);
    let warn = |it: &Missing| {
        format!("only the game has the hook `{}`, so what that gives is left out here", it.name)
    };
    Ok((host, hooks.map(warn).collect()))
}
