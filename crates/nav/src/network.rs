//! Waypoint networks: named points, and paths between them.

mod space;

use std::collections::BTreeMap;

use crate::{NavError, Owner, Point, SpotId};
pub(crate) use space::NetworkSpace;

/// A map of named points ([`Spot`]s) joined by straight [`Link`]s.
///
/// A route starts and ends on a spot or anywhere along a link. Links meet only at spots, even where
/// they cross, and a door works only on a spot.
#[derive(Clone, Debug, Default)]
pub struct Network {
    spots: Vec<Spot>,
    links: Vec<Link>,
    by_name: BTreeMap<String, SpotId>,
    by_point: BTreeMap<Point, SpotId>,
}

/// A point of a [`Network`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spot {
    point: Point,
    name: Option<String>,
    attributes: Vec<String>,
}

/// A straight path between two spots. It costs its length, times the traveller's
/// [factor](crate::Profile::attribute) for each of its attributes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    ends: [SpotId; 2],
    one_way: bool,
    owner: Option<Owner>,
    attributes: Vec<String>,
}

impl Network {
    /// Adds a spot. Its point, and its name if it has one, must be new to the network.
    pub fn add_spot(&mut self, spot: Spot) -> Result<SpotId, NavError> {
        if self.by_point.contains_key(&spot.point) {
            return Err(NavError::PointTaken(spot.point));
        } else if let Some(name) =
            spot.name.as_ref().filter(|name| self.by_name.contains_key(*name))
        {
            return Err(NavError::NameTaken(name.clone()));
        }
        let id = SpotId::from_index(self.spots.len());
        self.by_point.insert(spot.point, id);
        self.by_name.extend(spot.name.clone().map(|name| (name, id)));
        self.spots.push(spot);
        Ok(id)
    }

    /// Adds a link between two different spots of this network.
    pub fn add_link(&mut self, link: Link) -> Result<(), NavError> {
        if let Some(&end) = link.ends.iter().find(|end| end.index() >= self.spots.len()) {
            return Err(NavError::NoSuchSpot(end));
        } else if link.ends[0] == link.ends[1] {
            return Err(NavError::LinkToItself(link.ends[0]));
        }
        self.links.push(link);
        Ok(())
    }

    /// Removes every link between two spots, in either direction, and tells how many there were.
    pub fn unlink(&mut self, a: SpotId, b: SpotId) -> usize {
        self.links.extract_if(.., |link| link.ends == [a, b] || link.ends == [b, a]).count()
    }

    /// The spot with this name.
    pub fn named(&self, name: &str) -> Option<SpotId> {
        self.by_name.get(name).copied()
    }

    /// The spot at exactly this point.
    pub fn at(&self, point: Point) -> Option<SpotId> {
        self.by_point.get(&point).copied()
    }

    /// Every spot, by [index](SpotId::index).
    pub fn spots(&self) -> &[Spot] {
        &self.spots
    }

    /// Every link, in order of adding.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The spots with an attribute, in order of adding.
    pub fn spots_with(&self, attribute: &str) -> impl Iterator<Item = &Spot> {
        self.spots.iter().filter(move |spot| spot.has(attribute))
    }
}

impl Spot {
    /// A spot with no name and no attributes.
    pub fn new(point: Point) -> Self {
        Self { point, name: None, attributes: Vec::new() }
    }

    /// Gives it a name.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Adds an attribute to [look for](crate::Atlas::nearest_with), such as `rest`.
    #[must_use]
    pub fn with(mut self, attribute: impl Into<String>) -> Self {
        self.attributes.push(attribute.into());
        self
    }

    /// Where it is.
    pub fn point(&self) -> Point {
        self.point
    }

    /// Its name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Whether it has this attribute.
    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.iter().any(|own| own == attribute)
    }
}

impl Link {
    /// A link that everyone may use, both ways.
    pub fn new(from: SpotId, to: SpotId) -> Self {
        Self { ends: [from, to], one_way: false, owner: None, attributes: Vec::new() }
    }

    /// It leads only from its first spot to its second.
    #[must_use]
    pub fn one_way(self) -> Self {
        Self { one_way: true, ..self }
    }

    /// Only a traveller [owning](crate::ProfileId::owning) this may use it. For a path that several
    /// own, add a link for each.
    #[must_use]
    pub fn owned_by(self, owner: Owner) -> Self {
        Self { owner: Some(owner), ..self }
    }

    /// Adds an attribute for profiles to prefer or avoid, such as `road`.
    #[must_use]
    pub fn with(mut self, attribute: impl Into<String>) -> Self {
        self.attributes.push(attribute.into());
        self
    }

    /// Its first spot and its second.
    pub fn ends(&self) -> [SpotId; 2] {
        self.ends
    }

    /// Whether it leads only from its first spot to its second.
    pub fn is_one_way(&self) -> bool {
        self.one_way
    }

    /// Who alone may use it.
    pub fn owner(&self) -> Option<Owner> {
        self.owner
    }

    /// Whether it has this attribute.
    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.iter().any(|own| own == attribute)
    }
}
