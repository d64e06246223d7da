//! Movement profiles: what a body can do, and what ground costs it.

use std::collections::BTreeMap;

use crate::cost::PLAIN;
use crate::{NavError, Owner, ProfileId, SideProfile, Terrain};

/// How a body moves. The default is one cell wide, steps eight ways and finds all ground alike.
///
/// A cost factor is kept to three decimals, from 0.001 to 65. [`f64::INFINITY`] means no entry.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    size: u32,
    four_way: bool,
    smooth: bool,
    terrain: BTreeMap<Terrain, f64>,
    attributes: BTreeMap<String, f64>,
    side: SideProfile,
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            size: 1,
            four_way: false,
            smooth: false,
            terrain: BTreeMap::new(),
            attributes: BTreeMap::new(),
            side: SideProfile::default(),
        }
    }
}

impl Profile {
    /// The widest body, in cells.
    pub const MAX_SIZE: u32 = 32;

    /// On a grid the body covers a square this many cells wide. Its own cell is the middle one, or
    /// for an even size the one up and left of the middle.
    #[must_use]
    pub fn size(self, cells: u32) -> Self {
        Self { size: cells, ..self }
    }

    /// On a grid the body takes no diagonal steps.
    #[must_use]
    pub fn four_way(self) -> Self {
        Self { four_way: true, ..self }
    }

    /// Ways across a grid are smoothed into straight legs at any angle.
    #[must_use]
    pub fn smooth(self) -> Self {
        Self { smooth: true, ..self }
    }

    /// Cells of this terrain cost `factor` times as much as ordinary ground.
    #[must_use]
    pub fn terrain(mut self, terrain: Terrain, factor: f64) -> Self {
        self.terrain.insert(terrain, factor);
        self
    }

    /// How the body moves in side views.
    #[must_use]
    pub fn side(self, side: SideProfile) -> Self {
        Self { side, ..self }
    }

    /// A network's links with this attribute cost `factor` times their length: below 1 to prefer
    /// them, and above 1 to avoid them.
    #[must_use]
    pub fn attribute(mut self, attribute: impl Into<String>, factor: f64) -> Self {
        self.attributes.insert(attribute.into(), factor);
        self
    }
}

/// Who asks for a route. A bare [`ProfileId`] converts into a traveller who owns nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Traveller {
    pub(crate) profile: ProfileId,
    pub(crate) owner: Option<Owner>,
}

impl From<ProfileId> for Traveller {
    fn from(profile: ProfileId) -> Self {
        Self { profile, owner: None }
    }
}

impl ProfileId {
    /// A traveller with this profile who may also use the paths of `owner`.
    pub const fn owning(self, owner: Owner) -> Traveller {
        Traveller { profile: self, owner: Some(owner) }
    }
}

/// A checked profile, in the form that searches use.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rules {
    /// The index of its [`ProfileId`].
    pub slot: usize,
    /// Profiles with equal `gait` share this number, and so their data on each grid.
    pub gait_slot: usize,
    pub gait: Gait,
    pub smooth: bool,
    /// Likewise for an equal `side`.
    pub side_slot: usize,
    pub side: SideProfile,
    /// Zero means no entry.
    pub attributes: Vec<(String, u16)>,
}

/// The part of a profile that decides what a step on a grid costs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Gait {
    pub size: i32,
    pub four_way: bool,
    /// By terrain, as far as the last one that is not plain. Zero means no entry.
    weights: Vec<u16>,
}

impl Default for Gait {
    fn default() -> Self {
        Self { size: 1, four_way: false, weights: Vec::new() }
    }
}

impl Gait {
    pub fn weight(&self, terrain: Terrain) -> u16 {
        self.weights.get(usize::from(terrain.0)).copied().unwrap_or(PLAIN)
    }
}

impl Rules {
    /// Checks `profile`, which is added after `earlier`.
    pub fn new(profile: &Profile, earlier: &[Rules]) -> Result<Self, NavError> {
        if !(1..=Profile::MAX_SIZE).contains(&profile.size) {
            return Err(NavError::BodySize(profile.size));
        }
        let mut weights = Vec::new();
        for (terrain, &factor) in &profile.terrain {
            let weight = weight(factor)?;
            if weight != PLAIN {
                weights.resize(usize::from(terrain.0), PLAIN);
                weights.push(weight);
            }
        }
        let gait = Gait { size: profile.size as i32, four_way: profile.four_way, weights };
        let gait_slot =
            shared_slot(earlier.iter().map(|rules| (rules.gait_slot, rules.gait == gait)));
        let side = profile.side;
        let side_slot =
            shared_slot(earlier.iter().map(|rules| (rules.side_slot, rules.side == side)));
        let attributes =
            profile.attributes.iter().map(|(name, &factor)| Ok((name.clone(), weight(factor)?)));
        let attributes = attributes.collect::<Result<_, _>>()?;
        Ok(Self {
            slot: earlier.len(),
            gait_slot,
            gait,
            smooth: profile.smooth,
            side_slot,
            side,
            attributes,
        })
    }
}

/// The first of the slots that fits, or else a new one.
fn shared_slot(slots: impl Iterator<Item = (usize, bool)> + Clone) -> usize {
    let fitting = slots.clone().find(|&(_, fits)| fits).map(|(slot, _)| slot);
    fitting.or(slots.map(|(slot, _)| slot + 1).max()).unwrap_or(0)
}

fn weight(factor: f64) -> Result<u16, NavError> {
    if factor == f64::INFINITY {
        Ok(0)
    } else if (0.001..=65.0).contains(&factor) {
        Ok((factor * f64::from(PLAIN)).round() as u16)
    } else {
        Err(NavError::Factor(factor))
    }
}

/// A traveller whose profile has been looked up.
#[derive(Clone, Copy)]
pub(crate) struct Mover<'a> {
    pub rules: &'a Rules,
    pub owner: Option<Owner>,
}
