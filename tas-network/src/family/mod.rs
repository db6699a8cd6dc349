//! The families of networks. Each checks its wiring, and describes itself to the proofs and the
//! search through [`Family`].

mod balance;
mod graph;
mod interface;
mod uniform;
mod users;

pub(super) use graph::Graph;
pub(super) use interface::{Crowd, Family, Start};
pub(super) use uniform::{Shape, Uniform};
