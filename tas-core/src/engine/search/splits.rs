//! The ways in which a global rule can fire in a concrete configuration.

use std::ops::ControlFlow::{self, Continue};

use itertools::Itertools;

use crate::logic::Var;
use crate::model::GlobalKind;
use crate::system::{Broadcast, State};

/// Calls `visit` with each way to split the processes among the moves of `rule`.
pub(super) fn each_split<B>(
    rule: &Broadcast,
    state: &State,
    occupied: &[Var],
    visit: &mut impl FnMut(&[i64]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let out_of = |&var: &Var| rule.moves.iter().positions(|edge| edge.from == var).collect_vec();
    let moves = occupied.iter().map(out_of).collect_vec();
    if moves.iter().any(Vec::is_empty) || !rule.guard.holds(state) {
        return Continue(());
    }
    let mut counts = vec![0; rule.moves.len()];
    moves.iter().zip(occupied).for_each(|(own, var)| counts[own[0]] = state[var.index()]);
    // An odometer with one wheel per location, each running through the compositions of its count.
    loop {
        visit(&counts)?;
        let turned = moves.iter().any(|own| {
            let first = own.iter().position(|&it| counts[it] > 0).unwrap_or(0);
            let held = std::mem::take(&mut counts[own[first]]);
            let next = own.get(first + 1);
            counts[own[0]] = held - i64::from(next.is_some());
            next.inspect(|&&next| counts[next] += 1).is_some()
        });
        if !turned {
            return Continue(());
        }
    }
}

impl Broadcast {
    /// Whether so many senders are right, given that every process takes some move.
    pub(super) fn allows(&self, state: &State, counts: &[i64]) -> bool {
        let (sends, receives) = counts.split_at(self.sends().count());
        let senders: i128 = sends.iter().copied().map(i128::from).sum();
        let high = self.high.as_ref().map_or(i128::MAX, |high| high.evaluate(state));
        let mut receivers = self.moves[sends.len()..].iter().zip(receives);
        let right_kind = match self.kind {
            GlobalKind::Each => !sends.contains(&0),
            GlobalKind::Max => {
                let could_send = |from: Var| self.sends().any(|send| send.from == from);
                senders == high
                    || receivers.all(|(edge, &count)| count == 0 || !could_send(edge.from))
            }
        };
        right_kind && (self.low.evaluate(state).max(1)..=high).contains(&senders)
    }
}
