//! Where towns stand, and what they are called.

use std::cmp::Reverse;

use townsfolk_nav::{Cell, Rect};

use super::Nature;
use crate::dice::Dice;

/// How far a town's square reaches from its centre, in cells.
pub(super) const REACH: i32 = 2;
/// How far from a town its resources count.
const HINTERLAND: i32 = 6;

/// The cells up to so far from one, along each axis.
pub(super) fn around(Cell { x, y }: Cell, reach: i32) -> Rect {
    Rect::new(Cell::new(x - reach, y - reach), Cell::new(x + reach, y + reach))
}

/// Every place where a town would fit.
pub(super) struct Lots(Vec<Lot>);

struct Lot {
    centre: Cell,
    on_mainland: bool,
    wealth: usize,
}

impl Lots {
    pub fn new(nature: &Nature) -> Self {
        let ground = &nature.ground;
        let fits =
            |&centre: &Cell| around(centre, REACH).cells().all(|cell| nature.is_inland(cell));
        let centres: Vec<_> =
            ground.cells().filter(|cell| cell.x % 2 + cell.y % 2 == 0).filter(fits).collect();
        // For each cell, the size of the stretch of land that it belongs to.
        let mut sizes = ground.like(|_| 0);
        for &centre in &centres {
            if sizes[centre] == 0 {
                let stretch = ground.spread([centre], |cell| ground[cell].is_walkable());
                stretch.iter().for_each(|&(cell, _)| sizes[cell] = stretch.len());
            }
        }
        let largest = centres.iter().map(|&centre| sizes[centre]).max().unwrap_or(0);
        let lot = |centre| {
            let mut totals = [0usize; 3];
            for amounts in
                around(centre, HINTERLAND).cells().filter_map(|it| nature.resources.get(it))
            {
                totals.iter_mut().zip(amounts).for_each(|(total, &n)| *total += usize::from(n));
            }
            // Roots make some of each worth more than much of one.
            let wealth = totals.iter().map(|total| total.isqrt()).sum();
            Lot { centre, on_mainland: sizes[centre] * 4 >= largest, wealth }
        };
        Self(centres.into_iter().map(lot).collect())
    }

    /// The richest lots that keep their distance. Chance counts for more with each attempt, and
    /// the later ones go from west to east, which packs towns closest.
    pub fn choose(
        &self,
        count: usize,
        spacing: u32,
        attempt: usize,
        dice: &mut Dice,
    ) -> Option<Vec<Cell>> {
        let merit = |lot: &Lot| {
            let luck = dice.roll(0..12 + attempt * 4) as i32;
            let merit = match attempt {
                ..16 => lot.wealth as i32 + 1000 * i32::from(lot.on_mainland),
                _ => -lot.centre.x * 30,
            };
            (Reverse(merit + luck), lot.centre)
        };
        let (mut lots, mut chosen): (Vec<_>, Vec<Cell>) =
            (self.0.iter().map(merit).collect(), Vec::new());
        lots.sort_unstable();
        for (_, at) in lots {
            let is_far =
                |it: &Cell| (it.x - at.x).pow(2) + (it.y - at.y).pow(2) >= spacing.pow(2) as i32;
            if chosen.len() < count && chosen.iter().all(is_far) {
                chosen.push(at);
            }
        }
        (chosen.len() == count).then_some(chosen)
    }
}

/// So many different names, up to 96.
pub(super) fn names(count: usize, dice: &mut Dice) -> Vec<String> {
    let mut heads = [
        "Ash", "Bram", "Cold", "Dun", "Elm", "Fern", "Hazel", "Mill", "Oak", "Rye", "Stan", "Thorn",
    ];
    let mut tails = ["bury", "by", "ford", "ley", "stead", "ton", "wick", "worth"];
    dice.shuffle(&mut heads);
    dice.shuffle(&mut tails);
    // Both lists come round together after 24, and then the tails move on by one.
    (0..count)
        .map(|n| [heads[n % heads.len()], tails[(n + n / 24) % tails.len()]].concat())
        .collect()
}
