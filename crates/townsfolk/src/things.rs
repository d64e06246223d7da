//! Characters and units: who they are, and their bins and links.

use std::sync::Arc;

use townsfolk_lang::{Amount, Key, Mistake, Slot};
use townsfolk_store::{Failure, FailureKind, Id, Kind, KindId, Purpose, Rule};

use crate::{Command, Error, Spawn, Value, World, replay::record};

impl World {
    /// Adds a character or a unit.
    pub fn spawn(&mut self, spawn: Spawn) -> Result<Id, Error> {
        record!(self.spawn(spawn), Command::Spawn(spawn.clone()));
        self.spawn_one(spawn.0.into_def())
    }

    /// Removes a character, a unit or a hotspot. Its actions exit, and its claims are released.
    pub fn despawn(&mut self, id: Id) -> Result<(), Error> {
        record!(self.despawn(id), Command::Despawn { id });
        self.movable(id)?;
        self.remove(id);
        Ok(())
    }

    /// Refuses the things that stand for the world, a map or a door.
    pub(crate) fn movable(&self, id: Id) -> Result<(), Error> {
        match self.store.state.kind_id(id).ok_or(Error::Gone(id))? {
            KindId::GLOBAL | KindId::MAP | KindId::DOOR => {
                Err(Error::invalid(format!("{} is a map or a door", self.label(id))))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn living(&self, id: Id) -> Result<&Kind, Error> {
        self.store.state.kind(id).ok_or(Error::Gone(id))
    }

    /// A character's place in the columns.
    pub(crate) fn row(&self, id: Id) -> Result<usize, Error> {
        self.store.state.row(id).filter(|&row| row < self.brains.len()).ok_or_else(|| {
            match self.exists(id) {
                true => Error::NotACharacter(self.label(id).to_string()),
                false => Error::Gone(id),
            }
        })
    }

    /// Whether a thing exists.
    pub fn exists(&self, id: Id) -> bool {
        self.store.state.is_alive(id)
    }

    /// A thing's name, if it exists and has one.
    pub fn name(&self, id: Id) -> Option<&str> {
        self.store.state.name(id).map(|name| &**name)
    }

    /// What to call a thing: its name, or else its kind and a number, such as `hen #12`.
    pub fn label(&self, id: Id) -> Arc<str> {
        self.store.state.label(id)
    }

    /// The name of a thing's kind. The library's own are `hotspot`, `map` and `door`.
    pub fn kind(&self, id: Id) -> Result<&str, Error> {
        let kind = self.living(id)?;
        Ok(if kind.is_built_in() {
            kind.name[1..].split([':', ')']).next().unwrap_or("")
        } else {
            &kind.name
        })
    }

    /// The host's own number for a thing. It is 0 until it is set.
    pub fn handle(&self, id: Id) -> Result<u64, Error> {
        self.store.state.handle(id).ok_or(Error::Gone(id))
    }

    /// Sets the host's own number for a thing. It is saved, and means nothing to the world.
    pub fn set_handle(&mut self, id: Id, handle: u64) -> Result<(), Error> {
        record!(self.set_handle(id, handle), Command::SetHandle { id, handle });
        self.living(id)?;
        self.store.state.set_handle(id, handle);
        Ok(())
    }

    /// One of a thing's bins.
    fn slot(&self, id: Id, bin: &str) -> Result<Slot, Error> {
        let (kind, names) = (self.living(id)?, &self.store.state.words.bins);
        names.find(bin).filter(|&bin| kind.bin_slot(bin).is_some()).map(Slot::Bin).ok_or_else(
            || {
                let known = kind.bins.iter().map(|bin| &**names.get(bin.name));
                Error::mistake(Mistake::unknown("bin", bin, known, 0..0))
            },
        )
    }

    /// The amount in one of a thing's bins.
    pub fn bin(&self, id: Id, bin: &str) -> Result<Amount, Error> {
        self.store.state.amount(id, self.slot(id, bin)?).ok_or(Error::Gone(id))
    }

    /// Fills `out` with one bin of many things, in their order: `None` for a thing that is gone or
    /// lacks the bin.
    pub fn bin_of_each(
        &self,
        bin: &str,
        ids: &[Id],
        out: &mut Vec<Option<Amount>>,
    ) -> Result<(), Error> {
        let state = &self.store.state;
        let bin = state.words.bins.resolve("bin", bin, 0..0).map_err(Error::mistake)?;
        out.clear();
        out.extend(ids.iter().map(|&id| state.bin_ahead(id, bin, 0)));
        Ok(())
    }

    /// The name and amount of each of a thing's bins.
    pub fn bins_of(&self, id: Id) -> Result<Vec<(&str, Amount)>, Error> {
        let state = &self.store.state;
        let read = |bin: u32| Some((&**state.words.bins.get(bin), state.bin_ahead(id, bin, 0)?));
        Ok(self.living(id)?.bins.iter().filter_map(|bin| read(bin.name)).collect())
    }

    /// The amount in one of the world's own bins.
    pub fn global(&self, bin: &str) -> Result<Amount, Error> {
        self.bin(self.store.state.global(), bin)
    }

    /// How many of an item a thing has in its bag.
    pub fn item(&self, id: Id, item: &str) -> Result<Amount, Error> {
        let state = &self.store.state;
        let item = state.words.items.resolve("item", item, 0..0).map_err(Error::mistake)?;
        state.amount(id, Slot::Keyed(Kind::BAG, Key::Item(item))).ok_or(Error::Gone(id))
    }

    /// Sets a bin to a number or a truth. Out of the bin's range, it clamps or is refused, as an
    /// effect would.
    pub fn set_bin(&mut self, id: Id, bin: &str, amount: impl Into<Value>) -> Result<(), Error> {
        let amount = amount.into();
        record!(
            self.set_bin(id, bin, amount),
            Command::SetBin { id, bin: bin.into(), amount: amount.clone() }
        );
        let (slot, value) = (self.slot(id, bin)?, amount);
        let amount =
            value.0.amount().ok_or_else(|| Error::invalid(format!("{value} is not an amount")))?;
        let state = &mut self.store.state;
        if state.bin_def(id, slot).is_some_and(|def| def.is_reckoned) {
            return Err(Error::invalid(format!("`{bin}` is worked out, and can only be read")));
        }
        let held = state.bin_def(id, slot).and_then(|def| def.admit(amount)).ok_or_else(|| {
            Error::Failed(Failure::new(FailureKind::OutOfRange, format!("{bin} = {amount}")))
        })?;
        state.set_amount(id, slot, held);
        Ok(())
    }

    /// Sets one of the world's own bins.
    pub fn set_global(&mut self, bin: &str, amount: impl Into<Value>) -> Result<(), Error> {
        let amount = amount.into();
        record!(
            self.set_global(bin, amount),
            Command::SetGlobal { bin: bin.into(), amount: amount.clone() }
        );
        self.set_bin(self.store.state.global(), bin, amount)
    }

    fn link_index(&self, id: Id, link: &str) -> Result<u32, Error> {
        let (kind, names) = (self.living(id)?, &self.store.state.words.links);
        names.find(link).filter(|link| kind.links.contains(link)).ok_or_else(|| {
            let known = kind.links.iter().map(|&link| &**names.get(link));
            Error::mistake(Mistake::unknown("link", link, known, 0..0))
        })
    }

    /// The living thing that one of a thing's links leads to.
    pub fn link(&self, id: Id, link: &str) -> Result<Option<Id>, Error> {
        Ok(self.store.state.link(id, self.link_index(id, link)?))
    }

    /// Points a link at a thing, or at none. A unit that `counts` the link refuses when it is full.
    pub fn set_link(&mut self, id: Id, link: &str, to: Option<Id>) -> Result<(), Error> {
        record!(self.set_link(id, link, to), Command::SetLink { id, link: link.into(), to });
        let link = self.link_index(id, link)?;
        to.map(|to| self.living(to)).transpose()?;
        if let Some(full) = to.filter(|_| !self.store.state.can_link(id, link, to)) {
            let (kind, full) = (townsfolk_store::FailureKind::Taken, self.store.state.label(full));
            return Err(Error::Failed(townsfolk_store::Failure::new(kind, full)));
        }
        self.store.state.set_link(id, link, to);
        Ok(())
    }

    /// The name of every kind that the world defines.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.store.state.kinds.iter().filter(|kind| !kind.is_built_in()).map(|kind| &*kind.name)
    }

    /// Those of the [`kinds`](Self::kinds) that are carriers.
    #[doc(hidden)]
    pub fn carrier_kinds(&self) -> impl Iterator<Item = &str> {
        self.store
            .state
            .kinds
            .iter()
            .filter(|kind| kind.carrier && !kind.is_built_in())
            .map(|kind| &*kind.name)
    }

    /// The name and amount of each of the world's own bins.
    pub fn globals(&self) -> Vec<(&str, Amount)> {
        self.bins_of(self.store.state.global()).unwrap_or_default()
    }

    /// The name and count of each item in a thing's bag.
    pub fn items_of(&self, id: Id) -> Result<Vec<(&str, Amount)>, Error> {
        self.living(id)?;
        let items = self.store.state.words.items.iter();
        let counted = items.filter_map(|item| Some((item, self.item(id, item).ok()?)));
        Ok(counted.filter(|&(_, count)| count != Amount::default()).collect())
    }

    /// The name of each of a thing's links, and the living thing that it leads to.
    pub fn links_of(&self, id: Id) -> Result<Vec<(&str, Option<Id>)>, Error> {
        let state = &self.store.state;
        let links = self.living(id)?.links.iter();
        Ok(links.map(|&link| (&**state.words.links.get(link), state.link(id, link))).collect())
    }

    /// Those who hold a claim on a thing.
    pub fn claimants(&self, id: Id) -> Result<Vec<Id>, Error> {
        self.living(id)?;
        Ok(self.store.state.claims.holders(id).collect())
    }

    /// The value of an expression of the rule language, with `actor` as `self` and `target` as
    /// `target`. A truth is 1 or 0, and a missing value is `None`.
    pub fn evaluate(
        &self,
        actor: Option<Id>,
        target: Option<Id>,
        expression: &str,
    ) -> Result<Option<Amount>, Error> {
        actor.into_iter().chain(target).try_for_each(|id| self.living(id).map(drop))?;
        let code = self.store.state.words.number(expression).map_err(Error::mistake)?;
        let dice = self.store.state.command_dice(Purpose::Host);
        Ok(self.survey(|survey| code.number(&survey.scene(actor, &dice).about(target))))
    }

    /// Applies effects of the rule language, whole or not at all, with `actor` as `self`.
    pub fn apply_effects(
        &mut self,
        actor: Option<Id>,
        target: Option<Id>,
        effects: &str,
    ) -> Result<(), Error> {
        record!(
            self.apply_effects(actor, target, effects),
            Command::ApplyEffects { actor, target, effects: effects.into() }
        );
        actor.into_iter().chain(target).try_for_each(|id| self.living(id).map(drop))?;
        let then = self.store.state.words.effects(effects).map_err(Error::mistake)?;
        let (rule, dice) =
            (Rule { then, ..Rule::default() }, self.store.state.command_dice(Purpose::Host));
        let proposal =
            self.survey(|survey| survey.scene(actor, &dice).about(target).propose(&rule));
        proposal.map_err(Error::Failed)?.commit(&mut self.store.state);
        self.store.state.next_serial();
        Ok(())
    }
}
