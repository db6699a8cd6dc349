//! `format::source`. Its output for each sample is compiled here, and its own tests run.

use itertools::Itertools;
use tas_runtime::{Automaton, format};

use crate::{SAMPLES, parse};

macro_rules! imported {
    ($($name:ident: $type:ident from $text:expr;)*) => {$(
        #[deny(warnings)]
        mod $name {
            include!(concat!("imported/", stringify!($name), ".rs"));
        }

        #[test]
        fn $name() {
            let stored = include_str!(concat!("imported/", stringify!($name), ".rs"));
            let unmarked = stored.lines().filter(|line| !line.trim().starts_with("#[")).join("\n");
            assert_eq!(format::source(&parse($text)).trim_end(), unmarked);
            let source = <$name::$type as tas_runtime::__private::Declared>::model();
            assert_same(&source.automaton().unwrap(), &parse($text));
        }
    )*};
}

imported! {
    relay: Relay from SAMPLES[0].1;
    rounds: Rounds from SAMPLES[1].1;
    choice: Choice from SAMPLES[2].1;
    names: Self_ from include_str!("samples/names.sta");
}

/// The two differ at most in their names and in the order of their initial conditions.
fn assert_same(one: &Automaton, other: &Automaton) {
    let parts = |it: &Automaton| {
        let rules = it.rules().iter().map(|rule| rule.clone().named("")).collect_vec();
        let mut global_rules = it.global_rules().to_vec();
        global_rules.iter_mut().for_each(|rule| rule.name.clear());
        let claims = it.claims().iter().map(|claim| (claim.kind, claim.formula.clone()));
        let initial = it.locations().map(|location| it.is_initial(location)).collect_vec();
        let start = (it.assumptions().to_vec(), initial, it.init().iter().cloned().counts());
        (start, rules, global_rules, it.fairness().to_vec(), it.resting(), claims.collect_vec())
    };
    assert_eq!(parts(one), parts(other));
}

#[test]
fn a_rule_that_may_be_dead_keeps_its_attribute() {
    let mut builder = Automaton::builder("Spare");
    let (from, to) = (builder.location("Never"), builder.initial("Start"));
    builder.rule(tas_runtime::model::Rule::new(from, to).allow_dead_code());
    let source = format::source(&builder.build().unwrap());
    assert!(source.contains("#[allow(dead_code)]\n        rule Never => Start;"), "{source}");
}
