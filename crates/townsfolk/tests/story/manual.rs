//! The examples of scenes in the manual load.

use super::*;

const STAGE: &str = r#"
items = ["key", "lantern", "ring"]
maps.tower.size = "24x16"
doors = { name = "trapdoor", between = ["tower 1,1", "tower 9,9"] }
hotspots = { attic = "tower 1,2", cellar = "tower 1,3", window = "tower 1,4", barrel = "tower 1,5" }
kinds.keeper = { speed = 1, bins.gold = 0 }
"#;

#[test]
fn the_scenes_of_each_page_are_one_story() {
    for page in ["scripts", "conversation", "quests", "translation"] {
        let text =
            std::fs::read_to_string(format!("{}/../../docs/{page}.md", env!("CARGO_MANIFEST_DIR")))
                .unwrap();
        let mut builder = World::builder()
            .file("world.toml", STAGE)
            .file("more.scene", "topic ghost for Osric: Boo.");
        for name in ["Ada", "Bram", "Cleo", "Pip", "Osric", "Fox", "Player"] {
            builder = builder.spawn(townsfolk::Spawn::new("keeper", "tower").name(name));
        }
        let blocks =
            text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
        let blocks: Vec<_> =
            blocks.filter(|(language, _)| ["scene", "toml"].contains(&language.trim())).collect();
        assert!(!blocks.is_empty());
        for (number, (language, block)) in blocks.into_iter().enumerate() {
            builder = builder.file(&format!("{page}-{number}.{}", language.trim()), block);
        }
        assert_eq!(super::checks::found(builder), [""; 0]);
    }
}
