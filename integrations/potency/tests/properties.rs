//! Its range over all of `f64`, and its placement over random trees, through the real consumer.

#[path = "../../testing.rs"]
mod testing;

use attributes_potency::{PotencyAdapter, PowerAdapter};
use attributes_status_effects::*;
use proptest::prelude::*;
use testing::*;

fn receive(host: &mut PlainHost, owner: Owner) {
    let rules = StatusRules::from_toml("statuses.it = { duration = 9, magnitude = -10 }").unwrap();
    host.insert(owner, Statuses::new(&rules)).unwrap();
}

fn magnitude(host: &mut PlainHost, receiver: Owner, source: Option<Owner>) -> f64 {
    assert_eq!(
        host.apply_status(receiver, &Application::of("it").by(source)),
        Ok(StatusOutcome::Applied)
    );
    host.statuses(receiver).unwrap().get("it").unwrap().unwrap().magnitude()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_answer_is_floored_at_zero_before_they_multiply(answers in answers(), is_power: bool) {
        let mut host = PlainHost::new();
        let [hero, witch] = [(); 2].map(|()| host.spawn());
        receive(&mut host, hero);
        for mapping in mappings(&mut host, if is_power { witch } else { hero }, &answers) {
            match is_power {
                true => host.attach(witch, PowerAdapter(mapping, StatusFilter::default()).into_hook("it")),
                false => host.attach(hero, PotencyAdapter(mapping, StatusFilter::default()).into_hook("it")),
            }
            .unwrap();
        }
        let want = (-10.0 * product(&answers, 0.0, f64::MAX)).max(f64::MIN);
        prop_assert_eq!(magnitude(&mut host, hero, Some(witch)), want);
    }

    #[test]
    fn potency_is_found_on_the_receiver_alone(mut it in forest()) {
        receive(&mut it.host, it.subject);
        let hook = it.force(3.0, |mapping| PotencyAdapter(mapping, StatusFilter::default()).into_hook("it"));
        prop_assert_eq!(magnitude(&mut it.host, it.subject, None), if it.is_heard() { -30.0 } else { -10.0 });
        it.assert_only_the_subject_takes(&hook);
    }

    #[test]
    fn power_is_found_on_the_source_alone(mut it in forest()) {
        let receiver = it.host.spawn();
        receive(&mut it.host, receiver);
        it.force(3.0, |mapping| PowerAdapter(mapping, StatusFilter::default()).into_hook("it"));
        let got = magnitude(&mut it.host, receiver, Some(it.subject));
        prop_assert_eq!(got, if it.is_heard() { -30.0 } else { -10.0 });
    }
}
