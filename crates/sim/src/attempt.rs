//! Working out what a rule would do. Nothing here changes the world, so `why` runs the same code.

use townsfolk_lang::{Amount, Slot};
use townsfolk_motion::Survey;
use townsfolk_nav::{Cell, Place, Rect};
use townsfolk_store::{
    Dice, Failure, FailureKind, Id, KindId, Proposal, Purpose, Rule, Scene, State, Store,
};

use crate::{
    Deed, Economy,
    ports::Ports,
    rule_def::{Act, Errand, Pick, RuleDef, Seek, Source, Trigger},
};

/// One try of one rule.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    pub who: Id,
    pub rule: usize,
    /// The only target to consider.
    pub target: Option<Id>,
    /// The cell of a zone's or a layer's rule.
    pub spot: Option<Place>,
    pub zone: Option<usize>,
    /// Counts the tries of the rule in this tick.
    pub round: u32,
}

/// A rule that can apply.
pub(crate) struct Success {
    pub times: u32,
    pub found: Option<Found>,
    pub deed: Option<Deed>,
}

/// A target, the market that it is from, and for a carrier the two ends of its way.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub id: Id,
    pub market: Option<usize>,
    pub way: Option<[Place; 2]>,
}

/// Why a rule cannot apply. It becomes words only if somebody asks.
pub(crate) enum Idle {
    Rule(Failure),
    /// Nobody is in range, or passes the `where`.
    Nobody,
    Short(Id, u32),
    Full(Id, u32),
    CutOff(Id),
    NoLot(Option<Failure>),
    TooMany,
}

impl From<Failure> for Idle {
    fn from(failure: Failure) -> Self {
        Self::Rule(failure)
    }
}

impl Turn {
    pub fn new(who: Id, rule: usize) -> Self {
        Self { who, rule, target: None, spot: None, zone: None, round: 0 }
    }
}

/// What a bin can give and take once a proposal is applied, less what is booked.
fn slack(state: &State, proposal: Option<&Proposal>, id: Id, bin: u32) -> Option<[Amount; 2]> {
    let (slot, booked) = (Slot::Bin(bin), state.claims.booking(id, bin));
    let def = state.bin_def(id, slot)?;
    let amount =
        proposal.and_then(|new| new.amount(id, slot)).or_else(|| state.amount(id, slot))?;
    Some([amount - def.min - booked.stock, def.max - amount - booked.room])
}

impl Errand {
    fn carried(&self, bin: u32) -> Amount {
        self.carry.iter().find(|load| load.0 == bin).map_or(Amount::ZERO, |load| load.1)
    }

    /// What must be at the sink already for the carrier to fetch it.
    pub fn wanted(&self) -> impl Iterator<Item = (u32, Amount)> {
        let net = self.fetch.iter().map(|&(bin, amount)| (bin, amount - self.carried(bin)));
        net.filter(|load| load.1 > Amount::ZERO)
    }

    /// Checks that a unit has one load to give and room for another.
    fn check(
        state: &State,
        proposal: Option<&Proposal>,
        id: Id,
        mut gives: impl Iterator<Item = (u32, Amount)>,
        mut takes: impl Iterator<Item = (u32, Amount)>,
    ) -> Result<(), Idle> {
        let lacks = |side: usize, (bin, amount)| {
            slack(state, proposal, id, bin).is_none_or(|slack| slack[side] < amount)
        };
        match takes.find(|&load| lacks(1, load)) {
            Some((bin, _)) => Err(Idle::Full(id, bin)),
            None => gives
                .find(|&load| lacks(0, load))
                .map_or(Ok(()), |(bin, _)| Err(Idle::Short(id, bin))),
        }
    }

    fn check_sender(&self, state: &State, proposal: Option<&Proposal>, id: Id) -> Result<(), Idle> {
        Self::check(state, proposal, id, self.carry.iter().copied(), self.wanted())
    }

    pub fn check_sink(
        &self,
        state: &State,
        proposal: Option<&Proposal>,
        id: Id,
        fetches: bool,
    ) -> Result<(), Idle> {
        Self::check(
            state,
            proposal,
            id,
            self.wanted().filter(|_| fetches),
            self.carry.iter().copied(),
        )
    }
}

impl Economy {
    pub(crate) fn dice(&self, state: &State, turn: Turn) -> Dice {
        let salt = self.book.rules[turn.rule].salt.wrapping_add(turn.round.into());
        Dice::new(state.seed ^ salt, turn.who.to_bits(), state.tick, Purpose::Rule)
    }

    /// Leaves the rule's effects, if it has any, in `proposal`, which is too large to hand about.
    pub(crate) fn attempt(
        &self,
        survey: &Survey<'_>,
        turn: Turn,
        proposal: &mut Option<Proposal>,
    ) -> Result<Success, Idle> {
        let (def, state) = (&self.book.rules[turn.rule], survey.state);
        let dice = self.dice(state, turn);
        let mut scene = survey.scene(Some(turn.who), &dice);
        (scene.radius, scene.spot) = (def.radius, turn.spot);
        scene.check(&def.gate)?;
        let errand = def.errand();
        let times = if errand.is_some() { 1..=1 } else { def.times.clone() };
        let propose = |scene: Scene<'_>, proposal: &mut Option<Proposal>| {
            if def.rule != Rule::default() {
                *proposal = Some(scene.propose_times(&def.rule, times.clone())?);
            }
            errand.map_or(Ok(()), |errand| errand.check_sender(state, proposal.as_ref(), turn.who))
        };
        if !def.by_target {
            propose(scene, proposal)?;
        }
        let mut found = None;
        if !def.targets.is_empty() {
            let carrier = errand.map(|errand| &self.book.kinds[errand.carrier.index()]);
            if carrier.is_some()
                && state.carriers().len() >= self.book.most_carriers.unwrap_or(1_000_000)
            {
                return Err(Idle::TooMany);
            }
            let starts = carrier.map_or(Ports::new(), |carrier| carrier.ports(survey, turn.who));
            found = Some(self.find(scene, def, &def.targets, turn, |scene, target| {
                if def.by_target {
                    propose(scene, proposal)?;
                }
                let Some((errand, carrier)) = errand.zip(carrier) else { return Ok(None) };
                errand.check_sink(state, proposal.as_ref(), target, true)?;
                Ok(Some(carrier.way(survey, &starts, target).ok_or(Idle::CutOff(target))?))
            })?);
        }
        let target = found.map(|found| found.id);
        let deed = match &def.act {
            Act::Nothing | Act::Send(_) => None,
            Act::Create(kind) => {
                Some(self.creation(survey, scene.about(target), def, *kind, turn)?)
            }
            Act::Become(kind) => {
                let unit = if turn.zone.is_some() { target } else { Some(turn.who) };
                let is_unit = |&id: &Id| {
                    state.kind(id).is_some_and(|kind| !kind.agent && !kind.is_built_in())
                };
                Some(Deed::Become(unit.filter(is_unit).ok_or(Idle::Nobody)?, *kind))
            }
            Act::Destroy(code) => {
                let is_own = |&id: &Id| state.kind(id).is_some_and(|kind| !kind.is_built_in());
                Some(Deed::Destroy(
                    scene.about(target).thing(code).filter(is_own).ok_or(Idle::Nobody)?,
                ))
            }
        };
        if state.agents().len() >= Store::MOST_THINGS
            && matches!(def.act, Act::Send(_) | Act::Create(_))
        {
            return Err(Idle::TooMany);
        }
        Ok(Success { times: proposal.as_ref().map_or(*times.end(), Proposal::times), found, deed })
    }

    /// The target that is first in line of those that `admit` takes, from the first of `seeks` that
    /// has any; `admit` saw that one last. Failing that, the reason that came closest.
    pub(crate) fn find(
        &self,
        scene: Scene<'_>,
        def: &RuleDef,
        seeks: &[Seek],
        turn: Turn,
        mut admit: impl FnMut(Scene<'_>, Id) -> Result<Option<[Place; 2]>, Idle>,
    ) -> Result<Found, Idle> {
        let (salt, state) = (scene.dice.below(u64::MAX), scene.state);
        let from = scene.site(turn.who).map(|site| site.place).or(turn.spot);
        let mut closest = (false, None, Idle::Nobody);
        for Seek { source, .. } in seeks {
            // Each has dice of its own, so that the order of asking cannot change an answer.
            let mut consider = |id: Id| {
                let dice = Dice::new(salt, id.to_bits(), 0, Purpose::Rule);
                let mut scene = scene.about(Some(id));
                scene.dice = &dice;
                if let Source::Market(_, choice) = source
                    && !choice.admits(scene, id)
                {
                    return None;
                }
                admit(scene, id)
                    .map_err(|idle| {
                        let is_cut_off = matches!(idle, Idle::CutOff(_));
                        if (is_cut_off, Some(id)) > (closest.0, closest.1) {
                            closest = (is_cut_off, Some(id), idle);
                        }
                    })
                    .ok()
            };
            let mut only = |id: Id| Some((id, consider(id)?));
            let (market, best) = match (source, turn.target, turn.zone.and(turn.spot)) {
                (Source::Thing(code), fixed, _) => (
                    None,
                    scene
                        .thing(code)
                        .filter(|&id| fixed.is_none_or(|fixed| fixed == id))
                        .and_then(only),
                ),
                (Source::Market(market, choice), fixed, cell)
                    if fixed.is_some() || cell.is_some() =>
                {
                    let is_one = |&id: &Id| {
                        state
                            .kind(id)
                            .is_some_and(|kind| kind.classes.contains(choice.class as usize))
                    };
                    let on_cell = || {
                        self.land
                            .units_on(cell?.map, cell?.point.cell().into())
                            .filter(is_one)
                            .min()
                    };
                    (Some(*market), fixed.filter(is_one).or_else(on_cell).and_then(&mut only))
                }
                (Source::Market(market, _), ..) => {
                    let pick = if def.pick == Pick::Each { Pick::Fair } else { def.pick };
                    (
                        Some(*market),
                        self.markets[*market].best(from, def.within, pick, salt, consider),
                    )
                }
            };
            if let Some((id, way)) = best {
                return Ok(Found { id, market, way });
            }
        }
        Err(closest.2)
    }

    /// A character appears at the rule's place. A unit goes on a zone's or layer's very cell, or
    /// else on the nearest free lot.
    fn creation(
        &self,
        survey: &Survey<'_>,
        scene: Scene<'_>,
        def: &RuleDef,
        kind: KindId,
        turn: Turn,
    ) -> Result<Deed, Idle> {
        const NEARBY: i32 = 4;
        const FURTHEST: i32 = 64;
        let at = scene
            .site(scene.target.unwrap_or(turn.who))
            .or(turn.spot.map(Into::into))
            .ok_or(Idle::Nobody)?;
        if survey.state.kinds[kind.index()].agent {
            let place =
                survey.spawn_place(self.book.kinds[kind.index()].body, at, false, scene.dice);
            return place
                .map(|place| Deed::Create(kind, place.into()))
                .map_err(|_| Idle::NoLot(None));
        }
        let (map, Cell { x, y }) = (at.place.map, at.area.min);
        let leaving = (def.trigger == Trigger::Destroyed).then_some(turn.who);
        let reach = def
            .within
            .unwrap_or(if turn.spot.is_some() && scene.target.is_none() { 0 } else { NEARBY })
            .min(FURTHEST);
        let mut corners: Vec<_> =
            Rect::new(Cell::new(x - reach, y - reach), Cell::new(x + reach, y + reach))
                .cells()
                .collect();
        let gap = |cell: &Cell| (cell.x - x).pow(2) + (cell.y - y).pow(2);
        corners.retain(|cell| gap(cell) <= reach * reach);
        corners.sort_by_key(gap);
        let mut refusal = None;
        for corner in corners {
            let is_zoned =
                |cell| turn.zone.is_none_or(|zone| self.land.zone_at(map, cell) == Some(zone));
            match self.lot(survey, kind, Place::new(map, corner.centre()), leaving) {
                Ok(site) if site.area.cells().all(is_zoned) => return Ok(Deed::Create(kind, site)),
                other => refusal = other.err().filter(|_| reach == 0),
            }
        }
        Err(Idle::NoLot(refusal))
    }
}

impl Idle {
    /// The reason in words.
    pub fn failure(self, state: &State, def: &RuleDef, who: Id) -> Failure {
        let name = |id, bin| match id == who {
            true => format!("self.{}", state.words.bins.get(bin)),
            false => format!("{} at {}", state.words.bins.get(bin), state.label(id)),
        };
        let (kind, detail) = match self {
            Self::Rule(Failure { kind: FailureKind::OutOfRange, detail, .. }) => {
                let wanted = match (detail.split_once("-="), detail.split_once("+=")) {
                    (Some((bin, _)), _) => format!("more {} for `{detail}`", bin.trim()),
                    (_, Some((bin, _))) => format!("room in {} for `{detail}`", bin.trim()),
                    _ => return Failure::new(FailureKind::OutOfRange, detail),
                };
                (FailureKind::Unmet, wanted)
            }
            Self::Rule(failure) | Self::NoLot(Some(failure)) => return failure,
            Self::Nobody => {
                let sought: Vec<_> = def.targets.iter().map(|seek| &*seek.text).collect();
                let range =
                    def.within.map(|cells| format!(" within {cells} cells")).unwrap_or_default();
                let sought =
                    if sought.is_empty() { "such thing".into() } else { sought.join(" or ") };
                (FailureKind::Missing, sought + &range)
            }
            Self::Short(id, bin) => (FailureKind::Unmet, format!("more {}", name(id, bin))),
            Self::Full(id, bin) => (FailureKind::Unmet, format!("room for {}", name(id, bin))),
            Self::CutOff(id) => (FailureKind::NoRoute, state.label(id).to_string()),
            Self::NoLot(None) => (FailureKind::Missing, "free lot".into()),
            Self::TooMany => (FailureKind::Unmet, "fewer carriers under way".into()),
        };
        Failure::new(kind, detail)
    }
}
