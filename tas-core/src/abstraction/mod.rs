//! Finding a module's synchronous abstraction, which Eichler and Jacobs write by hand.
//!
//! For each set of exits that the module can end in, we learn the tightest description of the
//! inputs that lead there, in a vocabulary made of the module's own thresholds. Each description
//! becomes a global rule. None of this is trusted: the result goes through the replacement checker.

mod crashes;
mod display;
mod found;
mod names;
mod outcomes;
mod probe;
mod rules;
mod search;
mod shape;
mod vocabulary;

pub use self::found::{Abstraction, Obstacle};
