use crate::dice::Dice;

/// One furnished room. Cells are (x, y).
pub(crate) struct Building {
    /// The tiles, as the `rows` of a map.
    pub rows: String,
    /// The gap in its bottom wall.
    pub door: (usize, usize),
    /// Where its visitors go.
    pub seat: (usize, usize),
}

impl Building {
    pub fn new(dice: &mut Dice) -> Self {
        let (width, height) = (dice.roll(7..14), dice.roll(6..11));
        let door = (dice.roll(1..width - 1), height - 1);
        let seat = (dice.roll(1..width - 1), 1);
        let mut rows = String::new();
        for y in 0..height {
            for x in 0..width {
                let is_wall = x == 0 || y == 0 || x == width - 1 || y == height - 1;
                // Furniture keeps off every other row and off the walls, so it cuts nothing off.
                let may_furnish =
                    y % 2 == 0 && (2..width - 2).contains(&x) && (2..height - 2).contains(&y);
                let is_blocked = is_wall || may_furnish && dice.roll(0..5) < 2;
                rows.push(if is_blocked && (x, y) != door { '#' } else { '.' });
            }
            rows.push('\n');
        }
        Self { rows, door, seat }
    }
}
