//! `tas solve` and `tas when`

use std::path::Path;

use itertools::Itertools;
use serde_json::Value;
use tas_runtime::Options;

use crate::failure::Failure;
use crate::output::{self, Status};
use crate::{Outcome, files};

pub fn solve(file: &Path, json: bool, options: &Options) -> Outcome {
    let template = files::read_template(file)?;
    let solutions = output::working(file.display(), || template.solve(options))
        .map_err(|error| Failure::Check(file.into(), error))?;
    if json {
        let entry = |(name, value): &(String, i64)| format!("{}:{value}", Value::from(&**name));
        for solution in solutions.list() {
            output::print(format!("{{{}}}", solution.unknowns().iter().map(entry).join(",")));
        }
    } else {
        solutions.lines().for_each(output::print);
    }
    let (status, remark) = match solutions.undecided() {
        Some(why) => (Status::Undecided, format!("the list may be incomplete: {why}")),
        None if solutions.list().is_empty() => (Status::Violated, solutions.to_string()),
        None => return Ok(Status::Proved),
    };
    output::warn(format_args!("{}: {remark}", file.display()));
    Ok(status)
}

pub fn when(file: &Path, name: &str, options: Options) -> Outcome {
    let (automaton, subject) = (files::read(file)?, file.display());
    let condition = match (automaton.property(name), automaton.witness(name)) {
        (Some(property), _) => output::working(&subject, || property.options(options).when()),
        (_, Some(witness)) => output::working(&subject, || witness.options(options).when()),
        _ => return Err(Failure::unknown_property(name, automaton.claims())),
    };
    let condition = condition.map_err(|error| Failure::Check(file.into(), error))?;
    output::print(automaton.show(condition.formula()));
    let Some(caveat) = condition.caveat() else { return Ok(Status::Proved) };
    output::warn(format_args!("{subject}: {name}: {caveat}"));
    Ok(Status::Undecided)
}
