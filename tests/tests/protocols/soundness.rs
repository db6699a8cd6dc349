//! Protocols that are built to get a wrong or an empty proof out of one part of the method.

use std::panic::AssertUnwindSafe;

use tas_runtime::{Error, Finite, Round, Verdict, tas};

#[derive(Clone, Copy, Debug, PartialEq, Finite)]
enum Message {
    Ping,
}

use Message::Ping;

tas! {
    environment Any(n) { assume n >= 1; }

    /// A process that stores its round never leaves it, so each of them holds "the current round".
    protocol Settling in Any {
        messages Message;
        rounds;

        role Settler {
            processes n;
            state home: Option<Round> = None;

            rule settle if home.is_none() { home = Some(round); }
            may rule move_on if home.is_none() { next_round(); }
        }

        #[violated]
        property all_in_one_round: always(agree(|p: Settler| p.home));
    }

    /// `forget` gives a false counterexample, after which processes remember what they have counted.
    /// `hear` and `miss` then read two earlier rounds that an induction gives the same name.
    #[allow(dead_code)]
    protocol Remembering in Any {
        messages Message;
        rounds;

        role Reader {
            processes n;
            state heard_now: bool = false;
            state heard_before: bool = false;
            state failed: bool = false;

            may rule ping { broadcast(Ping); }
            rule listen if received(Ping) >= 1 { heard_now = true; }
            rule forget if heard_now && received(Ping) == 0 { failed = true; }
            rule hear for r in ..round if received(Ping in r) >= 1 { heard_before = true; }
            rule miss for r in ..round if heard_before && received(Ping in r) == 0 { failed = true; }
            may rule move_on { heard_now = false; heard_before = false; next_round(); }
        }

        #[violated]
        property never_fails: always(all(|p: Reader| !p.failed));
    }

    /// Only a process whose inbox shrinks could fail.
    #[allow(dead_code)]
    protocol Forgetting in Any {
        messages Message;

        role Listener {
            processes n;
            state heard: bool = false;
            state failed: bool = false;

            rule ping { broadcast(Ping); }
            rule listen if received(Ping) >= 1 { heard = true; }
            rule forget if heard && received(Ping) == 0 { failed = true; }
        }

        property never_fails: always(all(|p: Listener| !p.failed));
        #[should_panic = "vacuous"]
        property empty: always(any(|p: Listener| p.failed) => sent(Ping) > 0);
    }
}

#[test]
fn a_premise_that_needs_a_shrinking_inbox_is_never_met() {
    assert!(matches!(Forgetting::empty().check(), Err(Error::Vacuous(_))));
}

#[test]
fn a_rule_that_needs_a_shrinking_inbox_is_dead() {
    let Ok(Verdict::Violated(dead)) = Forgetting::every_rule_can_fire().check() else {
        panic!("`forget` is dead")
    };
    assert_eq!(dead.names().collect::<Vec<_>>(), [("Listener", "forget")]);
}

tas! {
    #[allow(dead_code)]
    protocol Unborn in Any {
        messages Message;

        role Nobody {
            processes n;
            byzantine n;
            state x: bool;
            init x && !x;
        }

        #[should_panic = "vacuous"]
        property empty: always(all(|p: Nobody| p.x));
    }
}

#[test]
fn a_role_without_a_first_state_is_refused() {
    assert!(Unborn::empty().check().is_err());
}

tas! {
    /// Both kinds of process have the same step, but only one must take it.
    protocol Merging in Any {
        messages Message;

        role Worker {
            processes n;
            state eager: bool;
            state done: bool = false;

            rule work if eager { done = true; }
            may rule dawdle if !eager { done = true; }
        }

        role Mirror {
            processes n;
            state lazy: bool;
            state done: bool = false;

            rule work if !lazy { done = true; }
            may rule dawdle if lazy { done = true; }
        }

        #[violated]
        property workers_finish: eventually(all(|p: Worker| p.done));
        #[violated]
        property mirrors_finish: eventually(all(|p: Mirror| p.done));
    }

    /// A predicate inside another one speaks of a second process, which may hold another round.
    protocol Nesting in Any {
        messages Message;
        rounds;

        role Stamper {
            processes n;
            state stamp: Option<Round> = None;

            rule settle if stamp.is_none() { stamp = Some(round); }
            may rule move_on if stamp.is_none() { next_round(); }
        }

        #[violated]
        property none_is_earlier:
            always(!any(|p: Stamper| p.stamp.is_some() && any(|q: Stamper| p.stamp < q.stamp)));
    }

    /// A process that has left a round can still crash, which ends the wait of another.
    #[allow(dead_code)]
    protocol Leaving in Any {
        messages Message;
        rounds;

        role Leaver {
            processes n;
            crash 1;
            state left: bool = false;
            state passed: bool = false;

            rule ping if !left { broadcast(Ping); }
            rule pass if !left && all_arrived(Ping) { passed = true; }
            may rule leave { left = true; next_round(); }
        }

        #[should_panic = "sorting runs by round"]
        property waits_for_all: each_round(always(
            any(|p: Leaver| p.passed && !p.left) => sent(Ping) + crashed(Leaver) >= count(|_: Leaver| true)
        ));
    }
}

#[test]
fn a_wait_that_a_later_crash_can_end_is_refused() {
    let error = Leaving::waits_for_all().check().unwrap_err().to_string();
    assert!(error.contains("a crash in a later round"), "{error}");
}

tas! {
    protocol Crashing in Any {
        messages Message;

        role Caller {
            processes n;
            crash 1;
            state heard: bool = false;
            state passed: bool = false;

            may rule ping { broadcast(Ping); }
            rule listen if received(Ping) >= 1 { heard = true; }
            rule pass if all_arrived(Ping) { passed = true; }
        }

        #[violated]
        property all_hear: always(any(|p: Caller| p.heard) => eventually(all(|p: Caller| p.heard)));
        witness nobody_waits_for_the_dead: eventually(any(|p: Caller| p.passed) && sent(Ping) < n);
    }

    /// Each rule needs a sender that counts for both values and yet only once in all.
    protocol Overlapping in Any {
        messages bool;

        role Loyal {
            processes n;
            byzantine 1;
            state vote: bool;
            state fooled: bool = false;

            rule send { broadcast(vote); }
            rule hear_a_liar if received(true) >= 1 && received(false) >= 1 && received(_) <= 1 { fooled = true; }
        }

        role Fickle {
            processes n;
            state done: bool = false;

            rule send { broadcast(true); broadcast(false); }
            rule hear_both if all_arrived(_) && received(true) >= 1 && received(_) <= received(true) { done = true; }
        }

        witness both_fire: eventually(any(|p: Loyal| p.fooled) && any(|p: Fickle| p.done));
    }
}

tas! {
    /// `Trusting` and `Doubting` have the same step to `Done`, under different guards. If they were
    /// one location, a process could begin to doubt and then finish like one that trusts.
    protocol Guarding in Any {
        messages Message;

        role Pinger {
            processes 1;
            may rule ping { broadcast(Ping); }
        }

        role Waiter {
            processes n;
            location mood: Mood = Mood::New;

            rule trust: Mood::New => Mood::Trusting if received(Ping from Pinger) >= 1 {}
            rule doubt: Mood::New => Mood::Doubting {}
            rule finish: Mood::Trusting => Mood::Done {}
            rule relent: Mood::Doubting => Mood::Done if received(Ping from Pinger) >= 1 {}
        }

        property needs_a_ping: always(any(|p: Waiter| p.mood == Mood::Done) => sent(Ping) > 0);
        #[should_panic = "vacuous"]
        property empty: always(any(|p: Waiter| p.mood == Mood::Done) && sent(Ping) == 0 => n > 0);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Finite)]
enum Mood {
    New,
    Trusting,
    Doubting,
    Done,
}

#[test]
fn expecting_a_proof_shows_the_claim_and_why_the_run_breaks_it() {
    let verdict = Merging::workers_finish().check().unwrap();
    let panic = std::panic::catch_unwind(AssertUnwindSafe(|| verdict.expect_holds())).unwrap_err();
    let message = panic.downcast_ref::<String>().unwrap();
    for part in ["parameters  n = 1", "eventually(all(|p: Worker| p.done))", "The run may rest"] {
        assert!(message.contains(part), "{message}");
    }
}
