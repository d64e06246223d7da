//! What a kind notices and how often, what is in sight, and hearing.

use std::sync::Arc;

use townsfolk_lang::{Amount, Def, Field, Mistake, Report, Shape, fold};
use townsfolk_motion::{Bodies, Choice, Target, distance};
use townsfolk_nav::Place;
use townsfolk_store::{
    Assumptions, Believer, Channel, Fact, Id, Kind, KindId, Purpose, Source, State, Timer,
};

use crate::{Cast, Mind, Minds, compile::Compiler, minds::Desk, outlook::Outlook, reactions::Cue};

/// A kind's `beliefs`.
pub(crate) const BELIEFS: Shape = Shape::Either(&[
    Shape::Bool,
    Shape::Record(&[&[
        Field::optional(
            "notices",
            Shape::Several(&Shape::Text),
            "The kinds and tags that are a matter of belief. Default characters, doors and whatever has offers.",
        ),
        Field::optional(
            "bins",
            Shape::Several(&Shape::Text),
            "Their bins that are, besides `open` and those that offers read or take from.",
        ),
        Field::optional(
            "knows",
            Shape::Several(&Shape::Text),
            "What it knows from the start: a name, a link, `nearest KIND`, `random KIND` or a whole kind.",
        ),
        Field::optional(
            "memory",
            Shape::Integer(2, 1024),
            "The most beliefs that it has. Default 32.",
        ),
        Field::optional("fade", Shape::Text, "How long a belief lasts. Default \"48h\"."),
        Field::optional("every", Shape::Text, "How often it looks about. Default \"1s\"."),
        Field::optional(
            "gossips",
            Shape::Either(&[Shape::Bool, Shape::Text]),
            "How often it passes a belief on to someone beside it, or false. Default \"10s\".",
        ),
        Field::optional("garbles", Shape::Number, "The chance that it gets that wrong. Default 0."),
    ]]),
]);

/// How the characters of a kind look about.
#[derive(Debug)]
pub(crate) struct Watchfulness {
    /// In ticks.
    every: u64,
    /// In beats.
    gossips: Option<u64>,
    pub garbles: Amount,
    pub notices_characters: bool,
    knows: Vec<Result<Target, Choice>>,
}

/// Something that reaches other minds, once those that are running have run.
#[derive(Debug)]
pub(crate) struct Stimulus {
    pub name: Arc<str>,
    pub from: Option<Id>,
    pub reach: Reach,
}

#[derive(Debug)]
pub(crate) enum Reach {
    One(Id),
    /// A noise, with its range in cells.
    Around(Place, f64),
}

impl Compiler<'_> {
    /// Reads a kind's `beliefs`. One that `reacts` to what it sees looks about without them too.
    pub fn senses(
        &self,
        def: Option<&Def>,
        reacts: bool,
        report: &mut Report,
    ) -> (Option<Watchfulness>, Option<Believer>) {
        let (state, none) = (self.state, Def::table());
        let believes = def.is_some_and(|def| def.bool() != Some(false));
        let def = def.unwrap_or(&none);
        let mut ticks = |key, default: &str| {
            let written =
                def.get(key).and_then(|def| report.read(def, |text| state.clock.parse_ticks(text)));
            written.or(state.clock.parse_ticks(default).ok()).unwrap_or(1).max(1)
        };
        let (every, fade, gossip) =
            (ticks("every", "1s"), ticks("fade", "48h"), ticks("gossips", "10s"));
        let room = def.get("memory").and_then(Def::integer).unwrap_or(32);
        let believer =
            believes.then(|| Believer { room, fade, noticed: self.noticed(def, report) });
        let known = |text: &str| match state.words.things.find(text).is_none()
            && state.words.classes.find(text).is_some()
        {
            true => Choice::parse(text, &state.words).map(Err),
            false => self.target(text.trim_end()).map(Ok),
        };
        let is_noticed = |(id, kind): (KindId, &Kind)| {
            kind.agent && believer.as_ref().is_some_and(|it| it.bins_of(id).is_some())
        };
        let watchfulness = Watchfulness {
            every,
            gossips: (believes && def.get("gossips").and_then(Def::bool) != Some(false))
                .then_some(gossip.div_ceil(every)),
            garbles: def.get("garbles").and_then(Def::amount).unwrap_or_default(),
            notices_characters: (0..).map(KindId).zip(&state.kinds).any(is_noticed),
            knows: def.items_of("knows").iter().filter_map(|def| report.read(def, known)).collect(),
        };
        ((believes || reacts).then_some(watchfulness), believer)
    }

    fn noticed(&self, def: &Def, report: &mut Report) -> Vec<Option<Assumptions>> {
        let (state, words) = (self.state, &self.state.words);
        let class = |name: &str| match words.classes.find(name) {
            None if fold(name) == "door" => Ok(KindId::DOOR.0),
            _ => words.classes.resolve("kind or tag", name, 0..name.len()),
        };
        let classes: Vec<_> =
            def.items_of("notices").iter().filter_map(|def| report.read(def, class)).collect();
        let bin =
            |name: &str| -> Result<u32, Mistake> { words.bins.resolve("bin", name, 0..name.len()) };
        let extra: Vec<_> =
            def.items_of("bins").iter().filter_map(|def| report.read(def, bin)).collect();
        let of_kind = |(id, kind): (KindId, &Kind)| {
            let offers =
                self.library.offers.range((id, 0)..=(id, u32::MAX)).map(|(_, action)| action);
            let is_noticed = match def.get("notices") {
                Some(_) => classes.iter().any(|&class| kind.classes.contains(class as usize)),
                None => kind.agent || id == KindId::DOOR || offers.clone().next().is_some(),
            };
            let stock: Vec<_> = offers.flat_map(|action| &action.stock).collect();
            let bins = kind.bins.iter().filter_map(|bin| {
                let is_stock =
                    |taken: bool| stock.iter().any(|it| it.0 == bin.name && (it.1 || !taken));
                // With nothing to go by, a character expects a shop to have what it sells.
                let assumed =
                    if is_stock(true) { bin.start.max(bin.max.min(100.into())) } else { bin.start };
                (bin.name == Kind::OPEN || extra.contains(&bin.name) || is_stock(false))
                    .then_some((bin.name, assumed))
            });
            (is_noticed && !kind.carrier).then(|| bins.collect())
        };
        (0..).map(KindId).zip(&state.kinds).map(of_kind).collect()
    }
}

impl Watchfulness {
    /// Where in its beat a character is. They differ, so that a crowd does not look up at once.
    fn phase(&self, id: Id, tick: u64) -> u64 {
        tick + id.stagger(24)
    }

    pub fn is_due(&self, id: Id, tick: u64) -> bool {
        self.phase(id, tick).is_multiple_of(self.every)
    }

    /// Whether the beat of this tick is one on which it gossips.
    pub fn gossips_at(&self, id: Id, tick: u64) -> bool {
        self.gossips.is_some_and(|beats| (self.phase(id, tick) / self.every).is_multiple_of(beats))
    }

    pub fn set_timer(&self, id: Id, state: &mut State) {
        let next = state.tick + self.every - self.phase(id, state.tick) % self.every;
        state.wheel.set(next, Timer::new(id, Channel::Sense));
    }

    /// Gives a new character what its kind knows from the start.
    pub fn brief(&self, id: Id, bodies: &mut Bodies<'_>, desk: &mut Desk) {
        let (survey, dice) = (bodies.survey(), bodies.state.dice(id, Purpose::Sense));
        let (scene, room) =
            (survey.scene(Some(id), &dice), survey.state.believer(id).map_or(0, |it| it.room));
        let mut things: Vec<Id> = Vec::new();
        for known in &self.knows {
            match known {
                Ok(Target::Thing(code)) => things.extend(scene.thing(code)),
                Ok(Target::Random(choice)) => things.extend(choice.random(scene)),
                Ok(Target::Nearest(choice)) => {
                    things.extend(
                        survey
                            .nearest(id, choice.candidates(scene), &mut desk.router)
                            .map(|it| it.0),
                    );
                }
                Ok(_) => {}
                Err(all) => things.extend(all.candidates(scene).take(room)),
            }
        }
        for thing in things {
            if let Some(place) = bodies.survey().place_of(thing) {
                bodies.state.observe(id, thing, place, Source::Given);
            }
        }
    }
}

/// Fills `out` with the things of a choice that a character can see, nearest first.
pub(crate) fn in_sight(
    outlook: &Outlook<'_>,
    index: Option<usize>,
    choice: &Choice,
    out: &mut Vec<(Id, Place)>,
) {
    let (survey, state) = (&outlook.survey, outlook.survey.state);
    let Some((row, kind)) = state.row(outlook.id).zip(state.kind(outlook.id)) else { return };
    let (here, is_wanted) =
        (survey.place(row), |kind: &Kind| kind.classes.contains(choice.class as usize));
    survey.neighbours(here, kind.senses.sight, out);
    out.retain(|&(other, _)| state.kind(other).is_some_and(is_wanted));
    let others = (0..)
        .map(KindId)
        .zip(&state.kinds)
        .filter(|(_, it)| is_wanted(it) && (!it.agent || it.carrier));
    let others = others.flat_map(|(kind, _)| state.of_kind(kind));
    out.extend(others.filter_map(|&thing| {
        Some((thing, survey.place_of(thing).filter(|at| at.map == here.map)?))
    }));
    let mut keep =
        |scene: townsfolk_store::Scene<'_>| out.retain(|&(thing, _)| choice.admits(scene, thing));
    match index {
        Some(index) => outlook.scene_at(index, &mut keep),
        None => outlook.scene(None, &mut keep),
    }
    let gap = |&(_, place): &(Id, Place)| distance(here.point, place.point);
    out.sort_unstable_by(|a, b| gap(a).total_cmp(&gap(b)).then(a.0.cmp(&b.0)));
}

impl Minds {
    /// Lets the signals and noises that are pending reach those that they can.
    pub(crate) fn deliver(&mut self, bodies: &mut Bodies<'_>, minds: &mut [Mind]) {
        let (library, Desk { stimuli, near, .. }) = (&self.library, &mut self.desk);
        for Stimulus { name, from, reach } in stimuli.drain(..) {
            near.clear();
            match reach {
                Reach::One(who) => {
                    near.extend(bodies.survey().place_of(who).map(|place| (who, place)))
                }
                Reach::Around(origin, cells) => {
                    let state = &*bodies.state;
                    let keenest =
                        state.kinds.iter().map(|kind| kind.senses.hearing).fold(0.0, f64::max);
                    bodies.take_census();
                    bodies.survey().neighbours(origin, cells * keenest, near);
                    near.retain(|&(who, place)| {
                        let hearing =
                            bodies.state.kind(who).map_or(0.0, |kind| kind.senses.hearing);
                        Some(who) != from
                            && hearing > 0.0
                            && distance(origin.point, place.point) <= cells * hearing
                    });
                    for (&(who, _), from) in near.iter().zip(from.into_iter().cycle()) {
                        let heard = townsfolk_store::Memory::seen(
                            from,
                            Fact::Place(origin),
                            bodies.state.tick,
                        );
                        bodies.state.learn(
                            who,
                            townsfolk_store::Memory {
                                source: Source::Heard,
                                strength: 70,
                                ..heard
                            },
                        );
                    }
                }
            }
            let name = fold(&name);
            for &(who, _) in &*near {
                let found = bodies
                    .state
                    .row(who)
                    .filter(|&row| row < minds.len())
                    .zip(bodies.state.kind_id(who));
                let Some((row, kind)) = found else { continue };
                for (index, reaction) in library.nature(kind).reactions.iter().enumerate() {
                    let is_noise = matches!(reach, Reach::Around(..));
                    if matches!(&reaction.cue, Cue::Event(on) if **on == *name || is_noise && &**on == "noise")
                        && minds[row].react((index, reaction), (row, from), library, bodies)
                    {
                        bodies.state.stirred.push(who);
                    }
                }
            }
        }
    }
}

impl Cast<'_, '_> {
    /// Sets off a character's reactions to an event.
    pub fn signal(&mut self, who: Id, name: &str, from: Option<Id>) {
        self.stimulate(Stimulus { name: name.into(), from, reach: Reach::One(who) });
    }

    /// Makes a noise that is heard so many cells away.
    pub fn make_noise(&mut self, name: &str, at: Place, cells: f64, from: Option<Id>) {
        self.stimulate(Stimulus { name: name.into(), from, reach: Reach::Around(at, cells) });
    }

    fn stimulate(&mut self, stimulus: Stimulus) {
        self.system.desk.stimuli.push(stimulus);
        self.system.deliver(self.bodies, self.minds);
    }
}
