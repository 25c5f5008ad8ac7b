//! Noticing that effective values have changed.

use std::sync::Arc;

use super::Reader;
use crate::{Error, ToAttribute};

/// An effective value that is not what it was.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ValueChange {
    /// The name of the attribute.
    pub attribute: Arc<str>,
    /// What it was. `None` is a miss.
    pub before: Option<f64>,
    /// What it is. `None` is a miss.
    pub after: Option<f64>,
}

/// Some attributes of one owner, and what they were when last seen: for a UI.
///
/// Providers give no notice, so a watcher polls. It reports each net change once, whatever caused
/// it, and keeps nothing else between polls.
///
/// ```
/// # use attributes_core::{AttributeSet, Rules, Watcher};
/// let rules = Rules::from_toml("attributes = { strength = 10, attack = 'strength * 2' }")?;
/// let mut hero = AttributeSet::new(&rules);
/// let mut sheet = Watcher::new(hero.reader(), ["attack"])?;
///
/// hero.set_base("strength", 11)?;
/// hero.set_base("strength", 12)?;
/// let changes = sheet.poll(hero.reader())?;
/// assert_eq!((changes[0].before, changes[0].after), (Some(20.0), Some(24.0)));
/// assert!(sheet.poll(hero.reader())?.is_empty());
/// # Ok::<(), attributes_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Watcher(Vec<(Arc<str>, Option<f64>)>);

impl Watcher {
    /// Watches `attributes` from the values that they have now.
    ///
    /// # Errors
    ///
    /// As [`Reader::get`].
    pub fn new(
        reader: Reader<'_>,
        attributes: impl IntoIterator<Item = impl ToAttribute>,
    ) -> Result<Self, Error> {
        let (mut watched, mut seen) = (Vec::new(), foldhash::HashSet::default());
        for attribute in attributes {
            let node = reader.rules().node(&attribute)?;
            if seen.insert(node) {
                watched.push((
                    reader.rules().0.vocabulary.rule(node).name.clone(),
                    Some(reader.get(attribute)?),
                ));
            }
        }
        Ok(Self(watched))
    }

    /// What has changed since the last poll, in the order watched. For an owner that has gone, pass
    /// `None`: all its attributes become misses.
    ///
    /// # Errors
    ///
    /// As [`Reader::values`]. The changes are then kept for the next poll.
    pub fn poll<'a>(
        &mut self,
        reader: impl Into<Option<Reader<'a>>>,
    ) -> Result<Vec<ValueChange>, Error> {
        let (reader, mut changes) = (reader.into(), Vec::new());
        for (index, (name, before)) in self.0.iter().enumerate() {
            let after = match reader.and_then(|it| Some(it.get(it.rules().find_attribute(name)?))) {
                None | Some(Err(Error::Miss { .. })) => None,
                Some(value) => Some(value?),
            };
            if after != *before {
                changes
                    .push((index, ValueChange { attribute: name.clone(), before: *before, after }));
            }
        }
        changes.iter().for_each(|(index, change)| self.0[*index].1 = change.after);
        Ok(changes.into_iter().map(|(_, change)| change).collect())
    }
}
