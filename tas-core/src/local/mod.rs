//! One finite process whose rules are Rust. Networks and protocols are both made of these.
//!
//! A *local state* is a value for each variable of a process. The user's code sees it as a struct.
//! The checkers see it as *digits*, the number of each variable's value, or as a *code*, the one
//! integer that has those digits. So the checkers are compiled once, whatever the user's types.
//!
//! The code that `tas!` generates calls what is public here. It is not a public interface.

mod finite;
mod mistake;
pub mod overflow;
mod program;
pub mod purity;
mod round;
mod state;
mod steps;
mod variable;

pub use finite::{Bounds, Finite, append, split_off};
pub use mistake::guarded;
pub use mistake::{Fault, Mistake};
pub use program::MAX_SPACE_BITS;
pub use program::Program;
pub use round::filling;
pub use round::{Class, RoundId};
pub use state::{Local, Reader, Stored, Writer};
pub use state::{read, read_with_rounds};
pub use steps::Move;
pub use steps::Steps;
pub use variable::Domain;
pub use variable::Variable;
