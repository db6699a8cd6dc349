//! The equations whose least solution is the compositional invariant of a family.

use itertools::Itertools;

use super::process::Process;
use super::symmetry::Renaming;

pub(super) struct Plan {
    pub slots: Vec<Slot>,
    pub coupling: Coupling,
    /// Whether the plan relies on the port symmetries that the processes claim.
    pub uses_symmetries: bool,
    /// Whether each node has a neighbour for each link into its slot, in every instance.
    pub links_are_certain: bool,
}

/// A class of nodes that share one set of local states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Slot {
    pub process: Process,
    /// For a graph, its nodes and how each names the ports of the first.
    pub members: Vec<(usize, Renaming)>,
}

/// How the slots affect each other.
pub(super) enum Coupling {
    /// Through the values on edges.
    Links(Vec<Link>),
    /// By synchronising. The last slot holds the users, and one before it the controller.
    Labels,
    /// Through spokes. Slot 0 is the controller and slot 1 the users.
    Star,
}

/// Nodes of the slot `source` can change edges of nodes of the slot `target`.
pub(super) struct Link {
    pub target: usize,
    pub source: usize,
    pub pattern: Vec<Shared>,
    /// In a graph, one such neighbour of the target's first node.
    pub neighbour: Option<usize>,
}

/// One edge that two nodes share: the variable at each end.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Shared {
    pub target: usize,
    pub source: usize,
    pub mirrored: bool,
}

impl Plan {
    /// One slot for each process.
    pub fn by_process(processes: &[(&Process, usize)], coupling: Coupling) -> Self {
        let slots = processes.iter().map(|(process, _)| Slot::new(process)).collect();
        Self { slots, coupling, uses_symmetries: false, links_are_certain: false }
    }
}

impl Slot {
    /// A slot for all nodes that run `process`.
    pub fn new(process: &Process) -> Self {
        Self { process: process.clone(), members: Vec::new() }
    }

    /// The other ways in which its nodes name the ports of the first.
    pub fn renamings(&self) -> impl Iterator<Item = &Renaming> {
        let all = self.members.iter().map(|(_, renaming)| renaming);
        all.filter(|renaming| !renaming.is_identity()).unique()
    }
}

impl Link {
    /// The shared edges of the target in the state `code`, as a code with all else at 0.
    pub fn target_key(&self, slots: &[Slot], code: u64) -> u64 {
        let target = slots[self.target].process.variables();
        let ports = self.pattern.iter().map(|shared| &target[shared.target]);
        ports.map(|port| port.get(code) * port.stride).sum()
    }

    /// The [`Self::target_key`] that agrees with the source in the state `code`.
    pub fn source_key(&self, slots: &[Slot], code: u64) -> u64 {
        let [target, source] = [self.target, self.source].map(|end| slots[end].process.variables());
        let value = |shared: &Shared| source[shared.source].view(code, shared.mirrored);
        self.pattern.iter().map(|shared| value(shared) * target[shared.target].stride).sum()
    }
}
