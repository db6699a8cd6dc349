//! Replacements (Eichler and Jacobs, Definition 8): an automaton and what it is turned into.

mod chain;
mod in_module;
mod removal;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub use self::chain::Chain;
pub use self::removal::Removal;
use crate::automaton::Parts;
use crate::{Automaton, ModelError, Part, Problem, ProblemKind};

/// An automaton, its abstraction, and the automata in between if it is a chain of replacements.
///
/// From one stage to the next, the parameters, locations and variables that keep their name are
/// the kept ones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replacement {
    /// At least two, except while a chain is being put together.
    stages: Vec<Automaton>,
}

impl Replacement {
    /// The replacement that turns `original` into `abstraction`, matching their parts by name.
    ///
    /// # Errors
    ///
    /// If their parameters differ, or if a location where processes may start is not kept.
    pub fn between(original: &Automaton, abstraction: &Automaton) -> Result<Self, ModelError> {
        let mut problems = Vec::new();
        for (one, other) in [(original, abstraction), (abstraction, original)] {
            let (ours, theirs) = (&one.0, &other.0);
            let initial = ours.locations.iter().zip(&ours.initial).filter(|(_, initial)| **initial);
            let parameters =
                ours.parameters.iter().map(|name| ("parameter", name, &theirs.parameters));
            let initial = initial.map(|(name, _)| ("initial location", name, &theirs.locations));
            for (kind, name, kept) in parameters.chain(initial) {
                if !kept.contains(name) {
                    let kind =
                        ProblemKind::NotKept { kind, name: name.clone(), of: ours.name.clone() };
                    problems.push(Problem { part: Part::Whole, kind });
                }
            }
        }
        ModelError::check(abstraction.name(), problems)?;
        Ok(Self { stages: vec![original.clone(), abstraction.clone()] })
    }

    /// The automaton before the replacement.
    pub fn original(&self) -> &Automaton {
        &self.stages[0]
    }

    /// The automaton after the replacement.
    pub fn abstraction(&self) -> &Automaton {
        &self.stages[self.stages.len() - 1]
    }

    /// The original, then the result of each link of the chain.
    pub fn stages(&self) -> &[Automaton] {
        &self.stages
    }

    /// Chains two replacements: if this one turns A into B and `next` turns B into C, the result
    /// turns A into C.
    ///
    /// # Errors
    ///
    /// If `next` starts from another automaton, or brings back a name that this one removed.
    pub fn then(&self, next: &Self) -> Result<Self, ModelError> {
        let (last, name) = (self.abstraction(), next.abstraction().name());
        next.expect_original(last, last.name())?;
        let present: FxHashSet<_> = last.0.state_names().collect();
        let later = next.stages.iter().flat_map(|stage| stage.0.state_names());
        let added: FxHashSet<_> = later.filter(|name| !present.contains(name)).collect();
        // Most links add no name, and then a long chain need not be read again.
        let earlier = self.stages.iter().take_while(|_| !added.is_empty());
        let mut earlier = earlier.flat_map(|stage| stage.0.state_names());
        if let Some(back) = earlier.find(|name| added.contains(name)) {
            return Err(ModelError::whole(name, ProblemKind::AddedAgain(back.clone())));
        }
        Ok(Self { stages: [&self.stages, &next.stages[1..]].concat() })
    }

    /// Goes on by applying `next` to a module instance of the abstraction.
    ///
    /// # Errors
    ///
    /// Those of [`Automaton::replace_module`] and of [`then`](Self::then).
    pub fn then_in(&self, instance: &str, next: &Self) -> Result<Self, ModelError> {
        self.then(&self.abstraction().replace_module(instance, next)?)
    }

    /// The start of a chain, which has no link yet.
    #[doc(hidden)]
    pub fn identity(automaton: &Automaton) -> Self {
        Self { stages: vec![automaton.clone()] }
    }

    /// Checks that `automaton` is the original, whatever its name and its claims.
    fn expect_original(&self, automaton: &Automaton, called: &str) -> Result<(), ModelError> {
        let Some(parts) = self.original().0.first_difference(&automaton.0) else { return Ok(()) };
        let (original, applied_to) = (self.original().name().into(), called.into());
        let kind = ProblemKind::OtherOriginal { original, applied_to, parts };
        Err(ModelError::whole(self.abstraction().name(), kind))
    }
}

impl Parts {
    /// The names of the locations and shared variables.
    fn state_names(&self) -> impl Iterator<Item = &String> {
        self.locations.iter().chain(&self.shared)
    }

    fn first_difference(&self, other: &Self) -> Option<&'static str> {
        let parts = [
            ("parameters", self.parameters == other.parameters),
            ("assumptions", self.assumptions == other.assumptions),
            ("locations", self.locations == other.locations && self.initial == other.initial),
            ("shared variables", self.shared == other.shared),
            ("initial conditions", self.init == other.init),
            ("rules", self.rules == other.rules),
            ("global rules", self.global_rules == other.global_rules),
            ("fairness", self.fairness == other.fairness && self.resting == other.resting),
        ];
        parts.into_iter().find(|(_, same)| !same).map(|(part, _)| part)
    }
}
