use std::ops::RangeInclusive;

use townsfolk_nav::{Cell, Rect};

use crate::{File, Unfit, dice::Dice, sheet::Sheet};

/// The settings of a maze, which is made by recursive subdivision.
///
/// A wall splits the whole in two and gets its doors, and so on with each half until all the parts
/// are rooms.
#[derive(Clone, Debug)]
#[must_use]
pub struct Maze {
    size: [u32; 2],
    seed: u64,
    doors: u32,
    door_width: u32,
    wall_width: u32,
    rooms: Option<RangeInclusive<u32>>,
}

/// A finished [`Maze`].
#[derive(Clone, Debug, PartialEq)]
pub struct MazeMap {
    open: Sheet<bool>,
    inside: Rect,
    rooms: Vec<Rect>,
    doorways: Vec<Rect>,
}

/// A rectangle's first cell and its lengths, by axis, so that one piece of code splits either way.
#[derive(Clone, Copy)]
struct Part {
    min: [u32; 2],
    size: [u32; 2],
}

impl Part {
    fn rect(self) -> Rect {
        let ([x, y], [width, height]) = (self.min.map(|n| n as i32), self.size.map(|n| n as i32));
        Rect::new(Cell::new(x, y), Cell::new(x + width - 1, y + height - 1))
    }

    /// The slice that starts so far along an axis.
    fn slice(mut self, axis: usize, start: u32, length: u32) -> Self {
        self.min[axis] += start;
        self.size[axis] = length;
        self
    }
}

impl Maze {
    /// The longest side, in cells.
    pub const MAX_SIDE: u32 = 4096;

    /// A maze of so many cells, outer wall included, with seed 0 and passages one cell wide.
    pub fn new(width: u32, height: u32) -> Self {
        Self { size: [width, height], seed: 0, doors: 1, door_width: 1, wall_width: 1, rooms: None }
    }

    /// Sets the key of the layout.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the doors in each wall that has room for them. With 1, the default, exactly one way
    /// leads from any room to any other.
    pub fn doors(self, doors: u32) -> Self {
        Self { doors, ..self }
    }

    /// Sets the width of a door, in cells. The default is 1.
    pub fn door_width(self, door_width: u32) -> Self {
        Self { door_width, ..self }
    }

    /// Sets the thickness of a wall, in cells. The default is 1.
    pub fn wall_width(self, wall_width: u32) -> Self {
        Self { wall_width, ..self }
    }

    /// Sets the range of a room's sides, in cells. By default they are as long as a door is wide.
    pub fn rooms(self, sides: RangeInclusive<u32>) -> Self {
        Self { rooms: Some(sides), ..self }
    }

    fn sides(&self) -> (u32, u32) {
        self.rooms.clone().map_or((self.door_width, self.door_width), RangeInclusive::into_inner)
    }

    /// Whether a length is that of some rooms with walls between them.
    fn divides(&self, length: u32) -> bool {
        let ((least, most), wall) = (self.sides(), self.wall_width);
        (length + wall).div_ceil(most + wall) * (least + wall) <= length + wall && length >= least
    }

    /// All within the outer wall. Cells that no room could take thicken the right and bottom walls.
    fn inside(&self) -> Result<Part, Unfit> {
        let ((least, most), wall, longest) = (self.sides(), self.wall_width, Self::MAX_SIDE);
        Unfit::unless_in("the number of doors in a wall", self.doors, 1..=longest)?;
        Unfit::unless_in("a door's width", self.door_width, 1..=longest / 4)?;
        Unfit::unless_in("a wall's width", wall, 1..=longest / 4)?;
        Unfit::unless_in(
            "with such doors, a room's least side",
            least,
            self.door_width..=longest / 2,
        )?;
        Unfit::unless_in("a room's greatest side", most, least..=longest)?;
        for side in self.size {
            Unfit::unless_in(
                "with such walls and rooms, a maze's side",
                side,
                least + 2 * wall..=longest,
            )?;
        }
        let fit =
            |side: u32| (least..=side - 2 * wall).rfind(|&n| self.divides(n)).unwrap_or(least);
        Ok(Part { min: [wall; 2], size: self.size.map(fit) })
    }

    /// Makes the maze.
    pub fn generate(&self) -> Result<MazeMap, Unfit> {
        let (inside, wall, mut dice) = (self.inside()?, self.wall_width, Dice::new(self.seed));
        let (mut parts, mut walls, mut rooms) = (vec![inside], Vec::new(), Vec::new());
        while let Some(part) = parts.pop() {
            let axis = match part.size.map(|side| side > self.sides().1) {
                [false, false] => {
                    rooms.push(part.rect());
                    continue;
                }
                [true, true] if part.size[0] == part.size[1] => dice.roll(0..2),
                _ => usize::from(part.size[1] > part.size[0]),
            };
            let rest = part.size[axis] - wall;
            let cuts: Vec<_> =
                (1..rest).filter(|&n| self.divides(n) && self.divides(rest - n)).collect();
            // The mean of two draws favours the middle, so that few walls run the whole way side by side.
            let cut = cuts[(dice.roll(0..cuts.len()) + dice.roll(1..cuts.len() + 1)) / 2];
            walls.push((part.slice(axis, cut, wall), axis));
            parts.extend([part.slice(axis, 0, cut), part.slice(axis, cut + wall, rest - cut)]);
        }
        let mut open = Sheet::new(self.size[0], self.size[1], |_| false);
        rooms.iter().flat_map(|room| room.cells()).for_each(|cell| open[cell] = true);
        // Doors come last, so that no later wall can block one.
        let pierce = |(wall, axis)| self.doorways(wall, axis, &open, &mut dice);
        let doorways: Vec<_> = walls.into_iter().flat_map(pierce).collect();
        doorways.iter().flat_map(|door| door.cells()).for_each(|cell| open[cell] = true);
        Ok(MazeMap { open, inside: inside.rect(), rooms, doorways })
    }

    /// Openings with a room on either side. There is always one, as both ends of a wall have rooms.
    fn doorways(
        &self,
        wall: Part,
        axis: usize,
        in_room: &Sheet<bool>,
        dice: &mut Dice,
    ) -> Vec<Rect> {
        let (along, width) = (1 - axis, self.door_width);
        let joins_rooms = |&start: &u32| {
            let mut sides = [wall.slice(along, start, width).slice(axis, 0, 1); 2];
            sides[0].min[axis] -= 1;
            sides[1].min[axis] += self.wall_width;
            sides.iter().flat_map(|side| side.rect().cells()).all(|cell| in_room[cell])
        };
        let mut starts: Vec<_> = (0..=wall.size[along] - width).filter(joins_rooms).collect();
        let ends = vec![0, wall.size[along] - width];
        dice.shuffle(&mut starts);
        let mut chosen: Vec<u32> = Vec::new();
        for start in starts {
            if chosen.len() < self.doors as usize
                && chosen.iter().all(|it| it.abs_diff(start) > width)
            {
                chosen.push(start);
            }
        }
        // A first door in the middle of a short wall may have left no room for a second.
        if self.doors > 1 && chosen.len() == 1 && ends[1] > width {
            chosen = ends;
        }
        chosen.into_iter().map(|start| wall.slice(along, start, width).rect()).collect()
    }
}

impl MazeMap {
    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.open.width()
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.open.height()
    }

    /// Whether a cell is floor.
    pub fn is_open(&self, cell: Cell) -> bool {
        self.open.get(cell) == Some(&true)
    }

    /// The top left open cell.
    pub fn entrance(&self) -> Cell {
        self.inside.min
    }

    /// The bottom right open cell.
    pub fn exit(&self) -> Cell {
        self.inside.max
    }

    /// The rooms.
    pub fn rooms(&self) -> &[Rect] {
        &self.rooms
    }

    /// The openings in the walls, each of which joins two rooms.
    pub fn doorways(&self) -> &[Rect] {
        &self.doorways
    }

    /// The `rows` of a world file's map.
    pub fn rows(&self) -> String {
        self.open.text(|&open| if open { '.' } else { '#' })
    }

    /// A world with the map `maze`, in which `Theseus` walks between `entrance` and `exit`.
    pub fn files(&self) -> Vec<File> {
        let (rows, Rect { min, max }) = (self.rows(), self.inside);
        let text = format!(
            r#"# A generated maze.
format = 1

[hotspots]
entrance = "maze {},{}"
exit = "maze {},{}"

[kinds.explorer]
speed = 4
behaviour = ["go to exit", "say I am through!", "wait 3s", "go to entrance", "wait 3s"]

[[spawn]]
name = "Theseus"
kind = "explorer"
at = "entrance"

[maps.maze]
rows = """
{rows}"""
"#,
            min.x, min.y, max.x, max.y
        );
        vec![File { path: "world.toml".into(), text }]
    }
}
