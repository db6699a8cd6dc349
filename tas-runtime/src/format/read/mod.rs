//! The reader: one grammar for `.ta`, `.eta` and `.sta`.
//!
//! It makes one pass over the text and feeds the [`Builder`](crate::Builder) as it goes, so there
//! is no syntax tree. It never recurses on the input, so no file can overflow the stack.

mod division;
mod error;
mod expression;
mod grammar;
mod rules;
mod scope;
mod token;
mod unknowns;
mod value;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use error::ReadError;
pub use expression::MAX_PENDING;
use scope::{Input, Scope};
pub use scope::{MAX_EXPANSION, ModelFile, TemplateFile};

/// The largest model file, in bytes.
pub const MAX_FILE_SIZE: usize = 256 << 20;

/// Reads a model file, whatever its extension.
///
/// # Errors
///
/// If the file cannot be read, or does not describe a well-formed automaton.
pub fn read(path: impl AsRef<Path>) -> Result<ModelFile, ReadError> {
    read_with(path.as_ref(), parse)
}

/// Reads a model file that may have `unknowns`.
///
/// # Errors
///
/// Those of [`read`], and a product of two unknowns.
pub fn read_template(path: impl AsRef<Path>) -> Result<TemplateFile, ReadError> {
    read_with(path.as_ref(), parse_template)
}

fn read_with<T>(
    path: &Path,
    parse: fn(&str, &str) -> Result<T, ReadError>,
) -> Result<T, ReadError> {
    let name = path.display().to_string();
    let bytes = contents(path).map_err(|error| ReadError::whole(&name, error))?;
    // Comments may be in any encoding. The strict conversion is much the faster.
    let text = str::from_utf8(&bytes).map_or_else(|_| String::from_utf8_lossy(&bytes), Into::into);
    parse(&name, &text)
}

/// Reads the text of a model file. Messages and traces call the file `name`.
///
/// # Errors
///
/// If the text does not describe a well-formed automaton.
pub fn parse(name: &str, text: &str) -> Result<ModelFile, ReadError> {
    let TemplateFile { template, warnings } = parse_file(name, text, false)?;
    Ok(ModelFile { automaton: template.automaton, warnings })
}

/// Reads the text of a model file that may have `unknowns`.
///
/// # Errors
///
/// Those of [`parse`], and a product of two unknowns.
pub fn parse_template(name: &str, text: &str) -> Result<TemplateFile, ReadError> {
    parse_file(name, text, true)
}

fn parse_file(name: &str, text: &str, may_have_unknowns: bool) -> Result<TemplateFile, ReadError> {
    if text.len() > MAX_FILE_SIZE {
        let megabytes = MAX_FILE_SIZE >> 20;
        return Err(ReadError::whole(name, format!("it is larger than {megabytes} MB")));
    }
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut input = Input { input: text, state: Scope::new(name, text) };
    input.state.unknowns.allowed = may_have_unknowns;
    let read = grammar::file(&mut input).map_err(|mistake| vec![mistake]);
    let names: Vec<_> = input.state.names.keys().copied().collect();
    // The extension counts only if not even one declaration could be read.
    if let (Err(_), Some(why)) = (&read, other_language(name))
        && input.state.names.is_empty()
    {
        return Err(ReadError::whole(name, why));
    }
    read.and_then(|()| input.state.finish()).map_err(|all| ReadError::new(name, text, &names, all))
}

/// What to tell a user whose file has the extension of another modelling language.
fn other_language(file: &str) -> Option<&'static str> {
    Some(match Path::new(file).extension()?.to_ascii_lowercase().to_str()? {
        "tla" => "it is TLA+, and tas reads only threshold automata (.ta, .eta, .sta)",
        "qnt" => "it is Quint, and tas reads only threshold automata (.ta, .eta, .sta)",
        "pml" => "it is Promela; ByMC can translate it to a threshold automaton (.ta) for tas",
        "rs" => "it is Rust; `cargo test` checks the `tas!` blocks in it",
        _ => return None,
    })
}

/// The bytes of a file, or one more than the limit.
fn contents(path: &Path) -> io::Result<Vec<u8>> {
    let (file, most) = (File::open(path)?, MAX_FILE_SIZE as u64 + 1);
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(most) as usize);
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}
