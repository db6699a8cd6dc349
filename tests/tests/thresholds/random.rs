//! `solve` against trying every candidate, and `when` against brute force on a grid.

use std::cell::Cell;
use std::time::Duration;

use itertools::{Itertools, iproduct};
use tas_runtime::model::{Expression, Formula, Parameter};
use tas_runtime::{Automaton, Checker, Error, Options, Verdict, format};
use tas_tests::oracle::{self, Graph, Horizon, Runs, State, Witnessed};
use tas_tests::random::{Dice, Globals, MOST, Shape, Size, Vocabulary, cases};

fn options() -> Options {
    let mut options = Options::default();
    options.limits.time = Some(Duration::from_secs(5));
    options
}

/// The options for a search. One in three has the tiny tuning, which may leave more undecided.
fn some_options(dice: &mut Dice) -> Options {
    Options { tiny_tuning: dice.chance(33), ..options() }
}

/// An automaton with the property `p`, and that property.
fn claimed(dice: &mut Dice, size: Size) -> (Automaton, Formula) {
    let globals = dice.pick(&[Globals::None, Globals::None, Globals::Layered]);
    let (cycles, fairness) = (dice.chance(40), dice.chance(60));
    let automaton = dice.automaton(Shape { size, globals, cycles, fairness, rounds: false });
    let names = Vocabulary::of(&automaton);
    let property = if fairness { dice.liveness(&names) } else { dice.safety(&names) };
    let mut builder = automaton.to_builder("Random");
    builder.property("p", property.clone());
    (builder.build().unwrap(), property)
}

/// The file of `automaton`, with `a`, `b` and `z` in its guards, bounds, fairness and property.
fn with_unknowns(dice: &mut Dice, automaton: &Automaton) -> String {
    let text = format::write(automaton).unwrap();
    let (head, tail) = text.split_at(text.find("  rules (").unwrap());
    let is_shared = |word: &str| automaton.shared().any(|id| automaton.shared_name(id) == word);
    let mut text = head.replacen("{\n", "{\n  UNKNOWNS\n", 1);
    for line in tail.lines() {
        let (conditions, updates) = line.split_at(line.find(" do ").unwrap_or(line.len()));
        let mut previous = String::new();
        for (_, word) in &conditions.chars().chunk_by(|letter| letter.is_alphanumeric()) {
            let word: String = word.collect();
            text += &match word.as_str() {
                "t" if dice.chance(70) => "(a * t)".to_owned(),
                "n" if dice.chance(70) => "(n + b)".to_owned(),
                "1" | "2" if previous.contains(['<', '>']) => {
                    format!("({word} + {})", dice.pick(&["a", "b"]))
                }
                _ if is_shared(&word) && !previous.contains('*') && dice.chance(30) => {
                    format!("(z * {word})")
                }
                _ => word.clone(),
            };
            previous = word;
        }
        text.extend([updates, "\n"]);
    }
    text
}

/// Whether `p` holds, and not vacuously, when the unknowns are plain `define`s.
fn holds(text: &str, [a, b, z]: [i64; 3]) -> Option<bool> {
    let defines = format!("define a == {a}; define b == {b}; define z == {z};");
    let file = format::parse("c.sta", &text.replace("UNKNOWNS", &defines)).unwrap();
    match file.automaton.property("p").unwrap().options(options()).check() {
        Ok(Verdict::Holds(_)) => Some(true),
        Ok(Verdict::Violated(_)) | Err(Error::Vacuous(_)) => Some(false),
        _ => None,
    }
}

#[test]
fn solve_agrees_with_trying_every_candidate() {
    let (mixed, undecided) = (Cell::new(0), Cell::new(0));
    cases(16, |dice| {
        let size = dice.pick(&[Size::Bounded, Size::Unbounded]);
        // Most properties hold for all candidates or for none, which would show little.
        let attempts = (0..12).map(|_| {
            let (automaton, _) = claimed(dice, size);
            with_unknowns(dice, &automaton)
        });
        let differs = |text: &String| holds(text, [-1, -1, 2]) != holds(text, [1, 1, 1]);
        let text = attempts.find_or_last(differs).unwrap();
        let bounds = "-1 <= a; a <= 1; -1 <= b; b <= 1; 1 <= z; z <= 2; n >";
        let template = text.replace("UNKNOWNS", "unknowns a, b, z;").replacen("n >", bounds, 1);
        let options = some_options(dice);
        let found = format::parse_template("t.sta", &template).unwrap().template.solve(&options);
        let found = match found {
            // That is the answer if every candidate is vacuous.
            Err(Error::Vacuous(_)) if holds(&text, [0, 0, 1]) != Some(true) => return Ok(()),
            other => other.map_err(|error| format!("{error}\n{template}"))?,
        };
        let mut is_decided = found.undecided().is_none();
        let values =
            |unknowns: &[(String, i64)]| unknowns.iter().map(|(_, value)| *value).collect_vec();
        let found = found.list().iter().map(|solution| values(solution.unknowns())).collect_vec();
        let mut expected = Vec::new();
        for (a, b, z) in iproduct!(-1..=1, -1..=1, 1..=2) {
            match holds(&text, [a, b, z]) {
                Some(true) => expected.push(vec![a, b, z]),
                Some(false) => {}
                None => is_decided = false,
            }
        }
        mixed.set(mixed.get() + usize::from((1..18).contains(&expected.len())));
        undecided.set(undecided.get() + usize::from(!is_decided && !options.tiny_tuning));
        match found == expected || !is_decided {
            true => Ok(()),
            false => Err(format!("found {found:?}, expected {expected:?}\n{template}")),
        }
    });
    let (mixed, undecided) = (mixed.get(), undecided.get());
    assert!(mixed >= 5 && undecided * 3 <= mixed, "{mixed} mixed, {undecided} undecided");
}

#[test]
fn when_agrees_with_brute_force_on_a_grid() {
    let (mixed, inexact) = (Cell::new(0), Cell::new(0));
    cases(60, |dice| {
        let (automaton, property) = claimed(dice, Size::Unbounded);
        let search = some_options(dice);
        let condition = match automaton.property("p").unwrap().options(search).when() {
            Err(Error::Vacuous(_)) => return Ok(()),
            other => other.map_err(|error| error.to_string())?,
        };
        let compare = |parameters: &[i64], is_violated: bool| {
            let point = State { parameters: parameters.to_vec(), ..State::default() };
            // A condition that is not exact is still false only where there is a violation.
            let is_right = match point.holds(condition.formula()) {
                true => !is_violated || !condition.is_exact(),
                false => is_violated,
            };
            let file = || format::write(&automaton).unwrap();
            is_right
                .then_some(())
                .ok_or_else(|| format!("`{condition}` at {parameters:?}\n{}", file()))
        };
        let horizon = Horizon { formulas: Some(std::slice::from_ref(&property)), bound: None };
        for starts in oracle::starts(&automaton, MOST) {
            let graph = Graph::explore(&automaton, &starts, horizon);
            let runs = graph.witnesses(&!property.clone(), Runs::against(&property));
            // Brute force leaves out large starts, so only the violations that it finds are sure.
            if runs[..starts.len()].iter().any(|run| *run != Witnessed::Never) {
                compare(&starts[0].parameters, true)?;
            }
        }
        let checker = Checker::new(&automaton);
        let is_constant = matches!(condition.formula(), Formula::Constant(_));
        for (n, t) in iproduct!([1, 2, 3, 4, 7, 12], 0..=3).step_by(if is_constant { 7 } else { 1 })
        {
            let point = State { parameters: vec![n, t], ..State::default() };
            if automaton.assumptions().iter().all(|assumption| point.holds(assumption)) {
                let here = Parameter::new(0).equals(n) & Parameter::new(1).equals(t);
                match checker.check(&here.implies(property.clone()), &options()) {
                    Ok(Verdict::Violated(_)) => compare(&[n, t], true)?,
                    Ok(Verdict::Holds(_)) | Err(Error::Vacuous(_)) => compare(&[n, t], false)?,
                    _ => {}
                }
            }
        }
        mixed.set(mixed.get() + usize::from(!is_constant));
        inexact.set(inexact.get() + usize::from(!condition.is_exact() && !search.tiny_tuning));
        Ok(())
    });
    let (mixed, inexact) = (mixed.get(), inexact.get());
    assert!(mixed >= 8 && inexact * 10 <= mixed, "{mixed} mixed, {inexact} inexact");
}
