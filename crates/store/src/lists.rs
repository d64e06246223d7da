use std::ops::Range;

/// Many short lists, numbered and laid end to end, so that they take two allocations and not one each.
pub struct Lists<T> {
    items: Vec<T>,
    /// Where each starts, and then where the last ends.
    starts: Vec<u32>,
}

impl<T> Lists<T> {
    /// A copy of these.
    pub fn of<'a>(lists: impl ExactSizeIterator<Item = &'a [T]> + Clone) -> Self
    where
        T: Copy + 'a,
    {
        let mut items = Vec::with_capacity(lists.clone().map(<[T]>::len).sum());
        let mut starts = Vec::with_capacity(lists.len() + 1);
        starts.push(0);
        for list in lists {
            items.extend_from_slice(list);
            starts.push(items.len() as u32);
        }
        Self { items, starts }
    }

    /// So many lists, each sorted and without repeats, from the items of all with their lists' numbers.
    pub fn sorted(count: usize, mut items: Vec<(u32, T)>) -> Self
    where
        T: Ord,
    {
        items.sort_unstable();
        items.dedup();
        let start = |list| items.partition_point(|item| item.0 < list) as u32;
        let starts = (0..=count as u32).map(start).collect();
        Self { starts, items: items.into_iter().map(|item| item.1).collect() }
    }

    /// How many lists there are.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The items of a run of lists.
    pub fn run(&self, lists: Range<u32>) -> &[T] {
        let [start, end] = [lists.start, lists.end].map(|list| self.starts[list as usize] as usize);
        &self.items[start..end]
    }

    /// The items of one list.
    pub fn get(&self, list: u32) -> &[T] {
        self.run(list..list + 1)
    }

    /// Each list in turn.
    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        (0..self.count() as u32).map(|list| self.get(list))
    }
}
