//! The names of an item's parts, and the paths of other items.

use std::fmt;

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::token;

use super::tokens::eat;
use crate::errors::At;

/// The error for typed state in an automaton.
pub const NO_DATA: &str = "an `automaton` has only plain locations and counters; for local \
    variables, arrays and states that carry values, write a `protocol`";

/// A name without `r#`. That of a part of a module has dots: `weak.votes`.
#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub at: At,
}

impl Name {
    pub fn plain(input: ParseStream) -> syn::Result<Self> {
        let ident: Ident = input.parse()?;
        let text = ident.unraw().to_string();
        if text.starts_with('$') {
            return Err(syn::Error::new(ident.span(), "expected identifier"));
        }
        Ok(Self { text, at: ident.span().into() })
    }

    pub fn dotted(input: ParseStream) -> syn::Result<Self> {
        let mut name = Self::plain(input)?;
        while eat(input, ".").is_some() {
            let next = Self::plain(input)?;
            name.text.extend([".", &next.text]);
            name.at = name.at.to(next.at);
        }
        Ok(name)
    }

    /// Refuses the data that follows the name of a location or a variable, as in `Locked(v)`.
    pub fn without_data(self, input: ParseStream) -> syn::Result<Self> {
        if input.peek(token::Paren) || input.peek(token::Bracket) {
            return Err(self.at.to(input.span()).error(NO_DATA));
        }
        Ok(self)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl From<&Name> for At {
    fn from(name: &Name) -> Self {
        name.at
    }
}

/// The Rust path of another item.
#[derive(Clone)]
pub struct ItemPath {
    path: syn::Path,
    pub text: String,
    pub at: At,
}

impl ItemPath {
    pub fn parse(input: ParseStream) -> syn::Result<Self> {
        let start = At::from(input.span());
        let path = syn::Path::parse_mod_style(input)?;
        let segments = || path.segments.iter().map(|segment| &segment.ident);
        let root = path.leading_colon.map(|_| String::new());
        let names: Vec<_> =
            root.into_iter().chain(segments().map(|ident| ident.unraw().to_string())).collect();
        let text = names.join("::");
        let text = text.strip_prefix("self::").unwrap_or(&text).to_owned();
        let at = segments().fold(start, |at, ident| at.to(ident.span()));
        if segments().any(|ident| ident == "Self") {
            return Err(at.error("`Self` names no item here"));
        }
        Ok(Self { path, text, at })
    }
}

impl ToTokens for ItemPath {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.path.to_tokens(tokens);
    }
}
