//! A step of the induction, and the second check of an invariant against it.

use tas_core::logic::{Prop, Sum};
use tas_core::solver::Solver;
use tas_core::verdict::Stop;

use super::lemmas::Lemma;
use super::round::Round;

/// The lemmas that are still believed.
pub(super) type Beliefs<'a> = Vec<&'a Lemma>;

/// A way to get to a state.
pub(super) struct Transition<'a> {
    /// The round, unless this is the start of the run.
    pub round: Option<&'a Round>,
    pub relation: Prop,
    pub after: Vec<Sum>,
}

/// What each belief says of the state in `frame`.
pub(super) fn each(beliefs: &[&Lemma], frame: &[Sum]) -> Vec<Prop> {
    beliefs.iter().map(|lemma| lemma.prop.substitute(frame)).collect()
}

impl Transition<'_> {
    /// Asserts that it is taken, and if it is a round, from a state that satisfies `from`.
    pub fn assert(&self, from: &[&Lemma], solver: &mut Solver) {
        self.round.iter().for_each(|round| solver.assert(&round.relation));
        solver.assert(&self.relation);
        self.round.iter().for_each(|round| solver.assert(&Prop::all(each(from, &round.before))));
    }

    /// Checks with plain queries that it leads from `needed` to `wanted`, or else to
    /// `needed` again. Where it does not, a lemma of `known` joins `needed`. So the invariant that is
    /// shown has only the lemmas that the proof uses, and does not rest on the sifting.
    pub fn confirm<'l>(
        &self,
        known: &Beliefs<'l>,
        needed: &mut Beliefs<'l>,
        wanted: Option<&Beliefs<'l>>,
        solver: &mut Solver,
    ) -> Result<(), Stop> {
        let candidates = self.round.map_or(Vec::new(), |round| each(known, &round.before));
        solver.scoped(|solver| {
            self.assert(needed, solver);
            while let Some(solution) =
                solver.solve_with(&!Prop::all(each(wanted.unwrap_or(needed), &self.after)))?
            {
                let failed =
                    || Stop::internal("the invariant of a protocol failed its second check");
                let position = candidates.iter().position(|lemma| !lemma.holds(&solution));
                let position = position.ok_or_else(failed)?;
                solver.assert(&candidates[position]);
                needed.push(known[position]);
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::induction::lemmas::Kind;
    use tas_core::limits::Limits;
    use tas_core::logic::Var;

    /// Checks that the first variable in `zero` stays 0, with the beliefs that the others do.
    /// Returns how many beliefs that takes.
    fn confirm(zero: &[usize], is_round: bool, after: [Sum; 3]) -> Result<usize, String> {
        let lemma = |var| Lemma { prop: Sum::from(var).at_most(0), kind: Kind::Zero(var) };
        let lemmas: Vec<_> = zero.iter().map(|&var| lemma(Var::new(var))).collect();
        let (round, mut needed) = (Round::unconstrained(3), vec![&lemmas[0]]);
        let round = is_round.then_some(&round);
        let mut solver = Solver::new(&Limits::default().start().unwrap());
        Transition { round, relation: Prop::TRUE, after: after.into() }
            .confirm(&lemmas.iter().collect(), &mut needed, None, &mut solver)
            .map_err(|stop| stop.to_string())?;
        Ok(needed.len())
    }

    #[test]
    fn the_second_check_refuses_a_bad_invariant() {
        let [x, y, z] = [0, 1, 2].map(|var| Sum::from(Var::new(var)));
        let adds_y = |new_y: Sum| [x.clone() + &y, new_y, z.clone()];
        assert_eq!(confirm(&[0, 1, 2], true, adds_y(y.clone())), Ok(2));
        let bad = [
            ("too weak", confirm(&[0, 2], true, adds_y(y.clone()))),
            ("with a false lemma", confirm(&[0, 1, 2], true, adds_y(1.into()))),
            ("false at the start", confirm(&[0, 1, 2], false, [1, 0, 0].map(Sum::from))),
        ];
        for (name, result) in bad {
            assert!(result.is_err_and(|why| why.contains("second check")), "{name}");
        }
    }
}
