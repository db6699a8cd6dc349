//! The one way to make an automaton.

use std::sync::Arc;

use super::automaton::Parts;
use super::{
    Automaton, Claim, ClaimKind, Expression, Formula, GlobalRule, GlobalRuleId, Linear, Location,
    ModelError, Parameter, Part, Problem, Relation, Resting, Rule, RuleId, Shared, Term, Update,
};

/// The first value of a shared variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Start {
    /// The value of an expression.
    At(Linear),
    /// Any natural number that [`Builder::init`] allows.
    Free,
}

/// What a condition restricts: the parameters, the first configuration or the runs.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum ConditionKind {
    Assumption,
    Init,
    Fairness,
}

/// Collects the parts of an automaton. [`build`](Self::build) reports all mistakes at once.
#[derive(Clone, Debug, Default)]
pub struct Builder {
    pub(super) parts: Parts,
    pub(super) problems: Vec<Problem>,
    processes: Option<Linear>,
}

impl Automaton {
    /// Starts a new automaton.
    pub fn builder(name: impl Into<String>) -> Builder {
        Builder::from_parts(Parts { name: name.into(), ..Parts::default() })
    }

    /// Starts an automaton that has all the parts of this one, at the same indices.
    pub fn to_builder(&self, name: impl Into<String>) -> Builder {
        Builder::from_parts(Parts { name: name.into(), ..Parts::clone(&self.0) })
    }
}

impl Builder {
    pub(super) fn from_parts(parts: Parts) -> Self {
        Self { parts, ..Self::default() }
    }

    /// The parts so far.
    #[doc(hidden)]
    pub fn parts(&self) -> &Parts {
        &self.parts
    }

    /// Declares a parameter.
    pub fn parameter(&mut self, name: impl Into<String>) -> Parameter {
        Parameter::new(append(&mut self.parts.parameters, name.into()))
    }

    /// Restricts the parameters.
    pub fn assume(&mut self, condition: Formula) {
        self.parts.assumptions.push(condition);
    }

    /// Sets how many processes start in the initial locations. Without it, any number may.
    pub fn processes(&mut self, count: impl Into<Linear>) {
        self.processes = Some(count.into());
    }

    /// Declares a location where processes may start.
    pub fn initial(&mut self, name: impl Into<String>) -> Location {
        self.declare_location(name.into(), true)
    }

    /// Declares a location that starts empty.
    pub fn location(&mut self, name: impl Into<String>) -> Location {
        self.declare_location(name.into(), false)
    }

    /// Declares a shared variable that starts at 0.
    pub fn shared(&mut self, name: impl Into<String>) -> Shared {
        self.shared_from(name, Start::At(0.into()))
    }

    /// Declares a shared variable with another first value.
    pub fn shared_from(&mut self, name: impl Into<String>, start: Start) -> Shared {
        let variable = Shared::new(append(&mut self.parts.shared, name.into()));
        if let Start::At(value) = start {
            self.init(variable.equals(value));
        }
        variable
    }

    /// Restricts the first configuration.
    pub fn init(&mut self, condition: Formula) {
        self.parts.init.push(condition);
    }

    /// Adds a local rule.
    pub fn rule(&mut self, rule: Rule) -> RuleId {
        RuleId::new(append(&mut self.parts.rules, rule))
    }

    /// Adds a global rule.
    pub fn global_rule(&mut self, rule: GlobalRule) -> GlobalRuleId {
        GlobalRuleId::new(append(&mut self.parts.global_rules, rule))
    }

    /// Counts only the runs that satisfy `condition` against liveness properties.
    pub fn fairness(&mut self, condition: Formula) {
        self.parts.fairness.push(condition);
    }

    /// Adds a condition, and returns the part that it is.
    #[doc(hidden)]
    pub fn condition(&mut self, kind: ConditionKind, condition: Formula) -> Part {
        let Parts { assumptions, init, fairness, .. } = &mut self.parts;
        match kind {
            ConditionKind::Assumption => Part::Assumption(append(assumptions, condition)),
            ConditionKind::Init => Part::Init(append(init, condition)),
            ConditionKind::Fairness => Part::Fairness(append(fairness, condition)),
        }
    }

    /// Sets where a run may stop for ever.
    pub fn resting(&mut self, resting: Resting) {
        self.parts.resting = resting;
    }

    /// Claims that every run satisfies `formula`.
    pub fn property(&mut self, name: impl Into<String>, formula: Formula) {
        self.claim(ClaimKind::Property, name.into(), formula);
    }

    /// Claims that some run satisfies `formula`.
    pub fn witness(&mut self, name: impl Into<String>, formula: Formula) {
        self.claim(ClaimKind::Witness, name.into(), formula);
    }

    #[doc(hidden)]
    pub fn claim(&mut self, kind: ClaimKind, name: String, formula: Formula) -> Part {
        Part::Claim(append(&mut self.parts.claims, Claim { name, kind, formula }))
    }

    /// Validates the parts.
    ///
    /// # Errors
    ///
    /// Every mistake that was found, each with the part that is to blame.
    pub fn build(self) -> Result<Automaton, ModelError> {
        let Self { mut parts, mut problems, processes } = self;
        parts.init.extend(processes.map(|count| parts.starters().equals(count)));
        problems.extend(parts.problems());
        ModelError::check(&parts.name, problems)?;
        normalise(&mut parts);
        Ok(Automaton(Arc::new(parts)))
    }

    fn declare_location(&mut self, name: String, initial: bool) -> Location {
        self.parts.initial.push(initial);
        Location::new(append(&mut self.parts.locations, name))
    }
}

fn append<T>(items: &mut Vec<T>, item: T) -> usize {
    items.push(item);
    items.len() - 1
}

/// Gives equal models one form, however they were written.
fn normalise(parts: &mut Parts) {
    let conjuncts = |all: &[Formula]| all.iter().flat_map(Formula::conjuncts).cloned().collect();
    parts.assumptions = conjuncts(&parts.assumptions);
    parts.init = conjuncts(&parts.init);
    parts.init.retain(|condition| {
        let Formula::Compare(atom) = condition else { return true };
        match (atom.left.as_term(), atom.relation, atom.right.as_constant()) {
            (Some(Term::Location(empty)), Relation::Equal, Some(0)) => {
                parts.initial[empty.index()] = false;
                false
            }
            _ => true,
        }
    });
    for rule in &mut parts.rules {
        rule.updates.retain(|(_, update)| *update != Update::Add(0));
        rule.updates.sort();
    }
}
