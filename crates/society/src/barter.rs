//! Looting, selling and bartering. Each is worked out whole before anything changes hands.

use std::sync::Arc;

use townsfolk_lang::{Amount, Key, Slot};
use townsfolk_mind::Cast;
use townsfolk_motion::Survey;
use townsfolk_store::{Failure, Id, Kind, SocietyEvent, State};

use crate::{
    Bag, Society,
    bags::{Goods, add, contents, room, slot, spare},
    reader::times,
    society::{refusal, tell},
};

/// An exchange, as the one who began it sees it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Deal {
    /// The items that it gets.
    pub takes: Vec<(Arc<str>, Amount)>,
    /// The items that it gives.
    pub gives: Vec<(Arc<str>, Amount)>,
    /// The money that it pays, or gets if that is negative.
    pub pays: Amount,
    /// The difference that either lets the other off.
    pub waived: Amount,
}

#[derive(Default)]
struct Terms {
    takes: Goods,
    gives: Goods,
    pays: Amount,
    waived: Amount,
}

impl Terms {
    fn deal(&self, state: &State) -> Deal {
        let named = |goods: &Goods| {
            goods
                .iter()
                .map(|&(item, count)| (state.words.items.get(item).clone(), count))
                .collect()
        };
        let Self { pays, waived, .. } = *self;
        Deal { takes: named(&self.takes), gives: named(&self.gives), pays, waived }
    }
}

/// The number of whole items that a sum buys.
fn affordable(money: Amount, price: Amount) -> Amount {
    let count = money.millionths().checked_div(price.millionths());
    count.and_then(Amount::from_whole).unwrap_or(Amount::MAX)
}

impl Society {
    /// The most money that can go from one to another.
    fn payable(&self, state: &State, from: Id, to: Id) -> Amount {
        let Some(bin) = self.content.money else { return Amount::ZERO };
        let booked = state.claims.booking(from, bin).stock;
        let free = spare(state, from, Slot::Bin(bin)) - booked;
        let room = room(state, to, Slot::Bin(bin)) - state.claims.booking(to, bin).room;
        free.min(room).max(Amount::ZERO)
    }

    fn price(&self, item: u32) -> Amount {
        self.content.items[item as usize].value
    }

    /// What of an offer a character would keep, the cheapest last.
    fn wants(&self, survey: &Survey<'_>, who: Id, offer: &Goods) -> Goods {
        let mut all = contents(survey.state, who);
        let before = self.sort(survey, who, &all);
        for &(item, count) in offer {
            match all.binary_search_by_key(&item, |entry| entry.0) {
                Ok(at) => all[at].1 = all[at].1 + count,
                Err(at) => all.insert(at, (item, count)),
            }
        }
        let after = self.sort(survey, who, &all);
        let kept = |sorted: &crate::bags::Sorted, item| {
            let bags = sorted.iter().find(|entry| entry.0 == item).map(|entry| entry.1);
            bags.map_or(Amount::ZERO, |bags| bags[Bag::Hold as usize] + bags[Bag::Equip as usize])
        };
        let wanted = |&(item, count): &(u32, Amount)| {
            let more = (kept(&after, item) - kept(&before, item)).min(count);
            (item, more.min(room(survey.state, who, slot(item))))
        };
        let mut wants: Goods = offer.iter().map(wanted).filter(|it| it.1 > Amount::ZERO).collect();
        wants.sort_by_key(|&(item, _)| -self.price(item));
        wants
    }

    /// The greatest difference that two let each other off: by the lesser of their likings.
    fn margin(&self, state: &State, a: Id, b: Id) -> Amount {
        let liking =
            |who, of: Id| state.amount(who, Slot::Keyed(Kind::LIKING, Key::Thing(of.who())));
        let mutual = liking(a, b).min(liking(b, a)).unwrap_or_default();
        times(mutual.max(Amount::ZERO), self.content.goodwill)
    }

    fn barter_terms(&self, survey: &Survey<'_>, who: Id, with: Id) -> Result<Terms, Failure> {
        let state = survey.state;
        self.packing(state, who)?;
        self.packing(state, with)?;
        if who == with {
            return Err(refusal("nobody barters alone"));
        }
        let offer = |from| {
            let mut offer = self.trade_bag(survey, from);
            offer.iter_mut().for_each(|it| it.1 = it.1.min(spare(state, from, slot(it.0))));
            offer
        };
        let mut picks =
            [self.wants(survey, who, &offer(with)), self.wants(survey, with, &offer(who))];
        let purses = [self.payable(state, who, with), self.payable(state, with, who)];
        let margin = self.margin(state, who, with);
        let worth = |goods: &Goods| {
            goods.iter().fold(Amount::ZERO, |sum, &(item, n)| sum + times(self.price(item), n))
        };
        // One who cannot pay puts back its cheapest picks, which can leave the other in debt.
        for round in 0.. {
            let owed = worth(&picks[0]) - worth(&picks[1]);
            let (debtor, debt) = (usize::from(owed < Amount::ZERO), owed.max(-owed));
            let excess = debt - margin.max(purses[debtor]);
            let cheapest = picks[debtor].iter().rposition(|it| self.price(it.0) > Amount::ZERO);
            let Some(at) = cheapest.filter(|_| excess > Amount::ZERO) else {
                let [takes, gives] = picks;
                let (pays, waived) =
                    if debt <= margin { (0.into(), debt) } else { (owed, 0.into()) };
                return Ok(Terms { takes, gives, pays, waived });
            };
            /// After so many rounds they put back whole stacks, so that haggling ends.
            const PATIENCE: u32 = 1000;
            let (item, count) = &mut picks[debtor][at];
            let fewest = affordable(excess - Amount::from_millionths(1), self.price(*item));
            *count = if round < PATIENCE { *count - fewest - Amount::ONE } else { Amount::ZERO };
            picks[debtor].retain(|pick| pick.1 > Amount::ZERO);
        }
        Ok(Terms::default())
    }

    /// What a barter between two characters would come to.
    pub fn quote_barter(&self, survey: &Survey<'_>, who: Id, with: Id) -> Result<Deal, Failure> {
        self.barter_terms(survey, who, with).map(|terms| terms.deal(survey.state))
    }

    /// Each takes what it wants of the other's trade bag, and they settle the difference.
    pub fn barter(&mut self, cast: &mut Cast<'_, '_>, who: Id, with: Id) -> Result<Deal, Failure> {
        let terms = self.barter_terms(&cast.bodies.survey(), who, with)?;
        if terms.takes.is_empty() && terms.gives.is_empty() {
            return Err(refusal("neither wants anything that it can pay for"));
        }
        Ok(self.exchange(cast, who, with, terms))
    }

    /// Sells the trade bag, the dearest first, as far as the shop buys it and can pay.
    pub fn sell(&mut self, cast: &mut Cast<'_, '_>, who: Id, to: Id) -> Result<Deal, Failure> {
        let survey = cast.bodies.survey();
        let (state, label) = (survey.state, survey.state.label(to));
        self.packing(state, who)?;
        let shop = self.role(state, to).and_then(|role| role.shop.as_ref()).filter(|_| who != to);
        let shop = shop.ok_or_else(|| refusal(format!("{label} is not a shop")))?;
        let (offer, purse) = (self.trade_bag(&survey, who), self.payable(state, to, who));
        let mut terms = Terms::default();
        for &(item, held) in shop.buys.iter().filter_map(|it| offer.iter().find(|o| o.0 == *it)) {
            let price = times(self.price(item), shop.pays);
            let most = held.min(spare(state, who, slot(item))).min(room(state, to, slot(item)));
            let count = most.min(affordable(purse + terms.pays, price));
            if count > Amount::ZERO {
                terms.gives.push((item, count));
                terms.pays = terms.pays - times(price, count);
            }
        }
        if terms.gives.is_empty() {
            return Err(refusal(format!(
                "{label} will not or cannot buy anything of the trade bag"
            )));
        }
        Ok(self.exchange(cast, who, to, terms))
    }

    /// Takes the items and the money of a unit, or of a character that is down.
    pub fn loot(&mut self, cast: &mut Cast<'_, '_>, who: Id, from: Id) -> Result<Deal, Failure> {
        let state = &*cast.bodies.state;
        let is_up = self.health(state, from).is_none_or(|health| health > Amount::ZERO);
        if who == from || state.row(from).is_some() && is_up {
            return Err(refusal(format!("{} is not down", state.label(from))));
        }
        let fitting = |(item, _): (u32, Amount)| {
            (item, spare(state, from, slot(item)).min(room(state, who, slot(item))))
        };
        let takes = contents(state, from).into_iter().map(fitting);
        let takes: Goods = takes.filter(|entry| entry.1 > Amount::ZERO).collect();
        let pays = -self.payable(state, from, who);
        if takes.is_empty() && pays == Amount::ZERO {
            return Err(refusal(format!("{} has nothing to take", state.label(from))));
        }
        let deal = self.exchange(cast, who, from, Terms { takes, pays, ..Terms::default() });
        self.clear_away(cast.bodies.state, from);
        Ok(deal)
    }

    /// Carries out terms that fit every bin.
    fn exchange(&mut self, cast: &mut Cast<'_, '_>, who: Id, with: Id, terms: Terms) -> Deal {
        let state = &mut *cast.bodies.state;
        for (from, to, goods) in [(with, who, &terms.takes), (who, with, &terms.gives)] {
            for &(item, count) in goods {
                add(state, from, slot(item), -count);
                add(state, to, slot(item), count);
                if let Some(pins) = self.pins.get_mut(&(from, item)) {
                    let pinned = &mut pins[Bag::Trade as usize];
                    *pinned = (*pinned - count).max(Amount::ZERO);
                }
            }
        }
        if let Some(money) = self.content.money.map(Slot::Bin) {
            add(state, who, money, -terms.pays);
            add(state, with, money, terms.pays);
        }
        let deal = terms.deal(state);
        self.repack(cast, who);
        self.repack(cast, with);
        let Deal { takes, gives, pays, waived } = &deal;
        let (took, gave) = (&takes[..], &gives[..]);
        tell(cast, who, || SocietyEvent::traded(with, took.into(), gave.into(), *pays, *waived));
        deal
    }
}
