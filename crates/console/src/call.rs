use std::{path::PathBuf, str::FromStr};

use toml_edit::InlineTable;
use townsfolk::{Id, Place, Query, World};

use crate::{Console, Fallible, Outcome, words};

/// One use of a [`Command`](crate::Command): the world, and the arguments that are left to read.
pub struct Call<'a> {
    /// The running world.
    pub world: &'a mut World,
    pub(crate) console: &'a mut Console,
    pub(crate) usage: &'a str,
    pub(crate) rest: &'a str,
}

impl<'a> Call<'a> {
    /// The next argument, if there is one. Quotes keep several words together.
    pub fn optional(&mut self) -> Fallible<Option<&'a str>> {
        let Some((word, rest)) = words::split(self.rest)? else { return Ok(None) };
        self.rest = rest;
        Ok(Some(words::unquoted(word)))
    }

    /// The next argument.
    pub fn word(&mut self) -> Fallible<&'a str> {
        self.optional()?.ok_or_else(|| self.misuse("an argument is missing"))
    }

    /// The next argument, as a number.
    pub fn number<T: FromStr>(&mut self) -> Fallible<T> {
        let word = self.word()?;
        word.parse().map_err(|_| self.misuse(&format!("`{word}` is not a number that fits here")))
    }

    /// The thing that the next argument names: by its name, by its number such as `#12`, or as
    /// `here` for the one at the cursor, which is also what no argument means.
    pub fn thing(&mut self) -> Fallible<Id> {
        let word = self.optional()?;
        self.thing_called(word.unwrap_or("here"))
    }

    /// All that is left of the line, as it was typed.
    pub fn rest(&mut self) -> &'a str {
        std::mem::take(&mut self.rest).trim()
    }

    /// Refuses arguments that are left over. Call it before changing anything.
    pub fn end(&mut self) -> Fallible<()> {
        match self.rest() {
            "" => Ok(()),
            rest => Err(self.misuse(&format!("`{rest}` is one argument too many"))),
        }
    }

    /// Where the cursor is.
    pub fn cursor(&self) -> Fallible<Place> {
        let none = "there is no map for the cursor to be on; make one with `newmap NAME W H`";
        Ok(self.console.cursor(self.world).ok_or(none)?)
    }

    /// Runs another command, whose edits are exported as if they had been typed.
    pub fn run(&mut self, line: &str) -> Outcome {
        self.console.dispatch(self.world, line)
    }

    pub(crate) fn misuse(&self, what: &str) -> Box<dyn std::error::Error> {
        format!("{what}; usage: {}", self.usage).into()
    }

    pub(crate) fn peek(&self) -> Option<&'a str> {
        words::split(self.rest).ok()?.map(|(word, _)| word)
    }

    /// Passes over the next argument if it is this word.
    pub(crate) fn takes(&mut self, keyword: &str) -> bool {
        self.peek().is_some_and(|word| word.eq_ignore_ascii_case(keyword)) && self.word().is_ok()
    }

    /// The rest of the line, which may not be empty.
    pub(crate) fn text(&mut self) -> Fallible<&'a str> {
        Some(self.rest())
            .filter(|rest| !rest.is_empty())
            .ok_or_else(|| self.misuse("an argument is missing"))
    }

    /// The words up to a keyword, an option or the end.
    pub(crate) fn until(&mut self, keywords: &[&str]) -> Fallible<String> {
        let ends = |word: &str| {
            words::option(word).is_some() || keywords.iter().any(|it| it.eq_ignore_ascii_case(word))
        };
        let mut taken = Vec::new();
        while self.peek().is_some_and(|word| !ends(word)) {
            taken.push(self.word()?);
        }
        Ok(taken.join(" "))
    }

    /// The rest of the line, as `KEY=VALUE` pairs.
    pub(crate) fn options(&mut self) -> Fallible<InlineTable> {
        let mut options = InlineTable::new();
        while let Some((word, rest)) = words::split(self.rest)? {
            let (key, value) = words::option(word)
                .ok_or_else(|| self.misuse(&format!("`{word}` is not KEY=VALUE")))?;
            options.insert(World::name_key(key), words::value(value)?);
            self.rest = rest;
        }
        Ok(options)
    }

    /// The next argument as a path. In a script it is relative to the script.
    pub(crate) fn path(&mut self) -> Fallible<PathBuf> {
        let word = self.word()?;
        Ok(self.console.folder.join(word))
    }

    /// Reads `X Y` or `X,Y` on the cursor's map, the same after a map, or a name. Nothing is the
    /// cursor itself.
    pub(crate) fn place(&self, text: &str) -> Fallible<Place> {
        let words: Vec<_> = text.split([' ', ',']).filter(|word| !word.is_empty()).collect();
        let is_number = |word: &str| word.parse::<f64>().is_ok();
        Ok(match &words[..] {
            [] => self.cursor()?,
            [x, y] if is_number(x) && is_number(y) => {
                let map = self.world.map_info(self.cursor()?.map)?.name;
                self.world.place(&format!("{map} {x},{y}"))?
            }
            [map @ .., x, y] if is_number(x) && is_number(y) => {
                self.world.place(&format!("{} {x},{y}", map.join(" ")))?
            }
            _ => self.world.place(text)?,
        })
    }

    pub(crate) fn thing_called(&self, word: &str) -> Fallible<Id> {
        let (world, all) = (&*self.world, Query::default());
        match (world.find(word), word.rsplit_once('#')) {
            (Ok(id), _) => Ok(id),
            (_, Some((_, number))) => {
                let found =
                    world.find_all(&all).into_iter().find(|id| id.index().to_string() == number);
                Ok(found.ok_or_else(|| format!("nothing has the number {number}"))?)
            }
            _ if word.eq_ignore_ascii_case("here") => {
                let (cursor, player) = (self.cursor()?, self.console.player());
                let things = world.things_at(cursor);
                let found = things.iter().find(|&&id| Some(id) != player).or(things.first());
                Ok(*found.ok_or(format!("there is nothing at {}", world.describe(cursor)?))?)
            }
            (Err(error), _) => Err(error.into()),
        }
    }
}
