use crate::Desk;

#[test]
fn jobs_are_posted_listed_and_cancelled() {
    let world =
        "maps.yard.size = '9x9'\njobs.dig.takes = '5s'\nkinds.digger = { speed = 2, work = true }";
    let mut desk = Desk::with(&[("world.toml", world)]);
    let number = desk.types("cursor yard 4 4\npost dig").replace("job ", "");
    assert!(desk.types("jobs").ends_with(": nobody does this work"));
    assert!(desk.types("spawn digger Ada\njobs").ends_with(": Ada"));
    assert_eq!(desk.types(&format!("canceljob {number}\njobs")), "");
    desk.refuses("post dug", "did you mean `dig`?");
}

#[test]
fn items_are_moved_between_bags() {
    let mut desk = Desk::sample("adventurers");
    assert!(desk.types("moveitem Hugh 1 twine trade hold\nwhy Hugh").contains("hold bag: 1 twine"));
    desk.refuses("moveitem Hugh 1 twine hold pocket", "only hold, equip and trade");
}
