//! The strongest compositional invariant.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use super::plan::Slot;
use super::process::Process;
use super::state::State;

/// For each class of nodes, a set that holds every local state that such a node can reach.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invariant {
    orbits: Arc<[Orbit]>,
}

/// Nodes that have the same local states, up to the names of symmetric ports.
#[derive(PartialEq, Eq)]
pub struct Orbit {
    slot: Slot,
    states: Vec<u64>,
}

impl Invariant {
    pub(super) fn new(orbits: impl IntoIterator<Item = (Slot, Vec<u64>)>) -> Self {
        Self { orbits: orbits.into_iter().map(|(slot, states)| Orbit { slot, states }).collect() }
    }

    /// One orbit for each process of the family, with a controller or a head first, or those of a
    /// graph in the order of their first nodes.
    pub fn orbits(&self) -> &[Orbit] {
        &self.orbits
    }

    /// The number of local states of each orbit.
    pub fn sizes(&self) -> Vec<usize> {
        self.orbits.iter().map(|orbit| orbit.states.len()).collect()
    }

    /// The local states of the node of a graph that has this index.
    pub fn at_node(&self, node: usize) -> Option<Vec<State>> {
        self.orbits.iter().find_map(|Orbit { slot, states }| {
            let (_, renaming) = slot.members.iter().find(|member| member.0 == node)?;
            let state = |code: &u64| State::new(&slot.process, renaming.code(&slot.process, *code));
            Some(states.iter().map(state).collect())
        })
    }

    /// Such as `2 + 3 local states`.
    pub(super) fn summary(&self) -> String {
        match self.sizes().as_slice() {
            [1] => "1 local state".to_owned(),
            sizes @ ([_] | [_, _]) => format!("{} local states", sizes.iter().format(" + ")),
            sizes => {
                format!("{} local states in {} orbits", sizes.iter().sum::<usize>(), sizes.len())
            }
        }
    }
}

impl Orbit {
    /// What its nodes run.
    pub fn process(&self) -> &Process {
        &self.slot.process
    }

    /// The indices of its nodes in a graph. Empty for the other families.
    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.slot.members.iter().map(|member| member.0)
    }

    /// The local states of its first node, in the order in which they were found.
    pub fn states(&self) -> impl ExactSizeIterator<Item = State> {
        self.states.iter().map(|code| State::unpack(&self.slot.process, *code))
    }
}

/// Such as `1 node` or `2 nodes`.
pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Lists every state, in a fixed order.
impl fmt::Display for Invariant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, orbit) in self.orbits.iter().enumerate() {
            write!(f, "{}{orbit:?}", if index == 0 { "" } else { "\n" })?;
            for code in orbit.states.iter().sorted_unstable() {
                write!(f, "\n  {}", State::unpack(orbit.process(), *code))?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Orbit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.process().name())?;
        if !self.slot.members.is_empty() {
            write!(f, " {}", self.nodes().format(", "))?;
        }
        write!(f, ": {}", count(self.states.len(), "local state"))
    }
}
