use proptest::{prelude::*, test_runner::RngSeed};
use townsfolk::{Diagnostic, Spawn};

use super::*;

/// Every error and warning, as `file:line: message; help`.
pub fn found(builder: WorldBuilder) -> Vec<String> {
    let all =
        builder.build().map_or_else(|error| error.diagnostics, |world| world.warnings().to_vec());
    let line = |Diagnostic { file, line, message, help, .. }| {
        format!(
            "{}:{}: {message}; {}",
            file.unwrap_or_default(),
            line.unwrap_or(0),
            help.unwrap_or_default()
        )
    };
    all.into_iter().map(line).collect()
}

#[test]
fn mistakes_have_a_line_and_a_suggestion() {
    for (scene, expected) in [
        ("\n(Adda moves to well)", "2: unknown actor `Adda`; did you mean `Ada`?"),
        ("Brom: Hello.", "1: unknown actor `Brom`; did you mean `Bram`?"),
        ("(Ada moves to wel)", "1: unknown name `wel`; did you mean `well`?"),
        ("(Ada mvoes to well)", "1: unknown verb `mvoe`; did you mean `move to`?"),
        ("when Ada reaches wel\nAda: Hi.", "1: unknown name `wel`; did you mean `well`?"),
        ("topic rain: See [rian].", "1: unknown topic `rian`; did you mean `rain`?"),
        (
            "topic rain for gaurd: Wet.",
            "1: unknown character or kind `gaurd`; did you mean `guard`?",
        ),
        ("when gate is opn: Ada: Hi.", "1: unknown kind or state `opn`; did you mean `open`?"),
        ("(Ada bows)", "1: unknown verb `bow`; for an animation, write `(Ada plays bow)`"),
        ("(call Stroy)", "1: unknown scene `Stroy`; did you mean `story`?"),
        ("(Ada gets a chery)", "1: unknown item `chery`; did you mean `cherry`?"),
        ("if gate is open\nAda: Hi.", "1: this has no `end`; "),
        (
            "quest Q\nstage one\ntopic a if Q is onee: A.",
            "3: unknown stage `onee`; did you mean `one`?",
        ),
        (
            "topic a: One.\ntopic a: Two.",
            "2: this answer can never be chosen; the one at story.scene:1 always comes first",
        ),
        (
            "topic a if disposition > 1: One.\ntopic a if disposition > 5: Two.",
            "2: this answer can never be chosen; the one at story.scene:1 always comes first",
        ),
        (
            "topic a if disposition > 5 and disposition < 2: One.",
            "1: this answer can never be chosen; its condition cannot hold",
        ),
        (
            "hidden topic a: One.",
            "1: nothing teaches the hidden topic `a`; put `[a]` in a line, or write `(player learns a)`",
        ),
    ] {
        assert_eq!(found(builder(scene)), [format!("story.scene:{expected}")]);
    }
}

#[test]
fn doubtful_properties_are_told() {
    let with = |pair| {
        found(
            builder("quest fruit: wants a cherry")
                .spawn(Spawn::new("person", "well").properties([pair])),
        )
        .join("\n")
    };
    assert!(
        with(("j1move", "run,wel"))
            .contains("there is no `wel` yet, so this waits until there is; did you mean `well`?")
    );
    assert!(
        with(("j1mvoe", "run,1,1"))
            .contains("`j1mvoe` is not a step, so it is left to the host; did you mean `move`?")
    );
    assert!(with(("interactive", "friut")).contains("did you mean `fruit`?"));
    assert!(with(("j1wait", "idle,soon")).contains("duration"));
    assert_eq!(with(("layer2tint", "red")), "");
}

const WORDS: &[&str] = &[
    "\n",
    "\n",
    "\n",
    "\n(",
    ")\n",
    "\nAda:",
    ":",
    "scene",
    "when",
    "whenever",
    "topic",
    "quest",
    "stage",
    "ending",
    "words",
    "action",
    "gift",
    "remark",
    "cast",
    "\nif",
    "\nelse",
    "\nend\n",
    "\nor\n",
    "\n*",
    "\nrepeat",
    "\nwhile",
    "ask for a text into x:",
    "Ada",
    "Zoë Müller",
    "player",
    "moves to",
    "gives",
    "gets",
    "well",
    "to",
    "for",
    "in",
    "on",
    "is",
    "has",
    "and",
    "a",
    "cherry",
    "2",
    "1,1",
    "yard",
    "{",
    "}",
    "[",
    "]",
    "|",
    "\"",
    "é",
    "İ",
    "…",
    "wait",
    "until",
    "call",
    "start",
    "story",
    "wants",
    "=",
    ".",
    ",",
    "#",
    "-",
    "anyone reaches",
    "advance",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_loads_or_is_refused_at_a_line(words in prop::collection::vec(prop::sample::select(WORDS), 1..14)) {
        match builder(&words.join(" ")).build() {
            Ok(mut world) => {
                _ = world.start_scene("story");
                world.play("1s");
            }
            Err(error) => prop_assert!(error.diagnostics.iter().all(|it| it.line.is_some()), "{error}"),
        }
    }
}
