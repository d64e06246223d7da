//! From text as a writer typed it to passages of plain lines.

use townsfolk_lang::{Def, Mistake, Report, Span, fold};
use unicode_normalization::UnicodeNormalization;

/// A heading and the lines under it.
#[derive(Clone)]
pub(crate) struct Passage {
    pub head: Head,
    /// The heading between its keyword and its colon.
    pub title: String,
    /// The heading after its colon.
    pub inline: Option<String>,
    pub heading: SourceLine,
    pub body: Vec<SourceLine>,
    pub is_built_in: bool,
}

/// A line that is neither blank nor a comment, made [`plain`].
#[derive(Clone)]
pub(crate) struct SourceLine {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Head {
    Scene,
    When,
    Whenever,
    Action,
    Topic,
    HiddenTopic,
    Persuasion,
    Greeting,
    Refusal,
    Remark,
    Gift,
    Reply,
    Quest,
    Stage,
    Ending,
    Words,
    Cast,
}

pub(crate) const HEADS: [(&str, Head); 17] = [
    ("scene", Head::Scene),
    ("when", Head::When),
    ("whenever", Head::Whenever),
    ("action", Head::Action),
    ("topic", Head::Topic),
    ("hidden topic", Head::HiddenTopic),
    ("persuasion", Head::Persuasion),
    ("greeting", Head::Greeting),
    ("refusal", Head::Refusal),
    ("remark", Head::Remark),
    ("gift", Head::Gift),
    ("reply", Head::Reply),
    ("quest", Head::Quest),
    ("stage", Head::Stage),
    ("ending", Head::Ending),
    ("words", Head::Words),
    ("cast", Head::Cast),
];

/// The longest line, in bytes.
const LONGEST: usize = 10_000;

/// Text without what a word processor does to it.
pub(crate) fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.nfc() {
        match c {
            '‘' | '’' | '‚' => plain.push('\''),
            '“' | '”' | '„' => plain.push('"'),
            '…' => plain.push_str("..."),
            '\u{feff}' | '\u{200b}' | '\u{ad}' => {}
            '\u{2011}' => plain.push('-'),
            _ if !c.is_whitespace() => plain.push(c),
            _ if plain.is_empty() || plain.ends_with(' ') => {}
            _ => plain.push(' '),
        }
    }
    plain.truncate(plain.trim_end().len());
    plain
}

/// What follows a run of words at the start of plain text, in any letter case.
pub(crate) fn after<'a>(text: &'a str, words: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(words.len())?;
    (start.eq_ignore_ascii_case(words) && (rest.is_empty() || rest.starts_with([' ', ','])))
        .then(|| rest.trim_start_matches([' ', ',']))
}

/// Splits text at its first colon, other than one in a time of day.
pub(crate) fn split_colon(text: &str) -> (&str, Option<&str>) {
    let is_digit = |c: char| c.is_ascii_digit();
    let in_time =
        |at: usize| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit);
    match text.match_indices([':', '：']).find(|&(at, sign)| sign != ":" || !in_time(at)) {
        Some((at, sign)) => (text[..at].trim_end(), Some(text[at + sign.len()..].trim_start())),
        None => (text, None),
    }
}

/// Whether text ends as a sentence does, which no heading and no keyword's line does.
pub(crate) fn is_sentence(text: &str) -> bool {
    text.trim_end_matches(['"', '\'']).ends_with(['.', '!', '?', '。', '！', '？', '—'])
}

/// A mistake that is tied to its line by the words that it quotes.
pub(crate) fn mistake(message: impl Into<String>) -> Mistake {
    Mistake::new(message, 0..0)
}

impl SourceLine {
    /// The lines of a text. `span` gives the place of each by its index.
    pub fn all(
        text: &str,
        mut span: impl FnMut(u32, &mut Report) -> Span,
        report: &mut Report,
    ) -> Vec<Self> {
        let text = text.replace("\r\n", "\n");
        let mut lines = Vec::new();
        for (index, line) in (0..).zip(text.split(['\n', '\r', '\u{b}', '\u{2028}', '\u{2029}'])) {
            if line.len() > LONGEST {
                let span = span(index, report);
                report.error(span, format!("a line has at most {LONGEST} bytes"));
                continue;
            }
            let text = plain(line);
            if !text.is_empty() && !text.starts_with('#') {
                lines.push(Self { text, span: span(index, report) });
            }
        }
        lines
    }

    /// The same line, with other text.
    pub fn with(&self, text: &str) -> Self {
        Self { text: text.into(), span: self.span }
    }

    /// The value, unless it is a mistake, which is then reported at the words that it quotes.
    pub fn check<T>(&self, result: Result<T, Mistake>, report: &mut Report) -> Option<T> {
        let tell = |mistake: Mistake| {
            let quoted = mistake.message.split('`').nth(1).filter(|quoted| !quoted.is_empty());
            let lower = self.text.to_ascii_lowercase();
            let found = quoted.and_then(|quoted| {
                let quoted = quoted.to_ascii_lowercase();
                // A mistake that has a place is one of a rule, and a heading's rule follows `if`.
                let rule = lower.find(" if ").filter(|_| !mistake.at.is_empty()).unwrap_or(0);
                let in_rule = lower[rule..].find(&quoted).map(|at| rule + at);
                Some((in_rule.or_else(|| lower.find(&quoted))?, quoted.len()))
            });
            let at = found.map_or(0..self.text.len(), |(at, length)| at..at + length);
            report.mistake(&Def::from(&*self.text).at(self.span), Mistake { at, ..mistake });
        };
        result.map_err(tell).ok()
    }

    /// The passage that this line begins, if it is a heading.
    fn heading(&self, is_name: &impl Fn(&str) -> bool) -> Option<Passage> {
        let (before, inline) = split_colon(&self.text);
        let (head, title) =
            HEADS.iter().find_map(|(word, head)| Some((*head, after(before, word)?)))?;
        let is_quoted = title.starts_with('"');
        let is_speech = is_sentence(before) && !is_quoted || inline.is_some() && is_name(before);
        // `Scene: The rescue` names the scene.
        let is_late = title.is_empty() && matches!(head, Head::Scene | Head::Quest);
        let (title, inline) =
            if is_late { (inline.unwrap_or_default(), None) } else { (title, inline) };
        (!is_speech).then(|| Passage {
            head,
            title: title.into(),
            inline: inline.filter(|text| !text.is_empty()).map(Into::into),
            heading: self.clone(),
            body: Vec::new(),
            is_built_in: false,
        })
    }
}

impl Passage {
    /// Sorts lines under their headings. Those before the first are a scene called `name`.
    pub fn all(name: &str, lines: Vec<SourceLine>, is_name: &impl Fn(&str) -> bool) -> Vec<Self> {
        let mut passages: Vec<Self> = Vec::new();
        for line in lines {
            match (line.heading(is_name), passages.last_mut()) {
                (Some(passage), _) => passages.push(passage),
                (None, Some(last)) => last.body.push(line),
                (None, None) => passages.push(Self::new(Head::Scene, name, line.span, vec![line])),
            }
        }
        passages
    }

    pub fn new(head: Head, title: &str, span: Span, body: Vec<SourceLine>) -> Self {
        let (title, inline, is_built_in) = (plain(title), None, false);
        let heading = SourceLine { text: format!("{} {title}", head.word()), span };
        Self { head, title, inline, heading, body, is_built_in }
    }

    /// The script: what follows the heading's colon, and the lines below.
    pub fn script(&self) -> Vec<SourceLine> {
        let inline = self.inline.iter().map(|text| self.heading.with(text));
        inline.chain(self.body.iter().cloned()).collect()
    }
}

impl Head {
    pub fn word(self) -> &'static str {
        HEADS.iter().find(|head| head.1 == self).map_or("", |head| head.0)
    }
}

/// A name as one word of the rule language, or as part of a line's id.
pub(crate) fn identifier(name: &str) -> String {
    let words = name.replace('\'', "").replace(|c: char| c.is_ascii_punctuation(), " ");
    fold(&words).into()
}

/// Text without `the`, `a` or `an` before it.
pub(crate) fn without_article(text: &str) -> &str {
    let rest = ["the", "an", "a"].iter().find_map(|article| after(text, article));
    rest.filter(|rest| !rest.is_empty()).unwrap_or(text)
}
