//! Tiled maps. A map, tileset or template in either form becomes one tree, which is vetted and
//! handed to the `tiled` crate as XML, so the two forms can be mixed and cannot differ.

mod element;
mod json;
mod vetting;

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;
use std::rc::Rc;

use glam::{DVec2, IVec2};
use tiled::{ChunkData, LayerType, ObjectAlignment, ObjectShape, PropertyValue, TileLayer};

use self::element::Element;
use crate::drawing::{Drawing, Layer, Piece, checked_size};
use crate::figure::{Figure, direction};
use crate::source::{Fault, Fetch, Source, file_name};
use crate::{Origin, Projection, Properties, Property};

/// Reads a map with its tilesets and templates.
pub(crate) fn read(source: &Source, fetch: &mut Fetch<'_>) -> Result<Drawing, Fault> {
    let mut root = document(source, "map")?;
    let origin = Origin::new(&source.path, root.line);
    let mut documents = Documents::default();
    documents.gather(&mut root, &source.path, fetch)?;
    let map = documents.load(&root).map_err(|error| {
        origin.fault(format!("in this map, or a tileset or template of it: {error}"))
    })?;

    let isometric = map.orientation == tiled::Orientation::Isometric;
    let cell_size = DVec2::new(map.tile_width.into(), map.tile_height.into());
    let left = if isometric { f64::from(map.height) * cell_size.x / 2.0 } else { 0.0 };
    let mut reading = Reading {
        path: &source.path,
        projection: Projection { isometric, cell_size, origin: DVec2::new(left, 0.0) },
        pieces: Vec::new(),
    };
    reading.layers(&mut map.layers(), &root, &Layer::default(), DVec2::ZERO);
    let Reading { mut projection, mut pieces, .. } = reading;

    let mut size = DVec2::new(map.width.into(), map.height.into());
    if map.infinite() && !pieces.is_empty() {
        // The level is the box around all that is drawn, so its cells are never negative.
        let (mut corner, mut end) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
        for (min, max) in pieces.iter().map(|piece| piece.figure.bounds()) {
            (corner, end) = (corner.min(min.floor()), end.max(max.ceil()).max(min.floor() + 1.0));
        }
        pieces.iter_mut().for_each(|piece| piece.figure.transform(|point| point - corner));
        projection.origin += projection.step_to_screen(corner);
        size = end - corner;
    }
    Ok(Drawing {
        name: file_name(&source.path).0.to_owned(),
        size: checked_size(size, &origin)?,
        origin,
        projection,
        placement: None,
        properties: properties(&map.properties, &source.path),
        pieces,
        grid: None,
    })
}

fn document(source: &Source, tag: &str) -> Result<Element, Fault> {
    let mut root = match file_name(&source.path).1.to_lowercase().as_str() {
        "json" | "tmj" | "tsj" | "tj" => json::read(source, tag)?,
        _ => Element::from_xml(source)?,
    };
    if root.tag != tag {
        let message = format!("this is a `{}`, not a Tiled {tag}", root.tag);
        return Err(Origin::new(&source.path, root.line).fault(message));
    }
    vetting::vet(&mut root, &source.path)?;
    Ok(root)
}

/// A map and all that it refers to, as XML. The `tiled` crate knows each by its index, which keeps
/// the platform's rules for paths out of it.
#[derive(Default)]
struct Documents {
    indices: BTreeMap<(String, &'static str), usize>,
    texts: Vec<String>,
}

impl Documents {
    /// Fetches what `element` refers to, and puts indices in the place of paths. This ends, since
    /// vetting lets a template refer only to a tileset, and a tileset to nothing.
    fn gather(
        &mut self,
        element: &mut Element,
        path: &str,
        fetch: &mut Fetch<'_>,
    ) -> Result<(), Fault> {
        let (key, tag) =
            if element.tag == "tileset" { ("source", "tileset") } else { ("template", "template") };
        if let Some(target) =
            element.take(key).filter(|_| matches!(&*element.tag, "tileset" | "object"))
        {
            let known = (target, tag);
            if !self.indices.contains_key(&known) {
                let source = Source::fetch(&known.0, fetch).map_err(|fault| {
                    Origin::new(path, element.line)
                        .fault(format!("the {tag} `{}`: {fault}", known.0))
                })?;
                let mut root = document(&source, tag)?;
                root.children
                    .iter_mut()
                    .try_for_each(|child| self.gather(child, &source.path, fetch))?;
                self.indices.insert(known.clone(), self.texts.len());
                self.texts.push(root.to_string());
            }
            element.set(key, self.indices[&known]);
        }
        element.children.iter_mut().try_for_each(|child| self.gather(child, path, fetch))
    }

    fn load(mut self, map: &Element) -> tiled::Result<tiled::Map> {
        let index = self.texts.len();
        self.texts.push(map.to_string());
        let reader = |path: &Path| {
            let text = path.to_str().and_then(|index| self.texts.get(index.parse::<usize>().ok()?));
            text.map(Cursor::new).ok_or(std::io::Error::from(std::io::ErrorKind::NotFound))
        };
        tiled::Loader::with_reader(reader).load_tmx_map(index.to_string())
    }
}

struct Reading<'a> {
    path: &'a str,
    projection: Projection,
    pieces: Vec<Piece>,
}

impl Reading<'_> {
    /// Adds the layers of a map or group, walking its `element` in step for the lines.
    fn layers(
        &mut self,
        layers: &mut dyn Iterator<Item = tiled::Layer<'_>>,
        element: &Element,
        group: &Layer,
        offset: DVec2,
    ) {
        let elements =
            element.children.iter().filter(|e| !matches!(&*e.tag, "tileset" | "properties"));
        for (source, element) in layers.zip(elements) {
            let mut layer = group.clone();
            layer.names.extend(
                [&source.name, &source.user_type].into_iter().filter(|n| !n.is_empty()).cloned(),
            );
            layer.properties.extend(properties(&source.properties, self.path));
            let layer = Rc::new(layer);
            let offset =
                offset + self.projection.step_to_cells(pair(source.offset_x, source.offset_y));
            match source.layer_type() {
                LayerType::Group(inner) => {
                    self.layers(&mut inner.layers(), element, &layer, offset)
                }
                LayerType::Tiles(tiles) => self.tiles(&tiles, &layer, element.line, offset),
                LayerType::Objects(objects) => {
                    let elements = element.children.iter().filter(|child| child.tag == "object");
                    for (object, element) in objects.objects().zip(elements) {
                        self.object(&object, &layer, element.line, offset);
                    }
                }
                LayerType::Image(_) => {}
            }
        }
    }

    fn tiles(&mut self, tiles: &TileLayer<'_>, layer: &Rc<Layer>, line: u32, offset: DVec2) {
        let mut blocks: Vec<(IVec2, IVec2)> = match tiles {
            TileLayer::Finite(all) => {
                vec![(IVec2::ZERO, IVec2::new(all.width() as i32, all.height() as i32))]
            }
            TileLayer::Infinite(all) => {
                let size = IVec2::new(ChunkData::WIDTH as i32, ChunkData::HEIGHT as i32);
                all.chunks().map(|(at, _)| (IVec2::from(at) * size, size)).collect()
            }
        };
        blocks.sort_unstable_by_key(|(corner, _)| (corner.y, corner.x));
        let mut sorts = BTreeMap::new();
        for (corner, size) in blocks {
            for cell in
                (0..size.y).flat_map(|y| (0..size.x).map(move |x| corner + IVec2::new(x, y)))
            {
                let Some(tile) = tiles.get_tile(cell.x, cell.y) else { continue };
                let sort = sorts.entry((tile.tileset_index(), tile.id()));
                sort.or_insert((tile.get_tileset(), Vec::new())).1.push(cell.as_dvec2() + offset);
            }
        }
        for ((_, id), (tileset, corners)) in sorts {
            let figure = Figure::Tiles { corners, size: DVec2::ONE };
            let mut piece = Piece::new(layer, Origin::new(self.path, line), figure);
            self.inherit(&mut piece, tileset, id);
            piece.collider = tileset.get_tile(id).is_some_and(|tile| {
                tile.collision.as_ref().is_some_and(|shapes| !shapes.object_data().is_empty())
            });
            self.pieces.push(piece);
        }
    }

    /// Gives a piece the class and properties of its tile.
    fn inherit(&self, piece: &mut Piece, tileset: &tiled::Tileset, id: u32) {
        piece.tileset = tileset.name.clone();
        piece.value = Some(id.into());
        if let Some(tile) = tileset.get_tile(id) {
            piece.classes.extend(Some(tile.user_type.clone()).filter(|class| !class.is_empty()));
            piece.properties = properties(&tile.properties, self.path);
        }
    }

    fn object(&mut self, object: &tiled::Object<'_>, layer: &Rc<Layer>, line: u32, offset: DVec2) {
        let projection = self.projection;
        // An isometric map measures both axes of its objects in tile heights.
        let unit = match projection.isometric {
            true => DVec2::splat(projection.cell_size.y),
            false => projection.cell_size,
        };
        let mut figure = outline(object, projection.isometric);
        let (at, turn) =
            (pair(object.x, object.y) / unit + offset, direction(object.rotation.into()));
        figure.transform(|point| {
            at + projection.step_to_cells(turn.rotate(projection.step_to_screen(point / unit)))
        });
        let mut piece = Piece::new(layer, Origin::new(self.path, line), figure);
        if let Some(tile) = object.get_tile() {
            self.inherit(&mut piece, tile.get_tileset(), tile.id());
        }
        piece.id = reference(self.path, object.id());
        piece.name = object.name.clone();
        if !object.user_type.is_empty() {
            piece.classes = vec![object.user_type.clone()];
        }
        piece.properties.extend(properties(&object.properties, self.path));
        self.pieces.push(piece);
    }
}

/// An object's shape in pixels from its position, before it is turned.
fn outline(object: &tiled::Object<'_>, isometric: bool) -> Figure {
    let points = |points: &[(f32, f32)]| points.iter().map(|&(x, y)| pair(x, y)).collect();
    match (&object.shape, object.get_tile()) {
        // An isometric picture stands upright on one spot of the ground.
        (_, Some(_)) if isometric => Figure::Line(vec![DVec2::ZERO]),
        (&ObjectShape::Rect { width, height }, Some(tile)) => {
            let tileset = tile.get_tileset();
            let size = match pair(width, height) {
                DVec2::ZERO => DVec2::new(tileset.tile_width.into(), tileset.tile_height.into()),
                size => size,
            };
            let (x, y) = match tileset.object_alignment {
                ObjectAlignment::TopLeft => (0.0, 0.0),
                ObjectAlignment::Top => (0.5, 0.0),
                ObjectAlignment::TopRight => (1.0, 0.0),
                ObjectAlignment::Left => (0.0, 0.5),
                ObjectAlignment::Center => (0.5, 0.5),
                ObjectAlignment::Right => (1.0, 0.5),
                ObjectAlignment::BottomLeft | ObjectAlignment::Unspecified => (0.0, 1.0),
                ObjectAlignment::Bottom => (0.5, 1.0),
                ObjectAlignment::BottomRight => (1.0, 1.0),
            };
            let shift = DVec2::new(tileset.offset_x.into(), tileset.offset_y.into());
            Figure::rectangle(shift - size * DVec2::new(x, y), size)
        }
        (&ObjectShape::Rect { width, height } | &ObjectShape::Text { width, height, .. }, _) => {
            Figure::rectangle(DVec2::ZERO, pair(width, height))
        }
        (&ObjectShape::Ellipse { width, height }, _) => {
            Figure::rounded(pair(width, height), pair(width, height) / 2.0)
        }
        (&ObjectShape::Capsule { width, height }, _) => {
            Figure::rounded(pair(width, height), DVec2::splat(f64::from(width.min(height)) / 2.0))
        }
        (ObjectShape::Polygon { points: corners }, _) => Figure::Area(points(corners)),
        (ObjectShape::Polyline { points: corners }, _) => Figure::Line(points(corners)),
        (ObjectShape::Point(..), _) => Figure::Line(vec![DVec2::ZERO]),
    }
}

fn pair(x: f32, y: f32) -> DVec2 {
    DVec2::new(x.into(), y.into())
}

/// An object's id is unique only within its map.
fn reference(path: &str, id: u32) -> String {
    format!("{}#{id}", file_name(path).0)
}

fn properties(all: &tiled::Properties, path: &str) -> Properties {
    all.iter().filter_map(|(key, value)| Some((key.clone(), property(value, path)?))).collect()
}

fn property(value: &PropertyValue, path: &str) -> Option<Property> {
    Some(match value {
        PropertyValue::BoolValue(ticked) => Property::Bool(*ticked),
        PropertyValue::IntValue(number) => Property::Number((*number).into()),
        // Through its shortest text, so that 0.45 stays 0.45 when it is widened.
        PropertyValue::FloatValue(number) => Property::Number(number.to_string().parse().ok()?),
        PropertyValue::StringValue(text) | PropertyValue::FileValue(text) => {
            Property::Text(text.clone())
        }
        // Vetting has turned colours into strings, and object 0 is no object.
        PropertyValue::ColorValue(_) | PropertyValue::ObjectValue(0) => return None,
        PropertyValue::ObjectValue(id) => Property::Object(reference(path, *id)),
        PropertyValue::ListValue(items) => {
            Property::List(items.iter().filter_map(|item| property(item, path)).collect())
        }
        PropertyValue::ClassValue { properties: members, .. } => {
            Property::Table(properties(members, path))
        }
    })
}
