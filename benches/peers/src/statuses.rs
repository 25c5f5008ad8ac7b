//! A frame of 16 ms for 10,000 owners, each with ten running statuses that tick once a second.

use std::time::Duration;

// The derive would otherwise name the older `bevy_ecs` that another peer needs.
use bevy::ecs as bevy_ecs;
use bevy::prelude::{App, Component, Query, Time, Update};
use bevy_alchemy::{AlchemyPlugin, Delay, EffectCommandsExt, EffectTimer, Effecting, Lifetime};
use game_attributes::*;

use crate::Table;
use crate::timing::{medians, per_operation, without_allocation};

const OWNERS: usize = 10_000;
const STATUSES: usize = 10;
const FRAME: u64 = 16;
/// Long enough for none to end while it is timed.
const DURATION: u64 = 1_000_000_000;

/// The game's own state, which each tick adds to.
#[derive(Component, Clone)]
struct Wounds(f64);

struct Wounding;

impl StatusEffect for Wounding {
    fn tick(&self, host: &mut dyn HostMut, tick: &mut StatusTick<'_>) -> Result<(), Failure> {
        host.state_mut::<Wounds>(tick.owner).ok_or("it has no wounds")?.0 += tick.amount;
        Ok(())
    }
}

/// For each millisecond of the first second, the owners and statuses that start then, in no order.
fn starts() -> Vec<Vec<(usize, usize)>> {
    let mut starts = vec![Vec::new(); 1_000];
    for index in 0..OWNERS * STATUSES {
        let scrambled = (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        starts[scrambled as usize % 1_000].push((index / STATUSES, index % STATUSES));
    }
    starts
}

fn ours(period: u64, keys: &str, equip: impl Fn(&GameRules, &mut PlainHost, Owner)) -> PlainHost {
    let status =
        |it| format!("statuses.s{it} = {{ duration = {DURATION}, period = {period}{keys} }}\n");
    let rules = GameRules::from_toml(&String::from_iter((0..STATUSES).map(status))).unwrap();
    let mut host = PlainHost::new();
    let owners =
        Vec::from_iter((0..OWNERS).map(|_| host.spawn_with(Statuses::new(&rules.statuses))));
    owners.iter().for_each(|&owner| equip(&rules, &mut host, owner));
    for starting in starts() {
        for (owner, status) in starting {
            host.apply_status(owners[owner], &Application::of(&format!("s{status}"))).unwrap();
        }
        host.advance(1).unwrap();
    }
    host
}

fn wounding(period: u64) -> PlainHost {
    let hook = Wounding.into_hook("wounding");
    ours(period, "", |_, host, owner| {
        host.insert(owner, Wounds(0.0)).and_then(|()| host.attach(owner, hook.clone())).unwrap();
    })
}

#[derive(Component, Clone, Default)]
struct Poison(f64);

fn wound(effects: Query<(&Effecting, &Delay, &Poison)>, mut targets: Query<&mut Wounds>) {
    for (target, delay, poison) in effects {
        if delay.timer.is_finished() {
            targets.get_mut(target.0).unwrap().0 += poison.0;
        }
    }
}

fn alchemy() -> App {
    let mut app = App::new();
    app.add_plugins(AlchemyPlugin).init_resource::<Time>().add_systems(Update, wound);
    let world = app.world_mut();
    let owners = Vec::from_iter((0..OWNERS).map(|_| world.spawn(Wounds(0.0)).id()));
    for (start, starting) in (0..).zip(starts()) {
        for (owner, _) in starting {
            // As ours are once all have started. One that would tick just now has done so.
            let mut delay = Delay::new(Duration::from_secs(1));
            delay.timer.set_elapsed(Duration::from_millis((1_000 - start) % 1_000));
            let lifetime = Lifetime::new(Duration::from_millis(DURATION));
            world.commands().entity(owners[owner]).with_effect((lifetime, delay, Poison(1.0)));
        }
    }
    world.flush();
    app
}

fn frame(app: &mut App) {
    app.world_mut().resource_mut::<Time>().advance_by(Duration::from_millis(FRAME));
    app.update();
}

/// Both must deal the same in the same frames.
fn check(host: &mut PlainHost, app: &mut App) {
    let total = |host: &PlainHost| -> f64 {
        host.owners().map(|it| host.state::<Wounds>(it).unwrap().unwrap().0).sum()
    };
    let before = total(host);
    for _ in 0..100 {
        host.advance(FRAME).unwrap();
        frame(app);
    }
    let theirs: f64 = app.world_mut().query::<&Wounds>().iter(app.world()).map(|it| it.0).sum();
    assert!(theirs > 100_000.0 && theirs == total(host) - before);
}

pub fn measure() -> Table {
    let frames = |mut host: PlainHost| without_allocation(move || host.advance(FRAME).unwrap());
    let (mut host, mut app) = (wounding(1_000), alchemy());
    check(&mut host, &mut app);
    let with_health = ours(1_000, ", hit = true", |rules, host, owner| {
        host.insert(owner, Health::new(MAX_POINTS))
            .and_then(|()| rules.allow_statuses(host, owner))
            .unwrap();
    });
    let all = vec![
        ("ours", frames(host)),
        ("bevy_alchemy", per_operation(move |count| (0..count).for_each(|_| frame(&mut app)))),
        ("none due", frames(wounding(DURATION))),
        ("as hits", frames(with_health)),
    ];
    vec![("frame".into(), medians(all))]
}
