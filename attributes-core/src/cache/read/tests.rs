//! Tests of what is evaluated, which no public item can show.

use std::cell::RefCell;

use crate::node::NodeId;
use crate::{AttributeSet, ModifierDef, Rules};

thread_local! {
    pub(super) static COMPUTED: RefCell<Vec<NodeId>> = const { RefCell::new(Vec::new()) };
}

/// The nodes that reading `attributes` evaluates, in alphabetical order.
fn evaluated_by_reading(set: &AttributeSet, attributes: &[&str]) -> Vec<String> {
    COMPUTED.take();
    attributes.iter().for_each(|attribute| _ = set.get(attribute).unwrap());
    let vocabulary = &set.rules().0.vocabulary;
    let mut names: Vec<_> = COMPUTED.take().iter().map(|&node| vocabulary.spell(node)).collect();
    names.sort();
    names
}

const ALL: [&str; 6] = ["strength", "wisdom", "attack", "block", "threat", "mana"];

fn hero() -> AttributeSet {
    let rules = "[attributes]
        strength = 10
        wisdom = 5
        attack = 'strength * 2'
        block = 'strength / 2'
        threat = 'attack + block'
        mana = 'wisdom * 8'";
    AttributeSet::new(&Rules::from_toml(rules).unwrap())
}

#[test]
fn a_new_set_evaluates_nothing() {
    assert!(evaluated_by_reading(&hero(), &ALL).is_empty());
}

#[test]
fn an_unrelated_write_recomputes_nothing() {
    let mut hero = hero();
    hero.set_base("wisdom", 6).unwrap();
    hero.attach(ModifierDef::new("mana", "wisdom")).unwrap();
    assert!(evaluated_by_reading(&hero, &["strength", "attack", "block", "threat"]).is_empty());
    assert_eq!(evaluated_by_reading(&hero, &ALL), ["mana", "wisdom"]);
}

#[test]
fn a_read_evaluates_only_what_it_needs_and_each_node_once() {
    let mut hero = hero();
    hero.set_base("strength", 11).unwrap();
    assert_eq!(evaluated_by_reading(&hero, &["attack"]), ["attack", "strength"]);
    assert_eq!(evaluated_by_reading(&hero, &ALL), ["block", "threat"]);
    assert!(evaluated_by_reading(&hero, &ALL).is_empty());
}

#[test]
fn writing_the_same_base_recomputes_nothing() {
    let mut hero = hero();
    hero.set_base("strength", 10).unwrap();
    assert!(evaluated_by_reading(&hero, &ALL).is_empty());
}

#[test]
fn a_detached_modifier_leaves_no_dependency() {
    let mut hero = hero();
    let charm = hero.attach(ModifierDef::new("mana", "strength")).unwrap();
    hero.detach(charm).unwrap();
    evaluated_by_reading(&hero, &ALL);
    hero.set_base("strength", 11).unwrap();
    assert!(evaluated_by_reading(&hero, &["mana"]).is_empty());
}

#[test]
fn diamonds_across_pages_evaluate_each_node_once() {
    let mut rules = Rules::builder().attribute("top_0", 1);
    for n in 0..200 {
        rules = rules
            .attribute(format!("left_{n}"), format!("top_{n} / 4"))
            .attribute(format!("right_{n}"), format!("top_{n} * 3 / 4"))
            .attribute(format!("top_{}", n + 1), format!("left_{n} + right_{n}"));
    }
    let mut set = AttributeSet::new(&rules.build().unwrap());
    set.set_base("top_0", 2).unwrap();
    assert_eq!(evaluated_by_reading(&set, &["top_200"]).len(), 601);
}
