//! Safety of automata in which a guard or a global rule can come back: those with resets, decrements
//! or guards such as `zeros > ones`, and those that are not layered.
//!
//! This is undecidable. A search for an inductive invariant races a search for a run, and neither
//! is trusted: the invariant is checked with plain queries, and the run is replayed.

mod atoms;
mod bugs;
mod decide;
mod flow;
mod lemmas;
mod monitor;
mod samples;

pub(super) use self::decide::decide;
