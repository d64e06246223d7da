//! Characters who decide for themselves.

mod beliefs;
mod goals;
mod machines;
mod needs;
mod plans;
mod reactions;
mod schedules;
mod town;
