//! From a claim to the runs that would refute it, and to those that show that it says something.

use itertools::Itertools;
use tas_core::limits::Budget;

use crate::error::{ProtocolError, Unsortable};
use crate::language::{Agreement, Atom, Temporal};
use crate::lower::Wanted;
use crate::tuning::Tuning;

pub(super) type Formula = Temporal<Atom>;

/// A kind of run to look for.
#[derive(Clone)]
pub(super) struct RunGoal {
    /// The values of the claim's `for` clauses.
    pub case: String,
    pub wanted: Wanted<Atom>,
    /// Whether the body is about one of the run's rounds taken alone.
    pub in_some_round: bool,
}

/// Goals of which a run meets one exactly if `formula` has the value `truth` on it.
pub(super) fn goals(
    case: &str,
    formula: &Formula,
    truth: bool,
    has_rounds: bool,
    budget: &Budget,
) -> Result<Vec<RunGoal>, ProtocolError> {
    let goal = |conjuncts: Vec<Formula>| {
        let (mut later, start): (Vec<_>, Vec<_>) =
            conjuncts.into_iter().partition(Formula::is_temporal);
        let (body, in_some_round) = match later.as_slice() {
            all if all.is_empty() || !has_rounds => (Temporal::All(later), false),
            [Temporal::Eventually(state)] if !state.is_temporal() => (later.remove(0), false),
            [Temporal::Not(each)] => match &**each {
                Temporal::EachRound(claim) => (Temporal::Not(claim.clone()), true),
                _ => return Err(Unsortable::Moments.into()),
            },
            [Temporal::EachRound(_)] => return Err(Unsortable::EveryRound.into()),
            [Temporal::Always(_)] => return Err(Unsortable::Liveness.into()),
            _ => return Err(Unsortable::Moments.into()),
        };
        let wanted = Wanted { start: Temporal::All(start), body };
        Ok(RunGoal { case: case.to_owned(), wanted, in_some_round })
    };
    cases(formula, truth, Tuning::of(budget.tuning.is_tiny).most_goals)
        .into_iter()
        .map(goal)
        .collect()
}

/// The disjunction of conjunctions that says that `formula` has the value `truth`. A conjunction
/// stays whole if it has more than `most` cases.
fn cases(formula: &Formula, truth: bool, most: usize) -> Vec<Vec<Formula>> {
    let not = |formula: &Formula| Temporal::Not(formula.clone().into());
    let whole = || vec![vec![if truth { formula.clone() } else { not(formula) }]];
    let (parts, is_conjunction) = match formula {
        _ if !formula.is_temporal() => return whole(),
        Temporal::Not(part) => return cases(part, !truth, most),
        Temporal::Always(part) if !truth => {
            return vec![vec![Temporal::Eventually(not(part).into())]];
        }
        Temporal::Eventually(part) if !truth => {
            return vec![vec![Temporal::Always(not(part).into())]];
        }
        Temporal::All(parts) | Temporal::Any(parts) => (
            parts.iter().map(|part| cases(part, truth, most)).collect_vec(),
            matches!(formula, Temporal::All(_)) == truth,
        ),
        Temporal::Implies(premise, _, conclusion) => {
            (vec![cases(premise, !truth, most), cases(conclusion, truth, most)], !truth)
        }
        _ => return whole(),
    };
    match is_conjunction {
        false => parts.concat(),
        true if parts.iter().map(Vec::len).fold(1, usize::saturating_mul) > most => whole(),
        true => parts.into_iter().multi_cartesian_product().map(|each| each.concat()).collect(),
    }
}

/// What some run must reach for a part of a claim to say anything, such as the premise of an
/// implication.
pub(super) struct Trigger {
    /// What is wrong if no run does.
    pub complaint: String,
    /// That a run reaches it.
    pub reached: Formula,
}

/// The triggers of a property, the outer ones first.
pub(super) fn triggers(formula: &Formula) -> Vec<Trigger> {
    let within = |part: &Formula, context: &dyn Fn(Formula) -> Formula| {
        let inside = |trigger: Trigger| Trigger { reached: context(trigger.reached), ..trigger };
        triggers(part).into_iter().map(inside).collect_vec()
    };
    match formula {
        Temporal::Atom(text, atom) if atom.is_agreement => vec![Trigger {
            complaint: format!("in no run does a process have a `Some` for `{text}`"),
            reached: Temporal::Atom(text, atom.reading(Agreement::SomeValue)),
        }],
        Temporal::Atom(..) | Temporal::Not(_) => Vec::new(),
        Temporal::All(parts) | Temporal::Any(parts) => parts.iter().flat_map(triggers).collect(),
        Temporal::Implies(premise, text, conclusion) => {
            let inner =
                within(conclusion, &|reached| Temporal::All(vec![(**premise).clone(), reached]));
            let complaint = format!("no run meets the premise `{text}`");
            [Trigger { complaint, reached: (**premise).clone() }].into_iter().chain(inner).collect()
        }
        Temporal::Always(part) | Temporal::Eventually(part) => match (formula, &**part) {
            // Processes that have no value yet agree, so this is easily true of the first moment.
            (Temporal::Eventually(_), Temporal::Atom(text, atom)) if atom.is_agreement => {
                vec![Trigger {
                    complaint: format!("`eventually({text})` is met at once in every run"),
                    reached: Temporal::Not(part.clone()),
                }]
            }
            _ => {
                let mut found = within(part, &|reached| Temporal::Eventually(reached.into()));
                let complaint = |text| {
                    format!(
                        "the `eventually` around `{text} => ..` holds even if the conclusion of each implication in it is false"
                    )
                };
                let awaited = matches!(formula, Temporal::Eventually(_)).then_some(formula);
                found.extend(awaited.and_then(first_premise).map(|text| Trigger {
                    complaint: complaint(text),
                    reached: Temporal::Not(without_conclusions(formula).into()),
                }));
                found
            }
        },
        Temporal::EachRound(part) => within(part, &|reached| {
            Temporal::Not(Temporal::EachRound(Temporal::Not(reached.into()).into()).into())
        }),
    }
}

/// The text of the premise of the first implication that `formula` asserts.
fn first_premise(formula: &Formula) -> Option<&'static str> {
    match formula {
        Temporal::Implies(_, text, _) => Some(text),
        Temporal::Not(_) | Temporal::EachRound(_) => None,
        _ => formula.parts().into_iter().find_map(first_premise),
    }
}

/// `formula` with `false` for the conclusion of each implication that it asserts.
fn without_conclusions(formula: &Formula) -> Formula {
    match formula {
        Temporal::Implies(premise, ..) => Temporal::Not(premise.clone()),
        Temporal::Not(_) | Temporal::EachRound(_) => formula.clone(),
        _ => formula.with_parts(formula.parts().into_iter().map(without_conclusions).collect()),
    }
}

/// That a run shows `witness`, and has a correct process at the start and at each moment that the
/// witness waits for. Without one, `all` and `agree` are true of anything.
pub(super) fn with_someone(witness: &Formula) -> Formula {
    fn someone_and(formula: Formula) -> Formula {
        Temporal::All(vec![Temporal::Atom("there is a correct process", Atom::someone()), formula])
    }
    fn inside(formula: &Formula, truth: bool) -> Formula {
        let not = |formula: Formula| Temporal::Not(formula.into());
        let parts = match formula {
            Temporal::Eventually(part) if truth => vec![someone_and(inside(part, true))],
            Temporal::Always(part) if !truth => vec![not(someone_and(not(inside(part, false))))],
            Temporal::Not(part) => vec![inside(part, !truth)],
            Temporal::Implies(premise, _, conclusion) => {
                vec![inside(premise, !truth), inside(conclusion, truth)]
            }
            _ => formula.parts().into_iter().map(|part| inside(part, truth)).collect(),
        };
        formula.with_parts(parts)
    }
    someone_and(inside(witness, true))
}

impl<A> Temporal<A> {
    /// Whether a finite run is enough to show that it has the value `truth`.
    pub(super) fn has_finite_proof(&self, truth: bool) -> bool {
        match self {
            Self::Not(part) => part.has_finite_proof(!truth),
            Self::Implies(premise, _, conclusion) => {
                premise.has_finite_proof(!truth) && conclusion.has_finite_proof(truth)
            }
            Self::Always(_) if truth => false,
            Self::Eventually(_) if !truth => false,
            _ => self.parts().into_iter().all(|part| part.has_finite_proof(truth)),
        }
    }
}
