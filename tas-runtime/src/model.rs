//! Threshold automata with synchronous steps: the one validated model that every checker reads.

pub use tas_core::model::{
    Automaton, Builder, Claim, ClaimKind, Comparison, Expression, Fault, Formula, GlobalKind,
    GlobalRule, GlobalRuleId, Instance, Layers, Linear, Location, MAX_NESTING, MAX_RULES,
    MAX_VARIABLES, ModelError, Move, NotLayered, Parameter, Part, Position, Problem, ProblemKind,
    Relation, Replacement, ReplacementBuilder, Resting, Rule, RuleId, Shared, Start, Template,
    Term, Threshold, Update, Wiring,
};
