//! The types of `tas-model` that have methods which call the checkers.
//!
//! Rust lets only the crate that defines a type give it methods. So [`Automaton`] and
//! [`Replacement`] are wrappers here, and so is [`Builder`]. Each dereferences to what it wraps.

use std::ops::{Deref, DerefMut};

use tas_model::{ModelError, Wiring};

/// A threshold automaton with synchronous steps, with its environment and its claims.
///
/// It is immutable and cheap to clone. Make one with `tas!`, from a file, or with a [`Builder`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Automaton(tas_model::Automaton);

/// Collects the parts of an automaton. [`build`](Self::build) reports all mistakes at once.
///
/// ```
/// use tas_runtime::model::{Automaton, Expression, Rule};
///
/// let mut b = Automaton::builder("Quorum");
/// let (n, t) = (b.parameter("n"), b.parameter("t"));
/// b.assume(n.above(t * 2));
/// b.processes(n);
/// let (idle, voted, done) = (b.initial("Idle"), b.location("Voted"), b.location("Done"));
/// let votes = b.shared("votes");
/// b.rule(Rule::new(idle, voted).increment(votes));
/// b.rule(Rule::new(voted, done).when(votes.at_least(n - t)));
/// b.property("quorum", done.above(0).implies(idle.at_most(t)).always());
/// let automaton = b.build()?;
/// assert_eq!(automaton.rules().len(), 2);
/// # Ok::<(), tas_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Builder(tas_model::Builder);

/// An automaton, its abstraction, and the automata in between if it is a chain of replacements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement(tas_model::Replacement, Vec<Automaton>);

impl Automaton {
    /// Starts a new automaton.
    pub fn builder(name: impl Into<String>) -> Builder {
        Builder(tas_model::Automaton::builder(name))
    }

    /// Starts an automaton that has all the parts of this one, at the same indices.
    pub fn to_builder(&self, name: impl Into<String>) -> Builder {
        Builder(self.0.to_builder(name))
    }

    /// See [`tas_model::Automaton::replace_module`].
    pub fn replace_module(&self, path: &str, by: &Replacement) -> Result<Replacement, ModelError> {
        self.0.replace_module(path, by).map(Replacement::from)
    }
}

impl Builder {
    /// See [`tas_model::Builder::module`].
    pub fn module(&mut self, name: impl Into<String>, module: &Automaton, wiring: Wiring) {
        self.0.module(name, module, wiring);
    }

    /// See [`tas_model::Builder::build`].
    pub fn build(self) -> Result<Automaton, ModelError> {
        self.0.build().map(Automaton)
    }
}

impl Replacement {
    /// See [`tas_model::Replacement::between`].
    pub fn between(original: &Automaton, abstraction: &Automaton) -> Result<Self, ModelError> {
        tas_model::Replacement::between(original, abstraction).map(Self::from)
    }

    /// The start of a chain, which has no link yet.
    pub(crate) fn identity(automaton: &Automaton) -> Self {
        tas_model::Replacement::identity(automaton).into()
    }

    /// The automaton before the replacement.
    pub fn original(&self) -> &Automaton {
        &self.1[0]
    }

    /// The automaton after the replacement.
    pub fn abstraction(&self) -> &Automaton {
        &self.1[self.1.len() - 1]
    }

    /// The original, then the result of each link of the chain.
    pub fn stages(&self) -> &[Automaton] {
        &self.1
    }

    /// See [`tas_model::Replacement::then`].
    pub fn then(&self, next: &Self) -> Result<Self, ModelError> {
        self.0.then(next).map(Self::from)
    }

    /// See [`tas_model::Replacement::then_in`].
    pub fn then_in(&self, instance: &str, next: &Self) -> Result<Self, ModelError> {
        self.0.then_in(instance, next).map(Self::from)
    }
}

impl From<tas_model::Automaton> for Automaton {
    fn from(automaton: tas_model::Automaton) -> Self {
        Self(automaton)
    }
}

impl From<tas_model::Replacement> for Replacement {
    fn from(replacement: tas_model::Replacement) -> Self {
        let stages = replacement.stages().iter().cloned().map(Automaton).collect();
        Self(replacement, stages)
    }
}

macro_rules! dereference {
    ($($wrapper:ident),*) => {$(
        impl Deref for $wrapper {
            type Target = tas_model::$wrapper;
            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
    )*};
}

dereference!(Automaton, Builder, Replacement);

impl DerefMut for Builder {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
