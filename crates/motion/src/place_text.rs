//! Places and areas as designers write them: `square 3,4` and `square 1,1 to 4,2`.

use townsfolk_lang::{Amount, Mistake};
use townsfolk_nav::{Cell, MapId, Place, Point, Rect};
use townsfolk_store::Site;

use crate::{
    Geography, Layout,
    geography::{area_site, spanning},
};

/// The furthest that a point can be from the origin, in cells.
pub(crate) const FURTHEST: i32 = 4_000_000;

/// Whether text ends in `X,Y`, so that it is meant as a place.
pub fn ends_in_point(text: &str) -> bool {
    split_point(text).is_some()
}

/// Splits `X,Y` off the end of text.
pub(crate) fn split_point(text: &str) -> Option<(&str, [Amount; 2])> {
    let (before, y) = text.rsplit_once(',')?;
    let before = before.trim_end();
    let (rest, x) = before.rsplit_once(char::is_whitespace).unwrap_or(("", before));
    let number = |text: &str| text.trim().replace('−', "-").parse().ok();
    Some((rest.trim_end(), [number(x)?, number(y)?]))
}

/// The exact point at coordinates in cells.
pub(crate) fn exact_point(coordinates: [Amount; 2]) -> Result<Point, String> {
    let [x, y] = coordinates.map(|cells| {
        let scaled = (cells.to_f64() * f64::from(Point::PER_CELL)).round();
        (cells.floor().abs() <= FURTHEST.into()).then_some(scaled as i32)
    });
    let point = x.zip(y).map(|(x, y)| Point::new(x, y));
    point.ok_or_else(|| format!("coordinates lie within {FURTHEST} of 0"))
}

impl Geography {
    /// Reads a map's name. One that was removed is still known, as it may come back.
    pub(crate) fn parse_map(&self, name: &str) -> Result<MapId, Mistake> {
        let index = self.map_names.resolve("map", name.trim(), 0..name.len())?;
        Ok(MapId::from_index(index as usize))
    }

    /// Reads `MAP X,Y`, or the name of a network's point after its map. It lies on the map, but
    /// maybe in a wall.
    pub fn parse_place(&self, text: &str) -> Result<Place, Mistake> {
        let whole = 0..text.len();
        let Some((name, coordinates)) = split_point(text).filter(|(name, _)| !name.is_empty())
        else {
            return self.network_point(text).ok_or_else(|| {
                Mistake::new(format!("`{text}` is not a place"), whole)
                    .help("write a map and a cell, like `square 3,4`")
            });
        };
        let map = self.parse_map(name)?;
        let point = exact_point(coordinates).map_err(|why| Mistake::new(why, whole.clone()))?;
        let entry = &self.maps[map.index()];
        if !entry.removed && !entry.bounds.contains(point.cell()) {
            let Rect { min, max } = entry.bounds;
            let help = format!("its cells run from {},{} to {},{}", min.x, min.y, max.x, max.y);
            return Err(Mistake::new(format!("this is outside `{}`", entry.name), whole).help(help));
        }
        Ok(self.anchor(Place::new(map, point)))
    }

    fn network_point(&self, name: &str) -> Option<Place> {
        let name = townsfolk_lang::fold(name);
        self.maps().filter(|(_, entry)| entry.layout == Layout::Network).find_map(|(map, _)| {
            let network = self.atlas.network(map)?;
            Some(Place::new(map, network.spots()[network.named(&name)?.index()].point()))
        })
    }

    /// Reads a place, or `MAP X,Y to X,Y`. Both corners' cells are in the area, except that on a
    /// map without cells the far corner is its edge.
    pub fn parse_site(&self, text: &str) -> Result<Site, Mistake> {
        let corners = split_point(text).and_then(|(rest, far)| {
            let (near, word) = rest.rsplit_once(char::is_whitespace)?;
            (word.eq_ignore_ascii_case("to") && ends_in_point(near)).then_some((near, far))
        });
        let Some((near, far)) = corners else { return self.parse_place(text).map(Site::from) };
        let Place { map, point: near } = self.parse_place(near)?;
        let far = exact_point(far).map_err(|why| Mistake::new(why, 0..text.len()))?;
        let mut area = spanning(near.cell(), far.cell());
        if !self.layout(map).has_cells() {
            let edge = Point::new(near.x.max(far.x) - 1, near.y.max(far.y) - 1).cell();
            area.max = Cell::new(edge.x.max(area.min.x), edge.y.max(area.min.y));
        }
        let bounds = self.maps[map.index()].bounds;
        if area.overlap(bounds) != Some(area) {
            let message = format!("this reaches outside `{}`", self.maps[map.index()].name);
            return Err(Mistake::new(message, 0..text.len()));
        }
        Ok(area_site(map, area))
    }

    /// A place as [`parse_place`](Self::parse_place) reads it.
    pub fn describe(&self, place: Place) -> String {
        let entry = &self.maps[place.map.index()];
        if entry.layout.has_cells() {
            let Cell { x, y } = place.point.cell();
            return format!("{} {x},{y}", entry.name);
        }
        let [x, y] = [place.point.x, place.point.y]
            .map(|units| (f64::from(units) * 1000.0 / f64::from(Point::PER_CELL)).round() / 1000.0);
        format!("{} {x},{y}", entry.name)
    }
}
