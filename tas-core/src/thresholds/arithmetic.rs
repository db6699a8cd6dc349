//! The model's formulas as constraints, where each name stands for a sum of the solver's variables.

use rustc_hash::FxHashMap;

use crate::logic::{Constraints, Prop, Sum};
use crate::model::{Formula, Linear, Term};
use crate::solver::Solver;

/// The value of each parameter, location and shared variable. It may need a division of its own.
pub(super) type Names<'a> = &'a dyn Fn(&Term, &mut Arithmetic) -> Sum;

#[derive(Clone, Default)]
pub(super) struct Arithmetic {
    /// The definitions of the quotients, which leave all other variables free.
    pub constraints: Constraints,
    quotients: FxHashMap<(Sum, i64), Sum>,
}

impl Arithmetic {
    /// A new variable, which is a natural number.
    pub fn natural(&mut self) -> Sum {
        self.constraints.fresh().into()
    }

    /// A new variable that may be negative too.
    pub fn integer(&mut self) -> Sum {
        let (above, below) = (self.natural(), self.natural());
        self.constraints.require(above.clone().at_most(0) | below.clone().at_most(0));
        above - below
    }

    /// Hands the definitions so far to `solver`.
    pub fn define(&mut self, solver: &mut Solver) {
        self.constraints.list.drain(..).for_each(|definition| solver.assert(&definition));
    }

    /// `dividend / divisor`, rounded down.
    pub fn divide(&mut self, dividend: Sum, divisor: i64) -> Sum {
        if dividend.terms().iter().all(|(_, coefficient)| coefficient % divisor == 0) {
            let terms = dividend.terms().iter().map(|&(var, by)| (var, by / divisor));
            return Sum::new(terms.collect(), dividend.constant().div_euclid(divisor.into()));
        }
        let key = (dividend, divisor);
        if !self.quotients.contains_key(&key) {
            let is_natural = key.0.clone().at_least(0).is(true);
            let quotient = if is_natural { self.natural() } else { self.integer() };
            self.constraints.require(quotient.is_quotient(&key.0, divisor));
            self.quotients.insert(key.clone(), quotient);
        }
        self.quotients[&key].clone()
    }

    pub fn sum(&mut self, linear: &Linear, names: Names) -> Sum {
        linear.terms().iter().fold(i128::from(linear.constant()).into(), |sum: Sum, (term, by)| {
            let value = match term {
                Term::Quotient(dividend, divisor) => {
                    let dividend = self.sum(dividend, names);
                    self.divide(dividend, *divisor)
                }
                _ => names(term, self),
            };
            sum + value.times(*by)
        })
    }

    /// A formula without `always` and `eventually`.
    pub fn prop(&mut self, formula: &Formula, names: Names) -> Prop {
        Prop::of(formula, &mut |linear| self.sum(linear, names))
    }
}
