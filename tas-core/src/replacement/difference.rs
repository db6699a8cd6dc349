//! The counterexample to a replacement.

use std::fmt;

use crate::trace::Trace;

/// A settled configuration that one side of a replacement reaches and the other does not.
///
/// It is the smallest one, with the smallest run to it, so its text is fit for a snapshot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub(super) run: Trace,
    /// The name of the side that does not reach it.
    pub(super) other: String,
    pub(super) tied: bool,
    pub(super) added: bool,
}

impl Difference {
    /// The run of the side that reaches it, from the input to that configuration.
    pub fn run(&self) -> &Trace {
        &self.run
    }

    /// Whether it is the abstraction that reaches it. Then the replacement is faithful but not exact.
    pub fn is_added(&self) -> bool {
        self.added
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, other) = (self.run.automaton().name(), &self.other);
        let (fault, own, theirs) = match self.added {
            false => ("not faithful", "original", "abstraction"),
            true => ("faithful but not exact", "abstraction", "original"),
        };
        writeln!(f, "The replacement is {fault}. The {own} `{name}` has this run:")?;
        self.run.fmt(f)?;
        let input = if self.tied { "the same start" } else { "any start" };
        write!(f, "\nThe {theirs} `{other}` cannot reach this end from {input}.")
    }
}
