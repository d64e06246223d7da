//! The generated city of 20,000 characters with minds, alone and as 200 tribes of 100.
//!
//! Times are one thread's CPU time, and a step includes reading every position. The two worlds take
//! turns, a second each, so that whatever else the machine does weighs on both alike.

use std::{error::Error, hint::black_box};

use cpu_time::ThreadTime;
use townsfolk::{EventFilter, EventKind, Spawn, What, World};
use townsfolk_gen::City;

const TRIBES: usize = 200;
const MEMBERS: usize = 100;
const SECOND: usize = City::TICKS_PER_SECOND as usize;
/// In seconds, which are minutes on the game clock.
const WARM_UP: usize = 180;
const MEASURED: usize = 600;

const CLANS: &str = "benches/society/clans.toml";

fn city(has_tribes: bool) -> Result<World, Box<dyn Error>> {
    let mut builder = World::builder();
    for file in City::new((TRIBES * MEMBERS) as u32).minds().files()? {
        let worker =
            "[kinds.commuter]\nwork = true\ndeclines = 'self.hunger > 0.8 or self.tiredness > 0.8'";
        let text =
            if has_tribes { file.text.replace("[kinds.commuter]", worker) } else { file.text };
        builder = builder.file(&file.path, text);
    }
    let mut world = if has_tribes {
        builder.file("clans.toml", std::fs::read_to_string(CLANS)?)
    } else {
        builder
    }
    .build()?;
    world.set_threads(1);
    world.set_event_filter(EventFilter::default().kinds(&[EventKind::Society]));
    if has_tribes {
        let mut people = world.characters().to_vec();
        people.sort_by_key(|&id| world.link(id, "home").ok());
        for members in people.chunks(MEMBERS) {
            let home = world.link(members[0], "home")?.ok_or("everyone has a home")?;
            let tribe = world.spawn(Spawn::new("clan", "random home"))?;
            world.teleport(tribe, world.place_of(home)?)?;
            members.iter().try_for_each(|&id| world.set_link(id, "tribe", Some(tribe)))?;
        }
    }
    Ok(world)
}

/// Prints the figures, and returns whether they meet the target.
pub fn run() -> Result<bool, Box<dyn Error>> {
    let (mut worlds, mut times) = ([city(false)?, city(true)?], [Vec::new(), Vec::new()]);
    let (mut positions, mut at_work, mut jobs, mut plans) = (Vec::new(), 0, 0, 0);
    for second in 0..WARM_UP + MEASURED {
        let counts = usize::from(second >= WARM_UP);
        for (world, times) in worlds.iter_mut().zip(&mut times) {
            for _ in 0..SECOND {
                let started = ThreadTime::now();
                let events = world.step();
                world.positions(&mut positions);
                black_box(&positions);
                times.extend((counts == 1).then(|| started.elapsed().as_secs_f64() * 1e3));
                for event in events.iter() {
                    let What::Society(event) = &event.what else { continue };
                    let is_done = matches!(
                        event,
                        townsfolk::society::SocietyEvent::JobEnded {
                            outcome: townsfolk::Outcome::Done,
                            ..
                        }
                    );
                    jobs += counts * usize::from(is_done);
                    plans += counts * usize::from(event.name() == "planned");
                }
            }
        }
        let world = &mut worlds[1];
        at_work += counts
            * world.characters().iter().filter(|&&id| world.job_of(id).unwrap().is_some()).count();
        // Every third second one tribe is robbed, so that planning is a part of the cost.
        if second % 3 == 0 {
            let tribe = world.tribes()[second / 3 % TRIBES];
            world.apply_effects(Some(tribe), None, "self.food = 0; self.money = 0")?;
        }
    }
    let mut means = [0.0; 2];
    for ((times, mean), name) in
        times.iter_mut().zip(&mut means).zip(["minds alone", "200 tribes of 100"])
    {
        times.sort_by(f64::total_cmp);
        *mean = times.iter().sum::<f64>() / times.len() as f64;
        let (p99, worst) = (times[times.len() * 99 / 100], times[times.len() - 1]);
        println!("{name:<18} {mean:7.3} ms a step, p99 {p99:7.3}, worst {worst:7.3}");
    }
    println!(
        "{} members on jobs on average; {jobs} jobs done and {plans} plans made in {MEASURED} s",
        at_work / MEASURED
    );
    println!("ratio {:.2}, against a target of at most 2", means[1] / means[0]);
    Ok(means[1] <= 2.0 * means[0])
}
