//! Bringing characters and units into the world, at its start or by a command, and taking them out.

use std::collections::BTreeMap;

use townsfolk_lang::{
    Amount, Def, Entry, Field, Key, Mistake, Names, Report, Shape, Slot, Span, fold,
};
use townsfolk_mind::{MIND_SPAWN_FIELDS, Mind, STEP, TreeId};
use townsfolk_motion::{
    BODY_FIELDS, BodyDef, BodyParts, Geography, Router, Survey, Target, ends_in_point,
    facing_named, new_body,
};
use townsfolk_nav::{Place, Rect};
use townsfolk_store::{Dice, EventKind, Id, Kind, KindId, Purpose, Site, State, Store, What};

use crate::{Error, World, assembly::check_name, systems::SYSTEMS};

/// One table of the `spawn` section.
pub(crate) const SPAWN: Shape = Shape::Record(&[
    &[
        Field::required("kind", Shape::Text, "Its kind."),
        Field::required(
            "at",
            Shape::Text,
            "A place or area, the name of a thing, `random KIND`, or a link such as `self.home`.",
        ),
        Field::optional("name", Shape::Text, "Its name."),
        Field::optional(
            "count",
            Shape::Integer(0, Store::MOST_THINGS as i128),
            "How many. Default 1.",
        ),
        Field::optional("facing", Shape::Text, "The way it looks, such as \"north\"."),
        Field::optional(
            "bins",
            Shape::Named(&Shape::Either(&[Shape::Number, Shape::Bool])),
            "Starting amounts, instead of its kind's.",
        ),
        Field::optional("bag", Shape::Named(&Shape::Number), "Items, on top of its kind's."),
        Field::optional("links", Shape::Named(&Shape::Text), "Where its links lead."),
        Field::optional("behaviour", STEP, "Its routine, instead of its kind's."),
        Field::optional("handle", Shape::Integer(0, u64::MAX as i128), "A number for the host."),
    ],
    BODY_FIELDS,
    MIND_SPAWN_FIELDS,
    #[cfg(feature = "story")]
    crate::story::SPAWN_FIELDS,
    #[cfg(feature = "society")]
    crate::society::SPAWN_FIELDS,
]);

/// The nameless hotspots that links to bare places lead to, so that each is made once.
pub(crate) type Spots = BTreeMap<(Place, Rect), Id>;

/// Where a link leads, or where a thing is put.
#[derive(Clone, Debug)]
enum Whither {
    Site(Site),
    Target(Target),
}

/// What a kind gives each of its spawns, beyond what the store keeps.
#[derive(Clone, Default)]
pub(crate) struct KindPlan {
    body: BodyDef,
    links: BTreeMap<u32, Option<Whither>>,
}

/// A checked table of the `spawn` section.
struct Plan {
    def: Def,
    kind: KindId,
    count: usize,
    name: Option<String>,
    /// With the link that it is taken from, if any.
    at: (Whither, Option<u32>),
    span: Span,
    facing: Option<[i8; 2]>,
    amounts: Vec<(Slot, Amount)>,
    routine: Option<TreeId>,
    handle: u64,
    own: KindPlan,
}

impl KindPlan {
    pub fn read(
        def: &Def,
        kind: &Kind,
        geography: &Geography,
        state: &State,
        report: &mut Report,
    ) -> Self {
        Self::default().with(def, kind, geography, state, report)
    }

    fn with(
        mut self,
        def: &Def,
        kind: &Kind,
        geography: &Geography,
        state: &State,
        report: &mut Report,
    ) -> Self {
        self.body = self.body.with(def, geography, report);
        for Entry { key, span, def } in def.entries_of("links") {
            let Some(link) = state.words.links.find(key).filter(|link| kind.links.contains(link))
            else {
                let known = kind.links.iter().map(|&link| &**state.words.links.get(link));
                report.unknown(*span, &format!("link of a {}", kind.name), key, known);
                continue;
            };
            let read = |text: &str| match &*fold(text) {
                "none" | "" => Ok(None),
                _ => Whither::parse(text, geography, state).map(Some),
            };
            self.links.insert(link, report.read(def, read).flatten());
        }
        self
    }
}

impl Whither {
    fn parse(text: &str, geography: &Geography, state: &State) -> Result<Self, Mistake> {
        if ends_in_point(text) && state.words.things.find(text).is_none() {
            return geography.parse_site(text).map(Self::Site);
        }
        Target::parse(text, geography, &state.words).map(Self::Target)
    }

    /// The thing that it names or picks for `who`, unless that takes a search.
    fn thing(&self, who: Option<Id>, survey: &Survey<'_>, dice: &Dice) -> Option<Id> {
        match self {
            Self::Target(Target::Thing(code)) => survey.scene(who, dice).thing(code),
            Self::Target(Target::Random(choice)) => choice.random(survey.scene(who, dice)),
            _ => None,
        }
    }
}

impl World {
    /// Spawns a world's first things. Each is placed once what it is placed at exists, and links
    /// are made last, so the order in which they were written does not matter.
    pub(crate) fn populate(&mut self, spawns: Vec<Def>, report: &mut Report) {
        let written = spawns.len();
        // A level file can have hundreds of objects of a kind that is missing; one error tells it.
        let (mut unknown, classes) = (Names::default(), self.store.state.words.classes.clone());
        let mut is_news = |kind: &str| classes.find(kind).is_some() || unknown.add(kind).is_some();
        let worth_reading = spawns
            .into_iter()
            .filter(|def| def.get("kind").and_then(Def::text).is_some_and(&mut is_news));
        let mut plans: Vec<_> = worth_reading.filter_map(|def| self.plan(def, report)).collect();
        let state = &mut self.store.state;
        let mut counts = vec![0; state.kinds.len()];
        plans.iter().for_each(|plan| counts[plan.kind.index()] += plan.count);
        if counts.iter().sum::<usize>() > Store::MOST_THINGS {
            report
                .error(plans[0].span, format!("a world has at most {} things", Store::MOST_THINGS));
            return;
        }
        let is_whole = plans.len() == written;
        state.reserve(&counts);
        let agents = state.kinds.iter().zip(&counts).filter(|(kind, _)| kind.agent);
        let agents = agents.map(|(_, count)| count).sum();
        self.store.roster.reserve::<BodyParts>(agents);
        self.brains.reserve_exact(agents);
        plans.sort_by_key(|plan| {
            (state.kinds[plan.kind.index()].agent, matches!(plan.at.0, Whither::Target(_)))
        });
        let (mut waiting, mut made): (Vec<_>, _) = (plans.iter().collect(), Vec::new());
        loop {
            let before = waiting.len();
            waiting.retain(|&plan| {
                for index in 0..plan.count {
                    match self.site_for(plan) {
                        Ok((site, link)) => made.push((self.create(plan, site, link), plan)),
                        Err(None) if index == 0 => return true,
                        Err(why) => {
                            report.error(plan.span, why.as_deref().unwrap_or(NOWHERE));
                            break;
                        }
                    }
                }
                false
            });
            if waiting.len() == before {
                break;
            }
        }
        for plan in waiting.iter().filter(|_| is_whole) {
            report.error(plan.span, NOWHERE);
        }
        let router = &mut Router::default();
        made.iter().for_each(|&(id, plan)| self.make_links(id, plan, router));
        made.iter().for_each(|&(id, plan)| self.introduce(id, plan));
        plans
            .iter()
            .filter_map(|plan| plan.routine)
            .for_each(|tree| self.minds.library.sweep(tree));
    }

    pub(crate) fn spawn_one(&mut self, mut def: Def) -> Result<Id, Error> {
        let plan = Error::unless(|report| {
            SPAWN.check(&mut def, report).then(|| self.plan(def, report))?
        })?;
        let name = plan.name.as_deref();
        let taken = name.filter(|name| self.store.state.find(name).is_some());
        let placed = match (plan.count, taken) {
            (_, Some(name)) => Err(format!("the name `{name}` is taken")),
            (1, _) if self.store.population() >= Store::MOST_THINGS => {
                Err("the world is full".into())
            }
            (1, _) => name
                .map_or(Ok(()), check_name)
                .and_then(|()| self.site_for(&plan).map_err(|why| why.unwrap_or(NOWHERE.into()))),
            _ => Err("a command spawns one thing; `count` is for a world's start".into()),
        };
        let spawned = placed.map(|(site, link)| {
            let id = self.create(&plan, site, link);
            self.make_links(id, &plan, &mut Router::default());
            self.store.state.post(id, site.place.map, EventKind::Spawned, || What::Spawned);
            self.welcome(id);
            self.introduce(id, &plan);
            id
        });
        plan.routine.into_iter().for_each(|tree| self.minds.library.sweep(tree));
        spawned.map_err(Error::invalid)
    }

    /// Adds a thing just as its kind has it, at a site that has been checked.
    #[cfg(any(feature = "economy", feature = "society"))]
    pub(crate) fn spawn_kind(&mut self, kind: KindId, site: Site) -> Id {
        let bag = self.store.state.kinds[kind.index()].bag.iter();
        let plan = Plan {
            def: Def::table(),
            kind,
            count: 1,
            name: None,
            at: (Whither::Site(site), None),
            span: Span::default(),
            facing: None,
            amounts: bag.map(|&(item, n)| (Slot::Keyed(Kind::BAG, Key::Item(item)), n)).collect(),
            routine: self.minds.library.routine(kind),
            handle: 0,
            own: self.kinds[kind.index()].clone(),
        };
        let id = self.create(&plan, site, None);
        self.make_links(id, &plan, &mut Router::default());
        self.store.state.post(id, site.place.map, EventKind::Spawned, || What::Spawned);
        self.welcome(id);
        self.introduce(id, &plan);
        id
    }

    fn introduce(&mut self, id: Id, plan: &Plan) {
        if let Ok(row) = self.row(id) {
            self.cast(|cast| {
                cast.system.welcome(cast.bodies, &mut cast.minds[row], row);
                for Entry { key, def, .. } in plan.def.entries_of("goals") {
                    // The plan has checked them.
                    _ = cast.set_goal(id, key, def.amount());
                }
            });
        }
        SYSTEMS.iter().for_each(|system| system.welcome(self, id, &plan.def));
    }

    fn plan(&mut self, mut table: Def, report: &mut Report) -> Option<Plan> {
        SYSTEMS.iter().for_each(|system| system.amend_spawn(self, &mut table, report));
        let def = &table;
        let (state, geography) = (&self.store.state, &self.motion.geography);
        let own_kinds =
            || (0..).map(KindId).zip(&state.kinds).filter(|(_, kind)| !kind.is_built_in());
        let (id, kind) = report.read(def.get("kind")?, |name| {
            let id = state.words.classes.find(name).map(KindId);
            let kind =
                id.and_then(|id| state.kinds.get(id.index())).filter(|kind| !kind.is_built_in());
            let known = own_kinds().map(|(_, kind)| &*kind.name);
            id.zip(kind).ok_or_else(|| Mistake::unknown("kind", name, known, 0..name.len()))
        })?;
        if kind.carrier {
            report.error(
                def.get("kind")?.span,
                format!("a `{}` is a carrier; only a rule's `send` makes one", kind.name),
            );
            return None;
        }
        let for_characters = [
            "behaviour",
            "goals",
            "facing",
            "speed",
            "profile",
            "solid",
            "moved_by",
            "arrive_within",
        ];
        for entry in
            def.entries().iter().filter(|e| !kind.agent && for_characters.contains(&&*e.key))
        {
            let help = "a kind with a `speed` or a `behaviour` is a character".to_owned();
            report
                .error(
                    entry.span,
                    format!("a `{}` is a unit, and has no `{}`", kind.name, entry.key),
                )
                .advise(help);
        }
        let own = self.kinds[id.index()].clone().with(def, kind, geography, state, report);
        let bag = kind.bag.iter().copied().chain(kind.read_bag(def, &state.words.items, report));
        let mut amounts: Vec<_> =
            bag.map(|(item, n)| (Slot::Keyed(Kind::BAG, Key::Item(item)), n)).collect();
        for Entry { key, span, def } in def.entries_of("bins") {
            let Some(slot) = state.words.bins.find(key).and_then(|bin| kind.bin_slot(bin)) else {
                let known = kind.bins.iter().map(|bin| &**state.words.bins.get(bin.name));
                report.unknown(*span, &format!("bin of a {}", kind.name), key, known);
                continue;
            };
            let bin = &kind.bins[slot];
            amounts
                .extend(bin.read_amount(def, report).map(|amount| (Slot::Bin(bin.name), amount)));
        }
        let count = def.get("count").and_then(Def::integer).unwrap_or(1);
        if let Some(name) = def.get("name").filter(|_| count > 1) {
            report.error(name.span, "several things cannot share one name");
            return None;
        }
        let facing = def.get("facing").and_then(|def| {
            report.read(def, |word| {
                let known = ["north", "east", "south", "west"];
                facing_named(word)
                    .ok_or_else(|| Mistake::unknown("facing", word, known, 0..word.len()))
            })
        });
        let at = report.read(def.get("at")?, |text| own.read_at(text, geography, state))?;
        let library = &mut self.minds.library;
        library.check_spawn(def, geography, state, report);
        let routine = def.get("behaviour").filter(|_| kind.agent);
        let routine = routine.and_then(|def| library.compile(def, geography, state, report));
        Some(Plan {
            kind: id,
            count,
            name: def.get("name").and_then(Def::text).map(String::from),
            at,
            span: def.get("at")?.span,
            facing,
            amounts,
            routine: routine.or(library.routine(id)),
            handle: def.get("handle").and_then(Def::integer).unwrap_or(0),
            own,
            def: table,
        })
    }

    /// Where the next thing of a plan goes, and the thing that it was put at. The error is `None`
    /// if that thing does not exist, at least not yet.
    fn site_for(&self, plan: &Plan) -> Result<(Site, Option<Id>), Option<String>> {
        self.survey(|survey| {
            let dice = &survey.state.command_dice(Purpose::Spawn);
            let thing = plan.at.0.thing(None, survey, dice);
            let site = match (&plan.at.0, thing) {
                (Whither::Site(site), _) => Some(*site),
                (_, thing) => thing.and_then(|thing| survey.scene(None, dice).site(thing)),
            };
            let site =
                site.filter(|site| survey.geography.map(site.place.map).is_some()).ok_or(None)?;
            let kind = &survey.state.kinds[plan.kind.index()];
            let found = match (kind.agent, thing) {
                (false, None) => {
                    survey.geography.check_footprint(self.with_footprint(plan.kind, site))
                }
                _ => {
                    /// After so many draws there is taken to be no room but in a doorway.
                    const TRIES: usize = 16;
                    let draw = || survey.spawn_place(plan.own.body, site, thing.is_none(), dice);
                    let suits = |at| kind.agent || survey.geography.doors_at(at).is_empty();
                    let mut draws = std::iter::repeat_with(draw).take(TRIES);
                    let found = draws.find(|it| it.as_ref().map_or(true, |&at| suits(at)));
                    found.unwrap_or_else(draw).map(Site::from)
                }
            };
            Ok((found.map_err(Some)?, thing))
        })
    }

    fn create(&mut self, plan: &Plan, site: Site, put_at: Option<Id>) -> Id {
        let kind = &self.store.state.kinds[plan.kind.index()];
        let id = if kind.agent {
            let id = self.store.add_agent(plan.kind, new_body());
            let row = self.store.seat_character::<BodyParts>();
            self.brains.push(Mind::new(self.tick()));
            self.act(|bodies, minds, system| {
                bodies.arrive_in_world(row, plan.own.body, site.place);
                plan.facing.into_iter().for_each(|facing| bodies.face(row, facing));
                if plan.routine.is_some() {
                    minds[row].set_routine(plan.routine, &mut system.library);
                    bodies.state.stirred.push(id);
                }
            });
            id
        } else {
            if kind.blocks {
                self.motion.geography.set_blocked(site.place.map, site.area, true);
            }
            self.store.add_unit(plan.kind, Some(site))
        };
        let state = &mut self.store.state;
        state.next_serial();
        state.set_handle(id, plan.handle);
        if let Some(name) = plan.name.as_ref().filter(|name| state.find(name).is_none()) {
            state.christen(id, name);
        }
        for &(slot, amount) in &plan.amounts {
            if state.bin_def(id, slot).is_some_and(|bin| !bin.is_reckoned) {
                state.set_amount(id, slot, amount);
            }
        }
        if let Some(link) = plan.at.1 {
            state.set_link(id, link, put_at);
        }
        id
    }

    fn make_links(&mut self, id: Id, plan: &Plan, router: &mut Router) {
        let dice = &self.store.state.dice(id, Purpose::Link);
        for (&link, whither) in &plan.own.links {
            let to = match whither {
                Some(Whither::Site(site)) => Some(self.spot(*site)),
                _ if plan.at.1 == Some(link) => continue,
                Some(Whither::Target(Target::Nearest(choice))) => self.survey(|survey| {
                    let among = choice.candidates(survey.scene(Some(id), dice));
                    survey.nearest(id, among, router).map(|(thing, _)| thing)
                }),
                Some(whither) => self.survey(|survey| whither.thing(Some(id), survey, dice)),
                None => None,
            };
            self.store.state.set_link(id, link, to);
        }
    }

    fn spot(&mut self, site: Site) -> Id {
        let known = self.spots.get(&(site.place, site.area)).copied();
        known.filter(|&id| self.store.state.site(id) == Some(site)).unwrap_or_else(|| {
            let id = self.store.add_unit(KindId::HOTSPOT, Some(site));
            self.spots.insert((site.place, site.area), id);
            id
        })
    }

    /// The nameless hotspots of a store.
    pub(crate) fn spots_of(state: &State) -> Spots {
        let nameless =
            state.of_kind(KindId::HOTSPOT).iter().filter(|&&id| state.name(id).is_none());
        nameless
            .filter_map(|&id| state.site(id).map(|site| ((site.place, site.area), id)))
            .collect()
    }

    /// Removes a living thing of any kind, after every action that it is in has exited.
    pub(crate) fn remove(&mut self, id: Id) {
        self.remove_only(id);
        self.settle();
        self.hand_on_news();
    }

    /// The same, but what its last rules call for is left to be settled.
    pub(crate) fn remove_only(&mut self, id: Id) {
        self.take_leave(id);
        let place = self.survey(|survey| survey.place_of(id));
        if let Some(row) = self.store.state.row(id) {
            self.act(|bodies, minds, system| {
                if let Some(mind) = minds.get_mut(row) {
                    system.dismiss(bodies, mind, row);
                }
            });
        }
        SYSTEMS.iter().for_each(|system| system.take_leave(self, id));
        if let Some(row) = self.store.state.row(id) {
            self.act(|bodies, _, _| bodies.leave_world(row));
        }
        self.set_footprint(id, false);
        let state = &mut self.store.state;
        if let Some((place, handle)) = place.zip(state.handle(id)) {
            state.post(id, place.map, EventKind::Despawned, || What::despawned(handle));
        }
        match state.row(id).filter(|&row| row < self.brains.len()) {
            Some(row) => {
                self.brains.swap_remove(row);
                self.store.remove_character::<BodyParts>(id);
            }
            None => self.store.remove(id),
        }
    }
}

const NOWHERE: &str = "there is nothing to put it at";

impl KindPlan {
    fn read_at(
        &self,
        text: &str,
        geography: &Geography,
        state: &State,
    ) -> Result<(Whither, Option<u32>), Mistake> {
        let refuse = |why: &str| Err(Mistake::new(why, 0..text.len()));
        let own_link = text.split_once('.').filter(|(whose, _)| fold(whose) == "self");
        let (whither, link) = match own_link {
            Some((_, name)) => {
                let link =
                    state.words.links.resolve("link", name, text.len() - name.len()..text.len())?;
                let Some(Some(whither)) = self.links.get(&link) else {
                    return refuse("this link leads nowhere; set it under `links`");
                };
                (whither.clone(), Some(link))
            }
            None => (Whither::parse(text, geography, state)?, None),
        };
        match whither {
            Whither::Target(Target::Nearest(_)) => {
                refuse("nothing is nearest to what is nowhere yet")
            }
            _ => Ok((whither, link)),
        }
    }
}
