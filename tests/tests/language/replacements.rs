//! Making, applying and chaining replacements.

use tas_runtime::model::{Expression, GlobalKind, GlobalRule, Location, ModelError, Rule};
use tas_runtime::{Automaton, Error, Replacement, tas};

tas! {
    environment Anyone(n) { processes n; }

    automaton Barrier in Anyone {
        initial Start;
        locations Waiting, Done;
        shared arrived, left = n;

        rule arrive: Start => Waiting { arrived += 1; }
        rule pass: Waiting => Done if arrived >= n;
        rule stay: Done => Done if left > 0;
        #[allow(dead_code)]
        global each linger(1..) if n < 0 { send Waiting => Done; }
        fairness eventually(Waiting == 0);
        fairness eventually(Start == 0);
        property counts: always(Waiting <= arrived);
        property together: always(Start == 0 || Done == 0);
    }

    replacement Step for Barrier {
        remove Waiting, arrived;
        locations Passing;
        global each all(n..) { send Start => Passing; }
        rule finish: Passing => Done;
        property drains: always(Passing <= n);
    }

    replacement Shorter for Step {
        remove Passing, stay, left;
        global each at_once(n..) { send Start => Done; }
        rule Done => Done;
    }

    automaton Three in Anyone {
        initial A;
        locations B, C, D, E;
        module first: Barrier { Start: A, Done: B }
        module second: Barrier { Start: B, Done: C }
        module third: Barrier { Start: C, Done: D }
        rule last: D => E;
    }
    automaton Outer in Anyone { initial A; module three: Three { A } }

    automaton Middle = Three with second: Step;
    automaton Nested = Outer with three.third: Step, three.first: Step, three.third: Shorter;
    #[violated]
    replacement Rewired for Middle { remove first, D => E; global each skip(n..) { send A => B; } }

    automaton MiddleByHand in Anyone {
        initial A;
        locations B, C, D, E;
        module first: Barrier { Start: A, Done: B }
        module second: Step { Start: B, Done: C }
        module third: Barrier { Start: C, Done: D }
        rule last: D => E;
    }
}

fn locations(it: &Automaton) -> Vec<&str> {
    it.locations().map(|location| it.location_name(location)).collect()
}

/// Everything about an automaton, in words that do not depend on the order of its names.
fn described(it: &Automaton) -> Vec<Vec<String>> {
    let at = |location| it.location_name(location);
    let sorted =
        |all: &[_]| itertools::sorted(all.iter().map(|formula| it.show(formula))).collect();
    let rule = |rule: &Rule| {
        let updates: Vec<_> = rule.updates.iter().map(|(x, by)| (it.shared_name(*x), by)).collect();
        let (from, to, guard) = (at(rule.from), at(rule.to), it.show(&rule.guard));
        format!("{}: {from} {to} {guard} {updates:?}", rule.name)
    };
    let global = |rule: &GlobalRule| {
        let moves: Vec<_> = rule.moves().map(|step| (at(step.from), at(step.to))).collect();
        format!("{}: {moves:?}", rule.name)
    };
    let instances = it.instances().iter().map(|instance| {
        let locations: Vec<_> = instance.locations.iter().map(|it| at(*it)).collect();
        format!(
            "{:?}",
            (instance.module.name(), &instance.rules, &instance.global_rules, locations)
        )
    });
    vec![
        it.rules().iter().map(rule).collect(),
        it.global_rules().iter().map(global).collect(),
        instances.collect(),
        sorted(it.init()),
        sorted(it.fairness()),
    ]
}

#[test]
fn the_abstraction_keeps_what_mentions_only_kept_names() -> Result<(), Error> {
    let step = Step::automaton()?;
    assert_eq!(locations(&step), ["Start", "Done", "Passing"]);
    assert_eq!(step.location_name(Step::Passing.untyped()), "Passing");
    assert_eq!(step.shared_name(Step::left.untyped()), "left");
    assert_eq!(step.rule(Step::finish.untyped()).name, "finish");
    assert_eq!(step.claims().iter().map(|it| &it.name).collect::<Vec<_>>(), ["together", "drains"]);
    let expected: [&[&str]; 5] = [
        &["stay: Done Done left > 0 []", "finish: Passing Done true []"],
        &[r#"all: [("Start", "Passing")]"#],
        &[],
        &["Start == n", "left == n"],
        &["eventually(Start == 0)"],
    ];
    assert_eq!(described(&step), expected);
    Ok(())
}

#[test]
fn the_builder_makes_the_same_replacement() -> Result<(), Error> {
    let mut it = Barrier::automaton()?.replace("Step");
    it.remove_location(Barrier::Waiting.untyped());
    it.remove_shared(Barrier::arrived.untyped());
    let passing = it.location("Passing");
    let all = GlobalRule::new("all", GlobalKind::Each, Barrier::n.untyped());
    it.global_rule(all.send(Barrier::Start.untyped(), passing));
    it.rule(Rule::new(passing, Barrier::Done.untyped()).named("finish"));
    assert_eq!(described(it.build()?.abstraction()), described(&Step::automaton()?));
    Ok(())
}

#[test]
fn replacing_an_instance_is_including_the_abstraction() -> Result<(), Error> {
    let middle = Middle::automaton()?;
    assert_eq!(described(&middle), described(&MiddleByHand::automaton()?));
    assert_eq!(locations(&middle)[5..], ["first.Waiting", "third.Waiting", "second.Passing"]);
    assert_eq!(middle.rule(Middle::last.untyped()).name, "last");
    Ok(())
}

#[test]
fn each_application_is_one_link() -> Result<(), Error> {
    let chain = Nested::replacement()?;
    let private: Vec<_> = chain.stages().iter().map(|it| locations(it)[5..].join(" ")).collect();
    let expected = [
        "three.first.Waiting three.second.Waiting three.third.Waiting",
        "three.first.Waiting three.second.Waiting three.third.Passing",
        "three.second.Waiting three.third.Passing three.first.Passing",
        "three.second.Waiting three.first.Passing",
    ];
    assert_eq!(private, expected);
    assert_eq!((chain.original().name(), chain.abstraction().name()), ("Outer", "Nested"));
    Ok(())
}

#[test]
fn removing_an_instance_leaves_the_others() -> Result<(), Error> {
    let it = Rewired::automaton()?;
    assert_eq!(it.instances().iter().map(|it| &it.name).collect::<Vec<_>>(), ["second", "third"]);
    assert_eq!((it.rules().len(), it.instances()[1].rules.clone()), (5, 2..5));
    assert_eq!(it.global_rule(Rewired::skip.untyped()).name, "skip");
    Ok(())
}

#[track_caller]
fn assert_refused(result: Result<Replacement, ModelError>, messages: &[&str]) {
    let problems = result.unwrap_err().problems;
    assert_eq!(problems.iter().map(|it| it.kind.to_string()).collect::<Vec<_>>(), messages);
}

#[test]
fn the_builder_names_each_broken_condition() -> Result<(), Error> {
    let barrier = Barrier::automaton()?;
    let (start, done) = (Barrier::Start.untyped(), Barrier::Done.untyped());
    let mut it = barrier.replace("Bad");
    it.remove_location(start);
    it.remove_shared(Barrier::arrived.untyped());
    it.rule(Rule::new(start, done));
    it.global_rule(GlobalRule::new("all", GlobalKind::Max, 1).send(start, done));
    it.fairness(start.equals(0).eventually());
    let removed = "`Start` is removed by this replacement";
    let messages = [
        "the initial location `Start` cannot be removed: both automata must start alike",
        "`arrived` is still used by the rule `Waiting => Done`; remove that rule too, or keep the \
         variable",
        removed,
        removed,
        removed,
    ];
    assert_refused(it.build(), &messages);

    let mut it = barrier.replace("Again");
    it.remove_location(done);
    it.location("Done");
    assert_refused(it.build(), &["`Done` is declared twice"]);

    let mut it = barrier.replace("Foreign");
    it.remove_location(Location::new(3));
    assert_refused(it.build(), &["an index belongs to another automaton"]);
    Ok(())
}

#[test]
fn links_must_fit_together() -> Result<(), Error> {
    let (step, shorter, three) =
        (Step::replacement()?, Shorter::replacement()?, Three::automaton()?);
    assert_eq!(step.then(&shorter)?.stages().len(), 3);
    assert_refused(
        shorter.then(&step),
        &["the replacement is for `Barrier`, but `Shorter` has other locations"],
    );

    let mut back = step.abstraction().replace("Back");
    back.location("Waiting");
    assert_refused(
        step.then(&back.build()?),
        &["`Waiting` was removed, and cannot be added again"],
    );

    assert_refused(
        three.replace_module("fourth", &step),
        &["there is no module instance `fourth`"],
    );
    let message = "the replacement is for `Step`, but `first` has other locations";
    assert_refused(three.replace_module("first", &shorter), &[message]);

    let mut no_exit = step.original().replace("NoExit");
    no_exit.remove_location(Barrier::Done.untyped());
    let message = "`first.Done` is removed, but the host maps it to `B`";
    assert_refused(three.replace_module("first", &no_exit.build()?), &[message]);

    let foreign = Barrier::together().via(&shorter).check().unwrap_err();
    assert!(
        foreign
            .to_string()
            .contains("the replacement is for `Step`, but `Barrier` has other locations")
    );
    Ok(())
}

tas! {
    automaton Tapped in Anyone {
        initial A;
        locations B, C;
        module first: Barrier { Start: A, Done: B }
        module tap: Barrier { Start: first.Waiting, Done: C }
        module third: Barrier { Start: B, Done: C }
    }
    automaton Untapped = Tapped with tap: Step, third: Step, first: Step;
}

/// The macro builds only the last stage, in one go unless a link changes another instance.
#[test]
fn a_chain_of_the_macro_has_the_stages_of_one_built_at_run_time() -> Result<(), Error> {
    let step = Step::replacement()?;
    let chain = Tapped::automaton()?.replace_module("tap", &step)?;
    let chain = chain.then_in("third", &step)?.then_in("first", &step)?;
    assert_eq!(Untapped::replacement()?.stages()[..3], chain.stages()[..3]);
    assert_eq!(Untapped::automaton()?, chain.abstraction().to_builder("Untapped").build()?);

    let chain = Outer::automaton()?.replace_module("three.third", &step)?;
    let chain = chain.then_in("three.first", &step)?;
    let chain = chain.then_in("three.third", &Shorter::replacement()?)?;
    assert_eq!(Nested::automaton()?, chain.abstraction().to_builder("Nested").build()?);
    Ok(())
}
