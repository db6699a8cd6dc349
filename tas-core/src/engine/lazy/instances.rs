//! The searches of single instances, which take turns with the solver.

use crate::engine::search::Searched;
use crate::limits::Budget;
use crate::logic::Prop;
use crate::solver::{Solver, values_in};
use crate::system::{State, System};
use crate::verdict::Unknown;

/// The first configurations of a system, from the smallest up.
pub(crate) struct Instances<'a> {
    system: &'a System,
    budget: &'a Budget,
    /// The starts from which there is no run.
    pub excluded: Vec<State>,
    /// The least of the others, once it is known.
    smallest: Option<State>,
    /// How many successors a search may generate, and how many starts a turn may rule out.
    effort: usize,
    starts: usize,
}

impl<'a> Instances<'a> {
    pub fn new(system: &'a System, effort: usize, budget: &'a Budget) -> Self {
        Self { system, budget, excluded: Vec::new(), smallest: None, effort, starts: 1 }
    }

    /// Lets later turns do much more, because the solver has spent a whole turn in vain.
    pub fn try_harder(&mut self) {
        self.effort = self.effort.saturating_mul(4).max(self.budget.tuning.later_effort);
        self.starts = self.starts.saturating_mul(4);
    }

    /// Searches from the smallest starts. A run that it finds is from the smallest that has one.
    pub fn take_turn(
        &mut self,
        search: impl Fn(&State, usize) -> Result<Searched, Unknown>,
    ) -> Result<Searched, Unknown> {
        self.starts += 1;
        for _ in 1..self.starts {
            if self.smallest.is_none() {
                self.smallest = self.next()?;
            }
            let Some(start) = self.smallest.take() else { return Ok(Searched::Exhausted) };
            match search(&start, self.effort) {
                Ok(Searched::Exhausted) => self.excluded.push(start),
                Ok(Searched::GaveUp) | Err(Unknown::Memory(_)) => {
                    self.smallest = Some(start);
                    break;
                }
                found => return found,
            }
        }
        Ok(Searched::GaveUp)
    }

    /// The least start that is not excluded.
    pub fn next(&self) -> Result<Option<State>, Unknown> {
        let (System { space, start, .. }, mut solver) = (self.system, Solver::new(self.budget));
        let first = self.system.first_frame(space);
        solver.assert(&start.substitute(&first));
        self.excluded.iter().for_each(|start| solver.assert(&!Prop::pinned(&first, start)));
        let least = solver.least(&space.smallness(|var| first[var.index()].clone()))?;
        least.map(|least| values_in(&first, &least)).transpose()
    }
}
