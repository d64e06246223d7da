use townsfolk_tests::*;

#[test]
fn the_town_sells_bread() {
    let mut world = sample("town");
    world.skip("1d").unwrap();
    assert!(world.global("loaves_sold").unwrap() > 0.into());
}
