//! Watching and nudging characters who decide for themselves: goals, beliefs, reactions and states.

use townsfolk_mind::{Belief, GoalStack, beliefs_of};
use townsfolk_store::{Id, check_noise};

use crate::{Command, Error, Place, World, replay::record};

impl World {
    /// A character's goals, each as a stack down to its next step.
    pub fn goals(&self, id: Id) -> Result<Vec<GoalStack>, Error> {
        let row = self.row(id)?;
        Ok(self.survey(|survey| self.brains[row].goal_stacks(row, survey, &self.minds.library)))
    }

    /// Gives a character a goal, or rates one that it has anew: 1 to 4 stars, or 5 for at once.
    ///
    /// A goal is a name under `[goals]` with its number filled in, such as `reach level 14`, or any
    /// condition. A character with no routine takes up `pursue goals` as one.
    pub fn set_goal(&mut self, id: Id, goal: &str, stars: u8) -> Result<(), Error> {
        record!(self.set_goal(id, goal, stars), Command::SetGoal { id, goal: goal.into(), stars });
        self.row(id)?;
        if !(1..=5).contains(&stars) {
            return Err(Error::invalid("a goal has 1 to 4 stars, or 5 for at once"));
        }
        self.cast(|cast| cast.set_goal(id, goal, Some(i32::from(stars).into())))
            .map_err(Error::mistake)
    }

    /// Takes a goal away from a character, if it has it.
    pub fn drop_goal(&mut self, id: Id, goal: &str) -> Result<(), Error> {
        record!(self.drop_goal(id, goal), Command::DropGoal { id, goal: goal.into() });
        self.row(id)?;
        self.cast(|cast| cast.set_goal(id, goal, None)).map_err(Error::mistake)
    }

    /// Sets which of a [step](crate::GoalStep)'s branches a character takes, counted from 0, or with
    /// `None` leaves that to the character again. The choice lasts until the step is reached.
    pub fn choose_branch(
        &mut self,
        id: Id,
        step: &str,
        branch: Option<usize>,
    ) -> Result<(), Error> {
        record!(
            self.choose_branch(id, step, branch),
            Command::ChooseBranch { id, step: step.into(), branch }
        );
        self.row(id)?;
        self.cast(|cast| cast.choose_branch(id, step, branch)).map_err(Error::mistake)
    }

    /// What a character believes, the surest first. Nothing, if its kind has no `beliefs`.
    pub fn beliefs(&self, id: Id) -> Result<Vec<Belief>, Error> {
        self.row(id)?;
        Ok(self.survey(|survey| beliefs_of(id, survey)))
    }

    /// Tells a character something, true or not, such as `counter.bread = 0` or `Bram in inn`.
    ///
    /// It does not believe a teller whom it dislikes, nor what it has seen for itself in this tick.
    pub fn tell(&mut self, listener: Id, claim: &str, teller: Option<Id>) -> Result<(), Error> {
        record!(
            self.tell(listener, claim, teller),
            Command::Tell { listener, claim: claim.into(), teller }
        );
        self.row(listener)?;
        teller.map(|teller| self.living(teller)).transpose()?;
        self.cast(|cast| cast.tell(listener, claim, teller)).map_err(Error::mistake)
    }

    /// Sets off a character's reactions `on` an event of this name. `from` is their `target`.
    pub fn signal(&mut self, id: Id, name: &str, from: Option<Id>) -> Result<(), Error> {
        record!(self.signal(id, name, from), Command::Signal { id, name: name.into(), from });
        self.row(id)?;
        from.map(|from| self.living(from)).transpose()?;
        self.cast(|cast| cast.signal(id, name, from));
        Ok(())
    }

    /// Makes a noise that is heard so many cells away on its map, through walls too. It sets off
    /// reactions `on` its name or on `noise`, and those who hear it believe `from` to be there.
    pub fn make_noise(
        &mut self,
        name: &str,
        at: Place,
        cells: f32,
        from: Option<Id>,
    ) -> Result<(), Error> {
        record!(
            self.make_noise(name, at, cells, from),
            Command::MakeNoise { name: name.into(), at, cells, from }
        );
        let at = self.exact(at)?;
        from.map(|from| self.living(from)).transpose()?;
        let cells = check_noise(cells.into()).map_err(Error::invalid)?;
        self.cast(|cast| cast.make_noise(name, at, cells, from));
        Ok(())
    }

    /// Has a character take an action of its state machine, such as `jump`. Returns false, and
    /// changes nothing, if its present state has no edge for that.
    pub fn attempt(&mut self, id: Id, action: &str) -> Result<bool, Error> {
        record!(self.attempt(id, action), Command::Attempt { id, action: action.into() });
        let row = self.row(id)?;
        Ok(self.cast(|cast| cast.attempt(row, action)).map_err(Error::mistake)?.is_ok())
    }

    /// The state of a character's machine, if it has one.
    pub fn state(&self, id: Id) -> Result<Option<&str>, Error> {
        let (mind, kind) = (&self.brains[self.row(id)?], self.store.state.kind_id(id));
        Ok(kind.and_then(|kind| mind.state(kind, &self.minds.library)).map(|name| &**name))
    }
}
