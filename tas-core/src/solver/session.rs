//! One Z3 solver, which gives no more answers once anything has gone wrong with it.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use z3::ast::Bool;
use z3::{Params, SatResult};

thread_local! {
    /// Empty solvers, each with its timeout. Making one costs more than most checks do.
    static SPARE: RefCell<Vec<(Rc<z3::Solver>, Duration)>> = const { RefCell::new(Vec::new()) };
}

pub(super) struct Session {
    z3: Rc<z3::Solver>,
    timeout: Duration,
    /// Why it gives no more answers, in Z3's words.
    failure: Option<String>,
    reusable: bool,
}

impl Session {
    /// An empty solver. Each `variant` searches differently, and 0 is the usual one.
    pub fn open(variant: u32) -> Self {
        let spare = if variant == 0 { SPARE.with_borrow_mut(Vec::pop) } else { None };
        let (z3, timeout) = spare.unwrap_or_else(|| {
            // Z3 builds a tactic for the logic, which an incremental solver never runs. That of
            // plain `QF_LIA` takes longer to build than most files take to check.
            let z3 = ignoring_ctrl_c(z3::Solver::new_for_logic("QF_AUFLIA").unwrap_or_default());
            // There is no other theory to tell about equalities.
            set(&z3, |params| params.set_bool("smt.arith.propagate_eqs", false));
            if variant > 0 {
                set(&z3, |params| params.set_u32("smt.random_seed", variant));
                set(&z3, |params| params.set_u32("smt.arith.solver", [6, 2][variant as usize % 2]));
            }
            (z3.into(), Duration::MAX)
        });
        let mut session = Self { z3, timeout, failure: None, reusable: variant == 0 };
        session.push();
        session
    }

    pub fn push(&mut self) {
        self.call(z3::Solver::push);
    }

    pub fn pop(&mut self) {
        self.call(|z3| z3.pop(1));
    }

    pub fn assert(&mut self, fact: &Bool) {
        self.call(|z3| z3.assert(fact));
    }

    /// Whether the assertions are satisfiable, or else Z3's reason for giving up, which it does
    /// after about `patience`, and within the time that is `remaining`.
    pub fn check(&mut self, patience: Duration, remaining: Duration) -> Result<bool, String> {
        if let Some(reason) = &self.failure {
            return Err(reason.clone());
        }
        // Setting a timeout costs as much as a small query.
        if !(patience / 4..=remaining.min(patience.saturating_mul(4))).contains(&self.timeout) {
            self.timeout = patience.min(remaining);
            set_timeout(&self.z3, self.timeout);
        }
        match self.z3.check() {
            SatResult::Sat => Ok(true),
            SatResult::Unsat => Ok(false),
            SatResult::Unknown => {
                Err(self.failure.insert(self.z3.get_reason_unknown().unwrap_or_default()).clone())
            }
        }
    }

    /// Gives no more answers from now on, for `reason`.
    pub fn fail(&mut self, reason: &str) {
        self.failure.get_or_insert_with(|| reason.to_owned());
    }

    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    pub fn model(&self) -> Option<z3::Model> {
        self.z3.get_model()
    }

    /// Makes a call that returns nothing, and so cannot say that it failed.
    #[allow(unsafe_code)]
    fn call(&mut self, call: impl FnOnce(&z3::Solver)) {
        if self.failure.is_some() {
            return;
        }
        call(&self.z3);
        // SAFETY: the solver keeps its context alive, and this only reads the context's last error.
        let outcome = unsafe { z3_sys::Z3_get_error_code(self.z3.get_context().get_z3_context()) };
        self.failure =
            (outcome != z3_sys::ErrorCode::Ok).then(|| format!("{outcome:?}").to_lowercase());
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.reusable && !std::thread::panicking() {
            self.pop();
            if self.failure.is_none() {
                SPARE.with_borrow_mut(|spare| spare.push((Rc::clone(&self.z3), self.timeout)));
            }
        }
    }
}

/// Leaves Ctrl-C to the process. Z3 would catch it, and give up only the query that is running.
pub(super) fn ignoring_ctrl_c(solver: z3::Solver) -> z3::Solver {
    set(&solver, |params| params.set_bool("ctrl_c", false));
    solver
}

pub(super) fn set_timeout(solver: &z3::Solver, time: Duration) {
    let milliseconds = u32::try_from(time.as_millis() + 1).unwrap_or(u32::MAX);
    set(solver, |params| params.set_u32("timeout", milliseconds));
}

/// Sets one parameter alone, because one that Z3 does not know voids all that come with it.
fn set(solver: &z3::Solver, parameter: impl FnOnce(&mut Params)) {
    let mut params = Params::new();
    parameter(&mut params);
    solver.set_params(&params);
}
