//! Nudging characters who decide for themselves.

use super::lines;
use crate::{Call, Command, Outcome};

pub(super) fn commands() -> Vec<Command> {
    vec![
        Command::new(
            "goal WHO STARS GOAL",
            "Gives a goal 1 to 4 stars, or with 0 drops it. It is not exported.",
            goal,
        )
        .undoable(),
        Command::new(
            "tell WHO CLAIM",
            "Has a character believe something, such as `counter.bread = 0`.",
            tell,
        )
        .undoable(),
        Command::new("beliefs [WHO]", "Lists what a character believes.", beliefs),
    ]
}

fn goal(call: &mut Call<'_>) -> Outcome {
    match (call.thing()?, call.number()?, call.text()?) {
        (id, 0, goal) => call.world.drop_goal(id, goal)?,
        (id, stars, goal) => call.world.set_goal(id, goal, stars)?,
    }
    Ok(String::new())
}

fn tell(call: &mut Call<'_>) -> Outcome {
    let (id, claim) = (call.thing()?, call.text()?);
    call.world.tell(id, claim, None)?;
    Ok(String::new())
}

fn beliefs(call: &mut Call<'_>) -> Outcome {
    let id = call.thing()?;
    call.end()?;
    Ok(lines(call.world.beliefs(id)?.iter().map(ToString::to_string)))
}
