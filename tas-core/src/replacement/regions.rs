//! The points of an automaton, collected as a union of regions.
//!
//! Each region is projected from an encoding all of whose solutions are runs.

use crate::engine::Endpoints;
use crate::limits::Budget;
use crate::logic::{Constraints, Prop, Region, Sum};
use crate::solver::Solver;
use crate::tuning::Tuning;
use crate::verdict::{Stop, Unknown};

/// The runs that fit a few segments in which all guards are exact.
struct Supply {
    constraints: Constraints,
    point: Vec<Sum>,
    solver: Solver,
}

impl Supply {
    fn region_around(&mut self, point: &[i64], tuning: &Tuning) -> Result<Option<Region>, Unknown> {
        let Some(solution) = self.solver.solve_with(&Prop::pinned(&self.point, point))? else {
            return Ok(None);
        };
        // A region is only as good as the solution that it is built around.
        if !self.constraints.list.iter().all(|part| part.holds(&solution)) {
            return Err(Unknown::Solver("its solution breaks a constraint".to_owned()));
        }
        Ok(Some(Region::around(&solution, &self.constraints, &self.point, tuning)))
    }
}

pub(super) struct Regions<'a> {
    of: &'a Endpoints<'a>,
    /// The global steps to allow at least, if the automaton is not layered.
    bound: usize,
    budget: &'a Budget,
    /// With one segment, with two, and so on.
    supplies: Vec<Supply>,
    /// In the order of their discovery.
    pub found: Vec<Region>,
}

impl<'a> Regions<'a> {
    pub fn new(of: &'a Endpoints<'a>, bound: usize, budget: &'a Budget) -> Self {
        Self { of, bound, budget, supplies: Vec::new(), found: Vec::new() }
    }

    /// Whether the automaton has `point`. If so, some region now does.
    pub fn cover(&mut self, point: &[i64]) -> Result<bool, Stop> {
        if self.found.iter().rev().any(|region| region.has(point)) {
            return Ok(true);
        }
        let (of, budget, mut is_reached) = (self.of, self.budget, false);
        // The fewer segments a run takes, the larger is the region around it.
        for segments in 1.. {
            if segments > self.supplies.len() {
                is_reached = is_reached
                    || segments > 1 && of.prepared.has_run(&of.reaches(point), None, budget)?;
                if segments > 1 && !is_reached {
                    return Ok(false);
                }
                let is_layered = of.prepared.cycle.is_none();
                let steps = if is_layered { usize::MAX } else { self.bound.max(segments) };
                let (constraints, point) = of.some(steps, segments, budget)?;
                self.supplies.push(Supply {
                    solver: Solver::with(budget, &constraints),
                    constraints,
                    point,
                });
            }
            if let Some(region) = self.supplies[segments - 1].region_around(point, budget.tuning)? {
                self.found.push(region);
                break;
            }
        }
        Ok(true)
    }
}
