//! What a hit did at each stage.

use std::fmt;
use std::ops::Deref;

use attributes_document::readable;

use serde::{Deserialize, Serialize};

use crate::HealReceipt;

/// The stages of a hit, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// A victim that is dead or invulnerable is not hit.
    Guard,
    /// A team-mate takes the share `friendly_fire`.
    Teams,
    /// The attacker's modifiers multiply it, or cancel it.
    Attacker,
    /// A crit multiplies it.
    Crit,
    /// What penetration leaves of the armour lessens it.
    Armor,
    /// The victim's affinities multiply each portion.
    Affinity,
    /// It is made whole.
    Rounding,
    /// Shields take what they can.
    Shields,
    /// Health takes the rest, or all that it has. Then a victim may be executed.
    Health,
    /// The attacker is healed by a share of what was dealt.
    Lifesteal,
    /// The attacker is hit by a share of what was dealt.
    Reflect,
    /// A victim with no health dies, unless that is vetoed. Only such a hit has this stage.
    Death,
}

impl Stage {
    #[rustfmt::skip]
    const ALL: [Self; 12] = [
        Self::Guard, Self::Teams, Self::Attacker, Self::Crit, Self::Armor, Self::Affinity,
        Self::Rounding, Self::Shields, Self::Health, Self::Lifesteal, Self::Reflect, Self::Death,
    ];
}

/// Whether a hit landed. If not, it changed nothing but the dice, and has no event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HitOutcome {
    /// It did, perhaps for 0.
    #[default]
    Landed,
    /// The victim was dead already.
    Dead,
    /// The victim was invulnerable.
    Invulnerable,
    /// The victim is of the attacker's team, and there is no friendly fire.
    Friendly,
    /// An attacker's modifier or a rule cancelled it.
    Cancelled,
}

/// What a hit did to its victim, which this dereferences to, and to its attacker.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct HitReceipt {
    /// What it did to the victim.
    pub impact: Impact,
    /// The attacker's lifesteal, if there was any.
    pub lifesteal: Option<HealReceipt>,
    /// What the reflected hit did to the attacker, if there was one.
    pub reflected: Option<Impact>,
}

/// What a hit did to one owner. It prints as its steps.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// Whether it landed.
    pub outcome: HitOutcome,
    /// The sum of its portions at the start, each held to [`MAX_POINTS`](crate::MAX_POINTS).
    pub amount: f64,
    /// Whether it was a crit.
    pub is_critical: bool,
    /// What rounding left over.
    pub remainder: f64,
    /// What shields took.
    pub absorbed: u64,
    /// What health lost.
    pub lost: u64,
    /// What was left when health had run out.
    pub overkill: u64,
    /// Whether it left the victim below the attacker's execute threshold.
    pub is_executed: bool,
    /// Whether the victim died of it.
    pub is_fatal: bool,
    /// The amount after each stage that has a bit in `noted`.
    after: [f64; Stage::ALL.len()],
    noted: u16,
    clamped: u16,
    ruled: Vec<(Stage, String, f64, bool)>,
}

/// What one stage or rule did to the amount of a hit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HitStep<'a> {
    /// The stage.
    pub stage: Stage,
    /// The key of the [`DamageRule`](crate::DamageRule), if it was one and not the stage itself.
    pub rule: Option<&'a str>,
    /// The amount before.
    pub before: f64,
    /// The amount after.
    pub after: f64,
    /// Whether a number was held to its range: an answer, a stat, or the amount itself.
    pub is_clamped: bool,
}

impl Impact {
    /// Each stage and rule that changed the amount or clamped something, in order. The first starts
    /// from [`amount`](Self::amount), each goes on from the one before, and the last ends at
    /// [`lost`](Self::lost).
    pub fn steps(&self) -> impl Iterator<Item = HitStep<'_>> {
        let all = Stage::ALL.into_iter().flat_map(|stage| {
            let has = |bits: u16| bits >> stage as u16 & 1 == 1;
            let rules = self.ruled.iter().filter(move |it| it.0 == stage);
            let own = (stage, None, self.after[stage as usize], has(self.clamped));
            rules
                .map(|it| (it.0, Some(it.1.as_str()), it.2, it.3))
                .chain(has(self.noted).then_some(own))
        });
        let steps = all.scan(self.amount, |amount, (stage, rule, after, is_clamped)| {
            Some(HitStep {
                stage,
                rule,
                before: std::mem::replace(amount, after),
                after,
                is_clamped,
            })
        });
        steps.filter(|step| step.before != step.after || step.is_clamped)
    }

    #[inline(always)]
    pub(super) fn note(&mut self, stage: Stage, after: f64) {
        self.after[stage as usize] = after;
        self.noted |= 1 << stage as u16;
    }

    #[cold]
    pub(super) fn note_clamp(&mut self, stage: Stage) {
        self.clamped |= 1 << stage as u16;
    }

    pub(super) fn note_rule(&mut self, stage: Stage, key: &str, after: f64, is_clamped: bool) {
        self.ruled.push((stage, key.into(), after, is_clamped));
    }
}

impl Deref for HitReceipt {
    type Target = Impact;

    fn deref(&self) -> &Impact {
        &self.impact
    }
}

impl fmt::Display for Impact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", readable(self.amount))?;
        for HitStep { stage, rule, after, is_clamped, .. } in self.steps() {
            let name = rule.map_or(format!("{stage:?}").to_lowercase(), |key| format!("`{key}`"));
            write!(
                f,
                " -> {} ({name}{})",
                readable(after),
                if is_clamped { ", clamped" } else { "" }
            )?;
        }
        match self.outcome {
            HitOutcome::Landed if self.is_fatal => f.write_str(": fatal"),
            HitOutcome::Landed => Ok(()),
            other => write!(f, ": {}", format!("{other:?}").to_lowercase()),
        }
    }
}

/// As that of its [`Impact`].
impl fmt::Display for HitReceipt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.impact.fmt(f)
    }
}
