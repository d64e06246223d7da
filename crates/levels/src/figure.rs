//! The shapes of objects and tiles, and the cells that they cover.

use glam::{DVec2, IVec2};

/// A shape, in cells.
#[derive(Clone)]
pub(crate) enum Figure {
    /// A point, or a line through several.
    Line(Vec<DVec2>),
    /// The inside of a polygon.
    Area(Vec<DVec2>),
    /// Equal rectangles, by their top left corners.
    Tiles { corners: Vec<DVec2>, size: DVec2 },
}

/// Which cells a shape counts as covering. A point or a line always covers those that it touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cover {
    /// Those whose centre is inside it; its left and top edges are inside, the others are not.
    Centre,
    /// All that it overlaps, however little.
    Touch,
}

/// Editors round coordinates, so an overlap thinner than this, in cells, is none.
const HAIR: f64 = 1e-4;

impl Figure {
    pub fn rectangle(corner: DVec2, size: DVec2) -> Self {
        if size == DVec2::ZERO {
            return Self::Line(vec![corner]);
        }
        let points =
            vec![corner, corner + size * DVec2::X, corner + size, corner + size * DVec2::Y];
        if size.x == 0.0 || size.y == 0.0 { Self::Line(points) } else { Self::Area(points) }
    }

    /// A rectangle at the origin whose corners are quarters of an ellipse with these radii.
    pub fn rounded(size: DVec2, radii: DVec2) -> Self {
        if size.x == 0.0 || size.y == 0.0 {
            return Self::rectangle(DVec2::ZERO, size);
        }
        const STEPS: u32 = 16;
        let far = size - radii;
        let centres = [far, DVec2::new(radii.x, far.y), radii, DVec2::new(far.x, radii.y)];
        let points = centres.into_iter().zip(0..).flat_map(|(centre, quarter)| {
            (0..=STEPS).map(move |step| {
                let degrees = 90.0 * f64::from(quarter * STEPS + step) / f64::from(STEPS);
                centre + radii * direction(degrees)
            })
        });
        Self::Area(points.collect())
    }

    pub fn transform(&mut self, change: impl Fn(DVec2) -> DVec2) {
        let (Self::Line(points) | Self::Area(points) | Self::Tiles { corners: points, .. }) = self;
        // Snapping keeps an edge that is turned by a right angle exactly where it was meant.
        const GRAIN: f64 = (1 << 20) as f64;
        points.iter_mut().for_each(|point| *point = (change(*point) * GRAIN).round() / GRAIN);
    }

    /// An object's shape, scaled about its middle. Tiles keep their size.
    pub fn scaled(&self, scale: DVec2) -> Self {
        let (mut scaled, middle) = (self.clone(), self.middle());
        if !matches!(self, Self::Tiles { .. }) {
            scaled.transform(|point| middle + (point - middle) * scale);
        }
        scaled
    }

    /// Each tile as a shape of its own, or the one object.
    pub fn parts(&self) -> Vec<Self> {
        match self {
            Self::Tiles { corners, size } => {
                corners.iter().map(|&corner| Self::rectangle(corner, *size)).collect()
            }
            _ => vec![self.clone()],
        }
    }

    /// The least and the greatest corner of the box around it.
    pub fn bounds(&self) -> (DVec2, DVec2) {
        let (points, size) = match self {
            Self::Line(points) | Self::Area(points) => (points, DVec2::ZERO),
            Self::Tiles { corners, size } => (corners, *size),
        };
        let none = (DVec2::INFINITY, DVec2::NEG_INFINITY);
        points.iter().fold(none, |(min, max), &point| (min.min(point), max.max(point + size)))
    }

    pub fn middle(&self) -> DVec2 {
        let (min, max) = self.bounds();
        min.midpoint(max)
    }

    /// Where the feet are in a side view: just above the middle of the bottom edge, by enough that
    /// a picture sunk a little into the floor still stands on it.
    pub fn feet(&self) -> DVec2 {
        let (min, max) = self.bounds();
        DVec2::new(min.x.midpoint(max.x), max.y - ((max.y - min.y) / 2.0).clamp(HAIR, 0.5))
    }

    /// The covered cells of a level of `size`, in rows from the top left.
    pub fn cells(&self, cover: Cover, size: IVec2) -> Vec<IVec2> {
        let mut raster = Raster { size, cells: Vec::new() };
        match self {
            Self::Line(points) => {
                let ends = points.iter().zip(points.iter().skip(1).chain(points.last()));
                ends.for_each(|(&a, &b)| raster.line(a, b, 0.0));
            }
            Self::Area(points) => {
                raster.inside(points);
                if cover == Cover::Touch {
                    edges(points).for_each(|(a, b)| raster.line(a, b, HAIR));
                }
            }
            Self::Tiles { corners, size: tile } => {
                let inset = if cover == Cover::Touch { 1.0 - HAIR } else { 0.5 };
                for &corner in corners {
                    let (min, end) =
                        ((corner - inset).ceil(), (corner + *tile + inset - 1.0).ceil());
                    raster.rows(min.y, end.y).for_each(|y| raster.span(y, min.x, end.x));
                }
            }
        }
        raster.cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
        raster.cells.dedup();
        raster.cells
    }

    /// As [`Self::cells`], but a shape too thin to hold a centre is first grown to a cell's width.
    pub fn cells_at_least_one(&self, cover: Cover, size: IVec2) -> Vec<IVec2> {
        let (min, max) = self.bounds();
        let cells = match (self, cover) {
            (Self::Area(_), Cover::Centre) => self
                .scaled((max - min).clamp(DVec2::splat(HAIR), DVec2::ONE).recip())
                .cells(cover, size),
            _ => self.cells(cover, size),
        };
        if cells.is_empty() { self.cells(Cover::Touch, size) } else { cells }
    }
}

/// The unit vector at an angle clockwise from x, the same on every platform.
pub(crate) fn direction(degrees: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    DVec2::new(cos, sin)
}

fn edges(points: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    points.iter().copied().zip(points.iter().copied().cycle().skip(1))
}

/// Collects cells, never visiting any outside the level however large the shape.
struct Raster {
    size: IVec2,
    cells: Vec<IVec2>,
}

impl Raster {
    fn rows(&self, first: f64, end: f64) -> std::ops::Range<i32> {
        (first as i32).max(0)..(end as i32).min(self.size.y)
    }

    fn span(&mut self, y: i32, first: f64, end: f64) {
        let columns = (first as i32).max(0)..(end as i32).min(self.size.x);
        self.cells.extend(columns.map(|x| IVec2::new(x, y)));
    }

    fn inside(&mut self, points: &[DVec2]) {
        let top = points.iter().fold(f64::INFINITY, |top, point| top.min(point.y));
        let bottom = points.iter().fold(f64::NEG_INFINITY, |bottom, point| bottom.max(point.y));
        for y in self.rows(top.floor(), bottom.ceil()) {
            let centre = f64::from(y) + 0.5;
            let mut crossings: Vec<f64> = edges(points)
                .filter(|(a, b)| (a.y <= centre) != (b.y <= centre))
                .map(|(a, b)| a.x + (b.x - a.x) * (centre - a.y) / (b.y - a.y))
                .collect();
            crossings.sort_unstable_by(f64::total_cmp);
            for pair in crossings.chunks_exact(2) {
                self.span(y, (pair[0] - 0.5).ceil(), (pair[1] - 0.5).ceil());
            }
        }
    }

    /// The cells that a segment enters by more than `margin`.
    fn line(&mut self, a: DVec2, b: DVec2, margin: f64) {
        let (top, bottom) = (a.y.min(b.y), a.y.max(b.y));
        for y in self.rows((top + margin).floor(), (bottom - margin).floor() + 1.0) {
            let x_at = |y: f64| a.x + (b.x - a.x) * (y.clamp(top, bottom) - a.y) / (b.y - a.y);
            let (from, to) = match top == bottom {
                true => (a.x, b.x),
                false => (x_at(f64::from(y)), x_at(f64::from(y + 1))),
            };
            self.span(y, (from.min(to) + margin).floor(), (from.max(to) - margin).floor() + 1.0);
        }
    }
}
