//! Where the posted jobs are kept.

use std::{collections::BTreeMap, ops::Index};

use crate::board::Job;

/// Jobs by number. A board remembers each one's slot, and so goes through its own with no search.
#[derive(Clone, Default)]
pub(crate) struct Jobs {
    slots: Vec<Option<Job>>,
    free: Vec<JobSlot>,
    by_number: BTreeMap<u64, JobSlot>,
}

/// Nothing but speed depends on which one a job has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct JobSlot(u32);

impl Jobs {
    pub fn len(&self) -> usize {
        self.by_number.len()
    }

    pub fn is_empty(&self) -> bool {
        self.by_number.is_empty()
    }

    pub fn get(&self, number: &u64) -> Option<&Job> {
        self.slots[self.by_number.get(number)?.0 as usize].as_ref()
    }

    pub fn get_mut(&mut self, number: &u64) -> Option<&mut Job> {
        self.slots[self.by_number.get(number)?.0 as usize].as_mut()
    }

    /// The oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &Job)> {
        self.by_number.iter().map(|(&number, &slot)| (number, &self[slot]))
    }

    pub fn insert(&mut self, number: u64, job: Job) -> JobSlot {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            JobSlot(self.slots.len() as u32 - 1)
        });
        self.slots[slot.0 as usize] = Some(job);
        self.by_number.insert(number, slot);
        slot
    }

    pub fn remove(&mut self, number: &u64) -> Option<Job> {
        let slot = self.by_number.remove(number)?;
        self.free.push(slot);
        self.slots[slot.0 as usize].take()
    }
}

impl Index<JobSlot> for Jobs {
    type Output = Job;

    #[inline]
    fn index(&self, slot: JobSlot) -> &Job {
        self.slots[slot.0 as usize].as_ref().expect("a board lists only posted jobs")
    }
}

impl Index<&u64> for Jobs {
    type Output = Job;

    fn index(&self, number: &u64) -> &Job {
        &self[self.by_number[number]]
    }
}
