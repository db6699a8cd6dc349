//! Linear arithmetic over natural numbers, in the normal form that the checkers work with.
//!
//! The same types describe a simplified automaton and the constraints handed to the solver.

mod constraints;
mod prop;
mod region;
mod sum;
mod text;

pub use constraints::Constraints;
pub use prop::Prop;
pub(crate) use region::Region;
pub use sum::{Sum, Var};
