//! A level as its editor drew it, in one form for all formats, before a mapping gives it meaning.

use std::rc::Rc;

use glam::{DVec2, IVec2};

use crate::figure::Figure;
use crate::source::Fault;
use crate::{MAX_CELLS, MAX_SIDE, OctileMap, Origin, Projection, Properties};

pub(crate) struct Drawing {
    pub name: String,
    pub origin: Origin,
    pub size: IVec2,
    pub projection: Projection,
    pub placement: Option<Placement>,
    pub properties: Properties,
    pub pieces: Vec<Piece>,
    /// The cells, in a format that says itself which are walls.
    pub grid: Option<OctileMap>,
}

/// Where a level lies among others. Only levels on one plane can be neighbours.
pub(crate) struct Placement {
    /// The project file, the index of the world in it, and the depth.
    pub plane: (String, usize, i32),
    /// The top left corner, in the world's pixels.
    pub corner: DVec2,
}

/// What a pick can select: one object, or all tiles of one sort in one layer.
pub(crate) struct Piece {
    pub layer: Rc<Layer>,
    pub origin: Origin,
    /// What references to it hold; empty for tiles.
    pub id: String,
    pub name: String,
    /// Its class, then its tags.
    pub classes: Vec<String>,
    pub tileset: String,
    /// The IntGrid value, or the tile's id in its tileset.
    pub value: Option<i64>,
    /// Whether its tileset gives the tile a collision shape.
    pub collider: bool,
    pub properties: Properties,
    pub figure: Figure,
}

#[derive(Clone, Default)]
pub(crate) struct Layer {
    /// The names and classes of the layer and of the groups around it.
    pub names: Vec<String>,
    pub properties: Properties,
}

impl Piece {
    /// Its name, or else its class; empty if it has neither.
    pub fn label(&self) -> &str {
        let mut labels = std::iter::once(&self.name).chain(&self.classes).map(|label| label.trim());
        labels.find(|label| !label.is_empty()).unwrap_or_default()
    }

    pub fn new(layer: &Rc<Layer>, origin: Origin, figure: Figure) -> Self {
        Self {
            layer: Rc::clone(layer),
            origin,
            id: String::new(),
            name: String::new(),
            classes: Vec::new(),
            tileset: String::new(),
            value: None,
            collider: false,
            properties: Properties::new(),
            figure,
        }
    }
}

/// A size in cells, if it is within the limits.
pub(crate) fn checked_size(size: DVec2, origin: &Origin) -> Result<IVec2, Fault> {
    let fits = |side| (1.0..=f64::from(MAX_SIDE)).contains(&side);
    if fits(size.x) && fits(size.y) && size.x * size.y <= f64::from(MAX_CELLS) {
        return Ok(size.as_ivec2());
    }
    Err(origin.fault(format!(
        "the size is {}x{} cells; a side must be 1 to {MAX_SIDE}, and the whole at most {MAX_CELLS}",
        size.x, size.y
    )))
}
