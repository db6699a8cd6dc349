//! What can happen after 0, 1, 2, … global steps.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::{Broadcast, Edge, System, Transition};

/// The part of a run between two global steps.
pub(crate) struct Phase<'a> {
    /// The locations that can be occupied.
    pub occupiable: FixedBitSet,
    /// The local rules that can fire.
    pub transitions: Vec<&'a Transition>,
    /// The global rules that can end it.
    pub broadcasts: Vec<&'a Broadcast>,
}

impl Phase<'_> {
    /// The sends and receives that can end it.
    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        let moves = self.broadcasts.iter().flat_map(|rule| &rule.moves).copied();
        moves.filter(|edge| self.occupiable[edge.from.index()]).unique()
    }
}

impl System {
    /// The phases, in order. They come to an end if the automaton is layered, because every global
    /// step needs a sender.
    pub fn phases(&self) -> impl Iterator<Item = Phase<'_>> {
        let flow = self.flow();
        let mut entries = Some(self.initial());
        let senders = self.broadcasts.iter().map(|rule| rule.sends().map(|edge| edge.from));
        let (leaving, sending) = (self.leaving(), self.index(senders));
        std::iter::from_fn(move || {
            let occupiable = flow.reachable(entries.take()?);
            let [local, global] = [&leaving, &sending].map(|rules| {
                occupiable.ones().flat_map(|location| &rules[location]).sorted_unstable().dedup()
            });
            let transitions = local.map(|&index| &self.transitions[index]).collect();
            let broadcasts = global.map(|&index| &self.broadcasts[index]);
            let broadcasts =
                broadcasts.filter(|rule| rule.can_send(|location| occupiable[location.index()]));
            let broadcasts = broadcasts.collect();
            let phase = Phase { occupiable, transitions, broadcasts };
            if !phase.broadcasts.is_empty() {
                entries = Some(phase.edges().map(|edge| edge.to).collect());
            }
            Some(phase)
        })
    }
}
