//! Prove fault-tolerant distributed protocols correct for every number of processes.

// Lets the expansion of `tas!` name this crate from within it.
extern crate self as tas_runtime;

#[doc(hidden)]
pub mod __private;
mod abstraction;
mod check;
mod claims;
pub mod conform;
mod engine;
mod evidence;
pub mod format;
mod limits;
mod local;
mod logic;
pub mod model;
pub mod network;
#[cfg(feature = "pictures")]
pub mod picture;
pub mod protocol;
mod replacement;
mod solver;
mod system;
mod testing;
mod thresholds;
mod trace;
mod tuning;
mod verdict;

pub use abstraction::{Abstraction, Obstacle};
pub use check::{Checker, DeadRules, Proof};
pub use claims::{Abstracts, Property, ReplacementClaim, Witness};
pub use limits::{Limits, Options};
pub use local::Finite;
pub use model::{Automaton, Builder, Replacement, Template};
pub use protocol::{Count, Round};
pub use replacement::{Difference, Goal};
#[doc(hidden)]
pub use solver::warm_up;
pub use tas_macros::Finite;
/// ```
/// use tas_runtime::tas;
///
/// tas! {
///     environment Majority(n, t) {
///         assume n > 2 * t;
///         processes n;
///     }
///
///     automaton Vote in Majority {
///         initial For, Against;
///         locations Voted, Passed, Failed;
///         shared ayes, noes;
///
///         rule For => Voted { ayes += 1; }
///         rule Against => Voted { noes += 1; }
///         rule Voted => Passed if ayes >= n - t;
///         rule Voted => Failed if noes >= n - t;
///
///         // This is the test `vote::agreement`.
///         property agreement: always(Passed == 0 || Failed == 0);
///     }
/// }
///
/// Vote::agreement().check()?.expect_holds();
/// # Ok::<(), tas_runtime::Error>(())
/// ```
///
/// The manual's `language.md`, `modules.md` and `networks.md` are the reference.
pub use tas_macros::tas;
pub use tas_model::trace::Explanation;
pub use thresholds::{Condition, Solution, Solutions};
pub use trace::{Configuration, Ending, Step, Trace};
pub use verdict::{Detail, Error, Reason, Unknown, Verdict};
