use std::sync::Arc;

use townsfolk_lang::{Amount, Mistake, Names, fold, is_reserved};

use crate::{
    Domain, Error,
    condition::Range,
    domain::{MOST_VARIABLES, Model},
    ground::{Field, FieldType, Scope},
    number::{Function, Variable},
};

/// The definition of a [`Domain`], in any order.
#[derive(Clone, Default)]
#[must_use]
pub struct DomainBuilder {
    things: Vec<Thing>,
    rules: Vec<Rule>,
    functions: Vec<Function>,
}

/// Anything that has bins or can play a role: a character, a shop, a place.
///
/// Rules read a thing called `global` or `clock` by that word, as they do in a world.
#[derive(Clone, Debug)]
#[must_use]
pub struct Thing {
    name: String,
    kinds: Vec<String>,
    fields: Vec<(String, FieldDefinition)>,
}

#[derive(Clone, Debug)]
enum FieldDefinition {
    Bin(Bin),
    Fact(bool),
    Keyed(Vec<(String, Bin)>),
    Link { kind: String, to: Option<String> },
}

/// A bin's starting amount and range. A bare number is a bin with a minimum of 0 and no maximum.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Bin {
    start: Amount,
    range: Range,
}

/// What can be done: a condition and effects in the rule language.
#[derive(Clone, Debug)]
#[must_use]
pub struct Rule {
    pub(crate) name: String,
    pub(crate) roles: Vec<(String, String)>,
    pub(crate) when: String,
    pub(crate) then: String,
    pub(crate) cost: String,
}

impl Bin {
    /// A bin that starts at an amount.
    pub fn new(start: impl Into<Amount>) -> Self {
        Self { start: start.into(), range: Range { min: 0, ..Range::ENDLESS } }
    }

    /// Sets the least amount, which is otherwise 0.
    pub fn min(mut self, min: impl Into<Amount>) -> Self {
        self.range.min = min.into().millionths();
        self
    }

    /// Sets the greatest amount.
    pub fn max(mut self, max: impl Into<Amount>) -> Self {
        self.range.max = max.into().millionths();
        self
    }

    /// Makes the bin stop at the end of its range, instead of stopping the rule.
    pub fn clamp(mut self) -> Self {
        self.range.clamps = true;
        self
    }
}

impl From<i32> for Bin {
    fn from(start: i32) -> Self {
        Self::new(start)
    }
}

impl From<Amount> for Bin {
    fn from(start: Amount) -> Self {
        Self::new(start)
    }
}

impl Thing {
    /// A thing with nothing in it.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), kinds: Vec::new(), fields: Vec::new() }
    }

    /// Gives it a kind or a tag. It can have many.
    pub fn kind(mut self, kind: impl Into<String>) -> Self {
        self.kinds.push(kind.into());
        self
    }

    /// Gives it a bin.
    pub fn bin(self, name: impl Into<String>, bin: impl Into<Bin>) -> Self {
        self.field(name, FieldDefinition::Bin(bin.into()))
    }

    /// Gives it a bin that is true or false, and takes one bit.
    pub fn fact(self, name: impl Into<String>, truth: bool) -> Self {
        self.field(name, FieldDefinition::Fact(truth))
    }

    /// Gives it a keyed bin, with each item or thing that rules and goals will use as a key.
    pub fn keyed<K: Into<String>, B: Into<Bin>>(
        self,
        name: impl Into<String>,
        keys: impl IntoIterator<Item = (K, B)>,
    ) -> Self {
        let keys = keys.into_iter().map(|(key, bin)| (key.into(), bin.into()));
        self.field(name, FieldDefinition::Keyed(keys.collect()))
    }

    /// Gives it a link that can lead to any thing of a kind, and starts at `to`.
    pub fn link(self, name: impl Into<String>, kind: impl Into<String>, to: Option<&str>) -> Self {
        self.field(name, FieldDefinition::Link { kind: kind.into(), to: to.map(Into::into) })
    }

    fn field(mut self, name: impl Into<String>, field: FieldDefinition) -> Self {
        self.fields.push((name.into(), field));
        self
    }
}

impl Rule {
    /// A rule that always applies, does nothing and costs 1.
    pub fn new(name: impl Into<String>) -> Self {
        let (when, then, cost) = ("true".into(), String::new(), "1".into());
        Self { name: name.into(), roles: Vec::new(), when, then, cost }
    }

    /// Adds a role, such as `target`, that any thing of a kind can play. `kind` can also name one
    /// thing. Unless it is given as a role, `self` is the domain's first thing.
    pub fn role(mut self, role: impl Into<String>, kind: impl Into<String>) -> Self {
        self.roles.push((role.into(), kind.into()));
        self
    }

    /// Sets the condition.
    pub fn when(self, condition: impl Into<String>) -> Self {
        Self { when: condition.into(), ..self }
    }

    /// Sets the effects.
    pub fn then(self, effects: impl Into<String>) -> Self {
        Self { then: effects.into(), ..self }
    }

    /// Sets the cost: a number, or an expression over links and over bins that no rule changes.
    pub fn cost(self, cost: impl ToString) -> Self {
        Self { cost: cost.to_string(), ..self }
    }
}

impl DomainBuilder {
    /// Adds a thing. The first is `self` in goals.
    pub fn thing(mut self, thing: Thing) -> Self {
        self.things.push(thing);
        self
    }

    /// Adds a rule.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.rules.push(rule);
        self
    }

    /// Lets rules call a pure function of `arity` numbers. `None` is a missing value.
    pub fn function(
        mut self,
        name: &str,
        arity: usize,
        body: impl Fn(&[Amount]) -> Option<Amount> + Send + Sync + 'static,
    ) -> Self {
        self.functions.retain(|function| *function.name != *fold(name));
        self.functions.push(Function { name: fold(name).into(), arity, body: Arc::new(body) });
        self
    }

    /// Compiles the domain, or reports every thing, or else every rule, that is at fault.
    pub fn build(self) -> Result<Domain, Error> {
        let mut model = Model { functions: self.functions, ..Model::default() };
        for thing in &self.things {
            name_thing(&mut model, thing)?;
        }
        all(self.things.iter().map(|thing| {
            add_fields(&mut model, thing).map_err(|e| e.about(&format!("thing `{}`", thing.name)))
        }))?;
        all(self.rules.iter().map(|rule| {
            let actions = Scope::new(&model).ground(rule);
            model.rule_names.push(rule.name.as_str().into());
            model.actions.extend(actions.map_err(|e| e.about(&format!("rule `{}`", rule.name)))?);
            Ok(())
        }))?;
        match model.unsteady_cost() {
            Some((rule, bin)) => Err(Error::new(format!(
                "rule `{rule}`: its cost reads {bin}, which a rule changes"
            ))),
            None => Ok(Domain(model.into())),
        }
    }
}

fn all(results: impl Iterator<Item = Result<(), Error>>) -> Result<(), Error> {
    let diagnostics: Vec<_> = results.filter_map(Result::err).flat_map(|error| error.0).collect();
    if diagnostics.is_empty() { Ok(()) } else { Err(Error(diagnostics)) }
}

fn name_thing(model: &mut Model, thing: &Thing) -> Result<(), Error> {
    let name = &thing.name;
    if is_reserved(name) && !matches!(&*fold(name), "global" | "clock") {
        return Err(Error::new(format!("a thing cannot be called `{name}`")));
    }
    let index = model.things.add(name);
    let index = index.ok_or_else(|| Error::new(format!("two things are called `{name}`")))?;
    model.thing_names.push(name.as_str().into());
    for kind in &thing.kinds {
        let kind = model.kinds.intern(kind) as usize;
        model.members.resize_with(model.kinds.len(), Vec::new);
        model.members[kind].push(index);
        model.members[kind].dedup();
    }
    Ok(())
}

fn add_fields(model: &mut Model, thing: &Thing) -> Result<(), Error> {
    let mut fields = Vec::new();
    for (name, definition) in &thing.fields {
        let path = format!("{}.{name}", thing.name);
        let field = match definition {
            FieldDefinition::Bin(bin) => Field::Variable(Variable::Bin(add_bin(model, path, bin)?)),
            FieldDefinition::Fact(on) => Field::Variable(Variable::Fact(model.add_fact(path, *on))),
            FieldDefinition::Keyed(keys) => add_keyed(model, &path, keys)?,
            FieldDefinition::Link { kind, to } => add_link(model, &path, kind, to.as_deref())?,
        };
        let field_type = match field {
            Field::Variable(_) => FieldType::Bin,
            Field::Keyed(_) => FieldType::Keyed,
            Field::Link(_) => FieldType::Link,
        };
        let index = model.field_names.intern(name);
        model.field_types.resize(model.field_names.len(), field_type);
        if model.field_types[index as usize] != field_type {
            return Err(Error::new(format!("`{name}` is already another sort of bin or link")));
        }
        if fields.iter().any(|&(other, _)| other == index) {
            return Err(Error::new(format!("`{name}` is given twice")));
        }
        fields.push((index, field));
    }
    model.fields.push(fields);
    Ok(())
}

fn make_room(model: &Model, more: usize) -> Result<(), Error> {
    if model.variables() + more > MOST_VARIABLES {
        return Err(Error::new(format!("a domain has at most {MOST_VARIABLES} bins and facts")));
    }
    Ok(())
}

fn add_bin(model: &mut Model, path: String, bin: &Bin) -> Result<u32, Error> {
    make_room(model, 1)?;
    if !(bin.range.min..=bin.range.max).contains(&bin.start.millionths()) {
        return Err(Error::new(format!("{path} starts at {}, outside its range", bin.start)));
    }
    Ok(model.add_bin(path, bin.start, bin.range))
}

fn add_keyed(model: &mut Model, path: &str, keys: &[(String, Bin)]) -> Result<Field, Error> {
    let mut bins = Vec::new();
    for (key, bin) in keys {
        bins.push((model.keys.intern(key), add_bin(model, format!("{path}[{key}]"), bin)?));
    }
    bins.sort_unstable();
    if let Some(pair) = bins.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(Error::new(format!("{path}[{}] is given twice", model.keys.get(pair[0].0))));
    }
    model.keyed.push(bins);
    Ok(Field::Keyed(model.keyed.len() as u32 - 1))
}

fn add_link(model: &mut Model, path: &str, kind: &str, to: Option<&str>) -> Result<Field, Error> {
    let things = members(model, kind)?;
    make_room(model, things.len() + 1)?;
    let start = to.map(|to| find(&model.things, "thing", to)).transpose()?;
    if let Some(to) = to.filter(|_| start.is_some_and(|start| !things.contains(&start))) {
        return Err(Error::new(format!("{path} starts at `{to}`, which is not of kind `{kind}`")));
    }
    let ends = things.into_iter().map(Some).chain([None]).map(|end| {
        let name = end.map_or("none", |thing| &model.thing_names[thing as usize]);
        (end, model.add_fact(format!("{path} == {name}"), end == start))
    });
    let ends = ends.collect();
    model.links.push(ends);
    Ok(Field::Link(model.links.len() as u32 - 1))
}

/// The things of a kind, or the one thing of that name.
pub(crate) fn members(model: &Model, kind: &str) -> Result<Vec<u32>, Error> {
    match (model.kinds.find(kind), model.things.find(kind)) {
        (None, Some(thing)) => Ok(vec![thing]),
        _ => Ok(model.members[find(&model.kinds, "kind", kind)? as usize].clone()),
    }
}

fn find(names: &Names, what: &str, name: &str) -> Result<u32, Error> {
    let refuse = |mistake: Mistake| Error::within(name, mistake);
    names.resolve(what, name, 0..name.len()).map_err(refuse)
}
