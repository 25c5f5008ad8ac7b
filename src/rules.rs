//! A whole game's files, loaded for every system that is compiled in.

use std::collections::BTreeMap;
use std::path::Path;

use attributes_core::{Error, Files, Problems, Rules};
use attributes_document::Unknown;
use attributes_owner_chain::{Hook, Owner, PlainHost, Registry};

use crate::archetype::{Archetypes, Outfit};

/// The rules of every system that is compiled in, and the adapters between them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GameRules {
    /// Attributes, archetypes and bundles.
    pub attributes: Rules,
    /// The section `[health]`.
    #[cfg(feature = "health")]
    pub health: attributes_health::HealthRules,
    /// The section `[statuses]`.
    #[cfg(feature = "status-effects")]
    pub statuses: attributes_status_effects::StatusRules,
    #[cfg(feature = "status-effects")]
    pub(crate) effects: crate::statuses::Effects,
    /// The sections `[crafting]` and `[recipes]`.
    #[cfg(feature = "crafting")]
    pub crafting: attributes_crafting::CraftingRules,
    /// `None` for one whose system is not compiled in.
    pub(crate) adapters: BTreeMap<String, Option<Hook>>,
    pub(crate) archetypes: Archetypes,
    #[cfg(feature = "adapter-kit")]
    pub(crate) adapter_section: Option<crate::Node>,
    /// The list `migrations`.
    #[cfg(feature = "saves")]
    pub migrations: crate::Migrations,
    /// Of all that the files say to systems other than attributes, compiled in or not.
    #[cfg(feature = "saves")]
    pub(crate) sections: crate::Digest,
    #[cfg(feature = "netcode")]
    pub(crate) sharing: crate::netcode::Sharing,
}

/// For attributes that are defined in code. The other systems have no rules.
impl From<Rules> for GameRules {
    fn from(attributes: Rules) -> Self {
        let archetypes = Archetypes::read(&[], &mut Problems::default());
        Self {
            attributes,
            #[cfg(feature = "health")]
            health: Default::default(),
            #[cfg(feature = "status-effects")]
            statuses: Default::default(),
            #[cfg(feature = "status-effects")]
            effects: Default::default(),
            #[cfg(feature = "crafting")]
            crafting: Default::default(),
            adapters: BTreeMap::new(),
            #[cfg(feature = "adapter-kit")]
            adapter_section: None,
            archetypes,
            #[cfg(feature = "saves")]
            migrations: Default::default(),
            #[cfg(feature = "saves")]
            sections: crate::save::sections(&[]),
            #[cfg(feature = "netcode")]
            sharing: Default::default(),
        }
    }
}

impl GameRules {
    /// Loads a TOML or JSON file from disk, with the files that it includes.
    ///
    /// # Errors
    ///
    /// Every problem that the files have. Adapters are looked at once the attributes have none.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Problems> {
        Self::from_files(Files::load(path))
    }

    /// Reads TOML text, which cannot include files.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load).
    pub fn from_toml(text: &str) -> Result<Self, Problems> {
        Self::from_files(Files::from_toml(text))
    }

    /// Reads files from anywhere, such as an archive.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load).
    pub fn from_files(files: Files) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let archetypes = Archetypes::read(files.documents()?.0, &mut problems);
        let adapters = files.section("adapters", &[], &mut problems);
        #[cfg(feature = "health")]
        let health = attributes_health::HealthRules::read(&files, &mut problems);
        #[cfg(feature = "status-effects")]
        let (statuses, effects) = (
            attributes_status_effects::StatusRules::read(&files, &mut problems),
            files.section("statuses", &[], &mut Problems::default()),
        );
        #[cfg(feature = "crafting")]
        let crafting = attributes_crafting::CraftingRules::read(&files, &mut problems);
        #[cfg(feature = "saves")]
        let (migrations, sections) = (
            crate::Migrations::read(&files, &mut problems),
            crate::save::sections(files.documents()?.0),
        );
        #[cfg(feature = "netcode")]
        let sharing = crate::netcode::Sharing::read(&files, &mut problems);
        let attributes = Rules::builder().files(&files);
        // Their trees are about as large as all that compiling makes.
        drop(files);
        #[cfg(feature = "status-modifiers")]
        let attributes = crate::statuses::build_with_bundles(attributes, effects.as_ref());
        #[cfg(not(feature = "status-modifiers"))]
        let attributes = attributes.build();
        let attributes = match attributes {
            Ok(attributes) => attributes,
            Err(mut found) => {
                found.append(problems);
                return Err(found);
            }
        };
        let mut rules = Self {
            #[cfg(feature = "health")]
            health,
            #[cfg(feature = "status-effects")]
            statuses,
            #[cfg(feature = "crafting")]
            crafting,
            archetypes,
            #[cfg(feature = "saves")]
            migrations,
            #[cfg(feature = "saves")]
            sections,
            #[cfg(feature = "netcode")]
            sharing,
            #[cfg(feature = "adapter-kit")]
            adapter_section: adapters.clone(),
            ..Self::from(attributes)
        };
        #[cfg(feature = "saves")]
        rules.migrations.check_version(rules.attributes.version(), &mut problems);
        for (name, adapter) in
            adapters.iter().flat_map(|it| it.entries(&mut problems)).collect::<Vec<_>>()
        {
            let hook = adapter.fields(&mut problems, |it| crate::adapters::read(&rules, name, it));
            rules.adapters.insert(name.to_string(), hook);
        }
        #[cfg(feature = "status-effects")]
        {
            rules.effects = crate::statuses::Effects::read(&rules, effects.as_ref(), &mut problems);
        }
        rules.archetypes.check(&rules, &mut problems);
        problems.or(rules)
    }

    /// Checks that these rules have all the attributes that a game's code names.
    ///
    /// # Errors
    ///
    /// As [`Rules::require`].
    pub fn require(
        &self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(), Problems> {
        self.attributes.require(names)
    }

    /// An adapter that the rules define, as a hook whose key is its name.
    ///
    /// # Errors
    ///
    /// If they define none of this name, or its system is not compiled in.
    pub fn adapter(&self, name: &str) -> Result<Hook, Unknown> {
        let found = self.adapters.get(name).cloned().flatten();
        found.ok_or_else(|| Unknown::new("adapter", name, self.adapters().map(Hook::key)))
    }

    /// Every adapter that the rules define, in the order of names.
    pub fn adapters(&self) -> impl Iterator<Item = &Hook> {
        self.adapters.values().flatten()
    }

    /// Adds every adapter to a registry, so that saved hooks can be restored.
    pub fn register(&self, registry: &mut Registry) {
        self.hooks().for_each(|hook| registry.add(hook.clone()));
    }

    /// Those adapters, and the ones that give statuses their meaning.
    pub(crate) fn hooks(&self) -> impl Iterator<Item = &Hook> {
        let hooks = self.adapters();
        #[cfg(feature = "status-effects")]
        let hooks = self.effects.hooks(true).chain(hooks);
        hooks
    }

    /// What the `seam` of an adapter can be.
    #[doc(hidden)]
    pub fn seams() -> impl Iterator<Item = &'static str> {
        crate::adapters::SEAMS.iter().map(|it| it.0)
    }

    /// All that an owner of an archetype starts with, for a host of any kind.
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`], with the nearest name.
    pub fn outfit(&self, archetype: &str) -> Result<Outfit, Error> {
        self.archetypes.outfit(self, archetype)
    }

    /// Makes an owner of an archetype in a plain host.
    ///
    /// # Errors
    ///
    /// As [`outfit`](Self::outfit).
    pub fn spawn(&self, host: &mut PlainHost, archetype: &str) -> Result<Owner, Error> {
        let (outfit, owner) = (self.outfit(archetype)?, host.spawn());
        outfit.give(host, owner)?;
        Ok(owner)
    }
}
