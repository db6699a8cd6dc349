//! The engines, which answer one question: is there a run of an automaton that meets a formula?
//!
//! `lazy` decides it for layered automata whose variables only grow, and `nonmonotone` tries for
//! the others. Both use `search` on single instances. [`Prepared::find`] picks the engine.

mod endpoints;
mod enumeration;
mod lazy;
mod nonmonotone;
mod outcome;
mod prepared;
mod replay;
mod search;

pub(crate) use self::endpoints::{Endpoints, Realised, Rules};
pub(crate) use self::enumeration::{Enumerated, Enumeration};
pub use self::outcome::{Outcome, Want};
pub use self::prepared::Prepared;
