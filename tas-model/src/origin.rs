//! Where a rule was written, and with which attributes.

use std::fmt;
use std::sync::Arc;

use derive_where::derive_where;
use serde::{Deserialize, Serialize};

/// Where something was written.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Position {
    /// The file's name.
    pub file: Arc<str>,
    /// The line, counting from 1.
    pub line: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// What the source says about a rule besides its meaning. Comparisons of models ignore it.
#[derive_where(PartialEq, Eq, Hash)]
#[derive_where(skip_inner(EqHashOrd))]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Origin {
    pub(crate) position: Option<Position>,
    pub(crate) allows_dead_code: bool,
}

/// Gives a kind of rule the methods that read and write its `origin`.
macro_rules! origin_methods {
    ($rule:ty) => {
        impl $rule {
            /// Records where the rule was written.
            pub fn at(mut self, position: Position) -> Self {
                self.origin.position = Some(position);
                self
            }

            /// Excuses it from the check that every rule can fire, like `#[allow(dead_code)]`.
            pub fn allow_dead_code(mut self) -> Self {
                self.origin.allows_dead_code = true;
                self
            }

            /// Whether the rule is excused from the check that every rule can fire.
            pub fn allows_dead_code(&self) -> bool {
                self.origin.allows_dead_code
            }

            /// Where the rule was written, if that is known.
            pub fn position(&self) -> Option<&Position> {
                self.origin.position.as_ref()
            }
        }
    };
}
pub(crate) use origin_methods;
