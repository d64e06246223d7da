//! The small values that cross the boundary, and their checks.

use std::ffi::c_char;

use townsfolk::{Amount, Area, IVec2, Id, MapId, Move, Place, Table, Value, Vec2};

use crate::{
    FolkResult,
    boundary::{Checked, Fault, invalid},
};

/// A character, unit, hotspot or door. Zero is none. Once its thing is gone it names no other, and
/// it stays the same across a save and load.
pub type FolkId = u64;
/// A map. Zero is none.
pub type FolkMap = u32;
/// Zero is false, and all else true.
pub type FolkBool = u8;

/// A position or a direction, in cells: x to the right and y down. The cell 3,1 has its centre at
/// 3.5, 1.5.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FolkVec2 {
    /// To the right.
    pub x: f32,
    /// Down.
    pub y: f32,
}

/// A cell of a map.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FolkCell {
    /// Its column.
    pub x: i32,
    /// Its row.
    pub y: i32,
}

/// A position on a map.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FolkPlace {
    /// The map.
    pub map: FolkMap,
    /// The position.
    pub position: FolkVec2,
}

/// A rectangle of cells, both corners included.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FolkArea {
    /// The map.
    pub map: FolkMap,
    /// The top left cell.
    pub min: FolkCell,
    /// The bottom right cell.
    pub max: FolkCell,
}

/// A bin or an item, and how much of it there is.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkAmount {
    /// Its name.
    pub name: *const c_char,
    /// Amounts are rounded to millionths.
    pub amount: f64,
}

/// How a stretch of a route is travelled.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FolkMove {
    /// Over the ground.
    FolkMoveWalk = 0,
    /// Off an edge or through a platform.
    FolkMoveDrop = 1,
    /// In an arc.
    FolkMoveJump = 2,
    /// On a ladder.
    FolkMoveClimb = 3,
}

pub(crate) fn movement(kind: Move) -> FolkMove {
    match kind {
        Move::Drop => FolkMove::FolkMoveDrop,
        Move::Jump => FolkMove::FolkMoveJump,
        Move::Climb => FolkMove::FolkMoveClimb,
        _ => FolkMove::FolkMoveWalk,
    }
}

pub(crate) fn thing(id: FolkId) -> Checked<Id> {
    Id::from_bits(id)
        .ok_or_else(|| Fault(FolkResult::FolkGone, format!("{id} is not the id of anything")))
}

pub(crate) fn maybe(id: FolkId) -> Checked<Option<Id>> {
    (id != 0).then(|| thing(id)).transpose()
}

pub(crate) fn bits(id: Option<Id>) -> FolkId {
    id.map_or(0, Id::to_bits)
}

pub(crate) fn map_id(map: FolkMap) -> Checked<MapId> {
    map.checked_sub(1)
        .map(|index| MapId::from_index(index as usize))
        .ok_or_else(|| invalid("the map is zero"))
}

pub(crate) fn map_number(map: MapId) -> FolkMap {
    map.index() as u32 + 1
}

pub(crate) fn amount_of(number: f64) -> Checked<Amount> {
    Amount::from_f64(number).ok_or_else(|| invalid(format!("{number} is not an amount")))
}

pub(crate) fn priority_of(number: i32) -> Checked<i16> {
    number.try_into().map_err(|_| invalid("a priority is from -32768 to 32767"))
}

/// Refuses NaN, infinity and what is below zero.
pub(crate) fn measure(number: f64, name: &str) -> Checked<f64> {
    (number.is_finite() && number >= 0.0)
        .then_some(number)
        .ok_or_else(|| invalid(format!("`{name}` cannot be {number}")))
}

/// Text that opens like a TOML list or table is one. Any other is itself.
pub(crate) fn value(text: &str) -> Checked<Value> {
    Ok(if text.trim_start().starts_with(['[', '{']) { text.parse()? } else { text.into() })
}

/// An inline TOML table, whose braces may be left out.
pub(crate) fn table(text: &str) -> Checked<Table> {
    let text =
        if text.trim_start().starts_with('{') { text.into() } else { format!("{{ {text} }}") };
    serde_json::from_value(text.into()).map_err(invalid)
}

impl FolkVec2 {
    pub(crate) fn checked(self) -> Checked<Vec2> {
        Some(Vec2::new(self.x, self.y))
            .filter(|it| it.is_finite())
            .ok_or_else(|| invalid(format!("{}, {} is not finite", self.x, self.y)))
    }
}

impl FolkPlace {
    pub(crate) fn checked(self) -> Checked<Place> {
        Ok(Place::new(map_id(self.map)?, self.position.checked()?))
    }
}

impl FolkArea {
    pub(crate) fn checked(self) -> Checked<Area> {
        let [min, max] = [self.min, self.max].map(|cell| IVec2::new(cell.x, cell.y));
        Ok(Area::new(map_id(self.map)?, min, max))
    }
}

impl From<Vec2> for FolkVec2 {
    fn from(Vec2 { x, y }: Vec2) -> Self {
        Self { x, y }
    }
}

impl From<IVec2> for FolkCell {
    fn from(IVec2 { x, y }: IVec2) -> Self {
        Self { x, y }
    }
}

impl From<Place> for FolkPlace {
    fn from(place: Place) -> Self {
        Self { map: map_number(place.map), position: place.position.into() }
    }
}

impl From<Area> for FolkArea {
    fn from(area: Area) -> Self {
        Self { map: map_number(area.map), min: area.min.into(), max: area.max.into() }
    }
}
