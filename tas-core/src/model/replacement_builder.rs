//! Writing a replacement as what it removes and what it adds.

use tas_model::{
    Builder, Formula, GlobalRule, GlobalRuleId, Location, ModelError, Removal, Rule, RuleId, Shared,
};

use super::wrappers::{Automaton, Replacement};

/// Collects what a replacement removes and adds.
///
/// It takes the indices of the original, and those that [`location`](Self::location) returns. In
/// the abstraction, the kept parts come first, in their old order, and the added ones follow.
///
/// ```
/// use tas_runtime::model::{Automaton, Expression, GlobalKind, GlobalRule, Rule};
///
/// let mut b = Automaton::builder("Barrier");
/// let n = b.parameter("n");
/// b.processes(n);
/// let (start, waiting, done) = (b.initial("Start"), b.location("Waiting"), b.location("Done"));
/// let arrived = b.shared("arrived");
/// b.rule(Rule::new(start, waiting).increment(arrived));
/// b.rule(Rule::new(waiting, done).when(arrived.at_least(n)));
///
/// let mut step = b.build()?.replace("BarrierStep");
/// step.remove_location(waiting);
/// step.remove_shared(arrived);
/// step.global_rule(GlobalRule::new("pass", GlobalKind::Each, n).send(start, done));
/// assert_eq!(step.build()?.abstraction().locations().len(), 2);
/// # Ok::<(), tas_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ReplacementBuilder {
    original: Automaton,
    /// The original with the added parts.
    extended: Builder,
    removal: Removal,
}

impl Automaton {
    /// Starts a replacement of parts of this automaton. `name` is that of the abstraction.
    pub fn replace(&self, name: impl Into<String>) -> ReplacementBuilder {
        let (original, extended) = (self.clone(), (**self).to_builder(name));
        ReplacementBuilder { original, extended, removal: Removal::default() }
    }
}

impl ReplacementBuilder {
    /// Removes a location, and with it every local and global rule that touches it.
    pub fn remove_location(&mut self, location: Location) {
        self.removal.locations.insert(location);
    }

    /// Removes a shared variable. No rule that stays may use it.
    pub fn remove_shared(&mut self, variable: Shared) {
        self.removal.shared.insert(variable);
    }

    /// Removes a local rule.
    pub fn remove_rule(&mut self, rule: RuleId) {
        self.removal.rules.insert(rule);
    }

    /// Removes a global rule.
    pub fn remove_global_rule(&mut self, rule: GlobalRuleId) {
        self.removal.global_rules.insert(rule);
    }

    /// Adds a location, which starts empty.
    pub fn location(&mut self, name: impl Into<String>) -> Location {
        self.extended.location(name)
    }

    /// Adds a local rule.
    pub fn rule(&mut self, rule: Rule) {
        self.extended.rule(rule);
    }

    /// Adds a global rule.
    pub fn global_rule(&mut self, rule: GlobalRule) {
        self.extended.global_rule(rule);
    }

    /// Adds a fairness condition to the abstraction.
    pub fn fairness(&mut self, condition: Formula) {
        self.extended.fairness(condition);
    }

    /// Applies the changes. The abstraction keeps the claims, the fairness and the initial
    /// conditions that mention only kept names.
    ///
    /// # Errors
    ///
    /// Every condition that is broken: an initial location is removed, a removed variable is still
    /// in use, an added part mentions a removed one or takes its name, or is not well formed.
    pub fn build(self) -> Result<Replacement, ModelError> {
        self.removal.replacement(&self.original, self.extended).map(Replacement::from)
    }
}
