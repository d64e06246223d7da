//! The Moving AI benchmark formats: `.map`, `.scen` and `.patch`.

use std::fmt;
use std::str::FromStr;

use crate::MAX_SIDE;

/// A grid of passable and blocked cells: a Moving AI `.map`, or one patch of a patch file.
///
/// `Display` writes it as a `.map`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OctileMap {
    width: u32,
    height: u32,
    open: Vec<bool>,
}

impl OctileMap {
    /// Builds a map by asking whether each (x, y) is passable.
    pub fn from_fn(width: u32, height: u32, mut open: impl FnMut(u32, u32) -> bool) -> Self {
        let cells = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        Self { width, height, open: cells.map(|(x, y)| open(x, y)).collect() }
    }

    /// Reads a `.map`. `.`, `G` and `S` are passable; `@`, `O`, `T` and `W` are blocked.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let mut lines = Lines::new(text);
        let kind: String = lines.value("type")?;
        if !kind.eq_ignore_ascii_case("octile") {
            return Err(lines.error(format!("the type is `{kind:.20}`; only `octile` is read")));
        }
        let map = lines.grid()?;
        lines.end(&format!("more rows than the height, {}", map.height))?;
        Ok(map)
    }

    /// Reads the patch file of a version 2 scenario. A patch's id is its index.
    pub fn parse_patches(text: &str) -> Result<Vec<Self>, ParseError> {
        let mut lines = Lines::new(text);
        let kind: String = lines.value("type")?;
        if !kind.eq_ignore_ascii_case("patch") {
            return Err(lines.error(format!("the type is `{kind:.20}`, not `patch`")));
        }
        let count: usize = lines.value("patches")?;
        let mut patches = Vec::new();
        for id in 0..count {
            if lines.value::<usize>("patch")? != id {
                return Err(lines.error(format!("expected `patch {id}`: they count up from 0")));
            }
            patches.push(lines.grid()?);
        }
        lines.end(&format!("more than the {count} patches declared"))?;
        Ok(patches)
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Whether the cell is passable. Cells outside the map are not.
    pub fn is_open(&self, x: u32, y: u32) -> bool {
        x < self.width
            && y < self.height
            && self.open[y as usize * self.width as usize + x as usize]
    }

    /// Whether each cell is passable, row by row from the top left.
    pub fn cells(&self) -> &[bool] {
        &self.open
    }
}

impl fmt::Display for OctileMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "type octile\nheight {}\nwidth {}\nmap", self.height, self.width)?;
        self.open.chunks(self.width.max(1) as usize).try_for_each(|row| {
            let row: String = row.iter().map(|&open| if open { '.' } else { '@' }).collect();
            writeln!(f, "{row}")
        })
    }
}

/// A Moving AI `.scen` file, version 1 or 2.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scenario {
    /// The width of the map that it is for; 0 in a version 1 file with no rows.
    pub width: u32,
    /// The height of the map that it is for.
    pub height: u32,
    /// In version 2, the path of the patch file, relative to the scenario. Such a scenario has no
    /// `.map`: its grid starts entirely passable.
    pub patch_file: Option<String>,
    /// The rows, in the order in which they apply.
    pub commands: Vec<Command>,
}

/// One row of a [`Scenario`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Command {
    /// Asks for a route on the grid as it then stands.
    Query(Query),
    /// Overwrites a rectangle of the grid, open and blocked cells alike.
    #[non_exhaustive]
    Patch {
        /// The index of the patch in the patch file.
        patch: usize,
        /// Where its top left cell goes, as (x, y).
        at: (u32, u32),
        /// The line of the row, from 1.
        line: u32,
    },
}

/// A route that a [`Scenario`] asks for. Both ends lie inside the scenario's size.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// The group of rows of similar length that it belongs to.
    pub bucket: u32,
    /// The start, as (x, y).
    pub start: (u32, u32),
    /// The goal, as (x, y).
    pub goal: (u32, u32),
    /// The published cost of the best route, with diagonals of √2 that cut no corner.
    pub optimal: f64,
    /// The line of the row, from 1.
    pub line: u32,
}

impl Scenario {
    /// Reads a `.scen`. Fields are separated by tabs or spaces.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let mut lines = Lines::new(text);
        match lines.value::<String>("version")?.as_str() {
            "1" | "1.0" => Self::version_1(lines),
            "2" | "2.0" => Self::version_2(lines),
            other => Err(lines.error(format!("version {other:.20} is not read; 1 and 2 are"))),
        }
    }

    /// The queries alone, in order.
    pub fn queries(&self) -> impl Iterator<Item = &Query> {
        self.commands.iter().filter_map(|command| match command {
            Command::Query(query) => Some(query),
            Command::Patch { .. } => None,
        })
    }

    /// Checks that each [`Command::Patch`] names one of `patches` and lies inside the grid.
    pub fn check_patches(&self, patches: &[OctileMap]) -> Result<(), ParseError> {
        for command in &self.commands {
            let &Command::Patch { patch, at: (x, y), line } = command else { continue };
            let message = match patches.get(patch) {
                None => format!("there is no patch {patch}: the file has {}", patches.len()),
                Some(p) if p.width > self.width - x || p.height > self.height - y => {
                    format!("patch {patch} at ({x}, {y}) reaches past the edge of the map")
                }
                Some(_) => continue,
            };
            return Err(ParseError { line, message });
        }
        Ok(())
    }

    fn version_1(mut lines: Lines<'_>) -> Result<Self, ParseError> {
        let mut scenario = Self { width: 0, height: 0, patch_file: None, commands: Vec::new() };
        while let Some(row) = lines.next() {
            let fields: Vec<&str> = row.split_whitespace().collect();
            // The map's path may itself hold spaces, so the numbers are counted from the end.
            let &[bucket, _, .., width, height, sx, sy, gx, gy, optimal] = fields.as_slice() else {
                return Err(lines.error(format!(
                    "expected 9 fields between tabs or spaces (bucket, map, width, height, \
                     start x and y, goal x and y, cost), found {}",
                    fields.len()
                )));
            };
            let size = (lines.side(width, "width")?, lines.side(height, "height")?);
            if scenario.commands.is_empty() {
                (scenario.width, scenario.height) = size;
            } else if size != (scenario.width, scenario.height) {
                return Err(lines.error(format!(
                    "this row is for a {}x{} map, but the first is for {}x{}",
                    size.0, size.1, scenario.width, scenario.height
                )));
            }
            scenario.commands.push(lines.query(size, [bucket, sx, sy, gx, gy, optimal])?);
        }
        Ok(scenario)
    }

    fn version_2(mut lines: Lines<'_>) -> Result<Self, ParseError> {
        let size @ (width, height) = lines.size()?;
        let costs: Vec<&str> = lines.after("cost")?.split_whitespace().collect();
        let columns: usize = lines.number(costs.first().unwrap_or(&""), "number of costs")?;
        let octile = costs.iter().skip(1).position(|name| name.eq_ignore_ascii_case("octile"));
        let Some(octile) = octile.filter(|_| columns == costs.len() - 1) else {
            return Err(lines.error("expected `cost N` and N names, one of them `octile`"));
        };
        let patch_file = Some(lines.after("patch")?.to_owned());
        lines.after("commands")?;
        let mut commands = Vec::new();
        while let Some(row) = lines.next() {
            commands.push(match *row.split_whitespace().collect::<Vec<_>>() {
                ["Q" | "q", bucket, sx, sy, gx, gy, ref costs @ ..] if costs.len() == columns => {
                    lines.query(size, [bucket, sx, sy, gx, gy, costs[octile]])?
                }
                ["P" | "p", _, patch, x, y] => Command::Patch {
                    patch: lines.number(patch, "patch")?,
                    at: lines.cell(size, x, y)?,
                    line: lines.line,
                },
                _ => {
                    return Err(lines.error(format!(
                        "expected `P bucket patch x y`, or `Q bucket x y x y` and {columns} cost(s)"
                    )));
                }
            });
        }
        Ok(Self { width, height, patch_file, commands })
    }
}

/// Why a Moving AI file was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct ParseError {
    /// The line at fault, from 1.
    pub line: u32,
    /// What is wrong with it.
    pub message: String,
}

/// The lines of a file that are not blank, trimmed.
struct Lines<'a> {
    rest: std::str::SplitTerminator<'a, char>,
    /// The number of the line last returned.
    line: u32,
}

impl<'a> Lines<'a> {
    fn new(text: &'a str) -> Self {
        let end = if text.contains('\n') { '\n' } else { '\r' };
        Self { rest: text.trim_start_matches('\u{feff}').split_terminator(end), line: 0 }
    }

    fn next(&mut self) -> Option<&'a str> {
        self.rest.by_ref().inspect(|_| self.line += 1).map(str::trim).find(|line| !line.is_empty())
    }

    fn error(&self, message: impl Into<String>) -> ParseError {
        ParseError { line: self.line.max(1), message: message.into() }
    }

    fn end(&mut self, otherwise: &str) -> Result<(), ParseError> {
        self.next().map_or(Ok(()), |_| Err(self.error(otherwise)))
    }

    /// What follows `key`, which must open the next line.
    fn after(&mut self, key: &str) -> Result<&'a str, ParseError> {
        let line =
            self.next().ok_or_else(|| self.error(format!("the file ends before `{key}`")))?;
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        if word.eq_ignore_ascii_case(key) {
            Ok(rest.trim())
        } else {
            Err(self.error(format!("expected `{key}`, found `{:.20}`", word)))
        }
    }

    fn value<T: FromStr>(&mut self, key: &str) -> Result<T, ParseError> {
        let text = self.after(key)?;
        self.number(text, key)
    }

    fn number<T: FromStr>(&self, text: &str, what: &str) -> Result<T, ParseError> {
        text.parse().map_err(|_| self.error(format!("`{text:.20}` is not a valid {what}")))
    }

    fn side(&self, text: &str, what: &str) -> Result<u32, ParseError> {
        match self.number(text, what)? {
            side @ 1..=MAX_SIDE => Ok(side),
            side => Err(self.error(format!("the {what} is {side}; it must be 1 to {MAX_SIDE}"))),
        }
    }

    /// The `height` and `width` lines, as (width, height).
    fn size(&mut self) -> Result<(u32, u32), ParseError> {
        let height = self.after("height").and_then(|text| self.side(text, "height"))?;
        let width = self.after("width").and_then(|text| self.side(text, "width"))?;
        Ok((width, height))
    }

    fn cell(
        &self,
        (width, height): (u32, u32),
        x: &str,
        y: &str,
    ) -> Result<(u32, u32), ParseError> {
        let (x, y) = (self.number(x, "column")?, self.number(y, "row")?);
        if x >= width || y >= height {
            return Err(self.error(format!("({x}, {y}) is outside the {width}x{height} map")));
        }
        Ok((x, y))
    }

    fn query(&self, size: (u32, u32), fields: [&str; 6]) -> Result<Command, ParseError> {
        let [bucket, sx, sy, gx, gy, cost] = fields;
        let optimal: f64 = self.number(cost, "cost")?;
        if !optimal.is_finite() {
            return Err(self.error(format!("`{cost:.20}` is not a valid cost")));
        }
        Ok(Command::Query(Query {
            bucket: self.number(bucket, "bucket")?,
            start: self.cell(size, sx, sy)?,
            goal: self.cell(size, gx, gy)?,
            optimal,
            line: self.line,
        }))
    }

    fn grid(&mut self) -> Result<OctileMap, ParseError> {
        let (width, height) = self.size()?;
        self.after("map")?;
        let mut open = Vec::new();
        for y in 0..height {
            let row = self
                .next()
                .ok_or_else(|| self.error(format!("the file ends after {y} of {height} rows")))?;
            let before = open.len();
            for letter in row.chars() {
                open.push(match letter.to_ascii_uppercase() {
                    '.' | 'G' | 'S' => true,
                    '@' | 'O' | 'T' | 'W' => false,
                    _ => {
                        return Err(self.error(format!(
                            "{letter:?} is not a cell: `.GS` are passable and `@OTW` blocked"
                        )));
                    }
                });
            }
            let found = open.len() - before;
            if found != width as usize {
                return Err(self.error(format!("this row has {found} cells; the width is {width}")));
            }
        }
        Ok(OctileMap { width, height, open })
    }
}
