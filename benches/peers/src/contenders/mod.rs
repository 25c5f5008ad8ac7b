//! Each way to keep the sheet, set up as its own documentation advises and as fast as we could.

mod bevy_gauge;
mod game_stat;
mod hand;
mod ours;

pub use self::bevy_gauge::BevyGauge;
pub use self::game_stat::GameStat;
pub use hand::Hand;
pub use ours::Ours;

use crate::sheet::Stat;

/// A game full of characters.
pub trait Contender: 'static {
    const NAME: &'static str;
    const HAS_NAMES: bool = true;
    const MAY_ALLOCATE: bool = true;

    type Character;
    /// The fastest way to name a stat.
    type Key: Copy;

    fn new() -> Self;
    fn key(&self, stat: Stat) -> Self::Key;
    /// Adds this many characters with their gear on.
    fn spawn(&mut self, count: usize);
    fn despawn_all(&mut self);
    fn writer(&mut self) -> impl Writer<Self::Character>;
    fn characters(&mut self) -> impl Iterator<Item = &Self::Character>;
    fn read(character: &Self::Character, key: Self::Key) -> f64;
    fn read_name(character: &Self::Character, name: &str) -> f64;
}

/// What a game's system holds while it changes characters, each known by its index.
pub trait Writer<Character> {
    type Buff;

    fn character(&self, index: usize) -> &Character;
    fn set_strength(&mut self, index: usize, strength: f32);
    fn add_buff(&mut self, index: usize) -> Self::Buff;
    fn remove_buff(&mut self, index: usize, buff: Self::Buff);
}
