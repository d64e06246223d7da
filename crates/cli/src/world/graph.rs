//! `townsfolk graph`.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Result;
use serde_json::json;
use townsfolk::{DoorInfo, MapId, World};

use super::{load, map_name};
use crate::output::Output;

#[derive(clap::Args)]
pub struct Args {
    /// A world's folder, or its one file
    world: PathBuf,
    #[command(flatten)]
    access: super::Access,
    /// Show each door, and which doors reach which inside each map
    #[arg(long)]
    doors: bool,
}

pub fn run(args: &Args) -> Result<Output> {
    let world = load(&args.access.builder().folder(&args.world))?;
    let lines = if args.doors { door_graph(&world)? } else { map_graph(&world) };
    let dot = format!(
        "digraph world {{\n  rankdir=LR; fontname=Helvetica;\n  \
         node [shape=box, style=rounded, fontname=Helvetica]; edge [fontname=Helvetica];\n  {}\n}}",
        lines.join("\n  ")
    );
    Ok(Output::new(&dot, json!({ "dot": dot })))
}

/// Text as a DOT label. Graphviz reads backslashes and HTML entities in one.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}

fn style(conditional: bool) -> &'static str {
    if conditional { "dashed" } else { "solid" }
}

fn map_graph(world: &World) -> Vec<String> {
    let mut counts = BTreeMap::new();
    for DoorInfo { from, to, conditional, .. } in world.doors() {
        *counts.entry((from.map.index(), to.map.index(), conditional)).or_insert(0) += 1;
    }
    let node = |map: MapId| format!("m{} [label={}];", map.index(), quoted(map_name(world, map)));
    let edges = counts.into_iter().map(|((from, to, conditional), count)| {
        let label = if count > 1 { format!(", label=\"×{count}\"") } else { String::new() };
        format!("m{from} -> m{to} [style={}{label}];", style(conditional))
    });
    world.maps().into_iter().map(node).chain(edges).collect()
}

/// A node is a place at which a door starts or ends. Where many lead to the same exits, they do so
/// through one junction, or a street of 2,000 doors would take four million arrows.
fn door_graph(world: &World) -> Result<Vec<String>> {
    let (doors, mut lines, mut edges) = (world.doors(), Vec::new(), Vec::new());
    let mut places: BTreeMap<MapId, BTreeMap<String, usize>> = BTreeMap::new();
    let (mut ends, mut count) = (BTreeMap::new(), 0);
    for door in &doors {
        let mut node = |place: townsfolk::Place| -> Result<usize> {
            count += 1;
            Ok(*places.entry(place.map).or_default().entry(world.describe(place)?).or_insert(count))
        };
        let (from, to) = (node(door.from)?, node(door.to)?);
        edges.push(format!("p{from} -> p{to} [style={}];", style(door.conditional)));
        ends.insert(door.id, (from, to));
    }
    let mut entries_by_exits: BTreeMap<Vec<usize>, Vec<usize>> = BTreeMap::new();
    for door in &doors {
        let exits = distinct(world.doors_after(door).iter().map(|exit| ends[exit].0).collect());
        entries_by_exits.entry(exits).or_default().push(ends[&door.id].1);
    }
    for (junction, (exits, entries)) in entries_by_exits.into_iter().enumerate() {
        let (entries, walk) = (distinct(entries), "[color=steelblue, style=dotted]");
        if entries.len() * exits.len() > 16 {
            edges.push(format!("j{junction} [shape=point, color=steelblue, width=0.15];"));
            edges.extend(entries.iter().map(|entry| format!("p{entry} -> j{junction} {walk};")));
            edges.extend(exits.iter().map(|exit| format!("j{junction} -> p{exit} {walk};")));
            continue;
        }
        for entry in entries {
            let others = exits.iter().filter(|&&exit| exit != entry);
            edges.extend(others.map(|exit| format!("p{entry} -> p{exit} {walk};")));
        }
    }
    for map in world.maps() {
        let (index, name) = (map.index(), map_name(world, map));
        lines.push(format!("subgraph cluster_{index} {{ label={}; color=gray;", quoted(name)));
        match places.get(&map) {
            Some(places) => lines.extend(places.iter().map(|(place, node)| {
                let label = quoted(place.strip_prefix(name).unwrap_or(place).trim());
                format!("  p{node} [label={label}];")
            })),
            None => lines.push(format!("  m{index} [label=\"no doors\", shape=plain];")),
        }
        lines.push("}".into());
    }
    lines.append(&mut edges);
    Ok(lines)
}

fn distinct(mut nodes: Vec<usize>) -> Vec<usize> {
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}
