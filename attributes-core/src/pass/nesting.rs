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

#[inline]
pub(super) fn deeper<T>(read: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    struct Level(usize);
    impl Drop for Level {
        #[inline]
        fn drop(&mut self) {
            DEPTH.set(self.0);
        }
    }

    let level = Level(DEPTH.replace(DEPTH.get() + 1));
    IS_EXCEEDED.set(level.0 > MAX_DEPTH || (level.0 > 0 && IS_EXCEEDED.get()));
    let result = (!IS_EXCEEDED.get()).then(read);
    result.filter(|_| !IS_EXCEEDED.get()).unwrap_or(Err(Error::TooDeep(MAX_DEPTH)))
}
