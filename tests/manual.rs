//! The examples of the manual, as the build script has written them out.

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn go_to_the_root() -> std::io::Result<()> {
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn run_world(files: &[&str]) -> Outcome {
    let mut builder = townsfolk::World::builder();
    for (number, text) in files.iter().enumerate() {
        builder = builder.file(&format!("block-{number:02}.toml"), *text);
    }
    let mut world = builder.build()?;
    assert_eq!(world.warnings(), []);
    world.skip("1d")?;
    assert!(world.work().legs > 0, "nobody walked");
    Ok(())
}

include!(concat!(env!("OUT_DIR"), "/manual.rs"));
