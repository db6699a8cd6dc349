//! Comparisons that divide a variable or a location, rewritten without that division.
//!
//! A model divides only parameters. For integers and `d > 0`, `e / d >= k` is `e >= d * k`, and
//! `e / d <= k` is `e <= d * k + d - 1`. Both are exact, for a negative `e` too.

use tas_core::model::{Expression, Formula, Linear, Relation, Term};

use super::error::Misuse;

/// The comparison as a formula that divides only parameters.
pub(super) fn compare(left: Linear, relation: Relation, right: Linear) -> Result<Formula, Misuse> {
    if divided(&left).or(divided(&right)).is_none() {
        return Ok(Formula::compare(left, relation, right));
    }
    let excess = left - right;
    let at_least = |by: i64| not_negative(excess.clone() - by);
    let at_most = |by: i64| not_negative(-excess.clone() + by);
    match relation {
        Relation::AtLeast => at_least(0),
        Relation::Above => at_least(1),
        Relation::AtMost => at_most(0),
        Relation::Below => at_most(-1),
        Relation::Equal => Ok(at_least(0)? & at_most(0)?),
        Relation::Different => Ok(at_most(-1)? | at_least(1)?),
    }
}

/// The dividend, the divisor and the coefficient of a quotient that is not over parameters alone.
fn divided(linear: &Linear) -> Option<(Linear, i64, i64)> {
    linear.terms().iter().find_map(|(term, coefficient)| match term {
        Term::Quotient(dividend, divisor) if !dividend.is_fixed() => {
            Some((Linear::clone(dividend), *divisor, *coefficient))
        }
        _ => None,
    })
}

/// `sum >= 0`. Each pass removes one quotient of variables, and adds at most one of parameters.
fn not_negative(mut sum: Linear) -> Result<Formula, Misuse> {
    while let Some((dividend, divisor, coefficient)) = divided(&sum) {
        let rest = sum - dividend.clone() / divisor * coefficient;
        if coefficient.unsigned_abs() > 1 && !rest.is_fixed() {
            return Err(Misuse::NotLinear);
        }
        sum = if coefficient > 0 {
            dividend - (-rest + (coefficient - 1)).div_floor(coefficient) * divisor
        } else {
            rest.div_floor(coefficient.saturating_neg()) * divisor + (divisor - 1) - dividend
        };
    }
    let positive = sum.terms().iter().filter(|(_, coefficient)| *coefficient > 0);
    let left: Linear = positive.map(|(term, by)| Linear::from(term.clone()) * *by).sum();
    Ok((&left).at_least(left.clone() - sum))
}
