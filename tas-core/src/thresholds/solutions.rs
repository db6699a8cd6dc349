//! The values that a search for thresholds found.

use std::fmt;

use itertools::Itertools;

use crate::verdict::{Error, Stop, Unknown, Verdict};

/// One way to fill in a template, with which every claim holds.
///
/// It displays as `join = t + 1, accept = n - t`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    pub(super) unknowns: Vec<(String, i64)>,
    pub(super) terms: Vec<(String, String)>,
}

impl Solution {
    /// The value of each of a file's `unknowns`, in the order of their declaration.
    pub fn unknowns(&self) -> &[(String, i64)] {
        &self.unknowns
    }

    /// The term of each threshold, or of each `define` of a file that has unknowns. Those are
    /// followed by the unknowns that are in no `define`, unless their bounds leave only one value.
    pub fn terms(&self) -> &[(String, String)] {
        &self.terms
    }
}

impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.terms.iter().map(|(name, term)| format!("{name} = {term}")).join(", "))
    }
}

/// All solutions of a template, in a fixed order.
///
/// It displays as its [`lines`](Self::lines), which are fit for a snapshot. If the list may be
/// incomplete, a last line says so.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solutions {
    pub(super) list: Vec<Solution>,
    pub(super) undecided: Option<Unknown>,
}

impl Solutions {
    /// The outcome of a search, which has found nothing if it was stopped.
    #[doc(hidden)]
    pub fn of(outcome: Result<Self, Stop>) -> Result<Self, Error> {
        outcome.or_else(|stop| match stop {
            Stop::Unknown(why) => Ok(Self { list: Vec::new(), undecided: Some(why) }),
            Stop::Error(error) => Err(error),
        })
    }

    /// The solutions. Each of them is proved.
    pub fn list(&self) -> &[Solution] {
        &self.list
    }

    /// The text of each solution. Those that read the same, as when a division rounds their
    /// difference away, share a line.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.list.iter().map(Solution::to_string).unique()
    }

    /// Why there may be more, unless it is proved that there are none.
    pub fn undecided(&self) -> Option<&Unknown> {
        self.undecided.as_ref()
    }

    /// The verdict on the claim that there is a solution.
    #[doc(hidden)]
    pub fn into_verdict(self) -> Verdict<Self, Self> {
        match &self.undecided {
            _ if !self.list.is_empty() => Verdict::Holds(self),
            Some(why) => Verdict::Unknown(why.clone()),
            None => Verdict::Violated(self),
        }
    }
}

impl fmt::Display for Solutions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let last = match &self.undecided {
            Some(why) => Some(format!("the list may be incomplete: {why}")),
            None => self.list.is_empty().then(|| "there is no solution".to_owned()),
        };
        write!(f, "{}", self.lines().chain(last).format("\n"))
    }
}
