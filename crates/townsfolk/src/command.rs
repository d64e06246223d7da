use glam::Vec2;
use serde::{Deserialize, Serialize};
use townsfolk_store::{Id, OrderId, Ticket};

use crate::{Area, Error, Place, Table, Value, World};

/// A change to a world from outside. There is no other way to change one.
///
/// A command takes effect at once, at the world's present [`tick`](World::tick), or is refused and
/// changes nothing. So a list of commands with their ticks replays a game, and peers who apply the
/// same ones stay in step. Each is also a method of [`World`], which describes it.
///
/// In JSON a command has the name of its method, and its fields those of the method's arguments. An
/// `Option` may be left out. A [`Value`] or a [`Table`] is a text of inline TOML, and a map is its
/// index plus 1, as in C.
///
/// ```
/// let json = r#"{"set_global": {"bin": "gold", "amount": "5"}}"#;
/// let mut world = townsfolk::World::from_toml("maps.yard.size = '4x4'\nglobals.gold = 0")?;
/// world.apply(serde_json::from_str(json)?)?;
/// assert_eq!(world.global("gold")?, 5.into());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Command {
    /// [`World::spawn`].
    Spawn(Spawn),
    /// [`World::admit`].
    Admit {
        /// What [`World::pack`] gave.
        packed: Vec<u8>,
        /// Where it arrives.
        at: String,
    },
    /// [`World::despawn`].
    Despawn {
        /// The thing.
        id: Id,
    },
    /// [`World::order`].
    Order {
        /// The character.
        id: Id,
        /// What it is to do.
        order: Order,
    },
    /// [`World::cancel`].
    Cancel {
        /// The character.
        id: Id,
        /// The order.
        order: OrderId,
    },
    /// [`World::cancel_all`].
    CancelAll {
        /// The character.
        id: Id,
    },
    /// [`World::set_routine`].
    SetRoutine {
        /// The character.
        id: Id,
        /// A step of a behaviour, or none.
        routine: Option<Value>,
    },
    /// [`World::finish_verb`].
    FinishVerb {
        /// The character.
        id: Id,
        /// What it waits on.
        ticket: Ticket,
        /// Why the verb failed, if it did.
        failure: Option<String>,
    },
    /// [`World::set_goal`].
    SetGoal {
        /// The character.
        id: Id,
        /// A name or a condition.
        goal: String,
        /// From 1 to 5.
        stars: u8,
    },
    /// [`World::drop_goal`].
    DropGoal {
        /// The character.
        id: Id,
        /// A name or a condition.
        goal: String,
    },
    /// [`World::choose_branch`].
    ChooseBranch {
        /// The character.
        id: Id,
        /// The step that splits.
        step: String,
        /// Counted from 0, or none for its own choice.
        branch: Option<usize>,
    },
    /// [`World::attempt`].
    Attempt {
        /// The character.
        id: Id,
        /// An action of its state machine.
        action: String,
    },
    /// [`World::signal`].
    Signal {
        /// The character.
        id: Id,
        /// The event.
        name: String,
        /// Who sent it.
        from: Option<Id>,
    },
    /// [`World::make_noise`].
    MakeNoise {
        /// The noise.
        name: String,
        /// Where it is made.
        at: Place,
        /// How far it is heard.
        cells: f32,
        /// Who made it.
        from: Option<Id>,
    },
    /// [`World::tell`].
    Tell {
        /// Who is told.
        listener: Id,
        /// What it is told.
        claim: String,
        /// Who tells it.
        teller: Option<Id>,
    },
    /// [`World::steer`].
    Steer {
        /// The character.
        id: Id,
        /// The way to go.
        direction: Vec2,
    },
    /// [`World::report_positions`].
    ReportPositions {
        /// Each character, and where it is.
        reports: Vec<(Id, Vec2)>,
    },
    /// [`World::set_bin`].
    SetBin {
        /// The thing.
        id: Id,
        /// One of its bins.
        bin: String,
        /// A number or a truth.
        amount: Value,
    },
    /// [`World::set_global`].
    SetGlobal {
        /// One of the world's own bins.
        bin: String,
        /// A number or a truth.
        amount: Value,
    },
    /// [`World::set_link`].
    SetLink {
        /// The thing.
        id: Id,
        /// One of its links.
        link: String,
        /// Where that leads.
        to: Option<Id>,
    },
    /// [`World::set_handle`].
    SetHandle {
        /// The thing.
        id: Id,
        /// The host's own number for it.
        handle: u64,
    },
    /// [`World::apply_effects`].
    ApplyEffects {
        /// Their `self`.
        actor: Option<Id>,
        /// Their `target`.
        target: Option<Id>,
        /// In the rule language.
        effects: String,
    },
    /// [`World::teleport`].
    Teleport {
        /// The thing.
        id: Id,
        /// Where it goes.
        to: Place,
    },
    /// [`World::set_body`].
    SetBody {
        /// The character.
        id: Id,
        /// The keys that change.
        body: Table,
    },
    /// [`World::set_tiles`].
    SetTiles {
        /// The cells.
        area: Area,
        /// What they become.
        tile: String,
    },
    /// [`World::set_map`].
    SetMap {
        /// The map's name.
        name: String,
        /// Its keys.
        map: Table,
    },
    /// [`World::remove_map`].
    RemoveMap {
        /// The map's name.
        name: String,
    },
    /// [`World::set_door`].
    SetDoor {
        /// Its keys.
        door: Table,
    },
    /// [`World::remove_door`].
    RemoveDoor {
        /// Its name, or a place.
        door: String,
    },
    /// [`World::prepare_routes`].
    PrepareRoutes,
    /// [`World::build`].
    #[cfg(feature = "economy")]
    Build {
        /// The unit's kind.
        kind: String,
        /// Its top left cell.
        at: Place,
    },
    /// [`World::paint_zone`].
    #[cfg(feature = "economy")]
    PaintZone {
        /// The cells.
        area: Area,
        /// Their zone, or none.
        zone: Option<String>,
    },
    /// [`World::set_layer`].
    #[cfg(feature = "economy")]
    SetLayer {
        /// The layer's name.
        name: String,
        /// The cells.
        area: Area,
        /// What each becomes.
        amount: Value,
    },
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
    /// The new script.
    #[cfg(feature = "story")]
    Started(crate::story::ScriptId),
    /// The new job.
    #[cfg(feature = "society")]
    Posted(crate::society::JobId),
    /// The new skirmish.
    #[cfg(feature = "society")]
    Engaged(crate::society::SkirmishId),
    /// Whether an attempt came off.
    Attempted(bool),
}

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
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Order {
    pub(crate) step: Value,
    #[serde(default = "default_priority")]
    pub(crate) priority: i16,
    pub(crate) target: Option<Id>,
    #[serde(default)]
    pub(crate) replaces: bool,
}

fn default_priority() -> i16 {
    Order::DEFAULT_PRIORITY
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
            Command::Order { id, order } => return self.order(id, order).map(Reply::Ordered),
            Command::Admit { packed, at } => return self.admit(&packed, &at).map(Reply::Spawned),
            Command::Despawn { id } => self.despawn(id),
            Command::Cancel { id, order } => self.cancel(id, order),
            Command::CancelAll { id } => self.cancel_all(id),
            Command::SetRoutine { id, routine } => self.set_routine(id, routine),
            Command::FinishVerb { id, ticket, failure } => {
                self.finish_verb(id, ticket, failure.as_deref().map_or(Ok(()), Err))
            }
            Command::SetGoal { id, goal, stars } => self.set_goal(id, &goal, stars),
            Command::DropGoal { id, goal } => self.drop_goal(id, &goal),
            Command::ChooseBranch { id, step, branch } => self.choose_branch(id, &step, branch),
            Command::Attempt { id, action } => {
                return self.attempt(id, &action).map(Reply::Attempted);
            }
            Command::Signal { id, name, from } => self.signal(id, &name, from),
            Command::MakeNoise { name, at, cells, from } => self.make_noise(&name, at, cells, from),
            Command::Tell { listener, claim, teller } => self.tell(listener, &claim, teller),
            Command::Steer { id, direction } => self.steer(id, direction),
            Command::ReportPositions { reports } => self.report_positions(&reports),
            Command::SetBin { id, bin, amount } => self.set_bin(id, &bin, amount),
            Command::SetGlobal { bin, amount } => self.set_global(&bin, amount),
            Command::SetLink { id, link, to } => self.set_link(id, &link, to),
            Command::SetHandle { id, handle } => self.set_handle(id, handle),
            Command::ApplyEffects { actor, target, effects } => {
                self.apply_effects(actor, target, &effects)
            }
            Command::Teleport { id, to } => self.teleport(id, to),
            Command::SetBody { id, body } => self.set_body(id, body),
            Command::SetTiles { area, tile } => self.set_tiles(area, &tile),
            Command::SetMap { name, map } => self.set_map(&name, map).map(drop),
            Command::RemoveMap { name } => self.remove_map(&name),
            Command::SetDoor { door } => self.set_door(door),
            Command::RemoveDoor { door } => self.remove_door(&door),
            #[cfg(feature = "economy")]
            Command::Build { kind, at } => return self.build(&kind, at).map(Reply::Spawned),
            #[cfg(feature = "economy")]
            Command::PaintZone { area, zone } => self.paint_zone(area, zone.as_deref()),
            #[cfg(feature = "economy")]
            Command::SetLayer { name, area, amount } => self.set_layer(&name, area, amount),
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
