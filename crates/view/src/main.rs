//! The `townsfolk-view` command.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, anyhow};
use clap::Parser;
use eframe::egui;
use townsfolk::{World, WorldBuilder};
use townsfolk_view::Viewer;

/// Shows a townsfolk world while it runs, and why.
#[derive(Parser)]
#[command(name = "townsfolk-view", version)]
struct Args {
    /// A world's folder, or its one file [default: an empty world]
    world: Option<PathBuf>,
    /// Let the world read level files and follow links in this folder, besides its own
    #[arg(long, value_name = "FOLDER")]
    allow: Vec<PathBuf>,
    /// Run this console script first
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Start with time stopped
    #[arg(long)]
    paused: bool,
}

struct Window(Viewer);

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.0.show(ui);
    }
}

fn run(Args { world, allow, script, paused }: Args) -> Result<()> {
    let host = allow.iter().fold(World::builder(), WorldBuilder::allow);
    let mut viewer = Viewer::open_with(world.as_deref(), host)?;
    viewer.set_paused(paused);
    script.iter().for_each(|path| viewer.execute(&format!("run \"{}\"", path.display())));
    let title = world.map_or("townsfolk".into(), |path| format!("{} – townsfolk", path.display()));
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([900.0, 560.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native(&title, options, Box::new(|_| Ok(Box::new(Window(viewer)))))
        .map_err(|error| anyhow!("cannot open a window: {error}"))
}

fn main() -> ExitCode {
    run(Args::parse()).map_or_else(
        |error| {
            let text = format!("{error:#}");
            // Diagnostics bring their own headings.
            let has_heading = text.starts_with("error") || text.starts_with("warning");
            eprintln!("{}{text}", if has_heading { "" } else { "error: " });
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
