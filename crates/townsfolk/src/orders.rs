//! Telling characters what to do, and asking them why.

use glam::Vec2;
use townsfolk_lang::Def;
use townsfolk_mind::{Library, Mind, NewOrder, PendingVerb, TreeId, Why};
use townsfolk_motion::{Aim, BODY_FIELDS, Heading, to_point};
use townsfolk_store::Id;

use crate::{
    Command, Error, Order, OrderId, Table, Ticket, Value, World, replay::record, systems::SYSTEMS,
};

impl World {
    /// Gives a character an order. It begins in the next step if its priority is the highest, and
    /// a [`What::OrderEnded`](crate::What::OrderEnded) event tells how it went.
    pub fn order(&mut self, id: Id, order: impl Into<Order>) -> Result<OrderId, Error> {
        let order = order.into();
        record!(self.order(id, order), Command::Order { id, order: order.clone() });
        self.row(id)?;
        let Order { step, priority, target, replaces } = order;
        target.map(|target| self.living(target)).transpose()?;
        let tree = self.compile(step.0)?;
        self.give(id, NewOrder { tree, priority, target, replaces })
    }

    fn compile(&mut self, step: Def) -> Result<TreeId, Error> {
        Error::unless(|report| self.cast(|cast| cast.compile(step, report)))
    }

    fn give(&mut self, id: Id, order: NewOrder) -> Result<OrderId, Error> {
        self.cast(|cast| cast.give(id, order)).map(OrderId::from_bits).ok_or_else(|| {
            Error::invalid(format!("a character has at most {} orders", Mind::MOST_ORDERS))
        })
    }

    /// Has a character's mind run in the next step, if `change` says that it changed it.
    pub(crate) fn change_mind(
        &mut self,
        id: Id,
        change: impl FnOnce(&mut Mind, &mut Library) -> bool,
    ) -> Result<bool, Error> {
        self.row(id)?;
        Ok(self.cast(|cast| cast.change(id, change)))
    }

    /// Cancels an order. One that has already ended is left alone.
    pub fn cancel(&mut self, id: Id, order: OrderId) -> Result<(), Error> {
        record!(self.cancel(id, order), Command::Cancel { id, order });
        self.change_mind(id, |mind, _| mind.cancel(Some(order.to_bits()))).map(drop)
    }

    /// Cancels all of a character's orders, steering too, and so hands it back to its routine.
    pub fn cancel_all(&mut self, id: Id) -> Result<(), Error> {
        record!(self.cancel_all(id), Command::CancelAll { id });
        self.change_mind(id, |mind, _| mind.cancel(None)).map(drop)
    }

    /// Gives a character another routine, or none.
    pub fn set_routine(&mut self, id: Id, routine: Option<Value>) -> Result<(), Error> {
        record!(
            self.set_routine(id, routine),
            Command::SetRoutine { id, routine: routine.clone() }
        );
        self.row(id)?;
        let tree = routine.map(|step| self.compile(step.0)).transpose()?;
        self.change_mind(id, |mind, library| {
            mind.set_routine(tree, library);
            true
        })
        .map(drop)
    }

    /// Ends a character's wait for one of the host's verbs, as done or as failed for a reason.
    pub fn finish_verb(
        &mut self,
        id: Id,
        ticket: Ticket,
        result: Result<(), &str>,
    ) -> Result<(), Error> {
        record!(
            self.finish_verb(id, ticket, result),
            Command::FinishVerb { id, ticket, failure: result.err().map(String::from) }
        );
        match self
            .change_mind(id, |mind, library| mind.finish(ticket.to_bits(), result, library))?
        {
            true => Ok(()),
            false => {
                Err(Error::invalid(format!("{} is not waiting on ticket {ticket}", self.label(id))))
            }
        }
    }

    /// The host's verbs that characters are waiting on. Ask after a restore or a skip.
    pub fn pending_verbs(&self) -> Vec<PendingVerb> {
        self.read_minds(|minds| {
            let minds = minds.iter().zip(self.characters());
            minds.filter_map(|(mind, &id)| mind.pending_verb(id, &self.minds.library)).collect()
        })
    }

    /// Makes a character a player, and steers it: it goes that way, sliding along walls and taking
    /// the doors that it steps into, until it is steered otherwise.
    ///
    /// A direction shorter than 1 is slower, and zero stands. Steering is an order of the
    /// [default priority](Order::DEFAULT_PRIORITY). Others of that priority run ahead of it, and any
    /// direction but zero cancels them, as the stick overrules a click.
    pub fn steer(&mut self, id: Id, direction: Vec2) -> Result<(), Error> {
        record!(self.steer(id, direction), Command::Steer { id, direction });
        let row = self.row(id)?;
        if !direction.is_finite() {
            return Err(Error::invalid("a direction must be finite"));
        }
        if self.read_minds(|minds| minds[row].steering()).is_none() {
            self.give(id, Mind::steer_order(Order::DEFAULT_PRIORITY))?;
        }
        self.change_mind(id, |mind, _| mind.steer(Aim::heading(direction))).map(drop)
    }

    /// Changes how a character moves, by the keys `speed`, `profile`, `solid`, `moved_by` and
    /// `arrive_within`. A walk that is under way goes on by the route that now suits it.
    pub fn set_body(&mut self, id: Id, body: Table) -> Result<(), Error> {
        record!(self.set_body(id, body), Command::SetBody { id, body: body.clone() });
        let (row, mut def) = (self.row(id)?, body.into_def());
        self.act(|bodies, _, _| {
            let body = Error::unless(|report| {
                townsfolk_lang::Shape::Record(&[BODY_FIELDS]).check(&mut def, report);
                Some(bodies.body(row).with(&def, bodies.geography, report))
            })?;
            bodies.set_body(row, body);
            Ok(())
        })
    }

    /// Fills `out` with where to move each character that has `moved_by = "host"`.
    pub fn headings(&self, out: &mut Vec<Heading>) {
        out.clear();
        self.survey(|survey| out.extend(survey.headings()));
    }

    /// Says where the host has moved characters that have `moved_by = "host"`, each on its map.
    pub fn report_positions(&mut self, reports: &[(Id, Vec2)]) -> Result<(), Error> {
        record!(
            self.report_positions(reports),
            Command::ReportPositions { reports: reports.into() }
        );
        self.survey(|survey| {
            reports.iter().try_for_each(|&(id, position)| {
                match (self.row(id)?, to_point(position)) {
                    (row, Some(_)) if survey.is_hosted(row) => Ok(()),
                    (_, Some(_)) => {
                        Err(Error::invalid(format!("the host does not move {}", self.label(id))))
                    }
                    (_, None) => Err(Error::invalid(format!("{position} is not a position"))),
                }
            })
        })?;
        self.act(|bodies, _, _| {
            for &(id, position) in reports {
                if let Some((row, point)) = bodies.state.row(id).zip(to_point(position)) {
                    bodies.report(row, point);
                }
            }
        });
        Ok(())
    }

    /// Why a thing does what it does: a character's orders and last failure, what each of its rules
    /// is waiting for, or a carrier's errand.
    pub fn why(&self, id: Id) -> Result<Why, Error> {
        self.living(id)?;
        let explain = |row: usize| {
            self.survey(|survey| self.brains[row].why(row, survey, &self.minds.library))
        };
        let mut why = self.row(id).map(explain).unwrap_or_default();
        why.notes.extend(self.economy_notes(id));
        why.notes.extend(SYSTEMS.iter().flat_map(|system| system.notes(self, id)));
        why.notes.extend(self.use_note(id));
        Ok(why)
    }

    /// How a door stands, and how many use a door or a unit or wait for it.
    fn use_note(&self, id: Id) -> Option<String> {
        let state = &self.store.state;
        let (users, line) = (state.claims.holders(id).count(), state.claims.line(id).count());
        if state.kind_id(id) != Some(townsfolk_store::KindId::DOOR) {
            return (users + line > 0).then(|| format!("claimed by {users}, with {line} in line"));
        }
        let is_open = self.bin(id, "open").is_ok_and(|open| open > 0.into());
        let stands = if is_open { "open" } else { "closed" };
        Some(format!("{stands}, with {users} passing and {line} in line"))
    }
}
