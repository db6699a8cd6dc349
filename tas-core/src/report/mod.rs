//! One HTML page with verdicts, and a script that steps through their runs.

mod failure;
mod page;

pub(crate) use failure::report_failure;
pub use page::Report;
