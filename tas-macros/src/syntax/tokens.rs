//! The small parsers that all others are made of, and the cutting of tokens into statements.

use proc_macro2::{Delimiter, Ident, Spacing, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::token;

use crate::errors::{At, suggestion};

/// The deepest nesting of brackets of any kind.
const MAX_BRACKETS: usize = 256;

/// Refuses brackets that nest too deep for a recursive parser.
pub fn check_depth(tokens: &TokenStream) -> syn::Result<()> {
    let mut open = vec![tokens.clone().into_iter()];
    while let Some(innermost) = open.last_mut() {
        match innermost.next() {
            Some(TokenTree::Group(group)) if open.len() > MAX_BRACKETS => {
                let message = format!("brackets are nested more than {MAX_BRACKETS} deep");
                return Err(syn::Error::new(group.span_open(), message));
            }
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(_) => {}
            None => drop(open.pop()),
        }
    }
    Ok(())
}

/// Whether `token` is one of these characters.
pub fn is_one_of(token: &TokenTree, characters: &str) -> bool {
    matches!(token, TokenTree::Punct(punct) if characters.contains(punct.as_char()))
}

/// Whether `token` is `char`, with more punctuation right behind it.
pub fn is_joint(token: &TokenTree, char: &str) -> bool {
    is_one_of(token, char)
        && matches!(token, TokenTree::Punct(own) if own.spacing() == Spacing::Joint)
}

pub fn is_block(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

/// Cuts after each `;`, and after each `{ ... }` that no `,` or `;` follows.
pub fn split(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let (mut pieces, mut piece) = (Vec::new(), Vec::new());
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let ends = is_one_of(&token, ";")
            || is_block(&token) && !tokens.peek().is_some_and(|next| is_one_of(next, ",;"));
        piece.push(token);
        if ends || tokens.peek().is_none() {
            pieces.push(std::mem::take(&mut piece));
        }
    }
    pieces
}

/// Parses all of `tokens`. If they end too early, the error is at the last one.
pub fn parse_all<T>(
    tokens: &[TokenTree],
    parser: impl FnOnce(ParseStream) -> syn::Result<T>,
) -> syn::Result<T> {
    let mut ran_out = false;
    let watched = |input: ParseStream| parser(input).inspect_err(|_| ran_out = input.is_empty());
    let parsed = watched.parse2(tokens.iter().cloned().collect());
    parsed.map_err(|error| match tokens.last() {
        Some(last) if ran_out && error.span().start() == Span::call_site().start() => {
            syn::Error::new(last.span(), error)
        }
        _ => error,
    })
}

/// The operator that comes next, if one does.
pub fn operator(input: ParseStream) -> Option<&'static str> {
    const PAIRS: [&str; 12] =
        ["..", "=>", "->", "==", "!=", "<=", ">=", "+=", "-=", "&&", "||", "::"];
    const SINGLES: &str = "+-*<>=;&|!/%.,:#";
    let (first, rest) = input.cursor().punct()?;
    if first.spacing() == Spacing::Joint
        && let Some((second, _)) = rest.punct()
        && let written = [first.as_char(), second.as_char()]
        && let Some(pair) = PAIRS.into_iter().find(|pair| pair.chars().eq(written))
    {
        return Some(if input.peek(syn::Token![..=]) { "..=" } else { pair });
    }
    SINGLES.find(first.as_char()).map(|at| &SINGLES[at..=at])
}

/// Consumes the operator `symbol` if it comes next.
pub fn eat(input: ParseStream, symbol: &str) -> Option<At> {
    if operator(input)? != symbol {
        return None;
    }
    let mut spans = symbol.chars().filter_map(|_| input.parse::<proc_macro2::Punct>().ok());
    let first = spans.next()?.span();
    Some(At(first, spans.last().map_or(first, |last| last.span())))
}

pub fn expect(input: ParseStream, symbol: &str) -> syn::Result<At> {
    eat(input, symbol).ok_or_else(|| match eat(input, "->") {
        Some(arrow) => arrow.error("write `=>`, not `->`"),
        None => input.error(format!("expected `{symbol}`")),
    })
}

/// Whether `word` comes next.
pub fn is_word(input: ParseStream, word: &str) -> bool {
    input.cursor().ident().is_some_and(|(ident, _)| ident == word)
}

/// Consumes `word` if it comes next. The words of the language are not reserved.
pub fn eat_word(input: ParseStream, word: &str) -> bool {
    is_word(input, word) && Ident::parse_any(input).is_ok()
}

/// Consumes one of `words`.
pub fn one_of(input: ParseStream, words: &[&'static str]) -> syn::Result<&'static str> {
    let found = input.cursor().ident().map(|(ident, _)| ident.to_string()).unwrap_or_default();
    if let Some(word) = words.iter().find(|word| **word == found) {
        return Ident::parse_any(input).map(|_| *word);
    }
    let near = suggestion(&found, words.iter().copied());
    Err(input.error(match words {
        [word] => format!("expected `{word}`"),
        _ if !near.is_empty() => format!("unexpected `{found}`{near}"),
        _ => format!("expected one of `{}`", words.join("`, `")),
    }))
}

/// Parses elements with commas between them, up to a `;`, a block or the end.
pub fn list<T>(
    input: ParseStream,
    mut element: impl FnMut(ParseStream) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let mut elements = Vec::new();
    while !(input.is_empty() || input.peek(syn::Token![;]) || input.peek(syn::token::Brace)) {
        elements.push(element(input)?);
        if eat(input, ",").is_none() {
            break;
        }
    }
    Ok(elements)
}

/// Parses one or more elements with `separator` between them.
pub fn separated<T>(
    input: ParseStream,
    separator: &str,
    element: impl Fn() -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let mut elements = vec![element()?];
    while eat(input, separator).is_some() {
        elements.push(element()?);
    }
    Ok(elements)
}

/// Parses `{ ... }`, all of which `contents` must consume.
pub fn braces<T>(
    input: ParseStream,
    contents: impl FnOnce(ParseStream) -> syn::Result<T>,
) -> syn::Result<T> {
    let inside;
    syn::braced!(inside in input);
    whole(&inside, "}", contents)
}

/// Parses `( ... )`, all of which `contents` must consume.
pub fn parentheses<T>(
    input: ParseStream,
    contents: impl FnOnce(ParseStream) -> syn::Result<T>,
) -> syn::Result<T> {
    let inside;
    syn::parenthesized!(inside in input);
    whole(&inside, ")", contents)
}

/// Parses the inside of a group up to its `closer`. What an error leaves over is no second error.
pub fn whole<T>(
    inside: ParseStream,
    closer: &str,
    contents: impl FnOnce(ParseStream) -> syn::Result<T>,
) -> syn::Result<T> {
    let parsed = contents(inside).and_then(|parsed| match inside.is_empty() {
        true => Ok(parsed),
        false => Err(inside.error(format!("expected `{closer}`"))),
    });
    inside.parse::<TokenStream>()?;
    parsed
}

/// What stands between braces, or nothing before a `;`.
pub fn body(input: ParseStream) -> syn::Result<TokenStream> {
    if input.peek(token::Brace) {
        braces(input, |inside| inside.parse())
    } else if eat(input, ";").is_some() {
        Ok(TokenStream::new())
    } else {
        Err(input.error("expected `{` or `;`"))
    }
}
