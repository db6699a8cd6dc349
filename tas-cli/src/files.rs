//! The files that a command reads and writes.

use std::path::Path;

use tas_runtime::{Automaton, Replacement, Template, format};

use crate::failure::{Failure, Refusal};
use crate::output;

/// Reads a model, and prints its warnings.
pub fn read(path: &Path) -> Result<Automaton, Failure> {
    let file = format::read(path)?;
    warn(path, &file.warnings);
    Ok(file.automaton)
}

/// Reads a model with unknowns, and prints its warnings.
pub fn read_template(path: &Path) -> Result<Template, Failure> {
    let file = format::read_template(path)?;
    warn(path, &file.warnings);
    Ok(file.template)
}

fn warn(path: &Path, warnings: &[String]) {
    warnings.iter().for_each(|warning| output::warn(format_args!("{}: {warning}", path.display())));
}

/// The replacement between the automata of two files.
pub fn pair(
    (original, from): (&Automaton, &Path),
    (abstraction, to): (&Automaton, &Path),
) -> Result<Replacement, Failure> {
    Replacement::between(original, abstraction).map_err(|error| Failure::Replacement {
        original: from.into(),
        abstraction: to.into(),
        error,
    })
}

/// A file to write that is known not to be a model.
pub struct Destination<'a>(&'a Path);

impl<'a> Destination<'a> {
    /// Refuses a bad path now, before any long work. Links to an input count as that input.
    pub fn new<'i>(
        path: &'a Path,
        inputs: impl IntoIterator<Item = &'i Path>,
    ) -> Result<Self, Failure> {
        let is_input = |input| same_file::is_same_file(input, path).unwrap_or(false);
        let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty());
        let why = if path.is_file() && inputs.into_iter().any(is_input) {
            Refusal::Input
        } else if path.extension().is_some_and(|end| end == "ta" || end == "sta" || end == "eta") {
            Refusal::ModelName
        } else if folder.is_some_and(|folder| !folder.is_dir()) {
            Refusal::NoFolder
        } else {
            return Ok(Self(path));
        };
        Err(Failure::Refused(path.into(), why))
    }

    pub fn write(&self, text: &str) -> Result<(), Failure> {
        std::fs::write(self.0, text).map_err(|error| Failure::Write(self.0.into(), error))
    }
}
