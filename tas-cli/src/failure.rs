//! What stops a command. All but an internal error is bad input or usage, and ends in status 2.

use std::io;
use std::path::PathBuf;

use itertools::Itertools;
use tas_runtime::__private::suggestion;
use tas_runtime::Error;
use tas_runtime::format::{ReadError, WriteError};
use tas_runtime::model::{Claim, ModelError};
use tas_runtime::picture::TooLarge;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("{0}: {1}")]
    Check(PathBuf, Error),
    #[error("cannot write {0}: {1}")]
    Write(PathBuf, io::Error),
    #[error("cannot write {0}: {1}")]
    Refused(PathBuf, Refusal),
    #[error("cannot print: {0}")]
    Print(io::Error),
    #[error("{0} must end in .svg or .dot")]
    PictureFormat(PathBuf),
    #[error(transparent)]
    PictureSize(#[from] TooLarge),
    #[error(transparent)]
    Name(#[from] WriteError),
    #[error("{abstraction} cannot replace {original}:\n  {}",
        error.problems.iter().map(|problem| &problem.kind).join("\n  "))]
    Replacement { original: PathBuf, abstraction: PathBuf, error: ModelError },
    #[error("there is no property `{name}`{suggestion}")]
    UnknownProperty { name: String, suggestion: String },
    #[error("there is no property `{0}` of that kind")]
    OtherKind(String),
    #[error("no property was checked, so nothing is proved")]
    NothingChecked,
    #[error(transparent)]
    Threads(#[from] rayon_core::ThreadPoolBuildError),
}

/// Why a path is not written to.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("it is an input")]
    Input,
    #[error("that is the name of a model file")]
    ModelName,
    #[error("its folder does not exist")]
    NoFolder,
    #[error("the name of a crate has letters, digits, `-` and `_`, and starts with a letter")]
    CrateName,
}

impl Failure {
    /// That none of `claims` has this name.
    pub fn unknown_property<'a>(name: &str, claims: impl IntoIterator<Item = &'a Claim>) -> Self {
        let suggestion = suggestion(name, claims.into_iter().map(|claim| claim.name.as_str()));
        Self::UnknownProperty { name: name.to_owned(), suggestion }
    }
}
