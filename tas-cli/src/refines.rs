//! `tas refines`

use tas_runtime::Goal;

use crate::arguments::Refines;
use crate::{Outcome, files, output};

pub fn run(arguments: &Refines) -> Outcome {
    let Refines { original, abstraction, .. } = arguments;
    let (before, after) = (files::read(original)?, files::read(abstraction)?);
    let replacement = files::pair((&before, original), (&after, abstraction))?;
    let goal = match (arguments.exact, arguments.ignore_inputs) {
        (false, false) => Goal::Faithful,
        (true, false) => Goal::Exact,
        (false, true) => Goal::FaithfulIgnoringInputs,
        (true, true) => Goal::ExactIgnoringInputs,
    };
    let subject = format!("{} by {}: {goal}", original.display(), abstraction.display());
    Ok(output::conclude(&subject, || replacement.check(goal, &arguments.effort.options())))
}
