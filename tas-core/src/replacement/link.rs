//! One link of a chain of replacements, checked on its module alone where that is enough.

use itertools::Itertools;

use super::cover::{self, Inclusion};
use super::local::{Context, Local};
use super::memo::{Question, recall};
use super::split::Split;
use super::{Difference, Goal};
use crate::engine::{Prepared, Want};
use crate::limits::Budget;
use crate::model::{Automaton, Location};
use crate::verdict::{Stop, Verdict};

pub(super) struct Link<'a> {
    pub sides: [&'a Automaton; 2],
    pub split: Option<Split<'a>>,
    /// Whether other links may have the same module.
    in_chain: bool,
    pub bound: Option<u32>,
    pub budget: &'a Budget,
}

impl<'a> Link<'a> {
    pub fn new(
        sides: [&'a Automaton; 2],
        in_chain: bool,
        bound: Option<u32>,
        budget: &'a Budget,
    ) -> Self {
        Self { sides, split: Split::new(sides[0], sides[1]), in_chain, bound, budget }
    }

    /// The forms of the module to try, in order.
    pub fn modules(&self) -> impl Iterator<Item = Local> {
        let contexts = [Context::Any, Context::Host].into_iter().skip(usize::from(!self.in_chain));
        contexts.filter_map(|context| self.split.as_ref()?.local(context).ok()).dedup()
    }

    /// Decides `goal`. A proof is described in words.
    pub fn check(&self, goal: Goal) -> Result<Verdict<String, Difference>, Stop> {
        let (mut locally, mut bounded, mut whole) = (true, None, None);
        let tied = goal.ties_inputs();
        for side in 0..=usize::from(goal.is_exact()) {
            if self.is_included_locally(side, tied)? {
                continue;
            }
            locally = false;
            let sides = match &mut whole {
                Some(prepared) => prepared,
                None => whole.insert(self.prepare(self.sides)?),
            };
            let (first, second) = (&sides[side], &sides[1 - side]);
            match cover::includes(first, second, tied, Want::Least, self.bound, self.budget)? {
                Inclusion::Included => {}
                Inclusion::IncludedWithin(steps) => bounded = Some(steps),
                Inclusion::Missed(difference) => {
                    let difference = difference.ok_or_else(|| Stop::internal("no difference"))?;
                    return Ok(Verdict::Violated(Difference { added: side == 1, ..difference }));
                }
            }
        }
        let [original, abstraction] = self.sides;
        let names = |all: &[Location]| {
            all.iter().map(|&location| original.location_name(location)).join(", ")
        };
        Ok(match (bounded, self.split.as_ref().filter(|_| locally)) {
            (Some(steps), _) => Verdict::Bounded(steps),
            (None, Some(Split { entries, exits, .. })) => Verdict::Holds(format!(
                "the replacement of the module from {} to {} is {goal}, by the local check",
                names(entries),
                names(exits)
            )),
            (None, None) => Verdict::Holds(format!(
                "the replacement of `{}` by `{}` is {goal}, by a check of the whole automata",
                original.name(),
                abstraction.name()
            )),
        })
    }

    /// Whether the module alone shows that the other side reaches all that `side` does.
    fn is_included_locally(&self, side: usize, tied: bool) -> Result<bool, Stop> {
        // If the module is all there is, a failure would only have to be found again.
        let is_all = |split: &Split| {
            split.inside.len() + split.exits.len() + split.original.parameters().len()
                == split.original.terms().count() + split.halves[1].private.len()
        };
        if self.split.as_ref().is_some_and(is_all) && !self.in_chain {
            return Ok(false);
        }
        for module in self.modules() {
            // The other side may pick its own input only if the host would let it.
            let tied = tied || !module.same_inputs;
            let included = recall(Question::Included { side, tied }, &module, || {
                let sides = self.prepare([&module.sides[side], &module.sides[1 - side]])?;
                let [first, second] = &sides;
                Ok(sides.iter().all(|side| side.is_monotone_and_layered())
                    && cover::includes(first, second, tied, Want::Any, self.bound, self.budget)?
                        == Inclusion::Included)
            });
            if included? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn prepare(&self, [first, second]: [&Automaton; 2]) -> Result<[Prepared; 2], Stop> {
        Ok([Prepared::new(first, self.budget)?, Prepared::new(second, self.budget)?])
    }
}
