//! What stands in brackets: `(Ada moves to attic)`, `(wait 2s)`, `(player gets 5 gold)`.

use townsfolk_lang::{Code, Def, Mistake, Report, fold, split_at_word, suggest};
use townsfolk_motion::Target;
use townsfolk_store::Rule;

use crate::{
    prose::{counted, stems},
    script::{Compiler, Direction, Op},
    source::{after, mistake, without_article},
};

/// The directions that have no actor, for suggestions.
const PLAIN: [&str; 8] =
    ["wait", "call", "start", "stop", "goodbye", "advance", "apply", "meanwhile"];

impl Compiler<'_> {
    pub fn direction(&mut self, text: &str) -> Result<Op, Mistake> {
        let text = text.trim_end_matches('.');
        let meanwhile = after(text, "meanwhile");
        let text = meanwhile.unwrap_or(text);
        let Some((actors, subjects, rest)) = self.subjects(text) else {
            return match self.plain_direction(text)? {
                Op::Call(scene) if meanwhile.is_some() => Ok(Op::Start(scene)),
                op => Ok(op),
            };
        };
        let (verb, object) = rest.split_once(' ').unwrap_or((rest, ""));
        let is = |stem: &str| stems(verb).any(|found| found == stem);
        let place = after(object, "to").or(after(object, "at")).or(after(object, "in"));
        if let Some(place) = place.filter(|_| is("teleport") || is("appear")) {
            return Ok(Op::Teleport(actors, self.place(place)?));
        } else if ["is free", "are free"].contains(&&*rest.to_lowercase()) {
            return Ok(Op::Free(actors));
        } else if is("learn")
            && ["player", "target"].contains(&&*fold(without_article(subjects[0])))
        {
            let topic = after(object, "about").unwrap_or(object).trim_matches('"');
            return self.glossary.topics.resolve("topic", topic, 0..0).map(Op::Learn);
        }
        let exchange = match subjects[..] {
            [who] if is("get") || is("receive") => Some(self.exchange(None, Some(who), object)),
            [who] if is("lose") => Some(self.exchange(Some(who), None, object)),
            [who] if is("give") => Some(self.gift(who, object)),
            _ => None,
        };
        match (exchange, self.verb(subjects[0], verb, object, meanwhile.is_some())) {
            (Some(Ok(op)), _) => Ok(op),
            (_, Ok(direction)) => Ok(Op::Direct(actors, direction)),
            (Some(Err(mistake)), _) | (_, Err(mistake)) => Err(mistake),
        }
    }

    /// The actors with which text starts, as code and as written, and the rest.
    fn subjects<'t>(&self, text: &'t str) -> Option<(Vec<Code>, Vec<&'t str>, &'t str)> {
        let (mut actors, mut names, mut rest) = (Vec::new(), Vec::new(), text);
        loop {
            let ends: Vec<_> = rest.match_indices([' ', ',']).map(|(at, _)| at).take(8).collect();
            let mut ends = ends.into_iter().rev();
            let (actor, end) =
                ends.find_map(|end| Some((self.lexicon.thing(&rest[..end])?, end)))?;
            actors.push(actor);
            names.push(&rest[..end]);
            let more = rest[end..].strip_prefix(',').map(str::trim_start);
            rest = more.unwrap_or(&rest[end + 1..]);
            match after(rest, "and").or(more) {
                Some(more) => rest = more,
                None => {
                    return rest.starts_with(char::is_alphabetic).then_some((actors, names, rest));
                }
            }
        }
    }

    fn plain_direction(&mut self, text: &str) -> Result<Op, Mistake> {
        let scene = |name: &str| self.scenes.resolve("scene", name.trim_matches('"'), 0..0);
        Ok(if let Some(condition) = after(text, "wait until") {
            let is_time = condition.chars().all(|c| c == ':' || c.is_ascii_digit());
            let condition = match condition.split_once(':').filter(|_| is_time) {
                Some((hour, minute)) => {
                    format!("clock.hour == {hour} and clock.minute >= {minute}")
                }
                None => condition.into(),
            };
            Op::WaitUntil(steady(self.lexicon.condition(&condition)?)?)
        } else if let Some(who) =
            after(text, "wait for").filter(|who| !who.starts_with(char::is_numeric))
        {
            let is_all = ["all", "everyone", "everybody"].contains(&&*fold(who));
            Op::WaitFor((!is_all).then(|| self.lexicon.resolve("actor", who)).transpose()?)
        } else if let Some(time) = ["wait for", "wait", "pause"].iter().find_map(|w| after(text, w))
        {
            let (least, most) = split_at_word(if time.is_empty() { "1s" } else { time }, "to");
            let [least, most] =
                [least, most.unwrap_or(least)].map(|t| self.state.clock.parse_ticks(t));
            let (least, most) = (least?, most?);
            Op::Wait([least.min(most), least.max(most)])
        } else if let Some(name) = after(text, "call") {
            Op::Call(scene(name)?)
        } else if let Some(name) = after(text, "start") {
            Op::Start(scene(name)?)
        } else if let Some(rest) = after(text, "advance") {
            self.advance(rest)?
        } else if text.eq_ignore_ascii_case("stop") {
            Op::Stop
        } else if text.eq_ignore_ascii_case("goodbye") {
            Op::Goodbye
        } else if text.contains('=') {
            let then = self.lexicon.effects(after(text, "apply").unwrap_or(text))?;
            Op::Apply(Rule { then, ..Rule::default() })
        } else if self.lexicon.thing(text).is_some() {
            return Err(mistake(format!("`{text}` does nothing here"))
                .help("add a verb, as in `(Ada waits 2s)`"));
        } else {
            return Err(self.unknown_actor(text));
        })
    }

    fn unknown_actor(&self, text: &str) -> Mistake {
        // Of several actors, the unknown one is the first that is not known.
        let mut parts = text.split(" and ").flat_map(|part| part.split(", "));
        let text = parts.find(|part| self.lexicon.thing(part).is_none()).unwrap_or(text);
        let known = || self.lexicon.words.things.iter().chain(["self", "player"]).chain(PLAIN);
        let ends = text.match_indices(' ').map(|(at, _)| at).chain([text.len()]).take(3);
        let starts: Vec<_> = ends.map(|end| &text[..end]).collect();
        match starts.iter().rev().find_map(|name| Some((name, suggest(name, known())?))) {
            Some((name, close)) => {
                mistake(format!("unknown actor `{name}`")).help(format!("did you mean `{close}`?"))
            }
            None => mistake(format!("unknown actor `{}`", starts[0])).help(
                "a direction starts with who does it; name one who is spawned later under `cast`",
            ),
        }
    }

    /// `QUEST to STAGE`. Either name may have a `to` of its own.
    fn advance(&self, text: &str) -> Result<Op, Mistake> {
        let lower = text.to_ascii_lowercase();
        let mut splits = lower.match_indices(" to ").map(|(at, _)| (&text[..at], &text[at + 4..]));
        let first =
            splits.clone().next().ok_or_else(|| mistake("write `(advance QUEST to STAGE)`"))?;
        let (quest, stage) = splits
            .find_map(|(name, stage)| Some((self.lexicon.quest(name)?, stage)))
            .ok_or_else(|| {
                let known = self.lexicon.quests.iter().map(|quest| &*quest.name);
                Mistake::unknown("quest", first.0, known, 0..0)
            })?;
        Ok(Op::Advance { quest, stage: self.lexicon.quests[quest].resolve(stage)? })
    }

    fn place(&self, text: &str) -> Result<Target, Mistake> {
        match self.lexicon.thing(text) {
            Some(thing) => Ok(Target::Thing(thing)),
            None => Target::parse(without_article(text), self.geography, self.lexicon.words),
        }
    }

    /// `a cherry to Bram`, or `Bram a cherry`.
    fn gift(&self, giver: &str, object: &str) -> Result<Op, Mistake> {
        if let Some((_, names, what)) =
            self.subjects(&object.replacen(|c: char| c.is_ascii_digit(), "x", 1))
            && self.lexicon.holding(names[0]).is_err()
        {
            return self.exchange(
                Some(giver),
                Some(names[0]),
                &object[object.len() - what.len()..],
            );
        }
        let at = object.to_ascii_lowercase().rfind(" to ");
        let at = at.ok_or_else(|| mistake("say to whom, as in `(Ada gives a cherry to Bram)`"))?;
        self.exchange(Some(giver), Some(&object[at + 4..]), &object[..at])
    }

    fn exchange(&self, from: Option<&str>, to: Option<&str>, what: &str) -> Result<Op, Mistake> {
        let (count, item) = counted(what);
        let holding = self.lexicon.holding(&item)?;
        let mut effects = Vec::new();
        for (who, sign) in from.map(|who| (who, "-=")).into_iter().chain(to.map(|who| (who, "+=")))
        {
            self.lexicon.resolve("actor", who)?;
            effects.push(format!("{}{holding} {sign} {count}", self.lexicon.rule(who)?));
        }
        let then = self.lexicon.words.effects(&effects.join("; "))?;
        Ok(Op::Apply(Rule { then, ..Rule::default() }))
    }

    /// A verb of the one table, from its third person.
    fn verb(
        &mut self,
        actor: &str,
        verb: &str,
        object: &str,
        alongside: bool,
    ) -> Result<Direction, Mistake> {
        let (object, target) = self.object(actor, verb, object)?;
        let known =
            townsfolk_mind::verbs().map(|verb| -> &str { verb }).chain(self.library.own_words());
        let firsts: Vec<String> =
            known.filter_map(|verb| fold(verb).split('_').next().map(Into::into)).collect();
        let (head, tail) = verb.split_at(verb.find(['_', '-']).unwrap_or(verb.len()));
        let forms = stems(head).map(|stem| stem + tail).chain(stems(verb));
        let is_known =
            |form: &String| firsts.iter().any(|first| fold(form).split('_').next() == Some(first));
        let mut forms: Vec<_> = forms.filter(is_known).collect();
        let is_unknown = forms.is_empty();
        if is_unknown && stems(verb).any(|stem| stem == "walk") {
            forms.push("move".into());
        } else if is_unknown {
            forms.push(stems(verb).nth(1).unwrap_or(verb.into()));
        }
        let mut first = None;
        for form in forms {
            // An actor with no way stands and waits, where a character on its own would wander.
            let step = match (&*form, after(&object, "to")) {
                ("move", Some(place)) => format!("go to {place} when possible"),
                _ => format!("{form} {object}").trim_end().into(),
            };
            let mut report = Report::default();
            if let Some(tree) =
                self.library.compile(&Def::from(&*step), self.geography, self.state, &mut report)
            {
                self.library.sweep(tree);
                let is_endless = form == "follow" && split_at_word(&object, "leash").1.is_none();
                return Ok(Direction {
                    step: step.into(),
                    target,
                    alongside: alongside || is_endless,
                });
            }
            let mut found = report.finish().into_iter().next();
            if let Some(found) = found.as_mut().filter(|_| is_unknown && object.is_empty()) {
                let close = found.help.take().filter(|help| help.starts_with("did"));
                let close = close.map(|help| help + " ").unwrap_or_default();
                found.help =
                    Some(format!("{close}for an animation, write `({actor} plays {form})`"));
            }
            first =
                first.or(found.map(|it| Mistake { message: it.message, help: it.help, at: 0..0 }));
        }
        Err(first.unwrap_or_else(|| mistake(format!("unknown verb `{verb}`"))))
    }

    /// What follows a verb, as its actor sees it, and what `target` means in that.
    fn object(&self, actor: &str, verb: &str, object: &str) -> Result<(String, Code), Mistake> {
        let words = self.lexicon.words;
        if stems(verb).any(|stem| stem == "say") {
            return Ok((object.into(), words.thing("target")?));
        } else if let Some(condition) = after(object, "until").filter(|text| text.contains(' ')) {
            return Ok((
                format!("until {}", self.lexicon.rule(condition)?),
                words.thing("target")?,
            ));
        }
        let is_own = self.lexicon.thing(actor) == self.lexicon.thing("self");
        let (mut kept, mut target) = (Vec::new(), "target");
        let all: Vec<_> = object.split(' ').collect();
        for (at, word) in all.iter().enumerate() {
            let (role, fields) = word.split_at(word.find('.').unwrap_or(word.len()));
            let starts_name = || {
                (at + 2..=all.len()).any(|end| words.things.find(&all[at..end].join(" ")).is_some())
            };
            kept.push(match &*fold(role) {
                "the" if !starts_name() => continue,
                "player" => format!("target{fields}"),
                "self" | "speaker" if is_own => format!("self{fields}"),
                "self" | "speaker" => {
                    target = "self";
                    format!("target{fields}")
                }
                _ => word.to_string(),
            });
        }
        Ok((kept.join(" "), words.thing(target)?))
    }
}

/// A condition that can be waited for.
pub(crate) fn steady(
    condition: townsfolk_lang::Condition,
) -> Result<townsfolk_lang::Condition, Mistake> {
    match condition.is_random() {
        true => {
            Err(mistake("a random condition cannot be waited for")
                .help("put the `chance` in an `if`"))
        }
        false => Ok(condition),
    }
}
