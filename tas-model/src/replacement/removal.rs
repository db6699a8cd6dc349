//! Taking parts out of an automaton. What stays keeps its name and its order.

use std::collections::BTreeSet;
use std::ops::Range;

use itertools::Itertools;

use crate::automaton::Parts;
use crate::{
    Automaton, Builder, Formula, GlobalRuleId, Linear, Location, ModelError, Part, Problem,
    ProblemKind, Replacement, RuleId, Shared, Term,
};

/// The parts that a replacement removes.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
#[allow(missing_docs)]
pub struct Removal {
    pub locations: BTreeSet<Location>,
    pub shared: BTreeSet<Shared>,
    pub rules: BTreeSet<RuleId>,
    pub global_rules: BTreeSet<GlobalRuleId>,
}

impl Removal {
    /// The replacement of `original` that adds what `extended` has more, and removes these parts.
    pub fn replacement(
        self,
        original: &Automaton,
        extended: Builder,
    ) -> Result<Replacement, ModelError> {
        Replacement::between(original, &self.apply(&original.0, &extended.build()?.0)?)
    }

    /// Removes these parts from `extended`, which is `original` with parts appended.
    ///
    /// A module instance that loses a part is no longer a copy of its module. Its other parts stay,
    /// but it is not listed as an instance.
    pub(super) fn apply(
        mut self,
        original: &Parts,
        extended: &Parts,
    ) -> Result<Automaton, ModelError> {
        if !self.belongs_to(original) {
            return Err(ModelError::whole(&extended.name, ProblemKind::Foreign));
        }
        let touches = |from, to| self.locations.contains(&from) || self.locations.contains(&to);
        let local = original.rules.iter().positions(|rule| touches(rule.from, rule.to));
        self.rules.extend(local.map(RuleId::new));
        let global = original
            .global_rules
            .iter()
            .positions(|rule| rule.moves().any(|step| touches(step.from, step.to)));
        self.global_rules.extend(global.map(GlobalRuleId::new));
        ModelError::check(&extended.name, self.problems(original, extended))?;
        Builder::from_parts(self.kept(extended.clone())).build()
    }

    fn belongs_to(&self, parts: &Parts) -> bool {
        self.locations.iter().all(|id| id.index() < parts.locations.len())
            && self.shared.iter().all(|id| id.index() < parts.shared.len())
            && self.rules.iter().all(|id| id.index() < parts.rules.len())
            && self.global_rules.iter().all(|id| id.index() < parts.global_rules.len())
    }

    /// Each part that stays or is added, although it needs a removed name.
    fn problems(&self, original: &Parts, parts: &Parts) -> Vec<Problem> {
        let mut found = Vec::new();
        for location in self.locations.iter().filter(|location| parts.initial[location.index()]) {
            let kind = ProblemKind::InitialRemoved(parts.locations[location.index()].clone());
            found.push(Problem { part: Part::Whole, kind });
        }
        let mut check = |part, terms: Vec<Term>| {
            let Some(term) = terms.iter().find(|term| self.removes(term)) else { return };
            let name = parts.name_of(term).cloned().unwrap_or_default();
            let kind = match part {
                Part::Rule(index) if index < original.rules.len() => {
                    let ends = [parts.rules[index].from, parts.rules[index].to];
                    let ends = ends.map(|end| &*parts.locations[end.index()]);
                    ProblemKind::StillUsed(name, ends.join(" => "))
                }
                _ => ProblemKind::Removed(name),
            };
            found.push(Problem { part, kind });
        };
        for (index, rule) in parts.rules.iter().enumerate() {
            if !self.rules.contains(&RuleId::new(index)) {
                check(Part::Rule(index), rule.terms().collect());
            }
        }
        for (index, rule) in parts.global_rules.iter().enumerate().skip(original.global_rules.len())
        {
            let ends = rule.moves().flat_map(|step| [step.from, step.to]);
            check(Part::GlobalRule(index), ends.map(Term::Location).collect());
        }
        for (index, formula) in parts.fairness.iter().enumerate().skip(original.fairness.len()) {
            check(Part::Fairness(index), formula.terms());
        }
        for (index, claim) in parts.claims.iter().enumerate().skip(original.claims.len()) {
            check(Part::Claim(index), claim.formula.terms());
        }
        found
    }

    fn removes(&self, term: &Term) -> bool {
        match term {
            Term::Location(location) => self.locations.contains(location),
            Term::Shared(variable) => self.shared.contains(variable),
            _ => false,
        }
    }

    fn spares(&self, formula: &Formula) -> bool {
        !formula.mentions(&|term| self.removes(term))
    }

    fn kept(&self, mut parts: Parts) -> Parts {
        let locations = Kept(self.locations.iter().map(|id| id.index()).collect());
        let shared = Kept(self.shared.iter().map(|id| id.index()).collect());
        let rules = Kept(self.rules.iter().map(|id| id.index()).collect());
        let global_rules = Kept(self.global_rules.iter().map(|id| id.index()).collect());
        locations.retain(&mut parts.locations);
        locations.retain(&mut parts.initial);
        shared.retain(&mut parts.shared);
        rules.retain(&mut parts.rules);
        global_rules.retain(&mut parts.global_rules);
        let is_gone = |term: &Term| matches!(term, Term::Shared(_)) && self.removes(term);
        parts.init.retain(|condition| !condition.mentions(&is_gone));
        parts.fairness.retain(|condition| self.spares(condition));
        parts.claims.retain(|claim| self.spares(&claim.formula));
        parts.instances.retain_mut(|instance| {
            !instance.locations.iter().any(|location| self.locations.contains(location))
                && !instance.shared.iter().any(|variable| self.shared.contains(variable))
                && rules.keeps_whole(&mut instance.rules)
                && global_rules.keeps_whole(&mut instance.global_rules)
        });
        parts.substitute(&|term| match term {
            // Only an initial condition can still name a removed location, which starts empty.
            Term::Location(_) if self.removes(term) => Linear::default(),
            Term::Location(old) => Location::new(locations.index(old.index())).into(),
            Term::Shared(old) => Shared::new(shared.index(old.index())).into(),
            _ => term.clone().into(),
        });
        parts
    }
}

/// A list without the entries at these indices, which ascend.
struct Kept(Vec<usize>);

impl Kept {
    /// How many entries before `old` are kept, which is the new index of a kept entry.
    fn index(&self, old: usize) -> usize {
        old - self.0.partition_point(|&removed| removed < old)
    }

    /// Moves a range of entries to where they are now, and says whether all of them are kept.
    fn keeps_whole(&self, range: &mut Range<usize>) -> bool {
        let new = self.index(range.start)..self.index(range.end);
        std::mem::replace(range, new).len() == range.len()
    }

    fn retain<T>(&self, all: &mut Vec<T>) {
        let mut indices = 0..;
        all.retain(|_| indices.next().is_some_and(|index| self.0.binary_search(&index).is_err()));
    }
}
