//! The code that a scenario stands in with, where a game would have its own.

use std::sync::{Arc, Mutex, PoisonError};

use attributes_document::Text;
use game_attributes::{
    BaseChange, ChangeHandler, Commands, Failure, Host, ModifierProvider, Modifiers, Query, Touches,
};

/// Gives each `(attribute, tag, value)`.
pub(super) struct Provider(pub(super) Vec<(Text, Text, f64)>);

impl ModifierProvider for Provider {
    fn provide(&self, query: Query<'_>, modifiers: &mut Modifiers<'_>) -> Result<(), Failure> {
        let own = self.0.iter().filter(|(attribute, ..)| attribute.as_str() == query.name());
        own.for_each(|(_, tag, value)| modifiers.add(tag, *value));
        Ok(())
    }

    fn touches(&self, touches: &mut Touches<'_>) {
        self.0.iter().for_each(|(attribute, ..)| touches.add(attribute));
    }
}

/// Keeps the events that it hears.
#[derive(Clone, Default)]
pub(super) struct Events(Arc<Mutex<Vec<BaseChange>>>);

impl Events {
    pub(super) fn take(&self) -> Vec<BaseChange> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl ChangeHandler for Events {
    fn changed(&self, change: &BaseChange, _: &dyn Host, _: &mut Commands) -> Result<(), Failure> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(change.clone());
        Ok(())
    }
}
