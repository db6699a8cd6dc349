//! Runs that end in a loop, among the configurations that a search has visited.

use std::collections::VecDeque;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::duties::has;
use super::explore::{Order, Search, Searched};
use crate::logic::Prop;
use crate::system::{Forever, Run, Temporal, Transition};
use crate::trace::{Ending, Step};
use crate::verdict::Unknown;

/// What a loop must keep true throughout, and what it must make true somewhere.
#[derive(Clone, Default)]
struct Way {
    always: Vec<Prop>,
    often: Vec<Prop>,
}

/// The steps out of each place of a strongly connected set, with their targets.
type Component<'a> = FxHashMap<usize, Vec<(usize, &'a Transition)>>;

impl<'a> Search<'a> {
    /// Searches the runs with at most `bound` global steps, whether they end, rest or loop.
    pub fn run(&mut self, bound: Option<usize>, order: Order) -> Result<Searched, Unknown> {
        match self.explore(bound, order).break_value().unwrap_or(Ok(Searched::Exhausted))? {
            found @ Searched::Found(_) => Ok(found),
            otherwise => Ok(self.lasso()?.unwrap_or(otherwise)),
        }
    }

    /// The run whose loop starts earliest, or that some were not tried. `None` if there is none.
    fn lasso(&self) -> Result<Option<Searched>, Unknown> {
        let Some(forever) = self.query.forever.as_ref().filter(|_| !self.cyclic_steps.is_empty())
        else {
            return Ok(None);
        };
        let mut best: Option<(usize, Vec<Step>)> = None;
        for (index, duties) in self.duties.iter().enumerate() {
            let goals = [duties.as_slice(), &self.ends].concat();
            let Some(ways) = ways_for_all(&goals, self.budget.tuning.loop_ways) else {
                return Ok(Some(Searched::GaveUp));
            };
            for way in ways {
                self.budget.remaining()?;
                let components = self.components(&way);
                let mut of_place = FxHashMap::default();
                for (number, component) in components.iter().enumerate() {
                    of_place.extend(component.keys().map(|&place| (place, number)));
                }
                let limit = best.as_ref().map_or(usize::MAX, |best| best.0);
                let earlier = self.nodes.keys().enumerate().take(limit);
                let entries = earlier.filter(|node| node.1.duties == index);
                let entries = entries
                    .filter_map(|(at, node)| Some((at, node.place, *of_place.get(&node.place)?)));
                let mut entries = entries.unique_by(|entry: &(_, _, usize)| entry.2);
                let found = entries.find_map(|(at, place, component)| {
                    Some((at, self.tour(&components[component], place, &way, forever)?))
                });
                best = found.or(best);
            }
        }
        Ok(best.map(|(node, tour)| {
            let mut steps = self.steps_to(&self.nodes[node]);
            let ending = Ending::Loops(steps.len());
            steps.extend(tour);
            Searched::Found(Run { start: self.start.clone(), steps, ending })
        }))
    }

    fn holds_at(&self, prop: &Prop, place: usize) -> bool {
        prop.holds(&self.state_at(place))
    }

    /// The sets of places within which a run can stay for ever, keeping to `way`.
    fn components(&self, way: &Way) -> Vec<Component<'a>> {
        let always = Prop::all(way.always.iter().cloned());
        let allowed =
            (0..self.places.len()).map(|place| self.holds_at(&always, place)).collect_vec();
        let steps = self.cyclic_steps.iter().filter(|step| allowed[step.0] && allowed[step.1]);
        let steps = steps.collect_vec();
        let graph = DiGraph::<(), (), usize>::from_edges(steps.iter().map(|step| (step.0, step.1)));
        let mut numbers = vec![0; graph.node_count()];
        for (number, nodes) in kosaraju_scc(&graph).iter().enumerate() {
            nodes.iter().for_each(|&node| numbers[NodeIndex::index(node)] = number);
        }
        let mut components = FxHashMap::<_, Component>::default();
        for &&(from, to, rule) in steps.iter().filter(|step| numbers[step.0] == numbers[step.1]) {
            components.entry(numbers[from]).or_default().entry(from).or_default().push((to, rule));
        }
        components.into_values().collect()
    }

    /// A fair loop from `home` that passes through all that `way` needs, if `component` has one.
    fn tour(
        &self,
        component: &Component<'a>,
        home: usize,
        way: &Way,
        forever: &Forever,
    ) -> Option<Vec<Step>> {
        let mut tour: Vec<(usize, &Transition)> = Vec::new();
        let mut pass = |wanted: &dyn Fn(usize, &Transition) -> bool, again: bool| {
            let done = if again { &tour[tour.len().saturating_sub(1)..] } else { &tour };
            if !done.iter().any(|&(place, rule)| wanted(place, rule)) {
                tour.extend(path(component, tour.last().map_or(home, |step| step.0), wanted)?);
            }
            Some(())
        };
        for prop in &way.often {
            pass(&|place, _| self.holds_at(prop, place), false)?;
        }
        for must in forever.musts.iter().filter(|must| self.holds_at(&must.due, home)) {
            pass(&|_, rule| must.is_served_by(rule), false)?;
        }
        pass(&|place, _| place == home, true)?;
        Some(tour.into_iter().map(|(_, rule)| rule.step(1)).collect())
    }
}

/// A shortest path from `from` whose last step is `wanted`, as each step's target and rule.
fn path<'a>(
    component: &Component<'a>,
    from: usize,
    wanted: &dyn Fn(usize, &Transition) -> bool,
) -> Option<Vec<(usize, &'a Transition)>> {
    let (mut open, mut arrivals) = (VecDeque::from([from]), FxHashMap::from_iter([(from, None)]));
    while let Some(place) = open.pop_front() {
        for &(next, rule) in &component[&place] {
            let step = (place, (next, rule));
            if wanted(next, rule) {
                let back = std::iter::successors(Some(step), |step| arrivals[&step.0]);
                return Some(back.map(|step| step.1).collect_vec().into_iter().rev().collect());
            }
            arrivals.entry(next).or_insert_with(|| {
                open.push_back(next);
                Some(step)
            });
        }
    }
    None
}

/// The ways in which a loop can meet all of `goals`, which are temporal, if there are at `most` so many.
fn ways_for_all(goals: &[&Temporal], most: usize) -> Option<Vec<Way>> {
    goals.iter().try_fold(vec![Way::default()], |so_far, goal| {
        let both =
            so_far.into_iter().cartesian_product(ways_for(goal, most)?).map(|(mut one, other)| {
                one.always.extend(other.always);
                one.often.extend(other.often);
                one
            });
        Some(both.take(most + 1).collect_vec()).filter(|ways| ways.len() <= most)
    })
}

/// In a loop a temporal goal has one value throughout, so choose which of the inner ones are true.
fn ways_for(goal: &Temporal, most: usize) -> Option<Vec<Way>> {
    match goal {
        Temporal::Any(parts) => {
            let ways: Option<Vec<_>> = parts.iter().map(|part| ways_for(part, most)).collect();
            return Some(ways?.concat());
        }
        Temporal::All(parts) => return ways_for_all(&parts.iter().collect_vec(), most),
        _ => {}
    }
    let (mut inner, mut ways) = (Vec::new(), Vec::new());
    for part in goal.parts() {
        part.assuming(&mut |goal| {
            inner.push(goal);
            Prop::TRUE
        });
    }
    if inner.len() > most.ilog2() as usize {
        return None;
    }
    for chosen in inner.iter().copied().powerset() {
        let prop = match goal {
            Temporal::Often(prop) | Temporal::Finally(prop) => prop.clone(),
            _ => goal.parts()[0].assuming(&mut |goal| has(&chosen, goal).into()),
        };
        for mut way in ways_for_all(&chosen, most)? {
            let often = matches!(goal, Temporal::Often(_) | Temporal::Eventually(_));
            (if often { &mut way.often } else { &mut way.always }).push(prop.clone());
            ways.push(way);
        }
        if ways.len() > most {
            return None;
        }
    }
    ways.retain(|way| !way.often.iter().chain(&way.always).any(|prop| prop.is(false)));
    Some(ways)
}
