//! The steps of a server and its clients.

use std::collections::BTreeMap;
use std::rc::Rc;

use attributes_document::{Node, Problem, Problems, Text};
use game_attributes::{Access, Feed, GameRules, Owner, Publisher, Replica, Seen};
use serde_json::{Map, Value, json};

use super::stage::{At, Stage};
use super::step::{Kind, on_owner, on_stage};

pub(super) struct Server {
    /// Its clients leave when the rules change.
    rules: Rc<GameRules>,
    publisher: Publisher,
    clients: BTreeMap<String, (Feed, Replica)>,
}

pub(super) const STEPS: &[Kind] = &[
    ("sync", |it| {
        let (owns, sees): (Vec<Text>, Option<Vec<Text>>) =
            (it.or("owns", Vec::new()), it.get("sees"));
        let (changed, client): (Option<Node>, Text) = (it.get("changed"), it.require("client")?);
        on_stage(move |stage, step| {
            let (owns, sees) =
                (owners(stage, &owns)?, sees.as_ref().map(|it| owners(stage, it)).transpose()?);
            let access = |owner| match sees.as_ref().is_none_or(|all| all.contains(&owner)) {
                _ if owns.contains(&owner) => Access::Owner,
                true => Access::Public,
                false => Access::Nothing,
            };
            let rules = &stage.rules;
            stage.server.take_if(|it| !Rc::ptr_eq(&it.rules, rules));
            let Server { publisher, clients, .. } = stage.server.get_or_insert_with(|| Server {
                rules: rules.clone(),
                publisher: Publisher::new(rules),
                clients: BTreeMap::new(),
            });
            publisher.poll(&stage.host).at(&step.span)?;
            let joining = || (Feed::new(), Replica::new(rules));
            let (feed, replica) = clients.entry(client.to_string()).or_insert_with(joining);
            let touched =
                publisher.delta(feed, access).map(|delta| replica.apply(&delta)).transpose();
            let touched =
                touched.at(&step.span)?.into_iter().flatten().map(|it| stage.cast.name(it));
            let touched = Value::from_iter(touched);
            changed.iter().try_for_each(|want| stage.compare("the changed", want, touched.clone()))
        })
    }),
    ("expect_client", |it| {
        let parts = ["values", "pools", "statuses", "jobs", "items", "money"];
        let wanted = parts.map(|key| (key, it.get::<Node>(key)));
        let client: Text = it.require("client")?;
        on_owner(move |stage, owner, _| {
            let stranger = || Problem::new(client.span(), "this client has had no `sync`");
            let found = stage.server.as_ref().and_then(|it| it.clients.get(client.as_str()));
            let (_, replica) = found.ok_or_else(stranger)?;
            let known = table(replica, owner);
            wanted.iter().filter_map(|(key, want)| Some((key, want.as_ref()?))).try_for_each(
                |(&key, want)| {
                    // What a client knows beyond what is expected is a leak.
                    if let Some(extra) = known[key]
                        .as_object()
                        .and_then(|all| all.keys().find(|it| want.get(it).is_none()))
                    {
                        return Err(want
                            .problem(format!("the client also knows `{extra}`"))
                            .into());
                    }
                    stage.compare(&format!("the {key}"), want, known[key].clone())
                },
            )
        })
    }),
];

fn owners(stage: &Stage, names: &[Text]) -> Result<Vec<Owner>, Problems> {
    names.iter().map(|name| stage.cast.owner(name)).collect()
}

fn table(replica: &Replica, owner: Owner) -> Value {
    fn named<'a>(
        all: impl Iterator<Item = (&'a str, impl serde::Serialize)>,
    ) -> Map<String, Value> {
        all.map(|(name, it)| (name.into(), json!(it))).collect()
    }
    let nothing = Seen::default();
    let seen = replica.seen(owner).unwrap_or(&nothing);
    json!({
        "values": named(replica.values(owner)),
        "pools": named(seen.pools().map(|(name, it)| (name, [it.current, it.max]))),
        "statuses": Vec::from_iter(seen.statuses().map(|it| &it.name)),
        "jobs": Vec::from_iter(seen.jobs().map(|it| &it.recipe)),
        "items": named(seen.items()),
        "money": named(seen.money()),
    })
}
