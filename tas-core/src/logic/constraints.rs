//! A growing list of constraints.

use super::{Prop, Sum, Var};

/// Constraints, and a supply of variables that they do not use yet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Constraints {
    next: usize,
    /// The conditions.
    pub list: Vec<Prop>,
}

impl Constraints {
    /// No constraints, with the first `taken` variables reserved.
    pub fn after(taken: usize) -> Self {
        Self { next: taken, list: Vec::new() }
    }

    /// The number of variables that are reserved or in use.
    pub fn size(&self) -> usize {
        self.next
    }

    /// A variable that has not been used.
    pub fn fresh(&mut self) -> Var {
        self.next += 1;
        Var::new(self.next - 1)
    }

    /// Adds a condition.
    pub fn require(&mut self, prop: Prop) {
        if !prop.is(true) {
            self.list.push(prop);
        }
    }

    /// `sum`, which is never negative, or a variable for it if it has more terms than `longest`.
    pub fn shorten(&mut self, sum: Sum, longest: usize) -> Sum {
        if sum.terms().len() <= longest {
            return sum;
        }
        let name = Sum::from(self.fresh());
        self.require(sum.equals(&name));
        name
    }

    /// A small formula that implies `prop`, to be used in its place wherever it is not negated.
    pub fn abbreviate(&mut self, prop: Prop) -> Prop {
        match &prop {
            Prop::All(parts) | Prop::Any(parts) if !parts.is_empty() => {
                let flag = self.fresh();
                self.require(Prop::Flag(flag, false) | prop);
                Prop::Flag(flag, true)
            }
            _ => prop,
        }
    }
}
