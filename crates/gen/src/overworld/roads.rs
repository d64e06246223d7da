//! Roads, and the walls and gates that put the towns in order.
//!
//! A town's province is the land that is cheaper to reach from it than from any other, and the roads
//! are the cheapest tree that joins all towns. Such a road runs through the provinces of its two
//! towns alone, so it needs one gate, and every other border can be walled. Ties in cost can spoil
//! that, so the result is checked, and refused if it is unsound.

use townsfolk_nav::{Atlas, Cell, Cost, Grid, Place, Profile, Search, Terrain, Tile};

use super::{
    Ground, Nature, Road, Town,
    towns::{self, REACH, around},
};
use crate::{Maze, dice::Dice, sheet::Sheet};

/// A town to be, in its turn.
struct Stop {
    /// Its number among the centres, which is that of its province.
    province: usize,
    /// The turn of the town that its road comes from, and that road's course.
    road: Option<(usize, Vec<Cell>)>,
}

/// Builds towns at some centres, and all that joins and parts them.
pub(super) fn join(
    nature: &Nature,
    centres: &[Cell],
    dice: &mut Dice,
) -> Option<(Sheet<Ground>, Vec<Town>)> {
    let (mut provinces, stops) = survey(nature, centres)?;
    let (mut ground, mut roads) = (nature.ground.clone(), Vec::new());
    for stop in &stops {
        roads.push(match &stop.road {
            None => None,
            Some((from, course)) => {
                let (paved, home) = (pave(course, nature), stops[*from].province);
                let border = paved.iter().position(|&cell| provinces[cell] != home)?;
                for (step, &cell) in paved.iter().enumerate() {
                    provinces[cell] = if step < border { home } else { stop.province };
                    ground[cell] =
                        if nature.ground[cell].is_water() { Ground::Bridge } else { Ground::Road };
                }
                let gate = *paved.get(border.checked_sub(1)?..)?.first_chunk()?;
                Some(Road { from: *from, course: course.clone(), gate })
            }
        });
    }
    for (province, &centre) in centres.iter().enumerate() {
        around(centre, REACH)
            .cells()
            .for_each(|cell| (ground[cell], provinces[cell]) = (Ground::Town, province));
    }
    roads.iter().flatten().for_each(|road| ground[road.gate[1]] = Ground::Gate);
    wall_borders(&mut ground, &provinces)?;

    let mut towns = Vec::new();
    for (turn, name) in towns::names(stops.len(), dice).into_iter().enumerate() {
        let centre = centres[stops[turn].province];
        let within = ground.spread([centre], |cell| ground[cell].is_walkable());
        let outward =
            roads.iter().flatten().filter(|road| road.from == turn).map(|road| road.gate[0]);
        let mut gates = outward.chain(roads[turn].as_ref().map(|road| road.gate[2]));
        gates.all(|gate| within.iter().any(|&(cell, _)| cell == gate)).then_some(())?;
        // The highest wild ground that is a short walk away.
        let wilds = within
            .iter()
            .filter(|&&(cell, _)| nature.is_inland(cell) && ground[cell] == nature.ground[cell]);
        let near = wilds.take_while(|&&(_, steps)| steps <= 14);
        let &(cave, _) =
            near.max_by_key(|&&(cell, steps)| (steps >= 8, nature.heights[cell].to_bits()))?;
        let growth = turn.min(8) as u32;
        let maze = Maze::new(21 + 4 * growth, 15 + 2 * growth)
            .rooms(1..=3)
            .doors(1 + u32::from(turn % 3 == 2));
        let dungeon = maze.seed(dice.roll(0..1 << 30) as u64).generate().ok()?;
        towns.push(Town { name, centre, road: roads[turn].clone(), cave, dungeon });
    }
    Some((ground, towns))
}

/// Each cell's province, and the towns in the order in which a cheapest tree takes them in.
fn survey(nature: &Nature, centres: &[Cell]) -> Option<(Sheet<usize>, Vec<Stop>)> {
    let (toil, mut atlas, mut search) = (&nature.toil, Atlas::default(), Search::default());
    let grid =
        Grid::from_tiles(toil.width(), toil.height(), |cell| Tile::Floor(Terrain(toil[cell])));
    let map = atlas.add_map(grid.ok()?);
    let price = |profile: Profile, toil: u8| profile.terrain(Terrain(toil), f64::from(toil) / 4.0);
    let builder = atlas.add_profile((1..=u8::MAX).fold(Profile::default(), price)).ok()?;
    let place = |town: usize| Place::new(map, centres[town].centre());

    let (mut nearest, mut reached) = (toil.like(|_| (Cost::MAX, 0)), Vec::new());
    // For each town that is not joined yet, the least cost from one that is, and that one's turn.
    let mut offers: Vec<_> = (1..centres.len()).map(|town| (Cost::MAX, town, 0)).collect();
    let (mut stops, mut costs) = (vec![Stop { province: 0, road: None }], toil.like(|_| Cost::MAX));
    loop {
        let (turn, newest) = (stops.len() - 1, stops.last()?.province);
        reached.clear();
        atlas.within(&mut search, builder, place(newest), Cost::from_f64(1e9), &mut reached);
        for &(cell, cost) in &reached {
            (costs[cell], nearest[cell]) = (cost, nearest[cell].min((cost, newest)));
        }
        offers.iter_mut().for_each(|it| *it = (*it).min((costs[centres[it.1]], it.1, turn)));
        offers.sort_unstable_by(|a, b| b.cmp(a));
        let Some((_, province, from)) = offers.pop() else {
            return Some((nearest.like(|cell| nearest[cell].1), stops));
        };
        let (start, mut turns) = (place(stops[from].province), Vec::new());
        atlas.cross(&mut search, builder, start, place(province).point, &mut turns).ok()?;
        let mut course = vec![start.point.cell()];
        for end in turns.iter().map(|turn| turn.point.cell()) {
            while let Some(&Cell { x, y }) = course.last().filter(|&&last| last != end) {
                course.push(Cell::new(x + (end.x - x).signum(), y + (end.y - y).signum()));
            }
        }
        stops.push(Stop { province, road: Some((from, course)) });
    }
}

/// A course with the cheaper corner of each diagonal step filled in, as walkers cut no corners.
fn pave(course: &[Cell], nature: &Nature) -> Vec<Cell> {
    let mut paved = course[..1].to_vec();
    for (from, &to) in course.iter().zip(&course[1..]) {
        if from.x != to.x && from.y != to.y {
            let corners = [Cell::new(from.x, to.y), Cell::new(to.x, from.y)];
            paved.extend(corners.into_iter().min_by_key(|&corner| nature.toil[corner]));
        }
        paved.push(to);
    }
    paved
}

/// Leaves no step from one province into another. It fails if that would mean building on a road.
fn wall_borders(ground: &mut Sheet<Ground>, provinces: &Sheet<usize>) -> Option<()> {
    for cell in provinces.cells() {
        for other in provinces.beside(cell).filter(|&other| provinces[other] < provinces[cell]) {
            if ground[cell].is_walkable() && ground[other].is_walkable() {
                let is_wild = |&it: &Cell| {
                    !matches!(ground[it], Ground::Road | Ground::Bridge | Ground::Town)
                };
                let site = [cell, other].into_iter().find(is_wild)?;
                ground[site] = Ground::Wall;
            }
        }
    }
    Some(())
}
