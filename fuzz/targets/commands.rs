//! Sequences of commands on a sample world. A refused command must change nothing, the world must
//! stay consistent, and a replay of the run must give the same hashes.
#![no_main]

use libfuzzer_sys::fuzz_target;
use townsfolk::{
    Area, Command, IVec2, Id, Order, OrderId, Place, Replay, Spawn, Table, Ticket, Value, Vec2,
    World,
    society::{Bag, EncounterReport, NewJob, SocietyCommand},
    story::{Response, StoryCommand},
};
use townsfolk_fuzz::{exercise, plant, samples, with_world};
use xxhash_rust::xxh3::xxh3_128;

const SORTS: u8 = 60;

/// The bytes that make one command.
const WIDTH: usize = 8;

fuzz_target!(init: plant("commands", seeds()), |input: &[u8]| check(input));

fn seeds() -> impl Iterator<Item = Vec<u8>> {
    (0..64).map(|seed| {
        let noise = (0..6).flat_map(|part| xxh3_128(&[seed, part]).to_le_bytes());
        [seed].into_iter().chain(noise).collect()
    })
}

fn check(input: &[u8]) {
    let Some((&pick, rest)) = input.split_first() else { return };
    let sample = usize::from(pick) % samples().len();
    let phrases = samples()[sample].phrases();
    with_world(sample, |world, spare| {
        let mut known = [world.characters(), &world.units(), &world.hotspots()].concat();
        known.extend(world.carriers().iter().take(4).chain(&world.tribes()));
        world.start_recording(u64::MAX);
        for bytes in rest.chunks(WIDTH).take(24) {
            let mut picker = Picker { bytes, world, known: &known, phrases: &phrases };
            let (ticks, command) =
                (picker.of(&[0, 0, 0, 1, 1, 2, 9, 40]).unwrap(), picker.command());
            if let Some(command) = command {
                let before = world.hash();
                if world.apply(command.clone()).is_err() {
                    assert!(world.hash() == before, "{command:?} was refused, but had effects");
                }
            }
            world.run(ticks, drop);
        }
        exercise(world, spare, 10);
        let replay = Replay::from_bytes(&world.stop_recording().unwrap().to_bytes()).unwrap();
        spare.replay(&replay).unwrap();
    });
}

/// Turns bytes into arguments that mostly make sense in a world.
struct Picker<'a> {
    bytes: &'a [u8],
    world: &'a World,
    /// What was there at the start, and may be gone.
    known: &'a [Id],
    phrases: &'a [&'a str],
}

impl Picker<'_> {
    fn byte(&mut self) -> u8 {
        self.bytes.split_off_first().copied().unwrap_or(1)
    }

    fn of<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        items.get(usize::from(self.byte()) % items.len().max(1)).cloned()
    }

    fn thing(&mut self) -> Option<Id> {
        self.of(self.known)
    }

    fn character(&mut self) -> Option<Id> {
        self.of(self.world.characters())
    }

    fn phrase(&mut self) -> Option<String> {
        self.of(self.phrases).map(String::from)
    }

    fn kind(&mut self) -> Option<String> {
        self.of(&self.world.kinds().collect::<Vec<_>>()).map(String::from)
    }

    fn item(&mut self, of: Id) -> Option<String> {
        self.of(&self.world.items_of(of).unwrap_or_default()).map(|(item, _)| item.into())
    }

    fn number(&mut self) -> f32 {
        let odd = [-1.0, 0.5, 1e-6, 1e4, 9e6, 9e12, -9e12, f32::MAX, f32::INFINITY, f32::NAN];
        let byte = self.byte();
        odd.get(usize::from(!byte) / 4).copied().unwrap_or((byte % 24).into())
    }

    fn point(&mut self) -> Vec2 {
        Vec2::new(self.number(), self.number())
    }

    fn place(&mut self) -> Option<Place> {
        Some(Place::new(self.of(&self.world.maps())?, self.point()))
    }

    fn place_text(&mut self) -> Option<String> {
        self.world.describe(self.place()?).ok()
    }

    fn area(&mut self) -> Option<Area> {
        let Place { map, position, .. } = self.place()?;
        let (min, size) = (position.as_ivec2(), self.of(&[0, 0, 1, 3, -2, i32::MAX])?);
        Some(Area::new(map, min, min.saturating_add(IVec2::splat(size))))
    }

    fn map_name(&mut self) -> Option<String> {
        Some(self.world.map_info(self.of(&self.world.maps())?).ok()?.name.into())
    }

    fn command(&mut self) -> Option<Command> {
        let (sort, who, world) = (self.byte() % SORTS, self.character()?, self.world);
        Some(match sort {
            0 | 1 => Command::Spawn(Spawn::new(&self.kind()?, &self.place_text()?)),
            2 => Command::Admit { packed: world.pack(who).ok()?, at: self.place_text()? },
            3 => Command::Despawn { id: who },
            4 => Command::Despawn { id: self.thing()? },
            5 | 6 => {
                let order = Order::new(self.phrase()?).priority(self.number() as i16);
                Command::Order { id: who, order: order.target(self.thing()?) }
            }
            7 => Command::Order {
                id: who,
                order: Order::new(format!("go to {}", self.place_text()?)).replacing(),
            },
            8 => {
                let verb = self.of(&["follow", "flee from", "go to", "face", "gossip with"])?;
                Command::Order {
                    id: who,
                    order: Order::new(format!("{verb} target")).target(self.thing()?),
                }
            }
            9 => match self.of(&[None, Some(1), Some(2), Some(u64::MAX)])? {
                Some(order) => Command::Cancel { id: who, order: OrderId::from_bits(order) },
                None => Command::CancelAll { id: who },
            },
            10 => Command::SetRoutine { id: who, routine: self.phrase().map(Value::from) },
            11 => Command::FinishVerb {
                id: who,
                ticket: Ticket::from_bits(self.byte().into()),
                failure: None,
            },
            12 => match (self.phrase()?, self.byte().checked_sub(1)) {
                (goal, Some(stars)) => Command::SetGoal { id: who, goal, stars: stars % 7 },
                (goal, None) => Command::DropGoal { id: who, goal },
            },
            13 => Command::ChooseBranch {
                id: who,
                step: self.phrase()?,
                branch: Some(usize::from(self.byte() % 3)),
            },
            14 => Command::Attempt { id: who, action: self.phrase()? },
            15 => Command::Signal { id: who, name: self.phrase()?, from: self.thing() },
            16 => Command::MakeNoise {
                name: "noise".into(),
                at: self.place()?,
                cells: self.number(),
                from: Some(who),
            },
            17 => Command::Tell { listener: who, claim: self.phrase()?, teller: self.thing() },
            18 => Command::Steer { id: who, direction: self.point() },
            19 => Command::ReportPositions { reports: vec![(who, self.point())] },
            20 | 21 => {
                let thing = self.thing()?;
                let (bin, _) = self.of(&world.bins_of(thing).ok()?)?;
                Command::SetBin { id: thing, bin: bin.into(), amount: self.number().into() }
            }
            22 => Command::SetLink {
                id: who,
                link: self.of(&world.links_of(who).ok()?)?.0.into(),
                to: self.thing(),
            },
            23 => Command::ApplyEffects {
                actor: Some(who),
                target: self.thing(),
                effects: self.phrase()?,
            },
            24 => Command::Teleport { id: self.thing()?, to: self.place()? },
            25 => Command::SetBody { id: who, body: Table::new().set("speed", self.number()) },
            26 => {
                let body = Table::new().set("solid", self.byte() > 99);
                Command::SetBody {
                    id: who,
                    body: body.set("moved_by", self.of(&["library", "host"])?),
                }
            }
            27 | 28 => Command::SetTiles {
                area: self.area()?,
                tile: self.of(&["wall", "floor", "ladder"])?.into(),
            },
            29 => {
                let maps = [("size", "6x5"), ("ground", "0,0 to 9,9"), ("rows", "#.\n..")];
                let (key, value) = self.of(&maps)?;
                let name = self.map_name().filter(|_| self.byte() > 99);
                Command::SetMap {
                    name: name.unwrap_or("annex".into()),
                    map: Table::new().set(key, value),
                }
            }
            30 => Command::RemoveMap { name: self.map_name()? },
            31 => {
                let ends = [self.place_text()?, world.describe(world.place_of(who).ok()?).ok()?];
                let door = Table::new().set("name", "hatch").set("between", ends);
                Command::SetDoor { door: door.set("capacity", self.number()) }
            }
            32 => {
                Command::RemoveDoor { door: self.of(&["hatch", "trapdoor", "barn door"])?.into() }
            }
            33 => Command::PrepareRoutes,
            34 => Command::Build { kind: self.kind()?, at: self.place()? },
            35 => Command::PaintZone {
                area: self.area()?,
                zone: self.of(&Vec::from_iter(world.zones())).map(String::from),
            },
            36 => {
                let layers: Vec<_> = world.layers().iter().map(|layer| layer.name()).collect();
                Command::SetLayer {
                    name: self.of(&layers)?.into(),
                    area: self.area()?,
                    amount: self.number().into(),
                }
            }
            37..45 => self.story(sort - 37, who)?.into(),
            _ => self.society(sort - 45, who)?.into(),
        })
    }

    fn story(&mut self, sort: u8, who: Id) -> Option<StoryCommand> {
        let world = self.world;
        let scripts: Vec<_> = world.scripts().iter().map(|it| it.script).collect();
        Some(match sort {
            0 => {
                let scene = self.of(&world.scenes().collect::<Vec<_>>())?;
                StoryCommand::StartScene {
                    scene: scene.into(),
                    actor: Some(who),
                    player: self.thing(),
                }
            }
            1 => {
                let number = self.number();
                let (choice, number) =
                    (Response::Choice(number as _), Response::Number(number.into()));
                StoryCommand::Respond {
                    script: self.of(&scripts)?,
                    response: self.of(&[Response::Continue, choice, number])?,
                }
            }
            2 => StoryCommand::SkipScript { script: self.of(&scripts)? },
            3 => StoryCommand::StopScript { script: self.of(&scripts)? },
            4 => {
                let offer = self.of(&world.interactions(who).ok()?)?;
                StoryCommand::Interact {
                    player: who,
                    thing: offer.thing,
                    verb: offer.verb.to_string(),
                }
            }
            5 => StoryCommand::Talk { player: who, speaker: self.character()? },
            6 => match self.of(&world.topics(who).unwrap_or_default()) {
                Some(topic) => StoryCommand::Ask { player: who, topic: topic.id.to_string() },
                None => StoryCommand::EndTalk { player: who },
            },
            _ => {
                StoryCommand::GiveGift { player: who, to: self.character()?, item: self.item(who)? }
            }
        })
    }

    fn society(&mut self, sort: u8, who: Id) -> Option<SocietyCommand> {
        let world = self.world;
        Some(match sort {
            0 => {
                let (item, count) = (self.item(who)?, self.number().into());
                SocietyCommand::MoveItem {
                    id: who,
                    item,
                    count,
                    from: self.of(&Bag::ALL)?,
                    to: self.of(&Bag::ALL)?,
                }
            }
            1 => SocietyCommand::DropItem {
                id: who,
                item: self.item(who)?,
                count: self.number().into(),
            },
            2 => SocietyCommand::Loot { id: who, from: self.thing()? },
            3 => SocietyCommand::Sell { id: who, shop: self.thing()? },
            4 => SocietyCommand::Barter { id: who, with: self.thing()? },
            5 => SocietyCommand::PostJob(NewJob::at(&self.phrase()?, self.thing()?)),
            6 => SocietyCommand::CancelJob { job: self.of(&world.jobs())? },
            7 => SocietyCommand::ReportToTribe { member: who, about: self.thing()? },
            8 => SocietyCommand::BeginEncounter { id: who, against: self.kind()? },
            9 => SocietyCommand::EndEncounter {
                id: who,
                report: EncounterReport::new(self.byte() > 99),
            },
            10 => SocietyCommand::BeginSkirmish {
                first: vec![who],
                second: vec![self.character()?, self.thing()?],
            },
            11 => SocietyCommand::MovePiece { piece: who, to: self.place()? },
            12 => SocietyCommand::Attack { piece: who, target: self.character()?, technique: None },
            13 => SocietyCommand::PlayTurn { skirmish: self.of(&world.skirmishes())? },
            _ => SocietyCommand::EndTurn { skirmish: self.of(&world.skirmishes())? },
        })
    }
}
