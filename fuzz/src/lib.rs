//! What the fuzz targets share: the sample worlds, seeds, and the promises that a world must keep.

mod corpus;
mod samples;
mod trial;

pub use corpus::{mutate_text, plant};
pub use samples::{Sample, manual, repository, samples};
pub use trial::{exercise, exercise_built, look, with_world};

/// Declares a target that reads text. Its seeds also give the words that mutations put in.
#[macro_export]
macro_rules! text_target {
    ($seeds:expr, $check:expr) => {
        libfuzzer_sys::fuzz_target!(
            init: $crate::plant(env!("CARGO_BIN_NAME"), $seeds),
            |bytes: &[u8]| { std::str::from_utf8(bytes).into_iter().for_each($check) }
        );
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::mutate_text(data, size, most, seed)
        });
    };
}
