//! Global rules, which move all processes at once.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::formula::{Expression, Formula};
use crate::ids::Location;
use crate::linear::{Linear, Term};
use crate::origin::{Origin, Position, origin_methods};

/// How many processes send in a global rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum GlobalKind {
    /// Every send is taken at least once.
    Each,
    /// As many processes send as can, up to the upper bound, and at least one.
    Max,
}

impl GlobalKind {
    /// Its keyword, in `tas!` and in model files.
    #[doc(hidden)]
    pub fn word(self) -> &'static str {
        if self == Self::Each { "each" } else { "max" }
    }
}

/// A send or a receive of a global rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Move {
    /// The location that the process leaves.
    pub from: Location,
    /// The location that it enters.
    pub to: Location,
}

/// A global rule: every process takes one send or receive, all at once.
///
/// A process that has neither blocks the rule.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct GlobalRule {
    /// The label for traces and pictures.
    pub name: String,
    /// How many processes send.
    pub kind: GlobalKind,
    /// The least number of senders, over parameters.
    pub low: Linear,
    /// The greatest number of senders, over parameters.
    pub high: Option<Linear>,
    /// A condition on parameters.
    pub guard: Formula,
    /// The sends. There is at least one.
    pub sends: Vec<Move>,
    /// The receives.
    pub receives: Vec<Move>,
    /// Fairness: the rule does not stay enabled for ever.
    pub must: bool,
    #[doc(hidden)]
    pub origin: Origin,
}

impl GlobalRule {
    /// A rule with at least `low` senders, and no sends or receives yet.
    pub fn new(name: impl Into<String>, kind: GlobalKind, low: impl Into<Linear>) -> Self {
        let (high, sends, receives, must, origin) = Default::default();
        let (name, low) = (name.into(), low.into());
        Self { name, kind, low, high, guard: Formula::TRUE, sends, receives, must, origin }
    }

    /// Sets the greatest number of senders.
    pub fn up_to(self, high: impl Into<Linear>) -> Self {
        Self { high: Some(high.into()), ..self }
    }

    /// Adds a condition on parameters.
    pub fn when(self, guard: Formula) -> Self {
        Self { guard: self.guard & guard, ..self }
    }

    /// Adds a send.
    pub fn send(mut self, from: Location, to: Location) -> Self {
        self.sends.push(Move { from, to });
        self
    }

    /// Adds a receive, unless the rule has it.
    pub fn receive(mut self, from: Location, to: Location) -> Self {
        let receive = Move { from, to };
        if !self.receives.contains(&receive) {
            self.receives.push(receive);
        }
        self
    }

    /// Lets no run rest while the rule is enabled.
    pub fn must(self) -> Self {
        Self { must: true, ..self }
    }

    /// The sends, then the receives.
    pub fn moves(&self) -> impl Iterator<Item = Move> + Clone {
        self.sends.iter().chain(&self.receives).copied()
    }

    /// The keyword of each of its [`moves`](Self::moves).
    #[doc(hidden)]
    pub fn verbs(&self) -> impl Iterator<Item = &'static str> {
        self.sends.iter().map(|_| "send").chain(self.receives.iter().map(|_| "recv"))
    }

    /// The same rule over other parameters and locations.
    #[doc(hidden)]
    pub fn substitute(&self, image: &impl Fn(&Term) -> Linear) -> Self {
        let moved =
            |step: &Move| Move { from: step.from.substitute(image), to: step.to.substitute(image) };
        Self {
            low: self.low.substitute(image),
            high: self.high.as_ref().map(|high| high.substitute(image)),
            guard: self.guard.substitute(image),
            sends: self.sends.iter().map(moved).collect(),
            receives: self.receives.iter().map(moved).collect(),
            ..self.clone()
        }
    }

    /// The configurations in which the rule can fire, in an automaton with so many locations.
    #[doc(hidden)]
    pub fn enabled(&self, locations: usize) -> Formula {
        let moves_on = |location| self.moves().any(|step| step.from == location);
        let blockers = (0..locations).map(Location::new).filter(|&location| !moves_on(location));
        blockers.sum::<Linear>().equals(0) & self.has_senders()
    }

    /// The same, given that each process has a send or a receive.
    #[doc(hidden)]
    pub fn has_senders(&self) -> Formula {
        let mut needs = vec![self.guard.clone()];
        // Any number of senders from `fewest` to `most` can be arranged.
        let (mut fewest, mut most) = (Linear::default(), Linear::default());
        for (sends, from) in self.sends.iter().map(|send| send.from).sorted().dedup_with_count() {
            let forced = if self.kind == GlobalKind::Each { sends as i64 } else { 0 };
            let may_receive = self.receives.iter().any(|receive| receive.from == from);
            needs.push(from.at_least(forced));
            fewest = fewest + if may_receive { Linear::from(forced) } else { from.into() };
            most = most + from;
        }
        needs.extend([(&most).at_least(&self.low), most.at_least(1)]);
        if let Some(high) = &self.high {
            needs.extend([high.at_least(&self.low), high.at_least(1), high.at_least(fewest)]);
        }
        Formula::all(needs)
    }
}

origin_methods!(GlobalRule);
