//! What the property tests of all adapters share.
#![allow(dead_code, reason = "each adapter uses a part")]

use attributes_adapter_kit::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() }
}

/// Any `f64`, with the ordinary ones and the edges of ranges as likely as the rest.
pub(crate) fn any_answer() -> impl Strategy<Value = f64> {
    let edges = vec![0.0, -0.0, 1.0, 10.0, f64::MAX, f64::MIN, f64::NAN, f64::INFINITY, 5e-324];
    prop_oneof![
        any::<u64>().prop_map(f64::from_bits),
        prop::num::f64::ANY,
        -2.0..12.0,
        prop::sample::select(edges)
    ]
}

pub(crate) fn answers() -> impl Strategy<Value = Vec<f64>> {
    vec(any_answer(), 0..4)
}

/// Gives `owner` a set, and for each of `answers` a mapping that gives it there.
pub(crate) fn mappings(host: &mut PlainHost, owner: Owner, answers: &[f64]) -> Vec<Mapping> {
    let name = |index| format!("a{index}");
    let rules = answers.iter().enumerate().fold(Rules::builder(), |rules, (index, &answer)| {
        rules.attribute(name(index), if answer.is_finite() { answer } else { 0.0 })
    });
    let rules = rules.build().unwrap();
    host.insert(owner, HostedSet::from(AttributeSet::new(&rules))).unwrap();
    let mappings = answers.iter().enumerate().map(|(index, &answer)| {
        let conversion = match answer {
            f64::INFINITY => "1 / value",
            f64::NEG_INFINITY => "-1 / value",
            _ if answer.is_nan() => "value / value",
            _ => "value",
        };
        Mapping::new(&rules, name(index), conversion, Miss::NoOpinion).unwrap()
    });
    mappings.collect()
}

/// The finite answers, each held to a range, multiplied from the smallest up and saturating.
pub(crate) fn product(answers: &[f64], least: f64, most: f64) -> f64 {
    let finite = answers.iter().filter(|it| it.is_finite());
    let mut held = Vec::from_iter(finite.map(|it| it.max(least).min(most)));
    held.sort_by(f64::total_cmp);
    held.iter().product::<f64>().min(f64::MAX)
}

/// A random forest, and three of its owners, which may be the same.
#[derive(Debug)]
pub(crate) struct Forest {
    pub(crate) host: PlainHost,
    /// Whom the operation is about.
    pub(crate) subject: Owner,
    /// Where the adapter goes.
    pub(crate) holder: Owner,
    /// Where the attributes go.
    pub(crate) source: Owner,
}

pub(crate) fn forest() -> impl Strategy<Value = Forest> {
    (vec(any::<Option<Index>>(), 0..5), any::<[Index; 3]>()).prop_map(|(parents, picks)| {
        let mut host = PlainHost::new();
        let mut owners = vec![host.spawn()];
        for parent in parents {
            let child = host.spawn();
            host.set_parent(child, parent.map(|it| *it.get(&owners))).unwrap();
            owners.push(child);
        }
        let [subject, holder, source] = picks.map(|it| *it.get(&owners));
        Forest { host, subject, holder, source }
    })
}

impl Forest {
    pub(crate) fn is_at_or_above(&self, upper: Owner, lower: Owner) -> bool {
        self.host.lineage(lower).any(|(it, _)| it == upper)
    }

    /// Puts on the holder an adapter that answers `answer`, wherever that is.
    pub(crate) fn force(&mut self, answer: f64, adapter: impl FnOnce(Mapping) -> Hook) -> Hook {
        let hook = adapter(mappings(&mut self.host, self.source, &[answer]).remove(0));
        self.host.hooks_mut(self.holder).unwrap().add(hook.clone());
        hook
    }

    /// Whether a seam that looks on the subject itself gets the answer.
    pub(crate) fn is_heard(&self) -> bool {
        self.holder == self.subject && self.is_at_or_above(self.source, self.holder)
    }

    /// Whether one that looks up the chain does.
    pub(crate) fn is_heard_up_the_chain(&self) -> bool {
        self.is_at_or_above(self.holder, self.subject)
            && self.is_at_or_above(self.source, self.holder)
    }

    /// Checks that `hook` is refused anywhere but on the subject, and that an audit says where it belongs.
    pub(crate) fn assert_only_the_subject_takes(&self, hook: &Hook) {
        let is_right = self.holder == self.subject;
        assert_eq!(self.host.check_placement(self.holder, hook).is_ok(), is_right);
        let belongs_on = self.is_at_or_above(self.subject, self.holder).then_some(self.subject);
        assert_eq!(self.audit(), Vec::from_iter((!is_right).then_some((self.holder, belongs_on))));
    }

    pub(crate) fn audit(&self) -> Vec<(Owner, Option<Owner>)> {
        self.host.audit().unwrap().iter().map(|it| (it.holder, it.doubt.belongs_on)).collect()
    }
}
