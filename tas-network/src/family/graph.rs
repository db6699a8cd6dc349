//! One given network.

use indexmap::IndexMap;
use itertools::Itertools;
use petgraph::graphmap::UnGraphMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use tas_core::verdict::{Error, Stop};

use super::balance;
use super::interface::{
    Family, Feature, Start, check_features, check_node_count, check_pair, wrong_size,
};
use crate::instance::{Edge, End, Instance, Node};
use crate::invariant::count;
use crate::meter::Meter;
use crate::mistake::Mistake;
use crate::plan::Plan;
use crate::port::Port;
use crate::process::Process;

/// A node and one of its variables.
type Socket = (usize, usize);
type Joins = UnGraphMap<Socket, (), FxBuildHasher>;

pub struct Graph {
    /// Each with the number of nodes that run it.
    processes: IndexMap<Process, usize, FxBuildHasher>,
    instance: Instance,
}

impl Graph {
    /// Ports that are joined, directly or through others, become one edge.
    pub fn new(programs: Vec<Process>, joins: Vec<[(usize, Port); 2]>) -> Result<Self, Error> {
        if check_node_count(Some(programs.len()))? == 0 {
            return Err(Error::Vacuous("the graph has no nodes".into()));
        }
        let (mut processes, mut nodes) = (IndexMap::<_, usize, _>::default(), Vec::new());
        for process in programs {
            // Equal processes become one, so that it is prepared once.
            let entry = processes.entry(process);
            check_features(entry.key(), "a node of a graph", &[Feature::Ports])?;
            nodes.push(Node::numbered(entry.key(), nodes.len()));
            *entry.or_default() += 1;
        }

        let mut joined = Joins::default();
        for [(from, out), (to, into)] in joins {
            let (source, target) = (&nodes[from], &nodes[to]);
            let (out, into) = (resolve(source, out)?, resolve(target, into)?);
            check_pair([(&source.process, out), (&target.process, into)])?;
            if from == to {
                return Err(Mistake::OwnNeighbour { node: source.name.clone() }.into());
            }
            joined.add_edge((from, out), (to, into), ());
        }
        let (mut edges, mut placed) = (Vec::new(), FxHashSet::default());
        for (index, node) in nodes.iter().enumerate() {
            for socket in node.process.ports().map(|port| (index, port)) {
                if !placed.contains(&socket) {
                    let edge = edge_at(socket, &nodes, &joined)?;
                    placed.extend(edge.ends.iter().map(|end| (end.node, end.variable)));
                    edges.push(edge);
                }
            }
        }
        let name = format!("the graph of {}", count(nodes.len(), "node"));
        Ok(Self { processes, instance: Instance::new(name, nodes, edges) })
    }
}

fn resolve(node: &Node, port: Port) -> Result<usize, Mistake> {
    node.process.resolve(port).map_err(|mut mistake| {
        if let Mistake::ForeignPort { process, .. } = &mut mistake {
            process.clone_from(&node.name);
        }
        mistake
    })
}

/// Collects the sockets connected to `start`. Each join turns the value into its mirror image.
fn edge_at(start: Socket, nodes: &[Node], joined: &Joins) -> Result<Edge, Mistake> {
    let (node, variable) = (&nodes[start.0], &nodes[start.0].process.variables()[start.1]);
    let port = || format!("`{}` of {}", variable.name, node.name);
    let mut ends = IndexMap::<_, _, FxBuildHasher>::from_iter([(start, false)]);
    let mut next = 0;
    while let Some((&socket, &is_mirrored)) = ends.get_index(next) {
        next += 1;
        let opposite = variable.domain.has_mirror() && !is_mirrored;
        if joined.neighbors(socket).any(|other| *ends.entry(other).or_insert(opposite) != opposite)
        {
            return Err(Mistake::OddCycle { port: port() });
        }
    }
    let mut neighbours = ends.keys().map(|(node, _)| *node).sorted().tuple_windows();
    if let Some((twice, _)) = neighbours.find(|(node, next)| node == next) {
        return Err(Mistake::OwnNeighbour { node: nodes[twice].name.clone() });
    } else if ends.len() == 1 {
        return Err(Mistake::Unpaired(format!("{} is joined to nothing", port())));
    }
    let end = |((node, variable), mirrored)| End { node, variable, mirrored };
    Ok(Edge { ends: ends.into_iter().map(end).collect() })
}

impl Family for Graph {
    fn processes(&self) -> Vec<(&Process, usize)> {
        self.processes.iter().map(|(process, nodes)| (process, *nodes)).collect()
    }

    fn coverage(&self) -> String {
        self.instance.name().to_owned()
    }

    fn plan(&self, uses_symmetries: bool, meter: &mut Meter) -> Result<Option<Plan>, Stop> {
        balance::reduce(&self.instance, uses_symmetries, meter).map(Some)
    }

    fn sizes(&self, _: usize) -> Box<dyn Iterator<Item = Vec<usize>> + '_> {
        Box::new(std::iter::once(Vec::new()))
    }

    fn instance(&self, size: &[usize]) -> Result<Instance, Mistake> {
        if size.is_empty() { Ok(self.instance.clone()) } else { Err(wrong_size(size, "give `[]`")) }
    }

    fn start(&self) -> Start {
        Start::Within(0)
    }

    fn is_single(&self) -> bool {
        true
    }
}
