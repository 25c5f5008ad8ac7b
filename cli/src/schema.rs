//! `attributes schema`: the shape of a rules file, for editors. Whether its names and formulas hold is
//! for `check` to say. A test keeps its keys those that loading takes.

use game_attributes::Stat;
use serde_json::{Map, Value, json};

/// A key, its schema, and what it means.
type Key = (&'static str, Value, &'static str);

/// A table with these keys, a `description` and a `meta`. A key that ends in `!` is required.
fn table(keys: impl IntoIterator<Item = Key>) -> Value {
    let notes = [
        ("description", text(), "What it is, for people."),
        ("meta", json!({ "type": "object" }), "The game's own."),
    ];
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for (key, schema, description) in keys.into_iter().chain(notes) {
        required.extend(key.strip_suffix('!'));
        // In JSON, null is the same as a key left out.
        let choices =
            if key.ends_with('!') { json!([schema]) } else { json!([schema, { "type": "null" }]) };
        properties.insert(
            key.trim_end_matches('!').into(),
            json!({ "description": description, "anyOf": choices }),
        );
    }
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn named(each: Value) -> Value {
    json!({ "type": "object", "additionalProperties": each })
}

fn list(each: Value) -> Value {
    json!({ "type": "array", "items": each })
}

fn either<const N: usize>(choices: [Value; N]) -> Value {
    json!({ "anyOf": Value::from_iter(choices) })
}

/// An editor offers the list. Loading takes them in any case, for which a pattern has no flag.
fn words(all: &str) -> Value {
    let any_case = String::from_iter(all.chars().map(|it| match it {
        ' ' => "|".into(),
        'a'..='z' => format!("[{it}{}]", it.to_ascii_uppercase()),
        _ => it.into(),
    }));
    either([
        json!({ "enum": Value::from_iter(all.split(' ')) }),
        json!({ "type": "string", "pattern": format!("^({any_case})$") }),
    ])
}

fn text() -> Value {
    json!({ "type": "string" })
}

fn names() -> Value {
    list(text())
}

fn flag() -> Value {
    json!({ "type": "boolean" })
}

fn formula() -> Value {
    json!({ "type": ["number", "string"] })
}

/// Such as 12, or "35%".
fn number() -> Value {
    json!({ "type": ["number", "string"], "pattern": "^\\s*[-+]?[0-9.][-+0-9.eE]*\\s*%?\\s*$" })
}

fn shared(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

#[rustfmt::skip]
pub(crate) fn schema() -> Value {
    let visibility = || words("public owner server");
    let mut schema = table([
        ("$schema", text(), "Where an editor finds this schema."),
        ("version", json!({ "type": "integer", "minimum": 0 }), "The version of the game's content. By default 1."),
        ("stacking", text(), "The model of attributes that name none. By default \"standard\"."),
        ("include", names(), "More files, relative to this one."),
        ("tags", names(), "Tags that a modifier may have though no model reads them."),
        ("labels", names(), "Labels that a read may carry, and a modifier may ask for."),
        ("modifiers", shared("modifiers"), "Modifiers that every owner has."),
        ("models", named(either([formula(), table([("formula!", formula(), "A formula of `base` and reducers.")])])), "Stacking models."),
        ("tables", shared("tables"), "Lists of numbers, or of [x, y] points, for formulas."),
        ("attributes", named(either([formula(), attribute(visibility())])), "What every owner has. A bare number or formula is a base."),
        ("archetypes", named(archetype()), "Kinds of owner."),
        ("bundles", named(bundle()), "Modifiers that come and go together: items, buffs, skills."),
        ("links", named(table([
            ("unbound", named(formula()), "Each attribute that can be read through it, and its value while it leads to nobody."),
            ("inverse", text(), "The link that leads back."),
        ])), "Names for other owners, as in `wielder.strength`."),
        ("health", health(), "Damage types, shields and profiles."),
        ("statuses", named(status()), "Timed effects."),
        ("crafting", crafting(), "Items and stations."),
        ("recipes", named(recipe()), "How things are made."),
        ("adapters", named(adapter()), "What makes another system follow an attribute."),
        ("migrations", list(migration()), "What each patch does to saves, and to edited copies of the rules."),
        ("netcode", table([
            ("attributes", visibility(), "Of attributes that state none."), ("health", visibility(), "Of health and shields."),
            ("pools", visibility(), "Of named pools."), ("statuses", visibility(), "Of statuses."),
            ("jobs", visibility(), "Of jobs."), ("inventory", visibility(), "Of items and money."),
        ]), "Which clients a server tells of what. By default none."),
    ]);
    let rows = either([list(formula()), list(json!({ "type": "array", "items": formula(), "minItems": 2, "maxItems": 2 }))]);
    schema["definitions"] = json!({
        "modifiers": list(modifier()),
        "tables": named(either([rows.clone(), table([("values!", rows, "Its numbers or points.")])])),
        "rate": either([number(), table([
            ("amount", number(), "Points."), ("per", number(), "In so many ticks. By default 1."),
            ("delay", number(), "Ticks that it rests after the pool is moved against it."),
        ])]),
        "triggers": list(either([text(), table([
            ("status!", text(), "The status to apply."), ("to", words("receiver source"), "Who gets it."),
            ("magnitude", number(), "In place of its own."), ("duration", number(), "In place of its own."), ("stacks", number(), "By default 1."),
        ])])),
    });
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "game-attributes rules".into();
    schema
}

#[rustfmt::skip]
fn attribute(visibility: Value) -> Value {
    table([
        ("base", formula(), "A number, which the game can set, or a formula. By default 0."),
        ("min", formula(), "The least that its value can be."), ("max", formula(), "The most that its value can be."),
        ("round", words("down up nearest"), "Makes its value whole."), ("stacking", text(), "Its stacking model."),
        ("on_change", text(), "The key of the handler that hears first of a change to its base."),
        ("visibility", visibility, "Which clients are told of it."),
    ])
}

#[rustfmt::skip]
fn modifier() -> Value {
    let labels = table([("all", names(), "The read has each."), ("any", names(), "The read has one."), ("none", names(), "The read has none.")]);
    table([
        ("attribute!", text(), "What it modifies."), ("value!", formula(), "A number or a formula."),
        ("tag", either([words("flat percent multiply best final override"), text()]), "How the model takes it. By default \"flat\"."),
        ("when", formula(), "While this is 0, the modifier is absent."),
        ("labels", either([names(), labels]), "It counts only in a read with such labels."),
        ("capture", flag(), "Works its value out once, as it is attached."),
    ])
}

#[rustfmt::skip]
fn archetype() -> Value {
    table([
        ("extends", text(), "The archetype to start from."), ("base", named(formula()), "Bases in place of the rules'."),
        ("modifiers", shared("modifiers"), "Modifiers that all its owners have."), ("health", formula(), "A profile, or a maximum."),
        ("adapters", names(), "The adapters that its owners have."), ("immune_to", names(), "Statuses or their labels."),
        ("inventory", number(), "How many slots its owners have."), ("station", text(), "The kind of station that it is."),
    ])
}

#[rustfmt::skip]
fn bundle() -> Value {
    let part = table([("bundle!", text(), "Its name."), ("params", named(formula()), "What it is passed.")]);
    table([
        ("params", named(formula()), "Numbers that its formulas can name, with their defaults."),
        ("modifiers", shared("modifiers"), "What it does."), ("include", list(either([text(), part])), "Bundles that it has too."),
        ("requires", named(formula()), "The least of each attribute that its owner should have."),
    ])
}

#[rustfmt::skip]
fn health() -> Value {
    let pool = || [
        ("max", number(), "By default 100."), ("start", number(), "By default full."), ("regeneration", shared("rate"), "Its rate."),
        ("on_max_change", words("keep_value keep_ratio"), "What becomes of its value when its maximum changes."),
    ];
    let stats = Stat::WORDS.iter().filter(|it| !it.1.is_of_a_pool()).map(|it| (it.0, number(), "While no adapter answers for it."));
    let profile = pool().into_iter().chain(stats).chain([
        ("pools", named(table(pool())), "Named pools, such as mana."), ("shields", names(), "Those that each life starts with."),
        ("overheal", text(), "The shield that excess healing goes to."), ("team", text(), "For friendly fire."),
        ("min_healing_factor", number(), "By default 0."), ("max_healing_factor", number(), "By default 10."),
        ("invulnerable_after_hit", number(), "Ticks."), ("invulnerable_after_revive", number(), "Ticks."),
    ]);
    table([
        ("damage_types", names(), "A hit that names none has the first."), ("friendly_fire", number(), "The share that a teammate takes."),
        ("round", words("down up nearest"), "How damage is made whole."), ("profiles", named(table(profile)), "Kinds of health."),
        ("armor", table([
            ("types", names(), "Those that it stops. By default all."), ("model", words("ratio flat"), "By default \"ratio\"."),
            ("halves_at", number(), "The armour that halves a hit. By default 100."),
        ]), "How armour works."),
        ("shields", named(table([
            ("max", number(), "The most that it holds."), ("types", names(), "Those that it takes. By default all."),
            ("priority", number(), "The higher goes first."), ("recharge", shared("rate"), "How it refills."),
            ("decay", shared("rate"), "How it drains."), ("duration", number(), "Ticks since it was last added to."),
        ])), "What takes damage before health."),
    ])
}

#[rustfmt::skip]
fn status() -> Value {
    let triggers = ["on_apply", "on_tick", "on_max_stacks", "on_expire", "on_remove"].map(|it| (it, shared("triggers"), "Statuses to apply then."));
    let hit = table([
        ("type", text(), "Its damage type."), ("true_damage", flag(), "Skips armour and affinity."),
        ("skips_shields", flag(), "Goes straight to health."), ("can_crit", flag(), "Rolls for a crit."),
    ]);
    table(triggers.into_iter().chain([
        ("duration!", either([number(), words("permanent")]), "Ticks, or \"permanent\"."), ("magnitude", number(), "By default 1."),
        ("period", number(), "Ticks between its own ticks."), ("spread", flag(), "Shares the magnitude out among its ticks."),
        ("labels", names(), "More names that it answers to."), ("blocks", names(), "What its receiver is immune to meanwhile."),
        ("removes", names(), "What each application removes."), ("per", words("target source"), "Whether each source has its own."),
        ("stacking", words("refresh replace extend stack independent strongest"), "What another application does."),
        ("max_stacks", number(), "By default 1,000."), ("max_sources", number(), "Under `per = \"source\"`."), ("max_duration", number(), "Under `extend`."),
        ("refresh_resets_period", flag(), "Another application starts the period again."),
        ("follows_source", flag(), "Its magnitude follows its source's power."), ("survives_death", flag(), "Death does not end it."),
        ("dispel", either([text(), table([("type!", text(), "What dispels it."), ("tier", number(), "By default 0.")])]), "Its type of dispel."),
        ("diminishing", table([
            ("group", text(), "By default its own name."), ("factors!", list(number()), "The share of its duration, each time."),
            ("reset!", number(), "Ticks until the count starts again."),
        ]), "Diminishing returns."),
        ("bundle", text(), "A bundle that is attached while it is in effect."), ("modifiers", shared("modifiers"), "The same, written here."),
        ("hit", either([flag(), hit]), "Each tick is a hit."), ("heal", flag(), "Each tick is a heal."),
    ]))
}

#[rustfmt::skip]
fn crafting() -> Value {
    let station = table([
        ("queue", number(), "How many jobs it can have. By default 100."), ("parallel", number(), "How many run at once. By default 1."),
        ("batch", number(), "How many units one order can have."),
    ]);
    let item = table([("labels", names(), "What recipes can ask for it by."), ("stack", number(), "How many fit in a slot. By default 99.")]);
    table([
        ("items", named(item), "Every item that a recipe names."), ("stations", named(station.clone()), "The kinds of station."),
        ("by_hand", station, "The limits of a crafter that is no station."),
    ])
}

#[rustfmt::skip]
fn recipe() -> Value {
    let count = || ("count", number(), "By default 1.");
    let needs = list(either([text(), table([("item", text(), "This item."), ("label", text(), "Any items with this label."), count()])]));
    let output = table([("item!", text(), "The item."), count(), ("chance", number(), "From 0 to 1.")]);
    table([
        ("inputs", needs.clone(), "What each unit uses up."), ("tools", needs, "What the crafter must have besides."),
        ("cost", named(number()), "By currency."), ("outputs!", list(either([text(), output])), "What each unit makes."),
        ("time", number(), "Ticks for each unit. At 0 it is instant."), ("station", text(), "The kind of station that it needs."),
        ("discipline", text(), "What its level and XP are in."), ("level", number(), "The level that it needs."), ("xp", number(), "For each unit."),
    ])
}

#[rustfmt::skip]
fn adapter() -> Value {
    let stats = Vec::from_iter(Stat::WORDS.iter().map(|it| it.0).chain(["time", "cost", "yield"])).join(" ");
    let seams = Vec::from_iter(game_attributes::GameRules::seams()).join(" ");
    table([
        ("seam!", words(&seams), "What it answers for."), ("attribute!", text(), "What it reads."),
        ("conversion", formula(), "A formula of `value`, such as `1 + value / 100`."),
        ("miss", either([number(), words("no_opinion error")]), "Its answer when the attribute is not there."),
        ("labels", names(), "For the read to carry."), ("types", names(), "For `affinity`: its damage types."),
        ("stat", words(&stats), "For `health-stats` and `crafting-stats`."), ("pool", text(), "By default health."),
        ("reading", words("current max ratio"), "For `pool-attributes`."), ("statuses", names(), "Those that it has an opinion on."),
        ("discipline", text(), "For the crafting seams."),
    ])
}

#[rustfmt::skip]
fn migration() -> Value {
    let subjects = "attribute base modifier bundle param archetype link table model label tag status profile pool shield recipe item currency \
        station adapter hook state";
    let step = subjects.split(' ').map(|key| (key, text(), "What the step is about, or what that is within.")).chain([
        ("do!", words("add rename remove transform change code"), "What it does."), ("definition", json!({}), "What `add` adds to the rules."),
        ("formula", formula(), "A formula of `value`."), ("to", json!({}), "The new name, or the new value."),
        ("instead", text(), "What stands in for something removed."), ("key", text(), "A key of the definition."),
        ("was", json!({}), "What the shipped rules had."), ("saves", text(), "The key of code for saves."), ("rules", text(), "The key of code for rules."),
    ]);
    let mut migration = table([
        ("version!", number(), "The version that it leads to."), ("date!", json!({}), "As 2027-01-31."),
        ("steps!", list(table(step)), "In order."), ("tables", shared("tables"), "For its formulas."),
    ]);
    migration["required"].as_array_mut().into_iter().for_each(|it| it.push("description".into()));
    migration
}
