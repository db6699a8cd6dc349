//! Pictures of automata, and reports in which a reader steps through a counterexample.

pub use tas_core::picture::{MAX_EDGES, MAX_NODES, TooLarge, dot, svg};
pub use tas_core::report::Report;
