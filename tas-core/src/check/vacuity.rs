//! A proof about no runs says nothing, so it is an error. So is one that silently leaves out all
//! runs in which some parameter, such as the number of faults, is positive.
//!
//! The `a` of a property `a => b` is its *premise*, and that of `always(a => b)` is a *trigger*.

use std::sync::{Mutex, MutexGuard, PoisonError};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::engine::{Outcome, Prepared, Want};
use crate::limits::Budget;
use crate::logic::Prop;
use crate::model::{Automaton, Expression, Formula, Linear, Parameter};
use crate::solver::Solver;
use crate::trace::{Ending, Trace};
use crate::verdict::{Error, Stop, Unknown};

/// Generated premises run to hundreds of kilobytes. A message quotes this many characters.
const LONGEST_QUOTE: usize = 400;

/// What is known of one automaton. Properties often share their premises and their fairness.
#[derive(Debug, Default)]
pub(super) struct Vacuity {
    /// The formulas that some run was seen to satisfy.
    satisfiable: Mutex<FxHashSet<Formula>>,
    /// The latest such run. It often meets further triggers on its way.
    latest: Mutex<Option<Trace>>,
    /// The parameters that the assumptions let be positive.
    positive: Mutex<Option<Vec<Parameter>>>,
}

/// What a run has to do for one part of a property to demand anything of it.
#[derive(Clone, Default)]
struct Occasion<'a> {
    /// The conditions to meet in order, with `None` wherever the run may first go on for a while.
    path: Vec<Option<&'a Formula>>,
    /// Whether the part is about whole runs, of which only the fair ones count.
    is_liveness: bool,
    /// An `eventually` with implications inside. A run has to follow `path`, and then break this
    /// part if only their conditions count. Otherwise their conclusions do not matter.
    awaited: Option<&'a Formula>,
}

/// The two sides of `a => b`, or of `!a || b` if that is temporal.
pub(super) fn implication(formula: &Formula) -> Option<(&Formula, &Formula)> {
    match formula {
        Formula::Implies(condition, conclusion) => Some((condition, conclusion)),
        Formula::Any(parts) if formula.is_temporal() => match parts.as_slice() {
            [Formula::Not(condition), conclusion] => Some((condition, conclusion)),
            _ => None,
        },
        _ => None,
    }
}

/// `formula` with `false` for the conclusion of each implication that it asserts.
fn without_conclusions(formula: &Formula) -> Formula {
    if let Some((condition, _)) = implication(formula) {
        return !condition.clone();
    }
    match formula {
        Formula::All(parts) => Formula::All(parts.iter().map(without_conclusions).collect()),
        Formula::Any(parts) => Formula::Any(parts.iter().map(without_conclusions).collect()),
        Formula::Always(part) => Formula::Always(without_conclusions(part).into()),
        Formula::Eventually(part) => Formula::Eventually(without_conclusions(part).into()),
        _ => formula.clone(),
    }
}

impl<'a> Occasion<'a> {
    /// Collects the occasions of all parts of `formula`, which is reached by this one.
    fn collect(mut self, formula: &'a Formula, found: &mut Vec<Self>) {
        if let Some((condition, conclusion)) = implication(formula) {
            self.is_liveness |= !condition.has_finite_proof(true);
            self.path.push(Some(condition));
            return self.collect(conclusion, found);
        }
        match formula {
            Formula::All(parts) => parts.iter().for_each(|part| self.clone().collect(part, found)),
            Formula::Always(part) | Formula::Eventually(part) => {
                let awaits = matches!(formula, Formula::Eventually(_));
                self.is_liveness |= awaits;
                let has_conclusions = awaits && without_conclusions(formula) != *formula;
                let whole =
                    has_conclusions.then(|| Self { awaited: Some(formula), ..self.clone() });
                self.path.push(None);
                self.collect(part, found);
                found.extend(whole);
            }
            _ => {
                self.is_liveness |= !formula.is_safety();
                if let Formula::Any(parts) = formula {
                    let temporal = parts.iter().filter(|part| part.is_temporal());
                    temporal.for_each(|part| self.clone().collect(part, found));
                }
                found.push(self);
            }
        }
    }
}

/// That a run meets the conditions of `path` in order.
fn following(path: &[Option<&Formula>]) -> Formula {
    following_to(path, Formula::TRUE)
}

/// That a run meets the conditions of `path` in order, and then satisfies `rest`.
fn following_to(path: &[Option<&Formula>], rest: Formula) -> Formula {
    path.iter().rfold(rest, |later, condition| match condition {
        Some(condition) => Formula::clone(condition) & later,
        None if later == Formula::TRUE => later,
        None => later.eventually(),
    })
}

fn quote(automaton: &Automaton, formula: &Formula) -> String {
    let mut shown = automaton.show(formula);
    if let Some((end, _)) = shown.char_indices().nth(LONGEST_QUOTE) {
        shown.replace_range(end.., "…");
    }
    shown
}

/// That there is a process. A model without locations asks about its parameters alone.
pub(super) fn someone(automaton: &Automaton) -> Formula {
    match automaton.locations().len() {
        0 => Formula::TRUE,
        _ => automaton.locations().sum::<Linear>().above(0),
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn vacuous<T>(why: String) -> Result<T, Stop> {
    Err(Error::Vacuous(why).into())
}

impl Vacuity {
    /// Fails unless each premise and trigger of `property` is met by a run with at most `bound`
    /// global steps, and each parameter is positive in some run, if the assumptions let it be.
    pub fn refuse(
        &self,
        prepared: &Prepared,
        property: &Formula,
        bound: Option<u32>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let automaton = &prepared.automaton;
        // Any `always` makes it a question about whole, fair runs.
        let on_runs =
            |formula: Formula, fair| if fair { formula & Formula::TRUE.always() } else { formula };
        let exists =
            |formula, fair| self.is_satisfiable(prepared, on_runs(formula, fair), bound, budget);
        let positive = self.positive_parameters(prepared, budget)?;
        let is_fair = automaton.states_fairness();
        // A parameter of `among` that is 0 in all runs that meet `premise`. One run usually has
        // them all positive.
        let forced_to_zero =
            |premise: &Formula, among: &[Parameter], fair| -> Result<Option<&str>, Stop> {
                let all = Formula::all(among.iter().map(|parameter| parameter.above(0)));
                if !exists(premise.clone() & all, fair)? {
                    for &parameter in among {
                        if !exists(premise.clone() & parameter.above(0), fair)? {
                            return Ok(Some(automaton.parameter_name(parameter)));
                        }
                    }
                }
                Ok(None)
            };
        if is_fair && !property.is_safety() {
            let forced = forced_to_zero(&Formula::TRUE, &positive, true)?;
            if (forced.is_some() || positive.is_empty()) && !exists(Formula::TRUE, true)? {
                return vacuous("no run satisfies the fairness conditions".to_owned());
            } else if let Some(name) = forced {
                return vacuous(format!(
                    "the fairness conditions force `{name}` to be 0, although the assumptions let it be positive"
                ));
            }
        }
        let mut occasions = Vec::new();
        Occasion::default().collect(property, &mut occasions);
        // The run to the last trigger is the most likely to pass the others.
        if let [_, .., last] = occasions.as_slice() {
            let formula = on_runs(following(&last.path), is_fair && last.is_liveness);
            // Whatever goes wrong is met again below, unless an earlier trigger is to blame.
            _ = self.is_satisfiable(prepared, formula, bound, &budget.half());
        }
        for Occasion { path, is_liveness, awaited } in occasions {
            let fair = is_fair && is_liveness;
            if let Some(awaited) = awaited {
                if exists(following_to(&path, !without_conclusions(awaited)), fair)? {
                    continue;
                }
                return vacuous(format!(
                    "`{}` holds whatever stands right of its `=>`, because the left side is false at some time",
                    quote(automaton, awaited)
                ));
            }
            let premises = path.iter().take_while(|condition| condition.is_some()).count();
            if exists(following(&path), fair)? {
                // Model files state their fairness as a temporal premise.
                let premise = following(&path[..premises]);
                if is_liveness && premise.is_temporal() {
                    let start = Formula::all(
                        premise.conjuncts().iter().filter(|part| !part.is_temporal()).cloned(),
                    );
                    let mut allowed = Vec::new();
                    for &parameter in &positive {
                        allowed.extend(
                            exists(start.clone() & parameter.above(0), false)?.then_some(parameter),
                        );
                    }
                    if let Some(name) = forced_to_zero(&premise, &allowed, fair)? {
                        return vacuous(format!(
                            "the premise forces `{name}` to be 0 without saying so; add `{name} == 0` to it if you mean that"
                        ));
                    }
                }
                continue;
            }
            // Blame the first condition that cannot be met. Premises in a row count as one.
            let mut end = premises;
            while exists(following(&path[..end]), fair)? {
                end += 1;
            }
            let (verb, culprit) = match end > premises {
                true => ("reaches the trigger", following(&path[end - 1..end])),
                false => ("satisfies the premise", following(&path[..end])),
            };
            let shown = quote(automaton, &culprit);
            let run = if fair { "fair run" } else { "run" };
            let within =
                bound.map_or(String::new(), |steps| format!(" within {steps} synchronous steps"));
            let has_others = end > premises && path[..end].iter().flatten().count() > 1;
            let after = if has_others { " after the conditions before it" } else { "" };
            return vacuous(format!("no {run} {verb} `{shown}`{after}{within}"));
        }
        Ok(())
    }

    /// The parameters that the assumptions let be positive. Fails if the initial conditions do not,
    /// or if they allow no process.
    fn positive_parameters(
        &self,
        prepared: &Prepared,
        budget: &Budget,
    ) -> Result<Vec<Parameter>, Stop> {
        let (mut slot, automaton) = (lock(&self.positive), &prepared.automaton);
        if let Some(known) = &*slot {
            return Ok(known.clone());
        }
        let mut positive = automaton.parameters().collect_vec();
        let someone = someone(automaton);
        let all = Formula::all(positive.iter().map(|parameter| parameter.above(0)));
        if !prepared.can_start(&(all & someone.clone()), budget)? {
            let (mut space, mut solver) = (prepared.system.space.clone(), Solver::new(budget));
            let assumed =
                Prop::all(automaton.assumptions().iter().map(|formula| space.prop(formula)));
            solver.assert(&(assumed & space.definitions()));
            for parameter in std::mem::take(&mut positive) {
                if prepared.can_start(&parameter.above(0), budget)? {
                    positive.push(parameter);
                } else if solver.allows(&space.prop(&parameter.above(0)))? {
                    let name = automaton.parameter_name(parameter);
                    return vacuous(format!(
                        "the initial conditions force `{name}` to be 0, although the assumptions let it be positive"
                    ));
                }
            }
            if !prepared.can_start(&someone, budget)? {
                return vacuous("no first configuration has a process".to_owned());
            }
        }
        Ok(slot.insert(positive).clone())
    }

    fn is_satisfiable(
        &self,
        prepared: &Prepared,
        formula: Formula,
        bound: Option<u32>,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        if formula == Formula::TRUE || bound.is_none() && lock(&self.satisfiable).contains(&formula)
        {
            return Ok(true);
        }
        let meets = |run: &Trace| {
            let fits = match run.ending() {
                Ending::Open => formula.has_finite_proof(true),
                // A loop may raise a variable, so even a finite formula can differ from pass to pass.
                Ending::Rests | Ending::Loops(_) => run.can_end_so(&formula),
            };
            fits && run.satisfies(&formula)
        };
        let satisfiable = if !formula.is_temporal() {
            prepared.can_start(&formula, budget)?
        } else if bound.is_none() && lock(&self.latest).as_ref().is_some_and(meets) {
            true
        } else if let Outcome::Run(run) =
            prepared.find(&formula, Want::Any, bound, budget).map_err(in_vacuity_check)?
        {
            *lock(&self.latest) = Some(run);
            true
        } else {
            false
        };
        if satisfiable {
            lock(&self.satisfiable).insert(formula);
        }
        Ok(satisfiable)
    }
}

/// Says that it was not the property itself on which the time ran out.
fn in_vacuity_check(stop: Stop) -> Stop {
    let Stop::Unknown(Unknown::Timeout { limit, .. }) = stop else { return stop };
    let progress =
        "no run breaks the property, but none was found that meets its premises and triggers";
    Unknown::Timeout { limit, progress: Some(progress.to_owned()) }.into()
}
