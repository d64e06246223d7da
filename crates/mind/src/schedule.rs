//! The schedule: blocks by time of day and weekday, each left for in time.

use townsfolk_lang::{Def, Mistake, Report, WEEKDAYS, fold, parse_time_of_day, split_at_word};
use townsfolk_motion::{Aim, Target};

use crate::{
    compile::Compiler,
    mind::Frame,
    runner::{Flow, HORIZON, Runner},
    tree::{Act, Hold, IfBarred, NodeId, Op, Walk},
};

/// A frame's `step` is one more than the block that runs, with the flag [`COUNTS_ON_STAYING`], and
/// its `data` the tick of the next look at the clock.
#[derive(Debug)]
pub(crate) struct Block {
    /// Seconds after midnight.
    from: u64,
    /// In seconds, up to a day.
    length: u64,
    /// A bit for each weekday on which it starts, from Monday.
    days: u8,
    /// Where to be as it starts, if that is known beforehand and it has a start.
    at: Option<Target>,
    pub node: NodeId,
}

/// The next look at the clock comes in time only if the character stays where it is.
const COUNTS_ON_STAYING: u16 = 1 << 8;

const DAY: u64 = 86_400;
const EVERY_DAY: u8 = 0x7f;
const MOST_BLOCKS: usize = 64;

impl Compiler<'_> {
    pub fn schedule(&mut self, list: &Def, report: &mut Report) -> Op {
        if !(1..=MOST_BLOCKS).contains(&list.items().len()) {
            report.error(list.span, format!("a schedule has 1 to {MOST_BLOCKS} blocks"));
        }
        let items = list.items().iter().take(MOST_BLOCKS);
        let blocks: Box<_> = items.map(|def| self.block(def, report)).collect();
        // Any block that ever runs does so from some block's start or end.
        let edges = blocks.iter().flat_map(|block| [block.from, block.from + block.length]);
        let moments = edges.flat_map(|edge| (7..14).map(move |day| day * DAY + edge));
        let runs =
            moments.filter_map(|at| block_at(&blocks, at)).fold(0, |all, i| all | 1_u64 << i);
        for (_, def) in
            list.items().iter().take(MOST_BLOCKS).enumerate().filter(|b| runs >> b.0 & 1 == 0)
        {
            let help = "where blocks overlap, the first written wins".to_owned();
            report.warning(def.span, "this block never runs").advise(help);
        }
        Op::Schedule(blocks)
    }

    fn block(&mut self, def: &Def, report: &mut Report) -> Block {
        let mut time = |key| report.read(def.get(key)?, parse_time_of_day).map(u64::from);
        let (from, to) = (time("from").unwrap_or(0) % DAY, time("to").unwrap_or(0) % DAY);
        let days = def.items_of("days").iter().filter_map(|def| report.read(def, read_days));
        let days = days.reduce(|a, b| a | b).unwrap_or(EVERY_DAY);
        let mut node = match self.has_head(def) || def.get("at").is_none() {
            true => self.option(def, "schedule", report),
            false => self.push(Op::Act(Act::Stay), "stay"),
        };
        let at = def.get("at").and_then(|at| {
            Some((at.text()?.trim(), report.read(at, |text| self.target(text.trim_end()))?))
        });
        let mut goal = None;
        if let Some((text, target)) = at {
            let is_place = matches!(target, Target::Place(_) | Target::Here(_));
            let there = if is_place { Ok(target.clone()) } else { self.target("target") };
            let go = Walk::Go { target: there.unwrap_or(target.clone()), barred: IfBarred::Wait };
            let go = self.push(Op::Walk(go), format!("go to {text}"));
            // Only the walk is made again on resuming. The rounds of `do` go on from there.
            let rounds = self.push(Op::Persist(node), "loop");
            node = self.push(Op::Errand([go, rounds].into()), "sequence");
            goal =
                (!matches!(target, Target::Random(_) | Target::Nearest(_))).then(|| target.clone());
            if !is_place {
                node = self.push(Op::bind(target, text, Hold::Nothing, node), format!("at {text}"));
            }
        }
        let clock = |seconds: u64| format!("{:02}:{:02}", seconds / 3600, seconds % 3600 / 60);
        let label = match def.get("from").or(def.get("to")) {
            Some(_) => format!("from {} to {}", clock(from), clock(to)),
            None => "all day".into(),
        };
        let node = self.push(Op::Persist(node), label);
        // What only fills the gaps between other blocks is no reason to leave one of them early.
        let goal = goal.filter(|_| ["from", "to", "days"].iter().any(|key| def.get(key).is_some()));
        Block { from, length: (to + DAY - from - 1) % DAY + 1, days, at: goal, node }
    }
}

/// Reads `monday`, `monday to friday`, `weekdays` or `weekend`, or several with commas between.
fn read_days(text: &str) -> Result<u8, Mistake> {
    let day = |name: &str| {
        let name = fold(name.trim());
        let is_it = |day: &&str| name.len() >= 3 && day.starts_with(name.trim_end_matches('s'));
        WEEKDAYS.iter().position(is_it).ok_or_else(|| {
            let known = WEEKDAYS.into_iter().chain(["weekdays", "weekend"]);
            Mistake::unknown("day", &name, known, 0..text.len())
        })
    };
    text.split(',').try_fold(0, |days, part| {
        let (first, last) = match (&*fold(part.trim()), split_at_word(part, "to")) {
            ("weekdays", _) => (0, 4),
            ("weekend" | "weekends", _) => (5, 6),
            (_, (first, last)) => (day(first)?, day(last.unwrap_or(first))?),
        };
        Ok((0..=(last + 7 - first) % 7).fold(days, |days, on| days | 1 << ((first + on) % 7)))
    })
}

/// The block for a time, in seconds from some Monday's midnight.
fn block_at(blocks: &[Block], seconds: u64) -> Option<usize> {
    blocks.iter().position(|block| {
        let since_start = seconds + 7 * DAY - block.from;
        since_start % DAY < block.length && block.days >> (since_start / DAY % 7) & 1 == 1
    })
}

/// The next time at which another block, or none, takes over.
fn next_change(blocks: &[Block], mut seconds: u64) -> Option<(u64, Option<usize>)> {
    let (current, last) = (block_at(blocks, seconds), seconds + 7 * DAY);
    while seconds < last {
        let edges = blocks.iter().flat_map(|block| [block.from, block.from + block.length]);
        seconds += edges.map(|edge| (edge + DAY - 1 - seconds % DAY) % DAY + 1).min()?;
        match block_at(blocks, seconds) {
            next if next != current => return Some((seconds, next)),
            _ => {}
        }
    }
    None
}

impl Runner<'_, '_> {
    /// Looks at the clock for the schedule in a frame. Gives what follows if the block changes.
    pub fn keep_schedule(&mut self, index: usize, blocks: &[Block]) -> Option<Flow> {
        let (now, clock) = (self.now(), self.bodies.state.clock);
        let seconds = clock.week_seconds(now);
        let (mut block, mut review) = (block_at(blocks, seconds), now + HORIZON);
        let mut flag = 0;
        if let Some((change, next)) = next_change(blocks, seconds) {
            review = clock.tick_at(change);
            if let Some(target) = next.and_then(|next| blocks[next].at.as_ref()) {
                let (left, way) = (review - now, self.journey_time(index, target));
                let journey = way.unwrap_or(0);
                match left.checked_sub(journey + journey / 10 + 2 * self.second()) {
                    // A link may yet be set, or a way open.
                    Some(spare) if way.is_none() && spare > 2 * self.second() => {
                        review = now + spare.div_ceil(4);
                    }
                    // The last part is kept for a way that has become longer meanwhile.
                    Some(spare) if spare > 2 * self.second() => {
                        (review, flag) = (now + spare - spare / 16, COUNTS_ON_STAYING);
                    }
                    _ if journey == 0 => {}
                    _ => {
                        // Those who set out for one block do not all look up as it starts.
                        let end = next_change(blocks, change)
                            .map_or(review, |(end, _)| clock.tick_at(end));
                        (block, review) = (next, review + self.dice.below((end - review) / 8));
                    }
                }
            }
        }
        let step = block.map_or(0, |block| block as u16 + 1);
        let frame = self.mind.frames[index];
        self.mind.frames[index] = Frame { step: step | flag, data: review, ..frame };
        (step != frame.step & !COUNTS_ON_STAYING).then(|| {
            self.break_to(index);
            block.map_or(Flow::Sleep, |block| Flow::Enter(frame.tree, blocks[block].node))
        })
    }

    /// Wakes for the next look at the clock. One who is on the move has half as long until then,
    /// since it could walk away as fast as it would have to walk back.
    pub fn forecast_schedule(&mut self, index: usize, may_move: bool) {
        let (now, frame) = (self.now(), &mut self.mind.frames[index]);
        if may_move && frame.step & COUNTS_ON_STAYING != 0 {
            frame.step &= !COUNTS_ON_STAYING;
            frame.data -= frame.data.saturating_sub(now) / 2;
        }
        self.wake_at(self.mind.frames[index].data);
    }

    /// A character that comes back from elsewhere works out anew when to leave, unless it has left.
    pub fn resume_schedule(&mut self, index: usize, blocks: &[Block]) {
        let block = block_at(blocks, self.bodies.state.clock.week_seconds(self.now()));
        let frame = &mut self.mind.frames[index];
        if frame.step & !COUNTS_ON_STAYING == block.map_or(0, |block| block as u16 + 1) {
            frame.data = 0;
        }
    }

    /// The ticks that the walk to a target would take, if the character knows a way.
    fn journey_time(&mut self, index: usize, target: &Target) -> Option<u64> {
        let survey = self.bodies.survey();
        let aim = match target {
            Target::Thing(code) => {
                let thing = self.outlook().scene_at(index, |scene| scene.thing(code));
                thing.and_then(|thing| survey.aim_at(self.row, thing))
            }
            _ => self.site(target).map(|site| Aim::Place(site.place)),
        };
        let router = &mut self.desk.router;
        let cells =
            aim.and_then(|aim| survey.cost_to(self.row, survey.start(self.row), aim, router));
        let seconds = cells? / survey.speed(self.row).to_f64();
        Some(((seconds * self.second() as f64).ceil() as u64).min(HORIZON))
    }
}
