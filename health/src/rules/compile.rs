//! The one validation of rules of health, from files and from code.

use std::cmp::Reverse;
use std::sync::Arc;

use attributes_document::{Check, Problem, Text};

use super::{Combat, HealthRules, Profile, ShieldId, ShieldRule, Types};
use crate::pool::{Kind, MAX_AMOUNT, MAX_RATE, PoolRule, millionths};
use crate::stat::DEFAULTS;
use crate::{HEALTH, HealthDef, MAX_POINTS, PoolDef, ProfileDef, RateDef, ShieldDef};

const MAX_TYPES: usize = 64;

impl HealthRules {
    pub(super) fn compile(definition: &HealthDef, mut check: Check<'_>) -> Self {
        let combat = Arc::new(combat(definition, &mut check));
        let profiles = check.at("profiles").each(&definition.profiles, |name, it, mut check| {
            let name = Arc::<str>::from(name.as_str());
            (name.clone(), Arc::new(profile(Some(name), it, &combat, &mut check)))
        });
        let plain = profile(None, &ProfileDef::default(), &combat, &mut check).into();
        Self { plain, profiles: Arc::new(profiles.into_iter().collect()) }
    }
}

fn combat(definition: &HealthDef, check: &mut Check<'_>) -> Combat {
    let names = damage_types(&definition.damage_types, check);
    let mut shields = check.at("shields").each(&definition.shields, |name, it, mut check| {
        let order = (Reverse(it.priority), it.types.is_none(), it.recharge.is_some());
        (order, shield(name, it, names, &mut check))
    });
    shields.sort_by(|a, b| (a.0, &a.1.pool.name).cmp(&(b.0, &b.1.pool.name)));
    let shields = Vec::from_iter(shields.into_iter().map(|(_, rule)| rule));
    let ids = shields.iter().enumerate().map(|(index, it)| (it.pool.name.clone(), ShieldId(index)));
    let armor = &definition.armor;
    Combat {
        damage_types: names.iter().map(|name| name.as_str().into()).collect(),
        armored: types(armor.types.as_deref(), names, &mut check.at("armor")),
        armor_model: armor.model,
        armor_halves_at: check.at("armor").within("halves_at", armor.halves_at, 1e-6..=MAX_AMOUNT),
        friendly_fire: check.within("friendly_fire", definition.friendly_fire, 0.0..=1.0),
        round: definition.round,
        shields_by_name: ids.collect(),
        shields,
    }
}

fn damage_types<'a>(names: &'a [Text], check: &mut Check<'_>) -> &'a [Text] {
    if !(1..=MAX_TYPES).contains(&names.len()) {
        check.refuse("damage_types", format_args!("must list from 1 to {MAX_TYPES} names"));
    }
    let names = &names[..names.len().min(MAX_TYPES)];
    for (index, name) in names.iter().enumerate() {
        if let Some(first) = names[..index].iter().find(|it| it.as_str() == name.as_str()) {
            check.problems.push(Problem::twice(
                format_args!("the damage type `{name}`"),
                name,
                first,
            ));
        }
    }
    names
}

fn types(listed: Option<&[Text]>, known: &[Text], check: &mut Check<'_>) -> Types {
    if listed.is_some_and(<[_]>::is_empty) {
        check.refuse("types", "is empty: leave it out for all");
    }
    let mut bit =
        |name| Some(1 << check.find("damage type", name, known.iter().map(Text::as_str))?);
    Types(listed.map_or(u64::MAX, |it| it.iter().filter_map(&mut bit).fold(0, |a, b: u64| a | b)))
}

fn shield(name: &Text, it: &ShieldDef, known: &[Text], check: &mut Check<'_>) -> ShieldRule {
    if name.as_str() == HEALTH {
        check.problems.push(Problem::new(name.span(), "a shield cannot be named `health`"));
    }
    if it.recharge.is_some() && it.decay.is_some() {
        check.refuse("decay", "cannot be given to a shield that recharges");
    }
    if it.recharge.is_some() && it.max.is_none() {
        check.refuse("max", "is missing, and a shield that recharges needs one");
    }
    let (kind, key, sign) = match it.recharge {
        Some(_) => (Kind::Recharging, "recharge", 1),
        None => (Kind::Passing, "decay", -1),
    };
    let (max, regeneration) =
        (it.max.unwrap_or(MAX_POINTS), it.recharge.or(it.decay).unwrap_or_default());
    let pool = pool(name, kind, &PoolDef { max, regeneration, ..PoolDef::default() }, key, check);
    ShieldRule {
        pool: PoolRule { rate: pool.rate * sign, ..pool },
        types: types(it.types.as_deref(), known, check),
        duration: it.duration.map(|ticks| check.within("duration", ticks, 1..=u64::MAX)),
        notes: it.notes.clone(),
    }
}

fn pool(name: &str, kind: Kind, it: &PoolDef, rate_key: &str, check: &mut Check<'_>) -> PoolRule {
    let (RateDef { amount, per, delay }, most) = (it.regeneration, MAX_RATE as f64);
    let points = u64::from(kind == Kind::Health)..=MAX_POINTS;
    let amounts = if kind == Kind::Named { -most..=most } else { 0.0..=most };
    PoolRule {
        name: name.into(),
        kind,
        max: check.within("max", it.max, points.clone()),
        start: check.within("start", it.start.unwrap_or(MAX_POINTS), points),
        rate: millionths(check.at(rate_key).within("amount", amount, amounts)),
        period: check.at(rate_key).within("per", per, 1..=MAX_RATE),
        delay,
        on_max_change: it.on_max_change,
    }
}

fn profile(
    name: Option<Arc<str>>,
    it: &ProfileDef,
    combat: &Arc<Combat>,
    check: &mut Check<'_>,
) -> Profile {
    let pools = check.at("pools").each(&it.pools, |name, it, mut check| {
        if name.as_str() == HEALTH || combat.shield_named(name).is_some() {
            let message = format!("a pool cannot be named `{name}`, as health or a shield is");
            check.problems.push(Problem::new(name.span(), message));
        }
        pool(name, Kind::Named, it, "regeneration", &mut check)
    });
    let mut stats = DEFAULTS;
    for &(stat, value) in &it.stats {
        match stat.index() {
            Some(index) => stats[index] = check.within(stat.word(), value, stat.range()),
            None => check.refuse(stat.word(), "is a pool's: give it in `health` or in `pools`"),
        }
    }
    let mut shields = Vec::from_iter(it.shields.iter().filter_map(|it| find(it, combat, check)));
    shields.sort_unstable();
    shields.dedup();
    for rule in shields.iter().map(|&id| &combat.shield(id).pool).filter(|it| it.max == MAX_POINTS)
    {
        check
            .refuse("shields", format_args!("has `{}`, which has no `max` to start at", rule.name));
    }
    let least = check.within("min_healing_factor", it.min_healing_factor, 0.0..=MAX_AMOUNT);
    Profile {
        name,
        combat: combat.clone(),
        life: pool(HEALTH, Kind::Health, &it.health, "regeneration", check),
        pools,
        stats,
        team: it.team.as_deref().map(Arc::from),
        shields,
        overheal: it.overheal.as_ref().and_then(|name| find(name, combat, check)),
        healing_factors: least
            ..=check.within("max_healing_factor", it.max_healing_factor, least..=MAX_AMOUNT),
        invulnerable_after_hit: it.invulnerable_after_hit,
        invulnerable_after_revive: it.invulnerable_after_revive,
        notes: it.notes.clone(),
    }
}

fn find(shield: &Text, combat: &Combat, check: &mut Check<'_>) -> Option<ShieldId> {
    let found = combat.shield_named(shield);
    if found.is_none() {
        check.unknown("shield", shield, combat.shield_names());
    }
    found
}
