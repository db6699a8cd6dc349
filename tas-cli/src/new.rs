//! `tas new`: a crate with a first proof, which uses the same library and Z3 as this command.

use std::path::Path;
use std::{fs, io};

use serde_json::Value;

use crate::Outcome;
use crate::failure::{Failure, Refusal};
use crate::output::{self, Status};

pub fn run(folder: &Path) -> Outcome {
    let is_name = |name: &&str| {
        name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|char| char.is_ascii_alphanumeric() || char == '-' || char == '_')
    };
    let name = folder.file_name().and_then(|name| name.to_str()).filter(is_name);
    let name = name.ok_or_else(|| Failure::Refused(folder.into(), Refusal::CrateName))?;
    create(folder, name).map_err(|error| Failure::Write(folder.into(), error))?;
    output::print(format_args!(
        "Created {}. Run `cargo test` there to check src/lib.rs.",
        folder.display()
    ));
    Ok(Status::Proved)
}

fn create(folder: &Path, name: &str) -> io::Result<()> {
    // This fails if the folder exists, so nothing is overwritten.
    fs::create_dir(folder)?;
    fs::create_dir(folder.join("src"))?;
    fs::write(folder.join("src/lib.rs"), include_str!("../template/lib.rs"))?;
    fs::write(folder.join(".gitignore"), "/target\n/.cargo\n")?;

    let library = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("tas-runtime");
    let dependency = match library.to_str().filter(|_| library.is_dir()) {
        Some(path) => format!("{{ path = {} }}", quoted(path)),
        None => quoted(env!("CARGO_PKG_VERSION")),
    };
    let manifest = format!(
        "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n\
         [dependencies]\ntas-runtime = {dependency}\n\n\
         # Remove the rest to make the crate a member of a workspace around it.\n[workspace]\n\n\
         # Tests compile faster without debug information for the checkers.\n\
         [profile.dev.package.\"*\"]\ndebug = false\n"
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;

    // These are set if the command was built through `scripts/with-z3`.
    if let (Some(z3), Some(version)) =
        (option_env!("Z3_LIBRARY_PATH_OVERRIDE"), option_env!("TAS_Z3_VERSION"))
    {
        let settings = format!(
            "# The Z3 that came with `tas` on this machine. Without this file, the system's is used.\n\
             [env]\nZ3_LIBRARY_PATH_OVERRIDE = {}\nZ3_SYS_Z3_VERSION = \"{version}\"\n\
             Z3_NO_PKG_CONFIG = \"1\"\n",
            quoted(z3)
        );
        fs::create_dir(folder.join(".cargo"))?;
        fs::write(folder.join(".cargo/config.toml"), settings)?;
        fs::write(folder.join("build.rs"), include_str!("../build.rs"))?;
    }
    Ok(())
}

/// A string of JSON is also one of TOML.
fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}
