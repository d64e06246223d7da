//! Tests of whole worlds, through the public API.

mod samples;
