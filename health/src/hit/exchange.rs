//! A whole hit: what it does to the victim, and what comes back to the attacker.

use attributes_owner_chain::{Host, Owner};

use super::strike::Strike;
use super::{Crit, Hit, HitReceipt, Stage};
use crate::draft::{Draft, Events, Plan};
use crate::party::Party;
use crate::{Heal, HealthError, Stat};

/// Plans a hit, and fills `receipt` in.
pub(crate) fn exchange(
    host: &dyn Host,
    victim: Owner,
    hit: &Hit<'_>,
    plan: &mut Plan,
    receipt: &mut HitReceipt,
) -> Result<(), HealthError> {
    let Plan { sheets: [own_sheet, attackers_sheet], dice, events } = plan;
    let HitReceipt { impact, lifesteal, reflected } = receipt;
    let (timeline, (victim, health)) = (host.timeline()?, Party::with_health(host, victim)?);
    let attacker = match hit.attacker {
        Some(attacker) => Party::find(host, attacker)?,
        None => None,
    };
    let mut draft = Draft::new(victim, health, timeline.now(), own_sheet, events)?;
    let mut strike = Strike::new(hit, (attacker.as_ref(), &victim), &draft, timeline.dice, impact);
    let has_landed = strike.land(&mut draft, events)?;

    let mut has_concluded = false;
    if has_landed
        && !hit.is_indirect
        && let Some(attacker) = attacker.as_ref().filter(|it| it.site.owner != victim.site.owner)
        && let Some(health) = attacker.health.filter(|it| it.state.death.is_none())
    {
        let stolen = strike.returned(Stage::Lifesteal, attacker, Stat::Lifesteal)?;
        let returned = strike.returned(Stage::Reflect, &victim, Stat::Reflect)?;
        if stolen > 0.0 || returned > 0.0 {
            let mut other = Draft::new(*attacker, health, timeline.now(), attackers_sheet, events)?;
            if stolen > 0.0 {
                let heal = Heal { is_lifesteal: true, ..Heal::new(stolen).by(hit.attacker) };
                *lifesteal = Some(other.heal(&heal, events)?);
            }
            if returned > 0.0 {
                let (hit, impact) = (
                    reflection(hit, returned, victim.site.owner),
                    reflected.insert(Default::default()),
                );
                let mut back =
                    Strike::new(&hit, (Some(&victim), attacker), &other, strike.blow.dice, impact);
                has_concluded = trade(&mut strike, &mut draft, &mut back, &mut other, events)?;
            }
        }
    }
    if has_landed && !has_concluded {
        strike.conclude(&mut draft, events)?;
    }
    *dice = Some(strike.blow.dice).filter(|&it| it != timeline.dice);
    drop(strike);
    if !has_landed {
        own_sheet.owner = None;
        events.truncate(0);
    }
    Ok(())
}

/// A hit of `amount` back from `victim`, with the damage types of `hit` in their proportions.
fn reflection<'a>(hit: &Hit<'a>, amount: f64, victim: Owner) -> Hit<'a> {
    let largest = hit.portions.iter().fold(0.0, |largest, it| it.1.max(largest));
    let weight = |portion: f64| if largest > 0.0 { portion / largest } else { 1.0 };
    let total: f64 = hit.portions.iter().map(|it| weight(it.1)).sum();
    let portions = hit.portions.iter().map(|&(name, it)| (name, amount * (weight(it) / total)));
    let plain = Hit::new(0).by(victim).cause("reflect").indirect().crit(Crit::Never);
    Hit { portions: portions.collect(), attacker_factor: Some(1.0), ..plain }
}

/// Lands the reflected hit, and concludes both if it did land.
#[inline(never)]
fn trade<'a>(
    strike: &mut Strike<'_>,
    victim: &mut Draft<'_>,
    back: &mut Strike<'a>,
    attacker: &mut Draft<'a>,
    events: &mut Events,
) -> Result<bool, HealthError> {
    let has_landed = back.land(attacker, events)?;
    strike.blow.dice = back.blow.dice;
    if has_landed {
        let length = events.len();
        strike.conclude(victim, events)?;
        back.follow(strike, events.len() > length);
        back.conclude(attacker, events)?;
        strike.blow.dice = back.blow.dice;
    }
    Ok(has_landed)
}
