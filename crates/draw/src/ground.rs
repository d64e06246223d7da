//! What lies under everything else: tiles, paths and layers.

use townsfolk::{Area, IVec2, LayerView, Layout, Vec2, World};

use crate::{
    Colour, Panel, Raster, Subject, Surface,
    palette::{FLOOR, PATH, SKY, WOOD, with_opacity},
    tile_colour,
};

/// The longest side of a raster. On a larger map, one cell stands for several.
const LONGEST: usize = 2048;

fn raster(Area { min, max, .. }: Area, mut colour: impl FnMut(IVec2) -> Colour) -> Raster {
    let stride = ((max - min).max_element() as usize + 1).div_ceil(LONGEST);
    let (columns, rows) = ((min.x..=max.x).step_by(stride), (min.y..=max.y).step_by(stride));
    let size = [columns.clone().count(), rows.clone().count()];
    let cells = rows.flat_map(|y| columns.clone().map(move |x| IVec2::new(x, y)));
    Raster { size, colours: cells.map(&mut colour).collect() }
}

fn corners(panel: &Panel, area: Area) -> [Vec2; 2] {
    [area.min, area.max + 1].map(|cell| panel.pixel(cell.as_vec2()))
}

/// Draws a map's tiles or paths, in detail between the corners of `view`.
pub(crate) fn tiles(world: &World, surface: &mut dyn Surface, panel: &Panel, view: [Vec2; 2]) {
    let Ok(bounds) = world.map_info(panel.map).map(|info| info.bounds) else { return };
    if !panel.layout.has_cells() {
        return paths(world, surface, panel);
    }
    let (is_side, [min, max]) = (panel.layout == Layout::Side, corners(panel, bounds));
    surface.raster(Subject::Tiles(panel.map), min, max, &mut || {
        let mut known: Vec<(&str, Colour)> = Vec::new();
        raster(bounds, |cell| {
            let tile = world.tile(panel.map, cell).unwrap_or("floor");
            if is_side && tile != "wall" {
                return SKY;
            }
            known.iter().find(|it| it.0 == tile).map(|it| it.1).unwrap_or_else(|| {
                known.push((tile, tile_colour(tile)));
                tile_colour(tile)
            })
        })
    });
    if panel.scale < if is_side { 1.0 } else { 3.5 } {
        return;
    }
    let [first, last] =
        view.map(|pixel| panel.position(pixel).as_ivec2().clamp(bounds.min, bounds.max));
    for cell in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y))) {
        let at = |x, y| panel.pixel(cell.as_vec2() + Vec2::new(x, y));
        let luck = || {
            (cell.x.wrapping_mul(374_761_393) ^ cell.y.wrapping_mul(668_265_263))
                .wrapping_mul(1_274_126_177) as u32
                >> 24
        };
        match world.tile(panel.map, cell).unwrap_or_default() {
            "platform" if is_side => surface.block(at(0.0, 0.0), at(1.0, 0.3), WOOD),
            "ladder" if is_side => {
                for side in [0.25, 0.75] {
                    surface.line(&[at(side, 0.0), at(side, 1.0)], panel.scale / 12.0, WOOD);
                    surface.line(&[at(0.25, side), at(0.75, side)], panel.scale / 12.0, WOOD);
                }
            }
            "forest" if luck() < 110 => surface.disc(at(0.5, 0.5), panel.scale * 0.42, 0x5b94_5dff),
            "mountain" | "snow" if luck() < 70 => surface.line(
                &[at(0.0, 0.85), at(0.5, 0.15), at(1.0, 0.85)],
                panel.scale / 6.0,
                0x5e55_4b90,
            ),
            _ => {}
        }
    }
}

fn paths(world: &World, surface: &mut dyn Surface, panel: &Panel) {
    surface.block(panel.corner, panel.corner + panel.size(), FLOOR);
    for townsfolk::PathInfo { from, to, one_way, .. } in world.paths(panel.map) {
        let ends = [from.position, to.position];
        let [from, to] = ends.map(|end| panel.pixel(end));
        surface.line(&[from, to], 5.0, PATH);
        [from, to].into_iter().for_each(|end| surface.disc(end, 4.0, WOOD));
        if one_way {
            let (tip, back) = (from.midpoint(to), (from - to).normalize_or_zero() * 7.0);
            surface.line(&[tip + back + back.perp(), tip, tip + back - back.perp()], 2.0, WOOD);
        }
    }
}

/// The least and the most that a cell of a layer holds.
pub(crate) fn range(layer: LayerView<'_>) -> [f64; 2] {
    [layer.amounts().min(), layer.amounts().max()].map(|end| end.unwrap_or_default().to_f64())
}

/// Tints each cell by how it lies between the least and the most.
pub(crate) fn heat(
    surface: &mut dyn Surface,
    panel: &Panel,
    number: usize,
    layer: LayerView<'_>,
    colour: Colour,
) {
    let [min, max] = corners(panel, layer.area());
    surface.raster(Subject::Layer(number), min, max, &mut || {
        let [least, most] = range(layer);
        raster(layer.area(), |cell| {
            let share =
                (layer.get(cell).unwrap_or_default().to_f64() - least) / (most - least).max(1e-9);
            with_opacity(colour, (share.sqrt() * 160.0) as u8)
        })
    });
}
