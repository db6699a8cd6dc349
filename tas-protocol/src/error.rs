//! What can be wrong with a protocol.

use tas_core::local::{Fault, Mistake};
use tas_core::verdict::{Detail, Error, Stop};

/// Why a protocol cannot be checked. It is the detail of [`Error::Protocol`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum ProtocolError {
    /// A rule or the start of a role panics, leaves its range or misuses a count.
    #[error(transparent)]
    Role(Mistake),
    /// A claim, or the number of a role's processes or faults, could not be evaluated.
    #[error("{what} {fault}")]
    Evaluation { what: String, fault: Fault },
    /// The assumptions let a number of processes or of faults be negative.
    #[error("`{word}` of `{role}` can be negative; rule that out with an `assume`")]
    Negative { role: &'static str, word: &'static str },
    /// A variable would have to start at some round.
    #[error(
        "`{variable}` of `{role}` has no round to start with; make it an `Option` that starts at `None`"
    )]
    InitialRound { role: &'static str, variable: String },
    /// A rule counts messages that only liars could send.
    #[error("`{text}` ({position}) counts messages that no rule of `{role}` sends")]
    NeverSent { text: &'static str, position: &'static str, role: &'static str },
    /// The type of the messages has too many values.
    #[error(
        "`{of}` is past the limit of {limit} messages; integers take a range, as in `#[range(0..4)] u8`"
    )]
    TooManyMessages { of: String, limit: usize },
    /// A role has too many locations or steps.
    #[error("`{role}` is past the limit of {limit} {what}, because these multiply: {factors}")]
    TooLarge { role: &'static str, limit: usize, what: &'static str, factors: String },
    /// Sorting a run by rounds could change the answer.
    #[error("this cannot be decided by sorting runs by round, because {0}")]
    NotSortable(#[from] Unsortable),
}

/// Why sorting a run by rounds could change the answer to a claim.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what they are")]
pub enum Unsortable {
    #[error("it asks for a run in which every round does something, and there is no last round")]
    EveryRound,
    #[error(
        "it speaks of what happens in the end, and a sorted run may never leave its first round; say what each round achieves, with `each_round(..)`"
    )]
    Liveness,
    #[error(
        "it relates several moments of a run, whose order sorting does not keep; write `START => always(STATE)` or `each_round(CLAIM)`"
    )]
    Moments,
    #[error("`{0}` has new processes in each round; speak of them inside `each_round(..)`")]
    FreshRole(&'static str),
    #[error(
        "it counts the senders of several rounds together; compare `sent(..)` with 0, or count inside `each_round(..)`"
    )]
    SendersOfAllRounds,
    #[error(
        "rule `{rule}` of `{role}` can leave a round without sending what an `all_arrived` waits for, so a crash in a later round could end that wait"
    )]
    LeavesSilently { role: &'static str, rule: &'static str },
}

impl From<ProtocolError> for Stop {
    fn from(error: ProtocolError) -> Self {
        Self::Error(Error::Protocol(Detail::new(error)))
    }
}
