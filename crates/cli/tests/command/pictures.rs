//! Generated maps, and recorded runs.

use townsfolk_levels::OctileMap;

use crate::Desk;

#[test]
fn a_maze_is_written_in_the_moving_ai_format_and_never_over_a_file() {
    let desk = Desk::new();
    desk.exits(0, "gen maze --size 21X11 --rooms 1-3 --seed 4 --out a.MAP --png a.png");
    let map = OctileMap::parse(std::str::from_utf8(&desk.read("a.MAP")).unwrap()).unwrap();
    assert_eq!(
        (map.width(), map.height(), map.is_open(0, 0), map.is_open(1, 1)),
        (21, 11, false, true)
    );
    assert!(desk.read("a.png").starts_with(b"\x89PNG"));
    assert!(desk.exits(1, "gen maze --out a.MAP")[1].contains("exists already"));
    assert!(desk.exits(1, "gen maze --door-width 3 --rooms 2 --out b")[1].contains("least side"));
    assert!(desk.exits(2, "gen maze --size big --out b")[1].contains("like 41x31"));
}

#[test]
fn a_gif_has_its_frames_and_the_later_ones_hold_what_moved() {
    let desk = Desk::new();
    desk.exits(0, "run worlds/town --for 5s --gif town.gif --frames 6 --map square --width 500");
    let bytes = desk.read("town.gif");
    let decoder = gif::DecodeOptions::new().read_info(&*bytes).unwrap();
    assert!(decoder.width() <= 500);
    let pixels = usize::from(decoder.width()) * usize::from(decoder.height());
    let drawn = |frame: gif::Frame<'_>| frame.buffer.iter().filter(|&&index| index != 0).count();
    let drawn: Vec<_> = decoder.into_iter().map(|frame| drawn(frame.unwrap())).collect();
    assert_eq!((drawn.len(), drawn[0]), (6, pixels));
    assert!(drawn[1..].iter().all(|count| (50..pixels / 10).contains(count)), "{drawn:?}");
}
