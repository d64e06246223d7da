use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use townsfolk_lang::{Def, Entry, Field, Mistake, Names, Report, Shape, Span, Vocabulary, fold};
use townsfolk_motion::Geography;
use townsfolk_store::{KindId, State};

use crate::{
    compile::Compiler,
    machine::Machine,
    means::Means,
    nature::Nature,
    tree::{Action, Doer, Node, NodeId, Op, Source, Ticks, Tree, TreeId, Walk},
};

/// Every behaviour, action and host verb of a world, and the orders that are in force.
#[derive(Default)]
pub struct Library {
    /// The world's own trees come first, and stay. The rest go with their last user.
    trees: Vec<Option<Tree>>,
    permanent: usize,
    users: Vec<u32>,
    free: Vec<TreeId>,
    /// Only looked up, never iterated.
    by_source: HashMap<Source, TreeId>,
    /// The names that a step can be, and what each means.
    pub(crate) words: Names,
    meanings: Vec<Word>,
    /// By kind, and the class of the offer.
    pub(crate) offers: BTreeMap<(KindId, u32), Arc<Action>>,
    /// By kind.
    routines: Vec<Option<TreeId>>,
    /// By kind.
    pub(crate) natures: Vec<Nature>,
    /// The world's goals, each with its name as written.
    pub(crate) goals: Vec<(Arc<str>, TreeId)>,
    pub(crate) means: Vec<Means>,
    pub(crate) machines: Vec<(Arc<str>, Machine)>,
    /// The actions of all machines.
    pub(crate) edges: Names,
    /// The kinds of unit that anyone can notice.
    pub(crate) noticed_units: Vec<KindId>,
    /// Whether any kind looks about on a beat.
    pub(crate) has_senses: bool,
    pub(crate) animations: Names,
    /// By animation, how long `play` takes.
    pub(crate) lengths: BTreeMap<u32, Ticks>,
    pub(crate) inner_verbs: Vec<&'static str>,
    pub(crate) inner_check: Option<VerbCheck>,
    /// Where the world's behaviours use those: the verb, the text after it, and the step.
    pub inner_uses: Vec<(Arc<str>, Arc<str>, Span)>,
}

/// A copy of the part of a [`Library`] that orders change.
pub(crate) struct PassingTrees {
    trees: Vec<Option<Tree>>,
    users: Vec<u32>,
    free: Vec<TreeId>,
}

/// What one of a world's own words means as a step.
#[derive(Clone, Debug)]
pub(crate) enum Word {
    Behaviour(TreeId),
    Action(Arc<Action>),
    /// The class of the kinds that offer it.
    Offer(u32),
    Host {
        name: Arc<str>,
        doer: Doer,
    },
}

/// The sections of a world that make its library, gathered from all of its files.
#[derive(Default)]
pub struct Sections {
    /// `behaviours`.
    pub behaviours: Vec<Entry>,
    /// `actions`.
    pub actions: Vec<Entry>,
    /// `verbs`.
    pub verbs: Vec<Entry>,
    /// `animations`.
    pub animations: Vec<Entry>,
    /// `goals`.
    pub goals: Vec<Entry>,
    /// `machines`.
    pub machines: Vec<Entry>,
    /// The verbs that the systems above carry out, in lower case.
    pub inner_verbs: Vec<&'static str>,
    /// What checks the text after those.
    pub inner_check: Option<VerbCheck>,
}

/// Given a verb and the text after it, finds a mistake in that text.
pub type VerbCheck = Arc<dyn Fn(&str, &str, &Vocabulary) -> Result<(), Mistake> + Send + Sync>;

/// One table of the `actions` section, or of a kind's `offers`.
pub const ACTION: Shape = Shape::Shared(
    "action",
    &Shape::Record(&[&[
        Field::optional("when", Shape::Text, "What must hold, as it begins and as it ends."),
        Field::optional("then", Shape::Text, "The effects, applied whole as it ends."),
        Field::optional("takes", Shape::Text, "How long it takes. Default no time."),
        Field::optional("animation", Shape::Text, "What plays meanwhile."),
        Field::optional(
            "cost",
            Shape::Text,
            "A time that plans count on top, to prefer other ways.",
        ),
        Field::optional("noise", Shape::Number, "How many cells away it is heard as it ends."),
    ]]),
);

/// One table of the `verbs` section.
pub const VERB: Shape = Shape::Record(&[&[Field::optional(
    "waits",
    Shape::Bool,
    "Whether the character waits for the host to finish it. Default false.",
)]]);

impl Library {
    pub(crate) const STEER: TreeId = TreeId(0);
    pub(crate) const LOITER: TreeId = TreeId(1);
    /// The steps of a plan that walk to `target`, ask it, and look for what is not known.
    pub(crate) const GO: TreeId = TreeId(2);
    pub(crate) const ASK: TreeId = TreeId(3);
    pub(crate) const EXPLORE: TreeId = TreeId(4);
    /// The routine of a character that has goals and no other.
    pub(crate) const PURSUE: TreeId = TreeId(5);
    pub(crate) const IDLE: u32 = 0;
    pub(crate) const WALK: u32 = 1;

    /// The tag that a flattened kind needs for each of its offers.
    pub fn offer_tags(kind: &Def) -> impl Iterator<Item = String> {
        kind.entries_of("offers").iter().map(|offer| offer_tag(&offer.key))
    }

    /// Compiles a world's behaviours. `kinds` are flattened, and in the order of their ids.
    pub fn read(
        sections: &Sections,
        kinds: &[Entry],
        geography: &Geography,
        state: &mut State,
        report: &mut Report,
    ) -> Self {
        let mut library = Self::with_built_ins(geography, state, report);
        library.inner_verbs.clone_from(&sections.inner_verbs);
        library.inner_check.clone_from(&sections.inner_check);
        let mut defined_at = Vec::new();
        let mut define = |library: &mut Self, entry: &Entry, word: Word, report: &mut Report| {
            if let Some(other) = library.words.find(&entry.key) {
                let help =
                    format!("it is defined at {}", report.locate(defined_at[other as usize]));
                let message = format!("`{}` is already a behaviour, action or verb", entry.key);
                report.error(entry.span, message).advise(help);
            } else {
                library.words.intern(&entry.key);
                library.meanings.push(word);
                defined_at.push(entry.span);
            }
        };
        for entry in &sections.animations {
            let mut compiler = Compiler::new(&mut library, geography, state);
            let ticks = report.read(&entry.def, |text| compiler.ticks(text));
            let animation = compiler.animation(&entry.key);
            library.lengths.extend(ticks.map(|ticks| (animation, ticks)));
        }
        for entry in &sections.machines {
            let machine = Compiler::new(&mut library, geography, state).machine(entry, report);
            library.machines.extend(machine.map(|machine| (entry.key.as_str().into(), machine)));
        }
        for entry in &sections.verbs {
            let waits = entry.def.get("waits").and_then(Def::bool).unwrap_or(false);
            let doer = if waits { Doer::AwaitedHost } else { Doer::Host };
            define(&mut library, entry, Word::Host { name: (*entry.key).into(), doer }, report);
        }
        for entry in &sections.actions {
            let mut compiler = Compiler::new(&mut library, geography, state);
            let action = compiler.action(&entry.key, &entry.def, report);
            define(&mut library, entry, Word::Action(action.into()), report);
        }
        for (kind, entry) in (0..).map(KindId).zip(kinds) {
            for entry in entry.def.entries_of("offers") {
                let class = state.words.classes.find(&offer_tag(&entry.key)).unwrap_or_default();
                if !matches!(library.word(&entry.key), Some(Word::Offer(_))) {
                    define(&mut library, entry, Word::Offer(class), report);
                }
                let mut compiler = Compiler::new(&mut library, geography, state);
                let action = compiler.action(&entry.key, &entry.def, report);
                library.offers.insert((kind, class), action.into());
            }
        }
        let first = library.trees.len();
        for (index, entry) in (first..).zip(&sections.behaviours) {
            define(&mut library, entry, Word::Behaviour(TreeId(index as u32)), report);
        }
        for entry in &sections.behaviours {
            library.add_named(&entry.key, &entry.def, geography, state, report);
        }
        let mut depths = vec![None; library.trees.len()];
        for (index, entry) in (first..).zip(&sections.behaviours) {
            library.check_calls(
                TreeId(index as u32),
                entry.span,
                &mut Vec::new(),
                &mut depths,
                report,
            );
        }
        library.read_goals(&sections.goals, geography, state, report);
        library.read_natures(kinds, geography, state, report);
        for (kind, entry) in (0..).map(KindId).zip(kinds) {
            let routine = entry.def.get("behaviour").map(|def| {
                let name = format!("({})", state.kinds[kind.index()].name);
                library
                    .called(def)
                    .unwrap_or_else(|| library.add_named(&name, def, geography, state, report))
            });
            let has_goals = !library.nature(kind).goals.is_empty();
            library.routines.push(routine.or(has_goals.then_some(Self::PURSUE)));
        }
        library.check_goals(&sections.goals, report);
        for (kind, entry) in (0..).map(KindId).zip(kinds) {
            library.check_kind(kind, entry, state, report);
        }
        library.permanent = library.trees.len();
        library
    }

    fn with_built_ins(geography: &Geography, state: &State, report: &mut Report) -> Self {
        let mut library = Self::default();
        ["idle", "walk"].iter().for_each(|name| _ = library.animations.intern(name));
        ["move", "stop"].iter().for_each(|name| _ = library.edges.intern(name));
        let steer = Node { op: Op::Walk(Walk::Steer), label: "steer".into() };
        library.insert(Tree::new(vec![steer], Source::Named("(steer)".into())));
        let round = vec!["wait 2s to 6s".into(), "wander in target".into()];
        library.add_named("(loiter)", &Def::table().with("loop", round), geography, state, report);
        let pursuit = Def::table().with("utility", vec![Def::from("pursue goals")]);
        let steps = ["go to target".into(), "ask target".into(), "explore".into(), pursuit];
        for (name, step) in ["(go)", "(ask)", "(explore)", "(pursue)"].iter().zip(&steps) {
            library.add_named(name, step, geography, state, report);
        }
        library
    }

    /// Goals can be parts of each other in any order, so all have their ids before any is compiled.
    fn read_goals(
        &mut self,
        goals: &[Entry],
        geography: &Geography,
        state: &State,
        report: &mut Report,
    ) {
        self.goals = goals.iter().map(|entry| (entry.key.trim().into(), self.reserve())).collect();
        for (index, entry) in goals.iter().enumerate() {
            let tree = Compiler::new(self, geography, state).goal_tree(entry, report);
            self.put(self.goals[index].1, tree);
        }
    }

    pub(crate) fn add_named(
        &mut self,
        name: &str,
        def: &Def,
        geography: &Geography,
        state: &State,
        report: &mut Report,
    ) -> TreeId {
        let tree =
            Compiler::new(self, geography, state).tree(def, Source::Named(name.into()), report);
        self.insert(tree)
    }

    pub(crate) fn insert(&mut self, tree: Tree) -> TreeId {
        let id = self.reserve();
        self.put(id, tree);
        id
    }

    fn reserve(&mut self) -> TreeId {
        self.free.pop().unwrap_or_else(|| {
            self.trees.push(None);
            self.users.push(0);
            TreeId(self.trees.len() as u32 - 1)
        })
    }

    fn put(&mut self, id: TreeId, tree: Tree) {
        self.by_source.insert(key(&tree.source), id);
        self.trees[id.0 as usize] = Some(tree);
    }

    /// The behaviour that a step merely names.
    fn called(&self, def: &Def) -> Option<TreeId> {
        if let Word::Behaviour(tree) = self.word(def.text()?)? { Some(tree) } else { None }
    }

    /// The tree of an order or of a spawn's behaviour, which fits [`STEP`](crate::STEP).
    ///
    /// It is dropped at the next [`sweep`](Self::sweep) unless an order has taken it up.
    pub fn compile(
        &mut self,
        def: &Def,
        geography: &Geography,
        state: &State,
        report: &mut Report,
    ) -> Option<TreeId> {
        let source = Source::Inline(def.to_string().into());
        self.called(def).or_else(|| self.find(&source)).or_else(|| {
            let errors = report.error_count();
            let tree = Compiler::new(self, geography, state).tree(def, source, report);
            (report.error_count() == errors).then(|| self.insert(tree))
        })
    }

    pub(crate) fn find(&self, source: &Source) -> Option<TreeId> {
        self.by_source.get(&key(source)).copied()
    }

    /// Counts one more order that runs a tree.
    pub(crate) fn take_up(&mut self, tree: TreeId) {
        self.users[tree.0 as usize] += 1;
    }

    /// Counts one order fewer.
    pub(crate) fn put_down(&mut self, tree: TreeId) {
        // Loitering and reactions are never counted.
        self.users[tree.0 as usize] = self.users[tree.0 as usize].saturating_sub(1);
        self.sweep(tree);
    }

    /// Drops a tree that is not the world's own, if no order runs it and nobody holds it as a goal.
    pub fn sweep(&mut self, id: TreeId) {
        let unused = self.users[id.0 as usize] == 0;
        let is_passing = id.0 as usize >= self.permanent;
        if let Some(tree) = self.trees[id.0 as usize].take_if(|_| unused && is_passing) {
            self.by_source.remove(&tree.source);
            self.free.push(id);
        }
    }

    /// Counts the orders anew, after every mind has been replaced.
    pub(crate) fn recount(&mut self, in_use: impl Iterator<Item = TreeId>) {
        self.users.fill(0);
        in_use.for_each(|tree| self.take_up(tree));
        (0..self.trees.len() as u32).for_each(|tree| self.sweep(TreeId(tree)));
    }

    /// Copies the trees that are not the world's own.
    pub(crate) fn passing_trees(&self) -> PassingTrees {
        let trees = self.trees[self.permanent..].to_vec();
        PassingTrees { trees, users: self.users.clone(), free: self.free.clone() }
    }

    /// Goes back to such a copy.
    pub(crate) fn set_passing_trees(&mut self, to: &PassingTrees) {
        for tree in self.trees.drain(self.permanent..).flatten() {
            self.by_source.remove(&tree.source);
        }
        for tree in &to.trees {
            let id = TreeId(self.trees.len() as u32);
            self.by_source.extend(tree.iter().map(|tree| (key(&tree.source), id)));
            self.trees.push(tree.clone());
        }
        self.users.clone_from(&to.users);
        self.free.clone_from(&to.free);
    }

    /// Makes old names of behaviours, actions and verbs mean what their new ones do.
    pub fn add_aliases(&mut self, aliases: &[[Box<str>; 2]]) {
        self.words.add_aliases(aliases);
    }

    /// The routine of a kind.
    pub fn routine(&self, kind: KindId) -> Option<TreeId> {
        self.routines[kind.index()]
    }

    /// The names of the world's behaviours, actions, offers and host verbs, and of the systems' verbs.
    pub fn own_words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().chain(self.inner_verbs.iter().copied())
    }

    pub(crate) fn actions(&self) -> impl Iterator<Item = &Arc<Action>> {
        self.meanings
            .iter()
            .filter_map(|it| if let Word::Action(action) = it { Some(action) } else { None })
    }

    pub(crate) fn word(&self, name: &str) -> Option<Word> {
        self.words.find(name).map(|index| self.meanings[index as usize].clone())
    }

    pub(crate) fn offer(&self, kind: KindId, offer: u32) -> Option<&Arc<Action>> {
        self.offers.get(&(kind, offer))
    }

    #[inline]
    pub(crate) fn tree(&self, id: TreeId) -> &Tree {
        self.trees[id.0 as usize].as_ref().expect("a tree is kept while a frame refers to it")
    }

    #[inline]
    pub(crate) fn node(&self, tree: TreeId, node: NodeId) -> Option<&Node> {
        self.tree(tree).nodes.get(usize::from(node))
    }

    /// The name of a behaviour of the world.
    pub(crate) fn name(&self, tree: TreeId) -> Option<&str> {
        match &self.tree(tree).source {
            Source::Named(name) if !name.starts_with('(') => Some(name),
            _ => None,
        }
    }

    /// The name of an animation.
    pub fn animation(&self, animation: u32) -> &Arc<str> {
        self.animations.get(animation)
    }
}

fn offer_tag(offer: &str) -> String {
    format!("(unit that offers {offer})")
}

fn key(source: &Source) -> Source {
    match source {
        Source::Named(name) => Source::Named(fold(name).into()),
        inline => inline.clone(),
    }
}
