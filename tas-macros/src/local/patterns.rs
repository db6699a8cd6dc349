//! In a pattern, a misspelt or unimported variant is a binding that matches everything, and could
//! make a property true. Rust only warns of it, so the generated code makes it an error.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Pat;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};

use super::names::{private, text};

/// The lone identifiers in a pattern, each of which is a binding, a variant or a constant.
pub fn names_in(pattern: &Pat) -> Vec<&Ident> {
    struct Names<'a>(Vec<&'a Ident>);
    impl<'a> Visit<'a> for Names<'a> {
        fn visit_pat_ident(&mut self, pattern: &'a syn::PatIdent) {
            self.0.push(&pattern.ident);
            visit::visit_pat_ident(self, pattern);
        }
    }
    let mut names = Names(Vec::new());
    names.visit_pat(pattern);
    names.0
}

/// Statements that yield `value`, and refuse capitalised bindings in it, even inside macros.
pub fn strictly(value: &TokenStream) -> TokenStream {
    let result = private("result");
    let reason = "no variant of this name is in scope, so the pattern would match everything";
    quote!(#[deny(non_snake_case, reason = #reason)] let #result = #value; #result)
}

/// Uses each capitalised name of a pattern as a value, for which rustc suggests the right spelling.
/// A value such as `None` needs its type, which a binding in its place provides.
pub fn variants_exist(pattern: &Pat, matched: &Ident) -> TokenStream {
    let variants = names_in(pattern).into_iter();
    let checks =
        variants.filter(|name| text(name).starts_with(char::is_uppercase)).map(|variant| {
            let (mut probe, binding) = (pattern.clone(), private("binding"));
            Probe { variant, binding: Some(binding.clone()) }.visit_pat_mut(&mut probe);
            quote! {
                #[allow(irrefutable_let_patterns, unused_variables, non_snake_case)]
                if let #probe = #matched { let _ = [#binding, #variant]; };
            }
        });
    checks.collect()
}

/// Puts `binding` in the first place of `variant`, and drops the alternatives that lack it.
struct Probe<'a> {
    variant: &'a Ident,
    binding: Option<Ident>,
}

impl VisitMut for Probe<'_> {
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        if let Pat::Or(alternatives) = pattern
            && let Some(case) =
                alternatives.cases.iter().find(|case| names_in(case).contains(&self.variant))
        {
            *pattern = case.clone();
        }
        if let Pat::Ident(name) = pattern
            && let Some(binding) = self.binding.take_if(|_| name.ident == *self.variant)
        {
            name.ident = binding;
        }
        visit_mut::visit_pat_mut(self, pattern);
    }
}
