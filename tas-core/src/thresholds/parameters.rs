//! Questions about formulas that speak of parameters only.

use super::arithmetic::Arithmetic;
use crate::limits::Budget;
use crate::logic::{Prop, Sum};
use crate::model::{Automaton, Formula, Term};
use crate::solver::Solver;
use crate::verdict::Unknown;

/// The values of the parameters that satisfy some assumptions.
pub(super) struct Parameters {
    pub solver: Solver,
    pub arithmetic: Arithmetic,
    pub variables: Vec<Sum>,
}

impl Parameters {
    pub fn new<'a>(
        automaton: &Automaton,
        assumptions: impl Iterator<Item = &'a Formula>,
        budget: &Budget,
    ) -> Self {
        Self::of(automaton.parameters().len(), Arithmetic::natural, assumptions, budget)
    }

    /// The same for `count` parameters that need not be natural numbers. `fresh` makes each.
    pub fn of<'a>(
        count: usize,
        fresh: impl Fn(&mut Arithmetic) -> Sum,
        assumptions: impl Iterator<Item = &'a Formula>,
        budget: &Budget,
    ) -> Self {
        let (mut arithmetic, mut solver) = (Arithmetic::default(), Solver::new(budget));
        let variables: Vec<_> = (0..count).map(|_| fresh(&mut arithmetic)).collect();
        for assumption in assumptions {
            solver.assert(&arithmetic.prop(assumption, &|term, _| variables[index(term)].clone()));
        }
        arithmetic.define(&mut solver);
        Self { solver, arithmetic, variables }
    }

    /// The smallest values in sum that satisfy `condition` too, if there are any.
    pub fn example(&mut self, condition: &Formula) -> Result<Option<Vec<i64>>, Unknown> {
        let (condition, total) = (self.translate(condition), [Sum::total(&self.variables)]);
        self.solver.scoped(|solver| {
            solver.assert(&condition);
            let Some(mut values) = solver.solve()? else { return Ok(None) };
            solver.minimise(&total, &mut values)?;
            values.resize(self.variables.len(), 0);
            Ok(Some(values))
        })
    }

    /// Leaves out the values that satisfy `condition`, which may use new quotients.
    pub fn exclude(&mut self, condition: Prop) {
        self.arithmetic.define(&mut self.solver);
        self.solver.assert(&!condition);
    }

    fn translate(&mut self, condition: &Formula) -> Prop {
        let prop = self.arithmetic.prop(condition, &|term, _| self.variables[index(term)].clone());
        self.arithmetic.define(&mut self.solver);
        prop
    }

    pub fn allow(&mut self, condition: &Formula) -> Result<bool, Unknown> {
        let condition = self.translate(condition);
        self.solver.allows(&condition)
    }

    /// Whether the values in `point` satisfy `condition`.
    pub fn satisfy(point: &[i64], condition: &Formula) -> bool {
        condition.evaluate(&|term| point[index(term)].into())
    }
}

fn index(term: &Term) -> usize {
    let Term::Parameter(parameter) = term else { unreachable!("only parameters are asked about") };
    parameter.index()
}
