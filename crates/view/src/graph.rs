//! The maps as boxes, and their doors as arrows.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    f32::consts::TAU,
};

use eframe::egui::{
    Align2, FontId, Rect, Sense, Shape, Stroke, StrokeKind, Ui, WidgetInfo, WidgetType, vec2,
};
use townsfolk::{MapId, Vec2, World};

use crate::{
    brush::pos,
    session::Session,
    stage::Camera,
    theme::{ACCENT, CARD, FAINT, GOLD, RULE, TEXT},
};

#[derive(Default)]
pub struct Graph {
    revision: Option<u64>,
    nodes: BTreeMap<MapId, Vec2>,
    /// For each pair of maps, whether every door from the first to the second has a condition.
    edges: BTreeMap<(MapId, MapId), bool>,
    size: Vec2,
    camera: Camera,
}

/// The size of a box, and the room that it has.
const BOX: Vec2 = Vec2::new(132.0, 44.0);
const ROOM: Vec2 = Vec2::new(215.0, 76.0);

impl Graph {
    pub fn refit(&mut self) {
        self.camera = Camera::default();
    }

    /// Sets each connected part out in columns, by the doors from its busiest map. Many maps that
    /// lead nowhere else stand in a disc around the one that they hang on.
    fn lay_out(&mut self, world: &World) {
        let mut beside: BTreeMap<_, BTreeSet<_>> =
            world.maps().into_iter().map(|map| (map, BTreeSet::new())).collect();
        self.edges.clear();
        for door in world.doors().into_iter().filter(|door| door.from.map != door.to.map) {
            let (from, to) = (door.from.map, door.to.map);
            *self.edges.entry((from, to)).or_insert(true) &= door.conditional;
            beside.entry(from).or_default().insert(to);
            beside.entry(to).or_default().insert(from);
        }
        let (mut roots, mut seen, mut top) = (world.maps(), BTreeSet::new(), 0.0);
        roots.sort_by_key(|map| std::cmp::Reverse(beside[map].len().max(2)));
        self.nodes.clear();
        for root in roots {
            if !seen.insert(root) {
                continue;
            }
            let (mut queue, mut columns) = (VecDeque::from([(root, 0)]), Vec::<Vec<MapId>>::new());
            while let Some((map, depth)) = queue.pop_front() {
                columns.resize(columns.len().max(depth + 1), Vec::new());
                columns[depth].push(map);
                queue.extend(
                    beside[&map]
                        .iter()
                        .filter(|&&next| seen.insert(next))
                        .map(|&next| (next, depth + 1)),
                );
            }
            let part = spread(&columns);
            let (min, max) = part
                .iter()
                .fold((Vec2::MAX, Vec2::MIN), |(min, max), it| (min.min(it.1), max.max(it.1)));
            self.nodes.extend(
                part.into_iter().map(|(map, at)| (map, at - min + ROOM / 2.0 + Vec2::Y * top)),
            );
            top += max.y - min.y + ROOM.y;
        }
        self.size = self.nodes.values().fold(Vec2::ZERO, |size, &at| size.max(at)) + ROOM / 2.0;
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let world = &session.world;
        if self.revision.replace(session.revision) != Some(session.revision) {
            self.lay_out(world);
        }
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::DRAG);
        let (origin, zoom) = self.camera.steer(ui, &response, self.size, 1.25);
        let (half, is_legible) = (BOX * zoom / 2.0, zoom > 0.4);
        for (&(from, to), &is_locked) in &self.edges {
            let [a, b] = [from, to].map(|map| origin + self.nodes[&map] * zoom);
            // From the edge of one box to that of the other, and beside the arrow that comes back.
            let way = (b - a).normalize_or_zero();
            let (inset, aside) = (
                way * (half / way.abs().max(Vec2::splat(1e-3))).min_element(),
                way.perp() * 4.0 * zoom,
            );
            let (a, b) = (a + inset + aside, b - inset + aside);
            let stroke = Stroke::new(
                1.4_f32,
                if is_locked { GOLD } else { FAINT }.gamma_multiply(zoom.clamp(0.06, 1.0)),
            );
            match is_locked && is_legible {
                true => painter.extend(Shape::dashed_line(&[pos(a), pos(b)], stroke, 6.0, 4.0)),
                false => drop(painter.line_segment([pos(a), pos(b)], stroke)),
            }
            if is_legible {
                let [back, wing] = [way * 9.0, way.perp() * 3.5];
                painter.add(Shape::convex_polygon(
                    [b, b - back + wing, b - back - wing].map(pos).into(),
                    stroke.color,
                    Stroke::NONE,
                ));
            }
        }
        let (mut maps, mut crowds) = (Vec::new(), BTreeMap::<MapId, usize>::new());
        world.whereabouts(&mut maps);
        maps.into_iter().for_each(|map| *crowds.entry(map).or_default() += 1);
        let marked = session.selected.and_then(|id| world.place_of(id).ok()).map(|place| place.map);
        for (&map, &at) in &self.nodes {
            let rect = Rect::from_center_size(pos(origin + at * zoom), vec2(half.x, half.y) * 2.0);
            let Some(info) = world.map_info(map).ok().filter(|_| rect.intersects(response.rect))
            else {
                continue;
            };
            let crowd = crowds.get(&map).copied().unwrap_or(0);
            let node = ui.interact(rect, ui.id().with(map), Sense::CLICK);
            let rim = if marked == Some(map) {
                GOLD
            } else if node.hovered() {
                TEXT
            } else if crowd > 0 {
                ACCENT
            } else {
                RULE
            };
            painter.rect(
                rect,
                7.0 * zoom,
                if is_legible { CARD } else { rim },
                Stroke::new(1.5 * zoom, rim),
                StrokeKind::Inside,
            );
            if is_legible {
                let (inside, font) = (painter.with_clip_rect(rect.shrink(3.0)), |size: f32| {
                    FontId::proportional((size * zoom).round())
                });
                inside.text(
                    rect.center() + vec2(0.0, zoom),
                    Align2::CENTER_BOTTOM,
                    info.name,
                    font(13.0),
                    TEXT,
                );
                inside.text(
                    rect.center() + vec2(0.0, 3.0 * zoom),
                    Align2::CENTER_TOP,
                    format!("{crowd} here"),
                    font(10.0),
                    FAINT,
                );
            }
            node.widget_info(|| {
                WidgetInfo::labeled(
                    WidgetType::Button,
                    true,
                    format!("{}, {crowd} here", info.name),
                )
            });
            if node.on_hover_text(info.name).clicked() {
                (session.sights.map, session.sights.graph) = (Some(map), false);
            }
        }
        let key = "A dashed arrow has a condition. Click a map to open it.";
        painter.text(
            response.rect.left_bottom() + vec2(10.0, -8.0),
            Align2::LEFT_BOTTOM,
            key,
            FontId::proportional(12.0),
            FAINT,
        );
    }
}

/// Places for maps that are given by their distance from the first.
fn spread(columns: &[Vec<MapId>]) -> Vec<(MapId, Vec2)> {
    let tallest = columns.iter().map(Vec::len).max().unwrap_or(1);
    if tallest > 24 {
        // As the seeds of a sunflower, with the nearest in the middle.
        let seed = |(n, &map): (usize, _)| {
            (
                map,
                Vec2::from_angle(n as f32 * TAU * 0.381_966)
                    * (n as f32).sqrt()
                    * ROOM
                    * Vec2::new(0.6, 0.9),
            )
        };
        return columns.iter().flatten().enumerate().map(seed).collect();
    }
    // A long chain winds to and fro.
    let across = ((columns.len() * tallest) as f32 * 0.6).sqrt().max(7.0) as usize;
    let places = columns.iter().enumerate().flat_map(|(depth, maps)| {
        let (row, step) = (depth / across, depth % across);
        let x = if row % 2 == 0 { step } else { across - 1 - step };
        let y = move |n: usize| (row * tallest + n) as f32 - maps.len() as f32 / 2.0;
        maps.iter().enumerate().map(move |(n, &map)| (map, Vec2::new(x as f32, y(n)) * ROOM))
    });
    places.collect()
}
