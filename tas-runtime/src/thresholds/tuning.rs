//! The numbers with which the searches for thresholds and conditions share out their effort.
//!
//! None of them can make an answer wrong. Past each, less is learnt, or a formula stays longer.

/// The most comparisons that are translated for one run. Nested temporal operators multiply them.
pub(super) const FUEL: usize = 200_000;
/// With rounds, each further run may cover only a few more points, and the search never ends.
pub(super) const MOST_RUNS: usize = 40;
/// The most regions that one run is projected to. Later runs cover what it leaves.
pub(super) const MOST_REGIONS_OF_A_RUN: usize = 50;
/// The most examples that one shape is fitted to. One that needs more is unlikely to fit at all.
pub(super) const MOST_EXAMPLES: usize = 64;
/// A fitted coefficient may be this large, or as large as one in the regions. Larger ones read badly.
pub(super) const COEFFICIENT: i64 = 8;
