//! Collecting errors, and pointing them at the user's tokens.

use std::fmt::Display;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
pub use tas_model::suggestion;

/// The first and the last token of something that the user wrote.
#[derive(Clone, Copy)]
pub struct At(pub Span, pub Span);

impl At {
    pub fn to(self, last: impl Into<At>) -> Self {
        Self(self.0, last.into().1)
    }

    pub fn error(self, message: impl Display) -> syn::Error {
        let [first, last] = [self.0, self.1].map(|span| Ident::new("_", span));
        syn::Error::new_spanned(quote!(#first #last), message)
    }
}

impl From<Span> for At {
    fn from(span: Span) -> Self {
        Self(span, span)
    }
}

/// The errors so far.
#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn add(&mut self, at: impl Into<At>, message: impl Display) {
        self.0.push(at.into().error(message));
    }

    /// The value of `result`, after noting its error if it has one.
    pub fn note<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }

    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// The first error, if there is one.
    pub fn into_result(self) -> syn::Result<()> {
        self.0.into_iter().next().map_or(Ok(()), Err)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// One `compile_error!` for each, in the order of the source.
    pub fn into_tokens(mut self) -> TokenStream {
        self.0.sort_by_key(|error| error.span().start());
        // One statement may stand for several rules that share a mistake.
        self.0.dedup_by_key(|error| (error.span().start(), error.to_string()));
        self.0.into_iter().map(syn::Error::into_compile_error).collect()
    }
}
