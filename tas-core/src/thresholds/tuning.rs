//! The numbers with which the searches for thresholds and conditions share out their effort.
//!
//! None of them can make an answer wrong. Past each, less is learnt, or a formula stays longer. The
//! comparisons with brute force also run with [`Tuning::TINY`], which reaches those fallbacks.

/// A fitted coefficient may be this large, or as large as one in the regions. Larger ones read badly.
pub(super) const COEFFICIENT: i64 = 8;

crate::tuning! {
    /// The most comparisons that are translated for one run. Nested temporal operators multiply them.
    fuel: usize = 200_000, 24;
    /// With rounds, each further run may cover only a few more points, and the search never ends.
    most_runs: usize = 40, 4;
    /// The most regions that one run is projected to. Later runs cover what it leaves.
    most_regions_of_a_run: usize = 50, 1;
    /// The most examples that one shape is fitted to. One that needs more is unlikely to fit at all.
    most_examples: usize = 64, 2;
}
