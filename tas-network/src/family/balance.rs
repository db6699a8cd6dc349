//! The greatest balance relation of a network, by partition refinement.
//!
//! A *frame* is a node with its ports renamed by one of its symmetries. Two frames stay in one class
//! while they run the same process and, for each neighbour that can write to one of them, the other
//! has a neighbour of the same class on *exactly* the same ports. Such frames obey the same
//! equations, so they have the same invariant. Asking only that the ports of one neighbour be
//! among those of the other would be unsound for edges with three ends.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tas_core::verdict::{Stop, Unknown};

use crate::instance::{Edge, End, Instance};
use crate::meter::Meter;
use crate::plan::{Coupling, Link, Plan, Shared, Slot};
use crate::port::Role;
use crate::symmetry::{Renaming, group};

/// The classes of the neighbours that point to a frame, each with the edges that it shares.
type Signature = Vec<(usize, Vec<Shared>)>;

type Nodes = IndexSet<usize, FxBuildHasher>;

struct Class {
    size: usize,
    /// What all members had when they were last looked at.
    signature: Signature,
}

#[derive(Default)]
struct Refinement {
    /// For each node, its symmetries.
    groups: Vec<Rc<[Renaming]>>,
    /// For each node, the nodes that point to it, with the shared edges.
    sources: Vec<Vec<(usize, Vec<Shared>)>>,
    /// For each node and each of its symmetries, the class of that frame.
    class_of: Vec<Vec<usize>>,
    classes: Vec<Class>,
}

/// One slot for each orbit, with the links into its first node.
pub(super) fn reduce(
    instance: &Instance,
    uses_symmetries: bool,
    meter: &mut Meter,
) -> Result<Plan, Stop> {
    let mut refinement = Refinement::by_process(instance, uses_symmetries, meter)?;
    let mut targets = vec![Vec::new(); instance.nodes.len()];
    for (node, sources) in refinement.sources.iter().enumerate() {
        sources.iter().for_each(|(source, _)| targets[*source].push(node));
    }
    let mut stale: Nodes = (0..instance.nodes.len()).collect();
    while !stale.is_empty() {
        let moved = refinement.split(&stale, *meter)?;
        stale = moved.iter().flat_map(|node| &targets[*node]).copied().collect();
    }
    Ok(refinement.plan(instance, uses_symmetries))
}

impl Refinement {
    fn by_process(
        instance: &Instance,
        uses_symmetries: bool,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let mut this = Self::default();
        let writes =
            |end: &&End| instance.nodes[end.node].process.0.roles[end.variable] == Role::Port;
        let nodes = |edge: &Edge| edge.ends.iter().filter(writes).map(|end| end.node).collect();
        let writers: Vec<Vec<_>> = instance.edges.iter().map(nodes).collect();
        let mut known = IndexMap::<_, Rc<[Renaming]>, FxBuildHasher>::default();
        for (index, node) in instance.nodes.iter().enumerate() {
            if !known.contains_key(&node.process) {
                known.insert(&node.process, group(&node.process, uses_symmetries)?.into());
                this.classes.push(Class { size: 0, signature: Signature::new() });
            }
            let (class, _, group) = known.get_full(&node.process).expect("it was just inserted");
            let sources = sources(instance, &writers, index, meter)?;
            meter.allocate(group.len() * (128 + 96 * sources.len()))?;
            this.classes[class].size += group.len();
            this.class_of.push(vec![class; group.len()]);
            this.groups.push(group.clone());
            this.sources.push(sources);
        }
        Ok(this)
    }

    /// Splits the classes by the signatures of the `stale` nodes, the only ones whose signatures
    /// can have changed. Returns the nodes with a frame that has changed class.
    fn split(&mut self, stale: &Nodes, mut meter: Meter) -> Result<Nodes, Unknown> {
        type Parts = IndexMap<Signature, Vec<(usize, usize)>, FxBuildHasher>;
        let mut leaving = BTreeMap::<usize, Parts>::new();
        for &node in stale {
            for (frame, signature) in self.signatures(node, &mut meter)?.into_iter().enumerate() {
                let class = self.class_of[node][frame];
                if signature != self.classes[class].signature {
                    let parts = leaving.entry(class).or_default();
                    parts.entry(signature).or_default().push((node, frame));
                    self.classes[class].size -= 1;
                }
            }
        }
        let mut moved = Nodes::default();
        for (class, mut parts) in leaving {
            parts.sort_by_cached_key(|_, frames| std::cmp::Reverse(frames.len()));
            for (signature, frames) in parts {
                let part = Class { size: frames.len(), signature };
                // The largest part takes over an emptied class, so its neighbours stay fresh.
                if self.classes[class].size == 0 {
                    self.classes[class] = part;
                    continue;
                }
                for (node, frame) in frames {
                    self.class_of[node][frame] = self.classes.len();
                    moved.insert(node);
                }
                self.classes.push(part);
            }
        }
        Ok(moved)
    }

    /// The signature of each frame of `node`. A neighbour appears as the least of its frames.
    fn signatures(&self, node: usize, meter: &mut Meter) -> Result<Vec<Signature>, Unknown> {
        let mut signatures = vec![Signature::new(); self.groups[node].len()];
        for (source, pattern) in &self.sources[node] {
            // The least frame depends only on the order in which the source's ports are listed.
            let mut least = FxHashMap::default();
            for (signature, renaming) in signatures.iter_mut().zip(&*self.groups[node]) {
                meter.tick()?;
                let renamed =
                    pattern.iter().map(|edge| Shared { target: renaming.of(edge.target), ..*edge });
                let mut pattern = renamed.sorted_unstable().collect_vec();
                let ports = pattern.iter().map(|edge| edge.source).collect_vec();
                let (class, renaming) = *least
                    .entry(ports)
                    .or_insert_with_key(|ports| self.least_frame(*source, ports));
                pattern.iter_mut().for_each(|edge| edge.source = renaming.of(edge.source));
                signature.push((class, pattern));
            }
        }
        for signature in &mut signatures {
            signature.sort_unstable();
            signature.dedup();
        }
        Ok(signatures)
    }

    fn frames(&self, node: usize) -> impl Iterator<Item = (usize, &Renaming)> {
        self.class_of[node].iter().copied().zip(&*self.groups[node])
    }

    fn least_frame(&self, node: usize, ports: &[usize]) -> (usize, &Renaming) {
        let least = self.frames(node).min_by(|(a, first), (b, second)| {
            let firsts = ports.iter().map(|port| first.of(*port));
            a.cmp(b).then_with(|| firsts.cmp(ports.iter().map(|port| second.of(*port))))
        });
        least.expect("the identity is a symmetry")
    }

    fn plan(&self, instance: &Instance, uses_symmetries: bool) -> Plan {
        let mut slots = IndexMap::<usize, Slot, FxBuildHasher>::default();
        let mut placed = Vec::new();
        for (index, node) in instance.nodes.iter().enumerate() {
            let known = self.frames(index).find(|(class, _)| slots.contains_key(class));
            let (class, renaming) =
                known.unwrap_or((self.class_of[index][0], &self.groups[index][0]));
            let entry = slots.entry(class);
            placed.push((entry.index(), renaming));
            let slot = entry.or_insert_with(|| Slot::new(&node.process));
            slot.members.push((index, renaming.clone()));
        }
        let mut links = Vec::new();
        for (target, slot) in slots.values().enumerate() {
            for (node, pattern) in &self.sources[slot.members[0].0] {
                let (source, renaming) = placed[*node];
                let rename = |edge: &Shared| Shared { source: renaming.of(edge.source), ..*edge };
                let pattern = pattern.iter().map(rename).collect();
                links.push(Link { target, source, pattern, neighbour: Some(*node) });
            }
        }
        let links =
            links.into_iter().unique_by(|link| (link.target, link.source, link.pattern.clone()));
        let (slots, coupling) = (slots.into_values().collect(), Coupling::Links(links.collect()));
        Plan { slots, coupling, uses_symmetries, links_are_certain: true }
    }
}

/// The nodes that write to an edge of `node`, each with all edges that the two share. `writers`
/// has the nodes that write to each edge.
fn sources(
    instance: &Instance,
    writers: &[Vec<usize>],
    node: usize,
    meter: &mut Meter,
) -> Result<Vec<(usize, Vec<Shared>)>, Unknown> {
    let attached = &instance.attached;
    let all = attached[node].iter().flat_map(|(edge, _)| &writers[*edge]);
    let mut sources = Vec::new();
    for source in all.filter(|writer| **writer != node).copied().collect::<Nodes>() {
        let pairs = attached[node].iter().cartesian_product(&attached[source]);
        let shared =
            pairs.filter(|(ours, theirs)| ours.0 == theirs.0).map(|((_, own), (_, other))| {
                let mirrored = own.mirrored != other.mirrored;
                Shared { target: own.variable, source: other.variable, mirrored }
            });
        sources.push((source, shared.collect()));
        meter.tick()?;
        meter.allocate(160)?;
    }
    Ok(sources)
}
