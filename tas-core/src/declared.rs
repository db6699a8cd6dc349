//! The model that the expansion of `tas!` holds for each item.

use std::sync::OnceLock;
use std::time::Duration;

use tas_model::{Declaration, Environment};

use crate::check::{DeadRules, Proof};
use crate::limits::Options;
use crate::model::{Automaton, Replacement};
use crate::thresholds::Solutions;
use crate::verdict::{Error, Verdict};

/// An environment, automaton or replacement that `tas!` declared.
pub trait Declared {
    /// The model that the macro built for it.
    fn model() -> &'static Model;
}

/// The encoded model of an item, which is decoded on first use.
pub struct Model(&'static [u8], OnceLock<Option<Declaration>>);

impl Model {
    /// Takes the bytes of [`Declaration::encode`].
    pub const fn new(encoded: &'static [u8]) -> Self {
        Self(encoded, OnceLock::new())
    }

    /// The environment that the item is.
    pub fn environment(&self) -> Result<&Environment, Error> {
        self.decoded(Declaration::environment)
    }

    /// The automaton, which for a replacement is its abstraction.
    pub fn automaton(&self) -> Result<Automaton, Error> {
        Ok(self.decoded(Declaration::automaton)?.clone().into())
    }

    /// The replacement that leads to the automaton.
    pub fn replacement(&self) -> Result<Replacement, Error> {
        Ok(self.decoded(Declaration::replacement)?.clone().into())
    }

    /// The claim that no rule of the automaton's own is dead.
    pub fn every_rule_can_fire(&self) -> Question<Verdict<Proof, DeadRules>> {
        Question(self.automaton(), Options::default(), Automaton::every_rule_can_fire)
    }

    /// The search for the automaton's thresholds.
    pub fn solutions(&self) -> Question<Solutions> {
        Question(self.automaton(), Options::default(), Automaton::solve)
    }

    /// The claim that the automaton's thresholds have a solution.
    pub fn has_solution(&self) -> Question<Verdict<Solutions, Solutions>> {
        Question(self.automaton(), Options::default(), |automaton, options| {
            automaton.solve(options).map(Solutions::into_verdict)
        })
    }

    fn decoded<T>(&self, pick: fn(&Declaration) -> Option<&T>) -> Result<&T, Error> {
        let declaration = self.1.get_or_init(|| Declaration::decode(self.0)).as_ref();
        let mismatch = || Error::Internal("`tas!` emitted a model that cannot be read".into());
        declaration.and_then(pick).ok_or_else(mismatch)
    }
}

/// A question about a whole automaton, in the shape that generated tests expect of a claim.
pub struct Question<T>(Result<Automaton, Error>, Options, Ask<T>);

type Ask<T> = fn(&Automaton, &Options) -> Result<T, Error>;

impl<T> Question<T> {
    /// Changes the time limit.
    pub fn timeout(mut self, time: Duration) -> Self {
        self.1.limits.time = Some(time);
        self
    }

    /// The answer.
    pub fn check(self) -> Result<T, Error> {
        (self.2)(&self.0?, &self.1)
    }
}
