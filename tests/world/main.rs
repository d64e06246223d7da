//! Tests of whole worlds, through the public API.

mod all_systems;
mod behaviours;
mod changes;
mod chaos;
mod doors;
mod files;
mod fixtures;
mod frames;
mod limits;
mod loading;
mod map_kinds;
mod migration;
mod minds;
mod orders;
mod players;
mod pursuit;
mod real_levels;
mod replays;
mod rules;
mod samples;
mod saves;
mod snapshots;
mod solids;
mod threads;
mod transfers;
mod upheaval;
