//! The points of an automaton, one instance after another, from the smallest up.

use std::ops::ControlFlow::Break;

use itertools::Itertools;

use super::Endpoints;
use super::lazy::Instances;
use super::search::{Order, Search, Taken};
use crate::limits::Budget;
use crate::logic::Prop;
use crate::system::{Query, Temporal};
use crate::trace::Step;
use crate::verdict::Stop;

/// The instances of an automaton that have yet to be compared with a set of points.
pub(crate) struct Enumeration<'a> {
    of: &'a Endpoints<'a>,
    instances: Instances<'a>,
    steps: usize,
    budget: &'a Budget,
}

/// What came of one instance.
pub(crate) enum Enumerated {
    /// The set has all its points.
    Covered,
    /// This is the least of its points that the set lacks.
    Missed(Vec<i64>),
    /// It is too large to search, or there is no instance left.
    GaveUp,
}

impl<'a> Enumeration<'a> {
    /// Looks at the runs with at most `steps` global steps.
    pub fn new(of: &'a Endpoints<'a>, steps: usize, budget: &'a Budget) -> Self {
        Self { of, instances: Instances::new(&of.system, 0, budget), steps, budget }
    }

    /// Compares the next instance with the points that `covers` accepts. With a point, those must
    /// include each that is reached from it without a [needed](Endpoints::needed) rule.
    pub fn next(
        &mut self,
        mut covers: impl FnMut(&[i64]) -> Result<bool, Stop>,
    ) -> Result<Enumerated, Stop> {
        let Endpoints { system, settled, coordinates, needed, .. } = self.of;
        let Some(start) = self.instances.next()? else { return Ok(Enumerated::GaveUp) };
        // No finite run meets this goal, so the search visits all configurations.
        let endless = Temporal::Always(Box::new(Temporal::Now(Prop::TRUE)));
        let query = Query::finite(system.space.clone(), endless);
        let effort = self.budget.tuning.enumeration_effort;
        let mut search = Search::new(system, &query, &start, effort, self.budget);
        if let Break(stopped) = search.explore(Some(self.steps), Order::BreadthFirst) {
            return Ok(stopped.map(|_| Enumerated::GaveUp)?);
        }
        let settled = system.space.clone().prop(settled);
        let point = |place| {
            let end = search.state_at(place);
            let values = coordinates.iter().map(|(term, at_end)| {
                (if *at_end { &end } else { &start })[system.space.var(term).index()]
            });
            settled.holds(&end).then(|| values.collect_vec())
        };
        let is_new = |arrival: &Option<(usize, Taken)>| match (needed, arrival) {
            (None, _) => true,
            (Some(_), None) => false,
            (Some(needed), Some((_, taken))) => match taken.step() {
                Step::Local { rule, .. } => needed.local.contains(&rule),
                Step::Global { rule, .. } => needed.global.contains(&rule),
            },
        };
        let new = search.nodes.iter().filter(|(_, arrival)| is_new(arrival));
        for new in new.filter_map(|(node, _)| point(node.place)) {
            if !covers(&new)? {
                let all = (0..search.places.len()).filter_map(point);
                for point in all.sorted_by(|one, other| one.iter().rev().cmp(other.iter().rev())) {
                    if !covers(&point)? {
                        return Ok(Enumerated::Missed(point));
                    }
                }
            }
        }
        self.instances.excluded.push(start.clone());
        Ok(Enumerated::Covered)
    }
}
