//! Concrete runs of a system.

use super::{Broadcast, Transition};
use crate::trace::{Ending, Step};
use crate::verdict::Unknown;

/// A value for each variable of a [`Space`](super::Space).
pub(crate) type State = Vec<i64>;

/// A run whose local steps name the [`origin`](Transition::origin) of their transition.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub start: State,
    pub steps: Vec<Step>,
    pub ending: Ending,
}

impl Transition {
    /// Applies the effect of `times` firings, at least one, whatever the guard says.
    pub fn fire(&self, state: &mut [i64], times: i64) -> Result<(), Unknown> {
        for (var, by) in self.effects() {
            let sum =
                by.checked_mul(times).and_then(|change| change.checked_add(state[var.index()]));
            state[var.index()] = sum.ok_or_else(Unknown::too_large)?;
        }
        self.assignments().for_each(|(var, value)| state[var.index()] = value);
        Ok(())
    }

    pub fn step(&self, times: i64) -> Step {
        Step::Local { rule: self.origin, times: times.unsigned_abs() }
    }
}

impl Broadcast {
    pub fn step(&self, counts: impl IntoIterator<Item = i64>) -> Step {
        let counts = counts.into_iter().map(i64::unsigned_abs).collect();
        Step::Global { rule: self.origin, counts }
    }
}
