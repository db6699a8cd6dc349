//! From the rules of a protocol to a threshold automaton.
//!
//! 1. [`explorer`] runs each rule on each local state, and the [`oracle`] leaves its counts open.
//! 2. [`explore`] collects the locations and edges of the [`graph`].
//! 3. [`conditions`] replaces what one process has received by what all have sent, which adds the
//!    liars and derives fairness.
//! 4. [`shrink`] merges locations, and [`automaton`] writes the result down.
//!
//! The automaton picks an inbox afresh for each step, so a process can forget a message. That only
//! adds runs, and a run is replayed on real inboxes before anyone sees it.

mod atoms;
mod automaton;
mod conditions;
mod cubes;
mod eliminate;
mod explore;
mod explorer;
mod graph;
mod moves;
mod names;
mod oracle;
mod postpone;
mod quantity;
mod request;
mod senders;
mod sending;
mod setup;
mod shrink;
mod split;
mod stage;
mod strands;
mod terms;
mod view;
mod vocabulary;

pub(crate) use graph::{Edge, Graph};
pub(crate) use names::identifier;
pub(crate) use quantity::{Pattern, Quantity, Senders, SetId};
pub(crate) use request::{Lowered, Request};
pub(crate) use shrink::{Arrow, Shrunk};
pub(crate) use stage::Stage;
pub(crate) use view::{View, Wanted, replacing, variables};
pub(crate) use vocabulary::{Cube, Literal, Test};
