//! Interference between an oblivious controller and its users.
//!
//! The controller's state holds the set of values on its spokes. A write to all spokes reaches each
//! user whose value is in that set. When a user changes `a` to `b`, the set gains `b`, and it may or
//! may not lose `a`, since other users may hold `a` too. The controller starts with any set of
//! initial values that is not empty. Values are numbered as the controller sees them.

use tas_core::local::Variable;
use tas_core::verdict::Unknown;

use super::worklist::{Action, Cause, Change, Interference, Place, Visit, Worklist};
use crate::plan::Slot;
use crate::process::Process;
use crate::state::members;

const CONTROL: usize = 0;
const USERS: usize = 1;

fn port(user: &Process) -> &Variable {
    &user.variables()[user.ports().next().expect("a user in a star has a port")]
}

/// The sets of values that the spokes can start with.
pub fn initial_sets(user: &Process) -> impl Iterator<Item = u64> + use<> {
    let all = user.initial().iter().fold(0u64, |set, code| set | 1 << port(user).view(*code, true));
    let next = move |subset: &u64| (*subset != all).then(|| subset.wrapping_sub(all) & all);
    std::iter::successors(next(&0), next)
}

/// The new value of a spoke, and the step that writes it.
type Write = (u64, Action);

/// What one slot knows about one value of a spoke.
#[derive(Clone, Default)]
struct Value {
    /// The slot's visited states in which a spoke has it.
    holders: Vec<u32>,
    /// The values to which the other slot changes it.
    changes: Vec<Write>,
}

pub struct Star<'a> {
    control: &'a Process,
    /// The port of a user, which is its spoke.
    port: &'a Variable,
    values: [Vec<Value>; 2],
}

impl<'a> Star<'a> {
    pub fn new(slots: &'a [Slot]) -> Self {
        let (control, port) = (&slots[CONTROL].process, port(&slots[USERS].process));
        let values = vec![Value::default(); port.domain.count as usize];
        Self { control, port, values: [values.clone(), values] }
    }

    /// Changes a spoke of the state `from` from `old` to `new`.
    fn apply(&self, from: Place, old: u64, new: Write, work: &mut Worklist) -> Result<(), Unknown> {
        work.meter.tick()?;
        let (Place { slot, index }, (new, action)) = (from, new);
        let code = work.visited(slot)[index as usize];
        let cause = || Cause::interference(index, action);
        if slot == USERS {
            return work.insert(slot, self.port.write(code, new, true), cause);
        }
        let (code, set) = self.control.unpack(code);
        work.insert(slot, self.control.pack(code, set | 1 << new), cause)?;
        work.insert(slot, self.control.pack(code, set & !(1 << old) | 1 << new), cause)
    }

    /// Notes that `action` changes a spoke from `old` to `new`, as the states of `slot` see it.
    fn spread(
        &mut self,
        slot: usize,
        old: u64,
        change: Write,
        work: &mut Worklist,
    ) -> Result<(), Unknown> {
        let value = &mut self.values[slot][old as usize];
        if change.0 == old || value.changes.iter().any(|(new, _)| *new == change.0) {
            return Ok(());
        }
        value.changes.push(change);
        let mut holders = self.values[slot][old as usize].holders.iter();
        holders.try_for_each(|&index| self.apply(Place { slot, index }, old, change, work))
    }
}

impl Interference for Star<'_> {
    fn visit(&mut self, visit: &Visit, work: &mut Worklist) -> Result<(), Unknown> {
        let (slot, index) = (visit.place.slot, visit.place.index);
        let set = if slot == CONTROL {
            self.control.unpack(visit.code).1
        } else {
            1 << self.port.view(visit.code, true)
        };
        for old in members(set) {
            work.meter.allocate(8)?;
            self.values[slot][old as usize].holders.push(index);
            for change in &self.values[slot][old as usize].changes {
                self.apply(visit.place, old, *change, work)?;
            }
        }
        if slot == CONTROL {
            return visit.changes.iter().try_for_each(|&Change { step, old, new }| {
                self.spread(USERS, old, (new, visit.action(&visit.moves[step])), work)
            });
        }
        visit.moves.iter().try_for_each(|step| {
            let [old, new] = [visit.code, step.target].map(|code| self.port.view(code, true));
            self.spread(CONTROL, old, (new, visit.action(step)), work)
        })
    }
}
