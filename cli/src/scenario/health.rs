//! The steps of health.

use attributes_document::{Fields, FromNode, Node, Text};
use game_attributes::{
    Crit, HEALTH, Heal, HealthError, Hit, Impact, Protection, ReadHealth, Stat, Vitals, WriteHealth,
};
use serde_json::{Map, Value, json};

use super::stage::At;
use super::step::{Action, Kind, Number, Numbers, on_owner};

const PROTECTIONS: [(&str, Protection); 2] =
    [("invulnerable", Protection::Invulnerable), ("undying", Protection::Undying)];

pub(super) const STEPS: &[Kind] = &[
    ("hit", hit),
    ("heal", heal),
    ("kill", |it| {
        let by = it.get("by");
        on_owner(move |stage, owner, at| stage.host.kill(owner, stage.cast.find(&by)?).at(at))
    }),
    ("revive", |it| {
        let share = it.or("share", Number(1.0));
        on_owner(move |stage, owner, at| stage.host.revive(owner, share).map(drop).at(at))
    }),
    ("add_shield", |it| {
        let (shield, amount) = (it.require::<Text>("shield"), it.require::<Number>("amount"));
        let (shield, amount) = (shield?, amount?);
        on_owner(move |stage, owner, at| {
            stage.host.add_shield(owner, &shield, amount).map(drop).at(at)
        })
    }),
    ("remove_shield", |it| {
        let shield: Text = it.require("shield")?;
        on_owner(move |stage, owner, at| stage.host.remove_shield(owner, &shield).at(at))
    }),
    ("protect", |it| {
        let (ticks, protection) =
            (it.or("ticks", u64::MAX), it.require_word("protection", &PROTECTIONS)?);
        on_owner(move |stage, owner, at| stage.host.protect(owner, protection, ticks).at(at))
    }),
    ("unprotect", |it| {
        let protection = it.require_word("protection", &PROTECTIONS)?;
        on_owner(move |stage, owner, at| stage.host.unprotect(owner, protection).at(at))
    }),
    ("spend", |it| {
        let costs: Numbers = it.require("costs")?;
        on_owner(move |stage, owner, at| {
            stage.host.spend(owner, costs.iter().map(|(pool, cost)| (pool.as_str(), *cost))).at(at)
        })
    }),
    ("adjust_pool", |it| {
        let (pool, amount) = (it.require::<Text>("pool"), it.require::<Number>("amount"));
        let (pool, amount) = (pool?, amount?);
        on_owner(move |stage, owner, at| {
            stage.host.adjust_pool(owner, &pool, amount).map(drop).at(at)
        })
    }),
    ("set_stat", |it| {
        let (pool, value) = (it.or::<Text>("pool", HEALTH.into()), it.require::<Number>("value"));
        let (stat, value) = (it.require_word("stat", &Stat::WORDS)?, value?);
        on_owner(move |stage, owner, at| stage.host.set_stat(owner, stat.of(&pool), value).at(at))
    }),
    ("set_team", |it| {
        let team = it.get::<Text>("team");
        on_owner(move |stage, owner, at| stage.host.set_team(owner, team.as_deref()).at(at))
    }),
    ("vitals", |it| {
        let want: Node = it.require("are")?;
        on_owner(move |stage, owner, at| {
            stage.compare("the vitals", &want, stage.host.health(owner).and_then(vitals).at(at)?)
        })
    }),
];

fn hit(it: &mut Fields<'_>) -> Option<Action> {
    let (amount, kind) = (it.get::<Number>("amount"), it.get::<Text>("type"));
    let portions: Numbers = it.get("portions").unwrap_or_default();
    if it.node("amount").is_some() != portions.is_empty()
        || (kind.is_some() && !portions.is_empty())
    {
        let message = "a hit takes either `amount` and perhaps `type`, or `portions`";
        it.problems.push(it.table().problem(message));
    }
    let bonuses = it.node("bonus").map_or_default(|table| table.entries(it.problems));
    let bonuses = Vec::from_iter(bonuses.iter().filter_map(|(name, bonus)| {
        let stat = Stat::WORDS.iter().find(|(word, _)| *word == name.as_str());
        if stat.is_none() {
            it.problems.unknown("stat", name, Stat::WORDS.map(|(word, _)| word));
        }
        Some((stat?.1, Number::from_node(bonus, it.problems)?))
    }));
    let flags = ["true_damage", "skips_shields", "indirect"].map(|key| it.or(key, false));
    let crit = it.get("crit").map_or(Crit::Roll, |it| if it { Crit::Always } else { Crit::Never });
    let (by, cause): (_, Text) = (it.get("by"), it.get("cause").unwrap_or_default());
    let (is_preview, want) = (it.or("preview", false), it.node("receipt").cloned());
    on_owner(move |stage, owner, at| {
        let portions =
            Vec::from_iter(portions.iter().map(|(kind, amount)| (kind.as_str(), amount.0)));
        let hit = amount.map_or(Hit::mixed(&portions), |amount| Hit::of(kind.as_deref(), amount));
        let hit = bonuses.iter().fold(hit, |hit, &(stat, bonus)| hit.with(stat, bonus));
        let mut hit = hit.by(stage.cast.find(&by)?).cause(&cause).crit(crit);
        [hit.is_true, hit.skips_shields, hit.is_indirect] = flags;
        let receipt = if is_preview {
            stage.host.preview_hit(owner, &hit)
        } else {
            stage.host.hit(owner, &hit)
        };
        let receipt = receipt.at(at)?;
        let mut got = impact(&receipt);
        (got["lifesteal"], got["reflected"]) =
            (json!(receipt.lifesteal), receipt.reflected.as_ref().map(impact).into());
        want.iter().try_for_each(|want| stage.compare("the receipt", want, got.take()))
    })
}

fn impact(it: &Impact) -> Value {
    json!({
        "outcome": it.outcome, "amount": it.amount, "is_critical": it.is_critical,
        "remainder": it.remainder, "absorbed": it.absorbed, "lost": it.lost, "overkill": it.overkill,
        "is_executed": it.is_executed, "is_fatal": it.is_fatal, "steps": Vec::from_iter(it.steps()),
    })
}

fn heal(it: &mut Fields<'_>) -> Option<Action> {
    let (by, is_preview, want) =
        (it.get("by"), it.or("preview", false), it.node("receipt").cloned());
    let amount: Number = it.require("amount")?;
    on_owner(move |stage, owner, at| {
        let heal = Heal::new(amount).by(stage.cast.find(&by)?);
        let receipt = if is_preview {
            stage.host.preview_heal(owner, &heal)
        } else {
            stage.host.heal(owner, &heal)
        };
        let receipt = receipt.at(at)?;
        want.iter().try_for_each(|want| stage.compare("the receipt", want, json!(receipt)))
    })
}

fn vitals(it: Vitals<'_>) -> Result<Value, HealthError> {
    let pools = it.pools().map(|name| Ok((name.to_owned(), json!(it.pool(name)?))));
    let shields = it.shields().map(|name| Ok(json!([name, it.pool(name)?.current])));
    let mut all = json!({
        "current": it.current(), "is_alive": it.is_alive(), "death": it.death(), "team": it.team(),
        "pools": pools.collect::<Result<Map<_, _>, HealthError>>()?,
        "shields": shields.collect::<Result<Vec<_>, HealthError>>()?,
    });
    for (word, stat) in Stat::WORDS {
        all[word] = it.stat(stat)?.into();
    }
    all["max"] = it.max().into();
    PROTECTIONS.iter().for_each(|&(word, kind)| all[word] = it.protected_for(kind).into());
    Ok(all)
}
