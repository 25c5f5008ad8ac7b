//! What holds in every host. Whoever includes this defines `Game` and `Morale`.

use std::assert_matches;
use std::sync::{Arc, Mutex};

use game_attributes::*;

use super::log::logged;
use super::{Game, Morale};

const RULES: &str = "
    labels = ['fire']
    tags = ['holy']
    links.pet.unbound.strength = 0
    [attributes]
    strength = 10
    attack = 'strength * 2'
    wisdom = { base = 7, max = 5 }
    mana = 1
    power = 'pet.strength'
    fixed = { base = 3, stacking = 'none' }
    xp = { on_change = 'level_up' }
    level = 1";

pub(crate) fn new_set() -> AttributeSet {
    AttributeSet::new(&Rules::from_toml(RULES).unwrap())
}

/// Code from a closure.
pub(crate) struct Code<F>(F);

impl<F> ModifierProvider for Code<F>
where
    F: Fn(Query<'_>, &mut Modifiers<'_>) -> Result<(), Failure> + Send + Sync + 'static,
{
    fn provide(&self, query: Query<'_>, modifiers: &mut Modifiers<'_>) -> Result<(), Failure> {
        self.0(query, modifiers)
    }
}

impl<F: Fn(Query<'_>, f64, Stack<'_>) -> Result<f64, Failure> + Send + Sync + 'static> Combiner
    for Code<F>
{
    fn combine(&self, query: Query<'_>, base: f64, modifiers: Stack<'_>) -> Result<f64, Failure> {
        self.0(query, base, modifiers)
    }
}

/// A provider that runs `provide` for `attribute` alone, and declares nothing.
pub(crate) fn provider(
    key: &str,
    attribute: &'static str,
    provide: impl Fn(Query<'_>, &mut Modifiers<'_>) -> Result<(), Failure> + Send + Sync + 'static,
) -> Hook {
    let code = move |query: Query<'_>, modifiers: &mut Modifiers<'_>| {
        if query.name() == attribute { provide(query, modifiers) } else { Ok(()) }
    };
    ModifierProvider::into_hook(Code(code), key)
}

pub(crate) fn flat(key: &str, attribute: &'static str, value: f64) -> Hook {
    provider(key, attribute, move |_, modifiers| {
        modifiers.add("flat", value);
        Ok(())
    })
}

pub(crate) fn morale_as_strength() -> Hook {
    provider("banner", "strength", |query, modifiers| {
        modifiers.add("flat", query.state::<Morale>(query.holder()).map_or(0.0, |morale| morale.0));
        Ok(())
    })
}

pub(crate) fn combiner(
    key: &str,
    combine: impl Fn(Query<'_>, f64, Stack<'_>) -> Result<f64, Failure> + Send + Sync + 'static,
) -> Hook {
    Combiner::into_hook(Code(combine), key)
}

impl Game {
    /// A root with nothing, its child with nothing, and a hero with a set below that.
    pub(crate) fn with_chain() -> (Self, [Owner; 3]) {
        let mut game = Self::default();
        let owners = [None, None, Some(new_set())].map(|set| game.spawn(set));
        owners.windows(2).for_each(|pair| game.set_parent(pair[1], pair[0]).unwrap());
        (game, owners)
    }

    pub(crate) fn get(&mut self, owner: Owner, attribute: &str) -> Result<f64, Error> {
        self.view(|host| host.attributes(owner)?.get(attribute))
    }

    fn value(&mut self, owner: Owner, attribute: &str) -> f64 {
        self.get(owner, attribute).unwrap()
    }

    fn explain(&mut self, owner: Owner, attribute: &str) -> Explanation {
        self.view(|host| host.attributes(owner)?.explain(attribute)).unwrap()
    }

    fn write<T>(
        &mut self,
        owner: Owner,
        writes: impl FnOnce(&mut Batch<'_>) -> Result<T, Error>,
    ) -> T {
        self.change(|host| host.write(owner, writes)).unwrap()
    }
}

#[test]
fn the_chain_runs_up_from_an_owner_and_refuses_a_loop() {
    let (mut game, [root, middle, hero]) = Game::with_chain();
    assert_eq!(game.set_parent(root, hero), Err(ChainError::Loop { child: root, parent: hero }));
    assert!(game.set_parent(hero, hero).is_err());
    game.deactivate(middle);
    [root, middle].into_iter().for_each(|owner| game.hooks(owner).add(flat("aura", "mana", 1.0)));
    game.view(|host| {
        assert!(
            host.hooks_up_from::<dyn ModifierProvider>(hero)
                .map(|it| it.unwrap().holder)
                .eq([middle, root])
        );
        assert_eq!(
            [hero, middle].map(|it| host.hooks_on::<dyn ModifierProvider>(it).count()),
            [0, 1]
        );
        assert_eq!(host.hooks_up_from::<dyn Combiner>(hero).count(), 0);
        assert!(host.lineage(hero).map(|(owner, _)| owner).eq([hero, middle, root]));
        assert_eq!([root, middle, hero].map(|owner| host.is_active(owner)), [true, false, false]);
        assert_matches!(host.attributes(root), Err(Error::NoSource(_)));
    });
}

#[test]
fn a_despawned_id_never_reaches_whoever_reuses_its_slot() {
    let (mut game, [_, middle, hero]) = Game::with_chain();
    let master = game.spawn(Some(new_set()));
    game.write(master, |master| master.link("pet", hero));
    assert_eq!(game.value(master, "power"), 10.0);
    game.despawn(middle);
    for _ in 0..300 {
        let newcomer = game.spawn(Some(new_set()));
        assert_matches!(game.get(hero, "strength"), Err(Error::Chain(ChainError::NoOwner(_))));
        assert!(game.change(|host| host.write(hero, |hero| hero.set_base("strength", 1))).is_err());
        assert_eq!(game.value(master, "power"), 0.0);
        game.despawn(newcomer);
    }
}

#[test]
fn a_provider_is_pulled_so_its_answer_needs_no_notice() {
    let (mut game, [root, _, hero]) = Game::with_chain();
    game.hooks(root).add(morale_as_strength());
    game.set_morale(root, 5.0);
    assert_eq!(game.value(hero, "attack"), 30.0);
    let mut watcher = game.view(|host| Watcher::new(host.attributes(hero)?, ["attack"])).unwrap();

    game.set_morale(root, 6.0);
    assert_eq!(game.value(hero, "attack"), 32.0);
    let changes = game.view(|host| watcher.poll(host.attributes(hero)?)).unwrap();
    assert_eq!((changes[0].before, changes[0].after), (Some(30.0), Some(32.0)));
}

#[test]
fn a_provider_is_told_the_owner_and_stops_only_when_it_is_off_or_gone() {
    let (mut game, [root, middle, hero]) = Game::with_chain();
    game.hooks(middle).add(provider("aura", "strength", move |query, modifiers| {
        assert_eq!((query.owner(), query.holder()), (hero, middle));
        modifiers.add("flat", 1);
        Ok(())
    }));
    game.deactivate(middle);
    game.deactivate(hero);
    assert_eq!(game.value(hero, "strength"), 11.0);
    game.hooks(middle).set_enabled("aura", false).unwrap();
    assert_eq!(game.value(hero, "strength"), 10.0);
    game.hooks(middle).set_enabled("aura", true).unwrap();
    game.set_parent(hero, root).unwrap();
    game.despawn(middle);
    assert_eq!(game.value(hero, "strength"), 10.0);
}

#[test]
fn a_failing_provider_loses_what_it_gave_and_is_logged_once_and_asked_again() {
    for panics in [true, false] {
        let (mut game, [root, middle, hero]) = Game::with_chain();
        game.hooks(hero).add(flat("first", "strength", 1.0));
        game.hooks(middle).add(provider("second", "strength", move |query, modifiers| {
            modifiers.add("flat", 100);
            match query.state::<Morale>(query.holder()) {
                Some(_) => Ok(()),
                None if panics => panic!("no morale"),
                None => Err("no morale".into()),
            }
        }));
        game.hooks(root).add(flat("third", "strength", 2.0));

        let log = logged(|| (0..3).for_each(|_| assert_eq!(game.value(hero, "attack"), 26.0)));
        assert!(
            matches!(&log[..], [one] if one.contains("`second`") && one.contains("no morale")),
            "{log:?}"
        );
        let explanation = game.explain(hero, "strength");
        let Explained { modifiers, faults, .. } = explanation.root();
        let verdicts = Vec::from_iter(modifiers.iter().map(|it| it.verdict));
        assert_eq!(verdicts, [Verdict::Counted, Verdict::ProviderFailed, Verdict::Counted]);
        assert_eq!(modifiers[1].origin, Origin::Provider { key: "second".into(), holder: middle });
        assert_eq!(faults[0].part, Part::Provider);

        game.set_morale(middle, 1.0);
        assert_eq!(game.value(hero, "strength"), 113.0);
    }
}

#[test]
fn a_provider_is_asked_once_and_only_about_what_it_declares() {
    struct Counting(Arc<Mutex<Vec<String>>>);
    impl ModifierProvider for Counting {
        fn provide(&self, query: Query<'_>, _: &mut Modifiers<'_>) -> Result<(), Failure> {
            self.0.lock().unwrap().push(query.name().into());
            Ok(())
        }

        fn touches(&self, touches: &mut Touches<'_>) {
            ["strength", "fixed", "strength"].iter().for_each(|name| touches.add(name));
        }
    }
    let ((mut game, [root, _, hero]), asked) = (Game::with_chain(), Arc::default());
    game.hooks(root).add(Counting(Arc::clone(&asked)).into_hook("counting"));
    let log = logged(|| {
        ["mana", "attack", "fixed", "fixed"].iter().for_each(|it| _ = game.value(hero, it))
    });
    assert_eq!(*asked.lock().unwrap(), ["strength"]);
    assert_eq!(log, ["modifiers of `fixed` are ignored: its stacking model is `none`"]);
}

#[test]
fn a_combiner_takes_the_place_of_the_model_until_it_is_removed() {
    let (mut game, [root, _, hero]) = Game::with_chain();
    game.hooks(root).add(flat("aura", "strength", 1.0));
    let holy = combiner("holy", |query, base, all| {
        Ok(base * all.tagged("holy").sum::<f64>()
            + all.iter().count() as f64
            + query.get("mana")?)
    });
    game.write(hero, |hero| {
        hero.attach(ModifierDef::new("strength", 3).tag("holy"))?;
        hero.set_combiner("strength", holy)
    });
    assert_eq!(game.value(hero, "attack"), 66.0);
    game.write(hero, |hero| hero.set_base("mana", 2));
    assert_eq!(
        (game.value(hero, "attack"), &*game.explain(hero, "strength").root().model),
        (68.0, "holy")
    );
    game.write(hero, |hero| hero.set_combiner("strength", None));
    assert_eq!(game.value(hero, "attack"), 22.0);
}

#[test]
fn a_failing_combiner_serves_the_bounded_base_and_is_reported_once() {
    let failures = [
        combiner("nan", |_, _, _| Ok(f64::NAN)),
        combiner("error", |_, _, _| Err("no".into())),
        combiner("panic", |_, _, _| panic!("no")),
    ];
    for failing in failures {
        let (mut game, [.., hero]) = Game::with_chain();
        game.write(hero, |hero| hero.attach(ModifierDef::new("wisdom", -5)));
        game.write(hero, |hero| hero.set_combiner("wisdom", failing));
        assert_eq!(
            logged(|| (0..3).for_each(|_| assert_eq!(game.value(hero, "wisdom"), 5.0))).len(),
            1
        );
        game.write(hero, |hero| hero.set_combiner("wisdom", combiner("huge", |_, _, _| Ok(1e9))));
        assert_eq!(game.value(hero, "wisdom"), 5.0);
        game.write(hero, |hero| hero.set_combiner("wisdom", None));
        assert_eq!(game.value(hero, "wisdom"), 2.0);
    }
}

#[test]
fn every_attribute_on_a_cycle_of_code_serves_its_base() {
    let (mut game, [root, _, hero]) = Game::with_chain();
    game.write(hero, |hero| hero.attach(ModifierDef::new("attack", 100)));
    game.write(hero, |hero| {
        hero.set_combiner("mana", combiner("loop", |query, _, _| Ok(query.get("attack")?)))
    });
    game.hooks(root).add(provider("back", "strength", |query, modifiers| {
        modifiers.add("flat", query.get("mana")?);
        Ok(())
    }));
    let log = logged(|| {
        for _ in 0..2 {
            assert_eq!(
                ["mana", "strength", "attack"].map(|it| game.value(hero, it)),
                [1.0, 10.0, 20.0]
            );
        }
    });
    assert_eq!(log.len(), 3);
    let Cause::Cycle(cycle) = game.explain(hero, "mana").root().faults[0].cause.clone() else {
        panic!()
    };
    assert_eq!(cycle.path(), ["mana", "attack", "strength"]);
    assert_eq!(game.explain(hero, "attack").root().modifiers[0].verdict, Verdict::BaseServed);
}

#[test]
fn a_games_own_storage_serves_readers_and_links() {
    struct Own(Rules);
    impl AttributeSource for Own {
        fn rules(&self) -> &Rules {
            &self.0
        }

        fn get(&self, query: Query<'_>) -> Option<f64> {
            query.state::<Morale>(query.holder()).map(|morale| morale.0)
        }
    }
    let (mut game, [root, middle, hero]) = Game::with_chain();
    game.hooks(root)
        .add(Own(Rules::builder().attribute("strength", 0).build().unwrap()).into_hook("own"));
    game.write(hero, |hero| hero.link("pet", middle));
    assert_matches!(game.get(middle, "strength"), Err(Error::Miss { .. }));
    assert_eq!(game.explain(hero, "power").all()[1].faults[0].part, Part::Link);

    game.set_morale(root, 4.0);
    assert_eq!(
        [(middle, "strength"), (hero, "strength"), (hero, "power")]
            .map(|(of, it)| game.value(of, it)),
        [4.0, 10.0, 4.0]
    );
    assert_matches!(game.get(middle, "attack"), Err(Error::Unknown { .. }));
    game.view(|host| {
        let of_the_set = host.attributes(hero).unwrap().rules().attribute("strength").unwrap();
        assert_matches!(
            host.attributes(middle).unwrap().get(of_the_set),
            Err(Error::ForeignHandle)
        );
    });
    let write = game.change(|host| host.write(middle, |it| it.set_base("strength", 1)));
    assert_matches!(write, Err(Error::NotASet(_)));
}

#[test]
fn handlers_hear_settled_changes_in_order_and_answer_with_commands() {
    let ((mut game, [.., hero]), heard) = (Game::with_chain(), Arc::new(Mutex::new(Vec::new())));
    let note = |who: &'static str| {
        let heard = heard.clone();
        move |change: &BaseChange, host: &dyn Host| {
            let attack = host.attributes(change.owner).unwrap().get("attack").unwrap();
            let BaseChange { name, before, after, .. } = change;
            heard
                .lock()
                .unwrap()
                .push(format!("{who}: {name} {before} to {after} at attack {attack}"));
        }
    };
    let (named, subscribed) = (note("named"), note("subscribed"));
    game.registry().subscribers_mut().add(Hook::handler(
        "failing",
        |change: &BaseChange, _, commands| {
            let owner = change.owner;
            commands.push(move |host| host.write(owner, |hero| hero.set_base("mana", 99)));
            Err("no".into())
        },
    ));
    game.registry().subscribers_mut().add(Hook::handler(
        "ui",
        move |change: &BaseChange, host, _| {
            subscribed(change, host);
            Ok(())
        },
    ));
    game.registry().add(Hook::handler("level_up", move |change: &BaseChange, host, commands| {
        named(change, host);
        let owner = change.owner;
        commands.push(move |host| host.write(owner, |hero| hero.adjust_base("level", 1)));
        Ok(())
    }));
    game.write(hero, |hero| {
        hero.set_base("xp", 1)?;
        hero.set_base("mana", 2)?;
        hero.set_base("strength", 11)?;
        hero.set_base("mana", 1)?;
        hero.set_base("xp", 5)
    });
    let wanted = [
        "named: xp 0 to 5 at attack 22",
        "subscribed: xp 0 to 5 at attack 22",
        "subscribed: strength 10 to 11 at attack 22",
        "subscribed: level 1 to 2 at attack 22",
    ];
    assert_eq!(*heard.lock().unwrap(), wanted);
}

#[test]
fn a_cascade_is_bounded_and_a_missing_handler_is_logged() {
    let (mut game, [.., hero]) = Game::with_chain();
    let log = logged(|| (1..3).for_each(|xp| game.write(hero, |hero| hero.set_base("xp", xp))));
    assert_eq!(log, ["`xp` names the handler `level_up`, which the registry lacks"]);

    game.registry().add(Hook::handler("level_up", |change: &BaseChange, _, commands| {
        let owner = change.owner;
        commands.push(move |host| host.write(owner, |hero| hero.adjust_base("xp", 1)));
        Ok(())
    }));
    assert_eq!(logged(|| game.write(hero, |hero| hero.set_base("xp", 0))).len(), 1);
    assert_eq!(game.value(hero, "xp"), 1_000.0);
}

#[test]
fn a_snapshot_holds_keys_and_the_registry_brings_the_code_back() {
    let (mut game, [.., hero]) = Game::with_chain();
    let pet = game.spawn(Some(new_set()));
    game.registry().add_configured::<dyn Combiner>("times", |config| {
        let factor: f64 = config.parse()?;
        Ok(Box::new(Code(move |_: Query<'_>, base: f64, _: Stack<'_>| Ok(base * factor))))
    });
    let triple = game.registry().make("times", "3").unwrap();
    game.write(hero, |hero| {
        hero.define("luck", 0.1 + 0.2)?;
        hero.attach(ModifierDef::new("mana", "luck * attack").captured())?;
        hero.link("pet", pet)?;
        hero.set_combiner("strength", triple)
    });
    let values = |game: &mut Game| {
        game.view(|host| format!("{:?}", host.attributes(hero).unwrap().values()))
    };
    let before = values(&mut game);
    let json = serde_json::to_string(&game.view(|host| host.attributes(hero)?.snapshot()).unwrap())
        .unwrap();

    game.write(hero, |hero| hero.restore(&new_set().snapshot()));
    assert_eq!(["attack", "power"].map(|it| game.value(hero, it)), [20.0, 0.0]);
    let unknown_key = serde_json::from_str(&json.replace("times", "gone")).unwrap();
    assert!(game.change(|host| host.write(hero, |hero| hero.restore(&unknown_key))).is_err());
    game.write(hero, |hero| hero.restore(&serde_json::from_str(&json).unwrap()));
    assert_eq!(values(&mut game), before);
    assert_eq!(["attack", "power"].map(|it| game.value(hero, it)), [60.0, 10.0]);
}

#[test]
fn no_read_allocates_after_warm_up_nested_ones_included() {
    let (mut game, [root, middle, hero]) = Game::with_chain();
    let pet = game.spawn(Some(new_set()));
    game.set_morale(root, 1.0);
    game.hooks(root).add(morale_as_strength());
    game.hooks(middle).add(provider("nested", "attack", move |query, modifiers| {
        modifiers.add("flat", query.get("mana")? + query.host().attributes(pet)?.get("mana")?);
        Ok(())
    }));
    game.write(pet, |pet| {
        pet.set_combiner("mana", combiner("c", |query, _, _| Ok(query.get("wisdom")?)))
    });
    game.write(hero, |hero| {
        hero.link("pet", pet)?;
        hero.attach(ModifierDef::new("attack", 1).all_of(["fire"]))?;
        hero.set_combiner("mana", combiner("c", |query, _, _| Ok(query.get("power")?)))
    });
    game.view(|host| {
        let fire = host.attributes(hero).unwrap().rules().labels(["fire"]).unwrap();
        let read = || {
            assert_eq!(host.attributes(hero).unwrap().labelled(&fire).get("attack").unwrap(), 38.0)
        };
        (0..3).for_each(|_| read());
        assert_eq!(allocation_counter::measure(read).count_total, 0);
    });
}
