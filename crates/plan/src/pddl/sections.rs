use std::collections::{BTreeMap, HashMap};

use townsfolk_lang::Amount;

use super::{
    formula::{Effect, Formula, Reader, Term, number},
    tree::Tree,
};
use crate::Error;

/// A domain and a problem, checked, with every name replaced by a number.
pub(super) struct Lifted<'a> {
    pub words: Words<'a>,
    pub schemas: Vec<Schema<'a>>,
    /// What the initial state makes true, or gives a value: a symbol and then its objects.
    pub init: HashMap<Vec<u32>, Amount>,
    pub goal: Formula,
    pub problem: &'a Tree<'a>,
    /// The function to minimise and its objects, if it is not the number of steps.
    pub metric: Option<(Vec<u32>, &'a Tree<'a>)>,
}

pub(super) struct Schema<'a> {
    pub name: &'a str,
    pub source: &'a Tree<'a>,
    /// The objects that each parameter can be.
    pub ranges: Vec<Vec<u32>>,
    pub when: Formula,
    pub effects: Vec<Effect>,
}

/// What has been declared.
#[derive(Default)]
pub(super) struct Words<'a> {
    /// Each type's parents.
    types: BTreeMap<&'a str, Vec<&'a str>>,
    pub objects: Vec<(&'a str, Vec<&'a str>)>,
    pub object_numbers: HashMap<&'a str, u32>,
    pub symbols: Vec<Symbol<'a>>,
    /// By name and by whether it is a function.
    pub symbol_numbers: HashMap<(&'a str, bool), u32>,
}

/// A predicate or a function.
pub(super) struct Symbol<'a> {
    pub name: &'a str,
    pub arity: usize,
    pub is_function: bool,
}

type Sections<'a> = Vec<(&'a str, &'a Tree<'a>, &'a [Tree<'a>])>;
type Typed<'a> = Vec<(&'a Tree<'a>, Vec<&'a Tree<'a>>)>;

const DOMAIN_SECTIONS: [&str; 6] =
    [":requirements", ":types", ":constants", ":predicates", ":functions", ":action"];
const PROBLEM_SECTIONS: [&str; 6] =
    [":requirements", ":domain", ":objects", ":init", ":goal", ":metric"];
const UNSUPPORTED_SECTIONS: [(&str, &str); 6] = [
    (":durative-action", "durative actions"),
    (":derived", "derived predicates"),
    (":axiom", "axioms"),
    (":constraints", "constraints"),
    (":process", "processes"),
    (":event", "events"),
];
const MOST_PARAMETERS: usize = 64;

pub(super) fn read<'a>(domain: &'a Tree<'a>, problem: &'a Tree<'a>) -> Result<Lifted<'a>, Error> {
    let (name, mut sections) = sections_of(domain, "domain", &DOMAIN_SECTIONS)?;
    sections.extend(sections_of(problem, "problem", &PROBLEM_SECTIONS)?.1);
    let each =
        |wanted: &'static str| sections.iter().filter(move |s| s.0 == wanted).map(|s| (s.1, s.2));
    for (section, _) in each(":domain") {
        let named = section.parts::<1>()?[0].word("a name")?;
        if named != name {
            return Err(section.error(format!("the problem is for domain `{named}`, not `{name}`")));
        }
    }
    let mut words = Words::default();
    words.types.insert("object", Vec::new());
    each(":types").try_for_each(|(_, items)| words.add_types(items))?;
    each(":constants")
        .chain(each(":objects"))
        .try_for_each(|(_, items)| words.add_objects(items))?;
    each(":predicates").try_for_each(|(_, items)| words.add_symbols(items, false))?;
    each(":functions").try_for_each(|(_, items)| words.add_symbols(items, true))?;
    let schemas = each(":action").map(|(action, items)| words.schema(action, items));
    let schemas = schemas.collect::<Result<_, _>>()?;
    let reader = Reader { words: &words, parameters: Vec::new() };
    let mut init = HashMap::new();
    for entry in each(":init").flat_map(|section| section.1) {
        add_initial(&reader, entry, &mut init)?;
    }
    let (goal, _) = each(":goal").next().ok_or_else(|| problem.error("there is no `:goal`"))?;
    let goal = reader.formula(&goal.parts::<1>()?[0])?;
    let metric = each(":metric").next().map(|(section, _)| read_metric(&reader, section));
    Ok(Lifted { metric: metric.transpose()?.flatten(), words, schemas, init, goal, problem })
}

/// The name and the sections of `(define (SORT NAME) SECTION ...)`.
fn sections_of<'a>(
    tree: &'a Tree<'a>,
    sort: &str,
    known: &[&'static str],
) -> Result<(&'a str, Sections<'a>), Error> {
    let ("define", [title, rest @ ..]) = tree.call("`define`")? else {
        return Err(tree.error(format!("expected `(define ({sort} NAME) ...)`")));
    };
    let (found, _) = title.call(&format!("`{sort} NAME`"))?;
    if found != sort {
        let mut error = title.error(format!("expected a {sort}, found `{found}`"));
        error.0[0].help = Some("give the domain first, and then the problem".into());
        return Err(error);
    }
    let mut sections = Sections::new();
    for section in rest {
        let (keyword, items) = section.call("a section")?;
        if let Some((_, feature)) = UNSUPPORTED_SECTIONS.iter().find(|pair| pair.0 == keyword) {
            return Err(section.unsupported(&format!("{feature} (`{keyword}`)")));
        }
        if !known.contains(&keyword) {
            let head = section.list("a section")?.first().unwrap_or(section);
            return Err(head.unknown("section", known.iter().copied()));
        }
        if keyword != ":action" && sections.iter().any(|other| other.0 == keyword) {
            return Err(section.error(format!("there is a second `{keyword}`")));
        }
        sections.push((keyword, section, items));
    }
    Ok((title.parts::<1>()?[0].word("a name")?, sections))
}

/// Each item of `a b - t c - (either t u) d`, with its types.
fn typed<'a>(items: &'a [Tree<'a>]) -> Result<Typed<'a>, Error> {
    let (mut all, mut untyped, mut items) = (Typed::new(), 0, items.iter());
    while let Some(item) = items.next() {
        if item.text() != Some("-") {
            all.push((item, Vec::new()));
            continue;
        }
        let sort = items.next().ok_or_else(|| item.error("expected a type after `-`"))?;
        let types = match sort.text() {
            Some(_) => vec![sort],
            None => match sort.call("a type")? {
                ("either", types) => types.iter().collect(),
                _ => return Err(sort.error("expected a type, or `(either ...)`")),
            },
        };
        all[untyped..].iter_mut().for_each(|item| item.1.clone_from(&types));
        untyped = all.len();
    }
    Ok(all)
}

impl<'a> Words<'a> {
    fn add_types(&mut self, items: &'a [Tree<'a>]) -> Result<(), Error> {
        for (child, parents) in typed(items)? {
            self.types.entry(child.word("a type")?).or_default();
            for parent in parents {
                self.types.entry(parent.word("a type")?).or_default();
                self.types.entry(child.word("a type")?).or_default().push(parent.word("a type")?);
            }
        }
        Ok(())
    }

    fn known_types(&self, types: &[&'a Tree<'a>]) -> Result<Vec<&'a str>, Error> {
        let known = |tree: &&'a Tree<'a>| match tree.word("a type")? {
            name if self.types.contains_key(name) => Ok(name),
            _ => Err(tree.unknown("type", self.types.keys().copied())),
        };
        types.iter().map(known).collect()
    }

    fn add_objects(&mut self, items: &'a [Tree<'a>]) -> Result<(), Error> {
        for (object, types) in typed(items)? {
            let (name, types) = (object.word("an object")?, self.known_types(&types)?);
            let number = *self.object_numbers.entry(name).or_insert_with(|| {
                self.objects.push((name, Vec::new()));
                self.objects.len() as u32 - 1
            });
            self.objects[number as usize].1.extend(types);
        }
        Ok(())
    }

    fn add_symbols(&mut self, items: &'a [Tree<'a>], is_function: bool) -> Result<(), Error> {
        for (declaration, result) in typed(items)? {
            if result.iter().any(|sort| !matches!(sort.text(), Some("number" | "int" | "integer")))
            {
                return Err(
                    declaration.unsupported("object fluents (a function that is not a number)")
                );
            }
            let (name, parameters) = declaration.call("a declaration")?;
            let parameters = typed(parameters)?;
            parameters.iter().try_for_each(|parameter| self.known_types(&parameter.1).map(drop))?;
            if self.symbol_numbers.insert((name, is_function), self.symbols.len() as u32).is_some()
            {
                return Err(declaration.error(format!("`{name}` is declared twice")));
            }
            self.symbols.push(Symbol { name, arity: parameters.len(), is_function });
        }
        Ok(())
    }

    /// The objects of any of the types, or of their descendants.
    fn objects_of(&self, mut types: Vec<&'a str>) -> Vec<u32> {
        let is_any = types.is_empty() || types.contains(&"object");
        let mut next = 0;
        while let Some(&parent) = types.get(next) {
            let is_new = |(child, parents): (&&'a str, &Vec<&str>)| {
                (parents.contains(&parent) && !types.contains(child)).then_some(*child)
            };
            types.extend(self.types.iter().filter_map(is_new).collect::<Vec<_>>());
            next += 1;
        }
        let fits = |own: &[&str]| is_any || own.iter().any(|sort| types.contains(sort));
        (0..).zip(&self.objects).filter(|object| fits(&object.1.1)).map(|object| object.0).collect()
    }

    fn schema(&self, source: &'a Tree<'a>, items: &'a [Tree<'a>]) -> Result<Schema<'a>, Error> {
        const KEYS: [&str; 3] = [":parameters", ":precondition", ":effect"];
        let [name, rest @ ..] = items else { return Err(source.error("the action has no name")) };
        let mut values = [None; 3];
        for pair in rest.chunks(2) {
            let key = pair[0].word("`:parameters`, `:precondition` or `:effect`")?;
            let at = KEYS.iter().position(|known| *known == key);
            let at = at.ok_or_else(|| pair[0].unknown("part of an action", KEYS))?;
            let value =
                pair.get(1).ok_or_else(|| pair[0].error(format!("`{key}` has no value")))?;
            if values[at].replace(value).is_some() {
                return Err(pair[0].error(format!("there is a second `{key}`")));
            }
        }
        let [parameters, when, then] = values;
        let parameters = typed(parameters.map_or(Ok(&[][..]), |list| list.list("parameters"))?)?;
        if parameters.len() > MOST_PARAMETERS {
            return Err(source.error(format!("an action has at most {MOST_PARAMETERS} parameters")));
        }
        let (mut reader, mut ranges) = (Reader { words: self, parameters: Vec::new() }, Vec::new());
        for (parameter, types) in parameters {
            let name = parameter.word("a parameter")?;
            if !name.starts_with('?') || reader.parameters.contains(&name) {
                return Err(parameter.error(format!("expected a new `?name`, found `{name}`")));
            }
            reader.parameters.push(name);
            ranges.push(self.objects_of(self.known_types(&types)?));
        }
        let when = when.map_or(Ok(Formula::All(Vec::new())), |when| reader.formula(when))?;
        let mut effects = Vec::new();
        then.map_or(Ok(()), |then| reader.effects(then, &mut effects))?;
        Ok(Schema { name: name.word("the action's name")?, source, ranges, when, effects })
    }
}

fn add_initial(
    reader: &Reader<'_>,
    entry: &Tree<'_>,
    init: &mut HashMap<Vec<u32>, Amount>,
) -> Result<(), Error> {
    let (term, amount): (Term, _) = match entry.call("a fact")? {
        ("=", _) => {
            let [function, amount] = entry.parts()?;
            (reader.term(function, true)?, number(amount)?)
        }
        ("not", _) => return reader.term(&entry.parts::<1>()?[0], false).map(drop),
        ("at", [_, later]) if later.text().is_none() => {
            return Err(entry.unsupported("timed initial literals (`at`)"));
        }
        _ => (reader.term(entry, false)?, Amount::ONE),
    };
    match init.insert(term.key(&[]), amount) {
        Some(other) if other != amount => {
            Err(entry.error(format!("this was already given the value {other}")))
        }
        _ => Ok(()),
    }
}

type Metric<'a> = Option<(Vec<u32>, &'a Tree<'a>)>;

fn read_metric<'a>(reader: &Reader<'_>, section: &'a Tree<'a>) -> Result<Metric<'a>, Error> {
    let [way, function] = section.parts()?;
    match way.word("`minimize`")? {
        "minimize" => {}
        "maximize" => return Err(way.unsupported("a metric to `maximize`")),
        _ => return Err(way.unknown("kind of metric", ["minimize"])),
    }
    match function.text().map_or_else(|| function.call("a function").map(|call| call.0), Ok)? {
        "total-time" => Ok(None),
        "+" | "-" | "*" | "/" => {
            Err(function.unsupported("a metric that is not a single function"))
        }
        _ => Ok(Some((reader.term(function, true)?.key(&[]), section))),
    }
}
