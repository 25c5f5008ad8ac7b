//! Limits how deep a game's code can read through itself.

use std::cell::Cell;

use crate::Error;

const MAX_DEPTH: usize = 64;

thread_local! {
    /// It is kept for the thread, since that code can start a new pass as well as join one.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    /// Once set, every read fails until the outermost ends. Otherwise code that reads twice at each
    /// level would run into the limit 2^64 times.
    static IS_EXCEEDED: Cell<bool> = const { Cell::new(false) };
}

/// One level of reading, which lasts until it is dropped.
pub(super) struct Level(usize);

impl Level {
    #[inline]
    pub(super) fn enter() -> Result<Self, Error> {
        let level = Self(DEPTH.replace(DEPTH.get() + 1));
        IS_EXCEEDED.set(level.0 > MAX_DEPTH || (level.0 > 0 && IS_EXCEEDED.get()));
        level.check().map(|()| level)
    }

    /// Fails if any read inside this one has gone too deep.
    #[inline]
    pub(super) fn check(&self) -> Result<(), Error> {
        if IS_EXCEEDED.get() { Err(Error::TooDeep(MAX_DEPTH)) } else { Ok(()) }
    }
}

impl Drop for Level {
    #[inline]
    fn drop(&mut self) {
        DEPTH.set(self.0);
    }
}
