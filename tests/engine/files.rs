//! Files as people save them, and files that include files.

use std::io;
use std::path::Path;

use game_attributes::{AttributeSet, Files, NameKind, Problems, Rules};

fn load(files: &[(&str, &[u8])]) -> Result<Rules, Problems> {
    let read = |path: &Path| {
        let file = files.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, bytes)| bytes.to_vec()).ok_or(io::ErrorKind::NotFound.into())
    };
    Rules::from_files(Files::default().file(files[0].0, read))
}

fn values(rules: &Rules) -> Vec<(String, f64)> {
    AttributeSet::new(rules).values().map(|(name, value)| (name.into(), value)).collect()
}

const TOML: &str = "[attributes]\n\"stärke\" = 3\nattack = \"\"\"\nstärke\n  * 2\"\"\"\n";
const JSON: &str = "{\n\"attributes\": {\"stärke\": 3,\n\"attack\": \"stärke * 2\"}\n}\n";

fn savings(text: &str) -> [Vec<u8>; 6] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        text.into(),
        text.trim_end().into(),
        text.replace('\n', "\r\n").into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
    ]
}

#[test]
fn every_way_to_save_a_file_gives_the_same_values() {
    for (name, text) in [("r.toml", TOML), ("R.TOML", TOML), ("r.json", JSON)] {
        for bytes in savings(text) {
            let got = values(&load(&[(name, &bytes)]).unwrap());
            assert_eq!(got, [("stärke".into(), 3.0), ("attack".into(), 6.0)]);
        }
    }
}

#[test]
fn every_way_to_save_a_file_gives_the_same_place() {
    for bytes in savings("[attributes]\n\"ü\" = 1\nb = \"ü + nope\"\n") {
        let message = load(&[("r.toml", &bytes)]).unwrap_err().to_string();
        assert!(message.starts_with("r.toml:3:10: unknown attribute `nope`"), "{message}");
    }
}

#[test]
fn json_may_have_comments_and_trailing_commas() {
    let rules = Rules::from_json("{ // note\n \"attributes\": { \"a\": 1, }, }").unwrap();
    assert_eq!(values(&rules), [("a".into(), 1.0)]);
}

#[test]
fn a_file_that_cannot_be_read_as_meant_names_the_cause() {
    let no_mark = Vec::from_iter("[attributes]\na = 1\n".encode_utf16().flat_map(u16::to_le_bytes));
    let cases: [(&str, &[u8], &str); 8] = [
        ("r.toml", b"[attributes]\n\"st\xe4rke\" = 1", "UTF-8"),
        ("r.toml", &no_mark, "UTF-16"),
        ("r.toml", b"[attributes]\ra = 1\r", "CR"),
        ("r.toml", "attributes.a = “1”".as_bytes(), "curly quotes"),
        ("r.toml", "attributes.a =\u{a0}1".as_bytes(), "no-break"),
        ("r.toml", b"attributes.a = 0,5", "comma"),
        ("r.json", br#"{"attributes": {"a": 1, "a": 2}}"#, "twice"),
        ("r.yaml", b"attributes: {}", ".toml"),
    ];
    for (name, bytes, cause) in cases {
        let message = load(&[(name, bytes)]).unwrap_err().to_string();
        assert!(message.contains(cause), "no `{cause}` in: {message}");
    }
}

#[test]
fn includes_are_relative_and_a_file_reached_twice_counts_once() {
    let rules = load(&[
        ("game/rules.toml", br"include = ['items\swords.json', './common.toml']"),
        (
            "game/items/swords.json",
            br#"{"include": ["../common.toml"], "attributes": {"b": "a + 1"}}"#,
        ),
        (
            "game/items/../common.toml",
            b"attributes.a = 1\nmodifiers = [{ attribute = 'a', value = 1 }]",
        ),
    ]);
    assert_eq!(values(&rules.unwrap()), [("b".into(), 3.0), ("a".into(), 2.0)]);
}

#[test]
fn includes_that_clash_name_both_places() {
    let refusal = |first: &str, second: &str| {
        let first = format!("include = ['b.toml']\n{first}");
        load(&[("a.toml", first.as_bytes()), ("b.toml", second.as_bytes())])
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        refusal("attributes.x = 1", "attributes.x = 1"),
        "b.toml:1:12: the attribute `x` is defined twice; it is also defined at a.toml:2:12"
    );
    assert_eq!(
        refusal("version = 2", "version = 3"),
        "b.toml:1:11: `version` is `3` here, but `2` at a.toml:2:11"
    );
    assert!(refusal("", "include = ['a.toml']").ends_with("cycle: a.toml -> b.toml -> a.toml"));
    assert!(refusal("", "include = ['c.toml']").starts_with("b.toml:1:12: cannot read `c.toml`"));
}

#[test]
fn sections_of_other_systems_are_skipped_and_notes_are_kept() {
    let rules = crate::rules(
        "version = 7
        description = 'A game.'
        attributes.b.on_change = 'handler'
        statuses.poison = { anything = true }
        attributes.a = { description = 'The first.', meta = { icon = 'a.png' } }
        models.m = { formula = 'base', description = 'Plain.' }
        tables.t = { values = [1, '50%'], meta = {} }",
    );
    assert_eq!(rules.notes().description.as_deref(), Some("A game."));
    assert_eq!(Vec::from_iter(rules.change_handlers()), ["handler"]);
    let notes = rules.notes_of(NameKind::Attribute, "a").unwrap();
    assert_eq!((rules.version(), notes.description.as_deref()), (7, Some("The first.")));
    assert_eq!(
        notes.meta.as_ref().unwrap().get("icon").unwrap().deserialize::<&str>().unwrap(),
        "a.png"
    );
}
