//! Which block each variable belongs to.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::logic::{Prop, Sum, Var};
use crate::tuning::Tuning;

/// The block of each variable, or `None` for those that all blocks share, such as `n`.
#[derive(Debug)]
pub(crate) struct Links {
    pub(super) tuning: &'static Tuning,
    blocks: Vec<Option<usize>>,
    /// The position of each variable among the shared ones, or among those of its block.
    positions: Vec<usize>,
    pub(super) shared: Vec<Var>,
    pub(super) locals: Vec<Vec<Var>>,
    /// Variables that are parts of a whole, such as the locations, and that whole. Lemmas often
    /// need to say that the parts which cross a cut add up to at most the whole, or to all of it.
    pub parts: FxHashSet<Var>,
    pub whole: Sum,
}

impl Links {
    /// `placed` has the blocks of some variables. Each other one goes where it is first used with
    /// one of those, unless it is one of `shareable` and used in many blocks.
    pub fn new(
        constraints: &[Prop],
        mut placed: Vec<Option<usize>>,
        shareable: &[Var],
        tuning: &'static Tuning,
    ) -> Self {
        let mut users = vec![None; placed.len()];
        shareable.iter().for_each(|var| users[var.index()] = Some(Vec::new()));
        let mut open = constraints.iter().flat_map(Prop::conjuncts).collect_vec();
        // The second pass is for the initial conditions, which come before any placed variable.
        for _ in 0..2 {
            open.retain(|constraint| {
                // A flag does not pull others to its block, or a chain of them would end up in one.
                let mut home = None;
                constraint.each_var(&mut |var, is_flag| {
                    home = home.max(placed[var.index()].filter(|_| !is_flag))
                });
                let Some(home) = home else { return true };
                constraint.each_var(&mut |var, _| match &mut users[var.index()] {
                    Some(blocks) if blocks.len() < 3 && !blocks.contains(&home) => {
                        blocks.push(home)
                    }
                    Some(_) => {}
                    None => _ = placed[var.index()].get_or_insert(home),
                });
                false
            });
        }
        let blocks = placed.into_iter().zip(users).map(|(block, users)| match users {
            Some(blocks) => blocks.iter().copied().min().filter(|_| blocks.len() < 3),
            None => block.or(Some(0)),
        });
        let blocks = blocks.collect_vec();
        let mut locals = vec![Vec::new(); blocks.iter().flatten().max().map_or(1, |last| last + 1)];
        let mut shared = Vec::new();
        let positions = blocks.iter().enumerate().map(|(index, block)| {
            let vars = block.map_or(&mut shared, |block| &mut locals[block]);
            vars.push(Var::new(index));
            vars.len() - 1
        });
        let (positions, parts, whole) = (positions.collect(), FxHashSet::default(), Sum::default());
        Self { tuning, blocks, positions, shared, locals, parts, whole }
    }

    pub fn block_of(&self, var: Var) -> Option<usize> {
        self.blocks[var.index()]
    }

    /// The last block that `sum` mentions.
    pub fn home(&self, sum: &Sum) -> usize {
        sum.vars().filter_map(|var| self.block_of(var)).max().unwrap_or(0)
    }

    pub(super) fn first_local(&self) -> usize {
        self.shared.len() + self.tuning.carried_values
    }

    /// A variable as its own block numbers it.
    pub(super) fn rename(&self, var: Var) -> Var {
        let offset = self.block_of(var).map_or(0, |_| self.first_local());
        Var::new(offset + self.positions[var.index()])
    }
}
