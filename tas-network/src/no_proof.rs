//! The outcome between a proof and a counterexample.

use std::fmt;

use super::derivation::{Derivation, Ending, Inference};
use super::instance::Medium;
use super::invariant::{Invariant, count};
use super::search::Searched;

/// Each invariant that was tried has a bad state, but no instance that was searched reaches one.
/// The property may be true.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoProof {
    pub(super) invariant: Invariant,
    pub(super) derivation: Derivation,
    /// The size of the views that the derivation is about, unless it is about the invariant.
    pub(super) views: Option<usize>,
    /// The size of the views that were given up as too many.
    pub(super) given_up: Option<usize>,
    pub(super) searched: Searched,
    /// How the nodes communicate, unless the network is one given graph.
    pub(super) medium: Option<Medium>,
    /// Whether the bad state is one that a witness looks for.
    pub(super) is_witness: bool,
}

impl NoProof {
    /// The compositional invariant, bad states included.
    pub fn invariant(&self) -> &Invariant {
        &self.invariant
    }

    /// How a bad state got into the strongest invariant that was tried, from an initial one. In a
    /// graph, the last state may be bad only once its symmetric ports are renamed.
    pub fn derivation(&self) -> &[Inference] {
        &self.derivation.inferences
    }

    /// What to try if the property is true.
    fn advice(&self) -> String {
        let Derivation { ending, outsider, asks_all, besides, .. } = &self.derivation;
        let port = outsider.as_ref().and_then(|(_, port)| port.as_ref());
        let Some(medium) = &self.medium else {
            let advice = " If it is too large for that,\nadd an auxiliary variable to";
            let edge = port.map(|port| format!("{advice} `{port}`, such as who wrote it last."));
            let edge = edge.unwrap_or_default();
            return format!("a search of all its states decides a graph.{edge}");
        };
        if !besides.is_empty() {
            return "only rings relate the states of several nodes. Here, claim something of one node and its\n\
                    edges that implies the property, such as that an eater holds all its forks.".to_owned();
        }
        let place = match (medium, port) {
            (Medium::Edges | Medium::Ring { .. }, Some(port)) => {
                &format!("`{port}`, such as who wrote it last")
            }
            (Medium::Edges | Medium::Ring { .. }, None) => "the edges, such as who wrote each last",
            (Medium::Clique | Medium::Line, _) => {
                "the node, such as what it has seen of the others"
            }
            _ => "the controller, such as what it has heard from the users",
        };
        let suspicion = match (ending, asks_all, outsider) {
            (Ending::Stuck, ..) => "some other node can always move then".to_owned(),
            (_, Some(rule), _) => {
                format!("some node that is not shown fails the guard of `{rule}`")
            }
            (.., Some((node, _))) => format!("{node} cannot really be in that state then"),
            (.., None) => "some other node prevents this start or one of these steps".to_owned(),
        };
        format!(
            "if the property is true, {suspicion}.\nAdd an auxiliary variable to {place},\n\
             so that the states of a few nodes show that."
        )
    }
}

impl fmt::Display for NoProof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (outcome, flaw) = match (self.is_witness, &self.derivation.ending) {
            (true, _) => ("no run shows the witness", "would show it"),
            (_, Ending::Stuck) => ("no compositional proof", "may be part of a deadlock"),
            _ => ("no compositional proof", "is bad"),
        };
        if let Some(size) = self.views {
            let others = if self.is_witness { "" } else { ", and none by views" };
            writeln!(f, "{outcome}{others}. This view of {} {flaw}:", count(size, "node"))?;
        } else {
            let states = self.invariant.summary();
            writeln!(f, "{outcome}. The strongest invariant has {states}, and one {flaw}:")?;
        }
        write!(f, "{}\n{}", self.derivation, self.searched)?;
        if let Some(nodes) = self.given_up.map(|size| count(size, "node")) {
            write!(f, "\nThe views of {nodes} were too many; `#[search(steps)]` allows more.")?;
        }
        if self.is_witness { Ok(()) } else { write!(f, "\nhelp: {}", self.advice()) }
    }
}
