//! The minds' part of a save, format 1. These types are frozen: their fields and order are the
//! bytes on disk.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};
use townsfolk_lang::{Def, Report};
use townsfolk_motion::Bodies;
use townsfolk_store::{Channel, Damaged, Id, Purpose, State, Timer};

use crate::{
    Library, Mind, STEP,
    binding::has_line,
    compile::Compiler,
    mind::{ACTIVE, Frame, GIVEN_TARGET, HEADER, INTERRUPT, PLANNED},
    minds::Desk,
    runner::Runner,
    saved_thoughts::SavedThoughts,
    tree::{Act, Op, Source, TreeId, binding, offering},
};

/// Every action queue.
#[derive(Serialize, Deserialize)]
pub struct SavedMinds {
    /// In order of first use.
    trees: Vec<SavedTree>,
    /// In order of first use.
    animations: Vec<Arc<str>>,
    /// By row.
    minds: Vec<SavedMind>,
}

#[derive(Serialize, Deserialize)]
struct SavedTree {
    text: Arc<str>,
    /// What that is: 0 a definition as inline TOML, 1 a name, 2 the condition of a goal.
    sort: u8,
    fingerprint: u64,
}

#[derive(Serialize, Deserialize)]
struct SavedMind {
    /// The tree's number in the save, the node, the step and the data.
    frames: Vec<(u32, u16, u16, u64)>,
    wake: u64,
    animation: u32,
    animation_since: u64,
    /// Whether its routine is its kind's, and so changes with that.
    is_typical: bool,
    thoughts: Option<Box<SavedThoughts>>,
}

/// Numbers things in order of first use.
fn number<T: Ord + Copy>(numbers: &mut BTreeMap<T, u32>, order: &mut Vec<T>, item: T) -> u32 {
    *numbers.entry(item).or_insert_with(|| {
        order.push(item);
        order.len() as u32 - 1
    })
}

impl SavedMinds {
    /// The minds as they stand between steps.
    pub fn of(minds: &[Mind], library: &Library, state: &State) -> Self {
        let (mut tree_numbers, mut trees) = Default::default();
        let (mut animation_numbers, mut animations) = Default::default();
        let mut save = |(mind, &id): (&Mind, &Id)| {
            let mut tree = |tree| number(&mut tree_numbers, &mut trees, tree);
            SavedMind {
                frames: mind
                    .frames
                    .iter()
                    .map(|it| (tree(it.tree), it.node, it.step, it.data))
                    .collect(),
                wake: mind.wake,
                animation: number(&mut animation_numbers, &mut animations, mind.animation),
                animation_since: mind.animation_since,
                is_typical: mind.routine()
                    == state.kind_id(id).and_then(|kind| library.routine(kind)),
                thoughts: SavedThoughts::of(mind, state.kind_id(id), library, tree),
            }
        };
        let minds = minds.iter().zip(state.characters()).map(&mut save).collect();
        let tree = |id: TreeId| {
            let tree = library.tree(id);
            let (sort, text) = match &tree.source {
                Source::Inline(text) => (0, text),
                Source::Named(text) => (1, text),
                Source::Goal(text) => (2, text),
            };
            SavedTree { text: text.clone(), sort, fingerprint: tree.fingerprint }
        };
        Self {
            trees: trees.into_iter().map(tree).collect(),
            animations: animations.into_iter().map(|at| library.animation(at).clone()).collect(),
            minds,
        }
    }

    /// Fills the blank minds of a restored store. If it fails, the library still serves the old ones.
    ///
    /// An order whose behaviour has been edited starts over, and one whose behaviour is gone ends.
    pub fn restore(
        &self,
        minds: &mut [Mind],
        bodies: &mut Bodies<'_>,
        library: &mut Library,
        notes: &mut Vec<String>,
    ) -> Result<(), Damaged> {
        Damaged::unless(self.minds.len() == minds.len(), "minds")?;
        let trees: Vec<_> =
            self.trees.iter().map(|tree| tree.find(bodies, library, notes)).collect();
        let animations: Vec<_> =
            self.animations.iter().map(|a| library.animations.intern(a)).collect();
        let (desk, mut in_line) = (&mut Desk::default(), Vec::new());
        for (row, (saved, mind)) in self.minds.iter().zip(&mut *minds).enumerate() {
            let id = bodies.state.agents()[row];
            let animation = animations.get(saved.animation as usize);
            mind.animation = *animation.ok_or_else(|| Damaged::part("animations"))?;
            (mind.wake, mind.animation_since) = (saved.wake, saved.animation_since);
            if let Some(thoughts) = &saved.thoughts {
                thoughts.restore(mind, &trees)?;
            }
            mind.take_after(id, library, bodies.state);
            let posture = saved.thoughts.as_ref().and_then(|thoughts| thoughts.posture.as_ref());
            Runner::new(library, bodies, mind, row, Purpose::Host, desk)
                .restore_posture(posture, notes)?;
            Damaged::unless(saved.frames.first().is_none_or(|frame| frame.1 == HEADER), "orders")?;
            for order in saved.frames.chunk_by(|_, next| next.1 != HEADER) {
                let was_active = order[0].3 & ACTIVE != 0;
                if !restore_order(order, &trees, mind, library)? {
                    bodies.state.stirred.push(id);
                    if was_active {
                        bodies.halt(row);
                    }
                } else if was_active {
                    for index in mind.frames.len() - order.len()..mind.frames.len() {
                        let ticket = take_claims(mind, index, id, library, bodies.state);
                        in_line.extend(ticket.map(|(ticket, thing)| (ticket, thing, id)));
                    }
                }
            }
            let routine = bodies.state.kind_id(id).and_then(|kind| library.routine(kind));
            if saved.is_typical && mind.routine() != routine {
                mind.set_routine(routine, library);
                bodies.state.stirred.push(id);
                let kind = bodies.state.kind(id).filter(|kind| !kind.is_built_in());
                notes.extend(kind.map(|kind| {
                    format!("kind `{}` has another routine, which starts now", kind.name)
                }));
            }
            if mind.wake != 0 {
                Damaged::unless(mind.wake > bodies.state.tick, "timers")?;
                bodies.state.wheel.set(mind.wake, Timer::new(id, Channel::Mind));
            }
        }
        in_line.sort_unstable();
        in_line.into_iter().for_each(|(_, thing, who)| bodies.state.claims.join_line(thing, who));
        for (row, mind) in minds.iter_mut().enumerate() {
            Runner::new(library, bodies, mind, row, Purpose::Host, desk).watch();
        }
        let headers = minds
            .iter()
            .flat_map(|mind| &mind.frames)
            .filter(|f| f.node == HEADER && f.data & INTERRUPT == 0);
        let goals = minds.iter().flat_map(|mind| &mind.rare).flat_map(|rare| &rare.goals);
        library.recount(headers.map(|header| header.tree).chain(goals.map(|held| held.goal.tree)));
        Ok(())
    }
}

/// Takes again what an active frame holds. For a place in line, gives its ticket and the thing.
fn take_claims(
    mind: &Mind,
    index: usize,
    id: Id,
    library: &Library,
    state: &mut State,
) -> Option<(u64, Id)> {
    let frame = mind.frames[index];
    let target = || mind.target(index, library).filter(|&thing| state.is_alive(thing));
    let thing = match (library.op(frame)?, frame.step) {
        (Op::Bind { hold, .. }, binding::BOUND) => hold.claimed(frame, state),
        (Op::Act(Act::Offered(_)), offering::BEGUN) => {
            target().filter(|&thing| has_line(state, thing))
        }
        (Op::Act(Act::Offered(_)), offering::IN_LINE) => return Some((frame.data, target()?)),
        _ => None,
    };
    state.claims.take(thing?, id);
    None
}

/// A tree of the world, and whether the frames of the save still fit it.
pub(crate) type Found = Option<(TreeId, bool)>;

/// Appends an order's frames, and says whether it goes on where it was.
fn restore_order(
    order: &[(u32, u16, u16, u64)],
    trees: &[Found],
    mind: &mut Mind,
    library: &Library,
) -> Result<bool, Damaged> {
    let tree = |number: u32| trees.get(number as usize).ok_or_else(|| Damaged::part("orders"));
    let mut intact = true;
    for frame in order {
        intact &= tree(frame.0)?.is_some_and(|(_, fits)| fits);
    }
    let goes_on = intact || order[0].3 & INTERRUPT == 0;
    let Some((root, _)) = tree(order[0].0)?.filter(|_| goes_on) else { return Ok(false) };
    for &(number, node, step, data) in order {
        let frame = Frame { tree: tree(number)?.map_or(root, |found| found.0), node, step, data };
        if intact {
            let sound = match library.op(frame) {
                Some(
                    Op::Bind { .. }
                    | Op::Walk(_)
                    | Op::Weighted { .. }
                    | Op::Achieve(_)
                    | Op::Goal(_),
                ) => true,
                Some(Op::Utility(utility)) => utility.fits(frame),
                Some(_) => data < 1 << 62,
                None => node >= PLANNED,
            };
            Damaged::unless(sound, "orders")?;
            mind.frames.push(frame);
        } else if node == HEADER || node == GIVEN_TARGET {
            mind.frames
                .push(Frame { data: if node == HEADER { data & !ACTIVE } else { data }, ..frame });
        }
    }
    Ok(intact)
}

impl SavedTree {
    fn find(&self, bodies: &Bodies<'_>, library: &mut Library, notes: &mut Vec<String>) -> Found {
        let text = &self.text;
        let found = if self.sort == 1 {
            let words = &bodies.state.words;
            let renamed = || match (text.strip_prefix("(goal) "), text.strip_prefix('(')) {
                (Some(goal), _) => Some(format!("(goal) {}", words.renamed(goal)?)),
                (_, Some(kind)) => Some(format!("({})", words.renamed(kind.strip_suffix(')')?)?)),
                _ => words.renamed(text).map(String::from),
            };
            (library.find(&Source::Named(text.clone())))
                .or_else(|| library.find(&Source::Named(renamed()?.into())))
        } else if self.sort == 2 {
            Compiler::new(library, bodies.geography, bodies.state).condition_goal(text).ok()
        } else {
            let report = &mut Report::default();
            let def = Def::parse_inline(text);
            let def = def.and_then(|mut def| STEP.check(&mut def, report).then_some(def));
            def.and_then(|def| library.compile(&def, bodies.geography, bodies.state, report))
        };
        let fits = found.is_some_and(|tree| library.tree(tree).fingerprint == self.fingerprint);
        match (found, text.strip_prefix("(goal) ").or((self.sort == 2).then_some(text))) {
            (None, Some(goal)) => notes.push(format!("goal `{goal}` is gone, so nobody has it")),
            (None, _) => {
                notes.push(format!("behaviour `{text}` is gone, so orders to run it ended"))
            }
            _ if fits => {}
            (_, Some(goal)) => {
                notes.push(format!("goal `{goal}` changed, so its steps start over"))
            }
            _ => notes.push(format!("behaviour `{text}` changed, so it starts over")),
        }
        found.map(|tree| (tree, fits))
    }
}
