//! Reads with extra inputs.

use game_attributes::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::game::{self, Formula, Modifier, Step};
use crate::naive::Naive;
use crate::{Engine, config, script};

/// Gives each `(attribute, tag, value)`, and says which those are only if it `declares`.
struct Provider {
    gives: Vec<(String, &'static str, f64)>,
    declares: bool,
}

impl ModifierProvider for Provider {
    fn provide(
        &self,
        query: game_attributes::Query<'_>,
        modifiers: &mut Modifiers<'_>,
    ) -> Result<(), Failure> {
        self.gives
            .iter()
            .filter(|it| it.0 == query.name())
            .for_each(|it| modifiers.add(it.1, it.2));
        Ok(())
    }

    fn touches(&self, touches: &mut Touches<'_>) {
        if self.declares {
            self.gives.iter().for_each(|it| touches.add(&it.0))
        } else {
            touches.all()
        }
    }
}

/// Adds to the modifiers some attributes of any owners.
struct Sum(Vec<(Owner, &'static str)>);

impl Combiner for Sum {
    fn combine(
        &self,
        query: game_attributes::Query<'_>,
        base: f64,
        modifiers: Stack<'_>,
    ) -> Result<f64, Failure> {
        let read = self.0.iter().map(|&(owner, name)| query.get_on(owner, name));
        Ok(base + modifiers.tagged("flat").sum::<f64>() + read.sum::<Result<f64, _>>()?)
    }
}

const WEB: &str = "
    attributes = { x = 0, y = 0 }
    links.next.unbound = { x = 0, y = 0 }
    modifiers = [{ attribute = 'y', value = 'x' }, { attribute = 'x', value = 'next.y' }]";

/// Node `3 * n` is the `x` of owner `n`, the next is its `y`, and the next its `next.y`.
fn naive_web(inputs: &[Vec<usize>], node: usize) -> (f64, bool) {
    let mut reached = inputs[node].clone();
    for index in 0.. {
        let Some(&next) = reached.get(index) else { break };
        let new = Vec::from_iter(inputs[next].iter().filter(|it| !reached.contains(it)).copied());
        reached.extend(new);
    }
    let base = if node % 3 == 2 { 0.0 } else { node as f64 + 1.0 };
    match reached.contains(&node) {
        true => (base, true),
        false => {
            (base + inputs[node].iter().map(|&it| naive_web(inputs, it).0).sum::<f64>(), false)
        }
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_provider_gives_the_bits_of_the_same_modifiers_attached_and_so_do_explanations_and_snapshots(
        game in game::game(),
        script in script(),
        providers in vec((vec((0..100usize, select(&game::TAGS[..]), game::number()), 0..3), prop::bool::weighted(0.8)), 1..4),
    ) {
        let (mut engine, mut naive) = (Engine::new(&game, 0), Naive::new(&game));
        script.iter().for_each(|(steps, _)| _ = (engine.take(steps), naive.take(steps)));
        let json = serde_json::to_string(&engine.set.snapshot()).unwrap();
        let restored = AttributeSet::from_snapshot(engine.set.rules(), &serde_json::from_str(&json).unwrap(), Registry::EMPTY);

        let mut host = PlainHost::new();
        let party = host.spawn();
        let heroes = [engine.set, restored.unwrap()].map(|set| host.spawn_with(HostedSet::from(set)));
        heroes.into_iter().for_each(|hero| host.set_parent(hero, party).unwrap());
        for (gives, declares) in providers {
            let modifiers = gives.iter().map(|&(target, tag, it)| Modifier { target, tag, value: Formula::Number(it), when: None });
            let is_taken = naive.take(&[Step::Improvise { modifiers: modifiers.collect(), key: None }]);
            prop_assert!(is_taken);
            let gives = gives.into_iter().map(|(at, tag, value)| (game.name(at), tag, value)).collect();
            host.hooks_mut(party).unwrap().add(Provider { gives, declares }.into_hook("provider"));
        }
        for (index, hero) in (0..game.attributes.len()).flat_map(|index| heroes.map(|hero| (index, hero))) {
            let (reader, name, (value, faults)) = (host.attributes(hero).unwrap(), game::name(index), naive.value(index));
            let explanation = reader.explain(&name).unwrap();
            prop_assert_eq!([reader.get(&name).unwrap(), explanation.root().value].map(f64::to_bits), [value.to_bits(); 2]);
            prop_assert_eq!([reader.faults(&name).unwrap().len(), explanation.root().faults.len()], [faults; 2]);
            prop_assert_eq!(reader.base(&name).unwrap().to_bits(), naive.bits()[index][0]);
        }
    }

    #[test]
    fn exactly_the_attributes_on_a_cycle_serve_their_base_whichever_is_read_first(
        owners in vec((prop::option::weighted(0.6, 0..9usize), vec((0..9usize, 0..2usize), 0..2)), 1..7),
    ) {
        let (rules, mut host, count) = (Rules::from_toml(WEB).unwrap(), PlainHost::new(), owners.len());
        let ids = Vec::from_iter(owners.iter().map(|_| host.spawn_with(HostedSet::from(AttributeSet::new(&rules)))));
        let mut inputs = Vec::new();
        for (n, (next, read_by_code)) in owners.iter().enumerate() {
            let sum = Sum(read_by_code.iter().map(|&(of, which)| (ids[of % count], ["x", "y"][which])).collect());
            host.write(ids[n], |it| {
                it.set_base("x", 3 * n as u32 + 1)?;
                it.set_base("y", 3 * n as u32 + 2)?;
                it.link("next", next.map(|next| ids[next % count]))?;
                it.set_combiner("y", (!sum.0.is_empty()).then(|| sum.into_hook("sum")))
            }).unwrap();
            let of_y = read_by_code.iter().map(|&(of, which)| of % count * 3 + which).chain([3 * n]);
            inputs.extend([vec![3 * n + 2], of_y.collect(), Vec::from_iter(next.map(|it| it % count * 3 + 1))]);
        }
        for (n, &id) in ids.iter().enumerate() {
            let reader = host.attributes(id).unwrap();
            for (which, (name, together)) in reader.values().unwrap().into_iter().enumerate() {
                let (value, is_on_a_cycle) = naive_web(&inputs, 3 * n + which);
                prop_assert_eq!([reader.get(name).unwrap(), together], [value; 2], "{} of {}", name, n);
                prop_assert_eq!(reader.faults(name).unwrap().len(), usize::from(is_on_a_cycle));
            }
        }
    }
}
