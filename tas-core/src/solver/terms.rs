//! Translation to Z3's terms, and of its models back.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use z3::ast::{Bool, Int};

use crate::logic::{Prop, Sum, Var};
use crate::verdict::Unknown;

/// A value for each variable, by index. Variables past the end are 0.
pub(crate) type Valuation = Vec<i64>;

/// The values of `sums` in `solution`.
pub(crate) fn values_in<'a>(
    sums: impl IntoIterator<Item = &'a Sum>,
    solution: &[i64],
) -> Result<Vec<i64>, Unknown> {
    let value = |sum: &Sum| sum.evaluate(solution).try_into().map_err(|_| Unknown::too_large());
    sums.into_iter().map(value).collect()
}

/// The Z3 constants of the variables seen so far.
#[derive(Default)]
pub(super) struct Terms {
    naturals: IndexMap<Var, Int, FxBuildHasher>,
    flags: FxHashMap<Var, Bool>,
    numerals: FxHashMap<i128, Int>,
}

impl Terms {
    /// The numeric variables, in the order of their first use.
    pub fn naturals(&self) -> &IndexMap<Var, Int, FxBuildHasher> {
        &self.naturals
    }

    /// That the numeric variable at `position` is not negative.
    pub fn is_natural(&mut self, position: usize) -> Bool {
        let zero = self.numeral(0);
        self.naturals[position].ge(zero)
    }

    pub fn forget_from(&mut self, position: usize) {
        self.naturals.truncate(position);
    }

    pub fn prop(&mut self, prop: &Prop) -> Bool {
        let mut each =
            |parts: &[Prop]| parts.iter().map(|prop| self.prop(prop)).collect::<Vec<_>>();
        match prop {
            Prop::All(parts) if parts.is_empty() => Bool::from_bool(true),
            Prop::Any(parts) if parts.is_empty() => Bool::from_bool(false),
            Prop::All(parts) => Bool::and(&each(parts)),
            Prop::Any(parts) => Bool::or(&each(parts)),
            Prop::Natural(sum) => self.literal(sum),
            Prop::Flag(var, truth) => {
                let flag = self.flags.entry(*var).or_insert_with(|| Bool::new_const(symbol(*var)));
                if *truth { flag.clone() } else { flag.not() }
            }
        }
    }

    /// A literal and its opposite bound the same term, which then is one row of the simplex.
    fn literal(&mut self, sum: &Sum) -> Bool {
        let sign = sum.terms().first().map_or(1, |term| term.1.signum());
        let (term, bound) =
            (self.terms(sum, sign), self.numeral(sum.constant() * -i128::from(sign)));
        if sign > 0 { term.ge(bound) } else { term.le(bound) }
    }

    pub fn sum(&mut self, sum: &Sum) -> Int {
        let terms = self.terms(sum, 1);
        if sum.constant() == 0 { terms } else { terms + self.numeral(sum.constant()) }
    }

    /// The sum without its constant, times `sign`.
    fn terms(&mut self, sum: &Sum, sign: i64) -> Int {
        let summands = sum.terms().iter().map(|&(var, coefficient)| match coefficient * sign {
            1 => self.natural(var),
            factor => Int::mul(&[self.numeral(factor.into()), self.natural(var)]),
        });
        let mut summands: Vec<_> = summands.collect();
        match summands.len() {
            0 => self.numeral(0),
            1 => summands.remove(0),
            _ => Int::add(&summands),
        }
    }

    pub fn natural(&mut self, var: Var) -> Int {
        self.naturals.entry(var).or_insert_with(|| Int::new_const(symbol(var))).clone()
    }

    fn numeral(&mut self, value: i128) -> Int {
        let make = || match i64::try_from(value) {
            Ok(small) => Int::from_i64(small),
            Err(_) => value.to_string().parse().expect("Z3 reads any decimal number"),
        };
        self.numerals.entry(value).or_insert_with(make).clone()
    }

    pub fn read(&self, model: &z3::Model) -> Result<Valuation, Unknown> {
        let vars = self.naturals.keys().chain(self.flags.keys());
        let mut values = vec![0; vars.map(|var| var.index() + 1).max().unwrap_or(0)];
        for (var, constant) in &self.naturals {
            if let Some(value) = model.get_const_interp(constant) {
                values[var.index()] = value.as_i64().ok_or_else(Unknown::too_large)?;
            }
        }
        for (var, constant) in &self.flags {
            let value = model.get_const_interp(constant).and_then(|value| value.as_bool());
            values[var.index()] = (value == Some(true)).into();
        }
        Ok(values)
    }
}

/// No encoding that fits in memory runs out of symbols.
fn symbol(var: Var) -> u32 {
    u32::try_from(var.index()).expect("there are fewer than 2³² variables")
}
