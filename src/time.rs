//! Time, for every system that is compiled in.

use attributes_owner_chain::{AsHostMut, ChainError, System, advance};

/// Lets time pass in any [`HostMut`](crate::HostMut).
pub trait Advance: AsHostMut {
    /// Lets `ticks` pass for every system that is compiled in. One step of 5,000 is the same as
    /// 5,000 steps of 1.
    ///
    /// # Errors
    ///
    /// As [`advance`].
    fn advance(&mut self, ticks: u64) -> Result<(), ChainError> {
        self.advance_with(ticks, &mut NoSystem)
    }

    /// The same, with a system of the game's own as well.
    ///
    /// # Errors
    ///
    /// As [`advance`].
    fn advance_with(&mut self, ticks: u64, own: &mut dyn System) -> Result<(), ChainError> {
        advance(
            self.as_host_mut(),
            ticks,
            &mut [
                #[cfg(feature = "health")]
                &mut attributes_health::HealthSystem::default(),
                #[cfg(feature = "status-modifiers")]
                &mut attributes_status_modifiers::StatusModifierSystem,
                #[cfg(feature = "status-effects")]
                &mut attributes_status_effects::StatusSystem::default(),
                #[cfg(feature = "crafting")]
                &mut attributes_crafting::CraftingSystem,
                own,
            ],
        )
    }
}

impl<H: AsHostMut + ?Sized> Advance for H {}

struct NoSystem;

impl System for NoSystem {
    fn phases(&self) -> &[crate::Phase] {
        &[]
    }

    fn run(&mut self, _: &mut dyn crate::HostMut, _: crate::Due) -> Result<(), ChainError> {
        Ok(())
    }
}
