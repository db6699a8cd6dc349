//! Which parts of two automata are the same, because they have the same name.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::model::{Automaton, Expression, Formula, Linear, Location, Term};

pub(super) struct Pairing {
    /// The second automaton's term for each kept one of the first.
    pub kept: IndexMap<Term, Term, FxBuildHasher>,
}

impl Pairing {
    pub fn new(first: &Automaton, second: &Automaton) -> Self {
        let key = |of: &Automaton, term: &Term| {
            (std::mem::discriminant(term), of.term_name(term).to_owned())
        };
        let mut theirs: FxHashMap<_, _> =
            second.terms().map(|term| (key(second, &term), term)).collect();
        let kept = first
            .terms()
            .filter_map(|term| Some((term.clone(), theirs.remove(&key(first, &term))?)));
        Self { kept: kept.collect() }
    }

    /// A formula of the first automaton as one of the second, if all its names are kept.
    pub fn translate(&self, formula: &Formula) -> Option<Formula> {
        let lost = formula.mentions(&|term| !self.kept.contains_key(term));
        (!lost).then(|| formula.substitute(&|term| self.kept[term].clone().into()))
    }

    /// The locations that only the first automaton has.
    pub fn private(&self, first: &Automaton) -> impl Iterator<Item = Location> {
        first.locations().filter(|&location| !self.kept.contains_key(&Term::Location(location)))
    }

    /// That no process of the first automaton is in a location that only it has.
    pub fn settled(&self, first: &Automaton) -> Formula {
        self.private(first).sum::<Linear>().equals(0)
    }
}
