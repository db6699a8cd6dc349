//! The statement `threshold`.

use std::time::Duration;

use tas_runtime::{Error, Options, tas};

/// An automaton without rules, whose only claim is a condition on the threshold `q`.
macro_rules! solutions {
    ([$($environment:tt)*] [$($threshold:tt)*] $($claim:tt)*) => {{
        #[allow(unnameable_test_items)]
        mod block {
            tas_runtime::tas! {
                environment E(n, t, f) { $($environment)* }
                pub automaton A in E { initial Start; $($threshold)*; property p: $($claim)*; }
            }
        }
        block::A::solve()?.to_string()
    }};
}

#[test]
fn terms_that_are_equal_over_the_integers_are_one_solution() -> Result<(), Error> {
    let majority =
        solutions!([processes n;] [threshold q(n) in 0..=n + 1] 2 * q > n && 2 * q <= n + 2);
    assert_eq!(majority, "q = n / 2 + 1");
    let third = solutions!([processes n;] [threshold q(n)] 3 * q >= n && 3 * q < n + 3);
    assert_eq!(third, "q = (n + 2) / 3");
    let tied = solutions!([assume n == 3 * t + 1; processes n;] [threshold q(n, t)] q == n - t);
    assert_eq!(tied, "q = n - t");
    Ok(())
}

#[test]
fn by_default_a_term_knows_no_number_that_the_processes_subtract() -> Result<(), Error> {
    let hidden = solutions!([assume n > t && t >= f; processes n - f;] [threshold q] q == f);
    assert_eq!(hidden, "there is no solution");
    let named = solutions!([assume n > t && t >= f; processes n - f;] [threshold q(f)] q == f);
    assert_eq!(named, "q = f");
    Ok(())
}

#[test]
fn the_range_can_be_changed() -> Result<(), Error> {
    assert_eq!(solutions!([processes n;] [threshold q] q == n + 1), "there is no solution");
    assert_eq!(solutions!([processes n;] [threshold q in 1..] q == 2), "there is no solution");
    assert_eq!(solutions!([] [threshold q() in 1..3] true), "q = 1\nq = 2");
    assert_eq!(solutions!([] [threshold q in 0..=9 * t] q == 5 * t), "there is no solution");
    assert_eq!(
        solutions!([] [#[coefficients(5)] threshold q in 0..=9 * t] q == 5 * t),
        "q = 5 * t"
    );
    assert_eq!(solutions!([] [#[whole] threshold q] q == n / 2), "there is no solution");
    Ok(())
}

tas! {
    environment Crowd(n) { assume n >= 2; processes n; }

    automaton Gate in Crowd {
        #[whole]
        threshold open in 0..=n + 3;
        initial Outside;
        locations Waiting, Inside;
        shared arrived;
        rule Outside => Waiting { arrived += 1; }
        rule Waiting => Inside if arrived >= open;
        property together: always(Inside > 0 => Outside == 0);
    }

    #[should_panic = "there is no solution"]
    automaton Hopeless in Crowd {
        threshold q;
        initial Start;
        witness too_many: initially(Start > n + q);
    }

    environment AnySize(n) { processes n; }

    automaton Quorum in AnySize {
        threshold q in 0..=n + 1;
        initial Outside;
        locations Waiting, Inside;
        shared arrived;
        rule Outside => Waiting { arrived += 1; }
        rule Waiting => Inside if arrived >= q;
        property together: always(Inside == 0 || Outside == 0);
        witness all_enter: eventually(Inside == n);
    }
}

#[test]
fn a_threshold_whose_witness_needs_an_empty_system_is_no_solution() -> Result<(), Error> {
    assert_eq!(Quorum::solve()?.to_string(), "q = n");
    Ok(())
}

#[test]
fn a_threshold_that_makes_a_proof_vacuous_is_no_solution() -> Result<(), Error> {
    assert_eq!(Gate::solve()?.to_string(), "open = n");
    // To everything else it is a parameter.
    assert_eq!(Gate::together().when()?.to_string(), "open >= n");
    Ok(())
}

#[test]
fn a_list_that_was_cut_short_says_so() -> Result<(), Error> {
    let mut options = Options::default();
    options.limits.time = Some(Duration::ZERO);
    let solutions = Gate::automaton()?.solve(&options)?;
    assert!(solutions.to_string().starts_with("the list may be incomplete: the time limit"));
    Ok(())
}
