//! Invariants that can be read off the rules: what stays 0, and which sums never change.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::limits::Budget;
use crate::logic::{Prop, Sum, Var};
use crate::model::Update;
use crate::solver::Solver;
use crate::system::{Broadcast, System};
use crate::verdict::Unknown;

/// The system without its dead rules, and a condition that all its reachable states satisfy.
pub(super) fn invariants(system: &System, budget: &Budget) -> Result<(System, Prop), Unknown> {
    let space = &system.space;
    let changes = |var: Var| space.is_shared(var) || space.is_location(var);
    let fixed = |part: &&Prop| !part.literals().into_iter().flat_map(Sum::vars).any(changes);
    let assumptions = Prop::all(system.start.conjuncts().iter().filter(fixed).cloned());
    let (live, zeros) = without_dead_rules(system, &assumptions, budget)?;
    let zero = Sum::of(zeros.ones().map(Var::new)).at_most(0);
    let changing = space.changing_vars().filter(|var| !zeros[var.index()]).collect_vec();
    let conserved = if changing.len() <= budget.tuning.variables_to_conserve {
        conserved(&live, &changing, &zeros)
    } else {
        Prop::TRUE
    };
    Ok((live, assumptions & zero & conserved))
}

/// Starts from all that is 0 at first, and lets rules come alive one by one.
fn without_dead_rules(
    system: &System,
    assumptions: &Prop,
    budget: &Budget,
) -> Result<(System, FixedBitSet), Unknown> {
    let mut solver = Solver::new(budget);
    let mut zeros = FixedBitSet::with_capacity(system.space.size());
    solver.scoped(|solver| {
        solver.assert(&system.start);
        zeros.extend(system.start.zeros().map(Var::index));
        for var in system.space.shared_vars().chain(system.space.location_vars()) {
            if !zeros[var.index()] && !solver.allows(&Sum::from(var).at_least(1))? {
                zeros.insert(var.index());
            }
        }
        Ok::<_, Unknown>(())
    })?;
    solver.assert(assumptions);
    let (mut transitions, mut broadcasts) = (vec![false; system.transitions.len()], Vec::new());
    let mut possible = IndexMap::<Prop, bool, FxBuildHasher>::default();
    let mut before = usize::MAX;
    while std::mem::replace(&mut before, zeros.count_ones(..)) != before {
        budget.remaining()?;
        for (rule, alive) in system.transitions.iter().zip(&mut transitions) {
            if *alive || zeros[rule.from.index()] {
                continue;
            }
            let is_live = |var: Var| !zeros[var.index()];
            let guard = rule.guard.map(&|literal| Prop::natural(literal.restricted(is_live)));
            *alive = match possible.get(&guard) {
                Some(&known) => known,
                None => solver.allows(&guard)?,
            };
            possible.insert(guard, *alive);
            if *alive {
                let raised = rule.updates.iter().filter(|update| update.1 != Update::Set(0));
                raised.for_each(|update| zeros.remove(update.0.index()));
                zeros.remove(rule.to.index());
            }
        }
        let can_send = |rule: &&Broadcast| rule.can_send(|location| !zeros[location.index()]);
        broadcasts = system.broadcasts.iter().filter(can_send).cloned().collect();
        for edge in broadcasts.iter().flat_map(|rule| &rule.moves) {
            if !zeros[edge.from.index()] {
                zeros.remove(edge.to.index());
            }
        }
    }
    let alive = system.transitions.iter().zip(transitions).filter(|marked| marked.1);
    let transitions = alive.map(|marked| marked.0.clone()).collect();
    let (space, start) = (system.space.clone(), system.start.clone());
    Ok((System { space, start, transitions, broadcasts }, zeros))
}

/// The equations that hold at the start and that no rule disturbs, such as `A + B == n` and
/// `votes == Voted`.
fn conserved(system: &System, changing: &[Var], zeros: &FixedBitSet) -> Prop {
    // Start from the equations of the first configuration, and cancel one against the others for
    // each direction in which a rule can move.
    let start = &system.start;
    let equations =
        start.demands().filter(|literal| start.demands().contains(&-(*literal).clone()));
    let equations = equations.filter(|literal| literal.terms()[0].1 > 0).cloned();
    let equations = equations.chain(start.zeros().unique().map(Sum::from));
    let mut basis = equations
        .map(|equation| equation.restricted(|var| !zeros[var.index()]))
        .filter(|equation| equation.vars().any(|var| changing.contains(&var)))
        .collect_vec();
    let local = system.transitions.iter().flat_map(|rule| {
        let assigned = rule.assignments().map(|(var, _)| vec![(var, 1)]);
        assigned.chain([rule.effects().collect()])
    });
    let edges = system.moves().filter(|edge| !zeros[edge.from.index()]);
    for direction in local.chain(edges.map(|edge| vec![(edge.from, -1), (edge.to, 1)])) {
        cancel(&mut basis, |sum| {
            direction.iter().map(|&(var, by)| i128::from(sum.coefficient(var) * by)).sum()
        });
    }
    Prop::all(basis.into_iter().map(|equation| equation.equals(0)))
}

/// Replaces equations by their combinations whose `error`, a linear function, is 0. Leaves out
/// those whose numbers grow too large.
pub(super) fn cancel(basis: &mut Vec<Sum>, error: impl Fn(&Sum) -> i128) {
    let modest = |sum: &Sum| {
        sum.terms().iter().all(|term| i16::try_from(term.1).is_ok())
            && i64::try_from(sum.constant()).is_ok()
    };
    let rated = basis.drain(..).filter(modest);
    let rated = rated
        .filter_map(|equation| Some((i64::from(i32::try_from(error(&equation)).ok()?), equation)));
    let mut rated = rated.collect_vec();
    let pivot =
        rated.iter().position_min_by_key(|rated_sum| (rated_sum.0 == 0, rated_sum.1.terms().len()));
    if let Some(pivot) = pivot.filter(|&index| rated[index].0 != 0) {
        let (pivot_error, pivot) = rated.remove(pivot);
        for (error, sum) in rated.iter_mut().filter(|rated_sum| rated_sum.0 != 0) {
            *sum = sum.times(pivot_error) - pivot.times(*error);
            sum.reduce();
        }
    }
    basis.extend(rated.into_iter().map(|rated_sum| rated_sum.1).filter(modest));
}
