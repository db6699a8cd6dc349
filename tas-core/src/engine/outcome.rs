//! What an engine is asked for, and what it answers.

use crate::system::Run;
use crate::trace::Trace;

/// Which run is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Want {
    /// The one from the smallest start, which depends on the model alone.
    Least,
    /// Whichever turns up first.
    Any,
}

/// Whether some run meets a formula.
#[derive(Debug)]
pub enum Outcome<R = Trace> {
    /// A run meets the formula.
    Run(R),
    /// There is none. If an inductive invariant shows that, these are its conjuncts.
    NoRun {
        /// The conjuncts of the inductive invariant that proves it, if it took one.
        invariant: Vec<String>,
    },
    /// There is none with at most this many global steps.
    NoRunWithin(u32),
}

impl<R> Outcome<R> {
    /// No run, by a proof that needs no invariant.
    pub const NO_RUN: Self = Self::NoRun { invariant: Vec::new() };

    /// Whether it is proved that there is no run at all.
    pub fn is_no_run(&self) -> bool {
        matches!(self, Self::NoRun { .. })
    }
}

/// A run that has yet to be replayed.
pub(super) struct Found {
    pub run: Run,
    /// Whether the least run was wanted, and a limit ended the search for it.
    pub cut_short: bool,
}

impl From<Run> for Found {
    fn from(run: Run) -> Self {
        Self { run, cut_short: false }
    }
}
