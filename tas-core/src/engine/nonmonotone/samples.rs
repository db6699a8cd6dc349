//! Guesses lemmas from sample states: short clauses, and equations that hold while a literal does.
//!
//! Samples come from random walks, which makes most guesses true. None has to be.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;
use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::flow::cancel;
use super::lemmas::Candidates;
use crate::limits::Budget;
use crate::logic::{Prop, Sum, Var};
use crate::solver::{Machine, Move, Solver};
use crate::system::State;
use crate::tuning::Tuning;
use crate::verdict::Unknown;

/// An equation with larger numbers is likely to be an accident of the samples, so it comes last.
const PLAIN: u128 = 4;

/// Which atoms are true in a state.
type Signature = FixedBitSet;

/// The states in which the atom with this index has this truth value, or all states if `None`.
type Condition = Option<(usize, bool)>;

pub(super) struct Samples<'a> {
    machine: &'a Machine,
    atoms: Vec<Sum>,
    states: IndexMap<Signature, Vec<State>, FxBuildHasher>,
    /// For each atom, in how many signatures it is true.
    true_in: Vec<usize>,
    /// Equations that imply all those of a condition's samples.
    equations: FxHashMap<Condition, Vec<Sum>>,
    random: Rng,
    tuning: &'static Tuning,
}

impl Candidates for Samples<'_> {
    fn against(&mut self, state: &State) -> Option<Prop> {
        let own = self.signature(state);
        let conditions = (0..self.atoms.len()).map(|atom| Some((atom, own[atom]))).collect_vec();
        self.clause(&own, 1)
            .or_else(|| self.equation(&[None], state, PLAIN))
            .or_else(|| self.clause(&own, 2))
            .or_else(|| self.equation(&conditions, state, PLAIN))
            .or_else(|| self.clause(&own, 3))
            .or_else(|| self.clause(&own, 4))
            .or_else(|| self.equation(&conditions, state, u128::MAX))
    }

    fn admit(&mut self, state: State) -> Vec<State> {
        self.alike(&state).push(state.clone());
        let (mut kept, mut state, mut stale_steps) = (vec![state.clone()], state, 0);
        for _ in 0..self.tuning.longest_walk {
            stale_steps += 1;
            if stale_steps > self.tuning.stale_steps
                || self.states.len() > self.tuning.kinds_of_sample
            {
                break;
            }
            // Runs tend to a state where all agree, so a walk often goes back.
            let onward = self.random.usize(..12) > 0;
            let Some(next) = onward.then(|| self.step(&state)).flatten() else {
                state.clone_from(&kept[self.random.usize(..kept.len())]);
                continue;
            };
            state = next;
            let (most, alike) = (self.tuning.samples_of_a_kind, self.alike(&state));
            if alike.is_empty() {
                stale_steps = 0;
            }
            if alike.len() < most && !alike.contains(&state) {
                alike.push(state.clone());
                kept.push(state.clone());
            }
        }
        kept
    }
}

impl<'a> Samples<'a> {
    /// Walks from some first states. Lemmas will be about `atoms`, by preference the early ones.
    pub fn new(machine: &'a Machine, atoms: Vec<Sum>, budget: &Budget) -> Result<Self, Unknown> {
        let (states, equations) = Default::default();
        let mut samples = Self {
            machine,
            true_in: vec![0; atoms.len()],
            atoms,
            states,
            equations,
            random: Rng::with_seed(0),
            tuning: budget.tuning,
        };
        let zeros = machine.start.zeros().collect_vec();
        let mut free =
            (0..machine.size).map(Var::new).filter(|var| !zeros.contains(var)).collect_vec();
        let mut solver = Solver::new(budget);
        solver.assert(&machine.start);
        for walk in 0..budget.tuning.first_walks {
            // The solver prefers zeros, so each variable is pinned to a random value where it can be.
            samples.random.shuffle(&mut free);
            let start = solver.scoped(|solver| {
                for &var in &free {
                    let pinned = Sum::from(var).equals(samples.random.i128(0..=3 + walk / 4));
                    if solver.allows(&pinned)? {
                        solver.assert(&pinned);
                    }
                }
                solver.solve()
            })?;
            let Some(mut start) = start else { break };
            start.resize(machine.size, 0);
            samples.admit(start);
        }
        Ok(samples)
    }

    fn signature(&self, state: &State) -> Signature {
        let mut signature = Signature::with_capacity(self.atoms.len());
        signature.extend(self.atoms.iter().positions(|atom| atom.evaluate(state) >= 0));
        signature
    }

    /// The samples with the signature of `state`, which must not stay empty.
    fn alike(&mut self, state: &State) -> &mut Vec<State> {
        self.states.entry(self.signature(state)).or_insert_with_key(|signature| {
            signature.ones().for_each(|atom| self.true_in[atom] += 1);
            Vec::new()
        })
    }

    fn literal(&self, atom: usize, truth: bool) -> Prop {
        let atom = Prop::natural(self.atoms[atom].clone());
        if truth { atom } else { !atom }
    }

    /// Takes a random move a random number of times, which also reaches states with nearly all
    /// processes in one location.
    fn step(&mut self, state: &State) -> Option<State> {
        let moves = &self.machine.moves;
        let (early, late) = moves.split_at(self.random.usize(..=moves.len()));
        let mut moves = late.iter().chain(early);
        let (chosen, mut state) = moves.find_map(|step| Some((step, self.take(step, state)?)))?;
        for _ in 0..[0, 0, 2, 30][self.random.usize(..4)] {
            let Some(next) = self.take(chosen, &state) else { break };
            state = next;
        }
        Some(state)
    }

    fn take(&mut self, chosen: &Move, state: &State) -> Option<State> {
        if chosen.shares.is_empty() {
            return chosen.guard.holds(state).then(|| chosen.after(state))?;
        }
        let mut values = state.clone();
        values.resize(self.machine.unused, 0);
        for (whole, parts) in &chosen.shares {
            let whole = i64::try_from(whole.evaluate(state)).ok()?;
            let some = self.random.i64(0..=whole);
            for amount in [some, whole - some] {
                values[self.random.choice(parts)?.index()] += amount;
            }
        }
        let mut after = chosen.guard.holds(&values).then(|| chosen.after(&values))??;
        after.truncate(state.len());
        Some(after)
    }

    /// A clause of at most `length` literals that is false under `own` and true in all samples.
    fn clause(&self, own: &Signature, length: usize) -> Option<Prop> {
        // If each literal is often false, the clause is unlikely to be true by accident.
        let weights = self.true_in.iter().enumerate().map(|(at, &count)| {
            let share = count as f64 / self.states.len() as f64;
            if own[at] { share } else { 1.0 - share }
        });
        let weights = weights.collect_vec();
        // It has an atom in which each sample differs. The nearest samples leave the least choice.
        let signatures = self.states.keys();
        let distances = signatures.map(|other| (other.symmetric_difference_count(own), other));
        let (distances, mut differences) = (distances.collect_vec(), Vec::<Vec<_>>::new());
        loop {
            let sets = differences.iter().map(Vec::as_slice).collect_vec();
            let (atoms, _) = hitting_set(&sets, length, &weights)?;
            let missed =
                distances.iter().filter(|sample| atoms.iter().all(|&at| sample.1[at] == own[at]));
            let Some((_, nearest)) = missed.min_by_key(|sample| sample.0) else {
                let literals = atoms.into_iter().map(|atom| self.literal(atom, !own[atom]));
                return Some(Prop::any(literals));
            };
            differences.push(nearest.symmetric_difference(own).collect());
            differences.sort_by_key(Vec::len);
        }
    }

    /// A short equation that `state` breaks, though all samples in one of `conditions` keep it. None
    /// of its numbers is above `limit`.
    fn equation(&mut self, conditions: &[Condition], state: &State, limit: u128) -> Option<Prop> {
        let within = |condition: Condition| {
            let meets =
                move |signature: &Signature| condition.is_none_or(|(at, is)| signature[at] == is);
            self.states.iter().filter(move |sample| meets(sample.0)).flat_map(|sample| sample.1)
        };
        let shortest = |condition: Condition, basis: &[Sum]| {
            let broken = basis.iter().filter(|equation| equation.evaluate(state) != 0);
            let equation = broken.min_by_key(|equation| equation.terms().len())?;
            Some(Reverse((equation.terms().len(), condition, equation.clone())))
        };
        let mut open = BinaryHeap::new();
        for &condition in conditions {
            let Some(first) = within(condition).next() else { continue };
            let values = first.iter().zip(0..);
            let values = values.map(|(&value, at)| Sum::from(Var::new(at)) - i128::from(value));
            let basis = self.equations.entry(condition).or_insert_with(|| values.collect());
            open.extend(shortest(condition, basis));
        }
        while let Some(Reverse((_, condition, equation))) = open.pop() {
            if let Some(sample) = within(condition).find(|sample| equation.evaluate(sample) != 0) {
                let basis = self.equations.get_mut(&condition)?;
                cancel(basis, |equation| equation.evaluate(sample));
                open.extend(shortest(condition, basis));
            } else if largest_number(&equation) <= limit {
                let premise =
                    condition.map_or(Prop::TRUE, |(atom, truth)| self.literal(atom, truth));
                return Some(premise.implies(equation.equals(0)));
            }
        }
        None
    }
}

fn largest_number(equation: &Sum) -> u128 {
    let numbers = equation.terms().iter().map(|term| term.1.into());
    numbers.map(i128::unsigned_abs).fold(equation.constant().unsigned_abs(), u128::max)
}

/// At most `size` numbers of which each of the sorted `sets` has one, with the largest product of
/// their `weights`. Small sets should come first.
fn hitting_set(sets: &[&[usize]], size: usize, weights: &[f64]) -> Option<(Vec<usize>, f64)> {
    let Some(first) = sets.first() else { return Some((Vec::new(), 1.0)) };
    let found = first.iter().rev().filter_map(|&number| {
        let mut missed = sets.iter().copied().filter(|set| set.binary_search(&number).is_err());
        let (mut numbers, weight) = match size {
            1 => missed.next().is_none().then(|| (Vec::new(), 1.0))?,
            _ => hitting_set(&missed.collect_vec(), size - 1, weights)?,
        };
        numbers.push(number);
        Some((numbers, weight * weights[number]))
    });
    found.max_by(|a, b| a.1.total_cmp(&b.1))
}
