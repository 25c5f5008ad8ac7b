//! Chance that is seeded, saved and rolled back with the game.

use oorandom::Rand32;
use serde::{Deserialize, Serialize};

/// A seeded source of chance, which gives the same rolls on every platform. A copy gives the rolls
/// that the original will.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "[[u32; 2]; 2]", from = "[[u32; 2]; 2]")]
pub struct Dice(u64, u64);

/// In halves, since many readers of JSON round a larger number.
impl From<Dice> for [[u32; 2]; 2] {
    fn from(Dice(state, stream): Dice) -> Self {
        [state, stream].map(|it| [(it >> 32) as u32, it as u32])
    }
}

impl From<[[u32; 2]; 2]> for Dice {
    fn from(halves: [[u32; 2]; 2]) -> Self {
        let [state, stream] = halves.map(|[high, low]| u64::from(high) << 32 | u64::from(low));
        Self(state, stream)
    }
}

impl Dice {
    /// The dice with this seed.
    pub fn new(seed: u64) -> Self {
        let (state, stream) = Rand32::new(seed).state();
        Self(state, stream)
    }

    /// Whether something with this chance happens. A certainty either way uses up no roll.
    #[inline]
    pub fn roll(&mut self, chance: f64) -> bool {
        chance >= 1.0 || (chance > 0.0 && f64::from(self.bits()) < chance * (1u64 << 32) as f64)
    }

    fn bits(&mut self) -> u32 {
        let mut generator = Rand32::from_state((self.0, self.1));
        let bits = generator.rand_u32();
        (self.0, self.1) = generator.state();
        bits
    }
}

/// The dice with the seed 0.
impl Default for Dice {
    fn default() -> Self {
        Self::new(0)
    }
}
