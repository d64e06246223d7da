use std::sync::Arc;

use townsfolk_lang::{Code, Condition, Mistake, Vocabulary, fold};
use townsfolk_nav::{Place, Point};
use townsfolk_store::{Id, Kind, KindId, Scene};

use crate::{
    Aim, Geography, Router, Survey,
    geography::grown,
    place_text::{exact_point, split_point},
};

/// What a verb is about, as written: `Ada`, `self.home`, `square 3,4`, `nearest bed`.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// A place.
    Place(Place),
    /// Coordinates on whichever map the character is on.
    Here(Point),
    /// A name, a role or a link.
    Thing(Code),
    /// Any one of a kind.
    Random(Choice),
    /// The one of a kind that is cheapest to travel to. Finding it takes a question.
    Nearest(Choice),
}

/// The things among which a [`Target`] picks.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// Their kind or tag.
    pub class: u32,
    /// What must hold, with each as `target`.
    pub condition: Option<Arc<Condition>>,
    /// Whether only those count on which a claim can be had.
    pub free: bool,
    /// Whether room in a thing's line is then as good as a claim.
    pub queues: bool,
    /// Whether only those count that the one who picks can see.
    pub visible: bool,
}

impl Target {
    /// Reads a target.
    pub fn parse(text: &str, geography: &Geography, words: &Vocabulary) -> Result<Self, Mistake> {
        if let Some(name) = words.things.find(text) {
            return Ok(Self::Thing(Code::named(name)));
        }
        let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let choice = || {
            Choice::parse(rest.trim_start(), words)
                .map_err(|mistake| mistake.shift(text.len() - rest.trim_start().len()))
        };
        match (&*fold(first), split_point(text)) {
            ("random", _) => choice().map(Self::Random),
            ("nearest", _) => choice().map(Self::Nearest),
            (_, Some(("", coordinates))) => {
                exact_point(coordinates).map(Self::Here).map_err(|m| Mistake::new(m, 0..text.len()))
            }
            (_, Some(_)) => geography.parse_place(text).map(Self::Place),
            ("self" | "target", _) => words.thing(text).map(Self::Thing),
            _ if text.contains('.') => words.thing(text).map(Self::Thing),
            _ => {
                let mistake = Mistake::unknown("name", text, words.things.iter(), 0..text.len());
                Err(if words.classes.find(text).is_some() {
                    mistake.help(format!("write `nearest {text}` or `random {text}`"))
                } else if words.links.find(text).is_some() {
                    mistake.help(format!("write `self.{text}`"))
                } else {
                    mistake
                })
            }
        }
    }
}

impl Choice {
    /// Reads `KIND` or `KIND where CONDITION`. Before the kind, or in its place, can stand `visible`,
    /// and `hostile` or `friendly`.
    pub fn parse(text: &str, words: &Vocabulary) -> Result<Self, Mistake> {
        let (mut name, condition) = townsfolk_lang::split_at_word(text, "where");
        let (whole, mut visible, mut liking) = (name.len(), false, None);
        while words.classes.find(name).is_none() {
            let (first, rest) = name.split_once(char::is_whitespace).unwrap_or((name, ""));
            match &*fold(first) {
                "visible" => visible = true,
                "hostile" => liking = Some("self.liking[target] < 0"),
                "friendly" => liking = Some("self.liking[target] > 0"),
                _ => break,
            }
            name = rest.trim_start();
        }
        let class = if name.is_empty() && whole > 0 { Kind::CHARACTER } else { name };
        let class = words.classes.resolve("kind or tag", class, whole - name.len()..whole)?;
        if let Some(rest) = condition {
            words.condition(rest).map_err(|m| m.shift(text.len() - rest.len()))?;
        }
        let condition = match (liking, condition) {
            (Some(liking), Some(rest)) => Some(words.condition(&format!("{liking} and ({rest})"))?),
            (liking, rest) => liking.or(rest).map(|text| words.condition(text)).transpose()?,
        };
        Ok(Self { condition: condition.map(Arc::new), visible, ..Self::any(class) })
    }

    /// Any thing of a kind or with a tag.
    pub fn any(class: u32) -> Self {
        Self { class, condition: None, free: false, queues: false, visible: false }
    }

    /// The things that it could pick, never the one who picks.
    pub fn candidates(&self, scene: Scene<'_>) -> impl Iterator<Item = Id> + Clone {
        let all = scene.state.of_class(self.class).flatten().copied();
        all.filter(move |&thing| self.admits(scene, thing))
    }

    /// Whether a thing of the right kind passes the rest of the test.
    pub fn admits(&self, scene: Scene<'_>, thing: Id) -> bool {
        let is_seen = || {
            let row = scene.actor.and_then(|who| scene.state.row(who));
            let truth = Scene::new(scene.state, scene.bodies, None, scene.dice).site(thing);
            row.zip(truth).is_some_and(|(row, site)| scene.bodies.is_in_sight(row, site.place))
        };
        let is_known = || scene.believer().is_none_or(|who| scene.state.knows(who, thing));
        let has_room = |who| match self.queues {
            true => scene.state.can_use(thing, who),
            false => scene.state.can_claim(thing, who),
        };
        Some(thing) != scene.actor
            && (if self.visible { is_seen() } else { is_known() })
            && (!self.free || scene.actor.is_some_and(has_room))
            && self.condition.as_ref().is_none_or(|when| when.holds(&scene.about(Some(thing))))
    }

    /// Picks one at random, each as likely as the next.
    #[inline]
    pub fn random(&self, scene: Scene<'_>) -> Option<Id> {
        // A few draws find one without looking at them all, unless most are ruled out.
        const DRAWS: usize = 8;
        let kinds = scene.state.of_class(self.class);
        let total: usize = kinds.clone().map(<[Id]>::len).sum();
        let draw =
            |_| kinds.clone().flatten().nth(scene.dice.below(total as u64) as usize).copied();
        (0..DRAWS).map_while(draw).find(|&thing| self.admits(scene, thing)).or_else(|| {
            let keeps = |(seen, _): &(u64, Id)| scene.dice.below(*seen) == 0;
            (1..).zip(self.candidates(scene)).filter(keeps).last().map(|(_, thing)| thing)
        })
    }
}

impl Survey<'_> {
    /// The thing that is cheapest for an agent to travel to, through the doors that it expects to
    /// pass, and that cost in cells of plain ground.
    pub fn nearest(
        &self,
        who: Id,
        among: impl Iterator<Item = Id>,
        router: &mut Router,
    ) -> Option<(Id, f64)> {
        let row = self.state.row(who)?;
        let traveller = self.traveller(row);
        let Router { search, goals, candidates, .. } = router;
        goals.clear();
        candidates.clear();
        for thing in among {
            let Some(place) = self.place_of(thing) else { continue };
            let place = self.geography.anchor(place);
            let stands = |&place: &Place| self.geography.atlas.can_stand(traveller, place);
            if stands(&place) {
                goals.push(place);
            } else if let Some(site) = self.state.site(thing) {
                const MOST_CELLS: usize = 256;
                let around = grown(site.area, 1).cells().take(MOST_CELLS);
                goals
                    .extend(around.map(|cell| Place::new(place.map, cell.centre())).filter(stands));
            }
            candidates.resize(goals.len(), thing);
        }
        let may_pass = |door| self.expects_to_pass(who, door);
        let found =
            self.geography.atlas.nearest(search, traveller, self.start(row), goals, may_pass);
        found.map(|(index, cost)| (candidates[index], cost.to_f64()))
    }

    /// Where the agent in a row must go to be at a thing.
    #[inline]
    pub fn aim_at(&self, row: usize, thing: Id) -> Option<Aim> {
        let Some(site) = self.state.site(thing) else {
            return self.state.row(thing).map(|other| Aim::Place(self.start(other)));
        };
        let (map, kind) = (site.place.map, self.state.kind_id(thing)?);
        Some(match kind {
            KindId::MAP => Aim::Map(map),
            KindId::DOOR => Aim::Place(self.near_side(row, thing).unwrap_or(site.place)),
            _ if self.state.kinds[kind.index()].blocks => Aim::Edge(map, grown(site.area, 1)),
            _ if site.area.min == site.area.max => Aim::Place(site.place),
            _ => Aim::Area(map, site.area),
        })
    }

    /// The end of a named door that the agent can get to most cheaply.
    fn near_side(&self, row: usize, gate: Id) -> Option<Place> {
        let (atlas, who) = (&self.geography.atlas, self.state.agents()[row]);
        let own: Vec<_> = self.geography.doors_of_gate(self.state.name_index(gate)?).collect();
        let ends = own.iter().filter_map(|&door| atlas.door(door));
        let ends: Vec<_> = ends.flat_map(|door| [door.from(), door.to()]).collect();
        // Never through the door itself, or one would close it from the far side.
        let may_pass = |door| !own.contains(&door) && self.may_pass(who, door);
        let (search, start) = (&mut Default::default(), self.start(row));
        let nearest = atlas.nearest(search, self.traveller(row), start, &ends, may_pass);
        nearest.map(|(index, _)| ends[index])
    }

    /// The place that coordinates mean on the map that the agent is on.
    pub fn here(&self, row: usize, point: Point) -> Place {
        self.geography.anchor(Place::new(self.walks[row].leg.map, point))
    }
}
