use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use townsfolk_lang::{Def, Entry, Field, Names, Report, Shape, Span, fold};
use townsfolk_motion::Geography;
use townsfolk_store::{KindId, State};

use crate::{
    STEP,
    compile::Compiler,
    tree::{Action, Doer, Node, NodeId, Op, Source, Ticks, Tree, TreeId, Walk},
};

/// Every behaviour, action and host verb of a world, and the orders that are in force.
#[derive(Default)]
pub struct Library {
    /// The world's own trees come first, and stay. The rest go with their last user.
    trees: Vec<Option<Tree>>,
    users: Vec<u32>,
    free: Vec<TreeId>,
    /// Only looked up, never iterated.
    by_source: HashMap<Source, TreeId>,
    /// The names that a step can be, and what each means.
    pub(crate) words: Names,
    meanings: Vec<Word>,
    /// By kind, and the class of the offer.
    offers: BTreeMap<(KindId, u32), Arc<Action>>,
    /// By kind.
    routines: Vec<Option<TreeId>>,
    pub(crate) animations: Names,
    /// By animation, how long `play` takes.
    pub(crate) lengths: BTreeMap<u32, Ticks>,
    pub(crate) inner_verbs: Vec<&'static str>,
    /// Where the world's behaviours use those: the verb, the text after it, and the step.
    pub inner_uses: Vec<(Arc<str>, Arc<str>, Span)>,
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
    /// The verbs that the systems above carry out, in lower case.
    pub inner_verbs: Vec<&'static str>,
}

/// One table of the `actions` section, or of a kind's `offers`.
pub const ACTION: Shape = Shape::Shared(
    "action",
    &Shape::Record(&[&[
        Field::optional("when", Shape::Text, "What must hold, as it begins and as it ends."),
        Field::optional("then", Shape::Text, "The effects, applied whole as it ends."),
        Field::optional("takes", Shape::Text, "How long it takes. Default no time."),
        Field::optional("animation", Shape::Text, "What plays meanwhile."),
    ]]),
);

/// One table of the `verbs` section.
pub const VERB: Shape = Shape::Record(&[&[Field::optional(
    "waits",
    Shape::Bool,
    "Whether the character waits for the host to finish it. Default false.",
)]]);

/// The keys of a kind that the mind reads.
pub const MIND_FIELDS: &[Field] = &[
    Field::optional("behaviour", STEP, "Its routine, which it runs again whenever it ends."),
    Field::optional("offers", Shape::Named(&ACTION), "What characters can come and do at it."),
];

/// How deeply behaviours may call each other.
const DEEPEST: u32 = 32;

impl Library {
    pub(crate) const STEER: TreeId = TreeId(0);
    pub(crate) const LOITER: TreeId = TreeId(1);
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
        state: &State,
        report: &mut Report,
    ) -> Self {
        let mut library = Self::with_built_ins(geography, state, report);
        library.inner_verbs.clone_from(&sections.inner_verbs);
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
        for (kind, entry) in state.kinds.iter().zip(kinds) {
            let routine = entry.def.get("behaviour").map(|def| {
                let name = format!("({})", kind.name);
                let tree = library.called(def);
                let tree =
                    tree.unwrap_or_else(|| library.add_named(&name, def, geography, state, report));
                library.check_bins(tree, kind, def.span, state, report);
                tree
            });
            library.routines.push(routine);
        }
        library
    }

    fn with_built_ins(geography: &Geography, state: &State, report: &mut Report) -> Self {
        let mut library = Self::default();
        ["idle", "walk"].iter().for_each(|name| _ = library.animations.intern(name));
        let steer = Node { op: Op::Walk(Walk::Steer), label: "steer".into() };
        library.insert(Tree::new(vec![steer], Source::Named("(steer)".into())));
        let round = vec!["wait 2s to 6s".into(), "wander in target".into()];
        library.add_named("(loiter)", &Def::table().with("loop", round), geography, state, report);
        library
    }

    fn add_named(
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

    fn insert(&mut self, tree: Tree) -> TreeId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.trees.push(None);
            self.users.push(0);
            TreeId(self.trees.len() as u32 - 1)
        });
        self.by_source.insert(key(&tree.source), id);
        self.trees[id.0 as usize] = Some(tree);
        id
    }

    /// Reports a behaviour that calls itself, or too deeply. Returns how deeply it calls.
    fn check_calls(
        &self,
        tree: TreeId,
        span: Span,
        callers: &mut Vec<TreeId>,
        depths: &mut [Option<u32>],
        report: &mut Report,
    ) -> u32 {
        if let Some(depth) = depths[tree.0 as usize] {
            return depth;
        }
        if let Some(start) = callers.iter().position(|&caller| caller == tree) {
            let circle = callers[start..].iter().chain([&tree]).filter_map(|&tree| self.name(tree));
            let circle = circle.collect::<Vec<_>>().join(" > ");
            let help = "to repeat steps, put them in a `loop`".to_owned();
            report
                .error(span, format!("behaviours call each other for ever: {circle}"))
                .advise(help);
            return 0;
        }
        callers.push(tree);
        let mut depth = 0;
        for called in self.tree(tree).calls() {
            let too_deep = callers.len() as u32 > DEEPEST;
            let below = if too_deep {
                DEEPEST
            } else {
                self.check_calls(called, span, callers, depths, report)
            };
            depth = depth.max(below + 1);
        }
        callers.pop();
        if depth > DEEPEST && callers.is_empty() {
            report.error(span, format!("behaviours call each other at most {DEEPEST} deep"));
        }
        depths[tree.0 as usize] = Some(depth);
        depth
    }

    fn check_bins(
        &self,
        tree: TreeId,
        kind: &townsfolk_store::Kind,
        span: Span,
        state: &State,
        report: &mut Report,
    ) {
        let (mut pending, mut seen) = (vec![tree], BTreeSet::from([tree]));
        while let Some(tree) = pending.pop().map(|tree| self.tree(tree)) {
            pending.extend(tree.calls().filter(|&called| seen.insert(called)));
            // A bin that no kind has is a layer, which everybody reads where they stand.
            let is_layer = |bin| state.kinds.iter().all(|kind| kind.bin_slot(bin).is_none());
            let is_lacked = |&bin: &u32| kind.bin_slot(bin).is_none() && !is_layer(bin);
            for bin in tree.own_bins().into_iter().filter(is_lacked) {
                let (bin, kind) = (state.words.bins.get(bin), &kind.name);
                report.warning(span, format!("this uses `self.{bin}`, which a `{kind}` lacks"));
            }
        }
    }

    /// The behaviour that a step merely names.
    fn called(&self, def: &Def) -> Option<TreeId> {
        if let Word::Behaviour(tree) = self.word(def.text()?)? { Some(tree) } else { None }
    }

    /// The tree of an order or of a spawn's behaviour, which fits [`STEP`].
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
        // The library's own order to loiter is never counted.
        self.users[tree.0 as usize] = self.users[tree.0 as usize].saturating_sub(1);
        self.sweep(tree);
    }

    /// Drops an inline tree that no order runs.
    pub fn sweep(&mut self, id: TreeId) {
        let unused = self.users[id.0 as usize] == 0;
        let is_inline = |tree: &mut Tree| unused && matches!(tree.source, Source::Inline(_));
        if let Some(tree) = self.trees[id.0 as usize].take_if(is_inline) {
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

    /// The routine of a kind.
    pub fn routine(&self, kind: KindId) -> Option<TreeId> {
        self.routines[kind.index()]
    }

    /// The names of the world's behaviours, actions, offers and host verbs, and of the systems' verbs.
    pub fn own_words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().chain(self.inner_verbs.iter().copied())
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
