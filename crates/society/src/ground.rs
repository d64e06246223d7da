//! Items on the ground, and the stockpiles that they are hauled to.

use townsfolk_lang::{Amount, Slot};
use townsfolk_mind::Cast;
use townsfolk_motion::Survey;
use townsfolk_store::{Failure, Id, KindId, SocietyEvent, State};

use crate::{
    Society,
    bags::{Goods, add, contents, count, room, slot, spare, total},
    board::Origin,
    matching::{Way, gap, way},
    society::{Deed, Making, refusal, tell},
    task::HAUL,
};

impl Society {
    /// The tribe that a thing is, or else belongs to.
    pub(crate) fn board_of(&self, state: &State, id: Id) -> Option<Id> {
        let is_tribe = self.role(state, id).is_some_and(|role| role.custom.is_some());
        is_tribe.then_some(id).or_else(|| self.tribe_of(state, id))
    }

    /// Leaves goods, which are in nobody's bag now, where a thing stands.
    pub(crate) fn put_down(&mut self, survey: &Survey<'_>, who: Id, goods: Goods, money: Amount) {
        let spot = self.content.pile.zip(survey.place_of(who));
        if let Some((kind, place)) = spot.filter(|_| !goods.is_empty() || money > Amount::ZERO) {
            let tribe = self.tribe_of(survey.state, who);
            let making = Making { tribe, goods, money, makers: vec![who] };
            self.deeds.push_back(Deed::Create(kind, survey.geography.anchor(place).into(), making));
        }
    }

    /// Takes what there is of some goods out of a thing's bag, and puts it down.
    pub(crate) fn unload(
        &mut self,
        cast: &mut Cast<'_, '_>,
        who: Id,
        mut goods: Goods,
        money: Amount,
    ) {
        let state = &mut *cast.bodies.state;
        for (item, count) in &mut goods {
            *count = spare(state, who, slot(*item)).min(*count);
            add(state, who, slot(*item), -*count);
        }
        goods.retain(|entry| entry.1 > Amount::ZERO);
        self.content.money.into_iter().for_each(|bin| add(state, who, Slot::Bin(bin), -money));
        self.put_down(&cast.bodies.survey(), who, goods, money);
    }

    /// Takes items out of a thing's bag and leaves them in a pile where it stands.
    pub fn drop_item(
        &mut self,
        cast: &mut Cast<'_, '_>,
        who: Id,
        item: u32,
        count: Amount,
    ) -> Result<(), Failure> {
        let survey = cast.bodies.survey();
        let (held, name) =
            (spare(survey.state, who, slot(item)), survey.state.words.items.get(item));
        if self.content.pile.is_none() {
            return Err(refusal(
                "this world has no piles, as no kind has `packing`, `work` or `drops`",
            ));
        } else if count <= Amount::ZERO || count > held || survey.place_of(who).is_none() {
            return Err(refusal(format!(
                "{} has {held} {name} to drop, not {count}",
                survey.state.label(who)
            )));
        }
        self.unload(cast, who, vec![(item, count)], Amount::ZERO);
        self.repack(cast, who);
        Ok(())
    }

    pub(crate) fn drop_all(&mut self, cast: &mut Cast<'_, '_>, id: Id) {
        let state = &*cast.bodies.state;
        let drops = self.role(state, id).is_some_and(|role| role.drops);
        if let Some(pile) = self.content.pile.filter(|&it| drops && state.kind_id(id) != Some(it)) {
            let bin =
                self.content.money.filter(|&it| state.kinds[pile.index()].bin_slot(it).is_some());
            let money = bin.map_or(Amount::ZERO, |bin| spare(state, id, Slot::Bin(bin)));
            self.unload(cast, id, contents(state, id), money);
        }
    }

    pub(crate) fn fill_pile(&mut self, cast: &mut Cast<'_, '_>, pile: Id, making: &Making) {
        let state = &mut *cast.bodies.state;
        if state.kind_id(pile) != self.content.pile {
            return;
        }
        let money = self.content.money.map(|bin| (Slot::Bin(bin), making.money));
        for (slot, amount) in making.goods.iter().map(|&(it, n)| (slot(it), n)).chain(money) {
            add(state, pile, slot, amount.min(room(state, pile, slot)));
        }
        let dropper = making.makers.first().copied().filter(|&who| state.is_alive(who));
        tell(cast, dropper.unwrap_or(pile), || SocietyEvent::dropped(pile));
        self.post_haul(cast, pile);
        self.unsettled.insert(making.tribe);
    }

    /// Removes a pile that has nothing left.
    pub(crate) fn clear_away(&mut self, state: &State, pile: Id) {
        let money =
            self.content.money.map_or(Amount::ZERO, |bin| spare(state, pile, Slot::Bin(bin)));
        let is_bare = money == Amount::ZERO && contents(state, pile).is_empty();
        if is_bare && state.kind_id(pile) == self.content.pile {
            self.deeds.push_back(Deed::Destroy(pile));
        }
    }

    /// In a world that has stockpiles, each pile of items has a job to haul it.
    pub(crate) fn post_haul(&mut self, cast: &mut Cast<'_, '_>, pile: Id) {
        let state = &*cast.bodies.state;
        if state.kind_id(pile).is_some_and(|kind| Some(kind) == self.content.pile)
            && self.content.roles.iter().any(|role| role.stockpile.is_some())
            && !contents(state, pile).is_empty()
        {
            let board = self.board_of(state, pile);
            match self.job_for(HAUL, pile) {
                Some(job) if self.jobs[&job].board == board => return,
                Some(job) => self.withdraw(job),
                None => {}
            }
            self.post(cast, HAUL, pile, board, Origin::Standing);
        }
    }

    /// A board's stockpiles, and with `piles` what lies on the ground for it.
    fn stores<'s>(
        &'s self,
        state: &'s State,
        board: Option<Id>,
        piles: bool,
    ) -> impl Iterator<Item = Id> {
        let kinds = (0..).map(KindId).zip(&self.content.roles).filter(move |(kind, role)| {
            role.custom.is_none()
                && (role.stockpile.is_some() || piles && Some(*kind) == self.content.pile)
        });
        let things = kinds.flat_map(|(kind, _)| state.of_kind(kind)).copied();
        board.into_iter().chain(things.filter(move |&id| self.tribe_of(state, id) == board))
    }

    /// How many of an item a stockpile would take.
    pub(crate) fn space_for(&self, state: &State, store: Id, item: u32) -> Amount {
        let stockpile = self.role(state, store).and_then(|role| role.stockpile.as_ref());
        let free = |it: &crate::goods::Stockpile| it.size - total(&contents(state, store));
        let free = stockpile.filter(|it| it.accepts.contains(&item)).map_or(Amount::ZERO, free);
        free.min(room(state, store, slot(item))).max(Amount::ZERO)
    }

    /// How many of an item a board's workers could fetch.
    pub(crate) fn in_stock(&self, state: &State, board: Option<Id>, item: u32, but: Id) -> Amount {
        let stores = self.stores(state, board, true).filter(|&store| store != but);
        stores.fold(Amount::ZERO, |sum, store| sum + count(state, store, item))
    }

    /// The nearest store from which a worker can get an item.
    pub(crate) fn source(&self, survey: &Survey<'_>, who: Id, item: u32, but: Id) -> Option<Id> {
        let stores = self.stores(survey.state, self.worker(who)?.board, true);
        let has_some =
            |&store: &Id| store != but && spare(survey.state, store, slot(item)) > Amount::ZERO;
        nearest_open(survey, who, who, stores.filter(has_some))
    }

    /// The stockpile nearest to a pile that has room for some of it, and that a worker can get to.
    pub(crate) fn destination(&self, survey: &Survey<'_>, who: Id, pile: Id) -> Option<Id> {
        let (state, goods) = (survey.state, contents(survey.state, pile));
        let has_room =
            |&store: &Id| goods.iter().any(|it| self.space_for(state, store, it.0) > Amount::ZERO);
        nearest_open(
            survey,
            who,
            pile,
            self.stores(state, self.worker(who)?.board, false).filter(has_room),
        )
    }
}

fn nearest_open(
    survey: &Survey<'_>,
    who: Id,
    to: Id,
    stores: impl Iterator<Item = Id>,
) -> Option<Id> {
    let from = survey.place_of(to)?;
    let apart = |store| Some((gap(from, survey.place_of(store)?).unwrap_or(u64::MAX), store));
    let mut stores: Vec<_> = stores.filter_map(apart).collect();
    stores.sort_unstable();
    let is_open = |&store: &Id| {
        matches!(way(survey, who, store, false, &mut Default::default()), Way::Open { .. })
    };
    stores.into_iter().map(|entry| entry.1).find(is_open)
}
