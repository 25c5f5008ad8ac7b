//! What a read is for: "damage, for fire and spell".

use std::sync::Arc;

use super::Rules;
use crate::Error;

/// The labels that a read carries. Make them once, with [`Rules::labels`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Labels(Vec<Arc<str>>);

impl Labels {
    pub(crate) const NONE: &'static Self = &Self(Vec::new());

    /// Whether `label` is one of them.
    #[inline]
    pub fn contains(&self, label: &str) -> bool {
        self.0.binary_search_by(|it| (**it).cmp(label)).is_ok()
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Rules {
    /// Labels for [`Reader::labelled`](crate::Reader::labelled).
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`] for one that the rules do not list.
    pub fn labels(
        &self,
        labels: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Labels, Error> {
        let known = labels.into_iter().map(|it| self.0.vocabulary.labels.get(it.as_ref()).cloned());
        let mut labels = known.collect::<Result<Vec<_>, _>>()?;
        labels.sort_unstable();
        labels.dedup();
        Ok(Labels(labels))
    }
}
