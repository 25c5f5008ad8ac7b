//! Saves and reloads, where a scenario cannot go: bytes, files, handles, and a game's own code and state.

use std::assert_matches;
use std::collections::BTreeMap;

use game_attributes::*;
use serde::{Deserialize, Serialize};

use crate::fight::{Fight, Grudge, numbers};

const GOLDEN: [&[u8]; 2] =
    [include_bytes!("../golden/format-1/save.bin"), include_bytes!("../golden/format-1/save.json")];

fn played(turns: usize) -> Fight {
    let mut fight = Fight::new(1);
    numbers(2).take(turns).for_each(|it| fight.act(it));
    fight
}

fn rules(text: &str) -> GameRules {
    GameRules::from_toml(text).unwrap()
}

fn refusal<T: std::fmt::Debug>(result: Result<T, SaveError>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn the_golden_saves_open_whole() {
    for bytes in GOLDEN {
        let mut fight = Fight::empty();
        fight.saver.restore(&mut fight.host, Save::from_bytes(bytes).unwrap()).unwrap();
        // Nothing is lost on the way in, since all comes out again.
        let again = fight.saver.save(&fight.host).unwrap();
        assert_eq!(again.to_bytes(), GOLDEN[0]);
        assert_eq!(again.to_json(), str::from_utf8(GOLDEN[1]).unwrap().replace("\r\n", "\n"));
    }
}

#[test]
fn every_cut_and_every_flipped_bit_of_a_binary_save_is_refused() {
    for place in 0..GOLDEN[0].len() {
        assert_matches!(Save::from_bytes(&GOLDEN[0][..place]), Err(SaveError::Damaged(_)));
        let mut bytes = GOLDEN[0].to_vec();
        bytes[place] ^= 1 << (place % 8);
        assert_matches!(Save::from_bytes(&bytes), Err(SaveError::Damaged(_) | SaveError::NotASave));
    }
}

#[test]
fn a_json_save_that_is_cut_changed_newer_or_no_save_is_refused() {
    let json = played(100).saver.save(&played(0).host).map(drop);
    assert!(refusal(json).contains("follows other rules"));
    let json = str::from_utf8(GOLDEN[1]).unwrap();
    let read = |text: &str| Save::from_bytes(text.as_bytes());
    assert!(refusal(read(&json[..json.len() / 2])).contains("damaged: EOF"));
    assert!(
        refusal(read(&json.replacen("\"format\": 1", "\"format\": 2", 1))).contains("format 2")
    );
    assert!(
        refusal(read(&json.replacen("\"health\",", "\"weather\",", 1)))
            .contains("built without: weather")
    );
    ["[1]", "{\"a\": 1}", "version = 1"]
        .into_iter()
        .for_each(|it| assert!(refusal(read(it)).contains("not a save")));
    let edited = json.replacen("\"gold\": ", "\"gold\": 9", 1);
    assert!(refusal(read(&edited)).contains("checksum"));
    read(&String::from_iter(edited.lines().filter(|it| !it.contains("\"checksum\"")))).unwrap();
    let utf16 = Vec::from_iter(format!("\u{feff}{json}").encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(Save::from_bytes(&utf16).unwrap().to_bytes(), GOLDEN[0]);
}

#[test]
fn a_save_with_any_number_changed_loads_or_changes_nothing() {
    let lines = Vec::from_iter(
        str::from_utf8(GOLDEN[1]).unwrap().lines().filter(|it| !it.contains("checksum")),
    );
    let (mut fight, mut refused) = (played(20), 0);
    let (checkpoint, hash) = (fight.host.checkpoint(), fight.hash());
    for (place, number) in
        (0..lines.len()).zip(["0", "1", "18446744073709551615", "4294967297"].iter().cycle())
    {
        let head = lines[place]
            .trim_end_matches(',')
            .trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        if !head.ends_with(' ') {
            continue;
        }
        let line = format!("{head}{number}{}", if lines[place].ends_with(',') { "," } else { "" });
        let text = [&lines[..place], &[&line], &lines[place + 1..]].concat().concat();
        let load = if place % 3 == 0 { Saver::load } else { Saver::restore };
        match Save::from_bytes(text.as_bytes())
            .and_then(|save| load(&fight.saver, &mut fight.host, save))
        {
            Ok(_) => _ = fight.host.advance(30),
            Err(_) => (assert_eq!(fight.hash(), hash), refused += 1).1,
        }
        fight.host.rewind(&checkpoint);
    }
    assert!(refused > 10);
}

#[test]
fn numbers_come_back_to_the_bit() {
    let rules = rules("attributes.x = 0\narchetypes.it = {}");
    let (saver, mut host) = (Saver::new(&rules), PlainHost::new());
    let odd =
        numbers(1).zip(numbers(2)).map(|(a, b)| f64::from_bits(u64::from(a) << 39 | u64::from(b)));
    let all =
        Vec::from_iter(odd.filter(|it| it.is_finite()).take(500).chain([f64::MAX, 5e-324, -0.1]));
    for &number in &all {
        let owner = rules.spawn(&mut host, "it").unwrap();
        host.write(owner, |it| it.set_base("x", number)).unwrap();
    }
    let save = saver.save(&host).unwrap();
    for bytes in [save.to_bytes(), save.to_json().into_bytes()] {
        saver.restore(&mut host, Save::from_bytes(&bytes).unwrap()).unwrap();
        assert_eq!(
            Vec::from_iter(host.owners().map(|it| host.attributes(it).unwrap().get("x").unwrap())),
            all
        );
    }
}

#[test]
fn a_file_is_replaced_whole_and_a_failed_write_leaves_it() {
    let (folder, save) = (tempfile::tempdir().unwrap(), Save::from_bytes(GOLDEN[0]).unwrap());
    for name in ["a.sav", "a.JSON"] {
        let path = folder.path().join(name);
        std::fs::write(&path, "old").unwrap();
        let mut old = std::fs::File::open(&path).unwrap();
        save.write(&path).unwrap();
        assert_eq!(std::io::read_to_string(&mut old).unwrap(), "old");
        assert_eq!(Save::read(&path).unwrap().to_bytes(), GOLDEN[0]);
        assert_eq!(std::fs::read(&path).unwrap()[0] == b'{', name == "a.JSON");
    }
    assert!(refusal(save.write(folder.path().join("no/a.sav"))).contains("a.sav"));
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn owners_that_join_another_host_get_new_ids_in_all_that_names_them() {
    let (mut first, mut second) = (Fight::new(1), played(200));
    let [hero, friend, stranger] = [1, 2, 3].map(Owner::from_bits);
    let host = &mut first.host;
    let bell = host.timeline_mut().unwrap().schedule(9, Phase(200), hero, 0).unwrap();
    host.insert(hero, Grudge { against: Some(friend), bell: Some(bell) }).unwrap();
    host.write(hero, |it| it.link("ally", friend)).unwrap();
    host.apply_status(hero, &Application::of("poison").by(friend)).unwrap();
    host.apply_status(friend, &Application::of("stun").by(stranger)).unwrap();
    first.advance(4);
    let save = first.saver.save_owners(&first.host, [hero, friend]).unwrap();

    let dice = second.host.timeline().unwrap().dice;
    let loaded = second.saver.load(&mut second.host, save.clone()).unwrap();
    let (&[hero, friend], host) = (loaded.roots().first_chunk().unwrap(), &mut second.host);
    let source = |host: &PlainHost, owner, name| {
        host.statuses(owner).unwrap().get(name).unwrap().unwrap().source()
    };
    assert_eq!((source(host, hero, "poison"), source(host, friend, "stun")), (Some(friend), None));
    assert_eq!(host.statuses(hero).unwrap().get("poison").unwrap().unwrap().remaining(), Some(46));
    assert!(host.state::<HostedSet>(hero).unwrap().unwrap().links().eq([("ally", friend)]));
    let Grudge { against, bell } = host.state::<Grudge>(hero).unwrap().unwrap().clone();
    let timeline = host.timeline_mut().unwrap();
    assert_eq!(
        (against, timeline.dice, bell.unwrap().due_at().0),
        (Some(friend), dice, timeline.now().0 + 5)
    );
    assert!(timeline.cancel(bell.unwrap()));

    let loaded = second.saver.load_among(host, save, [(stranger, hero)]).unwrap();
    assert_eq!(source(host, loaded.roots()[1], "stun"), Some(hero));
}

#[test]
fn code_and_state_that_the_program_lacks_are_listed_together() {
    let (fight, mut host) = (Fight::empty(), PlainHost::new());
    let saver = Saver::new(fight.saver.rules());
    let Err(SaveError::Missing(all)) =
        saver.restore(&mut host, Save::from_bytes(GOLDEN[0]).unwrap())
    else {
        panic!()
    };
    assert_eq!(Vec::from_iter(all.iter().map(|it| &it.name)), ["blessing", "highest", "grudge"]);
    assert_eq!(host.owners().count(), 0);
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Sack(BTreeMap<String, u64>, f64);

impl SavedState for Sack {
    const KEY: &str = "sack";
}

impl Inventory for Sack {
    fn count(&self, item: &str) -> u64 {
        self.0.get(item).copied().unwrap_or(0)
    }

    fn insert(&mut self, item: &str, count: u64) -> u64 {
        *self.0.entry(item.into()).or_default() += count;
        count
    }

    fn remove(&mut self, item: &str, count: u64) -> bool {
        self.count(item).checked_sub(count).map(|left| self.0.insert(item.into(), left)).is_some()
    }
}

#[test]
fn state_of_the_games_own_is_kept_or_skipped_by_choice_and_never_lost_unseen() {
    let rules =
        rules("crafting.items.bread = {}\nrecipes.bread = { outputs = ['bread'], time = 9 }");
    let mut host = PlainHost::new();
    let baker = host.spawn_with(Crafting::new(&rules.crafting).inventory::<Sack>());
    host.insert(baker, Sack::default()).unwrap();
    host.insert(baker, "a sprite").unwrap();
    host.craft(baker, &Order::of("bread")).unwrap();
    let saver = Saver::new(&rules);
    assert!(refusal(saver.save(&host)).contains("Sack`: tell the saver to keep it with `state`"));
    let saver = saver.state::<Sack>().skip::<&str>();
    assert!(refusal(saver.hash(&host)).contains("with `inventory`"));
    let mut saver = saver.inventory::<Sack>();
    saver.reload(&mut host, &rules).unwrap();
    assert!(host.state::<&str>(baker).unwrap().is_some());
    let save = saver.save(&host).unwrap();
    saver.restore(&mut host, save).unwrap();
    host.advance(9).unwrap();
    assert_eq!(host.state::<Sack>(baker).unwrap().unwrap().count("bread"), 1);
    host.state_mut::<Sack>(baker).unwrap().1 = f64::NAN;
    assert!(refusal(saver.save(&host)).contains("`sack`"));
}

#[test]
fn handles_and_unregistered_code_outlive_a_reload_or_fail_clearly() {
    struct Gift(Attribute);
    impl ModifierProvider for Gift {
        fn provide(&self, query: Query<'_>, modifiers: &mut Modifiers<'_>) -> Result<(), Failure> {
            modifiers.add("flat", u8::from(query.attribute() == self.0) * 100);
            Ok(())
        }

        fn touches(&self, touches: &mut Touches<'_>) {
            touches.add(self.0);
        }
    }
    let game = |attributes: &str, edge: u32| {
        rules(&format!(
            "attributes = {{ {attributes} }}\narchetypes.it = {{}}\nbundles.axe.modifiers = [{{ attribute = 'attack', value = {edge} }}]"
        ))
    };
    let old = game("gone = 1, might = 2, attack = 'might'", 10);
    let (mut saver, mut host) = (Saver::new(&old), PlainHost::new());
    let [gone, might, attack] =
        ["gone", "might", "attack"].map(|it| old.attributes.attribute(it).unwrap());
    let (hero, axe) = (old.spawn(&mut host, "it").unwrap(), old.attributes.bundle("axe").unwrap());
    let [first, second] = [(); 2].map(|()| host.write(hero, |it| it.attach(&axe)).unwrap());
    host.write(hero, |it| it.detach(first)).unwrap();
    host.attach(hero, Gift(attack).into_hook("gift")).unwrap();

    for edge in [15, 20] {
        saver
            .reload(&mut host, &game("attack = 'might * 2', b = 1, c = 1, might = 2", edge))
            .unwrap();
    }
    host.write(hero, |it| it.set_base(might, 3).and(it.attach(&axe))).unwrap();
    assert_eq!(host.attributes(hero).unwrap().get(attack).unwrap(), 146.0);
    host.write(hero, |it| it.detach(second)).unwrap();
    assert_eq!(host.attributes(hero).unwrap().get(attack).unwrap(), 126.0);
    assert_matches!(host.write(hero, |it| it.detach(first)), Err(Error::Stale));
    assert_matches!(host.attributes(hero).unwrap().get(gone), Err(Error::ForeignHandle));
}

#[test]
fn code_migrates_each_owner_or_none() {
    let old = rules("attributes.coins = 7\narchetypes.it = { inventory = 1 }");
    let (mut host, saver) = (PlainHost::new(), Saver::new(&old));
    let [poor, rich] = [(); 2].map(|()| old.spawn(&mut host, "it").unwrap());
    host.write(rich, |it| it.set_base("coins", 90)).unwrap();
    let (save, hash) = (saver.save(&host).unwrap(), saver.hash(&host).unwrap());
    let new = rules(
        "version = 2\narchetypes.it = { inventory = 1 }\ncrafting.items.coin = {}
        [[migrations]]\nversion = 2\ndate = 2027-01-04\ndescription = 'Coins become items.'
        steps = [{ do = 'code', saves = 'mint' }, { do = 'remove', attribute = 'coins' }]",
    );
    let mint = |limit: f64| {
        Saver::new(&new).migration("mint", move |owner| {
            let coins = owner.base("coins").filter(|&it| it < limit).ok_or("too rich")?;
            owner.inventory().ok_or("no bag")?.set_count("coin", coins as u64);
            Ok(())
        })
    };
    assert!(
        refusal(Saver::new(&new).restore(&mut host, save.clone()))
            .contains("no code with the key `mint`")
    );
    assert!(
        refusal(mint(50.0).restore(&mut host, save.clone()))
            .ends_with("version 2 failed: #1: too rich")
    );
    assert_eq!(saver.hash(&host).unwrap(), hash);
    mint(99.0).restore(&mut host, save).unwrap();
    assert_eq!(
        [poor, rich].map(|it| host.state::<SlottedInventory>(it).unwrap().unwrap().count("coin")),
        [7, 90]
    );
}

#[test]
fn a_fingerprint_goes_by_what_rules_do() {
    let of = |text: &str| rules(text).fingerprint();
    let base = "attributes = { a = 1, b = 'a * 2' }\nstatuses.x = { duration = 5, period = 1 }";
    let same = "# Hm.\r\n[statuses.x]\r\nperiod = 1\r\nduration = 5.0\r\ndescription = 'X'\r\n[attributes]\r\nb.base = 'a  * 2'\r\na = '1'";
    assert_eq!(of(base), of(same));
    let text = include_str!("../golden/format-1/rules.toml");
    let digits = text.match_indices(|it: char| ('1'..'9').contains(&it));
    let changed = digits.filter_map(|(at, _)| {
        GameRules::from_toml(&format!("{}9{}", &text[..at], &text[at + 1..])).ok()
    });
    let all = Vec::from_iter(changed.map(|it| it.fingerprint()).chain([of(text)]));
    assert!(all.len() > 50);
    assert_eq!(std::collections::HashSet::<_>::from_iter(&all).len(), all.len());
    let in_code = Rules::builder().attribute("b", "a * 2").attribute("a", 1).build().unwrap();
    assert_eq!(GameRules::from(in_code).fingerprint(), of("attributes = { a = 1, b = 'a * 2' }"));
}

#[test]
fn code_can_give_an_owner_state_of_the_games_own() {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Title(String);

    impl SavedState for Title {
        const KEY: &str = "title";
    }

    let mut host = PlainHost::new();
    let (hero, save) = (host.spawn(), Saver::new(&rules("")).save(&host).unwrap());
    let new = rules(
        "version = 2\nmigrations = [{ version = 2, date = 2027-01-04, description = '', steps = [{ do = 'code', saves = 'dub' }] }]",
    );
    let saver = Saver::new(&new).state::<Title>().migration("dub", |owner| {
        owner.set_state(Title::KEY, "Veteran".into());
        Ok(())
    });
    saver.restore(&mut host, save).unwrap();
    assert_eq!(host.state::<Title>(hero).unwrap().unwrap().0, "Veteran");
}
