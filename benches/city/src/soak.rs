//! Thirty game days of a city with minds and an economy. It panics on the first day that ends with
//! the consistency check failing, someone stuck or starved, or memory still growing.

use std::collections::BTreeSet;

use allocation_counter::measure;
use townsfolk::{Id, MapId, World};

use crate::setting::{berlin, city, load};

const CHARACTERS: usize = 10_000;
const CARRIERS: u32 = 2_000;
const DAYS: u32 = 30;
/// By the end of this day, memories and buffers have their full size.
const SETTLED: u32 = 5;
/// How far the live heap may rise above what it was then.
const MOST_GROWTH: f64 = 1.05;

fn carriers(world: &World) -> BTreeSet<Id> {
    world.carriers().iter().copied().collect()
}

/// Lets a day pass. Returns by how many bytes the heap grew, and how many characters were not seen
/// both at home and at work.
fn live_a_day(world: &mut World) -> (i64, usize) {
    let map_of = |world: &World, id| world.place_of(id).unwrap().map;
    let haunts = |&id: &Id| ["home", "work"].map(|it| world.link(id, it).unwrap().unwrap());
    let mut due: Vec<Vec<MapId>> =
        world.characters().iter().map(|id| haunts(id).map(|it| map_of(world, it)).into()).collect();
    let mut grown = 0;
    for _ in 0..48 {
        grown += measure(|| world.skip("30min").unwrap()).bytes_current;
        for (&id, maps) in world.characters().iter().zip(&mut due) {
            maps.retain(|&map| map != map_of(world, id));
        }
    }
    (grown, due.iter().filter(|maps| !maps.is_empty()).count())
}

pub fn run() {
    let city = city(&berlin(), CHARACTERS).minds().economy(CARRIERS);
    let (mut built, mut spare) = (None, load(&city));
    let mut heap = measure(|| built = Some(load(&city))).bytes_current;
    let (mut world, mut settled) = (built.unwrap(), i64::MAX);
    println!("day  heap MB  carriers sent  stuck characters, carriers  starved");
    for day in 1..=DAYS {
        let (before, sent) = (carriers(&world), world.work().carriers);
        let (grown, stuck) = live_a_day(&mut world);
        heap += grown;
        let (stalled, sent) =
            (carriers(&world).intersection(&before).count(), world.work().carriers - sent);
        let starved =
            world.find_all(&world.query("commuter where target.hunger >= 1").unwrap()).len();
        let size = heap as f64 / 1e6;
        println!("{day:<3}{size:9.2}{sent:15}{stuck:18}{stalled:10}{starved:9}");
        assert_eq!(world.verify(&mut spare), [""; 0]);
        assert!(sent > 0 && [stuck, stalled, starved] == [0; 3]);
        assert!(heap as f64 <= settled as f64 * MOST_GROWTH);
        if day == SETTLED {
            settled = heap;
        }
    }
}
