//! The constraints under which the steps of a trace are a run that meets a goal.
//!
//! The trace gives only the rules, their order and the ending. Every solution of the constraints
//! is a real run, which is all that the callers rely on. The trace's own numbers are a solution, so
//! they learn something from it.
//!
//! A rule that fires many times in a row passes through a *stretch* of configurations, along which
//! every expression is linear. So an inequality that holds at both ends holds all along, and a
//! formula is evaluated on stretches as if they were moments. Steps are cut into stretches wherever
//! a comparison changes in the trace. A stretch in a loop also stands for its later repetitions, so
//! an inequality must not lose ground from one pass to the next.

use itertools::Itertools;

use super::arithmetic::Arithmetic;
use crate::limits::Budget;
use crate::logic::{Prop, Sum};
use crate::model::{
    Automaton, Comparison, Formula, GlobalKind, GlobalRule, Parameter, Resting, Rule, Term, Update,
};
use crate::trace::{Ending, Step, Trace};

/// The value of each location and shared variable.
#[derive(Clone, Default)]
pub(super) struct Frame {
    locations: Vec<Sum>,
    shared: Vec<Sum>,
}

/// What the numbers and the parameters of a run stand for.
pub(super) trait Reading {
    /// A count that is `value` in the trace.
    fn number(&self, value: u64, arithmetic: &mut Arithmetic) -> Sum;
    /// A parameter, which depends on `frame` if it stands for a product with a variable.
    fn parameter(&self, parameter: Parameter, frame: &Frame, arithmetic: &mut Arithmetic) -> Sum;
}

impl Frame {
    pub fn value(&self, term: &Term, reading: &dyn Reading, arithmetic: &mut Arithmetic) -> Sum {
        match term {
            Term::Location(location) => self.locations[location.index()].clone(),
            Term::Shared(variable) => self.shared[variable.index()].clone(),
            Term::Parameter(parameter) => reading.parameter(*parameter, self, arithmetic),
            Term::Quotient(..) => unreachable!("`Arithmetic::sum` takes quotients apart"),
        }
    }

    /// After `rule` has fired `times` times. If it assigns a variable, that is a constant.
    fn after(&self, rule: &Rule, times: &Sum) -> Self {
        let mut next = self.clone();
        let add = |value: &mut Sum, by| *value = std::mem::take(value) + times.times(by);
        add(&mut next.locations[rule.from.index()], -1);
        add(&mut next.locations[rule.to.index()], 1);
        for &(variable, update) in &rule.updates {
            match update {
                Update::Add(by) => add(&mut next.shared[variable.index()], by),
                Update::Set(_) if times.is_zero() => {}
                Update::Set(value) => next.shared[variable.index()] = i128::from(value).into(),
            }
        }
        next
    }
}

/// The configurations from `first` to `last`, or only `first` if it `is_empty`.
struct Interval {
    first: Frame,
    last: Frame,
    is_empty: Prop,
}

struct Run<'a> {
    reading: &'a dyn Reading,
    arithmetic: &'a mut Arithmetic,
    stretches: Vec<Interval>,
    /// The first of the stretches that recur for ever. An open run has none.
    repeats: Option<usize>,
    end: Frame,
    fuel: usize,
}

/// That the steps of `trace` are a run of `automaton` that satisfies `goal`, and a fair one unless
/// it is open. `traced` is the same goal, for the automaton of the trace.
pub(super) fn constraints(
    automaton: &Automaton,
    [goal, traced]: [&Formula; 2],
    trace: &Trace,
    reading: &dyn Reading,
    arithmetic: &mut Arithmetic,
    budget: &Budget,
) -> Prop {
    let first = trace.first();
    let locations = automaton.locations().map(|location| match automaton.is_initial(location) {
        true => reading.number(first.count(location), arithmetic),
        false => Sum::default(),
    });
    let locations = locations.collect();
    let shared = first.shared.iter().map(|&value| reading.number(value, arithmetic)).collect();
    let (end, fuel) = (Frame { locations, shared }, budget.tuning.fuel);
    let mut run = Run { reading, arithmetic, stretches: Vec::new(), repeats: None, end, fuel };
    let start = Formula::all(automaton.assumptions().iter().chain(automaton.init()).cloned());
    let mut required = vec![run.at_end(&start)];
    run.stay();
    // The conditions that each stretch has to meet, once it is known which of them recur.
    let mut enabled = Vec::new();
    let mut watched = traced.clone();
    if trace.ending() != Ending::Open {
        watched = watched & fairness(trace.automaton(), trace);
    }
    for (index, (step, before)) in trace.steps().iter().zip(trace.configurations()).enumerate() {
        if trace.ending() == Ending::Loops(index) {
            run.repeats = Some(run.stretches.len());
        }
        match step {
            Step::Local { rule, times } => {
                let (ours, theirs) = (automaton.rule(*rule), trace.automaton().rule(*rule));
                let cuts =
                    before.turning_points(theirs, *times, &(watched.clone() & theirs.enabled()));
                for (from, to) in cuts.into_iter().tuple_windows() {
                    let stretch = run.stretches.len();
                    enabled.push((stretch, ours.enabled()));
                    required.push(run.local(ours, to - from));
                }
            }
            Step::Global { rule, counts } => {
                required.push(run.global(automaton.global_rule(*rule), counts));
            }
        }
    }
    match (trace.ending(), run.repeats) {
        (Ending::Open, _) => run.stay(),
        (_, Some(start)) => {
            let pairs = run.stretches[start].first.locations.iter().zip(&run.end.locations);
            required.extend(pairs.map(|(before, after)| before.clone().equals(after)));
        }
        (_, None) => {
            run.repeats = Some(run.stretches.len());
            run.stay();
            required.push(run.at_end(&may_rest(automaton)));
        }
    }
    for (index, condition) in enabled {
        required.push(run.stretches[index].is_empty.clone() | run.holds(&condition, true, index));
    }
    if trace.ending() != Ending::Open {
        required.push(run.holds(&fairness(automaton, trace), true, 0));
    }
    Prop::all(required) & run.holds(goal, true, 0)
}

/// What a run that ends as `trace` does must satisfy to be fair. Unlike the engine's queries, which
/// are about the reduced system, this keeps the model's own rules, with their unknowns.
fn fairness(automaton: &Automaton, trace: &Trace) -> Formula {
    let start = if let Ending::Loops(start) = trace.ending() { start } else { trace.steps().len() };
    let looping = trace.steps()[start..].iter().filter_map(|step| match step {
        Step::Local { rule, .. } => Some(automaton.rule(*rule)),
        Step::Global { .. } => None,
    });
    let local = automaton.rules().iter().filter(|rule| !rule.is_idle());
    let waiting = local.filter(|rule| !looping.clone().any(|taken| taken.serves(rule)));
    let due = waiting.filter_map(|rule| Some(rule.must.clone()? & rule.enabled()));
    let global = automaton.global_rules().iter().filter(|rule| rule.must);
    let due = due.chain(global.map(|rule| rule.enabled(automaton.locations().len())));
    let excused = due.map(|due| (!due).eventually().always());
    Formula::all(automaton.fairness().iter().cloned().chain(excused))
}

/// The configurations in which a run may stop for ever.
fn may_rest(automaton: &Automaton) -> Formula {
    if automaton.resting() == Resting::Anywhere {
        return Formula::TRUE;
    }
    let (rules, locations) = (automaton.rules().iter(), automaton.locations().len());
    let global = automaton.global_rules().iter().map(|rule| rule.enabled(locations));
    let is_stuck = !Formula::any(rules.clone().map(Rule::enabled).chain(global));
    is_stuck | Formula::any(rules.filter(|rule| rule.is_idle()).map(Rule::enabled))
}

impl Run<'_> {
    /// Adds the stretch that consists of the last configuration.
    fn stay(&mut self) {
        let (first, last) = (self.end.clone(), self.end.clone());
        self.stretches.push(Interval { first, last, is_empty: Prop::FALSE });
    }

    /// Adds the stretch in which `rule` fires, which it does `traced` times in the trace.
    fn local(&mut self, rule: &Rule, traced: u64) -> Prop {
        let assigns = rule.updates.iter().any(|(_, update)| matches!(update, Update::Set(_)));
        let times = match assigns {
            true => i128::from(traced).into(),
            false => self.reading.number(traced, self.arithmetic),
        };
        let last = self.end.after(rule, &(times.clone() - 1));
        let after = self.end.after(rule, &times);
        let first = std::mem::replace(&mut self.end, after);
        self.stretches.push(Interval { first, last, is_empty: times.clone().at_most(0) });
        // Fairness counts on each rule of the loop.
        if self.repeats.is_some() { times.at_least(1) } else { Prop::TRUE }
    }

    /// Takes a global step, in which the trace has `traced` processes for each move.
    fn global(&mut self, rule: &GlobalRule, traced: &[u64]) -> Prop {
        self.stay();
        let counts = traced.iter().map(|&count| self.reading.number(count, self.arithmetic));
        let counts = counts.collect_vec();
        let (frame, reading) = (self.end.clone(), self.reading);
        let names = |term: &Term, arithmetic: &mut _| frame.value(term, reading, arithmetic);
        let sends = &counts[..rule.sends.len()];
        let senders = Sum::total(sends);
        let high = rule.high.as_ref().map(|high| self.arithmetic.sum(high, &names));
        let low = self.arithmetic.sum(&rule.low, &names);
        let mut required = vec![self.at_end(&rule.guard), senders.clone().at_least(low)];
        required.extend(high.iter().map(|high| senders.clone().at_most(high)));
        match rule.kind {
            GlobalKind::Each => {
                required.extend(sends.iter().map(|count| count.clone().at_least(1)))
            }
            GlobalKind::Max => {
                let sources = rule.sends.iter().map(|send| send.from).unique();
                let all = Sum::total(sources.map(|source| &frame.locations[source.index()]));
                let limits = high.into_iter().chain([all]);
                required.push(Prop::any(limits.map(|limit| senders.clone().at_least(limit))));
                required.push(senders.at_least(1));
            }
        }
        let mut waiting = frame.locations.clone();
        self.end.locations.fill(Sum::default());
        for (step, count) in rule.moves().zip(&counts) {
            let (from, to) = (step.from.index(), step.to.index());
            waiting[from] = waiting[from].clone() - count;
            self.end.locations[to] = self.end.locations[to].clone() + count;
        }
        Prop::all(required.into_iter().chain(waiting.into_iter().map(|left| left.equals(0))))
    }

    fn at_end(&mut self, condition: &Formula) -> Prop {
        let names =
            |term: &Term, arithmetic: &mut _| self.end.value(term, self.reading, arithmetic);
        self.arithmetic.prop(condition, &names)
    }

    /// Something that implies that `formula` has the value `truth` all along a stretch.
    fn holds(&mut self, formula: &Formula, truth: bool, stretch: usize) -> Prop {
        if self.fuel == 0 {
            return Prop::FALSE;
        }
        self.fuel -= 1;
        match formula {
            Formula::Constant(value) => (*value == truth).into(),
            Formula::Compare(comparison) => self.compare(comparison, truth, stretch),
            Formula::Not(part) => self.holds(part, !truth, stretch),
            Formula::Implies(premise, then) => {
                let parts =
                    [self.holds(premise, !truth, stretch), self.holds(then, truth, stretch)];
                Prop::join(parts, !truth)
            }
            Formula::All(parts) | Formula::Any(parts) => {
                let parts = parts.iter().map(|part| self.holds(part, truth, stretch));
                Prop::join(parts, matches!(formula, Formula::All(_)) == truth)
            }
            Formula::Always(part) | Formula::Eventually(part) => {
                let for_all = matches!(formula, Formula::Always(_)) == truth;
                let alternates = matches!(
                    (formula, &**part),
                    (Formula::Always(_), Formula::Eventually(_))
                        | (Formula::Eventually(_), Formula::Always(_))
                );
                match self.repeats {
                    None if for_all || alternates => Prop::FALSE,
                    // Such as `eventually(always(p))`, which speaks of the loop alone.
                    Some(start) if alternates => self.holds(part, truth, start),
                    _ => {
                        let later =
                            self.repeats.unwrap_or(stretch).min(stretch)..self.stretches.len();
                        Prop::join(later.map(|later| self.holds(part, truth, later)), for_all)
                    }
                }
            }
        }
    }

    fn compare(&mut self, comparison: &Comparison, truth: bool, index: usize) -> Prop {
        let (stretch, reading) = (&self.stretches[index], self.reading);
        let mut gap = |frame: &Frame| {
            let names = |term: &Term, arithmetic: &mut _| frame.value(term, reading, arithmetic);
            let left = self.arithmetic.sum(&comparison.left, &names);
            left - self.arithmetic.sum(&comparison.right, &names)
        };
        let (first, last) = (gap(&stretch.first), gap(&stretch.last));
        let drift = match self.repeats {
            Some(start) if start <= index => gap(&self.end) - gap(&self.stretches[start].first),
            _ => Sum::default(),
        };
        Prop::related(comparison.relation, truth, |sign, least| {
            let at = |gap: &Sum| gap.times(sign).at_least(least);
            let at_last =
                if last == first { Prop::TRUE } else { stretch.is_empty.clone() | at(&last) };
            at(&first) & at_last & drift.times(sign).at_least(0)
        })
    }
}
