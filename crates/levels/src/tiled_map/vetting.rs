//! Checks a Tiled document and trims it to what is used, before the `tiled` crate reads it.
//!
//! That crate gives no lines, and trusts its input: short tile data would make it panic, a template
//! that names itself would overflow the stack, and a large `tilecount` would exhaust memory.

use std::cell::Cell;
use std::io::Read;

use base64::Engine;
use glam::DVec2;

use super::element::Element;
use crate::Origin;
use crate::drawing::checked_size;
use crate::source::{Fault, beside};

/// The greatest magnitude of a coordinate, in pixels or tiles.
const MAX_COORDINATE: f64 = 1e9;
/// The most cells in all tile layers of a map, since a small file can unpack to very many.
const MAX_TILES: usize = 1 << 25;
/// The top four bits of a gid tell how its tile is flipped and turned.
const GID: u32 = 0x0fff_ffff;

/// Vets the root of the file at `path`. Paths in it become whole, ready for the caller's function.
pub(super) fn vet(root: &mut Element, path: &str) -> Result<(), Fault> {
    let first_gids = root.children.iter().filter_map(|child| child.get("firstgid")?.parse().ok());
    let vetting = Vetting {
        path,
        is_map: root.tag == "map",
        infinite: root.get("infinite") == Some("1"),
        first_gid: first_gids.min().unwrap_or(u32::MAX),
        tiles: Cell::new(0),
    };
    if vetting.is_map {
        vetting.map(root)?;
    }
    // Tiles are looked up as they are read, so tilesets must come first.
    root.children.sort_by_key(|child| child.tag != "tileset");
    vetting.element(root)
}

struct Vetting<'a> {
    path: &'a str,
    is_map: bool,
    infinite: bool,
    first_gid: u32,
    /// How many cells the tile layers so far have.
    tiles: Cell<usize>,
}

impl Vetting<'_> {
    fn fault(&self, element: &Element, message: impl Into<String>) -> Fault {
        Origin::new(self.path, element.line).fault(message)
    }

    fn whole<T: std::str::FromStr>(&self, element: &Element, key: &str) -> Result<T, Fault> {
        let tag = &element.tag;
        let text = element
            .get(key)
            .ok_or_else(|| self.fault(element, format!("this {tag} has no `{key}`")))?;
        text.parse()
            .map_err(|_| self.fault(element, format!("`{text:.20}` is not a valid `{key}`")))
    }

    fn cells(&self, element: &Element) -> Result<usize, Fault> {
        let [width, height]: [u32; 2] =
            [self.whole(element, "width")?, self.whole(element, "height")?];
        let size = DVec2::new(width.into(), height.into());
        Ok(checked_size(size, &Origin::new(self.path, element.line))?.element_product() as usize)
    }

    fn map(&self, map: &mut Element) -> Result<(), Fault> {
        let orientation: String = self.whole(map, "orientation")?;
        if !matches!(orientation.as_str(), "orthogonal" | "isometric") {
            let message = format!(
                "the orientation `{orientation}` is not supported; `orthogonal` and `isometric` are"
            );
            return Err(self.fault(map, message));
        }
        self.whole::<std::num::NonZeroU16>(map, "tilewidth")?;
        self.whole::<std::num::NonZeroU16>(map, "tileheight")?;
        self.whole::<u32>(map, "width")?;
        self.whole::<u32>(map, "height")?;
        map.set("version", "1");
        Ok(())
    }

    fn element(&self, element: &mut Element) -> Result<(), Fault> {
        let wanted: &[&str] = match element.tag.as_str() {
            "map" => &["properties", "tileset", "layer", "objectgroup", "group"],
            "group" => &["properties", "layer", "objectgroup", "group"],
            "template" => &["tileset", "object"],
            "tileset" => &["tile", "tileoffset"],
            "tile" => &["properties", "objectgroup"],
            "layer" => &["properties", "data"],
            "objectgroup" => &["properties", "object"],
            "object" => &["properties", "ellipse", "capsule", "point", "polygon", "polyline"],
            "properties" => &["property"],
            "property" | "item" => &["properties", "item"],
            "data" => return Ok(()),
            _ => &[],
        };
        element.children.retain(|child| wanted.contains(&child.tag.as_str()));
        for key in ["x", "y", "width", "height", "rotation", "offsetx", "offsety"] {
            if let Some(text) = element.get(key).filter(|text| !is_coordinate(text)) {
                return Err(self.fault(element, format!("`{text:.20}` is not a valid `{key}`")));
            }
        }
        for key in ["source", "template"] {
            if let Some(relative) = element.get(key) {
                element.set(key, beside(self.path, relative));
            }
        }
        match element.tag.as_str() {
            "tileset" if element.get("source").is_some() => {
                let first_gid: u32 = self.whole(element, "firstgid")?;
                element.attributes.retain(|(key, _)| key == "source");
                element.set("firstgid", first_gid);
                element.children.clear();
                element.text.clear();
            }
            "tileset" => {
                self.whole::<u32>(element, "tilewidth")?;
                self.whole::<u32>(element, "tileheight")?;
                element.set("tilecount", 0);
                element.set("columns", 0);
            }
            "object" => {
                if !self.is_map && element.get("template").is_some() {
                    return Err(self.fault(element, "only an object in a map can use a template"));
                }
                if element.get("gid").is_some() {
                    element.set("gid", self.gid(element, self.whole(element, "gid")?)?);
                }
                // Tiled 1.9 alone wrote `class`, which would otherwise lose to a template's `type`.
                if let Some(class) = element.take("class") {
                    element.set("type", class);
                }
            }
            "polygon" | "polyline" => {
                let points: Vec<&str> =
                    element.get("points").unwrap_or("").split_whitespace().collect();
                let valid = |point: &&str| {
                    point.split_once(',').is_some_and(|(x, y)| is_coordinate(x) && is_coordinate(y))
                };
                if points.is_empty() || !points.iter().all(valid) {
                    return Err(self.fault(element, "`points` must be pairs such as `0,0 16,8`"));
                }
                element.set("points", points.join(" "));
            }
            "property" | "item" => self.property(element)?,
            "layer" => self.layer(element)?,
            _ => {}
        }
        element.children.iter_mut().try_for_each(|child| self.element(child))
    }

    fn property(&self, property: &mut Element) -> Result<(), Fault> {
        let text = std::mem::take(&mut property.text);
        if property.get("value").is_none() {
            property.set("value", text);
        }
        match property.get("type") {
            Some("bool") => self.whole::<bool>(property, "value").map(drop),
            Some("int") => self.whole::<i32>(property, "value").map(drop),
            Some("float") => self.whole::<f32>(property, "value").map(drop),
            Some("object") => self.whole::<u32>(property, "value").map(drop),
            Some("class" | "list") => Ok(()),
            // Colours, which may be empty, and paths are kept as they were written.
            _ => {
                property.set("type", "string");
                Ok(())
            }
        }
    }

    fn gid(&self, element: &Element, bits: u32) -> Result<u32, Fault> {
        match bits & GID {
            0 => Ok(0),
            gid if gid < self.first_gid => {
                Err(self.fault(element, format!("no tileset has tile {gid}")))
            }
            gid => Ok(gid),
        }
    }

    /// Rewrites a tile layer's data as CSV of the right length.
    fn layer(&self, layer: &mut Element) -> Result<(), Fault> {
        let cells = if self.infinite { 0 } else { self.cells(layer)? };
        if !layer.children.iter().any(|child| child.tag == "data") {
            return Err(self.fault(layer, "this tile layer has no data"));
        }
        for data in layer.children.iter_mut().filter(|child| child.tag == "data") {
            let encoding = data.take("encoding").unwrap_or_default();
            let compression = data.take("compression").unwrap_or_default();
            data.set("encoding", "csv");
            if !self.infinite {
                self.tiles(data, cells, &encoding, &compression)?;
                continue;
            }
            data.children.retain(|child| child.tag == "chunk");
            for chunk in &mut data.children {
                for key in ["x", "y"] {
                    if f64::from(self.whole::<i32>(chunk, key)?).abs() > MAX_COORDINATE {
                        return Err(self.fault(chunk, "this chunk is too far from the origin"));
                    }
                }
                self.tiles(chunk, self.cells(chunk)?, &encoding, &compression)?;
            }
        }
        Ok(())
    }

    fn tiles(
        &self,
        data: &mut Element,
        cells: usize,
        encoding: &str,
        compression: &str,
    ) -> Result<(), Fault> {
        self.tiles.set(self.tiles.get() + cells);
        if self.tiles.get() > MAX_TILES {
            return Err(
                self.fault(data, format!("the tile layers have over {MAX_TILES} cells in all"))
            );
        }
        let number = |text: &str| text.parse().map_err(|_| format!("`{text:.20}` is not a tile"));
        let gids: Result<Vec<u32>, String> = match encoding {
            "" => data.children.iter().map(|tile| number(tile.get("gid").unwrap_or("0"))).collect(),
            "csv" => data
                .text
                .split(',')
                .map(str::trim)
                .filter(|text| !text.is_empty())
                .map(number)
                .collect(),
            "base64" => unpack(&data.text, compression, cells)
                .map_err(|error| format!("the tile data cannot be unpacked: {error}")),
            _ => Err(format!("the encoding `{encoding}` is not known")),
        };
        let gids = gids.map_err(|message| self.fault(data, message))?;
        if gids.len() != cells {
            let found = if gids.len() < cells { gids.len().to_string() } else { "more".to_owned() };
            return Err(self.fault(data, format!("expected {cells} tiles here, found {found}")));
        }
        let mut csv = String::new();
        for bits in gids {
            csv += &self.gid(data, bits)?.to_string();
            csv.push(',');
        }
        csv.pop();
        (data.text, data.children) = (csv, Vec::new());
        Ok(())
    }
}

fn is_coordinate(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(|number| number.abs() <= MAX_COORDINATE)
}

/// Unpacks at most one tile more than `cells`.
fn unpack(
    text: &str,
    compression: &str,
    cells: usize,
) -> Result<Vec<u32>, Box<dyn std::error::Error>> {
    let packed =
        base64::prelude::BASE64_STANDARD.decode(text.split_whitespace().collect::<String>())?;
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(&packed[..]),
        "zlib" => Box::new(flate2::read::ZlibDecoder::new(&packed[..])),
        "gzip" => Box::new(flate2::read::GzDecoder::new(&packed[..])),
        "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(&packed[..])?),
        _ => return Err(format!("the compression `{compression}` is not known").into()),
    };
    let mut bytes = Vec::new();
    reader.take(4 * (cells as u64 + 1)).read_to_end(&mut bytes)?;
    Ok(bytes.as_chunks().0.iter().map(|&gid| u32::from_le_bytes(gid)).collect())
}
