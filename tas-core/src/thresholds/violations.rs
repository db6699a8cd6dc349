//! The parameters for which some run meets a goal, as a union of regions.
//!
//! Each run that the checker finds outside the regions so far is taken as a pattern, whose
//! parameters, start and numbers of firings may vary. Its solutions are projected onto the
//! parameters, region by region, until they are covered. So every point of a region has a run, and
//! once the checker finds no more, no other point has one.

use itertools::Itertools;

use super::arithmetic::Arithmetic;
use super::parameters::Parameters;
use super::readable::readable;
use super::run::{self, Frame, Reading};
use super::shorten::{Clauses, shorten};
use crate::engine::{Outcome, Prepared, Want};
use crate::limits::Budget;
use crate::logic::{Constraints, Prop, Region, Sum, Var};
use crate::model::{Automaton, Expression, Formula, Linear, Parameter};
use crate::solver::Solver;
use crate::trace::Trace;
use crate::verdict::{Stop, Unknown};

/// The parameters for which runs have been found, as a union of regions.
pub struct Covered {
    /// Its parameters are the coordinates, and they are the first ones of each automaton whose runs
    /// are added. Only the points within its assumptions matter.
    environment: Automaton,
    regions: Vec<Region>,
    /// Each region again, as the expressions over parameters that are at least 0 in it.
    union: Clauses,
}

impl Covered {
    /// No parameters of `environment` yet.
    pub fn new(environment: &Automaton) -> Self {
        let union = Clauses { conjunction: false, parts: Vec::new() };
        Self { environment: environment.clone(), regions: Vec::new(), union }
    }

    /// Whether no run has been found.
    pub fn is_empty(&self) -> bool {
        self.regions.is_empty()
    }

    /// That the parameters are `inside` one of the regions, or else that they are outside all.
    pub fn short_formula(&self, inside: bool, budget: &Budget) -> Formula {
        let (environment, mut set) = (&self.environment, self.union.clone());
        let mut parameters = Parameters::new(environment, environment.assumptions().iter(), budget);
        // A formula that could not be made short is still right.
        _ = shorten(&mut set, &mut parameters, budget);
        readable(if inside { set } else { set.negated() })
    }

    /// Covers the parameters for which a run of `automaton` satisfies `goal`.
    pub fn add_runs(
        &mut self,
        automaton: &Automaton,
        goal: &Formula,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let prepared = Prepared::new(automaton, budget)?;
        let find =
            |covered: Formula| prepared.find(&(!covered & goal.clone()), Want::Least, None, budget);
        self.extend(automaton, goal, find, budget)
    }

    /// Adds regions until `find`, which is given those so far, has no run outside them. After an
    /// error, the regions so far are still right.
    pub(super) fn extend(
        &mut self,
        automaton: &Automaton,
        goal: &Formula,
        find: impl Fn(Formula) -> Result<Outcome, Stop>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let most_runs = budget.tuning.most_runs;
        for _ in 0..most_runs {
            let covered = self.union.formula();
            automaton.validate(&covered).map_err(|_| Unknown::too_large())?;
            let Outcome::Run(trace) = find(covered)? else { return Ok(()) };
            self.project(automaton, goal, &trace, budget)?;
        }
        let why = format!("the {most_runs} runs that were found do not cover all cases");
        Err(Unknown::Unsupported(why).into())
    }

    fn project(
        &mut self,
        automaton: &Automaton,
        goal: &Formula,
        trace: &Trace,
        budget: &Budget,
    ) -> Result<(), Unknown> {
        let mut arithmetic = Arithmetic::default();
        let parameters = automaton.parameters().map(|_| arithmetic.natural()).collect_vec();
        let is_run =
            run::constraints(automaton, [goal, goal], trace, &FreeRun, &mut arithmetic, budget);
        let mut constraints = arithmetic.constraints;
        constraints.require(is_run);
        let values = parameters.iter().zip(&trace.first().parameters);
        let traced = Prop::all(
            values.map(|(parameter, &value)| parameter.clone().equals(i128::from(value))),
        );
        let mut solver = Solver::with(budget, &constraints);
        if !solver.allows(&traced)? {
            // The formula was too large to translate. The trace still stands for its own point.
            constraints = Constraints::after(parameters.len());
            constraints.require(traced.clone());
            solver = Solver::with(budget, &constraints);
        }
        let parameters = &parameters[..self.environment.parameters().len()];
        let (mut outside, mut excluded) = (Constraints::after(constraints.size()), 0);
        let regions = budget.tuning.most_regions_of_a_run;
        for extra in std::iter::once(traced).pad_using(regions, |_| Prop::TRUE) {
            for region in &self.regions[excluded..] {
                solver.assert(&!region.contains(parameters, &mut outside));
            }
            outside.list.drain(..).for_each(|definition| solver.assert(&definition));
            excluded = self.regions.len();
            let Some(solution) = solver.solve_with(&extra)? else { break };
            // A region is only as good as the solution that it is built around.
            if !constraints.list.iter().all(|constraint| constraint.holds(&solution)) {
                return Err(Unknown::Solver("its solution breaks a constraint".to_owned()));
            }
            let region = Region::around(&solution, &constraints, parameters, budget.tuning);
            self.union.parts.push(cube(&region, &self.environment).ok_or_else(Unknown::too_large)?);
            self.regions.push(region);
        }
        Ok(())
    }
}

/// The sides of a region, over the parameters.
fn cube(region: &Region, automaton: &Automaton) -> Option<Vec<Linear>> {
    let mut names = automaton.parameters().map(Linear::from).collect_vec();
    for &(quotient, dividend, divisor) in region.quotients() {
        let value = names[dividend.index()].clone() / divisor;
        names.resize(quotient.index(), Linear::default());
        names.push(value);
    }
    let side = |literal: &Sum| {
        let terms = literal.terms().iter().map(|&(var, by)| names[var.index()].clone() * by);
        let side = terms.sum::<Linear>() + i64::try_from(literal.constant()).ok()?;
        automaton.validate(&(&side).at_least(0)).is_ok().then_some(side)
    };
    region.literals().iter().map(side).collect()
}

/// Reads a run with a variable for each number. The parameters are the first variables.
struct FreeRun;

impl Reading for FreeRun {
    fn number(&self, _: u64, arithmetic: &mut Arithmetic) -> Sum {
        arithmetic.natural()
    }

    fn parameter(&self, parameter: Parameter, _: &Frame, _: &mut Arithmetic) -> Sum {
        Var::new(parameter.index()).into()
    }
}
