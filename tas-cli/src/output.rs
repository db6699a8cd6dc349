//! Results go to standard output, all else to standard error, and the worst result to the status.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use tas_runtime::__private::{Evidence, describe};
use tas_runtime::{Error, Verdict};

use crate::failure::Failure;

/// What a shell reports for a process that a closed pipe ended.
const CLOSED_PIPE: i32 = 141;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Proved = 0,
    Violated = 1,
    BadInput = 2,
    Undecided = 3,
}

impl Status {
    pub fn of<P, C>(outcome: &Result<Verdict<P, C>, Error>) -> Self {
        match outcome {
            Ok(Verdict::Holds(_)) => Self::Proved,
            Ok(Verdict::Violated(_)) => Self::Violated,
            Ok(_) | Err(Error::Internal(_)) => Self::Undecided,
            Err(_) => Self::BadInput,
        }
    }

    /// The worse of the two.
    pub fn and(self, other: Self) -> Self {
        let worst_first = [Self::BadInput, Self::Violated, Self::Undecided];
        worst_first
            .into_iter()
            .find(|&status| status == self || status == other)
            .unwrap_or(Self::Proved)
    }

    fn style(self) -> Style {
        let colour = match self {
            Self::Proved => AnsiColor::Green,
            Self::Violated | Self::BadInput => AnsiColor::Red,
            Self::Undecided => AnsiColor::Yellow,
        };
        colour.on_default().bold()
    }
}

/// Prints why a command stopped.
pub fn fail(failure: Failure) -> Status {
    match &failure {
        Failure::Read(mistakes) => remark(mistakes.coloured()),
        other => error(other),
    }
    match failure {
        Failure::Check(_, error) => Status::of(&Err::<Verdict<(), ()>, _>(error)),
        _ => Status::BadInput,
    }
}

/// Prints a result. If nobody is listening any more, the process ends.
pub fn print(text: impl Display) {
    let (mut out, text) = (anstream::stdout().lock(), format!("{text}\n"));
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Ok(()) => {}
        Err(error) if error.kind() == ErrorKind::BrokenPipe => exit(CLOSED_PIPE),
        Err(error) => exit(fail(Failure::Print(error)) as i32),
    }
}

/// Prints `subject` with its verdict, whose first word is coloured, or with its error.
pub fn print_outcome<P: Evidence, C: Evidence>(
    subject: impl Display,
    outcome: &Result<Verdict<P, C>, Error>,
) {
    match outcome {
        Ok(verdict) => {
            let (style, text) = (Status::of(outcome).style(), describe(verdict));
            let (word, rest) = text.split_at(verdict.word().len());
            print(format_args!("{subject} {style}{word}{style:#}{rest}"));
        }
        Err(why) => error(format_args!("{subject}: {why}")),
    }
}

/// Runs one check behind a progress line, and prints its outcome.
pub fn conclude<P: Evidence, C: Evidence>(
    subject: &str,
    check: impl FnOnce() -> Result<Verdict<P, C>, Error>,
) -> Status {
    let outcome = working(subject, check);
    print_outcome(subject, &outcome);
    Status::of(&outcome)
}

/// Shows that work on `subject` goes on while `compute` runs.
pub fn working<T>(subject: impl Display, compute: impl FnOnce() -> T) -> T {
    let progress = progress(1).with_message(subject.to_string());
    let result = compute();
    progress.finish_and_clear();
    result
}

pub fn error(message: impl Display) {
    let style = Status::BadInput.style();
    remark(format_args!("{style}error{style:#}: {message}"));
}

pub fn warn(message: impl Display) {
    let style = Status::Undecided.style();
    remark(format_args!("{style}warning{style:#}: {message}"));
}

/// Prints to standard error, where a failure has nowhere to be reported.
fn remark(text: impl Display) {
    _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}

/// A line on standard error that shows that work goes on, if that is a terminal.
pub fn progress(checks: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {pos}/{len} {elapsed} {wide_msg}");
    let bar = ProgressBar::new(checks as u64).with_style(style.expect("the template is valid"));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}

/// Ends the process at once. Z3's destructors take time, and would race with running checks.
#[allow(unsafe_code)]
pub fn exit(status: i32) -> ! {
    // SAFETY: `_exit` has no preconditions, and all output is flushed as it is written.
    unsafe { libc::_exit(status) }
}
