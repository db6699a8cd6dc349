//! Runs the user's code once for each way in which the oracle can answer it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tas_core::limits::Budget;
use tas_core::local::Fault;
use tas_core::local::purity::{audited, audited_briefly};
use tas_core::logic::{Prop, Sum};
use tas_core::verdict::Unknown;

use super::oracle::{FIRST_IN_MESSAGE, Oracle, Path};
use super::quantity::Quantity;
use super::stage::Stage;
use super::vocabulary::Vocabulary;
use crate::language::{Script, Set, run};
use crate::tuning::{AUDIT_INTERVAL, FIRST_AUDITS};

/// Runs code on every path.
pub(crate) struct Explorer(Rc<RefCell<Oracle>>);

impl Explorer {
    pub fn new(assumptions: &Prop, budget: &Budget) -> Self {
        Self(Rc::new(RefCell::new(Oracle {
            vocabulary: Vocabulary::default(),
            sizes: Vec::new(),
            assumptions: assumptions.clone(),
            budget: *budget,
            possible: FxHashMap::default(),
            stage: Stage::Round(1),
            messages: Rc::new([]),
            sites: BTreeMap::new(),
            script: Script::default(),
            path: Path::default(),
            serial: 0,
            audits: 0,
            stopped: None,
        })))
    }

    pub fn set_sizes(&self, sizes: Vec<Sum>) {
        self.0.borrow_mut().sizes = sizes;
    }

    /// Whether the assumptions allow `condition`.
    pub fn allows(&self, condition: &Prop) -> Result<bool, Unknown> {
        self.0.borrow().allows(condition)
    }

    /// Moves on to a stage, whose messages are in `vocabulary`.
    pub fn enter(&self, stage: Stage, vocabulary: &Vocabulary) {
        let mut oracle = self.0.borrow_mut();
        let messages =
            vocabulary.messages.iter().map(|message| message.told_apart(FIRST_IN_MESSAGE));
        (oracle.stage, oracle.messages) = (stage, messages.collect());
    }

    /// Each use of `received` or `all_arrived` so far, with its role and all that it matched.
    pub fn sites(&self) -> BTreeMap<usize, (usize, Set)> {
        self.0.borrow().sites.clone()
    }

    /// All paths through `code`, which can reach the vocabulary through [`Self::number`].
    pub fn paths<T: PartialEq>(
        &self,
        vocabulary: &mut Vocabulary,
        code: impl Fn() -> Result<T, Fault>,
    ) -> Result<Result<Vec<Path<T>>, Fault>, Unknown> {
        std::mem::swap(vocabulary, &mut self.0.borrow_mut().vocabulary);
        let (audits, mut runs) = (self.0.borrow().audits, 0);
        let explore = || {
            runs += 1;
            self.explore(&code)
        };
        let is_thorough = audits < FIRST_AUDITS || audits.is_multiple_of(AUDIT_INTERVAL);
        let paths = if is_thorough { audited(false, explore) } else { audited_briefly(explore) };
        let paths = paths.and_then(|paths| paths);
        self.0.borrow_mut().audits += usize::from(runs > 1);
        std::mem::swap(vocabulary, &mut self.0.borrow_mut().vocabulary);
        self.0.borrow_mut().stopped.take().map_or(Ok(paths), Err)
    }

    /// The variable for a quantity, in the vocabulary of the code that is being explored.
    pub fn number(&self, quantity: impl FnOnce(&mut Vocabulary) -> Quantity) -> Sum {
        let vocabulary = &mut self.0.borrow_mut().vocabulary;
        let quantity = quantity(vocabulary);
        vocabulary.sum(quantity)
    }

    fn explore<T>(&self, code: impl Fn() -> Result<T, Fault>) -> Result<Vec<Path<T>>, Fault> {
        let mut paths = Vec::new();
        self.0.borrow_mut().script = Script::default();
        loop {
            let outcome = run(self.0.clone(), &code);
            let mut oracle = self.0.borrow_mut();
            oracle.serial = 0;
            let Path { literals, choices, before_choice, doubtful, .. } =
                std::mem::take(&mut oracle.path);
            let (result, effects) = outcome?;
            let result = result?;
            paths.push(Path { literals, choices, before_choice, doubtful, result, effects });
            if oracle.stopped.is_some() || !oracle.script.advance_after(paths.len())? {
                return Ok(paths);
            }
            if paths.len().is_multiple_of(256) {
                oracle.stopped = oracle.budget.remaining().err();
            }
        }
    }
}
