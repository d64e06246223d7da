//! The generated city.

use townsfolk::{What, World};
use townsfolk_gen::City;
use townsfolk_nav::Grid;

#[test]
fn characters_with_minds_meet_their_needs_and_never_fail() {
    let streets = Grid::from_fn(40, 40, |_| true).unwrap();
    let files = City::new(20).buildings(14).streets(streets).minds().files().unwrap();
    let builder = files.into_iter().fold(World::builder(), |all, it| all.file(&it.path, it.text));
    let mut world = builder.build().unwrap();
    assert_eq!(world.warnings(), []);
    let mut done = std::collections::BTreeSet::new();
    world.run(world.ticks_in("48h").unwrap(), |event| match event.what {
        What::Applied { action, .. } => _ = done.insert((event.who, action)),
        What::Failed { failure, .. } => panic!("{failure}"),
        _ => {}
    });
    for &id in world.characters() {
        for action in ["eat", "sleep", "work", "buy_food", "browse"] {
            assert!(
                done.contains(&(Some(id), action.into())),
                "{action}: {}",
                world.why(id).unwrap()
            );
        }
        assert!(!world.beliefs(id).unwrap().is_empty());
    }
}
