//! The `maps` section: grids drawn in the file, waypoint networks and open ground.

use townsfolk_lang::{Def, Entry, Field, Mistake, Names, Report, Shape, Span, Vocabulary, fold};
use townsfolk_levels::{MAX_CELLS, MAX_SIDE, MAX_TOTAL_CELLS, Mapping};
use townsfolk_nav::{Cell, Grid, Link, Map, Network, OpenGround, Owner, Rect, SideView, Spot};
use unicode_normalization::UnicodeNormalization;

use crate::{
    Layout, MapEntry,
    geography::{FLOOR, LADDER, PLATFORM, WALL, enclosing, grid_tile, side_tile, spanning},
    place_text::{FURTHEST, exact_point, split_point},
};

const TAGS: Shape = Shape::Several(&Shape::Text);

const POINT: Shape = Shape::Either(&[
    Shape::Text,
    Shape::Record(&[&[
        Field::required("at", Shape::Text, "Its coordinates, such as \"12,-3.5\"."),
        Field::optional("tags", TAGS, "Words to find it by, such as \"rest\"."),
    ]]),
]);

const PATH: Shape = Shape::Either(&[
    Shape::List(&Shape::Text),
    Shape::Record(&[&[
        Field::required("along", Shape::List(&Shape::Text), "The points that it joins, in order."),
        Field::optional("one_way", Shape::Bool, "Whether it leads only in that order."),
        Field::optional("tags", TAGS, "Words for profiles to prefer or avoid, such as \"road\"."),
        Field::optional(
            "capacity",
            Shape::Integer(1, 1_000_000),
            "How many fit on each stretch, each way, before it slows.",
        ),
        Field::optional("owner", TAGS, "The characters, by name, who alone may use it."),
    ]]),
]);

/// One table of the `maps` section.
pub const MAP: Shape = Shape::Record(&[
    &[
        Field::optional("rows", Shape::Text, "The tiles, a line a row: `#` is wall, `.` floor."),
        Field::optional(
            "legend",
            Shape::Named(&Shape::Text),
            "For each further tile or terrain, the characters that stand for it in `rows`.",
        ),
        Field::optional("size", Shape::Text, "An empty grid, such as \"20x10\"."),
        Field::optional("file", Shape::Text, "A Tiled, LDtk or Moving AI file with one level."),
        Field::optional("points", Shape::Named(&POINT), "The named points of a waypoint network."),
        Field::optional("paths", Shape::List(&PATH), "The paths between those points."),
        Field::optional(
            "ground",
            Shape::Text,
            "Open ground: \"endless\", or two corners such as \"-50,-50 to 50,50\".",
        ),
    ],
    Mapping::FIELDS,
]);

/// A map that has been read, and the hotspots that come with it.
pub(crate) struct MapDraft {
    pub entry: MapEntry,
    pub map: Map,
    pub span: Span,
    pub hotspots: Vec<Entry>,
}

/// The names that reading a map adds to.
pub(crate) struct MapWords<'a> {
    pub tiles: &'a mut Names,
    pub path_tags: &'a mut Names,
    pub words: &'a Vocabulary,
}

const SOURCES: [&str; 5] = ["rows", "size", "file", "points", "ground"];

/// Checks that a map's table says in one way what the map is.
pub(crate) fn has_one_source(map: &Entry, report: &mut Report) -> bool {
    let given: Vec<_> = SOURCES.into_iter().filter(|key| map.def.get(key).is_some()).collect();
    let &[source] = &given[..] else {
        let message = format!("a map needs exactly one of: {}", SOURCES.join(", "));
        report.error(map.span, message);
        return false;
    };
    for Entry { key, span, .. } in map.def.entries() {
        let belongs = match &**key {
            "legend" => source == "rows",
            "paths" => source == "points",
            "view" => !matches!(source, "points" | "ground"),
            key => key == source || source == "file",
        };
        if !belongs {
            report.error(*span, format!("`{key}` does not go with `{source}`"));
        }
    }
    true
}

impl MapDraft {
    /// Reads any map that is not in a file of its own. One with errors becomes open ground, so
    /// that what refers to it adds no errors of its own.
    pub fn read(map: &Entry, names: &mut MapWords<'_>, report: &mut Report) -> Self {
        let Entry { key: name, def, span } = map;
        let layout = match def.get("view").and_then(Def::text) {
            Some("side") => Layout::Side,
            _ => Layout::Grid,
        };
        let tiled = |(width, tiles): (u32, Vec<u8>)| Self::of_tiles(name, layout, width, &tiles);
        let read = if let Some(rows) = def.get("rows") {
            let legend = legend(def, layout, names.tiles, report);
            report.read(rows, |text| parse_rows(text, &legend)).and_then(tiled)
        } else if let Some(size) = def.get("size") {
            let floor = |(width, height)| (width as u32, vec![FLOOR; width * height]);
            report.read(size, parse_size).map(floor).and_then(tiled)
        } else if let Some(ground) = def.get("ground") {
            report.read(ground, parse_ground).map(|bounds| Self::of_ground(name, bounds))
        } else {
            Some(Self::of_network(map, names, report))
        };
        Self { span: *span, ..read.unwrap_or_else(|| Self::stand_in(name)) }
    }

    pub fn stand_in(name: &str) -> Self {
        Self::of_ground(name, ENDLESS)
    }

    fn new(name: &str, layout: Layout, bounds: Rect, map: Map) -> Self {
        let entry = MapEntry {
            name: name.into(),
            layout,
            bounds,
            projection: None,
            removed: false,
            capacities: Vec::new(),
            points: Vec::new(),
        };
        Self { entry, map, span: Span::default(), hotspots: Vec::new() }
    }

    fn of_ground(name: &str, bounds: Rect) -> Self {
        Self::new(name, Layout::Open, bounds, OpenGround::within(bounds).into())
    }

    pub fn of_tiles(name: &str, layout: Layout, width: u32, tiles: &[u8]) -> Option<Self> {
        let height = tiles.len() as u32 / width.max(1);
        let tile = |cell: Cell| tiles[cell.y as usize * width as usize + cell.x as usize];
        if layout == Layout::Side {
            let view = SideView::from_tiles(width, height, |cell| side_tile(tile(cell))).ok()?;
            return Some(Self::new(name, layout, view.bounds(), view.into()));
        }
        let grid = Grid::from_tiles(width, height, |cell| grid_tile(tile(cell))).ok()?;
        Some(Self::new(name, layout, grid.bounds(), grid.into()))
    }

    fn of_network(map: &Entry, names: &mut MapWords<'_>, report: &mut Report) -> Self {
        let mut network = Network::default();
        let (mut hotspots, mut capacities) = (Vec::new(), Vec::new());
        let points = map.def.entries_of("points");
        for point in points {
            let at = point.def.get("at").unwrap_or(&point.def);
            let Some(exact) = report.read(at, parse_point) else { continue };
            match network.add_spot(Spot::new(exact).named(fold(&point.key))) {
                Ok(_) => {
                    let def = Def::table().with("at", &*point.key).at(point.span);
                    let def = def.with("tags", point.def.items_of("tags").to_vec());
                    hotspots.push(Entry { def, ..point.clone() });
                }
                Err(_) => _ = report.error(at.span, "another point is already here"),
            }
        }
        for path in map.def.items_of("paths") {
            let along = path.get("along").unwrap_or(path);
            if along.items().len() < 2 {
                report.error(along.span, "a path joins at least two points");
            }
            let find = |name: &str| {
                let known = points.iter().map(|point| &*point.key);
                let unknown = || Mistake::unknown("point", name, known, 0..name.len());
                network.named(&fold(name)).ok_or_else(unknown)
            };
            let stops: Vec<_> = along.items().iter().map(|def| report.read(def, find)).collect();
            let owner = |name: &str| names.words.things.resolve("character", name, 0..name.len());
            let owners = path.items_of("owner").iter().map(|def| report.read(def, owner));
            let mut owners: Vec<_> = owners.collect();
            owners.resize(owners.len().max(1), None);
            for (pair, owner) in stops.windows(2).flat_map(|p| owners.iter().map(move |o| (p, o))) {
                let [Some(from), Some(to)] = *pair else { continue };
                let mut link = Link::new(from, to);
                for tag in path.items_of("tags").iter().filter_map(Def::text) {
                    names.path_tags.intern(tag);
                    link = link.with(fold(tag));
                }
                if path.get("one_way").and_then(Def::bool) == Some(true) {
                    link = link.one_way();
                }

                if let Some(owner) = owner {
                    link = link.owned_by(Owner::from_index(*owner as usize));
                }
                if network.add_link(link).is_err() {
                    report.error(along.span, "a path cannot join a point to itself");
                }
                let capacity = path.get("capacity").and_then(Def::integer);
                capacities.resize(network.links().len(), capacity.unwrap_or(u32::MAX));
            }
        }
        let cells = network.spots().iter().map(|spot| Rect::from(spot.point().cell()));
        let bounds = cells.reduce(enclosing);
        let bounds = bounds.unwrap_or(Cell::default().into());
        let mut points: Vec<_> = network.spots().iter().map(Spot::point).collect();
        points.sort_unstable();
        let mut draft =
            Self { hotspots, ..Self::new(&map.key, Layout::Network, bounds, network.into()) };
        (draft.entry.capacities, draft.entry.points) = (capacities, points);
        draft
    }
}

pub(crate) const ENDLESS: Rect =
    Rect::new(Cell::new(-FURTHEST, -FURTHEST), Cell::new(FURTHEST, FURTHEST));

/// The number of a tile or terrain, which is added if it is new.
pub(crate) fn tile_number(name: &str, tiles: &mut Names) -> Result<u8, String> {
    if tiles.len() == 256 && tiles.find(name).is_none() {
        return Err("a world has at most 252 terrains".into());
    }
    Ok(tiles.intern(name) as u8)
}

/// Each character and its tile, the designer's own first.
fn legend(def: &Def, layout: Layout, tiles: &mut Names, report: &mut Report) -> Vec<(char, u8)> {
    let mut legend: Vec<(char, u8)> = Vec::new();
    for entry in def.entries_of("legend") {
        let tile = tile_number(&entry.key, tiles).map_err(|why| _ = report.error(entry.span, why));
        for sign in entry.def.text().unwrap_or_default().nfc().filter(|c| !c.is_whitespace()) {
            if legend.iter().any(|known| known.0 == sign) {
                report.error(entry.def.span, format!("`{sign}` already stands for a tile"));
            }
            legend.push((sign, tile.unwrap_or(FLOOR)));
        }
    }
    legend.extend([('#', WALL), ('.', FLOOR)]);
    if layout == Layout::Side {
        legend.extend([('H', LADDER), ('=', PLATFORM)]);
    }
    legend
}

fn parse_rows(text: &str, legend: &[(char, u8)]) -> Result<(u32, Vec<u8>), Mistake> {
    let (mut width, mut tiles, mut start) = (None, Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let (row, indent) = (line.trim(), line.len() - line.trim_start().len());
        let at = start + indent..start + indent + row.len();
        start += line.len();
        let before = tiles.len();
        for sign in row.nfc() {
            let Some(&(_, tile)) = legend.iter().find(|known| known.0 == sign) else {
                let offset = at.start + row.find(sign).unwrap_or(0);
                let at = offset..text.ceil_char_boundary(offset + 1);
                let help = format!("`#` is wall and `.` floor; or add `legend.water = \"{sign}\"`");
                return Err(Mistake::new(format!("unknown tile `{sign}`"), at).help(help));
            };
            tiles.push(tile);
        }
        let cells = tiles.len() - before;
        if cells > 0 && *width.get_or_insert(cells) != cells {
            let first = width.unwrap_or(0);
            return Err(Mistake::new(format!("this row has {cells} tiles, the first {first}"), at));
        }
    }
    let width = width.unwrap_or(0);
    check_size(width, tiles.len() / width.max(1), text)?;
    Ok((width as u32, tiles))
}

fn parse_size(text: &str) -> Result<(usize, usize), Mistake> {
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| {
        Some((width.trim().parse().ok()?, height.trim().parse().ok()?))
    });
    let (width, height) = sides.ok_or_else(|| {
        Mistake::new(format!("`{text}` is not a size"), 0..text.len())
            .help("write one like `20x10`")
    })?;
    check_size(width, height, text)?;
    Ok((width, height))
}

/// How many cells a map's table asks for, without making them.
pub(crate) fn cells_asked(map: &Def) -> u64 {
    let text = |key| map.get(key).and_then(Def::text).unwrap_or_default();
    let drawn = text("rows").chars().filter(|sign| !sign.is_whitespace()).count();
    parse_size(text("size")).map_or(drawn, |(width, height)| width * height) as u64
}

/// Whether a world can have so many cells, where the map at `span` is the last to add to them.
pub(crate) fn has_room(cells: u64, span: Span, report: &mut Report) -> bool {
    if cells > MAX_TOTAL_CELLS {
        report.error(span, format!("a world's maps have at most {MAX_TOTAL_CELLS} cells in all"));
    }
    cells <= MAX_TOTAL_CELLS
}

fn check_size(width: usize, height: usize, text: &str) -> Result<(), Mistake> {
    let side = 1..=MAX_SIDE as usize;
    if side.contains(&width) && side.contains(&height) && width * height <= MAX_CELLS as usize {
        return Ok(());
    }
    let message =
        format!("a map's sides are 1 to {MAX_SIDE} cells, and it has at most {MAX_CELLS}");
    Err(Mistake::new(message, 0..text.len()))
}

fn parse_point(text: &str) -> Result<townsfolk_nav::Point, Mistake> {
    match split_point(text) {
        Some(("", coordinates)) => exact_point(coordinates),
        _ => Err(format!("`{}` is not a point like `12,-3.5`", text.trim())),
    }
    .map_err(|why| Mistake::new(why, 0..text.len()))
}

fn parse_ground(text: &str) -> Result<Rect, Mistake> {
    if fold(text) == "endless" {
        return Ok(ENDLESS);
    }
    let lower = text.to_ascii_lowercase();
    let corners = lower.split_once("to").map(|(a, b)| (parse_point(a), parse_point(b)));
    let Some((Ok(a), Ok(b))) = corners else {
        return Err(Mistake::new(format!("`{text}` is not a stretch of ground"), 0..text.len())
            .help("write `endless`, or two corners like `-50,-50 to 50,50`"));
    };
    Ok(spanning(a.cell(), b.cell()))
}
