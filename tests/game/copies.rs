//! Migrating a copy of the rules that somebody has edited.

use std::path::Path;

use game_attributes::*;

fn migrations(steps: &str) -> Migrations {
    let text = format!(
        "[[migrations]]\nversion = 2\ndate = 2027-01-04\ndescription = 'Two.'\nsteps = [{steps}]"
    );
    Migrations::from_files(Files::from_toml(&text)).unwrap()
}

fn copy(text: &str) -> RulesCopy {
    RulesCopy::read("rules.toml", |_| Ok(text.into())).unwrap()
}

/// The text after the steps, without the version and the migration that it gains.
fn migrated(mut copy: RulesCopy, steps: &str) -> Result<String, String> {
    copy.migrate(&migrations(steps)).map_err(|it| it.to_string())?;
    let text = copy.changes().next().unwrap().1.text();
    Ok(text.split("\n[[migrations]]").next().unwrap().replace("version = 2\n", ""))
}

#[test]
fn every_name_of_two_whole_games_can_be_renamed_and_renamed_back() {
    for path in ["examples/emberfall/rules.toml", "tests/golden/format-1/rules.toml"] {
        let old = GameRules::load(path).unwrap();
        let names = GameRules::from_toml("").unwrap().missing_from(&old);
        assert!(names.len() > 25);
        let steps = |from: &str, to: &str| {
            let named = names
                .iter()
                .filter(|it| !it.name.starts_with("status-") && it.kind != NameKind::Pool);
            let named =
                named.map(|it| (it.kind.as_str().replace("stacking ", ""), it.name.as_str()));
            let inner = [
                ("pool", "oil"),
                ("pool", "mana"),
                ("shield", "ward"),
                ("shield", "afterglow"),
                ("currency", "gold"),
            ];
            let all = named.chain(inner.map(|it| (it.0.into(), it.1)));
            String::from_iter(all.map(|(kind, name)| {
                format!("{{ do = 'rename', {kind} = '{from}{name}', to = '{to}{name}' }},")
            }))
        };
        let text = format!(
            "migrations = [{{ version = 2, date = 2027-01-04, description = '', steps = [{}] }},
            {{ version = 3, date = 2027-01-05, description = '', steps = [{}] }}]",
            steps("", "new_"),
            steps("new_", "")
        );
        let mut there = RulesCopy::load(path).unwrap();
        there.migrate(&migrations(&steps("", "new_"))).unwrap();
        let new = there.rules().unwrap();
        assert_eq!(new.missing_from(&old), []);
        assert!(new.attributes.attributes().all(|it| it.0.starts_with("new_")));

        let mut back = RulesCopy::load(path).unwrap();
        back.migrate(&Migrations::from_files(Files::from_toml(&text)).unwrap()).unwrap();
        let [(before, after)] = Vec::from_iter(back.changes())[..] else {
            panic!("only the first file gains anything")
        };
        assert_eq!(
            after.text().replace("version = 3\n", "").split("\n[[migrations]]").next(),
            Some(before.text())
        );
    }
}

#[test]
fn a_rename_reaches_into_formulas_and_touches_nothing_that_only_looks_like_it() {
    let text = |name: &str| {
        format!(
            "# best is best
tables.best = [1, 2]
models.mine = 'base + highest(best, {name}) * {name}'
links.pet.unbound.{name} = 0
attributes.{name} = 3   # best
attributes.bestiary = {{ base = \"\"\"
  best[{name}] + position(best, pet.{name})
  + max({name},1)\"\"\", description = 'best' }}
bundles.best.modifiers = [{{ attribute = '{name}', tag = 'best', value = 'base_of({name})' }}]
[archetypes.best.base]
\"pet.{name}\" = '{name}'
"
        )
    };
    let step = "{ do = 'rename', attribute = 'best', to = 'top' }";
    assert_eq!(migrated(copy(&text("best")), step), Ok(text("top")));
}

#[test]
fn each_step_changes_what_it_must_and_no_more() {
    let before = "[attributes]
xp = 15 # Mine.
zeal = 0
rate = { max = 9 }

[archetypes.elder]
base = { xp = '2 * rate' }

[bundles.charm]
params = { plus = 1 }
modifiers = [
  { attribute = 'zeal', value = 1 }, # Stock.
  { attribute = 'xp', value = 'plus' }
]

[bundles.set]
include = [{ bundle = 'charm', params = { plus = 2 } }]

[statuses]
poison = { duration = 5000 }
";
    let after = "labels = [\"fire\"]
[attributes]
xp = { base = 150, min = 0 } # Mine.
rate = { max = 9, base = 1 }
luck = { base = 5 }

[archetypes.elder]
base = { xp = \"(2 * rate) * 10\" }

[bundles.charm]
params = { tier = 2 }
modifiers = [
  # Stock.
  { attribute = 'xp', value = \"tier / 4\" },
  { attribute = \"luck\", value = 2 }
]

[bundles.set]
include = [{ bundle = 'charm', params = { tier = 3 } }]

[statuses]
poison = { duration = 4000, period = 10 }

[crafting.items.ore]
stack = 5
";
    let steps = "
        { do = 'add', attribute = 'luck', definition = { base = 5 } },
        { do = 'add', modifier = 'luck', bundle = 'charm', definition = { value = 2 } },
        { do = 'add', item = 'ore', definition = { stack = 5 } },
        { do = 'add', label = 'fire' },
        { do = 'change', status = 'poison', key = 'duration', was = 5000.0, to = 4000 },
        { do = 'change', status = 'poison', key = 'period', to = 10 },
        { do = 'remove', modifier = 'zeal', bundle = 'charm', was = { value = 1, attribute = 'zeal' } },
        { do = 'remove', attribute = 'zeal', was = 0 },
        { do = 'transform', attribute = 'xp', formula = 'value * 10' },
        { do = 'transform', attribute = 'rate', formula = 'value + 1' },
        { do = 'change', attribute = 'xp', key = 'min', to = 0 },
        { do = 'transform', modifier = 'xp', formula = 'value / 4' },
        { do = 'transform', param = 'plus', bundle = 'charm', formula = 'value + 1' },
        { do = 'rename', param = 'plus', bundle = 'charm', to = 'tier' },";
    assert_eq!(migrated(copy(before), steps), Ok(after.into()));
}

#[test]
fn a_clash_is_reported_and_never_overwritten() {
    let text = "[attributes]\nmine = 7\nother = 'mine'\nlast = 1\n";
    let rename = "{ do = 'rename', attribute = 'last', to = 'end' }";
    for (step, words, can_be_passed_over) in [
        (
            "do = 'change', attribute = 'mine', was = 1, to = 2",
            "rules.toml:2:8: the attribute `mine` is to be changed, and has been edited",
            true,
        ),
        (
            "do = 'transform', attribute = 'mine', was = 1, formula = 'value * 2'",
            "has been edited",
            true,
        ),
        ("do = 'add', attribute = 'mine', definition = 1", "is defined already", true),
        ("do = 'remove', attribute = 'other', was = 0", "has been edited", true),
        ("do = 'remove', attribute = 'other'", "does not say what it `was`", true),
        ("do = 'change', bundle = 'gone', key = 'params', to = {}", "is not there", true),
        ("do = 'rename', attribute = 'other', to = 'mine'", "which is taken", false),
        ("do = 'remove', attribute = 'mine', was = 7", "unknown attribute `mine`", false),
        ("do = 'code', rules = 'mend'", "only the game has it", false),
    ] {
        let (steps, mut refused) = (format!("{{ {step} }}, {rename}"), copy(text));
        let problems = refused.migrate(&migrations(&steps)).unwrap_err().to_string();
        assert!(problems.contains(words) && refused.changes().count() == 0, "{problems}");
        let kept = migrated(copy(text).keeping_edits(), &steps).ok();
        assert_eq!(kept, can_be_passed_over.then(|| text.replace("last", "end")));
    }
}

#[test]
fn code_can_edit_the_files() {
    let copy = copy("attributes.a = 1\n").migration("double", |files| {
        Ok(files[0].set(&["attributes", "a"], &NodeValue::Integer(2).into())?)
    });
    assert_eq!(
        migrated(copy, "{ do = 'code', rules = 'double' }"),
        Ok("attributes.a = 2\n".into())
    );
}

#[test]
fn files_keep_their_format_and_encoding_and_are_not_written_over_a_newer_edit() {
    let folder = tempfile::tempdir().unwrap();
    let [root, part] = ["rules.json", "part.toml"].map(|it| folder.path().join(it));
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let read = |path: &Path| std::fs::read(path).unwrap();
    std::fs::write(
        &root,
        "{\r\n\t\"include\": [\"part.toml\"], // Mine.\r\n\t\"attributes\": { \"b\": \"a\" }\r\n}",
    )
    .unwrap();
    std::fs::write(&part, utf16("\u{feff}attributes.a = 1 # é")).unwrap();
    let (migrations, before) =
        (migrations("{ do = 'rename', attribute = 'a', to = 'c' }"), read(&root));
    let [mut first, mut second] = [(); 2].map(|()| RulesCopy::load(&root).unwrap());
    [&mut first, &mut second].into_iter().for_each(|it| _ = it.migrate(&migrations).unwrap());
    assert_eq!(read(&root), before);
    first.write().unwrap();
    assert_eq!(read(&part), utf16("\u{feff}attributes.c = 1 # é"));
    assert!(read(&root).starts_with(b"{\r\n\t\"include\": [\"part.toml\"], // Mine.\r\n\t\"attributes\": { \"b\": \"c\" },\r\n\t\"version\": 2,\r\n"));
    assert_eq!(GameRules::load(&root).unwrap().migrations.since(1).count(), 1);
    assert!(second.write().unwrap_err().to_string().contains("has changed since it was read"));
    let mut again = RulesCopy::load(&root).unwrap();
    assert!(again.migrate(&migrations).is_ok() && again.changes().count() == 0);
}

#[test]
fn another_spelling_is_no_edit_and_one_modifier_of_two_can_go() {
    let text = "attributes = { a = { base = 'b*2' }, b = '10%' }\nstatuses.x.duration = 5
modifiers = [{ attribute = 'b', value = 1, tag = 'flat' }, { attribute = 'b', value = 2 }]\n";
    let steps = "{ do = 'remove', attribute = 'a', was = 'b * 2' },
        { do = 'remove', modifier = 'b', was = { attribute = 'b', value = 1 } },
        { do = 'transform', attribute = 'b', formula = 'value * 3' },
        { do = 'transform', status = 'x', key = 'duration', formula = 'value * 1.5' }";
    let after = "attributes = { b = 0.3 }\nstatuses.x.duration = 8\nmodifiers = [{ attribute = 'b', value = 2 }]\n";
    assert_eq!(migrated(copy(text), steps), Ok(after.into()));
}

#[test]
fn what_an_owner_has_kept_stays_in_saves_too() {
    let (text, mut host) = ("attributes.a = 5\narchetypes.it = {}", PlainHost::new());
    let old = GameRules::from_toml(text).unwrap();
    let hero = old.spawn(&mut host, "it").unwrap();
    host.write(hero, |it| it.set_base("a", 77)).unwrap();
    let mut copy = copy(text).keeping_edits();
    assert_eq!(
        copy.migrate(&migrations("{ do = 'remove', attribute = 'a', was = 1 }")).unwrap().len(),
        1
    );
    Saver::new(&old).reload(&mut host, &copy.rules().unwrap()).unwrap();
    assert_eq!(host.attributes(hero).unwrap().get("a").unwrap(), 77.0);
}
