//! The concrete interpreter: the semantics of an automaton, on the model as the user wrote it.
//!
//! It shares no code with the encodings, so a mistake in them cannot become a false violation.

use std::cmp::Ordering;

use itertools::Itertools;

use super::{Configuration, Ending, Model, Step, Trace};
use crate::{Comparison, Formula, GlobalKind, GlobalRule, Rule, Update};

/// The largest value of a parameter, a location or a variable.
const LARGEST: u64 = i64::MAX as u64;

/// Why some steps are no run of an automaton.
#[derive(Clone, Debug, thiserror::Error)]
#[doc(hidden)]
pub enum NoRun {
    #[error("the run does not start with `{0}`")]
    Condition(String),
    #[error("a process starts in a location that is not initial")]
    NotInitial,
    #[error("step {0} is not enabled")]
    Disabled(usize),
}

impl<M: Model> Trace<(), M> {
    /// Takes `steps` from `start`, or says why that is no run.
    #[doc(hidden)]
    pub fn replay(
        automaton: &M,
        start: Configuration,
        steps: Vec<Step>,
        ending: Ending,
    ) -> Result<Self, NoRun> {
        let mut conditions = automaton.assumptions().iter().chain(automaton.init());
        if let Some(broken) = conditions.find(|condition| !start.satisfies(condition)) {
            return Err(NoRun::Condition(automaton.show(broken)));
        }
        let mut occupied = automaton.locations().filter(|&location| start.count(location) > 0);
        if occupied.any(|location| !automaton.is_initial(location)) {
            return Err(NoRun::NotInitial);
        }
        let mut configurations = vec![start];
        for (index, step) in steps.iter().enumerate() {
            let before = &configurations[index];
            let after = match step {
                Step::Local { rule, times } => {
                    let rule = automaton.rule(*rule);
                    let possible = *times > 0 && before.stamina(rule, *times) == *times;
                    before.after(rule, *times).filter(|_| possible)
                }
                Step::Global { rule, counts } => {
                    before.after_global(automaton.global_rule(*rule), counts)
                }
            };
            configurations.push(after.ok_or(NoRun::Disabled(index + 1))?);
        }
        let (automaton, notes, claim) = (automaton.clone(), Vec::new(), None);
        Ok(Self { automaton, configurations, steps, ending, notes, claim })
    }
}

impl Configuration {
    /// Whether a process can take `rule` here.
    #[doc(hidden)]
    pub fn enables(&self, rule: &Rule) -> bool {
        self.stamina(rule, 1) == 1
    }

    /// Whether a global rule can fire here.
    #[doc(hidden)]
    pub fn enables_global(&self, rule: &GlobalRule) -> bool {
        let moved =
            rule.moves().map(|step| step.from).unique().map(|from| i128::from(self.count(from)));
        self.satisfies(&rule.has_senders()) && moved.sum::<i128>() == self.locations.total()
    }

    /// How often in a row `rule` can fire from here, up to `most`.
    #[doc(hidden)]
    pub fn stamina(&self, rule: &Rule, mut most: u64) -> u64 {
        if rule.from != rule.to || self.count(rule.from) == 0 {
            most = most.min(self.count(rule.from));
        }
        for (variable, update) in &rule.updates {
            if let Update::Add(by @ ..0) = update {
                most = most.min(self.value(*variable) / by.unsigned_abs());
            }
        }
        if most == 0 {
            return 0;
        }
        let fails =
            |&done: &u64| !self.after(rule, done).is_some_and(|later| later.satisfies(&rule.guard));
        let turns = self.turning_points(rule, most.saturating_sub(1), &rule.guard);
        turns.into_iter().find(fails).unwrap_or(most)
    }

    /// The configuration after `rule` has fired `times` times, whatever its guard says.
    #[doc(hidden)]
    pub fn after(&self, rule: &Rule, times: u64) -> Option<Self> {
        let mut next = self.clone();
        let add = |value: &mut u64, by: i64| {
            let sum = i128::from(*value) + i128::from(by) * i128::from(times);
            u64::try_from(sum).ok().filter(|&sum| sum <= LARGEST).map(|sum| *value = sum)
        };
        if rule.from != rule.to {
            add(&mut next.locations[rule.from.index()], -1)?;
            add(&mut next.locations[rule.to.index()], 1)?;
        }
        for (variable, update) in &rule.updates {
            match *update {
                Update::Add(by) => add(&mut next.shared[variable.index()], by)?,
                Update::Set(value) if times > 0 => {
                    next.shared[variable.index()] = value.unsigned_abs();
                }
                Update::Set(_) => {}
            }
        }
        Some(next)
    }

    /// The numbers of firings, up to `times`, at which some comparison in `formula` may take a new
    /// value, in order. The list starts with 0 and ends with `times`.
    #[doc(hidden)]
    pub fn turning_points(&self, rule: &Rule, times: u64, formula: &Formula) -> Vec<u64> {
        let mut points = vec![0, times.min(1), times];
        // From the first firing on, which does the assignments, every side is linear in the count.
        let first = self.after(rule, 1).filter(|_| times > 1);
        if let Some((first, second)) = first.zip(self.after(rule, 2)) {
            formula.each_comparison(&mut |comparison| {
                let gap = first.gap(comparison);
                let slope = second.gap(comparison) - gap;
                if slope != 0 && gap.signum() != slope.signum() {
                    let level = u64::try_from(gap.abs() / slope.abs()).unwrap_or(u64::MAX);
                    points.extend([1, 2].map(|offset| level.saturating_add(offset).min(times)));
                }
            });
        }
        points.into_iter().sorted().dedup().collect()
    }

    /// The first number of firings, up to `times`, that changes some comparison in `formula`.
    #[doc(hidden)]
    pub fn first_change(&self, rule: &Rule, times: u64, formula: &Formula) -> u64 {
        let changes = |&done: &u64| {
            let (later, mut changed) = (self.after(rule, done), false);
            formula.each_comparison(&mut |comparison| {
                let holds = |at: &Self| comparison.relation.holds(at.gap(comparison), 0);
                changed |= later.as_ref().is_some_and(|later| holds(later) != holds(self));
            });
            changed
        };
        self.turning_points(rule, times, formula).into_iter().find(changes).unwrap_or(times)
    }

    /// By how much the left side exceeds the right.
    pub(super) fn gap(&self, comparison: &Comparison) -> i128 {
        self.evaluate(&comparison.left) - self.evaluate(&comparison.right)
    }

    /// The configuration after so many processes take each move of `rule`, if that is allowed.
    #[doc(hidden)]
    pub fn after_global(&self, rule: &GlobalRule, counts: &[u64]) -> Option<Self> {
        let (mut waiting, mut next) = (self.locations.clone(), self.clone());
        rule.moves().for_each(|step| next.locations[step.from.index()] = 0);
        for (step, &count) in rule.moves().zip(counts) {
            waiting[step.from.index()] = waiting[step.from.index()].checked_sub(count)?;
            let arrived = &mut next.locations[step.to.index()];
            *arrived = arrived.checked_add(count).filter(|&sum| sum <= LARGEST)?;
        }
        let sends = counts.get(..rule.sends.len())?;
        let senders: i128 = sends.iter().copied().map(i128::from).sum();
        let high = rule.high.as_ref().map_or(i128::MAX, |high| self.evaluate(high));
        let right_kind = match (rule.kind, senders.cmp(&high)) {
            (_, Ordering::Greater) => false,
            (GlobalKind::Each, _) => !sends.contains(&0),
            (GlobalKind::Max, Ordering::Equal) => senders > 0,
            (GlobalKind::Max, Ordering::Less) => {
                let sources = rule.sends.iter().map(|send| send.from).unique();
                senders > 0 && senders == sources.map(|source| i128::from(self.count(source))).sum()
            }
        };
        let everyone_moved = counts.len() == rule.moves().count() && waiting.total() == 0;
        let enough = senders >= self.evaluate(&rule.low) && self.satisfies(&rule.guard);
        (right_kind && everyone_moved && enough).then_some(next)
    }
}
