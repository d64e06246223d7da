//! The utility action: the option with the best score runs, until another beats it clearly.

use smallvec::SmallVec;
use townsfolk_lang::{Amount, Code, Condition, Def, Mistake, Report, fold};
use townsfolk_store::Failure;

use crate::{
    Library, Mind,
    compile::Compiler,
    mind::{Frame, GIVEN_TARGET, HEADER, INTERRUPT},
    outlook::Outlook,
    rests::rest_key,
    runner::{DONE, Flow, Runner},
    tree::{NodeId, Op},
};

#[derive(Debug)]
pub(crate) struct Utility {
    pub options: Box<[Alternative]>,
    /// By how much another option must lead to take over.
    margin: Amount,
    /// Whether it ends with the first option that does.
    once: bool,
}

#[derive(Debug)]
pub(crate) struct Alternative {
    pub node: NodeId,
    pub label: String,
    /// `None` where the character's goals give it.
    score: Option<Score>,
    urgent: Option<Amount>,
}

#[derive(Debug)]
struct Score {
    code: Code,
    above_bar: Condition,
    up_to_bar: Condition,
    /// For each option with a score, that this one leads it by more than the bar.
    leads: Box<[Option<Condition>]>,
}

/// A frame's `step` is one more than the option that runs, with these flags. Its `data` is the
/// score with which that began.
const OPTION: u16 = 0xff;
/// It is an order of its own that interrupts, and ends with its option.
const INTERRUPTS: u16 = 1 << 8;
const URGENT: u16 = 1 << 9;

const MOST_OPTIONS: usize = 32;

/// The points of the curves that have names.
const CURVES: [(&str, &[[f64; 2]]); 5] = [
    ("linear", &[[0.0, 0.0], [1.0, 1.0]]),
    ("inverse", &[[0.0, 1.0], [1.0, 0.0]]),
    ("late", &[[0.0, 0.0], [0.25, 0.0625], [0.5, 0.25], [0.75, 0.5625], [1.0, 1.0]]),
    ("early", &[[0.0, 0.0], [0.25, 0.4375], [0.5, 0.75], [0.75, 0.9375], [1.0, 1.0]]),
    ("sigmoid", &[[0.0, 0.0], [0.3, 0.1], [0.7, 0.9], [1.0, 1.0]]),
];

impl Compiler<'_> {
    pub fn utility(&mut self, def: &Def, list: &Def, once: bool, report: &mut Report) -> Op {
        if !(1..=MOST_OPTIONS).contains(&list.items().len()) {
            report.error(list.span, format!("a utility has 1 to {MOST_OPTIONS} options"));
        }
        let mut read = |def: &Def| {
            let node = self.option(def, "utility", report);
            let label = self.title(node);
            let code = match def.get("score") {
                Some(score) => self.score(def, score, report),
                None if self.pursues_goals(node) => None,
                None => {
                    report.error(def.span, "this option needs a `score`");
                    None
                }
            };
            (node, label, code, def.get("urgent").and_then(Def::amount))
        };
        let read: Vec<_> = list.items().iter().take(MOST_OPTIONS).map(&mut read).collect();
        let score = |code: &Code| Score {
            above_bar: code.above_bar(),
            up_to_bar: code.above_bar().negated(),
            leads: read
                .iter()
                .map(|other| Some(code.minus(other.2.as_ref()?).above_bar()))
                .collect(),
            code: code.clone(),
        };
        let options = read.iter().map(|(node, label, code, urgent)| Alternative {
            node: *node,
            label: label.clone(),
            score: code.as_ref().map(score),
            urgent: *urgent,
        });
        let margin = def.get("margin").and_then(Def::amount);
        let margin = margin.unwrap_or(Amount::from_millionths(100_000));
        if margin < Amount::ZERO {
            report.error(def.span, "a `margin` cannot be negative");
        }
        Op::Utility(Utility { options: options.collect(), margin, once }.into())
    }

    /// An option's score, with its curve and its `if` worked in, so that time can be forecast.
    fn score(&self, option: &Def, score: &Def, report: &mut Report) -> Option<Code> {
        let steady = |text: &str| self.steady_condition(text).map(|_| format!("({text})"));
        let text = match score.amount() {
            Some(amount) => format!("({amount})"),
            None => report.read(score, steady)?,
        };
        let guard = option.get("if").filter(|_| option.get("else").is_none());
        let guard = guard.or(option.get("when")).and_then(|def| steady(def.text()?).ok());
        let mut number = |text: &str| {
            self.state.words.number(text).map_err(|m| _ = report.error(score.span, m.message)).ok()
        };
        let guard = guard.map(|guard| number(&format!("not not {guard}")));
        let mut code = number(&text)?;
        if let Some(curve) = option.get("curve") {
            code = curved(&code, curve).map_err(|m| report.mistake(curve, m)).ok()?;
        }
        guard.map_or(Some(code.clone()), |guard| Some(code.times(&guard?)))
    }
}

fn curved(code: &Code, def: &Def) -> Result<Code, Mistake> {
    let point = |def: &Def| match def.items() {
        [x, y] => Some([x.amount()?, y.amount()?]),
        _ => None,
    };
    let points: Option<Vec<_>> = match def.text() {
        Some(name) => {
            let known = CURVES.iter().find(|curve| curve.0 == fold(name));
            let unknown = || Mistake::unknown("curve", name, CURVES.map(|c| c.0), 0..name.len());
            let exact = |point: &[f64; 2]| point.map(|x| Amount::from_f64(x).unwrap_or_default());
            Some(known.ok_or_else(unknown)?.1.iter().map(exact).collect())
        }
        None => def.items().iter().map(point).collect(),
    };
    let points = points.filter(|points| (2..=8).contains(&points.len()));
    points.and_then(|points| code.through(&points)).ok_or_else(|| {
        Mistake::new("a curve has 2 to 8 points, from left to right, within a million", 0..0)
            .help("write it like `[[0, 0], [0.5, 0.1], [1, 1]]`")
    })
}

/// The option that runs in a frame.
pub(crate) fn running(frame: Frame) -> Option<usize> {
    usize::from(frame.step & OPTION).checked_sub(1)
}

impl Utility {
    /// Whether a frame from a save fits it.
    pub fn fits(&self, frame: Frame) -> bool {
        running(frame).is_none_or(|option| option < self.options.len())
    }

    /// The bins of `self` that its scores read.
    pub fn own_bins(&self) -> impl Iterator<Item = u32> {
        self.options.iter().flat_map(|option| &option.score).flat_map(|score| score.code.own_bins())
    }
}

impl Outlook<'_> {
    /// Each option's score, for the utility in a frame. A missing one is 0.
    pub fn scores(&self, index: usize, utility: &Utility) -> SmallVec<[Amount; 8]> {
        self.scene_at(index, |scene| {
            let score = |option: &Alternative| match &option.score {
                Some(score) => score.code.number(&scene).unwrap_or_default(),
                None => self.goal_score(),
            };
            utility.options.iter().map(score).collect()
        })
    }

    /// Whether an option of the utility in a frame is urgent, and does not back off.
    pub fn is_pressed(&self, index: usize, frame: Frame, utility: &Utility) -> bool {
        utility.options.iter().any(|option| {
            let (score, urgent) = match (&option.score, option.urgent) {
                (Some(score), Some(urgent)) => {
                    (self.scene_at(index, |it| score.code.number(&it)).unwrap_or_default(), urgent)
                }
                (Some(_), None) => return false,
                (None, urgent) => (self.goal_score(), urgent.unwrap_or(crate::goal_stack::AT_ONCE)),
            };
            score >= urgent && score > Amount::ZERO && self.option_rests(frame, option).is_none()
        })
    }

    /// Until when an option of the utility in a frame backs off, if it does.
    pub fn option_rests(&self, frame: Frame, option: &Alternative) -> Option<u64> {
        self.mind.rests_until(option_key(self.library, frame, option), self.survey.state.tick)
    }
}

fn option_key(library: &Library, frame: Frame, option: &Alternative) -> u64 {
    rest_key(library.tree(frame.tree), option.node.into())
}

impl Mind {
    /// Whether an option was interrupted on the way to the frame at `index`.
    fn has_suspended(&self, index: usize, option: usize) -> bool {
        let frame = self.frames[index];
        let is_twin = |other: &&Frame| (other.tree, other.node) == (frame.tree, frame.node);
        let mut below = self.frames[..index].iter().rev().filter(is_twin);
        let mut interrupts = frame.step & INTERRUPTS != 0;
        below
            .by_ref()
            .take_while(|twin| std::mem::replace(&mut interrupts, twin.step & INTERRUPTS != 0))
            .any(|&twin| running(twin) == Some(option))
    }
}

impl Runner<'_, '_> {
    /// The utility on top has no child: it has begun, is idle, or has been put there to interrupt.
    pub fn poll_utility(&mut self, utility: &Utility) -> Flow {
        let frame = *self.top();
        match running(frame) {
            Some(option) => Flow::Enter(frame.tree, utility.options[option].node),
            None => self.choose(utility, None),
        }
    }

    /// The option that has just succeeded, `last`, keeps the margin as a head start.
    fn choose(&mut self, utility: &Utility, last: Option<usize>) -> Flow {
        let (index, frame) = (self.mind.frames.len() - 1, *self.top());
        let outlook = self.outlook();
        let scores = outlook.scores(index, utility);
        let is_open = |&option: &usize| {
            scores[option] > Amount::ZERO
                && outlook.option_rests(frame, &utility.options[option]).is_none()
        };
        let worth = |&option: &usize| {
            let lead = if Some(option) == last { utility.margin } else { Amount::ZERO };
            (utility.is_urgent(option, &scores), scores[option].checked_add(lead))
        };
        match (0..scores.len()).rev().filter(is_open).max_by_key(worth) {
            Some(option) => {
                *self.top() = utility.begin(frame, option, &scores);
                Flow::Enter(frame.tree, utility.options[option].node)
            }
            None if utility.once => DONE,
            None => {
                *self.top() = Frame::new(frame.tree, frame.node);
                Flow::Sleep
            }
        }
    }

    pub fn after_option(&mut self, utility: &Utility, result: Result<(), Failure>) -> Flow {
        let frame = *self.top();
        let Some(option) = running(frame) else { return Flow::Return(result) };
        let key = option_key(self.library, frame, &utility.options[option]);
        let did_well = result.is_ok() && !self.child_took_no_time();
        self.note_outcome(key, did_well);
        match utility.once || frame.step & INTERRUPTS != 0 {
            true => Flow::Return(result),
            false => self.choose(utility, did_well.then_some(option)),
        }
    }

    /// Lets an option that has pulled ahead take over from the one that runs in a frame.
    pub fn challenge(&mut self, index: usize, utility: &Utility) -> Option<Flow> {
        let (frame, outlook) = (self.mind.frames[index], self.outlook());
        let (holder, scores) = (running(frame)?, outlook.scores(index, utility));
        let is_urgent = |option| frame.step & URGENT == 0 && utility.is_urgent(option, &scores);
        let bar = scores[holder].checked_add(utility.margin)?;
        let holds_out = utility.is_urgent(holder, &scores);
        let beats = |&option: &usize| {
            let leads = scores[option] > bar.max(Amount::ZERO);
            let is_pressing = utility.is_urgent(option, &scores);
            option != holder
                && (if holds_out { leads && is_pressing } else { leads || is_urgent(option) })
                && outlook.option_rests(frame, &utility.options[option]).is_none()
        };
        let worth = |&option: &usize| (utility.is_urgent(option, &scores), scores[option]);
        let winner = (0..scores.len()).rev().filter(beats).max_by_key(worth)?;
        if self.mind.has_suspended(index, winner) {
            self.break_to(index);
            return Some(DONE);
        }
        // An option whose score has fallen has served its need, and is not taken up again.
        if scores[holder].millionths() < frame.data as i64 && !utility.is_urgent(winner, &scores) {
            self.break_to(index);
            *self.top() = utility.begin(frame, winner, &scores);
            return Some(Flow::Enter(frame.tree, utility.options[winner].node));
        }
        let header =
            self.mind.frames[..index].iter().rfind(|frame| frame.node == HEADER).copied()?;
        let target = self.mind.target(index, self.library);
        let target =
            target.map(|id| Frame { data: id.to_bits(), ..Frame::new(header.tree, GIVEN_TARGET) });
        let begun = utility.begin(Frame { step: INTERRUPTS, ..frame }, winner, &scores);
        self.mind.frames.push(Frame { data: header.number() | INTERRUPT, ..header });
        self.mind.frames.extend(target.into_iter().chain([begun]));
        Some(Flow::Displaced)
    }

    /// Wakes when time alone may have let another option take over in a frame.
    pub fn forecast_utility(&mut self, index: usize, utility: &Utility) {
        let frame = self.mind.frames[index];
        let holder = running(frame);
        let held = holder.and_then(|holder| utility.options[holder].score.as_ref());
        let scores = self.outlook().scores(index, utility);
        let holds_out = holder.is_some_and(|holder| utility.is_urgent(holder, &scores));
        let bar = holder.and_then(|holder| scores[holder].checked_add(utility.margin));
        let tiny = Amount::from_millionths(1);
        for (at, option) in utility.options.iter().enumerate().filter(|it| Some(it.0) != holder) {
            if let Some(until) = self.outlook().option_rests(frame, option) {
                self.wake_at(until);
                continue;
            }
            let is_pressing = utility.is_urgent(at, &scores);
            match (&option.score, holder, held) {
                _ if holds_out && !is_pressing => {}
                (Some(score), Some(holder), Some(_)) => {
                    let leads = score.leads[holder].iter();
                    leads.for_each(|leads| self.wake_soon_for(index, leads, Some(utility.margin)));
                }
                (Some(score), ..) => {
                    self.wake_soon_for(index, &score.above_bar, bar.or(Some(Amount::ZERO)));
                }
                (None, _, Some(held)) if scores[at] > Amount::ZERO => {
                    let bar = scores[at].checked_sub(utility.margin + tiny);
                    self.wake_soon_for(index, &held.up_to_bar, bar);
                }
                (None, ..) => {}
            }
            if let Some((score, urgent)) = option.score.as_ref().zip(option.urgent)
                && !is_pressing
            {
                self.wake_soon_for(index, &score.above_bar, urgent.checked_sub(tiny));
            }
        }
        let urgent = holder.and_then(|holder| utility.options[holder].urgent);
        if let Some((held, urgent)) = held.zip(urgent).filter(|_| holds_out) {
            self.wake_soon_for(index, &held.up_to_bar, urgent.checked_sub(tiny));
        }
    }

    pub fn watch_utility(&mut self, index: usize, utility: &Utility) {
        for score in utility.options.iter().flat_map(|option| &option.score) {
            self.watch_condition(index, &score.above_bar);
        }
    }
}

impl Utility {
    fn is_urgent(&self, option: usize, scores: &[Amount]) -> bool {
        let Alternative { urgent, score, .. } = &self.options[option];
        let urgent = urgent.or(score.is_none().then_some(crate::goal_stack::AT_ONCE));
        urgent.is_some_and(|urgent| scores[option] >= urgent && scores[option] > Amount::ZERO)
    }

    fn begin(&self, frame: Frame, option: usize, scores: &[Amount]) -> Frame {
        let urgent = if self.is_urgent(option, scores) { URGENT } else { 0 };
        let step = frame.step & INTERRUPTS | urgent | (option as u16 + 1);
        Frame { step, data: scores[option].millionths() as u64, ..frame }
    }
}
