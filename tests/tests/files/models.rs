//! Random automata that use every part of the model.

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use tas_runtime::model::*;

const LOCATIONS: [&str; 6] = ["a", "when", "weak.Counting", "größe", "_b", "send"];
const SHARED: [&str; 3] = ["x", "unchanged", "reset"];
const PARAMETERS: [&str; 2] = ["n", "shared"];
const LABELS: [&str; 5] = ["", "0", "each", "weak.vote", "7up"];

/// A sum over the parameters and the first so many shared variables and locations.
fn linear(shared: usize, locations: usize) -> BoxedStrategy<Linear> {
    let (n, t) = (Parameter::new(0), Parameter::new(1));
    let mut terms = vec![1.into(), n.into(), t.into(), (n - t) / 2, -n / 3 / 2];
    terms.extend((0..shared).map(|it| Linear::from(Shared::new(it))));
    terms.extend((0..locations).map(|it| Linear::from(Location::new(it))));
    let summands = vec((select(terms), -3..4_i64), 0..4);
    summands.prop_map(|all| all.into_iter().map(|(term, by)| term * by).sum()).boxed()
}

fn formula(side: BoxedStrategy<Linear>, temporal: bool) -> BoxedStrategy<Formula> {
    use Relation::*;
    let relation = select(&[Equal, Different, Below, AtMost, Above, AtLeast][..]);
    let comparison =
        (side.clone(), relation, side).prop_map(|(a, is, b)| Formula::compare(a, is, b));
    let leaf = prop_oneof![8 => comparison, 1 => any::<bool>().prop_map(Formula::from)];
    let operators = if temporal { 0..6 } else { 0..4 };
    let tree = leaf.prop_recursive(3, 8, 2, move |part| {
        (operators.clone(), part.clone(), part).prop_map(|(operator, one, other)| match operator {
            0 => one & other,
            1 => one | other,
            2 => one.implies(other),
            3 => !one,
            4 => one.always(),
            _ => one.eventually(),
        })
    });
    tree.boxed()
}

fn step() -> impl Strategy<Value = Move> {
    let location = || (0..LOCATIONS.len()).prop_map(Location::new);
    (location(), location()).prop_map(|(from, to)| Move { from, to })
}

fn rule() -> impl Strategy<Value = Rule> {
    let guard = formula(linear(SHARED.len(), 0), false);
    let update = prop_oneof![(-2..3_i64).prop_map(Update::Add), (0..3_i64).prop_map(Update::Set)];
    let updates = (subsequence(vec![0, 1, 2], 0..=3), vec(update, 3));
    (select(&LABELS[..]), step(), guard.clone(), option::of(guard), updates).prop_map(
        |(name, step, guard, must, (variables, updates))| {
            let mut rule = Rule::new(step.from, step.to).named(name).when(guard);
            rule.updates = variables.into_iter().map(Shared::new).zip(updates).collect();
            rule.must = must;
            rule
        },
    )
}

fn global_rule() -> impl Strategy<Value = GlobalRule> {
    let kind = select(&[GlobalKind::Each, GlobalKind::Max][..]);
    let head = (select(&LABELS[..]), kind, linear(0, 0), option::of(linear(0, 0)));
    (head, formula(linear(0, 0), false), step(), vec(step(), 0..3), any::<bool>()).prop_map(
        |((name, kind, low, high), guard, send, receives, must)| {
            let mut rule = GlobalRule::new(name, kind, low).when(guard).send(send.from, send.to);
            (rule.high, rule.must) = (high, must);
            rule = receives.iter().fold(rule, |rule, step| rule.receive(step.from, step.to));
            rule
        },
    )
}

pub fn automaton() -> impl Strategy<Value = Automaton> {
    let state = || linear(SHARED.len(), LOCATIONS.len());
    let start = (vec(formula(linear(0, 0), false), 0..3), vec(formula(state(), false), 0..3));
    let rules = (vec(rule(), 0..8), vec(global_rule(), 0..3));
    let temporal = (vec(formula(state(), true), 0..2), vec(formula(state(), true), 0..4));
    (start, rules, temporal, any::<[bool; 10]>()).prop_map(
        |((assumptions, init), (rules, global_rules), (fairness, claims), flags)| {
            let mut b = Automaton::builder("ta");
            PARAMETERS.iter().for_each(|&it| _ = b.parameter(it));
            SHARED.iter().for_each(|&it| _ = b.shared_from(it, Start::Free));
            for (name, initial) in LOCATIONS.into_iter().zip(flags) {
                _ = if initial { b.initial(name) } else { b.location(name) };
            }
            b.resting(if flags[6] { Resting::Anywhere } else { Resting::WhenIdle });
            assumptions.into_iter().for_each(|it| b.assume(it));
            init.into_iter().for_each(|it| b.init(it));
            rules.into_iter().for_each(|it| _ = b.rule(it));
            global_rules.into_iter().for_each(|it| _ = b.global_rule(it));
            fairness.into_iter().for_each(|it| b.fairness(it));
            for ((name, claim), witness) in
                ["witness", "a", "1st"].into_iter().zip(claims).zip(&flags[7..])
            {
                // A witness may not be an implication, but a negation is always allowed.
                if *witness { b.witness(name, !claim) } else { b.property(name, claim) }
            }
            b.build().unwrap()
        },
    )
}
