//! What the characters of a kind are born with: actions to plan with, goals, reactions, a state
//! machine and a way of believing.

use std::sync::Arc;

use townsfolk_lang::{Amount, Code, Condition, Def, Entry, Field, Mistake, Report, Shape};
use townsfolk_motion::Geography;
use townsfolk_store::{Id, KindId, State};

use crate::{
    ACTION, GoalId, Library, Mind, STEP,
    compile::Compiler,
    machine::Machine,
    means::{Means, Venue},
    reactions::{Cue, MOST_REACTIONS, REACTION, Reaction},
    senses::{BELIEFS, Watchfulness},
    tree::{Action, Source},
};

/// The keys of a kind that the mind reads.
pub const MIND_FIELDS: &[Field] = &[
    Field::optional("behaviour", STEP, "Its routine, which it runs again whenever it ends."),
    Field::optional("offers", Shape::Named(&ACTION), "What characters can come and do at it."),
    Field::optional(
        "actions",
        Shape::List(&Shape::Text),
        "What it plans with besides offers, each `ACTION` or `ACTION at THING`. Default every action with no `target`.",
    ),
    Field::optional(
        "goals",
        Shape::Named(&Shape::Either(&[
            Shape::Number,
            Shape::Record(&[&[
                Field::optional(
                    "stars",
                    Shape::Either(&[Shape::Number, Shape::Text]),
                    "1 to 4, or above for at once, as a number or an expression. Default 2.",
                ),
                Field::optional("keep", Shape::Bool, "Whether it stays when it is reached."),
            ]]),
        ])),
        "The goals that it starts with, and their stars.",
    ),
    Field::optional("reactions", Shape::Named(&REACTION), "What interrupts it, by name."),
    Field::optional("machine", Shape::Text, "Its state machine."),
    Field::optional("beliefs", BELIEFS, "Makes it act on what it believes, not on what is true."),
];

/// The keys of a spawn that the mind reads.
pub const MIND_SPAWN_FIELDS: &[Field] = &[Field::optional(
    "goals",
    Shape::Named(&Shape::Number),
    "Goals on top of its kind's, and their stars.",
)];

#[derive(Debug, Default)]
pub(crate) struct Nature {
    /// In the library's list.
    pub means: Vec<usize>,
    pub goals: Vec<KindGoal>,
    pub reactions: Vec<Reaction>,
    /// In the library's list.
    pub machine: Option<usize>,
    /// Set if it looks about on a beat.
    pub watchfulness: Option<Watchfulness>,
}

#[derive(Debug)]
pub(crate) struct KindGoal {
    /// As written, but folded.
    pub name: String,
    pub goal: GoalId,
    pub stars: Code,
    /// That the stars are above the bar.
    pub starred: Condition,
    pub keeps: bool,
}

impl Mind {
    /// Sets what follows from its kind, and its beat going.
    pub(crate) fn take_after(&mut self, id: Id, library: &Library, state: &mut State) {
        let Some(nature) = state.kind_id(id).map(|kind| library.nature(kind)) else { return };
        self.believes = state.believer(id).is_some();
        self.deliberates |= self.believes;
        self.is_lively |= !nature.reactions.is_empty() || nature.machine.is_some();
        nature.watchfulness.iter().for_each(|habits| habits.set_timer(id, state));
    }
}

impl Library {
    #[inline]
    pub(crate) fn nature(&self, kind: KindId) -> &Nature {
        &self.natures[kind.index()]
    }

    pub(crate) fn machine_of(&self, kind: KindId) -> Option<&Machine> {
        self.nature(kind).machine.map(|machine| &self.machines[machine].1)
    }

    /// What a character's kind says of a goal.
    pub(crate) fn kind_goal(&self, state: &State, who: Id, goal: GoalId) -> Option<&KindGoal> {
        self.nature(state.kind_id(who)?).goals.iter().find(|entry| entry.goal == goal)
    }

    /// Reads what each flattened kind says of its characters. Behaviours are compiled by now.
    pub(crate) fn read_natures(
        &mut self,
        kinds: &[Entry],
        geography: &Geography,
        state: &mut State,
        report: &mut Report,
    ) {
        let offers: Vec<_> =
            self.offers.iter().map(|(&(kind, _), action)| (kind, action.clone())).collect();
        let mut compiler = Compiler::new(self, geography, state);
        let offered: Vec<_> = (offers.into_iter())
            .map(|(kind, action)| compiler.add_means(action, Some(Venue::Offering(kind))))
            .collect();
        let mut believers = Vec::new();
        for (id, entry) in (0..).map(KindId).zip(kinds) {
            let kind = &compiler.state.kinds[id.index()];
            let mut nature = Nature::default();
            if kind.agent && !kind.carrier {
                nature = compiler.nature(id, entry, &offered, report);
                let sees = nature.reactions.iter().any(|it| matches!(it.cue, Cue::Sight(_)));
                let (watchfulness, believer) =
                    compiler.senses(entry.def.get("beliefs"), sees, report);
                nature.watchfulness = watchfulness;
                believers.extend(believer.map(|believer| (id, Arc::new(believer))));
            } else if let Some(own) = ["actions", "goals", "reactions", "machine", "beliefs"]
                .iter()
                .find_map(|key| entry.def.get(key))
            {
                let help = "a kind with a `speed` or a `behaviour` is a character".to_owned();
                report
                    .error(
                        own.span,
                        format!("only a character has this, and a `{}` is none", kind.name),
                    )
                    .advise(help);
            }
            compiler.library.natures.push(nature);
        }
        for (id, believer) in believers {
            let is_noticed_unit = |&kind: &KindId| {
                believer.bins_of(kind).is_some() && !state.kinds[kind.index()].agent
            };
            self.noticed_units.extend((0..kinds.len() as u32).map(KindId).filter(is_noticed_unit));
            state.kinds[id.index()].believer = Some(believer);
        }
        self.has_senses = self.natures.iter().any(|nature| nature.watchfulness.is_some());
        self.noticed_units.sort();
        self.noticed_units.dedup();
    }
}

impl Compiler<'_> {
    fn nature(
        &mut self,
        id: KindId,
        Entry { key, def, .. }: &Entry,
        offered: &[usize],
        report: &mut Report,
    ) -> Nature {
        let kind = &self.state.kinds[id.index()];
        let own: Vec<_> = match def.get("actions") {
            Some(list) => list
                .items()
                .iter()
                .filter_map(|def| report.read(def, |text| self.means(text)))
                .collect(),
            None => {
                let is_general = |action: &&Arc<Action>| {
                    !action.rule.when.speaks_of_target() && !action.rule.then.speaks_of_target()
                };
                self.library
                    .actions()
                    .filter(is_general)
                    .map(|action| (action.clone(), None))
                    .collect()
            }
        };
        let mut means: Vec<_> =
            own.into_iter().map(|(action, venue)| self.add_means(action, venue)).collect();
        means.extend(offered);
        means.retain(|&means| {
            self.library.means[means].action.own_bins().all(|bin| kind.bin_slot(bin).is_some())
        });

        let mut goals = Vec::new();
        for Entry { key, span, def } in def.entries_of("goals") {
            let name = Def::from(key.as_str()).at(*span);
            let stars = def.get("stars").or(def.amount().map(|_| def)).cloned().unwrap_or(2.into());
            let read =
                report.read(&name, |text| self.goal_id(text)).zip(self.number(&stars, report));
            let keeps = def.get("keep").and_then(Def::bool).unwrap_or(false);
            goals.extend(read.map(|(goal, stars)| KindGoal {
                name: townsfolk_lang::fold(key).into(),
                goal,
                starred: stars.above_bar(),
                stars,
                keeps,
            }));
        }
        if let Some(extra) = def.entries_of("goals").get(Mind::MOST_GOALS) {
            report.error(extra.span, format!("a character has at most {} goals", Mind::MOST_GOALS));
        }
        if let Some(extra) = def.entries_of("reactions").get(MOST_REACTIONS) {
            report.error(extra.span, format!("a kind has at most {MOST_REACTIONS} reactions"));
        }
        let mut reaction = |entry: &Entry| {
            let name = format!("({key} reacts: {})", entry.key);
            let tree = self.library.add_named(
                &name,
                entry.def.get("do")?,
                self.geography,
                self.state,
                report,
            );
            self.reaction(entry, tree, report)
        };
        let reactions = def
            .entries_of("reactions")
            .iter()
            .take(MOST_REACTIONS)
            .filter_map(&mut reaction)
            .collect();
        let machine = def.get("machine").and_then(|def| {
            report.read(def, |name| {
                let known = self.library.machines.iter().map(|(name, _)| &**name);
                let found = known
                    .clone()
                    .position(|it| townsfolk_lang::fold(it) == townsfolk_lang::fold(name));
                found.ok_or_else(|| Mistake::unknown("machine", name, known, 0..name.len()))
            })
        });
        Nature { means, goals, reactions, machine, watchfulness: None }
    }

    /// The number of a means in the library, which gains it if it is new.
    fn add_means(&mut self, action: Arc<Action>, venue: Option<Venue>) -> usize {
        let is_same = |known: &Means| Arc::ptr_eq(&known.action, &action) && known.venue == venue;
        if let Some(known) = self.library.means.iter().position(is_same) {
            return known;
        }
        let line = format!("{}{}", action.name, if venue.is_some() { " at target" } else { "" });
        let source = Source::Named(format!("(plan) {line}").into());
        let tree = self.library.find(&source).unwrap_or_else(|| {
            let mut compiler = Compiler::new(self.library, self.geography, self.state);
            compiler.plan_step(&action.name, venue.is_some());
            let tree = compiler.finish(source);
            self.library.insert(tree)
        });
        let supply = action.supply(&self.state.words);
        self.library.means.push(Means { action, venue, tree, supply });
        self.library.means.len() - 1
    }

    /// A number, or an expression that gives the same each time that it is asked.
    pub fn number(&self, def: &Def, report: &mut Report) -> Option<Code> {
        match def.amount() {
            Some(amount) => self.state.words.number(&Amount::to_string(&amount)).ok(),
            None => report.read(def, |text| {
                self.steady_condition(text).and_then(|_| self.state.words.number(text))
            }),
        }
    }
}
