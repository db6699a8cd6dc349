//! The mistakes in variables and rules that rustc would miss or explain badly.

use std::collections::HashSet;

use proc_macro2::Ident;
use syn::spanned::Spanned;

use super::names::text;
use super::patterns::names_in;
use super::program::Program;
use super::rule::Rule;
use crate::errors::Errors;

pub fn program(program: &Program, errors: &mut Errors) {
    unique(program.names(), errors);
    for extra in program.locations().skip(1) {
        errors.add(extra.name.span(), "a process declares `location` only once");
    }
    unique(program.rules.iter().filter_map(|rule| rule.name.as_ref()), errors);
    for each in &program.rules {
        rule(program, each, errors);
    }
}

/// Reports each name that repeats an earlier one.
pub fn unique<'a>(names: impl Iterator<Item = &'a Ident>, errors: &mut Errors) {
    let mut seen = HashSet::new();
    for name in names.filter(|name| !seen.insert(text(name))) {
        errors.add(name.span(), format!("`{name}` is declared twice"));
    }
}

fn rule(program: &Program, rule: &Rule, errors: &mut Errors) {
    if let (Some((from, _)), None) = (&rule.arrow, program.locations().next()) {
        let message = "an arrow needs a location, such as `location phase: Phase = Idle;`";
        errors.add(from.span(), message);
    }
    for name in rule.patterns().flat_map(names_in) {
        if program.names().any(|own| text(own) == text(name)) {
            let message = "is declared by the process, but here it would be a new name that \
                           matches anything; compare with it in the guard";
            errors.add(name.span(), format!("`{name}` {message}"));
        }
    }
}
