//! Long steps, with which a search gets far in an instance of any size.

use crate::logic::Sum;
use crate::system::{State, Transition};

/// How often `rule`, which is enabled, can fire in a row until its location is empty or one of
/// `literals` has changed. These must include those of its guard.
pub(super) fn leap(rule: &Transition, state: &State, literals: &[&Sum]) -> i64 {
    if rule.assignments().any(|(var, value)| state[var.index()] != value) {
        return 1;
    }
    let changes = literals.iter().filter_map(|literal| Some(rule.steady_for(literal, state)? + 1));
    let processes = (rule.from != rule.to).then(|| state[rule.from.index()].into());
    changes.chain(processes).min().and_then(|times| times.try_into().ok()).unwrap_or(1)
}
