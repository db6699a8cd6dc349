//! Ordering the counts of a solution into a run, or finding out what is in the way.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::encode::{Encoding, Leg};
use super::precision::Blame;
use super::segment::Segment;
use super::temporal::invariants;
use crate::logic::Var;
use crate::solver::values_in;
use crate::system::Run;
use crate::trace::Ending;
use crate::verdict::Unknown;

/// A run, or lists of suspects, the most likely first.
pub(crate) type Scheduled = Result<Run, Vec<Blame>>;

impl Encoding<'_> {
    /// With `careful`, guards close in the order that harms the fewest rules.
    pub fn schedule(&self, solution: &[i64], careful: bool) -> Result<Scheduled, Unknown> {
        let value = |var: Var| solution.get(var.index()).copied().unwrap_or(0);
        let reached =
            self.moments.iter().positions(|moment| moment.reached.holds(solution)).collect_vec();
        let moments = reached.iter().map(|&index| &self.moments[index]).collect_vec();
        let tail = reached.partition_point(|&index| index < self.tail);
        let start = values_in(self.first().sums(), solution)?;
        let (mut state, mut steps, mut loop_start) = (start.clone(), Vec::new(), 0);
        for (at, invariant) in
            invariants(&self.query.goal, &moments, solution, tail).iter().enumerate()
        {
            let next = reached[at + 1];
            for leg in &self.legs[self.moments[next - 1].legs..self.moments[next].legs] {
                match leg {
                    Leg::Global { counts, choices } => {
                        for &(edge, count) in counts {
                            state[edge.from.index()] -= value(count);
                            let arrived = state[edge.to.index()].checked_add(value(count));
                            state[edge.to.index()] = arrived.ok_or_else(Unknown::too_large)?;
                        }
                        let mut counts: FxHashMap<_, _> = counts.iter().copied().collect();
                        if let Some((rule, _)) =
                            choices.iter().find(|(_, fires)| fires.holds(solution))
                        {
                            let count = |edge| counts.remove(edge).map_or(0, value);
                            steps.push(rule.step(rule.moves.iter().map(count)));
                        }
                    }
                    Leg::Local(counts) => {
                        let left = counts.iter().map(|&(rule, count)| (rule, value(count)));
                        let left = left.filter(|(_, times)| *times > 0).collect();
                        let (state, steps) = (&mut state, &mut steps);
                        let segment = Segment { encoding: self, state, left, invariant, steps };
                        if let Some(suspects) = segment.order(careful)? {
                            return Ok(Err(suspects));
                        }
                    }
                }
            }
            if at < tail {
                loop_start = steps.len();
            }
        }
        let ending = match self.query.forever {
            None => Ending::Open,
            Some(_) if loop_start == steps.len() => Ending::Rests,
            Some(_) => Ending::Loops(loop_start),
        };
        Ok(Ok(Run { start, steps, ending }))
    }
}
