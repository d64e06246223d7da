//! Saves. An input is a byte that picks a sample world, and then a save without its header. It is
//! given a true checksum, so that it reaches the decoder, and a world that takes it is run.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use townsfolk_fuzz::{look, plant, samples, with_world};
use xxhash_rust::xxh3::xxh3_64;

/// Where the checksum stands, after the signature and the format.
const CHECKSUM: std::ops::Range<usize> = 12..20;

fuzz_target!(init: plant("saves", seeds()), |input: &[u8]| check(input));

// A byte more or less shifts all that follows, which the decoder nearly always notices. So most
// changes keep the length, or swap one number for another.
fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let [sort, value, ..] = xxh3_64(&seed.to_le_bytes()).to_le_bytes();
    let at = seed as usize % size.max(1);
    match sort % 8 {
        _ if size == 0 => return fuzzer_mutate(data, size, most),
        0 | 1 => data[at] = (data[at] & 0x80) | (value & 0x7f),
        2 => data[at] = value % 4,
        3 => data[at] = data[at].wrapping_add([1, 255][usize::from(value % 2)]),
        4 | 5 if size + 9 <= most => {
            let longer = [1, 2, 4, 8, 9][usize::from(value % 5)];
            data.copy_within(at..size, at + longer);
            data[at..at + longer].fill(0xff);
            data[at + longer] &= 0x81;
            return size + longer;
        }
        _ => return fuzzer_mutate(data, size, most),
    }
    size
});

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    // The children of a forking fuzzer find the seeds there, and should not spend seconds on them.
    let is_planted = townsfolk_fuzz::repository().join("fuzz/corpus/saves").read_dir();
    if is_planted.is_ok_and(|mut files| files.next().is_some()) {
        return seeds;
    }
    for sample in 0..samples().len() {
        with_world(sample, |world, _| {
            for ticks in [0, 400, 3000] {
                world.run(ticks, drop);
                seeds.push([&[sample as u8], &world.save()[CHECKSUM.end..]].concat());
            }
        });
    }
    seeds
}

fn check(input: &[u8]) {
    let Some((&pick, body)) = input.split_first() else { return };
    with_world(usize::from(pick) % samples().len(), |world, _| {
        let before = world.save();
        let save = [&before[..CHECKSUM.start], &xxh3_64(body).to_le_bytes(), body].concat();
        if world.restore(&save).is_err() {
            return assert!(world.save() == before, "a refused save changed the world");
        }
        look(world);
        world.run(60, drop);
        let after = world.save();
        // Comparing takes longer than all the rest.
        if xxh3_64(body).is_multiple_of(32) {
            _ = townsfolk::differences(&save, &after, 3);
        }
    });
}
