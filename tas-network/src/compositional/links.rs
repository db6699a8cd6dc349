//! Interference through edges.
//!
//! A *key* is the values of all edges that two nodes share. When a step of the source moves one
//! key to another, every state of the target with the first key also occurs with the second. Each
//! such change meets each such state once, whichever of the two is found first.

use rustc_hash::{FxHashMap, FxHashSet};
use tas_core::local::Variable;
use tas_core::verdict::Unknown;

use super::worklist::{Action, Cause, Interference, Place, Visit, Worklist};
use crate::plan::{Link, Shared, Slot};
use crate::process::Move;

/// What is known of one link. A key is the code of a state with all other variables at 0, so
/// overwriting it is a subtraction and an addition.
struct Table<'a> {
    link: &'a Link,
    slots: &'a [Slot],
    target: &'a [Variable],
    source: &'a [Variable],
    /// One bit for each shared variable of the source.
    watched: u64,
    /// The changes of key, as the source sees them.
    known: FxHashSet<(u64, u64)>,
    /// The same changes as the target sees them.
    changes: FxHashMap<u64, Vec<(u64, Action)>>,
    /// The first `indexed` states of the target, by key. This is brought up to date only when a
    /// change is new, so it stays small in the usual case that all changes are found early.
    holders: FxHashMap<u64, Vec<u32>>,
    indexed: usize,
}

pub(super) struct Links<'a> {
    tables: Vec<Table<'a>>,
    /// For each slot, the tables of which it is the target.
    incoming: Vec<Vec<usize>>,
    /// For each slot, the tables of which it is the source.
    outgoing: Vec<Vec<usize>>,
}

impl<'a> Links<'a> {
    pub fn new(slots: &'a [Slot], links: &'a [Link]) -> Self {
        let [mut incoming, mut outgoing] = [(); 2].map(|()| vec![Vec::new(); slots.len()]);
        let table = |(index, link): (usize, &'a Link)| {
            incoming[link.target].push(index);
            outgoing[link.source].push(index);
            let [target, source] =
                [link.target, link.source].map(|end| slots[end].process.variables());
            let watched = link.pattern.iter().fold(0, |bits, shared| bits | 1 << shared.source);
            let (known, changes, holders, indexed) = Default::default();
            Table { link, slots, target, source, watched, known, changes, holders, indexed }
        };
        Self { tables: links.iter().enumerate().map(table).collect(), incoming, outgoing }
    }
}

impl Interference for Links<'_> {
    fn visit(&mut self, visit: &Visit, work: &mut Worklist) -> Result<(), Unknown> {
        for &table in &self.incoming[visit.place.slot] {
            self.tables[table].suffer(visit, work)?;
        }
        let changed = visit.moves.iter().fold(0, |all, step| all | step.changed);
        for &link in &self.outgoing[visit.place.slot] {
            let table = &mut self.tables[link];
            let watched = table.watched;
            if changed & watched == 0 {
                continue;
            }
            for step in visit.moves.iter().filter(|step| step.changed & watched != 0) {
                if table.is_new(visit, step) {
                    table.spread(Action { link, ..visit.action(step) }, work)?;
                }
            }
        }
        Ok(())
    }
}

impl Table<'_> {
    /// A sum over the shared edges. There is usually one, which is much faster without a loop.
    #[inline(always)]
    fn sum(&self, part: impl Fn(&Shared) -> u64) -> u64 {
        if let [one] = &self.link.pattern[..] {
            part(one)
        } else {
            self.link.pattern.iter().map(part).sum()
        }
    }

    /// Applies the known changes to a state of the target.
    #[inline]
    fn suffer(&self, visit: &Visit, work: &mut Worklist) -> Result<(), Unknown> {
        let key =
            self.sum(|shared| visit.digits[shared.target] * self.target[shared.target].stride);
        let Some(changes) = self.changes.get(&key) else { return Ok(()) };
        work.meter.work(changes.len() as u64)?;
        let (Place { slot, index }, rest) = (visit.place, visit.code - key);
        for (new, action) in changes {
            work.insert(slot, rest + new, || Cause::interference(index, *action))?;
        }
        Ok(())
    }

    #[inline]
    fn is_new(&mut self, visit: &Visit, step: &Move) -> bool {
        let port = |shared: &Shared| &self.source[shared.source];
        let old = self.sum(|shared| visit.digits[shared.source] * port(shared).stride);
        // If the step changes nothing else, the key changes as the code does, which saves divisions.
        let new = match step.changed & !self.watched {
            0 => old + step.target - visit.code,
            _ => self.sum(|shared| port(shared).get(step.target) * port(shared).stride),
        };
        // Almost all changes are known, and looking is cheaper than inserting.
        !self.known.contains(&(old, new)) && self.known.insert((old, new))
    }

    /// Applies a new change to the visited states of the target.
    #[inline(never)]
    fn spread(&mut self, action: Action, work: &mut Worklist) -> Result<(), Unknown> {
        let [old, new] =
            [action.before, action.after].map(|code| self.link.source_key(self.slots, code));
        work.meter.allocate(400)?;
        self.changes.entry(old).or_default().push((new, action));
        self.index(work)?;
        let holders = self.holders.get(&old).map_or(&[][..], Vec::as_slice);
        work.meter.work(holders.len() as u64)?;
        for &holder in holders {
            let code = work.visited(self.link.target)[holder as usize] - old + new;
            work.insert(self.link.target, code, || Cause::interference(holder, action))?;
        }
        Ok(())
    }

    fn index(&mut self, work: &mut Worklist) -> Result<(), Unknown> {
        while let Some(&code) = work.visited(self.link.target).get(self.indexed) {
            let key = self.link.target_key(self.slots, code);
            let holders = self.holders.entry(key).or_default();
            work.meter.tick()?;
            work.meter.allocate(if holders.is_empty() { 128 } else { 8 })?;
            holders.push(self.indexed as u32);
            self.indexed += 1;
        }
        Ok(())
    }
}
