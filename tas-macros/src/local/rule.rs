//! The syntax of a rule of a process.

use proc_macro2::{Ident, Span};
use quote::quote;
use syn::parse::ParseStream;
use syn::{Block, Expr, Pat, Token, token};

use super::names::text;
use super::parse::{choices, condition};
use crate::syntax::{eat, eat_word, expect};

/// `rule name: From => To for choices send message if guard { updates }`
#[derive(Clone)]
pub struct Rule {
    pub keyword: Span,
    pub name: Option<Ident>,
    pub arrow: Option<(Pat, Expr)>,
    pub choices: Vec<(Pat, Expr)>,
    /// One of the words that [`Rule::parse`] was given, such as `send`, and what follows it.
    pub message: Option<(&'static str, Expr)>,
    pub guard: Option<Expr>,
    pub updates: Option<Block>,
}

impl Rule {
    /// Parses what follows `rule`. One of the `verbs` and a message may come before the guard.
    pub fn parse(keyword: Span, verbs: &[&'static str], input: ParseStream) -> syn::Result<Self> {
        let name = if starts_with_arrow(input) { None } else { Some(input.parse()?) };
        let mut arrow = None;
        if name.is_none() || eat(input, ":").is_some() && !starts_with_clause(verbs, input) {
            let from = Pat::parse_multi(input)?;
            expect(input, "=>")?;
            arrow = Some((from, target(input)?));
        }
        let choices = choices(input, Expr::parse_without_eager_brace)?;
        let verb = verbs.iter().copied().find(|verb| eat_word(input, verb));
        let message = verb.zip(clause(verb.is_some(), input)?);
        let guard = clause(eat_word(input, "if"), input)?;
        let updates = input.peek(token::Brace).then(|| input.parse()).transpose()?;
        if !(input.is_empty() || input.peek(Token![;])) {
            let message = verbs.first().map_or(String::new(), |verb| format!("{verb} message "));
            return Err(input.error(format!(
                "expected `;`: the parts of a rule come in the order \
                 `name: From => To for x in xs {message}if guard {{ updates }}`",
            )));
        }
        Ok(Self { keyword, name, arrow, choices, message, guard, updates })
    }

    /// What traces call it: its name, or else its arrow.
    pub fn title(&self) -> String {
        let arrow =
            self.arrow.iter().map(|(from, to)| format!("{} => {}", quote!(#from), quote!(#to)));
        self.name.as_ref().map_or_else(|| arrow.collect::<String>().replace(" :: ", "::"), text)
    }

    /// The patterns that bind names.
    pub fn patterns(&self) -> impl Iterator<Item = &Pat> {
        let pairs = self.arrow.iter().chain(&self.choices).map(|(pattern, _)| pattern);
        pairs.chain(self.guard.iter().flat_map(patterns_in))
    }

    /// All expressions outside the updates.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let pairs = self.arrow.iter().chain(&self.choices).map(|(_, expression)| expression);
        pairs.chain(self.message.as_ref().map(|(_, message)| message)).chain(&self.guard)
    }
}

/// The patterns of `let a = b && let c = d`.
fn patterns_in(guard: &Expr) -> Vec<&Pat> {
    match guard {
        Expr::Let(binding) => vec![&binding.pat],
        Expr::Binary(both) => [patterns_in(&both.left), patterns_in(&both.right)].concat(),
        _ => Vec::new(),
    }
}

/// What follows `=>`. Braces belong to it if they hold fields, and otherwise hold the updates.
fn target(input: ParseStream) -> syn::Result<Expr> {
    match input.fork().parse::<syn::ExprStruct>() {
        Ok(variant) if !variant.fields.is_empty() => input.parse().map(Expr::Struct),
        _ => Expr::parse_without_eager_brace(input),
    }
}

fn clause(present: bool, input: ParseStream) -> syn::Result<Option<Expr>> {
    present.then(|| condition(Expr::parse_without_eager_brace(input)?, input)).transpose()
}

fn starts_with_arrow(input: ParseStream) -> bool {
    let ahead = input.fork();
    Pat::parse_multi(&ahead).is_ok() && (ahead.peek(Token![=>]) || ahead.peek(Token![->]))
}

fn starts_with_clause(verbs: &[&str], input: ParseStream) -> bool {
    let word = ["for", "if"].iter().chain(verbs).any(|word| eat_word(&input.fork(), word));
    word || input.peek(token::Brace)
}
