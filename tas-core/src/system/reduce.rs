//! Two reductions of monotone systems. Each drops rules that a goal can do without.
//!
//! Automata that were generated from code have a rule for every combination of messages that a
//! process may have received, and nearly all of those go.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::Summary;
use super::literals::Literals;
use super::{Facts, Query, System, Temporal};
use crate::logic::{Prop, Sum, Var};

/// The transitions of a system, indexed for the search for stand-ins.
struct Rules<'a> {
    system: &'a System,
    facts: &'a Facts,
    summaries: Vec<Summary>,
    leaving: Vec<Vec<usize>>,
    between: FxHashMap<(Var, Var), Vec<usize>>,
    dropped: Vec<bool>,
    /// How many candidates are tried for one rule.
    effort: usize,
}

impl<'a> Rules<'a> {
    fn new(system: &'a System, facts: &'a Facts, effort: usize) -> Self {
        let mut between = FxHashMap::<_, Vec<_>>::default();
        for (index, rule) in system.transitions.iter().enumerate() {
            between.entry((rule.from, rule.to)).or_default().push(index);
        }
        let dropped = vec![false; system.transitions.len()];
        let (summaries, leaving) = (facts.summaries(system), system.leaving());
        Self { system, facts, summaries, leaving, between, dropped, effort }
    }

    /// The literals that hold whenever `rule` is enabled.
    fn given(&self, rule: usize) -> Literals {
        self.summaries[rule].gives.union(self.facts.known_at(self.system.transitions[rule].from))
    }

    fn follows(&self, rule: usize, given: &Literals) -> bool {
        self.summaries[rule].needs.as_ref().is_some_and(|needs| needs.is_subset(given))
    }

    fn kept_between(&self, from: Var, to: Var) -> impl Iterator<Item = usize> {
        let rules = self.between.get(&(from, to)).into_iter().flatten().take(self.effort);
        rules.copied().filter(|&rule| !self.dropped[rule])
    }

    /// Whether another rule from `from` to `to` has the updates of `rule` and is enabled with it.
    fn imitates(&self, rule: usize, from: Var, to: Var) -> bool {
        let (all, given) =
            (&self.system.transitions, &self.given(rule).union(self.facts.known_at(from)));
        self.kept_between(from, to).any(|other| {
            other != rule
                && all[other].updates == all[rule].updates
                && (self.follows(other, given) || Arc::ptr_eq(&all[other].guard, &all[rule].guard))
        })
    }

    fn finish(self) -> System {
        let kept = self.system.transitions.iter().zip(self.dropped).filter(|(_, dropped)| !dropped);
        let (space, start) = (self.system.space.clone(), self.system.start.clone());
        let transitions = kept.map(|(rule, _)| rule.clone()).collect();
        System { space, start, transitions, broadcasts: self.system.broadcasts.clone() }
            .without_unreachable()
    }
}

/// Numbers the variables so that two locations get one number if no literal tells them apart.
fn look_alikes(size: usize, literals: Vec<&Sum>) -> Vec<usize> {
    let (mut classes, mut count) = (vec![0; size], 1);
    for literal in literals {
        let mut splits = FxHashMap::default();
        for &(var, coefficient) in literal.terms() {
            let class = &mut classes[var.index()];
            let next = count + splits.len();
            *class = *splits.entry((*class, coefficient)).or_insert(next);
        }
        count += splits.len();
    }
    classes
}

impl System {
    /// The part that runs which meet `query` can use: they start as it demands, and they never
    /// enter a location that it keeps empty.
    pub fn sliced(&self, query: &Query) -> Self {
        let kept_empty = query.goal.invariant();
        let forbidden: FxHashSet<_> = kept_empty.zeros().collect();
        let allowed = self.transitions.iter().filter(|rule| !forbidden.contains(&rule.to));
        let start = [&self.start, &query.goal.premise(), &kept_empty, &query.space.definitions()];
        Self {
            space: query.space.clone(),
            start: Prop::all(start.into_iter().cloned()),
            transitions: allowed.cloned().collect(),
            broadcasts: self.broadcasts.clone(),
        }
        .without_unreachable()
    }

    /// Drops the rules that only make a process commit early. The goal must be finite.
    ///
    /// A location `b` *stands in* for `c` if the goal cannot tell them apart, `c` takes no part in
    /// global steps, and `b` answers each rule of `c` with a rule that has the same updates, is
    /// enabled with it and leads to a stand-in of its target, or, if it has no updates, by staying.
    /// A rule goes if its own source can answer it so. In any run, let each process take the answers
    /// instead, through a chain of stand-ins if need be. The new run has the same shared values,
    /// looks the same to the goal, and is no longer.
    pub fn without_commitments(&self, facts: &Facts, goal: &Temporal, effort: usize) -> Self {
        let mut rules = Rules::new(self, facts, effort);
        let later = goal.literals(&|goal| matches!(goal, Temporal::Eventually(_)));
        let class = look_alikes(self.space.size(), later);
        let global: FxHashSet<_> = self.moves().map(|edge| edge.from).collect();
        // The greatest such relation among likely pairs: the two ends of a silent rule, and the
        // targets of two rules that differ only in how much they wait for.
        let mut stand_ins = vec![Vec::new(); self.space.size()];
        let mut seen = FxHashSet::default();
        let numbered = self.transitions.iter().enumerate();
        for (rule, transition) in numbered.filter(|(_, rule)| !global.contains(&rule.to)) {
            let given = &rules.given(rule);
            let siblings =
                rules.leaving[transition.from.index()].iter().take(effort).filter(|&&other| {
                    rules.follows(other, given)
                        && Arc::ptr_eq(&self.transitions[other].updates, &transition.updates)
                });
            let sources = siblings.map(|&other| self.transitions[other].to);
            let known: &mut Vec<Var> = &mut stand_ins[transition.to.index()];
            for other in
                transition.is_silent().then_some(transition.from).into_iter().chain(sources)
            {
                let alike =
                    class[other.index()] == class[transition.to.index()] && other != transition.to;
                if alike && known.len() < effort && seen.insert((other, transition.to)) {
                    known.push(other);
                }
            }
        }
        let answers = |rules: &Rules, stand_ins: &[Vec<Var>], from: Var, rule: usize| {
            let transition = &self.transitions[rule];
            let others = &stand_ins[transition.to.index()];
            rules.imitates(rule, from, transition.to)
                || transition.is_silent() && (from == transition.to || others.contains(&from))
                || others.iter().any(|&to| rules.imitates(rule, from, to))
        };
        let ranks = self.ranks();
        let backwards =
            self.space.location_vars().sorted_by_key(|&location| Reverse(ranks.of(location)));
        let cyclic = self.transitions.iter().any(|rule| ranks.on_cycle(rule));
        loop {
            let mut stable = true;
            for location in backwards.clone() {
                let (own, known) = (&rules.leaving[location.index()], &stand_ins[location.index()]);
                let able =
                    |&from: &Var| own.iter().all(|&rule| answers(&rules, &stand_ins, from, rule));
                let kept = known.iter().copied().filter(able).collect_vec();
                stable &= kept.len() == known.len();
                stand_ins[location.index()] = kept;
            }
            // Without cycles, each location was judged after all that it depends on.
            if stable || !cyclic {
                break;
            }
        }
        for (rule, transition) in self.transitions.iter().enumerate().rev() {
            rules.dropped[rule] = answers(&rules, &stand_ins, transition.from, rule);
        }
        rules.finish()
    }

    /// Drops shortcuts: a rule `a => c` goes if `a => b => c` has its updates and is enabled with it.
    ///
    /// Taking the detour adds one configuration to a run. No `eventually` minds that. Nor does an
    /// `always`, if the new configuration looks to it like the one before or the one after.
    pub fn without_shortcuts(&self, facts: &Facts, query: &Query, effort: usize) -> Self {
        let mut rules = Rules::new(self, facts, effort);
        let (size, goal, ranks) = (self.space.size(), &query.goal, self.ranks());
        let passing = look_alikes(size, goal.literals(&|goal| matches!(goal, Temporal::Always(_))));
        let looping =
            goal.literals(&|goal| matches!(goal, Temporal::Always(_) | Temporal::Finally(_)));
        let looping = look_alikes(size, looping);
        // The longest first, while their detours are still there.
        let all = &self.transitions;
        let span = |&rule: &usize| Reverse(ranks.of(all[rule].to) - ranks.of(all[rule].from));
        for rule in
            (0..all.len()).filter(|&rule| all[rule].from != all[rule].to).sorted_by_key(span)
        {
            let (transition, given) = (&all[rule], &rules.given(rule));
            let class = if ranks.on_cycle(transition) { &looping } else { &passing };
            let alike = |a: Var, b: Var| class[a.index()] == class[b.index()];
            let lasting =
                if transition.is_silent() { given } else { &given.intersection(&facts.lasting) };
            let mut firsts = rules.leaving[transition.from.index()].iter().copied().take(effort);
            rules.dropped[rule] = firsts.any(|first| {
                let via = all[first].to;
                if rules.dropped[first] || via == transition.from || via == transition.to {
                    return false;
                }
                let late = all[first].is_silent() && alike(transition.from, via);
                let early = all[first].updates == transition.updates && alike(via, transition.to);
                (late || early)
                    && rules.follows(first, given)
                    && rules.kept_between(via, transition.to).any(|second| {
                        late && all[second].updates == transition.updates
                            && rules.follows(second, given)
                            || early && all[second].is_silent() && rules.follows(second, lasting)
                    })
            });
        }
        rules.finish()
    }
}
