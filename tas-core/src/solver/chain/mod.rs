//! Constraints that form a long chain, solved one block at a time.
//!
//! The encoding of an unrolled protocol is long but narrow: its variables fall into *blocks*, and
//! only a few values have to be carried over the *cut* between one block and the next. Z3 takes
//! quadratic or exponential time on such constraints. Here each query is about one block.
//!
//! The search solves the blocks from the first to the last, each with the values that the one
//! before hands it. If a block has no solution for those values, the reason becomes a *lemma* about
//! that cut, such as "if all processes enter this round with 0, there is no violation", and the
//! block before must find a solution that respects it. If the first block has none, there is none.
//!
//! Blocks number their variables by position, so the rounds of a protocol give equal blocks, and
//! what is found out about one of them holds for all.

mod cut;
mod lemma;
mod links;
mod search;

pub(crate) use self::links::Links;
pub(crate) use self::search::{Chain, Solved};

#[cfg(test)]
mod tests;
