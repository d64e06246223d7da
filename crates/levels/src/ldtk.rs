//! LDtk projects.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec2;
use serde::Deserialize;
use serde_json::Value;

use crate::drawing::{Drawing, Layer, Piece, Placement, checked_size};
use crate::figure::Figure;
use crate::property::find;
use crate::source::{Fault, Fetch, Source, beside};
use crate::{Projection, Properties, Property};

/// Reads every level of a project. One that is at fault does not hide the others.
pub(crate) fn read(source: &Source, fetch: &mut Fetch<'_>) -> Vec<Result<Drawing, Fault>> {
    let project: Project<'_> = match source.json() {
        Ok(project) => project,
        Err(fault) => return vec![Err(fault)],
    };
    let single = ("", &project.world_layout, &project.levels);
    let several =
        project.worlds.iter().map(|w| (w.identifier.as_str(), &w.world_layout, &w.levels));
    let worlds: Vec<_> = std::iter::once(single).chain(several).collect();
    let mut uses = BTreeMap::<&str, u32>::new();
    for level in worlds.iter().flat_map(|world| world.2) {
        *uses.entry(&level.identifier).or_default() += 1;
    }
    let mut drawings = Vec::new();
    for (index, (world, layout, levels)) in worlds.into_iter().enumerate() {
        // The linear layouts store no positions: each level follows the one before.
        let along = match layout.as_deref() {
            Some("LinearHorizontal") => Some(DVec2::X),
            Some("LinearVertical") => Some(DVec2::Y),
            _ => None,
        };
        let mut next = DVec2::ZERO;
        for level in levels {
            let corner = along.map_or(DVec2::new(level.world_x, level.world_y), |_| next);
            next += along.unwrap_or_default() * DVec2::new(level.px_wid, level.px_hei);
            let drawing = match (&level.layer_instances, &level.external_rel_path) {
                (None, Some(path)) => Source::fetch(&beside(&source.path, path), fetch)
                    .and_then(|external| project.drawing(&external.json()?, &external)),
                _ => project.drawing(level, source),
            };
            drawings.push(drawing.map(|mut drawing| {
                if uses[&*level.identifier] > 1 && !world.is_empty() {
                    drawing.name = format!("{world}_{}", level.identifier);
                }
                let plane = (source.path.clone(), index, level.world_depth);
                Drawing { placement: Some(Placement { plane, corner }), ..drawing }
            }));
        }
    }
    drawings
}

impl Project<'_> {
    fn drawing(&self, level: &Level<'_>, source: &Source) -> Result<Drawing, Fault> {
        let origin = source.origin_of(&level.identifier);
        let layers = level.layer_instances.as_deref().unwrap_or_default();
        let int_grids = layers.iter().filter(|layer| layer.kind == "IntGrid");
        let cell = int_grids.map(|layer| layer.grid_size).min().unwrap_or(self.default_grid_size);
        let cell = f64::from(cell);
        let size = checked_size((DVec2::new(level.px_wid, level.px_hei) / cell).ceil(), &origin)?;
        let mut pieces = Vec::new();
        // The file lists the top layer first.
        for layer in layers.iter().rev() {
            self.add_layer(layer, cell, source, &mut pieces)?;
        }
        Ok(Drawing {
            name: level.identifier.to_string(),
            origin,
            size,
            projection: Projection::square(cell),
            placement: None,
            properties: properties(&level.field_instances, 1.0),
            pieces,
            grid: None,
        })
    }

    fn add_layer(
        &self,
        instance: &LayerInstance<'_>,
        cell: f64,
        source: &Source,
        pieces: &mut Vec<Piece>,
    ) -> Result<(), Fault> {
        let origin = source.origin_of(&instance.identifier);
        let layer =
            Rc::new(Layer { names: vec![instance.identifier.to_string()], ..Layer::default() });
        let offset = DVec2::new(instance.offset_x, instance.offset_y);
        let grid = f64::from(instance.grid_size);
        let is_int_grid = instance.kind == "IntGrid";
        let mut sorts = BTreeMap::<i64, Vec<DVec2>>::new();
        if is_int_grid {
            let (width, height) = (u64::from(instance.width), u64::from(instance.height));
            let found = instance.int_grid_csv.len();
            if found as u64 != width * height {
                return Err(origin.fault(format!(
                    "the layer `{}` is {width}x{height} cells but holds {found} values",
                    instance.identifier
                )));
            }
            for (&value, at) in
                instance.int_grid_csv.iter().zip(0..).filter(|(value, _)| **value != 0)
            {
                let corner = DVec2::new((at % width) as f64, (at / width) as f64) * grid;
                sorts.entry(value).or_default().push((corner + offset) / cell);
            }
        } else {
            // An IntGrid layer's own automatic tiles only decorate its values, so they are left out.
            for tile in instance.grid_tiles.iter().chain(&instance.auto_layer_tiles) {
                sorts.entry(tile.t).or_default().push((DVec2::from(tile.px) + offset) / cell);
            }
        }
        let definition = self.defs.layers.iter().find(|def| def.uid == instance.layer_def_uid);
        let tileset = self.defs.tilesets.iter().find(|def| Some(def.uid) == instance.tileset);
        for (value, corners) in sorts {
            let figure = Figure::Tiles { corners, size: DVec2::splat(grid / cell) };
            let mut piece =
                Piece { value: Some(value), ..Piece::new(&layer, origin.clone(), figure) };
            if is_int_grid {
                if let Some(layer) = definition
                    && let Some(def) = layer.int_grid_values.iter().find(|def| def.value == value)
                {
                    piece.name = def.identifier.clone().unwrap_or_default();
                    let groups =
                        layer.int_grid_values_groups.iter().filter(|g| g.uid == def.group_uid);
                    piece.classes.extend(groups.filter_map(|group| group.identifier.clone()));
                }
            } else if let Some(tileset) = tileset {
                piece.tileset = tileset.identifier.clone();
                let tags = tileset.enum_tags.iter().filter(|tag| tag.tile_ids.contains(&value));
                piece.classes.extend(tags.map(|tag| tag.enum_value_id.clone()));
            }
            pieces.push(piece);
        }
        for entity in &instance.entity_instances {
            let size = DVec2::new(entity.width, entity.height);
            let corner = DVec2::from(entity.px) + offset - DVec2::from(entity.pivot) * size;
            let figure = Figure::rectangle(corner / cell, size / cell);
            let class = entity.identifier.to_string();
            let properties = properties(&entity.field_instances, grid / cell);
            let name = find(&properties, "name");
            pieces.push(Piece {
                id: entity.iid.clone(),
                name: name.map_or_else(|| class.clone(), Property::to_string),
                classes: std::iter::once(class).chain(entity.tags.iter().cloned()).collect(),
                properties,
                ..Piece::new(&layer, source.origin_of(&entity.identifier), figure)
            });
        }
        Ok(())
    }
}

/// `scale` is the size of the layer's cells in the level's, for points.
fn properties(fields: &[Field], scale: f64) -> Properties {
    let entry = |field: &Field| Some((field.identifier.clone(), property(&field.value, scale)?));
    fields.iter().filter_map(entry).collect()
}

fn property(value: &Value, scale: f64) -> Option<Property> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(ticked) => Property::Bool(*ticked),
        Value::Number(number) => Property::Number(number.as_f64()?),
        Value::String(text) => Property::Text(text.clone()),
        Value::Array(items) => {
            Property::List(items.iter().filter_map(|item| property(item, scale)).collect())
        }
        Value::Object(parts) => {
            let cell = |axis| value[axis].as_f64().map(|at| ((at + 0.5) * scale).floor() as i32);
            let entry = |(key, part): (&String, _)| Some((key.clone(), property(part, scale)?));
            match (value["entityIid"].as_str(), cell("cx"), cell("cy")) {
                (Some(iid), ..) => Property::Object(iid.to_owned()),
                (_, Some(x), Some(y)) => Property::Cell(x, y),
                _ => Property::Table(parts.iter().filter_map(entry).collect()),
            }
        }
    })
}

// The parts of the format that are used. Borrowed strings also tell the line that they stand on.

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Project<'a> {
    default_grid_size: u32,
    defs: Definitions,
    world_layout: Option<String>,
    #[serde(borrow)]
    levels: Vec<Level<'a>>,
    #[serde(borrow, default)]
    worlds: Vec<World<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct World<'a> {
    identifier: String,
    world_layout: Option<String>,
    #[serde(borrow)]
    levels: Vec<Level<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Definitions {
    layers: Vec<LayerDefinition>,
    tilesets: Vec<Tileset>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LayerDefinition {
    uid: i64,
    int_grid_values: Vec<IntGridValue>,
    int_grid_values_groups: Vec<IntGridGroup>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct IntGridValue {
    value: i64,
    identifier: Option<String>,
    group_uid: i64,
}

#[derive(Deserialize)]
struct IntGridGroup {
    uid: i64,
    identifier: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tileset {
    uid: i64,
    identifier: String,
    enum_tags: Vec<EnumTag>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EnumTag {
    enum_value_id: String,
    tile_ids: Vec<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Level<'a> {
    #[serde(borrow)]
    identifier: Cow<'a, str>,
    world_x: f64,
    world_y: f64,
    #[serde(default)]
    world_depth: i32,
    px_wid: f64,
    px_hei: f64,
    external_rel_path: Option<String>,
    #[serde(default)]
    field_instances: Vec<Field>,
    #[serde(borrow)]
    layer_instances: Option<Vec<LayerInstance<'a>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LayerInstance<'a> {
    #[serde(borrow, rename = "__identifier")]
    identifier: Cow<'a, str>,
    #[serde(rename = "__type")]
    kind: String,
    #[serde(rename = "__cWid")]
    width: u32,
    #[serde(rename = "__cHei")]
    height: u32,
    #[serde(rename = "__gridSize")]
    grid_size: u32,
    #[serde(default, rename = "__pxTotalOffsetX")]
    offset_x: f64,
    #[serde(default, rename = "__pxTotalOffsetY")]
    offset_y: f64,
    #[serde(rename = "__tilesetDefUid")]
    tileset: Option<i64>,
    layer_def_uid: i64,
    #[serde(default)]
    int_grid_csv: Vec<i64>,
    #[serde(default)]
    grid_tiles: Vec<Tile>,
    #[serde(default)]
    auto_layer_tiles: Vec<Tile>,
    #[serde(borrow, default)]
    entity_instances: Vec<Entity<'a>>,
}

#[derive(Deserialize)]
struct Tile {
    px: [f64; 2],
    t: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entity<'a> {
    #[serde(borrow, rename = "__identifier")]
    identifier: Cow<'a, str>,
    #[serde(rename = "__pivot")]
    pivot: [f64; 2],
    #[serde(default, rename = "__tags")]
    tags: Vec<String>,
    #[serde(default)]
    iid: String,
    px: [f64; 2],
    width: f64,
    height: f64,
    #[serde(default)]
    field_instances: Vec<Field>,
}

#[derive(Deserialize)]
struct Field {
    #[serde(rename = "__identifier")]
    identifier: String,
    #[serde(rename = "__value")]
    value: Value,
}
