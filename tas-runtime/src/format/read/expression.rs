//! Expressions, by operator precedence on an explicit stack.
//!
//! Generated files nest parentheses thousands deep, which a recursive parser would not survive.

use tas_core::model::{Formula, Linear, Relation};
use winnow::Parser;
use winnow::stream::Stream;

use super::error::{Mistake, Parsed};
use super::scope::Input;
use super::token::{blanks, name, number};
use super::value::{Infix, Prefix, Value};
use crate::format::text::{is_name_part, is_name_start};

/// The most parentheses and operators of an expression that may be open at one point.
pub const MAX_PENDING: usize = 100_000;

/// What waits for the operand that is being read.
enum Pending {
    Parenthesis,
    Prefix(Prefix),
    Infix(Value, Infix),
}

impl Pending {
    /// `!`, `[]` and `<>` take a whole comparison, as in `[]loc == 0`.
    fn power(&self) -> u8 {
        match self {
            Self::Parenthesis => 0,
            Self::Infix(_, operator) => power(*operator),
            Self::Prefix(Prefix::Minus) => 8,
            Self::Prefix(_) => 4,
        }
    }
}

fn power(operator: Infix) -> u8 {
    match operator {
        Infix::Implies => 1,
        Infix::Or => 2,
        Infix::And => 3,
        Infix::Compare(_) => 5,
        Infix::Plus | Infix::Minus => 6,
        Infix::Times | Infix::Over => 7,
    }
}

/// A condition or a temporal formula.
pub(super) fn condition<'s>(input: &mut Input<'s>) -> Parsed<'s, Formula> {
    let (value, text) = expression.with_taken().parse_next(input)?;
    value.into_condition().map_err(|why| Mistake::wrong(text, why))
}

/// A linear expression.
pub(super) fn linear<'s>(input: &mut Input<'s>) -> Parsed<'s, Linear> {
    let (value, text) = expression.with_taken().parse_next(input)?;
    value.into_number().map_err(|why| Mistake::wrong(text, why))
}

/// The longest expression at the start of the input.
pub(super) fn expression<'s>(input: &mut Input<'s>) -> Parsed<'s, Value> {
    let mut stack = Vec::new();
    let mut value = operand(input, &mut stack)?;
    loop {
        let next = infix(input);
        let may_follow =
            |next| matches!(next, ')' | '(' | ';' | ',' | '{' | '}') || is_name_part(next);
        if next.is_none() && input.starts_with(|next| !may_follow(next)) {
            return Err(Mistake::Expected(input.input, "an operator"));
        }
        let least = next.map_or(1, |(operator, _)| power(operator));
        while let Some((pending, token)) = stack.pop_if(|(pending, _)| pending.power() >= least) {
            let applied = match (pending, next) {
                (Pending::Infix(_, Infix::Implies | Infix::Or), Some((Infix::Implies, _))) => {
                    let why = format!("tools disagree on `a {token} b -> c`; add parentheses");
                    return Err(Mistake::Wrong(token, why));
                }
                (Pending::Infix(left, operator), _) => {
                    left.infix(operator, value, |left, right| {
                        input.state.unknowns.multiply(left, right, &mut input.state.builder)
                    })
                }
                (Pending::Prefix(operator), _) => value.prefix(operator),
                (Pending::Parenthesis, _) => Ok(value),
            };
            value = applied.map_err(|why| Mistake::wrong(token, why))?;
        }
        if let Some((operator, length)) = next {
            stack.push((Pending::Infix(value, operator), take(input, length)?));
            value = operand(input, &mut stack)?;
        } else if stack.pop().is_none() {
            return Ok(value);
        } else if input.starts_with(')') {
            take(input, 1)?;
        } else {
            return Err(Mistake::Expected(input.input, "an operator or `)`"));
        }
    }
}

/// A name or a number. The parentheses and prefix operators before it go on the stack.
fn operand<'s>(input: &mut Input<'s>, stack: &mut Vec<(Pending, &'s str)>) -> Parsed<'s, Value> {
    while stack.len() <= MAX_PENDING {
        let (pending, length) = match input.as_bytes() {
            [b'(', ..] => (Pending::Parenthesis, 1),
            [b'!', ..] => (Pending::Prefix(Prefix::Not), 1),
            [b'-', ..] => (Pending::Prefix(Prefix::Minus), 1),
            [b'[', b']', ..] => (Pending::Prefix(Prefix::Always), 2),
            [b'<', b'>', ..] => (Pending::Prefix(Prefix::Eventually), 2),
            [b'0'..=b'9', ..] => return number(input).map(Value::number),
            _ if input.starts_with(is_name_start) => {
                return name(input).and_then(|name| input.state.value(name));
            }
            _ => return Err(Mistake::Expected(input.input, "an expression")),
        };
        stack.push((pending, take(input, length)?));
    }
    let why = format!("more than {MAX_PENDING} parentheses and operators are open here");
    Err(Mistake::Wrong(stack[MAX_PENDING].1, why))
}

/// The operator that comes next, and its length.
fn infix(input: &Input) -> Option<(Infix, usize)> {
    Some(match input.as_bytes() {
        [b'-', b'>', ..] => (Infix::Implies, 2),
        [b'|', b'|', ..] => (Infix::Or, 2),
        [b'&', b'&', ..] => (Infix::And, 2),
        [b'=', b'=', ..] => (Infix::Compare(Relation::Equal), 2),
        [b'!', b'=', ..] | [b'=', b'!', ..] => (Infix::Compare(Relation::Different), 2),
        [b'<', b'=', ..] => (Infix::Compare(Relation::AtMost), 2),
        [b'>', b'=', ..] => (Infix::Compare(Relation::AtLeast), 2),
        [b'<', ..] => (Infix::Compare(Relation::Below), 1),
        [b'>', ..] => (Infix::Compare(Relation::Above), 1),
        [b'+', ..] => (Infix::Plus, 1),
        [b'-', ..] => (Infix::Minus, 1),
        [b'*', ..] => (Infix::Times, 1),
        [b'/', ..] => (Infix::Over, 1),
        _ => return None,
    })
}

fn take<'s>(input: &mut Input<'s>, length: usize) -> Parsed<'s, &'s str> {
    let token = input.next_slice(length);
    blanks(input).map(|()| token)
}
