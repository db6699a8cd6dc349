//! When a safety property of a faithful abstraction is one of the original.
//!
//! Faithfulness speaks of settled configurations only, but a violation may leave processes inside
//! the module, as a crash would. That gap is closed if the module can be *drained*: it has no
//! cycles, it cannot get stuck with a process inside, and none of its steps can undo the violation.
//! Then a violating run of the original goes on to a settled one, which the abstraction reaches.
//!
//! If the violation does not look into the module, only runs in which some process has left it need
//! draining: the others violate the property without any step of the module.
//!
//! A violation at several moments must look only at what comes after the module. Sort the run as in
//! [`split`](super::split), drain the module, and let the abstraction reach that configuration. The
//! later steps then pass through the same moments, with more processes standing in the exits.

use petgraph::algo::is_cyclic_directed;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxBuildHasher;

use super::link::Link;
use super::local::Local;
use super::memo::{Question, recall};
use super::pairing::{private, settled};
use super::split::Piece;
use crate::engine::Prepared;
use crate::model::{Automaton, Expression, Formula, Linear, Location, Term, Update};
use crate::system::{Space, Temporal};
use crate::verdict::Stop;

impl Link<'_> {
    /// Whether, given faithfulness, the abstraction violates `property` from every start from which
    /// the original does. The property is a safety property over kept names.
    pub fn transfers(&self, property: &Formula) -> Result<bool, Stop> {
        let [original, abstraction] = self.sides;
        let mut space = Space::new(original);
        let violation = Temporal::new(&mut space, property, false);
        let one_moment = violation.moments(false).0 <= 1;
        if one_moment && private(original, abstraction).next().is_none() {
            return Ok(true);
        }
        let literals = violation.literals(&|goal| matches!(goal, Temporal::Eventually(_)));
        let looks_at = |term: &Term| {
            original.has(term)
                && literals.iter().any(|literal| literal.coefficient(space.var(term)) != 0)
        };
        let harmless = |piece: &Piece| {
            literals.iter().all(|literal| {
                let weight = |term: Term| i128::from(literal.coefficient(space.var(&term)));
                let updates = match piece {
                    Piece::Local(rule) => rule.updates.as_slice(),
                    Piece::Global(_) => &[],
                };
                let added = updates.iter().map(|&(variable, update)| match update {
                    Update::Add(by @ 0..) => Some(weight(Term::Shared(variable)) * i128::from(by)),
                    _ => None,
                });
                added.sum::<Option<i128>>().is_some_and(|added| {
                    piece.moves().iter().all(|step| {
                        added + weight(Term::Location(step.to)) >= weight(Term::Location(step.from))
                    })
                })
            })
        };
        let Some(split) = &self.split else {
            let local = original.rules().iter().cloned().map(Piece::Local);
            let mut all = local.chain(original.global_rules().iter().cloned().map(Piece::Global));
            let whole =
                Local { sides: self.sides.map(Clone::clone), exits: Vec::new(), same_inputs: true };
            return Ok(one_moment
                && all.all(|piece| harmless(&piece))
                && self.drains(&whole, true)?);
        };
        let looks_inside = split.inside.iter().any(looks_at);
        if !split.halves[0].pieces.iter().all(harmless)
            || !one_moment && (looks_inside || split.before.iter().any(looks_at))
        {
            return Ok(false);
        }
        for module in self.modules() {
            if self.drains(&module, looks_inside)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn drains(&self, module: &Local, always: bool) -> Result<bool, Stop> {
        recall(Question::Drains { always }, module, || {
            let [original, abstraction] = &module.sides;
            let prepared = Prepared::new(original, self.budget)?;
            let edges = prepared.system.transitions.iter().map(|rule| (rule.from, rule.to));
            let cyclic = is_cyclic_directed(&DiGraphMap::<_, (), FxBuildHasher>::from_edges(edges));
            if cyclic || !prepared.is_monotone_and_layered() {
                return Ok(false);
            }
            let unsettled = !settled(original, abstraction);
            let left =
                Formula::from(always) | module.exits.iter().copied().sum::<Linear>().at_least(1);
            let stuck = (unsettled & left & deadlock(original)).eventually();
            Ok(!prepared.has_run(&stuck, None, self.budget)?)
        })
    }
}

/// That no rule can change anything. The automaton has no decrements.
fn deadlock(automaton: &Automaton) -> Formula {
    let moving = automaton.rules().iter().filter(|rule| !rule.is_idle());
    let local = moving.map(|rule| Location::at_least(rule.from, 1) & rule.guard.clone());
    let global =
        automaton.global_rules().iter().map(|rule| rule.enabled(automaton.locations().len()));
    !Formula::any(local.chain(global))
}
