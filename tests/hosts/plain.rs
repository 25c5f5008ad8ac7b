//! What does not depend on the host, or is the plain host's own.

use std::assert_matches;

use game_attributes::*;

use crate::Game;
use crate::suite::{combiner, flat, new_set, provider};

fn on_a_small_stack(work: impl FnOnce() + Send) {
    let thread = std::thread::Builder::new().stack_size(512 << 10);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap());
}

#[test]
fn a_clone_of_the_host_is_a_rollback() {
    let (mut game, [root, _, hero]) = Game::with_chain();
    let mut earlier = Game(game.0.clone());
    game.hooks(root).add(flat("aura", "strength", 1.0));
    game.0.write(hero, |hero| hero.set_base("strength", 20)).unwrap();
    assert_eq!([&mut earlier, &mut game].map(|it| it.get(hero, "attack").unwrap()), [20.0, 42.0]);
}

#[test]
fn a_write_with_no_listener_allocates_nothing() {
    let (Game(mut host), [.., hero]) = Game::with_chain();
    let mut write =
        |strength: i32| host.write(hero, |hero| hero.set_base("strength", strength)).unwrap();
    write(1);
    assert_eq!(allocation_counter::measure(|| (2..100).for_each(write)).count_total, 0);
}

#[test]
fn a_refused_write_undoes_its_links_on_every_owner() {
    let rules =
        Rules::from_toml("attributes.a = 1\nlinks.spouse = { inverse = 'spouse', unbound.a = 0 }")
            .unwrap();
    let mut host = PlainHost::new();
    let [a, b, c, d] =
        [(); 4].map(|()| host.spawn_with(HostedSet::from(AttributeSet::new(&rules))));
    let spouses = |host: &PlainHost| {
        [a, b, c, d]
            .map(|it| host.state::<HostedSet>(it).unwrap().unwrap().links().next().map(|it| it.1))
    };
    host.write(a, |a| a.link("spouse", b)).unwrap();
    host.write(c, |c| c.link("spouse", d)).unwrap();
    assert!(host.write(a, |a| a.link("spouse", c).and(a.set_base("nothing", 1))).is_err());
    assert_eq!(spouses(&host), [b, a, d, c].map(Some));
    host.write(a, |a| a.link("spouse", c)).unwrap();
    assert_eq!(spouses(&host), [Some(c), None, Some(a), None]);
}

#[test]
fn a_set_in_no_host_has_combiners_and_no_links() {
    let mut set = new_set();
    set.set_combiner("strength", combiner("c", |query, base, _| Ok(base + query.get("mana")?)))
        .unwrap();
    set.set_base("mana", 5).unwrap();
    assert_eq!((set.get("attack").unwrap(), set.base("attack").unwrap()), (30.0, 30.0));
    assert!(set.values().any(|it| it == ("attack", 30.0)));
    assert_matches!(set.set_combiner("mana", flat("p", "mana", 1.0)), Err(Error::NotACombiner(_)));
    assert_matches!(set.batch(|set| set.link("pet", Owner::from_bits(1))), Err(Error::NoHost));
}

#[test]
fn handles_outlive_a_definition_and_a_run_time_handle_is_never_misread() {
    let mut lucky = new_set();
    let rules = lucky.rules().clone();
    let (attack, before) = (rules.attribute("attack").unwrap(), lucky.snapshot());
    let [mut twin, mut other] = [(); 2].map(|()| AttributeSet::new(&rules));
    let luck = lucky.define("luck", 7).unwrap();
    assert_eq!(twin.define("luck", 7).unwrap(), luck);
    other.define("karma", 1).unwrap();
    for n in 0..70 {
        lucky.define(format!("more_{n}"), "attack + luck").unwrap();
    }
    lucky.set_base(luck, 8).unwrap();
    assert_eq!(
        [lucky.get(attack), lucky.get("more_69"), twin.get(luck)].map(Result::unwrap),
        [20.0, 28.0, 7.0]
    );

    let [of_luck, of_mana] =
        ["luck", "mana"].map(|it| Bundle::new(lucky.rules(), ModifierDef::new(it, 1)).unwrap());
    assert!(twin.attach(&of_luck).is_ok() && other.attach(&of_mana).is_ok());
    assert_matches!(other.attach(&of_luck), Err(Error::ForeignHandle));
    assert!(AttributeSet::new(lucky.rules()).get("luck").is_err());
    lucky.restore(&before, Registry::EMPTY).unwrap();
    assert!([lucky, other].iter().all(|set| matches!(set.get(luck), Err(Error::ForeignHandle))));
}

#[test]
fn a_restore_seeds_the_authored_rows_again_and_drops_nothing() {
    let [old, new] = ["a = 1, kept = 1", "a = 2, kept = 2, b = 3"]
        .map(|it| Rules::from_toml(&format!("attributes = {{ {it} }}")).unwrap());
    let mut set = AttributeSet::new(&old);
    set.set_base("kept", 1).unwrap();
    let mut patched = AttributeSet::from_snapshot(&new, &set.snapshot(), Registry::EMPTY).unwrap();
    assert_eq!(Vec::from_iter(patched.values()), [("a", 2.0), ("kept", 1.0), ("b", 3.0)]);
    patched.set_base("b", 4).unwrap();
    let error =
        AttributeSet::from_snapshot(&old, &patched.snapshot(), Registry::EMPTY).unwrap_err();
    assert!(error.to_string().contains("`b`"));
}

#[test]
fn a_read_can_carry_hundreds_of_labels() {
    let names = Vec::from_iter((0..300).map(|n| format!("label_{n}")));
    let rules = names.iter().fold(Rules::builder().attribute("damage", 0), |rules, name| {
        rules.label(name).modifier(ModifierDef::new("damage", 1).all_of([name]))
    });
    let set = AttributeSet::new(&rules.build().unwrap());
    let labels = set.rules().labels(&names[100..]).unwrap();
    assert_eq!(set.reader().labelled(&labels).get("damage").unwrap(), 200.0);
}

#[test]
fn long_chains_of_formulas_links_and_parents_need_no_stack() {
    on_a_small_stack(|| {
        let rules = (1..=20_000).fold(Rules::builder(), |it, n| {
            it.attribute(format!("a{n}"), format!("a{} + 1", n - 1))
        });
        let mut host = PlainHost::new();
        let deep = host.spawn_with(HostedSet::from(AttributeSet::new(
            &rules.attribute("a0", 0).build().unwrap(),
        )));
        let root = (0..20_000).fold(deep, |child, _| {
            let parent = host.spawn();
            host.set_parent(child, parent).map(|()| parent).unwrap()
        });
        host.hooks_mut(root).unwrap().add(flat("far", "a0", 5.0));
        assert_eq!(host.attributes(deep).unwrap().get("a20000").unwrap(), 20_005.0);
        let explanation = host.attributes(deep).unwrap().explain("a20000").unwrap();
        assert!(explanation.all().len() == 20_001 && explanation.to_string().len() < 5_000_000);
        host.despawn(root).unwrap();
        assert_eq!(host.owners().count(), 0);

        let rules =
            Rules::from_toml("attributes.n = 'ahead.n + 1'\nlinks.ahead.unbound.n = 0").unwrap();
        let line = Vec::from_iter(
            (0..10_000).map(|_| host.spawn_with(HostedSet::from(AttributeSet::new(&rules)))),
        );
        line.windows(2)
            .for_each(|pair| host.write(pair[0], |it| it.link("ahead", pair[1])).unwrap());
        assert_eq!(host.attributes(line[0]).unwrap().get("n").unwrap(), 10_000.0);
        host.write(line[9_999], |it| it.link("ahead", line[0])).unwrap();
        assert_eq!(host.attributes(line[0]).unwrap().get("n").unwrap(), 1.0);
        let explained =
            allocation_counter::measure(|| _ = host.attributes(line[0]).unwrap().explain("n"));
        assert!(explained.bytes_max < 100 << 20, "{explained:?}");
    });
}

#[test]
fn code_that_reads_without_end_is_refused_quickly() {
    let (mut game, [root, _, hero]) = Game::with_chain();
    game.hooks(root).add(provider("fresh reads", "strength", |query, _| {
        let read = || query.host().attributes(query.owner())?.get("attack");
        _ = (read(), read());
        Ok(())
    }));
    assert_matches!(game.get(hero, "attack"), Err(Error::TooDeep(64)));
    assert_eq!(game.get(hero, "mana").unwrap(), 1.0);
}

#[test]
fn bundles_that_double_at_each_include_are_refused() {
    let first = Rules::builder().attribute("a", 0).bundle("b0", ModifierDef::new("a", 1));
    let rules = (1..100).fold(first, |rules, n| {
        let last = format!("b{}", n - 1);
        rules.bundle(format!("b{n}"), BundleDef::new().include(&last).include(&last))
    });
    let problems = rules.build().unwrap_err();
    assert!(problems.len() == 1 && problems.to_string().contains("limit"), "{problems}");
}

#[test]
fn a_copied_or_replaced_set_does_not_make_a_second_partner() {
    let rules = "attributes = { a = 1, b = 'spouse.a' }\nlinks.spouse = { inverse = 'spouse', unbound.a = 0 }";
    let (rules, mut game) = (Rules::from_toml(rules).unwrap(), Game::default());
    let [a, b] = [(); 2].map(|()| game.spawn(Some(AttributeSet::new(&rules))));
    game.0.write(a, |a| a.link("spouse", b)).unwrap();
    let twin = game.0.spawn_with(game.0.state::<HostedSet>(a).unwrap().unwrap().clone());
    assert_eq!([a, b, twin].map(|it| game.get(it, "b").unwrap()), [1.0, 1.0, 0.0]);
    assert_eq!(game.0.attributes(twin).unwrap().faults("spouse.a").unwrap()[0].part, Part::Link);
    game.0.insert(a, HostedSet::from(AttributeSet::new(&rules))).unwrap();
    assert_eq!(game.get(b, "b").unwrap(), 0.0);

    let stranger = game.spawn(Some(new_set()));
    assert_matches!(game.0.write(b, |b| b.link("spouse", stranger)), Err(Error::Unpaired { .. }));
}

#[test]
fn a_remapped_link_survives_a_load_in_which_its_target_comes_later() {
    let (mut old, [.., hero]) = Game::with_chain();
    let pet = old.spawn(Some(new_set()));
    old.0.write(hero, |hero| hero.link("pet", pet)).unwrap();
    let mut snapshot = old.0.attributes(hero).unwrap().snapshot().unwrap();

    let mut new = Game::default();
    let (new_pet, new_hero) = (new.spawn(None), new.spawn(Some(new_set())));
    snapshot.remap(|owner| (owner == pet).then_some(new_pet));
    new.0.write(new_hero, |hero| hero.restore(&snapshot)).unwrap();
    new.0.insert(new_pet, HostedSet::from(new_set())).unwrap();
    assert_eq!(new.get(new_hero, "power").unwrap(), 10.0);
}

#[test]
fn a_bare_set_is_not_taken_for_none() {
    let (mut game, [.., hero]) = Game::with_chain();
    let child = game.0.spawn_with(new_set());
    game.set_parent(child, hero).unwrap();
    assert_matches!(game.get(child, "attack"), Err(Error::NotHosted(_)));
}

#[test]
fn sets_that_define_an_attribute_with_different_numbers_share_its_rules() {
    let mut sets = [(); 2].map({
        let set = new_set();
        move |()| set.clone()
    });
    let kept = [0, 1].map(|n| {
        allocation_counter::measure(|| _ = sets[n].define("luck", n as u32 + 5)).bytes_current
    });
    assert!(kept[1] * 5 < kept[0], "{kept:?}");
    assert_eq!(sets.map(|set| set.get("luck").unwrap()), [5.0, 6.0]);
}

#[test]
fn a_provider_that_fails_on_one_attribute_keeps_what_it_gave_another() {
    struct Halfway;
    impl ModifierProvider for Halfway {
        fn provide(&self, query: Query<'_>, modifiers: &mut Modifiers<'_>) -> Result<(), Failure> {
            modifiers.add("flat", 1);
            if query.name() == "attack" { Err("no".into()) } else { Ok(()) }
        }

        fn touches(&self, touches: &mut Touches<'_>) {
            ["strength", "attack", "not_here"].iter().for_each(|name| touches.add(name));
        }
    }
    let (mut game, [root, _, hero]) = Game::with_chain();
    game.hooks(root).add(Halfway.into_hook("halfway"));
    let log = crate::log::logged(|| {
        assert_eq!(["attack", "strength"].map(|it| game.get(hero, it).unwrap()), [22.0, 11.0])
    });
    assert!(
        matches!(&log[..], [miss, failure] if miss.contains("not_here") && failure.contains("failed")),
        "{log:?}"
    );
}

#[test]
fn a_command_that_panics_is_undone_and_the_others_run() {
    let clumsy = Hook::handler("level_up", |&BaseChange { owner, .. }, _, commands| {
        commands.push(move |host| {
            host.write(owner, |it| it.set_base("strength", 1).map(|()| panic!("oops")))
        });
        commands.push(move |host| host.write(owner, |hero| hero.set_base("level", 2)));
        Ok(())
    });
    let (mut game, [.., hero]) = Game::with_chain();
    game.registry().add(clumsy);
    game.0.write(hero, |hero| hero.set_base("xp", 1)).unwrap();
    assert_eq!(["strength", "level"].map(|it| game.get(hero, it).unwrap()), [10.0, 2.0]);
}
