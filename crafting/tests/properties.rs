//! Any sequence of operations, with a store that refuses at random and a save and load at any point.

use std::collections::BTreeMap;

use attributes_crafting::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const RULES: &str = r#"
    crafting.items = { iron.labels = ["metal"], tin.labels = ["metal"], bar.labels = ["metal"], gem = {} }
    crafting.stations.forge = { queue = 4, parallel = 2 }

    [recipes]
    bar = { inputs = [{ label = "metal", count = 2 }, "iron"], cost.gold = 2, outputs = ["bar"], time = 7 }
    cut = { inputs = ["tin"], tools = ["iron"], outputs = ["iron", { item = "gem", chance = 0.5 }], time = 5 }
    melt = { inputs = [{ label = "metal" }], cost = { gold = 1, silver = 1 }, outputs = [{ item = "tin", count = 2 }, { item = "gem", chance = 0.3 }] }
"#;

type Totals = BTreeMap<String, i64>;

/// Both an inventory and a wallet, which takes and gives when it likes.
#[derive(Clone, Debug, PartialEq)]
struct Moody(BTreeMap<String, u64>, Dice);

impl Inventory for Moody {
    fn count(&self, item: &str) -> u64 {
        self.0.get(item).copied().unwrap_or(0)
    }

    fn insert(&mut self, item: &str, count: u64) -> u64 {
        let count = if self.1.roll(0.3) { count / 2 } else { count };
        *self.0.entry(item.into()).or_default() += count;
        count
    }

    fn remove(&mut self, item: &str, count: u64) -> bool {
        let left = self.count(item).checked_sub(count).filter(|_| self.1.roll(0.85));
        left.map(|left| self.0.insert(item.into(), left)).is_some()
    }
}

impl Wallet for Moody {
    fn balance(&self, currency: &str) -> u64 {
        self.count(currency)
    }

    fn deposit(&mut self, currency: &str, amount: u64) -> u64 {
        self.insert(currency, amount)
    }

    fn withdraw(&mut self, currency: &str, amount: u64) -> bool {
        self.remove(currency, amount)
    }
}

/// What is done, by which crafter, whether at the forge, a number for it, and the time that then passes.
type Turn = (u8, usize, bool, usize, u64);

fn turns() -> impl Strategy<Value = Vec<Turn>> {
    vec((0..12u8, 0..2usize, any::<bool>(), 0..12usize, 0..9u64), 1..40)
}

struct Game {
    host: PlainHost,
    /// Two crafters and the forge.
    owners: [Owner; 3],
    events: Inbox<CraftingEvent>,
}

impl Game {
    /// Its owners' ids depend on `padding`.
    fn new(padding: usize, events: Inbox<CraftingEvent>) -> Self {
        let (rules, mut host) = (CraftingRules::from_toml(RULES).unwrap(), PlainHost::new());
        (0..padding).for_each(|_| _ = host.spawn());
        let crafting = Crafting::new(&rules).inventory::<Moody>().wallet::<Moody>();
        let owners = [crafting.clone(), crafting.clone(), crafting.station("forge").unwrap()]
            .map(|it| host.spawn_with(it));
        for (seed, owner) in (0..).zip(owners) {
            let stock = ["iron", "tin", "gold", "silver"].map(|it| (it.into(), 30));
            host.insert(owner, Moody(stock.into(), Dice::new(seed))).unwrap();
        }
        host.registry_mut().subscribers_mut().add(events.hook("events"));
        Self { host, owners, events }
    }

    fn stores(&self) -> [Moody; 3] {
        self.owners.map(|it| self.host.state::<Moody>(it).unwrap().unwrap().clone())
    }

    fn snapshots(&self) -> [CraftingSnapshot; 3] {
        self.owners.map(|it| self.host.workload(it).unwrap().snapshot())
    }

    fn reload(&mut self, padding: usize) {
        let (mut new, text) = (
            Self::new(padding, self.events.clone()),
            serde_json::to_string(&self.snapshots()).unwrap(),
        );
        let snapshots: [CraftingSnapshot; 3] = serde_json::from_str(&text).unwrap();
        for ((owner, mut snapshot), store) in
            new.owners.into_iter().zip(snapshots).zip(self.stores())
        {
            snapshot.remap(|old| {
                self.owners.iter().position(|&it| it == old).map(|index| new.owners[index])
            });
            new.host.restore_crafting(owner, &snapshot).unwrap();
            new.host.insert(owner, store).unwrap();
        }
        new.host.timeline_mut().unwrap().dice = self.host.timeline().unwrap().dice;
        *self = new;
    }

    fn play(&mut self, &(kind, crafter, is_at_the_forge, number, ticks): &Turn, step: u64) {
        let (crafter, before) = (self.owners[crafter], (self.stores(), self.snapshots()));
        let (host, place) =
            (&mut self.host, if is_at_the_forge { self.owners[2] } else { crafter });
        let jobs = Vec::from_iter(host.workload(place).unwrap().jobs().map(|it| it.id));
        let result = match (kind, jobs.get(number % jobs.len().max(1))) {
            (0, Some(&job)) => host.cancel_job(place, job).map(drop),
            (1 | 2, Some(&job)) => host.set_job_paused(place, job, kind == 1),
            (3, Some(&job)) => host.move_job(place, job, number / 3),
            (4, _) => host.collect_goods(crafter, place).map(drop),
            (5, _) => return self.reload(number),
            _ => host
                .craft(
                    crafter,
                    &Order::of(["bar", "cut", "melt"][number % 3])
                        .times(number as u64 / 3 + 1)
                        .at(place),
                )
                .map(drop),
        };
        if result.is_err() {
            assert_eq!((self.stores(), self.snapshots()), before);
        }
        for ticks in std::iter::repeat_n(step, (ticks / step) as usize).chain([ticks % step]) {
            advance(&mut self.host, ticks, &mut [&mut CraftingSystem]).unwrap();
        }
    }

    /// All that is in a store, held by a job, or waiting.
    fn totals(&self) -> Totals {
        let mut totals = Totals::new();
        for (owner, store) in self.owners.into_iter().zip(self.stores()) {
            store
                .0
                .into_iter()
                .for_each(|(name, count)| *totals.entry(name).or_default() += count as i64);
            let workload = self.host.workload(owner).unwrap();
            workload.jobs().for_each(|job| tally(&mut totals, &job.holds, 1));
            workload.waiting().for_each(|(_, goods)| tally(&mut totals, goods, 1));
        }
        totals.retain(|_, count| *count != 0);
        totals
    }
}

fn tally(totals: &mut Totals, goods: &Goods, sign: i64) {
    for (name, &count) in goods.items.iter().chain(&goods.money) {
        *totals.entry(name.to_string()).or_default() += sign * count as i64;
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_item_is_accounted_for(turns in turns()) {
        let mut game = Game::new(0, Inbox::new());
        let mut want = game.totals();
        for turn in &turns {
            game.play(turn, u64::MAX);
            for event in game.events.take() {
                if let CraftingChange::Made { recipe, count, used, made, .. } = event.change {
                    let [items, money] = [&used.items, &used.money].map(|it| it.values().sum::<u64>());
                    let each = match &*recipe { "bar" => (3, 2, "bar", 1), "cut" => (1, 0, "iron", 1), _ => (1, 2, "tin", 2) };
                    prop_assert_eq!([items, money, made.items[each.2]], [each.0, each.1, each.3].map(|it| it * count));
                    tally(&mut want, &used, -1);
                    tally(&mut want, &made, 1);
                }
            }
            want.retain(|_, count| *count != 0);
            prop_assert_eq!(game.totals(), want.clone());
        }
    }

    #[test]
    fn any_split_of_time_gives_the_same_result(turns in turns(), step in 1..5u64) {
        let [whole, split] = [u64::MAX, step].map(|step| {
            let mut game = Game::new(0, Inbox::new());
            turns.iter().for_each(|turn| game.play(turn, step));
            (game.stores(), game.snapshots(), game.events.take())
        });
        prop_assert_eq!(whole, split);
    }

    #[test]
    fn a_check_tells_what_the_order_does_and_the_most_that_would_do(stock in vec(0..12u64, 5), slots in 1..5u32, recipe in 0..3usize, count in 1..6u64) {
        let (rules, mut host) = (CraftingRules::from_toml(RULES).unwrap(), PlainHost::new());
        let mut bag = SlottedInventory::new(&rules, slots);
        ["iron", "tin", "bar"].iter().zip(&stock).for_each(|(item, &count)| _ = bag.insert(item, count));
        let smith = host.spawn_with(bag);
        host.insert(smith, Purse([("gold".into(), stock[3]), ("silver".into(), stock[4])].into())).unwrap();
        host.insert(smith, Crafting::new(&rules)).unwrap();
        let order = Order::of(["bar", "cut", "melt"][recipe]);
        let check = host.check_craft(smith, &order.times(count)).unwrap();
        let (_, listed) = host.craftable(smith, None).unwrap()[recipe];
        let result = |count| host.clone().craft(smith, &order.times(count)).err();
        prop_assert_eq!(result(count), (!check.refusals.is_empty()).then_some(CraftingError::Refused(check.refusals)));
        for most in [check.most, listed] {
            prop_assert!((most == 0 || result(most).is_none()) && result(most + 1).is_some());
        }
    }

    #[test]
    fn the_most_is_right_however_labels_overlap(labels in vec(1..16u8, 5), stock in vec(0..9u64, 5), needs in vec((0..4u8, 1..3u64, any::<bool>()), 1..5)) {
        let item = |bits: u8| ItemDef { labels: (0..4).filter(|it| bits >> it & 1 == 1).map(|it| it.to_string().into()).collect(), ..Default::default() };
        let items = labels.iter().chain(&[15]).enumerate().map(|(index, &bits)| (format!("i{index}").into(), item(bits)));
        let listed = |is_tool| needs.iter().filter(|it| it.2 == is_tool).map(|it| NeedDef { of: Ingredient::Label(it.0.to_string().into()), count: it.1 }).collect();
        let recipes = vec![("it".into(), RecipeDef { inputs: listed(false), tools: listed(true), ..Default::default() })];
        let rules = CraftingRules::new(&CraftingDef { items: items.collect(), recipes, ..Default::default() }).unwrap();
        let mut host = PlainHost::new();
        let smith = host.spawn_with(SlottedInventory::new(&rules, 9).holding(["i0", "i1", "i2", "i3", "i4"].into_iter().zip(stock)));
        host.insert(smith, Crafting::new(&rules)).unwrap();
        let (_, most) = host.craftable(smith, None).unwrap()[0];
        let works = |count| host.clone().craft(smith, &Order::of("it").times(count)).is_ok();
        prop_assert!((most == 0 || works(most)) && !works(most + 1));
    }

    #[test]
    fn the_slotted_inventory_foresees_what_it_then_does(slots in 0..6u32, lists in vec(vec((0..3usize, 0..250u64), 0..4), 3)) {
        let [held, takes, puts] = [0, 1, 2].map(|it| Vec::from_iter(lists[it].iter().map(|it| (["a", "b", "c"][it.0], it.1))));
        let bag = SlottedInventory::new(&CraftingRules::default(), slots).holding(held);
        let mut copy = bag.clone();
        let takes = Vec::from_iter(takes.into_iter().filter(|&(item, count)| copy.remove(item, count)));
        let left = puts.iter().map(|&(item, count)| count - copy.insert(item, count));
        prop_assert_eq!(bag.misfit(&takes, &puts), left.enumerate().find(|it| it.1 > 0));
    }
}

#[test]
fn a_validator_on_a_station_limits_the_most_and_one_that_fails_refuses() {
    struct AtMost(u64);
    impl CraftValidator for AtMost {
        fn objection(&self, _: Site<'_>, request: &Request<'_>) -> Result<Option<String>, Failure> {
            Ok((request.order.count > self.0.checked_sub(1).ok_or("it is broken")?)
                .then(|| "too many".into()))
        }
    }
    let Game { mut host, owners: [smith, _, forge], .. } = Game::new(0, Inbox::new());
    host.insert(smith, Moody([("tin".into(), 9), ("iron".into(), 1)].into(), Dice::new(1)))
        .unwrap();
    host.attach(forge, AtMost(4).into_hook("permit")).unwrap();
    let check = host.check_craft(smith, &Order::of("cut").times(5).at(forge)).unwrap();
    assert_eq!((check.most, check.refusals[0].to_string()), (3, "too many".into()));
    host.registry_mut().subscribers_mut().add(AtMost(0).into_hook("law"));
    assert_eq!(
        host.craft(smith, &Order::of("cut")).unwrap_err().to_string(),
        "`law` failed: it is broken"
    );
}

#[test]
fn chances_are_seeded_and_about_right() {
    let gems = |seed| {
        let rules = "crafting.items.gem.stack = 9999\nrecipes.it.outputs = [{ item = 'gem', chance = 0.25 }]";
        let (rules, mut host) = (CraftingRules::from_toml(rules).unwrap(), PlainHost::new());
        let smith = host.spawn_with(Crafting::new(&rules));
        host.insert(smith, SlottedInventory::new(&rules, 1)).unwrap();
        host.timeline_mut().unwrap().dice = Dice::new(seed);
        host.craft(smith, &Order::of("it").times(10_000)).unwrap();
        host.state_mut::<SlottedInventory>(smith).unwrap().count("gem")
    };
    assert!(gems(1) == gems(1) && gems(1) != gems(2) && (2_350..2_650).contains(&gems(1)));
}
