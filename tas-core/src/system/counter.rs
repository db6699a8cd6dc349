//! An automaton's counter system: its rules, over numbered variables.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Space;
use crate::logic::{Prop, Sum, Var};
use crate::model::{Automaton, GlobalKind, GlobalRuleId, RuleId, Update};

/// A local rule that is not idle.
#[derive(Clone, Debug)]
pub(crate) struct Transition {
    pub from: Var,
    pub to: Var,
    /// Includes that no decrement goes below zero.
    pub guard: Arc<Prop>,
    pub updates: Arc<[(Var, Update)]>,
    /// A rule of the automaton with the same locations and updates.
    pub origin: RuleId,
}

/// A global rule.
#[derive(Clone, Debug)]
pub(crate) struct Broadcast {
    pub kind: GlobalKind,
    pub low: Sum,
    pub high: Option<Sum>,
    pub guard: Prop,
    /// In the order of the rule's own: the sends, then the receives.
    pub moves: Vec<Edge>,
    pub origin: GlobalRuleId,
}

/// A send or a receive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Edge {
    pub from: Var,
    pub to: Var,
    pub sends: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct System {
    pub space: Space,
    /// Describes the first configurations.
    pub start: Prop,
    pub transitions: Vec<Transition>,
    pub broadcasts: Vec<Broadcast>,
}

impl System {
    pub fn new(automaton: &Automaton) -> Self {
        let mut space = Space::new(automaton);
        let (mut guards, mut effects) = (FxHashMap::default(), FxHashMap::default());
        let rules = automaton.rules().iter().zip(0..).filter(|(rule, _)| !rule.is_idle());
        let transitions = rules.map(|(rule, index)| {
            let lower = |&(variable, update)| (space.shared(variable), update);
            let updates = effects.entry(&rule.updates);
            let updates: Arc<[_]> =
                Arc::clone(updates.or_insert_with(|| rule.updates.iter().map(lower).collect()));
            let guard = guards.entry(&rule.guard);
            let mut guard = Arc::clone(guard.or_insert_with(|| space.prop(&rule.guard).into()));
            for &(variable, update) in updates.iter() {
                if let Update::Add(by @ ..0) = update {
                    let enough = Sum::from(variable).at_least(-i128::from(by));
                    guard = (Prop::clone(&guard) & enough).into();
                }
            }
            let (from, to) = (space.location(rule.from), space.location(rule.to));
            Transition { from, to, guard, updates, origin: RuleId::new(index) }
        });
        let transitions = transitions.filter(|rule| !rule.guard.is(false)).collect();
        let broadcasts = automaton.global_rules().iter().zip(0..).map(|(rule, index)| {
            let edges = rule.moves().zip(0..).map(|(step, position)| Edge {
                from: space.location(step.from),
                to: space.location(step.to),
                sends: position < rule.sends.len(),
            });
            Broadcast {
                moves: edges.collect(),
                kind: rule.kind,
                low: space.sum(&rule.low),
                high: rule.high.as_ref().map(|high| space.sum(high)),
                guard: space.prop(&rule.guard),
                origin: GlobalRuleId::new(index),
            }
        });
        let broadcasts = broadcasts.collect();
        let later = automaton.locations().filter(|&location| !automaton.is_initial(location));
        let empty = Sum::of(later.map(|location| space.location(location))).at_most(0);
        let conditions = automaton.assumptions().iter().chain(automaton.init());
        let start = Prop::all(conditions.map(|condition| space.prop(condition)))
            & empty
            & space.definitions();
        Self { space, start, transitions, broadcasts }
    }

    /// The variables of `space` for a first configuration, with 0 for those that plainly start so.
    /// Nearly all do, and the solver then need not hear of them.
    pub fn first_frame(&self, space: &Space) -> Vec<Sum> {
        self.start.frame(space.size())
    }

    /// The number of its local and global rules.
    pub fn rule_count(&self) -> usize {
        self.transitions.len() + self.broadcasts.len()
    }

    /// The sends and receives of all global rules.
    pub fn moves(&self) -> impl Iterator<Item = &Edge> {
        self.broadcasts.iter().flat_map(|rule| &rule.moves)
    }

    /// The literals of the guards, in order. A guard that rules share counts once.
    pub fn guard_literals(&self) -> impl Iterator<Item = &Sum> {
        let mut seen = FxHashSet::default();
        let is_new = move |rule: &&Transition| seen.insert(Arc::as_ptr(&rule.guard));
        self.transitions.iter().filter(is_new).flat_map(|rule| rule.guard.literals())
    }

    /// The number of processes, as far as the initial conditions plainly bound it by parameters.
    pub fn processes(&self) -> Sum {
        let bounds = self.start.demands().unique().filter_map(|bound| {
            let (locations, others): (Vec<_>, Vec<_>) =
                bound.terms().iter().partition(|term| self.space.is_location(term.0));
            let counts_all =
                !locations.is_empty() && locations.iter().all(|term: &(Var, i64)| term.1 == -1);
            (counts_all && others.iter().all(|term| self.space.is_parameter(term.0)))
                .then(|| Sum::new(others, bound.constant()))
        });
        bounds.fold(Sum::default(), |total, bound| total + bound)
    }

    /// Whether variables only grow, so that each comparison in a guard changes at most once.
    pub fn is_monotone(&self) -> bool {
        self.transitions.iter().all(Transition::only_increments)
            && self.guard_literals().all(|literal| self.space.is_monotone(literal))
    }

    /// Joins the transitions that differ only in their guards.
    pub fn merged(mut self) -> Self {
        let mut groups = IndexMap::<_, Vec<Transition>, FxBuildHasher>::default();
        for rule in self.transitions {
            groups.entry((rule.from, rule.to, rule.updates.clone())).or_default().push(rule);
        }
        let join = |mut group: Vec<Transition>| {
            if group.len() > 1 {
                let guards = group.iter().map(|rule| Prop::clone(&rule.guard));
                group[0].guard = self.space.join(guards, false).into();
            }
            group.swap_remove(0)
        };
        self.transitions = groups.into_values().map(join).collect();
        self
    }
}

impl Transition {
    /// Whether it leaves the shared variables alone.
    pub fn is_silent(&self) -> bool {
        self.updates.is_empty()
    }

    /// That it can fire.
    pub fn enabled(&self) -> Prop {
        Sum::from(self.from).at_least(1) & Prop::clone(&self.guard)
    }

    pub fn only_increments(&self) -> bool {
        self.updates.iter().all(|(_, update)| matches!(update, Update::Add(0..)))
    }

    /// What one firing adds to each variable, leaving out assignments.
    pub fn effects(&self) -> impl Iterator<Item = (Var, i64)> {
        let added = self.updates.iter().filter_map(|&(variable, update)| match update {
            Update::Add(by) => Some((variable, by)),
            Update::Set(_) => None,
        });
        [(self.from, -1), (self.to, 1)].into_iter().chain(added)
    }

    /// What one firing adds to `sum`, leaving out assignments.
    pub fn effect_on(&self, sum: &Sum) -> i64 {
        self.effects().map(|(var, by)| sum.coefficient(var) * by).sum()
    }

    /// How often it can fire from `state` with `literal` keeping its value, if there is a limit.
    pub fn steady_for(&self, literal: &Sum, state: &[i64]) -> Option<i128> {
        match (literal.evaluate(state), i128::from(self.effect_on(literal))) {
            (value @ 0.., by @ ..0) => Some(value / -by),
            (value @ ..0, by @ 1..) => Some((-value - 1) / by),
            _ => None,
        }
    }

    pub fn assignments(&self) -> impl Iterator<Item = (Var, i64)> + use<'_> {
        self.updates.iter().filter_map(|&(variable, update)| match update {
            Update::Add(_) => None,
            Update::Set(value) => Some((variable, value)),
        })
    }

    /// The shared variables that it may change.
    pub fn written(&self) -> impl Iterator<Item = Var> + Clone {
        self.updates.iter().map(|update| update.0)
    }

    /// The variables that it may change.
    pub fn touched(&self) -> impl Iterator<Item = Var> + use<'_> {
        self.written().chain([self.from, self.to])
    }
}

impl Broadcast {
    /// Whether it has the senders that its kind needs, if only some locations can be occupied.
    pub fn can_send(&self, occupiable: impl Fn(Var) -> bool) -> bool {
        match self.kind {
            GlobalKind::Each => self.sends().all(|edge| occupiable(edge.from)),
            GlobalKind::Max => self.sends().any(|edge| occupiable(edge.from)),
        }
    }

    pub fn sends(&self) -> impl Iterator<Item = &Edge> {
        self.moves.iter().filter(|edge| edge.sends)
    }
}
