//! Mistakes in a model file, and how they are shown.

use std::fmt::{self, Display};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use itertools::Itertools;
use tas_core::model::{Fault, MAX_NESTING, suggestion};
use winnow::Stateful;
use winnow::error::ParserError;
use winnow::stream::Offset;

use crate::format::text::{is_name_part, line_ends};

/// More mistakes than this are only counted.
const MOST_SHOWN: usize = 10;

pub(super) type Parsed<'s, T> = Result<T, Mistake<'s>>;

/// A mistake, with the slice of the file that is to blame.
#[derive(Clone, Debug)]
pub(super) enum Mistake<'s> {
    /// The text that is left does not start with this symbol or keyword.
    Missing(&'s str, &'static str),
    /// The text that is left does not start with what is described.
    Expected(&'s str, &'static str),
    /// The text is wrong however it is read, so no alternative is tried.
    Wrong(&'s str, String),
    /// An expression uses this name, which is not declared. The suggestion is worked out only if
    /// the mistake is shown, since a `define` may use a name that is declared after it.
    Undeclared(&'s str),
}

/// Why an operator cannot take its operands.
#[derive(Debug, thiserror::Error)]
pub(super) enum Misuse {
    #[error("expected a number, found a condition")]
    NotANumber,
    #[error("expected a condition, found a number; compare it with something")]
    NotACondition,
    #[error("a formula is nested more than {MAX_NESTING} deep")]
    TooDeep,
    #[error(
        "this comparison has no linear form; divide one sum of variables at most, and do not \
         multiply the result"
    )]
    NotLinear,
    #[error("this multiplies the unknowns `{0}` and `{1}`; a product may have only one")]
    TwoUnknowns(String, String),
    #[error(transparent)]
    Arithmetic(#[from] Fault),
}

impl<'s> Mistake<'s> {
    pub fn wrong(at: &'s str, message: impl Display) -> Self {
        Self::Wrong(at, message.to_string())
    }

    /// A name that is none of `known`, with the nearest of those if it may be a typo.
    pub fn unknown<'k>(what: &str, name: &'s str, known: impl Iterator<Item = &'k str>) -> Self {
        Self::wrong(name, format!("unknown {what} `{name}`{}", suggestion(name, known)))
    }

    /// The slice of `text` to point at, and the message.
    fn explain(self, text: &'s str, names: &[&str]) -> (&'s str, String) {
        let (rest, expected) = match self {
            Self::Wrong(at, message) => return (at, message),
            Self::Undeclared(name) => {
                return Self::unknown("name", name, names.iter().copied()).explain(text, names);
            }
            Self::Missing(rest, symbol) => (rest, format!("`{symbol}`")),
            Self::Expected(rest, what) => (rest, what.to_owned()),
        };
        let word = rest.find(|it| !is_name_part(it)).unwrap_or(rest.len());
        let token = &rest[..word.max(rest.chars().next().map_or(0, char::len_utf8))];
        let found = match token {
            _ if text.contains('\0') => "binary data or UTF-16; save the file as UTF-8".to_owned(),
            "" => "the end of the file".to_owned(),
            _ if word == 0 && !token.is_ascii() => {
                format!("`{token}` ({})", token.escape_unicode())
            }
            _ => format!("`{token}`"),
        };
        // A missing `;` is shown at the end of its statement, and not on the next line.
        let end = text[..rest.offset_from(&text)].trim_end().len();
        let at = if token.is_empty() || expected == "`;`" { &text[end..end] } else { token };
        (at, format!("expected {expected}, found {found}"))
    }
}

impl<'s, S: fmt::Debug> ParserError<Stateful<&'s str, S>> for Mistake<'s> {
    type Inner = Self;

    fn from_input(input: &Stateful<&'s str, S>) -> Self {
        Self::Expected(input.input, "something else")
    }

    fn is_backtrack(&self) -> bool {
        matches!(self, Self::Missing(..) | Self::Expected(..))
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

/// Why a model file was refused. It displays each mistake with its file, its line and a caret.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{plain}")]
pub struct ReadError {
    plain: String,
    coloured: String,
}

impl ReadError {
    /// The same text as `Display` gives, with a terminal's colours.
    pub fn coloured(&self) -> &str {
        &self.coloured
    }

    pub(super) fn whole(file: &str, why: impl Display) -> Self {
        let title = Level::ERROR.primary_title(format!("cannot read {file}: {why}"));
        Self::render(&[Group::with_title(title)])
    }

    pub(super) fn new<'s>(
        file: &str,
        text: &'s str,
        names: &[&str],
        mistakes: Vec<Mistake<'s>>,
    ) -> Self {
        let hidden = mistakes.len().saturating_sub(MOST_SHOWN);
        let shown = mistakes.into_iter().take(MOST_SHOWN).map(|mistake| {
            let (at, message) = mistake.explain(text, names);
            // Only the first line of the mistake is rendered, however large the file.
            let (before, after) = text.split_at(at.offset_from(&text));
            let column = before.rsplit('\n').next().unwrap_or_default().len();
            let [length, rest] =
                [at, after].map(|part| part.lines().next().unwrap_or_default().len());
            let line = &text[before.len() - column..before.len() + rest];
            let caret =
                AnnotationKind::Primary.span(column..column + at[..length].trim_end().len());
            let number = line_ends(before) + 1;
            let snippet = Snippet::source(line).line_start(number).path(file).annotation(caret);
            Level::ERROR.primary_title(message).element(snippet)
        });
        let more = Group::with_title(Level::ERROR.primary_title(format!("and {hidden} more")));
        Self::render(&shown.chain((hidden > 0).then_some(more)).collect_vec())
    }

    fn render(groups: &[Group]) -> Self {
        let [plain, coloured] = [Renderer::plain(), Renderer::styled()]
            .map(|renderer| groups.chunks(1).map(|group| renderer.render(group)).join("\n\n"));
        Self { plain, coloured }
    }
}

/// Tests that return `Result` print errors with `Debug`, so that is the readable form too.
impl fmt::Debug for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
