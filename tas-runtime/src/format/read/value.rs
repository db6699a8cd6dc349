//! The values of expressions while they are read, and the operators on them.
//!
//! Every value knows its depth, so nothing deeper than [`MAX_NESTING`] is ever built.

use std::collections::VecDeque;

use tas_core::model::{Formula, Linear, MAX_NESTING, Relation};

use super::division;
use super::error::Misuse;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Prefix {
    Not,
    Always,
    Eventually,
    Minus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Infix {
    Implies,
    Or,
    And,
    Compare(Relation),
    Plus,
    Minus,
    Times,
    Over,
}

#[derive(Clone, Debug)]
pub(super) struct Value {
    shape: Shape,
    depth: usize,
}

#[derive(Clone, Debug)]
enum Shape {
    Number(Linear),
    /// Summands in no order. They are added up once, which keeps a long sum from being quadratic.
    Sum(Vec<Linear>),
    Condition(Formula),
    /// The operands of `&&` or of `||`. They grow at either end, however parentheses group them.
    Chain(Infix, VecDeque<Formula>),
}

impl From<Formula> for Value {
    fn from(formula: Formula) -> Self {
        Self { shape: Shape::Condition(formula), depth: 0 }
    }
}

impl Value {
    pub fn number(number: impl Into<Linear>) -> Self {
        Self { shape: Shape::Number(number.into()), depth: 0 }
    }

    pub fn into_number(self) -> Result<Linear, Misuse> {
        match self.shape {
            Shape::Number(number) => Ok(number),
            Shape::Sum(mut summands) => {
                summands.sort_by(|one, other| one.terms().cmp(other.terms()));
                checked(summands.into_iter().sum())
            }
            _ => Err(Misuse::NotANumber),
        }
    }

    /// As in ByMC, `1` is true and `0` is false.
    pub fn into_condition(self) -> Result<Formula, Misuse> {
        match self.shape {
            Shape::Condition(formula) => Ok(formula),
            Shape::Chain(Infix::And, parts) => Ok(Formula::all(parts)),
            Shape::Chain(_, parts) => Ok(Formula::any(parts)),
            Shape::Number(_) | Shape::Sum(_) => match self.into_number()?.as_constant() {
                Some(truth @ (0 | 1)) => Ok(Formula::Constant(truth == 1)),
                _ => Err(Misuse::NotACondition),
            },
        }
    }

    pub fn prefix(self, operator: Prefix) -> Result<Self, Misuse> {
        let depth = self.depth;
        let formula = match operator {
            Prefix::Minus => return Self::new(number(-self.into_number()?)?, depth),
            Prefix::Not => !self.into_condition()?,
            Prefix::Always => self.into_condition()?.always(),
            Prefix::Eventually => self.into_condition()?.eventually(),
        };
        Self::new(Shape::Condition(formula), depth + 1)
    }

    /// The result of `operator`. Products are formed by `multiply`.
    pub fn infix(
        self,
        operator: Infix,
        right: Self,
        multiply: impl FnOnce(Linear, Linear) -> Result<Linear, Misuse>,
    ) -> Result<Self, Misuse> {
        let depth = self.depth.max(right.depth)
            + usize::from(matches!(operator, Infix::Implies | Infix::Over));
        let shape = match operator {
            Infix::And | Infix::Or => return self.chain(operator, right),
            Infix::Implies => {
                Shape::Condition(self.into_condition()?.implies(right.into_condition()?))
            }
            Infix::Compare(relation) => Shape::Condition(division::compare(
                self.into_number()?,
                relation,
                right.into_number()?,
            )?),
            Infix::Plus => self.plus(right)?,
            Infix::Minus => self.plus(right.prefix(Prefix::Minus)?)?,
            Infix::Times => number(multiply(self.into_number()?, right.into_number()?)?)?,
            Infix::Over => number(self.into_number()? / right.into_number()?)?,
        };
        Self::new(shape, depth)
    }

    fn plus(self, right: Self) -> Result<Shape, Misuse> {
        let mut summands = match (self.shape, right.shape) {
            (Shape::Number(one), Shape::Number(other)) => return Ok(Shape::Sum(vec![one, other])),
            (Shape::Sum(all), Shape::Number(one)) | (Shape::Number(one), Shape::Sum(all)) => {
                [all, vec![one]]
            }
            (Shape::Sum(one), Shape::Sum(other)) => [one, other],
            _ => return Err(Misuse::NotANumber),
        };
        summands.sort_by_key(Vec::len);
        let [short, mut long] = summands;
        long.extend(short);
        Ok(Shape::Sum(long))
    }

    /// Moves the shorter side into the longer, so that no grouping takes quadratic time.
    fn chain(self, operator: Infix, right: Self) -> Result<Self, Misuse> {
        let length = |value: &Self| match &value.shape {
            Shape::Chain(its, parts) if *its == operator => parts.len(),
            _ => 0,
        };
        let depth_of = |value: &Self| value.depth + usize::from(length(value) == 0);
        let depth = depth_of(&self).max(depth_of(&right));
        let append = length(&self) >= length(&right);
        let (long, short) = if append { (self, right) } else { (right, self) };
        let mut parts = match long.shape {
            Shape::Chain(its, parts) if its == operator => parts,
            _ => VecDeque::from([long.into_condition()?]),
        };
        // `Formula::all` and `Formula::any` flatten the short side in the end.
        let short = short.into_condition()?;
        if append {
            parts.push_back(short)
        } else {
            parts.push_front(short)
        }
        Self::new(Shape::Chain(operator, parts), depth)
    }

    fn new(shape: Shape, depth: usize) -> Result<Self, Misuse> {
        if depth > MAX_NESTING {
            return Err(Misuse::TooDeep);
        }
        Ok(Self { shape, depth })
    }
}

fn number(number: Linear) -> Result<Shape, Misuse> {
    checked(number).map(Shape::Number)
}

fn checked(number: Linear) -> Result<Linear, Misuse> {
    number.fault().map_or(Ok(number), |fault| Err(fault.into()))
}
