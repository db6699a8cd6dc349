//! Model files: ByMC's `.ta`, TACO's `.eta`, and `.sta`, which adds global rules.

mod itf;
mod read;
mod text;
mod write;

pub use itf::{Itf, itf};
pub use read::{
    MAX_EXPANSION, MAX_FILE_SIZE, MAX_PENDING, ModelFile, ReadError, TemplateFile, parse,
    parse_template, read, read_template,
};
pub use tas_core::rust_source::source;
pub use write::{WriteError, write};
