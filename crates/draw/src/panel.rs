use std::{cmp::Reverse, collections::BTreeMap};

use townsfolk::{Layout, MapId, Place, Vec2, World};

/// Where a map is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Panel {
    /// The map.
    pub map: MapId,
    /// Its kind.
    pub layout: Layout,
    /// The top left of the part that is shown, in cells.
    pub min: Vec2,
    /// The size of that part, in cells.
    pub extent: Vec2,
    /// Pixels for each cell.
    pub scale: f32,
    /// The pixel of its top left.
    pub corner: Vec2,
}

impl Panel {
    /// The most maps that one picture should show.
    pub const MOST: usize = 40;
    /// The pixels between panels.
    pub const GAP: f32 = 24.0;
    pub(crate) const HEADING: f32 = 24.0;

    /// A panel for each map, not yet arranged: the largest, then those with most characters, those
    /// that were `visited`, and the larger.
    pub fn all(world: &World, visited: impl IntoIterator<Item = Place>) -> Vec<Self> {
        let (mut content, mut crowds) = (BTreeMap::<_, [Vec2; 2]>::new(), BTreeMap::new());
        let mut cover = |map, at: Vec2| {
            let [min, max] = content.entry(map).or_insert([at; 2]);
            (*min, *max) = (min.min(at), max.max(at));
        };
        world.for_each_body(None, |body| {
            cover(body.map, body.position);
            *crowds.entry(body.map).or_insert(0) += 1;
        });
        for Place { map, position } in visited {
            cover(map, position);
            crowds.entry(map).or_insert(0);
        }
        for end in world.doors().iter().flat_map(|door| [door.from, door.to]) {
            cover(end.map, end.position);
        }
        for area in
            [world.units(), world.hotspots()].concat().iter().flat_map(|&id| world.area_of(id))
        {
            [area.min, area.max + 1].iter().for_each(|at| cover(area.map, at.as_vec2()));
        }
        for map in world.maps() {
            world
                .paths(map)
                .iter()
                .flat_map(|path| [path.from, path.to])
                .for_each(|at| cover(map, at.position));
        }
        let panel = |map| {
            let info = world.map_info(map).ok()?;
            let bounds = [info.bounds.min.as_vec2(), info.bounds.max.as_vec2() + 1.0];
            let is_small_ground =
                info.layout == Layout::Open && bounds[0].distance(bounds[1]) < 300.0;
            // A map without cells may be endless, so it is shown as far as anything is on it.
            let [min, max] = if info.layout.has_cells() || is_small_ground {
                bounds
            } else {
                let [min, max] = content.get(&map).copied().unwrap_or_default();
                let margin = ((max - min).max_element() * 0.1).max(2.0);
                [min - margin, max + margin]
            };
            let (layout, extent) = (info.layout, (max - min).max(Vec2::ONE));
            Some(Self { map, layout, min, extent, scale: 1.0, corner: Vec2::ZERO })
        };
        let mut panels: Vec<_> = world.maps().into_iter().filter_map(panel).collect();
        panels.sort_by_key(|panel| Reverse(panel.extent.element_product() as u64));
        if let Some((_, rest)) = panels.split_first_mut() {
            rest.sort_by_key(|panel| Reverse(crowds.get(&panel.map)));
        }
        panels
    }

    /// Scales panels and sets them in rows at most `width` wide, tallest first and else in the
    /// world's order. Returns the size of the whole.
    pub fn arrange(world: &World, panels: &mut [Self], width: f32) -> Vec2 {
        let tiled = panels.iter().filter(|panel| panel.layout.has_cells());
        let cells: f32 = tiled.map(|panel| panel.extent.element_product()).sum();
        let shared = width * 0.75 / cells.max(1.0).sqrt();
        for panel in panels.iter_mut() {
            let longest = panel.extent.max_element();
            let wanted = if panel.layout.has_cells() { shared } else { width * 0.37 / longest };
            let widest = (width - 2.0 * Self::GAP - 1.0) / longest;
            let scale = wanted.max(width * 0.093 / longest).min(width / 50.0).min(widest);
            panel.scale = if scale > 1.0 { scale.floor() } else { scale };
        }
        panels.sort_by_key(|panel| (Reverse(panel.size().y as u32), panel.map));
        // Each goes to the highest free spot that is right of or below another.
        let (mut boxes, mut size) = (Vec::<[Vec2; 2]>::new(), Vec2::splat(Self::GAP));
        for panel in panels {
            let title = panel.name(world).chars().count().min(60) as f32 * 9.5;
            let room = Vec2::new(panel.size().x.max(title), panel.size().y + Self::HEADING).ceil()
                + Self::GAP;
            let lefts = || boxes.iter().map(|[_, max]| max.x).chain([Self::GAP]);
            let tops = boxes.iter().map(|[_, max]| max.y).chain([Self::GAP]);
            let spots = tops.flat_map(|y| lefts().map(move |x| Vec2::new(x, y)));
            let spot = spots
                .filter(|&at| at.x + room.x <= width && !overlaps(&boxes, [at, at + room]))
                .min_by_key(|at| (at.y as u32, at.x as u32))
                .unwrap_or(Vec2::new(Self::GAP, size.y));
            panel.corner = spot + Vec2::Y * Self::HEADING;
            size = size.max(spot + room);
            boxes.push([spot, spot + room]);
        }
        size
    }

    /// Its map's name.
    pub fn name<'a>(&self, world: &'a World) -> &'a str {
        world.map_info(self.map).map_or("", |info| info.name)
    }

    /// The pixel of a position on its map.
    pub fn pixel(&self, position: Vec2) -> Vec2 {
        self.corner + (position - self.min) * self.scale
    }

    /// The position on its map of a pixel.
    pub fn position(&self, pixel: Vec2) -> Vec2 {
        self.min + (pixel - self.corner) / self.scale
    }

    /// In pixels.
    pub fn size(&self) -> Vec2 {
        self.extent * self.scale
    }
}

pub(crate) fn overlaps(boxes: &[[Vec2; 2]], [min, max]: [Vec2; 2]) -> bool {
    boxes.iter().any(|[low, high]| low.cmplt(max).all() && min.cmplt(*high).all())
}
