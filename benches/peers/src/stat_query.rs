//! bevy_stat_query caches nothing: each read queries every input. Its formulas are Rust.

use std::hint::black_box;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_stat_query::operations::StatOperation;
use bevy_stat_query::{
    Qualifier, QualifierQuery, Querier, StatEntities, StatEntity, StatMap, StatQuery, StatStream,
    StatValue, StatValuePair,
};

use crate::sheet::{self, Base, Formulas, Stat};
use crate::timing::{Sampler, per_operation};

/// Gives each derived stat its base.
struct Derived;

impl StatStream for Derived {
    type Qualifier = u32;

    fn stream_stat(
        &self,
        entity: Entity,
        _: &QualifierQuery<u32>,
        pair: &mut StatValuePair,
        querier: Querier<u32>,
    ) {
        if let Some((of, value)) =
            pair.cast::<Stat>().filter(|(it, _)| *it as usize >= Stat::PRIMARIES)
        {
            value.add(Inputs { of, entity, querier }.get(of));
        }
    }
}

/// Runs the formula `of` one stat, and queries the others.
struct Inputs<'a> {
    of: Stat,
    entity: Entity,
    querier: Querier<'a, u32>,
}

impl Formulas for Inputs<'_> {
    fn primary(&self, stat: Stat) -> f32 {
        self.querier.eval_stat(self.entity, &QualifierQuery::none(), &stat).unwrap()
    }

    fn derived(&self, stat: Stat, base: impl FnOnce() -> f32) -> f32 {
        if stat == self.of { base() } else { self.primary(stat) }
    }
}

/// Reads `dps`, which must be `wanted`. The `extra` flat modifiers go straight into the character's
/// own map, so it pays nothing for where they come from.
pub fn read_dps(extra: &[(Stat, f32)], wanted: f64) -> Sampler {
    let ((bases, gear), mut map) = (sheet::data(), StatMap::<u32>::default());
    let bases = bases
        .into_iter()
        .filter_map(|it| if let (stat, Base::Number(it)) = it { Some((stat, it)) } else { None });
    for (stat, value) in bases.chain(extra.iter().copied()) {
        map.modify(Qualifier::none(), stat, StatOperation::Add(value));
    }
    for it in gear {
        let operation =
            if it.is_percent { StatOperation::Mul(it.value) } else { StatOperation::Add(it.value) };
        map.modify(Qualifier::none(), it.stat, operation);
    }
    let mut world = World::new();
    let hero = world.spawn((StatEntity, map)).id();
    let mut state = SystemState::<(StatEntities<u32>, StatQuery<StatMap<u32>>)>::new(&mut world);
    per_operation(move |count| {
        let (entities, maps) = state.get(&world);
        let querier = entities.join(&maps).join(Derived);
        let read =
            || querier.eval_stat(black_box(hero), &QualifierQuery::none(), &Stat::dps).unwrap();
        crate::agreement::assert_close("bevy_stat_query", Stat::dps, read().into(), wanted);
        (0..count).for_each(|_| _ = black_box(read()));
    })
}
