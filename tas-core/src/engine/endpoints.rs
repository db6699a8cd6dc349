//! Where the runs of an automaton start and end, as the solutions of constraints.
//!
//! A *point* lists some values of a run's first and last configurations. Replacements and
//! abstractions are about the set of all points, so they need more than one run.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Prepared;
use super::lazy::{Encoding, Precision};
use crate::limits::Budget;
use crate::logic::{Constraints, Prop, Region, Sum};
use crate::model::{Expression, Formula, GlobalRuleId, RuleId, Term};
use crate::solver::{Solver, values_in};
use crate::system::{Query, Run, Space, System, Temporal};
use crate::verdict::Unknown;

/// Some rules of an automaton.
#[derive(Default, PartialEq, Eq)]
pub(crate) struct Rules {
    pub local: FxHashSet<RuleId>,
    pub global: FxHashSet<GlobalRuleId>,
}

/// An automaton, seen through the coordinates of a point.
pub(crate) struct Endpoints<'a> {
    pub prepared: &'a Prepared,
    pub(super) system: System,
    query: Query,
    /// What the last configuration satisfies.
    pub(super) settled: Formula,
    /// The term of each coordinate, and whether it is read at the end of the run.
    pub(super) coordinates: Vec<(Term, bool)>,
    /// If present, only the runs that take one of these rules count.
    pub needed: Option<Rules>,
}

impl<'a> Endpoints<'a> {
    /// `space` is the automaton's, perhaps with more divisions.
    pub fn new(
        prepared: &'a Prepared,
        space: &Space,
        settled: Formula,
        coordinates: Vec<(Term, bool)>,
        budget: &Budget,
    ) -> Result<Self, Unknown> {
        if !prepared.monotone {
            return Err(Unknown::Unsupported(format!(
                "`{}` has resets, decrements or guards that compare variables in the replaced part",
                prepared.automaton.name()
            )));
        }
        let query = Query::finite(space.clone(), Temporal::Now(Prop::TRUE));
        let system = prepared
            .system
            .sliced(&query)
            .without_shortcuts(&prepared.facts, &query, budget.tuning.reduction_effort)
            .merged();
        Ok(Self { prepared, system, query, settled, coordinates, needed: None })
    }

    /// Encodes the runs to a settled end with at most `steps` global steps, and their points.
    fn encode<'b>(
        &'b self,
        steps: usize,
        precision: &Precision,
        budget: &'b Budget,
    ) -> Result<(Encoding<'b>, Vec<Sum>), Unknown> {
        let (Self { system, query, .. }, facts) = (self, &self.prepared.facts);
        let phases = system.phases().take(steps.saturating_add(1)).collect_vec();
        let mut encoding = Encoding::new(system, facts, &phases, query, precision, None, budget)?;
        let mut space = system.space.clone();
        let settled = space.prop(&self.settled).substitute(encoding.end());
        encoding.constraints.require(settled);
        if let Some(Rules { local, global }) = &self.needed {
            encoding.require_one_of(local, global);
        }
        let point = self.coordinates.iter().map(|(term, at_end)| {
            let frame = if *at_end { encoding.end() } else { encoding.first() };
            frame[space.var(term).index()].clone()
        });
        let point = point.collect();
        Ok((encoding, point))
    }

    /// Constraints whose solutions are runs, with the point of each. They have the runs with at most
    /// `steps` global steps that fit so many `segments` between any two.
    pub fn some(
        &self,
        steps: usize,
        segments: usize,
        budget: &Budget,
    ) -> Result<(Constraints, Vec<Sum>), Unknown> {
        let (encoding, point) = self.encode(steps, &Precision::unrolled(segments), budget)?;
        Ok((encoding.constraints, point))
    }

    /// Constraints that every run with at most `steps` global steps satisfies.
    pub fn all<'b>(&'b self, steps: usize, budget: &'b Budget) -> Result<Relaxation<'b>, Unknown> {
        Relaxation::new(self, steps, &Precision::default(), budget)
    }

    /// That a run has this point.
    pub fn reaches(&self, point: &[i64]) -> Formula {
        let at = |end: bool| {
            let own = self.coordinates.iter().zip(point).filter(|((_, at_end), _)| *at_end == end);
            Formula::all(own.map(|((term, _), &value)| term.clone().equals(value)))
        };
        at(false) & (at(true) & self.settled.clone()).eventually()
    }
}

/// Constraints that have all points of an automaton, and perhaps more.
pub(crate) struct Relaxation<'a> {
    of: &'a Endpoints<'a>,
    steps: usize,
    encoding: Encoding<'a>,
    pub point: Vec<Sum>,
    /// Holds the constraints.
    pub solver: Solver,
}

/// What became of a solution of a [`Relaxation`].
pub(crate) enum Realised {
    Run(Run),
    /// It is no run. The relaxation is now a tighter one, with new variables and a new solver.
    Refined,
    /// It could neither be ordered into a run nor be ruled out.
    Stuck,
}

impl<'a> Relaxation<'a> {
    fn new(
        of: &'a Endpoints<'a>,
        steps: usize,
        precision: &Precision,
        budget: &'a Budget,
    ) -> Result<Self, Unknown> {
        let (mut encoding, point) = of.encode(steps, precision, budget)?;
        let solver = Solver::with(budget, &encoding.constraints);
        encoding.constraints.list.clear();
        Ok(Self { of, steps, encoding, point, solver })
    }

    /// A condition on the first configuration, over the variables of the constraints.
    pub fn at_start(&self, condition: &Prop) -> Prop {
        condition.substitute(self.encoding.first())
    }

    /// What to minimise for the smallest start, and then for the smallest point.
    pub fn smallness(&self) -> Vec<Sum> {
        self.encoding.smallness().into_iter().chain(self.point.iter().rev().cloned()).collect()
    }

    /// Leaves out the solutions whose points are in `region`.
    pub fn exclude(&mut self, region: &Region) {
        let constraints = &mut self.encoding.constraints;
        let inside = region.contains(&self.point, constraints);
        constraints.list.drain(..).chain([!inside]).for_each(|prop| self.solver.assert(&prop));
    }

    pub fn point_of(&self, solution: &[i64]) -> Result<Vec<i64>, Unknown> {
        values_in(&self.point, solution)
    }

    /// Orders `solution` into a run, or else tightens the constraints.
    pub fn realise(&mut self, solution: &[i64]) -> Result<Realised, Unknown> {
        let suspects = match self.encoding.schedule(solution, false)? {
            Ok(run) => return Ok(Realised::Run(run)),
            Err(suspects) => suspects,
        };
        let (mut precision, budget) = (self.encoding.precision.clone(), self.encoding.budget);
        if !precision.refine(&self.of.system, &suspects, budget.tuning.circular_sets) {
            return Ok(Realised::Stuck);
        }
        *self = Self::new(self.of, self.steps, &precision, budget)?;
        Ok(Realised::Refined)
    }
}
