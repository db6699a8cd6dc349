//! Keeps a computation within its time and memory.

use tas_core::limits::Budget;
use tas_core::verdict::Unknown;

use super::tuning::Tuning;

/// How many units of work pass between two looks at the clock.
const TICKS_PER_LOOK: u64 = 128;

/// Counts work and allocated bytes. A copy accounts for memory that is freed along with it.
#[derive(Clone, Copy)]
pub struct Meter {
    budget: Budget,
    pub tuning: &'static Tuning,
    free_bytes: u64,
    spent: u64,
    next_look: u64,
}

impl Meter {
    pub fn new(budget: Budget, tuning: &'static Tuning) -> Self {
        let free_bytes = u64::from(budget.memory_mb) << 20;
        Self { budget, tuning, free_bytes, spent: 0, next_look: 0 }
    }

    /// Notes one small unit of work.
    #[inline]
    pub fn tick(&mut self) -> Result<(), Unknown> {
        self.work(1)
    }

    /// Notes this many small units of work.
    #[inline]
    pub fn work(&mut self, units: u64) -> Result<(), Unknown> {
        self.spent += units;
        if self.spent > self.next_look {
            self.budget.remaining()?;
            self.next_look = self.spent + TICKS_PER_LOOK;
        }
        Ok(())
    }

    /// The units of work so far. Unlike the time, they are the same on every machine.
    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// Notes that `bytes` that were allocated are free again.
    pub fn release(&mut self, bytes: usize) {
        self.free_bytes += bytes as u64;
    }

    /// Notes that about `bytes` more are in use, counting the slack of growing tables.
    #[inline]
    pub fn allocate(&mut self, bytes: usize) -> Result<(), Unknown> {
        if self.free_bytes < bytes as u64 {
            return Err(Unknown::Memory(self.budget.memory_mb));
        }
        self.free_bytes -= bytes as u64;
        Ok(())
    }
}
