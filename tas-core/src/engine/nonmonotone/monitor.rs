//! A system and a goal as one transition system, and the independent check of an invariant for it.

use std::time::Duration;

use itertools::Itertools;

use super::lemmas::strengthen;
use crate::engine::lazy::fires;
use crate::limits::Budget;
use crate::logic::{Prop, Sum, Var};
use crate::model::Automaton;
use crate::solver::{InductionStep, Invariant, Machine, Move, Solver};
use crate::system::{Broadcast, System, Temporal, Transition};
use crate::verdict::Unknown;

/// A message names at most this many broken hints.
const MOST_BREACHES: usize = 5;

/// A machine that can get into a bad state exactly if some run of the system meets the goal.
///
/// For each `eventually` it has a variable that is 1 while the run has yet to make its body true.
/// For `eventually(a && eventually(b))`, a move in a state with `a` clears the first and sets the
/// second, a move in a state with `b` clears that, and the state is bad once both are 0.
pub(super) struct Monitored {
    pub machine: Machine,
    /// What holds of those variables.
    pub known: Prop,
    names: Vec<String>,
}

impl Monitored {
    pub fn new(system: &System, goal: &Temporal, mut names: Vec<String>) -> Self {
        let first = system.space.size();
        let mut moments = Vec::new();
        let (start, bad) = match goal.only_moment() {
            // The usual case needs no such variables.
            Some(bad) => (goal.premise(), bad.clone()),
            None => {
                let start = holds_given_pending(goal, first, &mut moments);
                (start, Sum::of((first..first + moments.len()).map(Var::new)).at_most(0))
            }
        };
        let size = first + moments.len();
        let pending = (first..size).map(Var::new);
        names.extend((1..=moments.len()).map(|number| format!("awaits_moment_{number}")));
        let known = Prop::all(pending.clone().map(|var| Sum::from(var).at_most(1)));
        let local = system.transitions.iter().map(local_move);
        let global = system.broadcasts.iter().map(|rule| global_move(system, rule, size));
        // Clears the variable of one `eventually`, and may set those of the ones inside it.
        let fulfilments = moments.iter().zip(pending.clone()).map(|((now, inner), cleared)| {
            let shift = |var: Var| Var::new(var.index() + size - first);
            let inner = pending.clone().skip(inner.start).take(inner.len());
            let kept = inner
                .clone()
                .map(|var| Sum::from(shift(var)).at_least(var) & Sum::from(shift(var)).at_most(1));
            let rename = |var: Var| if var.index() < first { var } else { shift(var) };
            let now = now.map(&|literal| Prop::natural(literal.renamed(rename)));
            let shares = inner.clone().map(|var| (Sum::from(1), vec![shift(var)])).collect();
            let changes =
                inner.map(|var| (var, shift(var).into())).chain([(cleared, Sum::default())]);
            let guard = Sum::from(cleared).at_least(1) & now & Prop::all(kept);
            Move { guard, changes: changes.collect(), shares }
        });
        let moves = local.chain(global).chain(fulfilments).collect();
        let locals = system.broadcasts.iter().map(|rule| rule.moves.len()).sum::<usize>();
        let unused = size + locals.max(moments.len());
        let start = system.start.clone() & start & known.clone();
        Self { machine: Machine { size, unused, start, moves, bad }, known, names }
    }

    /// Whether `invariant` holds at the start, survives every move, and excludes the bad states.
    pub fn is_proved_by(&self, invariant: &Invariant, budget: &Budget) -> Result<bool, Unknown> {
        let Machine { size, unused, start, moves, bad } = &self.machine;
        // The variables in between are local to a move, and mean nothing in a state.
        let dividends = invariant.quotients.iter().map(|quotient| &quotient.0);
        let sums = invariant.prop.literals().into_iter().chain(dividends);
        if sums.flat_map(Sum::vars).any(|var| (*size..*unused).contains(&var.index())) {
            return Ok(false);
        }
        let (count, mut solver) = (invariant.quotients.len(), Solver::new(budget));
        let quotient = |index: usize| Sum::from(Var::new(unused + index));
        let divisions = invariant.quotients.iter().zip((0..).map(quotient));
        let divisions =
            Prop::all(divisions.map(|((dividend, by), name)| name.is_quotient(dividend, *by)));
        solver.assert(&divisions);
        if solver.allows(&(start.clone() & !invariant.prop.clone()))? {
            return Ok(false);
        }
        solver.assert(&invariant.prop);
        if solver.allows(bad)? {
            return Ok(false);
        }
        for step in moves {
            let mut after = step.frame(*unused);
            after.extend((count..2 * count).map(quotient));
            let broken = divisions.substitute(&after) & !invariant.prop.substitute(&after);
            if solver.allows(&(step.guard.clone() & broken))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The property, and those conjuncts of a proof of it that it needs to be inductive.
    pub fn trimmed(&self, proof: Invariant, budget: &Budget) -> Result<Invariant, Unknown> {
        if !proof.quotients.is_empty() {
            return Ok(proof);
        }
        let needed = |conjuncts: Vec<Prop>| {
            strengthen(&self.machine, &Prop::TRUE, &mut &*conjuncts, Duration::ZERO, budget)
        };
        let conjuncts = proof.prop.conjuncts().iter().cloned();
        let mut short =
            needed(conjuncts.sorted_by_key(|conjunct| conjunct.literals().len()).collect())?;
        if short.conjuncts().len() > budget.tuning.short_invariant {
            // A conjunct that was chosen late often does the work of earlier ones too.
            short = needed(short.conjuncts().iter().rev().cloned().collect())?;
        }
        Ok(short.into())
    }

    /// For the first few conjuncts of the property that are not inductive, a line with the rule that
    /// breaks it and a configuration from which it does. Users add conjuncts as hints, and this
    /// shows them which hint is missing.
    pub fn breaches(
        &self,
        automaton: &Automaton,
        system: &System,
        known: &Prop,
        budget: &Budget,
    ) -> Result<String, Unknown> {
        let (Machine { size, moves, bad, .. }, mut solver) = (&self.machine, Solver::new(budget));
        // A property about several moments has no conjuncts that its user would recognise.
        if *size > system.space.size() {
            return Ok(String::new());
        }
        let safe = !bad.clone();
        let steps = moves.iter().map(|step| {
            let frame = step.frame(*size);
            let after = safe.conjuncts().iter().map(|hint| hint.substitute(&frame)).collect();
            InductionStep { relation: step.guard.clone(), after }
        });
        solver.assert(known);
        let breaches = solver.sift(safe.conjuncts(), &steps.collect_vec())?;
        let lines = breaches.iter().take(MOST_BREACHES).map(|breach| {
            let rule = match system.transitions.get(breach.step) {
                Some(rule) => automaton.describe_rule(rule.origin),
                None => {
                    let rule = &system.broadcasts[breach.step - system.transitions.len()];
                    format!("`{}`", automaton.global_rule(rule.origin).name)
                }
            };
            let values = self.names.iter().zip(&breach.solution).filter(|(_, value)| **value != 0);
            let values = values.map(|(name, value)| format!("{name} = {value}")).join(", ");
            let hint = safe.conjuncts()[breach.lemma].show(&self.names).join(" && ");
            format!("\n  the rule {rule} breaks `{hint}` from {values}, if that can be reached")
        });
        Ok(lines.collect())
    }

    pub fn show(&self, invariant: &Invariant) -> Vec<String> {
        let mut names = self.names.clone();
        names.resize(self.machine.unused, String::new());
        for (dividend, divisor) in &invariant.quotients {
            names.push(format!("(({}) / {divisor})", dividend.show(1, &names)));
        }
        invariant.prop.show(&names)
    }
}

/// That `goal` holds now, provided that the `eventually`s whose variables are 1 come true later.
/// Appends to `moments` the same for the body of each, with the range of those inside it.
fn holds_given_pending(
    goal: &Temporal,
    first: usize,
    moments: &mut Vec<(Prop, std::ops::Range<usize>)>,
) -> Prop {
    goal.assuming(&mut |part| {
        // A finite goal has no `always`.
        let Temporal::Eventually(body) = part else { return Prop::TRUE };
        let inner = moments.len();
        let now = holds_given_pending(body, first, moments);
        moments.push((now, inner..moments.len()));
        Sum::from(Var::new(first + moments.len() - 1)).at_least(1)
    })
}

fn local_move(rule: &Transition) -> Move {
    let effects = Sum::new(rule.effects().collect(), 0);
    let added = effects.terms().iter().map(|&(var, by)| (var, Sum::from(var) + i128::from(by)));
    let assigned = rule.assignments().map(|(var, value)| (var, i128::from(value).into()));
    Move { guard: rule.enabled(), changes: added.chain(assigned).collect(), shares: Vec::new() }
}

fn global_move(system: &System, rule: &Broadcast, size: usize) -> Move {
    let counts = rule.moves.iter().copied().unique().zip((size..).map(Var::new)).collect_vec();
    let before = Sum::variables(size);
    let (mut guard, mut changes) = (vec![fires(rule, &counts, &before)], Vec::new());
    let mut shares = Vec::new();
    for location in system.space.location_vars() {
        let leaving =
            counts.iter().filter(|counted| counted.0.from == location).map(|counted| counted.1);
        let entering =
            counts.iter().filter(|counted| counted.0.to == location).map(|counted| counted.1);
        guard.push(Sum::of(leaving.clone()).equals(location));
        shares.push((location.into(), leaving.collect_vec()));
        changes.push((location, Sum::of(entering)));
    }
    shares.retain(|share| !share.1.is_empty());
    Move { guard: Prop::all(guard), changes, shares }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::Limits;
    use crate::model::{Expression, Rule, Update};

    #[test]
    fn the_second_check_refuses_each_kind_of_bad_invariant() {
        let mut builder = Automaton::builder("Lock");
        let (idle, inside, held) =
            (builder.initial("Idle"), builder.location("Inside"), builder.shared("held"));
        builder.processes(3);
        builder.rule(Rule::new(idle, inside).when(held.equals(0)).update(held, Update::Set(1)));
        builder.rule(Rule::new(inside, idle).update(held, Update::Set(0)));
        let automaton = builder.build().unwrap();
        let mut system = System::new(&automaton);
        let goal = Temporal::new(&mut system.space, &inside.above(1).eventually(), true);
        let (monitored, budget) =
            (Monitored::new(&system, &goal, Vec::new()), Limits::default().start().unwrap());
        let mut accepts =
            |formula| monitored.is_proved_by(&system.space.prop(&formula).into(), &budget).unwrap();

        assert!(accepts(inside.equals(held) & held.at_most(1)));
        assert!(
            !accepts(inside.equals(held) & held.at_most(1) & (idle + inside).equals(2)),
            "false at first"
        );
        assert!(!accepts(inside.at_most(1)), "not inductive");
        assert!(!accepts((idle + inside).equals(3)), "too weak");
    }
}
