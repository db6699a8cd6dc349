//! What can be wrong with a process, or go wrong while its code runs.

use std::any::Any;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::variable::Domain;

/// What a piece of the user's code did wrong. The text follows a subject, such as a rule's name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum Fault {
    /// It gave a variable a value outside its range.
    #[error("sets `{variable}` to {value}, which is outside its range (`{domain}`)")]
    OutOfRange { variable: Box<str>, value: Box<str>, domain: Box<str> },
    /// Its `for` clauses tried more values in one state than this limit.
    #[error("passes the limit of {0} choices")]
    TooManyChoices(u32),
    /// It panicked with this message.
    #[error("panics ({0})")]
    Panic(String),
    /// It did something that the language forbids.
    #[error("{0}")]
    Forbidden(&'static str),
    /// It used counts, rounds or messages in a way that a protocol does not allow.
    #[error("{0}")]
    Misuse(String),
}

impl Fault {
    /// `variable` was given a `value` that `domain` does not have.
    #[cold]
    pub fn out_of_range(variable: &str, value: &dyn Debug, domain: &Domain) -> Self {
        let (value, domain) = (format!("{value:?}").into(), domain.to_string().into());
        Self::OutOfRange { variable: variable.into(), value, domain }
    }
}

/// Why a process cannot be checked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum Mistake {
    /// A variable has an empty range, so a proof would say nothing.
    #[error("`{process}` has no state, because `{variable}` has no value")]
    NoValue { process: &'static str, variable: String },
    /// No state satisfies `init`, so a proof would say nothing.
    #[error("`{process}` has no initial state")]
    NoInitialState { process: &'static str },
    /// It has too many variables.
    #[error("`{process}` is past the limit of {limit} variables and ports")]
    TooManyVariables { process: &'static str, limit: usize },
    /// Its states do not fit one integer.
    #[error(
        "`{process}` is past the limit of 2^{bits} local states; its largest variable is \
         `{largest}`, and integers take a range, as in `x: u32 in 0..10`"
    )]
    TooManyStates { process: &'static str, bits: u32, largest: String },
    /// An initial value or an `init` failed.
    #[error("the start of `{process}` {fault}")]
    Start { process: &'static str, fault: Box<Fault> },
    /// A rule failed. `culprit` names it, or says that it was a `let`.
    #[error("{culprit} of `{process}` {fault}, in the local state {state}")]
    Step { process: &'static str, culprit: String, fault: Box<Fault>, state: String },
}

/// Runs the user's code, and turns a panic into a fault. The code may also unwind with one.
#[inline(always)]
pub fn guarded<T>(code: impl FnOnce() -> T) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(code)).map_err(fault_of)
}

#[cold]
fn fault_of(panic: Box<dyn Any + Send>) -> Fault {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("without a message");
    panic.downcast_ref().cloned().unwrap_or_else(|| Fault::Panic(text.to_owned()))
}
