//! The header, the declarations and the sections of a file.

use tas_core::model::{ClaimKind, ConditionKind, Formula, Resting, Start, Term};
use winnow::Parser;
use winnow::combinator::{alt, delimited, not, opt, peek, repeat, separated, terminated};
use winnow::stream::Offset;
use winnow::token::none_of;

use super::error::{Mistake, Parsed};
use super::expression::{condition, expression};
use super::rules::{global_rule, rule};
use super::scope::{Input, Meaning, Scope};
use super::token::{accept, blanks, block, end, keyword, label, name, number, symbol};

const HEADERS: [&str; 5] = ["skel", "ta", "TA", "threshAuto", "thresholdAutomaton"];

type Reader = for<'s> fn(&mut Input<'s>) -> Parsed<'s, ()>;

/// What may follow each word that starts a declaration.
const DECLARATIONS: [(&str, Reader); 5] = [
    ("local", |input| list(input).map(|names| input.state.locals.extend(names))),
    ("shared", |input| names(input, shared)),
    ("parameters", |input| names(input, |to, name| Term::Parameter(to.builder.parameter(name)))),
    ("define", define),
    ("rest", rest),
];

/// The items of each section.
const SECTIONS: [(&str, Reader); 9] = [
    ("assumptions", |input| section_item(input, ConditionKind::Assumption)),
    ("assume", |input| section_item(input, ConditionKind::Assumption)),
    ("locations", location),
    ("inits", |input| section_item(input, ConditionKind::Init)),
    ("rules", rule),
    ("actions", global_rule),
    ("fairness", |input| section_item(input, ConditionKind::Fairness)),
    ("specifications", claim),
    ("spec", claim),
];

pub(super) fn file<'s>(input: &mut Input<'s>) -> Parsed<'s, ()> {
    blanks(input)?;
    let title = match (name, opt(name)).parse_next(input)? {
        (title, None) => title,
        (header, Some(title)) if HEADERS.contains(&header) => title,
        (header, _) => return Err(Mistake::unknown("header", header, HEADERS.into_iter())),
    };
    input.state.start(title);
    let mut seen = Vec::new();
    block(|input: &mut Input<'s>| part(input, &mut seen)).parse_next(input)?;
    accept(input, ";")?;
    if !input.is_empty() {
        return Err(Mistake::Expected(input.input, "the end of the file"));
    }
    read_defines(input);
    let unread = std::mem::take(&mut input.state.defines);
    unread.into_iter().try_for_each(|(name, _)| input.state.value(name).map(drop))
}

/// A declaration or a section. `seen` has the sections before it.
fn part<'s>(input: &mut Input<'s>, seen: &mut Vec<&'s str>) -> Parsed<'s, ()> {
    let expected = Mistake::Expected(input.input, "a declaration, a section or `}`");
    let word = opt(name).parse_next(input)?.ok_or(expected)?;
    let find = |table: &[(&str, Reader)]| table.iter().find(|row| row.0 == word).map(|row| row.1);
    if let Some(declaration) = find(&DECLARATIONS) {
        declaration(input)
    } else if seen.contains(&word) {
        Err(Mistake::wrong(word, format!("there is already a section `{word}`")))
    } else if let Some(item) = find(&SECTIONS) {
        seen.push(word);
        read_defines(input);
        // The count in parentheses is often wrong.
        if accept(input, "(")? {
            (opt(number), symbol(")")).parse_next(input)?;
        }
        terminated(block(item), opt(symbol(";"))).parse_next(input)
    } else if word == "unknowns" && !input.state.unknowns.allowed {
        let why = "a file with `unknowns` is a template; `tas solve` finds their values";
        Err(Mistake::wrong(word, why))
    } else if word == "unknowns" {
        names(input, |scope, name| scope.unknowns.declare(name, &mut scope.builder))
    } else {
        let known = DECLARATIONS.iter().chain(&SECTIONS).map(|(word, _)| *word);
        Err(Mistake::unknown("declaration or section", word, known))
    }
}

fn list<'s>(input: &mut Input<'s>) -> Parsed<'s, Vec<&'s str>> {
    terminated(separated(0.., name, symbol(",")), end).parse_next(input)
}

fn names<'s>(input: &mut Input<'s>, add: fn(&mut Scope, &str) -> Term) -> Parsed<'s, ()> {
    list(input)?.into_iter().try_for_each(|name| {
        let term = add(&mut input.state, name);
        input.state.declare(name, Meaning::Term(term))
    })
}

fn shared(scope: &mut Scope, name: &str) -> Term {
    Term::Shared(scope.builder.shared_from(name, Start::Free))
}

/// Skips the body, since it may use names that are declared after it.
fn define<'s>(input: &mut Input<'s>) -> Parsed<'s, ()> {
    let name = terminated(name, symbol("==")).parse_next(input)?;
    input.state.defines.push((name, input.input));
    let body = repeat::<_, _, (), _, _>(0.., (none_of([';', '{', '}']), blanks));
    (body, end).parse_next(input)?;
    let early = Mistake::wrong(name, format!("`{name}` is used before its definition is complete"));
    input.state.declare(name, Meaning::Undefined(Box::new(early)))
}

/// Gives a value to each `define` whose names are known by now.
fn read_defines(input: &mut Input) {
    let resume = input.input;
    for (name, body) in std::mem::take(&mut input.state.defines) {
        input.input = body;
        let before = input.state.expanded;
        let meaning = match terminated(expression, peek(end)).parse_next(input) {
            Ok(value) => {
                let length = input.input.offset_from(&body) + input.state.expanded - before;
                Meaning::Defined(Box::new(value), length)
            }
            Err(mistake) => {
                input.state.defines.push((name, body));
                Meaning::Undefined(Box::new(mistake))
            }
        };
        input.state.names.insert(name, meaning);
    }
    input.input = resume;
}

fn rest<'s>(input: &mut Input<'s>) -> Parsed<'s, ()> {
    (keyword("anywhere"), end).parse_next(input)?;
    input.state.builder.resting(Resting::Anywhere);
    Ok(())
}

/// The values of the local variables, in brackets, mean nothing to a checker.
fn location<'s>(input: &mut Input<'s>) -> Parsed<'s, ()> {
    let name = name(input)?;
    if accept(input, ":")? {
        let value = alt((label, symbol(";"), symbol(","), symbol("-")));
        delimited(symbol("["), repeat::<_, _, (), _, _>(0.., value), symbol("]"))
            .parse_next(input)?;
    }
    end(input)?;
    // Every location is declared initial. The builder takes that back where `inits` sets it to 0.
    let location = input.state.builder.initial(name);
    input.state.declare(name, Meaning::Term(Term::Location(location)))
}

fn statement<'s>(input: &mut Input<'s>) -> Parsed<'s, (Formula, &'s str)> {
    terminated(condition.with_taken(), end).parse_next(input)
}

/// A condition that becomes a part of this `kind`.
fn section_item<'s>(input: &mut Input<'s>, kind: ConditionKind) -> Parsed<'s, ()> {
    let (formula, text) = statement(input)?;
    input.state.spans.push((input.state.builder.condition(kind, formula), text));
    Ok(())
}

fn claim<'s>(input: &mut Input<'s>) -> Parsed<'s, ()> {
    let witness = opt((keyword("witness"), not(symbol(":")))).parse_next(input)?;
    let kind = witness.map_or(ClaimKind::Property, |_| ClaimKind::Witness);
    let (name, _, (formula, text)) = (label, symbol(":"), statement).parse_next(input)?;
    let name = input.state.claim_name(name);
    input.state.spans.push((input.state.builder.claim(kind, name, formula), text));
    Ok(())
}
