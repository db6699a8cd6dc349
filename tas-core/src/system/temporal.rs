//! Temporal formulas without negation: what a run that we look for must satisfy.

use super::Space;
use crate::logic::{Prop, Sum};
use crate::model::Formula;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Temporal {
    Now(Prop),
    All(Vec<Temporal>),
    Any(Vec<Temporal>),
    Eventually(Box<Temporal>),
    Always(Box<Temporal>),
    /// `always(eventually(..))`, which depends only on how the run ends.
    Often(Prop),
    /// `eventually(always(..))`, which depends only on how the run ends.
    Finally(Prop),
}

impl Temporal {
    /// The goal that `formula` has the value `truth`.
    pub fn new(space: &mut Space, formula: &Formula, truth: bool) -> Self {
        let mut of = |part, truth| Self::new(space, part, truth);
        match formula {
            Formula::Not(part) => of(part, !truth),
            Formula::Always(part) | Formula::Eventually(part) => {
                let part = of(part, truth);
                let always = matches!(formula, Formula::Always(_)) == truth;
                if always { part.always() } else { part.eventually() }
            }
            Formula::Implies(premise, conclusion) if formula.is_temporal() => {
                Self::join([of(premise, !truth), of(conclusion, truth)], !truth)
            }
            Formula::All(parts) | Formula::Any(parts) if formula.is_temporal() => {
                let conjunction = matches!(formula, Formula::All(_)) == truth;
                Self::join(parts.iter().map(|part| of(part, truth)), conjunction)
            }
            _ if truth => Self::Now(space.prop(formula)),
            _ => Self::Now(!space.prop(formula)),
        }
    }

    /// The conjunction or disjunction of `parts`, with at most one part that is not temporal.
    pub fn join(parts: impl IntoIterator<Item = Self>, conjunction: bool) -> Self {
        let (mut now, mut temporal) = (Vec::new(), Vec::new());
        let flat = parts.into_iter().flat_map(|part| match (part, conjunction) {
            (Self::All(inner), true) | (Self::Any(inner), false) => inner,
            (part, _) => vec![part],
        });
        flat.for_each(|part| match part {
            Self::Now(prop) => now.push(prop),
            other => temporal.push(other),
        });
        let now = Prop::join(now, conjunction);
        if temporal.is_empty() || now.is(!conjunction) {
            return Self::Now(now);
        }
        if !now.is(conjunction) {
            temporal.insert(0, Self::Now(now));
        }
        match (temporal.len(), conjunction) {
            (1, _) => temporal.remove(0),
            (_, true) => Self::All(temporal),
            (_, false) => Self::Any(temporal),
        }
    }

    pub fn always(self) -> Self {
        match self {
            Self::All(parts) => Self::join(parts.into_iter().map(Self::always), true),
            Self::Eventually(inner) => match *inner {
                Self::Now(prop) => Self::Often(prop),
                inner => Self::Always(Box::new(Self::Eventually(Box::new(inner)))),
            },
            Self::Always(_) | Self::Often(_) | Self::Finally(_) => self,
            Self::Now(ref prop) if prop.is(true) || prop.is(false) => self,
            _ => Self::Always(Box::new(self)),
        }
    }

    pub fn eventually(self) -> Self {
        match self {
            Self::Always(inner) => match *inner {
                Self::Now(prop) => Self::Finally(prop),
                inner => Self::Eventually(Box::new(Self::Always(Box::new(inner)))),
            },
            Self::Eventually(_) | Self::Often(_) | Self::Finally(_) => self,
            Self::Now(ref prop) if prop.is(true) || prop.is(false) => self,
            _ => Self::Eventually(Box::new(self)),
        }
    }

    /// The goals directly inside it.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::All(parts) | Self::Any(parts) => parts,
            Self::Eventually(part) | Self::Always(part) => std::slice::from_ref(part),
            Self::Now(_) | Self::Often(_) | Self::Finally(_) => &[],
        }
    }

    /// Whether it depends only on how the run ends.
    pub fn is_about_the_end(&self) -> bool {
        match self {
            Self::Often(_) | Self::Finally(_) => true,
            Self::All(parts) | Self::Any(parts) => parts.iter().all(Self::is_about_the_end),
            _ => false,
        }
    }

    pub fn conjuncts(&self) -> &[Self] {
        match self {
            Self::All(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// What it plainly demands of the first configuration.
    pub fn premise(&self) -> Prop {
        match self.conjuncts() {
            [Self::Now(prop), ..] => prop.clone(),
            _ => Prop::TRUE,
        }
    }

    /// What it plainly demands of every configuration.
    pub fn invariant(&self) -> Prop {
        Prop::all(self.conjuncts().iter().map(|part| match part {
            Self::Always(inner) => inner.premise(),
            _ => Prop::TRUE,
        }))
    }

    /// The condition in `eventually(condition)`, if it asks for no more than that and a premise.
    pub fn only_moment(&self) -> Option<&Prop> {
        let ([last] | [Self::Now(_), last]) = self.conjuncts() else { return None };
        match (last, last.parts()) {
            (Self::Eventually(_), [Self::Now(condition)]) => Some(condition),
            _ => None,
        }
    }

    /// It as a condition on the present, with `truth` for each of its outermost temporal parts.
    pub fn assuming<'a>(&'a self, truth: &mut dyn FnMut(&'a Self) -> Prop) -> Prop {
        match self {
            Self::Now(prop) => prop.clone(),
            Self::All(parts) | Self::Any(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| part.assuming(truth)).collect();
                Prop::join(parts, matches!(self, Self::All(_)))
            }
            _ => truth(self),
        }
    }

    /// The literals inside the subgoals that `within` picks.
    pub fn literals(&self, within: &impl Fn(&Self) -> bool) -> Vec<&Sum> {
        let (mut found, mut stack) = (Vec::new(), vec![(self, false)]);
        while let Some((goal, inside)) = stack.pop() {
            let inside = inside || within(goal);
            match goal {
                Self::Now(prop) | Self::Often(prop) | Self::Finally(prop) if inside => {
                    found.extend(prop.literals());
                }
                _ => stack.extend(goal.parts().iter().map(|part| (part, inside))),
            }
        }
        found
    }

    /// Its truth in a run that stays at `values` for ever.
    pub fn holds_at_rest(&self, values: &[i64]) -> bool {
        match self {
            Self::Now(prop) | Self::Often(prop) | Self::Finally(prop) => prop.holds(values),
            Self::Any(parts) => parts.iter().any(|part| part.holds_at_rest(values)),
            _ => self.parts().iter().all(|part| part.holds_at_rest(values)),
        }
    }

    /// How many moments must be picked out of a run, before its loop and in it, for the goal to
    /// stay true of those moments alone.
    ///
    /// Dropping moments never falsifies an `always`. An `eventually` needs one witness. Under an
    /// `always` that is the last moment at which its body holds, or one in the loop.
    pub fn moments(&self, under_always: bool) -> (usize, usize) {
        let under = under_always || matches!(self, Self::Always(_));
        let inner = self.parts().iter().map(|part| part.moments(under));
        let (before, looping) = inner.fold((0, 0), |(a, b), (c, d)| match self {
            Self::Any(_) if !under => (a.max(c), b.max(d)),
            _ => (a + c, b + d),
        });
        match self {
            Self::Eventually(_) => (before + 1, looping + usize::from(under)),
            Self::Often(_) => (0, 1),
            _ => (before, looping),
        }
    }
}
