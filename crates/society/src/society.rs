use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::Arc,
};

use townsfolk_lang::{Amount, Entry, Mistake, Report};
use townsfolk_mind::{Cast, News};
use townsfolk_motion::Geography;
use townsfolk_nav::MapId;
use townsfolk_store::{
    Channel, Dice, EventKind, Failure, FailureKind, Id, KindId, Purpose, Site, SocietyEvent, State,
    Timer, What,
};

use crate::{
    bags::Goods,
    board::{Board, Worker},
    content::{Content, Role},
    encounter::{Encounter, School},
    format::Sections,
    jobs::Jobs,
    learning::Weights,
    reader::Watched,
    skirmish::Skirmish,
    task::LABOUR,
    tribe::Tribe,
    verbs::VERBS,
};

/// The state of a world's bags, jobs, tribes and fights.
#[derive(Clone, Default)]
pub struct Society {
    pub(crate) content: Arc<Content>,
    /// How many of an item the player has put in each of a character's bags.
    pub(crate) pins: BTreeMap<(Id, u32), [Amount; 3]>,
    pub(crate) jobs: Jobs,
    pub(crate) by_target: BTreeSet<(Id, u64)>,
    /// Each tribe's board, and under `None` that of everyone else.
    pub(crate) boards: BTreeMap<Option<Id>, Board>,
    /// By a character's index.
    pub(crate) workers: Vec<Option<Worker>>,
    pub(crate) tribes: BTreeMap<Id, Tribe>,
    pub(crate) weights: BTreeMap<School, Weights>,
    pub(crate) encounters: BTreeMap<Id, Encounter>,
    pub(crate) skirmishes: BTreeMap<u64, Skirmish>,
    // The rest is empty between steps and commands.
    pub(crate) deeds: VecDeque<Deed>,
    /// The boards on which a job may have become possible.
    pub(crate) unsettled: BTreeSet<Option<Id>>,
    /// Those who have finished a job, and whose order is about to end.
    pub(crate) relieved: Vec<Id>,
    pub(crate) scratch: Scratch,
}

/// Working memory, on which no answer depends. A clone starts empty.
#[derive(Default)]
pub(crate) struct Scratch {
    pub search: townsfolk_nav::Search,
    pub planner: townsfolk_plan::Planner,
    pub sites: crate::sites::Sites,
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// What the society asks of the world.
#[derive(Clone, Debug, PartialEq)]
pub enum Deed {
    /// To spawn a thing, and tell [`Society::made`].
    Create(KindId, Site, Making),
    /// To despawn a thing, if it still exists.
    Destroy(Id),
    /// To lay a tile over an area.
    Lay(Site, Arc<str>),
}

/// What a new thing is to have.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Making {
    pub(crate) tribe: Option<Id>,
    pub(crate) goods: Goods,
    pub(crate) money: Amount,
    /// Who dropped a pile, or those who found a tribe.
    pub(crate) makers: Vec<Id>,
}

/// What one of the society's timers is for. The numbers are in saves, and never change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bell {
    /// Who belongs to a tribe may have changed.
    Roster = 0,
    /// A way may have opened.
    Ways = 1,
    /// A character's bags are to be repacked.
    Bags = 2,
    /// The timed work of a crew's first hand is over.
    Labour = 3,
    /// A thing may have become, or ceased to be, in need of a job.
    Post = 4,
    /// A tribe takes stock.
    Tribe = 5,
    /// A board looks at its workers again.
    Board = 6,
    /// A side's turn is due.
    Skirmish = 7,
}

impl Bell {
    /// In the order in which they are answered.
    const ALL: [Self; 8] = {
        use Bell::*;
        [Roster, Ways, Bags, Labour, Post, Tribe, Board, Skirmish]
    };
    const INDEX_BITS: u32 = 26;

    pub fn of(timer: Timer) -> Option<Self> {
        let bell = Self::ALL.get(timer.index() >> Self::INDEX_BITS);
        bell.copied().filter(|_| timer.channel() == Channel::Society)
    }

    pub fn timer(self, thing: Option<Id>) -> Timer {
        let index = thing.map_or(0, |id| id.index() as u32 + 1);
        Timer::numbered((self as u32) << Self::INDEX_BITS | index, Channel::Society)
    }
}

pub(crate) fn refusal(reason: impl Into<Arc<str>>) -> Failure {
    Failure::new(FailureKind::Refused, reason)
}

/// A random stream that no other draw shares.
pub(crate) fn fresh_dice(state: &mut State) -> Dice {
    state.next_serial();
    Dice::new(state.seed, state.peek_serial() | 1 << 63, state.tick, Purpose::Society)
}

/// Tells the host what happened to a thing.
pub(crate) fn tell(cast: &mut Cast<'_, '_>, who: Id, event: impl FnOnce() -> SocietyEvent) {
    let map = cast.bodies.survey().place_of(who).map_or(MapId::from_index(0), |place| place.map);
    cast.bodies.state.post(who, map, EventKind::Society, || What::Society(event()));
}

/// Rings a timer when a condition may have become true or false, and returns whether it holds.
pub(crate) fn watch_turning(
    cast: &mut Cast<'_, '_>,
    timer: Timer,
    condition: &Watched,
    actor: Option<Id>,
    target: Option<Id>,
) -> bool {
    /// Forecasts end at multiples of this, so that the timers of one watch fall together.
    const HORIZON: u64 = 1 << 22;
    let survey = cast.bodies.survey();
    let (now, dice) = (survey.state.tick, survey.state.command_dice(Purpose::Society));
    let scene = survey.scene(actor, &dice).about(target);
    let (holds, horizon) = (condition.holds.holds(&scene), HORIZON - now % HORIZON);
    let opposite = if holds { &condition.fails } else { &condition.holds };
    let due = now + opposite.next_chance(&scene, horizon).unwrap_or(horizon);
    for (thing, aspect) in scene.dependencies(&condition.holds) {
        cast.bodies.state.watch(timer, thing, aspect);
    }
    cast.bodies.state.wheel.set(due, timer);
    holds
}

impl Society {
    /// Reads its sections. `kinds` are flattened, and in the order of their ids.
    pub fn read(
        sections: &Sections,
        kinds: &[Entry],
        geography: &Geography,
        state: &mut State,
        report: &mut Report,
    ) -> Self {
        let content = Content::read(sections, kinds, geography, state, report).into();
        Self { content, ..Self::default() }
    }

    #[inline]
    pub(crate) fn role(&self, state: &State, id: Id) -> Option<&Role> {
        self.content.roles.get(state.kind_id(id)?.index())
    }

    /// The number of a job of the world file.
    pub fn job_named(&self, name: &str) -> Result<usize, Mistake> {
        self.content.job_names.resolve("job", name, 0..0).map(|index| index as usize)
    }

    /// The number of a technique.
    pub fn technique_named(&self, name: &str) -> Result<usize, Mistake> {
        self.content.technique_names.resolve("technique", name, 0..0).map(|index| index as usize)
    }

    /// The kind of unit that stands for a job at a bare place.
    pub fn worksite(&self) -> Option<KindId> {
        self.content.worksite
    }

    /// Whether a thing's coming or going can matter to it.
    pub fn minds(&self, state: &State, id: Id) -> bool {
        let has_part = |role: &Role| {
            role.enrols
                || role.drops
                || role.packing.is_some()
                || role.stockpile.is_some()
                || role.custom.is_some()
                || !role.standing_jobs.is_empty()
        };
        self.role(state, id).is_some_and(has_part)
            || state.kind_id(id) == self.content.pile
            || !(self.jobs.is_empty() && self.encounters.is_empty() && self.weights.is_empty())
    }

    /// Whether any of this is for it.
    pub fn is_concerned(&self, due: &[Timer], news: &[News]) -> bool {
        let is_own = |news: &News| match news {
            News::Verb { name, .. } => VERBS.contains(&&**name),
            News::Ended { who, .. } | News::VerbStopped { who, .. } => self.job_of(*who).is_some(),
        };
        due.iter().any(|timer| timer.channel() == Channel::Society) || news.iter().any(is_own)
    }

    /// A thing has been spawned, and its links are set.
    pub fn welcome(&mut self, cast: &mut Cast<'_, '_>, id: Id) {
        let content = self.content.clone();
        let Some(kind) = cast.bodies.state.kind_id(id) else { return };
        let role = &content.roles[kind.index()];
        self.repack(cast, id);
        if role.custom.is_some() {
            self.found(cast.bodies.state, id);
        }
        if role.enrols {
            self.enrol(cast, id);
        }
        if role.stockpile.is_some() {
            self.unbar(Some(self.board_of(cast.bodies.state, id)));
        }
        self.tend(cast, id);
        self.post_haul(cast, id);
    }

    /// The world's first things are there.
    pub fn open(&mut self, cast: &mut Cast<'_, '_>, report: &mut Report) {
        self.watch_ways(cast.bodies.state);
        for opening in &self.content.clone().openings {
            let state = &*cast.bodies.state;
            let sides =
                opening.sides.map(|class| state.of_class(class).flatten().copied().collect());
            let pace = (opening.every, opening.rounds);
            if let Err(failure) = self.begin_skirmish(cast, sides, opening.hosted, pace) {
                report.error(opening.span, format!("this skirmish cannot begin: {failure}"));
            }
        }
    }

    /// A thing is about to be removed. Its orders have ended.
    pub fn take_leave(&mut self, cast: &mut Cast<'_, '_>, id: Id) {
        self.leave_fights(cast, id);
        self.mourn(cast, id);
        self.strike_off(cast, id);
        self.drop_all(cast, id);
        for job in self.jobs_at(id).collect::<Vec<_>>() {
            let gone = Failure::new(FailureKind::Missing, cast.bodies.state.label(id));
            self.end_job(cast, job, townsfolk_store::Outcome::Failed(gone));
        }
        self.disband(cast, id);
        self.pins.extract_if((id, 0)..=(id, u32::MAX), |_, _| true).count();
        for bell in [Bell::Roster, Bell::Bags, Bell::Post] {
            cast.bodies.state.unwatch(bell.timer(Some(id)));
        }
    }

    /// Acts on what the minds have done, and then on timers, which are in order.
    pub fn run(&mut self, cast: &mut Cast<'_, '_>, due: &[Timer], news: &[News]) {
        for news in news {
            match news {
                News::Verb { who, name, target, ticket, .. } if &**name == LABOUR => {
                    self.take_up_tools(cast, *who, *target, *ticket)
                }
                News::Verb { who, name, arguments, target, ticket } if VERBS.contains(&&**name) => {
                    let result = self.verb(cast, *who, name, arguments, *target);
                    let reason = result.err().map(|failure| failure.to_string());
                    cast.finish(*who, *ticket, reason.as_deref().map_or(Ok(()), Err));
                }
                News::Verb { .. } => {}
                News::VerbStopped { who, ticket } => self.interrupted(cast, *who, *ticket),
                News::Ended { who, order, outcome } => {
                    self.order_ended(cast, *who, *order, outcome)
                }
            }
        }
        for timer in due.iter().filter(|timer| timer.channel() == Channel::Society) {
            let index = timer.index() & ((1 << Bell::INDEX_BITS) - 1);
            let thing = index.checked_sub(1).and_then(|index| cast.bodies.state.at_index(index));
            match (Bell::ALL[timer.index() >> Bell::INDEX_BITS], thing) {
                (Bell::Ways, _) => {
                    self.watch_ways(cast.bodies.state);
                    self.unbar(None);
                }
                (Bell::Skirmish, _) => self.take_due_turns(cast),
                (Bell::Board, _) => self.look_at_board(cast, thing),
                (_, None) => {}
                (Bell::Roster, Some(tribe)) => self.call_the_roll(cast, tribe),
                (Bell::Bags, Some(who)) => self.repack(cast, who),
                (Bell::Labour, Some(who)) => self.labour_is_due(cast, who),
                (Bell::Post, Some(thing)) => self.tend(cast, thing),
                (Bell::Tribe, Some(tribe)) => self.take_stock(cast, tribe),
            }
        }
    }

    /// The next thing for the world to do. Once there is none, jobs are handed out.
    pub fn next_deed(&mut self, cast: &mut Cast<'_, '_>) -> Option<Deed> {
        while self.deeds.is_empty() {
            let Some(board) = self.unsettled.pop_first() else { break };
            self.hand_out(cast, board);
        }
        if self.deeds.is_empty() {
            self.relieved.clear();
        }
        self.deeds.pop_front()
    }

    /// A thing that it asked for has been spawned.
    pub fn made(&mut self, cast: &mut Cast<'_, '_>, id: Id, making: Making) {
        let state = &mut *cast.bodies.state;
        let tribe = making.tribe.filter(|&tribe| self.tribes.contains_key(&tribe));
        if self.tribes.contains_key(&id) {
            return self.settle(cast, id, tribe, &making.makers);
        }
        if let Some(link) = self.tribe_link(state, id).filter(|_| tribe.is_some()) {
            state.set_link(id, link, tribe);
        }
        if self.role(state, id).is_some_and(|role| role.enrols) {
            self.enrol(cast, id);
        }
        self.fill_pile(cast, id, &making);
    }

    /// Notes a pile that is on the spot already, so that [`made`](Self::made) adds to it.
    pub fn pile_for(&self, state: &State, kind: KindId, site: Site, making: &Making) -> Option<Id> {
        let piles = state.of_kind(self.content.pile.filter(|&pile| pile == kind)?);
        let is_it = |&&pile: &&Id| {
            state.site(pile) == Some(site) && self.board_of(state, pile) == making.tribe
        };
        piles.iter().find(is_it).copied()
    }
}
