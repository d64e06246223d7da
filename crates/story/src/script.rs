//! From the lines of a passage to a flat list of steps.

use std::{collections::BTreeMap, sync::Arc};

use townsfolk_lang::{Code, Condition, Mistake, Names, Report, fold, split_at_word, suggest};
use townsfolk_mind::Library;
use townsfolk_motion::{Geography, Target};
use townsfolk_store::{Rule, State};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    prose::Lexicon,
    source::{HEADS, SourceLine, after, is_sentence, mistake, split_colon},
    template::{Glossary, Template, TextId, Texts},
};

/// A compiled passage.
pub(crate) struct Script {
    /// Unique in its world.
    pub name: Arc<str>,
    /// The last is [`Op::Return`].
    pub steps: Vec<Step>,
    /// Changes with any line.
    pub digest: u64,
}

pub(crate) struct Step {
    pub op: Op,
    /// Follows from the line's wording, so that a save finds it again after others are edited.
    pub key: u64,
    pub line: Arc<str>,
}

pub(crate) enum Op {
    Say {
        speaker: Option<Code>,
        text: TextId,
        is_box: bool,
    },
    Direct(Vec<Code>, Direction),
    Teleport(Vec<Code>, Target),
    Free(Vec<Code>),
    Apply(Rule),
    Wait([u64; 2]),
    WaitUntil(Condition),
    /// For the directions that run alongside: one actor's, or all.
    WaitFor(Option<Code>),
    Jump(usize),
    Unless(Test, usize),
    /// Goes on so many times, and then jumps.
    Rounds(u32, usize),
    /// With no option on offer, it jumps.
    Choose(Vec<Choice>, usize),
    Variants(Vec<usize>),
    AskNumber {
        text: TextId,
        holder: Code,
        bin: u32,
    },
    AskText {
        text: TextId,
        slot: Arc<str>,
    },
    Call(u32),
    Start(u32),
    Learn(u32),
    Advance {
        quest: usize,
        stage: usize,
    },
    Goodbye,
    Stop,
    Return,
}

/// A verb for actors.
pub(crate) struct Direction {
    /// As a behaviour has it.
    pub step: Arc<str>,
    /// What `target` means in it.
    pub target: Code,
    pub alongside: bool,
}

pub(crate) enum Test {
    Rule(Condition),
    /// Whether a text that the player gave is this one.
    Text {
        slot: Arc<str>,
        text: TextId,
        equal: bool,
    },
}

pub(crate) struct Choice {
    pub text: TextId,
    pub test: Option<Test>,
    pub start: usize,
}

/// What compiles scripts.
pub(crate) struct Compiler<'a> {
    pub lexicon: Lexicon<'a>,
    pub glossary: &'a Glossary,
    pub scenes: &'a Names,
    /// The slots that a player's text goes into.
    pub asked: &'a Names,
    pub texts: &'a mut Texts,
    pub library: &'a mut Library,
    pub geography: &'a Geography,
    pub state: &'a State,
    /// What the ids of its lines start with.
    pub passage: String,
    /// Whether a line with no speaker is `self`'s.
    pub is_answer: bool,
    /// Whom the passage is for, which tells a translator who `self` is.
    pub owner: String,
}

/// A construct that has not reached its `end`.
struct Open<'a> {
    line: &'a SourceLine,
    sort: Sort,
    /// The step that begins it, or its last branch.
    start: usize,
    /// The jumps to its end.
    exits: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    If,
    Else,
    Loop,
    Choice,
}

/// A script so far.
#[derive(Default)]
struct Draft<'a> {
    steps: Vec<Step>,
    open: Vec<Open<'a>>,
    seen: BTreeMap<u64, u64>,
    variants: Vec<usize>,
}

const DEEPEST: usize = 64;

impl<'a> Draft<'a> {
    fn push(&mut self, op: Op, line: &str) -> usize {
        let hash = xxh3_64(line.as_bytes());
        let before = self.seen.entry(hash).and_modify(|count| *count += 1).or_default();
        self.steps.push(Step { op, key: hash.wrapping_add(*before), line: line.into() });
        self.steps.len() - 1
    }

    fn begin(&mut self, sort: Sort, op: Op, line: &'a SourceLine) -> Result<(), Mistake> {
        // A choice is found again by its place among the choices, whatever its options become.
        let start = self.push(op, if sort == Sort::Choice { "choose" } else { &line.text });
        self.open.push(Open { line, sort, start, exits: Vec::new() });
        match self.open.len() > DEEPEST {
            true => Err(mistake(format!("a script nests at most {DEEPEST} deep"))),
            false => Ok(()),
        }
    }

    /// Makes a step jump to the next that is added.
    fn land(&mut self, step: usize) {
        let here = self.steps.len();
        if let Op::Jump(to) | Op::Unless(_, to) | Op::Rounds(_, to) | Op::Choose(_, to) =
            &mut self.steps[step].op
        {
            *to = here;
        }
    }

    /// Ends a branch of the innermost construct, if that is of this sort.
    fn branch(&mut self, sort: Sort, line: &str) -> Option<Open<'a>> {
        let mut open = self.open.pop_if(|open| open.sort == sort)?;
        open.exits.push(self.push(Op::Jump(0), line));
        Some(open)
    }

    fn end(&mut self, line: &str) -> Result<(), Mistake> {
        let open = self.open.pop().ok_or_else(|| mistake("this `end` has nothing to end"))?;
        if open.sort == Sort::Loop {
            self.push(Op::Jump(open.start), line);
        }
        let start = Some(open.start).filter(|_| open.sort != Sort::Else);
        open.exits.into_iter().chain(start).for_each(|step| self.land(step));
        Ok(())
    }

    /// Ends the script, or one variant of it. Choices need no `end` there.
    fn close(&mut self, report: &mut Report) {
        while let Some(open) = self.open.last() {
            if open.sort != Sort::Choice {
                open.line.check::<()>(Err(mistake("this has no `end`")), report);
            }
            _ = self.end("end");
        }
        self.push(Op::Return, "");
    }
}

impl Compiler<'_> {
    pub fn script(&mut self, name: &str, lines: &[SourceLine], report: &mut Report) -> Script {
        let mut draft = Draft::default();
        let is_or = |line: &SourceLine| line.text.eq_ignore_ascii_case("or");
        if lines.iter().any(is_or) {
            draft.variants.push(1);
            draft.push(Op::Return, "or");
        }
        for line in lines {
            if is_or(line) {
                draft.close(report);
                draft.variants.push(draft.steps.len());
            } else {
                let result = self.line(line, &mut draft);
                line.check(result, report);
            }
        }
        draft.close(report);
        if !draft.variants.is_empty() {
            draft.steps[0].op = Op::Variants(draft.variants);
        }
        let all: Vec<_> = lines.iter().map(|line| &*line.text).collect();
        Script { name: name.into(), steps: draft.steps, digest: xxh3_64(all.join("\n").as_bytes()) }
    }

    fn line<'l>(&mut self, line: &'l SourceLine, draft: &mut Draft<'l>) -> Result<(), Mistake> {
        let text = &*line.text;
        let (before, spoken) = split_colon(text);
        let is_speech = spoken.is_some() && self.lexicon.thing(before).is_some();
        let keyword = |word| {
            after(before, word)
                .filter(|_| !is_speech && !is_sentence(before) && spoken.is_none_or(str::is_empty))
        };
        let op = if let Some(inner) = text.strip_prefix('(') {
            let inner = inner.trim_end_matches('.').strip_suffix(')');
            self.direction(inner.ok_or_else(|| mistake("this `(` is never closed"))?.trim())?
        } else if let Some(option) = text
            .strip_prefix(['*', '•', '◦', '\u{f0b7}'])
            .or(text.strip_prefix("- "))
            .or(text.strip_prefix("– "))
        {
            return self.option(option.trim_start(), line, draft);
        } else if let Some(test) = keyword("if") {
            let test = self.test(test);
            return self.guarded(Sort::If, test, line, draft);
        } else if let Some(test) = keyword("while") {
            let test = self.test(test);
            return self.guarded(Sort::Loop, test, line, draft);
        } else if let Some(rest) = keyword("else").or(keyword("otherwise")) {
            return self.otherwise(rest, line, draft);
        } else if let Some(rest) = keyword("repeat") {
            let rounds = split_at_word(rest, "times").0.parse();
            let always = Op::Unless(Test::Rule(Condition::default()), 0);
            draft.begin(Sort::Loop, rounds.clone().map_or(always, |n| Op::Rounds(n, 0)), line)?;
            return match rounds.is_ok() || rest.is_empty() {
                true => Ok(()),
                false => Err(mistake("write `repeat 3 times`, or `repeat` alone")),
            };
        } else if keyword("choose") == Some("") {
            return draft.begin(Sort::Choice, Op::Choose(Vec::new(), 0), line);
        } else if keyword("end").is_some_and(|rest| !rest.contains(' ')) {
            return draft.end(text);
        } else if let Some((what, prompt)) = after(before, "ask for").zip(spoken) {
            self.question(what, prompt)?
        } else {
            self.speech(text)?
        };
        draft.push(op, text);
        Ok(())
    }

    /// Opens a construct even if its test is wrong, so that its `end` adds no error.
    fn guarded<'l>(
        &mut self,
        sort: Sort,
        test: Result<Test, Mistake>,
        line: &'l SourceLine,
        draft: &mut Draft<'l>,
    ) -> Result<(), Mistake> {
        let (op, result) = match test {
            Ok(test) => (Op::Unless(test, 0), Ok(())),
            Err(mistake) => (Op::Jump(0), Err(mistake)),
        };
        draft.begin(sort, op, line).and(result)
    }

    fn otherwise<'l>(
        &mut self,
        rest: &str,
        line: &'l SourceLine,
        draft: &mut Draft<'l>,
    ) -> Result<(), Mistake> {
        let open = draft.branch(Sort::If, &line.text);
        let open = open.ok_or_else(|| mistake("this `else` belongs to no `if`"))?;
        draft.land(open.start);
        let Some(test) = after(rest, "if") else {
            draft.open.push(Open { sort: Sort::Else, ..open });
            return if rest.is_empty() {
                Ok(())
            } else {
                Err(mistake("write `else` or `else if`"))
            };
        };
        let test = self.test(test);
        let result = self.guarded(Sort::If, test, line, draft);
        if let Some(last) = draft.open.last_mut() {
            last.exits = open.exits;
        }
        result
    }

    fn option<'l>(
        &mut self,
        text: &str,
        line: &'l SourceLine,
        draft: &mut Draft<'l>,
    ) -> Result<(), Mistake> {
        match draft.branch(Sort::Choice, &line.text) {
            Some(open) => draft.open.push(open),
            None => draft.begin(Sort::Choice, Op::Choose(Vec::new(), 0), line)?,
        }
        let guard = text.strip_suffix(')').and_then(|text| {
            let at = text.to_ascii_lowercase().rfind("(if ")?;
            Some((text[..at].trim_end(), &text[at + "(if ".len()..]))
        });
        let test = guard.map(|(_, test)| self.test(test)).transpose()?;
        let text = self.text(guard.map_or(text, |guard| guard.0), "option")?;
        let start = draft.steps.len();
        if let Some(Op::Choose(options, _)) =
            draft.open.last().map(|it| &mut draft.steps[it.start].op)
        {
            options.push(Choice { text, test, start });
        }
        Ok(())
    }

    fn test(&mut self, text: &str) -> Result<Test, Mistake> {
        if let (slot, Some(rest)) = split_at_word(text, "is")
            && let Some(slot) = self.asked.find(slot).map(|slot| fold(self.asked.get(slot)).into())
        {
            let negated = after(rest, "not");
            let text = self.text(negated.unwrap_or(rest).trim_matches('"'), "expected answer")?;
            return Ok(Test::Text { slot, text, equal: negated.is_none() });
        }
        self.lexicon.condition(text).map(Test::Rule)
    }

    fn question(&mut self, what: &str, prompt: &str) -> Result<Op, Mistake> {
        let text = self.text(prompt, "question")?;
        match question(what) {
            Some((false, slot)) => Ok(Op::AskText { text, slot: fold(slot).into() }),
            Some((true, path)) => {
                let (holder, bin) = path.rsplit_once('.').unwrap_or(("global", path));
                let words = self.lexicon.words;
                let holder = words.thing(&self.lexicon.rule(holder)?)?;
                Ok(Op::AskNumber { text, holder, bin: words.bins.resolve("bin", bin, 0..0)? })
            }
            None => {
                Err(mistake("write `ask for a number into BIN:` or `ask for a text into NAME:`"))
            }
        }
    }

    fn speech(&mut self, line: &str) -> Result<Op, Mistake> {
        // `Ada (whispering): Hush.` What is in brackets is for translators and voices.
        let (before, words) = split_colon(line);
        let (name, manner) = before
            .split_at(before.find('(').filter(|_| before.ends_with(')')).unwrap_or(before.len()));
        let (speaker, who, words) = match (name.trim_end(), words) {
            (who, Some(words)) if self.lexicon.thing(who).is_some() => {
                (self.lexicon.thing(who), who, words)
            }
            (who, Some(words)) if ["narrator", "box"].contains(&&*fold(who)) => (None, who, words),
            (who, Some(_))
                if !self.is_answer || who.split(' ').count() <= 2 && !is_sentence(who) =>
            {
                return Err(self.unknown_speaker(who));
            }
            _ if self.is_answer => (self.lexicon.thing("self"), "self", line),
            _ => {
                let first = line.split(' ').next().unwrap_or_default();
                let help = match suggest(first, HEADS.iter().map(|head| head.0)) {
                    Some(head) => format!("did you mean `{head}`? A heading has no full stop"),
                    None => {
                        "write `Ada: Hello.` for a line, or `(Ada moves to attic)` for a direction"
                            .into()
                    }
                };
                return Err(mistake("this line has no speaker").help(help));
            }
        };
        let is_box = speaker.is_none() && fold(who) == "box";
        let is_own = ["speaker", "self"].contains(&&*fold(who));
        let who = fold(if is_own { &self.owner } else { who });
        let context = format!("{who} {}", if words == line { "" } else { manner });
        Ok(Op::Say { speaker, text: self.text(words, context.trim_end())?, is_box })
    }

    fn unknown_speaker(&self, who: &str) -> Mistake {
        let known = self.lexicon.words.things.iter().chain(["self", "player", "Narrator", "Box"]);
        let first = who.split(' ').next().unwrap_or_default();
        let heads = HEADS.iter().map(|head| head.0);
        let help = match suggest(who, known).or_else(|| suggest(first, heads)) {
            Some(close) => format!("did you mean `{close}`?"),
            None if self.is_answer => "if it is part of the line, write `self:` before it".into(),
            None => format!("for one who is spawned later, add the heading `cast {who}`"),
        };
        mistake(format!("unknown actor `{who}`")).help(help)
    }

    /// Words to show, maybe in quotes, and maybe with `#id` after them.
    pub fn text(&mut self, text: &str, context: &str) -> Result<TextId, Mistake> {
        let is_id = |id: &str| {
            id.starts_with(char::is_alphabetic)
                && id.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c))
        };
        let tagged = text.rsplit_once(" #").filter(|(_, id)| is_id(id));
        let (text, id) = tagged.map_or((text, None), |(text, id)| (text, Some(id)));
        if text.is_empty() {
            return Err(mistake("there are no words here"));
        }
        let template = Template::parse(text, (self.lexicon, self.glossary), &BTreeMap::new())?;
        self.texts.add(id, (&self.passage, context), text, template)
    }
}

/// Reads `a number into BIN` or `a text into NAME`: whether it is a number, and where it goes.
pub(crate) fn question(text: &str) -> Option<(bool, &str)> {
    let (sort, into) = split_at_word(crate::source::without_article(text), "into");
    let is_number =
        ["text", "number"].iter().position(|word| sort.eq_ignore_ascii_case(word))? == 1;
    Some((is_number, into.filter(|into| !into.is_empty())?))
}
