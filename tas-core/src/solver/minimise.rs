//! The least solution, which is the same whatever the solver's version or seed.

use super::{Solver, Valuation};
use crate::logic::{Prop, Sum};
use crate::verdict::Unknown;

impl Solver {
    /// Improves `best` to the lexicographic minimum of `objectives`, and asserts that minimum.
    pub fn minimise(&mut self, objectives: &[Sum], best: &mut Valuation) -> Result<(), Unknown> {
        Minimise::minimise(self, objectives, best)
    }

    /// The solution with the lexicographic minimum of `objectives`, if any. Asserts that minimum.
    pub(crate) fn least(&mut self, objectives: &[Sum]) -> Result<Option<Valuation>, Unknown> {
        let Some(mut best) = self.solve()? else { return Ok(None) };
        self.minimise(objectives, &mut best)?;
        Ok(Some(best))
    }
}

impl Minimise for Solver {
    fn require(&mut self, prop: Prop) {
        self.assert(&prop);
    }

    fn solution_with(&mut self, extra: Prop) -> Result<Option<Valuation>, Unknown> {
        self.solve_with(&extra)
    }
}

/// Something that solves constraints, and so can find their least solution.
pub(crate) trait Minimise {
    /// Adds a constraint.
    fn require(&mut self, prop: Prop);

    /// A solution that also satisfies `extra`, if there is one.
    fn solution_with(&mut self, extra: Prop) -> Result<Option<Valuation>, Unknown>;

    /// Improves `best` to the lexicographic minimum of `objectives`, which are never negative, and
    /// asserts that they have those values.
    fn minimise(&mut self, objectives: &[Sum], best: &mut Valuation) -> Result<(), Unknown> {
        let mut rest = objectives;
        while !rest.is_empty() {
            let zeros = self.longest_zero_prefix(rest, best)?;
            self.require(Prop::all_zero(&rest[..zeros]));
            let Some((positive, later)) = rest[zeros..].split_first() else { break };
            // Asking for one less first settles the usual case, a value that is least already.
            let (mut low, mut nudge) = (1, true);
            while let high = positive.evaluate(best)
                && low < high
            {
                let probe = if nudge { high - 1 } else { low + (high - 1 - low) / 2 };
                match self.solution_with(positive.clone().at_most(probe))? {
                    Some(better) => *best = better,
                    None => low = probe + 1,
                }
                nudge = !nudge;
            }
            self.require(positive.clone().equals(low));
            rest = later;
        }
        Ok(())
    }

    /// How many of the first objectives can be 0 together. `best` becomes such a solution.
    fn longest_zero_prefix(&mut self, of: &[Sum], best: &mut Valuation) -> Result<usize, Unknown> {
        let (mut most, mut stride) = (of.len(), 1);
        loop {
            let zeros = of.iter().take_while(|sum| sum.evaluate(best) == 0).count();
            if zeros >= most {
                return Ok(zeros);
            }
            let probe = zeros + stride.min((most - zeros).div_ceil(2));
            match self.solution_with(Prop::all_zero(&of[..probe]))? {
                Some(better) => (*best, stride) = (better, stride.saturating_mul(4)),
                None => most = probe - 1,
            }
        }
    }
}
