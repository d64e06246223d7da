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

#[test]
fn the_tutorial_loads_after_every_step_and_its_village_lives_on() -> Outcome {
    let page = include_str!("../docs/tutorial.md").replace("\r\n", "\n");
    let mut file = String::new();
    for step in page.split("```").filter_map(|block| block.strip_prefix("toml\n")) {
        file += step;
        assert_eq!(townsfolk::World::from_toml(&file)?.warnings(), []);
    }
    let mut world = townsfolk::World::from_toml(&file)?;
    world.skip("14d")?;
    let ada = world.character("Ada")?;
    assert!(world.bin(ada, "hunger")? < 1.into());
    assert!(!world.why(ada)?.to_string().contains("failure"));
    Ok(())
}

include!(concat!(env!("OUT_DIR"), "/manual.rs"));
