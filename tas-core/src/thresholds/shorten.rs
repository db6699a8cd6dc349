//! A short formula for a set of parameters that is given as a union of many regions.
//!
//! Only the points within the assumptions matter. Projection cuts a half-space such as `n > 3 * t`
//! into pieces, by remainders and by the run that was found, so its boundary may be in none of them.
//! Up to three inequalities are therefore fitted afresh to examples, with the smallest coefficients,
//! which also makes the result independent of the solver. Otherwise the regions are pruned.

use itertools::{Itertools, chain};

use super::parameters::Parameters;
use crate::limits::Budget;
use crate::logic::{Constraints, Prop, Sum};
use crate::model::{Expression, Formula, Linear, Parameter, Term};
use crate::solver::Solver;
use crate::tuning::COEFFICIENT;
use crate::verdict::Unknown;

/// Whether the formula is a conjunction, and the number of inequalities in each of its parts.
type Shape = (bool, &'static [usize]);

/// The shapes that are fitted, from the shortest on.
const SHAPES: [Shape; 7] = [
    (true, &[1]),
    (true, &[1, 1]),
    (false, &[1, 1]),
    (true, &[1, 1, 1]),
    (false, &[1, 1, 1]),
    (true, &[1, 2]),
    (false, &[1, 2]),
];

/// A conjunction of disjunctions of inequalities, or the other way round. An inequality is the
/// expression that it says is at least 0.
#[derive(Clone)]
pub(super) struct Clauses {
    pub conjunction: bool,
    pub parts: Vec<Vec<Linear>>,
}

impl Clauses {
    pub fn formula(&self) -> Formula {
        let part =
            |part: &Vec<Linear>| join(part.iter().map(|side| side.at_least(0)), !self.conjunction);
        join(self.parts.iter().map(part), self.conjunction)
    }

    pub fn negated(&self) -> Self {
        let part = |part: &Vec<Linear>| part.iter().map(opposite).collect();
        Self { conjunction: !self.conjunction, parts: self.parts.iter().map(part).collect() }
    }

    fn size(&self) -> usize {
        self.parts.iter().flatten().map(|side| if divides(side) { 4 } else { 1 }).sum()
    }
}

pub(super) fn join(parts: impl Iterator<Item = Formula>, conjunction: bool) -> Formula {
    if conjunction { Formula::all(parts) } else { Formula::any(parts) }
}

/// What is at least 0 exactly where `side` is negative.
pub(super) fn opposite(side: &Linear) -> Linear {
    -side.clone() - 1
}

fn divides(side: &Linear) -> bool {
    side.terms().iter().any(|(term, _)| matches!(term, Term::Quotient(..)))
}

/// Makes `set`, a union of regions, shorter. It stays the same set within the assumptions, also if
/// the time runs out on the way.
pub(super) fn shorten(
    set: &mut Clauses,
    parameters: &mut Parameters,
    budget: &Budget,
) -> Result<(), Unknown> {
    let sides = set.parts.iter().flatten().unique().cloned().collect_vec();
    let sides = sides.iter().map(opposite).chain(sides.clone()).unique();
    // Those that are hardest to read are dropped first.
    let weight =
        |side: &Linear| side.terms().iter().map(|(_, by)| by.unsigned_abs() + 1).sum::<u64>();
    let sides =
        sides.sorted_by_key(|side| (divides(side), weight(side), side.clone())).rev().collect_vec();
    *set = cover(&set.formula(), &sides, parameters)?;
    let dual = cover(&!set.formula(), &sides, parameters)?.negated();
    if dual.size() < set.size() {
        *set = dual;
    }
    let mut fitting = Fitting { target: set.formula(), examples: Vec::new(), parameters, budget };
    let largest = set.parts.iter().flatten().flat_map(Linear::terms).map(|(_, by)| by.abs()).max();
    let size = set.size();
    for shape in SHAPES.into_iter().take_while(|shape| shape.1.iter().sum::<usize>() <= size) {
        if let Some(fitted) = fitting.fit(shape, COEFFICIENT.max(largest.unwrap_or(0)))? {
            *set = fitted;
            break;
        }
    }
    Ok(())
}

/// `set` as a union of regions with few of `sides`, among which are all its own and their opposites.
fn cover(set: &Formula, sides: &[Linear], parameters: &mut Parameters) -> Result<Clauses, Unknown> {
    let region = |cube: &[Linear]| Formula::all(cube.iter().map(|side| side.at_least(0)));
    let mut union = Clauses { conjunction: false, parts: Vec::new() };
    while let Some(point) = parameters.example(&(set.clone() & !union.formula()))? {
        let holding = sides.iter().filter(|side| Parameters::satisfy(&point, &side.at_least(0)));
        let mut cube = holding.cloned().collect_vec();
        prune(&mut cube, |rest| parameters.allow(&(region(rest) & !set.clone())))?;
        union.parts.push(cube);
    }
    prune(&mut union.parts, |rest| {
        parameters.allow(&(set.clone() & !Formula::any(rest.iter().map(|cube| region(cube)))))
    })?;
    Ok(union)
}

/// Drops each item, from the first on, unless what is left `is_too_few`.
fn prune<T>(
    items: &mut Vec<T>,
    mut is_too_few: impl FnMut(&[T]) -> Result<bool, Unknown>,
) -> Result<(), Unknown> {
    let mut index = 0;
    while index < items.len() {
        let item = items.remove(index);
        if is_too_few(items)? {
            items.insert(index, item);
            index += 1;
        }
    }
    Ok(())
}

struct Fitting<'a> {
    target: Formula,
    /// Points on which an earlier guess was wrong.
    examples: Vec<Vec<i64>>,
    parameters: &'a mut Parameters,
    budget: &'a Budget,
}

/// An inequality with a variable for the positive and for the negative part of each coefficient.
/// The last pair is the constant, from which `strict` takes 1 for free, since `>` is as short as `>=`.
struct Inequality {
    coefficients: Vec<[Sum; 2]>,
    strict: Sum,
}

impl Inequality {
    fn at(&self, point: &[i64]) -> Prop {
        let pairs = self.coefficients.iter().zip(point.iter().chain([&1]));
        let products = pairs.map(|([plus, minus], &value)| (plus.clone() - minus).times(value));
        Sum::total(&products.collect_vec()).at_least(&self.strict)
    }

    fn side(&self, solution: &[i64]) -> Linear {
        let value =
            |[plus, minus]: &[Sum; 2]| (plus.evaluate(solution) - minus.evaluate(solution)) as i64;
        let mut values = self.coefficients.iter().map(value).collect_vec();
        let constant = values.pop().unwrap_or(0) - self.strict.evaluate(solution) as i64;
        values.into_iter().enumerate().map(|(index, by)| Parameter::new(index) * by).sum::<Linear>()
            + constant
    }
}

impl Fitting<'_> {
    /// The formula of this shape with the smallest coefficients that equals the target, if a few
    /// examples are enough to find it.
    fn fit(
        &mut self,
        (conjunction, sizes): Shape,
        largest: i64,
    ) -> Result<Option<Clauses>, Unknown> {
        let (mut constraints, count) = (Constraints::default(), self.parameters.variables.len());
        let mut variable = |most: Option<i64>| {
            let variable = Sum::from(constraints.fresh());
            let bound = most.map(|most| variable.clone().at_most(i128::from(most)));
            constraints.require(Prop::all(bound));
            variable
        };
        let mut inequality = || Inequality {
            coefficients: (0..=count)
                .map(|at| [(); 2].map(|()| variable((at < count).then_some(largest))))
                .collect(),
            strict: variable(Some(1)),
        };
        let parts =
            sizes.iter().map(|&size| (0..size).map(|_| inequality()).collect_vec()).collect_vec();
        let all = || parts.iter().flatten();
        let weight =
            Sum::total(all().flat_map(|inequality| inequality.coefficients.as_flattened()));
        // Among equally light formulas, the one with the parameters that were declared first.
        let column =
            |at: usize| Sum::total(all().flat_map(|inequality| &inequality.coefficients[at]));
        let each = all().flat_map(|Inequality { coefficients, strict }| {
            coefficients.as_flattened().iter().chain([strict])
        });
        let order = chain!([weight], (0..=count).rev().map(column), each.cloned()).collect_vec();
        let mut solver = Solver::with(self.budget, &constraints);
        let (mut known, mut objectives) = (0, 1);
        for _ in 0..self.budget.tuning.most_examples {
            for point in &self.examples[known..] {
                let part = |part: &Vec<Inequality>| {
                    Prop::join(part.iter().map(|side| side.at(point)), !conjunction)
                };
                let inside = Prop::join(parts.iter().map(part), conjunction);
                let is_inside = Parameters::satisfy(point, &self.target);
                solver.assert(&if is_inside { inside } else { !inside });
            }
            known = self.examples.len();
            let Some(mut solution) = solver.solve()? else { break };
            solver.scoped(|solver| solver.minimise(&order[..objectives], &mut solution))?;
            let sides =
                |part: &Vec<Inequality>| part.iter().map(|fitted| fitted.side(&solution)).collect();
            let guess = Clauses { conjunction, parts: parts.iter().map(sides).collect() };
            let (guessed, target) = (guess.formula(), &self.target);
            let differ = guessed.clone() & !target.clone() | !guessed & target.clone();
            match self.parameters.example(&differ)? {
                Some(point) if point.iter().all(|value| i32::try_from(*value).is_ok()) => {
                    self.examples.push(point)
                }
                Some(_) => break,
                None if objectives == order.len() => return Ok(Some(guess)),
                None => objectives = order.len(),
            }
        }
        Ok(None)
    }
}
