use std::{ops::Deref, sync::Arc};

use townsfolk_store::Event;

/// The events of one [`step`](crate::World::step) or [`advance`](crate::World::advance), in order.
///
/// It does not borrow the world, so commands can be given while going through it. Once it is
/// dropped, the world uses its memory again.
#[derive(Clone, Debug, Default)]
pub struct Events(Arc<Vec<Event>>);

impl Events {
    /// Takes the pending events, and leaves an empty buffer in their place.
    pub(crate) fn refill(&mut self, pending: &mut Vec<Event>) -> Self {
        match Arc::get_mut(&mut self.0) {
            Some(events) => {
                events.clear();
                // Moving them keeps each buffer's room, where swapping would grow both in turn.
                events.reserve_exact(pending.capacity());
                events.append(pending);
            }
            None => self.0 = Arc::new(std::mem::take(pending)),
        }
        self.clone()
    }
}

impl Deref for Events {
    type Target = [Event];

    fn deref(&self) -> &[Event] {
        &self.0
    }
}

impl IntoIterator for Events {
    type Item = Event;
    type IntoIter = EventIter;

    fn into_iter(self) -> EventIter {
        EventIter { events: self, next: 0 }
    }
}

impl<'a> IntoIterator for &'a Events {
    type Item = &'a Event;
    type IntoIter = std::slice::Iter<'a, Event>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// Goes through [`Events`] by value.
#[derive(Clone, Debug)]
pub struct EventIter {
    events: Events,
    next: usize,
}

impl Iterator for EventIter {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        let event = self.events.get(self.next)?.clone();
        self.next += 1;
        Some(event)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.events.len() - self.next;
        (left, Some(left))
    }
}

impl ExactSizeIterator for EventIter {}
