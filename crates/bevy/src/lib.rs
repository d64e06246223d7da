//! A Bevy plugin that runs a townsfolk world.
//!
//! Add [`TownsfolkPlugin`] and insert a [`Folk`]. Each character then has an entity with a
//! [`Character`], a [`Pose`] and a `Transform`. Read [`FolkEvent`]s, and write [`FolkCommand`]s or
//! call the world's own methods.
//!
//! ```
//! # use bevy_app::App;
//! use townsfolk_bevy::{Folk, Plane, TownsfolkPlugin, townsfolk::World};
//!
//! let world = World::from_toml(r#"
//!     maps.yard.size = "12x4"
//!     kinds.hen = { speed = 1, behaviour = "wander 3" }
//!     spawn = [{ kind = "hen", at = "yard 2,2" }]
//! "#)?;
//! App::new()
//!     .add_plugins((bevy_time::TimePlugin, TownsfolkPlugin)) // DefaultPlugins has TimePlugin
//!     .insert_resource(Folk::new(world, Plane::Upright(16.0)))
//!     .run();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::collections::HashMap;

use bevy_app::{App, FixedUpdate, Plugin};
use bevy_ecs::prelude::*;
use bevy_time::Time;
use bevy_transform::components::Transform;
pub use townsfolk;
use townsfolk::{Body, Command, Event, Heading, Id, MapId, Reply, Table, Vec2, World};

/// Steps the [`Folk`] in `FixedUpdate`, if there is one. The world keeps its own rate of ticks,
/// whatever that of `Time<Fixed>` is.
#[derive(Clone, Copy, Debug, Default)]
pub struct TownsfolkPlugin;

/// The plugin's systems, to order others by.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FolkSystems;

/// The running world, which it dereferences to.
#[derive(Resource, Debug)]
pub struct Folk {
    world: World,
    plane: Plane,
    entities: HashMap<Id, Entity>,
    /// What the step gave, until the new characters have entities.
    events: Vec<Event>,
}

/// How cells become a `Transform`'s translation. The third axis is left to the game.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Plane {
    /// For 2D: so many units a cell, with down the map as -y.
    Upright(f32),
    /// For 3D: so many units a cell, with down the map as +z.
    Ground(f32),
}

/// The character that an entity stands for. Despawn it through the world, which takes the entity too.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Character(pub Id);

/// What else is needed to draw a character. It is marked as changed only when it is.
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// The map that it is on. All maps start at the origin, so show one at a time.
    pub map: MapId,
    /// In cells a second.
    pub velocity: Vec2,
    /// The way that it looks on the map, of length 1.
    pub facing: Vec2,
    /// The animation that plays.
    pub animation: String,
}

/// Put it on a character's entity to move that yourself. Its `Transform` is then reported to the
/// world, and is written only when a door or a command moves the character.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct MovedByGame {
    heading: Option<Heading>,
    /// The position that was last reported.
    reported: Option<Vec2>,
}

/// Something that happened in the world.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct FolkEvent {
    /// What, when and to whom.
    pub event: Event,
    /// The entity of that character, if it still has one.
    pub entity: Option<Entity>,
}

/// A command, which is carried out before the next step.
#[derive(Message, Clone, Debug)]
pub struct FolkCommand(pub Command);

/// How a [`FolkCommand`] went.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct FolkReply {
    /// The command.
    pub command: Command,
    /// What it gave, or why it was refused.
    pub result: Result<Reply, townsfolk::Error>,
}

impl Plugin for TownsfolkPlugin {
    fn build(&self, app: &mut App) {
        let systems = (report, step, mirror, announce).chain().run_if(resource_exists::<Folk>);
        app.add_message::<FolkEvent>().add_message::<FolkCommand>().add_message::<FolkReply>();
        app.add_systems(FixedUpdate, systems.in_set(FolkSystems));
    }
}

impl Folk {
    /// A world, and how it lies in the game's space.
    pub fn new(world: World, plane: Plane) -> Self {
        Self { world, plane, entities: HashMap::new(), events: Vec::new() }
    }

    /// A character's entity, from the first step that it lives in.
    pub fn entity(&self, id: Id) -> Option<Entity> {
        self.entities.get(&id).copied()
    }

    /// How it lies in the game's space.
    pub fn plane(&self) -> Plane {
        self.plane
    }
}

impl std::ops::Deref for Folk {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl std::ops::DerefMut for Folk {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

impl Plane {
    /// A transform, moved to a position on a map.
    pub fn place(self, mut transform: Transform, position: Vec2) -> Transform {
        let to = &mut transform.translation;
        match self {
            Self::Upright(cell) => (to.x, to.y) = (position.x * cell, -position.y * cell),
            Self::Ground(cell) => (to.x, to.z) = (position.x * cell, position.y * cell),
        }
        transform
    }

    /// The position on a map of a transform.
    pub fn position(self, transform: &Transform) -> Vec2 {
        let at = transform.translation;
        match self {
            Self::Upright(cell) => Vec2::new(at.x, -at.y) / cell,
            Self::Ground(cell) => Vec2::new(at.x, at.z) / cell,
        }
    }
}

impl MovedByGame {
    /// Where to move it, from the step after it was put on.
    pub fn heading(&self) -> Option<&Heading> {
        self.heading.as_ref()
    }
}

impl Pose {
    fn of(body: &Body<'_>) -> Self {
        Self {
            map: body.map,
            velocity: body.velocity,
            facing: body.facing,
            animation: body.animation.into(),
        }
    }

    fn is_that_of(&self, body: &Body<'_>) -> bool {
        (self.map, self.velocity, self.facing, &*self.animation)
            == (body.map, body.velocity, body.facing, body.animation)
    }
}

/// Tells the world which bodies the game moves, and where they are.
fn report(
    mut folk: ResMut<Folk>,
    mut moved: Query<(&Character, &Transform, &mut MovedByGame)>,
    mut released: RemovedComponents<MovedByGame>,
    characters: Query<&Character, Without<MovedByGame>>,
) {
    // Each of these is refused only for a character that is gone, or a position that is not finite.
    for &Character(id) in characters.iter_many(released.read()) {
        _ = folk.set_body(id, Table::new().set("moved_by", "library"));
    }
    for (&Character(id), transform, mut moved) in &mut moved {
        let position = folk.plane.position(transform);
        let is_where_it_was = |heading: &Heading| {
            folk.body(id).is_ok_and(|body| {
                body.map == heading.map && body.position.distance(heading.position) < 0.5
            })
        };
        // One that a command has moved since the last step stays where that put it.
        let is_ours = moved.heading.as_ref().is_none_or(is_where_it_was);
        if moved.heading.is_none() {
            _ = folk.set_body(id, Table::new().set("moved_by", "host"));
        }
        moved.reported =
            (is_ours && folk.report_positions(&[(id, position)]).is_ok()).then_some(position);
    }
}

fn step(
    mut folk: ResMut<Folk>,
    time: Res<Time>,
    mut commands: MessageReader<FolkCommand>,
    mut replies: MessageWriter<FolkReply>,
) {
    for FolkCommand(command) in commands.read() {
        replies.write(FolkReply { command: command.clone(), result: folk.apply(command.clone()) });
    }
    let events = folk.advance(time.delta_secs_f64());
    folk.events.extend_from_slice(&events);
}

/// Makes the entities match the characters. It reads the world and not its events, so that it also
/// follows a restore, and a game that filters them.
fn mirror(
    folk: ResMut<Folk>,
    mut commands: Commands,
    mut mirrors: Query<(Entity, &Character, &mut Transform, &mut Pose, Option<&mut MovedByGame>)>,
) {
    let Folk { world, plane, entities, .. } = folk.into_inner();
    let mut kept = 0;
    world.for_each_body(None, |body| {
        match entities.get(&body.id).and_then(|&entity| mirrors.get_mut(entity).ok()) {
            Some((_, _, mut transform, mut pose, moved)) => {
                kept += 1;
                if moved.is_none() {
                    transform.set_if_neq(plane.place(*transform, body.position));
                }
                if !pose.is_that_of(&body) {
                    *pose = Pose::of(&body);
                }
            }
            None => {
                let transform = plane.place(Transform::IDENTITY, body.position);
                entities.insert(
                    body.id,
                    commands.spawn((Character(body.id), Pose::of(&body), transform)).id(),
                );
            }
        }
    });
    if mirrors.iter().len() > kept || entities.len() > world.characters().len() {
        entities.retain(|&id, _| world.body(id).is_ok());
        let strays = mirrors
            .iter()
            .filter(|(entity, character, ..)| entities.get(&character.0) != Some(entity));
        strays.for_each(|(entity, ..)| commands.entity(entity).despawn());
    }
    let mut headings = Vec::new();
    world.headings(&mut headings);
    for heading in headings {
        let Some((_, _, mut transform, _, Some(mut moved))) =
            entities.get(&heading.id).and_then(|&it| mirrors.get_mut(it).ok())
        else {
            continue;
        };
        // The world keeps positions in 256ths of a cell.
        if moved.reported.is_none_or(|reported| reported.distance(heading.position) > 0.01) {
            *transform = plane.place(*transform, heading.position);
        }
        moved.heading = Some(heading);
    }
}

fn announce(folk: ResMut<Folk>, mut messages: MessageWriter<FolkEvent>) {
    let Folk { events, entities, .. } = folk.into_inner();
    let entity = |event: &Event| entities.get(&event.who?).copied();
    messages.write_batch(events.drain(..).map(|event| FolkEvent { entity: entity(&event), event }));
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
