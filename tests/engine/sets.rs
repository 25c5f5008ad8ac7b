//! Handles, batches and allocation.

use std::assert_matches;
use std::panic::{AssertUnwindSafe, catch_unwind};

use game_attributes::{AttributeSet, Bundle, Error, ModifierDef, Rules};

use crate::rules;

const SMALL: &str = "attributes = { strength = 10, attack = 'strength * 2' }
    bundles.sword = { params.plus = 0, modifiers = [{ attribute = 'attack', value = '5 + plus' }] }";

fn hero() -> AttributeSet {
    AttributeSet::new(&rules(SMALL))
}

#[test]
fn state_is_plain_values() {
    fn is_plain<T: Clone + Send + Sync + std::fmt::Debug + 'static>() {}
    is_plain::<(Rules, AttributeSet, Bundle, Error)>();

    let original = hero();
    let mut copy = original.clone();
    copy.set_base("strength", 1).unwrap();
    assert_eq!([original, copy].map(|set| set.get("attack").unwrap()), [20.0, 2.0]);
}

#[test]
fn an_unknown_attribute_is_a_miss_with_a_suggestion() {
    let error = hero().get("atack").unwrap_err();
    assert_eq!(error.to_string(), "unknown attribute `atack`; did you mean `attack`?");
}

#[test]
fn handles_of_other_rules_are_refused_even_if_the_text_is_the_same() {
    let (mut hero, other) = (hero(), rules(SMALL));
    let strength = other.attribute("strength").unwrap();
    assert_matches!(hero.get(strength), Err(Error::ForeignHandle));
    assert_matches!(hero.set_base(strength, 1), Err(Error::ForeignHandle));
    assert_matches!(hero.attach(other.bundle("sword").unwrap()), Err(Error::ForeignHandle));
}

#[test]
fn a_stale_attachment_never_reaches_what_took_its_place() {
    let mut hero = hero();
    let mut twin = AttributeSet::new(hero.rules());
    let first = hero.attach("sword").unwrap();
    twin.attach("sword").unwrap();
    assert_matches!(twin.detach(first), Err(Error::Stale));
    assert!(hero.clone().detach(first).is_ok());

    hero.detach(first).unwrap();
    let second = hero.attach_as("hand", "sword").unwrap();
    assert_matches!(hero.detach(first), Err(Error::Stale));
    hero.attach_as("hand", hero.rules().bundle("sword").unwrap().with("plus", 2).unwrap()).unwrap();
    assert!(!hero.is_attached(second));
    assert_eq!(Vec::from_iter(hero.attached("hand").unwrap().params()), [("plus", 2.0)]);
    assert_eq!(hero.get("attack").unwrap(), 27.0);
}

#[test]
fn a_number_that_is_not_finite_is_refused() {
    let mut hero = hero();
    hero.set_base("strength", f64::MAX).unwrap();
    assert_matches!(hero.adjust_base("strength", f64::MAX), Err(Error::NotFinite { .. }));
    assert_matches!(hero.set_base("strength", f64::NAN), Err(Error::NotFinite { .. }));
    let sword = hero.rules().bundle("sword").unwrap();
    assert_matches!(sword.with("plus", f64::INFINITY), Err(Error::NotFinite { .. }));
    assert_eq!(hero.base("strength").unwrap(), f64::MAX);
}

#[test]
fn a_refused_replacement_keeps_what_was_there() {
    let mut hero = hero();
    let sword = hero.attach_as("hand", "sword").unwrap();
    let Err(Error::Cycle(cycle)) = hero.attach_as("hand", ModifierDef::new("strength", "attack"))
    else {
        panic!("the cycle was not refused");
    };
    assert_eq!(cycle.path(), ["strength", "attack"]);
    assert!(hero.is_attached(sword));
    assert_eq!(hero.get("attack").unwrap(), 25.0);
}

#[test]
fn a_batch_that_panics_is_undone() {
    let mut hero = hero();
    let sword = hero.attach("sword").unwrap();
    let unwound = catch_unwind(AssertUnwindSafe(|| {
        hero.batch::<()>(|hero| {
            hero.set_base("strength", 1)?;
            hero.detach(sword)?;
            panic!("in the game's own code")
        })
    }));
    assert!(unwound.is_err() && hero.is_attached(sword));
    assert_eq!(hero.get("attack").unwrap(), 25.0);
}

#[test]
fn reads_and_writes_do_not_allocate_after_warm_up() {
    let rules = rules(include_str!("../../benches/sheet.toml"));
    let mut hero = AttributeSet::new(&rules);
    hero.attach("gear").unwrap();
    let buffs = [
        ModifierDef::new("strength", 4),
        ModifierDef::new("attack_power", "strength").when("level > 1"),
    ];
    let buffs = buffs.map(|buff| Bundle::new(&rules, buff).unwrap());
    let mut play = |strength: i32| {
        for buff in &buffs {
            hero.set_base("strength", strength).unwrap();
            let buff = hero.attach(buff).unwrap();
            let buffed = hero.values().map(|(_, value)| value).sum::<f64>();
            hero.detach(buff).unwrap();
            assert!(hero.values().map(|(_, value)| value).sum::<f64>() < buffed);
        }
    };
    play(21);
    assert_eq!(allocation_counter::measure(|| play(22)).count_total, 0);
}

#[test]
fn a_conversion_gives_the_bits_of_the_same_formula_in_the_rules() {
    let formulas = [
        "1 + value / 100",
        "100 / (100 + value)",
        "1 - value / (value * 3 + 7)",
        "value / 0.07",
        "value / value",
        "2 ^ value",
    ];
    for (formula, value) in
        formulas.iter().flat_map(|it| [0.7, -100.0, 0.0, 1e308, -3.3].map(|value| (it, value)))
    {
        let rules =
            Rules::builder().attribute("value", value).attribute("it", *formula).build().unwrap();
        let got = rules.conversion(*formula).unwrap().apply(value);
        let set = AttributeSet::new(&rules);
        let want = set.faults("it").unwrap().is_empty().then(|| set.get("it").unwrap().to_bits());
        assert_eq!(got.is_finite().then_some((got + 0.0).to_bits()), want, "{formula} at {value}");
    }
}

#[test]
fn a_modifier_made_in_code_can_ask_for_any_or_none_of_some_labels() {
    let rules = crate::rules("labels = ['fire', 'ice', 'holy']\nattributes.attack = 0");
    let mut set = AttributeSet::new(&rules);
    set.attach(ModifierDef::new("attack", 1).any_of(["fire", "ice"]).none_of(["holy"])).unwrap();
    let attack = |labels: &[&str]| {
        let labels = rules.labels(labels.iter().copied()).unwrap();
        set.reader().labelled(&labels).get("attack").unwrap()
    };
    assert_eq!([&[][..], &["ice"], &["ice", "holy"]].map(attack), [0.0, 1.0, 0.0]);
}

#[test]
fn modifiers_that_come_and_go_leave_nothing_behind() {
    let mut set = AttributeSet::new(&crate::rules("attributes = { might = 1, attack = 0 }"));
    let mut round = |first: u32| {
        let values = (first..first + 100).flat_map(|it| [format!("{it}"), format!("might + {it}")]);
        let all =
            Vec::from_iter(values.map(|it| set.attach(ModifierDef::new("attack", it)).unwrap()));
        all.into_iter().for_each(|it| _ = set.detach(it).unwrap());
    };
    round(0);
    let kept = allocation_counter::measure(|| (1..9).for_each(|it| round(it * 100))).bytes_current;
    assert!(kept < 1_000, "{kept}");
}
