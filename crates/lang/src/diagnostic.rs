use std::{fmt, ops::Range};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Def, suggest};

/// One problem in a world's definition. It prints with its line of source underlined.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether the world can still run.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// How it might be put right.
    pub help: Option<String>,
    /// The file, unless the definition came from code.
    pub file: Option<String>,
    /// The line, from 1.
    pub line: Option<usize>,
    /// The column in characters, from 1.
    pub column: Option<usize>,
    excerpt: Option<(String, Range<usize>)>,
}

/// How bad a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The world cannot be built.
    Error,
    /// The world runs, but probably not as meant.
    Warning,
}

impl Diagnostic {
    /// An error that points at no source.
    #[doc(hidden)]
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            help: None,
            file: None,
            line: None,
            column: None,
            excerpt: None,
        }
    }

    /// Adds advice, if there is any.
    #[doc(hidden)]
    pub fn advise(&mut self, help: impl Into<Option<String>>) -> &mut Self {
        self.help = help.into();
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let title = match (&self.excerpt, &self.file, self.line) {
            (None, Some(file), Some(line)) => format!("{file}:{line}: {}", self.message),
            (None, Some(file), None) => format!("{file}: {}", self.message),
            _ => self.message.clone(),
        };
        let mut group = Group::with_title(level.primary_title(title));
        if let Some((source, range)) = &self.excerpt {
            let snippet = Snippet::source(source).line_start(self.line.unwrap_or(1));
            let mark = AnnotationKind::Primary.span(range.clone());
            group = group.element(snippet.path(self.file.as_deref()).annotation(mark));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

/// A problem within one piece of text, such as a condition, before it is tied to a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Mistake {
    /// What is wrong.
    pub message: String,
    /// How it might be put right.
    pub help: Option<String>,
    /// The bytes of the text that are at fault.
    pub at: Range<usize>,
}

impl Mistake {
    /// A mistake with no advice.
    pub fn new(message: impl Into<String>, at: Range<usize>) -> Self {
        Self { message: message.into(), help: None, at }
    }

    /// An unknown name, with the closest candidate as advice, or else all of a short list.
    pub fn unknown<'a>(
        what: &str,
        name: &str,
        candidates: impl IntoIterator<Item = &'a str>,
        at: Range<usize>,
    ) -> Self {
        const LISTED: usize = 20;
        // A name in brackets is the library's own, which nobody can write.
        let candidates: Vec<_> = candidates.into_iter().filter(|it| !it.starts_with('(')).collect();
        let help = match suggest(name, candidates.iter().copied()) {
            Some(close) => Some(format!("did you mean `{close}`?")),
            None if (1..=LISTED).contains(&candidates.len()) => {
                Some(format!("expected one of: {}", candidates.join(", ")))
            }
            None => None,
        };
        Self { message: format!("unknown {what} `{name}`"), help, at }
    }

    /// Adds advice.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// The same mistake, for text that starts `offset` bytes into a longer one.
    pub fn shift(self, offset: usize) -> Self {
        Self { at: self.at.start + offset..self.at.end + offset, ..self }
    }
}

/// Where a definition stands in a file of a [`Report`]. The default is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The file's index plus one.
    file: u32,
    start: u32,
    end: u32,
    /// Whether the span is a string's text byte for byte, so that offsets into it carry over.
    verbatim: bool,
}

impl Span {
    pub(crate) fn within(self, range: Range<usize>, verbatim: bool) -> Self {
        Self { file: self.file, start: range.start as u32, end: range.end as u32, verbatim }
    }
}

/// The source files of a world, and every problem found in them so far.
#[derive(Debug, Default)]
pub struct Report {
    files: Vec<SourceFile>,
    diagnostics: Vec<Diagnostic>,
    /// The newest is not counted yet, since its severity can still change.
    newest: Option<Diagnostic>,
    /// How many errors and how many warnings there were, kept or not.
    counts: [usize; 2],
}

/// The most errors that are kept, and the most warnings.
const MOST_KEPT: usize = 1000;

#[derive(Debug, Default)]
struct SourceFile {
    name: String,
    text: String,
    /// Empty if the text is not kept. A span's start is then its line, or 0 for none.
    line_starts: Vec<usize>,
}

impl Report {
    pub(crate) fn add_file(&mut self, name: &str, text: &str) -> Span {
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        self.files.push(SourceFile { name: name.into(), text: text.into(), line_starts });
        Span { file: self.files.len() as u32, ..Span::default() }
    }

    /// A span for a line of a file whose text is not kept, such as a level.
    pub fn origin(&mut self, name: &str, line: Option<u32>) -> Span {
        let known = self.files.last().is_some_and(|f| f.name == name && f.line_starts.is_empty());
        if !known {
            self.files.push(SourceFile { name: name.into(), ..SourceFile::default() });
        }
        Span { file: self.files.len() as u32, start: line.unwrap_or(0), ..Span::default() }
    }

    /// The name of the file that the span is in.
    pub fn file_name(&self, span: Span) -> Option<&str> {
        self.file(span).map(|file| &*file.name)
    }

    /// `file:line`, or "code" for what was defined there.
    pub fn locate(&self, span: Span) -> String {
        match self.file(span) {
            Some(file) => format!("{}:{}", file.name, file.line_of(span.start as usize)),
            None => "code".into(),
        }
    }

    fn file(&self, span: Span) -> Option<&SourceFile> {
        self.files.get(span.file.checked_sub(1)? as usize)
    }

    /// Records a diagnostic as it is.
    pub fn push(&mut self, diagnostic: Diagnostic) -> &mut Diagnostic {
        self.count_newest();
        self.newest.insert(diagnostic)
    }

    fn count_newest(&mut self) {
        if let Some(newest) = self.newest.take() {
            let count = &mut self.counts[usize::from(newest.severity == Severity::Warning)];
            *count += 1;
            self.diagnostics.extend((*count <= MOST_KEPT).then_some(newest));
        }
    }

    /// Whether further errors are only counted, so that it is no use describing them.
    fn is_full(&self) -> bool {
        self.counts[0] >= MOST_KEPT
    }

    /// Records an error at a span.
    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.push(self.at(if self.is_full() { Span::default() } else { span }, message.into()))
    }

    fn at(&self, span: Span, message: String) -> Diagnostic {
        let mut diagnostic = Diagnostic::error(message);
        if let Some(file) = self.file(span) {
            file.point(&mut diagnostic, span.start as usize..span.end as usize);
        }
        diagnostic
    }

    /// Records a warning at a span.
    pub fn warning(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.push(Diagnostic { severity: Severity::Warning, ..self.at(span, message.into()) })
    }

    /// Records that `name` is none of the candidates, with a suggestion.
    pub fn unknown<'a>(
        &mut self,
        span: Span,
        what: &str,
        name: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> &mut Diagnostic {
        let candidates = candidates.into_iter().take(if self.is_full() { 0 } else { usize::MAX });
        let Mistake { message, help, .. } = Mistake::unknown(what, name, candidates, 0..0);
        self.error(span, message).advise(help)
    }

    /// Records a mistake in the text of a string definition, pointing into the string.
    pub fn mistake(&mut self, def: &Def, mistake: Mistake) {
        let Mistake { message, help, at } = mistake;
        let start = def.span.start as usize;
        let span = match def.span.verbatim {
            true => def.span.within(start + at.start..start + at.end, false),
            false => def.span,
        };
        let diagnostic = self.error(span, message).advise(help);
        if diagnostic.excerpt.is_none() {
            let text = def.text().filter(|text| text.get(at.clone()).is_some());
            diagnostic.excerpt = text.map(|text| (text.to_owned(), at));
        }
    }

    /// Reads a string definition with `parse`, recording the mistake if there is one.
    pub fn read<T>(
        &mut self,
        def: &Def,
        parse: impl FnOnce(&str) -> Result<T, Mistake>,
    ) -> Option<T> {
        parse(def.text()?).map_err(|mistake| self.mistake(def, mistake)).ok()
    }

    /// Whether any problem so far is an error.
    pub fn has_errors(&self) -> bool {
        self.error_count() > 0
    }

    /// How many of the problems so far are errors.
    pub fn error_count(&self) -> usize {
        self.counts[0] + self.newest.iter().filter(|it| it.severity == Severity::Error).count()
    }

    /// Every problem, each once, by file and line.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.count_newest();
        let place = |d: &Diagnostic| (d.file.clone(), d.line, d.column, d.message.clone());
        self.diagnostics.sort_by_cached_key(place);
        self.diagnostics.dedup();
        let sorts = [(Severity::Error, "errors"), (Severity::Warning, "warnings")];
        for ((severity, noun), count) in sorts.into_iter().zip(self.counts) {
            if count > MOST_KEPT {
                let message = format!("{} more {noun} are not shown", count - MOST_KEPT);
                self.diagnostics.push(Diagnostic { severity, ..Diagnostic::error(message) });
            }
        }
        self.diagnostics
    }
}

impl SourceFile {
    fn line_of(&self, offset: usize) -> usize {
        if self.line_starts.is_empty() {
            return offset;
        }
        self.line_starts.partition_point(|&start| start <= offset)
    }

    fn point(&self, diagnostic: &mut Diagnostic, range: Range<usize>) {
        /// Bytes kept on each side, so that many errors on one huge line stay cheap.
        const CONTEXT: usize = 400;
        diagnostic.file = Some(self.name.clone());
        if self.line_starts.is_empty() {
            diagnostic.line = Some(range.start).filter(|&line| line > 0);
            return;
        }
        let text = &self.text;
        let start = text.floor_char_boundary(range.start);
        let line = self.line_of(start);
        let line_start = self.line_starts[line - 1];
        let line_end = self.line_starts.get(line).map_or(text.len(), |next| next - 1);
        let from = text.floor_char_boundary(start.saturating_sub(CONTEXT)).max(line_start);
        let to = text.floor_char_boundary(start + CONTEXT).min(line_end);
        let end = text.floor_char_boundary(range.end).clamp(start, to);
        diagnostic.line = Some(line);
        diagnostic.column = Some(text[line_start..start].chars().count() + 1);
        diagnostic.excerpt = Some((text[from..to].into(), start - from..end - from));
    }
}
