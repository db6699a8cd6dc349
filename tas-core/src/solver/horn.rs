//! Inductive invariants from Z3's Horn-clause engine. They are suggestions until they are checked.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use z3::ast::{Ast, Bool, Dynamic, Int, forall_const};
use z3::{FuncDecl, SatResult, Sort};

use super::incremental::explain;
use super::memory::MemoryLimit;
use super::session::{ignoring_ctrl_c, set_timeout};
use super::terms::Terms;
use crate::limits::Budget;
use crate::logic::{Prop, Sum, Var};
use crate::verdict::Unknown;

/// A transition system over the first `size` variables. The others are local to a formula.
pub(crate) struct Machine {
    pub size: usize,
    /// The first variable that no formula uses.
    pub unused: usize,
    pub start: Prop,
    pub moves: Vec<Move>,
    pub bad: Prop,
}

pub(crate) struct Move {
    pub guard: Prop,
    /// The new values of the variables that change.
    pub changes: Vec<(Var, Sum)>,
    /// How to guess the local variables: each sum is shared out among some of them.
    pub shares: Vec<(Sum, Vec<Var>)>,
}

impl Move {
    /// The first `size` variables after the move.
    pub fn frame(&self, size: usize) -> Vec<Sum> {
        let mut frame = Sum::variables(size);
        self.changes.iter().for_each(|(var, value)| frame[var.index()] = value.clone());
        frame
    }

    /// The values after the move, unless one is too large.
    pub fn after(&self, before: &[i64]) -> Option<Vec<i64>> {
        let mut after = before.to_vec();
        for (var, value) in &self.changes {
            after.resize(after.len().max(var.index() + 1), 0);
            after[var.index()] = value.evaluate(before).try_into().ok()?;
        }
        Some(after)
    }
}

/// A condition on a machine's variables.
#[derive(Clone, Debug)]
pub(crate) struct Invariant {
    pub prop: Prop,
    /// The variables from the machine's first unused one on: each is a sum divided by a constant.
    pub quotients: Vec<(Sum, i64)>,
}

impl From<Prop> for Invariant {
    fn from(prop: Prop) -> Self {
        Self { prop, quotients: Vec::new() }
    }
}

impl Machine {
    /// Looks for a condition that, together with `known`, is inductive and excludes the bad states.
    /// Returns `None` if the engine says that a bad state is reachable.
    pub fn find_invariant(
        &self,
        known: &Prop,
        budget: &Budget,
    ) -> Result<Option<Invariant>, Unknown> {
        let _memory = MemoryLimit::new(budget.memory_mb);
        let failed = |why: &str| Unknown::Solver(why.to_owned());
        let solver = z3::Solver::new_for_logic("HORN")
            .map(ignoring_ctrl_c)
            .ok_or_else(|| failed("it has no Horn engine"))?;
        // Variables that stay 0 are left out.
        let now = known.frame(self.unused);
        let live =
            (0..self.size).filter(|&index| !now[index].is_zero()).map(Var::new).collect_vec();
        let sort = Sort::int();
        let reached = FuncDecl::new("reached", &vec![&sort; live.len()], &Sort::bool());
        let apply = |terms: &mut Terms, frame: &[Sum]| {
            let values = live.iter().map(|var| frame[var.index()].substitute(&now));
            let values = values.map(|value| terms.sum(&value)).collect_vec();
            let values = values.iter().map(|value| value as &dyn Ast).collect_vec();
            reached.apply(&values).as_bool().unwrap_or_else(|| Bool::from_bool(false))
        };
        let clause = |from_reached: bool, guard: &Prop, to: Option<&[Sum]>| {
            let mut terms = Terms::default();
            let guard = (guard.clone() & known.clone()).substitute(&now);
            let mut body = vec![terms.prop(&guard)];
            body.extend(from_reached.then(|| apply(&mut terms, &now)));
            let head = to.map_or(Bool::from_bool(false), |frame| apply(&mut terms, frame));
            body.extend((0..terms.naturals().len()).map(|index| terms.is_natural(index)));
            let bound = terms.naturals().values().map(|term| term as &dyn Ast).collect_vec();
            solver.assert(forall_const(&bound, &[], &Bool::and(&body).implies(head)));
        };
        clause(false, &self.start, Some(&now));
        for step in &self.moves {
            budget.remaining()?;
            clause(true, &step.guard, Some(&step.frame(self.size)));
        }
        clause(true, &self.bad, None);
        set_timeout(&solver, budget.remaining()?);
        match solver.check() {
            SatResult::Unsat => Ok(None),
            SatResult::Unknown => {
                Err(explain(budget, solver.get_reason_unknown().unwrap_or_default()))
            }
            SatResult::Sat => {
                let mut terms = Terms::default();
                let applied = apply(&mut terms, &now);
                let answer = solver.get_model().and_then(|model| model.eval(&applied, false));
                let vars = live.iter().map(|&var| (terms.natural(var), var)).collect();
                let mut reader = Reader { vars, unused: self.unused, quotients: Vec::new() };
                let prop = answer.and_then(|answer| reader.prop(&answer));
                let prop = prop.ok_or_else(|| failed("its invariant is not linear arithmetic"))?;
                Ok(Some(Invariant { prop: known.clone() & prop, quotients: reader.quotients }))
            }
        }
    }
}

/// Reads Z3's terms by the names of their operators, which are the same in all its versions.
struct Reader {
    vars: FxHashMap<Int, Var>,
    unused: usize,
    quotients: Vec<(Sum, i64)>,
}

impl Reader {
    fn prop(&mut self, term: &Bool) -> Option<Prop> {
        let (operator, parts) = (term.safe_decl().ok()?.name(), term.children());
        if let [left, right] = parts.as_slice()
            && left.as_int().is_some()
        {
            let gap = self.sum(left)? - self.sum(right)?;
            return match operator.as_str() {
                "=" => Some(gap.equals(0)),
                "distinct" => Some(!gap.equals(0)),
                "<=" => Some(gap.at_most(0)),
                "<" => Some(gap.at_most(-1)),
                ">=" => Some(gap.at_least(0)),
                ">" => Some(gap.at_least(1)),
                _ => None,
            };
        }
        let parts: Vec<_> =
            parts.iter().map(|part| self.prop(&part.as_bool()?)).collect::<Option<_>>()?;
        match (operator.as_str(), parts.as_slice()) {
            ("true" | "and", _) => Some(Prop::all(parts)),
            ("false" | "or", _) => Some(Prop::any(parts)),
            ("not", [part]) => Some(!part.clone()),
            ("=>", [a, b]) => Some(a.clone().implies(b.clone())),
            ("=", [a, b]) => Some(a.clone().implies(b.clone()) & b.clone().implies(a.clone())),
            ("if" | "ite", [a, b, c]) => {
                Some(a.clone().implies(b.clone()) & (a.clone() | c.clone()))
            }
            _ => None,
        }
    }

    fn sum(&mut self, term: &Dynamic) -> Option<Sum> {
        let number = term.as_int()?;
        if let Some(&var) = self.vars.get(&number) {
            return Some(var.into());
        }
        if let Some(value) = number.as_i64() {
            return Some(i128::from(value).into());
        }
        let parts: Vec<_> =
            term.children().iter().map(|part| self.sum(part)).collect::<Option<_>>()?;
        // Keeps to the bounds that `Sum` relies on.
        let small =
            |sum: &Sum| i32::try_from(sum.constant()).ok().filter(|_| sum.terms().is_empty());
        let modest = |sum: &Sum| sum.terms().iter().all(|term| i32::try_from(term.1).is_ok());
        let sum = match (term.safe_decl().ok()?.name().as_str(), parts.as_slice()) {
            ("+", _) => Sum::total(&parts),
            ("-", [only]) => -only.clone(),
            ("-", [first, rest @ ..]) => first.clone() - Sum::total(rest),
            ("*", [a, b]) if small(a).is_some() => b.times(small(a)?.into()),
            ("*", [a, b]) => a.times(small(b)?.into()),
            ("mod", [dividend, divisor]) => {
                let divisor = i64::from(small(divisor).filter(|&it| it > 0)?);
                let terms =
                    dividend.terms().iter().map(|&(var, factor)| (var, factor.rem_euclid(divisor)));
                let dividend =
                    Sum::new(terms.collect(), dividend.constant().rem_euclid(divisor.into()));
                let quotient = Var::new(self.unused + self.quotients.len());
                self.quotients.push((dividend.clone(), divisor));
                dividend - Sum::from(quotient).times(divisor)
            }
            _ => return None,
        };
        Some(sum).filter(modest)
    }
}
