//! Protocols that are written as their pseudocode: roles, typed state and messages.
//!
//! The manual's `protocols.md` describes the language. This module has the types that its claims
//! and their results use.

mod claims;
mod decide;
mod error;
mod induction;
pub(crate) mod language;
mod lower;
pub(crate) mod run;
mod tuning;

pub use claims::{EveryRuleCanFire, Property, Protocol, Witness};
pub use decide::{DeadRules, NotInductive};
pub use error::{ProtocolError, Unsortable};
pub use language::{Count, Factor, Role, Round};
#[cfg(feature = "pictures")]
pub(crate) use run::display::names;
pub use run::{Change, Delivery, Process, Reading, Step, Trace};

/// What the expansion of a `protocol` names.
pub(crate) mod generated {
    pub use super::claims::{HasSolution, automaton};
    pub use super::language::words::*;
    pub use super::language::{Atom, ClaimDefinition, Definition, RoleDefinition, Scope, Temporal};
}
