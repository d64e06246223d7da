//! Reactions: orders that a character gives itself when something happens.

use std::sync::Arc;

use townsfolk_lang::{Condition, Def, Entry, Field, Mistake, Report, Shape, fold};
use townsfolk_motion::{Bodies, Choice};
use townsfolk_store::{EventKind, Id, Purpose, What};

use crate::{
    Library, Mind, NewOrder, STEP,
    compile::Compiler,
    mind::{CANCELLED, HEADER, REACTIONS},
    outlook::Outlook,
    rests::rest_key,
    runner::Runner,
    tree::TreeId,
};

/// One table of a kind's `reactions`.
pub(crate) const REACTION: Shape = Shape::Record(&[&[
    Field::required("on", Shape::Text, "An event's name, a condition, or `visible KIND`."),
    Field::required("do", STEP, "What it does. `target` is who caused it."),
    Field::optional("when", Shape::Text, "What must also hold."),
    Field::optional("priority", Shape::Integer(-32_767, 32_767), "That of its order. Default 5."),
    Field::optional("cooldown", Shape::Text, "How long after it began it cannot begin again."),
]]);

/// A mind has a bit for each.
pub(crate) const MOST_REACTIONS: usize = 64;

#[derive(Debug)]
pub(crate) struct Reaction {
    pub name: Arc<str>,
    pub on: Arc<str>,
    pub cue: Cue,
    guard: Condition,
    priority: i16,
    cooldown: u64,
    pub tree: TreeId,
}

#[derive(Debug)]
pub(crate) enum Cue {
    /// A folded name.
    Event(Box<str>),
    Sight(Choice),
    /// Its becoming true; and its opposite, after which it can do so again.
    Condition(Condition, Condition),
}

impl Compiler<'_> {
    pub fn reaction(
        &mut self,
        entry: &Entry,
        tree: TreeId,
        report: &mut Report,
    ) -> Option<Reaction> {
        let (def, on) = (&entry.def, entry.def.get("on")?);
        let guard = def
            .get("when")
            .and_then(|def| report.read(def, |text| self.state.words.condition(text)));
        let cooldown = def
            .get("cooldown")
            .and_then(|def| report.read(def, |text| self.state.clock.parse_ticks(text)));
        Some(Reaction {
            name: entry.key.as_str().into(),
            on: on.text()?.trim().into(),
            cue: report.read(on, |text| self.cue(text))?,
            guard: guard.unwrap_or_default(),
            priority: def.get("priority").and_then(Def::integer).unwrap_or(5),
            cooldown: cooldown.unwrap_or(0),
            tree,
        })
    }

    fn cue(&self, text: &str) -> Result<Cue, Mistake> {
        let name = fold(text.trim());
        let is_condition = text.contains(['<', '>', '=', '.', '[', '('])
            || text.contains(' ') && self.state.words.condition(text).is_ok();
        if name.split('_').next() == Some("visible") {
            Choice::parse(text.trim(), &self.state.words).map(Cue::Sight)
        } else if is_condition {
            self.steady_condition(text).map(|holds| Cue::Condition(holds.clone(), holds.negated()))
        } else {
            Ok(Cue::Event(name.into()))
        }
    }
}

impl Mind {
    /// Sets off one of its reactions, unless that is under way, cools down or is guarded against.
    pub(crate) fn react(
        &mut self,
        (index, reaction): (usize, &Reaction),
        (row, target): (usize, Option<Id>),
        library: &Library,
        bodies: &mut Bodies<'_>,
    ) -> bool {
        let (number, now, id) =
            (REACTIONS + index as u64, bodies.state.tick, bodies.state.agents()[row]);
        let key = rest_key(library.tree(reaction.tree), number);
        let is_under_way = (self.frames.iter()).any(|frame| {
            frame.node == HEADER && frame.number() == number && frame.data & CANCELLED == 0
        });
        if is_under_way || self.rests_until(key, now).is_some() {
            return false;
        }
        let dice = &bodies.state.dice(id, Purpose::Sense);
        let outlook = Outlook { library, mind: self, survey: bodies.survey(), id, dice };
        if !outlook.scene(None, |scene| reaction.guard.holds(&scene.about(target))) {
            return false;
        }
        if reaction.cooldown > 0 {
            self.rest(key, |_| now + reaction.cooldown);
        }
        let &Reaction { tree, priority, .. } = reaction;
        self.insert(NewOrder { tree, priority, target, replaces: false }, number);
        bodies.post(row, EventKind::Reacted, || What::reacted(reaction.on.clone(), target));
        true
    }
}

impl<'r> Runner<'r, '_> {
    /// Each reaction to a condition, with whichever of that and its opposite it waits for.
    pub fn awaited(&self) -> impl Iterator<Item = (usize, &'r Condition)> + use<'r> {
        let (reactions, spent) =
            (self.reactions(), self.mind.rare.as_ref().map_or(0, |rare| rare.spent));
        reactions.iter().enumerate().filter_map(move |(index, reaction)| match &reaction.cue {
            Cue::Condition(holds, fails) => {
                Some((index, if spent >> index & 1 == 0 { holds } else { fails }))
            }
            _ => None,
        })
    }

    fn reactions(&self) -> &'r [Reaction] {
        self.bodies.state.kind_id(self.id).map_or(&[], |kind| &self.library.nature(kind).reactions)
    }

    /// Sets off the reactions whose conditions have become true, and says whether there were any.
    pub fn react_to_conditions(&mut self) -> bool {
        let mut has_reacted = false;
        for (index, reaction) in self.reactions().iter().enumerate() {
            let Cue::Condition(condition, _) = &reaction.cue else { continue };
            let holds = self.outlook().scene(None, |scene| condition.holds(&scene));
            let spent = &mut self.mind.rare().spent;
            if holds != (*spent >> index & 1 == 1) {
                *spent ^= 1 << index;
                has_reacted |= holds
                    && self.mind.react(
                        (index, reaction),
                        (self.row, None),
                        self.library,
                        self.bodies,
                    );
            }
        }
        has_reacted
    }
}
