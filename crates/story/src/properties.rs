//! Characters made of a level editor's properties: `j1move = run,12.5,40`, `j2wait = idle,3`.

use townsfolk_lang::{Amount, Def, Entry, Report, Value, fold, suggest};
use townsfolk_mind::Library;
use townsfolk_motion::ends_in_point;
use townsfolk_store::State;

use crate::{
    Book,
    prose::counted,
    quests::goods,
    source::{identifier, plain},
};

/// Keys and values, as the editor had them.
pub(crate) type Properties = Vec<(String, String)>;

fn text_of(def: &Def) -> String {
    def.text().map_or_else(|| def.to_string(), Into::into)
}

pub(crate) fn read_properties(table: &Def) -> Properties {
    table
        .entries_of("properties")
        .iter()
        .map(|entry| (entry.key.clone(), text_of(&entry.def)))
        .collect()
}

/// A property of a kind or a spawn, unless it is empty or false.
pub(crate) fn property(table: &Def, key: &str) -> Option<String> {
    let entry = table.entries_of("properties").iter().find(|entry| fold(&entry.key) == key)?;
    Some(plain(&text_of(&entry.def))).filter(|text| is_set(text))
}

/// The quest that a table gives. A ticked box names none, and is the host's own.
pub(crate) fn quest_of(table: &Def) -> Option<String> {
    property(table, "interactive")
        .filter(|name| name.starts_with(char::is_alphabetic) && fold(name) != "true")
}

fn is_set(value: &str) -> bool {
    !value.trim().is_empty() && !value.eq_ignore_ascii_case("false")
}

/// A key such as `j10wait`: where it comes in the order, and its verb.
fn split_key(key: &str) -> Option<((String, u128), String)> {
    let start = key.find(|c: char| c.is_ascii_digit())?;
    let length = key[start..].find(|c: char| !c.is_ascii_digit())?;
    let order = (fold(&key[..start]).into(), key[start..start + length].parse().ok()?);
    Some((order, fold(&key[start + length..]).into()))
}

/// A value's animation, and the rest of it.
fn split_value(value: &str) -> (Option<&str>, &str) {
    let is_word =
        |text: &str| !text.starts_with(|c: char| c.is_ascii_digit() || "-+.−".contains(c));
    match value.split_once(',').map(|(first, rest)| (first.trim(), rest.trim())) {
        // `square 3,4` is one place.
        Some((first, rest))
            if first.contains(' ') && !rest.contains(',') && ends_in_point(value) =>
        {
            (None, value)
        }
        Some((first, rest)) if is_word(first) => {
            (Some(first).filter(|name| !name.is_empty()), rest)
        }
        _ => (None, value),
    }
}

fn is_move(verb: &str) -> bool {
    ["move", "move_to", "moveto", "go", "go_to", "goto"].contains(&verb)
}

/// The name that a step goes to, if that is all that it says.
fn waypoint<'a>(verb: &str, value: &'a str) -> Option<&'a str> {
    let is_choice =
        |name: &str| ["random_", "nearest_"].iter().any(|word| fold(name).starts_with(word));
    let is_name = |name: &&str| {
        name.starts_with(char::is_alphabetic) && !name.contains([',', '.']) && !is_choice(name)
    };
    Some(split_value(value).1)
        .filter(is_name)
        .filter(|name| is_move(verb) && !townsfolk_lang::is_reserved(name))
}

/// The names that a table's steps go to.
pub(crate) fn waypoints(table: &Def) -> Vec<String> {
    let named = |(key, value): (String, String)| {
        Some(waypoint(&split_key(&key)?.1, &plain(&value))?.into())
    };
    read_properties(table)
        .into_iter()
        .filter(|(_, value)| is_set(value))
        .filter_map(named)
        .collect()
}

/// Whether a table's properties call for a character.
pub fn calls_for_character(table: &Def) -> bool {
    let is_own = |verb: &str| {
        is_move(verb) || townsfolk_mind::verbs().any(|own| own.split(' ').next() == Some(verb))
    };
    let is_step = |(key, value): &(String, String)| {
        is_set(value) && split_key(key).is_some_and(|(_, verb)| is_own(&verb))
    };
    read_properties(table).iter().any(is_step)
        || quest_of(table).and(property(table, "item")).is_some()
}

/// A property as a step of a behaviour.
fn step(verb: &str, spelling: &str, value: &str) -> Def {
    let seconds =
        |text: &str| if text.parse::<Amount>().is_ok() { format!("{text}s") } else { text.into() };
    let (animation, rest) = match verb {
        "say" | "apply" | "fail" | "wait_until" => (None, value),
        _ if value.eq_ignore_ascii_case("true") => (None, ""),
        _ => split_value(value),
    };
    let step = match (verb, animation, waypoint(verb, value)) {
        ("wait" | "play", Some(animation), _) => {
            return format!("play {animation} for {}", seconds(rest)).into();
        }
        ("wait", ..) => format!("wait {}", seconds(rest)),
        _ if is_move(verb) => format!("go to {rest}"),
        _ => format!("{spelling} {rest}").trim_end().into(),
    };
    let step = animation.map_or(step.as_str().into(), |name| {
        Def::table().with("do", &*step).with("animation", name)
    });
    match waypoint(verb, value) {
        Some(name) => vec![format!("wait until {}", fold(name)).into(), step].into(),
        None => step,
    }
}

/// Gives a spawn the routine and the speed that its properties and its kind's call for.
pub fn amend_spawn(
    spawn: &mut Def,
    book: &Book,
    library: &Library,
    state: &mut State,
    report: &mut Report,
) {
    let kind =
        spawn.get("kind").and_then(Def::text).and_then(|kind| state.words.classes.find(kind));
    let (inherited, span) = (kind.and_then(|kind| book.properties.get(kind as usize)), spawn.span);
    let mut all = spawn.entries_of("properties").to_vec();
    for (key, value) in inherited.into_iter().flatten() {
        let is_new = all.iter().all(|own| fold(&own.key) != fold(key));
        all.extend(is_new.then(|| Entry {
            key: key.clone(),
            span,
            def: Def::from(&**value).at(span),
        }));
    }
    if all.is_empty() {
        return;
    }
    let table = Def::table().with("properties", Value::Table(all.clone()));
    check_giver(&table.clone().at(span), book, state, report);
    let known = || townsfolk_mind::verbs().map(|verb| -> &str { verb }).chain(library.own_words());
    let mut steps = Vec::new();
    for Entry { key, def, .. } in &all {
        let value = plain(&text_of(def));
        let Some((order, verb)) = split_key(key).filter(|_| is_set(&value)) else { continue };
        let spelling = known()
            .find(|own| fold(own) == verb)
            .or_else(|| known().find(|own| own.split(' ').next() == Some(&verb)));
        match (
            spelling.or(is_move(&verb).then_some("go to")),
            suggest(&verb, known().chain(["move"])),
        ) {
            (Some(spelling), _) => {
                steps.push(((order, verb.clone()), step(&verb, spelling, &value).at(def.span)))
            }
            (None, Some(close)) => {
                let message = format!("`{key}` is not a step, so it is left to the host");
                report.warning(def.span, message).advise(format!("did you mean `{close}`?"));
            }
            (None, None) => {}
        }
    }
    if !kind.and_then(|kind| state.kinds.get(kind as usize)).is_some_and(|kind| kind.agent) {
        if !steps.is_empty() && kind.is_some() {
            report
                .error(span, "this has steps, but its kind is a unit")
                .advise("give the kind a `speed`".to_owned());
        }
        return;
    }
    if let Some(speed) = property(&table, "speed").and_then(|speed| speed.parse::<Amount>().ok()) {
        spawn.entry("speed", Def::from(Value::Decimal(speed)).at(span));
    }
    if !steps.is_empty() {
        waypoints(&table).iter().for_each(|name| _ = state.words.things.intern(name));
        steps.sort_by(|a, b| a.0.cmp(&b.0));
        let steps: Vec<_> = steps.into_iter().map(|step| step.1).collect();
        spawn.entry("behaviour", Def { span, ..steps.into() });
    }
}

fn check_giver(table: &Def, book: &Book, state: &State, report: &mut Report) {
    let Some(name) = quest_of(table) else { return };
    let Some(quest) = book.quests.iter().find(|quest| identifier(&quest.name) == identifier(&name))
    else {
        report.unknown(table.span, "quest", &name, book.quests.iter().map(|quest| &*quest.name));
        return;
    };
    for text in ["item", "reward"].into_iter().filter_map(|key| property(table, key)) {
        report.read(&Def::from(&*text).at(table.span), |text| goods(&counted(text), &state.words));
    }
    match quest.terms {
        None => {
            _ = report.error(
                table.span,
                format!("`{name}` has stages, and `interactive` is for a one-line quest"),
            )
        }
        Some(terms) if terms.wants.is_none() && property(table, "item").is_none() => {
            report
                .warning(table.span, format!("this giver of `{name}` wants nothing"))
                .advise("add the property `item`".to_owned());
        }
        Some(_) => {}
    }
}
