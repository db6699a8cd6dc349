//! What backs a verdict, in the one form that test failures, the command and reports all read.

use std::fmt::Display;

use itertools::Either;

use crate::check::{DeadRules, Proof};
#[cfg(feature = "pictures")]
use crate::picture::{playback::Playback, trace::play};
use crate::replacement::Difference;
use crate::thresholds::Solutions;
use crate::trace::Trace;
use crate::verdict::{Error, Verdict};

/// A proof or a counterexample. With `{:+}`, a run displays why it decides its claim.
pub trait Evidence: Display {
    /// Whether it is a run.
    fn is_run(&self) -> bool {
        false
    }

    /// The run as a report shows it.
    #[cfg(feature = "pictures")]
    fn playback(&self) -> Option<Playback> {
        None
    }
}

/// A verdict on any kind of claim.
///
/// What reads it is compiled once, here, and not in the user's crate for each type of model.
pub(crate) type AnyVerdict<'a> = Verdict<&'a dyn Evidence, &'a dyn Evidence>;

/// The result of any kind of check.
pub(crate) type AnyResult<'a> = Result<AnyVerdict<'a>, &'a Error>;

pub(crate) fn erase<P: Evidence, C: Evidence>(
    outcome: &Result<Verdict<P, C>, Error>,
) -> AnyResult<'_> {
    outcome.as_ref().map(any)
}

fn any<P: Evidence, C: Evidence>(verdict: &Verdict<P, C>) -> AnyVerdict<'_> {
    match verdict {
        Verdict::Holds(proof) => Verdict::Holds(proof),
        Verdict::Violated(counterexample) => Verdict::Violated(counterexample),
        Verdict::Bounded(steps) => Verdict::Bounded(*steps),
        Verdict::Unknown(why) => Verdict::Unknown(why.clone()),
    }
}

/// A verdict in full, from its first word on. A run is followed by its explanation.
pub fn describe<P: Evidence, C: Evidence>(verdict: &Verdict<P, C>) -> String {
    text(&any(verdict))
}

pub(crate) fn text(verdict: &AnyVerdict) -> String {
    match verdict {
        // The run starts on a line of its own, so that its columns line up.
        Verdict::Holds(run) if run.is_run() => format!("holds: this run shows it\n{run:+#}"),
        _ => format!("{verdict:+#}"),
    }
}

impl Evidence for Proof {}

impl Evidence for DeadRules {}

impl Evidence for Solutions {}

impl<A> Evidence for Trace<A> {
    fn is_run(&self) -> bool {
        true
    }

    #[cfg(feature = "pictures")]
    fn playback(&self) -> Option<Playback> {
        Some(play(&self.untyped()))
    }
}

impl Evidence for Difference {
    fn is_run(&self) -> bool {
        true
    }

    #[cfg(feature = "pictures")]
    fn playback(&self) -> Option<Playback> {
        let mut playback = play(self.run());
        let other = if self.is_added() { "original" } else { "abstraction" };
        playback.explanation.reasons.push(crate::trace::Fact {
            step: self.run().steps().len(),
            text: format!("The {other} cannot reach the end of this run."),
        });
        Some(playback)
    }
}

impl<L: Evidence, R: Evidence> Evidence for Either<L, R> {
    fn is_run(&self) -> bool {
        self.as_ref().either(L::is_run, R::is_run)
    }

    #[cfg(feature = "pictures")]
    fn playback(&self) -> Option<Playback> {
        self.as_ref().either(L::playback, R::playback)
    }
}
