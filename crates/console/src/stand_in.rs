//! The game's part, for a tool that runs a world without one.

use townsfolk::{Event, Move, What, World};

/// Does what a game would after so many ticks with these events: finishes its waiting verbs, as
/// done, and moves its bodies straight toward their next turns.
pub fn stand_in_for_host<'a>(
    world: &mut World,
    events: impl IntoIterator<Item = &'a Event>,
    ticks: u64,
) {
    for event in events {
        if let (Some(who), What::Verb { ticket: Some(ticket), .. }) = (event.who, &event.what) {
            // This is refused only if the wait has ended already.
            _ = world.finish_verb(who, *ticket, Ok(()));
        }
    }
    let mut headings = Vec::new();
    world.headings(&mut headings);
    headings.retain(|heading| {
        ticks > 0 && (heading.toward != heading.position || heading.kind != Move::Walk)
    });
    if !headings.is_empty() {
        let seconds = ticks as f32 / world.ticks_in("1s").unwrap_or(1) as f32;
        let moved = headings
            .iter()
            .map(|it| (it.id, it.position.move_towards(it.toward, it.speed * seconds)));
        // This is refused only beyond the greatest coordinates.
        _ = world.report_positions(&moved.collect::<Vec<_>>());
    }
}
