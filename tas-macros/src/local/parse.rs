//! Pieces of syntax that processes, roles and claims share.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Expr, Pat, Token};

use crate::errors::Errors;
use crate::syntax::{self, Attributes, eat_word, expect, is_block, is_one_of, separated};

/// The words that may follow braces within a statement.
const CONTINUATIONS: [&str; 6] = ["else", "as", "if", "for", "send", "recv"];

/// Parses the statements of `body`. Each that has an error is skipped.
pub fn statements(
    body: TokenStream,
    errors: &mut Errors,
    mut statement: impl FnMut(Attributes, ParseStream, &mut Errors) -> syn::Result<()>,
) {
    for tokens in split(body) {
        let braced = tokens.last().is_some_and(is_block);
        let parsed = syntax::parse_all(&tokens, |input| {
            statement(Attributes::parse(input)?, input, errors)?;
            if braced && input.is_empty() { Ok(()) } else { expect(input, ";").map(drop) }
        });
        errors.note(parsed);
    }
}

/// Cuts a body into statements. Unlike those of an automaton, they may go on after braces, as in
/// `if match x { ... } { ... }`.
fn split(body: TokenStream) -> Vec<Vec<TokenTree>> {
    let mut statements = Vec::<Vec<_>>::new();
    for piece in syntax::split(body) {
        let goes_on = match &piece[0] {
            TokenTree::Ident(word) => CONTINUATIONS.iter().any(|known| word == known),
            other => !is_one_of(other, "#"),
        };
        match statements.last_mut() {
            Some(open) if goes_on && matches!(open.last(), Some(TokenTree::Group(_))) => {
                open.extend(piece);
            }
            _ => statements.push(piece),
        }
    }
    statements
}

/// `for pattern in values, pattern in values`, if that comes next.
pub fn choices(
    input: ParseStream,
    values: fn(ParseStream) -> syn::Result<Expr>,
) -> syn::Result<Vec<(Pat, Expr)>> {
    let choice = || {
        let pattern = Pat::parse_single(input)?;
        input.parse::<Token![in]>()?;
        Ok((pattern, values(input)?))
    };
    if eat_word(input, "for") { separated(input, ",", choice) } else { Ok(Vec::new()) }
}

/// `[expression]`, if that comes next.
pub fn subscript(input: ParseStream) -> syn::Result<Option<syn::Expr>> {
    if !input.peek(syn::token::Bracket) {
        return Ok(None);
    }
    let inside;
    syn::bracketed!(inside in input);
    inside.parse().map(Some)
}

/// Passes on a parsed condition, unless `=>` follows it as if it were a formula of an automaton.
pub fn condition(parsed: Expr, input: ParseStream) -> syn::Result<Expr> {
    let arrow = input.parse::<Option<Token![=>]>>()?;
    arrow.map_or(Ok(parsed), |arrow| Err(no_implication(arrow)))
}

pub fn no_implication(arrow: impl ToTokens) -> syn::Error {
    let message = "this condition is Rust, which has no `=>`; write `!a || b` for \"a implies b\"";
    syn::Error::new_spanned(arrow, message)
}
