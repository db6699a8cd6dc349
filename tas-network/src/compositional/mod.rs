//! The strongest compositional invariant: for each slot, the least set of local states that holds
//! the initial ones and is closed under the process's own steps and under *interference*, which is
//! what the steps of neighbours do to the edges that they share.

mod fixpoint;
mod labels;
mod links;
mod prover;
mod star;
mod worklist;

pub(super) use prover::Compositional;
