//! Cases of a goal that differ only by a renaming, such as those of "two different values are
//! decided" in a vote among many values. The solver would rule out each of them on its own.
//!
//! If swapping some variables maps the rules and the first configurations to themselves, it maps
//! each run to a run with the same parameters and as many processes. So of two cases that it maps
//! to each other, one is enough. Swaps are guessed, and then checked.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Query, System, Temporal, Transition};
use crate::limits::Budget;
use crate::logic::{Prop, Var};
use crate::model::Update;
use crate::verdict::Unknown;

/// Pairs of variables that trade places.
#[derive(Default)]
struct Swap(FxHashMap<Var, Var>);

/// A query with fewer cases.
pub(crate) struct Symmetric {
    pub query: Query,
    /// Whether it has a run from exactly the starts from which the whole query has one.
    pub same_starts: bool,
}

impl Swap {
    fn var(&self, var: Var) -> Var {
        self.0.get(&var).copied().unwrap_or(var)
    }

    /// The image of `prop`, with its parts in order.
    fn prop(&self, prop: &Prop) -> Prop {
        let each = |parts: &[Prop]| parts.iter().map(|part| self.prop(part)).sorted().collect();
        match prop {
            Prop::Natural(sum) => Prop::Natural(sum.renamed(|var| self.var(var))),
            Prop::Flag(..) => prop.clone(),
            Prop::All(parts) => Prop::All(each(parts)),
            Prop::Any(parts) => Prop::Any(each(parts)),
        }
    }

    fn rule(&self, rule: &Transition) -> (Var, Var, Vec<(Var, Update)>, Prop) {
        let updates = rule.updates.iter().map(|&(var, update)| (self.var(var), update));
        (self.var(rule.from), self.var(rule.to), updates.sorted().collect(), self.prop(&rule.guard))
    }
}

impl Query {
    /// The query with one case of each kind, if it is about one moment and has many alike.
    ///
    /// `system` must be sliced for this query. That puts the premise into its start, where a premise
    /// that tells the cases apart is seen.
    pub fn up_to_symmetry(
        &self,
        system: &System,
        budget: &Budget,
    ) -> Result<Option<Symmetric>, Unknown> {
        let Some(Prop::Any(cases)) = self.goal.only_moment() else { return Ok(None) };
        let changing = |prop: &Prop| {
            let mut vars = Vec::new();
            prop.each_var(&mut |var, _| vars.push(var));
            vars.retain(|&var| self.space.is_location(var) || self.space.is_shared(var));
            vars
        };
        let in_cases = cases.iter().map(changing).collect_vec();
        if self.forever.is_some()
            || !system.broadcasts.is_empty()
            || in_cases.iter().map(Vec::len).sum::<usize>() < budget.tuning.terms_for_symmetry
        {
            return Ok(None);
        }
        let in_rule = |rule: &Transition| rule.touched().chain(changing(&rule.guard)).collect_vec();
        let in_rules = system.transitions.iter().map(in_rule).collect_vec();
        let [rules_of, cases_of] =
            [&in_rules, &in_cases].map(|lists| system.index(lists.iter().cloned()));
        let same = Swap::default();
        let rules: FxHashSet<_> = system.transitions.iter().map(|rule| same.rule(rule)).collect();
        let numbers: FxHashMap<_, _> = cases.iter().map(|case| same.prop(case)).zip(0..).collect();
        let (start, zeros) =
            (same.prop(&system.start), system.start.zeros().collect::<FxHashSet<_>>());

        // Two variables that trade places should be used by rules that do, in the same order.
        let symmetry = |one: Var, other: Var| {
            let (mut swap, mut open) = (Swap::default(), vec![(one, other)]);
            while let Some((one, other)) = open.pop() {
                if one != other && !swap.0.contains_key(&one) && !swap.0.contains_key(&other) {
                    swap.0.extend([(one, other), (other, one)]);
                    let pairs = rules_of[one.index()].iter().zip(&rules_of[other.index()]);
                    let pairs = pairs.filter(|(ours, theirs)| ours != theirs);
                    open.extend(pairs.flat_map(|(&ours, &theirs)| {
                        in_rules[ours].iter().copied().zip(in_rules[theirs].iter().copied())
                    }));
                }
            }
            let mut touched = swap.0.keys().flat_map(|var| &rules_of[var.index()]).unique();
            let is_location = |&var: &Var| self.space.is_location(var);
            let is_symmetry =
                swap.0.iter().all(|(one, other)| is_location(one) == is_location(other))
                    && touched.all(|&rule| rules.contains(&swap.rule(&system.transitions[rule])))
                    && swap.prop(&system.start) == start;
            is_symmetry.then_some(swap)
        };
        let (mut kinds, mut same_starts) = (UnionFind::new(cases.len()), true);
        let in_any_case = in_cases.iter().flatten().copied().sorted().dedup();
        let alike = in_any_case.into_group_map_by(|var| rules_of[var.index()].len());
        for vars in alike.values() {
            for (position, &var) in vars.iter().enumerate() {
                budget.remaining()?;
                let mut partners =
                    vars[position + 1..].iter().take(budget.tuning.symmetry_partners);
                let Some(swap) = partners.find_map(|&other| symmetry(var, other)) else { continue };
                same_starts &= swap.0.keys().all(|var| zeros.contains(var));
                for &case in swap.0.keys().flat_map(|var| &cases_of[var.index()]).unique() {
                    if let Some(&image) = numbers.get(&swap.prop(&cases[case])) {
                        kinds.union(case, image);
                    }
                }
            }
        }
        let kept = (0..cases.len()).unique_by(|&case| kinds.find(case));
        let kept = kept.map(|case| cases[case].clone()).collect_vec();
        Ok((2 * kept.len() <= cases.len()).then(|| {
            let parts =
                [Temporal::Now(self.goal.premise()), Temporal::Now(Prop::any(kept)).eventually()];
            let query = Self::finite(self.space.clone(), Temporal::join(parts, true));
            Symmetric { query, same_starts }
        }))
    }
}
