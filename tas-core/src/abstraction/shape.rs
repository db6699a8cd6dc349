//! The roles of a module's locations.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::logic::Var;
use crate::model::{Automaton, Expression, Formula, Linear, Location};
use crate::system::{Direction, Flow, System, Transition};
use crate::verdict::Unknown;

/// The most entries, and the most exits. There may be a rule for each set of exits.
const MAX_PORTS: usize = 16;

pub(super) struct Shape {
    /// The initial locations that processes can leave.
    pub entries: Vec<Location>,
    /// The other locations that processes leave at most by crashing, apart from those below.
    pub exits: Vec<Location>,
    /// The final locations that are entered only by rules that use up a budget, as crashes do, or
    /// that are entered although processes may start there.
    pub crashed: Vec<Location>,
    /// The initial locations that nobody leaves.
    pub bystanders: Vec<Location>,
    pub inner: Vec<Location>,
    /// Each entry with each location that some path leads to.
    pub paths: BTreeSet<(Location, Location)>,
    /// The ends whose processes the global rule must send elsewhere: from the copy of an exit to
    /// the exit itself, and from `Crashed` to `NearlyCrashed`, where they wait for a local rule.
    pub stand_ins: BTreeMap<Location, Location>,
}

impl Shape {
    pub fn new(automaton: &Automaton, system: &System) -> Result<Self, Unknown> {
        let space = &system.space;
        let edges = system.edges().filter(|(from, to)| from != to).collect_vec();
        let targets = edges.iter().copied().into_group_map();
        let targets = |location: Location| {
            targets.get(&space.location(location)).map_or(&[][..], Vec::as_slice)
        };
        let budgeted = |rule: &Transition| {
            rule.guard.demands().any(|literal| {
                space.direction(literal) == Direction::Falling && rule.effect_on(literal) < 0
            })
        };
        let arrivals = system.transitions.iter().into_group_map_by(|rule| rule.to);
        let is_crash = |location: Var| {
            arrivals.get(&location).is_some_and(|rules| rules.iter().all(|rule| budgeted(rule)))
                && !system.moves().any(|edge| edge.to == location && edge.from != location)
        };
        let finals = automaton.locations().filter(|&location| targets(location).is_empty());
        let entered: BTreeSet<_> = edges.iter().map(|edge| edge.1).collect();
        let crashed = finals.filter(|&location| {
            let var = space.location(location);
            is_crash(var) || automaton.is_initial(location) && entered.contains(&var)
        });
        let crashed = crashed.collect_vec();
        let is_sink = |&to: &Var| crashed.iter().any(|&sink| space.location(sink) == to);
        let (mut entries, mut exits, mut bystanders, mut inner) = Default::default();
        for location in automaton.locations() {
            let role: &mut Vec<_> =
                match (automaton.is_initial(location), targets(location).is_empty()) {
                    (true, true) => &mut bystanders,
                    (true, false) => &mut entries,
                    (false, _) if crashed.contains(&location) => continue,
                    (false, _) if targets(location).iter().all(is_sink) => &mut exits,
                    (false, _) => &mut inner,
                };
            role.push(location);
        }
        if entries.len().max(exits.len() + crashed.len()) > MAX_PORTS {
            let why =
                format!("a module may have at most {MAX_PORTS} entries and {MAX_PORTS} exits");
            return Err(Unknown::Unsupported(why));
        }
        let flow = Flow::new(space.size(), edges.into_iter());
        let paths = entries.iter().flat_map(|&entry| {
            let reachable = flow.reachable([space.location(entry)]);
            let ends = automaton.locations();
            let ends = ends.filter(move |&location| {
                location == entry || reachable[space.location(location).index()]
            });
            ends.map(move |end| (entry, end))
        });
        let (paths, stand_ins) = (paths.collect(), BTreeMap::new());
        Ok(Self { paths, entries, exits, crashed, bystanders, inner, stand_ins })
    }

    /// The entries from which a path leads to `location`.
    pub fn entries_before(&self, location: Location) -> Vec<Location> {
        self.entries
            .iter()
            .copied()
            .filter(|&entry| self.paths.contains(&(entry, location)))
            .collect()
    }

    /// Where the step puts the processes that end in one of `ends`.
    pub fn targets(&self, ends: &[Location]) -> BTreeSet<Location> {
        ends.iter().map(|end| *self.stand_ins.get(end).unwrap_or(end)).collect()
    }

    fn settled(&self) -> Formula {
        total(&self.inner).equals(0)
    }

    /// That some process has a result while another has not started, with none in between.
    pub fn half_done(&self) -> Formula {
        self.settled() & total(&self.exits).above(0) & total(&self.entries).above(0)
    }

    /// That all processes are through, and some have a result.
    pub fn done(&self) -> Formula {
        self.settled() & total(&self.exits).above(0) & total(&self.entries).equals(0)
    }
}

pub(super) fn total(locations: &[Location]) -> Linear {
    locations.iter().copied().sum()
}
