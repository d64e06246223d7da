//! How beliefs pass between characters: gossip, answers and lies.

use townsfolk_lang::{
    Amount, Code, Key, Mistake, Slot, Vocabulary,
    syntax::{Assignment, ExprKind, parse_effects, parse_expr},
};
use townsfolk_motion::{Bodies, Survey};
use townsfolk_nav::{Place, Point};
use townsfolk_store::{
    Dice, EventKind, Fact, Id, Kind, KindId, Memory, Purpose, Scene, Source, State, What,
};

use crate::{
    Cast, Library,
    runner::{DONE, Flow, Runner},
    senses::in_sight,
    tree::{Act, Op},
};

/// Within so many cells, two characters have met.
pub(crate) const EARSHOT: f64 = 2.0;

/// Something said of a thing: `counter.bread = 0`, `Bram in inn`, or only its name for the truth.
#[derive(Debug)]
pub(crate) struct Claim {
    about: Code,
    says: Says,
}

#[derive(Debug)]
enum Says {
    Bin(u32, Code),
    In(Code),
}

impl Claim {
    /// Reads a claim.
    pub fn parse(text: &str, words: &Vocabulary) -> Result<Self, Mistake> {
        let refusal = || {
            Mistake::new("this is not something that can be told", 0..text.len())
                .help("write it like `counter.bread = 0` or `Bram in inn`")
        };
        if let Ok(ExprKind::In(who, area)) = parse_expr(text).map(|expr| expr.kind) {
            words.condition(text)?;
            let says = Says::In(words.thing(&area.print(None))?);
            return Ok(Self { about: words.thing(&who.print(None))?, says });
        }
        let effects = parse_effects(text).map_err(|_| refusal())?;
        words.effects(text)?;
        match &effects[..] {
            [effect] if effect.assignment == Assignment::Set => {
                let ExprKind::Field(holder, word) = &effect.subject.kind else {
                    return Err(refusal());
                };
                let bin = words.bins.resolve("bin", &word.text, word.at.clone())?;
                let says = Says::Bin(bin, words.number(&effect.value.print(None))?);
                Ok(Self { about: words.thing(&holder.print(None))?, says })
            }
            _ => Err(refusal()),
        }
    }

    /// The thing and what is said of it, unless a part of that is missing. A whole map stands for
    /// the point inside its door.
    pub fn resolve(&self, scene: Scene<'_>, survey: &Survey<'_>) -> Option<(Id, Fact)> {
        let about = scene.thing(&self.about)?;
        let fact = match &self.says {
            Says::Bin(bin, amount) => Fact::Bin(*bin, amount.number(&scene)?),
            Says::In(area) => {
                Fact::Place(survey.standing_at(scene.state.row(about)?, scene.thing(area)?)?)
            }
        };
        Some((about, fact))
    }
}

/// Whether a character would take another's word.
fn trusts(state: &State, listener: Id, teller: Id) -> bool {
    let liking = state.amount(listener, Slot::Keyed(Kind::LIKING, Key::Thing(teller.who())));
    listener != teller && state.believer(listener).is_some() && liking >= Some(Amount::ZERO)
}

/// Whether a character would pass the time of day with another.
pub(crate) fn confides(state: &State, teller: Id, listener: Id) -> bool {
    trusts(state, listener, teller) && trusts(state, teller, listener)
}

/// Passes a belief on, a fifth less sure. Returns whether it was news, and was believed.
pub(crate) fn tell(
    bodies: &mut Bodies<'_>,
    teller: Option<Id>,
    listener: Id,
    memory: Memory,
) -> bool {
    let strength = (u32::from(memory.strength) * 4 / 5).max(1) as u8;
    let old = bodies.state.recall(listener, memory.about, memory.fact.bin()).map(|old| old.fact);
    let is_taken = teller.is_none_or(|teller| trusts(bodies.state, listener, teller))
        && bodies
            .state
            .learn(listener, Memory { source: Source::Told, teller, strength, ..memory });
    let is_news = is_taken && old != Some(memory.fact);
    if let Some(row) = teller.and_then(|teller| bodies.state.row(teller)).filter(|_| is_news) {
        bodies.post(row, EventKind::Told, || What::told(listener, memory.about));
    }
    is_news
}

/// Has one character tell another so many pieces of news, starting anywhere in its memory.
pub(crate) fn gossip(
    bodies: &mut Bodies<'_>,
    library: &Library,
    pair: [Id; 2],
    most: usize,
    dice: &Dice,
) {
    share(bodies, library, pair, most, dice, |_| true);
}

fn share(
    bodies: &mut Bodies<'_>,
    library: &Library,
    [teller, listener]: [Id; 2],
    mut most: usize,
    dice: &Dice,
    is_wanted: impl Fn(KindId) -> bool,
) {
    let habits =
        bodies.state.kind_id(teller).and_then(|kind| library.nature(kind).watchfulness.as_ref());
    let garbles = habits.map_or(0, |habits| habits.garbles.millionths());
    let count = bodies.state.memories(teller).len();
    let first = dice.below(count as u64) as usize;
    for at in (first..count).chain(0..first) {
        let mut memory = bodies.state.memories(teller)[at];
        let known = bodies.state.recall(listener, memory.about, memory.fact.bin());
        let is_news =
            known.is_none_or(|known| known.tick < memory.tick && known.fact != memory.fact);
        if most == 0 {
            return;
        } else if memory.strength > 0
            && is_news
            && bodies.state.kind_id(memory.about).is_some_and(&is_wanted)
        {
            if (dice.below(1_000_000) as i64) < garbles {
                memory.fact = garble(bodies, memory, dice);
            }
            most -= usize::from(tell(bodies, Some(teller), listener, memory));
        }
    }
}

/// A door flips, an amount grows or shrinks, and a place slips by a few cells.
fn garble(bodies: &Bodies<'_>, memory: Memory, dice: &Dice) -> Fact {
    match memory.fact {
        Fact::Bin(bin, amount) => {
            let Some(def) = bodies.state.bin_def(memory.about, Slot::Bin(bin)) else {
                return memory.fact;
            };
            let doubled = amount.checked_add(amount.max(Amount::ONE)).unwrap_or(amount);
            let grows = amount == def.min || amount < def.max && dice.below(2) == 0;
            let halved = Amount::from_whole(amount.floor() / 2).unwrap_or_default();
            Fact::Bin(bin, if grows { doubled } else { halved }.clamp(def.min, def.max))
        }
        Fact::Place(Place { map, point }) => {
            let slip = |at: i32| at.saturating_add(dice.between(-4, 4) * Point::PER_CELL);
            let place = Place::new(map, Point::new(slip(point.x), slip(point.y)));
            let is_likely = bodies.geography.map(map).is_some()
                && bodies.geography.line_of_sight(Place::new(map, point), place);
            if is_likely { Fact::Place(place) } else { memory.fact }
        }
    }
}

impl Runner<'_, '_> {
    /// Asks, gossips with or tells `target`, who is beside it.
    pub fn converse(&mut self, act: &Act) -> Flow {
        /// What each passes on in one round of gossip.
        const MOST_NEWS: usize = 3;
        let (id, library) = (self.id, self.library);
        let Some(other) = self.target() else { return self.missing() };
        match act {
            Act::Tell(claim) => {
                let survey = self.bodies.survey();
                let Some((about, fact)) = self.scene(|scene| claim.resolve(scene, &survey)) else {
                    return self.missing();
                };
                tell(self.bodies, Some(id), other, Memory::seen(about, fact, self.now()));
            }
            Act::Gossip if confides(self.bodies.state, id, other) => {
                for pair in [[id, other], [other, id]] {
                    gossip(self.bodies, library, pair, MOST_NEWS, &self.dice);
                }
            }
            Act::Ask => self.ask(other),
            _ => {}
        }
        DONE
    }

    /// Someone in sight who would answer.
    pub fn informant(&mut self) -> Option<Id> {
        let class = self.bodies.state.words.classes.find(Kind::CHARACTER)?;
        let anyone =
            townsfolk_motion::Choice { visible: true, ..townsfolk_motion::Choice::any(class) };
        let mut near = std::mem::take(&mut self.desk.near);
        self.bodies.take_census();
        in_sight(&self.outlook(), None, &anyone, &mut near);
        near.retain(|&(other, _)| confides(self.bodies.state, other, self.id));
        let found = near.get(self.dice.below(near.len() as u64) as usize).map(|found| found.0);
        self.desk.near = near;
        found
    }

    /// Learns what another knows: of doors and of what the plan around it lacks, or else of units.
    fn ask(&mut self, other: Id) {
        const MOST_ANSWERS: usize = 6;
        let (library, state) = (self.library, &*self.bodies.state);
        let aspiration = self.mind.frames.iter().rev().find_map(|&frame| match library.op(frame) {
            Some(Op::Achieve(aspiration)) => {
                aspiration.domain(state.kind_id(self.id)?, library, state).ok()
            }
            _ => None,
        });
        let is_wanted = |(id, kind): (KindId, &Kind)| match aspiration {
            Some(lifted) => {
                id == KindId::DOOR
                    || lifted
                        .venues
                        .iter()
                        .any(|at| at.venue.path().is_none() && at.venue.admits(id, kind))
            }
            None => !kind.agent,
        };
        let wanted: Vec<_> = (0..).map(KindId).zip(&state.kinds).map(is_wanted).collect();
        if confides(state, other, self.id) {
            share(self.bodies, library, [other, self.id], MOST_ANSWERS, &self.dice, |kind| {
                wanted[kind.index()]
            });
        }
    }
}

impl Cast<'_, '_> {
    /// Tells a character a claim, in which it is `target` and the teller `self`.
    pub fn tell(&mut self, listener: Id, claim: &str, teller: Option<Id>) -> Result<(), Mistake> {
        let parsed = Claim::parse(claim, &self.bodies.state.words)?;
        let (survey, dice) = (self.bodies.survey(), self.bodies.state.command_dice(Purpose::Host));
        let said = parsed.resolve(survey.scene(teller, &dice).about(Some(listener)), &survey);
        let (about, fact) = said.ok_or_else(|| {
            Mistake::new("this speaks of something that is not there", 0..claim.len())
        })?;
        let is_matter =
            |bins: &[(u32, Amount)]| fact.bin().is_none_or(|bin| bins.iter().any(|it| it.0 == bin));
        if !survey.state.noticed(listener, about).is_some_and(is_matter) {
            let message =
                format!("this is no matter of belief to {}", survey.state.label(listener));
            return Err(Mistake::new(message, 0..claim.len())
                .help("see `notices` and `bins` under its kind's `beliefs`"));
        }
        tell(self.bodies, teller, listener, Memory::seen(about, fact, self.bodies.state.tick));
        Ok(())
    }
}
