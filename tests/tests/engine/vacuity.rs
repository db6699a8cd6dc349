//! Slips that would make a proof mean nothing.

use tas_runtime::model::{Expression, Formula, RuleId};
use tas_runtime::{Automaton, Checker, Ending, Error, Options, Reason, format};
use tas_tests::oracle::{self, Graph, Horizon, Label};
use tas_tests::random::{self, Globals, MOST, Shape, Size};

use crate::judge::Outcome;
use crate::tally::Tally;

/// Processes vote and then finish. `parts` are further sections of the file.
fn voting(parts: &str) -> Automaton {
    let text = format!(
        "ta Voting {{ shared votes; parameters n, t, f; rest anywhere;
          assumptions {{ n > 3 * t; t >= f; }}
          locations {{ X; Voted; Done; Lost; Never; }}
          inits {{ X == n - f; Voted == 0; Done == 0; Lost == 0; Never == 0; votes == 0; }}
          rules {{
            vote: X -> Voted when (true) must (true) do {{ votes' == votes + 1; }};
            lose: X -> Lost when (true) do {{}};
            finish: Voted -> Done when (votes + f >= n) must (votes >= n) do {{}};
            forge: Voted -> Never when (votes > n) do {{}};
          }}
          {parts} }}"
    );
    format::parse("voting.ta", &text).unwrap().automaton
}

fn check(fairness: &str, property: &str) -> Outcome {
    let automaton =
        voting(&format!("fairness {{ {fairness}; }} specifications {{ p: {property}; }}"));
    Checker::new(&automaton).check(&automaton.claims()[0].formula, &Options::default())
}

#[track_caller]
fn assert_vacuous(outcome: Outcome, why: &str) {
    let error = outcome.map(|verdict| verdict.word()).unwrap_err();
    assert_eq!(error.reason(), Reason::Vacuous);
    assert!(error.to_string().contains(why), "{error}");
}

#[test]
fn there_has_to_be_a_process() {
    let text = "ta Empty { parameters n; assumptions { n > 0; } locations { A; B; }
        inits { A == 0; B == 0; } rules { A -> B when (true) do {}; } specifications { p: [](B == 0); } }";
    let automaton = format::parse("empty.ta", text).unwrap().automaton;
    let outcome =
        Checker::new(&automaton).check(&automaton.claims()[0].formula, &Options::default());
    assert_vacuous(outcome, "no first configuration has a process");
}

#[test]
fn a_witness_needs_a_run_with_a_process() {
    let find = |guard: &str| {
        let text = format!(
            "ta Lazy {{ parameters n; locations {{ A; B; }} inits {{ A == n; B == 0; }}
              rules {{ A -> B when ({guard}) do {{}}; }} specifications {{ p: <>(B == n); }} }}"
        );
        let automaton = format::parse("lazy.ta", &text).unwrap().automaton;
        Checker::new(&automaton).find(&automaton.claims()[0].formula, &Options::default())
    };
    let error = find("n < 1").map(|verdict| verdict.word()).unwrap_err();
    assert_eq!(error.to_string(), "vacuous: the witness holds only when there are no processes");
    assert!(find("n >= 5").unwrap().expect_holds().steps().is_empty(), "the least run is shown");
}

fn check_file(text: &str) -> Outcome {
    let automaton = format::parse("model.ta", text).unwrap().automaton;
    Checker::new(&automaton).check(&automaton.claims()[0].formula, &Options::default())
}

#[test]
fn a_run_without_processes_meets_no_premise_and_no_trigger() {
    let check = |property: &str| {
        check_file(&format!(
            "ta Stuck {{ parameters n; locations {{ I; V; D; }} inits {{ I == n; V == 0; D == 0; }}
              rules {{ I -> V when (true) do {{}}; }} specifications {{ p: {property}; }} }}"
        ))
    };
    assert_vacuous(check("[](D == n -> V == 0)"), "no run with a process reaches the trigger");
    assert_vacuous(check("I == 0 -> [](V == 0)"), "no run with a process satisfies the premise");
    assert_vacuous(check("<>(V == n -> D == n)"), "conclusion of an implication");
    check("[](V == n -> I == 0)").unwrap().expect_holds();
}

#[test]
fn with_resets_an_implication_must_not_meet_its_eventually_at_once() {
    let check = |property: &str| {
        check_file(&format!(
            "ta Again {{ shared x; parameters n; assumptions {{ n >= 1; }} locations {{ I; W; D; }}
              inits {{ I == n; W == 0; D == 0; x == 0; }}
              rules {{ I -> W when (true) do {{ x' == x + 1; }}; W -> D when (x >= n) do {{}};
                       D -> I when (x >= n) do {{ x' == 0; }}; }}
              specifications {{ p: {property}; }} }}"
        ))
    };
    check("<>(n > 1 -> W > 0)").unwrap().expect_holds();
    assert_vacuous(check("<>(W > 0 -> D > n)"), "conclusion of an implication");
}

#[test]
fn a_conclusion_inside_an_eventually_has_to_matter() {
    for property in [
        "<>(Done > 0 -> X > n)",
        "<>(X > 0 -> Never > 0)",
        "<>(X == 0 && (Done > 0 -> Never > 0))",
        "<>(f == 0 -> (Done > 0 -> X > n))",
        "<>(f == 0 -> <>(Done > 0 -> X > n))",
        "<>((Done > 0 -> X > n) && (f == 0 -> X == n))",
        "[](Lost > 0 -> <>(X > 0 -> Never > 0))",
    ] {
        assert_vacuous(check("true", property), "holds even if the conclusion of an implication");
    }
    for property in ["<>(f == 0 -> X == 0)", "<>[](X > 0 -> Never > 0)", "<>(X == 0 || Never > 0)"]
    {
        check("true", property).unwrap().expect_holds();
    }
}

#[test]
fn a_loop_that_raises_a_variable_does_not_come_back_to_its_old_values() {
    let text = "ta Counting { shared x; parameters n; assumptions { n >= 1; } locations { A; B; }
        inits { A == n; B == 0; x == 0; }
        rules { A -> B when (true) do {}; B -> B when (true) do { x' == x + 1; }; }
        specifications { live: <>[](A == 0) -> <>(B > 0); empty: [](x == 1 -> [](x == 0 -> A == 77)); } }";
    let automaton = format::parse("counting.ta", text).unwrap().automaton;
    let checker = Checker::new(&automaton);
    let [live, empty] =
        [0, 1].map(|index| checker.check(&automaton.claims()[index].formula, &Options::default()));
    assert!(live.unwrap().holds());
    assert_vacuous(empty, "no run reaches the trigger `x == 0`");
}

#[test]
fn a_finite_run_to_a_trigger_does_not_stand_for_a_fair_one() {
    let property = "[](Lost > 0 -> <>(X > n)) && [](Lost > 0 -> X < n)";
    assert_vacuous(check("<>[](Lost == 0)", property), "no fair run reaches the trigger");
}

#[test]
fn each_premise_and_trigger_has_to_be_met() {
    for (property, why) in [
        ("<>[](X > 0) -> <>(Never > 0)", "no fair run satisfies the premise"),
        ("(n == 1 && <>(Voted > 1)) -> [](Never > 0)", "satisfies the premise"),
        ("[](Never > 0 -> <>(X > n))", "no fair run reaches the trigger `Never > 0`"),
        ("[](Never > 0 -> X > n)", "no run reaches the trigger `Never > 0`"),
        ("[](X <= n && (Never > 0 -> X > n))", "trigger `Never > 0`"),
        ("f > 0 || [](Never > 0 -> X > n)", "trigger `Never > 0`"),
        ("[](X <= n) && (n == 0 -> [](X > n))", "premise `n == 0`"),
        ("[](Done > 0 -> [](X > 0 -> Never > 0))", "trigger `X > 0` after"),
        ("n == 1 -> [](Voted > 1 -> Never > 0)", "trigger `Voted > 1` after"),
    ] {
        assert_vacuous(check("true", property), why);
    }
    check("true", "[](Done > 0 -> X == 0)").unwrap().expect_holds();
}

#[test]
fn fairness_may_not_force_a_parameter_to_zero() {
    assert_vacuous(check("<>(votes >= n)", "<>(X + Voted == 0)"), "force `f` to be 0");
    assert_vacuous(check("true", "<>(votes >= n) -> <>(X + Voted == 0)"), "premise forces `f`");
    check("true", "(f == 0 && <>(votes >= n)) -> <>(X + Voted == 0)").unwrap().expect_holds();
    check("<>(votes >= n)", "[](Never == 0)").unwrap().expect_holds();
    check("true", "f == 0 -> <>(X == 0)").unwrap().expect_holds();
}

#[test]
fn only_the_assumptions_may_force_a_parameter_to_zero() -> Result<(), Error> {
    let automaton = voting("specifications { p: [](Never == 0); }");
    let (faults, claim) = (automaton.parameters().last().unwrap(), &automaton.claims()[0].formula);
    let check = |add: fn(&mut tas_runtime::Builder, Formula)| {
        let mut builder = automaton.to_builder("Faultless");
        add(&mut builder, faults.equals(0));
        Checker::new(&builder.build()?).check(claim, &Options::default())
    };
    assert_vacuous(check(|builder, none| builder.init(none)), "initial conditions force `f`");
    check(|builder, none| builder.assume(none))?.expect_holds();
    Ok(())
}

#[test]
fn fairness_does_not_excuse_a_safety_part() {
    for property in [
        "[](Lost == 0) && <>(X == 0)",
        "n > 1 -> ([](Lost == 0) && <>(X == 0))",
        "[](Lost == 0 && <>(X == 0))",
        "!(<>(Lost > 0) || [](X > 0))",
    ] {
        let trace = check("<>(votes == n - f)", property).unwrap().expect_violated();
        assert_eq!(trace.ending(), Ending::Open, "{property}");
    }
    check("<>(votes == n - f)", "[](Never == 0) && <>(X == 0)").unwrap().expect_holds();
}

#[test]
fn a_dead_rule_is_named() -> Result<(), Error> {
    let dead = voting("").every_rule_can_fire(&Options::default())?.expect_violated();
    assert_eq!(dead.local(), [RuleId::new(3)]);
    assert!(
        dead.to_string().contains("`forge: Voted => Never if votes > n` can never fire"),
        "{dead}"
    );
    Ok(())
}

#[test]
fn the_dead_rules_are_those_that_brute_force_never_takes() {
    let tally = Tally::default();
    random::cases(40, |dice| {
        let globals = dice.pick(&[Globals::None, Globals::Layered]);
        let automaton = dice.automaton(Shape { size: Size::Bounded, globals, ..Shape::default() });
        let starts = oracle::starts(&automaton, MOST);
        let graphs = starts.iter().map(|it| Graph::explore(&automaton, it, Horizon::default()));
        let graphs: Vec<_> = graphs.collect();
        let options = Options { tiny_tuning: dice.chance(50), ..Options::default() };
        let dead = match automaton.every_rule_can_fire(&options).map_err(|it| it.to_string())? {
            tas_runtime::Verdict::Violated(dead) => dead.local().to_vec(),
            other => (other.expect_holds(), Vec::new()).1,
        };
        let rules = automaton.rules().iter().enumerate().filter(|(_, rule)| !rule.is_idle());
        let rules =
            rules.map(|(index, _)| (Label::Local(index), dead.contains(&RuleId::new(index))));
        for (label, is_dead) in rules {
            let fires = graphs.iter().any(|graph| graph.edges.iter().any(|edge| edge.1 == label));
            if fires == is_dead && (fires || graphs.iter().all(|graph| graph.complete)) {
                return Err(format!(
                    "wrong about {label:?}:\n{}",
                    format::write(&automaton).unwrap()
                ));
            }
            tally.count([if is_dead { "dead" } else { "live" }]);
        }
        Ok(())
    });
    tally.expect(&[("dead", 5..=70)]);
}
