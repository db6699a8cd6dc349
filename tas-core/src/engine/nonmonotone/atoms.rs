//! The comparisons that lemmas are made of, read off the rules and the property.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::logic::{Prop, Sum, Var};
use crate::solver::Machine;
use crate::system::{System, Transition, closure};

/// Sums to compare with 0, the plainest first, without the variables that are `known` to be 0.
pub(super) fn atoms(system: &System, machine: &Machine, known: &Prop) -> Vec<Sum> {
    let space = &system.space;
    let conditions = system.broadcasts.iter().map(|rule| &rule.guard).chain([&machine.bad]);
    let stated = system.guard_literals().chain(conditions.flat_map(Prop::literals));
    let stated = stated.unique().collect_vec();
    // The monitor's moves and the global ones have comparisons of their own.
    let others = machine.moves.iter().flat_map(|step| step.guard.literals());
    let others = others.filter(|literal| literal.vars().all(|var| var.index() < machine.size));

    let mut atoms = space.changing_vars().map(|var| Sum::from(var) - 1).collect_vec();
    atoms.extend(stated.iter().copied().chain(others).cloned());
    // How far a rule can overshoot its own guard.
    for rule in &system.transitions {
        for literal in rule.guard.literals() {
            atoms.push(literal.clone() - i128::from(rule.effect_on(literal).min(0)));
        }
    }

    // A tally is a sum of message counters. Compare each with the number of processes that have
    // sent those messages, as in `votes <= Voted`.
    let tallies = stated.iter().flat_map(|literal| tallies(system, literal)).map(|tally| tally.1);
    for tally in space.shared_vars().map(Sum::from).chain(tallies).unique() {
        let Senders { just, past, .. } = Senders::of(system, &tally);
        atoms.extend(
            [just, past].into_iter().flat_map(|senders| (tally.clone() - senders).both_ways()),
        );
    }
    // Whether a threshold can still be reached if all who may yet send do so, in this round or in
    // any, as in `votes + Undecided >= n - t`.
    for literal in stated {
        let (mut now, mut ever) = (literal.clone(), literal.clone());
        for (factor, tally) in self::tallies(system, literal) {
            let Senders { coming, ever: senders, .. } = Senders::of(system, &tally);
            now = now + coming.times(factor);
            ever = ever + (senders - tally).times(factor);
        }
        atoms.extend([now, ever]);
    }

    let frame = known.frame(machine.size);
    let atoms = atoms.iter().filter_map(|atom| match Prop::natural(atom.substitute(&frame)) {
        Prop::Natural(atom) => Some(atom.opposite().min(atom)),
        _ => None,
    });
    atoms.unique().collect()
}

/// The shared variables of a literal, summed by their factor.
fn tallies(system: &System, literal: &Sum) -> Vec<(i64, Sum)> {
    let shared = system.space.shared_terms(literal);
    let groups = shared.sorted_by_key(|term| term.1).chunk_by(|term| term.1);
    groups.into_iter().map(|(factor, terms)| (factor, Sum::of(terms.map(|term| term.0)))).collect()
}

/// Where the processes are that raise a tally, each as a sum of locations.
struct Senders {
    /// They have raised it with their last step.
    just: Sum,
    /// They may have raised it in this round.
    past: Sum,
    /// They may still raise it in this round, without waiting for it to be high.
    coming: Sum,
    /// The same, but in any round.
    ever: Sum,
}

impl Senders {
    fn of(system: &System, tally: &Sum) -> Self {
        let raising = system.transitions.iter().filter(|rule| rule.effect_on(tally) > 0);
        let waits = |rule: &Transition| {
            rule.guard.demands().any(|literal| {
                let mut shared = system.space.shared_terms(literal);
                shared.clone().any(|term| term.1 > 0)
                    && shared.all(|term| (term.1 > 0) == (tally.coefficient(term.0) > 0))
            })
        };
        let local = system.transitions.iter().map(|rule| (rule.from, rule.to, waits(rule)));
        let edges =
            local.chain(system.moves().map(|edge| (edge.from, edge.to, false))).collect_vec();

        // A round begins where processes can be at first, and where a reset takes them.
        let resets = system.transitions.iter().filter(|rule| {
            rule.effect_on(tally) < 0
                || rule.assignments().any(|assignment| tally.coefficient(assignment.0) > 0)
        });
        let resets: BTreeSet<_> = resets.map(|rule| rule.to).collect();
        let empty: BTreeSet<_> = system.start.zeros().collect();
        let within = |to: Var| empty.contains(&to) && !resets.contains(&to);

        let forward = edges.iter().filter(|edge| within(edge.1)).map(|edge| (edge.0, edge.1));
        let backward = edges.iter().filter(|edge| !edge.2).map(|edge| (edge.1, edge.0));
        let from = raising.clone().filter(|rule| !waits(rule)).map(|rule| rule.from);
        let to = raising.map(|rule| rule.to);
        Self {
            just: Sum::of(to.clone().unique()),
            past: Sum::of(closure(to, forward)),
            coming: Sum::of(closure(from.clone(), backward.clone().filter(|edge| within(edge.0)))),
            ever: Sum::of(closure(from, backward)),
        }
    }
}
