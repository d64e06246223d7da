use townsfolk::story::Line;

use super::*;

const SCENE: &str = "topic rain: It fills the [old well], {player}.\nhidden topic old well: =Deep. #deep\naction knock on Ada: Ow.";

fn id_of(world: &World, start: &str) -> String {
    world
        .lines(None)
        .unwrap()
        .into_iter()
        .find(|line| line.text.starts_with(start))
        .unwrap()
        .id
        .to_string()
}

fn french() -> String {
    let id = id_of(&yard(SCENE), "It fills");
    format!(
        "\u{feff}ID;context;text;Translation\r\n{id};;;\"{{player}}; elle remplit le [vieux puits].\"\r\ntopic.old_well;;;Vieux puits\r\n\
        deep;;;'=Profond.\r\nname.player;;;Étranger\r\naction.talk;;;parler\r\ntopic.rain;;;\r\n"
    )
}

#[test]
fn ids_outlast_edits_to_other_lines() {
    let edited = yard(&format!(
        "greeting: Hi.\n{}",
        SCENE.replace("=Deep.", "Dry.").replace("rain:", "rain\nWet.\n")
    ));
    assert_eq!(id_of(&edited, "It fills"), id_of(&yard(SCENE), "It fills"));
    assert_eq!(id_of(&edited, "Dry."), "deep");
}

#[test]
fn a_translation_changes_what_is_shown_and_nothing_else() {
    let [mut english, mut world] =
        [0, 1].map(|_| builder(SCENE).file("fr.lines.csv", french()).build().unwrap());
    let player = world.id("Player");
    assert_eq!(world.warnings(), []);
    assert_eq!(
        world.set_language(Some("de")).unwrap_err().to_string().split(';').next(),
        Some("unknown language `de`")
    );
    world.set_language(Some("FR")).unwrap();
    assert_eq!(
        world.interactions(player).unwrap().iter().map(|it| &*it.label).collect::<Vec<_>>(),
        ["knock", "parler"]
    );
    world.greet("Ada");
    assert_eq!(world.hear("rain"), "Étranger; elle remplit le vieux puits.");
    let topic = world.prompts()[0].links[0].1.clone();
    assert_eq!(world.search_topics(player, "puit", 1).unwrap()[0].id, topic);
    assert_eq!(world.hear(&topic), "=Profond.");
    english.greet("Ada");
    assert_eq!(
        [english.hear("rain"), english.hear("old well")],
        ["It fills the old well, Player.", "=Deep."]
    );
    assert_eq!(english.hash(), world.hash());
}

#[test]
fn an_exported_table_loads_again_and_keeps_text_as_text() {
    let world = builder(SCENE).file("fr.lines.csv", french()).build().unwrap();
    let lines = world.lines(Some("fr")).unwrap();
    let csv = Line::csv(&lines);
    assert!(csv.contains("deep,self,'=Deep.,'=Profond.\n"), "{csv}");
    assert_eq!(
        builder(SCENE).file("fr.lines.csv", csv).build().unwrap().lines(Some("fr")).unwrap(),
        lines
    );
}

#[test]
fn rows_above_the_header_are_passed_over() {
    let lines = |top: &str| {
        let table = french().replace('\u{feff}', top);
        builder(SCENE).file("fr.lines.csv", table).build().unwrap().lines(Some("fr")).unwrap()
    };
    assert_eq!(lines("sep=;\r\n"), lines(""));
    assert_eq!(lines("French, second draft;;;\r\n\r\n"), lines(""));
}

#[test]
fn a_wrong_table_is_reported_by_its_line() {
    let found = |table: &str| super::checks::found(builder(SCENE).file("fr.lines.csv", table));
    assert!(
        found("id,translation\r\nname.ada,Ada\r\ndeep,[puit]\r\n")[0]
            .starts_with("fr.lines.csv:3: unknown topic `puit`")
    );
    assert!(
        found("id,translation\ngone,Parti\n")[0]
            .starts_with("fr.lines.csv:2: no line has the id `gone`")
    );
    assert!(
        found("id,translation\ndeep,Oui, profond\n")[0]
            .starts_with("fr.lines.csv:2: this row has too many cells")
    );
    assert!(found("a,b\n")[0].starts_with("fr.lines.csv:1: this needs the columns"));
}
