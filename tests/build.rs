//! Turns the examples of the manual into tests.
//!
//! Each Rust block becomes a test. The TOML blocks of a page are together one world, which must
//! load without a warning and run.

use std::{fmt::Write, path::Path};

const PAGES: [&str; 10] = [
    "README.md",
    "docs/tutorial.md",
    "docs/world-files.md",
    "docs/maps.md",
    "docs/rules.md",
    "docs/behaviours.md",
    "docs/minds.md",
    "docs/beliefs.md",
    "docs/embedding.md",
    "docs/saves.md",
];

fn blocks<'a>(text: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = text.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut tests = String::new();
    for page in PAGES {
        println!("cargo::rerun-if-changed=../{page}");
        let text = std::fs::read_to_string(Path::new("..").join(page))?.replace("\r\n", "\n");
        let name = page.to_lowercase().replace(['/', '-', '.'], "_");
        for (number, code) in blocks(&text, "rust").into_iter().enumerate() {
            let head = format!("#[test] fn {name}_{number}() -> Outcome");
            writeln!(tests, "{head} {{ go_to_the_root()?; {{ {code} }} Ok(()) }}")?;
        }
        let files = blocks(&text, "toml");
        if !files.is_empty() {
            writeln!(tests, "#[test] fn {name}_world() -> Outcome {{ run_world(&{files:?}) }}")?;
        }
    }
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("manual.rs"), tests)?)
}
