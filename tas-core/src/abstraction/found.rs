//! What the search for an abstraction gives its user.

use crate::model::Replacement;
use crate::replacement::Difference;
use crate::trace::Trace;

/// A synchronous abstraction that was found and proved faithful.
///
/// It displays as a `replacement` to paste into `tas!`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Abstraction {
    pub(super) replacement: Replacement,
    pub(super) added: Option<Difference>,
}

impl Abstraction {
    /// The replacement of the module by its abstraction.
    pub fn replacement(&self) -> &Replacement {
        &self.replacement
    }

    /// Whether it was proved to add no behaviour.
    pub fn is_exact(&self) -> bool {
        self.added.is_none()
    }

    /// The smallest behaviour that it adds, unless it is exact.
    pub fn added(&self) -> Option<&Difference> {
        self.added.as_ref()
    }

    /// Whether it is exact, and what it adds if not, as comment lines.
    pub fn comment(&self) -> String {
        match &self.added {
            None => "// The replacement is faithful and exact.\n".to_owned(),
            Some(added) => added.to_string().lines().map(|line| format!("// {line}\n")).collect(),
        }
    }
}

/// Why a module cannot be one synchronous step.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Obstacle {
    /// A run that stops, with no process inside the module, before all have been through it.
    #[error(
        "the module cannot be one step, because some processes can be through it while others have not started:\n{0}"
    )]
    Unsynchronised(Trace),
    /// A run that changes something, and stops with no process inside the module or through it.
    #[error(
        "the module cannot be one step, because processes can move and then stay in initial locations:\n{0}"
    )]
    Unfinished(Trace),
    /// The name of a variable of the module that its host uses.
    #[error("the module cannot be one step, because it shares the variable `{0}` with its host")]
    SharedVariable(String),
    /// No process can get from an initial location to a final one.
    #[error("the module cannot be one step, because no run takes its processes to final locations")]
    NoExit,
}
