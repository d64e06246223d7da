use townsfolk::Spawn;

use super::*;

fn animations(world: &mut World, who: Id, duration: &str) -> Vec<String> {
    let events: Vec<_> =
        (0..world.ticks_in(duration).unwrap()).flat_map(|_| world.step()).collect();
    let name = |event: Event| match event.what {
        What::Animation { name, .. } if event.who == Some(who) => Some(name.to_string()),
        _ => None,
    };
    events.into_iter().filter_map(name).collect()
}

#[test]
fn steps_run_in_natural_order_and_loop_and_other_keys_reach_the_host() {
    let mut pairs = vec![
        ("k1wait", "doze,1"),
        ("j10move", "hop,3,3"),
        ("sound", " Chirp,1.ogg"),
        ("J2Wait", "sit,0.5"),
        ("j1move", "run,7.5,3"),
        ("j3say", "Well, well"),
    ];
    for _ in 0..3 {
        pairs.rotate_left(1);
        let mut world = yard("");
        let bird = world.spawn(Spawn::new("person", "yard 3,3").properties(pairs.clone())).unwrap();
        assert_eq!(
            animations(&mut world, bird, "7s")[..6],
            ["run", "sit", "hop", "doze", "run", "sit"]
        );
        assert!(world.properties(bird).unwrap().contains(&("sound".into(), " Chirp,1.ogg".into())));
    }
}

#[test]
fn a_waypoint_can_be_named_before_it_is_loaded() {
    let mut world = yard("");
    world
        .spawn(
            Spawn::new("person", "yard 3,3")
                .name("Hare")
                .properties([("a1move", "run,far stone"), ("a2wait", "99")]),
        )
        .unwrap();
    world.play("5s");
    let mut restored = yard("");
    assert_eq!(restored.restore(&world.save()).unwrap(), [""; 0]);
    for world in [&mut world, &mut restored] {
        assert_eq!(world.at("Hare"), "yard 3,3");
        world.spawn(Spawn::new("person", "yard 13,3").name("Far Stone")).unwrap();
        world.play("5s");
        assert!(world.body(world.id("Hare")).unwrap().position.x > 12.0);
    }
}

#[test]
fn tiled_and_ldtk_objects_become_creatures() {
    let pairs = [
        ("j2wait", "idle,1"),
        ("j1move", "run,6,2"),
        ("j3move", "hop,1,1"),
        ("interactive", "fruit"),
        ("item", "cherry"),
        ("reward", "golden leaf"),
        ("name", "Fox"),
    ];
    let list = |each: fn(&(&str, &str)) -> String, between| {
        pairs.iter().map(each).collect::<Vec<_>>().join(between)
    };
    let tiled = format!(
        r#"<map version="1.10" orientation="orthogonal" width="8" height="4" tilewidth="16" tileheight="16">
        <objectgroup id="1" name="things"><object id="1" x="24" y="24"><properties>{}</properties><point/></object></objectgroup></map>"#,
        list(|(key, value)| format!(r#"<property name="{key}" value="{value}"/>"#), "")
    );
    let ldtk = format!(
        r#"{{"jsonVersion":"1.5.3","defaultGridSize":16,"worldLayout":"Free","defs":{{"layers":[],"entities":[],"tilesets":[]}},
        "levels":[{{"identifier":"field","iid":"l","worldX":0,"worldY":0,"pxWid":128,"pxHei":64,"fieldInstances":[],"layerInstances":[
        {{"__identifier":"Things","__type":"Entities","__gridSize":16,"__cWid":8,"__cHei":4,"layerDefUid":1,"entityInstances":[
        {{"__identifier":"Animal","iid":"e","px":[16,16],"__pivot":[0,0],"width":16,"height":16,"fieldInstances":[{}]}}]}}]}}]}}"#,
        list(
            |(key, value)| format!(
                r#"{{"__identifier":"{key}","__type":"String","__value":"{value}"}}"#
            ),
            ","
        )
    );
    for (file, content) in [("field.tmx", tiled), ("field.ldtk", ldtk)] {
        let toml = format!(
            "maps.field.file = '{file}'\nkinds.hero = {{ speed = 1, bag.cherry = 1 }}\nspawn = {{ kind = 'hero', name = 'Player', at = 'field 0,0' }}"
        );
        let mut world =
            World::builder().file("world.toml", toml).file(file, content).build().unwrap();
        let (player, fox) = (world.id("Player"), world.id("Fox"));
        assert_eq!(animations(&mut world, fox, "7s")[..4], ["run", "idle", "hop", "run"], "{file}");
        world.give_gift(player, fox, "cherry").unwrap();
        assert!(world.is("Player.bag[golden_leaf] == 1") && world.warnings().is_empty());
    }
}
