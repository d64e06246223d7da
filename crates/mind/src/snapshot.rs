//! A copy of every mind, to go back to.

use smallvec::SmallVec;
use townsfolk_store::Lists;

use crate::{
    Library, Mind,
    library::PassingTrees,
    mind::{Frame, Rare},
};

/// Every mind, with what each keeps on the heap laid end to end.
pub struct MindsSnapshot {
    trees: PassingTrees,
    /// Without their frames and rare parts.
    minds: Vec<Mind>,
    frames: Lists<Frame>,
    /// By rising row.
    rares: Vec<(usize, Rare)>,
}

impl MindsSnapshot {
    /// Copies the minds between steps.
    pub fn of(library: &Library, minds: &[Mind]) -> Self {
        let mut rares = Vec::with_capacity(minds.iter().filter(|it| it.rare.is_some()).count());
        let rare = |(row, mind): (usize, &Mind)| Some((row, mind.rare.as_deref()?.clone()));
        rares.extend(minds.iter().enumerate().filter_map(rare));
        Self {
            trees: library.passing_trees(),
            minds: minds
                .iter()
                .map(|it| Mind { frames: SmallVec::new(), rare: None, ..*it })
                .collect(),
            frames: Lists::of(minds.iter().map(|mind| &mind.frames[..])),
            rares,
        }
    }

    /// Overwrites the minds of the same world, in the memory that they already have.
    pub fn rewind(&self, library: &mut Library, minds: &mut Vec<Mind>) {
        library.set_passing_trees(&self.trees);
        minds.resize_with(self.minds.len(), Mind::default);
        let mut rares = self.rares.iter().peekable();
        for (row, (mind, past)) in minds.iter_mut().zip(self.frames.iter()).enumerate() {
            let mut frames = std::mem::take(&mut mind.frames);
            frames.clear();
            frames.extend_from_slice(past);
            let rare = rares.next_if(|it| it.0 == row).map(|(_, past)| {
                let mut rare = mind.rare.take().unwrap_or_default();
                *rare = past.clone();
                rare
            });
            *mind = Mind { frames, rare, ..self.minds[row] };
        }
    }
}
