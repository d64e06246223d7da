//! Duels of the learner of `worlds/skirmish` against that world's three fixed tactics.

use std::{error::Error, ops::Range};

use townsfolk::{EventFilter, Spawn, World};

use crate::chart::{self, Panel};

const FIGHTERS: &str = "worlds/skirmish/fighters.toml";
const SEEDS: u64 = 20;
const ENCOUNTERS: usize = 300;
/// Encounters 200 to 300, counted from 1.
const JUDGED: Range<usize> = 199..300;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn arena(seed: u64, option: &str) -> Outcome<World> {
    let fighters = std::fs::read_to_string(FIGHTERS)?
        .replace("script_size = 3", &format!("script_size = 3\n{option}"));
    let files =
        World::builder().file("map.toml", "maps.yard.size = '9x5'").file("fighters.toml", fighters);
    let mut world = files.seed(seed).build()?;
    world.set_event_filter(EventFilter::default().kinds(&[]));
    Ok(world)
}

/// Whether a fresh duellist beats a fresh enemy. They take turns to begin.
fn duel(world: &mut World, enemy: &str, number: usize) -> Outcome<bool> {
    let duellist = world.spawn(Spawn::new("duellist", "yard 1,2"))?;
    let mut sides = [duellist, world.spawn(Spawn::new(enemy, "yard 7,2"))?];
    sides.rotate_left(number % 2);
    let skirmish = world.begin_skirmish(&sides[..1], &sides[1..])?;
    while world.skirmish(skirmish).is_some() {
        world.play_turn(skirmish)?;
    }
    let left = world.characters().to_vec();
    left.iter().try_for_each(|&id| world.despawn(id))?;
    Ok(left == [duellist])
}

fn weights(world: &mut World, against: &str) -> Outcome<Vec<u32>> {
    let id = world.spawn(Spawn::new("duellist", "yard 0,0"))?;
    let weights = world.weights(id, against)?;
    world.despawn(id)?;
    Ok(weights.into_iter().map(|entry| entry.1).collect())
}

/// For each seed, whether each encounter was won.
struct Wins(Vec<Vec<bool>>);

impl Wins {
    /// `enemies` each last [`ENCOUNTERS`]. `inspect` sees each seed's world afterwards.
    fn of(
        option: &str,
        enemies: &[&str],
        mut inspect: impl FnMut(&mut World) -> Outcome<()>,
    ) -> Outcome<Self> {
        let run = |seed| {
            let mut world = arena(seed, option)?;
            let fight = |number| duel(&mut world, enemies[number / ENCOUNTERS], number);
            let wins = (0..enemies.len() * ENCOUNTERS).map(fight).collect();
            inspect(&mut world).and(wins)
        };
        (0..SEEDS).map(run).collect::<Outcome<_>>().map(Self)
    }

    /// Each seed's percentage of wins in some encounters.
    fn rates(&self, range: Range<usize>) -> impl Iterator<Item = f64> {
        let rate = move |wins: &Vec<bool>| {
            wins[range.clone()].iter().filter(|&&won| won).count() as f64 / range.len() as f64
        };
        self.0.iter().map(rate).map(|rate| 100.0 * rate)
    }

    fn rate(&self, range: Range<usize>) -> f64 {
        self.rates(range).sum::<f64>() / SEEDS as f64
    }

    /// The rate in each ten encounters.
    fn curve(&self) -> Vec<(f64, f64)> {
        let starts = (0..self.0[0].len()).step_by(10);
        starts.map(|start| (start as f64 + 5.0, self.rate(start..start + 10))).collect()
    }
}

/// Prints the figures, and returns whether they meet their targets.
pub fn run(chart_file: Option<&String>) -> Outcome<bool> {
    let (mut is_met, mut panels) = (true, Vec::new());
    println!("wins in encounters 200 to 300, over {SEEDS} seeds");
    for enemy in ["brute", "skirmisher", "sorcerer"] {
        let [learner, fixed, even] =
            ["", "learns = false", "even = true"].map(|it| Wins::of(it, &[enemy], |_| Ok(())));
        let runs = [learner?, fixed?, even?];
        let [learner, fixed, even] = runs.each_ref().map(|wins| wins.rate(JUDGED));
        let worst = runs[0].rates(JUDGED).fold(100.0, f64::min);
        println!(
            "{enemy:<11} learning {learner:.1}% (worst seed {worst:.1}%), not learning {fixed:.1}%, even {even:.1}%"
        );
        is_met &= learner >= 70.0 && fixed <= 50.0;
        panels.push(Panel {
            title: format!("Against the {enemy}"),
            curves: runs.iter().map(Wins::curve).collect(),
        });
    }

    let (enemies, mut untouched) = (["brute", "skirmisher"], 0);
    let learner = Wins::of("", &enemies, |world| {
        untouched += u64::from(weights(world, "spellcaster")?.iter().all(|&weight| weight == 100));
        Ok(())
    })?;
    let fixed = Wins::of("learns = false", &enemies, |_| Ok(()))?;
    let (shocked, recovered) = (learner.rate(300..310), learner.rate(499..600));
    println!(
        "the brute turns skirmisher after 300: {shocked:.1}% in the next 10, {recovered:.1}% in 500 to 600"
    );
    println!("weights against spellcasters untouched in {untouched} of {SEEDS} seeds");
    let title = "The brute gives way to the skirmisher after 300 encounters".into();
    panels.push(Panel { title, curves: vec![learner.curve(), fixed.curve()] });
    if let Some(file) = chart_file {
        chart::draw(file, &panels, &["learning", "not learning", "learning, with even = true"])?;
    }
    Ok(is_met && recovered >= 70.0 && untouched == SEEDS)
}
