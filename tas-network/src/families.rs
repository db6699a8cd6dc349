//! The families that users can build.

use std::sync::Arc;

use petgraph::visit::EdgeRef;
use tas_core::verdict::{Error, Verdict};

use super::claim::Predicate;
use super::family::{Crowd, Family, Graph, Shape, Uniform};
use super::instance::Medium;
use super::invariant::Invariant;
use super::mistake::Mistake;
use super::port::Port;
use super::process::Process;
use super::property::{Property, Witness};

/// A family of networks, or one given network.
///
/// A mistake in the wiring is reported when a property is checked.
#[derive(Clone)]
pub struct Network(Property);

impl Network {
    fn new(family: Result<impl Family + 'static, impl Into<Error>>) -> Self {
        Self(Property::new(family.map(|family| Arc::new(family) as _).map_err(Into::into)))
    }

    /// All rings of 2 or more nodes. Each node's `right` meets the next node's `left`.
    pub fn ring(process: Process, left: Port, right: Port) -> Self {
        Self::torus(process, left, right)
    }

    /// All rings of 2 or more nodes, of which one runs `head`. Its ports have the same names as
    /// `left` and `right`, which are ports of `process`.
    pub fn ring_with_head(head: Process, process: Process, left: Port, right: Port) -> Self {
        let ring = Uniform::new(Shape::Torus, process, vec![left], vec![right]);
        Self::new(ring.and_then(|ring| ring.with_head(head)))
    }

    /// All tori with one axis for each pair of ports and with sides of 2 or more. Along an axis,
    /// each node's port in `up` meets the next node's port in `down`.
    pub fn torus(
        process: Process,
        down: impl IntoIterator<Item = Port>,
        up: impl IntoIterator<Item = Port>,
    ) -> Self {
        let (down, up) = (Vec::from_iter(down), Vec::from_iter(up));
        Self::new(Uniform::new(Shape::Torus, process, down, up))
    }

    /// The cube-connected cycles of every dimension from 3. Along a cycle `next` meets `previous`,
    /// and between cycles `cube` meets `cube`.
    pub fn cube_connected_cycles(process: Process, previous: Port, next: Port, cube: Port) -> Self {
        let (down, up) = (vec![previous, cube], vec![next, cube]);
        Self::new(Uniform::new(Shape::CubeConnectedCycles, process, down, up))
    }

    /// One network. The weight of an edge names the port of its source and that of its target.
    ///
    /// A port that is joined several times makes one variable with three or more ends.
    pub fn graph<D: petgraph::EdgeType, I: petgraph::graph::IndexType>(
        graph: &petgraph::Graph<Process, (Port, Port), D, I>,
    ) -> Self {
        let joins = graph.edge_references().map(|edge| {
            [(edge.source().index(), edge.weight().0), (edge.target().index(), edge.weight().1)]
        });
        Self::new(Graph::new(graph.node_weights().cloned().collect(), joins.collect()))
    }

    /// The same network, reduced as if no process had `symmetric` ports. This is for tests.
    #[doc(hidden)]
    #[must_use]
    pub fn ignoring_symmetries(mut self) -> Self {
        self.0.uses_symmetries = false;
        self
    }

    /// Any number of users, and perhaps a controller, that send messages to each other in
    /// synchronised steps.
    pub fn synchronised(control: impl Into<Option<Process>>, user: Process) -> Self {
        Self::new(Crowd::synchronised(control.into(), user))
    }

    /// A leader and any number of contributors. Ports of the same name are one register.
    pub fn shared_memory(leader: Process, contributor: Process) -> Self {
        Self::new(Crowd::shared_memory(leader, contributor))
    }

    /// A controller with `spokes`, and one or more users with one port each.
    pub fn star(control: Process, user: Process) -> Self {
        Self::new(Crowd::star(control, user))
    }

    /// One or more nodes with one port each, which all others have as `spokes`.
    pub fn clique(process: Process) -> Self {
        Self::new(Crowd::peers(Medium::Clique, process))
    }

    /// One or more nodes in a row, with one port each. A node has the ports of those before it in
    /// its first `spokes` variable, and those of the nodes after it in its second.
    pub fn line(process: Process) -> Self {
        Self::new(Crowd::peers(Medium::Line, process))
    }

    /// The claim that `predicate` always holds, of all distinct nodes that run the processes that
    /// it takes.
    pub fn always<Nodes>(&self, predicate: impl Predicate<Nodes>) -> Property {
        self.0.clone().and(predicate)
    }

    /// The claim that some step is enabled in every reachable state.
    pub fn deadlock_free(&self) -> Property {
        self.0.clone().and_deadlock_free()
    }

    /// The claim that some distinct nodes can come to satisfy `predicate`.
    pub fn eventually<Nodes>(&self, predicate: impl Predicate<Nodes>) -> Witness {
        Witness::new(self.always(predicate))
    }

    /// The strongest compositional invariant, within the default [`Limits`](tas_core::limits::Limits).
    ///
    /// # Errors
    ///
    /// As for [`Property::check`], and if the time or the memory runs out.
    pub fn invariant(&self) -> Result<Invariant, Error> {
        match self.0.check_compositional()? {
            Verdict::Holds(proof) => Ok(proof.invariant),
            other => Err(Mistake::Unfinished(other.to_string()).into()),
        }
    }
}
