//! What a proof tells its reader.

use std::fmt;

/// That something was proved for all parameters that satisfy the assumptions, and how.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Proof {
    pub(crate) steps: Vec<String>,
    pub(crate) invariant: Vec<String>,
    pub(crate) subject: Subject,
}

/// What a proof shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Subject {
    /// That a property or the goal of a replacement holds.
    #[default]
    Claim,
    /// That a witness has no run.
    Absence,
    /// That no rule is dead.
    Firing,
}

impl Proof {
    #[doc(hidden)]
    pub fn new(subject: Subject, steps: Vec<String>, invariant: Vec<String>) -> Self {
        Self { steps, invariant, subject }
    }

    #[doc(hidden)]
    pub fn of(subject: Subject) -> Self {
        Self { subject, ..Self::default() }
    }

    /// The steps of a proof about a replacement or through one. A direct proof has none.
    pub fn steps(&self) -> &[String] {
        &self.steps
    }

    /// The conjuncts of the inductive invariant, if the automaton runs for any number of rounds.
    pub fn invariant(&self) -> &[String] {
        &self.invariant
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.subject {
            Subject::Claim => "proved for all parameters",
            Subject::Absence => "no run shows it, for any parameters",
            Subject::Firing => "each rule fires in some run",
        })?;
        self.steps.iter().try_for_each(|step| write!(f, "\n  - {step}"))?;
        if !self.invariant.is_empty() {
            f.write_str("\n  by the inductive invariant")?;
        }
        self.invariant.iter().try_for_each(|line| write!(f, "\n    {line}"))
    }
}
