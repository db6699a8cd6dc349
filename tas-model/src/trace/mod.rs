//! Runs of an automaton: counterexamples and witnesses.
//!
//! A [`Trace`] exists only once the concrete interpreter has replayed it on the user's own model.

mod configuration;
mod display;
mod ending;
mod evaluate;
mod explain;
mod replay;
mod values;

use std::ops::Deref;
use std::sync::Arc;

pub use configuration::Configuration;
pub use explain::{Explanation, Fact};
pub use replay::NoRun;

use derive_where::derive_where;

use crate::{Automaton, Formula, GlobalRuleId, RuleId};

/// A handle to an automaton, such as the wrapper that `tas-core` adds its checks to.
pub trait Model: Deref<Target = Automaton> + Clone + Eq {}

impl<M: Deref<Target = Automaton> + Clone + Eq> Model for M {}

/// What leads from one configuration of a trace to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// A local rule fires one or more times in a row.
    Local {
        /// The rule.
        rule: RuleId,
        /// How often it fires.
        times: u64,
    },
    /// A global rule fires once.
    Global {
        /// The rule.
        rule: GlobalRuleId,
        /// How many processes take each of its [`moves`](crate::GlobalRule::moves).
        counts: Vec<u64>,
    },
}

/// How a run goes on after its last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It does not matter: the steps so far show all there is to show.
    Open,
    /// Nothing more happens, for ever.
    Rests,
    /// The steps from this index on repeat for ever.
    Loops(usize),
}

/// A run that was replayed on its automaton.
///
/// It displays as text that depends on the model alone, so it is fit for a snapshot. The alternate
/// form, `{:#}`, adds the file and line of each rule.
///
/// `A` is the type that `tas!` declared for the automaton, and `M` holds its model.
#[derive_where(Clone, PartialEq, Eq; M)]
pub struct Trace<A, M> {
    automaton: M,
    /// One more than there are steps.
    configurations: Vec<Configuration<A>>,
    steps: Vec<Step>,
    ending: Ending,
    #[derive_where(skip(EqHashOrd))]
    notes: Vec<String>,
    /// What it refutes or shows.
    #[derive_where(skip(EqHashOrd))]
    claim: Option<Arc<Formula>>,
}

impl<A, M: Model> Trace<A, M> {
    /// The automaton that it is a run of.
    pub fn automaton(&self) -> &M {
        &self.automaton
    }

    /// The first configuration, and the one after each step.
    pub fn configurations(&self) -> &[Configuration<A>] {
        &self.configurations
    }

    /// The first configuration.
    pub fn first(&self) -> &Configuration<A> {
        &self.configurations[0]
    }

    /// The configuration after the last step.
    pub fn last(&self) -> &Configuration<A> {
        &self.configurations[self.steps.len()]
    }

    /// The steps.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// How many processes take a local rule in its steps.
    pub fn firings(&self, rule: RuleId<A>) -> u64 {
        self.steps.iter().fold(0, |sum: u64, step| match step {
            Step::Local { rule: taken, times } if *taken == rule.untyped() => {
                sum.saturating_add(*times)
            }
            _ => sum,
        })
    }

    /// How many of its steps take a global rule.
    pub fn global_firings(&self, rule: GlobalRuleId<A>) -> u64 {
        let takes = |step: &&Step| matches!(step, Step::Global { rule: taken, .. } if *taken == rule.untyped());
        self.steps.iter().filter(takes).count() as u64
    }

    /// How the run goes on.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// Remarks for the reader, such as that no fairness was stated.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    #[doc(hidden)]
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// The same run, without the type of its automaton.
    pub fn untyped(&self) -> Trace<(), M> {
        self.cast()
    }

    #[doc(hidden)]
    pub fn cast<B>(&self) -> Trace<B, M> {
        Trace {
            automaton: self.automaton.clone(),
            configurations: self.configurations.iter().map(Configuration::cast).collect(),
            steps: self.steps.clone(),
            ending: self.ending,
            notes: self.notes.clone(),
            claim: self.claim.clone(),
        }
    }
}
