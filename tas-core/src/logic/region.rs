//! Projection: from one solution of some constraints to a whole region of solvable cases.
//!
//! Every step either substitutes a term for a variable, or replaces its bounds by conditions under
//! which an integer lies between them. So each point of the region extends to a solution, whatever
//! the choices. They are guided by the given solution, which stays inside.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Constraints, Prop, Sum, Var};
use crate::tuning::Tuning;

/// Numbers up to this can be multiplied together without overflow.
const LARGEST: i64 = 1 << 28;

/// A convex set of points, give or take conditions on remainders.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    /// Over the coordinates, which are the first variables, and the quotients.
    literals: Vec<Sum>,
    /// Each variable here stands for another, divided by a constant.
    quotients: Vec<(Var, Var, i64)>,
}

impl Region {
    /// A region around the value of `coordinates` in `solution`, all of whose points are the value
    /// of `coordinates` in some solution of `constraints`. Those must not have flags.
    pub fn around(
        solution: &[i64],
        constraints: &Constraints,
        coordinates: &[Sum],
        tuning: &Tuning,
    ) -> Self {
        Self::project(solution, constraints, coordinates, tuning, true)
    }

    /// The same if `integral`, and else for solutions in rational numbers. That gives simpler bounds
    /// and no quotients, but perhaps points without a solution in integers, so it is for guesses only.
    pub fn project(
        solution: &[i64],
        constraints: &Constraints,
        coordinates: &[Sum],
        tuning: &Tuning,
        integral: bool,
    ) -> Self {
        let point =
            coordinates.iter().map(|coordinate| coordinate.evaluate(solution) as i64).collect_vec();
        let mut values = [point.as_slice(), solution].concat();
        values.resize(point.len() + constraints.size(), 0);
        let shifted =
            (point.len()..values.len()).map(|index| Sum::from(Var::new(index))).collect_vec();
        let mut literals = Vec::new();
        constraints.list.iter().for_each(|prop| satisfied(prop, solution, &mut literals));
        let mut literals =
            literals.into_iter().map(|literal| literal.substitute(&shifted)).collect_vec();
        let alone = |(index, value)| (Sum::from(Var::new(index)) - value).both_ways();
        let ties = coordinates.iter().map(|coordinate| coordinate.substitute(&shifted)).enumerate();
        literals.extend(ties.flat_map(alone));
        let kept = (0..values.len()).map(|index| index < point.len()).collect();
        let region = Self { literals, quotients: Vec::new() };
        (Projection { region, values, kept, integral, most_pairs: tuning.bound_pairs })
            .run()
            .unwrap_or_else(|| {
                let point = point.iter().map(|&value| Sum::from(i128::from(value))).enumerate();
                Self { literals: point.flat_map(alone).collect(), quotients: Vec::new() }
            })
    }

    /// The sums that are at least 0 in it.
    pub fn literals(&self) -> &[Sum] {
        &self.literals
    }

    /// Each variable past the coordinates, with the variable and the constant that it is the
    /// quotient of.
    pub fn quotients(&self) -> &[(Var, Var, i64)] {
        &self.quotients
    }

    /// Whether it has `point`.
    pub fn has(&self, point: &[i64]) -> bool {
        let mut values = Cow::Borrowed(point);
        for &(quotient, dividend, divisor) in &self.quotients {
            let value = values[dividend.index()] / divisor;
            values.to_mut().resize(quotient.index(), 0);
            values.to_mut().push(value);
        }
        self.literals.iter().all(|literal| literal.evaluate(&values) >= 0)
    }

    /// That the point with these `coordinates` is in the region. Defines quotients in `constraints`.
    pub fn contains(&self, coordinates: &[Sum], constraints: &mut Constraints) -> Prop {
        let mut frame = coordinates.to_vec();
        for &(quotient, dividend, divisor) in &self.quotients {
            let name = Sum::from(constraints.fresh());
            constraints.require(name.is_quotient(&frame[dividend.index()], divisor));
            frame.resize(quotient.index(), Sum::default());
            frame.push(name);
        }
        Prop::all(self.literals.iter().map(|literal| Prop::natural(literal.substitute(&frame))))
    }
}

/// Collects literals that hold in `values` and together imply `prop`.
fn satisfied<'a>(prop: &'a Prop, values: &[i64], literals: &mut Vec<&'a Sum>) {
    match prop {
        Prop::Natural(sum) => literals.push(sum),
        Prop::All(parts) => parts.iter().for_each(|part| satisfied(part, values, literals)),
        // The last, so that of "unused or enabled" a rule is left free to be used.
        Prop::Any(parts) => {
            if let Some(part) = parts.iter().rfind(|part| part.holds(values)) {
                satisfied(part, values, literals);
            }
        }
        Prop::Flag(..) => unreachable!("constraints that are projected have no flags"),
    }
}

struct Projection {
    region: Region,
    /// A point that satisfies the literals. Each step keeps it so.
    values: Vec<i64>,
    kept: Vec<bool>,
    /// Whether an eliminated variable has to be an integer.
    integral: bool,
    most_pairs: usize,
}

impl Projection {
    /// Eliminates all variables that are not kept, unless the numbers grow too large.
    fn run(mut self) -> Option<Region> {
        loop {
            self.tidy()?;
            if let Some((var, value)) = self.solved() {
                self.substitute(var, value);
                continue;
            }
            let mut sides = FxHashMap::<Var, [usize; 2]>::default();
            for &(var, factor) in self.region.literals.iter().flat_map(Sum::terms) {
                if !self.kept[var.index()] {
                    sides.entry(var).or_insert([1, 0])[usize::from(factor < 0)] += 1;
                }
            }
            let easiest =
                sides.into_iter().min_by_key(|&(var, [lower, upper])| (lower * upper, var));
            match easiest {
                Some((var, _)) => self.eliminate(var),
                None => return Some(self.region),
            }
        }
    }

    /// Drops the literals that are plainly true or weaker than another, and sorts the rest.
    fn tidy(&mut self) -> Option<()> {
        let literals = std::mem::take(&mut self.region.literals).into_iter().map(Prop::natural);
        let mut literals =
            literals.flat_map(|literal| literal.demands().next().cloned()).sorted().collect_vec();
        literals.dedup_by(|looser, tighter| looser.terms() == tighter.terms());
        let small = |literal: &Sum| {
            literal.terms().iter().all(|term| term.1.abs() <= LARGEST)
                && i64::try_from(literal.constant()).is_ok()
        };
        literals.iter().all(small).then(|| self.region.literals = literals)
    }

    /// A variable that an equation gives the value of.
    fn solved(&self) -> Option<(Var, Sum)> {
        let literals = &self.region.literals;
        let tight = literals.iter().filter(|literal| literal.evaluate(&self.values) == 0);
        let mut equations = tight.filter(|literal| {
            literal.is_all_zero() || literals.binary_search(&-(*literal).clone()).is_ok()
        });
        equations.find_map(|literal| {
            let mut open = literal.terms().iter().filter(|term| !self.kept[term.0.index()]);
            let &(var, sign) = open.find(|term| term.1.abs() == 1)?;
            Some((var, Sum::from(var) - literal.times(sign)))
        })
    }

    fn substitute(&mut self, var: Var, value: Sum) {
        let change = value.clone() - var;
        for literal in &mut self.region.literals {
            let factor = literal.coefficient(var);
            if factor != 0 {
                *literal = std::mem::take(literal) + change.times(factor);
            }
        }
        self.region.literals.push(value);
    }

    fn eliminate(&mut self, var: Var) {
        let bounds = self.region.literals.iter().filter(|literal| literal.coefficient(var) != 0);
        let (lower, upper): (Vec<_>, Vec<_>) =
            bounds.cloned().chain([var.into()]).partition(|bound: &Sum| bound.coefficient(var) > 0);
        if !self.integral {
            return self.eliminate_rational(var, &lower, &upper);
        } else if lower.len() * upper.len() <= self.most_pairs {
            // An integer lies between a/p and b/q if p·b − q·a >= (p − 1)(q − 1).
            let gaps = lower.iter().cartesian_product(&upper).map(|(low, high)| {
                let (p, q) = (low.coefficient(var), -high.coefficient(var));
                low.times(q) + high.times(p) - i128::from((p - 1) * (q - 1))
            });
            let gaps = gaps.collect_vec();
            if gaps.iter().all(|gap| gap.evaluate(&self.values) >= 0) {
                self.region.literals.retain(|literal| literal.coefficient(var) == 0);
                self.region.literals.extend(gaps);
                return;
            }
        }
        // Otherwise the variable goes down to its nearest lower bound.
        let slack = |bound: &Sum| bound.evaluate(&self.values) / i128::from(bound.coefficient(var));
        let nearest = lower.into_iter().min_by_key(|bound| (slack(bound), bound.coefficient(var)));
        let mut nearest = nearest.unwrap_or_else(|| var.into());
        let divisor = nearest.coefficient(var);
        for (other, factor) in nearest.terms().to_vec() {
            if factor % divisor != 0 {
                nearest = nearest + (self.split(other, divisor) - other).times(factor);
            }
        }
        nearest.reduce();
        self.substitute(var, Sum::from(var) - nearest);
    }

    /// Pairs up all bounds if they are few, and else lets the highest lower bound stand for `var`.
    fn eliminate_rational(&mut self, var: Var, lower: &[Sum], upper: &[Sum]) {
        let cancel = |low: &Sum, other: &Sum| {
            other.times(low.coefficient(var)) - low.times(other.coefficient(var))
        };
        self.region.literals.retain(|literal| literal.coefficient(var) == 0);
        if lower.len() * upper.len() <= self.most_pairs {
            let pairs = lower.iter().cartesian_product(upper);
            self.region.literals.extend(pairs.map(|(low, high)| cancel(low, high)));
        } else if let Some(highest) =
            lower.iter().min_by(|one, other| 0.cmp(&cancel(one, other).evaluate(&self.values)))
        {
            let others = lower.iter().chain(upper);
            self.region.literals.extend(others.map(|bound| cancel(highest, bound)));
        }
    }

    /// Fixes the remainder of `var` by `divisor`, and returns `var` in terms of a new quotient.
    fn split(&mut self, var: Var, divisor: i64) -> Sum {
        let (quotient, value) = (Var::new(self.values.len()), self.values[var.index()]);
        let whole = Sum::from(quotient).times(divisor) + i128::from(value % divisor);
        self.values.push(value / divisor);
        self.kept.push(self.kept[var.index()]);
        if self.kept[var.index()] {
            self.region.quotients.push((quotient, var, divisor));
            self.region.literals.extend((whole.clone() - var).both_ways());
        } else {
            self.substitute(var, whole.clone());
        }
        whole
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const RANGE: i64 = 5;

    fn points(size: usize, range: i64) -> impl Iterator<Item = Vec<i64>> {
        std::iter::repeat_n(0..range, size).multi_cartesian_product()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn a_region_has_its_point_and_only_solvable_ones(
            solution in prop::collection::vec(0..RANGE, 4),
            rows in prop::collection::vec((prop::collection::vec(-3..=3_i64, 4), 0..3_i128), 1..9),
            is_tiny in any::<bool>(),
        ) {
            let vars = || (0..4).map(Var::new);
            let mut constraints = Constraints::after(4);
            vars().for_each(|var| constraints.require(Sum::from(var).at_most(i128::from(RANGE) - 1)));
            for (row, slack) in rows {
                let sum = Sum::new(vars().zip(row).collect(), 0);
                let value = sum.evaluate(&solution);
                constraints.require(if slack == 2 { sum.equals(value) } else { sum.at_least(value - slack) });
            }
            let region = Region::around(&solution, &constraints, &[Var::new(0).into(), Var::new(1).into()], Tuning::of(is_tiny));
            prop_assert!(region.has(&solution[..2]));
            let all = Prop::all(constraints.list);
            for point in points(2, RANGE + 2).filter(|point| region.has(point)) {
                prop_assert!(points(2, RANGE).any(|rest| all.holds(&[point.clone(), rest].concat())));
            }
        }
    }
}
