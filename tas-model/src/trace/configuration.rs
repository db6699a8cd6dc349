//! A concrete state of the whole system.

use std::marker::PhantomData;

use derive_where::derive_where;

use super::values::Values;
use crate::{Formula, Linear, Location, Parameter, Shared, Term};

/// A natural number below 2⁶³ for each parameter, location and shared variable.
///
/// The accessors panic on an index that the automaton does not have.
#[derive_where(Clone, Debug, PartialEq, Eq)]
pub struct Configuration<A = ()> {
    #[doc(hidden)]
    pub parameters: Values,
    #[doc(hidden)]
    pub locations: Values,
    #[doc(hidden)]
    pub shared: Values,
    #[derive_where(skip)]
    of: PhantomData<fn() -> A>,
}

impl<A> Configuration<A> {
    #[doc(hidden)]
    pub fn new(parameters: Vec<u64>, locations: Vec<u64>, shared: Vec<u64>) -> Self {
        let [parameters, locations, shared] = [parameters, locations, shared].map(Values::from);
        Self { parameters, locations, shared, of: PhantomData }
    }

    /// The value of a parameter.
    pub fn parameter(&self, parameter: Parameter<A>) -> u64 {
        self.parameters[parameter.index()]
    }

    /// The number of processes in a location.
    pub fn count(&self, location: Location<A>) -> u64 {
        self.locations[location.index()]
    }

    /// The value of a shared variable.
    pub fn value(&self, variable: Shared<A>) -> u64 {
        self.shared[variable.index()]
    }

    #[doc(hidden)]
    pub fn term(&self, term: &Term) -> i128 {
        match term {
            Term::Parameter(id) => self.parameters[id.index()].into(),
            Term::Location(id) => self.locations[id.index()].into(),
            Term::Shared(id) => self.shared[id.index()].into(),
            Term::Quotient(..) => self.evaluate(&term.clone().into()),
        }
    }

    #[doc(hidden)]
    pub fn evaluate(&self, linear: &Linear) -> i128 {
        linear.evaluate(&|term| self.term(term))
    }

    /// Whether `formula` holds in a run that stays here for ever.
    #[doc(hidden)]
    pub fn satisfies(&self, formula: &Formula) -> bool {
        formula.evaluate(&|term| self.term(term))
    }

    #[doc(hidden)]
    pub fn cast<B>(&self) -> Configuration<B> {
        let Self { parameters, locations, shared, .. } = self.clone();
        Configuration { parameters, locations, shared, of: PhantomData }
    }
}
