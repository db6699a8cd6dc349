//! From the paths through a rule to short conditions for its outcomes.
//!
//! The guard `a || b` has the paths `a` and `!a && b`. The answer `!a` is an accident of the order
//! of evaluation, and would make a guard that only opens look like one that also closes.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::vocabulary::{Cube, Literal, Table, Vocabulary};

/// Paths that made the same choices. Every inbox that leads to those choices satisfies one of them.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Tree {
    pub paths: Vec<Vec<Literal>>,
    /// How many answers at the start of each path led to the choices.
    pub shared: usize,
}

/// Most local states share their trees, so each is worked out once.
#[derive(Default)]
pub(super) struct Covers {
    trees: Table<Tree>,
    known: FxHashMap<(usize, Vec<bool>), Rc<[Cube]>>,
}

impl Covers {
    pub fn add(&mut self, tree: Tree) -> usize {
        self.trees.insert_full(tree).0
    }

    /// Cubes whose disjunction holds on exactly the `wanted` paths of a tree.
    pub fn of(&mut self, tree: usize, wanted: Vec<bool>, vocabulary: &Vocabulary) -> Rc<[Cube]> {
        let work_out = |key: &(_, Vec<_>)| cover(&self.trees[tree], &key.1, vocabulary).into();
        Rc::clone(self.known.entry((tree, wanted)).or_insert_with_key(work_out))
    }
}

/// Drops each literal of a wanted path without which it still contradicts all other paths.
pub(super) fn cover(tree: &Tree, wanted: &[bool], vocabulary: &Vocabulary) -> Vec<Cube> {
    let paths = |truth| tree.paths.iter().zip(wanted).filter(move |path| *path.1 == truth);
    let others =
        paths(false).map(|path| path.0.iter().copied().sorted().collect_vec()).collect_vec();
    let mut cubes: Vec<Cube> = Vec::new();
    for (path, _) in paths(true) {
        let mut cube = path.iter().copied().sorted().collect_vec();
        if cubes.iter().any(|known| is_within(known, &cube)) {
            continue;
        }
        let lasts = |literal: &&Literal| !is_upper_bound(**literal, vocabulary);
        for &literal in path[tree.shared..].iter().sorted_by_key(lasts) {
            let contradicts = |other: &Cube| {
                cube.iter().any(|&kept| kept != literal && other.binary_search(&!kept).is_ok())
            };
            if others.iter().all(contradicts) {
                cube.retain(|&kept| kept != literal);
            }
        }
        cubes.retain(|known| !is_within(&cube, known));
        cubes.push(cube);
    }
    cubes
}

/// Whether one more message can make `literal` false.
pub(super) fn is_upper_bound(literal: Literal, vocabulary: &Vocabulary) -> bool {
    match vocabulary.comparison(literal) {
        Some(sum) => vocabulary.received(&sum).any(|term| term.1 < 0),
        None => !literal.is_true(),
    }
}

/// Whether `whole` has all the literals of `part`.
pub(super) fn is_within(part: &[Literal], whole: &[Literal]) -> bool {
    part.iter().all(|literal| whole.binary_search(literal).is_ok())
}
