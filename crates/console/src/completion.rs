//! Completing the word that is being typed, by its command's usage.

use std::collections::BTreeSet;

use townsfolk::{IVec2, World};

use crate::Console;

impl Console {
    /// The ways to finish the last word of a line, in order, and the byte at which that word starts.
    pub fn complete(&self, world: &World, line: &str) -> (usize, Vec<String>) {
        let (before, typed) =
            line.split_at(line.trim_end_matches(|it: char| !it.is_whitespace()).len());
        let mut words = before.split_whitespace();
        let usage = words.next().map(|name| self.find(name).map_or("", |command| command.usage()));
        let slot =
            usage.map_or(Some("COMMAND"), |usage| usage.split_whitespace().nth(1 + words.count()));
        let choices = slot
            .unwrap_or_default()
            .split(['|', '[', ']'])
            .flat_map(|slot| self.choices(world, slot));
        let key = World::name_key(typed);
        let fits = choices.filter(|choice| World::name_key(choice).starts_with(&key));
        (
            before.len(),
            BTreeSet::from_iter(fits.map(|choice| choice.replace(' ', "_"))).into_iter().collect(),
        )
    }

    fn choices<'a>(&'a self, world: &'a World, slot: &'a str) -> Vec<&'a str> {
        let things =
            || [world.characters(), &world.units(), &world.hotspots()].concat().into_iter();
        let names = || things().filter_map(|id| world.name(id));
        match slot {
            "COMMAND" => self.commands().iter().map(|command| command.name()).collect(),
            "KIND" => world.kinds().collect(),
            "WHO" | "WHO.BIN" => names().collect(),
            "PLACE" => {
                let maps = world.maps().into_iter().flat_map(|map| world.map_info(map));
                maps.map(|map| map.name).chain(names()).collect()
            }
            "TILE" => {
                let mut tiles = BTreeSet::from(["floor", "wall", "ladder", "platform"]);
                if let Some(cursor) = self.cursor(world) {
                    let around =
                        (-128..128).flat_map(|y| (-128..128).map(move |x| IVec2::new(x, y)));
                    tiles
                        .extend(around.filter_map(|by| world.tile(cursor.map, cursor.cell() + by)));
                }
                tiles.into_iter().collect()
            }
            word if word.starts_with(char::is_lowercase) => vec![word],
            _ => Vec::new(),
        }
    }
}
