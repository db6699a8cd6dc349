//! Interference by synchronisation.
//!
//! A labelled step is taken once some state of a partner offers the complement. Users are partners
//! of the controller and of each other, even in the same state, since two users can be in it. The
//! controller is not its own partner.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use tas_core::verdict::Unknown;

use super::worklist::{Action, Cause, Interference, Visit, Worklist};
use crate::process::Label;

#[derive(Default)]
pub(super) struct Labels {
    /// The slot of the users.
    users: usize,
    /// The first step of a slot that offers a label.
    offered: FxHashMap<(usize, Label), Action>,
    /// The targets of a slot's steps whose label has no partner yet.
    waiting: FxHashMap<(usize, Label), Vec<(u64, Cause)>>,
}

impl Labels {
    pub fn new(slots: usize) -> Self {
        Self { users: slots - 1, ..Self::default() }
    }
}

impl Interference for Labels {
    fn visit(&mut self, visit: &Visit, work: &mut Worklist) -> Result<(), Unknown> {
        let slot = visit.place.slot;
        let partners = if slot == self.users { 0..=self.users } else { self.users..=self.users };
        for step in &visit.moves {
            let (label, Some(complement)) = (step.label, step.label.complement()) else { continue };
            let wanted = partners.clone().map(|partner| (partner, complement));
            if let Entry::Vacant(entry) = self.offered.entry((slot, label)) {
                work.meter.allocate(400)?;
                let action = *entry.insert(visit.action(step));
                for key in wanted.clone() {
                    for (target, cause) in self.waiting.remove(&key).unwrap_or_default() {
                        work.insert(key.0, target, || Cause { other: Some(action), ..cause })?;
                    }
                }
            }
            let cause = Cause::step(visit.place.index, step);
            if let Some(action) = wanted.clone().find_map(|key| self.offered.get(&key)) {
                work.insert(slot, step.target, || Cause { other: Some(*action), ..cause })?;
            } else {
                work.meter.allocate(2 * size_of::<(u64, Cause)>())?;
                self.waiting.entry((slot, label)).or_default().push((step.target, cause));
            }
        }
        Ok(())
    }
}
