//! The walk through the configurations of one instance.

use std::collections::VecDeque;
use std::ops::ControlFlow::{self, Break, Continue};

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::duties::{same, ways_to_meet_all};
use super::leaps::leap;
use super::splits::each_split;
use crate::limits::Budget;
use crate::logic::Var;
use crate::system::{Forever, Query, Ranks, Run, State, System, Temporal, Transition};
use crate::trace::{Ending, Step};
use crate::verdict::Unknown;

pub(crate) enum Searched {
    Found(Run),
    /// No run from this start meets the query.
    Exhausted,
    GaveUp,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    /// Finds a shortest run that ends or rests, and only if there is none, one that loops.
    BreadthFirst,
    /// Gets to the end of a long run quickly.
    DepthFirst,
    /// Breadth first, but a rule fires until some comparison changes. This leaves runs out, and is
    /// for finite ones only.
    Leaping,
    /// The same, but depth first.
    Diving,
}

type Flow = ControlFlow<Result<Searched, Unknown>>;

/// A configuration, as its locations and shared variables that are not 0.
type Place = Box<[(Var, i64)]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub place: usize,
    /// The index of the goals that the rest of the run has to meet.
    pub duties: usize,
    /// The number of global steps, if there is a bound on it.
    depth: usize,
}

#[derive(Clone)]
pub(crate) enum Taken<'a> {
    Local(&'a Transition, i64),
    Global(Box<Step>),
}

impl Taken<'_> {
    pub fn step(&self) -> Step {
        match self {
            Self::Local(rule, times) => rule.step(*times),
            Self::Global(step) => Step::clone(step),
        }
    }
}

/// A node's predecessor and the step from there.
type Arrival<'a> = Option<(usize, Taken<'a>)>;

pub(crate) struct Search<'a> {
    system: &'a System,
    pub query: &'a Query,
    pub start: &'a State,
    ranks: Ranks,
    /// For each variable, the value beyond which no comparison tells a difference.
    caps: Vec<i64>,
    pub places: IndexSet<Place, FxBuildHasher>,
    /// Room to put a place together in.
    values: Vec<(Var, i64)>,
    /// In the order of their discovery.
    pub nodes: IndexMap<Node, Arrival<'a>, FxBuildHasher>,
    pub duties: Vec<Vec<&'a Temporal>>,
    /// The parts of the goal that depend only on how the run ends. They are no duties.
    pub ends: Vec<&'a Temporal>,
    /// Which of the conditions for resting was the last to fail. It is likely to fail again.
    obstacle: usize,
    /// The steps between places that could be part of a loop, if the query is about whole runs.
    pub cyclic_steps: Vec<(usize, usize, &'a Transition)>,
    /// How many more successors it may try.
    pub effort: usize,
    bytes: usize,
    pub budget: &'a Budget,
}

impl<'a> Search<'a> {
    pub fn new(
        system: &'a System,
        query: &'a Query,
        start: &'a State,
        effort: usize,
        budget: &'a Budget,
    ) -> Self {
        let (ranks, mut caps) = (system.ranks(), vec![i64::MAX; start.len()]);
        if let Some(forever) = &query.forever {
            system.space.shared_vars().for_each(|var| caps[var.index()] = forever.cap(var, start));
        }
        let ends = query.goal.conjuncts().iter().filter(|goal| goal.is_about_the_end()).collect();
        let (places, nodes, duties, cyclic_steps) = Default::default();
        Self {
            system,
            query,
            start,
            ranks,
            caps,
            places,
            values: Vec::new(),
            nodes,
            duties,
            cyclic_steps,
            effort,
            bytes: 0,
            ends,
            obstacle: 0,
            budget,
        }
    }

    /// Visits the configurations within `bound` global steps, until a run ends or rests in one.
    pub fn explore(&mut self, bound: Option<usize>, order: Order) -> Flow {
        let (system, mut state) = (self.system, self.start.clone());
        let (changing, leaving) = (system.space.changing_vars(), system.leaving());
        let duties = self.query.goal.conjuncts().iter().filter(|goal| !goal.is_about_the_end());
        self.visit(&state, changing.clone(), &duties.collect_vec(), 0, None)?;
        let sources = system.broadcasts.iter().map(|rule| rule.moves.iter().map(|edge| edge.from));
        let sending = system.index(sources);
        changing.for_each(|var| state[var.index()] = 0);
        let mut after = state.clone();
        let landmarks = matches!(order, Order::Leaping | Order::Diving).then(|| {
            let in_goal = self.query.goal.literals(&|_| true);
            system.guard_literals().chain(in_goal).unique().collect_vec()
        });
        let (mut open, mut seen) = (VecDeque::new(), 0);
        loop {
            let new = std::mem::replace(&mut seen, self.nodes.len())..seen;
            match order {
                Order::BreadthFirst | Order::Leaping => open.extend(new),
                Order::DepthFirst | Order::Diving => {
                    new.rev().for_each(|node| open.push_front(node))
                }
            }
            let Some(next) = open.pop_front() else { return Continue(()) };
            let Node { place, duties, depth } = self.nodes.keys()[next];
            let (values, duties) = (self.places[place].clone(), self.duties[duties].clone());
            for &(var, value) in &values {
                (state[var.index()], after[var.index()]) = (value, value);
            }
            let vars = values.iter().map(|entry| entry.0);
            // Early locations go first, so that the run that is found takes equal steps together.
            let mut occupied =
                vars.clone().filter(|&var| system.space.is_location(var)).collect_vec();
            occupied.sort_by_key(|&var| self.ranks.of(var));
            for &rule in occupied.iter().flat_map(|var| &leaving[var.index()]) {
                let rule = &system.transitions[rule];
                if rule.guard.holds(&state) {
                    let times =
                        landmarks.as_ref().map_or(1, |literals| leap(rule, &state, literals));
                    if rule.fire(&mut after, times).is_err() {
                        return Break(Ok(Searched::GaveUp));
                    }
                    let arrival = Some((next, Taken::Local(rule, times)));
                    let in_use = vars.clone().chain(rule.touched());
                    self.visit(&after, in_use, &duties, depth, arrival)?;
                    rule.touched().for_each(|var| after[var.index()] = state[var.index()]);
                }
            }
            // A global rule has to move each process, so it moves the first.
            let global = occupied.first().filter(|_| bound.is_none_or(|most| depth < most));
            for rule in global.into_iter().flat_map(|first| &sending[first.index()]) {
                let rule = &system.broadcasts[*rule];
                each_split(rule, &state, &occupied, &mut |counts| {
                    self.spend()?;
                    if !rule.allows(&state, counts) {
                        return Continue(());
                    }
                    occupied.iter().for_each(|var| after[var.index()] = 0);
                    for (edge, &count) in rule.moves.iter().zip(counts) {
                        let Some(sum) = after[edge.to.index()].checked_add(count) else {
                            return Break(Ok(Searched::GaveUp));
                        };
                        after[edge.to.index()] = sum;
                    }
                    let step = Taken::Global(Box::new(rule.step(counts.iter().copied())));
                    let targets = rule.moves.iter().map(|edge| edge.to);
                    let in_use = vars.clone().chain(targets.clone());
                    let depth = depth + usize::from(bound.is_some());
                    self.visit(&after, in_use, &duties, depth, Some((next, step)))?;
                    targets.for_each(|var| after[var.index()] = 0);
                    Continue(())
                })?;
            }
            vars.for_each(|var| (state[var.index()], after[var.index()]) = (0, 0));
        }
    }

    pub fn state_at(&self, place: usize) -> State {
        let mut state = self.start.clone();
        self.system.space.changing_vars().for_each(|var| state[var.index()] = 0);
        self.places[place].iter().for_each(|&(var, value)| state[var.index()] = value);
        state
    }

    fn spend(&mut self) -> Flow {
        if self.effort == 0 {
            return Break(Ok(Searched::GaveUp));
        }
        self.effort -= 1;
        match self.effort.is_multiple_of(256).then(|| self.budget.afford(self.bytes)) {
            Some(Err(why)) => Break(Err(why)),
            _ => Continue(()),
        }
    }

    /// Enters `state`, which is 0 outside of `vars`, with `duties` to meet from there on.
    fn visit(
        &mut self,
        state: &State,
        vars: impl Iterator<Item = Var>,
        duties: &[&'a Temporal],
        depth: usize,
        arrival: Arrival<'a>,
    ) -> Flow {
        self.spend()?;
        let Some(ways) =
            ways_to_meet_all(duties.iter().copied(), state, self.budget.tuning.loop_ways)
        else {
            return Break(Ok(Searched::GaveUp));
        };
        if ways.is_empty() {
            return Continue(());
        }
        let values = vars.map(|var| (var, state[var.index()].min(self.caps[var.index()])));
        self.values.clear();
        self.values.extend(values.filter(|entry| entry.1 != 0));
        self.values.sort_unstable();
        self.values.dedup();
        let place = self.places.get_index_of(self.values.as_slice()).unwrap_or_else(|| {
            self.bytes += size_of_val(&*self.values) + 2 * size_of::<(Place, Node, Arrival)>();
            self.places.insert_full(self.values.as_slice().into()).0
        });
        if let (Some((node, Taken::Local(rule, _))), Some(_)) = (&arrival, &self.query.forever)
            && self.ranks.on_cycle(rule)
        {
            self.cyclic_steps.push((self.nodes.keys()[*node].place, place, rule));
        }
        let query = self.query;
        for later in ways {
            let ending = match &query.forever {
                None => later.is_empty().then_some(Ending::Open),
                Some(forever) => (later.iter().all(|duty| duty.holds_at_rest(state))
                    && self.may_rest(forever, state))
                .then_some(Ending::Rests),
            };
            if let Some(ending) = ending {
                let (start, steps) = (self.start.clone(), self.steps_to(&arrival));
                return Break(Ok(Searched::Found(Run { start, steps, ending })));
            }
            let duties =
                self.duties.iter().position(|duties| same(duties, &later)).unwrap_or_else(|| {
                    self.duties.push(later);
                    self.duties.len() - 1
                });
            self.nodes.entry(Node { place, duties, depth }).or_insert_with(|| arrival.clone());
        }
        Continue(())
    }

    /// Whether a fair run that rests at `state` meets the goals about its end.
    fn may_rest(&mut self, forever: &Forever, state: &State) -> bool {
        let count = self.ends.len() + forever.musts.len();
        let fails = |&index: &usize| match self.ends.get(index) {
            Some(goal) => !goal.holds_at_rest(state),
            None => forever.musts[index - self.ends.len()].due.holds(state),
        };
        let obstacle = (self.obstacle..count).chain(0..self.obstacle).find(fails);
        self.obstacle = obstacle.unwrap_or(0);
        obstacle.is_none() && forever.rest.holds(state)
    }

    pub fn steps_to(&self, arrival: &Arrival) -> Vec<Step> {
        let back = std::iter::successors(arrival.as_ref(), |(node, _)| self.nodes[*node].as_ref());
        back.map(|(_, taken)| taken.step()).collect_vec().into_iter().rev().collect()
    }
}
