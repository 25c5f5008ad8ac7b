//! The arithmetic that health, named pools and shields share.
//!
//! A pool is not stepped as time passes. It keeps its value at one moment and an exact rate, from
//! which any later value follows. So no split of time can change it, and time costs nothing.

use std::ops::RangeInclusive;
use std::sync::Arc;

use attributes_owner_chain::Round;
use serde::{Deserialize, Serialize};

use crate::{MaxChange, Stat};

/// The most that a pool holds and that a hit or heal carries. Larger amounts count as this.
pub const MAX_POINTS: u64 = 1_000_000_000_000_000;
pub(crate) const MAX_AMOUNT: f64 = MAX_POINTS as f64;

/// The most that a rate gives in a period, and the longest period. Millionths of either fit in `i64`.
pub(crate) const MAX_RATE: u64 = 1_000_000_000_000;
const MILLION: i64 = 1_000_000;

/// How full something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gauge {
    /// From 0 to `max`.
    pub current: u64,
    /// The most that it can hold.
    pub max: u64,
}

impl Gauge {
    /// From 0 to 1. It is 0 if the maximum is.
    pub fn ratio(self) -> f64 {
        self.current as f64 / self.max.max(1) as f64
    }

    /// The value that is the same share of another maximum, rounded down.
    fn share_of(self, max: u64) -> u64 {
        (u128::from(self.current) * u128::from(max) / u128::from(self.max.max(1))) as u64
    }
}

#[derive(Debug)]
pub(crate) struct PoolRule {
    pub(crate) name: Arc<str>,
    pub(crate) kind: Kind,
    pub(crate) max: u64,
    /// What it starts with, if its maximum allows.
    pub(crate) start: u64,
    /// In millionths of a point for each period.
    pub(crate) rate: i64,
    pub(crate) period: u64,
    /// How long the rate rests after the pool has been moved against it.
    pub(crate) delay: u64,
    pub(crate) on_max_change: MaxChange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Health,
    Named,
    /// A shield that stays when it is empty.
    Recharging,
    /// A shield that is gone when it is empty.
    Passing,
}

impl PoolRule {
    /// Health that fell with time would have to kill, with no hit to tell of it.
    pub(crate) fn range_of(&self, stat: Stat) -> RangeInclusive<f64> {
        let most = MAX_RATE as f64;
        match (stat, self.kind) {
            (Stat::Max, Kind::Health) => 1.0..=MAX_AMOUNT,
            (Stat::Regeneration, Kind::Health | Kind::Recharging) => 0.0..=most,
            (Stat::Regeneration, Kind::Named) => -most..=most,
            (Stat::Regeneration, Kind::Passing) => -most..=0.0,
            _ => stat.range(),
        }
    }

    pub(crate) fn hold_max(&self, max: f64) -> u64 {
        Round::Down.count(self.hold(Stat::Max, max))
    }

    pub(crate) fn hold_rate(&self, amount: f64) -> i64 {
        millionths(self.hold(Stat::Regeneration, amount))
    }

    #[inline]
    fn hold(&self, stat: Stat, value: f64) -> f64 {
        let (least, most) = self.range_of(stat).into_inner();
        value.clamp(least, most)
    }

    /// How much progress makes a point.
    fn point(&self) -> i128 {
        i128::from(self.period) * i128::from(MILLION)
    }
}

pub(crate) fn millionths(amount: f64) -> i64 {
    Round::Nearest.apply(amount * MILLION as f64) as i64
}

pub(crate) fn from_millionths(rate: i64) -> f64 {
    rate as f64 / MILLION as f64
}

/// Its moments are ages of its [`Health`](crate::Health).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pool {
    pub(crate) current: u64,
    pub(crate) max: u64,
    pub(crate) rate: i64,
    /// The progress towards the next point.
    pub(crate) carry: i64,
    /// The rate runs from this moment, which lies ahead during a delay.
    pub(crate) since: u64,
    /// What it held when its maximum first changed. Each later change scales that, and not the
    /// rounded result of the one before, so that swapping back and forth neither gains nor loses.
    pub(crate) anchor: Option<Gauge>,
    /// Until it is first used, it has its starting value whatever its maximum turns out to be.
    pub(crate) is_fresh: bool,
    /// Its stats, while no hook answers for them.
    pub(crate) own_max: u64,
    pub(crate) own_rate: i64,
}

impl Pool {
    pub(crate) fn new(rule: &PoolRule, now: u64) -> Self {
        Self {
            current: rule.start.min(rule.max),
            max: rule.max,
            rate: 0,
            carry: 0,
            since: now,
            anchor: None,
            is_fresh: true,
            own_max: rule.max,
            own_rate: rule.rate,
        }
    }

    #[inline]
    pub(crate) fn gauge(&self) -> Gauge {
        Gauge { current: self.current, max: self.max }
    }

    /// Brings it to the moment `now`, which all that changes it must do first.
    #[inline]
    pub(crate) fn settle(&mut self, rule: &PoolRule, now: u64) {
        if now > self.since {
            if self.room() > 0 {
                self.run(rule, now - self.since);
            }
            self.since = now;
        }
    }

    #[inline(never)]
    fn run(&mut self, rule: &PoolRule, ticks: u64) {
        let progress = i128::from(self.carry) + i128::from(ticks) * i128::from(self.rate);
        let points = progress / rule.point();
        self.carry = (progress - points * rule.point()) as i64;
        self.put((i128::from(self.current) + points).clamp(0, self.max.into()) as u64);
        if self.room() == 0 {
            self.carry = 0;
        }
    }

    /// How many more points its rate can move it.
    #[inline]
    fn room(&self) -> u64 {
        match self.rate {
            0 => 0,
            1.. => self.max - self.current,
            _ => self.current,
        }
    }

    /// The moment at which its rate will have moved it by `points`, if it ever will.
    pub(crate) fn moved_by(&self, rule: &PoolRule, points: u64) -> Option<u64> {
        (1..=self.room()).contains(&points).then_some(())?;
        let lacking =
            i128::from(points) * rule.point() - i128::from(self.carry * self.rate.signum());
        let ticks = lacking.unsigned_abs().div_ceil(self.rate.unsigned_abs().into());
        self.since.checked_add(ticks.try_into().ok()?)
    }

    /// Adds as much of `points` as fits, and says how much that was.
    #[inline(always)]
    pub(crate) fn add(&mut self, rule: &PoolRule, points: u64, now: u64) -> u64 {
        let added = points.min(self.max - self.current);
        self.put(self.current + added);
        if points > 0 && self.falls() {
            self.rest(rule, now);
        }
        added
    }

    /// Takes as much of `points` as there is, and says how much that was.
    #[inline]
    pub(crate) fn take(&mut self, rule: &PoolRule, points: u64, now: u64) -> u64 {
        let taken = points.min(self.current);
        self.put(self.current - taken);
        if points > 0 {
            self.interrupt(rule, now);
        }
        taken
    }

    /// Starts its delay again, if it regenerates.
    #[inline]
    pub(crate) fn interrupt(&mut self, rule: &PoolRule, now: u64) {
        if !self.falls() {
            self.rest(rule, now);
        }
    }

    #[inline]
    fn rest(&mut self, rule: &PoolRule, now: u64) {
        self.since = now.saturating_add(rule.delay);
    }

    #[inline]
    fn falls(&self) -> bool {
        (if self.rate == 0 { self.own_rate } else { self.rate }) < 0
    }

    #[inline]
    pub(crate) fn put(&mut self, current: u64) {
        if current != self.current && current == self.max {
            self.anchor = None;
        }
        self.current = current;
    }

    #[inline]
    pub(crate) fn resize(&mut self, rule: &PoolRule, max: u64) {
        if std::mem::take(&mut self.is_fresh) {
            (self.current, self.max) = (rule.start.min(max), max);
        } else if max != self.max {
            self.current = match rule.on_max_change {
                MaxChange::KeepValue => self.current.min(max),
                MaxChange::KeepRatio => self.rescale(rule, max),
            };
            self.max = max;
        }
    }

    #[inline(never)]
    fn rescale(&mut self, rule: &PoolRule, max: u64) -> u64 {
        // A change of maximum never kills. The point that this lends is not counted as its own.
        let least = u64::from(rule.kind == Kind::Health && self.current > 0);
        let anchor = self.anchor.map_or(self.gauge(), |anchor| {
            let own = anchor.share_of(self.max);
            match self.current == own.max(least) {
                true => anchor,
                false => Gauge {
                    current: self.current.saturating_sub(own.max(least) - own),
                    ..self.gauge()
                },
            }
        });
        self.anchor = Some(anchor);
        anchor.share_of(max).max(least)
    }

    /// Leaves it empty, with no memory of the life that has ended.
    pub(crate) fn empty(&mut self, now: u64) {
        (self.current, self.anchor, self.carry, self.since) = (0, None, 0, now);
    }

    /// Whether all its arithmetic is sound, for one that comes from outside.
    pub(crate) fn is_sound(&self, rule: &PoolRule) -> bool {
        let is_max = |max| rule.hold_max(max as f64) == max;
        let is_rate = |rate: i64| {
            rate.unsigned_abs() <= MAX_RATE * MILLION as u64
                && rule.hold_rate(rate.signum() as f64).signum() == rate.signum()
        };
        [Some(self.gauge()), self.anchor]
            .iter()
            .flatten()
            .all(|it| it.current <= it.max && is_max(it.max))
            && is_max(self.own_max)
            && is_rate(self.rate)
            && is_rate(self.own_rate)
            && i128::from(self.carry).abs() < rule.point()
    }
}
