//! Goals over the moments of an encoding, and over the concrete moments of a solution.
//!
//! The encoding requires an `always` at its moments only, which is a relaxation. The scheduler is
//! then told what has to hold in between. The commonest case needs no such help: while an `always`
//! keeps a location empty, no step leads into it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::encode::{Encoding, Moment};
use crate::logic::{Prop, Sum};
use crate::system::Temporal;
use crate::verdict::Unknown;

impl Moment {
    /// That no step since the moment before has entered a location that `kept` needs to be empty.
    fn was_reached_keeping(&self, kept: &Temporal) -> Prop {
        let premise = if self.arrivals.is_empty() { Prop::TRUE } else { kept.premise() };
        let counts = premise.zeros().filter_map(|location| self.arrivals.get(&location));
        Sum::of(counts.flatten().copied()).at_most(0)
    }
}

impl Encoding<'_> {
    pub(super) fn require_goal(&mut self, goal: &Temporal) -> Result<(), Unknown> {
        let truth = self.truth(goal, 1)?.remove(0);
        self.constraints.require(truth);
        Ok(())
    }

    /// For each of the first `count` moments, a formula that implies `goal` there.
    fn truth(&mut self, goal: &Temporal, count: usize) -> Result<Vec<Prop>, Unknown> {
        self.check_size()?;
        let (all, tail) = (self.moments.len(), self.tail);
        Ok(match goal {
            Temporal::Now(prop) => {
                self.moments[..count].iter().map(|moment| prop.substitute(&moment.frame)).collect()
            }
            Temporal::All(parts) | Temporal::Any(parts) => {
                let mut parts: Vec<_> = parts
                    .iter()
                    .map(|part| self.truth(part, count).map(Vec::into_iter))
                    .collect::<Result<_, _>>()?;
                let conjunction = matches!(goal, Temporal::All(_));
                let mut next = || parts.iter_mut().filter_map(Iterator::next).collect::<Vec<_>>();
                (0..count).map(|_| Prop::join(next(), conjunction)).collect()
            }
            Temporal::Often(prop) | Temporal::Finally(prop) => {
                let each = self.moments[tail..].iter().map(|moment| prop.substitute(&moment.frame));
                let truth = Prop::join(each, matches!(goal, Temporal::Finally(_)));
                vec![if count > 1 { self.constraints.abbreviate(truth) } else { truth }; count]
            }
            Temporal::Eventually(part) | Temporal::Always(part) => {
                let always = matches!(goal, Temporal::Always(_));
                let (mut truths, mut later) = (vec![Prop::FALSE; count], Vec::new());
                for (index, here) in self.truth(part, all)?.into_iter().enumerate().rev() {
                    let reached = self.moments[index].reached.clone();
                    later.push(if always { reached.implies(here) } else { reached & here });
                    if let Some(next) = self.moments.get(index + 1).filter(|_| always) {
                        later.push(next.was_reached_keeping(part));
                    }
                    if index < count && index <= tail {
                        let truth = Prop::join(later, always);
                        truths[index] =
                            if count > 1 { self.constraints.abbreviate(truth) } else { truth };
                        later = vec![truths[index].clone()];
                    }
                }
                // All moments of the loop have the same future.
                (0..count).map(|index| truths[index.min(tail)].clone()).collect()
            }
        })
    }
}

/// What must hold between each two of `moments` in `solution` for a run through them to meet
/// `goal`, given that they alone meet it. Those from `tail` on repeat for ever.
pub(super) fn invariants(
    goal: &Temporal,
    moments: &[&Moment],
    solution: &[i64],
    tail: usize,
) -> Vec<Prop> {
    let (truths, required, between) = Default::default();
    let mut duties = Duties { moments, solution, tail, truths, required, between };
    duties.between.resize(moments.len() - 1, Vec::new());
    duties.require(goal, 0);
    duties.between.into_iter().map(Prop::all).collect()
}

struct Duties<'a> {
    moments: &'a [&'a Moment],
    solution: &'a [i64],
    tail: usize,
    truths: FxHashMap<(*const Temporal, usize), bool>,
    required: FxHashSet<(*const Temporal, usize)>,
    between: Vec<Vec<Prop>>,
}

impl Duties<'_> {
    fn future(&self, at: usize) -> std::ops::Range<usize> {
        at.min(self.tail)..self.moments.len()
    }

    fn holds(&mut self, goal: &Temporal, at: usize) -> bool {
        if let Some(&truth) = self.truths.get(&(goal, at)) {
            return truth;
        }
        let mut repeating = self.moments[self.tail..].iter().map(|moment| &moment.frame);
        let truth = match goal {
            Temporal::Now(prop) => self.moments[at].frame.satisfies(prop, self.solution),
            Temporal::All(parts) => parts.iter().all(|part| self.holds(part, at)),
            Temporal::Any(parts) => parts.iter().any(|part| self.holds(part, at)),
            Temporal::Eventually(part) => self.future(at).any(|later| self.holds(part, later)),
            Temporal::Always(part) => {
                let mut stretches = self.moments[self.future(at)].iter().skip(1);
                stretches.all(|end| end.was_reached_keeping(part).holds(self.solution))
                    && self.future(at).all(|later| self.holds(part, later))
            }
            Temporal::Often(prop) => repeating.any(|frame| frame.satisfies(prop, self.solution)),
            Temporal::Finally(prop) => repeating.all(|frame| frame.satisfies(prop, self.solution)),
        };
        self.truths.insert((goal, at), truth);
        truth
    }

    /// Notes what keeps `goal` true at the moment `at`, choosing where there is a choice.
    fn require(&mut self, goal: &Temporal, at: usize) {
        if !self.required.insert((goal, at)) {
            return;
        }
        match goal {
            Temporal::Now(_) | Temporal::Often(_) => {}
            Temporal::All(parts) => parts.iter().for_each(|part| self.require(part, at)),
            Temporal::Any(parts) => {
                if let Some(part) = parts.iter().find(|part| self.holds(part, at)) {
                    self.require(part, at);
                }
            }
            Temporal::Eventually(part) => {
                if let Some(last) = self.future(at).rfind(|&later| self.holds(part, later)) {
                    self.require(part, last);
                }
            }
            Temporal::Always(part) => {
                for later in self.future(at) {
                    self.require(part, later);
                    if later < self.between.len() {
                        let invariant = self.after(part, later);
                        self.between[later].push(invariant);
                    }
                }
            }
            Temporal::Finally(prop) => {
                self.between[self.tail..].iter_mut().for_each(|kept| kept.push(prop.clone()));
            }
        }
    }

    /// What makes `goal` true strictly between the moment `at` and the next.
    fn after(&mut self, goal: &Temporal, at: usize) -> Prop {
        let decided_at = match goal {
            Temporal::Now(prop) => return prop.clone(),
            Temporal::All(parts) | Temporal::Any(parts) => {
                let parts = parts.iter().map(|part| self.after(part, at));
                return Prop::join(parts, matches!(goal, Temporal::All(_)));
            }
            Temporal::Eventually(_) => at + 1,
            Temporal::Always(_) | Temporal::Often(_) | Temporal::Finally(_) => at,
        };
        let truth = self.holds(goal, decided_at);
        if truth {
            self.require(goal, decided_at);
        }
        truth.into()
    }
}
