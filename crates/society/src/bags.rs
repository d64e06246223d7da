//! The three bags.
//!
//! They are a view of the one `bag` that rules see. Which of them an item is in follows from the
//! preferences and from what the player has pinned, so sorting can never make or lose an item.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};
use townsfolk_lang::{Amount, Key, Slot, fold};
use townsfolk_mind::Cast;
use townsfolk_motion::Survey;
use townsfolk_store::{Aspect, Failure, FailureKind, Id, Kind, Purpose, State};

use crate::{
    Society,
    goods::Packing,
    reader::{share, times},
    society::{Bell, refusal, watch_turning},
};

/// One of a character's three bags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bag {
    /// What it keeps.
    Hold,
    /// What it chooses its equipment from.
    Equip,
    /// What it sells and barters.
    Trade,
}

impl Bag {
    /// All three.
    pub const ALL: [Self; 3] = [Self::Hold, Self::Equip, Self::Trade];
}

impl fmt::Display for Bag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["hold", "equip", "trade"][*self as usize])
    }
}

impl FromStr for Bag {
    type Err = Failure;

    fn from_str(name: &str) -> Result<Self, Failure> {
        let found = Self::ALL.into_iter().find(|bag| bag.to_string() == fold(name));
        let missing = format!("bag `{name}`, only hold, equip and trade");
        found.ok_or_else(|| Failure::new(FailureKind::Missing, missing))
    }
}

/// Those of one item that are in one bag.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stack {
    /// The item.
    pub item: Arc<str>,
    /// The bag.
    pub bag: Bag,
    /// How many.
    pub count: Amount,
    /// The value of one.
    pub value: Amount,
    /// Whether one of them is worn or wielded.
    pub equipped: bool,
    /// Whether the player has settled where they go.
    pub pinned: bool,
}

/// Where the player has put a character's items, by their names. Frozen, as a save's types are.
#[derive(Serialize, Deserialize)]
pub struct PackedPins(Vec<(Arc<str>, [i64; 3])>);

/// Items and their counts.
pub(crate) type Goods = Vec<(u32, Amount)>;
/// For each item, in order, how many are in each bag.
pub(crate) type Sorted = Vec<(u32, [Amount; 3])>;

pub(crate) fn slot(item: u32) -> Slot {
    Slot::Keyed(Kind::BAG, Key::Item(item))
}

pub(crate) fn count(state: &State, id: Id, item: u32) -> Amount {
    state.amount(id, slot(item)).unwrap_or_default()
}

pub(crate) fn total(goods: &[(u32, Amount)]) -> Amount {
    goods.iter().fold(Amount::ZERO, |sum, entry| sum + entry.1)
}

/// What a thing has in its bag, in the order of the items.
pub(crate) fn contents(state: &State, id: Id) -> Goods {
    let item = |(key, count)| if let Key::Item(item) = key { Some((item, count)) } else { None };
    state.keys(id, Kind::BAG).filter_map(item).filter(|entry| entry.1 > Amount::ZERO).collect()
}

/// How much more a bin can take.
pub(crate) fn room(state: &State, id: Id, slot: Slot) -> Amount {
    let held = state.amount(id, slot).zip(state.bin_def(id, slot));
    held.map_or(Amount::ZERO, |(amount, bin)| bin.max - amount)
}

/// How much a bin can give.
pub(crate) fn spare(state: &State, id: Id, slot: Slot) -> Amount {
    let held = state.amount(id, slot).zip(state.bin_def(id, slot));
    held.map_or(Amount::ZERO, |(amount, bin)| amount - bin.min.max(Amount::ZERO)).max(Amount::ZERO)
}

pub(crate) fn add(state: &mut State, id: Id, slot: Slot, by: Amount) {
    if let Some(amount) = state.amount(id, slot).filter(|_| by != Amount::ZERO) {
        state.set_amount(id, slot, amount + by);
    }
}

/// Moves as much of `most` as one thing can spare and the other has room for, and returns that.
pub(crate) fn hand_over(state: &mut State, from: Id, to: Id, slot: Slot, most: Amount) -> Amount {
    let moved = most.min(spare(state, from, slot)).min(room(state, to, slot)).max(Amount::ZERO);
    add(state, from, slot, -moved);
    add(state, to, slot, moved);
    moved
}

/// Pins, cut down to the count that there is. Those for trade give way first.
fn within(mut pins: [Amount; 3], mut count: Amount) -> [Amount; 3] {
    for bag in [Bag::Equip, Bag::Hold, Bag::Trade] {
        pins[bag as usize] = pins[bag as usize].min(count);
        count = count - pins[bag as usize];
    }
    pins
}

impl Society {
    pub(crate) fn packing(&self, state: &State, who: Id) -> Result<&Packing, Failure> {
        let packing = self.role(state, who).and_then(|role| role.packing.as_ref());
        packing.ok_or_else(|| refusal(format!("{} has no `packing`", state.label(who))))
    }

    /// How a character would sort these goods, which are in the order of the items.
    pub(crate) fn sort(&self, survey: &Survey<'_>, who: Id, goods: &[(u32, Amount)]) -> Sorted {
        let pinned = |&(item, count): &(u32, Amount)| {
            (item, within(self.pins.get(&(who, item)).copied().unwrap_or_default(), count))
        };
        let mut sorted: Sorted = goods.iter().map(pinned).collect();
        let loose = |at: usize, bags: [Amount; 3]| goods[at].1 - bags[0] - bags[1] - bags[2];
        let dice = survey.state.dice(who, Purpose::Society);
        let scene = survey.scene(Some(who), &dice);
        let preferences = self.packing(survey.state, who).map_or(&[][..], |it| &it.preferences);
        for preference in
            preferences.iter().filter(|it| it.when.iter().all(|w| w.holds.holds(&scene)))
        {
            let (mut left, into) = (preference.most, preference.into as usize);
            for item in &preference.items {
                let Ok(at) = goods.binary_search_by_key(item, |entry| entry.0) else { continue };
                let bags = &mut sorted[at].1;
                bags[into] = bags[into] + loose(at, *bags).min(left - bags[into]).max(Amount::ZERO);
                left = left - bags[into];
            }
        }
        for (at, (item, bags)) in sorted.iter_mut().enumerate() {
            let has_value = self.content.items[*item as usize].value > Amount::ZERO;
            let into = if has_value { Bag::Trade } else { Bag::Hold } as usize;
            bags[into] = bags[into] + loose(at, *bags);
        }
        sorted
    }

    pub(crate) fn sorted(&self, survey: &Survey<'_>, who: Id) -> Sorted {
        self.sort(survey, who, &contents(survey.state, who))
    }

    pub(crate) fn trade_bag(&self, survey: &Survey<'_>, who: Id) -> Goods {
        let for_trade = |(item, bags): (u32, [Amount; 3])| (item, bags[Bag::Trade as usize]);
        self.sorted(survey, who)
            .into_iter()
            .map(for_trade)
            .filter(|it| it.1 > Amount::ZERO)
            .collect()
    }

    /// The best of the equip bag for each slot.
    fn equipment(&self, sorted: &Sorted) -> Vec<u32> {
        let item = |index: u32| &self.content.items[index as usize];
        let at_hand = sorted.iter().filter(|(_, bags)| bags[Bag::Equip as usize] >= Amount::ONE);
        let mut worn: Vec<_> =
            at_hand.map(|it| it.0).filter(|&it| item(it).slot.is_some()).collect();
        worn.sort_by_key(|&it| (&item(it).slot, -item(it).power, -item(it).value));
        worn.dedup_by_key(|it| &item(*it).slot);
        worn
    }

    /// What is in each of a character's bags.
    pub fn bags(&self, survey: &Survey<'_>, who: Id) -> Result<Vec<Stack>, Failure> {
        self.packing(survey.state, who)?;
        let sorted = self.sorted(survey, who);
        let worn = self.equipment(&sorted);
        let stack = |bag: Bag, &(item, bags): &(u32, [Amount; 3])| Stack {
            item: survey.state.words.items.get(item).clone(),
            bag,
            count: bags[bag as usize],
            value: self.content.items[item as usize].value,
            equipped: bag == Bag::Equip && worn.contains(&item),
            pinned: self.pins.get(&(who, item)).is_some_and(|it| it[bag as usize] > Amount::ZERO),
        };
        let all = Bag::ALL.into_iter().flat_map(|bag| sorted.iter().map(move |it| stack(bag, it)));
        Ok(all.filter(|stack| stack.count > Amount::ZERO).collect())
    }

    /// Moves items between bags, and pins all of that item where they then are.
    pub fn move_item(
        &mut self,
        cast: &mut Cast<'_, '_>,
        who: Id,
        (item, count): (u32, Amount),
        [from, to]: [Bag; 2],
    ) -> Result<(), Failure> {
        let survey = cast.bodies.survey();
        self.packing(survey.state, who)?;
        let found = self.sorted(&survey, who).into_iter().find(|entry| entry.0 == item);
        let mut bags = found.map(|entry| entry.1).unwrap_or_default();
        let (held, name) = (bags[from as usize], survey.state.words.items.get(item));
        if count <= Amount::ZERO {
            return Err(refusal("a count must be above 0"));
        } else if count > held {
            return Err(refusal(format!("the {from} bag has {held} {name}, not {count}")));
        }
        bags[from as usize] = held - count;
        bags[to as usize] = bags[to as usize] + count;
        self.pins.insert((who, item), bags);
        self.repack(cast, who);
        Ok(())
    }

    /// Leaves an item to the character's preferences again.
    pub fn unpin_item(&mut self, cast: &mut Cast<'_, '_>, who: Id, item: u32) {
        self.pins.remove(&(who, item));
        self.repack(cast, who);
    }

    /// A character's pins, for it to take to another world.
    pub fn pack_pins(&self, state: &State, who: Id) -> PackedPins {
        let pins = self.pins.range((who, 0)..=(who, u32::MAX));
        let named = |(&(_, item), pins): (&(Id, u32), &[Amount; 3])| {
            (state.words.items.get(item).clone(), pins.map(Amount::millionths))
        };
        PackedPins(pins.map(named).collect())
    }

    /// Gives a character that has just arrived its pins, and sorts what it has brought.
    pub fn unpack_pins(&mut self, cast: &mut Cast<'_, '_>, who: Id, pins: &PackedPins) {
        let state = &*cast.bodies.state;
        let has_bags = self.packing(state, who).is_ok();
        for (item, pins) in pins.0.iter().filter(|_| has_bags) {
            let pins = pins.map(|pin| Amount::from_millionths(pin.max(0)));
            self.pins.extend(state.words.items.find(item).map(|item| ((who, item), pins)));
        }
        self.repack(cast, who);
    }

    /// Brings the bins that tell of a character's bags up to date.
    pub(crate) fn repack(&mut self, cast: &mut Cast<'_, '_>, who: Id) {
        let survey = cast.bodies.survey();
        let Ok(size) = self.packing(survey.state, who).map(|it| it.trade_size) else { return };
        let spent = |&(_, item): &(Id, u32), pins: &mut [Amount; 3]| {
            *pins = within(*pins, count(survey.state, who, item));
            *pins == [Amount::ZERO; 3]
        };
        self.pins.extract_if((who, 0)..=(who, u32::MAX), spent).count();
        let (worn, content) = (self.equipment(&self.sorted(&survey, who)), &self.content);
        let fill = share(total(&self.trade_bag(&survey, who)), size);
        let stars = if fill == Amount::ONE { 5.into() } else { times(fill, 4.into()) };
        let gear =
            worn.iter().fold(Amount::ZERO, |sum, &it| sum + content.items[it as usize].power);
        let bins = [content.trade_fill, content.trade_stars, content.gear];
        let mut amounts: Vec<_> = (bins.into_iter().zip([fill, stars, gear]))
            .filter_map(|(bin, amount)| Some((Slot::Bin(bin?), amount)))
            .collect();
        if let Some(bin) = content.equipped {
            let old = survey.state.keys(who, bin).map(|(key, _)| key);
            let taken_off = old.filter(|key| !worn.iter().any(|&item| *key == Key::Item(item)));
            amounts.extend(taken_off.map(|key| (Slot::Keyed(bin, key), Amount::ZERO)));
            amounts
                .extend(worn.iter().map(|&item| (Slot::Keyed(bin, Key::Item(item)), Amount::ONE)));
        }
        let state = &mut *cast.bodies.state;
        for (slot, amount) in amounts {
            let amount = state.bin_def(who, slot).map(|bin| amount.clamp(bin.min, bin.max));
            if let Some(amount) = amount.filter(|&amount| state.amount(who, slot) != Some(amount)) {
                state.set_amount(who, slot, amount);
            }
        }
        self.watch_bags(cast, who);
    }

    /// Has the bags repacked when an item comes or goes, or a preference begins or ceases to count.
    pub(crate) fn watch_bags(&self, cast: &mut Cast<'_, '_>, who: Id) {
        let Ok(packing) = self.packing(cast.bodies.state, who) else { return };
        let timer = Bell::Bags.timer(Some(who));
        cast.bodies.state.unwatch(timer);
        cast.bodies.state.watch(timer, who, Aspect::Keyed(Kind::BAG));
        for when in packing.preferences.iter().flat_map(|it| &it.when) {
            watch_turning(cast, timer, when, Some(who), None);
        }
    }

    pub(crate) fn bag_notes(&self, survey: &Survey<'_>, who: Id) -> Vec<String> {
        let stacks = self.bags(survey, who).unwrap_or_default();
        let describe = |stack: &Stack| {
            let worn = if stack.equipped { " (equipped)" } else { "" };
            let pinned = if stack.pinned { " (the player's choice)" } else { "" };
            format!("{} {}{worn}{pinned}", stack.count, stack.item)
        };
        let line = |stacks: &[Stack]| {
            let list: Vec<_> = stacks.iter().map(describe).collect();
            format!("{} bag: {}", stacks[0].bag, list.join(", "))
        };
        stacks.chunk_by(|a, b| a.bag == b.bag).map(line).collect()
    }
}
