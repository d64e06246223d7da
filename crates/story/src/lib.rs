//! An internal of `townsfolk`.
