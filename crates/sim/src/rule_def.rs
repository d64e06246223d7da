//! One rule of a kind, a zone, a layer or the world, and how it is read.

use std::{ops::RangeInclusive, sync::Arc};

use smallvec::SmallVec;
use townsfolk_lang::{
    Amount, Code, Condition, Def, Entry, Mistake, Names, Report, fold, split_at_word,
};
use townsfolk_motion::Choice;
use townsfolk_store::{Kind, KindId, Rule, State, read_noise};
use xxhash_rust::xxh3::xxh3_64;

pub(crate) struct RuleDef {
    pub name: Arc<str>,
    /// Its owner's name and its own, by which a save knows it.
    pub key: String,
    /// Sets its draws apart from those of other rules.
    pub salt: u64,
    pub trigger: Trigger,
    /// The `when`, if that is the same for every target. Otherwise it is in `rule`.
    pub gate: Condition,
    pub rule: Rule,
    /// Whether `rule` has to be tried on each target.
    pub by_target: bool,
    pub times: RangeInclusive<u32>,
    pub radius: u8,
    pub cells: Option<u32>,
    pub event: Option<Arc<str>>,
    /// How many cells away it is heard.
    pub noise: Option<f64>,
    pub otherwise: Option<usize>,
    pub targets: Vec<Seek>,
    pub within: Option<i32>,
    pub pick: Pick,
    pub act: Act,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Trigger {
    Every(u64),
    Created,
    Destroyed,
    /// It runs only as another's `else`.
    Failure,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pick {
    Fair,
    Nearest,
    Random,
    Each,
}

/// A way to find a target.
pub(crate) struct Seek {
    pub text: Arc<str>,
    pub source: Source,
}

pub(crate) enum Source {
    Thing(Code),
    Market(usize, Choice),
}

/// What a rule does besides its effects.
pub(crate) enum Act {
    Nothing,
    Create(KindId),
    Become(KindId),
    Destroy(Code),
    Send(Box<Errand>),
}

pub(crate) type Load = SmallVec<[(u32, Amount); 2]>;

pub(crate) struct Errand {
    pub carrier: KindId,
    pub carry: Load,
    pub fetch: Load,
    pub arrive: Rule,
    pub stay: u64,
    pub returns: bool,
    pub fallback: Vec<Seek>,
}

/// Whose rules are being read.
#[derive(Clone, Copy)]
pub(crate) enum Owner<'a> {
    Kind(&'a Kind),
    Zone,
    Layer,
    World,
}

/// The units of one class, in line for one thing.
pub(crate) struct MarketDef {
    pub class: u32,
    pub key: String,
}

pub(crate) struct RuleReader<'a> {
    pub state: &'a State,
    pub report: &'a mut Report,
    pub rules: Vec<RuleDef>,
    pub markets: Vec<MarketDef>,
}

/// The longest `stay`, and the longest wait of a carrier, in ticks.
pub(crate) const LONGEST_WAIT: u64 = 1 << 30;

const FOR_SENDING: [&str; 7] = ["to", "carry", "fetch", "arrive", "stay", "returns", "fallback"];
const ACTS: [&str; 4] = ["send", "create", "become", "destroy"];

impl RuleDef {
    pub fn errand(&self) -> Option<&Errand> {
        if let Act::Send(errand) = &self.act { Some(errand) } else { None }
    }

    pub fn period(&self) -> Option<u64> {
        if let Trigger::Every(period) = self.trigger { Some(period) } else { None }
    }
}

impl RuleReader<'_> {
    /// Reads one owner's rules, and returns their numbers.
    pub fn read_all(
        &mut self,
        owner: Owner<'_>,
        prefix: &str,
        entries: &[Entry],
    ) -> std::ops::Range<usize> {
        let (first, mut names) = (self.rules.len(), Names::default());
        entries.iter().for_each(|entry| _ = names.intern(&entry.key));
        for entry in entries {
            self.check_keys(owner, entry);
            let mut rule = self.read(owner, prefix, entry);
            let find = |name: &str| names.resolve("rule", name, 0..name.len());
            let otherwise = entry.def.get("else").and_then(|def| self.report.read(def, find));
            rule.otherwise = otherwise.map(|index| first + index as usize);
            self.rules.push(rule);
        }
        for (number, entry) in (first..).zip(entries) {
            let chain = std::iter::successors(self.rules[number].otherwise, |&next| {
                self.rules[next].otherwise
            });
            let is_tried = self.rules[first..].iter().any(|rule| rule.otherwise == Some(number));
            if chain.take(entries.len()).any(|next| next == number) {
                self.report
                    .error(entry.span, format!("the `else` of `{}` leads back to it", entry.key));
            } else if !is_tried && entry.def.get("every").or(entry.def.get("on")).is_none() {
                let help =
                    "give it `every` or `on`, or name it in another rule's `else`".to_owned();
                self.report
                    .error(entry.span, format!("`{}` would never run", entry.key))
                    .advise(help);
            }
        }
        if (first..self.rules.len()).contains(&usize::from(u16::MAX)) {
            self.report.error(entries[0].span, format!("a world has at most {} rules", u16::MAX));
        }
        first..self.rules.len()
    }

    /// Reports the keys that make no sense together, or for this owner.
    fn check_keys(&mut self, owner: Owner<'_>, Entry { def, .. }: &Entry) {
        let has = |key: &str| def.get(key).is_some();
        let is_unit = matches!(owner, Owner::Kind(kind) if !kind.agent);
        let (is_zone, is_layer) = (matches!(owner, Owner::Zone), matches!(owner, Owner::Layer));
        let on = def.get("on").and_then(Def::text);
        for Entry { key, span, .. } in def.entries() {
            let first_act = ACTS.into_iter().find(|act| has(act));
            let why = match &**key {
                key if FOR_SENDING.contains(&key) && !has("send") => "needs `send`",
                key if ACTS.contains(&key) && first_act != Some(key) => {
                    "is one too many: a rule has one of `send`, `create`, `become` and `destroy`"
                }
                "every" | "when" | "then" => continue,
                _ if is_layer && !has("cells") => {
                    "needs `cells`: without it a layer's rule runs on all at once"
                }
                "send" if !is_unit => "is for the rules of units",
                "send" if !has("to") => "needs `to`",
                "with" if has("send") => "does not go with `send`; write `to`",
                "cells" if !is_zone && !is_layer => "is for the rules of zones and layers",
                "on" if has("every") => "does not go with `every`",
                "on" if !matches!(owner, Owner::Kind(_)) => "is for the rules of kinds",
                "become" if !(is_unit || is_zone && has("with")) => {
                    "needs a unit's rule, or a zone's with `with`"
                }
                "create" | "noise" if matches!(owner, Owner::World) && !has("with") => {
                    "needs `with`, to say where"
                }
                "create" | "noise" if on == Some("created") => {
                    "does not go with `on = \"created\"`"
                }
                "become" | "destroy" | "send" | "else" if on.is_some() => "does not go with `on`",
                "times" if first_act.is_some_and(|act| act != "send") => {
                    "multiplies only effects and carriers"
                }
                "pick" | "within" if is_zone => {
                    "is not for a zone, whose target is the unit on the cell"
                }
                "within" if matches!(owner, Owner::World) => "needs a place to measure from",
                "pick" if !has("with") && !has("to") => "needs `with` or `to`",
                "within" if !has("with") && !has("to") && !has("create") => {
                    "needs `with`, `to` or `create`"
                }
                _ => continue,
            };
            self.report.error(*span, format!("`{key}` {why}"));
        }
    }

    pub fn read(
        &mut self,
        owner: Owner<'_>,
        prefix: &str,
        Entry { key, def, .. }: &Entry,
    ) -> RuleDef {
        let words = &self.state.words;
        let when = self.text(def, "when", |text| words.condition(text)).unwrap_or_default();
        let then = self.text(def, "then", |text| words.effects(text)).unwrap_or_default();
        let by_target = when.speaks_of_target() || then.speaks_of_target();
        let sought = def.get("with").or(def.get("to"));
        if by_target && sought.is_none() && def.get("send").is_none() {
            let help = "say who with `with`, as in `with = \"mill\"`".to_owned();
            self.report
                .error(def.span, format!("`{key}` speaks of a `target` but has none"))
                .advise(help);
        }
        let (gate, when) = if when.speaks_of_target() {
            (Condition::default(), when)
        } else {
            (when, Condition::default())
        };
        let rule = Rule { when, then };
        self.check_bins(owner, def, &gate, &rule);
        let act = self.act(owner, def).unwrap_or(Act::Nothing);
        // Those who wait for a delivery are not in one line with those who wait for custom.
        let name = |load: &Load| load.first().map(|load| &**words.bins.get(load.0));
        let wanted = match &act {
            Act::Send(errand) => (name(&errand.carry).map(String::from))
                .or_else(|| Some(format!("selling {}", name(&errand.fetch)?))),
            _ => None,
        };
        let trigger = match def.get("on").and_then(Def::text) {
            Some("created") => Trigger::Created,
            Some(_) => Trigger::Destroyed,
            None => self.period(def).map_or(Trigger::Failure, Trigger::Every),
        };
        let full = format!("{}.{}", fold(prefix), fold(key));
        RuleDef {
            name: key.as_str().into(),
            salt: xxh3_64(full.as_bytes()),
            key: full,
            trigger,
            gate,
            by_target,
            times: self.times(def, &rule),
            rule,
            radius: def.get("radius").and_then(Def::integer).unwrap_or(0),
            cells: def.get("cells").and_then(Def::integer),
            event: def.get("event").and_then(Def::text).map(Arc::from),
            noise: read_noise(def, self.report),
            otherwise: None,
            targets: self.seeks(sought, wanted.as_deref().unwrap_or(key)),
            within: def.get("within").and_then(Def::integer),
            pick: match def.get("pick").and_then(Def::text) {
                Some("nearest") => Pick::Nearest,
                Some("random") => Pick::Random,
                Some("each") => Pick::Each,
                _ => Pick::Fair,
            },
            act,
        }
    }

    fn text<T>(
        &mut self,
        def: &Def,
        key: &str,
        parse: impl FnOnce(&str) -> Result<T, Mistake>,
    ) -> Option<T> {
        self.report.read(def.get(key)?, parse)
    }

    /// Reads `every`.
    pub fn period(&mut self, def: &Def) -> Option<u64> {
        let clock = self.state.clock;
        self.text(def, "every", |text| match clock.parse_ticks(text)? {
            0 => Err(Mistake::new("a period cannot be zero", 0..text.len())),
            ticks => Ok(ticks),
        })
    }

    /// Reports each `self.BIN` that the owner lacks, as the rule could then never apply.
    fn check_bins(&mut self, owner: Owner<'_>, def: &Def, gate: &Condition, rule: &Rule) {
        let state = self.state;
        let kind =
            if let Owner::Kind(kind) = owner { kind } else { &state.kinds[KindId::GLOBAL.index()] };
        let read =
            gate.codes().chain(rule.when.codes()).flat_map(Code::own_bins).map(|bin| ("when", bin));
        for (key, bin) in read.chain(rule.then.own_bins().map(|bin| ("then", bin))) {
            let is_underfoot = !matches!(owner, Owner::World) && state.layer(bin).is_some();
            if kind.bin_slot(bin).is_none() && !is_underfoot {
                let whose = if kind.is_built_in() {
                    "the world".into()
                } else {
                    format!("a `{}`", kind.name)
                };
                let message = format!("{whose} has no bin `{}`", state.words.bins.get(bin));
                self.report.error(def.get(key).unwrap_or(def).span, message);
            }
        }
    }

    fn times(&mut self, def: &Def, rule: &Rule) -> RangeInclusive<u32> {
        let Some(times) = def.get("times") else { return 1..=1 };
        let numbers: Vec<u32> = times.items().iter().filter_map(Def::integer).collect();
        let why = match (&numbers[..], def.get("send").is_some()) {
            (&[least, ..], true) if least > 1 => {
                "carriers leave one by one; write `times = [1, most]`"
            }
            (_, false) if rule.then.sets() => {
                "`times` multiplies `+=` and `-=`, and cannot multiply `=`"
            }
            (&[exactly], _) => return exactly..=exactly,
            (&[least, most], _) if least <= most => return least..=most,
            _ => "`times` is one number, or the least and the most",
        };
        self.report.error(times.span, why);
        1..=1
    }

    fn seeks(&mut self, def: Option<&Def>, wanted: &str) -> Vec<Seek> {
        let Self { state, report, markets, .. } = self;
        let words = &state.words;
        let mut read = |text: &str| {
            let name = split_at_word(text, "where").0;
            let is_class = words.classes.find(name).is_some();
            let source = if let Some(name) = words.things.find(text).filter(|_| !is_class) {
                Source::Thing(Code::named(name))
            } else if name.contains('.') || fold(name) == "self" {
                Source::Thing(words.thing(text)?)
            } else {
                let choice = Choice::parse(text, words)?;
                let mut kinds =
                    state.kinds.iter().filter(|kind| kind.classes.contains(choice.class as usize));
                if kinds.all(|kind| kind.agent) {
                    let mistake = Mistake::new(format!("a `{name}` is not a unit"), 0..name.len());
                    return Err(mistake.help("a rule reaches a character by a name or a link"));
                }
                let key = format!("{} for {}", fold(name), fold(wanted));
                let market =
                    markets.iter().position(|market| market.key == key).unwrap_or_else(|| {
                        markets.push(MarketDef { class: choice.class, key });
                        markets.len() - 1
                    });
                Source::Market(market, choice)
            };
            Ok(Seek { text: text.trim().into(), source })
        };
        if let Some(empty) = def.filter(|def| def.items().is_empty()) {
            report.error(empty.span, "this list names nobody");
        }
        def.iter()
            .flat_map(|def| def.items())
            .filter_map(|def| report.read(def, &mut read))
            .collect()
    }

    fn kind(
        &mut self,
        def: &Def,
        key: &str,
        what: &str,
        fits: impl Fn(&Kind) -> bool,
    ) -> Option<KindId> {
        let kinds = (0..)
            .map(KindId)
            .zip(&self.state.kinds)
            .filter(|(_, kind)| !kind.is_built_in() && fits(kind));
        self.text(def, key, |name| {
            let found = kinds.clone().find(|(_, kind)| fold(&kind.name) == fold(name));
            let known = kinds.clone().map(|(_, kind)| &*kind.name);
            found
                .map(|(id, _)| id)
                .ok_or_else(|| Mistake::unknown(what, name, known, 0..name.len()))
        })
    }

    fn act(&mut self, owner: Owner<'_>, def: &Def) -> Option<Act> {
        let (words, clock) = (&self.state.words, self.state.clock);
        let (Owner::Kind(sender), Some(_)) = (owner, def.get("send")) else {
            let create =
                self.kind(def, "create", "kind of unit or character", |kind| !kind.carrier);
            let turn = self.kind(def, "become", "kind of unit", |kind| !kind.agent);
            let destroy = self.text(def, "destroy", |text| words.thing(text));
            return create.map(Act::Create).or(turn.map(Act::Become)).or(destroy.map(Act::Destroy));
        };
        let carrier = self.kind(def, "send", "kind of carrier", |kind| kind.carrier)?;
        let holders = [sender, &self.state.kinds[carrier.index()]];
        let [carry, fetch] = ["carry", "fetch"].map(|key| self.load(def.entries_of(key), holders));
        let then = self.text(def, "arrive", |text| words.effects(text)).unwrap_or_default();
        let stay = self.text(def, "stay", |text| match clock.parse_ticks(text)? {
            ticks @ ..=LONGEST_WAIT => Ok(ticks),
            _ => Err(Mistake::new("this stay is too long", 0..text.len())),
        });
        let comes_back = stay.is_some() || !fetch.is_empty();
        if let Some(returns) =
            def.get("returns").filter(|def| comes_back && def.bool() == Some(false))
        {
            self.report.error(returns.span, "a carrier with `stay` or `fetch` always returns");
        }
        let wanted = carry.first().map_or("", |load| words.bins.get(load.0));
        Some(Act::Send(Box::new(Errand {
            carrier,
            returns: comes_back || def.get("returns").and_then(Def::bool) == Some(true),
            fallback: self.seeks(def.get("fallback"), wanted),
            carry,
            fetch,
            arrive: Rule { then, ..Rule::default() },
            stay: stay.unwrap_or(0),
        })))
    }

    fn load(&mut self, entries: &[Entry], [sender, carrier]: [&Kind; 2]) -> Load {
        let names = &self.state.words.bins;
        let read = |Entry { key, span, def }: &Entry| {
            let [_, held] = [sender, carrier].map(|kind| {
                let slot = names.find(key).and_then(|bin| kind.bin_slot(bin));
                if slot.is_none() {
                    let known = kind.bins.iter().map(|bin| &**names.get(bin.name));
                    self.report.unknown(*span, &format!("bin of a {}", kind.name), key, known);
                }
                slot.map(|slot| &kind.bins[slot])
            });
            let (bin, amount) = (held?, def.amount()?);
            let room = (bin.max - bin.start).min(1_000_000.into());
            if amount <= Amount::ZERO || amount > room {
                self.report.error(
                    def.span,
                    format!("a `{}` carries more than 0 and at most {room}", carrier.name),
                );
            }
            Some((bin.name, amount))
        };
        entries.iter().filter_map(read).collect()
    }
}
