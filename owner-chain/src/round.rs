//! The one way in which every system makes a number whole.

/// How a value is made a whole number. A value within 1e-9 of a threshold counts as being on it,
/// so `100 * 1.15` rounds down to 115.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Round {
    /// Towards minus infinity.
    Down,
    /// Towards plus infinity.
    Up,
    /// To the nearest, with halves away from zero.
    Nearest,
}

impl Round {
    /// How close to a threshold a value must be to count as being on it.
    pub const SNAP: f64 = 1e-9;

    /// Each, by the word that a rules file has for it.
    pub const WORDS: [(&str, Self); 3] =
        [("down", Self::Down), ("up", Self::Up), ("nearest", Self::Nearest)];

    /// `x`, rounded.
    #[inline]
    pub fn apply(self, x: f64) -> f64 {
        let of_the_size = match self {
            Self::Down if x < 0.0 => Self::Up,
            Self::Up if x < 0.0 => Self::Down,
            same => same,
        };
        let whole = x.trunc();
        if of_the_size.carries((x - whole).abs()) { whole + x.signum() } else { whole }
    }

    /// `x`, rounded and held to `0..=i64::MAX`. NaN gives 0.
    #[inline]
    pub fn count(self, x: f64) -> u64 {
        // Processors convert signed numbers in one step, and unsigned ones in many.
        let whole = (x as i64).max(0);
        whole.saturating_add(self.carries(x - whole as f64).into()) as u64
    }

    /// Whether this fraction of a positive number makes one more.
    #[inline]
    fn carries(self, fraction: f64) -> bool {
        match self {
            Self::Down => 1.0 - fraction <= Self::SNAP,
            Self::Up => fraction > Self::SNAP,
            Self::Nearest => fraction >= 0.5 - Self::SNAP,
        }
    }
}
