//! Rules that must not load, and what the author is told.

use game_attributes::{AttributeDef, BundleDef, ModifierDef, Rules};

/// Each is followed by the attributes `a = 1` and `b = "a"`.
const CASES: &[(&str, &str)] = &[
    ("atributes.x = 1", "1:1: unknown key `atributes`; did you mean `attributes`?"),
    ("attributes.x = { bsae = 1 }", "1:18: unknown key `bsae`; did you mean `base`?"),
    ("attributes.x = true", "write 1 for true"),
    ("attributes.x = inf", "the base of `x` is inf"),
    ("attributes.x = '1 / 0'", "the base of `x` is inf"),
    ("attributes.x = 'a + 1e999'", "not finite"),
    ("attributes.x = ''", "expected a number or a name"),
    ("attributes.x = '(a'", "expected an operator or `)`"),
    ("attributes.x = '1 < a < 3'", "cannot be chained"),
    ("attributes.x = 'a ** 2'", "write `^`"),
    ("attributes.x = 'pow(a, 2)'", "write `a ^ b`"),
    ("attributes.x = '2a'", "`*` multiplies"),
    ("archetypes.k.a = 5", "the keys here are `extends`, `base`"),
    ("attributes.x = 'a % 2'", "mod(a, b)"),
    ("attributes.x = 'A'", "did you mean `a`?"),
    ("attributes.x = 'clamp(a, 1)'", "clamp(x, low, high)"),
    ("attributes.x = 'clamp(a, 0,5, 1)'", "comma"),
    ("attributes.x = 'base + 1'", "only in a stacking model"),
    ("attributes.x = 'sum(flat)'", "only a stacking model"),
    ("attributes.x = 'base_of(a + 1)'", "name of an attribute"),
    ("attributes.x = 'x'", "cycle: x -> x"),
    ("attributes.x = 'base_of(x)'", "cycle: base_of(x) -> base_of(x)"),
    ("attributes.x = 'if(0, x, 1)'", "cycle: x -> x"),
    ("attributes.x = { max = 'x' }", "cycle: x -> x"),
    ("attributes.x = { round = 'dwon' }", "did you mean `down`?"),
    ("attributes.x = { stacking = 'standrad' }", "did you mean `standard`?"),
    ("attributes.x = { min = '1 + 1', max = 1 }", "above its max"),
    ("attributes.Base = 1", "reserved"),
    ("attributes.max-health = 1", "only letters, digits and `_`"),
    ("version = -1", "whole number"),
    ("modifiers = [{ attribute = 'a', value = 'b', when = 0 }]", "cycle: "),
    ("modifiers = [{ attribute = 'a', value = 'a / 10' }]", "read `base_of(a)`"),
    ("modifiers = [{ attribute = 'a' }]", "missing key `value`"),
    ("modifiers = [{ attribute = 'c', value = 1 }]", "unknown attribute `c`"),
    ("tables.t = []", "is empty"),
    ("tables.t = [1, nan]", "not a finite number"),
    ("tables.t = [[2, 0], [1, 0]]", "must rise in x"),
    ("tables.t = [[1, 0], 2]", "two numbers"),
    ("tables.t = [2, 1]\nattributes.x = 'position(t, a)'", "not a rising list"),
    ("models.standard = 'base'", "built in"),
    ("models.m = 'sum(flat + percent)'", "exactly one"),
    ("models.m = 'sum(2)'", "exactly one tag"),
    ("models.m = 'sum(flat * a)'", "is an attribute"),
    ("models.m = 'base + flat'", "through a reducer"),
    ("models.m = 'sum(sum(flat))'", "another reducer"),
    ("models.m = 'base * a'\nstacking = 'm'", "cycle: a -> a"),
    (
        "models.m = 'sum(more)'\nstacking = 'm'\nmodifiers = [{ attribute = 'a', value = 1 }]",
        "tag `flat` is not read",
    ),
    ("archetypes.k.extends = 'k'", "cycle: k -> k"),
    ("archetypes.k.extends = 'j'", "unknown archetype `j`"),
    ("archetypes.k.base.a = 'b'", "cycle in the archetype `k`: a -> b -> a"),
    ("archetypes.k.base.a = 'b'\narchetypes.j.extends = 'k'", "cycle in the archetype `k`"),
    ("links.l.unbound.c = 0", "unknown attribute `c`"),
    ("links.l.inverse = 'm'", "unknown link `m`"),
    ("links = { l.inverse = 'n', m.inverse = 'n', n = {} }", "one has another"),
    ("links.l.unbound.a = 0\nattributes.x = 'l.b'", "give `b` a value in `unbound` of `[links.l]`"),
    ("links.l.unbound.a = 0\nattributes.x = 'base_of(l.a)'", "values and not bases"),
    ("links.l.unbound.a = 'x'\nattributes.x = 'l.a'", "cycle"),
    ("links.l.unbound.a = 0\nattributes.'l.a' = 1", "cannot be the name"),
    ("modifiers = [{ attribute = 'a', value = 1, labels = ['fire'] }]", "list it in `labels`"),
    ("modifiers = [{ attribute = 'a', value = 1, capture = true }]", "only a bundle's"),
    ("bundles.s.include = ['s']", "cycle: s -> s"),
    ("bundles.s.include = ['t']", "unknown bundle `t`"),
    ("bundles = { s.include = [{ bundle = 't', params.p = 1 }], t = {} }", "unknown parameter `p`"),
    (
        "bundles = { s.include = [{ bundle = 't', params.p = 'a' }], t.params.p = 0 }",
        "not attributes",
    ),
    ("bundles.s.requires.c = 1", "unknown attribute `c`"),
    ("bundles.s.params.a = 1", "has the name of an attribute"),
    ("bundles.s.params.p = 'a'", "must be a finite number"),
    (
        "bundles.s = { params.plus = 1, modifiers = [{ attribute = 'a', value = 'pls' }] }",
        "did you mean `plus`?",
    ),
];

#[test]
fn each_mistake_is_one_problem_with_its_place_and_its_cause() {
    for (text, wanted) in CASES {
        let rules = Rules::from_toml(&format!("{text}\nattributes.a = 1\nattributes.b = 'a'"));
        let problems = rules.expect_err(text);
        assert!(problems.to_string().contains(wanted), "{text}\nlacks `{wanted}`:\n{problems}");
        assert_eq!(problems.len(), 1, "{text}\n{problems}");
        assert!(problems.iter().all(|problem| problem.span.is_some()), "{problems}");
    }
}

#[test]
fn problems_of_every_stage_are_reported_together() {
    let problems = Rules::from_toml(
        "[attributes]
        a = { mxa = 1 }
        b = '1 +'
        c = 'nope'
        d = 'e'
        e = 'd'",
    );
    let lines =
        problems.unwrap_err().iter().map(|it| it.span.as_ref().unwrap().line()).collect::<Vec<_>>();
    assert_eq!(lines, [2, 3, 4, 5]);
}

#[test]
fn rules_from_code_pass_the_same_validation_and_say_where() {
    let rules = Rules::builder()
        .attribute("speed", AttributeDef::new(f64::NAN))
        .bundle("boots", BundleDef::new().modifier(ModifierDef::new("sped", 1)));
    assert_eq!(
        rules.build().unwrap_err().to_string(),
        "the base of `speed` is NaN, which is not a finite number\n\
         unknown attribute `sped`, in the bundle `boots`; did you mean `speed`?"
    );
}

#[test]
fn what_is_legal_but_suspect_is_a_warning() {
    let rules = crate::rules(
        "attributes = { armor = 1, evasion = 1, off = { stacking = 'None' } }
        modifiers = [{ attribute = 'armor', value = 'max(off * 0,5, 1)' }]
        archetypes.monk.base.evasion = 'armor'
        bundles.bulwark.modifiers = [{ attribute = 'armor', value = 'evasion' }]
        bundles.dancer.modifiers = [{ attribute = 'evasion', value = 'armor' }]
        bundles.dud.modifiers = [{ attribute = 'off', tag = 'any', value = 1 }]",
    );
    let warnings = rules.warnings();
    assert_eq!(
        Vec::from_iter(warnings.iter().map(|warning| warning.message.as_str())),
        [
            "this multiplies by 0, and the comma starts another argument",
            "the bundles `bulwark` and `dancer` cannot be attached together: \
             they form the cycle armor -> evasion -> armor",
            "the bundle `bulwark` cannot be attached to the archetype `monk`: \
             it closes the cycle armor -> evasion -> armor",
            "modifiers of `off` are ignored: its stacking model is `none`",
        ]
    );
}

#[test]
fn a_bundle_that_cycles_alone_is_not_blamed_on_another() {
    let ring = |[x, y, z]: [&str; 3]| {
        let edges = [("x", x), ("y", y), ("z", z)]
            .map(|(attribute, input)| ModifierDef::new(attribute, input));
        edges.into_iter().fold(BundleDef::new(), BundleDef::modifier)
    };
    let rules =
        ["x", "y", "z"].into_iter().fold(Rules::builder(), |rules, name| rules.attribute(name, 1));
    let rules = rules.bundle("a", ring(["y", "z", "x"])).bundle("b", ring(["z", "x", "y"]));
    let warnings = rules.build().unwrap().warnings().to_string();
    assert!(warnings.lines().count() == 2 && !warnings.contains("together"), "{warnings}");
}
