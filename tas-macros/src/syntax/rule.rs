//! Local and global rules.

use syn::parse::ParseStream;
use syn::{Lit, Token, token};
use tas_model::{GlobalKind, Update};

use super::expression::{Expr, ExprKind};
use super::name::Name;
use super::tokens::{
    braces, eat, eat_word, expect, is_word, one_of, operator, parentheses, separated,
};
use crate::errors::At;

pub struct Rule {
    pub name: Option<Name>,
    /// Whether the name is a number or a string, which declares nothing.
    pub is_label: bool,
    pub moves: Moves,
    pub guard: Option<Expr>,
    pub updates: Vec<Assignment>,
    pub must: Option<Expr>,
}

/// `A | B => C | D`
pub type Moves = (Vec<Name>, Vec<Name>);

/// A variable, what is done to it, and the amount.
pub type Assignment = (Name, fn(i64) -> Update, Expr);

pub struct Global {
    pub kind: GlobalKind,
    pub name: Name,
    pub low: Option<Expr>,
    /// The greatest number of senders.
    pub high: Option<Expr>,
    pub guard: Option<Expr>,
    pub must: bool,
    pub sends: Vec<Moves>,
    pub receives: Vec<Moves>,
}

pub fn rule(input: ParseStream) -> syn::Result<Rule> {
    let is_label = input.peek(Lit);
    let mut name = None;
    if is_label || input.peek2(Token![:]) {
        name = Some(if is_label { label(input)? } else { Name::plain(input)? });
        expect(input, ":")?;
    }
    let (moves, guard) = (moves(input)?, condition(input)?);
    let mut must = fairness(input)?;
    let mut updates = Vec::new();
    if input.peek(token::Brace) {
        updates = braces(input, |inside| terminated(inside, update))?;
        if must.is_none() {
            must = fairness(input)?;
        }
    }
    Ok(Rule { name, is_label, moves, guard, updates, must })
}

fn label(input: ParseStream) -> syn::Result<Name> {
    let at = At::from(input.span());
    match input.parse()? {
        Lit::Int(number) => Ok(Name { text: number.to_string(), at }),
        Lit::Str(text) => Ok(Name { text: text.value(), at }),
        _ => Err(at.error("a rule's label is a name, a number or a string")),
    }
}

fn moves(input: ParseStream) -> syn::Result<Moves> {
    let alternatives = || separated(input, "|", || Name::dotted(input)?.without_data(input));
    Ok((alternatives()?, expect(input, "=>").and_then(|_| alternatives())?))
}

fn condition(input: ParseStream) -> syn::Result<Option<Expr>> {
    if is_word(input, "when") {
        return Err(input.error("write `if`, not `when`"));
    }
    eat_word(input, "if").then(|| Expr::parse(input)).transpose()
}

/// `, must` or `, must if condition`
fn fairness(input: ParseStream) -> syn::Result<Option<Expr>> {
    if is_word(input, "must") {
        return Err(input.error("put a comma before `must`"));
    }
    let Some(at) = eat(input, ",") else { return Ok(None) };
    one_of(input, &["must"])?;
    Ok(Some(condition(input)?.unwrap_or(Expr { kind: ExprKind::Truth(true), at })))
}

fn update(input: ParseStream) -> syn::Result<Assignment> {
    let variable = Name::dotted(input)?.without_data(input)?;
    let changes: [(_, fn(_) -> _); 3] = [
        ("+=", Update::Add),
        ("-=", |by: i64| Update::Add(by.saturating_neg())),
        ("=", Update::Set),
    ];
    let found = changes.into_iter().find(|(symbol, _)| eat(input, symbol).is_some());
    let expected = || input.error(format!("expected `+=`, `-=` or `=`, as in `{variable} += 1`"));
    let (_, change) = found.ok_or_else(expected)?;
    Ok((variable, change, Expr::parse(input)?))
}

/// Parses elements that each end in `;`, which the last may lack.
fn terminated<T>(
    input: ParseStream,
    element: impl Fn(ParseStream) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let mut elements = Vec::new();
    while !input.is_empty() {
        elements.push(element(input)?);
        if !input.is_empty() {
            expect(input, ";")?;
        }
    }
    Ok(elements)
}

pub fn global(input: ParseStream) -> syn::Result<Global> {
    let kind =
        if one_of(input, &["each", "max"])? == "each" { GlobalKind::Each } else { GlobalKind::Max };
    let name = Name::plain(input)?;
    let (low, high) = parentheses(input, |inside| range(inside, "senders"))?;
    let guard = condition(input)?;
    let must = match eat(input, ",") {
        Some(_) => one_of(input, &["must"]).map(|_| true)?,
        None => eat_word(input, "must"),
    };
    let step = |input: ParseStream| Ok((one_of(input, &["send", "recv"])?, moves(input)?));
    let (mut sends, mut receives) = (Vec::new(), Vec::new());
    for (verb, moves) in braces(input, |inside| terminated(inside, step))? {
        if verb == "send" { &mut sends } else { &mut receives }.push(moves);
    }
    Ok(Global { kind, name, low, high, guard, must, sends, receives })
}

/// The least and the greatest number in a range.
pub fn range(input: ParseStream, of: &str) -> syn::Result<(Option<Expr>, Option<Expr>)> {
    let low = (!input.peek(Token![..])).then(|| Expr::parse(input)).transpose()?;
    if eat(input, "..=").is_some() {
        return Ok((low, Some(Expr::parse(input)?)));
    }
    if eat(input, "..").is_none() {
        return Err(input.error(format!("expected a range of {of}: `low..` or `low..=high`")));
    }
    let end = (!input.is_empty() && !matches!(operator(input), Some("," | ";")))
        .then(|| Expr::parse(input))
        .transpose()?;
    let one_less = |end @ Expr { at, .. }| Expr::difference(end, Expr::number(1, at));
    Ok((low, end.map(one_less)))
}
