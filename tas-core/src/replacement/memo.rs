//! What has been found out about modules in this process, so that each is checked only once.
//!
//! The keys are whole automata and the answers are complete ones, so the memo can change how long a
//! check takes but never its result.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use super::local::Local;
use crate::verdict::Stop;

/// The oldest answers are forgotten beyond this many.
const CAPACITY: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Question {
    /// Whether the other side reaches all that this one does.
    Included { side: usize, tied: bool },
    /// Whether the original's module can be emptied: always, or once a process has left it.
    Drains { always: bool },
}

static ANSWERS: Mutex<VecDeque<(Question, Local, bool)>> = Mutex::new(VecDeque::new());

pub(super) fn recall(
    question: Question,
    module: &Local,
    find_out: impl FnOnce() -> Result<bool, Stop>,
) -> Result<bool, Stop> {
    let answers = || ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = answers().iter().find(|answer| answer.0 == question && answer.1 == *module)
    {
        return Ok(known.2);
    }
    let answer = find_out()?;
    let mut answers = answers();
    answers.truncate(CAPACITY - 1);
    answers.push_front((question, module.clone(), answer));
    Ok(answer)
}
