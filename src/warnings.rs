//! What is legal in a whole game's rules, and is probably not meant.

use attributes_core::Problems;

use crate::GameRules;

impl GameRules {
    /// Those of [the attributes](crate::Rules::warnings), statuses that end before they tick, and adapters
    /// whose conversion leaves the range of their seam.
    pub fn warnings(&self) -> Problems {
        #[allow(unused_mut, reason = "that depends on the features")]
        let mut warnings = self.attributes.warnings();
        #[cfg(feature = "status-effects")]
        for (name, status) in
            self.statuses.statuses().filter_map(|it| Some((it, self.statuses.status(it).ok()?)))
        {
            if let Some((period, duration)) =
                status.period.zip(status.duration).filter(|it| it.0 > it.1)
            {
                let message = format!(
                    "the status `{name}` ends after {duration} ticks, before its first tick at {period}"
                );
                warnings.push(crate::Problem::new(None, message));
            }
        }
        #[cfg(feature = "adapter-kit")]
        for (name, adapter) in self.adapter_section.iter().flat_map(|it| it.children()) {
            ranges::warning(self, &name, adapter).into_iter().for_each(|it| warnings.push(it));
        }
        warnings
    }
}

#[cfg(feature = "adapter-kit")]
mod ranges {
    use std::ops::RangeInclusive;

    use attributes_core::{AttributeSet, FormulaDef, Node, Problem, Problems, Round, Text};
    use attributes_document::{FromNode, readable};

    use crate::GameRules;

    const SAMPLES: u32 = 1_000;

    /// Tries the conversion between the attribute's bounds. Where one is missing or is a formula, the
    /// values that new owners have stand in for it.
    pub(super) fn warning(game: &GameRules, name: &str, adapter: &Node) -> Option<Problem> {
        let (rules, conversion) = (&game.attributes, adapter.get("conversion")?);
        let (attribute, range) = (get::<Text>(adapter, "attribute")?, range(game, adapter)?);
        let owners =
            rules.archetypes().filter_map(|it| AttributeSet::with_archetype(rules, it).ok());
        let mut owners =
            Vec::from_iter(owners.filter(|it| {
                it.archetype().is_some_and(|it| game.archetypes.has_adapter(it, name))
            }));
        owners.extend(owners.is_empty().then(|| AttributeSet::new(rules)));
        let known = owners
            .iter()
            .filter_map(|it| it.get(&attribute).ok())
            .chain(rules.bounds(&attribute).ok()?.into_iter().flatten());
        let [low, high] =
            known.fold([f64::MAX, f64::MIN], |[low, high], it| [low.min(it), high.max(it)]);
        let convert = rules.conversion(get::<FormulaDef>(adapter, "conversion")?).ok()?;
        let between = (1..SAMPLES)
            .map(|it| f64::from(it) / f64::from(SAMPLES))
            .map(|it| low * (1.0 - it) + high * it);
        let round = rules.rounding(&attribute).ok()?;
        let between = between.map(|it| round.map_or(it, |round| round.apply(it)).clamp(low, high));
        let mut values = [high, low, 0f64.clamp(low, high)].into_iter().chain(between);
        let is_within = |it: f64| {
            it.is_finite()
                && (range.start() - Round::SNAP..=range.end() + Round::SNAP).contains(&it)
        };
        let value = values.find(|&it| !is_within(convert.apply(it)))?;
        let message = format!(
            "the adapter `{name}` gives {} when `{attribute}` is {}",
            readable(convert.apply(value)),
            readable(value)
        );
        let takes = match *range.end() < 1e12 {
            true => format!("from {} to {}", range.start(), range.end()),
            false => format!("from {} up", range.start()),
        };
        Some(conversion.problem(message).help(format!(
            "its seam takes {takes}: bound the attribute, or `clamp` the conversion"
        )))
    }

    fn get<T: FromNode>(adapter: &Node, key: &str) -> Option<T> {
        T::from_node(adapter.get(key)?, &mut Problems::default())
    }

    /// What the seam takes as it is. An answer of 0 that cancels or makes immune is meant.
    #[allow(unused_variables, reason = "that depends on the features")]
    fn range(game: &GameRules, adapter: &Node) -> Option<RangeInclusive<f64>> {
        let word = |key| get::<Text>(adapter, key).map(|it| it.to_lowercase());
        match word("seam")?.as_str() {
            "resistance" => Some(0.0..=1.0),
            #[cfg(feature = "health")]
            "healing" => Some(game.health.healing_factors()),
            #[cfg(feature = "health")]
            "health-stats" => match crate::Stat::WORDS
                .iter()
                .find(|it| Some(it.0) == word("stat").as_deref())?
                .1
            {
                // A named pool may drain.
                crate::Stat::Regeneration if word("pool").is_some_and(|it| it != crate::HEALTH) => {
                    None
                }
                stat => Some(stat.range()),
            },
            // It gives an attribute a value, and asks none.
            "pool-attributes" => None,
            _ => Some(0.0..=f64::MAX),
        }
    }
}
