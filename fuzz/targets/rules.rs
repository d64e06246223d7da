//! The rule language. An input is a byte that picks a sample world, and then a rule's text.
#![no_main]

use townsfolk_fuzz::{exercise, samples, text_target, with_world};

text_target!(seeds(), check);

fn seeds() -> Vec<String> {
    let mut seeds = Vec::new();
    for (index, sample) in (0..).zip(samples()) {
        let rules = sample.phrases().into_iter().filter(|text| text.contains(['<', '>', '=']));
        let others = [
            "min(1, abs(-2)) * max(floor(2.5), ceil(0.1)) / 3 % 2 != random(1, 6) or chance(0.3)",
            "clock.time * 2 > 08:30 and not (clock.weekday == friday or clock.day - clock.minute < 1)",
            "target is not none and self not in target or true and false",
        ];
        seeds.extend(rules.chain(others).map(|rule| format!("{}{rule}", char::from(index))));
    }
    seeds
}

fn check(input: &str) {
    let Some((pick, text)) = input.split_at_checked(1) else { return };
    with_world(usize::from(pick.as_bytes()[0]) % samples().len(), |world, spare| {
        let (actor, target) = (world.characters().first().copied(), world.units().pop());
        _ = world.query(text).map(|query| world.find_all(&query));
        let mut is_taken = world.apply_effects(actor, target, text).is_ok();
        if let (Some(actor), Ok(_)) = (actor, world.evaluate(actor, None, text)) {
            // Waiting forecasts a condition, and achieving it lifts it into the planner.
            is_taken |= world.order(actor, format!("wait until {text}")).is_ok();
            let other = *world.characters().last().unwrap();
            is_taken |= world.order(other, format!("achieve {text}")).is_ok();
        }
        if is_taken {
            exercise(world, spare, 3);
        }
    });
}
