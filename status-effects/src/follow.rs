//! Statuses that follow their source.

use attributes_owner_chain::plumbing::{Poll, Readers};
use attributes_owner_chain::{Chain, ChainError, Changed, Host, HostMut, Owner, Site};
use smallvec::SmallVec;

use crate::application::measure;
use crate::operation::Operation;
use crate::receiver::Receiver;
use crate::state::{FOLLOW, Part, Strength};
use crate::system::status;
use crate::{Ending, Incoming, Statuses};

/// The id of a status, and its receiver.
type Follower = (u64, Owner);

#[derive(Default)]
pub(crate) struct Followers {
    readers: Readers<Follower>,
    candidates: Vec<Follower>,
}

impl Followers {
    pub(crate) fn poll(
        &mut self,
        host: &mut dyn HostMut,
        changed: Changed<'_>,
    ) -> Result<(), ChainError> {
        host.read(|host| self.find_candidates(host, changed))?;
        for &(id, owner) in &self.candidates {
            let poll = Poll::new(host.timeline_mut()?.now());
            match host.read(|host| followed(host, owner, id, &poll))? {
                None => host.timeline_mut()?.unwatch(FOLLOW, [owner; 2], id),
                Some(Followed { is_stale: false, .. }) => {}
                Some(followed) => {
                    if let Some(receiver) = host.read(|host| Receiver::find(host, owner))? {
                        Operation::run(host, |it| follow(it, &receiver, id, followed))?;
                    }
                }
            }
            self.readers.note(&poll, (id, owner));
        }
        Ok(())
    }

    fn find_candidates(&mut self, host: &dyn Host, changed: Changed<'_>) -> Result<(), ChainError> {
        let mut all = host.timeline()?.watches(FOLLOW).map(|it| (it.task, it.owners[0]));
        self.candidates.clear();
        match changed {
            Changed::Anything => {
                self.readers.clear();
                self.candidates.extend(all);
            }
            Changed::Owners(_) if all.next().is_none() => {}
            Changed::Owners(written) => {
                for &owner in written {
                    self.candidates.extend(self.readers.of(owner));
                    if let Some(Statuses { active, rules, .. }) = host.state(owner)? {
                        let own = active.iter().filter(|it| rules.rule(it.rule).def.follows_source);
                        self.candidates.extend(own.map(|it| (it.id, owner)));
                    }
                }
                self.candidates.sort_unstable();
                self.candidates.dedup();
            }
        }
        Ok(())
    }
}

/// What such a status should have.
struct Followed {
    strengths: SmallVec<Strength, 4>,
    wake: Option<u64>,
    is_stale: bool,
}

fn followed(
    host: &dyn Host,
    owner: Owner,
    id: u64,
    poll: &Poll,
) -> Result<Option<Followed>, ChainError> {
    let Some((statuses, status)) = status(host, owner, id)? else { return Ok(None) };
    let rule = statuses.rules.rule(status.rule);
    // A patch may have made it one that does not.
    if !rule.def.follows_source {
        return Ok(None);
    }
    let strengths = status.parts.iter().map(|&Part { source, strength, .. }| match source {
        Some(source) if host.record(source).is_none() => Ok(strength),
        _ => poll.watch(Site { host, owner }, |site| {
            measure(site.host, Incoming { rule, receiver: owner, source }, strength.base)
        }),
    });
    let (strengths, wake) = (strengths.collect::<Result<_, _>>()?, poll.wake(statuses.wake));
    let is_stale = wake.is_some() || status.parts.iter().map(|part| &part.strength).ne(&strengths);
    Ok(Some(Followed { strengths, wake, is_stale }))
}

/// Brings a status up to date with its source, and sees to its next waking.
fn follow(
    it: &mut Operation<'_>,
    receiver: &Receiver,
    id: u64,
    Followed { strengths, wake, .. }: Followed,
) -> Result<(), ChainError> {
    if wake.is_some() {
        let mut countdown = it.statuses(receiver)?.wake;
        let timeline = it.host.timeline_mut()?;
        countdown.restart(timeline, wake, FOLLOW, receiver.owner);
        it.statuses(receiver)?.wake = countdown;
    }
    it.weaken(receiver, id, Ending::Removed, |status, _| {
        status
            .parts
            .iter_mut()
            .zip(strengths)
            .for_each(|(part, strength)| part.strength = strength);
    })
}
