//! Rust identifiers for the names of a model. In `tas!`, all of them share one namespace.

use rustc_hash::{FxHashMap, FxHashSet};

/// The keywords of every edition, and the name of a type in each generated module of tests.
const RESERVED: &str = "_ abstract as async await become box break const continue crate do dyn \
    else enum extern false final fn for gen if impl in let loop macro match mod move mut override \
    priv pub ref return self Self static struct super trait true try type typeof unsafe unsized \
    use virtual where while yield Bodies";

/// Whether Rust needs `r#` before `name`.
pub(crate) fn is_keyword(name: &str) -> bool {
    RESERVED.split(' ').any(|word| word == name)
}

/// Hands out identifiers, each of them once.
pub(super) struct Names {
    taken: FxHashSet<String>,
    /// For each name, how many variants of it have been tried.
    tried: FxHashMap<String, usize>,
}

impl Names {
    pub fn new() -> Self {
        Self { taken: RESERVED.split(' ').map(String::from).collect(), tried: FxHashMap::default() }
    }

    /// Takes `name` itself, if it is an identifier and still free.
    pub fn take_exactly(&mut self, name: &str) -> bool {
        identifier(name) == name && self.taken.insert(name.to_owned())
    }

    /// A free identifier for each name. Those that can stay as they are go first, in order.
    pub fn take_all(&mut self, names: &[&str]) -> Vec<String> {
        let kept: Vec<_> = names.iter().map(|name| self.take_exactly(name)).collect();
        let spell =
            |(name, kept): (&&str, _)| if kept { name.to_string() } else { self.take(name) };
        names.iter().zip(kept).map(spell).collect()
    }

    /// The first free one of `name`, `name_`, `name_2`, `name_3` and so on.
    pub fn take(&mut self, name: &str) -> String {
        let stem = identifier(name);
        let tried = self.tried.entry(stem.clone()).or_default();
        loop {
            let candidate = match std::mem::replace(tried, *tried + 1) {
                0 => stem.clone(),
                1 => format!("{stem}_"),
                number => format!("{stem}_{number}"),
            };
            if self.taken.insert(candidate.clone()) {
                return candidate;
            }
        }
    }
}

/// Only ASCII is kept, since rustc warns of much else.
fn identifier(name: &str) -> String {
    let name = name.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    let starts_well = name.starts_with(|it: char| !it.is_ascii_digit());
    if starts_well { name } else { format!("_{name}") }
}
