//! The plugin in an app with no window.

use std::time::Duration;

use bevy_app::{App, FixedUpdate};
use bevy_ecs::prelude::*;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use townsfolk::{Command, Id, Order, Spawn, What, World};
use townsfolk_bevy::*;

const YARD: &str = r#"
    maps = { yard.size = "12x4", shed.size = "6x6" }
    doors = [{ between = ["yard 11,0", "shed 0,5"] }]
    kinds.villager.speed = 4
    spawn = [{ name = "Ada", kind = "villager", at = "yard 0,0" }]
"#;

#[derive(Resource, Default)]
struct Heard(Vec<FolkEvent>, Vec<FolkReply>);

fn listen(
    mut heard: ResMut<Heard>,
    mut events: MessageReader<FolkEvent>,
    mut replies: MessageReader<FolkReply>,
) {
    heard.0.extend(events.read().cloned());
    heard.1.extend(replies.read().cloned());
}

/// An app that has run one frame, of which there are 50 in a second.
fn app(world: World, plane: Plane) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, TownsfolkPlugin)).init_resource::<Heard>();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
    app.insert_resource(Folk::new(world, plane))
        .add_systems(FixedUpdate, listen.after(FolkSystems));
    run(&mut app, 2);
    app
}

fn run(app: &mut App, frames: usize) {
    (0..frames).for_each(|_| app.update());
}

fn folk(app: &mut App) -> Mut<'_, Folk> {
    app.world_mut().resource_mut()
}

fn yard(plane: Plane) -> (App, Id, Entity) {
    let mut app = app(World::from_toml(YARD).unwrap(), plane);
    let ada = folk(&mut app).character("Ada").unwrap();
    let entity = folk(&mut app).entity(ada).unwrap();
    (app, ada, entity)
}

fn translation(app: &App, entity: Entity) -> [f32; 3] {
    app.world().get::<Transform>(entity).unwrap().translation.to_array()
}

#[test]
fn the_world_keeps_its_own_rate_and_is_the_one_that_plain_steps_give() {
    let load = || World::load("../../worlds/town").unwrap();
    let (mut app, mut plain) = (app(load(), Plane::Upright(16.0)), load());
    run(&mut app, 500);
    plain.run(300, drop);
    assert_eq!((folk(&mut app).tick(), folk(&mut app).hash()), (300, plain.hash()));
    assert_eq!(
        app.world_mut().query::<&Character>().iter(app.world()).len(),
        plain.characters().len()
    );
}

#[test]
fn a_command_moves_the_transform_and_its_events_name_the_entity() {
    let (mut app, ada, entity) = yard(Plane::Upright(16.0));
    app.world_mut().get_mut::<Transform>(entity).unwrap().translation.z = 7.0;
    app.world_mut().write_message(FolkCommand(Command::Order {
        id: ada,
        order: Order::new("go to yard 4,2"),
    }));
    app.world_mut()
        .write_message(FolkCommand(Command::Order { id: ada, order: Order::new("fly") }));
    run(&mut app, 10);
    assert_eq!(app.world().get::<Pose>(entity).unwrap().animation, "walk");
    run(&mut app, 100);
    assert_eq!(translation(&app, entity), [72.0, -40.0, 7.0]);
    let Heard(events, replies) = app.world().resource();
    assert!(events.iter().any(|it| it.event.what == What::Arrived && it.entity == Some(entity)));
    assert_eq!(replies.iter().map(|it| it.result.is_ok()).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn entities_come_and_go_with_their_characters_also_by_a_restore() {
    let (mut app, ada, entity) = yard(Plane::Ground(1.0));
    let save = folk(&mut app).save();
    let bram = folk(&mut app).spawn(Spawn::new("villager", "shed 2,3")).unwrap();
    folk(&mut app).despawn(ada).unwrap();
    run(&mut app, 1);
    let second = folk(&mut app).entity(bram).unwrap();
    assert_eq!(translation(&app, second), [2.5, 0.0, 3.5]);
    assert!(app.world().get_entity(entity).is_err());
    folk(&mut app).restore(&save).unwrap();
    run(&mut app, 1);
    let characters: Vec<_> =
        app.world_mut().query::<&Character>().iter(app.world()).copied().collect();
    assert_eq!(characters, [Character(ada)]);
}

#[test]
fn the_game_moves_a_body_through_a_door_and_hands_it_back() {
    fn physics(time: Res<Time>, mut bodies: Query<(&mut Transform, &MovedByGame)>) {
        for (mut transform, moved) in &mut bodies {
            let step = moved
                .heading()
                .map(|it| it.direction * it.speed * time.delta_secs())
                .unwrap_or_default();
            transform.translation.x += step.x;
            transform.translation.z += step.y;
        }
    }
    let (mut app, ada, entity) = yard(Plane::Ground(1.0));
    app.add_systems(FixedUpdate, physics.after(FolkSystems));
    app.world_mut().entity_mut(entity).insert(MovedByGame::default());
    folk(&mut app).order(ada, "go to shed 5,5").unwrap();
    run(&mut app, 300);
    let [x, _, z] = translation(&app, entity);
    let shed = folk(&mut app).map("shed").unwrap();
    assert_eq!(app.world().get::<Pose>(entity).unwrap().map, shed);
    assert!((4.4..5.5).contains(&x) && (z - 5.5).abs() < 0.1, "{x} {z}");

    let start = folk(&mut app).place("yard 2,2").unwrap();
    folk(&mut app).teleport(ada, start).unwrap();
    run(&mut app, 3);
    assert_eq!(translation(&app, entity), [2.5, 0.0, 2.5]);

    app.world_mut().entity_mut(entity).remove::<MovedByGame>();
    folk(&mut app).order(ada, "go to yard 0,0").unwrap();
    run(&mut app, 100);
    assert_eq!(translation(&app, entity), [0.5, 0.0, 0.5]);
}
