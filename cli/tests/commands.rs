//! The `attributes` binary, run as a user runs it. This also runs every scenario file.

mod common;

use std::fs;
use std::process::Command;

use common::{GAME, attributes, files_in, on_file};

#[test]
fn every_scenario_file_passes() {
    for file in
        files_in("tests/scenarios").into_iter().chain(["examples/emberfall/scenarios.toml".into()])
    {
        let (status, out, _) = attributes(&["test", file.to_str().unwrap()]);
        assert!(status == 0 && out.ends_with(" passed, 0 failed\n"), "{out}");
    }
}

#[test]
fn each_invalid_file_is_refused_in_the_words_that_it_lists() {
    for file in files_in("tests/invalid") {
        let (status, _, err) = attributes(&["check", file.to_str().unwrap()]);
        assert!(status == 1 && err.contains(&format!("--> {}:", file.display())), "{err}");
        let own = String::from_iter(
            err.lines().filter(|it| it.starts_with("error") || it.contains("= help")),
        );
        let text = fs::read_to_string(file).unwrap();
        let (_, words) = text.lines().next().unwrap().split_once(':').unwrap();
        words
            .split(',')
            .for_each(|word| assert!(own.contains(word.trim()), "no `{word}` in {err}"));
    }
}

#[test]
fn check_passes_with_a_warning_of_bundles_that_cycle_together() {
    let rules = "attributes = { a = 1, b = 1 }
        bundles.x.modifiers = [{ attribute = 'a', value = 'b' }]
        bundles.y.modifiers = [{ attribute = 'b', value = 'a' }]";
    let (status, out, err) = on_file("check", "rules.toml", rules);
    assert_eq!(
        (status, out.as_str()),
        (0, "ok: 2 attributes, 0 archetypes, 2 bundles; 1 warning\n")
    );
    assert!(err.starts_with("warning: the bundles `x` and `y`"), "{err}");
}

#[test]
fn a_problem_far_along_a_minified_line_has_its_column() {
    let json = format!(r#"{{"description":"{}","attributes":{{"a":"nope"}}}}"#, "x".repeat(9_000));
    let (_, _, err) = on_file("check", "rules.json", &json);
    assert!(
        err.contains("rules.json:1:9038") && err.contains("^^^^") && err.len() < 1_000,
        "{err}"
    );
}

#[test]
fn text_from_a_file_cannot_drive_the_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rules.json");
    fs::write(&path, r#"{"archetypes": {"\u001b[2J": {"extends": "\u001b[2K"}}}"#).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_attributes"));
    let err =
        command.arg("check").arg(path).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR").output();
    let err = String::from_utf8(err.unwrap().stderr).unwrap();
    assert!(err.contains("\u{1b}[1m") && !err.contains("\u{1b}[2"), "{err:?}");
}

#[test]
fn every_kind_of_wrong_scenario_fails_with_its_place() {
    let cases = [
        ("{ do = 'expect', values = { a = 1.00001 } }", "`a` is 1, expected 1.00001"),
        ("{ do = 'expect', values = { a = inf } }", "expected inf"),
        ("{ do = 'expect', values = { bad = 0 } }", "unexpected fault"),
        ("{ do = 'expect', others = 0, faults = ['bad'] }", "`a` is 1, expected 0"),
        ("{ do = 'expect', values = { a = 1 }, faults = ['a'] }", "has no fault"),
        ("{ do = 'expect', values = { aa = 1 } }", "unknown attribute"),
        ("{ do = 'expect' }", "missing key `values`"),
        ("{ do = 'expect', value = { a = 1 } }", "did you mean `values`"),
        ("{ do = 'expect', owner = 'ghost', others = 0 }", "unknown owner"),
        ("{ do = 'set', values = { a = 2 }, refused = 'a' }", "the step succeeded"),
        ("{ do = 'detach', key = 'k', refused = 'scenario' }", "does not mention"),
        ("{ do = 'expect', missing = ['a'] }", "expected a miss"),
        (
            "{ do = 'events', changes = [{ attribute = 'a', before = 1, after = 2 }] }",
            "the events are []",
        ),
        (
            "{ do = 'preview', steps = [{ do = 'set', values.a = 2 }], changes = {} }",
            "are [a: 1 to 2]",
        ),
        ("{ do = 'preview', steps = [{ do = 'spawn' }], changes = {} }", "only steps that write"),
        ("{ do = 'poll', changes = {} }", "no `watch` step"),
        ("{ do = 'requires', modifiers = [], requires.a = 2, unmet = {} }", "are [a: 2]"),
        ("{ do = 'explain', attribute = 'a', contains = ['a = 2'] }", "it is: a = 1"),
        ("{ do = 'restore' }", "no snapshot"),
        ("{ do = 'atach' }", "did you mean `attach`"),
    ];
    for (step, wanted) in cases {
        let file = format!(
            "rules.attributes = {{ a = 1, bad = 'a / 0' }}
            scenarios = [{{ steps = [{{ do = 'spawn' }}] }}, {{ name = 'wrong', steps = [{{ do = 'spawn' }},
            {step}] }}]"
        );
        let (status, out, _) = on_file("test", "scenario.toml", &file);
        assert!(status == 1 && out.ends_with("\n1 passed, 1 failed\n"), "{out}");
        assert!(
            ["FAILED: wrong", "scenario.toml:3:", wanted].iter().all(|it| out.contains(it)),
            "{out}"
        );
    }
}

#[test]
fn a_file_that_runs_nothing_does_not_pass() {
    for file in [GAME, "missing.toml"] {
        let (status, out, _) = attributes(&["test", file]);
        assert!(status == 1 && out.ends_with("\n0 passed, 1 failed\n"), "{out}");
    }
}

#[test]
fn eval_applies_its_arguments() {
    let call = [
        "eval",
        GAME,
        "--archetype",
        "warden",
        "--set",
        "might=20",
        "--set",
        "frost_resistance=10%",
    ];
    let call = [&call[..], &["--attach", "wick_blade:plus=3", "--attach", "wick_blade"]].concat();
    let (status, out, _) = attributes(&[&call[..], &["--json"]].concat());
    let values: serde_json::Value = serde_json::from_str(&out).unwrap();
    assert_eq!((status, values["attack"].as_f64()), (0, Some(74.0)));
    assert!(attributes(&call).1.contains("\nfrost_resistance  0.1\n"));
}

#[test]
fn a_wrong_call_exits_with_2() {
    let wrong = [
        ["--set", "might"],
        ["--set", "might=x"],
        ["--set", "level=2"],
        ["--attach", "x"],
        ["--archetype", "x"],
    ];
    for arguments in wrong {
        let (status, out, err) = attributes(&[&["eval", GAME], &arguments[..]].concat());
        assert!(status == 2 && out.is_empty() && err.starts_with("error"), "{err}");
    }
    assert_eq!(attributes(&["test"]).0, 2);
}

#[test]
fn a_pattern_that_does_not_match_fails_and_says_how() {
    let cases = [
        ("do = 'hit', amount = 3, receipt.lost = 4", "`lost` is 3, expected 4"),
        ("do = 'hit', amount = 3, receipt.lots = 3", "did you mean `lost`"),
        ("do = 'hit', amount = 3, receipt.lifesteal.healed = 0", "`lifesteal` is null"),
        ("do = 'vitals', are.is_alive = false", "`is_alive` is true, expected false"),
        ("do = 'happened', events = [{}]", "the events are [], expected [{}]"),
        ("do = 'happened', kinds = ['dead'], events = []", "unknown kind of event `dead`"),
        ("do = 'apply', status = 'it', outcome = 'immune'", r#"the outcome is "applied""#),
        ("do = 'holds', money.gold = 1", r#"`money` is {}, expected {"gold":1}"#),
        ("do = 'advance', ticks = 1e12, step = 1", "more steps than the limit"),
    ];
    for (step, words) in cases {
        let text = format!(
            "rules.statuses.it.duration = 1
             scenarios = [{{ steps = [{{ do = 'spawn', health = 9 }}, {{ {step} }}] }}]"
        );
        let (status, out, _) = on_file("test", "scenario.toml", &text);
        assert!(status == 1 && out.contains(words), "{out}");
    }
}

const OLD: &str =
    "[attributes]\nstam = 10 # Mine.\nvigor = 'stam * 2'\nzeal = 0\n[archetypes.ox]\nhealth = 50\n";
const NEW: &str =
    "version = 2\nattributes = { stamina = 10, vigor = 'stamina * 3' }\narchetypes.ox.health = 60
[[migrations]]\nversion = 2\ndate = 2027-01-04\ndescription = 'Spell it out.'
steps = [{ do = 'rename', attribute = 'stam', to = 'stamina' }]";

/// The folder, and the paths of the old and the new rules in it.
fn patch(new: &str) -> (tempfile::TempDir, [String; 2]) {
    let folder = tempfile::tempdir().unwrap();
    let paths = [("old.toml", OLD), ("new.toml", new)].map(|(name, text)| {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).display().to_string()
    });
    (folder, paths)
}

#[test]
fn migrate_shows_the_diff_and_writes_only_when_told_to() {
    let (_folder, [old, new]) = patch(NEW);
    let (status, out, _) = attributes(&["migrate", &old, "--with", &new]);
    assert!(
        status == 0
            && out.contains("-stam = 10 # Mine.\n")
            && out.contains("+vigor = 'stamina * 2'\n"),
        "{out}"
    );
    assert_eq!(fs::read_to_string(&old).unwrap(), OLD);
    for words in ["1 file written", "nothing to do"] {
        let (status, out, _) = attributes(&["migrate", &old, "--with", &new, "--write"]);
        assert!(status == 0 && out.contains(words), "{out}");
        assert!(fs::read_to_string(&old).unwrap().contains("stamina = 10 # Mine."));
    }
}

#[test]
fn migrate_reports_a_clash_and_writes_nothing() {
    let clashing = NEW
        .replace("steps = [", "steps = [{ do = 'change', attribute = 'zeal', was = 1, to = 2 }, ");
    let (_folder, [old, new]) = patch(&clashing);
    let (status, _, err) = attributes(&["migrate", &old, "--with", &new, "--write"]);
    assert!(
        status == 1 && err.contains("old.toml:4:8") && err.contains("nothing was written"),
        "{err}"
    );
    assert_eq!(fs::read_to_string(&old).unwrap(), OLD);
    let (status, _, err) =
        attributes(&["migrate", &old, "--with", &new, "--write", "--keep-edits"]);
    assert!(
        status == 0
            && err.starts_with("warning")
            && fs::read_to_string(&old).unwrap().contains("zeal = 0")
    );
}

#[test]
fn diff_tells_of_each_archetype_and_of_what_breaks_saves() {
    let (_folder, [old, new]) = patch(NEW);
    let (status, out, _) = attributes(&["diff", &old, &new]);
    let ox = "\nox\n  stamina (was stam)  10\n  vigor               20 -> 30\n  zeal (removed)      0\n  maximum of health   50 -> 60\n";
    assert!(
        status == 1 && out.contains(ox) && out.contains("if it holds:\n  attribute `zeal`"),
        "{out}"
    );
    let (_folder, [old, new]) = patch(
        &NEW.replace("steps = [", "steps = [{ do = 'remove', attribute = 'zeal', was = 0 }, "),
    );
    let (status, out, _) = attributes(&["diff", &old, &new, "--json"]);
    let report: serde_json::Value = serde_json::from_str(&out).unwrap();
    assert_eq!((status, &report["breaks_saves"]), (0, &serde_json::json!([])));
    assert_eq!(report["archetypes"][1]["numbers"][1]["value"], serde_json::json!([20.0, 30.0]));
    assert_eq!(report["copies"], "no migration has the changes to: attribute vigor");
}

#[test]
fn diff_finds_a_typo_in_a_migration() {
    let steps = "steps = [{ do = 'remove', attribute = 'zeal' }, { do = 'remove', bundle = 'axe' },
        { do = 'add', attribute = 'stam', formula = 'lvel' }, ";
    let (_folder, [old, new]) = patch(&NEW.replace("steps = [", steps));
    let (status, out, err) = attributes(&["diff", &old, &new]);
    assert!(status == 1 && out.contains("`lvel` has no stored base"), "{out}");
    assert!(err.contains("the old rules have no bundle `axe`"), "{err}");
}

#[test]
fn diff_tells_of_a_migration_that_comes_too_late_and_of_numbers_that_saves_would_keep() {
    let rules = |level: &str, magnitude: u32, steps: &str| {
        format!(
            "version = 2\nattributes = {{ xp = 0, level = {level} }}
            statuses.curse = {{ duration = 9, magnitude = {magnitude} }}
            migrations = [{{ version = 2, date = 2027-01-04, description = '', steps = [{steps}] }}]"
        )
    };
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = ["old.toml", "new.toml"].map(|it| folder.path().join(it));
    fs::write(&old, rules("'1 + xp'", 50, "")).unwrap();
    let diff = |text| {
        fs::write(&new, text).unwrap();
        attributes(&["diff", old.to_str().unwrap(), new.to_str().unwrap()])
    };
    let (status, _, err) = diff(rules("'2 + xp'", 50, ""));
    assert_eq!((status, &*err), (0, ""));
    let (status, _, err) = diff(rules("1", 5, ""));
    assert!(
        status == 0
            && err.contains("`level` is no longer derived")
            && err.contains("`curse` keeps"),
        "{err}"
    );
    let (status, out, _) = diff(rules(
        "'1 + xp'",
        50,
        "{ do = 'transform', attribute = 'xp', formula = 'value * 10' }",
    ));
    assert!(status == 1 && out.contains("never have the migration to version 2"), "{out}");
}

#[test]
fn every_recipe_of_the_cookbook_holds() {
    let page =
        fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/cookbook.md")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let [rules, scenario] = ["rules.toml", "scenario.toml"].map(|it| folder.path().join(it));
    let recipes = Vec::from_iter(page.split("\n### ").skip(1));
    assert!(!recipes.is_empty());
    for recipe in recipes {
        let block =
            |place| recipe.split("```toml").nth(place).unwrap().split("```").next().unwrap();
        fs::write(&rules, block(1)).unwrap();
        fs::write(
            &scenario,
            format!("rules = 'rules.toml'\n[[scenarios]]\nname = 'it'{}", block(2)),
        )
        .unwrap();
        let (status, out, err) = attributes(&["test", scenario.to_str().unwrap()]);
        assert!(status == 0 && out.contains("1 passed"), "{recipe}{out}{err}");
    }
}
