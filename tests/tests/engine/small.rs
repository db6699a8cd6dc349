//! Small automata that are hard for the solver alone.

use tas_runtime::{Checker, Error, Goal, Options, Replacement, Verdict, format};

fn witness_is(expected: &str, text: &str) -> Result<(), Error> {
    let automaton = format::parse("small.ta", text).unwrap().automaton;
    let verdict =
        Checker::new(&automaton).find(&automaton.claims()[0].formula, &Options::default())?;
    assert_eq!(verdict.word(), expected, "{verdict}");
    Ok(())
}

#[test]
fn the_search_of_one_instance_has_its_turn() -> Result<(), Error> {
    witness_is("holds", include_str!("small/one-process.ta"))
}

#[test]
fn the_least_difference_is_found_among_eleven_processes() -> Result<(), Error> {
    let [original, abstraction] =
        [include_str!("small/original.ta"), include_str!("small/abstraction.sta")]
            .map(|text| format::parse("small.sta", text).unwrap().automaton);
    let verdict = Replacement::between(&original, &abstraction)?
        .check(Goal::Faithful, &Options::default())?;
    let Verdict::Violated(difference) = verdict else { panic!("{verdict}") };
    let text = difference.to_string();
    assert!(text.contains("n = 11, t = 2") && difference.run().notes().is_empty(), "{text}");
    assert!(text.contains("end         e1 = 1, x0 = 5, x1 = 5,"), "{text}");
    Ok(())
}

#[test]
fn a_count_that_falls_passes_through_each_value() -> Result<(), Error> {
    witness_is("violated", include_str!("small/four-locations.ta"))
}
