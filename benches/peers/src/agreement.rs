//! Shows that the contenders compute the same numbers on every path that is timed.

use crate::contenders::{Contender, Ours, Writer};
use crate::rows::{FIVE, spawned};
use crate::sheet::Stat;

/// The peers compute in `f32`.
const TOLERANCE: f64 = 1e-5;

pub fn check<C: Contender>() {
    for ((stat, ours), (_, theirs)) in readings::<Ours>().into_iter().zip(readings::<C>()) {
        assert_close(C::NAME, stat, theirs, ours);
    }
}

pub fn assert_close(peer: &str, stat: Stat, theirs: f64, ours: f64) {
    let is_close = (ours - theirs).abs() <= TOLERANCE * ours.abs();
    assert!(is_close, "{peer} has {theirs} for {stat:?}, and we have {ours}");
}

fn readings<C: Contender>() -> Vec<(Stat, f64)> {
    let mut game = spawned::<C>(2);
    let [all, five] =
        [&Stat::ALL[..], &FIVE].map(|it| Vec::from_iter(it.iter().map(|&it| (it, game.key(it)))));
    let mut readings = Vec::new();
    let mut read = |hero: &C::Character, stats: &[(Stat, C::Key)]| {
        readings.extend(stats.iter().map(|&(stat, key)| (stat, C::read(hero, key))));
        let by_key = C::read(hero, five[1].1);
        assert!(!C::HAS_NAMES || C::read_name(hero, five[1].0.name()) == by_key);
    };
    let mut writer = game.writer();
    read(writer.character(0), &all);
    for strength in [21.0, 84.0, 3.5] {
        writer.set_strength(0, strength);
        read(writer.character(0), &five);
        let buff = writer.add_buff(0);
        read(writer.character(0), &five);
        writer.remove_buff(0, buff);
        read(writer.character(0), &five);
    }
    read(writer.character(1), &all);
    readings
}
