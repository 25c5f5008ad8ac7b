//! The plain host's states of one type, side by side.

use std::any::Any;

use crate::Owner;

pub(crate) trait Column: Any + Send + Sync {
    fn get(&self, owner: Owner) -> Option<&dyn Any>;
    fn get_mut(&mut self, owner: Owner) -> Option<&mut dyn Any>;
    fn discard(&mut self, owner: Owner);
    fn each_owner(&self, visit: &mut dyn FnMut(Owner));
    fn type_name(&self) -> &'static str;
    fn boxed_clone(&self) -> Box<dyn Column>;
    /// Makes it a copy of a column of the same type, keeping what memory it can.
    fn copy_from(&mut self, source: &dyn Column);
}

#[derive(Clone)]
pub(crate) struct States<T> {
    /// By an owner's slot, where its state may be.
    places: Vec<u32>,
    states: Vec<(Owner, T)>,
}

impl<T> States<T> {
    pub(crate) fn new() -> Self {
        Self { places: Vec::new(), states: Vec::new() }
    }

    pub(crate) fn insert(&mut self, owner: Owner, state: T) {
        if let Some(place) = self.place(owner) {
            self.states[place].1 = state;
            return;
        }
        self.places.resize(self.places.len().max(owner.slot() + 1), 0);
        self.places[owner.slot()] = self.states.len() as u32;
        self.states.push((owner, state));
    }

    pub(crate) fn remove(&mut self, owner: Owner) -> Option<T> {
        let place = self.place(owner)?;
        let (_, state) = self.states.swap_remove(place);
        if let Some((moved, _)) = self.states.get(place) {
            self.places[moved.slot()] = place as u32;
        }
        Some(state)
    }

    #[inline]
    fn place(&self, owner: Owner) -> Option<usize> {
        let place = *self.places.get(owner.slot())? as usize;
        (self.states.get(place)?.0 == owner).then_some(place)
    }
}

impl<T: Any + Clone + Send + Sync> Column for States<T> {
    fn get(&self, owner: Owner) -> Option<&dyn Any> {
        Some(&self.states[self.place(owner)?].1)
    }

    fn get_mut(&mut self, owner: Owner) -> Option<&mut dyn Any> {
        let place = self.place(owner)?;
        Some(&mut self.states[place].1)
    }

    fn discard(&mut self, owner: Owner) {
        self.remove(owner);
    }

    fn each_owner(&self, visit: &mut dyn FnMut(Owner)) {
        self.states.iter().for_each(|&(owner, _)| visit(owner));
    }

    fn boxed_clone(&self) -> Box<dyn Column> {
        Box::new(self.clone())
    }

    fn type_name(&self) -> &'static str {
        std::any::type_name::<T>()
    }

    fn copy_from(&mut self, source: &dyn Column) {
        let Some(Self { places, states }) = <dyn Any>::downcast_ref(source) else { return };
        self.places.clone_from(places);
        self.states.truncate(states.len());
        // A pair would not pass `clone_from` on to its state.
        for (own, (owner, state)) in self.states.iter_mut().zip(states) {
            own.0 = *owner;
            own.1.clone_from(state);
        }
        self.states.extend_from_slice(&states[self.states.len()..]);
    }
}

impl Clone for Box<dyn Column> {
    fn clone(&self) -> Self {
        (**self).boxed_clone()
    }
}
