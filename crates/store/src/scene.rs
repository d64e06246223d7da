use std::{cell::RefCell, ops::RangeInclusive, sync::Arc};

use smallvec::SmallVec;
use townsfolk_lang::{
    Amount, Change, ClockField, Code, Condition, Effects, Facts, Key, Outlook, Role, Slot, Who,
};
use townsfolk_nav::Place;

use crate::{Aspect, Dice, Failure, FailureKind, Id, Site, State};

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
    reads: Option<&'a RefCell<Reads>>,
}

type Reads = SmallVec<[(Id, Aspect); 8]>;

/// Where agents are. The system that moves them knows.
pub trait Whereabouts {
    /// The place of the agent in a row at a tick, if it stays on the leg that it is on.
    fn place_at(&self, row: usize, tick: u64) -> Place;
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
}

impl Proposal {
    /// Applies the rule.
    pub fn commit(self, state: &mut State) {
        self.amounts.into_iter().for_each(|(id, slot, amount)| state.set_amount(id, slot, amount));
        self.links.into_iter().for_each(|(id, link, to)| state.set_link(id, link, to));
    }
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
        Self { state, bodies, actor, target: None, dice, reads: None }
    }

    /// The same scene with another `target`.
    #[inline]
    pub fn about(self, target: Option<Id>) -> Self {
        Self { target, ..self }
    }

    /// Where a character or unit is, `ahead` ticks from now if nothing acts.
    #[inline]
    pub fn site_ahead(&self, id: Id, ahead: u64) -> Option<Site> {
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
    pub fn propose(&self, rule: &Rule) -> Result<Proposal, Failure> {
        self.check(&rule.when)?;
        let mut proposal = Proposal::default();
        let mut sums = SmallVec::<[(Id, Slot, i128, &Arc<str>); 6]>::new();
        let missing = |text| Failure::new(FailureKind::Missing, format!("value for {text}"));
        for (text, change) in rule.then.changes(self) {
            match change.ok_or_else(|| missing(text))? {
                Change::Add(who, slot, by) => {
                    let (id, by) = (Id::from_who(who), i128::from(by.millionths()));
                    match sums.iter_mut().find(|sum| (sum.0, sum.1) == (id, slot)) {
                        Some(sum) => (sum.2, sum.3) = (sum.2 + by, text),
                        None => sums.push((id, slot, by, text)),
                    }
                }
                Change::Link(who, link, to) => {
                    let id = Id::from_who(who);
                    let slot = self.state.kind(id).and_then(|kind| kind.link_slot(link));
                    slot.ok_or_else(|| missing(text))?;
                    proposal.links.push((id, link, to.map(Id::from_who)));
                }
            }
        }
        for (id, slot, by, text) in sums {
            let before = self.state.amount(id, slot).zip(self.state.bin_def(id, slot));
            let (before, bin) = before.ok_or_else(|| missing(text))?;
            let wanted = i128::from(before.millionths()) + by;
            let held = wanted.clamp((-i64::MAX).into(), i64::MAX.into());
            let after = (bin.admit(Amount::from_millionths(held as i64)))
                .filter(|_| bin.clamp || held == wanted)
                .ok_or_else(|| Failure::new(FailureKind::OutOfRange, text.clone()))?;
            proposal.amounts.push((id, slot, after));
        }
        Ok(proposal)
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
        self.read(Id::from_who(who), Aspect::Bin(bin));
        self.state.bin_ahead(Id::from_who(who), bin, 0)
    }

    fn keyed(&self, who: Who, bin: u32, key: Key) -> Option<Amount> {
        self.read(Id::from_who(who), Aspect::Keyed(bin));
        self.state.amount(Id::from_who(who), Slot::Keyed(bin, key))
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

    fn call(&self, function: u32, arguments: &[Amount]) -> Option<Amount> {
        self.state.functions.get(function as usize)?(arguments)
    }
}

impl Outlook for Scene<'_> {
    fn bin_range(&self, who: Who, bin: u32, ticks: RangeInclusive<u64>) -> Option<[Amount; 2]> {
        let at = |ahead: &u64| self.state.bin_ahead(Id::from_who(who), bin, *ahead);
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
