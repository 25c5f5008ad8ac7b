//! A game with all four systems, played by numbers. All of its state is in the host.

use game_attributes::*;
use serde::{Deserialize, Serialize};

pub(crate) const RULES: &str = include_str!("../golden/format-1/rules.toml");
const BELL: Phase = Phase(200);

/// What [`long_run`] gives on every platform. To change it is to break every replay and rollback game.
pub(crate) const DIGEST: &str = "3add400bda980f0e";

/// A game's own state, with an owner and a timer in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grudge {
    pub(crate) against: Option<Owner>,
    pub(crate) bell: Option<Timer>,
}

impl SavedState for Grudge {
    const KEY: &str = "grudge";

    fn remap(&mut self, loaded: &Loaded) {
        self.against = self.against.and_then(|it| loaded.owner(it));
        self.bell = self.bell.and_then(|it| loaded.timer(it));
    }
}

/// A game's own system: when its bell rings, an owner gains a level.
struct Bells;

impl System for Bells {
    fn phases(&self) -> &[Phase] {
        &[BELL]
    }

    fn run(&mut self, host: &mut dyn HostMut, due: Due) -> Result<(), ChainError> {
        _ = host.write(due.owner, |it| it.adjust_base("level", 1));
        Ok(())
    }
}

struct Blessing(f64);

impl ModifierProvider for Blessing {
    fn provide(&self, _: Query<'_>, modifiers: &mut Modifiers<'_>) -> Result<(), Failure> {
        modifiers.add("flat", self.0);
        Ok(())
    }

    fn touches(&self, touches: &mut Touches<'_>) {
        touches.add("might");
    }
}

struct Highest;

impl Combiner for Highest {
    fn combine(&self, _: Query<'_>, base: f64, modifiers: Stack<'_>) -> Result<f64, Failure> {
        Ok(modifiers.iter().map(|it| it.1).fold(base, f64::max))
    }
}

pub(crate) struct Fight {
    pub(crate) host: PlainHost,
    pub(crate) saver: Saver,
    /// Every event, as text.
    pub(crate) events: Inbox<String>,
}

impl Fight {
    /// As a program is before it loads a save.
    pub(crate) fn empty() -> Self {
        fn listener<E: std::fmt::Debug + 'static>(events: &Inbox<String>) -> Hook {
            let events = events.clone();
            Hook::handler("events", move |event: &E, _, _| {
                events.push(format!("{event:?}"));
                Ok(())
            })
        }
        let (mut host, events) = (PlainHost::new(), Inbox::new());
        let registry = host.registry_mut();
        registry.add_configured::<dyn ModifierProvider>("blessing", |it| {
            Ok(Box::new(Blessing(it.parse()?)))
        });
        registry.add(Highest.into_hook("highest"));
        let listeners =
            [listener::<HealthEvent>, listener::<StatusEvent>, listener::<CraftingEvent>];
        listeners.into_iter().for_each(|it| registry.subscribers_mut().add(it(&events)));
        Self {
            host,
            saver: Saver::new(&GameRules::from_toml(RULES).unwrap()).state::<Grudge>(),
            events,
        }
    }

    pub(crate) fn new(seed: u64) -> Self {
        let mut fight = Self::empty();
        fight.host.timeline_mut().unwrap().dice = Dice::new(seed);
        fight.saver.rules().spawn(&mut fight.host, "forge").unwrap();
        (0..3).for_each(|_| fight.recruit());
        fight
    }

    fn recruit(&mut self) {
        let owner = self.saver.rules().spawn(&mut self.host, "fighter").unwrap();
        self.host.state_mut::<SlottedInventory>(owner).unwrap().insert("ore", 30);
        self.host.insert(owner, Purse([("gold".into(), 50)].into())).unwrap();
        self.host.insert(owner, Grudge::default()).unwrap();
    }

    /// Does whatever a number stands for. What is refused is a part of the game too.
    pub(crate) fn act(&mut self, number: u32) {
        let owners = Vec::from_iter(self.host.owners().skip(1));
        let pick = |shift: u32| owners[(number >> shift) as usize % owners.len()];
        let outcome = self.try_to(number % 24, [pick(8), pick(14)], (number >> 20) % 16);
        self.events.push(outcome.map_or_else(|refusal| refusal.to_string(), |()| "done".into()));
    }

    fn try_to(&mut self, action: u32, [me, other]: [Owner; 2], size: u32) -> Result<(), Failure> {
        let (count, forge) = (self.host.owners().count(), Owner::from_bits(0));
        let (host, rules) = (&mut self.host, self.saver.rules());
        let status = ["poison", "slow", "rally", "stun", "poison", "curse"][size as usize % 6];
        match action {
            0..=2 => _ = host.hit(other, &Hit::new(f64::from(size) * 2.7).by(me))?,
            3..=6 => _ = host.apply_status(other, &Application::of(status).by(me))?,
            7 => host.set_aura(me, &Application::of("banner"), &[other][..size as usize % 2])?,
            8 => _ = host.add_shield(me, "ward", size)?,
            9 => _ = host.revive(me, 0.5)?,
            10 => _ = host.craft(me, &Order::of("bar").times(u64::from(size % 3) + 1).at(forge))?,
            11 => match host.workload(forge).map(|it| it.jobs().next().map(|job| job.id))? {
                Some(job) if size.is_multiple_of(4) => _ = host.cancel_job(forge, job)?,
                Some(job) => host.set_job_paused(forge, job, size % 4 == 1)?,
                None => _ = host.collect_goods(me, forge)?,
            },
            12 => host.write(me, |it| it.set_base("might", 8.1 + f64::from(size)))?,
            13 => {
                _ = host.write(me, |it| {
                    it.attach_as("hand", rules.attributes.bundle("sword")?.with("plus", size)?)
                })?
            }
            14 => host.write(me, |it| it.link("ally", (me < other).then_some(other)))?,
            15 if size < 4 => _ = host.write(me, |it| it.define("rage", "might / 2"))?,
            15 if size < 8 => {
                host.write(me, |it| it.set_combiner("luck", Highest.into_hook("highest")))?
            }
            15 => {
                _ = host.write(me, |it| {
                    it.attach(ModifierDef::new("luck", format!("level * 0.{size}")))
                })?
            }
            16 if size < 8 => {
                host.attach(me, host.registry().make("blessing", &format!("0.{size}"))?)?
            }
            16 => host.hooks_mut(me)?.set_enabled("blessing", size.is_multiple_of(2))?,
            17 => {
                let old = host.state::<Grudge>(me)?.ok_or("it bears no grudges")?.bell;
                let timeline = host.timeline_mut()?;
                old.map(|bell| timeline.cancel(bell));
                let bell = timeline.schedule(u64::from(size) * 9, BELL, me, 0)?;
                host.insert(me, Grudge { against: Some(other), bell: Some(bell) })?;
            }
            18 if count < 8 && size < 8 => self.recruit(),
            // A pet has statuses and no set, so their bundles go to its parent's.
            18 if count < 8 => {
                let pet = host.spawn();
                host.set_parent(pet, me)?;
                rules.allow_statuses(host, pet)?;
            }
            19 if count - host.family(me).len() > 3 && size < 6 => host.despawn(me)?,
            19 => host.set_parent(me, (size < 12).then_some(other))?,
            20 if size < 8 => host.set_suspended(me, "slow", size < 4)?,
            20 => host.spend(me, [("mana", size)])?,
            _ => self.advance(size.into()),
        }
        Ok(())
    }

    pub(crate) fn advance(&mut self, ticks: u64) {
        self.host.advance_with(ticks, &mut Bells).unwrap();
    }

    pub(crate) fn hash(&self) -> Digest {
        self.saver.hash(&self.host).unwrap()
    }
}

/// Numbers that look random, and are the same everywhere.
pub(crate) fn numbers(seed: u64) -> impl Iterator<Item = u32> {
    let mut dice = Dice::new(seed);
    std::iter::repeat_with(move || (0..24).fold(0, |bits, _| bits << 1 | u32::from(dice.roll(0.5))))
}

/// Folds the state, and every effective value, of 50,000 actions. It goes through a save now and then.
pub(crate) fn long_run() -> String {
    let (mut fight, mut digest) = (Fight::new(137), 0u64);
    for (turn, number) in (0..50_000).zip(numbers(7)) {
        fight.act(number);
        if turn % 50 == 0 {
            let readers = fight.host.owners().filter_map(|it| fight.host.attributes(it).ok());
            let values = readers.flat_map(|it| it.values().unwrap()).map(|it| it.1.to_bits());
            let all = values.chain([fight.hash().to_bits(), fight.events.take().len() as u64]);
            digest = all.fold(digest, |digest, bits| {
                (digest.rotate_left(5) ^ bits).wrapping_mul(0x517c_c1b7_2722_0a95)
            });
        }
        if turn % 5_000 == 0 {
            let bytes = fight.saver.save(&fight.host).unwrap().to_bytes();
            fight.saver.restore(&mut fight.host, Save::from_bytes(&bytes).unwrap()).unwrap();
        }
    }
    format!("{digest:016x}")
}
