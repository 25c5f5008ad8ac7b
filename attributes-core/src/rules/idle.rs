//! Bundles that can have no effect.

use attributes_document::{Problem, Problems};

use super::term::Term;
use super::{Modifier, Rules};
use crate::NameKind;

/// More than this many get one warning between them.
const MAX_APART: usize = 5;

impl Rules {
    pub(super) fn warn_of_idle_bundles(&self, warnings: &mut Problems) {
        let bundles = self.bundles().zip(self.0.bundles.items().map(|it| &it.0.rule.contents));
        let idle = Vec::from_iter(bundles.filter(|(name, it)| {
            // A game may attach one for its requirements or its `meta` alone.
            let is_a_marker =
                self.notes_of(NameKind::Bundle, name).is_some_and(|it| it.meta.is_some());
            !is_a_marker
                && it.requirements.is_empty()
                && it.modifiers.iter().all(|it| self.is_idle(it))
        }));
        let (apart, rest) = idle.split_at(if idle.len() > MAX_APART { 1 } else { idle.len() });
        for (name, contents) in apart {
            let first = contents.modifiers.first();
            let why =
                first.map_or("it has no modifiers", |_| "none of its modifiers can change a value");
            let mut warning = Problem::new(
                first.and_then(|it| it.value.span.as_ref()),
                format!("the bundle `{name}` can have no effect: {why}"),
            );
            let names = Vec::from_iter(rest.iter().map(|it| it.0)).join("`, `");
            warning.help =
                (!rest.is_empty()).then(|| format!("nor can {} more: `{names}`", rest.len()));
            warnings.push(warning);
        }
    }

    fn is_idle(&self, modifier: &Modifier) -> bool {
        let rule = self.0.vocabulary.rule(modifier.target);
        let [min, max] = [&rule.min, &rule.max].map(|bound| bound.as_ref()?.as_number());
        let never_counts = modifier.when.as_ref().is_some_and(|it| it.as_number() == Some(0.0))
            || modifier
                .labels
                .as_ref()
                .is_some_and(|it| it.all.iter().any(|label| it.none.contains(label)));
        never_counts
            || (min.is_some() && min == max)
            || modifier.value.as_number().is_some_and(|it| is_neutral(modifier, it))
    }
}

/// Whether the model gives the same with `value` as without, and another with a number near it. A model that
/// gives the same for all of those has a bound or a step of its own, past which any may count.
fn is_neutral(modifier: &Modifier, value: f64) -> bool {
    is_unnoticed(modifier, value)
        && [value - 1e-3, value + 1e-3].into_iter().any(|it| !is_unnoticed(modifier, it))
}

/// Whether `value` changes nothing at some bases of all sizes, beside any one other modifier.
fn is_unnoticed(Modifier { model, tag, .. }: &Modifier, value: f64) -> bool {
    let others = model
        .tags
        .iter()
        .flat_map(|&id| [-7.5, 0.25, 7.5].map(|it| Some(Term::new(model.tag(id), it))));
    // A combiner from code may read a tag that no model does.
    model.formula.inputs.is_empty()
        && model.tags.contains(&tag.id())
        && others.chain([None]).all(|other| {
            let mut both = Vec::from_iter(other.into_iter().chain([Term::new(*tag, value)]));
            both.sort_by(Term::order);
            let is_same = |base| {
                let without = model.run(base, other.as_slice(), &());
                (model.run(base, &both, &()) - without).abs() < 1e-13 * without.abs().max(1.0)
            };
            [-3e5, -3.0, 0.0, 0.5, 11.0, 70.0, 300.0, 2e3, 1e6].into_iter().all(is_same)
        })
}
