//! Finding every value of a template's unknowns with which all its claims hold.
//!
//! A candidate is checked like any automaton. If a run breaks one of its properties, every other
//! candidate that has the same run is ruled out with it, so only a few are ever checked. This is
//! the loop of Lazić, Konnov, Widder and Bloem, "Synthesis of Distributed Algorithms with
//! Parameterized Threshold Guards", OPODIS 2017.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::candidates::Candidates;
use super::parameters::Parameters;
use super::solutions::{Solution, Solutions};
use crate::check::{Checker, find_witness};
use crate::engine::{Outcome, Want};
use crate::limits::{Budget, Options};
use crate::model::{
    Automaton, ClaimKind, Expression, Formula, Linear, ModelError, Parameter, ProblemKind,
    Template, Term, simplified,
};
use crate::solver::supervise;
use crate::trace::Trace;
use crate::verdict::{Error, Stop, Unknown};

impl Automaton {
    /// Finds all terms for its [thresholds](tas_model::Threshold) with which every claim holds, and
    /// none vacuously. Terms that are equal for all parameters within the assumptions count once.
    ///
    /// # Errors
    ///
    /// Those of [`Template::solve`].
    pub fn solve(&self, options: &Options) -> Result<Solutions, Error> {
        Template::of_thresholds(self, self)?.solve(options)
    }
}

impl Template {
    /// Finds all values of the unknowns with which the assumptions can be met and every claim
    /// holds, and none vacuously. The limits are those of the whole search.
    ///
    /// # Errors
    ///
    /// If there is no claim or no unknown, if an unknown has no bounds, if a value within the
    /// bounds gives an automaton that is not well formed, or if all values are vacuous.
    pub fn solve(&self, options: &Options) -> Result<Solutions, Error> {
        let own_claims = self.automaton.claims().len() - self.automaton.thresholds().len();
        if own_claims == 0 || self.unknowns.is_empty() {
            return Err(
                ModelError::whole(self.automaton.name(), ProblemKind::NothingToSolve).into()
            );
        }
        let template = self.clone();
        Solutions::of(supervise(options, move |budget| search(&template, None, budget)))
    }
}

/// The expression of each hole.
type Terms = BTreeMap<Parameter, Linear>;

/// Decides on a candidate whose automaton has no counterexample.
type Judge<'a> = &'a mut dyn FnMut(&Terms, &Budget) -> Result<Judgement, Stop>;

/// The solutions of `template`. If there is a `last_word`, it decides on each candidate that the
/// automaton does not refute.
pub fn search(
    template: &Template,
    mut last_word: Option<Judge>,
    whole_budget: &Budget,
) -> Result<Solutions, Stop> {
    // What is found must be returned before the time is up.
    let budget = &whole_budget.most();
    let mut candidates = Candidates::new(template, budget)?;
    let given = template.automaton.assumptions().iter();
    let given = given.filter(|assumption| !assumption.mentions(&|term| template.is_hole(term)));
    let mut parameters = Parameters::new(&template.automaton, given, whole_budget);
    if !parameters.allow(&Formula::TRUE)? {
        return Err(Error::Vacuous("no parameters satisfy the assumptions".to_owned()).into());
    }
    let has_thresholds = template.has_thresholds();
    let varying = if has_thresholds { Vec::new() } else { candidates.varying()? };
    let claims = template.automaton.claims();
    let cost =
        |&claim: &usize| (claims[claim].formula.is_temporal(), !claims[claim].formula.is_safety());
    let mut order = (0..claims.len()).sorted_by_key(cost).collect_vec();
    let (mut found, mut undecided) = (Vec::new(), None);
    // If every candidate ends in an error, the model is to blame.
    let (mut first_error, mut only_errors) = (None, true);
    loop {
        let values = match budget.remaining().and_then(|_| candidates.take()) {
            Ok(Some(values)) => values,
            Ok(None) => break,
            Err(why) => {
                undecided = Some(why);
                break;
            }
        };
        let terms = template.fill(&values);
        let instance = template.automaton.with_values(&terms)?.into();
        let judgement =
            match (judge(&instance, &mut order, last_word.is_some(), budget), &mut last_word) {
                (Ok(Judgement::Right), Some(last_word)) => last_word(&terms, budget),
                (judgement, _) => judgement,
            };
        only_errors &= matches!(judgement, Err(Stop::Error(_)));
        match judgement {
            Ok(Judgement::RefutedAt(parameters)) => candidates.rule_out_point(parameters),
            Ok(Judgement::Right) => found.push(values),
            Ok(Judgement::Refuted(trace)) => candidates.rule_out(order[0], &trace, budget),
            Ok(Judgement::Rejected) => {}
            Err(Stop::Error(error @ (Error::Vacuous(_) | Error::Model(_)))) => {
                first_error.get_or_insert(error);
            }
            Err(Stop::Unknown(why)) if !matches!(why, Unknown::Memory(_)) => undecided = Some(why),
            Err(error) => return Err(error),
        }
    }
    match (&undecided, first_error) {
        // A search that ran out of memory is run again by itself.
        (Some(why @ Unknown::Memory(_)), _) => return Err(why.clone().into()),
        (None, Some(error)) if only_errors => return Err(error.into()),
        _ => found.sort(),
    }
    if has_thresholds {
        // The solutions are proved, even if there is no time to tell which of them are equal.
        match distinct(template, found.clone(), &mut parameters) {
            Ok(distinct) => found = distinct,
            Err(why) => undecided = Some(why),
        }
    }
    let list = found.iter().map(|values| describe(template, values, &varying)).collect();
    Ok(Solutions { list, undecided: undecided.map(|why| whole_budget.blame(why)) })
}

/// What the check of one candidate for the thresholds says.
pub enum Judgement {
    /// Every claim holds with it.
    Right,
    /// This run breaks the claim that is now first in the order.
    Refuted(Trace),
    /// A claim fails where all parameters, the thresholds too, have these values.
    RefutedAt(Vec<u64>),
    /// It is rejected without a run to learn from, as when no run shows a witness.
    Rejected,
}

/// Checks all claims of a candidate, in `order`. A claim that fails moves to the front, since it is
/// the likeliest to fail again. A counterexample is worth most, so all else comes last.
fn judge(
    instance: &Automaton,
    order: &mut [usize],
    only_refutes: bool,
    budget: &Budget,
) -> Result<Judgement, Stop> {
    let (checker, claims) = (Checker::new(instance), instance.claims());
    let prepared = checker.prepared(budget)?;
    let mut undecided: Option<Unknown> = None;
    for position in 0..order.len() {
        let claim = &claims[order[position]];
        // An undecidable question must leave time for the other claims and candidates.
        let share = if prepared.is_monotone_and_layered() { *budget } else { budget.half() };
        match (claim.kind == ClaimKind::Property)
            .then(|| checker.refute(&claim.formula, Want::Any, None, &share))
        {
            Some(Ok(Outcome::Run(trace))) => {
                order[..=position].rotate_right(1);
                return Ok(Judgement::Refuted(trace));
            }
            Some(Err(Stop::Unknown(why))) => undecided = Some(why),
            Some(Err(error)) => return Err(error),
            _ => {}
        }
    }
    for claim in claims.iter().filter(|_| !only_refutes) {
        if claim.kind == ClaimKind::Property {
            checker.refuse_vacuity(&claim.formula, None, budget)?;
        } else if find_witness(&prepared, &claim.formula, Want::Any, None, budget)?.is_no_run() {
            return Ok(Judgement::Rejected);
        }
    }
    undecided.map_or(Ok(Judgement::Right), |why| Err(why.into()))
}

/// The solutions with the simplest first, without those that equal an earlier one for all
/// parameters within the assumptions.
fn distinct(
    template: &Template,
    found: Vec<Vec<i64>>,
    parameters: &mut Parameters,
) -> Result<Vec<Vec<i64>>, Unknown> {
    let terms = |values: &Vec<i64>| template.fill(values).into_values().collect_vec();
    let simplest = found
        .into_iter()
        .sorted_by_cached_key(|values| terms(values).iter().map(length).sum::<u64>());
    // Parameters on which earlier terms differed save most questions to the solver.
    let (mut points, mut known) = (Vec::<Vec<i64>>::new(), Vec::<Linear>::new());
    let mut first_equal = |term: &Linear| -> Result<usize, Unknown> {
        for (index, other) in known.iter().enumerate() {
            let differ = term.differs(other);
            if !points.iter().any(|point| Parameters::satisfy(point, &differ)) {
                let Some(point) = parameters.example(&differ)? else { return Ok(index) };
                points.push(point);
            }
        }
        known.push(term.clone());
        Ok(known.len() - 1)
    };
    let simplest = simplest.collect_vec();
    let all = simplest.iter().flat_map(terms).unique();
    let classes = all.map(|term| first_equal(&term).map(|class| (term, class)));
    let classes: FxHashMap<_, _> = classes.try_collect()?;
    let key = |values: &Vec<i64>| terms(values).iter().map(|term| classes[term]).collect_vec();
    Ok(simplest.into_iter().unique_by(key).collect())
}

/// How much there is to read in a term.
fn length(linear: &Linear) -> u64 {
    let terms = linear.terms().iter().map(|(term, coefficient)| match term {
        Term::Quotient(dividend, divisor) => length(dividend) + 2 * divisor.unsigned_abs(),
        _ => 1 + coefficient.unsigned_abs(),
    });
    terms.sum::<u64>() + linear.constant().unsigned_abs() + u64::from(linear.constant() != 0)
}

/// `varying` are the unknowns that their bounds leave more than one value.
fn describe(template: &Template, values: &[i64], varying: &[usize]) -> Solution {
    let filled = template.fill(values);
    let image = |term: &Term| match term {
        Term::Parameter(hole) if template.is_hole(term) => filled[hole].clone(),
        _ => term.clone().into(),
    };
    let show = |(name, linear): &(String, Linear)| {
        let value = simplified(&linear.substitute(&image));
        (name.clone(), template.automaton.with_syntax(|syntax| syntax.linear(&value)))
    };
    let mut terms = template.definitions.iter().map(show).collect_vec();
    let is_shown = |unknown: usize| {
        let holes = template.holes.iter();
        let mut holes =
            holes.filter(|(_, hole)| hole.products.iter().any(|part| part.0 == unknown));
        holes.any(|(&hole, _)| {
            let is_hole = |term: &Term| *term == Term::Parameter(hole);
            template.definitions.iter().any(|(_, linear)| linear.mentions(&is_hole))
        })
    };
    let named = template.unknowns.iter().cloned().zip(values.iter().copied());
    let unknowns = named.filter(|(name, _)| !name.is_empty()).collect_vec();
    let has_none = terms.is_empty();
    for (index, (name, value)) in unknowns.iter().enumerate() {
        if has_none || varying.contains(&index) && !is_shown(index) {
            terms.push((name.clone(), value.to_string()));
        }
    }
    Solution { unknowns, terms }
}
