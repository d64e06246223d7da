//! A plain PDDL interpreter that shares no code with the planner, and the list of known tasks.

use std::{collections::BTreeMap, fs, path::PathBuf};

use townsfolk_plan::Amount;

/// A task of `optimal.tsv`.
pub struct Task {
    pub name: String,
    pub domain: String,
    pub problem: String,
    /// The least cost, if there is a plan.
    pub cost: Option<Amount>,
}

pub fn known_tasks() -> Vec<Task> {
    let data = std::env::var_os("TOWNSFOLK_DATA").expect("TOWNSFOLK_DATA names the data folder");
    let read =
        |path: &str| fs::read_to_string(PathBuf::from(&data).join("pddl").join(path)).unwrap();
    let task = |line: &str| {
        let cells: Vec<_> = line.split('\t').collect();
        let name = cells[1].trim_end_matches(".pddl").trim_end_matches("/problem").into();
        Task { name, domain: read(cells[0]), problem: read(cells[1]), cost: cells[2].parse().ok() }
    };
    read("optimal.tsv").lines().skip(1).map(task).collect()
}

/// A word, or else a list.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sexp {
    pub word: String,
    pub items: Vec<Sexp>,
}

impl Sexp {
    pub fn parse(text: &str) -> Self {
        let lines: Vec<_> = text.lines().map(|line| line.split(';').next().unwrap()).collect();
        let text = lines.join(" ").to_lowercase().replace('(', " ( ").replace(')', " ) ");
        let mut open = vec![Self::default()];
        for token in text.split_whitespace() {
            let item = match token {
                "(" => {
                    open.push(Self::default());
                    continue;
                }
                ")" => open.pop().unwrap(),
                word => Self { word: word.into(), items: Vec::new() },
            };
            open.last_mut().unwrap().items.push(item);
        }
        open.remove(0).items.remove(0)
    }

    pub fn head(&self) -> &str {
        self.items.first().map_or("and", |head| &head.word)
    }

    pub fn rest(&self) -> &[Self] {
        self.items.get(1..).unwrap_or_default()
    }

    /// What follows the keyword in each section that has it.
    pub fn section(&self, keyword: &str) -> Vec<Self> {
        self.items.iter().filter(|s| s.head() == keyword).flat_map(Self::rest).cloned().collect()
    }

    /// What follows a key in an action.
    pub fn value(&self, key: &str) -> Self {
        self.items.iter().skip_while(|item| item.word != key).nth(1).cloned().unwrap_or_default()
    }

    fn bound(&self, binding: &BTreeMap<String, String>) -> Self {
        let items = self.items.iter().map(|item| item.bound(binding)).collect();
        Self { word: binding.get(&self.word).unwrap_or(&self.word).clone(), items }
    }
}

/// Each name and its type.
fn typed(items: &[Sexp]) -> Vec<(String, String)> {
    let type_after = |at: usize| items[at..].iter().skip_while(|item| item.word != "-").nth(1);
    let is_name = |&at: &usize| items[at].word != "-" && (at == 0 || items[at - 1].word != "-");
    let pair =
        |at: usize| (items[at].word.clone(), type_after(at).map_or("object", |t| &t.word).into());
    (0..items.len()).filter(is_name).map(pair).collect()
}

/// Each function's value, and 1 for each fact that is true.
type State = BTreeMap<Sexp, Amount>;

fn value(sum: &Sexp, state: &State) -> Amount {
    let parts = sum.rest().iter().map(|part| value(part, state));
    match sum.head() {
        _ if sum.items.is_empty() => sum.word.parse().unwrap(),
        "+" => parts.reduce(|a, b| a + b).unwrap(),
        "-" => parts.reduce(|a, b| a - b).unwrap(),
        "*" => parts.reduce(|a, b| a.checked_mul(b).unwrap()).unwrap(),
        _ => state[sum],
    }
}

fn holds(test: &Sexp, state: &State) -> bool {
    let order = || value(&test.items[1], state).cmp(&value(&test.items[2], state));
    match test.head() {
        "and" => test.rest().iter().all(|part| holds(part, state)),
        "not" => !holds(&test.items[1], state),
        "=" if test.items[1].items.is_empty() => test.items[1] == test.items[2],
        "=" => order().is_eq(),
        "<" => order().is_lt(),
        "<=" => order().is_le(),
        ">" => order().is_gt(),
        ">=" => order().is_ge(),
        _ => state.contains_key(test),
    }
}

/// The cost of the steps, or what is wrong with them.
pub fn validate(task: &Task, steps: &[String]) -> Result<Amount, String> {
    let (domain, problem) = (Sexp::parse(&task.domain), Sexp::parse(&task.problem));
    let objects: BTreeMap<_, _> = typed(&problem.section(":objects")).into_iter().collect();
    let parents: BTreeMap<_, _> = typed(&domain.section(":types")).into_iter().collect();
    let initial = |entry: Sexp| match entry.head() {
        "=" => (entry.items[1].clone(), entry.items[2].word.parse().unwrap()),
        _ => (entry, Amount::ONE),
    };
    let mut state: State = problem.section(":init").into_iter().map(initial).collect();
    for text in steps {
        let step = Sexp::parse(text);
        let is_it = |item: &&Sexp| item.head() == ":action" && item.items[1].word == step.head();
        let action = domain.items.iter().find(is_it).ok_or(format!("{text} is no action"))?;
        let parameters = typed(&action.value(":parameters").items);
        let fits = |((_, wanted), object): (&(String, String), &Sexp)| {
            std::iter::successors(objects.get(&object.word), |sort| parents.get(*sort))
                .any(|sort| sort == wanted)
        };
        if parameters.len() != step.rest().len() || !parameters.iter().zip(step.rest()).all(fits) {
            return Err(format!("{text} has the wrong arguments"));
        }
        let binding = parameters.into_iter().zip(step.rest()).map(|(p, o)| (p.0, o.word.clone()));
        let action = action.bound(&binding.collect());
        if !holds(&action.value(":precondition"), &state) {
            return Err(format!("{text} does not apply"));
        }
        let (effect, before) = (action.value(":effect"), state.clone());
        let mut effects =
            if effect.head() == "and" { effect.rest().to_vec() } else { vec![effect] };
        effects.sort_by_key(|effect| effect.head() != "not");
        for effect in effects {
            let sides = || (effect.items[1].clone(), value(&effect.items[2], &before));
            match effect.head() {
                "not" => state.remove(&effect.items[1]),
                "increase" => state.insert(sides().0, state[&sides().0] + sides().1),
                "decrease" => state.insert(sides().0, state[&sides().0] - sides().1),
                _ => state.insert(effect, Amount::ONE),
            };
        }
    }
    if !holds(&problem.section(":goal")[0], &state) {
        return Err("the goal does not hold".into());
    }
    let metric = problem.section(":metric");
    Ok(metric.get(1).map_or(Amount::from(steps.len() as i32), |metric| value(metric, &state)))
}
