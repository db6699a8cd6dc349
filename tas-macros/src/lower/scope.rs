//! The names of an item. They share one namespace, since they become members of one Rust type.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use proc_macro2::Span;
use tas_model::{Location, Parameter, Parts, Shared, Term, Value};

use crate::errors::{At, Errors, suggestion};
use crate::syntax::{Attributes, Name};

/// Where each of an item's own names is declared, with the attributes of its statement and its own.
pub type Declarations<'a> = HashMap<&'a str, (Span, Vec<&'a Attributes>)>;

#[derive(Default)]
pub struct Scope<'a> {
    pub meanings: HashMap<String, Meaning<'a>>,
    pub declarations: Declarations<'a>,
    /// The names that a replacement removes.
    pub removed: HashSet<&'a str>,
    /// Each use of a name or an operator that the model may find fault with, in order.
    pub mentions: Vec<(&'a str, At)>,
    /// The operators and operands of all formulas so far, with each `let` written out.
    pub size: usize,
    /// The unknown names that were reported.
    unknown: HashSet<&'a str>,
    pub errors: Errors,
    /// Whether names may be missing because of an error that was reported.
    pub incomplete: bool,
}

#[derive(Clone)]
pub enum Meaning<'a> {
    /// A parameter, a location or a shared variable.
    Term(Term),
    /// A `let`, once it is defined.
    Let(Option<Rc<Definition<'a>>>),
    Rule,
    Claim,
    Module,
}

/// A number or a condition of the model, and what the model does not record about it.
#[derive(Clone)]
pub struct Lowered {
    pub value: Value,
    pub depth: usize,
    /// Whether it contains `initially`, which the model has no operator for.
    pub initially: bool,
}

/// What a `let` stands for.
pub struct Definition<'a> {
    /// Nothing, if it has an error.
    pub lowered: Option<Lowered>,
    pub mentions: HashSet<&'a str>,
    pub size: usize,
}

impl Meaning<'_> {
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Term(Term::Location(_)) => "a location",
            Self::Term(Term::Shared(_)) => "a shared variable",
            Self::Term(_) => "a parameter",
            Self::Let(_) => "a `let`",
            Self::Rule => "a rule",
            Self::Claim => "a property or witness",
            Self::Module => "a module",
        }
    }
}

impl<'a> Scope<'a> {
    /// An empty scope, for an item that has the syntax errors `errors`.
    pub fn new(errors: Errors) -> Self {
        Self { incomplete: !errors.is_empty(), errors, ..Self::default() }
    }

    /// Brings the names of the automaton that the item builds on into scope.
    pub fn adopt(&mut self, parts: &Parts) {
        let (local, global) = (parts.rules.iter(), parts.global_rules.iter());
        let rules = local.map(|rule| &rule.name).chain(global.map(|rule| &rule.name));
        let meanings = &mut self.meanings;
        meanings.extend(rules.map(|name| (name.clone(), Meaning::Rule)));
        meanings.extend(parts.claims.iter().map(|claim| (claim.name.clone(), Meaning::Claim)));
        meanings.extend(
            parts.instances.iter().map(|instance| (instance.name.clone(), Meaning::Module)),
        );
        let mut terms = |names: &[String], term: fn(usize) -> Term| {
            meanings.extend(names.iter().cloned().zip((0..).map(term).map(Meaning::Term)));
        };
        terms(&parts.parameters, |index| Term::Parameter(Parameter::new(index)));
        terms(&parts.locations, |index| Term::Location(Location::new(index)));
        terms(&parts.shared, |index| Term::Shared(Shared::new(index)));
    }

    /// Declares `name`, unless it is taken.
    pub fn declare(
        &mut self,
        name: &'a Name,
        attributes: Vec<&'a Attributes>,
        meaning: impl FnOnce() -> Meaning<'a>,
    ) {
        if self.removed.contains(&*name.text) {
            let advice = "and cannot be added again; choose another name";
            self.errors.add(name, format!("`{name}` is removed, {advice}"));
        } else if let Some(earlier) = self.meanings.get(&name.text).map(Meaning::noun) {
            self.errors.add(name, format!("`{name}` is declared twice: it is already {earlier}"));
        } else {
            self.meanings.insert(name.text.clone(), meaning());
            self.declarations.insert(&name.text, (name.at.0, attributes));
        }
    }

    /// What `pick` makes of the meaning of `name`. If that is nothing, the error says that `what`
    /// was expected, or suggests the nearest name that would do.
    pub fn look_up<T>(
        &mut self,
        name: &'a Name,
        what: &str,
        pick: impl Fn(&Meaning<'a>) -> Option<T>,
    ) -> Option<T> {
        self.mentions.push((&name.text, name.at));
        if let Some(meaning) = self.meanings.get(&name.text) {
            let found = meaning.noun();
            let wrong = || format!("expected a {what}, but `{name}` is {found}");
            return pick(meaning).or_else(|| self.refuse(name, wrong()));
        }
        if !self.incomplete && self.unknown.insert(&name.text) {
            let fitting = self.meanings.iter().filter(|(_, meaning)| pick(meaning).is_some());
            // Each search reads the whole scope, so a flood of mistakes gets none.
            let near = (self.unknown.len() <= 20)
                .then(|| suggestion(&name.text, fitting.map(|(name, _)| name.as_str())));
            let what = if what.contains(" or ") { "name" } else { what };
            self.errors.add(name, format!("unknown {what} `{name}`{}", near.unwrap_or_default()));
        }
        None
    }

    pub fn location(&mut self, name: &'a Name) -> Option<Location> {
        self.look_up(name, "location", |meaning| match meaning {
            Meaning::Term(Term::Location(location)) => Some(*location),
            _ => None,
        })
    }

    pub fn variable(&mut self, name: &'a Name) -> Option<Shared> {
        self.look_up(name, "shared variable", |meaning| match meaning {
            Meaning::Term(Term::Shared(variable)) => Some(*variable),
            _ => None,
        })
    }

    /// Reports an error, in a function that then returns nothing.
    pub fn refuse<T>(&mut self, at: impl Into<At>, message: impl std::fmt::Display) -> Option<T> {
        self.errors.add(at, message);
        None
    }
}
