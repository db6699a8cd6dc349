//! Numbers and conditions. Operators bind as in Rust, and `=>` binds loosest, to the right.

use proc_macro2::{Delimiter, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Lit, LitBool, token};
use tas_model::{MAX_NESTING, ProblemKind, Relation};

use super::name::Name;
use super::tokens::{eat, is_word, operator, parentheses, separated, whole};
use crate::errors::{At, suggestion};

const TEMPORAL: [Connective; 3] =
    [Connective::Always, Connective::Eventually, Connective::Initially];

pub struct Expr {
    pub kind: ExprKind,
    pub at: At,
}

/// Chains of one operator are flat, so that only brackets and prefixes make a tree deep.
pub enum ExprKind {
    Number(i64),
    Truth(bool),
    Name(Name),
    /// A number, and what is done to it from left to right.
    Arithmetic(Box<Expr>, Vec<(Operation, Expr)>),
    Compare(Box<Expr>, Relation, Box<Expr>),
    Connective(Connective, Vec<Expr>),
    /// What stands in for a formula with a syntax error.
    Invalid,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Connective {
    Not,
    And,
    Or,
    Implies,
    Always,
    Eventually,
    Initially,
}

impl Connective {
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Not => "!",
            Self::And => "&&",
            Self::Or => "||",
            Self::Implies => "=>",
            Self::Always => "always",
            Self::Eventually => "eventually",
            Self::Initially => "initially",
        }
    }
}

impl Expr {
    pub fn parse(input: ParseStream) -> syn::Result<Self> {
        implication(input, 0)
    }

    pub fn number(value: i64, at: At) -> Self {
        Self { kind: ExprKind::Number(value), at }
    }

    pub fn difference(left: Self, right: Self) -> Self {
        let at = left.at.to(right.at);
        Self { kind: ExprKind::Arithmetic(Box::new(left), vec![(Operation::Subtract, right)]), at }
    }

    fn connective(connective: Connective, operands: Vec<Self>) -> Self {
        let at = operands[0].at.to(operands[operands.len() - 1].at);
        Self { kind: ExprKind::Connective(connective, operands), at }
    }
}

fn implication(input: ParseStream, depth: usize) -> syn::Result<Expr> {
    let conjunction = || chain(input, Connective::And, || comparison(input, depth));
    let premise = chain(input, Connective::Or, conjunction)?;
    if eat(input, "=>").is_some() {
        let conclusion = implication(input, depth + 1)?;
        return Ok(Expr::connective(Connective::Implies, vec![premise, conclusion]));
    }
    refuse_other_notations(input).map(|()| premise)
}

/// Explains an operator of another language, if one follows a formula.
fn refuse_other_notations(input: ParseStream) -> syn::Result<()> {
    let word = ["and", "or", "implies"].into_iter().find(|word| is_word(input, word));
    let Some(found) = operator(input).or(word) else { return Ok(()) };
    let advice = match found {
        "->" | "implies" => "write `=>` for an implication",
        "<=" if is_equivalence(input) => "there is no `<=>`; write `(p => q) && (q => p)`",
        "=" => "write `==` to compare",
        "&" | "and" => "write `&&`",
        "|" | "or" => "write `||`",
        "%" => "`%` is not supported; write `a - k * (a / k)`",
        _ => return Ok(()),
    };
    Err(eat(input, found).unwrap_or(input.span().into()).error(advice))
}

fn chain(
    input: ParseStream,
    connective: Connective,
    operand: impl Fn() -> syn::Result<Expr>,
) -> syn::Result<Expr> {
    let operands = separated(input, connective.spelling(), operand)?;
    Ok(<[_; 1]>::try_from(operands)
        .map_or_else(|all| Expr::connective(connective, all), |[one]| one))
}

fn comparison(input: ParseStream, depth: usize) -> syn::Result<Expr> {
    let left = sum(input, depth)?;
    let Some((relation, _)) = relation(input) else { return Ok(left) };
    let right = sum(input, depth)?;
    if let Some((_, at)) = self::relation(input) {
        return Err(at.error("comparisons cannot be chained; join them with `&&`"));
    }
    let at = left.at.to(right.at);
    Ok(Expr { kind: ExprKind::Compare(Box::new(left), relation, Box::new(right)), at })
}

fn relation(input: ParseStream) -> Option<(Relation, At)> {
    let symbol = operator(input).filter(|_| !is_equivalence(input))?;
    let relation = Relation::ALL.into_iter().find(|relation| relation.symbol() == symbol)?;
    Some((relation, eat(input, symbol)?))
}

fn is_equivalence(input: ParseStream) -> bool {
    operator(input) == Some("<=") && input.peek3(syn::Token![>])
}

fn sum(input: ParseStream, depth: usize) -> syn::Result<Expr> {
    let factors = [("*", Operation::Multiply), ("/", Operation::Divide)];
    let product = || arithmetic(input, factors, || operand(input, depth));
    arithmetic(input, [("+", Operation::Add), ("-", Operation::Subtract)], product)
}

/// A chain of operations that bind equally tightly.
fn arithmetic(
    input: ParseStream,
    operations: [(&str, Operation); 2],
    operand: impl Fn() -> syn::Result<Expr>,
) -> syn::Result<Expr> {
    let (first, mut rest) = (operand()?, Vec::new());
    while let Some((_, operation)) = operations.iter().find(|(sign, _)| eat(input, sign).is_some())
    {
        rest.push((*operation, operand()?));
    }
    let Some((_, last)) = rest.last() else { return Ok(first) };
    Ok(Expr { at: first.at.to(last.at), kind: ExprKind::Arithmetic(Box::new(first), rest) })
}

fn operand(input: ParseStream, depth: usize) -> syn::Result<Expr> {
    let start = At::from(input.span());
    if depth > MAX_NESTING {
        return Err(start.error(ProblemKind::TooDeep));
    }
    let nested = |inside: ParseStream| implication(inside, depth + 1);
    // What `macro_rules!` passes as `$e:expr` is in invisible parentheses.
    if input.cursor().group(Delimiter::None).is_some() {
        let all = |inside: ParseStream| whole(inside, ")", nested);
        if let TokenTree::Group(group) = input.parse()? {
            return all.parse2(group.stream());
        }
    }
    if input.cursor().ident().is_some() && !input.peek(LitBool) {
        let name = Name::dotted(input)?;
        let Some(connective) = temporal_operator(&name, input)? else {
            return Ok(Expr { at: name.at, kind: ExprKind::Name(name.without_data(input)?) });
        };
        let at = start.to(input.span());
        return Ok(Expr { at, ..Expr::connective(connective, vec![parentheses(input, nested)?]) });
    }
    if input.peek(token::Paren) {
        return Ok(Expr { at: start, ..parentheses(input, nested)? });
    }
    if let Some(symbol @ ("!" | "-")) = operator(input) {
        eat(input, symbol);
        // `!(...)` is one level, not two.
        let inner = operand(input, depth + usize::from(!input.peek(token::Paren)))?;
        return Ok(match symbol {
            "!" => {
                Expr { at: start.to(inner.at), ..Expr::connective(Connective::Not, vec![inner]) }
            }
            _ => Expr::difference(Expr::number(0, start), inner),
        });
    }
    literal(input).map(|kind| Expr { kind, at: start })
}

/// The connective that `name` stands for, if an operand follows it. Otherwise it is a plain name.
fn temporal_operator(name: &Name, input: ParseStream) -> syn::Result<Option<Connective>> {
    let connective = TEMPORAL.into_iter().find(|operator| operator.spelling() == name.text);
    // The condition of a global rule may be followed by `must`.
    let bare_operand = input.peek(syn::Ident) && !is_word(input, "must")
        || input.peek(Lit)
        || operator(input) == Some("!");
    match (connective, input.peek(token::Paren)) {
        (Some(_), true) => Ok(connective),
        (Some(_), false) if bare_operand => {
            Err(name.at.error(format!("write `{name}(...)`, with parentheses")))
        }
        (None, true) if is_state_with_data(&name.text) => Ok(None),
        (None, true) => {
            let near = suggestion(&name.text, TEMPORAL.map(Connective::spelling));
            Err(name.at.error(format!("unknown operator `{name}`{near}")))
        }
        (_, false) => Ok(None),
    }
}

/// Whether a name before parentheses is like `Locked`, and unlike the operators `G` and `Always`.
fn is_state_with_data(name: &str) -> bool {
    let is_operator = |operator: &Connective| operator.spelling().eq_ignore_ascii_case(name);
    name.starts_with(char::is_uppercase) && name.len() > 1 && !TEMPORAL.iter().any(is_operator)
}

fn literal(input: ParseStream) -> syn::Result<ExprKind> {
    if !input.peek(Lit) {
        return Err(input.error(match operator(input) {
            Some("<") if input.peek2(syn::Token![>]) => "write `eventually(...)`, not `<>`",
            _ if input.peek(token::Bracket) => "write `always(...)`, not `[]`",
            _ => "expected a number, a name or `(`",
        }));
    }
    let literal = input.parse()?;
    let message = match &literal {
        Lit::Bool(truth) => return Ok(ExprKind::Truth(truth.value)),
        Lit::Int(number) if number.suffix().is_empty() => match number.base10_parse() {
            Ok(value) => return Ok(ExprKind::Number(value)),
            Err(_) => "this number does not fit in 64 bits".to_owned(),
        },
        Lit::Int(number) => format!("write `{} * {}`", number.base10_digits(), number.suffix()),
        _ => "expected a whole number".to_owned(),
    };
    Err(syn::Error::new(literal.span(), message))
}
