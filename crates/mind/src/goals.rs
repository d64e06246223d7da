//! Goals as the world file splits them: each is a tree whose root knows its parts.

use std::sync::Arc;

use townsfolk_lang::{Amount, Code, Def, Entry, Field, Mistake, Report, Shape, fold, suggest};

use crate::{
    Library, STEP,
    compile::Compiler,
    planning::Aspiration,
    tree::{NodeId, Op, Source, Tree, TreeId},
};

/// One table of the `goals` section.
pub const GOAL: Shape = Shape::Record(&[&[
    Field::optional("holds", Shape::Text, "When it is reached. `n` is the number in its name."),
    Field::optional("all", Shape::List(&Shape::Text), "Goals or conditions that all come first."),
    Field::optional(
        "any",
        Shape::List(&Shape::Text),
        "Goals or conditions of which one comes first.",
    ),
    Field::optional("do", STEP, "What is then done. By default `holds` is planned for."),
    Field::optional(
        "effort",
        Shape::Either(&[Shape::Number, Shape::Text]),
        "How hard its own step is, as a number or an expression. Default 1.",
    ),
]]);

/// A frame's `data` is its number, and its `step` one more than the part that runs, or 0 for `work`.
#[derive(Debug)]
pub(crate) struct Goal {
    /// With `{n}` for its number.
    pub name: Arc<str>,
    /// Whether the name is a condition, in which its number is a bare `n`.
    pub is_condition: bool,
    pub holds: Option<Arc<Aspiration>>,
    pub parts: Box<[Part]>,
    /// Whether one of the parts is enough.
    pub is_choice: bool,
    pub effort: Option<Code>,
    pub work: Option<NodeId>,
}

#[derive(Debug)]
pub(crate) struct Part {
    pub tree: TreeId,
    /// From the number of the goal that it is a part of. `None` passes that on.
    pub n: Option<Code>,
}

/// A goal, with the number in its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GoalId {
    pub tree: TreeId,
    pub n: Amount,
}

const HOLE: &str = "{n}";
const MOST_PARTS: usize = 64;

impl Goal {
    /// Its name with a number filled in, such as `have 14,000 experience`.
    pub fn title(&self, n: Amount) -> String {
        if self.is_condition {
            return with_number(&self.name, n);
        }
        let mut number = n.to_string();
        let (start, mut end) =
            (usize::from(n < Amount::ZERO), number.find('.').unwrap_or(number.len()));
        while end > start + 3 {
            end -= 3;
            number.insert(end, ',');
        }
        self.name.replace(HOLE, &number)
    }
}

/// A text of the rule language, with a number in place of each `n`.
fn with_number(text: &str, n: Amount) -> String {
    let is_of_word = |c: char| c.is_alphanumeric() || "_.[".contains(c);
    let fill = |piece: &str| match piece.trim_end_matches(|c| !is_of_word(c)) {
        "n" | "N" => format!("{n}{}", &piece[1..]),
        _ => piece.to_owned(),
    };
    text.split_inclusive(|c| !is_of_word(c)).map(fill).collect()
}

/// The label of a step within a goal, with the goal's number filled in if it quotes a rule.
pub(crate) fn label_in_goal(label: &str, n: Amount) -> String {
    const QUOTING: [&str; 7] =
        ["achieve ", "apply ", "wait until ", "if ", "when ", "while ", "until "];
    match QUOTING.iter().any(|verb| label.starts_with(verb)) {
        true => with_number(label, n),
        false => label.to_owned(),
    }
}

/// What stands in the hole of a goal's name, if the rest of a text is that name.
fn fill<'t>(name: &str, text: &'t str) -> Option<&'t str> {
    let Some((before, after)) = name.split_once(HOLE) else {
        return (fold(name) == fold(text)).then_some("");
    };
    let start = text.find(|c: char| c == '{' || c.is_ascii_digit());
    let starts = start
        .into_iter()
        .chain(text.rmatch_indices([' ', '{']).map(|(at, it)| at + usize::from(it == " ")));
    starts.into_iter().find_map(|start| {
        let rest = &text[start..];
        let is_numeral = |c: char| c.is_ascii_digit() || ",.-".contains(c);
        let length = match rest.starts_with('{') {
            true => rest.find('}')? + 1,
            false => rest.find(|c| !is_numeral(c)).unwrap_or(rest.len()),
        };
        let fits = fold(&text[..start]) == fold(before) && fold(&rest[length..]) == fold(after);
        (fits && length > 0).then(|| &rest[..length])
    })
}

impl Library {
    pub(crate) fn goal(&self, tree: TreeId) -> Option<&Goal> {
        let tree = self.tree(tree);
        if let Op::Goal(goal) = &tree.nodes[usize::from(tree.root())].op {
            Some(goal)
        } else {
            None
        }
    }

    /// The goal of the world that a text names, and what stands for its number.
    fn named_goal<'t>(&self, text: &'t str) -> Option<(TreeId, &'t str)> {
        let found =
            self.goals.iter().filter_map(|(name, tree)| Some((*tree, fill(name, text.trim())?)));
        found.min_by_key(|(_, hole)| hole.len())
    }
}

impl Compiler<'_> {
    /// Compiles a table that fits [`GOAL`].
    pub fn goal_tree(mut self, Entry { key, span, def }: &Entry, report: &mut Report) -> Tree {
        if key.matches(['{', '}']).count() != 2 * key.matches(HOLE).count().min(1) {
            report.error(*span, "a goal's name can have `{n}` in it once, and no other braces");
        }
        if let Some(any) = def.get("any").filter(|_| def.get("all").is_some()) {
            report.error(any.span, "a goal has `all` or `any`, not both");
        }
        let parts = def.get("any").or(def.get("all")).map_or(&[][..], Def::items);
        if parts.len() > MOST_PARTS {
            report.error(*span, format!("a goal has at most {MOST_PARTS} parts"));
        } else if parts.is_empty() && def.get("holds").or(def.get("do")).is_none() {
            report.error(*span, "a goal needs `holds`, `do`, `all` or `any`");
        }
        let parts =
            parts.iter().filter_map(|part| report.read(part, |text| self.part(text))).collect();
        let holds = def.get("holds").and_then(|def| report.read(def, |text| self.aspiration(text)));
        let effort = def.get("effort").and_then(|def| self.number(def, report));
        let work = def.get("do").map(|step| self.step(step, report));
        let is_choice = def.get("any").is_some();
        self.finish_goal(
            Goal {
                name: key.trim().into(),
                is_condition: false,
                holds,
                parts,
                is_choice,
                effort,
                work,
            },
            goal_source(key),
        )
    }

    fn finish_goal(mut self, mut goal: Goal, source: Source) -> Tree {
        let plan = goal.holds.clone().filter(|_| goal.work.is_none());
        let label = |holds: &Aspiration| format!("achieve {}", holds.text);
        goal.work =
            plan.map(|holds| self.push(Op::Achieve(holds.clone()), label(&holds))).or(goal.work);
        let label = goal.name.clone();
        self.push(Op::Goal(goal.into()), label);
        self.finish(source)
    }

    /// The goal that a condition be true.
    pub fn condition_goal(&mut self, text: &str) -> Result<TreeId, Mistake> {
        let name: Arc<str> = text.split_whitespace().collect::<Vec<_>>().join(" ").into();
        let source = Source::Goal(name.clone());
        let tree = match self.library.find(&source) {
            Some(tree) => tree,
            None => {
                let holds = self.aspiration(text).map_err(|mistake| {
                    let names = self.library.goals.iter().map(|(name, _)| &**name);
                    match text.contains(['<', '>', '=', '.']) {
                        true => mistake,
                        false => Mistake::new(format!("unknown goal `{name}`"), 0..text.len())
                            .help(suggest(&name, names).map_or(
                                "a goal is a name under `[goals]`, or a condition".into(),
                                |close| format!("did you mean `{close}`?"),
                            )),
                    }
                })?;
                let goal = Goal {
                    name,
                    is_condition: true,
                    holds: Some(holds),
                    parts: [].into(),
                    is_choice: false,
                    effort: None,
                    work: None,
                };
                let tree = Compiler::new(self.library, self.geography, self.state)
                    .finish_goal(goal, source);
                self.library.insert(tree)
            }
        };
        Ok(tree)
    }

    fn part(&mut self, text: &str) -> Result<Part, Mistake> {
        let Some((tree, hole)) = self.library.named_goal(text) else {
            let tree = self.condition_goal(text)?;
            let speaks_of_n =
                townsfolk_lang::syntax::parse_expr(text)?.any(&|part| part.is_name("n"));
            return Ok(Part {
                tree,
                n: (!speaks_of_n).then(|| self.state.words.number("0")).transpose()?,
            });
        };
        let start = (hole.as_ptr().addr() + 1).saturating_sub(text.as_ptr().addr());
        let n = match hole.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            Some(inner) => {
                self.state.words.number(inner).map_err(|mistake| mistake.shift(start))?
            }
            None => self.state.words.number(&read_number(hole, text)?.to_string())?,
        };
        Ok(Part { tree, n: Some(n) })
    }

    /// Reads a goal as a kind or the host names it: by its name with any number filled in, or as a
    /// condition.
    pub fn goal_id(&mut self, text: &str) -> Result<GoalId, Mistake> {
        match self.library.named_goal(text) {
            Some((tree, hole)) => Ok(GoalId { tree, n: read_number(hole, text)? }),
            None => Ok(GoalId { tree: self.condition_goal(text)?, n: Amount::ZERO }),
        }
    }
}

pub(crate) fn goal_source(name: &str) -> Source {
    Source::Named(format!("(goal) {}", name.trim()).into())
}

fn read_number(hole: &str, whole: &str) -> Result<Amount, Mistake> {
    match hole {
        "" => Ok(Amount::ZERO),
        _ => (hole.replace(',', "").parse()).map_err(|_| {
            Mistake::new(format!("expected a number, found `{hole}`"), 0..whole.len())
        }),
    }
}
