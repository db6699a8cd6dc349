//! Threshold automata with synchronous steps: the one validated model that every checker reads.
//!
//! The model lives in the crate `tas-model`, which has no solver, so that `tas!` can build it too.

mod layers;
mod replacement_builder;
mod template;
mod wrappers;

pub use layers::{Layers, NotLayered};
pub use replacement_builder::ReplacementBuilder;
pub use tas_model::*;
pub(crate) use template::simplified;
pub use template::{Hole, Template};
pub use wrappers::{Automaton, Builder, Replacement};
