//! Permutations of ports that a process claims to be indifferent to. No claim is taken on trust.

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use tas_core::verdict::Stop;

use super::meter::Meter;
use super::mistake::Mistake;
use super::process::Process;
use super::state::State;

/// The most permutations that the symmetries of a process may generate: all of 7 ports.
const MAX_GROUP: usize = 5040;

/// A permutation of the variables of a process.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Renaming(Arc<[usize]>);

impl Renaming {
    /// The name that `variable` has at the representative.
    pub fn of(&self, variable: usize) -> usize {
        self.0[variable]
    }

    pub fn is_identity(&self) -> bool {
        self.0.is_sorted()
    }

    /// A state of the representative as the renamed node has it.
    pub fn digits(&self, digits: &[u64]) -> Vec<u64> {
        self.0.iter().map(|variable| digits[*variable]).collect()
    }

    pub fn code(&self, process: &Process, code: u64) -> u64 {
        let variables = process.variables();
        self.0.iter().zip(variables).map(|(from, to)| variables[*from].get(code) * to.stride).sum()
    }
}

fn generators(process: &Process) -> Result<Vec<Renaming>, Mistake> {
    let variables = process.variables();
    let mut generators = Vec::new();
    for swaps in &process.0.symmetries {
        let mut images = (0..variables.len()).collect_vec();
        for &(one, other) in swaps {
            let (a, b) = (process.resolve(one)?, process.resolve(other)?);
            if (process.0.roles[a], variables[a].domain)
                != (process.0.roles[b], variables[b].domain)
            {
                let why = format!("`{one}` and `{other}` differ in type or in being read-only");
                return Err(not_symmetric(process, &why));
            }
            images.swap(a, b);
        }
        generators.push(Renaming(images.into()));
    }
    Ok(generators)
}

fn not_symmetric(process: &Process, why: &str) -> Mistake {
    Mistake::NotSymmetric { process: process.name(), evidence: why.to_owned() }
}

/// All permutations that the claims generate, the identity first. Without `claims`, only that.
pub(super) fn group(process: &Process, claims: bool) -> Result<Vec<Renaming>, Mistake> {
    let generators = if claims { generators(process)? } else { Vec::new() };
    let mut group = IndexSet::from([Renaming((0..process.variables().len()).collect())]);
    let mut next = 0;
    while let Some(element) = group.get_index(next).cloned() {
        next += 1;
        let product =
            |generator: &Renaming| Renaming(element.0.iter().map(|at| generator.of(*at)).collect());
        group.extend(generators.iter().map(product));
        if group.len() > MAX_GROUP {
            return Err(process.past_limit(MAX_GROUP as u64, "symmetries of its ports"));
        }
    }
    Ok(group.into_iter().collect())
}

/// Checks the claims on the initial states, and on `states` and all their images.
///
/// That is enough. Take away the steps from all other states, and the claims are true of what is
/// left. Its invariant is the one that was computed, and never reaches a state that lost steps.
pub fn confirm_symmetries(process: &Process, states: &[u64], mut meter: Meter) -> Result<(), Stop> {
    let generators = generators(process)?;
    if generators.is_empty() {
        return Ok(());
    }
    for (&code, generator) in process.initial().iter().cartesian_product(&generators) {
        meter.tick()?;
        let image = generator.code(process, code);
        if process.initial().binary_search(&image).is_err() {
            let [state, image] = [code, image].map(|code| State::new(process, code));
            let why = format!("{state} is initial, but {image} is not");
            return Err(not_symmetric(process, &why).into());
        }
    }
    meter.allocate(40 * states.len())?;
    let mut seen: FxHashSet<u64> = states.iter().copied().collect();
    let mut stack = states.iter().rev().copied().collect_vec();
    while let Some(code) = stack.pop() {
        let ours = targets(process, code, &mut meter)?;
        for generator in &generators {
            let image = generator.code(process, code);
            // Inclusion gives equality, because repeating the generator leads back to `code`.
            let mut theirs = targets(process, image, &mut meter)?;
            theirs.sort_unstable();
            let is_missing =
                |to: &&u64| theirs.binary_search(&generator.code(process, **to)).is_err();
            if let Some(&to) = ours.iter().find(is_missing) {
                let [a, b, c, d] = [code, to, image, generator.code(process, to)]
                    .map(|code| State::new(process, code));
                let why = format!("it steps from {a} to {b}, but not from {c} to {d}");
                return Err(not_symmetric(process, &why).into());
            }
            if seen.insert(image) {
                meter.allocate(40)?;
                stack.push(image);
            }
        }
    }
    Ok(())
}

/// The states after the steps from `code`.
fn targets(process: &Process, code: u64, meter: &mut Meter) -> Result<Vec<u64>, Stop> {
    let mut moves = Vec::new();
    let result = process.program().steps(&process.program().digits(code), &mut moves);
    let choices = result.map_err(|(rule, fault)| State::new(process, code).blame(rule, fault))?;
    meter.work(1 + u64::from(choices))?;
    Ok(moves.iter().map(|step| step.target).collect())
}
