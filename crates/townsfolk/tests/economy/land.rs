use townsfolk::{Amount, Command, Error, IVec2, World};

use crate::{Look, yard};

fn cell(world: &World, layer: &str, x: i32, y: i32) -> f64 {
    world.layer(layer).unwrap().get(IVec2::new(x, y)).unwrap().to_f64()
}

#[test]
fn a_unit_takes_the_nearest_cells_within_its_radius() {
    let mut world = yard(
        "layers.ore = { map = 'yard', start = 2 }
         layers.dust.map = 'yard'
         kinds.mine.bins.iron = 0
         kinds.mine.rules.dig = { every = '1s', radius = 1, then = 'self.ore -= 3; self.iron += 1; self.dust += 1' }
         spawn = { name = 'M', kind = 'mine', at = 'yard 5,5' }",
    );
    world.pass("1s");
    assert_eq!(
        [cell(&world, "ore", 5, 5), cell(&world, "dust", 6, 5), cell(&world, "dust", 6, 6)],
        [0.0, 0.2, 0.0]
    );
    world.pass("9s");
    assert_eq!((world.value("M.iron"), world.total("ore").unwrap()), (3.0, 791.into()));
    assert!(world.reasons("M").contains("needs more self.ore"));
}

#[test]
fn diffusion_is_even_and_wind_carries_downwind() {
    let mut world = yard(
        "layers.a = { map = 'yard', fill = { 'yard 20,5' = 8 }, every = '1s', diffuse = 0.5 }
         layers.b = { map = 'yard', fill = { 'yard 20,5' = 8 }, every = '1s', wind = [-0.5, '1 / 4'] }",
    );
    world.pass("1s");
    assert_eq!(
        [(20, 5), (19, 5), (21, 5), (20, 4), (20, 6)].map(|(x, y)| cell(&world, "a", x, y)),
        [4.0, 1.0, 1.0, 1.0, 1.0]
    );
    assert_eq!(
        [(20, 5), (19, 5), (20, 6), (19, 6)].map(|(x, y)| cell(&world, "b", x, y)),
        [3.0, 3.0, 1.0, 1.0]
    );
}

#[test]
fn large_layers_conserve_their_total_at_any_thread_count() {
    let toml = "maps.land.size = '601x499'
        resources = ['smog', 'soot']
        [layers.smog]
        map = 'land'
        max = 7
        fill = { 'land 0,0 to 400,250' = 6.999999, 'land 590,490 to 600,498' = 7 }
        every = '1 tick'
        diffuse = 1
        wind = [0.7, -0.3]
        [layers.soot]
        map = 'land'
        every = '7 ticks'
        diffuse = 0.3
        rules.fall = { every = '1 tick', when = 'self.smog > 1 and chance(0.5)', then = 'self.soot += self.smog / 7' }";
    let hashes = [1, 2, 8].map(|threads| {
        let mut world = World::from_toml(toml).unwrap();
        let before = world.total("smog").unwrap();
        world.set_threads(threads);
        world.run(9, |_| {});
        world.assert_balanced();
        assert_eq!(world.total("smog").unwrap(), before);
        assert!(world.total("soot").unwrap() > 1000.into());
        assert!(
            world
                .layer("smog")
                .unwrap()
                .amounts()
                .all(|cell| (Amount::ZERO..=7.into()).contains(&cell))
        );
        world.hash()
    });
    assert_eq!(hashes, [hashes[0]; 3]);
}

#[test]
fn a_rule_on_all_cells_agrees_with_the_same_rule_on_each_unit() {
    let rule = "every = '1s', when = 'self.a != 2 or global.g > 5', \
        then = 'self.a -= 1; self.b = max(self.a * self.a, 3) / (self.a - 4) + abs(floor(global.g)) % 3; self.b += 9'";
    let fill: Vec<_> = (0..8).map(|x| format!("'m {x},0' = {x}")).collect();
    let land = format!(
        "maps.m.size = '8x1'\nglobals.g = 4.5\nlayers.b = {{ map = 'm', max = 26 }}\n[layers.a]\nmap = 'm'\nfill = {{ {} }}\n",
        fill.join(",")
    );
    let posts: String =
        (0..8).map(|x| format!("[[spawn]]\nkind = 'post'\nat = 'm {x},0'\n")).collect();
    let [swept, stepped] = [
        format!("rules.r = {{ {rule} }}"),
        format!("[kinds.post]\nrules.r = {{ {rule} }}\n{posts}"),
    ]
    .map(|rest| {
        let mut world = World::from_toml(&format!("{land}{rest}")).unwrap();
        world.pass("1s");
        world.layers().iter().flat_map(|layer| layer.amounts()).collect::<Vec<_>>()
    });
    assert_eq!(swept, stepped);
    assert_eq!(swept[8..], [0, 0, 2, 2, 4, 5, 6, 7].map(Amount::from));
}

#[test]
fn a_rule_on_random_cells_can_reach_globals() {
    let mut world = yard(
        "globals.seeds = 25
         layers.weed = { map = 'yard', rules.sow = { every = '1s', cells = 10, then = 'self.weed += 1; global.seeds -= 1' } }",
    );
    world.pass("2s");
    assert_eq!(world.total("weed").unwrap(), 20.into());
    assert!(
        world.layer("weed").unwrap().amounts().filter(|&cell| cell > Amount::ZERO).count() > 15
    );
}

#[test]
fn a_character_wakes_when_a_layer_changes() {
    let mut world = yard(
        "layers.flood.map = 'yard'\nkinds.p = { speed = 1, bins.wet = 0 }\nspawn = { name = 'P', kind = 'p', at = 'yard 1,1' }",
    );
    world.order(world.id("P"), ["wait until self.flood > 1", "apply self.wet = 1"]).unwrap();
    world.pass("2s");
    assert_eq!(world.value("P.wet"), 0.0);
    world
        .apply(Command::SetLayer {
            name: "flood".into(),
            area: world.area("yard 0,0 to 3,3").unwrap(),
            amount: 2.into(),
        })
        .unwrap();
    world.step();
    assert_eq!(world.value("P.wet"), 1.0);
}

#[test]
fn the_player_builds_or_is_told_why_not() {
    let mut world = yard(
        "globals.gold = 150
         layers.bog = { map = 'yard', fill = { 'yard 30,0 to 39,9' = 1 } }
         kinds.tower = { footprint = '2x3', solid = true, build_cost = 'global.gold -= 60', build_when = 'self.bog == 0' }",
    );
    world.set_tiles(world.area("yard 11,1").unwrap(), "wall").unwrap();
    let mut build = |at: &str| match world
        .apply(Command::Build { kind: "tower".into(), at: world.place(at).unwrap() })
    {
        Err(Error::Failed(failure)) => failure.to_string(),
        other => other.map(|_| "built".into()).unwrap(),
    };
    assert_eq!(
        ["yard 1,1", "yard 2,3", "yard 10,0", "yard 5,8", "yard 33,1", "yard 3,1", "yard 6,1"]
            .map(&mut build),
        [
            "built",
            "no room at yard 2,3: tower #2 is in the way",
            "no room at yard 10,0: a wall is in the way",
            "no room at yard 5,8: it would reach off the map",
            "needs self.bog == 0",
            "built",
            "a bin's range forbids global.gold -= 60",
        ]
    );
    assert_eq!(world.area_of(world.units()[0]).unwrap(), world.area("yard 1,1 to 2,3").unwrap());
    assert_eq!(world.value("global.gold"), 30.0);
}

#[test]
fn a_zone_builds_upgrades_downgrades_and_abandons() {
    let mut world = yard(
        "layers.value = { map = 'yard', start = 1 }
         kinds = { hut.footprint = '2x2', villa.footprint = '2x2' }
         [zones.homes.rules]
         build = { every = '1s', when = 'self.value > 0', create = 'hut' }
         upgrade = { every = '1s', with = 'hut where target.value > 5', become = 'villa' }
         downgrade = { every = '1s', with = 'villa where target.value < 5', become = 'hut' }
         abandon = { every = '1s', with = 'hut where target.value == 0', destroy = 'target' }",
    );
    let strip = world.area("yard 4,4 to 6,5").unwrap();
    world.apply(Command::PaintZone { area: strip, zone: Some("homes".into()) }).unwrap();
    world.paint_zone(world.area("yard 20,0 to 21,1").unwrap(), Some("homes")).unwrap();
    let mut counts = Vec::new();
    for value in [1, 9, 1, 0] {
        world.set_layer("value", strip, value).unwrap();
        world.pass("20s");
        counts.push([world.count("hut"), world.count("villa")]);
    }
    assert_eq!(counts, [[2, 0], [1, 1], [2, 0], [1, 0]]);
    let lot = world.place("yard 4,4").unwrap();
    assert_eq!(world.zone_rules(lot).unwrap()[0].to_string(), "build: idle, needs self.value > 0");
    world.paint_zone(strip, None).unwrap();
    world.pass("2s");
    assert_eq!(world.zone(lot), None);
}
