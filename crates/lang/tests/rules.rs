//! The rule language against a small made-up state.

use std::ops::RangeInclusive;

use proptest::{prelude::*, test_runner::RngSeed};
use townsfolk_lang::*;

const ADA: Who = Who::new(1).unwrap();
const HOUSE: Who = Who::new(2).unwrap();

/// Ada has 5 gold, a home and no job; her hunger rises by 0.01 a tick; an hour is ten ticks.
struct Village {
    tick: u64,
}

fn vocabulary() -> Vocabulary {
    let names = |list: &[&str]| {
        let mut names = Names::default();
        list.iter().for_each(|name| _ = names.intern(name));
        names
    };
    Vocabulary {
        things: names(&["Zoë Ada", "house"]),
        bins: names(&["gold", "hunger"]),
        keyed: names(&["bag"]),
        links: names(&["home", "job"]),
        items: names(&["key"]),
        classes: names(&["villager"]),
        functions: names(&["double"]),
        arities: vec![1],
        aliases: Vec::new(),
    }
}

impl Facts for Village {
    fn role(&self, role: Role) -> Option<Who> {
        (role == Role::Actor).then_some(ADA)
    }
    fn named(&self, name: u32) -> Option<Who> {
        Some([ADA, HOUSE][name as usize])
    }
    fn link(&self, _: Who, link: u32) -> Option<Who> {
        (link == 0).then_some(HOUSE)
    }
    fn bin(&self, who: Who, bin: u32) -> Option<Amount> {
        let hunger = Amount::from_millionths(self.tick as i64 * 10_000);
        (who == ADA).then_some([5.into(), hunger][bin as usize])
    }
    fn keyed(&self, _: Who, _: u32, key: Key) -> Option<Amount> {
        Some(if key == Key::Item(0) { 1 } else { 7 }.into())
    }
    fn clock(&self, _: ClockField) -> Amount {
        (self.tick as i32 / 10).into()
    }
    fn is_in(&self, who: Who, area: Who) -> bool {
        (who, area) == (ADA, HOUSE)
    }
    fn is_a(&self, who: Who, _: u32) -> bool {
        who == ADA
    }
    fn draw(&self, bound: u64) -> u64 {
        bound - 1
    }
    fn call(&self, _: u32, arguments: &[Amount]) -> Option<Amount> {
        arguments[0].checked_add(arguments[0])
    }
}

impl Village {
    fn ends(&self, ticks: RangeInclusive<u64>) -> [Self; 2] {
        [ticks.start(), ticks.end()].map(|ahead| Self { tick: self.tick + ahead })
    }
}

impl Outlook for Village {
    fn bin_range(&self, who: Who, bin: u32, ticks: RangeInclusive<u64>) -> Option<[Amount; 2]> {
        let [first, last] = self.ends(ticks);
        Some([first.bin(who, bin)?, last.bin(who, bin)?])
    }
    fn clock_range(&self, field: ClockField, ticks: RangeInclusive<u64>) -> [Amount; 2] {
        self.ends(ticks).map(|then| then.clock(field))
    }
    fn in_range(&self, who: Who, area: Who, _: RangeInclusive<u64>) -> [bool; 2] {
        [self.is_in(who, area); 2]
    }
}

#[test]
fn conditions_that_hold() {
    for text in [
        "0.1 + 0.2 == 0.3",
        "1 + 2 * 3 == 7 and -(1 - 3) % 3 == 2 and 10 - 3 - 2 == 5",
        "SELF.Gold ≥ 5 AND NOT false",
        "zoe\u{308}_ada == self and self.home == house and self.home != self",
        "self.job == none and none != self.home and self.home and not self.job",
        "self.job.gold > 0 or true",
        "self.bag[key] == 1 and self.bag[house] == 7 and self.bag[self.home] == 7",
        "self in self.home and house not in self and self is in house",
        "self is villager and house is not villager",
        "min(1, 2) + max(1, 2) + abs(-1) + floor(-0.5) + ceil(0.5) == 4",
        "08:30 == 8.5 and sunday == 7 and double(self.gold) == 10",
        "chance(1) and not chance(0.999999) and random(1, 6) == 6",
    ] {
        assert_eq!(vocabulary().condition(text).unwrap().unmet(&Village { tick: 0 }), None);
    }
}

#[test]
fn a_missing_value_makes_a_condition_false_and_names_the_clause() {
    for clause in [
        "self.job.gold >= 0",
        "not (self.job.gold > 0)",
        "house.gold == 0",
        "self.job != self",
        "1 / 0 != 2",
        "9000000000000 * 2 > 0",
    ] {
        let condition = vocabulary().condition(&format!("true and {clause} and false")).unwrap();
        assert_eq!(condition.unmet(&Village { tick: 0 }).map(|text| &**text), Some(clause));
    }
}

#[test]
fn effects_read_the_state_before_the_rule() {
    let text = "self.gold -= 2; self.gold = self.gold * 2\n self.job = house\ntarget.gold += 1";
    let effects = vocabulary().effects(text).unwrap();
    let changes: Vec<_> = effects.changes(&Village { tick: 0 }).map(|(_, change)| change).collect();
    let gold = |by: i32| Some(Change::Add(ADA, Slot::Bin(0), by.into()));
    assert_eq!(changes, [gold(-2), gold(5), Some(Change::Link(ADA, 1, Some(HOUSE))), None]);
}

#[test]
fn mistakes_point_at_their_text() {
    for (text, culprit, said) in [
        ("self.gld > 1", "gld", "did you mean `gold`?"),
        ("gold > 1", "gold", "write `self.gold`"),
        ("self.gold = 1", "=", "write `==`"),
        ("1 < self.gold < 9", "<", "do not chain"),
        ("true && true", "&", "write `and`"),
        ("self.bag > 1", "bag", "keyed bin"),
        ("self.bag[kee]", "kee", "did you mean `key`?"),
        ("self.home + 1", "self.home", "expected a number"),
        ("min(1)", "min", "takes 2 numbers"),
        ("clock.hours", "hours", "did you mean `hour`?"),
        ("clock.hour >= 08:30", "clock.hour >= 08:30", "write `clock.time`"),
        ("(1", "", "the text ends"),
    ] {
        let Mistake { message, help, at } = vocabulary().condition(text).unwrap_err();
        assert_eq!(&text[at], culprit);
        assert!(format!("{message} {help:?}").contains(said), "{message} {help:?}");
    }
    let message = |text: &str| vocabulary().condition(text).unwrap_err().message;
    assert!(message(&"(".repeat(100)).contains("nests at most"));
    assert!(message(&"1+".repeat(100_000)).contains("at most 1000"));
    assert!(vocabulary().effects("self.gold += 1 self.gold += 1").is_err());
}

fn expression() -> impl Strategy<Value = String> {
    let leaves = ["self.hunger", "clock.time", "self.gold", "self.job.gold", "0", "0.37", "2", "9"];
    let signs = ["+", "-", "*", "/", "%", "<", "<=", ">", ">=", "==", "!=", "and", "or"];
    let calls = ["not", "-", "abs", "floor", "ceil", "double"];
    proptest::sample::select(leaves.to_vec()).prop_map(String::from).prop_recursive(
        4,
        16,
        2,
        move |inner| {
            prop_oneof![
                4 => (inner.clone(), 0..signs.len(), inner.clone())
                    .prop_map(move |(a, sign, b)| format!("({a} {} {b})", signs[sign])),
                1 => (0..calls.len(), inner.clone())
                    .prop_map(move |(call, a)| format!("({}({a}))", calls[call])),
                1 => (inner.clone(), inner).prop_map(|(a, b)| format!("min({a}, {b})")),
            ]
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_forecast_never_sleeps_past_the_first_true_tick(text in expression()) {
        let condition = vocabulary().condition(&text).unwrap();
        let first = (1..=200).find(|&tick| condition.holds(&Village { tick }));
        let forecast = condition.next_chance(&Village { tick: 0 }, 200);
        prop_assert!(forecast.unwrap_or(201) <= first.unwrap_or(201));
    }

    #[test]
    fn no_text_panics(text in "([ a-z0-9.:,;()\\[\\]<=>é≤+-]|self|none|==| in | is |not ){0,16}") {
        if let Err(mistake) = vocabulary().condition(&text).and(vocabulary().effects(&text)) {
            prop_assert!(text.get(mistake.at).is_some());
        }
    }
}

#[test]
fn a_forecast_of_drift_is_exact() {
    let next =
        |text| vocabulary().condition(text).unwrap().next_chance(&Village { tick: 0 }, 1 << 30);
    assert_eq!(next("self.hunger > 0.5"), Some(51));
    assert_eq!(next("self.hunger * 2 >= 3 and clock.hour % 7 == 0"), Some(210));
    assert_eq!(next("self.gold > 5"), None);
}
