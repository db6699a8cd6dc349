//! The conditions on a module's input that its abstraction may be written with.
//!
//! Each is called a *word*, such as `X0 >= n - t` or `X1 == 0`, and is known by its index.

use itertools::Itertools;

use super::shape::{Shape, total};
use crate::logic::Prop;
use crate::model::{
    Automaton, Comparison, Expression, Formula, Linear, Location, Relation, Shared, Term,
};
use crate::system::Space;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Condition {
    /// At least so many processes start in these entries.
    AtLeast(Vec<Location>, Linear),
    AtMost(Vec<Location>, Linear),
    Empty(Location),
    Parameters(Formula),
}

/// The conditions, those that read best first, each with its translation.
pub(super) struct Vocabulary {
    pub words: Vec<(Condition, Prop)>,
    /// The sets of entries that may be a rule's senders, in the order in which they are tried.
    pub senders: Vec<Vec<Location>>,
}

impl Vocabulary {
    pub fn new(
        automaton: &Automaton,
        shape: &Shape,
        budgets: &[Shared],
        space: &mut Space,
    ) -> Self {
        let entries = &shape.entries;
        let singles = entries.iter().map(|&entry| vec![entry]);
        let others = entries
            .iter()
            .map(|one| entries.iter().copied().filter(|entry| entry != one).collect_vec());
        let parts = singles.chain(others).filter(|part| !part.is_empty()).unique().collect_vec();

        let (mut thresholds, mut switches, mut losses) = (Vec::new(), Vec::new(), Vec::new());
        let is_budget = |term: &Term| matches!(term, Term::Shared(id) if budgets.contains(id));
        for rule in automaton.rules() {
            rule.guard.each_comparison(&mut |comparison| match Formula::from(comparison.clone()) {
                fixed if fixed.is_fixed() => switches.push(fixed),
                test if test.mentions(&is_budget) => losses.extend(turning_points(comparison)),
                _ => thresholds.extend(turning_points(comparison)),
            });
        }
        for rule in automaton.global_rules() {
            thresholds
                .extend(rule.high.iter().map(|high| high.clone() + 1).chain([rule.low.clone()]));
            rule.guard.each_comparison(&mut |comparison| switches.push(comparison.clone().into()));
        }
        // It takes more processes to be sure of a threshold if some may crash before they vote.
        thresholds = thresholds.into_iter().unique().collect();
        let raised = losses.into_iter().unique().cartesian_product(thresholds.clone());
        thresholds.extend(raised.map(|(loss, threshold)| threshold + loss));
        // If one input falls short of a threshold, the others have the rest.
        let rests =
            participants(automaton, shape).into_iter().cartesian_product(thresholds.clone());
        thresholds.extend(rests.map(|(all, threshold)| all - threshold + 1));
        let bounds =
            thresholds.into_iter().cartesian_product(&parts).flat_map(|(threshold, part)| {
                [
                    Condition::AtMost(part.clone(), threshold.clone() - 1),
                    Condition::AtLeast(part.clone(), threshold),
                ]
            });
        let senders =
            [entries.clone()].into_iter().chain(parts.iter().cloned()).unique().collect_vec();
        let occupied = senders.iter().map(|set| Condition::AtLeast(set.clone(), 1.into()));
        let switches = switches.into_iter().flat_map(|condition| [condition.clone(), !condition]);
        let signs =
            automaton.parameters().flat_map(|parameter| [parameter.above(0), parameter.equals(0)]);
        let all = (entries.iter().copied().map(Condition::Empty).chain(bounds).chain(occupied))
            .chain(switches.chain(signs).map(Condition::Parameters));
        let words = all.unique().filter_map(|condition| {
            let formula = match &condition {
                Condition::AtLeast(entries, low) => total(entries).at_least(low),
                Condition::AtMost(entries, high) => total(entries).at_most(high),
                Condition::Empty(entry) => entry.equals(0),
                Condition::Parameters(formula) => formula.clone(),
            };
            automaton.validate(&formula).is_ok().then(|| (condition, space.prop(&formula)))
        });
        Self { words: words.collect(), senders }
    }
}

/// How many processes start in the entries, if an initial condition or two say so.
fn participants(automaton: &Automaton, shape: &Shape) -> Option<Linear> {
    let size = |locations: &[Location]| {
        let sum = total(locations);
        automaton.init().iter().find_map(|condition| match condition {
            Formula::Compare(atom) if atom.relation == Relation::Equal && atom.left == sum => {
                Some(atom.right.clone()).filter(|count| count.equals(0).is_fixed())
            }
            _ => None,
        })
    };
    let absent = size(&shape.bystanders).unwrap_or_default();
    size(&shape.entries).or_else(|| Some(automaton.processes()?.clone() - absent))
}

/// For a comparison of `k` times a sum of variables, the least values of that sum at which its
/// truth is a new one.
fn turning_points(comparison: &Comparison) -> Vec<Linear> {
    let gap = comparison.left.clone() - &comparison.right;
    let is_shared = |term: &Term| matches!(term, Term::Shared(_));
    let factors = gap.terms().iter().filter(|term| is_shared(&term.0)).map(|term| term.1);
    let Ok(factor) = factors.dedup().exactly_one() else { return Vec::new() };
    let rest = gap.substitute(&|term| if is_shared(term) { 0.into() } else { term.clone().into() });
    let (level, size) = (rest * -factor.signum(), factor.abs());
    let (reached, passed) =
        ((level.clone() + (size - 1)).div_floor(size), level.div_floor(size) + 1);
    match (comparison.relation, factor > 0) {
        (Relation::Equal | Relation::Different, _) => vec![reached, passed],
        (Relation::AtLeast | Relation::Below, true)
        | (Relation::AtMost | Relation::Above, false) => vec![reached],
        _ => vec![passed],
    }
}
