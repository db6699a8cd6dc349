//! The relations that a replacement can be checked for.

use std::fmt;

/// What to prove of a replacement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    /// From the same input, the abstraction reaches each settled configuration of the original.
    Faithful,
    /// It is faithful, and so is the original to the abstraction.
    Exact,
    /// What Eichler and Jacobs call "reachability-preserving": the abstraction may start from another input.
    FaithfulIgnoringInputs,
    /// What Eichler and Jacobs call "strongly reachability-preserving".
    ExactIgnoringInputs,
}

impl Goal {
    pub(super) fn is_exact(self) -> bool {
        matches!(self, Self::Exact | Self::ExactIgnoringInputs)
    }

    pub(super) fn ties_inputs(self) -> bool {
        matches!(self, Self::Faithful | Self::Exact)
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_exact() { "exact" } else { "faithful" })?;
        f.write_str(if self.ties_inputs() { "" } else { " ignoring inputs" })
    }
}
