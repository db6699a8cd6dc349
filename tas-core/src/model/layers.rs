//! Layering (Eichler and Jacobs, Definition 7 and Algorithm 3).
//!
//! In a layered automaton local rules never lead to an earlier layer, and sends and receives lead
//! to a later one, except that a sink may receive and stay. So with `m` layers a run has at most
//! `m - 1` global steps, and reachability is decidable.

use itertools::Itertools;
use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use tas_model::{Location, Move};

use super::wrappers::Automaton;

/// The locations of a layered automaton, from the first layer to the last. No layer is empty.
pub type Layers = Vec<Vec<Location>>;

/// A cycle through a global rule, which lets a run take any number of global steps.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the global rule `{rule}` lies on the cycle {}", cycle.join(" => "))]
pub struct NotLayered {
    /// The name of the global rule that takes the cycle's first step.
    pub rule: String,
    /// The names of the locations on the cycle. The first is repeated at the end.
    pub cycle: Vec<String>,
}

impl Automaton {
    /// Splits the locations into as few layers as possible.
    ///
    /// # Errors
    ///
    /// The offending cycle, if the automaton is not layered.
    pub fn layers(&self) -> Result<Layers, NotLayered> {
        let (graph, sinks) = self.step_graph();
        let components = kosaraju_scc(&graph);
        let mut component_of = vec![0; graph.node_count()];
        for (component, nodes) in components.iter().enumerate() {
            nodes.iter().for_each(|node| component_of[node.index()] = component);
        }
        let mut level = vec![0; components.len()];
        // The components come in reverse topological order.
        for (here, nodes) in components.iter().enumerate().rev() {
            for edge in nodes.iter().flat_map(|&node| graph.edges(node)) {
                let there = component_of[edge.target().index()];
                if let (Some(rule), true) = (edge.weight(), here == there) {
                    let back =
                        astar(&graph, edge.target(), |node| node == edge.source(), |_| 1, |_| 0);
                    let nodes = [edge.source()].into_iter().chain(back.unwrap_or_default().1);
                    let cycle =
                        nodes.map(|node| self.location_name(graph[node]).to_owned()).collect();
                    return Err(NotLayered { rule: (*rule).to_owned(), cycle });
                }
                level[there] = level[there].max(level[here] + usize::from(edge.weight().is_some()));
            }
        }
        // Sinks that receive must lie beyond every location that sends.
        let last = level.iter().copied().max().unwrap_or(0);
        let level_of = |location: &Location| {
            if sinks[location.index()] { last } else { level[component_of[location.index()]] }
        };
        let by_level = self.locations().sorted_by_key(level_of).chunk_by(level_of);
        Ok(by_level.into_iter().map(|(_, layer)| layer.collect()).collect())
    }

    /// All steps but idle ones and the receive self-loops of sinks, with the names of the global
    /// ones, and for each location whether it is a sink with such a self-loop.
    fn step_graph(&self) -> (DiGraph<Location, Option<&str>>, Vec<bool>) {
        let mut graph = DiGraph::new();
        self.locations().for_each(|location| _ = graph.add_node(location));
        let node = |location: Location| NodeIndex::new(location.index());
        for rule in self.rules().iter().filter(|rule| !rule.is_idle()) {
            graph.add_edge(node(rule.from), node(rule.to), None);
        }
        let mut stays = Vec::new();
        for rule in self.global_rules() {
            for (index, Move { from, to }) in rule.moves().enumerate() {
                if from == to && index >= rule.sends.len() {
                    stays.push((node(from), rule.name.as_str()));
                } else {
                    graph.add_edge(node(from), node(to), Some(rule.name.as_str()));
                }
            }
        }
        let mut sinks = vec![false; graph.node_count()];
        for (location, rule) in stays {
            if graph.edges(location).next().is_none() {
                sinks[location.index()] = true;
            } else {
                graph.add_edge(location, location, Some(rule));
            }
        }
        (graph, sinks)
    }
}
