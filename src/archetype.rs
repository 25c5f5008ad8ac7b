//! What an archetype gives an owner besides attributes.

use std::collections::{BTreeMap, BTreeSet};

use attributes_core::{AttributeSet, Error, HostedSet, Node, Problem, Problems, Text};
use attributes_document::FromNode;
use attributes_owner_chain::{Chain, ChainError, Hook, Owner, PlainHost};

use crate::{GameRules, Populate};

/// All that an owner of an archetype starts with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outfit {
    /// Its attribute set.
    pub attributes: HostedSet,
    /// Its health, if the archetype names a profile.
    #[cfg(feature = "health")]
    pub health: Option<attributes_health::Health>,
    /// Its statuses, if the rules define any.
    #[cfg(feature = "status-effects")]
    pub statuses: Option<attributes_status_effects::Statuses>,
    /// What lets it craft or be a station, if the rules define any recipe.
    #[cfg(feature = "crafting")]
    pub crafting: Option<attributes_crafting::Crafting>,
    /// Its inventory, if the archetype gives it slots.
    #[cfg(feature = "crafting")]
    pub inventory: Option<attributes_crafting::SlottedInventory>,
    /// Its adapters, those of the archetypes that it extends first.
    pub hooks: Vec<Hook>,
}

impl Outfit {
    /// Gives it all to an owner, in place of any state of the same types.
    ///
    /// # Errors
    ///
    /// [`ChainError::NoOwner`].
    pub fn give(self, host: &mut impl Populate, owner: Owner) -> Result<(), ChainError> {
        for hook in self.hooks {
            host.hooks_mut(owner)?.add(hook);
        }
        #[cfg(feature = "health")]
        host.put(owner, &mut { self.health })?;
        #[cfg(feature = "status-effects")]
        host.put(owner, &mut { self.statuses })?;
        #[cfg(feature = "crafting")]
        host.put(owner, &mut { self.crafting }).and(host.put(owner, &mut { self.inventory }))?;
        // It goes last, so that a host which tells of its arrival has the rest by then.
        host.put(owner, &mut Some(self.attributes))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Archetypes(BTreeMap<String, Archetype>);

#[derive(Clone, Debug)]
struct Archetype {
    extends: Option<Text>,
    #[cfg(feature = "health")]
    health: Option<Node>,
    #[cfg(feature = "status-effects")]
    immune_to: Vec<Text>,
    #[cfg(feature = "crafting")]
    station: Option<Text>,
    #[cfg(feature = "crafting")]
    inventory: Option<u32>,
    adapters: Vec<Text>,
}

impl Archetypes {
    /// The core reports whatever is wrong with the rest of an archetype.
    pub(crate) fn read(documents: &[Node], problems: &mut Problems) -> Self {
        fn get<T: FromNode>(node: &Node, key: &str, problems: &mut Problems) -> Option<T> {
            T::from_node(node.get(key)?, problems)
        }
        let tables = documents.iter().filter_map(|file| file.get("archetypes"));
        let all = tables.flat_map(|it| it.entries(&mut Problems::default())).map(|(name, node)| {
            let archetype = Archetype {
                extends: get(node, "extends", &mut Problems::default()),
                #[cfg(feature = "health")]
                health: get(node, "health", problems),
                #[cfg(feature = "status-effects")]
                immune_to: get(node, "immune_to", problems).unwrap_or_default(),
                #[cfg(feature = "crafting")]
                station: get(node, "station", problems),
                #[cfg(feature = "crafting")]
                inventory: get(node, "inventory", problems),
                adapters: get(node, "adapters", problems).unwrap_or_default(),
            };
            (name.to_string(), archetype)
        });
        Self(all.collect())
    }

    pub(crate) fn check(&self, rules: &GameRules, problems: &mut Problems) {
        for archetype in self.0.values() {
            #[cfg(feature = "health")]
            archetype.health.as_ref().map(|it| rules.health.read_health(it, problems));
            #[cfg(feature = "status-effects")]
            archetype.immune_to.iter().for_each(|name| rules.statuses.check_name(name, problems));
            #[cfg(feature = "crafting")]
            if let Some((name, Err(error))) =
                archetype.station.as_ref().map(|it| (it, rules.crafting.station(it)))
            {
                problems.push(Problem::new(name.span(), error.to_string()));
            }
            for name in
                archetype.adapters.iter().filter(|it| !rules.adapters.contains_key(it.as_str()))
            {
                problems.unknown("adapter", name, rules.adapters.keys().map(String::as_str));
            }
            #[cfg(feature = "health-stats")]
            crate::adapters::check_rivals(rules, &archetype.adapters, problems);
        }
        if problems.is_empty() {
            self.check_placement(rules, problems);
        }
    }

    /// An archetype that others extend may leave it to them to bring what its adapters need.
    fn check_placement(&self, rules: &GameRules, problems: &mut Problems) {
        let parents = BTreeSet::from_iter(self.0.values().filter_map(|it| it.extends.as_deref()));
        for name in self.0.keys().filter(|name| !parents.contains(name.as_str())) {
            let (mut host, adapters) = (PlainHost::new(), self.adapters_of(name));
            if adapters.is_empty() || rules.spawn(&mut host, name).is_err() {
                continue;
            }
            for it in host.audit().into_iter().flatten().filter(|it| it.doubt.is_certain) {
                let (key, place) = (&it.key, it.doubt.looked_for);
                let message =
                    format!("`{key}` would never be called on `{name}`: it is looked for {place}");
                let named = adapters.iter().find(|name| name.as_str() == key);
                problems.push(Problem::new(named.and_then(|name| name.span()), message));
            }
        }
    }

    pub(crate) fn outfit(&self, rules: &GameRules, name: &str) -> Result<Outfit, Error> {
        let attributes = AttributeSet::with_archetype(&rules.attributes, name)?.into();
        let hooks = self.adapters_of(name).into_iter();
        let outfit = Outfit {
            attributes,
            #[cfg(feature = "health")]
            health: (self.lineage(name).find_map(|it| it.health.as_ref()))
                .and_then(|it| rules.health.read_health(it, &mut Problems::default())),
            #[cfg(feature = "status-effects")]
            statuses: None,
            #[cfg(feature = "crafting")]
            crafting: (rules.crafting.recipes().len() > 0)
                .then(|| crate::Crafting::new(&rules.crafting))
                .and_then(|it| match self.lineage(name).find_map(|it| it.station.as_ref()) {
                    Some(kind) => it.station(kind).ok(),
                    None => Some(it),
                }),
            #[cfg(feature = "crafting")]
            inventory: (self.lineage(name).find_map(|it| it.inventory))
                .map(|slots| crate::SlottedInventory::new(&rules.crafting, slots)),
            hooks: hooks.filter_map(|it| rules.adapters.get(it.as_str())?.clone()).collect(),
        };
        #[cfg(feature = "status-effects")]
        let outfit = outfit.with_statuses(rules, self.lineage(name).flat_map(|it| &it.immune_to));
        Ok(outfit)
    }

    #[cfg(feature = "adapter-kit")]
    pub(crate) fn has_adapter(&self, archetype: &str, adapter: &str) -> bool {
        self.adapters_of(archetype).iter().any(|it| it.as_str() == adapter)
    }

    /// Each once, however many of its archetypes list it.
    fn adapters_of(&self, name: &str) -> Vec<&Text> {
        let (lineage, mut seen) = (Vec::from_iter(self.lineage(name)), BTreeSet::new());
        lineage
            .iter()
            .rev()
            .flat_map(|it| &it.adapters)
            .filter(|it| seen.insert(it.as_str()))
            .collect()
    }

    /// The archetype and those that it extends. The core has refused any loop.
    fn lineage(&self, name: &str) -> impl Iterator<Item = &Archetype> {
        std::iter::successors(self.0.get(name), |it| self.0.get(it.extends.as_deref()?))
    }
}
