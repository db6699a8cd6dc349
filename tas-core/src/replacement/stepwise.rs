//! The easy part of a comparison: the runs of one automaton that the other can copy step by step.

use itertools::Itertools;

use super::split::{Piece, halves};
use crate::engine::Rules;
use crate::limits::Budget;
use crate::logic::Prop;
use crate::model::{Automaton, Formula, GlobalRuleId, RuleId, Term};
use crate::solver::Solver;
use crate::system::Space;
use crate::verdict::Unknown;

/// The rules of `first` that `second` cannot copy, if it starts wherever `first` does.
///
/// A copy makes the same move and the same updates to kept variables, and its guard is no stronger.
/// So `second` has each run of `first` that takes none of the rules that are returned.
pub(super) fn uncopied(
    first: &Automaton,
    second: &Automaton,
    budget: &Budget,
) -> Result<Option<Rules>, Unknown> {
    let [ours, theirs] = halves(first, second);
    // Conditions on its own variables can be met, since it has been seen to have a start.
    let is_own = |condition: &Formula| !condition.mentions(&|term| !theirs.private.contains(term));
    if (&ours.assumptions, &ours.initial) != (&theirs.assumptions, &theirs.initial)
        || !theirs.init.iter().all(|condition| is_own(condition) || ours.init.contains(condition))
    {
        return Ok(None);
    }
    let offers = theirs.pieces.iter().filter_map(|piece| match piece {
        Piece::Local(rule) if !rule.guard.mentions(&|term| !first.has(term)) => {
            Some(((rule.from, rule.to, rule.updates.clone()), &rule.guard))
        }
        _ => None,
    });
    let offers = offers.into_group_map();
    // The engine joins rules that differ only in their guards, so they are judged together.
    let moves = first.rules().iter().zip(0..).filter(|(rule, _)| !rule.is_idle());
    let moves = moves.into_group_map_by(|(rule, _)| (rule.from, rule.to, rule.updates.clone()));
    let (mut space, mut solver) = (Space::new(first), Solver::new(budget));
    solver.assert(&Prop::all(first.assumptions().iter().map(|condition| space.prop(condition))));
    let mut uncopied = Rules::default();
    for ((from, to, mut updates), rules) in moves {
        updates.retain(|update| !ours.private.contains(&Term::Shared(update.0)));
        let copies = offers.get(&(from, to, updates)).map_or(&[][..], Vec::as_slice);
        let guards =
            rules.iter().map(|(rule, _)| &rule.guard).filter(|guard| !copies.contains(guard));
        let gap = Formula::any(guards.cloned()) & !Formula::any(copies.iter().copied().cloned());
        let gap = space.prop(&gap);
        if !gap.is(false) && (copies.is_empty() || solver.allows(&(gap & space.definitions()))?) {
            uncopied.local.extend(rules.iter().map(|&(_, index)| RuleId::new(index)));
        }
    }
    let global =
        first.global_rules().iter().positions(|rule| !theirs.pieces.contains(&Piece::global(rule)));
    uncopied.global.extend(global.map(GlobalRuleId::new));
    Ok(Some(uncopied))
}
