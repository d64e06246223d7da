//! `townsfolk schema`.

use anyhow::Result;

use crate::output::Output;

pub fn run() -> Result<Output> {
    let schema = townsfolk::schema();
    Ok(Output::new(&schema, serde_json::from_str(&schema)?))
}
