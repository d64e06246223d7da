use std::sync::Arc;

use fixedbitset::FixedBitSet;
use townsfolk_lang::{Amount, Def, Entry, Field, Names, Report, Shape, Value, Vocabulary, fold};

use crate::{Believer, BinDef, Clock};

/// What things of one kind share.
#[derive(Clone, Debug)]
pub struct Kind {
    /// As the designer spelt it.
    pub name: Arc<str>,
    /// Whether its things move. If not, they are units.
    pub agent: bool,
    /// Whether its things are agents with no mind, which rules send.
    pub carrier: bool,
    /// How many can hold a claim on one of its things at once.
    pub capacity: u32,
    /// How many can wait in line for one of its things' offers. With 0, an offer is claimed
    /// before the walk there.
    pub queue: u32,
    /// How far its things see and hear.
    pub senses: Senses,
    /// How its things believe, if they do not simply know the truth.
    pub believer: Option<Arc<Believer>>,
    /// Whether its things, if they are units, close the cells that they cover.
    pub blocks: bool,
    /// Its bins, in the order in which a thing stores them.
    pub bins: Vec<BinDef>,
    /// Its keyed bins.
    pub keyed: Vec<BinDef>,
    /// Its links, in the order in which a thing stores them.
    pub links: Vec<u32>,
    /// The items with which a thing starts.
    pub bag: Vec<(u32, Amount)>,
    /// By kind, how much its things like those of that kind at first. Empty if it is in no faction.
    pub likes: Vec<Amount>,
    /// Itself, the kinds that it extends, and its tags.
    pub classes: FixedBitSet,
}

/// How far a character sees and hears.
#[derive(Clone, Copy, Debug)]
pub struct Senses {
    /// In cells.
    pub sight: f64,
    /// The cosine of half of its field of view.
    pub cone: f64,
    /// What the range of a noise is multiplied by.
    pub hearing: f64,
}

impl Senses {
    fn read(kind: &Def, report: &mut Report) -> Self {
        let mut number = |key, default, most: f64| {
            let Some(def) = kind.get(key) else { return default };
            let number = def.amount().map_or(default, Amount::to_f64);
            if !(0.0..=most).contains(&number) {
                report.error(def.span, format!("`{key}` is from 0 to {most}"));
            }
            number
        };
        // Bhaskara's cosine needs only the operations that are the same on every machine.
        let cosine =
            |degrees: f64| (32400.0 - 4.0 * degrees * degrees) / (32400.0 + degrees * degrees);
        let cone = match number("field_of_view", 360.0, 360.0) / 2.0 {
            180.0.. => -2.0,
            half @ 90.0.. => -cosine(180.0 - half),
            half => cosine(half),
        };
        Self { sight: number("sight", 8.0, 1000.0), cone, hearing: number("hearing", 1.0, 100.0) }
    }
}

/// A kind's index. The built-in kinds come first, and a kind's index is also its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KindId(pub u32);

impl KindId {
    /// The holder of the world's own bins.
    pub const GLOBAL: Self = Self(0);
    /// A whole map, so that rules and verbs can name it like any other place.
    pub const MAP: Self = Self(1);
    /// A region of a map.
    pub const HOTSPOT: Self = Self(2);
    /// A door with a name, which has the bin `open`.
    pub const DOOR: Self = Self(3);

    const BUILT_IN: [&str; 4] = ["(global)", "(map)", "(hotspot)", "(door)"];

    /// The index.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Kind {
    /// The keyed bin that every thing has.
    pub const BAG: u32 = 0;
    /// The keyed bin of how much a character likes each other.
    pub const LIKING: u32 = 1;
    /// The tag that every character has.
    pub const CHARACTER: &str = "character";
    /// The built-in kinds that stand in, while a save loads, for those of units, characters and
    /// carriers that are gone.
    pub const LOST: [&str; 3] = ["(lost unit)", "(lost character)", "(lost carrier)"];
    /// The bin of a named door.
    pub const OPEN: u32 = 0;

    /// Whether the library defines it. Such kinds have their names in brackets.
    pub fn is_built_in(&self) -> bool {
        self.name.starts_with('(')
    }

    /// Where a thing stores a bin.
    #[inline]
    pub fn bin_slot(&self, bin: u32) -> Option<usize> {
        self.bins.iter().position(|def| def.name == bin)
    }

    /// Where a thing stores a link.
    #[inline]
    pub fn link_slot(&self, link: u32) -> Option<usize> {
        self.links.iter().position(|&name| name == link)
    }

    /// One of its keyed bins.
    pub fn keyed_bin(&self, bin: u32) -> Option<&BinDef> {
        self.keyed.iter().find(|def| def.name == bin)
    }

    /// Reads a `bag` table, reporting unknown items and counts out of range.
    pub fn read_bag(&self, def: &Def, items: &Names, report: &mut Report) -> Vec<(u32, Amount)> {
        let read = |entry: &Entry| {
            let Some(item) = items.find(&entry.key) else {
                report.unknown(entry.span, "item", &entry.key, items.iter());
                return None;
            };
            Some((item, self.keyed_bin(Self::BAG)?.read_amount(&entry.def, report)?))
        };
        def.entries_of("bag").iter().filter_map(read).collect()
    }
}

/// A table of bins: a kind's `bins`, or the world's `globals`.
pub const BINS: Shape = Shape::Shared(
    "bins",
    &Shape::Named(&Shape::Either(&[
        Shape::Number,
        Shape::Bool,
        Shape::Record(&[&[
            Field::optional("start", Shape::Number, "The starting amount. Default 0."),
            Field::optional("min", Shape::Number, "The least amount. Default 0."),
            Field::optional("max", Shape::Number, "The greatest amount. Default unlimited."),
            Field::optional("drift", Shape::Text, "Steady change, such as \"0.1/h\"."),
            Field::optional("clamp", Shape::Bool, "Effects stop at the range instead of failing."),
            Field::optional("keyed", Shape::Bool, "Holds an amount for each item or thing."),
        ]]),
    ])),
);

/// The keys of a kind that the store reads.
pub const KIND_FIELDS: &[Field] = &[
    Field::optional("extends", Shape::Text, "The kind whose keys this one starts from."),
    Field::optional("tags", Shape::Several(&Shape::Text), "Words to find its things by."),
    Field::optional("bins", BINS, "Named amounts. A bare number is the starting amount."),
    Field::optional("bag", Shape::Named(&Shape::Number), "The items that a thing starts with."),
    Field::optional(
        "links",
        Shape::Either(&[Shape::List(&Shape::Text), Shape::Named(&Shape::Text)]),
        "Named references: a list of names, or a table that says where each leads at first.",
    ),
    Field::optional(
        "capacity",
        Shape::Integer(0, u32::MAX as i128),
        "How many can claim one of its things at once. Default 1.",
    ),
    Field::optional(
        "queue",
        Shape::Integer(0, u32::MAX as i128),
        "How many can wait in line for its offers. Default 0: they claim it before they set out.",
    ),
    Field::optional("sight", Shape::Number, "How far it sees, in cells. Default 8."),
    Field::optional("field_of_view", Shape::Number, "In degrees. Default 360."),
    Field::optional("hearing", Shape::Number, "Multiplies the range of noises. Default 1."),
];

/// How many kinds a chain of `extends` may pass through.
const DEEPEST: usize = 64;

/// Every kind with its inherited keys merged in, built-in kinds first.
///
/// Afterwards `bins` holds only tables, `links` is a table, and `tags` also lists the ancestors.
pub fn flatten_kinds(kinds: &[Entry], globals: Def, report: &mut Report) -> Vec<Entry> {
    let built_in = [
        Def::table().with("bins", globals),
        Def::table(),
        Def::table(),
        Def::table().with("bins", Def::table().with("open", door_bin())),
    ];
    let built_in = KindId::BUILT_IN.iter().zip(built_in);
    let built_in = built_in.map(|(key, def)| Entry { key: key.to_string(), span: def.span, def });
    let mut own: Vec<Entry> = built_in.chain(kinds.iter().cloned()).collect();
    own.iter_mut().for_each(|kind| normalise(&mut kind.def));
    let mut names = Names::default();
    own.retain(|kind| names.add(&kind.key).is_some());

    let flatten = |kind: &Entry| {
        let mut chain = vec![kind];
        while let Some(extends) = chain[chain.len() - 1].def.get("extends") {
            let name = extends.text().unwrap_or_default();
            let Some(parent) = names.find(name).map(|index| &own[index as usize]) else {
                report.unknown(extends.span, "kind", name, kinds.iter().map(|kind| &*kind.key));
                break;
            };
            if chain.iter().any(|kind| std::ptr::eq(*kind, parent)) {
                report.error(extends.span, format!("`{name}` extends itself"));
                break;
            } else if chain.len() == DEEPEST {
                report.error(kind.span, format!("kinds extend at most {DEEPEST} deep"));
                break;
            }
            chain.push(parent);
        }
        let mut def = Def { span: kind.def.span, ..Def::table() };
        chain.iter().rev().for_each(|ancestor| merge(&mut def, &ancestor.def, 0));
        let tags = chain.iter().flat_map(|ancestor| {
            ancestor.def.items_of("tags").iter().cloned().chain([ancestor.key.as_str().into()])
        });
        Entry { def: def.with("tags", tags.collect::<Vec<_>>()), ..kind.clone() }
    };
    own.iter().map(flatten).collect()
}

fn door_bin() -> Def {
    Def::table().with("start", 1).with("max", 1)
}

fn normalise(kind: &mut Def) {
    if let Value::Table(bins) = &mut kind.entry("bins", Def::table()).value {
        for bin in bins.iter_mut().filter(|bin| bin.def.amount().is_some()) {
            bin.def = Def { span: bin.def.span, ..Def::table() }.with("start", bin.def.clone());
        }
    }
    let links = kind.entry("links", Def::table());
    if let Value::List(names) = &links.value {
        let unset = |name: &Def| Entry {
            key: name.text().unwrap_or_default().into(),
            span: name.span,
            def: "none".into(),
        };
        links.value = Value::Table(names.iter().map(unset).collect());
    }
}

/// Lays `child` over `parent`. A behaviour is replaced whole; other tables merge key by key.
fn merge(parent: &mut Def, child: &Def, depth: usize) {
    let (Value::Table(inherited), Value::Table(own)) = (&mut parent.value, &child.value) else {
        *parent = child.clone();
        return;
    };
    for entry in own {
        match inherited.iter_mut().find(|old| fold(&old.key) == fold(&entry.key)) {
            Some(old)
                if depth == 0 && entry.key == "behaviour" || depth > 0 && entry.key == "do" =>
            {
                *old = entry.clone()
            }
            Some(old) => merge(&mut old.def, &entry.def, depth + 1),
            None => inherited.push(entry.clone()),
        }
    }
}

/// Reads flattened kinds, and adds their names, tags, bins and links to the vocabulary.
pub fn read_kinds(
    flat: &[Entry],
    is_agent: impl Fn(&Def) -> bool,
    clock: &Clock,
    words: &mut Vocabulary,
    report: &mut Report,
) -> Vec<Kind> {
    words.keyed.intern("bag");
    words.keyed.intern("liking");
    words.bins.intern("open");
    flat.iter().for_each(|kind| _ = words.classes.intern(&kind.key));
    words.classes.intern(Kind::CHARACTER);
    let read = |Entry { key, def, .. }: &Entry| {
        let mut kind = Kind {
            name: words.classes.get(words.classes.find(key).unwrap_or_default()).clone(),
            agent: is_agent(def),
            carrier: is_agent(def) && def.get("carrier").and_then(Def::bool) == Some(true),
            blocks: !is_agent(def) && def.get("solid").and_then(Def::bool) == Some(true),
            capacity: def.get("capacity").and_then(Def::integer).unwrap_or(1),
            queue: def.get("queue").and_then(Def::integer).unwrap_or(0),
            senses: Senses::read(def, report),
            believer: None,
            bins: Vec::new(),
            keyed: vec![BinDef::plain(Kind::BAG)],
            links: Vec::new(),
            bag: Vec::new(),
            likes: Vec::new(),
            classes: FixedBitSet::new(),
        };
        if kind.agent && !kind.carrier {
            kind.classes.grow_and_insert(words.classes.intern(Kind::CHARACTER) as usize);
            let (min, max) = ((-100).into(), 100.into());
            let mut liking = BinDef::plain(Kind::LIKING);
            (liking.min, liking.max, liking.clamp) = (min, max, true);
            kind.keyed.push(liking);
        }
        for tag in def.items_of("tags").iter().filter_map(Def::text) {
            kind.classes.grow_and_insert(words.classes.intern(tag) as usize);
        }
        for bin in def.entries_of("bins") {
            let is_keyed = ["bag", "liking"].contains(&&*fold(&bin.key));
            if bin.def.get("keyed").and_then(Def::bool).unwrap_or(is_keyed) {
                if let Some(drift) = bin.def.get("drift") {
                    report.error(drift.span, "a keyed bin cannot drift");
                }
                let name = declare(
                    bin,
                    &mut words.keyed,
                    [(&words.bins, BIN), (&words.links, LINK)],
                    report,
                );
                kind.keyed.retain(|def| def.name != name);
                kind.keyed.push(BinDef::read(name, &bin.def, clock, report));
            } else {
                let name = declare(
                    bin,
                    &mut words.bins,
                    [(&words.keyed, KEYED), (&words.links, LINK)],
                    report,
                );
                kind.bins.push(BinDef::read(name, &bin.def, clock, report));
            }
        }
        for link in def.entries_of("links") {
            kind.links.push(declare(
                link,
                &mut words.links,
                [(&words.bins, BIN), (&words.keyed, KEYED)],
                report,
            ));
        }
        kind.bag = kind.read_bag(def, &words.items, report);
        kind
    };
    flat.iter().map(read).collect()
}

const BIN: &str = "a bin";
const KEYED: &str = "a keyed bin or a quest";
const LINK: &str = "a link";

/// A rule does not know a thing's kind, so a name means the same sort of field in every kind.
fn declare(
    entry: &Entry,
    names: &mut Names,
    others: [(&Names, &str); 2],
    report: &mut Report,
) -> u32 {
    if let Some((_, sort)) = others.iter().find(|other| other.0.find(&entry.key).is_some()) {
        report.error(entry.span, format!("`{}` is also the name of {sort}", entry.key)).advise(
            "rename one: a name is a bin, a keyed bin, a link or a quest in the whole world"
                .to_owned(),
        );
    }
    names.intern(&entry.key)
}
