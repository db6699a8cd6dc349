//! Sifting lemmas: drop those that a step breaks, until the others are inductive.
//!
//! This is Houdini's algorithm (Flanagan and Leino). What is left is the largest inductive subset,
//! whichever solutions the solver happens to find.

use itertools::Itertools;

use super::{Solver, Valuation};
use crate::logic::Prop;
use crate::verdict::Unknown;

/// One way to get from a state to the next.
pub struct InductionStep {
    /// When the step is possible, and what it does.
    pub relation: Prop,
    /// For each lemma, that it holds after the step.
    pub after: Vec<Prop>,
}

/// A step that breaks a lemma, from a state that satisfies all lemmas that were left by then.
pub struct Breach {
    pub lemma: usize,
    pub step: usize,
    pub solution: Valuation,
}

impl Solver {
    /// The lemmas that have to go for the others to survive all `steps`, in the order in which they
    /// went. What the solver holds is assumed throughout. Whether they hold at first is not checked.
    pub fn sift(
        &mut self,
        lemmas: &[Prop],
        steps: &[InductionStep],
    ) -> Result<Vec<Breach>, Unknown> {
        let (mut kept, mut breaches) = ((0..lemmas.len()).collect_vec(), Vec::new());
        // The steps take turns, until all of them in a row have broken nothing.
        let (mut step, mut harmless) = (0, 0);
        while harmless < steps.len() {
            let before = kept.len();
            self.scoped(|solver| {
                kept.iter().for_each(|&lemma| solver.assert(&lemmas[lemma]));
                while harmless < steps.len() && kept.len() == before {
                    let InductionStep { relation, after } = &steps[step];
                    let at_risk = kept.iter().filter(|&&lemma| after[lemma] != lemmas[lemma]);
                    let broken = !Prop::all(at_risk.map(|&lemma| after[lemma].clone()));
                    let Some(solution) = solver.solve_with(&(relation.clone() & broken))? else {
                        (step, harmless) = ((step + 1) % steps.len(), harmless + 1);
                        continue;
                    };
                    let lost = kept.extract_if(.., |lemma| !after[*lemma].holds(&solution));
                    let breach = |lemma| Breach { lemma, step, solution: solution.clone() };
                    breaches.extend(lost.map(breach));
                    harmless = 0;
                }
                Ok::<_, Unknown>(())
            })?;
        }
        Ok(breaches)
    }
}
