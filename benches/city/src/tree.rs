//! One behaviour that never walks, run by townsfolk and by `bonsai-bt`.
//!
//! A sleeping character costs us nothing, so the ratio depends on how often it acts. `pace`
//! multiplies every wait: at 15 the main one is the 30 to 90 s of the commuting city.

use bonsai_bt::{
    Action, ActionArgs, BT, Behavior, Event, If, Select, Sequence, Status, UpdateArgs, Wait,
    WaitForever, While,
};
use cpu_time::ThreadTime;
use rand_xoshiro::{
    Xoshiro256PlusPlus,
    rand_core::{Rng, SeedableRng},
};
use townsfolk::{EventFilter, World};

use crate::setting::row;

const WARM_UP: usize = 2_700;
const TIMED: usize = 3_600;

const WORLD: &str = r#"
maps.yard.size = "9x9"

[kinds.worker]
bins = { energy = 5, gold = 0, food = 0, rounds = 0 }
behaviour = [
    { if = "self.energy > 0", do = ["wait <2>s to <6>s", "work"], else = ["wait <5>s", "rest"] },
    { try = ["eat", ["buy", "wait <1>s"], "wait <2>s"] },
    "apply self.rounds += 1",
]

[actions]
work.then = "self.energy -= 1; self.gold += 1"
rest.then = "self.energy += 5"
eat.then = "self.food -= 1"
buy.then = "self.gold -= 3; self.food += 1"
"#;

#[derive(Clone, Copy, Debug)]
enum Deed {
    HasEnergy,
    Toil,
    Work,
    Rest,
    Eat,
    Buy,
    Count,
}

#[derive(Default)]
struct Worker {
    energy: u32,
    gold: u32,
    food: u32,
    rounds: u32,
    /// The seconds that are left of a wait of random length.
    toil: Option<f64>,
}

fn tree(pace: f64) -> Behavior<Deed> {
    let labour = Sequence(vec![Action(Deed::Toil), Action(Deed::Work)]);
    let leisure = Sequence(vec![Wait(5.0 * pace), Action(Deed::Rest)]);
    let shopping = Sequence(vec![Action(Deed::Buy), Wait(pace)]);
    let round = vec![
        If(Action(Deed::HasEnergy).into(), labour.into(), leisure.into()),
        Select(vec![Action(Deed::Eat), shopping, Wait(2.0 * pace)]),
        Action(Deed::Count),
    ];
    While(WaitForever.into(), round)
}

impl Worker {
    fn act(
        &mut self,
        deed: Deed,
        dt: f64,
        pace: f64,
        dice: &mut Xoshiro256PlusPlus,
    ) -> (Status, f64) {
        match deed {
            Deed::Toil => {
                let draw = || pace * (2.0 + f64::from(dice.next_u32()) / f64::from(u32::MAX) * 4.0);
                let left = self.toil.take().unwrap_or_else(draw) - dt;
                self.toil = Some(left).filter(|&left| left > 0.0);
                return if left > 0.0 { (Status::Running, 0.0) } else { (Status::Success, -left) };
            }
            Deed::HasEnergy if self.energy > 0 => {}
            Deed::Work => (self.energy, self.gold) = (self.energy - 1, self.gold + 1),
            Deed::Rest => self.energy += 5,
            Deed::Eat if self.food > 0 => self.food -= 1,
            Deed::Buy if self.gold >= 3 => (self.gold, self.food) = (self.gold - 3, self.food + 1),
            Deed::Count => self.rounds += 1,
            _ => return (Status::Failure, dt),
        }
        (Status::Success, dt)
    }
}

/// Nanoseconds for each character and step.
fn time(characters: usize, mut step: impl FnMut()) -> f64 {
    (0..WARM_UP).for_each(|_| step());
    let started = ThreadTime::now();
    (0..TIMED).for_each(|_| step());
    started.elapsed().as_secs_f64() * 1e9 / (TIMED * characters) as f64
}

pub fn compare(characters: usize, pace: u32) {
    let spawn = format!("[[spawn]]\nkind = \"worker\"\nat = \"yard\"\ncount = {characters}\n");
    let paced =
        |text: String, wait: u32| text.replace(&format!("<{wait}>"), &(wait * pace).to_string());
    let mut world =
        World::from_toml(&([1, 2, 5, 6].into_iter().fold(WORLD.into(), paced) + &spawn)).unwrap();
    world.set_threads(1);
    world.set_event_filter(EventFilter::default().kinds(&[]));
    let ours = time(characters, || _ = world.step());
    let our_rounds: i64 =
        world.characters().iter().map(|&id| world.bin(id, "rounds").unwrap().floor()).sum();

    let fresh = |_| BT::new(tree(pace.into()), Worker { energy: 5, ..Worker::default() });
    let mut trees: Vec<_> = (0..characters).map(fresh).collect();
    let (mut dice, tick) =
        (Xoshiro256PlusPlus::seed_from_u64(1), Event::from(UpdateArgs { dt: 1.0 / 30.0 }));
    let mut act = |args: ActionArgs<'_, Event, Deed>, worker: &mut Worker| {
        worker.act(*args.action, args.dt, pace.into(), &mut dice)
    };
    let theirs =
        time(characters, || trees.iter_mut().for_each(|tree| _ = tree.tick(&tick, &mut act)));
    let their_rounds: u32 = trees.iter().map(|tree| tree.blackboard().rounds).sum();

    println!(
        "\n{characters} characters with one behaviour at pace {pace}, {TIMED} steps after {WARM_UP}"
    );
    row("", "townsfolk", "bonsai-bt", "target");
    row("rounds of the tree", &our_rounds.to_string(), &their_rounds.to_string(), "");
    row("ns a character and step", &format!("{ours:.2}"), &format!("{theirs:.2}"), "");
    row("times as cheap", &format!("{:.1}", theirs / ours), "", "at least 20");
}
