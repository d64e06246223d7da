use glam::Vec2;
use serde::{Deserialize, Serialize};
use townsfolk_store::Id;

use crate::{Area, Error, Place, Table, Value, World};

/// A change to a world from outside. There is no other way to change one.
///
/// A command takes effect at once, at the world's present [`tick`](World::tick), or is refused and
/// changes nothing. So a list of commands with their ticks replays a game, and peers who apply the
/// same ones stay in step. Each is also a method of [`World`], which describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Command {
    /// [`World::spawn`].
    Spawn(Spawn),
    /// [`World::admit`].
    Admit(Vec<u8>, String),
    /// [`World::despawn`].
    Despawn(Id),
    /// [`World::order`].
    Order(Id, Order),
    /// [`World::cancel`], or with no order [`World::cancel_all`].
    Cancel(Id, Option<OrderId>),
    /// [`World::set_routine`].
    SetRoutine(Id, Option<Value>),
    /// [`World::finish_verb`].
    FinishVerb(Id, u64, Result<(), String>),
    /// [`World::set_goal`], or with no stars [`World::drop_goal`].
    SetGoal(Id, String, Option<u8>),
    /// [`World::choose_branch`].
    ChooseBranch(Id, String, Option<usize>),
    /// [`World::attempt`].
    Attempt(Id, String),
    /// [`World::signal`].
    Signal(Id, String, Option<Id>),
    /// [`World::make_noise`].
    MakeNoise(String, Place, f32, Option<Id>),
    /// [`World::tell`].
    Tell(Id, String, Option<Id>),
    /// [`World::steer`].
    Steer(Id, Vec2),
    /// [`World::report_positions`].
    ReportPositions(Vec<(Id, Vec2)>),
    /// [`World::set_bin`], or with no thing [`World::set_global`].
    SetBin(Option<Id>, String, Value),
    /// [`World::set_link`].
    SetLink(Id, String, Option<Id>),
    /// [`World::set_handle`].
    SetHandle(Id, u64),
    /// [`World::apply_effects`].
    ApplyEffects(Option<Id>, Option<Id>, String),
    /// [`World::teleport`].
    Teleport(Id, Place),
    /// [`World::set_body`].
    SetBody(Id, Table),
    /// [`World::set_tiles`].
    SetTiles(Area, String),
    /// [`World::set_map`].
    SetMap(String, Table),
    /// [`World::remove_map`].
    RemoveMap(String),
    /// [`World::set_door`].
    SetDoor(Table),
    /// [`World::remove_door`].
    RemoveDoor(String),
    /// [`World::prepare_routes`].
    PrepareRoutes,
    /// [`World::build`].
    #[cfg(feature = "economy")]
    Build(String, Place),
    /// [`World::paint_zone`].
    #[cfg(feature = "economy")]
    PaintZone(Area, Option<String>),
    /// [`World::set_layer`].
    #[cfg(feature = "economy")]
    SetLayer(String, Area, Value),
    /// A command for scripts, conversations or quests.
    #[cfg(feature = "story")]
    Story(crate::story::StoryCommand),
    /// A command for bags, jobs, tribes or fighters.
    #[cfg(feature = "society")]
    Society(crate::society::SocietyCommand),
}

/// What a [`Command`] gives back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reply {
    /// Nothing.
    Done,
    /// The new thing.
    Spawned(Id),
    /// The new order.
    Ordered(OrderId),
    /// The number of something else that is new, such as a script or a job.
    Numbered(u64),
    /// Whether an attempt came off.
    Attempted(bool),
}

/// The number of an order. It is unique in its world, and survives a save.
pub type OrderId = u64;

/// What to spawn: a `[[spawn]]` table of a world file, made in code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Spawn(pub(crate) Table);

impl Spawn {
    /// A thing of a kind, at a place such as `square 3,1`, `bakery` or `self.home`.
    pub fn new(kind: &str, at: &str) -> Self {
        Self(Table::new().set("kind", kind).set("at", at))
    }

    /// Gives it a name.
    pub fn name(self, name: &str) -> Self {
        self.set("name", name)
    }

    /// Spawns so many, at a world's start.
    pub fn count(self, count: u32) -> Self {
        self.set("count", count)
    }

    /// Sets the starting amount of a bin.
    pub fn bin(self, bin: &str, amount: impl Into<Value>) -> Self {
        Self(self.0.set_in("bins", bin, amount))
    }

    /// Puts items in its bag.
    pub fn item(self, item: &str, count: impl Into<Value>) -> Self {
        Self(self.0.set_in("bag", item, count))
    }

    /// Points a link at a name, a place, `random KIND` or `nearest KIND`.
    pub fn link(self, link: &str, to: &str) -> Self {
        Self(self.0.set_in("links", link, to))
    }

    /// Sets the host's own number for it.
    pub fn handle(self, handle: u64) -> Self {
        self.set("handle", handle)
    }

    /// Sets any key of the table, such as `speed` or `behaviour`.
    pub fn set(self, key: &str, value: impl Into<Value>) -> Self {
        Self(self.0.set(key, value))
    }
}

/// Something for a character to do: any step of a behaviour, with a priority.
///
/// Text, a list and a [`Table`] all convert into one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Order {
    pub(crate) step: Value,
    pub(crate) priority: i16,
    pub(crate) target: Option<Id>,
    pub(crate) replaces: bool,
}

impl Order {
    /// The priority of an order that does not set one, and of steering. A routine's is 0.
    pub const DEFAULT_PRIORITY: i16 = 10;

    /// An order to run a step, such as `go to bakery`.
    pub fn new(step: impl Into<Value>) -> Self {
        Self { step: step.into(), priority: Self::DEFAULT_PRIORITY, target: None, replaces: false }
    }

    /// Sets its priority. The highest order runs, and those below it are suspended.
    pub fn priority(self, priority: i16) -> Self {
        Self { priority, ..self }
    }

    /// Sets what `target` means in it.
    pub fn target(self, target: Id) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Makes it cancel the orders of the same priority, instead of waiting behind them.
    pub fn replacing(self) -> Self {
        Self { replaces: true, ..self }
    }
}

impl<T: Into<Value>> From<T> for Order {
    fn from(step: T) -> Self {
        Self::new(step)
    }
}

impl World {
    /// Carries out a command.
    pub fn apply(&mut self, command: Command) -> Result<Reply, Error> {
        match command {
            Command::Spawn(spawn) => return self.spawn(spawn).map(Reply::Spawned),
            Command::Order(id, order) => return self.order(id, order).map(Reply::Ordered),
            Command::Admit(pack, at) => return self.admit(&pack, &at).map(Reply::Spawned),
            Command::Despawn(id) => self.despawn(id),
            Command::Cancel(id, Some(order)) => self.cancel(id, order),
            Command::Cancel(id, None) => self.cancel_all(id),
            Command::SetRoutine(id, routine) => self.set_routine(id, routine),
            Command::FinishVerb(id, ticket, result) => {
                self.finish_verb(id, ticket, result.as_ref().copied().map_err(|why| &**why))
            }
            Command::SetGoal(id, goal, Some(stars)) => self.set_goal(id, &goal, stars),
            Command::SetGoal(id, goal, None) => self.drop_goal(id, &goal),
            Command::ChooseBranch(id, step, branch) => self.choose_branch(id, &step, branch),
            Command::Attempt(id, action) => return self.attempt(id, &action).map(Reply::Attempted),
            Command::Signal(id, name, from) => self.signal(id, &name, from),
            Command::MakeNoise(name, at, cells, from) => self.make_noise(&name, at, cells, from),
            Command::Tell(id, claim, teller) => self.tell(id, &claim, teller),
            Command::Steer(id, direction) => self.steer(id, direction),
            Command::ReportPositions(reports) => self.report_positions(&reports),
            Command::SetBin(Some(id), bin, amount) => self.set_bin(id, &bin, amount),
            Command::SetBin(None, bin, amount) => self.set_global(&bin, amount),
            Command::SetLink(id, link, to) => self.set_link(id, &link, to),
            Command::SetHandle(id, handle) => self.set_handle(id, handle),
            Command::ApplyEffects(actor, target, effects) => {
                self.apply_effects(actor, target, &effects)
            }
            Command::Teleport(id, place) => self.teleport(id, place),
            Command::SetBody(id, body) => self.set_body(id, body),
            Command::SetTiles(area, tile) => self.set_tiles(area, &tile),
            Command::SetMap(name, map) => self.set_map(&name, map).map(drop),
            Command::RemoveMap(name) => self.remove_map(&name),
            Command::SetDoor(door) => self.set_door(door),
            Command::RemoveDoor(door) => self.remove_door(&door),
            #[cfg(feature = "economy")]
            Command::Build(kind, at) => return self.build(&kind, at).map(Reply::Spawned),
            #[cfg(feature = "economy")]
            Command::PaintZone(area, zone) => self.paint_zone(area, zone.as_deref()),
            #[cfg(feature = "economy")]
            Command::SetLayer(layer, area, amount) => self.set_layer(&layer, area, amount),
            #[cfg(feature = "story")]
            Command::Story(command) => return self.apply_story(command),
            #[cfg(feature = "society")]
            Command::Society(command) => return self.apply_society(command),
            Command::PrepareRoutes => {
                self.prepare_routes();
                Ok(())
            }
        }
        .map(|()| Reply::Done)
    }
}
