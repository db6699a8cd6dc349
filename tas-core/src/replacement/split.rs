//! Finding the module: the part in which two automata differ, if it can be checked on its own.
//!
//! The rules that the two share split into those *before* the module and those *after* it, if:
//!
//! 1. the module has every rule that leaves one of its locations or uses one of its variables;
//! 2. processes start before it or in it, cannot get around it, and never come back to it;
//! 3. the rules before it and those after it share no variable;
//! 4. each global rule takes all its processes from one of the three parts.
//!
//! With nothing before the module these are the conditions R1 to R4 of Eichler and Jacobs.
//!
//! Then any run can be sorted into the steps before, in and after the module. Local steps of
//! different parts commute, since they share no variable and processes only move on. A global step
//! needs all processes in its part, so it is in order already. The steps in the module are a run of
//! the module alone, where those who have not arrived yet wait in a location without rules. If the
//! other side's module reaches the same end from the same input, it can take their place.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use petgraph::graphmap::DiGraphMap;
use petgraph::unionfind::UnionFind;
use petgraph::visit::Dfs;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::pairing::{Kept, kept};
use crate::model::{Automaton, Formula, GlobalRule, Linear, Location, Move, Rule, Shared, Term};

/// A local or global rule, without its name and its fairness.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Piece {
    Local(Rule),
    Global(GlobalRule),
}

impl Piece {
    pub fn global(rule: &GlobalRule) -> Self {
        Self::Global(GlobalRule { name: String::new(), must: false, ..rule.clone() })
    }

    pub fn moves(&self) -> Vec<Move> {
        match self {
            Self::Local(rule) => vec![Move { from: rule.from, to: rule.to }],
            Self::Global(rule) => rule.moves().collect(),
        }
    }

    /// All the parameters, locations and variables in it.
    pub fn terms(&self) -> Vec<Term> {
        let ends =
            self.moves().into_iter().flat_map(|step| [step.from, step.to]).map(Term::Location);
        let mut terms = ends.collect_vec();
        let (Self::Local(Rule { guard, .. }) | Self::Global(GlobalRule { guard, .. })) = self;
        terms.extend(guard.terms());
        match self {
            Self::Local(rule) => terms.extend(rule.updates.iter().map(|&(id, _)| Term::Shared(id))),
            Self::Global(GlobalRule { low, high, .. }) => {
                high.iter().chain([low]).for_each(|bound| bound.collect_terms(&mut terms));
            }
        }
        terms
    }

    /// The locations that it leaves and the variables that it uses.
    fn claims(&self) -> impl Iterator<Item = Term> {
        let variables = self.terms().into_iter().filter(|term| matches!(term, Term::Shared(_)));
        self.moves().into_iter().map(|step| Term::Location(step.from)).chain(variables)
    }
}

/// One side of a replacement, over the original's indices and, past those, the abstraction's own.
pub(super) struct Half {
    pub pieces: IndexSet<Piece, FxBuildHasher>,
    pub init: Vec<Formula>,
    pub assumptions: FxHashSet<Formula>,
    pub initial: FxHashSet<Location>,
    /// The locations and variables that only this side has.
    pub private: FxHashSet<Term>,
}

impl Half {
    /// `index` renumbers the terms of `automaton`. The other side has those that are `kept`.
    fn new(automaton: &Automaton, kept: &Kept, index: impl Fn(&Term) -> Term) -> Self {
        let image = |term: &Term| Linear::from(index(term));
        let moved = |condition: &Formula| condition.substitute(&image);
        let local = automaton.rules().iter().filter(|rule| !rule.is_idle()).map(|rule| {
            Piece::Local(Rule { name: String::new(), must: None, ..rule.substitute(&image) })
        });
        let global =
            automaton.global_rules().iter().map(|rule| Piece::global(&rule.substitute(&image)));
        let initial = automaton.locations().filter(|&location| automaton.is_initial(location));
        let private = automaton.terms().filter(|term| !kept.contains_key(term));
        Self {
            pieces: local.chain(global).collect(),
            init: automaton.init().iter().map(moved).collect(),
            assumptions: automaton.assumptions().iter().map(moved).collect(),
            initial: initial.map(|location| location.substitute(&image)).collect(),
            private: private.map(|term| index(&term)).collect(),
        }
    }
}

/// A replacement that meets the conditions above.
pub(super) struct Split<'a> {
    pub original: &'a Automaton,
    /// Each side's part of the module, with all its initial conditions.
    pub halves: [Half; 2],
    /// The module's variables, and its locations other than its exits.
    pub inside: FxHashSet<Term>,
    /// The locations and variables of the part before the module.
    pub before: FxHashSet<Term>,
    pub entries: Vec<Location>,
    pub exits: Vec<Location>,
}

impl<'a> Split<'a> {
    pub fn new(original: &'a Automaton, abstraction: &Automaton) -> Option<Self> {
        let mut halves = halves(original, abstraction);
        let [ours, theirs] = &halves;
        let inside = module(&halves);
        let is_inside = |location: Location| inside.contains(&Term::Location(location));
        let in_module = |piece: &Piece| is_inside(piece.moves()[0].from);
        let host = ours.pieces.iter().filter(|piece| !in_module(piece)).collect_vec();
        let backwards =
            host.iter().flat_map(|piece| piece.moves()).map(|step| (step.to, step.from));
        let backwards = DiGraphMap::<_, (), FxBuildHasher>::from_edges(backwards);
        let mut search = Dfs::empty(&backwards);
        search.stack.extend(backwards.nodes().filter(|&location| is_inside(location)));
        let found =
            std::iter::from_fn(|| search.next(&backwards)).filter(|&location| !is_inside(location));
        let early: FxHashSet<_> = found.collect();
        let (leading, trailing): (Vec<&Piece>, Vec<&Piece>) = host
            .iter()
            .partition(|piece| piece.moves().iter().any(|step| early.contains(&step.from)));
        let before: FxHashSet<_> = leading.iter().flat_map(|piece| piece.claims()).collect();
        let arrivals = leading.iter().flat_map(|piece| piece.moves()).map(|step| step.to);
        let arrivals = arrivals.chain(ours.initial.iter().copied()).collect_vec();
        let own = halves.iter().flat_map(|half| &half.pieces).filter(|piece| in_module(piece));
        let exits =
            own.flat_map(Piece::moves).map(|step| step.to).filter(|&location| !is_inside(location));
        let exits = exits.sorted().dedup().collect_vec();
        let of_module = |condition: &Formula| {
            condition.terms().iter().all(|term| {
                matches!(term, Term::Parameter(_))
                    || matches!(term, Term::Shared(_)) && inside.contains(term)
            })
        };
        let agree_on = |is_compared: &dyn Fn(&Formula) -> bool| {
            let [ours, theirs]: [FxHashSet<_>; 2] = [ours, theirs]
                .map(|half| half.init.iter().filter(|condition| is_compared(condition)).collect());
            ours == theirs
        };
        // A global rule that takes processes from before and after the module fails on `arrivals`.
        let sound = !exits.is_empty()
            && (&ours.assumptions, &ours.initial) == (&theirs.assumptions, &theirs.initial)
            && agree_on(&|condition| !of_module(condition))
            && agree_on(&Formula::is_fixed)
            && arrivals.iter().all(|&location| is_inside(location) || early.contains(&location))
            && !exits.iter().any(|exit| early.contains(exit))
            && !trailing.iter().flat_map(|piece| piece.claims()).any(|term| before.contains(&term));
        let entries =
            arrivals.into_iter().filter(|&location| is_inside(location)).sorted().dedup().collect();
        halves.iter_mut().for_each(|half| half.pieces.retain(in_module));
        sound.then_some(Self { original, halves, inside, before, entries, exits })
    }
}

pub(super) fn halves(original: &Automaton, abstraction: &Automaton) -> [Half; 2] {
    let (forth, back) = (kept(original, abstraction), kept(abstraction, original));
    let (locations, shared) = (original.locations().len(), original.shared().len());
    let shifted = |term: &Term| match (back.get(term), term) {
        (Some(same), _) => same.clone(),
        (_, Term::Location(own)) => Term::Location(Location::new(locations + own.index())),
        (_, Term::Shared(own)) => Term::Shared(Shared::new(shared + own.index())),
        _ => term.clone(),
    };
    [Half::new(original, &forth, Term::clone), Half::new(abstraction, &back, shifted)]
}

/// The least set of locations and variables that has what the sides differ in, and meets condition 1.
fn module([ours, theirs]: &[Half; 2]) -> FxHashSet<Term> {
    let all = || ours.pieces.iter().chain(&theirs.pieces);
    let differing = ours.pieces.symmetric_difference(&theirs.pieces).flat_map(Piece::claims);
    let seeds = differing.chain(ours.private.union(&theirs.private).cloned()).collect_vec();
    let groups =
        all().map(|piece| piece.claims().collect_vec()).chain([seeds.clone()]).collect_vec();
    let numbers: IndexMap<_, _, FxBuildHasher> =
        groups.iter().flatten().unique().zip(0..).collect();
    let mut sets = UnionFind::<usize>::new(numbers.len());
    for (a, b) in groups.iter().flat_map(|group| group.iter().tuple_windows()) {
        sets.union(numbers[a], numbers[b]);
    }
    let inside = numbers.iter().filter(|numbered| {
        seeds.first().is_some_and(|seed| sets.equiv(numbers[seed], *numbered.1))
    });
    inside.map(|numbered| (*numbered.0).clone()).collect()
}
