//! What an item of `tas!` declares, and the bytes that carry it from the macro to the program.
//!
//! The macro builds and validates the model, and emits it as one byte string, which rustc compiles
//! far faster than code that would build it. Other blocks read the same bytes.

use serde::{Deserialize, Serialize};

use crate::automaton::{Automaton, Threshold};
use crate::builder::Builder;
use crate::formula::Formula;
use crate::ids::Parameter;
use crate::linear::Linear;
use crate::replacement::{Chain, Replacement};

/// The model of an item.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Declaration {
    /// An `environment`.
    Environment(Environment),
    /// An `automaton ... in ...`.
    Automaton(Automaton),
    /// A `replacement`.
    Replacement(Replacement),
    /// An `automaton ... = ... with ...`.
    Chain(Chain),
    /// An item with errors. What is built on it reports none that could follow from those.
    Broken,
}

/// Parameters, and what is assumed of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Environment {
    /// The names of the parameters.
    pub parameters: Vec<String>,
    /// What they must satisfy.
    pub assumptions: Vec<Formula>,
    /// How many processes start, unless any number may.
    pub processes: Option<Linear>,
    /// Its `let`s, and those of the environments that it extends whose names it does not reuse.
    pub definitions: Vec<(String, Value)>,
    /// The thresholds of a protocol, which are its last parameters.
    pub thresholds: Vec<(Parameter, Threshold)>,
}

/// What a `let` stands for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Value {
    /// A number.
    Number(Linear),
    /// A condition.
    Condition(Formula),
}

impl Environment {
    /// Starts an automaton with these parameters and assumptions, and any number of processes.
    pub fn builder(&self, name: &str) -> Builder {
        let mut builder = Automaton::builder(name);
        self.parameters.iter().for_each(|name| _ = builder.parameter(name));
        self.assumptions.iter().for_each(|assumption| builder.assume(assumption.clone()));
        builder.parts.thresholds.clone_from(&self.thresholds);
        builder
    }
}

/// The encoding may change in any release, so it starts with the version.
const VERSION: &str = env!("CARGO_PKG_VERSION");

impl Declaration {
    /// The environment, if it is one.
    pub fn environment(&self) -> Option<&Environment> {
        if let Self::Environment(environment) = self { Some(environment) } else { None }
    }

    /// The replacement, if it is one.
    pub fn replacement(&self) -> Option<&Replacement> {
        match self {
            Self::Replacement(replacement) => Some(replacement),
            Self::Chain(chain) => chain.replacement(),
            _ => None,
        }
    }

    /// The automaton, which for a replacement is its abstraction.
    pub fn automaton(&self) -> Option<&Automaton> {
        match self {
            Self::Automaton(automaton) => Some(automaton),
            Self::Replacement(replacement) => Some(replacement.abstraction()),
            Self::Chain(chain) => Some(&chain.abstraction),
            Self::Environment(_) | Self::Broken => None,
        }
    }

    /// The bytes that [`decode`](Self::decode) reads.
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(&(VERSION, self)).expect("every list of a model knows its length")
    }

    /// Reads what this version encoded.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (version, rest) = postcard::take_from_bytes::<&str>(bytes).ok()?;
        (version == VERSION).then(|| postcard::from_bytes(rest).ok())?
    }
}
