//! Its range over all of `f64`, and its placement over random trees, through the real consumer.

#[path = "../../testing.rs"]
mod testing;

use attributes_resistance::ResistanceAdapter;
use attributes_status_effects::*;
use proptest::prelude::*;
use testing::*;

fn receive(host: &mut PlainHost, owner: Owner) {
    let rules = StatusRules::from_toml("statuses.it.duration = 10000").unwrap();
    host.insert(owner, Statuses::new(&rules)).unwrap();
}

/// It is 0 if the status is resisted.
fn duration(host: &mut PlainHost, receiver: Owner) -> u64 {
    let outcome = host.apply_status(receiver, &Application::of("it")).unwrap();
    let left = host.statuses(receiver).unwrap().get("it").unwrap().and_then(|it| it.remaining());
    assert_eq!(outcome, left.map_or(StatusOutcome::Resisted, |_| StatusOutcome::Applied));
    assert_ne!(left, Some(0));
    left.unwrap_or(0)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_answer_is_clamped_to_a_share_before_they_multiply(mut answers in answers(), share in 0.0..1.0) {
        let mut host = PlainHost::new();
        let hero = host.spawn();
        receive(&mut host, hero);
        answers.push(share);
        for mapping in mappings(&mut host, hero, &answers) {
            host.attach(hero, ResistanceAdapter(mapping, StatusFilter::default()).into_hook("it")).unwrap();
        }
        prop_assert_eq!(duration(&mut host, hero), Round::Nearest.apply(1e4 * product(&answers, 0.0, 1.0)) as u64);
    }

    #[test]
    fn it_is_found_on_the_receiver_alone(mut it in forest()) {
        receive(&mut it.host, it.subject);
        let hook = it.force(0.5, |mapping| ResistanceAdapter(mapping, StatusFilter::default()).into_hook("it"));
        prop_assert_eq!(duration(&mut it.host, it.subject), if it.is_heard() { 5_000 } else { 10_000 });
        it.assert_only_the_subject_takes(&hook);
    }
}
