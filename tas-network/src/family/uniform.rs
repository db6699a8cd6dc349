//! Rings, tori and cube-connected cycles.
//!
//! All nodes look alike and neighbours share one edge, so one slot with a link for each port serves
//! every size. On a side of 2, one neighbour shares two edges. Its steps are then two single-edge
//! changes in a row, so the invariant covers that too. A side of 1 would make two ports one
//! variable, and is refused.

use std::collections::BTreeSet;

use itertools::Itertools;
use petgraph::algo::{has_path_connecting, toposort};
use petgraph::graphmap::DiGraphMap;
use tas_core::verdict::Stop;

use super::interface::{
    Crowd, Family, Feature, Start, check_features, check_node_count, check_pair, namesake,
    wrong_size,
};
use crate::instance::{Edge, End, Instance, Medium, Node};
use crate::meter::Meter;
use crate::mistake::Mistake;
use crate::plan::{Coupling, Link, Plan, Shared};
use crate::port::{Port, Role};
use crate::process::Process;

/// Up to how many nodes a torus or a cube must have an instance with an initial state.
const MAX_NODES_TO_START: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// A ring is a torus with one axis.
    Torus,
    /// The first pair of ports runs along a cycle, and the second is the cube port twice.
    CubeConnectedCycles,
}

pub struct Uniform {
    shape: Shape,
    process: Process,
    /// The second port of each pair meets the first port of the next node.
    pairs: Vec<(usize, usize)>,
    /// What node 0 of a ring runs instead, with its left and right ports.
    head: Option<(Process, [usize; 2])>,
}

impl Uniform {
    pub fn new(
        shape: Shape,
        process: Process,
        down: Vec<Port>,
        up: Vec<Port>,
    ) -> Result<Self, Mistake> {
        check_features(&process, "a node of a ring, torus or cube", &[Feature::Ports])?;
        let name = process.name();
        let unpaired = |why| Mistake::Unpaired(format!("in `{name}`, {why}"));
        if down.len() != up.len() || down.is_empty() {
            return Err(unpaired(format!("{} lead down and {} lead up", down.len(), up.len())));
        }
        let mut pairs = Vec::new();
        for (down, up) in down.into_iter().zip(up) {
            let (down, up) = (process.resolve(down)?, process.resolve(up)?);
            check_pair([(&process, down), (&process, up)])?;
            pairs.push((down, up));
        }
        let mut used = pairs.iter().flat_map(|&(down, up)| [down, up]).collect_vec();
        if shape == Shape::CubeConnectedCycles {
            used.pop();
        }
        for port in process.ports() {
            let name = &process.variables()[port].name;
            match used.iter().filter(|joined| **joined == port).count() {
                0 => return Err(unpaired(format!("`{name}` is joined to nothing"))),
                1 => {}
                _ => return Err(unpaired(format!("`{name}` is joined more than once"))),
            }
        }
        Ok(Self { shape, process, pairs, head: None })
    }

    fn is_ring(&self) -> bool {
        self.pairs.len() == 1
    }

    /// The same ring, of which one node runs `head`.
    pub fn with_head(mut self, head: Process) -> Result<Self, Mistake> {
        check_features(&head, "the head of a ring", &[Feature::Ports])?;
        head.ports().try_for_each(|port| namesake(&head, port, &self.process).map(drop))?;
        let (left, right) = self.pairs[0];
        let ports = [namesake(&self.process, left, &head)?, namesake(&self.process, right, &head)?];
        self.head = Some((head, ports));
        Ok(self)
    }

    /// The process of `node`, and its ports that lead down and up along `axis`.
    fn at(&self, node: usize, axis: usize) -> (&Process, [usize; 2]) {
        match &self.head {
            Some((head, ports)) if node == 0 => (head, *ports),
            _ => (&self.process, self.pairs[axis].into()),
        }
    }

    fn edge(&self, axis: usize, node: usize, next: usize) -> Edge {
        let ((process, [_, up]), (_, [down, _])) = (self.at(node, axis), self.at(next, axis));
        let mirrored = process.variables()[up].domain.has_mirror();
        let first = End { node, variable: up, mirrored: false };
        Edge { ends: vec![first, End { node: next, variable: down, mirrored }] }
    }

    fn torus(&self, sides: &[usize]) -> Result<Instance, Mistake> {
        if sides.len() != self.pairs.len() {
            return Err(wrong_size(sides, "give the number of nodes along each axis"));
        }
        if sides.iter().any(|side| *side < 2) {
            let why = match self.is_ring() {
                true => {
                    "a ring needs at least 2 nodes, or two ports of one node would be one variable"
                }
                false => {
                    "each side of a torus needs at least 2 nodes, or two ports of one node would be one variable"
                }
            };
            return Err(wrong_size(sides, why));
        }
        let count = check_node_count(self.node_count(sides))?;
        let mut edges = Vec::new();
        let mut stride = count;
        for (axis, &side) in sides.iter().enumerate() {
            stride /= side;
            edges.extend((0..count).map(|node| {
                let at = node / stride % side;
                self.edge(axis, node, node - at * stride + (at + 1) % side * stride)
            }));
        }
        let points = sides.iter().map(|side| 0..*side).multi_cartesian_product();
        let nodes = points
            .enumerate()
            .map(|(node, point)| Node::numbered(self.at(node, 0).0, point.iter().format(",")));
        let name = if self.is_ring() {
            format!("a ring of {count} nodes")
        } else {
            format!("a torus of {} nodes", sides.iter().format("×"))
        };
        Ok(Instance::new(name, nodes.collect(), edges))
    }

    fn cycles(&self, size: &[usize]) -> Result<Instance, Mistake> {
        let &[k @ (3..)] = size else {
            return Err(wrong_size(size, "give one dimension of 3 or more"));
        };
        check_node_count(self.node_count(size))?;
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        for (x, y) in (0..1usize << k).cartesian_product(0..k) {
            nodes.push(Node::numbered(&self.process, format_args!("{x},{y}")));
            edges.push(self.edge(0, x * k + y, x * k + (y + 1) % k));
            if x & 1 << y == 0 {
                edges.push(self.edge(1, x * k + y, (x | 1 << y) * k + y));
            }
        }
        Ok(Instance::new(format!("the cube-connected cycles of dimension {k}"), nodes, edges))
    }

    fn node_count(&self, size: &[usize]) -> Option<usize> {
        match self.shape {
            Shape::Torus => size.iter().copied().try_fold(1, usize::checked_mul),
            Shape::CubeConnectedCycles => {
                2usize.checked_pow(size[0].try_into().ok()?)?.checked_mul(size[0])
            }
        }
    }
}

impl Family for Uniform {
    fn processes(&self) -> Vec<(&Process, usize)> {
        self.head.iter().map(|(head, _)| (head, 1)).chain([(&self.process, usize::MAX)]).collect()
    }

    fn coverage(&self) -> String {
        match (self.shape, self.pairs.len()) {
            (Shape::Torus, 1) => "every ring of 2 or more nodes".to_owned(),
            (Shape::Torus, axes) => {
                format!("every torus of dimension {axes} with sides of 2 or more")
            }
            _ => "the cube-connected cycles of every dimension from 3".to_owned(),
        }
    }

    fn plan(&self, _: bool, _: &mut Meter) -> Result<Option<Plan>, Stop> {
        // A head has slot 0, and is not its own neighbour.
        let slots = if self.head.is_some() { &[(0, 1), (1, 0), (1, 1)][..] } else { &[(0, 0)] };
        let mut links = Vec::new();
        for (&(target, source), axis) in slots.iter().cartesian_product(0..self.pairs.len()) {
            let ((_, [down, up]), (neighbour, theirs)) =
                (self.at(target, axis), self.at(source, axis));
            // The cube port leads both down and up, and is one link.
            for (ours, theirs) in [(down, theirs[1]), (up, theirs[0])].into_iter().dedup() {
                if neighbour.0.roles[theirs] == Role::Port {
                    let pattern = vec![Shared { target: ours, source: theirs, mirrored: true }];
                    links.push(Link { target, source, pattern, neighbour: None });
                }
            }
        }
        let plan = Plan::by_process(&self.processes(), Coupling::Links(links));
        Ok(Some(Plan { links_are_certain: self.head.is_none(), ..plan }))
    }

    /// Views see a ring from its head. If it has none, node 0 serves, since all nodes are alike.
    fn crowd(&self) -> Option<Crowd> {
        let ((control, head), (user, ports)) = (self.at(0, 0), self.at(1, 0));
        let medium = Medium::Ring { head, user: ports };
        self.is_ring().then(|| Crowd { medium, control: Some(control.clone()), user: user.clone() })
    }

    fn sizes(&self, nodes: usize) -> Box<dyn Iterator<Item = Vec<usize>> + '_> {
        let least = if self.shape == Shape::Torus { vec![2; self.pairs.len()] } else { vec![3] };
        let mut queue = BTreeSet::from([(0, least)]);
        Box::new(std::iter::from_fn(move || {
            let (_, size) = queue.pop_first()?;
            for axis in 0..size.len() {
                let mut larger = size.clone();
                larger[axis] += 1;
                let count = self.node_count(&larger).filter(|count| *count <= nodes);
                queue.extend(count.map(|count| (count, larger)));
            }
            Some(size)
        }))
    }

    fn instance(&self, size: &[usize]) -> Result<Instance, Mistake> {
        if self.shape == Shape::Torus { self.torus(size) } else { self.cycles(size) }
    }

    fn start(&self) -> Start {
        // What a node in an initial state has on the two edges of an axis, seen from one direction.
        let edges = |node: usize, axis: usize, code: u64| {
            let (process, ports) = self.at(node, axis);
            let [down, up] = ports.map(|port| &process.variables()[port]);
            (down.get(code), up.view(code, true))
        };
        let fits_itself = |code: &u64| {
            (0..self.pairs.len()).map(|axis| edges(1, axis, *code)).all(|(down, up)| down == up)
        };
        let exists = if self.head.is_none() && self.process.initial().iter().any(fits_itself) {
            true
        } else if self.is_ring() {
            // An initial ring is a closed walk through the values of edges.
            let walks: DiGraphMap<u64, ()> =
                self.process.initial().iter().map(|code| edges(1, 0, *code)).collect();
            let closes = |code: &u64| {
                let (left, right) = edges(0, 0, *code);
                walks.neighbors(right).any(|next| has_path_connecting(&walks, next, left, None))
            };
            self.head.as_ref().map_or_else(
                || toposort(&walks, None).is_err(),
                |(head, _)| head.initial().iter().any(closes),
            )
        } else {
            return Start::Within(MAX_NODES_TO_START);
        };
        if exists { Start::Exists } else { Start::Never }
    }
}
