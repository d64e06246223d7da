//! Bags and jobs.

use townsfolk::{
    Amount,
    society::{Bag, NewJob},
};

use super::lines;
use crate::{Call, Command, Outcome};

pub(super) fn commands() -> Vec<Command> {
    vec![
        Command::new(
            "moveitem WHO COUNT ITEM FROM TO",
            "Moves items between hold, equip and trade.",
            move_item,
        )
        .undoable(),
        Command::new("post JOB [WHO]", "Posts a job at a thing, or at the cursor's cell.", post)
            .undoable(),
        Command::new("jobs", "Lists the jobs, and who is doing each or why nobody is.", jobs),
        Command::new("canceljob NUMBER", "Takes a job off its board.", cancel).undoable(),
    ]
}

fn move_item(call: &mut Call<'_>) -> Outcome {
    let (who, count, item) = (call.thing()?, call.number::<Amount>()?, call.word()?);
    let (from, to): (Bag, Bag) = (call.word()?.parse()?, call.word()?.parse()?);
    call.end()?;
    call.world.move_item(who, item, count, from, to)?;
    Ok(String::new())
}

fn post(call: &mut Call<'_>) -> Outcome {
    let name = call.word()?;
    let job = match call.rest.trim() {
        "" => NewJob::on(name, call.cursor()?),
        _ => NewJob::at(name, call.thing()?),
    };
    call.end()?;
    Ok(format!("job {}", call.world.post_job(job)?))
}

fn jobs(call: &mut Call<'_>) -> Outcome {
    const LINES: usize = 40;
    call.end()?;
    let (world, numbers) = (&*call.world, call.world.jobs());
    let listed = numbers.iter().take(LINES).filter_map(|&number| world.job(number)).map(|job| {
        let workers: Vec<_> = job.workers.iter().map(|&who| world.label(who)).collect();
        let state = job.stall.map_or(workers.join(", "), |stall| stall.to_string());
        format!("{} {} at {}: {state}", job.id, job.name, world.label(job.target))
    });
    Ok(lines(
        listed
            .chain((numbers.len() > LINES).then(|| format!("and {} more", numbers.len() - LINES))),
    ))
}

fn cancel(call: &mut Call<'_>) -> Outcome {
    let job = townsfolk::society::JobId::from_bits(call.number()?);
    call.end()?;
    call.world.cancel_job(job)?;
    Ok(String::new())
}
