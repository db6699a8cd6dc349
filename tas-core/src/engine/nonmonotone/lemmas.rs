//! Strengthens the property, one lemma at a time, until it is inductive.
//!
//! Take a move that breaks a lemma. If some candidate rules out the state before it, that is the
//! next lemma. If none does, no invariant made of candidates rules out the state after it either,
//! so that becomes a sample, and the lemmas that it breaks are dropped. This is Houdini's algorithm,
//! but it only ever writes down the candidates that the proof asks for.

use std::time::Duration;

use crate::limits::Budget;
use crate::logic::{Prop, Sum};
use crate::solver::{Machine, Solver};
use crate::system::State;
use crate::verdict::Unknown;

/// Where lemmas come from.
pub(super) trait Candidates {
    /// A candidate that is false in `state` and true in all samples.
    fn against(&mut self, state: &State) -> Option<Prop>;

    /// Takes `state` as a sample. Returns it, with any further samples that it leads to.
    fn admit(&mut self, state: State) -> Vec<State>;
}

/// The conjuncts of an invariant, to choose those that are needed, by preference the early ones.
impl Candidates for &[Prop] {
    fn against(&mut self, state: &State) -> Option<Prop> {
        self.iter().find(|part| !part.holds(state)).cloned()
    }

    fn admit(&mut self, state: State) -> Vec<State> {
        vec![state]
    }
}

/// Lemmas that are inductive together with the invariant `known`. They exclude the bad states,
/// unless the candidates are too weak for that, or only `reserve` is left of the time.
pub(super) fn strengthen(
    machine: &Machine,
    known: &Prop,
    candidates: &mut impl Candidates,
    reserve: Duration,
    budget: &Budget,
) -> Result<Prop, Unknown> {
    let safe = !machine.bad.clone();
    let (mut first, mut solver) = (Solver::new(budget), Solver::new(budget));
    first.assert(&machine.start);
    solver.assert(known);
    let lemmas = safe.conjuncts().to_vec();
    let mut search = Search { machine, first, lemmas, reserve, budget };
    while let Some(mut state) = solver.scoped(|solver| search.until_stuck(solver, candidates))? {
        state.resize(machine.size, 0);
        let samples = candidates.admit(state);
        search.lemmas.retain(|lemma| samples.iter().all(|sample| lemma.holds(sample)));
        if !search.lemmas.starts_with(safe.conjuncts()) {
            // The candidates cannot prove the property. Stop adding lemmas, and only drop them until
            // the others are inductive, so that the Horn engine can start from those.
            search.reserve = Duration::MAX;
        }
    }
    Ok(Prop::all(search.lemmas))
}

struct Search<'a> {
    machine: &'a Machine,
    /// Knows the first states.
    first: Solver,
    lemmas: Vec<Prop>,
    /// Lemmas are added while more time than this is left.
    reserve: Duration,
    budget: &'a Budget,
}

impl Search<'_> {
    /// Adds lemmas until they are inductive, or until a state that breaks one cannot be avoided.
    fn until_stuck(
        &mut self,
        solver: &mut Solver,
        candidates: &mut impl Candidates,
    ) -> Result<Option<State>, Unknown> {
        let Machine { size, moves, .. } = self.machine;
        self.lemmas.iter().for_each(|lemma| solver.assert(lemma));
        // The lemmas before this one hold at first and survive all moves.
        let mut settled = 0;
        while settled < self.lemmas.len() {
            let open = self.lemmas[settled..].to_vec();
            settled = self.lemmas.len();
            if let Some(state) = self.first.solve_with(&!Prop::all(open.clone()))? {
                return Ok(Some(state));
            }
            for step in moves {
                let (may_add, frame) =
                    (self.budget.remaining()? > self.reserve, &step.frame(*size));
                let at_risk = open.iter().filter(|lemma| may_break(lemma, frame));
                let broken = step.guard.clone() & !Prop::all(at_risk.cloned()).substitute(frame);
                while let Some(before) = solver.solve_with(&broken)? {
                    let Some(lemma) = may_add.then(|| candidates.against(&before)).flatten() else {
                        return step.after(&before).map(Some).ok_or_else(Unknown::too_large);
                    };
                    solver.assert(&lemma);
                    self.lemmas.push(lemma);
                }
            }
        }
        Ok(None)
    }
}

/// Whether a move to `frame` can lower one of the lemma's literals.
fn may_break(lemma: &Prop, frame: &[Sum]) -> bool {
    let never_falls = |literal: &Sum| literal.substitute(frame).at_least(literal).is(true);
    !lemma.literals().into_iter().all(never_falls)
}
