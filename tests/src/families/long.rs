//! Protocols that are unrolled into many rounds.

use itertools::Itertools;

use super::text::{Model, pair};

const INPUTS: [&str; 2] = ["X0_0", "X1_0"];

/// The claims about a chain whose processes end in `X0_last` and `X1_last`.
fn outputs(last: usize) -> [(&'static str, String); 3] {
    [
        ("validity", format!("X1_0 == 0 -> [](X1_{last} == 0)")),
        ("not_agreement", format!("[](X0_{last} == 0 || X1_{last} == 0)")),
        ("termination", format!("<>(X0_{last} + X1_{last} == n - f)")),
    ]
}

/// Weak consensus, again and again. Its guards close.
pub(super) fn weak(size: usize) -> String {
    weak_rounds(size).text(3, &INPUTS, &outputs(size))
}

/// The same, but a process may skip to the next round once it hears from enough that are there.
pub(super) fn skipping(size: usize) -> String {
    let mut model = weak_rounds(size);
    for round in 1..size {
        for (to, votes) in pair("X", round).iter().zip(pair("v", round)) {
            model.may(&format!("W{}", round - 1), to, &format!("{votes} + f > t"), &[]);
        }
    }
    model.text(3, &INPUTS, &outputs(size))
}

/// The same, but those who are through may add to the votes of a round in the middle.
pub(super) fn late_votes(size: usize) -> String {
    let (mut model, [last, _], [_, votes]) =
        (weak_rounds(size), pair("X", size), pair("v", size / 2));
    model.may(&last, &last, "t >= 3", &[&votes]);
    model.text(3, &INPUTS, &[("not_few", format!("X1_0 == 0 -> []({votes} < 9)"))])
}

fn weak_rounds(size: usize) -> Model {
    let mut model = Model::default();
    for round in 0..size {
        let (votes @ [a, b], wait) = (&pair("v", round), format!("W{round}"));
        for ((from, to), own) in pair("X", round).iter().zip(pair("X", round + 1)).zip(votes) {
            model.must(from, &wait, "true", &[own]);
            model.must(&wait, &to, &format!("{a} + {b} >= n - f && {own} >= n - t - f"), &[]);
            model.must(
                &wait,
                &to,
                &format!("{a} + {b} >= n - f && {a} < n - t && {b} < n - t"),
                &[],
            );
        }
    }
    model
}

/// Weak consensus as global rules.
pub(super) fn synchronous(size: usize) -> String {
    let mut model = Model::default();
    model.locations = (0..=size).flat_map(|round| pair("X", round)).collect();
    for round in 0..size {
        let ([a, b], [c, d]) = (pair("X", round), pair("X", round + 1));
        model.actions.extend([
            format!("zero{round}: max (n - t - f) must {{ send {a} -> {c}; recv {b} -> {c}; }};"),
            format!("one{round}: max (n - t - f) must {{ send {b} -> {d}; recv {a} -> {d}; }};"),
            format!("mixed{round}: max (t - f + 1, n - t - 1) must {{ send {a} -> {c}; send {a} -> {d}; recv {b} -> {c}; recv {b} -> {d}; }};"),
        ]);
    }
    model.text(3, &INPUTS, &outputs(size))
}

/// The claims about a protocol that may decide `D0` or `D1` in any round.
fn decisions(last: usize) -> [(&'static str, String); 5] {
    [
        ("agreement", "[](D0 == 0 || D1 == 0)".into()),
        ("finality", "[](D0 > 0 -> [](D1 == 0))".into()),
        ("validity", "X1_0 == 0 -> [](D1 == 0)".into()),
        ("not_undecided", "[](D1 == 0)".into()),
        ("not_converging", format!("[](X0_{last} == 0 || X1_{last} == 0)")),
    ]
}

/// Views after Minimmit: `2t + 1` votes end a view, and `n - t` make its block final.
pub(super) fn minimmit(size: usize) -> String {
    let mut model = Model::default();
    for view in 0..size {
        let (now, next, voted, votes) =
            (pair("X", view), pair("X", view + 1), pair("V", view), pair("v", view));
        let (skipped, nulls) = (pair("S", view), format!("null{view}"));
        for (own, other) in [(0, 1), (1, 0)] {
            model.may(&now[own], &voted[own], "true", &[&votes[own]]);
            model.may(&now[own], &skipped[own], "true", &[&nulls]);
            let against = format!("{} + {nulls} + f >= 2 * t + 1", votes[other]);
            model.may(&voted[own], &skipped[own], &against, &[&nulls]);
            model.may(&skipped[own], &next[own], &format!("{nulls} + f >= 2 * t + 1"), &[]);
            for from in voted.iter().chain(&skipped) {
                model.may(from, &next[own], &format!("{} + f >= 2 * t + 1", votes[own]), &[]);
            }
            model.may(
                &voted[own],
                &format!("D{own}"),
                &format!("{} + f >= n - t", votes[own]),
                &[],
            );
        }
    }
    model.text(5, &INPUTS, &decisions(size))
}

/// Ben-Or's consensus with Byzantine faults.
pub(super) fn ben_or(size: usize) -> String {
    ben_or_rounds(size, false).text(5, &INPUTS, &decisions(size))
}

/// The same, but decisions are announced, and `t + 1` announcements decide in any round.
pub(super) fn announcing(size: usize) -> String {
    ben_or_rounds(size, true).text(5, &INPUTS, &decisions(size))
}

fn ben_or_rounds(size: usize, announces: bool) -> Model {
    let mut model = Model::default();
    for round in 0..size {
        let (now, next, reports, proposals) =
            (pair("X", round), pair("X", round + 1), pair("r", round), pair("p", round));
        let (reported, proposed, blank) =
            (format!("R{round}"), format!("P{round}"), format!("blank{round}"));
        let heard = format!("{} + {} + f >= n - t", reports[0], reports[1]);
        let split =
            reports.each_ref().map(|count| format!("2 * ({count} + f) >= n - 3 * t")).join(" && ");
        model.may(&reported, &proposed, &format!("{heard} && {split}"), &[&blank]);
        let heard_all = format!("{} + {} + {blank} + f >= n - t", proposals[0], proposals[1]);
        for bit in [0, 1] {
            let (report, proposal) = (&reports[bit], &proposals[bit]);
            model.may(&now[bit], &reported, "true", &[report]);
            model.may(
                &reported,
                &proposed,
                &format!("{heard} && 2 * ({report} + f) > n + t"),
                &[proposal],
            );
            model.may(&proposed, &next[bit], &format!("{heard_all} && {proposal} + f > t"), &[]);
            model.may(
                &proposed,
                &next[bit],
                &format!("{heard_all} && {blank} + f >= n - 2 * t"),
                &[],
            );
            let (decided, news) = (format!("D{bit}"), format!("d{bit}"));
            let sent = if announces { &[news.as_str()][..] } else { &[] };
            model.may(
                &proposed,
                &decided,
                &format!("{heard_all} && 2 * ({proposal} + f) > n + t"),
                sent,
            );
            if announces {
                model.may(&reported, &decided, &format!("{news} + f > t"), sent);
            }
        }
    }
    model
}

/// Locations in a row, each behind a barrier.
pub(super) fn line(size: usize) -> String {
    let mut model = Model::default();
    for step in 0..size {
        let guard = step.checked_sub(1).map_or("true".into(), |last| format!("x{last} >= n - t"));
        model.must(&format!("L{step}"), &format!("L{}", step + 1), &guard, &[&format!("x{step}")]);
    }
    let claims = [
        ("barrier", format!("[](L{size} > 0 -> L0 <= t)")),
        ("not_unreached", format!("[](L{size} == 0)")),
        ("termination", format!("<>(L{size} == n - f)")),
    ];
    model.text(3, &["L0"], &claims)
}

/// The same barriers, with claims that have a part for each.
pub(super) fn milestones(size: usize) -> String {
    let mut model = Model::default();
    for step in 0..size {
        let guard = step.checked_sub(1).map_or("true".into(), |last| format!("x{last} >= n - f"));
        model.must(&format!("L{step}"), &format!("L{}", step + 1), &guard, &[&format!("x{step}")]);
    }
    let each = |part: fn(usize) -> String| (1..size).map(part).join(" && ");
    let claims = [
        ("together", each(|at| format!("[](L{} > 0 -> L{} == 0)", at + 1, at - 1))),
        ("visits", each(|at| format!("<>(L{at} > 0)"))),
        ("progress", each(|at| format!("[](L{at} > 0 -> <>(L{} > 0))", at + 1))),
    ];
    model.text(3, &["L0"], &claims)
}

/// Barriers in a row, until any process aborts them all.
pub(super) fn aborting(size: usize) -> String {
    let mut model = Model::default();
    for step in 0..size {
        let (ready, sent, count) = (format!("L{step}"), format!("S{step}"), format!("x{step}"));
        model.must(&ready, &sent, "aborts < 1", &[&count]);
        model.must(&sent, &format!("L{}", step + 1), &format!("{count} >= n - f"), &[]);
        model.may(&ready, "Aborted", "true", &["aborts"]);
        [ready, sent].iter().for_each(|from| model.must(from, "Aborted", "aborts >= 1", &[]));
    }
    let claims = [
        ("atomicity", format!("[](L{size} == 0 || Aborted == 0)")),
        ("not_unreached", format!("[](L{size} == 0)")),
        ("termination", format!("<>(L{size} + Aborted == n - f)")),
    ];
    model.text(3, &["L0"], &claims)
}

/// Echo broadcasts, each of which feeds the next.
pub(super) fn broadcasts(size: usize) -> String {
    let mut model = Model::default();
    for round in 0..size {
        let ([silent, told], [missed, accepted]) = (pair("X", round), pair("X", round + 1));
        let (sent, echoes) = (format!("S{round}"), format!("e{round}"));
        model.must(&told, &sent, "true", &[&echoes]);
        model.may(&silent, &sent, &format!("{echoes} + f > t"), &[&echoes]);
        model.must(&sent, &accepted, &format!("{echoes} + f >= n - t"), &[]);
        model.may(&silent, &missed, "true", &[]);
    }
    let [unforgeable, split, _] = outputs(size);
    model.text(
        3,
        &INPUTS,
        &[unforgeable, split, ("correctness", format!("X0_0 == 0 -> <>(X1_{size} == n - f)"))],
    )
}

/// Flooding of the least value, with one budget of crashes for all rounds.
pub(super) fn flooding(size: usize) -> String {
    let mut model = Model::default();
    for round in 0..size {
        let (now, next, sent @ [zeros, ones]) =
            (pair("X", round), pair("X", round + 1), &pair("v", round));
        let wait = format!("W{round}");
        for bit in [0, 1] {
            model.must(&now[bit], &wait, "true", &[&sent[bit]]);
            model.may(&now[bit], "Crashed", "crashes < t - f", &["crashes"]);
        }
        model.must(&wait, &next[0], &format!("{zeros} + {ones} >= n - t && {zeros} >= 1"), &[]);
        model.must(&wait, &next[1], &format!("{ones} >= n - t"), &[]);
    }
    let claims = [
        ("validity", format!("X0_0 == 0 -> [](X0_{size} == 0)")),
        ("budget", "[](Crashed <= t)".into()),
        ("termination", format!("<>(X0_{size} + X1_{size} >= n - t)")),
        ("not_everyone", format!("<>(X0_{size} + X1_{size} == n - f)")),
    ];
    model.text(3, &INPUTS, &claims)
}

/// Requests in a row, each of which may be retried for ever.
pub(super) fn retries(size: usize) -> String {
    let mut model = Model::default();
    for step in 0..size {
        let (ready, asked, tries) = (format!("L{step}"), format!("A{step}"), format!("x{step}"));
        model.must(&ready, &asked, "true", &[&tries]);
        model.may(&asked, &ready, "true", &[]);
        model.must(&asked, &format!("L{}", step + 1), &format!("{tries} >= n - t"), &[]);
    }
    let claims = [
        ("asked", format!("[](L{size} > 0 -> x0 >= n - t)")),
        ("not_unreached", format!("[](L{size} == 0)")),
        ("not_terminating", format!("<>(L{size} > 0)")),
    ];
    model.text(3, &["L0"], &claims)
}

/// In each round a process may leave with 0 only before any has left with 1, and the other way round.
pub(super) fn latches(size: usize) -> String {
    let mut model = Model::default();
    for round in 0..size {
        let (now, next, left) = (pair("X", round), pair("X", round + 1), pair("left", round));
        for (own, other) in [(0, 1), (1, 0)] {
            now.iter().for_each(|from| {
                model.must(from, &next[own], &format!("{} < 1", left[other]), &[&left[own]])
            });
        }
    }
    let claims = [
        ("agreement", format!("[](X0_{size} == 0 || X1_{size} == 0)")),
        ("stability", format!("[](X0_{size} > 0 -> [](X1_{size} == 0))")),
        ("not_validity", format!("X1_0 == 0 -> [](X1_{size} == 0)")),
    ];
    model.text(3, &INPUTS, &claims)
}
