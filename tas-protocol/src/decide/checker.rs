//! Decides whether some run of a protocol meets one of several goals.

use std::sync::Arc;

use tas_core::limits::Budget;
use tas_core::verdict::{Detail, Error, Stop, Unknown};

use super::bounded::{Searched, search};
use super::goals::{Formula, RunGoal, goals};
use super::unbounded::{Effort, check_shape, prove};
use crate::induction::Induction;
use crate::language::Definition;
use crate::lower::Graph;
use crate::run::Trace;
use crate::tuning::Tuning;

pub(super) enum Found {
    /// There is no run. If that took an induction, these are the lines of its invariant.
    NoRun(Vec<String>),
    /// There is one, and this is the least if it was asked for.
    Run(Option<Trace>),
}

/// The graphs of a protocol, which all questions about it share.
pub(super) struct Checker<'a> {
    real: Graph<'a>,
    /// If the protocol has rounds, the graph that stands for any number of them.
    any: Option<Graph<'a>>,
    /// The goals that would refute the user's lemmas.
    pub lemmas: Vec<(&'static str, RunGoal)>,
    /// Whether a run is the expected answer even for a claim, as it is for a witness.
    pub expects_run: bool,
}

/// The abstract graph of a protocol if it has rounds, and its real one.
fn graphs<'a>(
    definition: &'a Arc<Definition>,
    remembers: bool,
    budget: &'a Budget,
) -> Result<(Option<Graph<'a>>, Graph<'a>), Stop> {
    let graph = || Graph::new(definition, remembers, budget);
    let mut any = definition.has_rounds.then(graph).transpose()?;
    any.iter_mut().try_for_each(Graph::abstract_rounds)?;
    Ok((any, graph()?))
}

impl<'a> Checker<'a> {
    pub fn new(definition: &'a Arc<Definition>, budget: &'a Budget) -> Result<Self, Stop> {
        let (any, real) = graphs(definition, false, budget)?;
        Ok(Self { real, any, lemmas: Vec::new(), expects_run: false })
    }

    pub fn definition(&self) -> &'a Definition {
        self.real.definition
    }

    /// Says which goals will be looked for, so that the graph need keep nothing else together.
    pub fn observe<'g>(&mut self, goals: impl IntoIterator<Item = &'g RunGoal>) {
        self.real.observed = Some(goals.into_iter().map(|goal| goal.wanted.body.clone()).collect());
    }

    /// The graph of the first `rounds` rounds.
    pub fn unrolled(&mut self, rounds: u64) -> Result<&mut Graph<'a>, Stop> {
        self.real.unroll(rounds).map(|()| &mut self.real)
    }

    /// With a `claim`, a run is the one with the fewest rounds and then the least parameters, and it
    /// is replayed. Without one, a run is expected, and is looked for before any proof.
    pub fn find(&mut self, goals: &[RunGoal], claim: Option<&'static str>) -> Result<Found, Stop> {
        if let Some(found) = self.attempt(goals, claim)? {
            return Ok(found);
        }
        if self.real.remembers {
            let why = "the only counterexample found needs a process to forget messages, so it is none, but no proof was found either";
            return Err(Unknown::Unsupported(why.to_owned()).into());
        }
        (self.any, self.real) = graphs(self.real.definition, true, self.real.budget)?;
        self.find(goals, claim)
    }

    /// Whether some run meets `formula`, as is expected.
    pub fn reaches(&mut self, case: &str, formula: &Formula) -> Result<bool, Stop> {
        let goals = goals(case, formula, true, self.any.is_some(), self.real.budget)?;
        Ok(matches!(self.find(&goals, None)?, Found::Run(_)))
    }

    /// `None` if the automaton has a run that does not replay.
    fn attempt(
        &mut self,
        goals: &[RunGoal],
        claim: Option<&'static str>,
    ) -> Result<Option<Found>, Stop> {
        if let (Some(graph), true) = (&mut self.any, self.expects_run) {
            goals.iter().try_for_each(|goal| check_shape(graph, goal))?;
        }
        let mut open = Open { goals: goals.iter().collect(), invariant: Vec::new(), breach: None };
        let Tuning { most_rounds, rounds_before_inductions, .. } =
            *Tuning::of(self.real.budget.tuning.is_tiny);
        let expects_proof = claim.is_some() && !self.expects_run;
        let first = if expects_proof { 0 } else { rounds_before_inductions };
        let efforts = [(first, Effort::First), (rounds_before_inductions, Effort::Rest)];
        for searched in 0..=most_rounds {
            let mut due = efforts.iter().filter(|(after, _)| *after == searched);
            let step =
                due.try_for_each(|&(_, effort)| self.induct(&mut open, effort)).and_then(|()| {
                    let goals = if searched < most_rounds { open.goals.as_slice() } else { &[] };
                    self.search(goals, searched + 1, claim)
                });
            let stopped = match step {
                Ok(Searched::NoRun) if open.goals.is_empty() || self.any.is_none() => {
                    return Ok(Some(Found::NoRun(open.invariant)));
                }
                Ok(Searched::NoRun) => continue,
                Ok(Searched::Spurious) => return Ok(None),
                Ok(Searched::Run(trace)) => return Ok(Some(Found::Run(trace))),
                Err(why @ Stop::Unknown(_)) if open.breach.is_some() => why,
                Err(why @ Stop::Error(Error::Protocol(_)))
                    if open.breach.is_some() && searched > 0 =>
                {
                    why
                }
                Err(stop) => return Err(stop),
            };
            return Err(open.give_up(searched, Some(stopped.to_string())));
        }
        Err(open.give_up(most_rounds, None))
    }

    /// Takes the goals that an induction rules out off the open ones.
    fn induct(&mut self, open: &mut Open<'_>, effort: Effort) -> Result<(), Stop> {
        let Some(graph) = &mut self.any else { return Ok(()) };
        for goal in std::mem::take(&mut open.goals) {
            match prove(graph, goal, &self.lemmas, effort)? {
                Some(Induction::Proved(lines)) => {
                    // A line that is indented belongs to the one before it.
                    let is_plain = |line: &str| goal.case.is_empty() || line.starts_with(' ');
                    open.invariant.extend(lines.into_iter().map(|line| match is_plain(&line) {
                        true => line,
                        false => format!("for {}, {line}", goal.case),
                    }));
                    continue;
                }
                Some(Induction::Broken(breach)) => open.breach = Some(breach),
                None => {}
            }
            open.goals.push(goal);
        }
        Ok(())
    }

    /// The least run of so many rounds that meets one of `goals`.
    fn search(
        &mut self,
        goals: &[&RunGoal],
        rounds: u64,
        claim: Option<&'static str>,
    ) -> Result<Searched, Stop> {
        let (mut runs, mut none) = (Vec::new(), Searched::NoRun);
        for goal in goals {
            match search(&mut self.real, goal, rounds, claim)? {
                Searched::Run(Some(trace)) => runs.push(trace),
                Searched::NoRun => {}
                Searched::Spurious if self.real.remembers => none = Searched::Spurious,
                final_answer => return Ok(final_answer),
            }
        }
        let least = runs.into_iter().min_by_key(|trace| trace.0.schedule.parameters.clone());
        Ok(least.map_or(none, |trace| Searched::Run(Some(trace))))
    }
}

/// The goals that no induction has ruled out yet.
struct Open<'a> {
    goals: Vec<&'a RunGoal>,
    invariant: Vec<String>,
    breach: Option<String>,
}

impl Open<'_> {
    fn give_up(self, searched: u64, stopped: Option<String>) -> Stop {
        let round = self.breach.unwrap_or_default();
        Unknown::NotInductive(Detail::new(NotInductive { searched, stopped, round })).into()
    }
}

/// Why a claim about any number of rounds is undecided. It is the detail of
/// [`Unknown::NotInductive`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "no invariant was found, and no run of up to {searched} rounds decides it{}. This round breaks \
     the induction, from a state that may be unreachable:\n{round}\n\
     If no run gets to that state, say why in a `lemma`, which is proved too.",
    stopped.as_ref().map(|why| format!(" ({why})")).unwrap_or_default()
)]
#[non_exhaustive]
pub struct NotInductive {
    /// No run with up to so many rounds decides the claim.
    pub searched: u64,
    /// The limit that ended the search for a longer run, if one did.
    pub stopped: Option<String>,
    /// A round that breaks the claim, from a state that no lemma rules out.
    pub round: String,
}
