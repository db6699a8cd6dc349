//! What a file has declared so far, and where it said what.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tas_core::model::{
    Formula, Location, MAX_VARIABLES, Part, Position, Problem, Resting, Rule, Shared, Term,
};
use winnow::Stateful;
use winnow::stream::Offset;

use super::error::{Mistake, Parsed};
use super::unknowns::Unknowns;
use super::value::Value;
use crate::format::text::line_ends;
use crate::{Automaton, Builder, Template};

/// The most bytes of text that all uses of a file's `define`s may stand for, together.
pub const MAX_EXPANSION: usize = 16 << 20;

/// The text that is left, and what has been read so far.
pub(super) type Input<'s> = Stateful<&'s str, Scope<'s>>;

/// What a model file holds.
#[derive(Clone, Debug)]
pub struct ModelFile {
    /// The automaton, with the file's specifications as its properties.
    pub automaton: Automaton,
    /// What is legal in the file but may not be meant.
    pub warnings: Vec<String>,
}

/// What a model file with `unknowns` holds.
#[derive(Clone, Debug)]
pub struct TemplateFile {
    /// The automaton with its unknowns.
    pub template: Template,
    /// What is legal in the file but may not be meant.
    pub warnings: Vec<String>,
}

/// What a name stands for.
#[derive(Debug)]
pub(super) enum Meaning<'s> {
    Term(Term),
    /// A `define`, with the length of its text once the `define`s in it are written out.
    Defined(Box<Value>, usize),
    /// A `define` that could not be read yet, and why.
    Undefined(Box<Mistake<'s>>),
}

#[derive(Debug, Default)]
pub(super) struct Scope<'s> {
    pub builder: Builder,
    /// The text of each part of the model, after that of its name.
    pub spans: Vec<(Part, &'s str)>,
    pub unknowns: Unknowns,
    pub names: FxHashMap<&'s str, Meaning<'s>>,
    /// The variables declared `local`. They are kept only to explain why they cannot be used.
    pub locals: FxHashSet<&'s str>,
    /// The names given to properties, each with the number of times that it was asked for.
    claims: FxHashMap<String, usize>,
    /// The names that the file gives to several properties.
    repeated: Vec<&'s str>,
    /// The names of the `define`s that have no value yet, each with the text from its body on.
    pub defines: Vec<(&'s str, &'s str)>,
    /// The length of the text that the uses of `define`s have stood for.
    pub expanded: usize,
    /// The rules read so far, by their text after the locations, each with its part of `expanded`.
    pub bodies: FxHashMap<&'s str, (Rule, usize)>,
    /// The last position that was asked for, and the text from there on.
    cursor: (Position, &'s str),
}

impl<'s> Scope<'s> {
    pub fn new(file: &str, text: &'s str) -> Self {
        Self { cursor: (Position { file: file.into(), line: 1 }, text), ..Self::default() }
    }

    pub fn start(&mut self, name: &'s str) {
        self.builder = Automaton::builder(name);
        self.builder.resting(Resting::WhenIdle);
        self.spans.push((Part::Whole, name));
    }

    /// The position of `rest`, which must not lie before that of the last call.
    pub fn position(&mut self, rest: &'s str) -> Position {
        let (position, last) = &mut self.cursor;
        position.line += line_ends(&last[..rest.offset_from(last)]) as u32;
        *last = rest;
        position.clone()
    }

    pub fn declare(&mut self, name: &'s str, meaning: Meaning<'s>) -> Parsed<'s, ()> {
        let message = match self.names.insert(name, meaning) {
            Some(_) => format!("`{name}` is declared twice"),
            None if matches!(name, "true" | "false") => format!("`{name}` cannot be a name"),
            None if self.names.len() > MAX_VARIABLES => {
                format!("there are more than {MAX_VARIABLES} names")
            }
            None => return Ok(()),
        };
        Err(Mistake::Wrong(name, message))
    }

    /// A name that no earlier property has. Three that a file calls `p` are `p`, `p.2` and `p.3`.
    pub fn claim_name(&mut self, written: &'s str) -> String {
        let mut name = written.to_owned();
        while let Some(uses) = self.claims.get_mut(&name) {
            *uses += 1;
            name = format!("{name}.{uses}");
        }
        if name != written {
            self.repeated.push(written);
        }
        self.claims.insert(name.clone(), 1);
        name
    }

    /// What a name means in an expression.
    pub fn value(&mut self, name: &'s str) -> Parsed<'s, Value> {
        match self.names.get(name) {
            Some(Meaning::Term(term)) => Ok(Value::number(term.clone())),
            Some(Meaning::Defined(_, length)) if self.expanded + length > MAX_EXPANSION => {
                let megabytes = MAX_EXPANSION >> 20;
                let why =
                    format!("the uses of `define`s stand for more than {megabytes} MB of text");
                Err(Mistake::Wrong(name, why))
            }
            Some(Meaning::Defined(value, length)) => {
                self.expanded += length;
                Ok(Value::clone(value))
            }
            Some(Meaning::Undefined(why)) => Err(Mistake::clone(why)),
            None if matches!(name, "true" | "false") => Ok(Formula::from(name == "true").into()),
            None if self.locals.contains(name) => {
                let why = format!(
                    "`{name}` is a local variable, which only labels the locations; count the \
                     processes in those locations instead"
                );
                Err(Mistake::Wrong(name, why))
            }
            None => Err(Mistake::Undeclared(name)),
        }
    }

    pub fn location(&self, name: &'s str) -> Parsed<'s, Location> {
        self.resolve(name, "location", |meaning| match meaning {
            Meaning::Term(Term::Location(location)) => Some(*location),
            _ => None,
        })
    }

    pub fn shared(&self, name: &'s str) -> Parsed<'s, Shared> {
        self.resolve(name, "shared variable", |meaning| match meaning {
            Meaning::Term(Term::Shared(variable)) => Some(*variable),
            _ => None,
        })
    }

    fn resolve<T>(
        &self,
        name: &'s str,
        kind: &str,
        pick: impl Fn(&Meaning) -> Option<T>,
    ) -> Parsed<'s, T> {
        let Some(meaning) = self.names.get(name) else {
            let known = self.names.iter().filter(|(_, meaning)| pick(meaning).is_some());
            return Err(Mistake::unknown(kind, name, known.map(|(name, _)| *name)));
        };
        pick(meaning).ok_or_else(|| Mistake::wrong(name, format!("`{name}` is not a {kind}")))
    }

    /// Builds the automaton, and blames each of its problems on the text it came from.
    pub fn finish(self) -> Result<TemplateFile, Vec<Mistake<'s>>> {
        let automaton = self.builder.build().map_err(|error| {
            let spans: FxHashMap<_, _> = self.spans.into_iter().collect();
            let blame = |Problem { part, kind }| Mistake::wrong(spans[&part], kind);
            error.problems.into_iter().map(blame).collect_vec()
        })?;
        let repeated = self.repeated.into_iter().unique().map(|name| {
            format!(
                "several properties are named `{name}`; the later ones are `{name}.2` and so on"
            )
        });
        let warnings = free_start(&automaton).into_iter().chain(repeated).collect();
        // Names are slices of the text, so their addresses give the order of the file.
        let names = self.names.into_iter().sorted_by_key(|(name, _)| name.as_ptr());
        let defines = names.filter_map(|(name, meaning)| match meaning {
            Meaning::Defined(value, _) => Some((name.to_owned(), value.into_number().ok()?)),
            _ => None,
        });
        let template = self.unknowns.template(automaton, defines.collect());
        Ok(TemplateFile { template, warnings })
    }
}

/// The warning about the locations and variables that `inits` leaves out, if there are any.
fn free_start(automaton: &Automaton) -> Option<String> {
    const MOST_NAMED: usize = 8;
    let mentioned: FxHashSet<_> = automaton.init().iter().flat_map(Formula::terms).collect();
    let locations = automaton.locations().filter(|&location| automaton.is_initial(location));
    let terms = locations.map(Term::Location).chain(automaton.shared().map(Term::Shared));
    let mut free = terms.filter(|term| !mentioned.contains(term));
    let quoted = |term| format!("`{}`", automaton.term_name(&term));
    let named = free.by_ref().take(MOST_NAMED).map(quoted).collect_vec();
    let (names, more) = (named.join(", "), free.count());
    let (more, start) = match (named.len(), more) {
        (0, _) => return None,
        (1, _) => (String::new(), "it starts"),
        (_, 0) => (String::new(), "they start"),
        _ => (format!(" and {more} more"), "they start"),
    };
    Some(format!("`inits` does not mention {names}{more}, so {start} at any natural number"))
}
