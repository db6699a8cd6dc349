//! An automaton with unknown coefficients.
//!
//! A model is linear, so it cannot hold a product such as `a * N`. Each expression that depends on
//! unknowns is therefore a *hole*: an extra parameter of the automaton, which is replaced by a
//! linear expression once the unknowns have values.

use std::collections::BTreeMap;

use itertools::Itertools;
use num_integer::gcd;
use tas_model::{Expression, Formula, Linear, ModelError, Parameter, Term, Threshold};

use super::wrappers::Automaton;

/// An automaton whose guards and claims have unknown coefficients, as a file with `unknowns` has.
#[derive(Clone, Debug)]
pub struct Template {
    #[doc(hidden)]
    pub automaton: Automaton,
    /// The names of the unknowns, which are integers.
    #[doc(hidden)]
    pub unknowns: Vec<String>,
    #[doc(hidden)]
    pub holes: BTreeMap<Parameter, Hole>,
    /// What the unknowns must satisfy. Here parameter number `i` stands for unknown number `i`.
    #[doc(hidden)]
    pub bounds: Vec<Formula>,
    /// The named expressions that a solution is shown as.
    #[doc(hidden)]
    pub definitions: Vec<(String, Linear)>,
}

/// A sum of unknowns, each times a factor, which is then divided by a constant and rounded down.
#[derive(Clone, Debug)]
pub struct Hole {
    /// The index of each unknown, and its factor.
    pub products: Vec<(usize, Linear)>,
    /// What the sum is divided by.
    pub divisor: i64,
}

impl Hole {
    /// The expression for these values of the unknowns.
    pub fn fill(&self, values: &[i64]) -> Linear {
        let products = self.products.iter();
        let sum: Linear = products.map(|(unknown, factor)| factor.clone() * values[*unknown]).sum();
        simple_quotient(sum, self.divisor)
    }
}

/// The same expression, with each division in it as [`simple_quotient`] writes it.
pub(crate) fn simplified(linear: &Linear) -> Linear {
    let terms = linear.terms().iter().map(|(term, by)| match term {
        Term::Quotient(dividend, divisor) => simple_quotient(simplified(dividend), *divisor) * *by,
        _ => Linear::from(term.clone()) * *by,
    });
    terms.sum::<Linear>() + linear.constant()
}

/// `sum / divisor` as a person writes it: `(2 * n + 2 * t + 4) / 4` is `(n + t) / 2 + 1`.
fn simple_quotient(sum: Linear, divisor: i64) -> Linear {
    if divisor == 1 {
        return sum;
    }
    let common = sum.terms().iter().fold(divisor, |common, term| gcd(common, term.1));
    let (divisor, constant) = (divisor / common, sum.constant().div_euclid(common));
    let terms = sum.terms().iter().map(|(term, by)| Linear::from(term.clone()) * (by / common));
    let dividend = terms.sum::<Linear>() + constant.rem_euclid(divisor);
    dividend.div_floor(divisor) + constant.div_euclid(divisor)
}

impl Template {
    /// The template in which each threshold of `environment` is a hole in `automaton`, and its
    /// range a property. The parameters of `environment` are the first ones of `automaton`.
    #[doc(hidden)]
    pub fn of_thresholds(
        environment: &Automaton,
        automaton: &Automaton,
    ) -> Result<Self, ModelError> {
        let (unknowns, holes, bounds, definitions) = Default::default();
        let mut template =
            Self { automaton: automaton.clone(), unknowns, holes, bounds, definitions };
        let mut builder = automaton.to_builder(automaton.name());
        let processes = environment.processes();
        let subtracted = processes.iter().flat_map(Linear::terms).filter(|(_, by)| *by < 0);
        let subtracted: Linear =
            subtracted.map(|(term, by)| Linear::from(term.clone()) * -by).sum();
        for (parameter, threshold) in environment.thresholds() {
            let over = threshold.over.clone().unwrap_or_else(|| {
                let is_known = |&other: &Parameter| {
                    !subtracted.mentions(&|term| *term == Term::Parameter(other))
                };
                environment.parameters().filter(is_known).collect()
            });
            let is_given =
                |other: &Parameter| environment.thresholds().iter().all(|(own, _)| own != other);
            let over = over.into_iter().filter(is_given).unique().collect_vec();
            let everyone = processes.clone().map(|count| count + &subtracted);
            let high = threshold.high.clone().or(everyone).unwrap_or(over.iter().copied().sum());
            let name = automaton.parameter_name(*parameter);
            let in_range = parameter.at_least(0)
                & parameter.at_least(&threshold.low)
                & parameter.at_most(high);
            builder.property(format!("the range of {name}"), in_range);
            template.add_threshold(*parameter, &over, threshold);
            template.definitions.push((name.to_owned(), (*parameter).into()));
        }
        Ok(Self { automaton: builder.build()?, ..template })
    }

    /// Each coefficient is `whole + half / 2 + thirds / 3`, with `half` below 2 and `thirds` below
    /// 3. A term has no halves beside thirds, and its constant has a fraction only if a parameter
    /// has one, since that would be rounded away. So no two terms are the same function.
    fn add_threshold(&mut self, parameter: Parameter, over: &[Parameter], threshold: &Threshold) {
        let mut hole = Hole { products: Vec::new(), divisor: 6 };
        let (mut halves, mut thirds) = (Vec::new(), Vec::new());
        let (largest, fractions) =
            (6 * i64::from(threshold.largest), i64::from(threshold.fractions));
        for factor in over.iter().map(|&other| Linear::from(other)).chain([1.into()]) {
            let [whole, half, third] = [6, 3, 2].map(|sixths| {
                hole.products.push((self.unknowns.len(), factor.clone() * sixths));
                self.unknowns.push(String::new());
                Parameter::new(self.unknowns.len() - 1)
            });
            let sixths = whole * 6 + half * 3 + third * 2;
            self.bounds.extend([(&sixths).at_least(-largest), sixths.at_most(largest)]);
            self.bounds.extend([half.at_least(0), half.at_most(fractions)]);
            self.bounds.extend([third.at_least(0), third.at_most(2 * fractions)]);
            halves.push(half);
            thirds.push(third);
        }
        let none = |parts: &[Parameter]| parts.iter().copied().sum::<Linear>().at_most(0);
        self.bounds.push(none(&halves) | none(&thirds));
        self.bounds
            .extend([halves, thirds].map(|all| none(&all[..over.len()]).implies(none(&all))));
        self.holes.insert(parameter, hole);
    }

    /// The expression of each hole, for these values of the unknowns.
    pub(crate) fn fill(&self, values: &[i64]) -> BTreeMap<Parameter, Linear> {
        self.holes.iter().map(|(parameter, hole)| (*parameter, hole.fill(values))).collect()
    }

    /// Whether the unknowns are the coefficients of thresholds, which have no names.
    pub(crate) fn has_thresholds(&self) -> bool {
        self.unknowns.iter().any(String::is_empty)
    }

    /// Whether `term` depends on unknowns.
    pub(crate) fn is_hole(&self, term: &Term) -> bool {
        matches!(term, Term::Parameter(parameter) if self.holes.contains_key(parameter))
    }
}
