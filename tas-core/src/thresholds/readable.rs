//! Inequalities as a person writes them.

use itertools::Itertools;

use super::shorten::{Clauses, join, opposite};
use crate::model::{Expression, Formula, Linear};

/// The formula with nothing subtracted, with `>` where that saves a constant, and with `==` or `!=`
/// for two bounds on one expression.
pub(super) fn readable(Clauses { conjunction, parts }: Clauses) -> Formula {
    let (single, groups): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| part.len() == 1);
    let groups = groups.into_iter().map(|part| part.into_iter().sorted().collect_vec()).sorted();
    let groups = groups.map(|part| comparisons(part, !conjunction));
    join([comparisons(single.concat(), conjunction)].into_iter().chain(groups), conjunction)
}

fn comparisons(mut sides: Vec<Linear>, conjunction: bool) -> Formula {
    // By the parameters that they mention, in the order of their declaration.
    sides.sort_by_cached_key(|side| {
        (side.terms().iter().map(|(term, _)| term.clone()).collect_vec(), -side.clone())
    });
    let mut written = Vec::new();
    while !sides.is_empty() {
        let side = sides.remove(0);
        let twin = if conjunction { -side.clone() } else { opposite(&side) - 1 };
        let is_paired = sides.extract_if(.., |other| *other == twin).count() > 0;
        let positive = side.terms().iter().filter(|(_, by)| *by > 0);
        let left: Linear = positive.map(|(term, by)| Linear::from(term.clone()) * *by).sum();
        let (right, constant) = (left.clone() - &side + side.constant(), side.constant());
        let balanced =
            |constant: i64| (left.clone() + constant.max(0), right.clone() - constant.min(0));
        let ((more, less), (strictly_more, strictly_less)) =
            (balanced(constant), balanced(constant + 1));
        written.push(match (is_paired, left.terms().is_empty()) {
            (true, _) if conjunction => more.equals(less),
            (true, _) => strictly_more.differs(strictly_less),
            (_, true) if constant == 0 => less.equals(0),
            _ if constant > 0 => less.at_most(more),
            _ if constant == -1 => strictly_more.above(strictly_less),
            _ => more.at_least(less),
        });
    }
    join(written.into_iter(), conjunction)
}
