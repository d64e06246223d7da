//! The minds' part of a save, format 1. These types are frozen: their fields and order are the
//! bytes on disk.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};
use townsfolk_lang::{Def, Report};
use townsfolk_motion::Bodies;
use townsfolk_store::{Channel, Damaged, Failure, FailureKind, Id, Purpose, Timer};

use crate::{
    LastFailure, Library, Mind, STEP,
    mind::{ACTIVE, Frame, GIVEN_TARGET, HEADER, REST, Rare},
    runner::Runner,
    tree::{Op, Source, TreeId, binding},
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
    /// A behaviour's name, or else its definition as inline TOML.
    text: Arc<str>,
    is_named: bool,
    fingerprint: u64,
}

#[derive(Serialize, Deserialize)]
struct SavedMind {
    /// The tree's number in the save, the node, the step and the data.
    frames: Vec<(u32, u16, u16, u64)>,
    wake: u64,
    animation: u32,
    animation_since: u64,
    /// The tick, the action, the kind and the detail.
    last_failure: Option<(u64, Arc<str>, u8, Arc<str>)>,
    setbacks: u8,
    host_reason: Option<Arc<str>>,
    moved_to: u64,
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
    pub fn of(minds: &[Mind], library: &Library) -> Self {
        let (mut tree_numbers, mut trees) = Default::default();
        let (mut animation_numbers, mut animations) = Default::default();
        let none = Rare::default();
        let mut save = |mind: &Mind| {
            let rare = mind.rare.as_deref().unwrap_or(&none);
            let frame = |&Frame { tree, node, step, data }: &Frame| {
                (number(&mut tree_numbers, &mut trees, tree), node, step, data)
            };
            SavedMind {
                frames: mind.frames.iter().map(frame).collect(),
                wake: mind.wake,
                animation: number(&mut animation_numbers, &mut animations, mind.animation),
                animation_since: mind.animation_since,
                last_failure: rare.last_failure.clone().map(
                    |LastFailure { tick, action, failure }| {
                        (tick, action, failure.kind as u8, failure.detail)
                    },
                ),
                setbacks: rare.setbacks,
                host_reason: rare.host_reason.clone(),
                moved_to: rare.moved_to.map_or(0, Id::to_bits),
            }
        };
        let minds = minds.iter().map(&mut save).collect();
        let tree = |id: TreeId| {
            let tree = library.tree(id);
            let (Source::Named(text) | Source::Inline(text)) = &tree.source;
            let is_named = matches!(tree.source, Source::Named(_));
            SavedTree { text: text.clone(), is_named, fingerprint: tree.fingerprint }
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
        for (row, (saved, mind)) in self.minds.iter().zip(&mut *minds).enumerate() {
            let id = bodies.state.agents()[row];
            let animation = animations.get(saved.animation as usize);
            mind.animation = *animation.ok_or_else(|| Damaged::part("animations"))?;
            (mind.wake, mind.animation_since) = (saved.wake, saved.animation_since);
            mind.rare = saved.rare()?;
            Damaged::unless(saved.frames.first().is_none_or(|frame| frame.1 == HEADER), "orders")?;
            for order in saved.frames.chunk_by(|_, next| next.1 != HEADER) {
                let was_active = order[0].3 & ACTIVE != 0;
                if !restore_order(order, &trees, mind, library)? {
                    bodies.state.stirred.push(id);
                    if was_active {
                        bodies.halt(row);
                    }
                } else if was_active {
                    for frame in &mind.frames[mind.frames.len() - order.len()..] {
                        let claims =
                            matches!(library.op(*frame), Some(Op::Bind { claims: true, .. }));
                        let held =
                            Id::from_bits(frame.data).filter(|&id| bodies.state.is_alive(id));
                        if let Some(thing) = held.filter(|_| claims && frame.step == binding::BOUND)
                        {
                            bodies.state.claims.take(thing, id);
                        }
                    }
                }
            }
            if mind.wake != 0 {
                Damaged::unless(mind.wake > bodies.state.tick, "timers")?;
                bodies.state.wheel.set(mind.wake, Timer::new(id, Channel::Mind));
            }
        }
        for (row, mind) in minds.iter_mut().enumerate() {
            Runner::new(
                library,
                bodies,
                mind,
                row,
                Purpose::Host,
                (&mut Vec::new(), &mut Vec::new()),
            )
            .watch();
        }
        let headers = minds.iter().flat_map(|mind| &mind.frames).filter(|f| f.node == HEADER);
        library.recount(headers.map(|header| header.tree));
        Ok(())
    }
}

/// A tree of the world, and whether the frames of the save still fit it.
type Found = Option<(TreeId, bool)>;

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
    let Some((root, _)) = *tree(order[0].0)? else { return Ok(false) };
    for &(number, node, step, data) in order {
        let frame = Frame { tree: tree(number)?.map_or(root, |found| found.0), node, step, data };
        if intact {
            let sound = match library.op(frame) {
                Some(Op::Bind { .. } | Op::Walk(_) | Op::Weighted { .. }) => true,
                Some(_) => data < 1 << 62,
                None => node >= REST,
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
        let found = if self.is_named {
            library.find(&Source::Named(text.clone()))
        } else {
            let report = &mut Report::default();
            let def = Def::parse_inline(text);
            let def = def.and_then(|mut def| STEP.check(&mut def, report).then_some(def));
            def.and_then(|def| library.compile(&def, bodies.geography, bodies.state, report))
        };
        let fits = found.is_some_and(|tree| library.tree(tree).fingerprint == self.fingerprint);
        match found {
            None => notes.push(format!("behaviour `{text}` is gone, so orders to run it ended")),
            Some(_) if !fits => {
                notes.push(format!("behaviour `{text}` changed, so it starts over"))
            }
            Some(_) => {}
        }
        found.map(|tree| (tree, fits))
    }
}

impl SavedMind {
    fn rare(&self) -> Result<Option<Box<Rare>>, Damaged> {
        let failure = |(tick, action, kind, detail): (u64, Arc<str>, u8, Arc<str>)| {
            let kind = FailureKind::from_code(kind).ok_or_else(|| Damaged::part("failures"))?;
            Ok(LastFailure { tick, action, failure: Failure::new(kind, detail) })
        };
        let rare = Rare {
            last_failure: self.last_failure.clone().map(failure).transpose()?,
            setbacks: self.setbacks,
            host_reason: self.host_reason.clone(),
            moved_to: Id::from_bits(self.moved_to),
        };
        let is_needed =
            rare.last_failure.is_some() || rare.host_reason.is_some() || rare.moved_to.is_some();
        Ok(is_needed.then(|| rare.into()))
    }
}
