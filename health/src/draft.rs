//! Every operation is made on copies, which are then committed. A preview is one that is not.

use std::any::TypeId;
use std::cell::Cell;

use attributes_owner_chain::plumbing::Poll;
use attributes_owner_chain::{ChainError, Commands, Dice, Host, HostMut, Owner, Tick};

use crate::hit::Portion;
use crate::party::Party;
use crate::pool::{Kind, Pool};
use crate::rules::{Profile, ShieldId};
use crate::state::{Shield, State};
use crate::{Death, Health, HealthChange, HealthError, HealthEvent, HealthRules, LifeEvent};

/// All that one operation changes. Each thread keeps one, so that operations allocate nothing.
pub(crate) struct Plan {
    /// The owner that it is about, and for a hit the attacker.
    pub(crate) sheets: [Sheet; 2],
    /// The dice after it, if it rolled any.
    pub(crate) dice: Option<Dice>,
    pub(crate) events: Events,
    /// Room for the portions of a hit, and of its reflection.
    pub(crate) portions: [Vec<Portion>; 2],
}

/// A place for the copy of one owner's state.
pub(crate) struct Sheet {
    /// None, if it is not to be committed.
    pub(crate) owner: Option<Owner>,
    state: State,
}

pub(crate) struct Events {
    list: Vec<HealthEvent>,
    is_preview: bool,
}

thread_local!(static SPARE: Cell<Option<Box<Plan>>> = const { Cell::new(None) });

impl Plan {
    /// Plans an operation and commits it.
    #[inline(always)]
    pub(crate) fn commit<T>(
        host: &mut dyn HostMut,
        operation: impl FnOnce(&dyn Host, &mut Self) -> Result<T, HealthError>,
    ) -> Result<T, HealthError> {
        Self::lend(false, |plan| {
            let result = host.read(|host| operation(host, plan));
            if result.is_ok() {
                plan.write(host)?;
            }
            result
        })
    }

    /// Plans an operation and forgets it.
    #[inline(always)]
    pub(crate) fn preview<T>(operation: impl FnOnce(&mut Self) -> T) -> T {
        Self::lend(true, operation)
    }

    #[inline(always)]
    fn lend<T>(is_preview: bool, operation: impl FnOnce(&mut Self) -> T) -> T {
        let mut plan = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_else(Self::empty);
        plan.events.list.clear();
        (plan.events.is_preview, plan.dice) = (is_preview, None);
        plan.sheets.iter_mut().for_each(|sheet| sheet.owner = None);
        let result = operation(&mut plan);
        _ = SPARE.try_with(|spare| spare.set(Some(plan)));
        result
    }

    #[cold]
    fn empty() -> Box<Self> {
        let sheet = || Sheet { owner: None, state: State::new(&HealthRules::default().plain) };
        let events = Events { list: Vec::new(), is_preview: false };
        Box::new(Self {
            sheets: [sheet(), sheet()],
            dice: None,
            events,
            portions: Default::default(),
        })
    }

    #[inline(always)]
    fn write(&mut self, host: &mut dyn HostMut) -> Result<(), HealthError> {
        if let Some(dice) = self.dice {
            host.timeline_mut()?.dice = dice;
        }
        let mut lives = [None; 2];
        for (Sheet { owner, state }, life) in self.sheets.iter().zip(&mut lives) {
            if let Some(owner) = *owner {
                let (stored, is_alive) =
                    (&mut host.quietly::<Health>(owner)?.state, state.death.is_none());
                if stored.death.is_none() != is_alive {
                    *life = Some(LifeEvent { owner, is_alive });
                }
                let is_void = stored.is_like(state);
                stored.clone_from(state);
                if !is_void {
                    host.note_change(owner, TypeId::of::<Health>());
                }
            }
        }
        if !self.events.list.is_empty() || lives != [None; 2] {
            self.publish(host, lives);
        }
        Ok(())
    }

    #[inline(never)]
    fn publish(&mut self, host: &mut dyn HostMut, lives: [Option<LifeEvent>; 2]) {
        Commands::after(host, |host| {
            Commands::publish(host, lives.into_iter().flatten().map(|it| (it.owner, it)));
            Commands::publish(host, self.events.list.drain(..).map(|it| (it.owner, it)));
        });
    }
}

impl Events {
    pub(crate) fn len(&self) -> usize {
        self.list.len()
    }

    pub(crate) fn clear(&mut self) {
        self.list.clear();
    }

    /// Moves the last to `index`, if there is one past `length`.
    #[inline]
    pub(crate) fn move_last(&mut self, length: usize, index: usize) {
        if self.list.len() > length {
            self.list[index..].rotate_right(1);
        }
    }
}

/// A copy of an owner's state, brought up to the present.
pub(crate) struct Draft<'a> {
    pub(crate) party: Party<'a>,
    pub(crate) profile: &'a Profile,
    pub(crate) state: &'a mut State,
    /// The age of the health.
    pub(crate) now: u64,
    pub(crate) tick: Tick,
    is_heard: bool,
}

impl<'a> Draft<'a> {
    /// The draft of the owner that `plan` is about, and the plan's events.
    pub(crate) fn open(
        host: &'a dyn Host,
        owner: Owner,
        plan: &'a mut Plan,
    ) -> Result<(Self, &'a mut Events), HealthError> {
        let (Plan { sheets: [sheet, _], events, .. }, now) = (plan, host.timeline()?.now());
        let (party, health) = Party::with_health(host, owner)?;
        Ok((Self::new(party, health, now, sheet, events)?, events))
    }

    #[inline(always)]
    pub(crate) fn new(
        party: Party<'a>,
        health: &'a Health,
        tick: Tick,
        Sheet { owner, state }: &'a mut Sheet,
        events: &mut Events,
    ) -> Result<Self, ChainError> {
        *owner = Some(party.site.owner);
        state.clone_from(&health.state);
        let is_heard =
            !events.is_preview && Commands::is_heard::<HealthEvent>(party.site.host, party.hooks);
        let mut draft =
            Self { party, profile: &health.profile, state, now: health.age(tick), tick, is_heard };
        draft.catch_up(events)?;
        Ok(draft)
    }

    /// Settles every pool, and gives it the maximum that it should have.
    #[inline(always)]
    pub(crate) fn catch_up(&mut self, events: &mut Events) -> Result<(), ChainError> {
        let (poll, Self { party, now, tick: at, is_heard, .. }) = (Poll::new(self.tick), &*self);
        let (party, now, at, is_heard) = (*party, *now, *at, *is_heard);
        self.state.try_for_each(
            self.profile,
            #[inline(always)]
            |rule, pool| {
                let (before, after) = (pool.max, party.max(&poll, rule, pool)?);
                if is_heard && before != after && !pool.is_fresh {
                    let change =
                        HealthChange::MaxChanged { pool: rule.name.clone(), before, after };
                    events.list.push(HealthEvent { owner: party.site.owner, at, change });
                }
                pool.settle(rule, now);
                pool.resize(rule, after);
                Ok::<_, ChainError>(())
            },
        )?;
        if !self.state.shields.is_empty() {
            self.drop_spent_shields(events);
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn tell(&self, events: &mut Events, change: impl FnOnce() -> HealthChange) {
        if self.is_heard {
            let (owner, at) = (self.party.site.owner, self.tick);
            events.list.push(HealthEvent { owner, at, change: change() });
        }
    }

    pub(crate) fn require_life(&self) -> Result<(), HealthError> {
        self.state.death.map_or(Ok(()), |_| Err(HealthError::Dead(self.party.site.owner)))
    }

    /// Adds to a shield, which it need not have yet, and says how much fitted.
    pub(crate) fn add_to_shield(
        &mut self,
        id: ShieldId,
        points: u64,
        events: &mut Events,
    ) -> Result<u64, ChainError> {
        let rule = self.profile.combat.shield(id);
        let place = match self.state.place_of(id) {
            Ok(place) => place,
            Err(place) => {
                let mut pool = Pool::new(&rule.pool, self.now);
                pool.resize(&rule.pool, self.party.max(&Poll::new(self.tick), &rule.pool, &pool)?);
                pool.put(0);
                if rule.pool.kind == Kind::Passing && points.min(pool.max) == 0 {
                    return Ok(0);
                }
                self.state.shields.insert(place, Shield { id, pool, ends_at: None });
                self.tell(events, || HealthChange::ShieldAdded { shield: rule.pool.name.clone() });
                place
            }
        };
        let shield = &mut self.state.shields[place];
        if points > 0 || shield.ends_at.is_none() {
            shield.ends_at = rule.duration.map(|ticks| self.now.saturating_add(ticks));
        }
        Ok(shield.pool.add(&rule.pool, points, self.now))
    }

    #[inline(always)]
    pub(crate) fn drop_spent_shields(&mut self, events: &mut Events) {
        let (combat, now) = (&self.profile.combat, self.now);
        self.drop_shields(events, |it| {
            it.ends_at.is_some_and(|end| end <= now)
                || (it.pool.current == 0 && combat.shield(it.id).pool.kind == Kind::Passing)
        });
    }

    #[inline(always)]
    pub(crate) fn drop_shields(&mut self, events: &mut Events, is_gone: impl Fn(&Shield) -> bool) {
        while let Some(place) = self.state.shields.iter().position(&is_gone) {
            let rule = &self.profile.combat.shield(self.state.shields.remove(place).id).pool;
            self.tell(events, || HealthChange::ShieldEnded { shield: rule.name.clone() });
        }
    }

    pub(crate) fn die(&mut self, death: Death, events: &mut Events) {
        self.drop_shields(events, |_| true);
        self.state.life.empty(self.now);
        (self.state.death, self.state.protected_until) = (Some(death), [0; 2]);
        let Death { killer, overkill } = death;
        self.tell(events, || HealthChange::Died { killer, overkill });
    }
}
