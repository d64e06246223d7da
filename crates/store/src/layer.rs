use std::sync::LazyLock;

use smallvec::SmallVec;
use townsfolk_nav::{Cell, MapId, Place, Rect};

use crate::BinDef;

/// A bin for each cell of a map. A rule reads it as a bin of whatever stands there.
#[derive(Clone, Debug)]
pub struct Layer {
    /// The name and range that its cells share.
    pub bin: BinDef,
    /// Its map.
    pub map: MapId,
    /// The cells that it covers.
    pub bounds: Rect,
    /// Millionths, row by row.
    pub cells: Vec<i64>,
}

/// New amounts for cells: the layer, the cell and its millionths. A later one overrides.
pub(crate) type CellWrites = SmallVec<[(u32, u32, i64); 2]>;

/// The offsets of the widest disc, nearest first.
static DISC: LazyLock<Vec<[i32; 2]>> = LazyLock::new(|| {
    let reach = -i32::from(Layer::WIDEST)..=i32::from(Layer::WIDEST);
    let mut offsets: Vec<_> =
        reach.clone().flat_map(|y| reach.clone().map(move |x| [x, y])).collect();
    offsets.sort_by_key(|[x, y]| x * x + y * y);
    offsets
});

impl Layer {
    /// The greatest radius of a rule.
    pub const WIDEST: u8 = 64;

    /// The cells in a row.
    #[inline]
    pub fn width(&self) -> usize {
        (self.bounds.max.x - self.bounds.min.x) as usize + 1
    }

    /// Where a cell is stored, if the layer covers it.
    #[inline]
    pub fn index(&self, cell: Cell) -> Option<usize> {
        let Rect { min, .. } = self.bounds;
        let index = || (cell.y - min.y) as usize * self.width() + (cell.x - min.x) as usize;
        self.bounds.contains(cell).then(index)
    }

    /// The cell that is stored at an index.
    pub fn cell(&self, index: usize) -> Cell {
        let Rect { min, .. } = self.bounds;
        Cell::new(min.x + (index % self.width()) as i32, min.y + (index / self.width()) as i32)
    }

    /// The cells within a radius of a place, nearest first. `None` if the place is off the layer.
    #[inline]
    pub(crate) fn disc(
        &self,
        place: Place,
        radius: u8,
    ) -> Option<impl Iterator<Item = usize> + Clone> {
        let (centre, square) = (place.point.cell(), i32::from(radius).pow(2));
        let offsets = DISC.iter().take_while(move |[x, y]| x * x + y * y <= square);
        let cells =
            offsets.filter_map(move |[x, y]| self.index(Cell::new(centre.x + x, centre.y + y)));
        (place.map == self.map && self.bounds.contains(centre)).then_some(cells)
    }

    /// The total of some cells, and the least and greatest total that they can hold.
    pub(crate) fn span(&self, cells: impl Iterator<Item = usize>) -> [i128; 3] {
        let add = |(total, count), cell: usize| (total + i128::from(self.cells[cell]), count + 1);
        let (total, count): (i128, i128) = cells.fold((0, 0), add);
        let [min, max] =
            [self.bin.min, self.bin.max].map(|end| i128::from(end.millionths()) * count);
        [total, min, max]
    }

    /// Shares a change out among cells, on top of `writes`, and returns what did not fit.
    ///
    /// What is taken comes from the first cells. What is added is spread evenly as far as there is
    /// room, and the rest goes to the first cells.
    pub(crate) fn share(
        &self,
        number: u32,
        cells: impl Iterator<Item = usize> + Clone,
        mut by: i128,
        writes: &mut CellWrites,
    ) -> i128 {
        let earlier = writes.len();
        let (min, max) =
            (i128::from(self.bin.min.millionths()), i128::from(self.bin.max.millionths()));
        let even = if by > 0 { by / cells.clone().count() as i128 } else { 0 };
        let amount = |writes: &CellWrites, cell: usize| {
            let written = writes[..earlier].iter().rfind(|w| (w.0, w.1) == (number, cell as u32));
            i128::from(written.map_or(self.cells[cell], |write| write.2))
        };
        if even > 0 {
            by -= cells.clone().map(|cell| even.min(max - amount(writes, cell))).sum::<i128>();
        }
        for cell in cells {
            let before = amount(writes, cell);
            let level = (before + even).min(max);
            let after = (level + by).clamp(min, max);
            by -= after - level;
            if after != before {
                writes.push((number, cell as u32, after as i64));
            }
            if by == 0 && even == 0 {
                break;
            }
        }
        by
    }
}
