//! `townsfolk talk`.

use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, anyhow, bail};
use serde_json::json;
use townsfolk::{
    Id, Outcome, Spawn, Table, What, World,
    story::{Prompt, PromptKind, Response, ScriptId, StoryEvent, TopicKind},
};

use crate::output::{Output, say};

#[derive(clap::Args)]
pub struct Args {
    /// A world's folder, or its one file
    world: PathBuf,
    #[command(flatten)]
    access: super::Access,
    /// The character to talk to
    name: String,
    /// Who talks [default: the character called Player, or else a new one]
    #[arg(long = "as", value_name = "NAME")]
    player: Option<String>,
    /// Let so much time pass first, such as 6h
    #[arg(long, value_name = "TIME")]
    after: Option<String>,
    /// Apply effects first, with the speaker as `self` and the player as `target`
    #[arg(long, value_name = "EFFECTS")]
    set: Option<String>,
    /// Show this translation
    #[arg(long, value_name = "NAME")]
    language: Option<String>,
    /// The key of all randomness [default: the world's]
    #[arg(long)]
    seed: Option<u64>,
}

const HELP: &str =
    "Type a topic or a part of one. Also: topics, give ITEM, journal, talk NAME, bye.";
/// The kind of a new player, in a world that has no kind `player`.
const VISITOR: &str = "terminal visitor";
/// The most topics of one sort in a list.
const LISTED: usize = 20;
/// How many lines and seconds an answer may last.
const LONGEST_ANSWER: u32 = 600;

struct Conversation {
    world: World,
    player: Id,
    /// The question that the next input answers.
    question: Option<Prompt>,
    transcript: Vec<String>,
    /// Whether the transcript is printed as it grows.
    is_aloud: bool,
}

pub fn run(args: &Args, json: bool) -> Result<Output> {
    let builder = args.access.builder().folder(&args.world).define(
        "kinds",
        VISITOR,
        Table::new().set("speed", 2),
    );
    let mut world =
        super::load(&args.seed.into_iter().fold(builder, |builder, seed| builder.seed(seed)))?;
    args.language.iter().try_for_each(|language| world.set_language(Some(language)))?;
    args.after.iter().try_for_each(|time| world.skip(time))?;
    let speaker = world.find(&args.name)?;
    let of_kind = world.query("player").map(|players| world.find_all(&players)).unwrap_or_default();
    let first = of_kind.into_iter().find(|&id| id != speaker && world.body(id).is_ok());
    let player = match (&args.player, world.character("Player").ok().or(first)) {
        (Some(name), _) => world.character(name)?,
        (None, Some(player)) => player,
        (None, None) => {
            let mut spawn = |kind| world.spawn(Spawn::new(kind, &args.name).name("Player"));
            spawn("player").or_else(|_| spawn(VISITOR))?
        }
    };
    args.set
        .iter()
        .try_for_each(|effects| world.apply_effects(Some(speaker), Some(player), effects))?;
    let mut talk =
        Conversation { world, player, question: None, transcript: Vec::new(), is_aloud: !json };
    let is_typed = io::stdin().is_terminal() && !json;
    if is_typed {
        say(HELP)?;
    }
    talk.greet(speaker)?;
    let mut input = io::stdin().lines();
    while talk.question.is_some() || talk.world.talking_to(player)?.is_some() {
        if is_typed {
            write!(io::stdout(), "> ").and_then(|()| io::stdout().flush())?;
        }
        let Some(line) = input.next().transpose().context("cannot read the input")? else { break };
        let line = line.trim_start_matches('\u{feff}').trim();
        if !is_typed {
            talk.tell(format!("> {line}"))?;
        }
        if line.eq_ignore_ascii_case("bye") {
            break;
        } else if let Err(error) = talk.take(line) {
            talk.tell(format!("({error})"))?;
        }
    }
    Ok(Output::new("", json!({ "transcript": talk.transcript })))
}

impl Conversation {
    fn tell(&mut self, line: String) -> Result<()> {
        self.is_aloud.then(|| say(&line)).transpose()?;
        self.transcript.push(line);
        Ok(())
    }

    fn greet(&mut self, speaker: Id) -> Result<()> {
        let script = self.world.talk(self.player, speaker)?;
        self.listen(script)?;
        if self.question.is_none() { self.list_topics() } else { Ok(()) }
    }

    /// Acts on a line of input.
    fn take(&mut self, line: &str) -> Result<()> {
        let (world, player) = (&mut self.world, self.player);
        let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
        let script = match (&self.question, &*first.to_lowercase(), world.talking_to(player)?) {
            (Some(question), ..) => world
                .respond(question.script, response(question, line)?)
                .map(|()| question.script)?,
            (_, "" | "?" | "topics", _) => return self.list_topics(),
            (_, "help", _) if rest.is_empty() => return self.tell(HELP.into()),
            (_, "journal", _) if rest.is_empty() => return self.read_journal(),
            (_, "talk", _) if !rest.is_empty() => {
                return self.world.find(rest).map_err(Into::into).and_then(|who| self.greet(who));
            }
            (_, "give", Some(speaker)) if !rest.is_empty() => {
                world.give_gift(player, speaker, rest)?
            }
            _ => match &world.search_topics(player, line, LISTED)?[..] {
                [] => bail!("there is no such topic; `topics` lists them"),
                [only] => world.ask(player, &only.id)?,
                [first, ..] if first.title.to_lowercase() == line.to_lowercase() => {
                    world.ask(player, &first.id)?
                }
                several => bail!(
                    "which: {}?",
                    several.iter().map(|it| &*it.title).collect::<Vec<_>>().join(", ")
                ),
            },
        };
        self.listen(script)
    }

    /// Plays an answer to its end or to its next question. Lines take no time here.
    fn listen(&mut self, script: ScriptId) -> Result<()> {
        self.question = None;
        for _ in 0..LONGEST_ANSWER {
            let is_running = self.world.scripts().iter().any(|it| it.script == script);
            let prompt = self.world.prompts().into_iter().find(|prompt| prompt.script == script);
            match prompt {
                Some(prompt) if matches!(prompt.kind, PromptKind::Line | PromptKind::Box) => {
                    self.show(&prompt)?;
                    self.world.respond(script, Response::Continue)?;
                }
                Some(question) => {
                    self.show(&question)?;
                    self.question = Some(question);
                    return Ok(());
                }
                None if !is_running => return self.step(script),
                None => {
                    let is_showing = |world: &World| {
                        world.prompts().iter().any(|prompt| prompt.script == script)
                    };
                    for _ in 0..self.world.ticks_per_second() {
                        if !is_showing(&self.world) {
                            self.step(script)?;
                        }
                    }
                }
            }
        }
        self.world.stop_script(script).or(Ok(()))
    }

    /// Lets a tick pass, and tells what came of the answer.
    fn step(&mut self, answer: ScriptId) -> Result<()> {
        let (mut notes, player) = (Vec::new(), self.player);
        self.world.run(1, |event| match event.what {
            What::Story(StoryEvent::Learned { topic, .. }) if event.who == Some(player) => {
                notes.push(format!("(new topic: {topic})"))
            }
            What::Story(StoryEvent::Quest { quest, stage, .. }) if event.who == Some(player) => {
                notes.push(format!("(quest {quest}: {stage})"))
            }
            What::Story(StoryEvent::Ended { script, outcome: Outcome::Failed(why), .. })
                if script == answer =>
            {
                notes.push(format!("(the answer broke off: {why})"));
            }
            _ => {}
        });
        notes.into_iter().try_for_each(|note| self.tell(note))
    }

    fn show(&mut self, prompt: &Prompt) -> Result<()> {
        let mut text = prompt.text.clone();
        for (link, _) in prompt.links.iter().rev() {
            text.insert(link.end, ']');
            text.insert(link.start, '[');
        }
        let speaker =
            prompt.speaker.map(|who| format!("{}: ", self.world.label(who))).unwrap_or_default();
        let options =
            (1..).zip(&prompt.options).map(|(number, option)| format!("  {number}. {option}"));
        (!text.is_empty())
            .then(|| speaker + &text)
            .into_iter()
            .chain(options)
            .try_for_each(|line| self.tell(line))
    }

    fn list_topics(&mut self) -> Result<()> {
        let topics = self.world.topics(self.player)?;
        let groups: [(_, &[_]); 4] = [
            ("Topics", &[TopicKind::Written, TopicKind::Personal]),
            ("Places", &[TopicKind::Way]),
            ("People", &[TopicKind::Whereabouts]),
            ("Persuasion", &[TopicKind::Persuasion]),
        ];
        for (heading, kinds) in groups {
            let titles: Vec<_> =
                topics.iter().filter(|it| kinds.contains(&it.kind)).map(|it| &*it.title).collect();
            let more = if titles.len() > LISTED {
                format!(" and {} more", titles.len() - LISTED)
            } else {
                String::new()
            };
            if !titles.is_empty() {
                self.tell(format!(
                    "  {heading}: {}{more}",
                    titles[..titles.len().min(LISTED)].join(", ")
                ))?;
            }
        }
        Ok(())
    }

    fn read_journal(&mut self) -> Result<()> {
        let journal = self.world.journal(self.player)?;
        journal.first().context("the journal is empty")?;
        for quest in journal {
            self.tell(format!("  {}{}", quest.title, if quest.done { " (done)" } else { "" }))?;
            quest.entries.iter().try_for_each(|entry| self.tell(format!("    {}", entry.text)))?;
        }
        Ok(())
    }
}

fn response(question: &Prompt, line: &str) -> Result<Response> {
    let count = question.options.len();
    match question.kind {
        PromptKind::Choice => (line.parse().ok().filter(|number| (1..=count).contains(number)))
            .map(|number: usize| Response::Choice(number - 1))
            .ok_or_else(|| anyhow!("type a number from 1 to {count}")),
        PromptKind::Number => {
            line.parse().map(Response::Number).map_err(|_| anyhow!("type a number"))
        }
        _ => Ok(Response::Text(line.into())),
    }
}
