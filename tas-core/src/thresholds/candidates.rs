//! The values of the unknowns that are not ruled out yet.

use itertools::Itertools;

use super::arithmetic::Arithmetic;
use super::parameters::Parameters;
use super::run::{self, Frame, Reading};
use crate::limits::Budget;
use crate::logic::{Prop, Sum};
use crate::model::{Formula, ModelError, Parameter, ProblemKind, Template, Term};
use crate::trace::Trace;
use crate::verdict::{Stop, Unknown};

/// The numbers of a run become coefficients of the unknowns, which must not overflow.
const LARGEST_FACTOR: i128 = 1 << 30;

pub(super) struct Candidates<'a> {
    template: &'a Template,
    /// The parameters of the template's bounds are its unknowns.
    unknowns: Parameters,
}

impl<'a> Candidates<'a> {
    /// All values within the bounds. Fails if those leave an unknown without a limit.
    pub fn new(template: &'a Template, budget: &Budget) -> Result<Self, Stop> {
        let limit = i128::from(ProblemKind::LARGEST_UNKNOWN);
        let within_bounds = |fresh: &dyn Fn(&mut Arithmetic) -> Sum| {
            Parameters::of(template.unknowns.len(), fresh, template.bounds.iter(), budget)
        };
        let mut free = within_bounds(&Arithmetic::integer);
        let beyond = |unknown: &Sum| {
            unknown.clone().at_least(limit + 1) | unknown.clone().at_most(-limit - 1)
        };
        if free.solver.allows(&Prop::any(free.variables.iter().map(beyond)))? {
            for (name, unknown) in template.unknowns.iter().zip(&free.variables) {
                if free.solver.allows(&beyond(unknown))? {
                    let kind = ProblemKind::Unbounded(name.clone());
                    return Err(ModelError::whole(template.automaton.name(), kind).into());
                }
            }
        }
        // The solver is faster on one natural number than on the difference of two.
        Ok(Self { template, unknowns: within_bounds(&|arithmetic| arithmetic.natural() - limit) })
    }

    /// The unknowns that can still take more than one value.
    pub fn varying(&mut self) -> Result<Vec<usize>, Unknown> {
        let (Parameters { solver, variables, .. }, mut varying) = (&mut self.unknowns, Vec::new());
        let Some(example) = solver.solve()? else { return Ok(varying) };
        for (index, unknown) in variables.iter().enumerate() {
            if solver.allows(&!unknown.clone().equals(unknown.evaluate(&example)))? {
                varying.push(index);
            }
        }
        Ok(varying)
    }

    /// Takes one candidate out.
    pub fn take(&mut self) -> Result<Option<Vec<i64>>, Unknown> {
        let Parameters { solver, variables, .. } = &mut self.unknowns;
        let Some(solution) = solver.solve()? else { return Ok(None) };
        let values =
            variables.iter().map(|unknown| unknown.evaluate(&solution) as i64).collect_vec();
        solver.assert(&!Prop::pinned(variables, &values));
        Ok(Some(values))
    }

    /// Takes out every candidate for which `trace`, with the same numbers, breaks the property at
    /// this position among the claims.
    pub fn rule_out(&mut self, claim: usize, trace: &Trace, budget: &Budget) {
        let template = self.template;
        let given =
            template.automaton.parameters().filter(|name| !template.holes.contains_key(name));
        let mut values = vec![0; template.automaton.parameters().len()];
        given.zip(&trace.first().parameters).for_each(|(at, &value)| values[at.index()] = value);
        let Parameters { arithmetic, variables: unknowns, .. } = &mut self.unknowns;
        let reading = FixedRun { template, unknowns, parameters: values };
        if !reading.is_small(trace) {
            return;
        }
        let automata = [&template.automaton, trace.automaton()];
        let goals: [Formula; 2] =
            automata.map(|automaton| !automaton.claims()[claim].formula.clone());
        let is_run =
            run::constraints(automata[0], goals.each_ref(), trace, &reading, arithmetic, budget);
        self.unknowns.exclude(is_run);
    }

    /// Takes out every candidate whose thresholds have the values in `parameters`, where the other
    /// parameters have theirs.
    pub fn rule_out_point(&mut self, parameters: Vec<u64>) {
        if parameters.iter().any(|&value| 6 * i128::from(value) > LARGEST_FACTOR) {
            return;
        }
        let Parameters { arithmetic, variables: unknowns, .. } = &mut self.unknowns;
        let reading = FixedRun { template: self.template, unknowns, parameters };
        let same = self.template.holes.keys().map(|&hole| {
            let term = reading.parameter(hole, &Frame::default(), arithmetic);
            term.equals(i128::from(reading.parameters[hole.index()]))
        });
        let same = Prop::all(same);
        self.unknowns.exclude(same);
    }
}

/// Reads a run with its numbers as they are, and the holes as sums of unknowns.
struct FixedRun<'a> {
    template: &'a Template,
    unknowns: &'a [Sum],
    /// The value of each of the template's parameters that is no hole.
    parameters: Vec<u64>,
}

impl FixedRun<'_> {
    fn is_small(&self, trace: &Trace) -> bool {
        let factors = self.template.holes.values().flat_map(|hole| &hole.products);
        factors.cartesian_product(trace.configurations()).all(|((_, factor), configuration)| {
            let value = factor.evaluate(&|term| match term {
                Term::Parameter(parameter) => self.parameters[parameter.index()].into(),
                _ => configuration.term(term),
            });
            value.abs() <= LARGEST_FACTOR
        })
    }
}

impl Reading for FixedRun<'_> {
    fn number(&self, value: u64, _: &mut Arithmetic) -> Sum {
        i128::from(value).into()
    }

    fn parameter(&self, parameter: Parameter, frame: &Frame, arithmetic: &mut Arithmetic) -> Sum {
        let Some(hole) = self.template.holes.get(&parameter) else {
            return i128::from(self.parameters[parameter.index()]).into();
        };
        let products = hole.products.iter().map(|(unknown, factor)| {
            let factor =
                arithmetic.sum(factor, &|term, arithmetic| frame.value(term, self, arithmetic));
            self.unknowns[*unknown].times(factor.constant() as i64)
        });
        let dividend = Sum::total(&products.collect_vec());
        arithmetic.divide(dividend, hole.divisor)
    }
}
