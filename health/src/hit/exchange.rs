//! A whole hit: what it does to the victim, and what comes back to the attacker.

use attributes_owner_chain::{Host, Owner};

use super::strike::Strike;
use super::{Crit, Hit, HitReceipt, Impact, Portion, Stage};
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
    let Plan { sheets: [own_sheet, attackers_sheet], dice, events, portions: [portions, spare] } =
        plan;
    let HitReceipt { impact, lifesteal, reflected } = receipt;
    let timeline = host.timeline()?;
    let (victim, health) = Party::with_health(host, victim)?;
    let attacker = match hit.attacker {
        Some(attacker) => Party::find(host, attacker)?,
        None => None,
    };
    hit.unpack(&health.profile.combat, portions)?;
    let mut draft = Draft::new(victim, health, timeline.now(), own_sheet, events)?;
    let parties = (attacker.as_ref(), &victim);
    let mut strike = Strike::new((hit, portions), parties, &draft, timeline.dice, impact);
    let has_landed = strike.land(&mut draft, events)?;

    if has_landed
        && !hit.is_indirect
        && let Some(attacker) = attacker.as_ref().filter(|it| it.site.owner != victim.site.owner)
        && let Some(health) = attacker.health.filter(|it| it.state.death.is_none())
        && let stolen = strike.returned(Stage::Lifesteal, attacker, Stat::Lifesteal)?
        && let returned = strike.returned(Stage::Reflect, &victim, Stat::Reflect)?
        && (stolen > 0.0 || returned > 0.0)
    {
        let mut other = Draft::new(*attacker, health, timeline.now(), attackers_sheet, events)?;
        if stolen > 0.0 {
            let [carry, _] = other.state.carries;
            let heal = Heal { is_lifesteal: true, carry, ..Heal::new(stolen).by(hit.attacker) };
            other.state.carries[0] = lifesteal.insert(other.heal(&heal, events)?).remainder;
        }
        if returned > 0.0 {
            let back = (returned, spare, reflected.get_or_insert_default());
            reflect(&mut strike, &mut draft, &mut other, back, events)?;
        } else {
            strike.conclude(&mut draft, events)?;
        }
    } else if has_landed {
        strike.conclude(&mut draft, events)?;
    }
    if strike.blow.now.dice != timeline.dice {
        *dice = Some(strike.blow.now.dice);
    }
    if !has_landed {
        own_sheet.owner = None;
        events.clear();
    }
    Ok(())
}

/// Hits the attacker for `amount`, with the damage types of its own hit in their proportions, and
/// concludes both hits.
#[inline(never)]
fn reflect(
    strike: &mut Strike<'_>,
    victim: &mut Draft<'_>,
    attacker: &mut Draft<'_>,
    (amount, portions, impact): (f64, &mut Vec<Portion>, &mut Impact),
    events: &mut Events,
) -> Result<(), HealthError> {
    let (Hit { single, mixed, .. }, parties) = (*strike.blow.hit, [victim.party, attacker.party]);
    let hit = Hit::new(0).by(strike.blow.victim).cause("reflect").indirect().crit(Crit::Never);
    let hit =
        Hit { single, mixed, attacker_factor: Some(1.0), carry: victim.state.carries[1], ..hit };
    // Under other rules, a type that the attacker does not know is its first.
    let kind = |name| attacker.profile.combat.damage_type(name).unwrap_or_default();
    portions.clear();
    portions.extend(hit.portions().map(|(name, amount)| Portion { kind: kind(name), amount }));
    portions.sort_unstable_by_key(Portion::order);
    let dice = strike.blow.now.dice;
    let mut back =
        Strike::new((&hit, portions), (Some(&parties[0]), &parties[1]), attacker, dice, impact);
    back.blow.now.is_clamped = false;
    back.blow.share_out(amount);
    let has_landed = back.land(attacker, events)?;

    victim.state.carries[1] = back.impact.remainder;
    let length = events.len();
    strike.blow.now.dice = back.blow.now.dice;
    strike.conclude(victim, events)?;
    if has_landed {
        back.follow(strike, events.len() > length);
        back.conclude(attacker, events)?;
        strike.blow.now.dice = back.blow.now.dice;
    }
    Ok(())
}
