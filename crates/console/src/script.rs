//! Script files: lines in order, with loops.

use std::path::Path;

use townsfolk::World;

use crate::{Console, Error, Fallible};

/// The most lines that one script runs, and the deepest that its loops nest.
const MOST_LINES: usize = 10_000_000;
const DEEPEST: usize = 16;

struct Line<'a> {
    number: usize,
    text: &'a str,
    /// What it repeats, if it opens a loop.
    body: Option<Vec<Line<'a>>>,
}

struct Run<'a> {
    console: &'a mut Console,
    world: &'a mut World,
    /// The innermost last.
    variables: Vec<(String, String)>,
    printed: String,
    lines_left: usize,
}

type Fault = (usize, Box<dyn std::error::Error>);

pub fn run(
    console: &mut Console,
    world: &mut World,
    path: &Path,
    text: &str,
) -> Result<String, Error> {
    let outer = std::mem::replace(&mut console.folder, path.parent().unwrap_or(path).into());
    let mut run = Run {
        console,
        world,
        variables: Vec::new(),
        printed: String::new(),
        lines_left: MOST_LINES,
    };
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let result = parse(&text).and_then(|lines| run.block(&lines));
    run.console.folder = outer;
    match result {
        Ok(()) => Ok(run.printed),
        Err((number, error)) => {
            let error = Error::of(error);
            let line = error.line.or(Some((path.display().to_string(), number)));
            Err(Error { line, printed: run.printed + &error.printed, ..error })
        }
    }
}

fn first_word(text: &str) -> (String, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word.to_lowercase(), rest.trim())
}

/// Finds the loops, so that a stray `end` is reported before anything has run.
fn parse(text: &str) -> Result<Vec<Line<'_>>, Fault> {
    let (mut block, mut outer) = (Vec::new(), Vec::new());
    for (number, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim)) {
        match &*first_word(text).0 {
            "for" | "repeat" if outer.len() == DEEPEST => {
                return Err((number, format!("loops nest at most {DEEPEST} deep").into()));
            }
            "for" | "repeat" => outer.push((number, text, std::mem::take(&mut block))),
            "end" => {
                let (number, text, before) =
                    outer.pop().ok_or((number, "this `end` has no loop".into()))?;
                let body = Some(std::mem::replace(&mut block, before));
                block.push(Line { number, text, body });
            }
            _ if text.is_empty() || text.starts_with('#') => {}
            _ => block.push(Line { number, text, body: None }),
        }
    }
    outer.pop().map_or(Ok(block), |(number, ..)| Err((number, "this loop has no `end`".into())))
}

impl Run<'_> {
    fn block(&mut self, lines: &[Line<'_>]) -> Result<(), Fault> {
        for Line { number, text, body } in lines {
            let here = |error| (*number, error);
            self.spend(1).map_err(here)?;
            let text = self.expand(text).map_err(here)?;
            let Some(body) = body else {
                let printed = self.console.dispatch(self.world, &text).map_err(here)?;
                self.printed.extend(printed.lines().flat_map(|line| [line, "\n"]));
                continue;
            };
            let (name, values) = self.rounds(&text).map_err(here)?;
            for value in values {
                self.variables.push((name.clone(), value));
                self.block(body)?;
                self.variables.pop();
            }
        }
        Ok(())
    }

    fn spend(&mut self, lines: usize) -> Fallible<()> {
        let left = self.lines_left.checked_sub(lines);
        self.lines_left =
            left.ok_or_else(|| format!("a script runs at most {MOST_LINES} lines"))?;
        Ok(())
    }

    /// A loop's variable and its values.
    fn rounds(&mut self, head: &str) -> Fallible<(String, Box<dyn Iterator<Item = String>>)> {
        let (keyword, rest) = first_word(head);
        let (name, rest) = if keyword == "for" { first_word(rest) } else { (String::new(), rest) };
        let list = match first_word(rest) {
            _ if keyword == "repeat" => format!("1..{rest}"),
            (word, list) if word == "in" && !list.is_empty() && name.chars().all(is_in_name) => {
                list.into()
            }
            _ => return Err("write `for i in 1..10`, or `for tile in sand grass`".into()),
        };
        let Some((first, last)) = list.split_once("..") else {
            let words: Vec<_> = list.split_whitespace().map(String::from).collect();
            self.spend(words.len())?;
            return Ok((name, Box::new(words.into_iter())));
        };
        let whole = |text: &str| {
            text.trim()
                .parse::<i32>()
                .map_err(|_| format!("`{}` is not a whole number", text.trim()))
        };
        let range = whole(first)?..=whole(last)?;
        self.spend(range.size_hint().0)?;
        Ok((name, Box::new(range.map(|number| number.to_string()))))
    }

    fn variable(&self, name: &str) -> Option<&str> {
        let name = name.to_lowercase();
        self.variables.iter().rev().find(|known| known.0 == name).map(|known| &*known.1)
    }

    /// Replaces `$name` and `$(expression)`.
    fn expand(&self, mut rest: &str) -> Fallible<String> {
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once('$') {
            text += before;
            let end = match after.chars().next() {
                Some('(') => {
                    let mut depth = 0;
                    let closes = |it| {
                        depth += i32::from(it == '(') - i32::from(it == ')');
                        depth == 0
                    };
                    let end = after.find(closes).ok_or("a `$(` is not closed")?;
                    text += &self.work_out(&after[1..end])?;
                    end + 1
                }
                Some(first) if first.is_alphabetic() => {
                    let name = after.split(|it| !is_in_name(it)).next().unwrap_or(after);
                    text += self
                        .variable(name)
                        .ok_or_else(|| format!("no loop here has a `${name}`"))?;
                    name.len()
                }
                other => {
                    text.push('$');
                    usize::from(other == Some('$'))
                }
            };
            rest = &after[end..];
        }
        Ok(text + rest)
    }

    /// The value of an expression of the rule language, in which the loops' variables are known.
    fn work_out(&self, expression: &str) -> Fallible<String> {
        if let Some(value) = self.variable(expression.trim()) {
            return Ok(value.into());
        }
        let (mut known, mut is_field) = (String::new(), false);
        let is_break = |it: char| !is_in_name(it) && it != '_';
        for piece in expression.split_inclusive(is_break) {
            let word = piece.trim_end_matches(is_break);
            let value = self.variable(word).filter(|_| !is_field && !word.is_empty());
            known.extend([value.unwrap_or(word), piece[word.len()..].trim_start_matches('$')]);
            is_field = piece.ends_with('.');
        }
        let value = self.world.evaluate(None, None, &known)?;
        Ok(value.ok_or_else(|| format!("`{known}` has no value"))?.to_string())
    }
}

/// A variable's name has no underscore, so that `room_$x_$y` reads as it looks.
fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric()
}
