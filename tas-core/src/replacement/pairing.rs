//! Which parts of two automata are the same, because they have the same name.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::model::{Automaton, Expression, Formula, Linear, Location, Term};

/// The second automaton's term for each kept one of the first.
pub(super) type Kept = IndexMap<Term, Term, FxBuildHasher>;

pub(super) fn kept(first: &Automaton, second: &Automaton) -> Kept {
    let key =
        |of: &Automaton, term: &Term| (std::mem::discriminant(term), of.term_name(term).to_owned());
    let mut theirs: FxHashMap<_, _> =
        second.terms().map(|term| (key(second, &term), term)).collect();
    let pair = |term: Term| Some((term.clone(), theirs.remove(&key(first, &term))?));
    first.terms().filter_map(pair).collect()
}

/// The locations that only the first automaton has.
pub(super) fn private(first: &Automaton, second: &Automaton) -> impl Iterator<Item = Location> {
    let kept = kept(first, second);
    first.locations().filter(move |&location| !kept.contains_key(&Term::Location(location)))
}

/// That no process of the first automaton is in a location that only it has.
pub(super) fn settled(first: &Automaton, second: &Automaton) -> Formula {
    private(first, second).sum::<Linear>().equals(0)
}
