//! What the user's rules and claims are written with, and the protocol that `tas!` hands over.

mod count;
mod definition;
mod formula;
mod role;
mod round;
mod script;
mod session;
mod text;
mod value;
pub mod words;

pub use count::{Count, Factor};
pub use definition::{ClaimDefinition, Definition, RoleDefinition};
pub(crate) use definition::{Field, words_in};
pub(crate) use formula::{Agreement, Measure};
pub use formula::{Atom, Scope, Temporal};
pub use role::Role;
pub(crate) use role::decode;
pub use round::Round;
pub(crate) use script::{Script, refuse};
pub(crate) use session::{DIVIDES_COUNT, Effects, MIXES_ROUNDS, Reading, Set, World, run};
pub(crate) use text::{bound_text, sum_text, text_of};
pub(crate) use value::Value;
