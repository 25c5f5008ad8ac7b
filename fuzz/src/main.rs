//! Feeds input to the reader that `TARGET` names, and plays on with whatever that accepts. See `fuzz/run`.

#![no_main]

#[allow(dead_code, reason = "it serves other commands too")]
#[path = "../../cli/src/report.rs"]
mod report;
#[path = "../../cli/src/scenario/mod.rs"]
mod scenario;

#[allow(dead_code, reason = "it serves the tests too")]
#[path = "../../tests/game/fight.rs"]
mod fight;

use std::hint::black_box;
use std::sync::LazyLock;

use fight::Fight;
use game_attributes::*;

const GOLDEN_RULES: &str = include_str!("../../tests/golden/format-1/rules.toml");
const GOLDEN_SAVE: &[u8] = include_bytes!("../../tests/golden/format-1/save.bin");

/// As the scenario runner gives it.
enum Outcome {
    Success,
    Failure,
}

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("TARGET").as_deref() {
    Ok("formulas") => formula,
    Ok("rules") => rules,
    Ok("scenarios") => scenarios,
    Ok("saves") => save,
    Ok("deltas") => delta,
    Ok("migrations") => migration,
    _ => panic!("set `TARGET` to formulas, rules, scenarios, saves, deltas or migrations"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));

/// As a base, a model and a modifier.
fn formula(bytes: &[u8]) {
    let text = serde_json::Value::from(String::from_utf8_lossy(bytes));
    let modifiers =
        r#"{ "attribute": "x", "value": 2 }, { "attribute": "x", "tag": "percent", "value": "a" }"#;
    for [base, model, value] in [
        [text.to_string(), "\"base\"".into(), "1".into()],
        ["1".into(), text.to_string(), "1".into()],
        ["1".into(), "\"base + sum(flat)\"".into(), text.to_string()],
    ] {
        rules(
            format!(
                r#"{{ "tags": ["flat", "percent"], "tables": {{ "list": [0, 2, 5], "curve": [[1, 4], [6, 9]] }},
                "models": {{ "own": {model} }}, "links": {{ "ally": {{ "unbound": {{ "a": 1 }} }} }},
                "attributes": {{ "a": -1.5, "b": 0, "x": {{ "base": {base}, "stacking": "own" }} }},
                "modifiers": [{modifiers}, {{ "attribute": "x", "value": {value} }}], "archetypes": {{ "it": {{}} }} }}"#
            )
            .as_bytes(),
        );
    }
}

fn name_of(bytes: &[u8]) -> &'static str {
    if bytes.starts_with(b"{") { "input.json" } else { "input.toml" }
}

fn rules(bytes: &[u8]) {
    let files = Files::default().file(name_of(bytes), |_| Ok(bytes.to_vec()));
    let Ok(rules) = GameRules::from_files(files).map_err(show) else { return };
    show(rules.warnings());
    let mut host = PlainHost::new();
    for archetype in rules.attributes.archetypes().take(4) {
        let owner = rules.spawn(&mut host, archetype).expect("valid rules can be spawned from");
        rules
            .attributes
            .bundles()
            .take(4)
            .for_each(|it| _ = host.write(owner, |set| set.attach(it)));
    }
    play(&Saver::new(&rules), &mut host);
}

fn scenarios(bytes: &[u8]) {
    static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
    let path = FOLDER.path().join(name_of(bytes));
    std::fs::write(&path, bytes).unwrap();
    scenario::test(&[path]);
}

thread_local!(static GAME: Fight = Fight::empty());

fn save(bytes: &[u8]) {
    let bytes = if bytes.starts_with(b"GAsv") { sealed(bytes) } else { bytes.to_vec() };
    let Ok(save) = Save::from_bytes(&bytes).map_err(show) else { return };
    GAME.with(|Fight { host, saver, events }| {
        let mut host = host.clone();
        _ = saver.restore(&mut host, save.clone()).map(|_| play(saver, &mut host)).map_err(show);
        _ = saver.load(&mut host, save).map(|_| play(saver, &mut host));
        events.take();
    });
}

/// The input is laid over the first delta of a real game, since no search would find its fingerprint.
fn delta(bytes: &[u8]) {
    thread_local!(static FIRST: (Replica, Vec<u8>) = {
        let mut fight = Fight::new(1);
        fight::numbers(1).take(200).for_each(|it| fight.act(it));
        let mut publisher = Publisher::new(fight.saver.rules());
        publisher.poll(&fight.host).unwrap();
        let delta = publisher.delta(&mut Feed::new(), |_| Access::Owner).unwrap();
        (Replica::new(fight.saver.rules()), delta)
    });
    FIRST.with(|(replica, first)| {
        let mut changed = first.clone();
        changed.iter_mut().zip(bytes).for_each(|(own, other)| *own ^= other);
        // All up to the end of the fingerprint, and then the input as it is.
        let own = [&first[..16], bytes, &[0; 8]].concat();
        for delta in [changed, own] {
            let mut replica = replica.clone();
            for owner in replica.apply(&sealed(&delta)).into_iter().flatten() {
                black_box((replica.values(owner).count(), format!("{:?}", replica.seen(owner))));
            }
        }
    });
}

/// The input is the migrations of a patch to the golden rules, for a copy of those and for their save.
fn migration(bytes: &[u8]) {
    let read = |_: &std::path::Path| Ok(bytes.to_vec());
    let Ok(migrations) =
        Migrations::from_files(Files::default().file("input.toml", read)).map_err(show)
    else {
        return;
    };
    let mut copy =
        RulesCopy::read("rules.toml", |_| Ok(GOLDEN_RULES.into())).unwrap().keeping_edits();
    if copy.migrate(&migrations).map_err(show).is_ok() {
        let saver =
            Saver::new(&copy.rules().expect("a migrated copy is valid")).state::<fight::Grudge>();
        let mut host = GAME.with(|it| it.host.clone());
        if saver.restore(&mut host, Save::from_bytes(GOLDEN_SAVE).unwrap()).map_err(show).is_ok() {
            play(&saver, &mut host);
        }
        GAME.with(|it| it.events.take());
    }
}

/// With the right checksum, so that the search gets past that.
fn sealed(bytes: &[u8]) -> Vec<u8> {
    let body = &bytes[..bytes.len().saturating_sub(8)];
    [body, &twox_hash::XxHash3_64::oneshot(body).to_le_bytes()].concat()
}

/// Whatever was accepted must go on without a panic, give finite values, and make a save that opens.
fn play(saver: &Saver, host: &mut PlainHost) {
    let (rules, owners) = (saver.rules(), Vec::from_iter(host.owners().take(8)));
    for (&owner, &other) in owners.iter().zip(owners.iter().rev()) {
        _ = host.hit(owner, &Hit::new(7.5).by(other));
        rules
            .statuses
            .statuses()
            .take(4)
            .for_each(|it| _ = host.apply_status(owner, &Application::of(it).by(other)));
        rules
            .crafting
            .recipes()
            .take(2)
            .for_each(|it| _ = host.craft(owner, &Order::of(it).at(other)));
        _ = host.advance(7);
        _ = (host.heal(owner, &Heal::new(3)), host.collect_goods(other, owner));
        let Ok(reader) = host.attributes(owner) else { continue };
        for (name, value) in reader.values().into_iter().flatten().take(16) {
            assert!(value.is_finite(), "{name}");
            reader.explain(name).into_iter().for_each(show);
        }
    }
    if let Ok(save) = saver.save(host) {
        Save::from_bytes(&save.to_bytes()).expect("a save opens");
    }
}

fn show(it: impl ToString) {
    black_box(it.to_string());
}
