//! The commands that explain, draw, warn and start a game.

mod common;

use std::collections::BTreeSet;
use std::fs;

use common::{GAME, ROOT, attributes, files_in, on_file};
use game_attributes::{Files, GameRules, Node};
use serde_json::{Value, json};

fn output(arguments: &str) -> String {
    let (status, out, err) = attributes(&Vec::from_iter(
        arguments.split(' ').map(|it| if it == "GAME" { GAME } else { it }),
    ));
    assert_eq!(status, 0, "{err}");
    out
}

#[test]
fn explain_gives_each_contribution_its_place_and_stops_at_a_depth() {
    let tree = output(
        "explain GAME attack --archetype warden --attach pyre_blade --set spark=3 --depth 0",
    );
    let wanted = "attack = 58
  base 37 from `might * 2 + level`  [rules.toml:28]
  percent (`25%`) from the rules: not counted, `cinder_pieces >= 2` is false  [rules.toml:7]
  percent (`50%`) from `pyre_blade`: not counted, the read has other labels  [items.toml:16]
  flat 21 (`12 + temper[plus]`) from `wick_blade` in `pyre_blade`  [items.toml:8]
  percent (`10%`) from `wick_blade` in `pyre_blade`: not counted, `spark >= 20` is false  [items.toml:9]
  might = 18  [rules.toml:53]
  level = 1, ...
  cinder_pieces = 0  [rules.toml:23]
  spark = 3, as set
";
    assert_eq!(tree.replace("examples/emberfall/", "").split("\n...").next(), Some(wanted));
    let all: Value =
        output("explain GAME attack --attach pyre_blade --label fire --json").parse().unwrap();
    let fire = &all[0]["modifiers"][1];
    assert_eq!(
        (&fire["counted"], &fire["place"]["line"], &all[0]["value"]),
        (&json!(true), &json!(16), &json!(63.0))
    );
}

#[test]
fn explain_takes_an_owner_of_a_save_and_says_what_it_must_leave_out() {
    let call = [
        "explain",
        "tests/golden/format-1/rules.toml",
        "level",
        "--save",
        "tests/golden/format-1/save.bin",
    ];
    let (status, _, err) = attributes(&call);
    assert!(status == 2 && err.contains("0 (forge), 1 (fighter)"), "{err}");
    let (status, out, err) = attributes(&[&call[..], &["--owner", "1"]].concat());
    assert!(
        status == 0 && out.starts_with("level = ") && err.contains("the hook `blessing`"),
        "{out}{err}"
    );
}

#[test]
fn a_failed_expect_shows_the_tree() {
    let scenario = "rules.attributes = { a = 2, b = 'a * 3' }\n[[scenarios]]\nsteps = [{ do = 'spawn' }, { do = 'expect', values.b = 7 }]";
    let (_, out, _) = on_file("test", "s.toml", scenario);
    assert!(
        out.contains("help: b = 6\n")
            && out.contains("base 6 from `a * 3`  [")
            && out.contains("s.toml:1]"),
        "{out}"
    );
}

#[test]
fn graph_is_whole_or_around_one_attribute() {
    let edges = |call| {
        BTreeSet::from_iter(
            output(call)
                .lines()
                .filter(|it| it.contains("->"))
                .map(|it| it.replace(['"', ' '], "")),
        )
    };
    assert!(edges("graph GAME").contains("lantern.flame->light_radius"));
    assert_eq!(
        Vec::from_iter(edges("graph GAME armor --archetype warden")),
        ["armor->damage_taken", "might->armor"]
    );
    let near = edges("graph GAME attack --depth 1 --attach wick_blade");
    assert!(
        near.contains("spark->attack")
            && !near.contains("xp->level")
            && edges("graph GAME attack").contains("xp->level")
    );
    let json: Value = output("graph GAME armor --json").parse().unwrap();
    assert_eq!(json["edges"], json!([["armor", "damage_taken"]]));
}

#[test]
fn sweep_has_archetypes_side_by_side_in_each_format() {
    let call = "sweep GAME armor --vary might --from -1 --to 4 --step 2 --archetype warden --archetype rime_wolf";
    let csv = "\"might (base)\",\"armor (warden)\",\"armor (rime_wolf)\"\n-1,0,0\n1,0.5,0\n3,1.5,0\n4,2,0\n";
    assert_eq!(output(&format!("{call} --csv")), csv);
    assert_eq!(
        Vec::from_iter(output(call).lines().nth(2).unwrap().split_whitespace()),
        ["1", "0.5", "0"]
    );
    assert_eq!(output(&format!("{call} --svg")).matches("<polyline").count(), 2);
    let json: Value = output("sweep GAME armor --vary might --json").parse().unwrap();
    assert_eq!(
        (&json["at"][1], json["at"].as_array().unwrap().last()),
        (&json!(5.0), Some(&json!(99.0)))
    );
    for (wrong, words) in
        [("--step 0", "above 0"), ("--step 1e-9", "limit"), ("--from 9 --to 1", "cannot go up")]
    {
        let (status, _, err) = attributes(
            &[&["sweep", GAME, "armor", "--vary", "might"][..], &Vec::from_iter(wrong.split(' '))]
                .concat(),
        );
        assert!(status == 2 && err.contains(words), "{err}");
    }
}

#[test]
fn names_stay_text_and_extreme_numbers_can_be_plotted() {
    let (folder, name) = (tempfile::tempdir().unwrap(), "=1+1;<b>&\"é");
    let path = folder.path().join("rules.json").display().to_string();
    let rules = json!({ "attributes": { "MARCH1": 1, "y": "(MARCH1 - 10) * 1.7e307" }, "archetypes": { name: {} } });
    fs::write(&path, rules.to_string()).unwrap();
    let sweep = |format| {
        attributes(&["sweep", &path, "y", "--vary", "MARCH1", "--archetype", name, format]).1
    };
    assert!(sweep("--csv").starts_with("\u{feff}\"MARCH1 (base)\",\"y (=1+1;<b>&\"\"é)\"\n"));
    let svg = sweep("--svg");
    assert!(
        svg.contains("y (=1+1;&lt;b&gt;&amp;\"é)") && !svg.contains("NaN") && !svg.contains("inf"),
        "{svg}"
    );
}

#[test]
fn check_warns_of_what_is_suspect_and_of_nothing_else() {
    let rules = r#"
        labels = ["fire"]
        tags = ["holy"]
        attributes = { a = 1, ward = { min = 0, max = 150 }, fixed = { min = 1, max = 1 }, n = { stacking = "counted" } }
        models.counted = "count(flat)"
        statuses.brief = { duration = 5, period = 10 }
        [bundles]
        empty = {}
        neutral.modifiers = [{ attribute = "a", value = 0 }, { attribute = "a", tag = "multiply", value = 1 }, { attribute = "fixed", value = 5 }]
        never.modifiers = [{ attribute = "a", value = 1, when = 0 }, { attribute = "a", value = 1, labels = { all = ["fire"], none = ["fire"] } }]
        marker.meta.icon = "flag"
        zeroing.modifiers = [{ attribute = "a", tag = "override", value = 0 }]
        counted.modifiers = [{ attribute = "n", value = 0 }]
        for_code.modifiers = [{ attribute = "a", tag = "holy", value = 0 }]
        tunable = { params.plus = 0, modifiers = [{ attribute = "a", value = "plus" }] }
        [adapters]
        over = { seam = "resistance", attribute = "ward", conversion = "1 - value / 100", miss = "error" }
        pole = { seam = "healing", attribute = "ward", conversion = "1 / value", miss = "error" }
        sound = { seam = "resistance", attribute = "ward", conversion = "100 / (100 + value)", miss = "error" }
        unbounded = { seam = "potency", attribute = "a", conversion = "1 + value / 100", miss = "error" }
    "#;
    let warnings = GameRules::from_toml(rules).unwrap().warnings();
    let named =
        BTreeSet::from_iter(warnings.iter().map(|it| it.message.split('`').nth(1).unwrap()));
    assert_eq!(Vec::from_iter(named), ["brief", "empty", "neutral", "never", "over", "pole"]);
    assert!(
        on_file("check", "rules.toml", rules).2.contains("`over` gives -0.5 when `ward` is 150")
    );
    assert_eq!(
        output("check GAME --json").parse::<Value>().unwrap(),
        json!({ "errors": [], "warnings": [] })
    );
}

#[test]
fn init_starts_a_game_that_passes_and_overwrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let game = folder.path().join("new/game").display().to_string();
    assert_eq!(attributes(&["init", &game]).0, 0);
    assert_eq!(attributes(&["test", &format!("{game}/scenarios.toml")]).1, "3 passed, 0 failed\n");
    assert_eq!(attributes(&["check", &format!("{game}/rules.toml")]).2, "");
    fs::remove_file(format!("{game}/rules.toml")).unwrap();
    assert_eq!((attributes(&["init", &game]).0, fs::read_dir(game).unwrap().count()), (1, 2));
    assert!(output("completions bash").contains("--archetype"));
}

/// A rules file for each table of a schema, with `here` in that table and what is required on the way.
fn tables(schema: &Value, root: &Value, here: &Value) -> Vec<(Value, Value)> {
    let mut found = Vec::new();
    let mut below = |schema: &Value, wrap: &dyn Fn(Value) -> Value| {
        found.extend(
            tables(schema, root, here).into_iter().map(|(file, table)| (wrap(file), table)),
        );
    };
    schema["$ref"]
        .as_str()
        .into_iter()
        .for_each(|it| below(root.pointer(&it[1..]).unwrap(), &|it| it));
    schema["anyOf"].as_array().into_iter().flatten().for_each(|it| below(it, &|it| it));
    schema.get("items").into_iter().for_each(|it| below(it, &|it| json!([it])));
    schema
        .get("additionalProperties")
        .into_iter()
        .for_each(|it| below(it, &|it| json!({ "x": it })));
    schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .for_each(|(key, it)| below(it, &|it| json!({ key: it, "duration": 1 })));
    found.extend(schema.get("properties").map(|it| (here.clone(), it.clone())));
    found
}

#[test]
fn the_schema_has_the_keys_that_loading_takes() {
    let schema: Value = output("schema").parse().unwrap();
    let mut checked = 0;
    for (file, keys) in tables(&schema, &schema, &json!({ "qqqqqqqq": 1 })) {
        let mut file = file;
        file.as_object_mut().unwrap().remove("duration");
        let problems = GameRules::from_files(Files::from_json(&file.to_string())).unwrap_err();
        // Which keys an adapter or a step takes depends on its kind, and whole files test those.
        let Some(problem) = problems.iter().find(|it| it.message.contains("qqqqqqqq")) else {
            continue;
        };
        let taken =
            BTreeSet::from_iter(problem.help.as_ref().unwrap().split('`').skip(1).step_by(2));
        assert_eq!(
            taken,
            keys.as_object().unwrap().keys().map(String::as_str).collect(),
            "in {file}"
        );
        checked += 1;
    }
    assert!(checked > 35, "{checked}");
}

#[test]
fn the_schema_passes_all_valid_rules_and_finds_a_typo() {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:rules", output("schema").parse().unwrap()).unwrap();
    let index = compiler.compile("urn:rules", &mut schemas).unwrap();
    let mut checked = 0;
    for path in
        ["tests/scenarios", "examples/emberfall", "cli/starter"].into_iter().flat_map(files_in)
    {
        let file: Value =
            Node::parse(&path, &fs::read(&path).unwrap()).unwrap().deserialize().unwrap();
        let scenarios = file["scenarios"].as_array().into_iter().flatten();
        let steps = scenarios
            .clone()
            .flat_map(|it| it["steps"].as_array())
            .flatten()
            .filter(|it| it["refused"].is_null());
        let inline = scenarios
            .chain(steps)
            .chain([&file])
            .map(|it| &it["rules"])
            .filter(|it| it.is_object());
        for rules in inline.chain(file["scenarios"].is_null().then_some(&file)) {
            schemas.validate(rules, index).unwrap_or_else(|why| {
                panic!("{}: {why:#}", path.strip_prefix(ROOT).unwrap().display())
            });
            checked += 1;
        }
    }
    assert!(checked > 40, "{checked}");
    assert!(schemas.validate(&json!({ "attributes": { "a": { "mx": 1 } } }), index).is_err());
}

#[test]
fn a_sweep_suits_all_its_owners_and_tells_of_a_fault() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rules.toml").display().to_string();
    let rules = "attributes = { x = { base = 1, min = 1 }, y = '10 / (x - 2)' }
        archetypes = { small = {}, boss.base.x = 5000 }";
    std::fs::write(&path, rules).unwrap();
    let at = |options: &str| {
        let json: Value =
            output(&format!("sweep {path} y --vary x --json {options}")).parse().unwrap();
        Vec::from_iter(json["at"].as_array().unwrap().iter().flat_map(Value::as_f64))
    };
    let both = at("--archetype small --archetype boss");
    assert_eq!((&both[..3], both.last()), (&[1.0, 500.0, 1000.0][..], Some(&10_000.0)));
    assert_eq!(at("--to 5"), [1.0, 2.0, 3.0, 4.0, 5.0]);
    assert_eq!(at("--to 3 --step 1e12"), [1.0, 3.0]);
    let (_, _, err) = attributes(&["sweep", &path, "y", "--vary", "x", "--to", "5"]);
    assert!(err.contains("faulty where `x` is 2"), "{err}");
    assert!(attributes(&["graph", &path, "y", "--set", "x=2"]).2.contains("warning"));
}

#[test]
fn check_is_silent_on_a_model_with_a_bound_and_on_values_that_rounding_rules_out() {
    let rules = r#"
        models = { held = "clamp(base * (1 + sum(percent)), 10000, 60000)", floor = "max(base + sum(flat), 20)" }
        [attributes]
        speed = { base = 30000, stacking = "held" }
        grit = { base = 30, stacking = "floor" }
        rank = { base = 1, min = 1, max = 5, round = "down" }
        [bundles]
        boots.modifiers = [{ attribute = "speed", tag = "percent", value = 0.2 }]
        curse.modifiers = [{ attribute = "grit", value = -50 }]
        [adapters.odd]
        seam = "resistance"
        attribute = "rank"
        conversion = "value - ceil(value)"
        miss = "error"
    "#;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rules.toml").display().to_string();
    std::fs::write(&path, rules).unwrap();
    let (status, _, err) = attributes(&["check", &path]);
    assert!(status == 0 && !err.contains("warning"), "{err}");
}
