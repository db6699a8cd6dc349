//! The numbers with which the checker of protocols shares out its effort.
//!
//! None of them can make a verdict wrong. Past each, an automaton has more runs than it needs to, a
//! search ends undecided, or a result is harder to read.

/// Code that calls a closure is audited for side effects. A thorough audit costs thousands of calls,
/// so it is made for the first few such explorations, and then once in so many.
pub(super) const FIRST_AUDITS: usize = 4;
pub(super) const AUDIT_INTERVAL: usize = 64;
/// With up to so many related patterns, every subset of them gives a bound. The subsets are
/// exponentially many, so past that only each pattern alone and all together do.
pub(super) const MOST_RELATED: usize = 8;
/// Eliminating a count can square the number of constraints, so past this the rest are dropped.
pub(super) const MOST_CONSTRAINTS: usize = 4096;
/// The condition for resting has exponentially many cases. Past so many, a process may rest.
pub(super) const MOST_CASES: usize = 1 << 12;
/// A claim is split into at most so many goals, since each costs a search of its own.
pub(super) const MOST_GOALS: usize = 64;
/// The most rounds that are unrolled in the search for a run. Known bugs need only a few.
pub(super) const MOST_ROUNDS: u64 = 24;
/// So many rounds are searched before the less likely inductions, as that is cheaper than they are.
pub(super) const ROUNDS_BEFORE_INDUCTIONS: u64 = 2;
/// An automaton is easier to read with its roles whole, up to about so many locations.
pub(super) const MOST_UNSPLIT: usize = 500;
/// With up to so many processes, each has its own inbox in a run. Each inbox costs a query, so past
/// that those that act alike share one. Changing this changes users' snapshots.
pub(super) const MOST_SINGLE: u64 = 48;
/// How often a loop is repeated, at most, for each process to be back in its own place.
pub(super) const MOST_REPEATS: usize = 256;
