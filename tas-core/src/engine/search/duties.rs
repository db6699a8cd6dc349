//! What a goal demands of the rest of a run, step by step.
//!
//! A *duty* is a temporal subformula that the rest of the run has to satisfy. In a configuration
//! without `a`, `eventually(a)` stays a duty. In one with `a` it is met, and no duty is left.

use itertools::Itertools;

use crate::system::{State, Temporal};

/// Whether two lists have the same goals.
pub(super) fn same(one: &[&Temporal], other: &[&Temporal]) -> bool {
    one.len() == other.len() && one.iter().all(|goal| has(other, goal))
}

pub(super) fn has(goals: &[&Temporal], goal: &Temporal) -> bool {
    goals.iter().any(|other| std::ptr::eq(*other, goal))
}

/// Lists of goals, one of which the run has to meet from its next step on.
type Ways<'a> = Vec<Vec<&'a Temporal>>;

/// The ways to make `goal` true in `state`, unless there are more than `most`.
fn ways_to_meet<'a>(goal: &'a Temporal, state: &State, most: usize) -> Option<Ways<'a>> {
    match goal {
        Temporal::Now(prop) => Some(if prop.holds(state) { vec![Vec::new()] } else { Vec::new() }),
        Temporal::All(parts) => ways_to_meet_all(parts.iter(), state, most),
        // Choosing now would double the search for each condition of strong fairness.
        Temporal::Any(_) if goal.is_about_the_end() => Some(vec![vec![goal]]),
        Temporal::Any(parts) => {
            let ways: Option<Vec<_>> =
                parts.iter().map(|part| ways_to_meet(part, state, most)).collect();
            easiest(most, ways?.into_iter().flatten())
        }
        Temporal::Eventually(part) => {
            easiest(most, ways_to_meet(part, state, most)?.into_iter().chain([vec![goal]]))
        }
        Temporal::Always(part) => {
            let mut ways = ways_to_meet(part, state, most)?;
            ways.iter_mut().for_each(|way| way.push(goal));
            Some(ways)
        }
        Temporal::Often(_) | Temporal::Finally(_) => Some(vec![vec![goal]]),
    }
}

pub(super) fn ways_to_meet_all<'a>(
    mut goals: impl Iterator<Item = &'a Temporal>,
    state: &State,
    most: usize,
) -> Option<Ways<'a>> {
    let Some(first) = goals.next() else { return Some(vec![Vec::new()]) };
    goals.try_fold(ways_to_meet(first, state, most)?, |so_far, goal| {
        let ways = ways_to_meet(goal, state, most)?;
        let both = so_far.iter().cartesian_product(&ways).map(|(one, other)| {
            one.iter().chain(other.iter().filter(|goal| !has(one, goal))).copied().collect()
        });
        easiest(most, both)
    })
}

/// Leaves out the lists that include an earlier one.
fn easiest<'a>(most: usize, ways: impl Iterator<Item = Vec<&'a Temporal>>) -> Option<Ways<'a>> {
    let mut kept = Ways::new();
    for way in ways {
        if kept.len() > most {
            return None;
        } else if !kept.iter().any(|easier| easier.iter().all(|goal| has(&way, goal))) {
            kept.push(way);
        }
    }
    Some(kept)
}
