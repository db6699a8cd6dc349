//! The mistakes that a model can have, each with the part that is to blame.

use std::fmt;

use crate::linear::Fault;

/// The most local and global rules of an automaton, together.
pub const MAX_RULES: usize = 1_000_000;
/// The most parameters, locations and shared variables of an automaton, together.
pub const MAX_VARIABLES: usize = 100_000;
/// The deepest nesting of a formula. A chain of `&&` or of `||` counts as one level.
pub const MAX_NESTING: usize = 128;
/// The largest sum of the coefficients in an expression, and the largest increment.
///
/// With values below 2⁶³, this keeps every sum that the checkers form well within 128 bits.
pub(crate) const MAX_WEIGHT: u64 = 1 << 30;

/// A part of an automaton, by its position among the calls to the builder that add its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// The automaton as a whole.
    Whole,
    /// An assumption.
    Assumption(usize),
    /// A condition on the first configuration.
    Init(usize),
    /// A local rule.
    Rule(usize),
    /// A global rule.
    GlobalRule(usize),
    /// A fairness condition.
    Fairness(usize),
    /// A property or witness.
    Claim(usize),
    /// An instance of a module.
    Module(usize),
    /// A threshold.
    Threshold(usize),
}

/// What is wrong with a part. The first field is the name to blame, where there is one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant is described by its message")]
pub enum ProblemKind {
    #[error(transparent)]
    Arithmetic(#[from] Fault),
    #[error("there are more than {MAX_VARIABLES} parameters, locations and shared variables")]
    TooManyNames,
    #[error("there are more than {MAX_RULES} rules")]
    TooManyRules,
    #[error("a formula is nested more than {MAX_NESTING} deep")]
    TooDeep,
    #[error("the coefficients of an expression exceed {MAX_WEIGHT} in sum")]
    TooHeavy,
    #[error("an index belongs to another automaton")]
    Foreign,
    #[error("`{0}` is declared twice")]
    DeclaredTwice(String),
    #[error("`{0}` cannot appear in {1}")]
    MisplacedOperator(&'static str, &'static str),
    #[error("the shared variable `{0}` cannot appear in {1}")]
    MisplacedVariable(String, &'static str),
    #[error("the location `{0}` cannot appear in {1}")]
    MisplacedLocation(String, &'static str),
    #[error("the location `{0}` cannot appear in {1}; count its processes in a shared variable")]
    LocationInGuard(String, &'static str),
    #[error("`{0}` is updated twice")]
    UpdatedTwice(String),
    #[error("`{0}` is set to a negative number")]
    Negative(String),
    #[error("`{0}` changes by more than {MAX_WEIGHT} in one step")]
    LargeUpdate(String),
    #[error("the global rule `{0}` has no `send`, and needs at least one")]
    NoSend(String),
    #[error("the send from `{from}` to `{to}` is listed twice")]
    SentTwice { from: String, to: String },
    #[error("the receive from `{from}` to `{to}` is listed twice")]
    ReceivedTwice { from: String, to: String },
    #[error("any run without `a` meets a witness of the form `a => b`; write `a && b`")]
    ImplicationAsWitness,
    #[error("`{0}` is mapped twice")]
    MappedTwice(String),
    #[error("the host has no parameter `{0}`, so give it a value")]
    Unmapped(String),
    #[error("the module's initial condition `{0}` ties a variable to its inputs")]
    TiedToInputs(String),
    #[error("the assumptions do not imply `{assumption}`, which the module `{module}` assumes")]
    NotAssumed { assumption: String, module: String },
    #[error("the initial location `{0}` cannot be removed: both automata must start alike")]
    InitialRemoved(String),
    #[error("`{0}` is removed by this replacement")]
    Removed(String),
    #[error("`{0}` is still used by the rule `{1}`; remove that rule too, or keep the variable")]
    StillUsed(String, String),
    #[error("`{0}` was removed, and cannot be added again")]
    AddedAgain(String),
    #[error("`{0}` is removed, but the host maps it to `{1}`")]
    StillMapped(String, String),
    #[error("the {kind} `{name}` of `{of}` is not kept")]
    NotKept { kind: &'static str, name: String, of: String },
    #[error("there is no module instance `{0}`")]
    NoInstance(String),
    #[error("the replacement is for `{original}`, but `{applied_to}` has other {parts}")]
    OtherOriginal { original: String, applied_to: String, parts: &'static str },
    #[error(
        "the unknown `{0}` has no bounds within ±{limit}; add some to the assumptions, as in \
         `-4 <= {0}; {0} <= 4;`",
        limit = Self::LARGEST_UNKNOWN
    )]
    Unbounded(String),
    #[error(
        "there is nothing to solve: that takes an unknown or a threshold, and at least one claim"
    )]
    NothingToSolve,
}

impl ProblemKind {
    /// The largest absolute value of an unknown.
    pub const LARGEST_UNKNOWN: i64 = 100_000;

    /// The name or operator within the part that is to blame, if one is.
    pub fn culprit(&self) -> Option<&str> {
        match self {
            Self::MisplacedOperator(word, _) => Some(word),
            Self::ImplicationAsWitness => Some("=>"),
            Self::MisplacedVariable(name, _)
            | Self::MisplacedLocation(name, _)
            | Self::LocationInGuard(name, _)
            | Self::UpdatedTwice(name)
            | Self::Negative(name)
            | Self::LargeUpdate(name)
            | Self::SentTwice { to: name, .. }
            | Self::ReceivedTwice { to: name, .. }
            | Self::MappedTwice(name)
            | Self::InitialRemoved(name)
            | Self::Removed(name)
            | Self::StillUsed(name, _) => Some(name),
            _ => None,
        }
    }
}

/// One mistake in an automaton.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The part that is to blame.
    pub part: Part,
    /// What is wrong.
    pub kind: ProblemKind,
}

/// All the mistakes in an automaton.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ModelError {
    /// The automaton's name.
    pub automaton: String,
    /// The mistakes. There is at least one.
    pub problems: Vec<Problem>,
}

impl ModelError {
    /// A single mistake in an automaton as a whole.
    #[doc(hidden)]
    pub fn whole(automaton: &str, kind: ProblemKind) -> Self {
        Self { automaton: automaton.into(), problems: vec![Problem { part: Part::Whole, kind }] }
    }

    /// Fails if there are any `problems`.
    pub(crate) fn check(automaton: &str, problems: Vec<Problem>) -> Result<(), Self> {
        if problems.is_empty() {
            Ok(())
        } else {
            Err(Self { automaton: automaton.into(), problems })
        }
    }
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` is not well formed:", self.automaton)?;
        for Problem { part, kind } in &self.problems {
            let (noun, index) = match *part {
                Part::Whole => {
                    write!(f, "\n  {kind}")?;
                    continue;
                }
                Part::Assumption(index) => ("assumption", index),
                Part::Init(index) => ("initial condition", index),
                Part::Rule(index) => ("rule", index),
                Part::GlobalRule(index) => ("global rule", index),
                Part::Fairness(index) => ("fairness condition", index),
                Part::Claim(index) => ("property", index),
                Part::Module(index) => ("module", index),
                Part::Threshold(index) => ("threshold", index),
            };
            write!(f, "\n  {noun} number {}: {kind}", index + 1)?;
        }
        Ok(())
    }
}

/// `; did you mean ...?` if one of `known` is close to `name`, and otherwise nothing.
#[doc(hidden)]
pub fn suggestion<'k>(name: &str, known: impl IntoIterator<Item = &'k str>) -> String {
    /// Comparing takes quadratic time, and nobody types names this long.
    const LONGEST: usize = 100;
    let known = known.into_iter().filter(|other| name.len().max(other.len()) <= LONGEST);
    let name = name.to_lowercase();
    let scored = known.map(|other| (strsim::osa_distance(&name, &other.to_lowercase()), other));
    let nearest = scored.min().filter(|(distance, _)| *distance <= (name.len() + 1) / 3);
    nearest.map(|(_, near)| format!("; did you mean `{near}`?")).unwrap_or_default()
}
