//! Health with a game's own code.

use std::assert_matches;

use game_attributes::*;

use crate::log::logged;

const RULES: &str = r#"
    attributes = { might = 50, spirit = 20, resistance = 0.25, vigor = 1000 }
    archetypes.hero = { health = "hero", adapters = ["might", "spirit", "resistance", "vigor"] }

    [health]
    shields.energy = { max = 20, recharge = 1 }
    profiles.hero = { lifesteal = 0.5, reflect = 0.1, crit_chance = 0.5, shields = ["energy"] }

    [adapters]
    might = { seam = "attacker-damage", attribute = "might", conversion = "1 + value / 100", miss = "error" }
    spirit = { seam = "healing", attribute = "spirit", conversion = "1 + value / 100", miss = "error" }
    resistance = { seam = "affinity", attribute = "resistance", conversion = "1 - value", miss = "error" }
    vigor = { seam = "health-stats", stat = "max", attribute = "vigor", conversion = "value", miss = "error" }
"#;

fn duel() -> (PlainHost, [Owner; 2]) {
    let (rules, mut host) = (GameRules::from_toml(RULES).unwrap(), PlainHost::new());
    let owners = [(); 2].map(|()| rules.spawn(&mut host, "hero").unwrap());
    (host, owners)
}

fn lone(rules: impl IntoIterator<Item = DamageRule>) -> (PlainHost, Owner) {
    let mut host = PlainHost::new();
    let owner = host.spawn_with(Health::new(100));
    rules.into_iter().for_each(|rule| host.attach(owner, rule.into_hook("rule")).unwrap());
    (host, owner)
}

#[test]
fn hits_heals_and_time_allocate_nothing_once_warm() {
    let (mut host, [hero, foe]) = duel();
    let mut round = || {
        host.hit(foe, &Hit::new(30).by(hero)).unwrap();
        host.heal(foe, &Heal::new(50)).unwrap();
        host.advance(16).unwrap();
    };
    (0..3).for_each(|_| round());
    assert_eq!(allocation_counter::measure(|| (0..20).for_each(|_| round())).count_total, 0);
}

#[test]
fn a_preview_leaves_the_dice_and_a_seed_decides_the_crits() {
    let crits = |seed, previews| {
        let (mut host, [hero, foe]) = duel();
        host.timeline_mut().unwrap().dice = Dice::new(seed);
        let hit = Hit::new(1).by(hero);
        Vec::from_iter((0..32).map(|_| {
            (0..previews).for_each(|_| drop(host.preview_hit(foe, &hit).unwrap()));
            host.hit(foe, &hit).unwrap().is_critical
        }))
    };
    assert_eq!(crits(1, 0), crits(1, 3));
    assert_ne!(crits(1, 0), crits(2, 0));
}

#[test]
fn a_rule_runs_before_each_stage_and_only_for_its_side() {
    use Stage::*;
    let stages = [
        Guard, Teams, Attacker, Crit, Armor, Affinity, Rounding, Shields, Health, Lifesteal,
        Reflect, Death,
    ];
    let (mut host, seen) = (PlainHost::new(), Inbox::new());
    let [hero, foe] = [(); 2].map(|()| host.spawn_with(game_attributes::Health::new(10)));
    for stage in stages.into_iter().rev() {
        let note = |who| {
            let seen = seen.clone();
            move |_: &mut Blow<'_>| {
                seen.push((stage, who));
                Ok(())
            }
        };
        for (owner, who) in [(hero, "hero"), (foe, "foe")] {
            host.attach(owner, DamageRule::taking(stage, note(who)).into_hook("taking")).unwrap();
        }
        host.attach(hero, DamageRule::dealing(stage, note("dealer")).into_hook("dealing")).unwrap();
        host.registry_mut()
            .subscribers_mut()
            .add(DamageRule::taking(stage, note("all")).into_hook("all"));
    }
    host.hit(foe, &Hit::new(10).by(hero)).unwrap();
    let want =
        stages.into_iter().flat_map(|stage| ["all", "dealer", "foe"].map(|who| (stage, who)));
    assert_eq!(seen.take(), Vec::from_iter(want));
}

#[test]
fn a_rule_that_fails_is_undone_and_logged_once() {
    let (mut host, owner) = lone([
        DamageRule::taking(Stage::Armor, |it| it.set_amount(99.0).and_then(|()| it.spare(1))),
        DamageRule::taking(Stage::Armor, |it| it.set_amount(f64::NAN)),
        DamageRule::taking(Stage::Health, |it| it.set_amount(it.amount() / 4.0)),
    ]);
    let log = logged(|| {
        for _ in 0..2 {
            let receipt = host.hit(owner, &Hit::new(10)).unwrap();
            assert_eq!(receipt.to_string(), "10 -> 3 (`rule`)");
        }
    });
    let want = ["a rule of the stage `Armor` cannot spare the victim", "it gave NaN"];
    assert_eq!(log, want.map(|it| format!("the hook `rule` failed: {it}")));
}

#[test]
fn a_veto_can_be_used_up_by_a_handler() {
    #[derive(Clone)]
    struct Charms(u8);
    let (mut host, owner) = lone([DamageRule::taking(Stage::Death, |it| {
        let charms = it.host().state::<Charms>(it.victim())?;
        if charms.is_some_and(|it| it.0 > 0) { it.spare(30) } else { Ok(()) }
    })]);
    host.insert(owner, Charms(1)).unwrap();
    let use_up = Hook::handler("charm", move |event: &HealthEvent, _, commands| {
        if let HealthChange::Spared { .. } = event.change {
            commands.push(move |host| {
                host.state_mut::<Charms>(owner).map(|it| it.0 -= 1).ok_or("none")
            });
        }
        Ok(())
    });
    host.attach(owner, use_up).unwrap();
    let receipts = [(); 2].map(|()| host.hit(owner, &Hit::new(500)).unwrap());
    assert_eq!(receipts.map(|it| (it.lost, it.is_fatal)), [(70, false), (30, true)]);
}

#[test]
fn handlers_of_two_systems_that_answer_each_other_are_stopped() {
    let (mut host, [hero, _]) = duel();
    let subscribers = host.registry_mut().subscribers_mut();
    subscribers.add(Hook::handler("grow", move |_: &HealthEvent, _, commands| {
        commands.push(move |host| host.write(hero, |it| it.adjust_base("might", 1)));
        Ok(())
    }));
    subscribers.add(Hook::handler("mend", move |_: &BaseChange, _, commands| {
        commands.push(move |host| host.heal(hero, &Heal::new(1)));
        Ok(())
    }));
    let log = logged(|| _ = host.heal(hero, &Heal::new(1)).unwrap());
    assert_matches!(&log[..], [only] if only.contains("keep answering"));
    assert_eq!(host.attributes(hero).unwrap().get("might").unwrap(), 550.0);
}

#[test]
fn a_periodic_hit_carries_its_remainder() {
    let ((mut host, owner), mut hit) = (lone([]), Hit::new(0.75));
    (0..20).for_each(|_| hit.carry = host.hit(owner, &hit).unwrap().remainder);
    assert_eq!(host.health(owner).unwrap().current(), 85);
}

#[test]
fn an_adapter_finds_its_attribute_by_name_in_other_rules_and_logs_a_miss_once() {
    let (mut host, [hero, foe]) = duel();
    let hit = Hit::new(100).by(hero).crit(Crit::Never);
    let mut factor = |rules| {
        let set = AttributeSet::new(&Rules::from_toml(rules).unwrap());
        host.insert(hero, HostedSet::from(set)).unwrap();
        host.attacker_factor(foe, &hit).unwrap()
    };
    assert_eq!(factor("attributes = { a = 0, might = 100 }"), 2.0);
    let log = logged(|| (0..2).for_each(|_| assert_eq!(factor("attributes.a = 0"), 1.0)));
    assert_eq!(log, ["the hook `might` failed: there is no attribute `might`"]);
}

#[test]
fn a_hook_that_the_host_hides_state_from_fails_the_hit() {
    struct Blind;
    impl DamageAffinity for Blind {
        fn factor(&self, _: Site<'_>, _: &str, _: &Hit<'_>) -> Answer {
            Err(Error::from(ChainError::Hidden("Weather")).into())
        }
    }
    let (mut host, owner) = lone([]);
    host.attach(owner, Blind.into_hook("blind")).unwrap();
    assert_eq!(host.hit(owner, &Hit::new(5)), Err(ChainError::Hidden("Weather").into()));
    assert_eq!(host.health(owner).unwrap().current(), 100);
}

#[test]
fn a_snapshot_takes_a_patch_and_refuses_what_does_not_fit() {
    let rules =
        |keys| HealthRules::from_toml(&format!("health.profiles.it = {{ {keys} }}")).unwrap();
    let mut host = PlainHost::new();
    let owner = host.spawn_with(rules("armor = 5, pools.mana = {}").health("it").unwrap());
    host.set_stat(owner, Stat::Lifesteal, 0.5).unwrap();
    host.hit(owner, &Hit::new(40).true_damage()).unwrap();
    let snapshot = host.health(owner).unwrap().snapshot();

    let patched = rules("max = 200, armor = 9, pools = { mana = {}, rage.start = 3 }");
    host.insert(owner, Health::restore(&patched, &snapshot).unwrap()).unwrap();
    let it = host.health(owner).unwrap();
    assert_eq!((it.current(), it.max(), it.pool("rage").unwrap().current), (60, 200, 3));
    assert_eq!([Stat::Armor, Stat::Lifesteal].map(|stat| it.stat(stat).unwrap()), [9.0, 0.5]);

    assert!(Health::restore(&rules(""), &snapshot).unwrap_err().to_string().contains("`mana`"));
    let text =
        serde_json::to_string(&snapshot).unwrap().replace(r#""current":60"#, r#""current":600"#);
    let corrupt = Health::restore(&patched, &serde_json::from_str(&text).unwrap());
    assert_matches!(corrupt, Err(HealthError::Mismatch(_)));
}

#[test]
fn a_type_is_reflected_to_an_attacker_of_other_rules_as_its_first() {
    let rules = "health = { damage_types = ['fire'], profiles.it.reflect = 0.5 }";
    let (mut host, hero) = lone([]);
    let imp = host.spawn_with(HealthRules::from_toml(rules).unwrap().health("it").unwrap());
    let receipt = host.hit(imp, &Hit::of("fire", 20).by(hero)).unwrap();
    assert_eq!((receipt.lost, receipt.reflected.as_ref().map(|it| it.lost)), (20, Some(10)));
}

#[test]
fn wakings_do_not_pile_up() {
    let rules = "health.shields = { long.duration = 1000000, short.duration = 5 }";
    let mut host = PlainHost::new();
    let owner = host.spawn_with(HealthRules::from_toml(rules).unwrap().plain_health(1));
    host.add_shield(owner, "long", 1).unwrap();
    for _ in 0..1_000 {
        host.add_shield(owner, "short", 1).unwrap();
        host.advance(10).unwrap();
    }
    assert!(format!("{:?}", host.timeline()).len() < 8_000);
}

#[test]
fn a_hit_and_time_work_in_the_destructor_of_a_thread_local() {
    struct Farewell(std::sync::mpsc::Sender<u64>);

    impl Drop for Farewell {
        fn drop(&mut self) {
            self.0.send(play()).unwrap();
        }
    }

    fn play() -> u64 {
        let (mut host, owner) = lone([]);
        host.advance(1).unwrap();
        host.hit(owner, &Hit::new(7)).unwrap().lost
    }

    thread_local!(static LAST: std::cell::Cell<Option<Farewell>> = const { std::cell::Cell::new(None) });
    let (sender, lost) = std::sync::mpsc::channel();
    // It is made before ours, and so is destroyed after them.
    std::thread::spawn(|| (LAST.set(Some(Farewell(sender))), play())).join().unwrap();
    assert_eq!(lost.recv(), Ok(7));
}

#[test]
fn a_rule_can_change_one_type_of_damage_and_definitions_keep_their_notes() {
    let rules = HealthRules::from_toml(
        "health = { damage_types = ['cut', 'fire'], profiles.imp.description = 'Hot.', shields.ward = { max = 1, description = 'Thin.' } }",
    )
    .unwrap();
    let notes = [rules.profile_notes("imp"), rules.shield_notes("ward")];
    assert_eq!(notes.map(|it| it.unwrap().description.as_deref()), [Some("Hot."), Some("Thin.")]);

    let mut host = PlainHost::new();
    let imp = host.spawn_with(rules.health("imp").unwrap());
    let fireproof = DamageRule::taking(Stage::Armor, |blow| {
        blow.set_portions(|kind, amount| if kind == "fire" { 0.0 } else { amount })
    });
    host.attach(imp, fireproof.into_hook("fireproof")).unwrap();
    assert_eq!(host.hit(imp, &Hit::mixed(&[("cut", 3.0), ("fire", 40.0)])).unwrap().lost, 3);
}
