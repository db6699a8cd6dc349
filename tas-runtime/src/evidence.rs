//! What backs a verdict, in the one form that test failures, the command and reports all read.

use std::fmt::Display;

use itertools::{Either, Itertools};
pub(crate) use tas_model::trace::{Explanation, Reason};

use crate::{
    Abstraction, DeadRules, Difference, Obstacle, Proof, Trace, Verdict, network, protocol,
};

/// A proof or a counterexample.
pub trait Evidence: Display {
    /// The run that it consists of, if it is one.
    fn run(&self) -> Option<Run<'_>> {
        None
    }
}

/// A run of any kind of model.
pub enum Run<'a> {
    /// A run of an automaton that refutes a property or shows a witness.
    Automaton(Trace),
    /// A run of one side of a replacement, to a configuration that the other does not reach.
    Difference(&'a Difference),
    /// A run of a network.
    Network(&'a network::Trace),
    /// A run of a protocol.
    Protocol(protocol::Trace),
}

impl Run<'_> {
    /// Why the run decides its claim.
    pub fn explanation(&self) -> Option<Explanation> {
        match self {
            Self::Automaton(trace) => trace.explanation(),
            // Its own text says why.
            Self::Difference(_) => None,
            Self::Network(trace) => Some(explain_network(trace)),
            Self::Protocol(trace) => Some(trace.explanation().clone()),
        }
    }
}

/// A claim about a network speaks of one state, which is the last.
fn explain_network(trace: &network::Trace) -> Explanation {
    let state = |&node: &usize| {
        format!("{} {}", trace.instance().nodes()[node].name, trace.last().nodes[node])
    };
    let text = match trace.is_deadlock() {
        true => "At the end, no step is enabled.".to_owned(),
        false => format!("The run ends with {}.", trace.culprits().iter().map(state).join(" and ")),
    };
    let claim = trace.claim().unwrap_or_default().to_owned();
    Explanation { claim, reasons: vec![Reason { step: trace.steps().len(), text }] }
}

/// The run that backs a verdict, if a run does.
pub(crate) fn run_of<P: Evidence, C: Evidence>(verdict: &Verdict<P, C>) -> Option<Run<'_>> {
    match verdict {
        Verdict::Holds(proof) => proof.run(),
        Verdict::Violated(counterexample) => counterexample.run(),
        _ => None,
    }
}

/// A verdict in full, from its first word on. A run is followed by its explanation.
pub fn describe<P: Evidence, C: Evidence>(verdict: &Verdict<P, C>) -> String {
    let run = run_of(verdict);
    let text = match (verdict, &run) {
        // The run starts on a line of its own, so that its columns line up.
        (Verdict::Holds(witness), Some(_)) => format!("holds: this run shows it\n{witness:#}"),
        _ => format!("{verdict:#}"),
    };
    match run.and_then(|run| run.explanation()) {
        Some(explanation) => format!("{text}\n{explanation}"),
        None => text,
    }
}

impl Evidence for Proof {}

impl Evidence for Abstraction {}

impl Evidence for Obstacle {}

impl Evidence for DeadRules {}

impl Evidence for crate::Solutions {}

impl Evidence for network::Proof {}

impl Evidence for network::Explored {}

impl<A> Evidence for Trace<A> {
    fn run(&self) -> Option<Run<'_>> {
        Some(Run::Automaton(self.untyped()))
    }
}

impl Evidence for Difference {
    fn run(&self) -> Option<Run<'_>> {
        Some(Run::Difference(self))
    }
}

impl Evidence for network::Trace {
    fn run(&self) -> Option<Run<'_>> {
        Some(Run::Network(self))
    }
}

impl<L: Evidence, R: Evidence> Evidence for Either<L, R> {
    fn run(&self) -> Option<Run<'_>> {
        self.as_ref().either(L::run, R::run)
    }
}

impl Evidence for protocol::DeadRules {}

impl<P> Evidence for protocol::Trace<P> {
    fn run(&self) -> Option<Run<'_>> {
        Some(Run::Protocol(self.untyped()))
    }
}
