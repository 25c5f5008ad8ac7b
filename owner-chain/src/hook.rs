//! A game's code, attached to an owner under a key.

use std::any::{Any, TypeId};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};

use crate::{ChainError, Placement};

/// Why a game's code gave no answer. Any error converts into one with `?`, and so does a string.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Marks `dyn Trait` as something that a system looks for among hooks. The system that publishes
/// the trait implements this.
pub trait Seam: Send + Sync + 'static {
    /// Tells whether the system would find an implementer on an owner.
    const PLACEMENT: Placement = |_, _| None;
}

/// Code that implements one [`Seam`], with the key that a [`Registry`](crate::Registry) knows it by.
///
/// The code is immutable and shared by clones. Whatever changes belongs in the host, where saves
/// and rollbacks see it.
#[derive(Clone)]
pub struct Hook {
    /// The [`bit_of`] its seam.
    bit: u64,
    is_enabled: bool,
    placement: Placement,
    /// A `Box<S>`, for the seam `S`.
    code: Arc<dyn Any + Send + Sync>,
    label: Arc<Label>,
}

struct Label {
    key: String,
    config: String,
    logged: Arc<Logged>,
}

/// What has been logged. It reaches no value and no save.
#[derive(Default)]
pub(crate) struct Logged {
    failure: AtomicBool,
    advice: AtomicBool,
}

/// What a save holds of a [`Hook`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedHook {
    /// Its key in the registry.
    pub key: String,
    /// What the registry makes it from. Its meaning is the game's.
    pub config: String,
    /// Whether it is switched on.
    pub is_enabled: bool,
    #[serde(skip)]
    pub(crate) carried: Option<Hook>,
}

impl SavedHook {
    /// Whether it has its code with it, from [`Hook::carry`].
    pub fn is_carried(&self) -> bool {
        self.carried.is_some()
    }
}

impl Hook {
    /// An enabled hook. Seams have a method `into_hook` that calls this.
    pub fn new<S: Seam + ?Sized>(key: impl Into<String>, code: Box<S>) -> Self {
        let label = Label { key: key.into(), config: String::new(), logged: Arc::default() };
        Self {
            bit: bit_of::<S>(),
            is_enabled: true,
            placement: S::PLACEMENT,
            code: Arc::new(code),
            label: label.into(),
        }
    }

    /// This hook, with a narrower placement than its seam's.
    #[must_use]
    pub fn placed(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    pub(crate) fn placement(&self) -> Placement {
        self.placement
    }

    pub(crate) fn made_as(self, saved: &SavedHook, logged: &Arc<Logged>) -> Self {
        let (key, config, logged) = (saved.key.clone(), saved.config.clone(), logged.clone());
        Self { label: Label { key, config, logged }.into(), ..self }
    }

    pub(crate) fn switched(self, is_enabled: bool) -> Self {
        Self { is_enabled, ..self }
    }

    /// Its key.
    pub fn key(&self) -> &str {
        &self.label.key
    }

    /// Whether it is a clone of `other`.
    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.label, &other.label)
    }

    /// Whether it is switched on.
    pub fn is_enabled(&self) -> bool {
        self.is_enabled
    }

    /// What to save of it.
    pub fn save(&self) -> SavedHook {
        let Label { key, config, .. } = &*self.label;
        SavedHook {
            key: key.clone(),
            config: config.clone(),
            is_enabled: self.is_enabled,
            carried: None,
        }
    }

    /// The same with its code, for state that is rebuilt in memory. Any registry restores that.
    pub fn carry(&self) -> SavedHook {
        SavedHook { carried: Some(self.clone()), ..self.save() }
    }

    /// Its code, if it is switched on and implements `S`.
    #[inline(always)]
    pub fn code<S: Seam + ?Sized>(&self) -> Option<&S> {
        let code = (self.is_enabled && self.bit == bit_of::<S>()).then_some(&*self.code)?;
        code.downcast_ref::<Box<S>>().map(|code| &**code)
    }

    /// Runs a call into its code. A panic becomes a failure, where panics unwind.
    ///
    /// # Errors
    ///
    /// The failure, which has been [reported](Self::report).
    #[inline(always)]
    pub fn call<T>(&self, call: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
        let result =
            catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| Err(panicked(panic)));
        result.inspect_err(|failure| self.report(failure))
    }

    /// Tells `tracing` what went wrong with it, unless something has already.
    #[cold]
    pub fn report(&self, trouble: &dyn fmt::Display) {
        if !self.label.logged.failure.swap(true, Ordering::Relaxed) {
            tracing::warn!(hook = self.key(), "the hook `{}` failed: {trouble}", self.key());
        }
    }

    /// As [`report`](Self::report), for what is suspect and is no failure. Neither silences the other.
    #[cold]
    pub fn advise(&self, advice: &dyn fmt::Display) {
        if !self.label.logged.advice.swap(true, Ordering::Relaxed) {
            tracing::warn!(hook = self.key(), "the hook `{}` {advice}", self.key());
        }
    }
}

/// One of 64 bits, which the compiler works out. Two seams may share one, which only costs time.
#[inline(always)]
fn bit_of<S: ?Sized + 'static>() -> u64 {
    struct Sum(u64);
    impl Hasher for Sum {
        #[inline(always)]
        fn write(&mut self, bytes: &[u8]) {
            self.0 = bytes.iter().fold(self.0, |sum, &byte| sum + u64::from(byte));
        }

        fn finish(&self) -> u64 {
            self.0
        }
    }
    let mut sum = Sum(0);
    TypeId::of::<S>().hash(&mut sum);
    1 << (sum.0 % 64)
}

#[cold]
fn panicked(payload: Box<dyn Any + Send>) -> Failure {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    format!("it panicked: {}", text.or(payload.downcast_ref().copied()).unwrap_or("no message"))
        .into()
}

impl fmt::Debug for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Label { key, config, .. } = &*self.label;
        f.debug_tuple("Hook").field(key).field(config).field(&self.is_enabled).finish()
    }
}

/// The hooks of one owner, in the order attached. Several may have one key, and are then switched
/// and removed together.
#[derive(Clone, Debug, Default)]
pub struct Hooks {
    list: Vec<Hook>,
    /// The bits of all of them, since most lookups find nothing.
    bits: u64,
}

impl Hooks {
    /// For an owner that has none.
    pub const NONE: &'static Self = &Self::new();

    /// No hooks yet.
    pub const fn new() -> Self {
        Self { list: Vec::new(), bits: 0 }
    }

    /// Attaches one more hook, beside any that has the same key. It does not
    /// [check its place](crate::Chain::check_placement).
    pub fn add(&mut self, hook: Hook) {
        self.bits |= hook.bit;
        self.list.push(hook);
    }

    /// Removes the hooks with this key.
    ///
    /// # Errors
    ///
    /// [`ChainError::NoHook`] if there is none.
    pub fn remove(&mut self, key: &str) -> Result<(), ChainError> {
        let removed = self.list.extract_if(.., |hook| hook.key() == key).count();
        self.bits = self.list.iter().fold(0, |bits, hook| bits | hook.bit);
        (removed > 0).ok_or_else(|| ChainError::NoHook(key.into()))
    }

    /// Switches the hooks with this key on or off. No lookup finds one that is off.
    ///
    /// # Errors
    ///
    /// [`ChainError::NoHook`] if there is none.
    pub fn set_enabled(&mut self, key: &str, is_enabled: bool) -> Result<(), ChainError> {
        let mut matching = self.list.iter_mut().filter(|hook| hook.key() == key).peekable();
        matching.peek().ok_or_else(|| ChainError::NoHook(key.into()))?;
        matching.for_each(|hook| hook.is_enabled = is_enabled);
        Ok(())
    }

    /// All of them, on or off.
    #[inline]
    pub fn as_slice(&self) -> &[Hook] {
        &self.list
    }

    /// Whether they are clones of `other`'s, and switched the same way.
    #[inline]
    pub(crate) fn are(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&Hook, &Hook)| {
            a.is(b)
                && a.is_enabled == b.is_enabled
                && std::ptr::fn_addr_eq(a.placement, b.placement)
        };
        self.list.len() == other.list.len() && self.list.iter().zip(&other.list).all(is_same)
    }

    /// Those that are on and implement `S`, each with its code.
    #[inline(always)]
    pub fn implementing<S: Seam + ?Sized>(&self) -> impl Iterator<Item = (&Hook, &S)> {
        let candidates = if self.bits & bit_of::<S>() == 0 { &[][..] } else { &self.list };
        candidates.iter().filter_map(|hook| Some((hook, hook.code()?)))
    }

    /// Whether there is any such.
    #[inline(always)]
    pub fn has<S: Seam + ?Sized>(&self) -> bool {
        self.bits & bit_of::<S>() != 0 && self.implementing::<S>().next().is_some()
    }
}

impl FromIterator<Hook> for Hooks {
    fn from_iter<I: IntoIterator<Item = Hook>>(hooks: I) -> Self {
        let mut all = Self::new();
        hooks.into_iter().for_each(|hook| all.add(hook));
        all
    }
}
