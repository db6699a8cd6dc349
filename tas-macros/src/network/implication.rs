//! `a => b` is a formula of an automaton. In the Rust of a network it gets a plain message.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::ParseStream;

use crate::local::no_implication;
use crate::syntax::{is_block, is_joint, is_one_of};

/// Refuses `=>` inside brackets in the rest of `input`, unless it belongs to a `match` or a macro.
pub fn refuse_inside_brackets(input: ParseStream) -> syn::Result<()> {
    scan(input.fork().parse()?, true)
}

fn scan(tokens: TokenStream, allowed: bool) -> syn::Result<()> {
    let tokens = Vec::from_iter(tokens);
    let mut open_matches = 0;
    for (index, token) in tokens.iter().enumerate() {
        let before = |back: usize| index.checked_sub(back).map(|index| &tokens[index]);
        let is_macro = before(1).is_some_and(|bang| is_one_of(bang, "!"));
        match (before(2), before(1), token) {
            (_, _, TokenTree::Ident(word)) if word == "match" => open_matches += 1,
            (Some(TokenTree::Ident(name)), ..) if is_macro && name == "macro_rules" => {
                return Ok(());
            }
            (Some(TokenTree::Ident(_)), _, TokenTree::Group(_)) if is_macro => {}
            // Which braces after `match` hold the arms is for the parser to say.
            (_, _, TokenTree::Group(group)) => {
                scan(group.stream(), open_matches > 0 && is_block(token))?
            }
            (_, Some(equals), _) if !allowed && is_joint(equals, "=") && is_one_of(token, ">") => {
                return Err(no_implication(quote!(#equals #token)));
            }
            _ => {}
        }
    }
    Ok(())
}
