//! The graph of a system's locations.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Dfs;
use rustc_hash::FxHashSet;

use super::{System, Transition};
use crate::logic::Var;

/// A graph with a node for each variable, of which only the locations have edges.
pub(crate) struct Flow(DiGraph<(), ()>);

impl Flow {
    pub fn new(size: usize, edges: impl Iterator<Item = (Var, Var)>) -> Self {
        let mut graph = DiGraph::with_capacity(size, edges.size_hint().0);
        (0..size).for_each(|_| _ = graph.add_node(()));
        edges.for_each(|(from, to)| _ = graph.add_edge(node(from), node(to), ()));
        Self(graph)
    }

    /// The locations that some path leads to from `sources`, these included.
    pub fn reachable(&self, sources: impl IntoIterator<Item = Var>) -> FixedBitSet {
        let mut search = Dfs::empty(&self.0);
        search.stack.extend(sources.into_iter().map(node));
        while search.next(&self.0).is_some() {}
        search.discovered
    }
}

/// Like [`Flow::reachable`], for a few `edges` of what may be a large system.
pub(crate) fn closure(
    sources: impl Iterator<Item = Var>,
    edges: impl Iterator<Item = (Var, Var)>,
) -> FxHashSet<Var> {
    let (mut open, mut edges) = (sources.collect_vec(), edges.into_group_map());
    let mut seen = FxHashSet::default();
    while let Some(next) = open.pop() {
        if seen.insert(next) {
            open.extend(edges.remove(&next).unwrap_or_default());
        }
    }
    seen
}

/// The strongly connected components, each with the length of the longest path to it.
pub(super) fn leveled_components(graph: &DiGraph<(), ()>) -> Vec<(usize, Vec<NodeIndex>)> {
    let mut levels = vec![0; graph.node_count()];
    let components = kosaraju_scc(graph).into_iter().rev().map(|component| {
        let level = component.iter().map(|node| levels[node.index()]).max().unwrap_or(0);
        for next in component.iter().flat_map(|&node| graph.neighbors(node)) {
            levels[next.index()] = levels[next.index()].max(level + 1);
        }
        (level, component)
    });
    components.collect()
}

fn node(var: Var) -> NodeIndex {
    NodeIndex::new(var.index())
}

/// The position of each location's strongly connected component, in an order that no local rule
/// goes against.
pub(crate) struct Ranks(Vec<usize>);

impl Ranks {
    pub fn of(&self, location: Var) -> usize {
        self.0[location.index()]
    }

    pub fn on_cycle(&self, transition: &Transition) -> bool {
        self.of(transition.from) == self.of(transition.to)
    }
}

impl System {
    /// The graph of the local rules.
    pub(super) fn flow(&self) -> Flow {
        Flow::new(self.space.size(), self.transitions.iter().map(|rule| (rule.from, rule.to)))
    }

    /// For each variable, the positions of the `lists` that have it, in order.
    pub fn index(
        &self,
        lists: impl Iterator<Item = impl IntoIterator<Item = Var>>,
    ) -> Vec<Vec<usize>> {
        let mut users = vec![Vec::new(); self.space.size()];
        for (position, list) in lists.enumerate() {
            list.into_iter().for_each(|var| users[var.index()].push(position));
        }
        users.iter_mut().for_each(Vec::dedup);
        users
    }

    /// For each location, the indices of the local rules out of it.
    pub fn leaving(&self) -> Vec<Vec<usize>> {
        self.index(self.transitions.iter().map(|rule| [rule.from]))
    }

    pub fn ranks(&self) -> Ranks {
        // By distance from the start and then by index, so that runs depend on the model alone.
        let mut components = leveled_components(&self.flow().0);
        components
            .sort_by_cached_key(|(level, component)| (*level, component.iter().min().copied()));
        let mut ranks = vec![0; self.space.size()];
        for (rank, (_, component)) in components.iter().enumerate() {
            component.iter().for_each(|node| ranks[node.index()] = rank);
        }
        Ranks(ranks)
    }

    /// The locations where processes may start.
    pub fn initial(&self) -> Vec<Var> {
        let mut empty = FixedBitSet::with_capacity(self.space.size());
        empty.extend(self.start.zeros().map(Var::index));
        self.space.location_vars().filter(|var| !empty[var.index()]).collect()
    }

    /// The locations that some path of local and global rules leads to.
    pub fn occupiable(&self) -> FixedBitSet {
        Flow::new(self.space.size(), self.edges()).reachable(self.initial())
    }

    /// The two ends of each local rule, send and receive.
    pub fn edges(&self) -> impl Iterator<Item = (Var, Var)> {
        let local = self.transitions.iter().map(|rule| (rule.from, rule.to));
        local.chain(self.moves().map(|edge| (edge.from, edge.to)))
    }

    pub(super) fn without_unreachable(mut self) -> Self {
        let occupiable = self.occupiable();
        self.transitions.retain(|rule| occupiable[rule.from.index()]);
        self
    }
}
