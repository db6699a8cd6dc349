//! The comparisons that lemmas are made of, read off the rules and the property.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::logic::{Prop, Sum, Var};
use crate::solver::Machine;
use crate::system::{System, Transition};

/// Sums to compare with 0, the plainest first, without the variables that are `known` to be 0.
pub(super) fn atoms(system: &System, machine: &Machine, known: &Prop) -> Vec<Sum> {
    let space = &system.space;
    let guards = system.transitions.iter().map(|rule| &*rule.guard);
    let guards = guards.chain(system.broadcasts.iter().map(|rule| &rule.guard));
    let stated = guards.chain([&machine.bad]).flat_map(Prop::literals).unique().collect_vec();
    // The monitor's moves and the global ones have comparisons of their own.
    let others = machine.moves.iter().flat_map(|step| step.guard.literals());
    let others =
        others.filter(|literal| literal.terms().iter().all(|term| term.0.index() < machine.size));

    let changing = space.location_vars().chain(space.shared_vars());
    let mut atoms = changing.map(|var| Sum::from(var) - 1).collect_vec();
    atoms.extend(stated.iter().copied().chain(others).cloned());
    // How far a rule can overshoot its own guard.
    for rule in &system.transitions {
        let literals = rule.guard.literals().into_iter();
        atoms.extend(
            literals.map(|literal| literal.clone() - i128::from(rule.effect_on(literal).min(0))),
        );
    }

    // A tally is a sum of message counters. Compare each with the number of processes that have
    // sent those messages, as in `votes <= Voted`.
    let tallies = stated.iter().flat_map(|literal| tallies(system, literal)).map(|tally| tally.1);
    for tally in space.shared_vars().map(Sum::from).chain(tallies).unique() {
        let Senders { just, past, .. } = Senders::of(system, &tally);
        atoms.extend(
            [just, past]
                .iter()
                .flat_map(|senders| [senders.clone() - &tally, tally.clone() - senders]),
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

    let mut frame = Sum::variables(machine.size);
    known.zeros().for_each(|var| frame[var.index()] = Sum::default());
    let atoms = atoms.iter().filter_map(|atom| match Prop::natural(atom.substitute(&frame)) {
        Prop::Natural(atom) => Some(atom.opposite().min(atom)),
        _ => None,
    });
    atoms.unique().collect()
}

/// The shared variables of a literal, summed by their factor.
fn tallies(system: &System, literal: &Sum) -> Vec<(i64, Sum)> {
    let shared = literal.terms().iter().filter(|term| system.space.is_shared(term.0));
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
            let mut demands = rule.guard.demands();
            demands.any(|literal| {
                let mut shared =
                    literal.terms().iter().filter(|term| system.space.is_shared(term.0));
                shared.clone().any(|term| term.1 > 0)
                    && shared.all(|term| (term.1 > 0) == (tally.coefficient(term.0) > 0))
            })
        };
        let local = system.transitions.iter().map(|rule| (rule.from, rule.to, waits(rule)));
        let global = system.broadcasts.iter().flat_map(|rule| &rule.moves);
        let edges = local.chain(global.map(|edge| (edge.from, edge.to, false))).collect_vec();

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
        let (from, to) = (
            raising.clone().filter(|rule| !waits(rule)).map(|rule| rule.from),
            raising.map(|rule| rule.to),
        );
        Self {
            just: Sum::of(to.clone().unique()),
            past: closure(to, forward),
            coming: closure(from.clone(), backward.clone().filter(|edge| within(edge.0))),
            ever: closure(from, backward),
        }
    }
}

/// The sum of the locations that `edges` lead to from `roots`, and of those.
fn closure(roots: impl Iterator<Item = Var>, edges: impl Iterator<Item = (Var, Var)>) -> Sum {
    let (mut open, mut edges, mut seen) =
        (roots.collect_vec(), edges.into_group_map(), BTreeSet::new());
    while let Some(next) = open.pop() {
        seen.insert(next);
        open.extend(edges.remove(&next).unwrap_or_default());
    }
    Sum::of(seen)
}
