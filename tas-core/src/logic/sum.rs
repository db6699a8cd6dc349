//! Linear sums.
//!
//! Validation keeps a model's coefficients and increments within 2³⁰, so their products fit the
//! 64-bit coefficients here, and a sum of 63-bit values fits in 128 bits.

use std::ops::{Add, Index, Neg, Sub};

/// A variable that ranges over the natural numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(usize);

impl Var {
    /// The variable with this index.
    pub fn new(index: usize) -> Self {
        Self(index)
    }

    /// Its place in a list of values.
    pub fn index(self) -> usize {
        self.0
    }
}

/// A constant plus multiples of variables.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sum {
    /// Sorted by variable, without zero coefficients.
    terms: Vec<(Var, i64)>,
    constant: i128,
}

impl Sum {
    /// The sum of `terms` and `constant`. A variable may occur in several terms.
    pub fn new(mut terms: Vec<(Var, i64)>, constant: i128) -> Self {
        terms.sort_unstable_by_key(|term| term.0);
        terms.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            if same {
                kept.1 += next.1;
            }
            same
        });
        terms.retain(|term| term.1 != 0);
        Self { terms, constant }
    }

    /// The sum of some variables.
    pub fn of(vars: impl IntoIterator<Item = Var>) -> Self {
        Self::new(vars.into_iter().map(|var| (var, 1)).collect(), 0)
    }

    /// Each of the first `count` variables as a sum.
    pub fn variables(count: usize) -> Vec<Self> {
        (0..count).map(|index| Var(index).into()).collect()
    }

    /// The sum of some sums.
    pub fn total<'a>(sums: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::weighted(sums.into_iter().map(|sum| (sum, 1)), 0)
    }

    fn weighted<'a>(sums: impl Iterator<Item = (&'a Self, i64)>, mut constant: i128) -> Self {
        let mut terms = Vec::new();
        for (sum, factor) in sums {
            terms.extend(sum.terms.iter().map(|&(var, coefficient)| (var, coefficient * factor)));
            constant += sum.constant * i128::from(factor);
        }
        Self::new(terms, constant)
    }

    /// Its variables in order, each with its factor, which is not 0.
    pub fn terms(&self) -> &[(Var, i64)] {
        &self.terms
    }

    /// Its variables in order.
    pub fn vars(&self) -> impl Iterator<Item = Var> + Clone {
        self.terms.iter().map(|term| term.0)
    }

    /// The same with 0 for each variable that fails `test`.
    pub fn restricted(&self, test: impl Fn(Var) -> bool) -> Self {
        let terms = self.terms.iter().copied().filter(|term| test(term.0)).collect();
        Self { terms, constant: self.constant }
    }

    /// Replaces each variable by another.
    pub fn renamed(&self, image: impl Fn(Var) -> Var) -> Self {
        let terms = self.terms.iter().map(|&(var, factor)| (image(var), factor));
        Self::new(terms.collect(), self.constant)
    }

    /// Its constant part.
    pub fn constant(&self) -> i128 {
        self.constant
    }

    /// Whether it is the constant 0.
    pub fn is_zero(&self) -> bool {
        self.terms.is_empty() && self.constant == 0
    }

    /// The factor of `var`.
    pub fn coefficient(&self, var: Var) -> i64 {
        self.terms.binary_search_by_key(&var, |term| term.0).map_or(0, |at| self.terms[at].1)
    }

    /// Its multiple by `factor`.
    pub fn times(&self, factor: i64) -> Self {
        Self::weighted([(self, factor)].into_iter(), 0)
    }

    /// The value, where a variable beyond the end of `values` is 0.
    pub fn evaluate(&self, values: &[i64]) -> i128 {
        let mut sum = self.constant;
        for &(var, coefficient) in &self.terms {
            if var.0 < values.len() {
                sum += values[var.0] as i128 * coefficient as i128;
            }
        }
        sum
    }

    /// Replaces each variable by a sum, chosen by its coefficient too.
    pub fn substitute_with<'a>(&self, image: impl Fn(Var, i64) -> &'a Self) -> Self {
        let images = self.terms.iter().map(|&(var, factor)| (image(var, factor), factor));
        Self::weighted(images, self.constant)
    }

    /// Replaces each variable by its entry in `frame`.
    pub fn substitute(&self, frame: &(impl Index<usize, Output = Self> + ?Sized)) -> Self {
        self.substitute_with(|var, _| &frame[var.0])
    }

    /// The sum that is non-negative exactly when this one is negative.
    pub fn opposite(&self) -> Self {
        -self.clone() - 1
    }

    /// Divides by the coefficients' common factor, rounding so that the sign stays the same.
    pub fn reduce(&mut self) {
        let common = self.terms.iter().fold(0, |common, term| num_integer::gcd(common, term.1));
        if common > 1 {
            self.terms.iter_mut().for_each(|term| term.1 /= common);
            self.constant = self.constant.div_euclid(common.into());
        }
    }
}

impl From<Var> for Sum {
    fn from(var: Var) -> Self {
        Self { terms: vec![(var, 1)], constant: 0 }
    }
}

impl From<&Sum> for Sum {
    fn from(sum: &Sum) -> Self {
        sum.clone()
    }
}

impl From<i128> for Sum {
    fn from(constant: i128) -> Self {
        Self { terms: Vec::new(), constant }
    }
}

impl<T: Into<Sum>> Add<T> for Sum {
    type Output = Self;
    fn add(mut self, other: T) -> Self {
        let other = other.into();
        self.constant += other.constant;
        if other.terms.is_empty() {
            return self;
        }
        self.terms.extend(other.terms);
        Self::new(self.terms, self.constant)
    }
}

impl<T: Into<Sum>> Sub<T> for Sum {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        self.add(other.into().neg())
    }
}

impl Neg for Sum {
    type Output = Self;
    fn neg(mut self) -> Self {
        self.terms.iter_mut().for_each(|term| term.1 = -term.1);
        self.constant = -self.constant;
        self
    }
}
