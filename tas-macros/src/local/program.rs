//! The syntax that a process and a role share.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Expr, Generics, Token, Type, Visibility};

use super::names::runtime;
use super::parse::{condition, subscript};
use super::rule::Rule;
use crate::syntax::{Attributes, eat, expect, list};

/// What comes before the details of an item.
pub struct Header {
    pub attributes: Attributes,
    pub visibility: Visibility,
    pub name: Ident,
}

#[derive(Default)]
pub struct Program {
    pub generics: Generics,
    pub parameters: Vec<(Ident, Type)>,
    pub variables: Vec<Variable>,
    /// The `init`s.
    pub conditions: Vec<Expr>,
    /// The `let`s.
    pub abbreviations: Vec<(Ident, Expr)>,
    pub rules: Vec<Rule>,
}

#[derive(Clone)]
pub enum Kind {
    /// The variable that the arrows of rules are about.
    Location,
    /// Any other variable that no other node sees.
    Internal,
    Port,
    ReadOnlyPort,
    /// A field of the struct that is no part of the local state, such as the spokes of a star.
    /// This expression makes its value.
    Handle(TokenStream),
}

pub struct Variable {
    pub attributes: Attributes,
    pub kind: Kind,
    pub name: Ident,
    pub length: Option<Expr>,
    pub values: Values,
    pub start: Option<Expr>,
}

/// `Type in range`
#[derive(Clone)]
pub struct Values {
    pub of: Type,
    pub range: Option<Expr>,
}

impl Program {
    /// Parses what follows `location`, `state`, `init` or `let`, which is `word`.
    pub fn statement(
        &mut self,
        word: &str,
        docs: &Attributes,
        input: ParseStream,
    ) -> syn::Result<()> {
        match word {
            "init" => self.conditions.push(condition(input.parse()?, input)?),
            "let" => {
                let name = input.parse()?;
                expect(input, "=")?;
                self.abbreviations.push((name, condition(input.parse()?, input)?));
            }
            "location" => _ = self.declare(&Kind::Location, docs, input)?,
            _ => _ = self.declare(&Kind::Internal, docs, input)?,
        }
        Ok(())
    }

    /// `a, b[length]: Type in range = start`. Returns the new variables.
    pub fn declare(
        &mut self,
        kind: &Kind,
        docs: &Attributes,
        input: ParseStream,
    ) -> syn::Result<&mut [Variable]> {
        let names = list(input, |input| Ok((input.parse()?, subscript(input)?)))?;
        if names.is_empty() {
            return Err(input.error("expected a name"));
        }
        expect(input, ":")?;
        let mut values = Values::parse(input)?;
        let mut start = eat(input, "=").map(|_| input.parse()).transpose()?;
        // Rust reads `0..4 = 0` as an assignment to the range.
        if let Some(Expr::Assign(both)) = values.range.clone() {
            (values.range, start) = (Some(*both.left), Some(*both.right));
        }
        let known = self.variables.len();
        self.variables.extend(names.into_iter().map(|(name, length)| Variable {
            attributes: docs.clone(),
            kind: kind.clone(),
            name,
            length,
            values: values.clone(),
            start: start.clone(),
        }));
        Ok(&mut self.variables[known..])
    }

    /// The names that its rules can use.
    pub fn names(&self) -> impl Iterator<Item = &Ident> {
        let parameters = self.parameters.iter().map(|(name, _)| name);
        parameters.chain(self.fields()).chain(self.abbreviations.iter().map(|(name, _)| name))
    }

    pub fn fields(&self) -> impl Iterator<Item = &Ident> {
        self.variables.iter().map(|variable| &variable.name)
    }

    pub fn locations(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(|variable| matches!(variable.kind, Kind::Location))
    }
}

impl Variable {
    pub fn is_handle(&self) -> bool {
        matches!(self.kind, Kind::Handle(_))
    }
}

impl Values {
    pub fn parse(input: ParseStream) -> syn::Result<Self> {
        let of = input.parse()?;
        let range = input.parse::<Option<Token![in]>>()?.map(|_| input.parse()).transpose()?;
        Ok(Self { of, range })
    }

    /// The runtime's `Bounds` for the range.
    pub fn bounds(&self) -> TokenStream {
        let local = runtime();
        self.range.as_ref().map_or(quote!(#local::Bounds::ALL), bounds)
    }
}

pub(super) fn bounds(range: &Expr) -> TokenStream {
    let local = runtime();
    quote_spanned!(range.span()=> #local::Bounds::new(#range))
}
