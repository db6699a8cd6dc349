//! `tas abstract`

use std::path::Path;

use tas_runtime::{Options, Verdict, format};

use crate::output::{self, Status};
use crate::{Outcome, files};

pub fn run(file: &Path, options: &Options) -> Outcome {
    let (module, subject) = (files::read(file)?, file.display());
    let outcome = output::working(&subject, || module.find_abstraction(options));
    let status = Status::of(&outcome);
    match outcome {
        Ok(Verdict::Holds(found)) => {
            let step = found.replacement().abstraction();
            let is_kept = |name: &str| step.claims().iter().any(|kept| kept.name == name);
            for claim in module.claims().iter().filter(|claim| !is_kept(&claim.name)) {
                output::warn(format_args!(
                    "{subject}: `{}` is left out, because it looks inside the module",
                    claim.name
                ));
            }
            let text = format::write(step)?;
            output::print(format_args!("{}\n{}", found.comment(), text.trim_end()));
        }
        Ok(Verdict::Violated(obstacle)) => {
            output::error(format_args!("{subject}: {obstacle}"));
            return Ok(Status::BadInput);
        }
        Ok(undecided) => output::warn(format_args!("{subject}: {undecided}")),
        Err(error) => output::error(format_args!("{subject}: {error}")),
    }
    Ok(status)
}
