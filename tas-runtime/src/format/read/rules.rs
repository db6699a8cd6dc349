//! Local rules with their updates, and global rules.

use itertools::Itertools;
use tas_core::model::{
    Formula, GlobalKind, GlobalRule, Location, Move, Part, Rule, Shared, Update,
};
use winnow::Parser;
use winnow::combinator::{alt, delimited, opt, preceded, separated, separated_pair, terminated};
use winnow::stream::Offset;

use super::error::{Mistake, Parsed};
use super::expression::{condition, linear};
use super::scope::{Input, MAX_EXPANSION};
use super::token::{accept, blanks, block, end, keyword, label, name, symbol};

/// `id: from -> to when (guard) must (condition) do { updates };`
pub(super) fn rule<'s>(input: &mut Input<'s>) -> Parsed<'s, ()> {
    let start = input.input;
    let (id, (from, to)) = (id, step).parse_next(input)?;
    let mut rule = body(input)?.named(id).at(input.state.position(start));
    (rule.from, rule.to) = (from, to);
    let part = Part::Rule(input.state.builder.rule(rule).index());
    close(input, part, start)
}

/// Notes that `part` is the text from `start` up to here, and takes the `;` after it.
fn close<'s>(input: &mut Input<'s>, part: Part, start: &'s str) -> Parsed<'s, ()> {
    input.state.spans.push((part, &start[..input.input.offset_from(&start)]));
    accept(input, ";").map(drop)
}

/// A rule with the guard, the fairness and the updates that come next, between any two locations.
///
/// A generated file has a few hundred such texts in thousands of rules, so each is read only once.
fn body<'s>(input: &mut Input<'s>) -> Parsed<'s, Rule> {
    /// Longer texts are not remembered, which bounds the search for their end.
    const LONGEST: usize = 4096;
    /// This bounds the memory that a file without repetition wastes.
    const MOST_REMEMBERED: usize = 10_000;
    let (start, expanded) = (input.input, input.state.expanded);
    let window = (LONGEST..).find_map(|end| start.get(..end.min(start.len()))).unwrap_or_default();
    let text = window.find('}').map(|end| &start[..=end]);
    if let Some((text, (rule, expansion))) =
        text.and_then(|text| input.state.bodies.get_key_value(text))
        && expanded + expansion <= MAX_EXPANSION
    {
        let rule = rule.clone();
        (input.input, input.state.expanded) = (&start[text.len()..], expanded + expansion);
        return blanks(input).map(|()| rule);
    }
    let mut rule = Rule::new(Location::new(0), Location::new(0));
    rule.guard = clause(input, "when")?.unwrap_or(Formula::TRUE);
    rule.must = clause(input, "must")?;
    if input.starts_with([';', '}']) {
        return Ok(rule);
    }
    let expected = Mistake::Expected(input.input, "`when (…)` or `do { … }`");
    opt(keyword("do")).parse_next(input)?.ok_or(expected)?;
    block(|input: &mut Input<'s>| update(input, &mut rule)).parse_next(input)?;
    // `text` is not what was just read if a comment holds a brace or follows the last one.
    let read = start[..input.input.offset_from(&start)].trim_end();
    if text == Some(read) && input.state.bodies.len() < MOST_REMEMBERED {
        input.state.bodies.insert(read, (rule.clone(), input.state.expanded - expanded));
    }
    Ok(rule)
}

/// `name: each (low, high) when (condition) must { send a -> b; recv c -> d; };`
pub(super) fn global_rule<'s>(input: &mut Input<'s>) -> Parsed<'s, ()> {
    let start = input.input;
    let id = id(input)?;
    let kind = match name(input)? {
        "each" => GlobalKind::Each,
        "max" => GlobalKind::Max,
        other => return Err(Mistake::wrong(other, "a global rule is `each` or `max`")),
    };
    let low = preceded(symbol("("), linear).parse_next(input)?;
    let mut rule = GlobalRule::new(id, kind, low).at(input.state.position(start));
    if accept(input, ",")? {
        rule.high = Some(linear(input)?);
    }
    symbol(")").parse_next(input)?;
    rule.guard = clause(input, "when")?.unwrap_or(Formula::TRUE);
    rule.must = opt(keyword("must")).parse_next(input)?.is_some();
    let one_move = |input: &mut Input<'s>| {
        let moves = match name(input)? {
            "send" => &mut rule.sends,
            "recv" => &mut rule.receives,
            other => return Err(Mistake::wrong(other, "a move is `send` or `recv`")),
        };
        let (from, to) = terminated(step, end).parse_next(input)?;
        moves.push(Move { from, to });
        Ok(())
    };
    block(one_move).parse_next(input)?;
    // A file may repeat a receive, which changes nothing.
    rule.receives = rule.receives.iter().copied().unique().collect();
    let part = Part::GlobalRule(input.state.builder.global_rule(rule).index());
    close(input, part, start)
}

/// The name of a rule with its colon, or nothing.
fn id<'s>(input: &mut Input<'s>) -> Parsed<'s, &'s str> {
    if input.starts_with(|it: char| it.is_ascii_digit()) {
        return terminated(label, symbol(":")).parse_next(input);
    }
    Ok(opt(terminated(label, symbol(":"))).parse_next(input)?.unwrap_or_default())
}

fn step<'s>(input: &mut Input<'s>) -> Parsed<'s, (Location, Location)> {
    let location = |input: &mut Input<'s>| name(input).and_then(|name| input.state.location(name));
    separated_pair(location, symbol("->"), location).parse_next(input)
}

/// The condition after `word`, if that word comes next.
fn clause<'s>(input: &mut Input<'s>, word: &'static str) -> Parsed<'s, Option<Formula>> {
    opt(keyword(word)).parse_next(input)?.map(|()| condition(input)).transpose()
}

/// `x' == e`, `x' := e`, `unchanged(x, y)` or `reset(x, y)`.
fn update<'s>(input: &mut Input<'s>, rule: &mut Rule) -> Parsed<'s, ()> {
    let word = name(input)?;
    if matches!(word, "unchanged" | "reset") && input.starts_with('(') {
        let mut list = delimited(symbol("("), separated(0.., name, symbol(",")), symbol(")"));
        let names: Vec<_> = list.parse_next(input)?;
        let update = if word == "reset" { Update::Set(0) } else { Update::Add(0) };
        for name in names {
            record(rule, name, input.state.shared(name)?, update)?;
        }
        return end(input);
    }
    let variable = input.state.shared(word)?;
    (symbol("'"), alt((symbol(":="), symbol("==")))).parse_next(input)?;
    let (value, text) = terminated(linear.with_taken(), end).parse_next(input)?;
    let update = match value.as_constant() {
        Some(constant) => Some(Update::Set(constant)),
        None => (value - variable).as_constant().map(Update::Add),
    };
    let why =
        format_args!("the new value must be a constant, or `{word}` plus or minus a constant");
    record(rule, word, variable, update.ok_or_else(|| Mistake::wrong(text, why))?)
}

/// A change wins over "unchanged". Two different changes of one variable are a mistake.
fn record<'s>(rule: &mut Rule, name: &'s str, variable: Shared, update: Update) -> Parsed<'s, ()> {
    if update == Update::Add(0) {
        return Ok(());
    }
    match rule.updates.binary_search_by_key(&variable, |(known, _)| *known) {
        Err(at) => rule.updates.insert(at, (variable, update)),
        Ok(at) if rule.updates[at].1 == update => {}
        Ok(_) => return Err(Mistake::wrong(name, format!("`{name}` is updated twice"))),
    }
    Ok(())
}
