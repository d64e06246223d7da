//! The three bags, and trade.

use townsfolk_lang::Amount;
use townsfolk_society::{Bag, Deal, Stack};

use crate::{Command, Error, Id, Value, World, replay::record};

impl World {
    fn item_and_count(&self, item: &str, count: Value) -> Result<(u32, Amount), Error> {
        let item =
            self.store.state.words.items.resolve("item", item, 0..0).map_err(Error::mistake)?;
        let not_one = || Error::invalid(format!("{count} is not an amount"));
        Ok((item, count.0.amount().ok_or_else(not_one)?))
    }

    /// What a thing whose kind has `packing` has in each: hold, then equip, then trade.
    pub fn bags(&self, id: Id) -> Result<Vec<Stack>, Error> {
        self.living(id)?;
        self.survey(|survey| self.society().bags(survey, id)).map_err(Error::Failed)
    }

    /// Moves items from one bag to another. All that the character now has of that item then stay
    /// where they are, whatever it prefers.
    pub fn move_item(
        &mut self,
        id: Id,
        item: &str,
        count: impl Into<Value>,
        from: Bag,
        to: Bag,
    ) -> Result<(), Error> {
        let count = count.into();
        record!(
            self.move_item(id, item, count, from, to),
            Command::Society(super::SocietyCommand::MoveItem {
                id,
                item: item.into(),
                count: count.clone(),
                from,
                to
            })
        );
        let items = self.item_and_count(item, count)?;
        self.command_society(&[id], |society, cast| society.move_item(cast, id, items, [from, to]))
    }

    /// Undoes [`move_item`](Self::move_item), so that the character's preferences count again.
    pub fn unpin_item(&mut self, id: Id, item: &str) -> Result<(), Error> {
        record!(
            self.unpin_item(id, item),
            Command::Society(super::SocietyCommand::UnpinItem { id, item: item.into() })
        );
        let (item, _) = self.item_and_count(item, 0.into())?;
        self.living(id)?;
        self.socially(|society, cast| society.unpin_item(cast, id, item));
        Ok(())
    }

    /// Takes items out of a thing's bag, and leaves them in a `pile` where it stands.
    pub fn drop_item(&mut self, id: Id, item: &str, count: impl Into<Value>) -> Result<(), Error> {
        let count = count.into();
        record!(
            self.drop_item(id, item, count),
            Command::Society(super::SocietyCommand::DropItem {
                id,
                item: item.into(),
                count: count.clone()
            })
        );
        let (item, count) = self.item_and_count(item, count)?;
        self.command_society(&[id], |society, cast| society.drop_item(cast, id, item, count))
    }

    /// Gives a character the items and the money of a unit, or of a character with no health. Unlike
    /// the verb it works at any distance, as do [`sell`](Self::sell) and [`barter`](Self::barter).
    pub fn loot(&mut self, id: Id, from: Id) -> Result<Deal, Error> {
        record!(self.loot(id, from), Command::Society(super::SocietyCommand::Loot { id, from }));
        self.command_society(&[id, from], |society, cast| society.loot(cast, id, from))
    }

    /// Sells a character's trade bag, the dearest first, as far as the shop buys it and can pay.
    pub fn sell(&mut self, id: Id, shop: Id) -> Result<Deal, Error> {
        record!(self.sell(id, shop), Command::Society(super::SocietyCommand::Sell { id, shop }));
        self.command_society(&[id, shop], |society, cast| society.sell(cast, id, shop))
    }

    /// Has each of two characters take what it wants of the other's trade bag, and settle the
    /// difference. It is refused if nothing would change hands.
    pub fn barter(&mut self, id: Id, with: Id) -> Result<Deal, Error> {
        record!(
            self.barter(id, with),
            Command::Society(super::SocietyCommand::Barter { id, with })
        );
        self.command_society(&[id, with], |society, cast| society.barter(cast, id, with))
    }

    /// What [`barter`](Self::barter) would come to.
    pub fn quote_barter(&self, id: Id, with: Id) -> Result<Deal, Error> {
        self.living(id).and(self.living(with))?;
        self.survey(|survey| self.society().quote_barter(survey, id, with)).map_err(Error::Failed)
    }
}
