//! `townsfolk gen`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use townsfolk_gen::City;

use crate::{
    files,
    output::{Output, counted},
};

#[derive(clap::Subcommand)]
pub enum Args {
    /// A city of commuters in 2,000 buildings
    City {
        /// A Moving AI .map to use as the streets [default: generated streets]
        #[arg(long, value_name = "MAP")]
        streets: Option<PathBuf>,
        /// How many commuters live there
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=2_000_000))]
        #[arg(required_unless_present = "economy")]
        characters: Option<u32>,
        /// Add industry, power, shops, pollution and a zone
        #[arg(long)]
        economy: bool,
        /// How many carriers the economy keeps under way
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(25..=1_000_000))]
        #[arg(default_value_t = 5000, requires = "economy")]
        carriers: u32,
        /// The key of the layout, and the world's seed
        #[arg(long, value_name = "S", default_value_t = 0)]
        seed: u64,
        /// The folder to write
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
}

pub fn run(
    Args::City { streets, characters, economy, carriers, seed, out }: &Args,
) -> Result<Output> {
    let characters = characters.unwrap_or(0);
    let mut city = City::new(characters).seed(*seed);
    if *economy {
        city = city.economy(*carriers);
    }
    if let Some(path) = streets {
        city = city.streets(files::read_grid(path)?);
    }
    let made: Vec<_> = city.files()?.into_iter().map(|f| (f.path, f.text.into_bytes())).collect();
    files::create_all(out, &made)?;
    let mut people = counted(characters as usize, "character");
    if *economy {
        people += &format!(" and {}", counted(*carriers as usize, "carrier"));
    }
    let paths: Vec<_> = made.iter().map(|(path, _)| path).collect();
    let text = format!("Wrote a city of {people} to {}.", out.display());
    Ok(Output::new(text, json!({ "files": paths })))
}
