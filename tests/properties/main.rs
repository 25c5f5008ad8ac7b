//! Random rules and random steps, against an evaluator that has no cache and no shortcut.

mod game;
mod naive;
mod passes;

use game::{Formula, Game, Modifier, Step};
use game_attributes::{Attachment, AttributeSet, Batch, Error, Rules};
use naive::Naive;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn config() -> ProptestConfig {
    let seeded = ProptestConfig {
        rng_seed: RngSeed::Fixed(137),
        failure_persistence: None,
        ..Default::default()
    };
    // `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override these, for a longer search.
    proptest::test_runner::contextualize_config(ProptestConfig { cases: 300, ..seeded })
}

/// The engine, with the handles of what is attached in the order that the naive set has them.
struct Engine<'a> {
    game: &'a Game,
    set: AttributeSet,
    attached: Vec<Attachment>,
}

impl<'a> Engine<'a> {
    fn new(game: &'a Game, order: u64) -> Self {
        let set = AttributeSet::with_archetype(&game.rules(order), "child").unwrap();
        Self { game, set, attached: Vec::new() }
    }

    /// Whether the steps were taken. They are one batch.
    fn take(&mut self, steps: &[Step]) -> bool {
        let (game, rules) = (self.game, self.set.rules().clone());
        let mut attached = self.attached.clone();
        let result = self.set.batch(|batch| {
            steps.iter().try_for_each(|step| write(game, &rules, batch, &mut attached, step))
        });
        result.inspect(|()| self.attached = attached).is_ok()
    }

    fn bits(&self) -> Vec<[u64; 2]> {
        let of = |name: String| {
            [self.set.base(&name), self.set.get(&name)].map(|it| it.unwrap().to_bits())
        };
        (0..self.game.attributes.len()).map(|index| of(game::name(index))).collect()
    }
}

fn write(
    game: &Game,
    rules: &Rules,
    batch: &mut Batch<'_>,
    attached: &mut Vec<Attachment>,
    step: &Step,
) -> Result<(), Error> {
    let (bundle, key) = match step {
        Step::Set(at, base) => return batch.set_base(game.name(*at), *base),
        Step::Adjust(at, amount) => return batch.adjust_base(game.name(*at), *amount),
        Step::Detach(_) if attached.is_empty() => return batch.detach_key("none").map(drop),
        Step::Detach(at) => return batch.detach(attached.remove(at % attached.len())).map(drop),
        Step::Attach { bundle, param, key } => (
            rules.bundle(&format!("bundle_{}", bundle % game.bundles.len()))?.with("p", *param)?,
            key,
        ),
        Step::Improvise { modifiers, key } => {
            (game_attributes::Bundle::new(rules, game.bundle(modifiers, 0))?, key)
        }
    };
    // A replaced handle stays in the list, stale, as the naive set's entry does.
    attached.push(match key {
        Some(key) => batch.attach_as(&key.to_string(), bundle)?,
        None => batch.attach(bundle)?,
    });
    Ok(())
}

fn script() -> impl Strategy<Value = Vec<(Vec<Step>, Vec<usize>)>> {
    let batch = prop_oneof![4 => prop::collection::vec(game::step(), 1), 1 => prop::collection::vec(game::step(), 2..5)];
    prop::collection::vec((batch, prop::collection::vec(0..100usize, 0..4)), 1..30)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_read_has_the_bits_of_the_naive_evaluator(game in game::game(), script in script()) {
        let (mut engine, mut naive) = (Engine::new(&game, 0), Naive::new(&game));
        let mut earlier = engine.set.clone();
        for (steps, reads) in &script {
            prop_assert_eq!(engine.take(steps), naive.take(steps), "{:?}", steps);
            match reads.len() {
                3 => engine.set = engine.set.clone(),
                2 => {
                    earlier.clone_from(&engine.set);
                    std::mem::swap(&mut earlier, &mut engine.set);
                }
                _ => {}
            }
            for index in reads.iter().map(|at| at % game.attributes.len()) {
                let (name, (value, faults)) = (game::name(index), naive.value(index));
                let got = engine.set.get(&name).unwrap();
                prop_assert_eq!(got.to_bits(), value.to_bits(), "{} is {}, not {}", name, got, value);
                prop_assert_eq!(engine.set.faults(&name).unwrap().len(), faults, "faults of {}", name);
            }
        }
        prop_assert_eq!(engine.bits(), naive.bits());
    }

    #[test]
    fn a_pile_of_modifiers_has_the_bits_of_the_naive_evaluator((game, steps) in game::pile()) {
        let (mut engine, mut naive) = (Engine::new(&game, 0), Naive::new(&game));
        let (last, mut earlier) = (game.attributes.len() - 1, engine.set.clone());
        for steps in [&[][..]].into_iter().chain(steps.chunks(1)) {
            prop_assert_eq!(engine.take(steps), naive.take(steps));
            earlier.clone_from(&engine.set);
            std::mem::swap(&mut earlier, &mut engine.set);
            prop_assert_eq!(engine.bits(), naive.bits());
            prop_assert_eq!(engine.set.faults(game::name(last)).unwrap().len(), naive.value(last).1);
        }
    }

    #[test]
    fn a_refused_step_changes_nothing(game in game::game(), script in script()) {
        let mut engine = Engine::new(&game, 0);
        let state = |engine: &Engine<'_>| {
            let attached = engine.set.attachments().map(|(it, key, _)| (it, key.map(String::from)));
            (engine.bits(), Vec::from_iter(attached))
        };
        for (steps, _) in &script {
            let before = state(&engine);
            let doomed = [&steps[..], &[Step::Set(0, f64::NAN)]].concat();
            prop_assert!(!engine.take(&doomed));
            prop_assert_eq!(&state(&engine), &before);
            prop_assert!(engine.take(steps) || state(&engine) == before);
        }
    }

    #[test]
    fn no_order_of_definition_or_of_attaching_changes_a_bit(
        game in game::game(),
        bundles in prop::collection::vec(prop::collection::vec(game::modifier(), 1..4), 1..8),
        order in 1..u64::MAX,
    ) {
        let mut first = Engine::new(&game, 0);
        let improvise = |modifiers: Vec<Modifier>| Step::Improvise { modifiers, key: None };
        let mut steps = Vec::from_iter(bundles.into_iter().map(improvise));
        steps.retain(|step| first.take(std::slice::from_ref(step)));
        let mut second = Engine::new(&game, order);
        prop_assert!(second.take(&game::shuffled(steps, order)));
        prop_assert_eq!(first.bits(), second.bits());
    }

    #[test]
    fn threads_that_share_a_set_read_and_clone_it_right(game in game::game(), script in script()) {
        let (mut engine, mut naive) = (Engine::new(&game, 0), Naive::new(&game));
        for (steps, _) in script.iter().take(4) {
            engine.take(steps);
            naive.take(steps);
            let (bits, clone) = std::thread::scope(|scope| {
                let other = scope.spawn(|| engine.bits());
                let clone = Engine { set: engine.set.clone(), attached: Vec::new(), ..engine };
                ([engine.bits(), other.join().unwrap()], clone)
            });
            prop_assert_eq!(bits, [naive.bits(), naive.bits()]);
            prop_assert_eq!(clone.bits(), naive.bits());
        }
    }

    #[test]
    fn no_edit_of_a_rules_file_causes_a_panic(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, "[-+*/^()\\[\\]{},.%=<\"'#\\\\ \n0-9a-fé∞\0]{0,3}"), 1..4),
    ) {
        let mut text: Vec<char> = include_str!("../../examples/emberfall/rules.toml").replace("include =", "# =").chars().collect();
        for (at, cut, inserted) in edits {
            let at = at.index(text.len() - cut);
            text.splice(at..at + cut, inserted.chars());
        }
        match Rules::from_toml(&String::from_iter(text)) {
            Ok(rules) => prop_assert!(AttributeSet::new(&rules).values().all(|(_, value)| value.is_finite())),
            Err(problems) => prop_assert!(problems.iter().all(|it| it.span.as_ref().is_some_and(|at| at.column() > 0))),
        }
    }

    #[test]
    fn brackets_that_precedence_implies_change_nothing(formula in game::formula(), base in game::number()) {
        let value = |text: String| {
            let rules = Rules::builder().attribute(game::name(0), base).attribute("result", text);
            let rules = rules.table("list", game::LIST).curve("curve", game::CURVE).build();
            rules.ok().map(|rules| AttributeSet::new(&rules).get("result").unwrap().to_bits())
        };
        let formula: Formula = formula.among(1, false);
        prop_assert_eq!(value(formula.text(false)), value(formula.text(true)));
    }
}
