//! Telling characters what to do, and asking them why.

use glam::Vec2;
use townsfolk_lang::Def;
use townsfolk_mind::{Library, Mind, NewOrder, PendingVerb, STEP, TreeId, Why};
use townsfolk_motion::{Aim, BODY_FIELDS, Heading, to_point};
use townsfolk_store::Id;

use crate::{Error, Order, OrderId, Table, Value, World};

impl World {
    /// Gives a character an order. It begins in the next step if its priority is the highest, and
    /// a [`What::OrderEnded`](crate::What::OrderEnded) event tells how it went.
    pub fn order(&mut self, id: Id, order: impl Into<Order>) -> Result<OrderId, Error> {
        let (row, Order { step, priority, target, replaces }) = (self.row(id)?, order.into());
        target.map(|target| self.living(target)).transpose()?;
        let tree = self.compile(step.0)?;
        self.give(row, NewOrder { tree, priority, target, replaces })
    }

    fn compile(&mut self, mut step: Def) -> Result<TreeId, Error> {
        let (geography, state) = (&self.motion.geography, &self.store.state);
        Error::unless(|report| {
            let fits = STEP.check(&mut step, report) && !report.has_errors();
            fits.then(|| self.minds.library.compile(&step, geography, state, report))?
        })
    }

    fn give(&mut self, row: usize, order: NewOrder) -> Result<OrderId, Error> {
        let number = self.store.state.peek_serial();
        if !self.change_mind(row, |mind, library| mind.give(order, number, library)) {
            self.minds.library.sweep(order.tree);
            return Err(Error::invalid(format!(
                "a character has at most {} orders",
                Mind::MOST_ORDERS
            )));
        }
        Ok(self.store.state.next_serial())
    }

    /// Has the mind in a row run in the next step, if `change` says that it changed it.
    fn change_mind(
        &mut self,
        row: usize,
        change: impl FnOnce(&mut Mind, &mut Library) -> bool,
    ) -> bool {
        let changed = change(&mut self.brains[row], &mut self.minds.library);
        let state = &mut self.store.state;
        state.stirred.extend(changed.then(|| state.agents()[row]));
        changed
    }

    /// Cancels an order. One that has already ended is left alone.
    pub fn cancel(&mut self, id: Id, order: OrderId) -> Result<(), Error> {
        self.change_mind(self.row(id)?, |mind, _| mind.cancel(Some(order)));
        Ok(())
    }

    /// Cancels all of a character's orders, steering too, and so hands it back to its routine.
    pub fn cancel_all(&mut self, id: Id) -> Result<(), Error> {
        self.change_mind(self.row(id)?, |mind, _| mind.cancel(None));
        Ok(())
    }

    /// Gives a character another routine, or none.
    pub fn set_routine(&mut self, id: Id, routine: Option<Value>) -> Result<(), Error> {
        let row = self.row(id)?;
        let tree = routine.map(|step| self.compile(step.0)).transpose()?;
        self.change_mind(row, |mind, library| {
            mind.set_routine(tree, library);
            true
        });
        Ok(())
    }

    /// Ends a character's wait for one of the host's verbs, as done or as failed for a reason.
    pub fn finish_verb(
        &mut self,
        id: Id,
        ticket: u64,
        result: Result<(), &str>,
    ) -> Result<(), Error> {
        match self.change_mind(self.row(id)?, |mind, library| mind.finish(ticket, result, library))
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
        let row = self.row(id)?;
        if !direction.is_finite() {
            return Err(Error::invalid("a direction must be finite"));
        }
        if self.read_minds(|minds| minds[row].steering()).is_none() {
            self.give(row, Mind::steer_order(Order::DEFAULT_PRIORITY))?;
        }
        self.change_mind(row, |mind, _| mind.steer(Aim::heading(direction)));
        Ok(())
    }

    /// Changes how a character moves, by the keys `speed`, `profile`, `solid`, `moved_by` and
    /// `arrive_within`. A walk that is under way goes on by the route that now suits it.
    pub fn set_body(&mut self, id: Id, body: Table) -> Result<(), Error> {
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
        why.notes = self.economy_notes(id);
        Ok(why)
    }
}
