//! The type of a `spokes` variable, and what the code that `tas!` generates does with one.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Mutex, PoisonError};

use tas_core::local::{Bounds, Domain, Fault, Finite};

use super::oracle::{self, Handle};
use crate::process::Label;

/// The ports of the other nodes, as one node sees them.
///
/// There is no way to count them. A closure is called for each value that a spoke may have, not for
/// each spoke, so it must have no side effects.
#[derive(Clone, Copy)]
pub struct Spokes<T> {
    name: &'static str,
    source: Source,
    bounds: Bounds,
    of: PhantomData<fn() -> T>,
}

#[derive(Clone, Copy)]
enum Source {
    /// In a rule or a predicate, where the oracle answers.
    Open(Handle),
    /// In a state of a trace or an invariant, which has this set of values.
    Known(&'static [u64]),
}

thread_local! {
    /// The sets for the handles of a state that is being read outside a check, last first.
    static KNOWN: RefCell<Vec<(&'static [u64], Bounds)>> = const { RefCell::new(Vec::new()) };
}

/// Runs `read`, whose `spokes` variables get these values.
pub fn with_known<S>(sets: &[Vec<u64>], bounds: Bounds, read: impl FnOnce() -> S) -> S {
    KNOWN.set(sets.iter().rev().map(|set| (intern(set.iter().copied()), bounds)).collect());
    read()
}

/// A handle is `Copy`, so its set lives for ever. Each distinct set is kept once.
fn intern(values: impl Iterator<Item = u64>) -> &'static [u64] {
    static SETS: Mutex<BTreeSet<&'static [u64]>> = Mutex::new(BTreeSet::new());
    let set = Vec::from_iter(BTreeSet::from_iter(values));
    let mut sets = SETS.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = sets.get(set.as_slice()).copied().unwrap_or_else(|| set.leak());
    sets.insert(kept);
    kept
}

impl<T: Finite> Spokes<T> {
    /// Whether every spoke satisfies `test`.
    pub fn all(self, test: impl Fn(T) -> bool + Sync) -> bool {
        !self.any(|value| !test(value))
    }

    /// Whether some spoke satisfies `test`.
    pub fn any(self, test: impl Fn(T) -> bool + Sync) -> bool {
        let test = |number| test(T::finite_value(number, self.bounds));
        match self.source {
            Source::Open(handle) => oracle::any(handle, &test),
            Source::Known(values) => values.iter().copied().any(test),
        }
    }

    /// Writes `value` to every spoke.
    pub fn set_all(&mut self, value: T) {
        self.update_all(|_| value);
    }

    /// Rewrites every spoke.
    ///
    /// # Panics
    ///
    /// Outside a rule, if a new value is out of range. In a rule that is an error of the check.
    pub fn update_all(&mut self, update: impl Fn(T) -> T + Sync) {
        let update = |number| self.number(update(T::finite_value(number, self.bounds)));
        self.source = match self.source {
            Source::Open(handle) => Source::Open(oracle::update_all(handle, &update)),
            Source::Known(values) => Source::Known(intern(
                values.iter().map(|value| update(*value).expect("a spoke stays in its range")),
            )),
        };
    }

    fn number(self, value: T) -> Result<u64, Fault> {
        let outside = || Fault::out_of_range(self.name, &value, &Domain::of::<T>(self.bounds));
        value.finite_index(self.bounds).ok_or_else(outside)
    }

    fn handle(self) -> Option<Handle> {
        match self.source {
            Source::Open(handle) => Some(handle),
            Source::Known(_) => None,
        }
    }

    /// The set of values. A rule or a predicate may not see it, since real spokes are no set.
    fn values(self) -> impl Iterator<Item = T> {
        let values = if let Source::Known(values) = self.source {
            values
        } else {
            oracle::fail(Fault::Forbidden(
                "compares or prints spokes; ask them with `any` or `all`",
            ));
            &[]
        };
        values.iter().map(move |number| T::finite_value(*number, self.bounds))
    }
}

/// The value of the next `spokes` variable of a state that is being read.
pub fn spokes<T: Finite>(name: &'static str) -> Spokes<T> {
    let known = KNOWN.with_borrow_mut(Vec::pop).map(|(set, bounds)| (Source::Known(set), bounds));
    let open = || oracle::open().map(|(handle, bounds)| (Source::Open(handle), bounds));
    let (source, bounds) = known.or_else(open).unwrap_or((Source::Known(&[]), Bounds::ALL));
    Spokes { name, source, bounds, of: PhantomData }
}

/// Runs the rest of a rule for each spoke that it may choose, given by its value and an index.
pub fn each_spoke<T: Finite>(spokes: Spokes<T>, mut code: impl FnMut(T, usize)) {
    let Some(handle) = spokes.handle() else { return };
    oracle::choose(handle, &mut |value, at| code(T::finite_value(value, spokes.bounds), at));
}

/// Makes `copy` and the chosen spoke with this index equal again, after a write to either.
pub fn reconcile<T: Finite>(spokes: &mut Spokes<T>, index: usize, copy: &mut T) {
    let number = spokes.number(*copy).map_err(oracle::fail);
    if let (Some(handle), Ok(number)) = (spokes.handle(), number) {
        let (handle, number) = oracle::reconcile(handle, index, number);
        (spokes.source, *copy) = (Source::Open(handle), T::finite_value(number, spokes.bounds));
    }
}

/// The label of a step that leaves the `spokes` variables of its process like this.
pub fn accessed<T: Finite, const N: usize>(variables: [Spokes<T>; N]) -> Result<Label, Fault> {
    oracle::record(&variables.map(Spokes::handle)).map(Label::Spokes)
}

impl<T: Finite> PartialEq for Spokes<T> {
    fn eq(&self, other: &Self) -> bool {
        self.values().eq(other.values())
    }
}

impl<T: Finite> fmt::Debug for Spokes<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.values()).finish()
    }
}
