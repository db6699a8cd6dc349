//! The commands that show a file in another form.

use std::path::Path;

use itertools::Itertools;
use tas_runtime::{format, picture};

use crate::Outcome;
use crate::failure::Failure;
use crate::files::{self, Destination};
use crate::output::{self, Status};

pub fn layers(file: &Path) -> Outcome {
    let automaton = files::read(file)?;
    match automaton.layers() {
        Ok(layers) => {
            for (layer, number) in layers.iter().zip(1..) {
                let names =
                    layer.iter().map(|&location| automaton.location_name(location)).join(", ");
                output::print(format_args!("layer {number}: {names}"));
            }
            Ok(Status::Proved)
        }
        Err(cycle) => {
            output::print(format_args!("not layered: {cycle}"));
            Ok(Status::Violated)
        }
    }
}

pub fn import(file: &Path) -> Outcome {
    output::print(format::source(&files::read(file)?).trim_end());
    Ok(Status::Proved)
}

pub fn draw(file: &Path, to: Option<&Path>) -> Outcome {
    let Some(to) = to else {
        output::print(picture::dot(&files::read(file)?).trim_end());
        return Ok(Status::Proved);
    };
    let destination = Destination::new(to, [file])?;
    let picture = match to.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("svg") => picture::svg(&files::read(file)?)?,
        Some("dot" | "gv") => picture::dot(&files::read(file)?),
        _ => return Err(Failure::PictureFormat(to.into())),
    };
    destination.write(&picture)?;
    Ok(Status::Proved)
}
