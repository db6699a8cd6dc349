//! Questions that ask for a value, where a check asks for a verdict: which thresholds make all
//! claims hold, and under which condition on the parameters one claim holds.
//!
//! Both learn from counterexamples. `run` turns a run into the constraints that make it a run.
//! With its numbers fixed and the coefficients unknown, they rule out thresholds. With the
//! coefficients fixed and its numbers unknown, they describe parameters that have a violation.

mod arithmetic;
mod candidates;
mod condition;
mod parameters;
mod readable;
mod run;
mod shorten;
mod solutions;
mod solve;
mod violations;

pub use self::condition::{Condition, Sure, when};
pub use self::solutions::{Solution, Solutions};
pub use self::solve::{Judgement, search};
pub use self::violations::Covered;
