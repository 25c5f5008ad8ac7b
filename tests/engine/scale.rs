//! Large rules, and rules past the limits.

use std::fmt::Write;
use std::path::Path;

use game_attributes::{AttributeSet, Error, Files, ModifierDef, Rules};

/// Runs `work` on a stack that any recursion over the rules would overflow.
fn on_a_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(512 << 10);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

/// Each attribute is written before the one that it reads.
fn chain(length: usize, step: &str) -> String {
    let mut text = String::from("[attributes]\n");
    (1..=length).rev().for_each(|n| {
        writeln!(text, "a{n} = '{}'", step.replace('#', &format!("a{}", n - 1))).unwrap()
    });
    text + "a0 = 0"
}

fn diamonds(count: usize) -> String {
    let mut text = String::from("[attributes]\na0 = 0\n");
    for n in 0..count {
        writeln!(text, "l{n} = 'a{n} / 2'\nr{n} = 'a{n} / 2 + 1'\na{} = 'l{n} + r{n}'", n + 1)
            .unwrap();
    }
    text
}

/// Loads rules in which `a{size}` is `a0 + size`, uses them, and gives all the bytes allocated.
fn exercise(text: &str, size: usize) -> f64 {
    let allocated = allocation_counter::measure(|| {
        let (mut set, last) = (AttributeSet::new(&crate::rules(text)), format!("a{size}"));
        assert_eq!(set.get(&last).unwrap(), size as f64);
        set.set_base("a0", 5).unwrap();
        assert_eq!(set.clone().get(&last).unwrap(), size as f64 + 5.0);
        let is_refused = matches!(set.attach(ModifierDef::new("a0", &last)), Err(Error::Cycle(_)));
        assert_eq!(is_refused, !text.contains("base_of"));
        assert_eq!(set.get(&last).unwrap(), size as f64 + 5.0);
    });
    allocated.bytes_total as f64
}

#[test]
fn a_chain_50_000_deep_takes_linear_memory_and_no_stack() {
    for step in ["# + 1", "base_of(#) + 1"] {
        let [small, large] =
            [5_000, 50_000].map(|size| on_a_small_stack(|| exercise(&chain(size, step), size)));
        assert!(
            large / small < 13.0,
            "ten times the rules took {} times the memory",
            large / small
        );
    }
}

#[test]
fn a_thousand_stacked_diamonds_take_linear_memory_and_no_stack() {
    let [small, large] =
        [100, 1_000].map(|size| on_a_small_stack(|| exercise(&diamonds(size), size)));
    assert!(large / small < 13.0, "ten times the rules took {} times the memory", large / small);
}

#[test]
fn an_owner_pays_for_what_it_changes_and_not_for_the_rules() {
    let rules = (0..10_000).fold(Rules::builder(), |rules, n| rules.attribute(format!("a{n}"), n));
    let rules = rules.build().unwrap();
    let mut sets = vec![AttributeSet::new(&rules)];
    let kept = allocation_counter::measure(|| {
        sets.push(AttributeSet::new(&rules));
        sets[1].set_base("a7", 1).unwrap();
    });
    assert!(kept.bytes_current < 5_000, "{kept:?}");

    let read_a_base =
        |set: &mut AttributeSet| _ = set.attach(ModifierDef::new("a1", "base_of(a7)")).unwrap();
    read_a_base(&mut sets[0]);
    let kept = allocation_counter::measure(|| read_a_base(&mut sets[1]));
    assert!(kept.bytes_current < 5_000, "{kept:?}");
    assert_eq!(sets[1].get("a1").unwrap(), 2.0);
}

#[test]
fn asking_for_a_base_or_for_faults_takes_no_room_by_the_size_of_the_rules() {
    let set = AttributeSet::new(&crate::rules(&chain(5_000, "# + 1")));
    // A new thread has no scratch space yet, so all that is used is counted.
    let used = on_a_small_stack(|| {
        allocation_counter::measure(|| {
            assert!(set.faults("a9").unwrap().is_empty());
            assert_eq!(set.base("a9").unwrap(), 9.0);
        })
    });
    assert!(used.bytes_total < 1_000, "{used:?}");
}

#[test]
fn an_archetype_shares_the_plan_of_what_it_leaves_alone() {
    let rules = (0..2_000).fold(Rules::builder(), |rules, n| rules.attribute(format!("a{n}"), n));
    let archetype = game_attributes::ArchetypeDef::new().modifier(ModifierDef::new("a1", 1));
    let rules = rules.archetype("k", archetype).build().unwrap();
    let first = allocation_counter::measure(|| _ = AttributeSet::new(&rules));
    let second = allocation_counter::measure(|| _ = AttributeSet::with_archetype(&rules, "k"));
    assert!(second.bytes_current * 10 < first.bytes_current, "{second:?} after {first:?}");
}

#[test]
fn a_long_formula_and_many_modifiers_need_no_stack() {
    on_a_small_stack(|| {
        let formula = vec!["a / 1"; 50_000].join(" + ");
        let mut set =
            AttributeSet::new(&crate::rules(&format!("attributes = {{ a = 1, b = '{formula}' }}")));
        let attached =
            Vec::from_iter((0..2_000).map(|n| set.attach(ModifierDef::new("b", n % 2)).unwrap()));
        assert_eq!(set.get("b").unwrap(), 51_000.0);
        attached.into_iter().for_each(|it| _ = set.detach(it).unwrap());
        assert_eq!(set.get("b").unwrap(), 50_000.0);
    });
}

#[test]
fn a_formula_may_nest_to_its_limit_and_no_further() {
    for (open, close) in [
        ("(", ")"),
        ("-", ""),
        ("not ", ""),
        ("a ^ ", ""),
        ("if(a, a or a and a < a + a * ", ", 0)"),
    ] {
        let load = |depth: usize| {
            let formula = format!("{}a{}", open.repeat(depth), close.repeat(depth));
            Rules::builder().attribute("a", 1).attribute("b", formula).build()
        };
        assert_eq!(AttributeSet::new(&load(100).unwrap()).get("b").unwrap(), 1.0);
        for depth in [101, 100_000] {
            assert!(load(depth).unwrap_err().to_string().contains("limit of 100"));
        }
    }
}

#[test]
fn files_past_a_limit_are_refused() {
    let refusal = |name: &str, read: &dyn Fn(&Path) -> Vec<u8>| {
        Rules::from_files(Files::default().file(name, |path| Ok(read(path))))
            .unwrap_err()
            .to_string()
    };
    assert!(refusal("r.toml", &|_| vec![b' '; (64 << 20) + 1]).contains("limit of 64 MiB"));
    assert!(
        refusal("r.toml", &|path| format!("include = ['x{}']", path.display()).into())
            .contains("limit of 32")
    );
    assert!(
        refusal("r.toml", &|_| format!("meta.a = {}", "[".repeat(100_000)).into())
            .contains("recurse")
    );
    let dotted =
        format!("meta = {}1{}", format!("{{{}a = ", "a.".repeat(77)).repeat(78), "}".repeat(78));
    assert!(
        on_a_small_stack(|| Rules::from_toml(&dotted))
            .unwrap_err()
            .to_string()
            .contains("limit of 100")
    );
    assert!(refusal("r.json", &|_| "[".repeat(100_000).into()).contains("nesting"));
    let lineage = (0..66).map(|n| format!("archetypes.k{}.extends = 'k{n}'\n", n + 1));
    let lineage = String::from_iter(lineage) + "archetypes.k0 = {}";
    assert!(refusal("r.toml", &|_| lineage.clone().into()).contains("limit of 64"));
}
