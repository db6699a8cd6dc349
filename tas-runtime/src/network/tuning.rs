//! The numbers with which the proofs about networks share out their effort.
//!
//! None of them can make a verdict wrong. Each says when to turn from one method to the next, so
//! the comparisons with brute force also run with [`Tuning::TINY`], which reaches every fallback.

pub struct Tuning {
    /// Instances with more nodes are searched only if they are the smallest of their family.
    pub searched_nodes: usize,
    /// How many units of work an attempt at a proof gets in its first turn. Each turn doubles them.
    pub first_work: u64,
    /// Before each turn the search gets one step for so many units, so that a long proof cannot
    /// hide a short counterexample, and a proof is slowed down by little.
    pub work_per_turn_step: u64,
    /// How many units of work an attempt that may be given up gets for each step that the search
    /// may try. By default that is well within the time limit, even in a debug build.
    pub optional_work_per_step: u64,
    /// The invariant of a star is exponential in the values of a spoke. Past this many units of
    /// work, views are tried before it is finished.
    pub star_work: u64,
    /// How many tuples of local states a claim about several nodes is tried on before views take over.
    pub tuples: u64,
    /// A set of states turns from a hash table into one bit per state when it holds one in this many.
    pub dense_from: u64,
    /// So many runs of the user's code are checked for side effects even if they call no closure.
    pub audited_runs: u64,
    /// Closures are audited in every run until they were called this often, and then in one run of 16.
    pub audited_calls: u64,
    /// Rules run on the values of a spoke that were met so far. They run on all values of its type
    /// only once at least `few_values` were met, and at least one in `sparse` of all.
    pub few_values: usize,
    pub sparse: u64,
    /// A search keeps about this many values of spokes for each state of a controller.
    pub search_values: usize,
}

impl Tuning {
    pub const USUAL: Self = Self {
        searched_nodes: 64,
        first_work: 1 << 16,
        work_per_turn_step: 32,
        optional_work_per_step: 4,
        star_work: 1 << 17,
        tuples: 1 << 22,
        dense_from: 256,
        audited_runs: 256,
        audited_calls: 1 << 18,
        few_values: 64,
        sparse: 32,
        search_values: 24,
    };

    pub const TINY: Self = Self {
        first_work: 16,
        optional_work_per_step: 1,
        star_work: 8,
        tuples: 2,
        dense_from: 2,
        audited_runs: 2,
        audited_calls: 4,
        few_values: 1,
        search_values: 1,
        ..Self::USUAL
    };
}
