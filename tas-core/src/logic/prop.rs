//! Boolean combinations of linear inequalities, without negation.

use std::ops::{BitAnd, BitOr, Index, Not};

use super::{Sum, Var};
use crate::model::{Formula, Linear, Relation};

/// A condition on natural numbers. The constructors fold whatever is plainly true or false.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Prop {
    /// A literal: the sum is at least 0.
    Natural(Sum),
    /// A Boolean variable has this value. In a valuation, true is 1.
    Flag(Var, bool),
    /// A conjunction.
    All(Vec<Prop>),
    /// A disjunction.
    Any(Vec<Prop>),
}

impl Prop {
    /// The empty conjunction.
    pub const TRUE: Self = Self::All(Vec::new());
    /// The empty disjunction.
    pub const FALSE: Self = Self::Any(Vec::new());

    /// That `sum` is at least 0.
    pub fn natural(mut sum: Sum) -> Self {
        let truth = sum.constant() >= 0;
        if sum.terms().iter().all(|term| (term.1 > 0) == truth) {
            return truth.into();
        }
        sum.reduce();
        Self::Natural(sum)
    }

    /// The conjunction of `parts`.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, true)
    }

    /// The disjunction of `parts`.
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, false)
    }

    /// The conjunction or the disjunction of `parts`.
    pub fn join(parts: impl IntoIterator<Item = Self>, conjunction: bool) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match (part, conjunction) {
                (Self::All(inner), true) | (Self::Any(inner), false) => flat.extend(inner),
                (part, _) if part.is(!conjunction) => return part,
                (part, _) => flat.push(part),
            }
        }
        match (flat.len(), conjunction) {
            (1, _) => flat.remove(0),
            (_, true) => Self::All(flat),
            (_, false) => Self::Any(flat),
        }
    }

    /// That each of `sums`, which are never negative, is 0.
    pub fn all_zero(sums: impl IntoIterator<Item = impl Into<Sum>>) -> Self {
        Self::all(sums.into_iter().map(|sum| sum.into().at_most(0)))
    }

    /// That each of `sums` has its entry in `values`.
    pub fn pinned(sums: &[Sum], values: &[i64]) -> Self {
        Self::all(
            sums.iter().zip(values).map(|(sum, &value)| sum.clone().equals(i128::from(value))),
        )
    }

    /// A formula without `always` and `eventually`, whose expressions `sum` translates.
    pub fn of(formula: &Formula, sum: &mut dyn FnMut(&Linear) -> Sum) -> Self {
        match formula {
            Formula::Constant(truth) => (*truth).into(),
            Formula::Compare(comparison) => {
                let gap = sum(&comparison.left) - sum(&comparison.right);
                Self::related(comparison.relation, true, |sign, least| {
                    gap.times(sign).at_least(least)
                })
            }
            Formula::Not(part) => !Self::of(part, sum),
            Formula::Implies(premise, then) => Self::of(premise, sum).implies(Self::of(then, sum)),
            _ => {
                let parts = formula.parts().map(|part| Self::of(part, sum));
                Self::join(parts, !matches!(formula, Formula::Any(_)))
            }
        }
    }

    /// That a comparison has the value `truth`, in terms of `bound(sign, least)`, which says that the
    /// gap between its sides, times `sign`, is at least `least`.
    pub fn related(relation: Relation, truth: bool, bound: impl Fn(i64, i128) -> Self) -> Self {
        match [-1, 0, 1].map(|gap| relation.holds(gap, 0) == truth) {
            [false, true, false] => bound(1, 0) & bound(-1, 0),
            [true, false, true] => bound(1, 1) | bound(-1, 1),
            [below, at_zero, _] => bound(if below { -1 } else { 1 }, (!at_zero).into()),
        }
    }

    /// That it is false, or `conclusion` is true.
    pub fn implies(self, conclusion: Self) -> Self {
        !self | conclusion
    }

    /// Whether it is the constant `truth`.
    pub fn is(&self, truth: bool) -> bool {
        match self {
            Self::All(parts) => truth && parts.is_empty(),
            Self::Any(parts) => !truth && parts.is_empty(),
            _ => false,
        }
    }

    /// Its parts if it is a conjunction, or else itself.
    pub fn conjuncts(&self) -> &[Self] {
        match self {
            Self::All(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// The literals that it is a conjunction of, leaving out whatever else it demands.
    pub fn demands(&self) -> impl Iterator<Item = &Sum> {
        self.conjuncts().iter().filter_map(|part| match part {
            Self::Natural(sum) => Some(sum),
            _ => None,
        })
    }

    /// The variables that it plainly forces to be 0.
    pub fn zeros(&self) -> impl Iterator<Item = Var> {
        self.demands().filter(|sum| sum.is_all_zero()).flat_map(Sum::vars)
    }

    /// Each of the first `count` variables as a sum, with 0 for its [`zeros`](Self::zeros).
    pub fn frame(&self, count: usize) -> Vec<Sum> {
        let mut frame = Sum::variables(count);
        self.zeros().for_each(|var| frame[var.index()] = Sum::default());
        frame
    }

    /// All its literals, from left to right.
    pub fn literals(&self) -> Vec<&Sum> {
        let (mut found, mut stack) = (Vec::new(), vec![self]);
        while let Some(prop) = stack.pop() {
            match prop {
                Self::Natural(sum) => found.push(sum),
                Self::Flag(..) => {}
                Self::All(parts) | Self::Any(parts) => stack.extend(parts.iter().rev()),
            }
        }
        found
    }

    /// Calls `visit` with each occurrence of a variable, and whether it is a flag.
    pub fn each_var(&self, visit: &mut dyn FnMut(Var, bool)) {
        match self {
            Self::Natural(sum) => sum.vars().for_each(|var| visit(var, false)),
            Self::Flag(var, _) => visit(*var, true),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().for_each(|part| part.each_var(visit))
            }
        }
    }

    /// Its truth, given the value of each variable.
    pub fn holds(&self, values: &[i64]) -> bool {
        match self {
            Self::Natural(sum) => sum.evaluate(values) >= 0,
            Self::Flag(var, truth) => (values.get(var.index()) == Some(&1)) == *truth,
            Self::All(parts) => parts.iter().all(|part| part.holds(values)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(values)),
        }
    }

    /// Its truth, given that of each literal. It has no flags.
    pub fn holds_if<'a>(&'a self, truth: &impl Fn(&'a Sum) -> bool) -> bool {
        match self {
            Self::Natural(sum) => truth(sum),
            Self::Flag(..) => true,
            Self::All(parts) => parts.iter().all(|part| part.holds_if(truth)),
            Self::Any(parts) => parts.iter().any(|part| part.holds_if(truth)),
        }
    }

    /// A weaker condition, with only the literals that satisfy `test`.
    pub fn keeping(&self, test: impl Fn(&Sum) -> bool) -> Self {
        self.map(&|literal| if test(literal) { Self::Natural(literal.clone()) } else { Self::TRUE })
    }

    /// Replaces each literal by a formula.
    pub fn map(&self, image: &dyn Fn(&Sum) -> Self) -> Self {
        match self {
            Self::Natural(sum) => image(sum),
            Self::Flag(..) => self.clone(),
            Self::All(parts) => Self::all(parts.iter().map(|part| part.map(image))),
            Self::Any(parts) => Self::any(parts.iter().map(|part| part.map(image))),
        }
    }

    /// Replaces each variable by its entry in `frame`.
    pub fn substitute(&self, frame: &(impl Index<usize, Output = Sum> + ?Sized)) -> Self {
        self.map(&|sum| Self::natural(sum.substitute(frame)))
    }
}

impl Sum {
    /// That it is at least `other`.
    pub fn at_least(self, other: impl Into<Self>) -> Prop {
        Prop::natural(self - other)
    }

    /// That it is at most `other`.
    pub fn at_most(self, other: impl Into<Self>) -> Prop {
        Prop::natural(other.into() - self)
    }

    /// That it is `dividend / divisor`, rounded down.
    pub fn is_quotient(&self, dividend: &Self, divisor: i64) -> Prop {
        let remainder = dividend.clone() - self.times(divisor);
        remainder.clone().at_least(0) & remainder.at_most(i128::from(divisor) - 1)
    }

    /// That it equals `other`.
    pub fn equals(self, other: impl Into<Self>) -> Prop {
        let difference = self - other;
        Prop::natural(difference.clone()) & Prop::natural(-difference)
    }

    /// The two literals that say that it is 0.
    pub(crate) fn both_ways(self) -> [Self; 2] {
        [-self.clone(), self]
    }

    /// Whether, as a literal, it says that all its variables are 0.
    pub fn is_all_zero(&self) -> bool {
        self.constant() == 0 && self.terms().iter().all(|term| term.1 < 0)
    }
}

impl From<bool> for Prop {
    fn from(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::FALSE }
    }
}

impl BitAnd for Prop {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self::all([self, other])
    }
}

impl BitOr for Prop {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self::any([self, other])
    }
}

impl Not for Prop {
    type Output = Self;
    fn not(self) -> Self {
        match self {
            Self::Natural(sum) => Self::Natural(-sum - 1),
            Self::Flag(var, truth) => Self::Flag(var, !truth),
            Self::All(parts) => Self::Any(parts.into_iter().map(Not::not).collect()),
            Self::Any(parts) => Self::All(parts.into_iter().map(Not::not).collect()),
        }
    }
}
