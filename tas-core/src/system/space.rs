//! The variables of a system, and the translation of the model's expressions to them.

use std::ops::Range;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::logic::{Prop, Sum, Var};
use crate::model::{
    Automaton, Comparison, Formula, GlobalRule, Linear, Location, Relation, Shared, Term,
};
use crate::tuning::FEW_LOCATIONS;

/// Numbers the parameters, the locations, the shared variables, and then whatever stands for a
/// floor division or for the number of processes, in this order.
#[derive(Clone, Debug)]
pub(crate) struct Space {
    shared: Range<usize>,
    locations: Range<usize>,
    size: usize,
    /// For each division, its value and the constraint that defines it.
    quotients: IndexMap<Term, (Sum, Prop), FxBuildHasher>,
    /// The number of processes, once something has asked for it.
    processes: Option<Var>,
}

/// How a literal can change while shared variables grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    /// Not at all: it speaks of parameters only.
    Fixed,
    /// From false to true.
    Rising,
    /// From true to false.
    Falling,
    /// Both ways, as `zeros > ones` and anything about locations can.
    Mixed,
}

impl Space {
    pub fn new(automaton: &Automaton) -> Self {
        let parameters = automaton.parameters().len();
        let locations = parameters..parameters + automaton.locations().len();
        let shared = locations.end..locations.end + automaton.shared().len();
        let (quotients, processes) = Default::default();
        Self { size: shared.end, shared, locations, quotients, processes }
    }

    /// The number of variables.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn shared(&self, variable: Shared) -> Var {
        Var::new(self.shared.start + variable.index())
    }

    pub fn location(&self, location: Location) -> Var {
        Var::new(self.locations.start + location.index())
    }

    /// The variable of a parameter, a shared variable or a location.
    pub fn var(&self, term: &Term) -> Var {
        match term {
            Term::Parameter(it) => Var::new(it.index()),
            Term::Shared(it) => self.shared(*it),
            Term::Location(it) => self.location(*it),
            Term::Quotient(..) => unreachable!("a quotient is a sum of variables"),
        }
    }

    pub fn parameter_vars(&self) -> impl Iterator<Item = Var> + Clone + use<> {
        (0..self.locations.start).map(Var::new)
    }

    pub fn shared_vars(&self) -> impl Iterator<Item = Var> + Clone + use<> {
        self.shared.clone().map(Var::new)
    }

    pub fn location_vars(&self) -> impl Iterator<Item = Var> + Clone + use<> {
        self.locations.clone().map(Var::new)
    }

    /// The variables that steps may change: the locations, and then the shared variables.
    pub fn changing_vars(&self) -> impl Iterator<Item = Var> + Clone + use<> {
        self.location_vars().chain(self.shared_vars())
    }

    /// The terms of `sum` whose variables are shared.
    pub fn shared_terms(&self, sum: &Sum) -> impl Iterator<Item = (Var, i64)> + Clone {
        sum.terms().iter().copied().filter(|term| self.is_shared(term.0))
    }

    pub fn is_parameter(&self, var: Var) -> bool {
        var.index() < self.locations.start
    }

    pub fn is_shared(&self, var: Var) -> bool {
        self.shared.contains(&var.index())
    }

    pub fn is_location(&self, var: Var) -> bool {
        self.locations.contains(&var.index())
    }

    pub fn direction(&self, literal: &Sum) -> Direction {
        literal.terms().iter().fold(Direction::Fixed, |so_far, &(var, coefficient)| {
            let own = if coefficient > 0 { Direction::Rising } else { Direction::Falling };
            match so_far {
                _ if self.is_location(var) => Direction::Mixed,
                _ if !self.is_shared(var) => so_far,
                _ if so_far == own || so_far == Direction::Fixed => own,
                _ => Direction::Mixed,
            }
        })
    }

    pub fn rises(&self, literal: &Sum) -> bool {
        self.direction(literal) == Direction::Rising
    }

    pub fn falls(&self, literal: &Sum) -> bool {
        self.direction(literal) == Direction::Falling
    }

    /// Whether a literal changes at most once while shared variables grow.
    pub fn is_monotone(&self, literal: &Sum) -> bool {
        self.direction(literal) != Direction::Mixed
    }

    /// What to minimise for the smallest first configuration: the parameters in order, the number
    /// of processes, the shared variables in order, and the locations from the last to the first.
    pub fn smallness(&self, value: impl Fn(Var) -> Sum) -> Vec<Sum> {
        let locations = self.location_vars().map(&value).filter(|sum| !sum.is_zero()).collect_vec();
        let sizes = self.parameter_vars().map(&value).chain([Sum::total(&locations)]);
        let all = sizes.chain(self.shared_vars().map(&value)).chain(locations.into_iter().rev());
        all.filter(|sum| !sum.is_zero()).collect()
    }

    /// What the variables that stand for something else must satisfy. It leaves them no choice.
    pub fn definitions(&self) -> Prop {
        let processes = self.processes.map(|var| Sum::of(self.location_vars()).equals(var));
        let quotients = self.quotients.values().map(|(_, definition)| definition.clone());
        Prop::all(quotients.chain(processes))
    }

    /// How `tas!` would write each variable.
    pub fn names(&self, automaton: &Automaton) -> Vec<String> {
        let mut names =
            automaton.terms().map(|term| automaton.term_name(&term).to_owned()).collect_vec();
        for (term, (value, _)) in &self.quotients {
            let text = automaton.with_syntax(|syntax| syntax.linear(&term.clone().into()));
            match value.terms() {
                [_] => names.push(format!("({text})")),
                _ => names.extend([format!("max(0, {text})"), format!("max(0, -({text}))")]),
            }
        }
        self.processes.inspect(|var| names.insert(var.index(), "processes".to_owned()));
        names
    }

    /// That `rule` can fire.
    pub fn enabled(&mut self, rule: &GlobalRule) -> Prop {
        let own = Sum::of(rule.moves().map(|step| self.location(step.from)).unique());
        // Listing the locations that block it would be quadratic in a long automaton.
        let everyone = if self.locations.len() <= FEW_LOCATIONS {
            Sum::of(self.location_vars())
        } else {
            Sum::from(*self.processes.get_or_insert_with(|| {
                self.size += 1;
                Var::new(self.size - 1)
            }))
        };
        let parts = [own.at_least(everyone), self.prop(&rule.has_senders())];
        self.join(parts, true)
    }

    /// The variables that no step changes.
    pub fn fixed_vars(&self) -> impl Iterator<Item = Var> + use<> {
        self.parameter_vars().chain((self.shared.end..self.size).map(Var::new))
    }

    pub fn sum(&mut self, linear: &Linear) -> Sum {
        let mut terms = Vec::with_capacity(linear.terms().len());
        for (term, factor) in linear.terms() {
            match term {
                Term::Quotient(dividend, divisor) => {
                    if !self.quotients.contains_key(term) {
                        let quotient = self.divide(dividend, *divisor);
                        self.quotients.insert(term.clone(), quotient);
                    }
                    terms.extend(self.quotients[term].0.times(*factor).terms());
                }
                _ => terms.push((self.var(term), *factor)),
            }
        }
        Sum::new(terms, linear.constant().into())
    }

    fn divide(&mut self, dividend: &Linear, divisor: i64) -> (Sum, Prop) {
        let dividend = self.sum(dividend);
        let mut fresh = || {
            self.size += 1;
            Sum::from(Var::new(self.size - 1))
        };
        let (mut value, mut definition) = (fresh(), Prop::TRUE);
        // Variables are natural numbers, so a quotient that may be negative takes two.
        if !dividend.clone().at_least(0).is(true) {
            let below = fresh();
            definition = value.clone().at_most(0) | below.clone().at_most(0);
            value = value - below;
        }
        let divides = value.is_quotient(&dividend, divisor);
        (value, definition & divides)
    }

    /// By how much the left side exceeds the right.
    pub fn gap(&mut self, comparison: &Comparison) -> Sum {
        self.sum(&comparison.left) - self.sum(&comparison.right)
    }

    /// Translates a formula, reading `always` and `eventually` as in a run that stays where it is.
    pub fn prop(&mut self, formula: &Formula) -> Prop {
        match formula {
            Formula::Constant(truth) => (*truth).into(),
            Formula::Compare(comparison) => {
                let gap = self.gap(comparison);
                match comparison.relation {
                    Relation::Equal => gap.equals(0),
                    Relation::Different => !gap.equals(0),
                    Relation::Below => gap.at_most(-1),
                    Relation::AtMost => gap.at_most(0),
                    Relation::Above => gap.at_least(1),
                    Relation::AtLeast => gap.at_least(0),
                }
            }
            Formula::Not(part) => !self.prop(part),
            Formula::Always(part) | Formula::Eventually(part) => self.prop(part),
            Formula::All(parts) | Formula::Any(parts) => {
                let parts = parts.iter().map(|part| self.prop(part)).collect_vec();
                self.join(parts, matches!(formula, Formula::All(_)))
            }
            Formula::Implies(premise, conclusion) => {
                let parts = [!self.prop(premise), self.prop(conclusion)];
                self.join(parts, false)
            }
        }
    }

    /// Like [`Prop::join`], but also folds `x >= 1 || x == 0`, and turns `a == 0 && b == 0` on
    /// locations into `a + b == 0`, in which they cannot be told apart.
    pub fn join(&self, parts: impl IntoIterator<Item = Prop>, conjunction: bool) -> Prop {
        let parts = match (Prop::join(parts, conjunction), conjunction) {
            (Prop::All(parts), true) | (Prop::Any(parts), false) => parts,
            (other, _) => return other,
        };
        // A disjunction is handled as the negation of a conjunction.
        let turn = |prop: Prop| if conjunction { prop } else { !prop };
        let (mut empty, mut literals, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for part in parts {
            let Prop::Natural(sum) = part else {
                others.push(part);
                continue;
            };
            let sum = if conjunction { sum } else { -sum - 1 };
            if sum.is_all_zero() && sum.vars().all(|var| self.is_location(var)) {
                empty.extend(sum.vars());
            } else {
                literals.push(sum);
            }
        }
        // Of the bounds on one term, the tightest sorts first.
        literals.sort();
        literals.dedup_by(|looser, tighter| looser.terms() == tighter.terms());
        let clashes = |sum: &Sum| {
            let opposite = sum.opposite();
            let other = literals.binary_search_by(|literal| literal.terms().cmp(opposite.terms()));
            other.is_ok_and(|at| literals[at].constant() <= opposite.constant())
        };
        if literals.len() > 1 && literals.iter().any(clashes) {
            return turn(Prop::FALSE);
        }
        let empty = Sum::of(empty.into_iter().sorted_unstable().dedup()).at_most(0);
        let literals = literals.into_iter().map(Prop::Natural).chain([empty]).map(turn);
        Prop::join(literals.chain(others.into_iter().sorted().dedup()), conjunction)
    }
}
