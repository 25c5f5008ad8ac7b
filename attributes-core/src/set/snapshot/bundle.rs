//! An attached bundle, by name.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::rules::Source;
use crate::set::attachments::Serial;
use crate::{AttributeSet, Bundle, Error, Rules};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedBundle {
    pub(super) key: Option<Arc<str>>,
    #[serde(rename = "bundle")]
    pub(super) source: Source,
    /// Those that were given a value.
    pub(super) params: BTreeMap<String, f64>,
    pub(super) captured: Vec<Captured>,
    /// What its handle finds it by, in this run of the program.
    #[serde(skip)]
    pub(super) serial: Option<Serial>,
}

/// The value that a captured modifier has kept.
#[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Captured {
    pub(super) attribute: Arc<str>,
    pub(super) tag: Arc<str>,
    /// Tells it from others of that attribute and tag.
    formula: Arc<str>,
    pub(super) value: f64,
}

impl SavedBundle {
    /// `rules` have all that it names.
    pub(super) fn of(bundle: &Bundle, rules: &Rules) -> Self {
        let captured = bundle.captured().map(|(node, [tag, formula], value)| Captured {
            attribute: rules.0.vocabulary.rule(node).name.clone(),
            tag: tag.clone(),
            formula: formula.clone(),
            value,
        });
        Self { captured: captured.collect(), ..Self::uncaptured(bundle) }
    }

    pub(crate) fn uncaptured(bundle: &Bundle) -> Self {
        let mut params = BTreeMap::new();
        params.extend(bundle.given_params().map(|(name, value)| (name.into(), value)));
        let source = bundle.0.rule.source.clone();
        Self { key: None, source, params, captured: Vec::new(), serial: None }
    }

    pub(super) fn named(key: Option<&str>, name: &str, params: &[(&str, f64)]) -> Self {
        let params = params.iter().map(|&(name, value)| (name.into(), value)).collect();
        let (key, source) = (key.map(Arc::from), Source::Named(name.into()));
        Self { key, source, params, captured: Vec::new(), serial: None }
    }

    pub(super) fn order(&self, other: &Self) -> Ordering {
        let [a, b] = [self, other].map(|it| (&it.key, &it.source, &it.params, &it.captured));
        a.partial_cmp(&b).unwrap_or(Ordering::Equal)
    }

    /// The bundle under `rules`, with nothing captured yet.
    pub(crate) fn revive(&self, rules: &Rules) -> Result<Bundle, Error> {
        let bundle = match &self.source {
            Source::Named(name) => rules.bundle(name)?,
            Source::Defined(definition) => Bundle::new(rules, (**definition).clone())?,
        };
        match self.params.is_empty() {
            true => Ok(bundle),
            false => bundle.with_all(self.params.iter().map(|(name, &it)| (name.as_str(), it))),
        }
    }

    /// Gives each captured modifier the value that it had. One that a patch has added, or made too
    /// different to be known again, is captured now.
    pub(super) fn recapture(&self, bundle: &Bundle, set: &AttributeSet) -> Result<Bundle, Error> {
        // By attribute and tag, those that were saved and those that there are.
        let mut groups = BTreeMap::<_, (Vec<&Captured>, Vec<(usize, &Arc<str>)>)>::new();
        for saved in &self.captured {
            Error::finite(saved.value, || &saved.attribute)?;
            groups.entry((&saved.attribute, &saved.tag)).or_default().0.push(saved);
        }
        let mut values = Vec::new();
        for (node, [tag, formula], _) in bundle.captured() {
            groups
                .entry((&set.cache.rule(node).name, tag))
                .or_default()
                .1
                .push((values.len(), formula));
            values.push(None);
        }
        for (mut saved, mut present) in groups.into_values() {
            present.retain(|&(place, formula)| {
                let same = saved.iter().position(|it| it.formula == *formula);
                values[place] = same.map(|it| saved.remove(it).value + 0.0);
                same.is_none()
            });
            // Of several that have all changed, none can be told from another.
            if let ([saved], [(place, _)]) = (&saved[..], &present[..]) {
                values[*place] = Some(saved.value + 0.0);
            }
        }
        if values.contains(&None) {
            let fresh = set.reader().capture(bundle)?;
            values
                .iter_mut()
                .zip(fresh.captured())
                .for_each(|(it, (.., new))| _ = it.get_or_insert(new));
        }
        let mut values = values.into_iter().flatten();
        Ok(bundle.capturing(|_, _| values.next().unwrap_or(0.0)))
    }
}
