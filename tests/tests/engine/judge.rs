//! Compares a verdict on a property with brute force.
//!
//! A counterexample is followed step by step, and no small start before its own may have one. Any
//! other verdict must agree with all small instances. If those are all there are, that leaves only
//! one right answer.

use std::time::Duration;

use tas_runtime::model::{Expression, Formula, Linear, Parameter, Update};
use tas_runtime::{
    Automaton, Ending, Error, Limits, Options, Proof, Step, Trace, Unknown, Verdict,
};
use tas_tests::oracle::{self, Graph, Horizon, Runs, State, Witnessed};
use tas_tests::random::MOST;

/// What is outside the liveness that the checker decides.
const REFUSALS: [&str; 3] = ["compares both ways", "resets or decrements", "with each other"];

pub type Outcome = Result<Verdict<Proof, Trace>, Error>;

pub fn options(seconds: f64, bound: Option<u32>) -> Options {
    let limits = Limits { time: Some(Duration::from_secs_f64(seconds)), memory_mb: None };
    Options { limits, bound, ..Options::default() }
}

/// The small instances of an automaton, each with its number of starts.
pub struct Instances(Vec<(usize, Graph)>);

impl Instances {
    /// Explores them in enough detail for `formulas`.
    pub fn new(automaton: &Automaton, formulas: &[Formula], bound: Option<u32>) -> Self {
        let horizon = Horizon { formulas: Some(formulas), bound };
        let starts = oracle::starts(automaton, MOST).into_iter();
        Self(starts.map(|it| (it.len(), Graph::explore(automaton, &it, horizon))).collect())
    }

    /// The least start of one of `runs` that satisfies `formula`.
    pub fn least(&self, formula: &Formula, runs: Runs) -> Option<(&State, Witnessed)> {
        self.0.iter().find_map(|(starts, graph)| {
            let found = graph.states.iter().zip(graph.witnesses(formula, runs));
            found.take(*starts).find(|it| it.1 != Witnessed::Never)
        })
    }

    pub fn counterexample(&self, property: &Formula) -> Option<(&State, Witnessed)> {
        self.least(&!property.clone(), Runs::against(property))
    }

    /// Whether they have all the runs of `automaton`.
    fn are_all_of(&self, automaton: &Automaton) -> bool {
        automaton.assumptions().contains(&Parameter::new(0).at_most(MOST))
            && self.0.iter().all(|it| it.1.complete)
    }
}

/// What brute force knows about one property.
pub struct Judge<'a> {
    automaton: &'a Automaton,
    property: &'a Formula,
    /// The part of it that a finite run can refute, for which fairness is no excuse.
    safety: Formula,
    bound: Option<u32>,
    instances: Instances,
}

impl<'a> Judge<'a> {
    pub fn new(automaton: &'a Automaton, property: &'a Formula, bound: Option<u32>) -> Self {
        let instances = Instances::new(automaton, std::slice::from_ref(property), bound);
        Self { automaton, property, safety: without_eventually(property, true), bound, instances }
    }

    /// What kind of answer `outcome` is, or what is wrong with it. A run must start from the least
    /// start, and be a `shortest` one if that is asked.
    pub fn judge(&self, outcome: &Outcome, shortest: bool) -> Result<Vec<&'static str>, String> {
        let Self { automaton, property, safety, bound, instances } = self;
        // A proof speaks of all runs, whatever the bound.
        if bound.is_some() && matches!(outcome, Ok(Verdict::Holds(_))) {
            return Self::new(automaton, property, None).judge(outcome, shortest);
        }
        let fair = instances.counterexample(property);
        let finite = if property.is_safety() { fair } else { instances.counterexample(safety) };
        let is_vacuous = || is_vacuous(automaton, property, instances);
        match (outcome, fair.or(finite)) {
            (Ok(Verdict::Unknown(Unknown::Unsupported(why))), _)
                if REFUSALS.iter().any(|refusal| why.contains(refusal)) =>
            {
                Ok(vec!["refused"])
            }
            (Ok(Verdict::Unknown(_)), _) => Ok(vec!["unknown"]),
            (Ok(Verdict::Violated(trace)), _) if trace.ending() == Ending::Open => {
                judge_trace(trace, safety, *bound, finite, shortest)
            }
            (Ok(Verdict::Violated(trace)), _) => {
                judge_trace(trace, property, *bound, fair, shortest)
            }
            (Err(Error::Vacuous(_)), None) if is_vacuous() => Ok(vec!["vacuous"]),
            (Err(error), _) => Err(format!("wrong error: {error}")),
            (Ok(verdict), Some(start)) => {
                Err(format!("wrong `{}`: refuted from {start:?}", verdict.word()))
            }
            (Ok(Verdict::Holds(_)), None) if instances.are_all_of(automaton) && is_vacuous() => {
                Err("vacuous proof: no run meets a premise or a trigger".into())
            }
            (Ok(verdict), None) => Ok(vec![verdict.word()]),
        }
    }
}

fn judge_trace(
    trace: &Trace,
    property: &Formula,
    bound: Option<u32>,
    expected: Option<(&State, Witnessed)>,
    shortest: bool,
) -> Result<Vec<&'static str>, String> {
    let wrong = |kind: &str| Err(format!("{kind}: brute force has {expected:?}, not\n{trace}"));
    let length = match oracle::follow(trace, &!property.clone(), Runs::against(property)) {
        Ok(length) => length,
        Err(why) => return wrong(&format!("wrong trace: {why}")),
    };
    let global_steps = trace.steps().iter().filter(|it| matches!(it, Step::Global { .. })).count();
    if bound.is_some_and(|bound| global_steps > bound as usize) {
        return wrong("past the bound");
    }
    let first = State::of(trace.automaton(), trace.first());
    let loops = matches!(trace.ending(), Ending::Loops(_));
    // For rounds the manual promises no least run, so the tally bounds how often it is missed.
    let mut updates = trace.automaton().rules().iter().flat_map(|it| &it.updates);
    let in_rounds = bound.is_none() && trace.automaton().layers().is_err()
        || updates.any(|it| !matches!(it.1, Update::Add(0..)));
    let not_least = |kind| if in_rounds { Ok(vec!["violated", "not least"]) } else { wrong(kind) };
    match expected {
        _ if trace.notes().iter().any(|it| it.contains("may not be the smallest")) => {
            return Ok(vec!["violated", "cut short"]);
        }
        Some((start, _)) if start.size() < first.size() => return not_least("not the least start"),
        Some((start, Witnessed::After(steps)))
            if shortest && *start == first && (loops || length != steps) =>
        {
            return not_least("not the shortest run");
        }
        _ => {}
    }
    let traits = [("violated", true), ("loops", loops), ("synchronous", global_steps > 0)];
    let traits = traits.into_iter().chain([("long", length >= 4)]);
    Ok(traits.filter(|it| it.1).map(|it| it.0).collect())
}

/// `formula` with each `eventually` that it asserts taken as true, given the `truth` it is to have.
fn without_eventually(formula: &Formula, truth: bool) -> Formula {
    let each =
        |parts: &[Formula]| parts.iter().map(|part| without_eventually(part, truth)).collect();
    match formula {
        Formula::Eventually(_) if truth => true.into(),
        Formula::Always(_) if !truth => false.into(),
        Formula::Eventually(part) => without_eventually(part, truth).eventually(),
        Formula::Always(part) => without_eventually(part, truth).always(),
        Formula::Not(part) => !without_eventually(part, !truth),
        Formula::Implies(first, rest) => {
            without_eventually(first, !truth).implies(without_eventually(rest, truth))
        }
        Formula::All(parts) => Formula::All(each(parts)),
        Formula::Any(parts) => Formula::Any(each(parts)),
        Formula::Constant(_) | Formula::Compare(_) => formula.clone(),
    }
}

/// Whether the small instances lack a run that a proof of `property` needs to say anything.
fn is_vacuous(automaton: &Automaton, property: &Formula, instances: &Instances) -> bool {
    let runs = |is_liveness: bool| {
        Runs::against(&if is_liveness { Formula::TRUE.eventually() } else { Formula::TRUE })
    };
    let assumed = |parameter: &Parameter| {
        let mut free = Automaton::builder("Assumptions");
        automaton.parameters().for_each(|it| _ = free.parameter(automaton.parameter_name(it)));
        automaton.assumptions().iter().for_each(|it| free.assume(it.clone()));
        free.assume(parameter.above(0));
        free.initial("Idle");
        free.processes(1);
        !oracle::starts(&free.build().unwrap(), MOST).is_empty()
    };
    let positive =
        automaton.parameters().filter(assumed).map(|it| (it.above(0), !property.is_safety()));
    // A temporal premise of liveness is fairness too, unless its other parts already force a 0.
    let mut unsaid = Vec::new();
    for (premise, _) in
        premises(property).into_iter().filter(|(premise, live)| *live && premise.is_temporal())
    {
        let start =
            Formula::all(premise.conjuncts().iter().filter(|part| !part.is_temporal()).cloned());
        let allowed = automaton.parameters().map(|it| it.above(0));
        let allowed = allowed
            .filter(|it| instances.least(&(start.clone() & it.clone()), runs(false)).is_some());
        unsaid.extend(allowed.map(|it| (premise.clone() & it, true)));
    }
    let someone = automaton.locations().sum::<Linear>().above(0);
    let mut needs =
        positive.chain([(Formula::TRUE, false)]).chain(unsaid).chain(occasions(property));
    needs.any(|(formula, is_liveness)| {
        instances.least(&(formula & someone.clone()), runs(is_liveness)).is_none()
    })
}

/// For each part of `property`, what a run must do for it to apply, and whether it is liveness.
fn occasions(property: &Formula) -> Vec<(Formula, bool)> {
    conditions(property, true)
}

/// The same without the triggers.
fn premises(property: &Formula) -> Vec<(Formula, bool)> {
    conditions(property, false)
}

/// What is left of `property` if one innermost conclusion outside an `always` is never true.
fn hollowed(property: &Formula) -> Vec<Formula> {
    let after = |first: &Formula, rest: &Formula| match hollowed(rest) {
        none if none.is_empty() => vec![!first.clone()],
        each => each.into_iter().map(|rest| !first.clone() | rest).collect(),
    };
    let among = |parts: &[Formula], join: fn(Vec<Formula>) -> Formula| {
        let with = |at: usize, part| join([&parts[..at], &[part], &parts[at + 1..]].concat());
        let each = |at| hollowed(&parts[at]).into_iter().map(move |part| with(at, part));
        (0..parts.len()).flat_map(each).collect()
    };
    match (property, &oracle::subformulas(property)[..]) {
        (Formula::Implies(first, rest), _) => after(first, rest),
        (Formula::Any(_), [Formula::Not(first), rest]) if property.is_temporal() => {
            after(first, rest)
        }
        (Formula::All(parts), _) => among(parts, Formula::All),
        (Formula::Any(parts), _) => among(parts, Formula::Any),
        (Formula::Eventually(part), _) => {
            hollowed(part).into_iter().map(Formula::eventually).collect()
        }
        _ => Vec::new(),
    }
}

fn conditions(property: &Formula, with_triggers: bool) -> Vec<(Formula, bool)> {
    let occasions = |part: &Formula| conditions(part, with_triggers);
    let after = |first: &Formula, rest| {
        let is_liveness = !(!first.clone()).is_safety();
        occasions(rest)
            .into_iter()
            .map(|(it, live)| (first.clone() & it, live || is_liveness))
            .collect()
    };
    match (property, &oracle::subformulas(property)[..]) {
        (Formula::Implies(first, rest), _) => after(first, rest),
        (Formula::Any(_), [Formula::Not(first), rest]) if property.is_temporal() => {
            after(first, rest)
        }
        (Formula::All(parts), _) => parts.iter().flat_map(occasions).collect(),
        (Formula::Always(part) | Formula::Eventually(part), _) => {
            let is_liveness = matches!(property, Formula::Eventually(_));
            let matters = hollowed(property).into_iter().filter(|_| with_triggers);
            occasions(part)
                .into_iter()
                .map(|(it, live)| {
                    (
                        if with_triggers { it.eventually() } else { Formula::TRUE },
                        live || is_liveness,
                    )
                })
                .chain(matters.map(|hollow| (!hollow, true)))
                .collect()
        }
        (Formula::Any(parts), _) => {
            let inner = parts.iter().filter(|part| part.is_temporal()).flat_map(occasions);
            inner
                .chain([(Formula::TRUE, false)])
                .map(|(it, live)| (it, live || !property.is_safety()))
                .collect()
        }
        _ => vec![(Formula::TRUE, !property.is_safety())],
    }
}
