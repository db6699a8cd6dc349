//! The states found so far. Each slot's list of states is also its queue.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;
use tas_core::verdict::Unknown;

use crate::meter::Meter;
use crate::plan::Slot;
use crate::process::Move;

/// A state whose turn it is. One of these serves all turns, so that its lists are allocated once.
#[derive(Default)]
pub struct Visit {
    pub place: Place,
    pub code: u64,
    pub digits: Vec<u64>,
    pub moves: Vec<Move>,
    /// For the controller of a star, what those steps do to its spokes.
    pub changes: Vec<Change>,
}

/// The step with the index `step` turns each spoke that is `old` into `new`.
pub struct Change {
    pub step: usize,
    pub old: u64,
    pub new: u64,
}

impl Visit {
    pub fn action(&self, &Move { rule, target, .. }: &Move) -> Action {
        Action { slot: self.place.slot, link: 0, before: self.code, after: target, rule }
    }
}

pub trait Interference {
    /// Inserts all that follows from `visit` together with the visits before it, in both
    /// directions: what others do to this state, and what its steps do to others.
    fn visit(&mut self, visit: &Visit, work: &mut Worklist) -> Result<(), Unknown>;
}

/// Where a state is kept.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub slot: usize,
    pub index: u32,
}

/// A step of a neighbour.
#[derive(Clone, Copy)]
pub struct Action {
    pub slot: usize,
    /// The index of the link through which it acts, if the plan has links.
    pub link: usize,
    pub before: u64,
    pub after: u64,
    pub rule: usize,
}

/// Why a state is in its set. The default stands for an initial state.
#[derive(Clone, Copy, Default)]
pub struct Cause {
    pub from: Option<u32>,
    /// The node's own rule.
    pub rule: Option<usize>,
    /// What another node did.
    pub other: Option<Action>,
}

impl Cause {
    pub(super) fn step(from: u32, step: &Move) -> Self {
        Self { from: Some(from), rule: Some(step.rule), other: None }
    }

    pub(super) fn interference(from: u32, other: Action) -> Self {
        Self { from: Some(from), rule: None, other: Some(other) }
    }
}

enum Seen {
    Sparse(FxHashSet<u64>),
    Dense(FixedBitSet),
}

/// The states of one slot.
struct Found {
    space: u64,
    seen: Seen,
    states: Vec<u64>,
    /// How many of the states have been visited.
    visited: usize,
    queued: bool,
    causes: Vec<Cause>,
}

pub struct Worklist {
    slots: Vec<Found>,
    /// The slots with work to do take turns, which keeps derivations short.
    turns: VecDeque<usize>,
    /// Where the turn of the first slot ends.
    turn_end: Option<usize>,
    explain: bool,
    pub meter: Meter,
}

impl Worklist {
    pub fn new(slots: &[Slot], explain: bool, meter: Meter) -> Self {
        let slot = |Slot { process, .. }: &Slot| Found {
            space: process.program().space * process.set_digit().map_or(1, |(_, sets)| sets),
            seen: Seen::Sparse(FxHashSet::default()),
            states: Vec::new(),
            visited: 0,
            queued: false,
            causes: Vec::new(),
        };
        let slots = slots.iter().map(slot).collect();
        Self { slots, turns: VecDeque::new(), turn_end: None, explain, meter }
    }

    /// Adds a state and queues it, if it is new.
    #[inline(always)]
    pub fn insert(
        &mut self,
        slot: usize,
        code: u64,
        cause: impl FnOnce() -> Cause,
    ) -> Result<(), Unknown> {
        let known = match &mut self.slots[slot].seen {
            Seen::Sparse(set) => !set.insert(code),
            Seen::Dense(bits) => bits.put(code as usize),
        };
        if known {
            return Ok(());
        }
        if self.explain {
            self.meter.allocate(2 * size_of::<Cause>())?;
            self.slots[slot].causes.push(cause());
        }
        self.append(slot, code)
    }

    #[inline]
    fn append(&mut self, index: usize, code: u64) -> Result<(), Unknown> {
        let slot = &mut self.slots[index];
        if slot.states.len() == u32::MAX as usize {
            return Err(Unknown::Unsupported("an invariant of 2^32 or more states".into()));
        }
        self.meter.allocate(12)?;
        slot.states.push(code);
        if let Seen::Sparse(_) = slot.seen {
            // Each state pays for its entry in the hash table, and for its share of the later bit set.
            let dense_from = self.meter.tuning.dense_from;
            self.meter.allocate(dense_from as usize / 4)?;
            if slot.states.len() as u64 >= slot.space / dense_from {
                let mut bits = FixedBitSet::with_capacity(slot.space as usize);
                bits.extend(slot.states.iter().map(|code| *code as usize));
                slot.seen = Seen::Dense(bits);
            }
        }
        if !slot.queued {
            slot.queued = true;
            self.turns.push_back(index);
        }
        Ok(())
    }

    /// The next state to visit, which from now on counts as visited.
    #[inline(always)]
    pub fn next(&mut self) -> Option<(Place, u64)> {
        loop {
            let index = *self.turns.front()?;
            let slot = &mut self.slots[index];
            if slot.visited < *self.turn_end.get_or_insert(slot.states.len()) {
                let place = Place { slot: index, index: slot.visited as u32 };
                slot.visited += 1;
                return Some((place, slot.states[slot.visited - 1]));
            }
            self.turns.pop_front();
            self.turn_end = None;
            slot.queued = slot.visited < slot.states.len();
            if slot.queued {
                self.turns.push_back(index);
            }
        }
    }

    /// The visited states of a slot, by their index.
    #[inline]
    pub fn visited(&self, slot: usize) -> &[u64] {
        let slot = &self.slots[slot];
        &slot.states[..slot.visited]
    }

    /// The states from an initial one to the one at `place`, each with its cause.
    pub fn history(&self, place: Place) -> Vec<(u64, Cause)> {
        let Found { states, causes, .. } = &self.slots[place.slot];
        let back = std::iter::successors(Some(place.index), |index| causes[*index as usize].from);
        let back = Vec::from_iter(back.map(|index| index as usize));
        back.into_iter().rev().map(|index| (states[index], causes[index])).collect()
    }

    pub fn into_states(self) -> Vec<Vec<u64>> {
        self.slots.into_iter().map(|slot| slot.states).collect()
    }
}
