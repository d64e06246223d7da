//! The street map: making one, and choosing where its doors go.

use townsfolk_nav::{Cell, Grid};

use crate::dice::Dice;

/// The side of generated streets, in cells, unless an economy needs more.
pub(crate) const SIDE: usize = 384;

/// The open cells that a street needs for each door.
pub(crate) const CELLS_PER_DOOR: usize = 8;

/// Blocks of uneven size between streets, with here and there a square.
pub(crate) fn generate(side: usize, dice: &mut Dice) -> Grid {
    let mut open = vec![true; side * side];
    let mut plots = vec![(2..side - 2, 2..side - 2)];
    while let Some((columns, rows)) = plots.pop() {
        let is_wide = columns.len() > rows.len();
        let long = if is_wide { &columns } else { &rows };
        if long.len() > dice.roll(18..34) {
            let street = 2 + long.len() / 80;
            let cut = long.start + dice.roll(long.len() / 3..long.len() * 2 / 3);
            plots.extend([long.start..cut, cut + street..long.end].map(|part| match is_wide {
                true => (part, rows.clone()),
                false => (columns.clone(), part),
            }));
        } else if dice.roll(0..14) > 0 {
            rows.for_each(|y| open[y * side..][columns.clone()].fill(false));
        }
    }
    let is_open = |cell: Cell| open[cell.y as usize * side + cell.x as usize];
    Grid::from_fn(side as u32, side as u32, is_open).expect("the side is within a grid's limits")
}

/// Up to `wanted` cells that can all reach each other, beside a wall for as long as those last.
pub(crate) fn doorsteps(grid: &Grid, wanted: usize, dice: &mut Dice) -> Vec<Cell> {
    let mut cells = by_the_wall(grid, dice);
    cells.truncate(wanted.min(cells.len() / CELLS_PER_DOOR));
    cells
}

/// The cells of the largest part in random order, those beside a wall first.
pub(crate) fn by_the_wall(grid: &Grid, dice: &mut Dice) -> Vec<Cell> {
    let mut cells = largest_part(grid);
    dice.shuffle(&mut cells);
    let is_wall = |cell: Cell| grid.bounds().contains(cell) && !grid.is_open(cell);
    cells.sort_by_cached_key(|&cell| !beside(cell).into_iter().any(is_wall));
    cells
}

/// No step cuts a corner, so four neighbours join what eight do.
fn beside(Cell { x, y }: Cell) -> [Cell; 4] {
    [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(dx, dy)| Cell::new(x + dx, y + dy))
}

fn largest_part(grid: &Grid) -> Vec<Cell> {
    let width = grid.width() as usize;
    let mut seen = vec![false; width * grid.height() as usize];
    let mut is_new = |cell: &Cell| {
        grid.is_open(*cell)
            && !std::mem::replace(&mut seen[cell.y as usize * width + cell.x as usize], true)
    };
    let (mut largest, mut part) = (Vec::new(), Vec::new());
    for start in grid.bounds().cells() {
        part.clear();
        part.extend(Some(start).filter(&mut is_new));
        let mut next = 0;
        while let Some(&cell) = part.get(next) {
            part.extend(beside(cell).into_iter().filter(&mut is_new));
            next += 1;
        }
        if part.len() > largest.len() {
            std::mem::swap(&mut part, &mut largest);
        }
    }
    largest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doorsteps_are_distinct_on_the_largest_part_and_by_the_wall_first() {
        let grid = Grid::from_fn(40, 10, |cell| cell.x != 5).unwrap();
        let mut cells = doorsteps(&grid, 2000, &mut Dice::new(1));
        assert!(cells[..10].iter().all(|cell| cell.x == 6));
        assert!(cells[10..].iter().all(|cell| cell.x > 6));
        cells.sort();
        cells.dedup();
        assert_eq!(cells.len(), 340 / CELLS_PER_DOOR);
    }

    #[test]
    fn generated_streets_are_all_of_a_piece() {
        for seed in 0..5 {
            let grid = generate(SIDE, &mut Dice::new(seed));
            let open = grid.bounds().cells().filter(|&cell| grid.is_open(cell)).count();
            assert_eq!(largest_part(&grid).len(), open);
            assert!(open > 2000 * CELLS_PER_DOOR && open < SIDE * SIDE / 2, "{open}");
        }
    }
}
