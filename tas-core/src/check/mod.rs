//! Verdicts on the properties of an automaton: what the engines' answers mean, and when a proof
//! would mean nothing.

mod checker;
mod dead_rules;
mod fairness;
mod occasions;
mod proof;
mod vacuity;

pub use self::checker::Checker;
pub use self::dead_rules::DeadRules;
pub use self::proof::{Proof, Subject};
pub(crate) use self::vacuity::find_witness;
