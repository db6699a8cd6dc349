//! `threshold` and `when` in protocols.

use tas_runtime::{Error, Finite, Options, Verdict, tas};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Finite)]
struct Ready;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Finite)]
struct Vote(bool);

tas! {
    environment Third(n, t) { assume n > 3 * t && t >= 1; }
    environment Any(n, t) { assume n > t; }

    protocol Broadcast in Third {
        messages Ready;
        role Node {
            processes n;
            byzantine t;
            state informed: bool;
            state ready: bool = false;
            state accepted: bool = false;

            rule relay if !ready && (informed || received(Ready) >= join) { ready = true; broadcast(Ready); }
            rule deliver if ready && !accepted && received(Ready) >= accept { accepted = true; }
        }
        #[whole]
        threshold join, accept;

        property unforgeability: all(|p: Node| !p.informed) => always(all(|p: Node| !p.accepted));
        property correctness: all(|p: Node| p.informed) => eventually(all(|p: Node| p.accepted));
        property totality: always(any(|p: Node| p.accepted) => eventually(all(|p: Node| p.accepted)));
    }

    protocol Weak in Any {
        messages Vote;
        role Voter {
            processes n;
            byzantine t;
            state input: bool;
            state output: Option<bool> = None;

            rule vote { broadcast(Vote(input)); }
            rule decide for v in [false, true] if output.is_none() && received(Vote(v)) >= n - t { output = Some(v); }
        }
        #[violated]
        property consistency: always(agree(|p: Voter| p.output));
        #[violated]
        property validity: all(|p: Voter| p.input) => eventually(all(|p: Voter| p.output == Some(true)));
        #[violated]
        property half_idle: always(agree(|p: Voter| p.output)) && always(count(|p: Voter| p.input) > n => t == 0);
        witness swayed for v in [false, true]: all(|p: Voter| p.input != v) && eventually(any(|p: Voter| p.output == Some(v)));
        #[should_panic = "vacuous"]
        property idle: count(|p: Voter| p.input) > n => always(agree(|p: Voter| p.output));
    }

    protocol Majority in Any {
        messages Vote;
        role Counter {
            processes n;
            byzantine t;
            state input: bool;
            state output: Option<bool> = None;

            rule vote { broadcast(Vote(input)); }
            rule decide if output.is_none() && received(Vote(_)) >= n - t {
                output = Some(received(Vote(true)) > received(Vote(false)));
            }
        }
        #[violated]
        property validity: all(|p: Counter| p.input) => always(all(|p: Counter| p.output != Some(false)));
    }

    /// Its patterns overlap, so each candidate is checked on the protocol itself.
    protocol Patient in Third {
        messages Vote;
        #[whole]
        threshold enough;
        role Waiter {
            processes n;
            byzantine t;
            state input: bool;
            state output: Option<bool> = None;

            rule vote { broadcast(Vote(input)); }
            rule decide if output.is_none() && received(Vote(_)) >= enough {
                output = Some(received(Vote(true)) > received(Vote(false)));
            }
        }
        property validity: all(|p: Waiter| p.input) => eventually(all(|p: Waiter| p.output == Some(true)));
    }

    /// With the tiny tuning, each guard keeps only one of its bounds, which may need no vote.
    protocol Stuck in Any {
        messages Vote;
        role Sleeper {
            processes n;
            state input: bool;
            state done: bool = false;

            rule vote { broadcast(Vote(input)); }
            rule finish if received(Vote(true)) >= t && received(Vote(true)) >= n - t { done = true; }
            rule also if received(Vote(true)) > t && received(Vote(true)) >= n - 1 { done = true; }
        }
        property never: all(|p: Sleeper| !p.input) => always(all(|p: Sleeper| !p.done));
        #[should_panic = "vacuous"]
        property idle: all(|p: Sleeper| !p.input) => always(any(|p: Sleeper| p.done) => n > t);
    }

    environment Quorum(n, q) { assume n >= q && q >= 1; }

    protocol Again in Quorum {
        messages Vote;
        rounds;
        role Repeater {
            processes n;
            state input: bool;
            state has_voted: bool = false;
            state output: Option<bool> = None;

            rule vote if !has_voted { has_voted = true; broadcast(Vote(input)); }
            rule decide for v in [false, true] if has_voted && received(Vote(v)) >= q {
                output = Some(v);
                has_voted = false;
                next_round();
            }
        }
        #[violated]
        property agreement: always(agree(|p: Repeater| p.output));
    }
}

#[test]
fn the_thresholds_of_the_broadcast() -> Result<(), Error> {
    insta::assert_snapshot!(Broadcast::solve()?, @r"
    join = t + 1, accept = n - t
    join = t + 1, accept = 2 * t + 1
    join = n - 2 * t, accept = n - t
    ");
    Ok(())
}

#[test]
fn a_condition_is_exact_where_no_count_depends_on_another() -> Result<(), Error> {
    assert_eq!(Weak::validity().when()?.to_string(), "n > 2 * t");
    assert_eq!(Weak::consistency().when()?.to_string(), "n > 3 * t");
    assert_eq!(Weak::swayed().when()?.to_string(), "2 * t >= n");
    assert!(matches!(Weak::half_idle().when(), Err(Error::Vacuous(_))));
    assert!(matches!(Weak::idle().when(), Err(Error::Vacuous(_))));
    Ok(())
}

#[test]
fn otherwise_it_is_sufficient() -> Result<(), Error> {
    let condition = Majority::validity().when()?.to_string();
    assert!(condition.starts_with("n > 3 * t // this condition is sufficient"), "{condition}");
    Ok(())
}

#[test]
fn thresholds_are_found_where_the_automaton_is_not_exact() -> Result<(), Error> {
    assert_eq!(Patient::solve()?.to_string(), "enough = n - t\nenough = 2 * t + 1");
    Ok(())
}

#[test]
fn with_rounds_the_condition_is_proved_for_any_number_of_them() -> Result<(), Error> {
    let condition = Again::agreement().when()?.to_string();
    assert!(condition.starts_with("2 * q > n // this condition is sufficient"), "{condition}");
    Ok(())
}

#[test]
fn a_run_through_a_weakened_guard_is_not_trusted() -> Result<(), Error> {
    let tiny = Options { tiny_tuning: true, ..Options::default() };
    let condition = Stuck::never().options(tiny).when()?;
    let is_proved = matches!(Stuck::idle().options(tiny).check(), Ok(Verdict::Holds(_)));
    assert_eq!((condition.is_exact(), is_proved), (false, false), "{condition}");
    Ok(())
}
