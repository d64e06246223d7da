//! The utility action.

use townsfolk::World;
use townsfolk_tests::*;

fn with(bins: &str, options: &str) -> String {
    format!(
        r#"maps.m.size = "40x1"
        kinds.k = {{ speed = 1, bins = {{ {bins} }}, behaviour.utility = [{options}] }}
        spawn = [{{ name = "Ada", kind = "k", at = "m 0,0" }}]"#
    )
}

fn lines(world: &mut World, duration: &str) -> Vec<(u64, String)> {
    said(&world.play(duration)).into_iter().map(|(tick, text)| (tick, text.into())).collect()
}

#[test]
fn a_rising_need_takes_over_at_the_tick_when_it_leads_by_the_margin() {
    let mut world = world(&with(
        r#"thirst = { max = 1, drift = "0.01/s", clamp = true }"#,
        r#"{ score = 0.5, do = ["say rest", "wait 1000s"] },
           { score = "self.thirst", do = ["say drink", "wait 1000s"] }"#,
    ));
    assert_eq!(lines(&mut world, "70s"), [(1, "rest".into()), (1801, "drink".into())]);
    assert_eq!(world.work().thoughts, 2, "nothing is polled");
}

#[test]
fn close_scores_do_not_dither() {
    let mut world = world(&with(
        "a = 0.5",
        r#"{ score = "self.a", do = ["say a", "wait 1s"] }, { score = 0.49, do = ["say b", "wait 1s"] }"#,
    ));
    for round in 0..20 {
        world.set_bin(world.id("Ada"), "a", if round % 2 == 0 { 0.55 } else { 0.45 }).unwrap();
        assert!(lines(&mut world, "0.7s").iter().all(|line| line.1 == "a"));
    }
}

#[test]
fn an_urgent_need_interrupts_and_the_rest_resumes() {
    let toml = with(
        r#"fear = 0"#,
        r#"{ score = 5, do = ["say off", "go to m 6,0", "say there", "wait 100s"] },
           { score = "self.fear", urgent = 0.9, do = ["say help", "wait 2s", "apply self.fear = 0"] }"#,
    );
    let mut world = world(&toml);
    let ada = world.id("Ada");
    world.play("2s");
    world.set_bin(ada, "fear", 0.8).unwrap();
    assert_eq!(lines(&mut world, "1s"), []);
    world.set_bin(ada, "fear", 0.9).unwrap();
    assert_eq!(lines(&mut world, "1s"), [(91, "help".into())]);
    let why = world.why(ada).unwrap();
    assert_eq!(why.orders.iter().map(|order| order.running).collect::<Vec<_>>(), [true, false]);
    assert!(why.to_string().contains("scores: say off 5.00; say help 0.90 (runs)"), "{why}");
    let events = play_across_saves(&mut world, self::world(&toml), "5s");
    assert_eq!(said(&events).iter().map(|line| line.1).collect::<Vec<_>>(), ["there"]);
}

#[test]
fn curves_shape_scores() {
    let mut world = world(&with(
        "x = 0.5",
        r#"{ score = "self.x", curve = "late", do = "wait 9s" },
           { score = "self.x", curve = "early", do = "wait 9s" },
           { score = "self.x * 10", curve = [[0, 1], [4, 0.2], [6, 0.4]], do = "wait 9s" },
           { score = 2, if = "self.x > 1", do = "wait 9s" }"#,
    ));
    world.step();
    let options = world.why(world.id("Ada")).unwrap().options;
    let scores: Vec<_> = options.iter().map(|it| (it.score.to_f64(), it.running)).collect();
    assert_eq!(scores, [(0.25, false), (0.75, true), (0.3, false), (0.0, false)]);
}

#[test]
fn an_option_that_fails_backs_off() {
    let mut world = world(&with(
        "x = 0",
        r#"{ score = 1, do = ["say try", "fail"] }, { score = 0.1, do = "wait 1000s" }"#,
    ));
    let ticks: Vec<_> = lines(&mut world, "20s").iter().map(|line| line.0).collect();
    assert_eq!(ticks, [1, 31, 91, 211, 451]);
}
