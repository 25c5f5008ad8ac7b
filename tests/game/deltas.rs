//! A server and its clients.

use std::assert_matches;

use game_attributes::*;

use crate::fight::{Fight, numbers};

/// Checks a replica against the host, with none of the publisher's code.
fn check(replica: &Replica, host: &PlainHost, access: impl Fn(Owner) -> Access) {
    assert!(replica.owners().all(|it| host.record(it).is_some()));
    for owner in host.owners() {
        let (is_seen, is_own) = (access(owner) != Access::Nothing, access(owner) == Access::Owner);
        let reader = host.attributes(owner).ok().filter(|it| it.owner() == Some(owner));
        let mut values = reader.map_or(Vec::new(), |it| it.values().unwrap());
        values.retain(|it| {
            is_seen && it.0 != "luck" && (is_own || ["level", "speed"].contains(&it.0))
        });
        assert_eq!(replica.values(owner).count(), values.len());
        values
            .into_iter()
            .for_each(|(name, it)| assert_eq!(replica.get(owner, name).unwrap(), Some(it)));

        let seen = replica.seen(owner).cloned().unwrap_or_default();
        for (pool, is_told) in [(HEALTH, is_seen), ("mana", is_own)] {
            let gauge = host.health(owner).and_then(|it| it.pool(pool)).ok().filter(|_| is_told);
            assert_eq!(
                seen.pool(pool).map(|it| (it.current, it.max)),
                gauge.map(|it| (it.current, it.max))
            );
        }
        let statuses =
            host.statuses(owner).into_iter().filter(|_| is_seen).flat_map(|it| it.iter());
        assert!(
            seen.statuses()
                .map(|it| (&*it.name, it.stacks))
                .eq(statuses.map(|it| (it.name(), it.stacks())))
        );
        let jobs = host.workload(owner).into_iter().filter(|_| is_own).flat_map(|it| it.jobs());
        assert!(seen.jobs().map(|it| (it.count, it.done)).eq(jobs.map(|it| (it.count, it.done))));
        let bag = host.state::<SlottedInventory>(owner).unwrap().filter(|_| is_own);
        assert!(seen.items().eq(bag.into_iter().flat_map(SlottedInventory::items)));
    }
}

#[test]
fn clients_know_just_what_they_may_however_that_changes_and_whenever_they_join() {
    let mut fight = Fight::new(3);
    let (rules, mut clients) = (fight.saver.rules().clone(), Vec::new());
    let mut publisher = Publisher::new(&rules);
    for (turn, number) in (0..1_500u64).zip(numbers(4)) {
        fight.act(number);
        publisher.poll(&fight.host).unwrap();
        clients.extend((turn % 400 == 0).then(|| (Feed::new(), Replica::new(&rules))));
        for (client, (feed, replica)) in (1..).zip(&mut clients).filter(|it| turn % it.0 == 0) {
            let access = |it: Owner| {
                [Access::Owner, Access::Public, Access::Nothing]
                    [((it.to_bits() + client + turn / 50) % 3) as usize]
            };
            publisher.delta(feed, access).map(|it| replica.apply(&it).unwrap());
            check(replica, &fight.host, access);
            assert_eq!(publisher.delta(feed, access), None);
        }
    }
}

#[test]
fn a_delta_holds_what_has_changed_and_no_secret_of_another() {
    let Fight { mut host, saver, .. } = Fight::new(1);
    let (mut publisher, mut feed, [me, other]) =
        (Publisher::new(saver.rules()), Feed::new(), [1, 2].map(Owner::from_bits));
    let mut delta = |owner, attribute, value: f64| {
        host.write(owner, |it| it.set_base(attribute, value)).unwrap();
        publisher.poll(&host).unwrap();
        let bytes = publisher
            .delta(&mut feed, |it| if it == me { Access::Owner } else { Access::Public })?;
        Some((bytes.windows(8).any(|it| it == value.to_le_bytes()), bytes.len()))
    };
    assert_matches!(delta(other, "grit", 0.123), Some((false, 200..)));
    assert_eq!(delta(other, "grit", 0.456), None);
    assert_eq!(delta(other, "speed", 7.89), Some((true, 42)));
    assert_eq!(delta(me, "grit", 0.25), Some((true, 42)));
}

#[test]
fn a_delta_that_is_out_of_order_malformed_or_for_other_rules_changes_nothing() {
    let Fight { mut host, saver, .. } = Fight::new(1);
    let (mut publisher, mut feeds, hero) =
        (Publisher::new(saver.rules()), [Feed::new(), Feed::new()], Owner::from_bits(1));
    let mut deltas = |speed: u32, feeds: &mut [Feed; 2]| {
        host.write(hero, |it| it.set_base("speed", speed)).unwrap();
        publisher.poll(&host).unwrap();
        feeds.each_mut().map(|feed| publisher.delta(feed, |_| Access::Public).unwrap())
    };
    let [[full, _], [first, others], [second, _]] = [1, 2, 3].map(|it| deltas(it, &mut feeds));
    let mut replica = Replica::new(saver.rules());
    assert_eq!(replica.apply(&first), Err(DeltaError::OutOfOrder));
    replica.apply(&full).unwrap();
    [&second, &others, &full]
        .into_iter()
        .for_each(|it| assert_eq!(replica.apply(it), Err(DeltaError::OutOfOrder)));
    for place in 0..first.len() {
        let mut flipped = first.clone();
        flipped[place] ^= 4;
        [&flipped[..], &first[..place]]
            .into_iter()
            .for_each(|it| assert_eq!(replica.apply(it), Err(DeltaError::Malformed)));
    }
    assert_eq!(replica.get(hero, "speed").unwrap(), Some(1.0));
    assert_eq!(replica.apply(&first), Ok(vec![hero]));

    let [again, _] = deltas(9, &mut [Feed::new(), Feed::new()]);
    replica.apply(&again).unwrap();
    assert_eq!(
        (replica.apply(&second), replica.get(hero, "speed").unwrap()),
        (Err(DeltaError::OutOfOrder), Some(9.0))
    );
    assert!(replica.get(hero, "sped").is_err());
    assert!(publisher.poll(&Fight::new(1).host).is_err());
    let mut stranger = Replica::new(&GameRules::from_toml("attributes.speed = 5").unwrap());
    assert_matches!(stranger.apply(&full), Err(DeltaError::OtherRules { .. }));
}
