//! An application of a status, and what its receiver makes of it before stacking.

use attributes_owner_chain::{Chain, ChainError, Hooks, Host, Owner, Round, Site, Tick};
use serde::{Deserialize, Serialize};

use crate::rules::StatusRule;
use crate::state::{Strength, saturate};
use crate::{
    DiminishingDef, Incoming, StatusEffect, StatusError, StatusPotency, StatusPower,
    StatusResistance, Statuses,
};

/// A status on its way to a receiver.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Application<'a> {
    /// Its name.
    pub status: &'a str,
    /// Who is credited with it. It need have no statuses.
    pub source: Option<Owner>,
    /// In place of the definition's. It must be finite.
    pub magnitude: Option<f64>,
    /// In place of the definition's. It must not be 0.
    pub duration: Option<u64>,
    /// How many stacks it brings, if the status has stacks. It must not be 0.
    pub stacks: u32,
}

/// What came of an application.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StatusOutcome {
    /// The receiver did not have it. Under [`Stacking::Strongest`](crate::Stacking::Strongest), it did
    /// not have this magnitude from this source.
    Applied,
    /// It had it, and has no more stacks than before.
    Refreshed,
    /// It had it, and has more stacks.
    Stacked,
    /// It met an immunity, a status that blocks it, the end of diminishing returns, or the dead.
    Immune,
    /// It would have lasted no time, or is weaker than all that `strongest` has room for.
    Resisted,
}

impl<'a> Application<'a> {
    /// One stack of a status as it is defined, from nobody.
    pub fn of(status: &'a str) -> Self {
        Self { status, source: None, magnitude: None, duration: None, stacks: 1 }
    }

    /// This application from `source`.
    #[must_use]
    pub fn by(self, source: impl Into<Option<Owner>>) -> Self {
        Self { source: source.into(), ..self }
    }

    /// This application with another magnitude.
    #[must_use]
    pub fn magnitude(self, magnitude: impl Into<f64>) -> Self {
        Self { magnitude: Some(magnitude.into()), ..self }
    }

    /// This application with another duration.
    #[must_use]
    pub fn duration(self, ticks: u64) -> Self {
        Self { duration: Some(ticks), ..self }
    }

    /// This application with more stacks.
    #[must_use]
    pub fn stacks(self, stacks: u32) -> Self {
        Self { stacks, ..self }
    }

    pub(crate) fn validate(&self) -> Result<(), StatusError> {
        match *self {
            Self { magnitude: Some(it), .. } if !it.is_finite() => Err(StatusError::NotFinite(it)),
            Self { duration: Some(0), .. } => Err(StatusError::Zero("a duration")),
            Self { stacks: 0, .. } => Err(StatusError::Zero("a number of stacks")),
            _ => Ok(()),
        }
    }
}

/// An application that has passed immunity, potency and resistance.
#[derive(Clone, Copy)]
pub(crate) struct Admitted {
    pub(crate) strength: Strength,
    pub(crate) source: Option<Owner>,
    pub(crate) duration: Option<u64>,
    pub(crate) stacks: u32,
    pub(crate) is_aura: bool,
}

impl Statuses {
    /// What is left of an application for stacking, or why nothing is.
    pub(crate) fn admit(
        &self,
        site: Site<'_>,
        rule: &StatusRule,
        application: &Application<'_>,
        is_aura: bool,
    ) -> Result<Result<Admitted, StatusOutcome>, ChainError> {
        let Application { source, magnitude, duration, stacks, .. } = *application;
        let diminished =
            if is_aura { 1.0 } else { self.diminished_share(rule, site.host.timeline()?.now()) };
        if self.is_immune(rule) || diminished == 0.0 {
            return Ok(Err(StatusOutcome::Immune));
        }
        let status = Incoming { rule, receiver: site.owner, source };
        let strength = measure(site.host, status, magnitude.unwrap_or(rule.def.magnitude))?;
        let ask = |it: &dyn StatusResistance| it.factor(site, status);
        let kept =
            hooks_of(site)?.product::<dyn StatusResistance>(0.0..=1.0, ask)?.value * diminished;
        let duration = duration.or(rule.def.duration).filter(|_| !is_aura);
        let duration = duration
            .map(|it| if kept < 1.0 { Round::Nearest.count(it as f64 * kept).min(it) } else { it });
        if kept == 0.0 || duration == Some(0) {
            return Ok(Err(StatusOutcome::Resisted));
        }
        Ok(Ok(Admitted { strength, source, duration, stacks, is_aura }))
    }

    fn diminished_share(&self, rule: &StatusRule, now: Tick) -> f64 {
        let Some((group, DiminishingDef { factors, .. })) = diminishing(rule) else { return 1.0 };
        let count = self.diminished.get(group).filter(|it| now < it.1).map_or(0, |it| it.0);
        factors.get(count as usize).or(factors.last()).copied().unwrap_or(1.0)
    }

    /// Counts an application that has taken hold towards diminishing returns.
    pub(crate) fn diminish(&mut self, rule: &StatusRule, admitted: &Admitted, now: Tick) {
        let Some((group, def)) = diminishing(rule) else { return };
        let end =
            Tick(now.0.saturating_add(admitted.duration.unwrap_or(0)).saturating_add(def.reset));
        match self.diminished.get_mut(group) {
            Some((count, until)) if now < *until => {
                (*count, *until) = (count.saturating_add(1), end.max(*until))
            }
            _ => _ = self.diminished.insert(group.into(), (1, end)),
        }
    }
}

fn diminishing(rule: &StatusRule) -> Option<(&str, &DiminishingDef)> {
    let def = rule.def.diminishing.as_ref()?;
    Some((def.group.as_deref().unwrap_or(&rule.name), def))
}

/// Asks the source and the receiver what they make of a magnitude.
pub(crate) fn measure(
    host: &dyn Host,
    status: Incoming<'_>,
    base: f64,
) -> Result<Strength, ChainError> {
    let (site, any) = (Site { host, owner: status.receiver }, || 0.0..=f64::MAX);
    let mut magnitude = base;
    if let Some(source) = status.source.map(|owner| Site { host, owner }) {
        let power =
            hooks_of(source)?.product::<dyn StatusPower>(any(), |it| it.factor(source, status))?;
        magnitude = saturate(magnitude * power.value);
    }
    let hooks = hooks_of(site)?;
    let potency = hooks.product::<dyn StatusPotency>(any(), |it| it.factor(site, status))?;
    let captured = hooks.product::<dyn StatusEffect>(any(), |it| it.capture(site, status))?.value;
    Ok(Strength { base, magnitude: saturate(magnitude * potency.value), captured })
}

/// None, for an owner that is despawned.
fn hooks_of(site: Site<'_>) -> Result<&Hooks, ChainError> {
    Ok(site.host.hooks_of(site.owner)?.unwrap_or(Hooks::NONE))
}
