//! The units that tribes look out for, filed by place.

use std::collections::BTreeMap;

use townsfolk_nav::Place;
use townsfolk_store::{Id, KindId, State};

/// For each kind that has been asked about, its units by map and then from west to east, and the
/// kind's revision when they were filed.
#[derive(Default)]
pub(crate) struct Sites(BTreeMap<KindId, (u64, Vec<(Place, Id)>)>);

/// What things are filed by.
pub(crate) fn filing(place: Place) -> (usize, i32) {
    (place.map.index(), place.point.x)
}

/// The part of a filed list that is within so many points east or west of a place.
pub(crate) fn strip(filed: &[(Place, Id)], centre: Place, reach: i32) -> &[(Place, Id)] {
    let (map, x) = filing(centre);
    let rest = &filed[filed.partition_point(|it| filing(it.0) < (map, x.saturating_sub(reach)))..];
    let is_in = |it: &&(Place, Id)| filing(it.0) <= (map, x.saturating_add(reach));
    &rest[..rest.iter().take_while(is_in).count()]
}

impl Sites {
    /// Files a kind's units again if any has come, gone or moved.
    pub fn renew(&mut self, state: &State, kind: KindId) {
        if self.0.get(&kind).is_none_or(|filed| filed.0 != state.revision(kind)) {
            let placed = |&id: &Id| Some((state.site(id)?.place, id));
            let mut units: Vec<_> = state.of_kind(kind).iter().filter_map(placed).collect();
            units.sort_unstable_by_key(|unit| filing(unit.0));
            self.0.insert(kind, (state.revision(kind), units));
        }
    }

    /// A kind's units as they were last filed.
    pub fn of(&self, kind: KindId) -> &[(Place, Id)] {
        self.0.get(&kind).map_or(&[], |filed| &filed.1)
    }
}
