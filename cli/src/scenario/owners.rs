//! The steps that make, move and equip owners.

use attributes_document::{Fields, Node, Problem, Problems, Text};
use game_attributes::{
    AttributeSet, Chain, Crafting, Failure, Hook, HostedSet, ModifierProvider, Modifiers, Owner,
    Purse, Query, ReadAttributes, SlottedInventory, Touches, Watcher,
};
use serde_json::json;

use super::stage::{At, Stage};
use super::step::{Action, Done, Kind, Number, Step, each, on_owner, on_stage};

pub(super) const STEPS: &[Kind] = &[
    ("spawn", |it| {
        let spawn = Spawn::read(it);
        on_stage(move |stage, step| spawn.run(stage, step))
    }),
    ("despawn", |_| on_owner(|stage, owner, at| stage.host.despawn(owner).at(at))),
    ("reparent", |it| {
        let parent = it.get("parent");
        on_owner(move |stage, owner, at| {
            stage.host.set_parent(owner, stage.cast.find(&parent)?).at(at)
        })
    }),
    ("activate", |it| {
        let is_active = it.or("active", true);
        on_owner(move |stage, owner, at| stage.host.set_active(owner, is_active).at(at))
    }),
    ("provide", provide),
    ("adapt", |it| {
        let name: Text = it.require("adapter")?;
        on_owner(move |stage, owner, at| stage.host.attach(owner, adapter(stage, &name)?).at(at))
    }),
    ("enable", |it| {
        let (is_enabled, key): (_, Text) = (it.or("enabled", true), it.require("key")?);
        on_owner(move |stage, owner, _| {
            let hooks = stage.host.hooks_mut(owner);
            hooks.and_then(|hooks| hooks.set_enabled(&key, is_enabled)).at(key.span())
        })
    }),
    ("audit", |it| {
        let want: Node = it.require("misplaced")?;
        on_stage(move |stage, step| {
            let found = stage.host.audit().at(&step.span)?.into_iter();
            let found = found.map(
                |it| json!({ "key": it.key, "on": it.holder, "belongs_on": it.doubt.belongs_on }),
            );
            stage.compare("the misplaced", &want, found.collect())
        })
    }),
    ("snapshot", |it| {
        let name: Text = it.get("name").unwrap_or_default();
        on_owner(move |stage, owner, at| {
            let snapshot = stage.host.attributes(owner).and_then(|it| it.snapshot()).at(at)?;
            stage.cast.snapshots.insert(name.to_string(), snapshot);
            Ok(())
        })
    }),
    ("watch", |it| {
        let names: Vec<Text> = it.require("attributes")?;
        on_owner(move |stage, owner, at| {
            let names = names.iter().map(Text::as_str);
            let watcher = stage.host.attributes(owner).and_then(|it| Watcher::new(it, names));
            stage.watchers.insert(owner, watcher.at(at)?);
            Ok(())
        })
    }),
];

struct Spawn {
    archetype: Option<Text>,
    parent: Option<Text>,
    has_attributes: bool,
    health: Option<Node>,
    inventory: Option<u32>,
    purse: Option<Vec<(Text, u64)>>,
    station: Option<Text>,
    adapters: Vec<Text>,
}

impl Spawn {
    fn read(it: &mut Fields<'_>) -> Self {
        let (archetype, has_attributes) = (it.get("archetype"), it.or("attributes", true));
        if archetype.is_some() && !has_attributes {
            it.problems.push(it.table().problem("an owner with no attributes has no archetype"));
        }
        let adapters = it.get("adapters").unwrap_or_default();
        Self {
            archetype,
            parent: it.get("parent"),
            has_attributes,
            health: it.get("health"),
            inventory: it.get("inventory"),
            purse: it.get("purse"),
            station: it.get("station"),
            adapters,
        }
    }

    fn run(&self, stage: &mut Stage, step: &Step) -> Done {
        if let Some(name) = step.owner.as_ref().filter(|it| stage.cast.has(it)) {
            let message = format!("the owner `{name}` is spawned already");
            return Err(Problem::new(name.span(), message).into());
        }
        let owner = stage.host.spawn();
        self.equip(stage, owner, step).inspect_err(|_| _ = stage.host.despawn(owner))?;
        stage.cast.add(step.owner.as_ref(), owner);
        Ok(())
    }

    fn equip(&self, stage: &mut Stage, owner: Owner, Step { span: at, .. }: &Step) -> Done {
        let adapters = self.adapters.iter().map(|name| adapter(stage, name));
        let mut adapters = adapters.collect::<Result<Vec<_>, _>>()?;
        let Stage { host, rules, cast, .. } = stage;
        host.set_parent(owner, cast.find(&self.parent)?).at(at)?;
        if let Some(name) = &self.archetype {
            let outfit = rules.outfit(name).at(name.span())?;
            adapters.retain(|it| !outfit.hooks.iter().any(|own| own.key() == it.key()));
            outfit.give(host, owner).at(at)?;
        } else if self.has_attributes {
            host.insert(owner, HostedSet::from(AttributeSet::new(&rules.attributes))).at(at)?;
        }
        let mut problems = Problems::default();
        if let Some(health) =
            self.health.as_ref().and_then(|it| rules.health.read_health(it, &mut problems))
        {
            host.insert(owner, health).at(at)?;
        }
        problems.or(())?;
        rules.allow_statuses(host, owner).at(at)?;
        let crafting = host.remove(owner).unwrap_or_else(|| Crafting::new(&rules.crafting));
        let crafting =
            self.station.iter().try_fold(crafting, |it, kind| it.station(kind).at(kind.span()))?;
        host.insert(owner, crafting).at(at)?;
        if let Some(slots) = self.inventory {
            host.insert(owner, SlottedInventory::new(&rules.crafting, slots)).at(at)?;
        }
        if let Some(money) = &self.purse {
            host.insert(
                owner,
                Purse(money.iter().map(|(name, it)| (name.to_string(), *it)).collect()),
            )
            .at(at)?;
        }
        adapters.into_iter().try_for_each(|hook| host.attach(owner, hook)).at(at)
    }
}

fn adapter(stage: &Stage, name: &Text) -> Result<Hook, Problems> {
    stage.rules.adapter(name).at(name.span())
}

fn provide(it: &mut Fields<'_>) -> Option<Action> {
    let modifiers = each(it, "modifiers", |it| {
        let (attribute, tag, value) =
            (it.require("attribute"), it.or("tag", "flat".into()), it.require("value"));
        Some((attribute?, tag, value?))
    });
    let (key, provider): (Text, _) = (it.require("key")?, Provider(modifiers));
    on_owner(move |stage, owner, at| {
        for (name, ..) in &provider.0 {
            stage.rules.attributes.attribute(name).at(name.span())?;
        }
        // As a game's own would be, it is made from a configuration, which a save keeps.
        let registry = stage.host.registry_mut();
        registry.add_configured::<dyn ModifierProvider>(key.as_str(), |config| {
            let all: Vec<(Text, Text, String)> = serde_json::from_str(config)?;
            let all = all
                .into_iter()
                .map(|(attribute, tag, it)| Ok((attribute, tag, Number(it.parse()?))));
            Ok(Box::new(Provider(all.collect::<Result<_, Failure>>()?)))
        });
        let config = Vec::from_iter(
            provider.0.iter().map(|(attribute, tag, it)| (attribute, tag, it.0.to_string())),
        );
        let hook = registry.make(&key, &json!(config).to_string()).at(at)?;
        stage.host.attach(owner, hook).at(at)
    })
}

/// Stands in for a game's own provider, and gives each `(attribute, tag, value)`.
struct Provider(Vec<(Text, Text, Number)>);

impl ModifierProvider for Provider {
    fn provide(&self, query: Query<'_>, modifiers: &mut Modifiers<'_>) -> Result<(), Failure> {
        let own = self.0.iter().filter(|(attribute, ..)| attribute.as_str() == query.name());
        own.for_each(|(_, tag, value)| modifiers.add(tag, *value));
        Ok(())
    }

    fn touches(&self, touches: &mut Touches<'_>) {
        self.0.iter().for_each(|(attribute, ..)| touches.add(attribute));
    }
}
