//! Runs of an automaton. `tas-model` defines and replays them.

pub use tas_model::trace::{Configuration, Ending, Explanation, Fact, Step};

/// A run that was replayed on its automaton.
///
/// It displays as text that depends on the model alone, so it is fit for a snapshot. The alternate
/// form, `{:#}`, adds the file and line of each rule.
pub type Trace<A = ()> = tas_model::trace::Trace<A, crate::model::Automaton>;
