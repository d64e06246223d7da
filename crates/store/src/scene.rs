use std::{cell::RefCell, ops::RangeInclusive, sync::Arc};

use smallvec::SmallVec;
use townsfolk_lang::{
    Amount, Change, ClockField, Code, Condition, Effects, Facts, Key, Outlook, Role, Slot, Who,
};
use townsfolk_nav::Place;

use crate::{Aspect, Dice, Failure, FailureKind, Id, Layer, Site, State, View, layer::CellWrites};

/// The world as one rule sees it: the state, and who plays `self` and `target`.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// The state.
    pub state: &'a State,
    /// Where agents are.
    pub bodies: &'a dyn Whereabouts,
    /// `self`.
    pub actor: Option<Id>,
    /// `target`.
    pub target: Option<Id>,
    /// For `chance` and `random`.
    pub dice: &'a Dice,
    /// How many cells around a thing count as its share of a layer.
    pub radius: u8,
    /// Where the global thing stands, for the rules of cells and zones.
    pub spot: Option<Place>,
    /// What stands in for the truth.
    pub view: Option<&'a View<'a>>,
    reads: Option<&'a RefCell<Reads>>,
}

type Reads = SmallVec<[(Id, Aspect); 8]>;

/// Where agents are. The system that moves them knows.
pub trait Whereabouts {
    /// The place of the agent in a row at a tick, if it stays on the leg that it is on.
    fn place_at(&self, row: usize, tick: u64) -> Place;

    /// Whether the agent in a row can see a place.
    fn is_in_sight(&self, _row: usize, _place: Place) -> bool {
        false
    }
}

/// A condition and effects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rule {
    /// What must hold.
    pub when: Condition,
    /// What then changes.
    pub then: Effects,
}

/// The new amounts and links of a rule that can apply, until something else changes the state.
#[derive(Debug, Default)]
#[must_use]
pub struct Proposal {
    amounts: SmallVec<[(Id, Slot, Amount); 6]>,
    links: SmallVec<[(Id, u32, Option<Id>); 2]>,
    cells: CellWrites,
    /// For each resource, the change in its total and what spilled.
    entries: SmallVec<[(u32, i128, i128); 3]>,
    times: u32,
}

impl Proposal {
    /// How many times over the rule applies.
    pub fn times(&self) -> u32 {
        self.times
    }

    /// What a bin will hold, if the rule changes it.
    pub fn amount(&self, id: Id, slot: Slot) -> Option<Amount> {
        self.amounts.iter().find(|new| (new.0, new.1) == (id, slot)).map(|new| new.2)
    }

    /// What each bin that the rule changes will hold.
    pub fn amounts(&self) -> &[(Id, Slot, Amount)] {
        &self.amounts
    }

    /// Applies the rule.
    pub fn commit(self, state: &mut State) {
        self.amounts.into_iter().for_each(|(id, slot, amount)| state.write(id, slot, amount));
        self.links.into_iter().for_each(|(id, link, to)| state.set_link(id, link, to));
        for (layer, cell, amount) in self.cells {
            let layer = &mut state.layers[layer as usize];
            layer.cells[cell as usize] = amount;
            let aspect = Aspect::Bin(layer.bin.name);
            state.notify(state.global(), aspect);
        }
        self.entries.into_iter().for_each(|(bin, net, lost)| state.ledger.record(bin, net, lost));
    }

    /// Notes for the ledger that a bin was asked to change by `by`, of which `left` did not fit.
    #[inline]
    fn enter(&mut self, state: &State, slot: Slot, by: i128, left: i128) {
        let Slot::Bin(bin) = slot else { return };
        if state.ledger.entries(bin).is_some() {
            let (net, lost) = (by - left, left.max(0));
            match self.entries.iter_mut().find(|entry| entry.0 == bin) {
                Some(entry) => *entry = (bin, entry.1 + net, entry.2 + lost),
                None => self.entries.push((bin, net, lost)),
            }
        }
    }
}

/// The effects of a rule on one bin, in millionths.
struct Sum<'r> {
    id: Id,
    slot: Slot,
    by: i128,
    text: &'r Arc<str>,
    /// The amount before the rule, and the least and greatest that it can leave.
    span: [i128; 3],
    clamp: bool,
    in_layer: bool,
}

impl<'a> Scene<'a> {
    /// A scene with no `target`.
    #[inline]
    pub fn new(
        state: &'a State,
        bodies: &'a dyn Whereabouts,
        actor: Option<Id>,
        dice: &'a Dice,
    ) -> Self {
        Self {
            state,
            bodies,
            actor,
            target: None,
            dice,
            radius: 0,
            spot: None,
            view: None,
            reads: None,
        }
    }

    /// The same scene with another `target`.
    #[inline]
    pub fn about(self, target: Option<Id>) -> Self {
        Self { target, ..self }
    }

    /// The same scene, as a character takes it to be.
    #[inline]
    pub fn seen_as(self, view: &'a View<'a>) -> Self {
        Self { view: Some(view), ..self }
    }

    /// Whose beliefs stand in for the truth.
    #[inline]
    pub fn believer(&self) -> Option<Id> {
        self.view?.believer
    }

    /// The amount that stands in for the true one, if any does.
    #[inline]
    fn stand_in(&self, id: Id, slot: Slot) -> Option<Amount> {
        let amount = self.view?.amount(self.state, id, slot)?;
        self.believer().into_iter().for_each(|who| self.read(who, Aspect::Beliefs));
        Some(amount)
    }

    /// Where a character or unit is, `ahead` ticks from now if nothing acts.
    #[inline]
    pub fn site_ahead(&self, id: Id, ahead: u64) -> Option<Site> {
        if let Some(who) = self.believer().filter(|&who| who != id && self.state.row(id).is_some())
        {
            self.read(who, Aspect::Beliefs);
            if let Some(place) = self.state.believed_place(who, id) {
                return Some(place.into());
            }
        }
        self.read(id, Aspect::Place);
        match self.state.row(id) {
            Some(row) => Some(self.bodies.place_at(row, self.state.tick + ahead).into()),
            None => self.state.site(id),
        }
    }

    /// Where a character or unit is.
    #[inline]
    pub fn site(&self, id: Id) -> Option<Site> {
        self.site_ahead(id, 0)
    }

    /// The living thing that code such as `self.home` names.
    #[inline]
    pub fn thing(&self, code: &Code) -> Option<Id> {
        code.thing(self).map(Id::from_who)
    }

    /// Tests a condition.
    pub fn check(&self, condition: &Condition) -> Result<(), Failure> {
        match condition.unmet(self) {
            Some(clause) => Err(Failure::new(FailureKind::Unmet, clause.clone())),
            None => Ok(()),
        }
    }

    /// Works out what a rule would do, or why it cannot apply.
    #[inline]
    pub fn propose(&self, rule: &Rule) -> Result<Proposal, Failure> {
        self.propose_times(rule, 1..=1)
    }

    /// The same, with the effects multiplied by the greatest number in a range that fits the bins.
    pub fn propose_times(
        &self,
        rule: &Rule,
        times: RangeInclusive<u32>,
    ) -> Result<Proposal, Failure> {
        self.check(&rule.when)?;
        let mut proposal = Proposal { times: *times.end(), ..Proposal::default() };
        let mut sums = SmallVec::<[Sum<'_>; 6]>::new();
        let missing = |text| Failure::new(FailureKind::Missing, format!("value for {text}"));
        let refused = |text: &Arc<str>| Failure::new(FailureKind::OutOfRange, text.clone());
        for (text, change) in rule.then.changes(self) {
            match change.ok_or_else(|| missing(text))? {
                Change::Add(who, slot, by) => {
                    let (id, by) = (Id::from_who(who), i128::from(by.millionths()));
                    match sums.iter_mut().find(|sum| (sum.id, sum.slot) == (id, slot)) {
                        Some(sum) => (sum.by, sum.text) = (sum.by + by, text),
                        None => {
                            sums.push(self.sum(id, slot, by, text).ok_or_else(|| missing(text))?)
                        }
                    }
                }
                Change::Link(who, link, to) => {
                    let id = Id::from_who(who);
                    let slot = self.state.kind(id).and_then(|kind| kind.link_slot(link));
                    slot.ok_or_else(|| missing(text))?;
                    if !self.state.can_link(id, link, to.map(Id::from_who)) {
                        return Err(refused(text));
                    }
                    proposal.links.push((id, link, to.map(Id::from_who)));
                }
            }
        }
        for sum in sums.iter().filter(|sum| !sum.clamp) {
            let [before, least, most] = sum.span;
            let room = if sum.by < 0 { before - least } else { most - before };
            if sum.by.abs() * i128::from(*times.start()) > room {
                return Err(refused(sum.text));
            } else if sum.by.abs() * i128::from(proposal.times) > room {
                proposal.times = (room / sum.by.abs()) as u32;
            }
        }
        for &Sum { id, slot, by, text, span: [before, least, most], clamp, in_layer } in &sums {
            let by = by * i128::from(proposal.times);
            let left = match (slot, in_layer) {
                (Slot::Bin(bin), true) => {
                    let (number, layer, cells) =
                        self.cells(id, bin).ok_or_else(|| missing(text))?;
                    layer.share(number, cells, by, &mut proposal.cells)
                }
                _ => {
                    let after = (before + by).clamp(least, most);
                    proposal.amounts.push((id, slot, Amount::from_millionths(after as i64)));
                    before + by - after
                }
            };
            // Two things can stand on the same cells, so that each effect fits but not both.
            if left != 0 && !clamp {
                return Err(refused(text));
            }
            proposal.enter(self.state, slot, by, left);
        }
        Ok(proposal)
    }

    #[inline]
    fn sum<'r>(&self, id: Id, slot: Slot, by: i128, text: &'r Arc<str>) -> Option<Sum<'r>> {
        let own = self.stand_in(id, slot).or_else(|| self.state.amount(id, slot));
        let own = own.zip(self.state.bin_def(id, slot));
        let (span, clamp) = match (own, slot) {
            (Some((before, bin)), _) if bin.is_reckoned => ([before.millionths().into(); 3], false),
            (Some((before, bin)), Slot::Bin(name)) if !bin.clamp => {
                let booked = self.state.claims.booking(id, name);
                let span =
                    [before, before.min(bin.min + booked.stock), before.max(bin.max - booked.room)];
                (span.map(|amount| amount.millionths().into()), false)
            }
            (Some((before, bin)), _) => {
                ([before, bin.min, bin.max].map(|amount| amount.millionths().into()), bin.clamp)
            }
            (None, Slot::Bin(bin)) => {
                let (_, layer, cells) = self.cells(id, bin)?;
                (layer.span(cells), layer.bin.clamp)
            }
            (None, Slot::Keyed(..)) => return None,
        };
        Some(Sum { id, slot, by, text, span, clamp, in_layer: own.is_none() })
    }

    /// The layer that a bin's name stands for, its number, and a thing's share of its cells.
    fn cells(
        &self,
        id: Id,
        bin: u32,
    ) -> Option<(u32, &Layer, impl Iterator<Item = usize> + Clone)> {
        let (number, layer) = self.state.layer(bin)?;
        self.read(self.state.global(), Aspect::Bin(bin));
        let place = self.site(id).map(|site| site.place).or(self.spot)?;
        Some((number, layer, layer.disc(place, self.radius)?))
    }

    /// The total of a thing's share of a layer.
    fn underfoot(&self, id: Id, bin: u32) -> Option<Amount> {
        let (_, layer, cells) = self.cells(id, bin)?;
        layer.span(cells)[0].try_into().ok().map(Amount::from_millionths)
    }

    /// Everything whose change could change a condition, other than time.
    pub fn dependencies(
        &self,
        condition: &Condition,
    ) -> impl Iterator<Item = (Id, Aspect)> + use<> {
        let reads = RefCell::default();
        let recording = Scene { reads: Some(&reads), ..*self };
        condition.codes().for_each(|code| _ = code.number(&recording));
        reads.into_inner().into_iter()
    }

    #[inline]
    fn read(&self, id: Id, aspect: Aspect) {
        if let Some(reads) = self.reads {
            reads.borrow_mut().push((id, aspect));
        }
    }

    #[inline]
    fn living(&self, id: Option<Id>) -> Option<Who> {
        id.inspect(|&id| self.read(id, Aspect::Life)).map(Id::who)
    }
}

impl Facts for Scene<'_> {
    #[inline]
    fn role(&self, role: Role) -> Option<Who> {
        self.living(match role {
            Role::Actor => self.actor,
            Role::Target => self.target.filter(|&id| self.state.is_alive(id)),
            Role::Global => Some(self.state.global()),
        })
    }

    fn named(&self, name: u32) -> Option<Who> {
        self.read(self.state.global(), Aspect::Name(name));
        self.living(self.state.named(name))
    }

    #[inline]
    fn link(&self, who: Who, link: u32) -> Option<Who> {
        self.read(Id::from_who(who), Aspect::Link(link));
        self.living(self.state.link(Id::from_who(who), link))
    }

    #[inline]
    fn bin(&self, who: Who, bin: u32) -> Option<Amount> {
        let id = Id::from_who(who);
        if let Some(amount) = self.stand_in(id, Slot::Bin(bin)) {
            return Some(amount);
        }
        self.read(id, Aspect::Bin(bin));
        self.state.bin_ahead(id, bin, 0).or_else(|| self.underfoot(id, bin))
    }

    fn keyed(&self, who: Who, bin: u32, key: Key) -> Option<Amount> {
        self.read(Id::from_who(who), Aspect::Keyed(bin));
        let (id, slot) = (Id::from_who(who), Slot::Keyed(bin, key));
        self.stand_in(id, slot).or_else(|| self.state.amount(id, slot))
    }

    fn clock(&self, field: ClockField) -> Amount {
        self.state.clock.reading(field, self.state.tick)
    }

    fn is_in(&self, who: Who, area: Who) -> bool {
        let sites = self.site(Id::from_who(who)).zip(self.site(Id::from_who(area)));
        sites.is_some_and(|(who, area)| area.covers(who.place))
    }

    fn is_a(&self, who: Who, class: u32) -> bool {
        self.state.kind(Id::from_who(who)).is_some_and(|kind| kind.classes.contains(class as usize))
    }

    fn draw(&self, bound: u64) -> u64 {
        self.dice.below(bound)
    }

    fn parameter(&self, index: u8) -> Option<Amount> {
        *self.view?.parameters.get(usize::from(index))?
    }

    fn call(&self, function: u32, arguments: &[Amount]) -> Option<Amount> {
        self.state.functions.get(function as usize)?(arguments)
    }
}

impl Outlook for Scene<'_> {
    fn bin_range(&self, who: Who, bin: u32, ticks: RangeInclusive<u64>) -> Option<[Amount; 2]> {
        let id = Id::from_who(who);
        if let Some(amount) = self.stand_in(id, Slot::Bin(bin)) {
            return Some([amount; 2]);
        }
        if let Some((_, layer)) = self.state.layer(bin)
            && self.site_ahead(id, *ticks.end()) != self.site(id)
        {
            // A walker's cell changes, and with it the amount.
            return Some([layer.bin.min, layer.bin.max]);
        }
        let at =
            |ahead: &u64| self.state.bin_ahead(id, bin, *ahead).or_else(|| self.underfoot(id, bin));
        let (first, last) = (at(ticks.start())?, at(ticks.end())?);
        Some([first.min(last), first.max(last)])
    }

    fn clock_range(&self, field: ClockField, ticks: RangeInclusive<u64>) -> [Amount; 2] {
        let now = self.state.tick;
        self.state.clock.range(field, now + ticks.start()..=now + ticks.end())
    }

    fn in_range(&self, who: Who, area: Who, ticks: RangeInclusive<u64>) -> [bool; 2] {
        let ends = |who| {
            let at = |ahead: &u64| self.site_ahead(Id::from_who(who), *ahead);
            Some([at(ticks.start())?, at(ticks.end())?])
        };
        let Some(([a, b], [from, to])) = ends(who).zip(ends(area)) else { return [false; 2] };
        let throughout = [from, to].iter().all(|area| area.covers(a.place) && area.covers(b.place));
        let (p, q) = (a.place.point.cell(), b.place.point.cell());
        let meets = |p: i32, q: i32, least: [i32; 2], most: [i32; 2]| {
            p.min(q) <= most[0].max(most[1]) && least[0].min(least[1]) <= p.max(q)
        };
        let (first, last) = (from.area, to.area);
        let sometime = a.place.map == from.place.map
            && meets(p.x, q.x, [first.min.x, last.min.x], [first.max.x, last.max.x])
            && meets(p.y, q.y, [first.min.y, last.min.y], [first.max.y, last.max.y]);
        [throughout, sometime]
    }
}

impl Site {
    /// Whether a place is in one of its cells.
    #[inline]
    pub fn covers(&self, place: Place) -> bool {
        self.place.map == place.map && self.area.contains(place.point.cell())
    }
}
