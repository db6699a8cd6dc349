//! The claims of a protocol, as values that can be checked.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use tas_core::check::Proof;
use tas_core::limits::{Budget, Options};
use tas_core::local::Finite;
use tas_core::model::Automaton;
use tas_core::solver::supervise;
use tas_core::thresholds::{Condition, Solutions, Sure};
use tas_core::verdict::{Detail, Error, Stop, Verdict};

use super::decide::{self, DeadRules, Define};
use super::language::Definition;
use super::run::Trace;

/// A protocol that `tas!` declared.
pub trait Protocol: Sized {
    /// The type of its messages.
    type Message: Finite;

    /// Its roles and claims.
    #[doc(hidden)]
    fn definition() -> Result<Definition, Error>;
}

/// A formula that every run of the protocol `P` should satisfy.
#[must_use = "nothing is checked until you call `check`"]
pub struct Property<P>(usize, Options, PhantomData<fn() -> P>);

/// A formula that some run of the protocol `P` should satisfy.
#[must_use = "nothing is checked until you call `check`"]
pub struct Witness<P>(usize, Options, PhantomData<fn() -> P>);

/// The claim that each rule of the protocol `P` is taken in some run.
#[must_use = "nothing is checked until you call `check`"]
pub struct EveryRuleCanFire<P>(usize, Options, PhantomData<fn() -> P>);

/// The claim that the thresholds of the protocol `P` have a solution.
#[doc(hidden)]
pub struct HasSolution<P>(usize, Options, PhantomData<fn() -> P>);

macro_rules! claim {
    ($($type:ident),*) => {$(
        impl<P> $type<P> {
            /// The claim at this position in its protocol.
            #[doc(hidden)]
            pub fn new(index: usize) -> Self {
                Self(index, Options::default(), PhantomData)
            }

            /// Changes the time limit.
            pub fn timeout(mut self, time: Duration) -> Self {
                self.1.limits.time = Some(time);
                self
            }

            /// Replaces all options.
            pub fn options(self, options: Options) -> Self {
                Self(self.0, options, PhantomData)
            }
        }
    )*};
}

claim!(Property, Witness, EveryRuleCanFire, HasSolution);

/// Does some work on a protocol, within the limits of `options`.
fn within<T: Send + 'static>(
    define: Define,
    options: &Options,
    work: impl Fn(&Arc<Definition>, &Budget) -> Result<T, Stop> + Send + Sync + 'static,
) -> Result<T, Stop> {
    let definition = Arc::new(define()?);
    supervise(options, move |budget| work(&definition, budget))
}

fn prove(define: Define, claim: usize, options: &Options) -> Result<Verdict<Proof, Trace>, Error> {
    within(define, options, move |definition, budget| decide::property(definition, claim, budget))
        .or_else(Stop::into_verdict)
}

fn find(define: Define, claim: usize, options: &Options) -> Result<Verdict<Trace, Proof>, Error> {
    within(define, options, move |definition, budget| decide::witness(definition, claim, budget))
        .or_else(Stop::into_verdict)
}

fn dead_rules(define: Define, options: &Options) -> Result<Verdict<Proof, DeadRules>, Error> {
    within(define, options, decide::dead_rules).or_else(Stop::into_verdict)
}

fn solve(define: Define, options: &Options) -> Result<Solutions, Error> {
    Solutions::of(supervise(options, move |budget| decide::solve(define, budget)))
}

/// If a limit ends the work, the condition is `true`, which is necessary for any claim.
fn when(define: Define, claim: usize, options: &Options) -> Result<Condition, Error> {
    supervise(options, move |budget| decide::when(define, claim, budget)).or_else(|stop| match stop
    {
        Stop::Error(error) => Err(error),
        Stop::Unknown(why) => {
            let environment = decide::environment(&define()?)?;
            Ok(Condition::new(&environment, true.into(), Some((Sure::Necessary, why))))
        }
    })
}

impl<P: Protocol> Property<P> {
    /// Proves the property for all parameters and any number of rounds, or finds the counterexample
    /// with the fewest rounds and then the least parameters.
    ///
    /// # Errors
    ///
    /// If the protocol has a mistake, or if no run meets a premise of the property.
    pub fn check(&self) -> Result<Verdict<Proof, Trace<P>>, Error> {
        Ok(prove(P::definition, self.0, &self.1)?.map(|proof| proof, |trace| trace.cast()))
    }

    /// The condition on the parameters, within the assumptions, under which the property holds.
    ///
    /// # Errors
    ///
    /// If the protocol has a mistake, or if the property holds everywhere, but vacuously.
    pub fn when(&self) -> Result<Condition, Error> {
        when(P::definition, self.0, &self.1)
    }
}

impl<P: Protocol> Witness<P> {
    /// The condition on the parameters, within the assumptions, under which a run shows it.
    ///
    /// # Errors
    ///
    /// If the protocol has a mistake.
    pub fn when(&self) -> Result<Condition, Error> {
        when(P::definition, self.0, &self.1)
    }

    /// Finds the smallest run that shows the witness. It is violated if no run does.
    ///
    /// # Errors
    ///
    /// If the protocol has a mistake, or if the witness holds only for lack of correct processes.
    pub fn check(&self) -> Result<Verdict<Trace<P>, Proof>, Error> {
        Ok(find(P::definition, self.0, &self.1)?.map(|trace| trace.cast(), |proof| proof))
    }
}

impl<P: Protocol> EveryRuleCanFire<P> {
    /// Finds the rules that no run takes, other than those with `#[allow(dead_code)]`. The verdict
    /// is unknown if none was proved dead, but some were not seen to fire.
    ///
    /// # Errors
    ///
    /// If the protocol has a mistake.
    pub fn check(&self) -> Result<Verdict<Proof, DeadRules>, Error> {
        dead_rules(P::definition, &self.1)
    }
}

impl<P: Protocol> HasSolution<P> {
    /// All terms for the thresholds with which every claim holds.
    pub fn solve(&self) -> Result<Solutions, Error> {
        solve(P::definition, &self.1)
    }

    /// Whether there are any.
    pub fn check(&self) -> Result<Verdict<Solutions, Solutions>, Error> {
        self.solve().map(Solutions::into_verdict)
    }
}

/// The threshold automaton of the first `rounds` rounds of `P`.
#[doc(hidden)]
pub fn automaton<P: Protocol>(rounds: u64) -> Result<Automaton, Error> {
    lower(P::definition, rounds)
}

fn lower(define: Define, rounds: u64) -> Result<Automaton, Error> {
    let lowered = within(define, &Options::default(), move |definition, budget| {
        decide::automaton(definition, rounds.max(1), budget)
    });
    lowered.map_err(|stop| match stop {
        Stop::Error(error) => error,
        Stop::Unknown(why) => Error::Protocol(Detail::new(why)),
    })
}
