//! Crashes, which need not wait for the step.
//!
//! A global rule cannot bound both its senders and its crashes. So the step only moves the processes
//! that will crash to a location such as `NearlyCrashed`, from which local rules let them crash
//! while the module's own counter of crashes allows. Only crashes change that counter, their
//! *budget*, so they can be put off until after the step.
//!
//! A process may also crash before the others start. It
//! then blocks the step, which therefore always sees the true input.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::names::Names;
use super::shape::Shape;
use crate::model::{Automaton, Formula, Location, ReplacementBuilder, Rule, Shared, Term};

/// The variables that crashes test and change, and that nothing else changes.
pub(super) fn budgets(module: &Automaton, shape: &Shape) -> Vec<Shared> {
    let (crashes, others): (Vec<_>, Vec<_>) = module
        .rules()
        .iter()
        .partition(|rule| rule.from != rule.to && shape.crashed.contains(&rule.to));
    let [by_crashes, elsewhere]: [BTreeSet<_>; 2] = [&crashes, &others]
        .map(|rules| rules.iter().flat_map(|rule| &rule.updates).map(|update| update.0).collect());
    let is_tested = |&variable: &Shared| {
        crashes.iter().any(|rule| rule.guard.mentions(&|term| *term == Term::Shared(variable)))
    };
    by_crashes.difference(&elsewhere).copied().filter(is_tested).collect()
}

/// Adds the rules that lead to `crashed`, and returns where the step puts those who will crash.
pub(super) fn add_rules(
    step: &mut ReplacementBuilder,
    names: &mut Names,
    (module, shape): (&Automaton, &Shape),
    budgets: &[Shared],
    crashed: Location,
) -> Location {
    let free = Rule::new(crashed, crashed);
    let local = module.rules().iter().filter(|rule| rule.to == crashed && rule.from != crashed);
    let spends = |(variable, _): &(Shared, _)| budgets.contains(variable);
    let local = local.map(|rule| Rule {
        guard: weakened(&rule.guard, budgets),
        updates: rule.updates.iter().copied().filter(spends).collect(),
        ..free.clone()
    });
    let mut moves = module.global_rules().iter().flat_map(|rule| rule.moves());
    let global = moves.any(|step| step.to == crashed && step.from != crashed).then(|| free.clone());
    let kinds = local.chain(global).unique().collect_vec();

    let name = module.location_name(crashed);
    let prefix = if name.starts_with(char::is_uppercase) { "Nearly" } else { "nearly_" };
    let waiting = (kinds != [free]).then(|| step.location(names.fresh(&format!("{prefix}{name}"))));
    for from in shape.entries_before(crashed).into_iter().chain(waiting) {
        kinds.iter().for_each(|rule| step.rule(Rule { from, ..rule.clone() }));
    }
    waiting.unwrap_or(crashed)
}

/// The conjuncts of `guard` that speak of no variables but `budgets`.
fn weakened(guard: &Formula, budgets: &[Shared]) -> Formula {
    let is_removed = |term: &Term| matches!(term, Term::Shared(id) if !budgets.contains(id));
    match guard {
        Formula::All(parts) => Formula::all(
            parts.iter().map(|part| weakened(part, budgets)).filter(|part| *part != Formula::TRUE),
        ),
        _ if guard.mentions(&is_removed) => Formula::TRUE,
        _ => guard.clone(),
    }
}
