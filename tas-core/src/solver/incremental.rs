//! Satisfiability of constraints over natural numbers, with scopes.

use z3::ast::Bool;

use super::memory::{self, MemoryLimit};
use super::session::Session;
use super::terms::{Terms, Valuation};
use crate::limits::Budget;
use crate::logic::{Constraints, Prop};
use crate::verdict::Unknown;

/// How many constraints are asserted between two looks at the limits.
const ASSERTIONS_PER_LOOK: usize = 32;

/// An incremental solver for constraints over natural numbers.
///
/// Z3's search for integers sometimes runs off on a query that it solves at once when started
/// differently. So a check that takes long starts again in a new session, with four times as long.
pub struct Solver {
    session: Session,
    terms: Terms,
    /// All that is asserted, by scope.
    scopes: Vec<Vec<Bool>>,
    restarts: u32,
    asserted: usize,
    budget: Budget,
    _memory: MemoryLimit,
}

impl Solver {
    /// A solver without constraints.
    pub fn new(budget: &Budget) -> Self {
        let _memory = MemoryLimit::new(budget.memory_mb);
        let (session, terms, scopes) = (Session::open(0), Terms::default(), vec![Vec::new()]);
        Self { session, terms, scopes, restarts: 0, asserted: 0, budget: *budget, _memory }
    }

    /// A solver that starts with `constraints`.
    pub fn with(budget: &Budget, constraints: &Constraints) -> Self {
        let mut solver = Self::new(budget);
        constraints.list.iter().for_each(|prop| solver.assert(prop));
        solver
    }

    /// Adds a constraint.
    pub fn assert(&mut self, prop: &Prop) {
        for part in prop.conjuncts() {
            // Z3 looks at neither limit while it builds terms.
            self.asserted += 1;
            if self.asserted.is_multiple_of(ASSERTIONS_PER_LOOK) {
                if memory::exceeds(self.budget.memory_mb) {
                    self.session.fail("out of memory");
                } else if self.budget.remaining().is_err() {
                    self.session.fail("timeout");
                }
            }
            if self.session.failure().is_some() {
                return;
            }
            let known = self.terms.naturals().len();
            let part = self.terms.prop(part);
            let naturals =
                (known..self.terms.naturals().len()).map(|index| self.terms.is_natural(index));
            for fact in naturals.chain([part]) {
                self.session.assert(&fact);
                self.scopes.last_mut().into_iter().for_each(|scope| scope.push(fact.clone()));
            }
        }
    }

    /// Changes the limits of later checks.
    pub fn set_budget(&mut self, budget: &Budget) {
        self.budget = *budget;
    }

    /// Runs `work`, and then forgets what it asserted.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.terms.naturals().len();
        self.session.push();
        self.scopes.push(Vec::new());
        let result = work(self);
        self.scopes.pop();
        self.session.pop();
        self.terms.forget_from(known);
        result
    }

    /// Whether the constraints have a solution.
    pub fn is_satisfiable(&mut self) -> Result<bool, Unknown> {
        // Assertions are dropped after a failure, so a restart would answer another question.
        if let Some(reason) = self.session.failure() {
            return Err(explain(&self.budget, reason.to_owned()));
        }
        loop {
            let size =
                u32::try_from(self.terms.naturals().len().next_power_of_two()).unwrap_or(u32::MAX);
            let [base, each] = self.budget.tuning.patience;
            let patience = (base + each * size).saturating_mul(4_u32.saturating_pow(self.restarts));
            match self.session.check(patience, self.budget.remaining()?) {
                Ok(answer) => return Ok(answer),
                Err(reason) if reason.contains("timeout") || reason.contains("canceled") => {
                    self.restart()?
                }
                Err(reason) => return Err(explain(&self.budget, reason)),
            }
        }
    }

    fn restart(&mut self) -> Result<(), Unknown> {
        self.budget.remaining()?;
        self.restarts += 1;
        self.session = Session::open(self.restarts);
        for (depth, scope) in self.scopes.iter().enumerate() {
            if depth > 0 {
                self.session.push();
            }
            scope.iter().for_each(|fact| self.session.assert(fact));
        }
        Ok(())
    }

    /// A solution of what was asserted, if there is one.
    pub fn solve(&mut self) -> Result<Option<Valuation>, Unknown> {
        if !self.is_satisfiable()? {
            return Ok(None);
        }
        let model = self.session.model().ok_or(Unknown::Solver("it has no model".to_owned()))?;
        self.terms.read(&model).map(Some)
    }

    /// A solution that also satisfies `extra`, if there is one.
    pub fn solve_with(&mut self, extra: &Prop) -> Result<Option<Valuation>, Unknown> {
        if extra.is(false) {
            return Ok(None);
        }
        self.scoped(|solver| {
            solver.assert(extra);
            solver.solve()
        })
    }

    /// Whether some solution satisfies `extra`.
    pub fn allows(&mut self, extra: &Prop) -> Result<bool, Unknown> {
        self.scoped(|solver| {
            solver.assert(extra);
            solver.is_satisfiable()
        })
    }
}

/// The verdict for a check that Z3 ended for `reason`.
pub(super) fn explain(budget: &Budget, reason: String) -> Unknown {
    match budget.remaining() {
        Err(timeout) => timeout,
        Ok(_) if reason.contains("mem") || memory::exceeds(budget.memory_mb) => {
            Unknown::Memory(budget.memory_mb)
        }
        Ok(_) => Unknown::Solver(reason),
    }
}
