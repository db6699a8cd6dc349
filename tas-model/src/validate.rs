//! What makes an automaton well formed.

use itertools::Itertools;

use crate::automaton::{Automaton, Claim, ClaimKind, Instance, Parts};
use crate::formula::Formula;
use crate::global_rule::{GlobalRule, Move};
use crate::linear::{Fault, Linear, Term};
use crate::problem::{
    MAX_NESTING, MAX_RULES, MAX_VARIABLES, MAX_WEIGHT, ModelError, Part, Problem, ProblemKind,
};
use crate::rule::{Rule, Update};

/// What a formula may speak of. Each scope includes the ones before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Scope {
    Parameters,
    Shared,
    Locations,
    Time,
}

/// Where a formula stands: its scope, and what messages call the place.
type Place = (Scope, &'static str);
const PROPERTY: Place = (Scope::Time, "a property");

type Checked<T = ()> = Result<T, ProblemKind>;

impl Automaton {
    /// Checks that `formula` could be one of this automaton's properties.
    #[doc(hidden)]
    pub fn validate(&self, formula: &Formula) -> Result<(), ModelError> {
        self.0.formula(formula, PROPERTY, 0).map_err(|kind| ModelError::whole(self.name(), kind))
    }
}

impl Parts {
    /// The first mistake of each part.
    pub(crate) fn problems(&self) -> Vec<Problem> {
        let mut found = Vec::new();
        let mut note =
            |part, checked: Checked| found.extend(checked.err().map(|kind| Problem { part, kind }));
        let names = || self.parameters.iter().chain(&self.locations).chain(&self.shared);
        if names().count() > MAX_VARIABLES {
            note(Part::Whole, Err(ProblemKind::TooManyNames));
        }
        if self.rules.len() + self.global_rules.len() > MAX_RULES {
            note(Part::Whole, Err(ProblemKind::TooManyRules));
        }
        let claims = self.claims.iter().map(|claim| &claim.name).duplicates();
        let instances = self.instances.iter().map(|instance| &instance.name).duplicates();
        for name in names().duplicates().chain(claims).chain(instances) {
            note(Part::Whole, Err(ProblemKind::DeclaredTwice(name.clone())));
        }
        let mut check = |formulas: &[Formula], part: fn(usize) -> Part, place| {
            for (index, formula) in formulas.iter().enumerate() {
                note(part(index), self.formula(formula, place, 0));
            }
        };
        check(&self.assumptions, Part::Assumption, (Scope::Parameters, "an assumption"));
        check(&self.init, Part::Init, (Scope::Locations, "an initial condition"));
        check(&self.fairness, Part::Fairness, PROPERTY);
        for (index, rule) in self.rules.iter().enumerate() {
            note(Part::Rule(index), self.rule(rule));
        }
        for (index, rule) in self.global_rules.iter().enumerate() {
            note(Part::GlobalRule(index), self.global_rule(rule));
        }
        for (index, claim) in self.claims.iter().enumerate() {
            note(Part::Claim(index), self.claim(claim));
        }
        for (index, (parameter, threshold)) in self.thresholds.iter().enumerate() {
            let parameters = threshold.over.iter().flatten().chain([parameter]);
            let used = parameters.map(|&parameter| Linear::from(parameter));
            let mut all = used.chain([threshold.low.clone()]).chain(threshold.high.clone());
            let place = (Scope::Parameters, "the range of a threshold");
            let checked = all.try_for_each(|number| self.linear(&number, place, 0).map(drop));
            note(Part::Threshold(index), checked);
        }
        found
    }

    /// Whether what one instance brings to its host is well formed.
    pub(crate) fn accepts(&self, instance: &Instance) -> bool {
        let conditions = [instance.start_conditions(), instance.fairness()].concat();
        let global_rules = &self.global_rules[instance.global_rules.clone()];
        self.rules.len() + self.global_rules.len() <= MAX_RULES
            && self.rules[instance.rules.clone()].iter().all(|rule| self.rule(rule).is_ok())
            && global_rules.iter().all(|rule| self.global_rule(rule).is_ok())
            && conditions.iter().all(|condition| self.formula(condition, PROPERTY, 0).is_ok())
    }

    fn rule(&self, rule: &Rule) -> Checked {
        self.name_of(&Term::Location(rule.from))?;
        self.name_of(&Term::Location(rule.to))?;
        self.formula(&rule.guard, (Scope::Shared, "a guard"), 0)?;
        if let Some(condition) = &rule.must {
            self.formula(condition, (Scope::Shared, "a `must` condition"), 0)?;
        }
        for (index, (variable, update)) in rule.updates.iter().enumerate() {
            let name = self.name_of(&Term::Shared(*variable))?;
            let repeated = rule.updates[..index].iter().any(|(earlier, _)| earlier == variable);
            let kind = match *update {
                _ if repeated => ProblemKind::UpdatedTwice,
                Update::Set(..0) => ProblemKind::Negative,
                Update::Add(by) if by.unsigned_abs() > MAX_WEIGHT => ProblemKind::LargeUpdate,
                _ => continue,
            };
            return Err(kind(name.clone()));
        }
        Ok(())
    }

    fn global_rule(&self, rule: &GlobalRule) -> Checked {
        if rule.sends.is_empty() {
            return Err(ProblemKind::NoSend(rule.name.clone()));
        }
        for location in rule.moves().flat_map(|step| [step.from, step.to]) {
            self.name_of(&Term::Location(location))?;
        }
        let repeated = |moves: &[Move]| {
            let step = moves.iter().duplicates().next()?;
            Some([step.from, step.to].map(|end| self.locations[end.index()].clone()))
        };
        if let Some([from, to]) = repeated(&rule.sends) {
            return Err(ProblemKind::SentTwice { from, to });
        }
        if let Some([from, to]) = repeated(&rule.receives) {
            return Err(ProblemKind::ReceivedTwice { from, to });
        }
        for bound in rule.high.iter().chain([&rule.low]) {
            self.linear(bound, (Scope::Parameters, "a sender bound"), 0)?;
        }
        self.formula(&rule.guard, (Scope::Parameters, "the condition of a global rule"), 0)
    }

    fn claim(&self, claim: &Claim) -> Checked {
        self.formula(&claim.formula, PROPERTY, 0)?;
        // In `x > 0 && eventually(a => b)`, the part about the start does not help to show `b`.
        let mut temporal = claim.formula.conjuncts().iter().filter(|part| part.is_temporal());
        let is_empty = is_met_by_a_false_premise(&claim.formula)
            || claim.formula.is_temporal() && temporal.all(is_met_by_a_false_premise);
        if claim.kind == ClaimKind::Witness && is_empty {
            return Err(ProblemKind::ImplicationAsWitness);
        }
        Ok(())
    }

    fn formula(&self, formula: &Formula, place: Place, depth: usize) -> Checked {
        let misplaced = |operator| Err(ProblemKind::MisplacedOperator(operator, place.1));
        match formula {
            _ if depth > MAX_NESTING => Err(ProblemKind::TooDeep),
            Formula::Always(_) if place.0 < Scope::Time => misplaced("always"),
            Formula::Eventually(_) if place.0 < Scope::Time => misplaced("eventually"),
            Formula::Compare(comparison) => {
                self.linear(&comparison.left, place, depth)?;
                self.linear(&comparison.right, place, depth).map(drop)
            }
            _ => formula.parts().try_for_each(|part| self.formula(part, place, depth + 1)),
        }
    }

    /// Returns a bound on the expression's value, as a multiple of 2⁶³.
    pub(crate) fn linear(&self, linear: &Linear, place: Place, depth: usize) -> Checked<u64> {
        // The least constant has no negation, and no spelling in `tas!` or in a file.
        let least = (linear.constant() == i64::MIN).then_some(Fault::Overflow);
        if let Some(fault) = linear.fault().or(least) {
            return Err(fault.into());
        }
        let mut weight = 1_u64;
        for (term, coefficient) in linear.terms() {
            let misplaced = |kind: fn(_, _) -> _| Err(kind(self.name_of(term)?.clone(), place.1));
            let factor = match (term, place.0) {
                (Term::Quotient(..), _) if depth > MAX_NESTING => Err(ProblemKind::TooDeep),
                (Term::Quotient(_, ..1), _) => Err(Fault::Divisor.into()),
                (Term::Quotient(dividend, _), _) => {
                    self.linear(dividend, (Scope::Parameters, "a division"), depth + 1)
                }
                (Term::Shared(_), Scope::Parameters) => misplaced(ProblemKind::MisplacedVariable),
                (Term::Location(_), Scope::Parameters) => misplaced(ProblemKind::MisplacedLocation),
                (Term::Location(_), Scope::Shared) => misplaced(ProblemKind::LocationInGuard),
                _ => self.name_of(term).map(|_| 1),
            }?;
            weight = weight.saturating_add(coefficient.unsigned_abs().saturating_mul(factor));
        }
        if weight > MAX_WEIGHT { Err(ProblemKind::TooHeavy) } else { Ok(weight) }
    }
}

/// Whether a run satisfies `formula` just by never meeting the premise of an implication in it.
fn is_met_by_a_false_premise(formula: &Formula) -> bool {
    match formula {
        Formula::Implies(..) => true,
        Formula::All(parts) => !parts.is_empty() && parts.iter().all(is_met_by_a_false_premise),
        Formula::Not(_) => false,
        _ => formula.parts().any(is_met_by_a_false_premise),
    }
}
