//! Linear expressions over parameters, shared variables and locations.

use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ids::{Location, Parameter, Shared};

/// Something that a [`Linear`] expression multiplies by a constant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Term {
    /// The number of processes in a location.
    Location(Location),
    /// The value of a shared variable.
    Shared(Shared),
    /// An expression divided by a constant above 1, rounded down.
    Quotient(Arc<Linear>, i64),
    /// The value of a parameter.
    Parameter(Parameter),
}

/// Why an operation on expressions had no linear result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, thiserror::Error)]
pub enum Fault {
    /// A number does not fit.
    #[error("a number is too large: constants and coefficients must fit in 64 bits")]
    Overflow,
    /// Neither factor is a constant.
    #[error("a product is not linear: one of its factors must be a constant")]
    Product,
    /// The divisor is not a positive constant.
    #[error("a divisor must be a positive constant")]
    Divisor,
    /// A constant is divided by one that does not divide it, as in `1 / 3 * n`, which would be 0.
    #[error("this division of constants leaves a remainder; divide last, as in `n / 3`")]
    Remainder,
}

/// A constant plus multiples of [`Term`]s. Make one with `+`, `-`, `*` and `/`.
///
/// The operators never panic. An overflow or a non-linear result is remembered, and
/// [`Builder::build`](crate::Builder::build) reports it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Linear {
    /// Sorted by term, without zero coefficients.
    terms: Vec<(Term, i64)>,
    constant: i64,
    /// A model that was built has none.
    #[serde(skip)]
    fault: Option<Fault>,
}

impl Linear {
    /// The terms with their coefficients, none of which is zero.
    pub fn terms(&self) -> &[(Term, i64)] {
        &self.terms
    }

    /// The constant summand.
    pub fn constant(&self) -> i64 {
        self.constant
    }

    /// The value, if there are no terms.
    #[doc(hidden)]
    pub fn as_constant(&self) -> Option<i64> {
        (self.terms.is_empty() && self.fault.is_none()).then_some(self.constant)
    }

    /// The term, if the expression is that term and nothing more.
    #[doc(hidden)]
    pub fn as_term(&self) -> Option<&Term> {
        match self.terms.as_slice() {
            [(term, 1)] if self.constant == 0 && self.fault.is_none() => Some(term),
            _ => None,
        }
    }

    #[doc(hidden)]
    pub fn fault(&self) -> Option<Fault> {
        self.fault
    }

    /// Whether some parameter, variable or location in it satisfies `test`.
    #[doc(hidden)]
    pub fn mentions(&self, test: &impl Fn(&Term) -> bool) -> bool {
        self.terms.iter().any(|(term, _)| match term {
            Term::Quotient(dividend, _) => dividend.mentions(test),
            _ => test(term),
        })
    }

    /// Whether it speaks of parameters only.
    #[doc(hidden)]
    pub fn is_fixed(&self) -> bool {
        !self.mentions(&|term| !matches!(term, Term::Parameter(_)))
    }

    /// Appends its parameters, variables and locations to `found`.
    #[doc(hidden)]
    pub fn collect_terms(&self, found: &mut Vec<Term>) {
        self.terms.iter().for_each(|(term, _)| match term {
            Term::Quotient(dividend, _) => dividend.collect_terms(found),
            _ => found.push(term.clone()),
        });
    }

    /// Replaces each parameter, variable and location by an expression.
    #[doc(hidden)]
    pub fn substitute(&self, image: &impl Fn(&Term) -> Linear) -> Linear {
        let start = Linear { terms: Vec::new(), ..*self };
        self.terms.iter().fold(start, |sum, (term, coefficient)| {
            let term = match term {
                Term::Quotient(dividend, divisor) => dividend.substitute(image).div_floor(*divisor),
                _ => image(term),
            };
            sum + term * *coefficient
        })
    }

    /// The value, given that of each parameter, variable and location.
    ///
    /// Validation bounds the coefficients so that this cannot overflow on values below 2⁶³.
    #[doc(hidden)]
    pub fn evaluate(&self, value: &impl Fn(&Term) -> i128) -> i128 {
        self.terms.iter().fold(self.constant.into(), |sum, (term, coefficient)| {
            let term = match term {
                Term::Quotient(dividend, by) => dividend.evaluate(value).div_euclid((*by).into()),
                _ => value(term),
            };
            sum + term * i128::from(*coefficient)
        })
    }

    /// As `/`, but a constant too is rounded down, where `/` takes a remainder for a mistake.
    pub fn div_floor(self, divisor: i64) -> Self {
        match self.as_constant() {
            Some(dividend) if divisor > 0 => dividend.div_euclid(divisor).into(),
            _ => self / divisor,
        }
    }

    /// The result of `operation`, which sees no operand with a fault, or else the first fault.
    fn apply(self, operation: impl Fn(Self, Self) -> Result<Self, Fault>, other: Self) -> Self {
        let result = self.fault.or(other.fault).map_or_else(|| operation(self, other), Err);
        result.unwrap_or_else(|fault| Self { fault: Some(fault), ..Self::default() })
    }

    fn plus(mut self, mut other: Self) -> Result<Self, Fault> {
        if other.terms.len() > self.terms.len() {
            std::mem::swap(&mut self, &mut other);
        }
        self.constant = self.constant.checked_add(other.constant).ok_or(Fault::Overflow)?;
        for (term, coefficient) in other.terms {
            match self.terms.binary_search_by(|(known, _)| known.cmp(&term)) {
                Err(at) => self.terms.insert(at, (term, coefficient)),
                Ok(at) => match self.terms[at].1.checked_add(coefficient) {
                    None => return Err(Fault::Overflow),
                    Some(0) => drop(self.terms.remove(at)),
                    Some(sum) => self.terms[at].1 = sum,
                },
            }
        }
        Ok(self)
    }

    fn times(self, other: Self) -> Result<Self, Fault> {
        let (mut product, factor) = match (self.as_constant(), other.as_constant()) {
            (_, Some(factor)) => (self, factor),
            (Some(factor), _) => (other, factor),
            _ => return Err(Fault::Product),
        };
        let numbers = product.terms.iter_mut().map(|(_, coefficient)| coefficient);
        for number in numbers.chain([&mut product.constant]) {
            *number = number.checked_mul(factor).ok_or(Fault::Overflow)?;
        }
        product.terms.retain(|(_, coefficient)| *coefficient != 0);
        Ok(product)
    }

    fn over(self, other: Self) -> Result<Self, Fault> {
        match (self.as_constant(), other.as_constant().filter(|&divisor| divisor > 0)) {
            (_, None) => Err(Fault::Divisor),
            (_, Some(1)) => Ok(self),
            (Some(dividend), Some(divisor)) if dividend % divisor != 0 => Err(Fault::Remainder),
            (Some(dividend), Some(divisor)) => Ok((dividend / divisor).into()),
            (None, Some(divisor)) => Ok(Term::Quotient(Arc::new(self), divisor).into()),
        }
    }
}

impl From<i64> for Linear {
    fn from(constant: i64) -> Self {
        Self { constant, ..Self::default() }
    }
}

impl From<Term> for Linear {
    fn from(term: Term) -> Self {
        Self { terms: vec![(term, 1)], ..Self::default() }
    }
}

impl From<&Linear> for Linear {
    fn from(linear: &Linear) -> Self {
        linear.clone()
    }
}

impl<T: Into<Linear>> std::iter::Sum<T> for Linear {
    fn sum<I: Iterator<Item = T>>(summands: I) -> Self {
        summands.fold(Self::default(), Add::add)
    }
}

macro_rules! operators {
    ($($kind:ident),*) => {
        $(impl From<$kind> for Linear {
            fn from(id: $kind) -> Self {
                Term::$kind(id).into()
            }
        })*
        $(impl $kind {
            /// What `image` maps it to, which must be of the same kind.
            #[doc(hidden)]
            pub fn substitute(self, image: &impl Fn(&Term) -> Linear) -> Self {
                match image(&Term::$kind(self)).as_term() {
                    Some(&Term::$kind(id)) => id,
                    _ => unreachable!("a name is mapped to one of its kind"),
                }
            }
        })*
        $(operators!(@for $kind);)*
        operators!(@for Linear);
    };
    (@for $left:ty) => {
        operators!(@binary $left, Add, add, |left, right| left.apply(Linear::plus, right));
        operators!(@binary $left, Sub, sub, |left, right| left.apply(Linear::plus, -right));
        operators!(@binary $left, Mul, mul, |left, right| left.apply(Linear::times, right));
        operators!(@binary $left, Div, div, |left, right| left.apply(Linear::over, right));
        impl Neg for $left {
            type Output = Linear;
            fn neg(self) -> Linear {
                self * -1
            }
        }
    };
    (@binary $left:ty, $operator:ident, $method:ident, |$a:ident, $b:ident| $result:expr) => {
        impl<R: Into<Linear>> $operator<R> for $left {
            type Output = Linear;
            fn $method(self, right: R) -> Linear {
                let ($a, $b): (Linear, Linear) = (self.into(), right.into());
                $result
            }
        }
    };
}

operators!(Parameter, Shared, Location);
