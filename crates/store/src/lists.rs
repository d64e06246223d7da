/// Many short lists, end to end, so that copying them takes two allocations and not one each.
pub struct Lists<T> {
    items: Vec<T>,
    lengths: Vec<u32>,
}

impl<T: Copy> Lists<T> {
    /// A copy of these.
    pub fn of<'a>(lists: impl Iterator<Item = &'a [T]> + Clone) -> Self
    where
        T: 'a,
    {
        let lengths: Vec<_> = lists.clone().map(|list| list.len() as u32).collect();
        let mut items = Vec::with_capacity(lengths.iter().map(|&length| length as usize).sum());
        lists.for_each(|list| items.extend_from_slice(list));
        Self { items, lengths }
    }

    /// Each list in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> {
        let mut rest = &self.items[..];
        self.lengths.iter().map(move |&length| {
            let list;
            (list, rest) = rest.split_at(length as usize);
            list
        })
    }
}
