//! The bundle of a status whose receiver has no set, through moves, saves and loads.

use game_attributes::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const OIL: &str = "attributes.edge = 0\narchetypes.it = {}
    statuses.oil = { duration = 10, modifiers = [{ attribute = 'edge', value = 1 }] }";

/// A wielder, and a sword with no set, whose oil would add 1 to the wielder's edge.
fn armed(rules: &GameRules) -> (PlainHost, [Owner; 2]) {
    let mut host = PlainHost::new();
    let owners = arm(&mut host, rules);
    (host, owners)
}

fn arm(host: &mut PlainHost, rules: &GameRules) -> [Owner; 2] {
    let [wielder, sword] = [(); 2].map(|()| rules.spawn(host, "it").unwrap());
    host.remove::<HostedSet>(sword).unwrap();
    host.set_parent(sword, wielder).unwrap();
    [wielder, sword]
}

fn edge_after(ticks: u64, host: &mut PlainHost, wielder: Owner) -> f64 {
    host.advance(ticks).unwrap();
    host.attributes(wielder).unwrap().get("edge").unwrap()
}

#[test]
fn loaded_copies_of_a_status_each_keep_a_bundle_of_their_own_on_one_set() {
    let rules = GameRules::from_toml(OIL).unwrap();
    let (mut host, [wielder, sword]) = armed(&rules);
    host.apply_status(sword, &Application::of("oil")).unwrap();
    let saver = Saver::new(&rules);
    let save = saver.save_owner(&host, sword).unwrap();
    let copy = |host: &mut PlainHost| {
        saver.load_among(host, save.clone(), [(wielder, wielder)]).unwrap().roots()[0]
    };

    // The first is put away and taken out again within one tick.
    host.despawn(sword).unwrap();
    let first = copy(&mut host);
    assert_eq!(edge_after(1, &mut host, wielder), 1.0);
    let [second, _] = [copy(&mut host), copy(&mut host)];
    assert_eq!(edge_after(0, &mut host, wielder), 3.0);

    let whole = saver.save(&host).unwrap();
    saver.restore(&mut host, whole).unwrap();
    host.despawn(second).unwrap();
    assert_eq!(edge_after(1, &mut host, wielder), 2.0);
    assert_eq!(edge_after(8, &mut host, wielder), 1.0, "that of {first} ends first");
    assert_eq!(edge_after(1, &mut host, wielder), 0.0);
}

#[test]
fn a_status_from_another_host_leaves_the_bundle_of_its_new_holder_alone() {
    let rules = GameRules::from_toml(OIL).unwrap();
    let ((mut home, [_, sword]), (mut away, [stranger, _])) = (armed(&rules), armed(&rules));
    home.apply_status(sword, &Application::of("oil")).unwrap();
    away.apply_status(stranger, &Application::of("oil")).unwrap();
    let saver = Saver::new(&rules);
    let save = saver.save_owner(&home, sword).unwrap();
    let sword = saver.load(&mut away, save).unwrap().roots()[0];
    away.set_parent(sword, stranger).unwrap();
    assert_eq!(edge_after(1, &mut away, stranger), 2.0);
    away.despawn(sword).unwrap();
    assert_eq!(edge_after(1, &mut away, stranger), 1.0);
}

#[test]
fn a_save_between_a_move_and_the_next_tick_moves_the_bundle_no_sooner() {
    let rules = GameRules::from_toml(OIL).unwrap();
    let (mut host, [wielder, sword]) = armed(&rules);
    let heir = rules.spawn(&mut host, "it").unwrap();
    host.apply_status(sword, &Application::of("oil")).unwrap();
    host.set_parent(sword, heir).unwrap();
    let saver = Saver::new(&rules);
    let (hash, save) = (saver.hash(&host).unwrap(), saver.save(&host).unwrap());
    saver.restore(&mut host, save).unwrap();
    assert_eq!(saver.hash(&host).unwrap(), hash);
    assert_eq!([wielder, heir].map(|it| edge_after(1, &mut host, it)), [0.0, 1.0]);
}

#[test]
fn a_loaded_copy_takes_the_place_of_a_despawned_one_at_once() {
    let rules = GameRules::from_toml(OIL).unwrap();
    let (mut host, [wielder, sword]) = armed(&rules);
    host.apply_status(sword, &Application::of("oil")).unwrap();
    let saver = Saver::new(&rules);
    let save = saver.save_owner(&host, sword).unwrap();
    host.despawn(sword).unwrap();
    saver.load_among(&mut host, save.clone(), [(wielder, wielder)]).unwrap();
    assert_eq!(host.attributes(wielder).unwrap().get("edge").unwrap(), 1.0);

    // Copies that no set serves are not limited.
    let loose = (0..600).map(|_| saver.load(&mut host, save.clone()).unwrap().roots()[0]).last();
    host.set_parent(loose.unwrap(), wielder).unwrap();
    assert_eq!(edge_after(1, &mut host, wielder), 2.0);
}

#[test]
fn a_migration_that_removes_a_status_takes_only_its_own_bundle() {
    const RAGE: &str = "attributes.temper = 10
        statuses.rage = { duration = 10, modifiers = [{ attribute = 'edge', value = 'temper', capture = true }] }";
    let rules = GameRules::from_toml(&format!("{OIL}\n{RAGE}")).unwrap();
    let ((mut home, [_, sword]), (mut away, [wielder, _])) = (armed(&rules), armed(&rules));
    home.apply_status(sword, &Application::of("oil")).unwrap();
    away.apply_status(wielder, &Application::of("rage")).unwrap();
    away.write(wielder, |it| it.set_base("temper", 50)).unwrap();
    let mut saver = Saver::new(&rules);
    let sword = saver.load(&mut away, saver.save_owner(&home, sword).unwrap()).unwrap().roots()[0];
    away.set_parent(sword, wielder).unwrap();
    assert_eq!(edge_after(1, &mut away, wielder), 11.0);

    let patched = format!(
        "version = 2\nattributes.edge = 0\narchetypes.it = {{}}\n{RAGE}
        migrations = [{{ version = 2, date = 2027-01-04, description = 'No oil.', steps = [{{ do = 'remove', status = 'oil' }}] }}]"
    );
    saver.reload(&mut away, &GameRules::from_toml(&patched).unwrap()).unwrap();
    assert_eq!(edge_after(1, &mut away, wielder), 10.0);
}

#[test]
fn an_owner_that_is_loaded_onto_its_saved_parent_is_not_its_own_parent() {
    let rules = GameRules::from_toml(OIL).unwrap();
    let (mut host, [wielder, sword]) = armed(&rules);
    let saver = Saver::new(&rules);
    let (save, ids) =
        (saver.save_owner(&host, sword).unwrap(), [(sword, wielder), (wielder, wielder)]);
    saver.load_onto(&mut host, save, ids, Scope::Addition).unwrap();
    assert_eq!(host.lineage(wielder).count(), 1);
}

/// What is done, and to which two owners or saves.
type Turn = (u8, usize, usize);

/// Two wielders and their swords, and the saves that have been made of any of them.
struct Armoury {
    host: PlainHost,
    saver: Saver,
    /// Each save, with its owners.
    saves: Vec<(Save, Vec<Owner>)>,
}

impl Armoury {
    fn play(&mut self, (what, a, b): Turn) {
        let Self { host, saver, saves } = self;
        let all = Vec::from_iter(host.owners());
        let (one, other) = (all[a % all.len()], all[b % all.len()]);
        let as_they_are = all.iter().map(|&it| (it, it));
        match (what, saves.get(b % saves.len().max(1)).cloned()) {
            (0 | 1, _) => {
                _ = host
                    .apply_status(one, &Application::of("oil").magnitude(b as f64 + 1.0))
                    .unwrap()
            }
            (2, _) => _ = host.set_parent(one, other),
            (3, _) => host.set_parent(one, None).unwrap(),
            (4, _) if !is_below(host, all[0], one) => host.despawn(one).unwrap(),
            (5 | 6, _) => {
                let owners = all.iter().copied().filter(|&it| is_below(host, it, one)).collect();
                saves.push((saver.save_owner(host, one).unwrap(), owners));
            }
            (7, Some((save, _))) => _ = saver.load_among(host, save, as_they_are).unwrap(),
            // Onto themselves, or onto others. Either may be refused.
            (8, Some((save, _))) => _ = saver.load_onto(host, save, as_they_are, Scope::Addition),
            (9, Some((save, owners))) => {
                let onto = owners.into_iter().zip(all.iter().copied().cycle().skip(a));
                _ = saver.load_onto(host, save, as_they_are.chain(onto), Scope::Addition);
            }
            (10, _) => _ = saver.restore(host, saver.save(host).unwrap()).unwrap(),
            (11, _) => self.step_and_check(),
            _ => {}
        }
    }

    fn step_and_check(&mut self) {
        self.host.advance(1).unwrap();
        let host = &self.host;
        let holder = |it| host.attributes(it).ok()?.owner();
        let oil = |it| host.statuses(it).unwrap().iter().map(|it| it.magnitude()).sum::<f64>();
        for wielder in host.owners().filter(|&it| holder(it) == Some(it)) {
            let served = host.owners().filter(|&it| holder(it) == Some(wielder));
            let edge = host.attributes(wielder).unwrap().get("edge").unwrap();
            assert_eq!(edge, served.map(oil).sum::<f64>(), "the edge of {wielder}");
        }
    }
}

fn is_below(host: &PlainHost, owner: Owner, top: Owner) -> bool {
    host.lineage(owner).any(|it| it.0 == top)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_set_has_the_bundles_of_the_statuses_that_it_serves(turns in vec((0..12u8, 0..12usize, 0..12usize), 1..40)) {
        let rules = GameRules::from_toml(&OIL.replace("value = 1", "value = 'magnitude'")).unwrap();
        let (mut host, _) = armed(&rules);
        arm(&mut host, &rules);
        let mut armoury = Armoury { host, saver: Saver::new(&rules), saves: Vec::new() };
        turns.into_iter().for_each(|turn| armoury.play(turn));
        armoury.step_and_check();
    }
}
