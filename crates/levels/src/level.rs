//! What a set of level files amounts to, as plain data.

use glam::{DVec2, IVec2, Vec2};
use townsfolk_lang::fold;

use crate::{Origin, Projection, Properties};

/// The levels of a set of files, and the doors, hotspots and spawns in them, in file order.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Levels {
    /// The levels. No two have the same name.
    pub levels: Vec<Level>,
    /// The names of the terrains, which [`Tile::Terrain`] indexes.
    pub terrains: Vec<String>,
    /// The doors. A way there and back is two.
    pub doors: Vec<Door>,
    /// The named regions. No two have the same name.
    pub hotspots: Vec<Hotspot>,
    /// The characters and things. No two have the same name.
    pub spawns: Vec<Spawn>,
}

impl Levels {
    /// The level of this name, in any letter case.
    pub fn level(&self, name: &str) -> Option<&Level> {
        let name = fold(name);
        self.levels.iter().find(|level| fold(&level.name) == name)
    }
}

/// One map. Cells are (x, y) from the top left.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Level {
    /// The name of its file without the extension, or its identifier in LDtk.
    pub name: String,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
    /// Every cell, row by row.
    pub tiles: Vec<Tile>,
    /// Whether it has gravity.
    pub view: View,
    /// The size of its cells in pixels, and where they lie on the screen.
    pub projection: Projection,
    /// Its own custom properties.
    pub properties: Properties,
    /// Where it is defined.
    pub origin: Origin,
}

/// How a level is seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// From above, or isometrically: bodies walk in any direction.
    #[default]
    TopDown,
    /// From the side: bodies walk on floors, jump, fall and climb.
    Side,
}

/// What a cell is. Only a wall blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tile {
    /// Plain ground, or air.
    #[default]
    Open,
    /// Solid.
    Wall,
    /// Climbable, in a side view.
    Ladder,
    /// In a side view, a floor along the cell's top edge that can be passed from below.
    Platform,
    /// Ground of a kind, by its index in [`Levels::terrains`].
    Terrain(u8),
}

/// A cell of a level that is not a wall.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spot {
    /// The level's name.
    pub level: String,
    /// The cell, as (x, y).
    pub cell: (u32, u32),
}

/// A directed way from one cell to another. An object wider than a cell gives one for each cell.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Door {
    /// The name of its object, if that has one. Several doors may share it.
    pub name: Option<String>,
    /// Where it is entered.
    pub from: Spot,
    /// Where it leads.
    pub to: Spot,
    /// The text of the condition on using it, not yet checked.
    pub condition: Option<String>,
    /// The name of the item that unlocks it.
    pub key: Option<String>,
    /// All properties of its object.
    pub properties: Properties,
    /// Where its object, or else its level, is defined.
    pub origin: Origin,
}

/// A named region.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hotspot {
    /// Its name.
    pub name: String,
    /// The name of its level.
    pub level: String,
    /// Its cells that are not walls, in rows from the top left. There is at least one.
    pub cells: Vec<(u32, u32)>,
    /// All properties of its object.
    pub properties: Properties,
    /// Where it is defined.
    pub origin: Origin,
}

impl Hotspot {
    /// The top left and bottom right cells of the rectangle around it.
    pub fn bounds(&self) -> [(u32, u32); 2] {
        self.cells.iter().fold([(u32::MAX, u32::MAX), (0, 0)], |[min, max], &(x, y)| {
            [(min.0.min(x), min.1.min(y)), (max.0.max(x), max.1.max(y))]
        })
    }
}

/// A character or thing that a level starts with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spawn {
    /// Its kind.
    pub kind: String,
    /// Its name, if it has one.
    pub name: Option<String>,
    /// Where it starts; in a side view, on the floor below its object.
    pub at: Spot,
    /// The middle of its object, in cells.
    pub position: Vec2,
    /// The editor's id for its object, as a [`Property::Object`](crate::Property::Object) holds it;
    /// empty for a tile.
    pub id: String,
    /// All properties of its object, with those of its template and tile.
    pub properties: Properties,
    /// Where it is defined.
    pub origin: Origin,
}

/// How far, in cells along each axis, a point in a wall is moved to get out of it.
pub(crate) const NUDGE: i32 = 2;

impl Level {
    /// What a cell is; `None` outside the level.
    pub fn tile(&self, x: u32, y: u32) -> Option<Tile> {
        self.at(IVec2::new(x.try_into().ok()?, y.try_into().ok()?))
    }

    pub(crate) fn size(&self) -> IVec2 {
        IVec2::new(self.width as i32, self.height as i32)
    }

    pub(crate) fn at(&self, cell: IVec2) -> Option<Tile> {
        let inside = cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.size()).all();
        inside.then(|| self.tiles[self.index(cell)])
    }

    pub(crate) fn index(&self, cell: IVec2) -> usize {
        cell.y as usize * self.width as usize + cell.x as usize
    }

    pub(crate) fn is_open(&self, cell: IVec2) -> bool {
        self.at(cell).is_some_and(|tile| tile != Tile::Wall)
    }

    /// Whether a body in this open cell stays there.
    pub(crate) fn holds(&self, cell: IVec2) -> bool {
        self.view == View::TopDown
            || self.at(cell) == Some(Tile::Ladder)
            || matches!(self.at(cell + IVec2::Y), Some(Tile::Wall | Tile::Platform | Tile::Ladder))
    }

    /// Where a body in this open cell comes to rest, or the cell itself over a bottomless drop.
    pub(crate) fn rest(&self, cell: IVec2) -> IVec2 {
        let mut column = (cell.y..self.size().y).map(|y| cell.with_y(y));
        column.find(|&below| self.holds(below)).unwrap_or(cell)
    }

    /// The open cell at a point, or else the one within [`NUDGE`] whose centre is nearest to it.
    pub(crate) fn open_near(&self, point: DVec2) -> Option<IVec2> {
        let cell = point.floor().as_ivec2();
        let steps = (-NUDGE..=NUDGE).flat_map(|y| (-NUDGE..=NUDGE).map(move |x| IVec2::new(x, y)));
        let distance = |near: &IVec2| (near.as_dvec2() + 0.5).distance_squared(point);
        Some(cell).filter(|&cell| self.is_open(cell)).or_else(|| {
            let open =
                steps.map(|step| cell.saturating_add(step)).filter(|&near| self.is_open(near));
            open.min_by(|a, b| distance(a).total_cmp(&distance(b)))
        })
    }

    pub(crate) fn spot(&self, cell: IVec2) -> Spot {
        Spot { level: self.name.clone(), cell: cell.as_uvec2().into() }
    }
}
