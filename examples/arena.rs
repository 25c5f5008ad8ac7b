//! A seeded duel on the example game, with a save and a load in the middle.
//!
//! This file has no number of the game's: it asks the rules for each. Change `emberfall/arena.toml`, and
//! run it again.

use std::collections::BTreeMap;

use game_attributes::*;
use serde::Deserialize;

const RULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/emberfall/arena.toml");
const FIGHTERS: [&str; 2] = ["champion", "rime_mother"];
const SEED: u64 = 7;
/// Ticks are milliseconds.
const STEP: u64 = 10;
const SAVE_AT: u64 = 3_000;
const TIME_LIMIT: u64 = 60_000;

attribute_enum! {
    enum Attr { Attack = "attack", AttackSpeed = "attack_speed" }
}

/// The `meta` of a fighter's archetype.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Style {
    gear: Vec<String>,
    strikes: String,
    inflicts: Vec<String>,
    carries: BTreeMap<String, u64>,
    brews: Option<String>,
}

/// The game's own state, which is saved with ours: how far a fighter is towards its next strike.
#[derive(Clone, serde::Serialize, Deserialize)]
struct WindUp(f64);

impl SavedState for WindUp {
    const KEY: &str = "wind_up";
}

struct Arena {
    host: PlainHost,
    fighters: Vec<(Owner, Style)>,
    wounds: Inbox<HealthEvent>,
    statuses: Inbox<StatusEvent>,
    crafts: Inbox<CraftingEvent>,
    story: String,
}

fn main() -> Result<(), Failure> {
    print!("{}", fight(Some(SAVE_AT))?);
    Ok(())
}

fn fight(save_at: Option<u64>) -> Result<String, Failure> {
    let rules = GameRules::load(RULES)?;
    rules.require(Attr::ALL)?;
    let (saver, mut arena) = (Saver::new(&rules).state::<WindUp>(), Arena::new(&rules)?);
    let pair = [arena.fighters[0].0, arena.fighters[1].0];
    while arena.now()? < TIME_LIMIT && arena.all_stand()? {
        if Some(arena.now()?) == save_at {
            let bytes = saver.save(&arena.host)?.to_bytes();
            saver.restore(&mut arena.host, Save::from_bytes(&bytes)?)?;
            arena.say(format!("-- the game is saved in {} bytes, and loaded --", bytes.len()))?;
        }
        arena.host.advance(STEP)?;
        arena.hear()?;
        arena.act(0, pair[1])?;
        arena.act(1, pair[0])?;
    }
    let why = arena.host.attributes(pair[0])?.explain(Attr::Attack)?;
    Ok(format!("{}\nWhy does the {} strike so hard?\n{why}\n", arena.story, FIGHTERS[0]))
}

impl Arena {
    fn new(rules: &GameRules) -> Result<Self, Failure> {
        let (host, fighters, wounds, statuses, crafts, story) = Default::default();
        let mut arena = Self { host, fighters, wounds, statuses, crafts, story };
        arena.host.timeline_mut()?.dice = Dice::new(SEED);
        for hook in [
            arena.wounds.hook("wounds"),
            arena.statuses.hook("statuses"),
            arena.crafts.hook("crafts"),
        ] {
            arena.host.registry_mut().subscribers_mut().add(hook);
        }
        FIGHTERS.into_iter().try_for_each(|name| arena.enter(rules, name))?;
        Ok(arena)
    }

    fn enter(&mut self, rules: &GameRules, name: &str) -> Result<(), Failure> {
        let notes = rules.attributes.notes_of(NameKind::Archetype, name);
        let style: Style = notes.and_then(|it| it.meta.as_ref()).ok_or("no meta")?.deserialize()?;
        let me = rules.spawn(&mut self.host, name)?;
        self.host.insert(me, WindUp(0.0))?;
        self.host.write(me, |me| style.gear.iter().try_for_each(|it| me.attach(it).map(drop)))?;
        for (item, &count) in &style.carries {
            self.host.state_mut::<SlottedInventory>(me).ok_or("no bag")?.insert(item, count);
        }
        let gear = String::from_iter(style.gear.iter().map(|it| format!(", {it}")));
        self.say(format!("{name} enters: {} health{gear}", self.host.health(me)?.max()))?;
        if let Some(recipe) = &style.brews {
            let time = self.host.check_craft(me, &Order::of(recipe))?.time;
            self.host.craft(me, &Order::of(recipe))?;
            self.say(format!("{name} starts to brew a {recipe}, which takes {time} ms"))?;
        }
        self.fighters.push((me, style));
        Ok(())
    }

    /// Winds a fighter up, and has it strike `foe` if it is ready.
    fn act(&mut self, fighter: usize, foe: Owner) -> Result<(), Failure> {
        let (is_on, (me, style)) = (self.all_stand()?, &self.fighters[fighter]);
        let stats = self.host.attributes(*me)?;
        let (attack, speed) = (stats.get(Attr::Attack)?, stats.get(Attr::AttackSpeed)?);
        let WindUp(wind_up) = self.host.state_mut(*me).ok_or("no wind-up")?;
        *wind_up += speed * STEP as f64 / 1_000.0;
        if *wind_up < 1.0 || !is_on {
            return Ok(());
        }
        *wind_up -= 1.0;
        let receipt = self.host.hit(foe, &Hit::mixed(&[(&style.strikes, attack)]).by(*me))?;
        for status in &style.inflicts {
            self.host.apply_status(foe, &Application::of(status).by(*me))?;
        }
        self.say(format!("{} strikes: {receipt}. {}", self.name(*me), self.left(foe)?))?;
        self.wounds.take();
        self.hear()
    }

    /// Tells of what has happened by itself, and has a brewer drink what it has made.
    fn hear(&mut self) -> Result<(), Failure> {
        for CraftingEvent { owner, change, .. } in self.crafts.take() {
            let CraftingChange::Made { recipe, level, .. } = change else { continue };
            self.say(format!(
                "{} finishes a {recipe} of level {level}, and drinks it",
                self.name(owner)
            ))?;
            self.host.state_mut::<SlottedInventory>(owner).map(|bag| bag.remove(&recipe, 1));
            self.host.apply_status(owner, &Application::of(&recipe))?;
        }
        for HealthEvent { owner, change, .. } in self.wounds.take() {
            let what = match change {
                HealthChange::Hit { cause, lost, .. } => format!("{cause} takes {lost}"),
                HealthChange::Healed { healed, .. } => format!("the drink heals {healed}"),
                _ => continue,
            };
            self.say(format!("  {what}. {}", self.left(owner)?))?;
        }
        for StatusEvent { owner, status, change, .. } in self.statuses.take() {
            if let (StatusChange::Applied { .. }, Some(it)) =
                (change, self.host.statuses(owner)?.get(&status)?)
            {
                let (magnitude, time) = (it.magnitude(), it.remaining().unwrap_or_default());
                self.say(format!(
                    "  {} gets {status} ({magnitude:.1} for {time} ms)",
                    self.name(owner)
                ))?;
            }
        }
        Ok(())
    }

    fn all_stand(&self) -> Result<bool, Failure> {
        self.fighters.iter().try_fold(true, |all, it| Ok(all && self.host.health(it.0)?.is_alive()))
    }

    fn left(&self, fighter: Owner) -> Result<String, Failure> {
        Ok(match self.host.health(fighter)?.current() {
            0 => format!("{} falls", self.name(fighter)),
            left => format!("{} has {left}", self.name(fighter)),
        })
    }

    fn name(&self, fighter: Owner) -> &'static str {
        FIGHTERS[usize::from(fighter != self.fighters[0].0)]
    }

    fn now(&self) -> Result<u64, Failure> {
        Ok(self.host.timeline()?.now().0)
    }

    fn say(&mut self, line: String) -> Result<(), Failure> {
        self.story += &format!("{:5.2}s  {line}\n", self.now()? as f64 / 1_000.0);
        Ok(())
    }
}

#[test]
fn the_save_changes_nothing_and_the_champion_wins() -> Result<(), Failure> {
    let (saved, unsaved) = (fight(Some(SAVE_AT))?, fight(None)?);
    assert!(saved.contains("is saved") && saved.contains("rime_mother falls"), "{saved}");
    assert!(saved.lines().filter(|it| !it.contains("is saved")).eq(unsaved.lines()));
    Ok(())
}
