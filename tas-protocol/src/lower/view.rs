//! Which part of a protocol's runs a question is about, and what the words of a claim mean there.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tas_core::logic::{Prop, Sum, Var};

use super::graph::Graph;
use super::quantity::Quantity;
use super::stage::Stage;
use crate::language::Temporal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    /// The runs in which no process goes on past this round.
    UpTo(u64),
    /// This round alone, after the ones before it.
    Round(u64),
    /// One round alone, from any states in which processes could enter one.
    AnyRound,
}

/// What a run that is looked for must satisfy.
#[derive(Clone, Debug)]
pub(crate) struct Wanted<A = Prop> {
    /// True when the view begins: at the start of the first round that it has.
    pub start: Temporal<A>,
    /// True of the run, or of the one round that the view is about.
    pub body: Temporal<A>,
}

impl View {
    /// The stages in which processes take steps.
    pub fn stages(self) -> Vec<Stage> {
        match self {
            Self::UpTo(last) | Self::Round(last) => (1..=last).map(Stage::Round).collect(),
            Self::AnyRound => vec![Stage::Early],
        }
    }

    /// The first stage that a claim sees.
    pub fn first_seen(self) -> Stage {
        match self {
            Self::UpTo(_) => Stage::Round(1),
            Self::Round(number) => Stage::Round(number),
            Self::AnyRound => Stage::Early,
        }
    }

    /// The last stage in which processes take steps.
    pub fn last(self) -> Stage {
        match self {
            Self::UpTo(last) | Self::Round(last) => Stage::Round(last),
            Self::AnyRound => Stage::Early,
        }
    }
}

impl Graph<'_> {
    /// Whether processes can be in `location` when the view begins.
    pub fn is_start(&self, view: View, location: usize) -> bool {
        let details = &self.details[location];
        self.locations[location].stage <= view.last()
            && (details.is_initial || details.is_entry && view == View::AnyRound)
    }

    /// Whether processes take steps from `location`.
    pub fn is_open(&self, view: View, location: usize) -> bool {
        let location = &self.locations[location];
        location.stage <= view.last() && location.is_inside()
    }

    /// Whether a process in `location` counts for `quantity`, in a claim that sees the stages from
    /// `first` on. It is `None` if that is no number of processes.
    pub fn counts_for(&self, quantity: Var, first: Stage, location: usize) -> Option<bool> {
        let strand = match *self.vocabulary.quantity(quantity) {
            Quantity::Processes { role, states } => {
                self.strands.get(&role).and_then(|strands| strands.home(states, &self.vocabulary))
            }
            _ => None,
        };
        self.counts_in(strand.unwrap_or(0), quantity, first, location)
    }

    /// The same when the view begins, where strand 0 knows all there is to know.
    pub fn counts_at_start(&self, quantity: Var, view: View, location: usize) -> Option<bool> {
        self.counts_in(0, quantity, view.stages()[0], location)
    }

    fn counts_in(&self, strand: usize, count: Var, first: Stage, location: usize) -> Option<bool> {
        let own = &self.locations[location];
        let counts = match *self.vocabulary.quantity(count) {
            Quantity::Processes { role, states } | Quantity::Entering { role, states } => {
                own.stage >= first && self.is_in(location, role, states)
            }
            Quantity::Behind(role) => {
                own.role == role
                    && own.is_inside()
                    && own.stage < first
                    && !self.sizes[role].is_fresh
            }
            Quantity::Inside(role) => own.role == role && own.is_inside() && own.stage == first,
            _ => return None,
        };
        Some(counts && own.strand == strand)
    }

    /// Replaces what a claim says of senders, liars and crashes in `stages` by their counters.
    pub fn with_counters(&mut self, prop: &Prop, stages: &[Stage]) -> Prop {
        replacing(prop, |var| match *self.vocabulary.quantity(var) {
            Quantity::Sent { role, messages } => {
                let messages = self.vocabulary.set(messages).clone();
                let each =
                    stages.iter().map(|&stage| self.possible_senders((role, stage), &messages));
                Sum::total(&each.collect_vec())
            }
            Quantity::Stopped(role) => {
                Sum::of(stages.iter().filter_map(|&stage| self.crashed_in(role, stage)))
            }
            Quantity::Liars(role) => self.liars(role, stages[0]),
            _ => var.into(),
        })
    }
}

/// The variables of some conditions, in order.
pub(crate) fn variables<'a>(props: impl IntoIterator<Item = &'a Prop>) -> Vec<Var> {
    let terms = props.into_iter().flat_map(Prop::literals).flat_map(Sum::terms);
    terms.map(|&(var, _)| var).sorted_unstable().dedup().collect()
}

/// `prop` with each variable replaced by its `image`.
pub(crate) fn replacing(prop: &Prop, mut image: impl FnMut(Var) -> Sum) -> Prop {
    let images: FxHashMap<_, _> =
        variables([prop]).into_iter().map(|var| (var, image(var))).collect();
    prop.map(&|sum| Prop::natural(sum.substitute_with(|var, _| &images[&var])))
}
