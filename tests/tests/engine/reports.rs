//! What the checker says besides its verdict, and when it gives none.

use tas_runtime::model::{Expression, Formula};
use tas_runtime::{Checker, Error, Options, Unknown, Verdict, tas};

tas! {
    environment Anyone(n) {
        assume n >= 1;
        processes n;
    }

    automaton Lazy in Anyone {
        initial Todo;
        locations Doing, Done, Praised;

        rule Todo => Doing;
        rule Doing => Done;

        #[violated]
        property finishes: eventually(Done == n);
        #[violated]
        property is_praised: eventually(Praised > 0);
    }

    automaton HalfHearted in Anyone {
        initial Todo;
        locations Doing, Done;

        rule Todo => Doing, must;
        rule Doing => Done;

        #[violated]
        property finishes: eventually(Done == n);
    }

    automaton Resetting in Anyone {
        initial Counting;
        locations Full;
        shared count;

        rule Counting => Full { count += 1; }, must;
        rule Full => Counting if count >= n { count = 0; }, must;
    }

    automaton Vast in Anyone {
        initial Waiting;
        locations Counted, Alarmed;
        shared count;

        rule tally: Waiting => Counted { count += 1; }
        rule Counted => Alarmed if count > 4_000_000_000_000_000_000;

        #[violated]
        property quiet: always(Alarmed == 0);
        property few_are_quiet: n <= 4_000_000_000_000_000_000 => always(Alarmed == 0);
    }
}

#[test]
fn missing_fairness_is_blamed_only_if_it_is_the_cause() -> Result<(), Error> {
    let notes = Lazy::finishes().check()?.expect_violated().notes().concat();
    assert!(notes.contains("no fairness is stated") && notes.contains("Todo => Doing"), "{notes}");
    let notes = HalfHearted::finishes().check()?.expect_violated().notes().concat();
    assert!(notes.contains("for some rules") && notes.contains("Doing => Done"), "{notes}");
    assert_eq!(Lazy::is_praised().check()?.expect_violated().notes(), [""; 0]);
    Ok(())
}

#[test]
fn liveness_with_resets_is_refused_by_name() -> Result<(), Error> {
    let returns = Resetting::Counting.untyped().above(0).eventually().always();
    let verdict = Checker::new(&Resetting::automaton()?).check(&returns, &Options::default())?;
    let Verdict::Unknown(Unknown::Unsupported(why)) = verdict else { panic!("{verdict}") };
    assert!(
        why.contains("liveness") && why.contains("Full => Counting") && why.contains("resets"),
        "{why}"
    );
    Ok(())
}

#[test]
fn a_proof_about_no_runs_is_an_error() -> Result<(), Error> {
    let (n, done) = (Lazy::n.untyped(), Lazy::Done.untyped());
    let refusal = |change: &dyn Fn(&mut tas_runtime::Builder), claim: Formula| {
        let mut builder = Lazy::automaton()?.to_builder("Empty");
        change(&mut builder);
        match Checker::new(&builder.build()?).check(&claim, &Options::default()) {
            Err(Error::Vacuous(why)) => Ok::<_, Error>(why),
            other => panic!("{:?}", other.map(|it| it.word())),
        }
    };
    let never = done.equals(0).always();
    assert!(refusal(&|it| it.assume((n * 2).equals(7)), never.clone())?.contains("assumptions"));
    assert!(refusal(&|it| it.init(done.above(0)), never.clone())?.contains("initial conditions"));
    assert!(refusal(&|_| (), n.equals(0).implies(never))?.contains("premise `n == 0`"));
    let unfair = |it: &mut tas_runtime::Builder| it.fairness(done.above(n).eventually());
    assert!(refusal(&unfair, done.above(0).eventually())?.contains("fairness"));
    Ok(())
}

#[test]
fn a_huge_counterexample_is_exact_and_short() -> Result<(), Error> {
    let trace = Vast::quiet().check()?.expect_violated();
    assert_eq!(trace.first().parameter(Vast::n), 4_000_000_000_000_000_001);
    assert_eq!(trace.firings(Vast::tally), 4_000_000_000_000_000_001);
    assert_eq!(trace.steps().len(), 2);
    Ok(())
}

#[test]
fn a_counterexample_past_64_bits_is_no_proof() -> Result<(), Error> {
    let mut builder = Vast::automaton()?.to_builder("Vaster");
    let unit = builder.parameter("unit");
    builder.assume(unit.at_least(i64::MAX / 2));
    let bounded = Vast::count.untyped().at_most(unit * 1000).always();
    let verdict = Checker::new(&builder.build()?).check(&bounded, &Options::default())?;
    assert!(matches!(&verdict, Verdict::Unknown(Unknown::Unsupported(_))), "{verdict}");
    Ok(())
}

#[test]
fn an_error_can_cross_a_caught_panic() {
    let error = Error::Internal("none".to_owned());
    assert!(std::panic::catch_unwind(|| error.reason()).is_ok());
}
