//! `tas check`: what it selects, what it prints and how it exits.

use itertools::Itertools;
use serde_json::json;

use crate::{Folder, Ran, VOTE};

/// Processes go back and forth for ever.
const SWING: &str = "ta Swing {
  parameters n;
  assumptions { n >= 1; }
  locations { left: [0]; right: [1]; }
  inits { left == n; right == 0; }
  actions { there: each (1) { send left -> right; }; back: each (1) { send right -> left; }; }
  specifications { conserved: [](left + right == n); }
}";

#[test]
fn verdicts_come_in_the_order_of_the_file() {
    for jobs in [1, 3] {
        let ran = Folder::new().tas(&format!("check vote.ta --json --jobs {jobs}"));
        assert_eq!(ran.verdicts(), ["patient holds", "undecided violated", "ends holds"]);
        assert_eq!((ran.status, &*ran.err), (1, ""));
    }
}

#[test]
fn a_violation_is_printed_with_its_run() {
    insta::assert_snapshot!(Folder::new().tas("check vote.ta --property undecided").out);
}

#[test]
fn json_has_its_keys_in_a_fixed_order() {
    let out = Folder::new().tas("check vote.ta --json").out;
    let lines = out.lines().map(|line| line.split_once(r#","seconds":"#).unwrap()).collect_vec();
    assert_eq!(lines[0].0, r#"{"file":"vote.ta","property":"patient","verdict":"holds""#);
    assert!(lines[0].1.trim_end_matches('}').parse::<f64>().is_ok());
    let (_, trace) = lines[1].1.split_once(',').unwrap();
    insta::assert_snapshot!(trace.replace(r##"{"#meta""##, "\n{\"#meta\""));
}

#[test]
fn json_has_the_notes_of_a_run() {
    let text = "ta Idle { parameters n; rest anywhere; assumptions { n > 0; } locations { A; B; }
        inits { A == n; B == 0; } rules { A -> B when (true) do {}; } specifications { p: <>(B > 0); } }";
    let lines = Folder::new().with("idle.ta", text).tas("check idle.ta --json").json();
    assert!(lines[0]["notes"][0].as_str().unwrap().contains("no fairness is stated"), "{lines:?}");
}

#[test]
fn properties_are_selected_by_name_and_kind() {
    let folder = Folder::new();
    let ran = folder.tas("check vote.ta --json --property ends --property patient");
    assert_eq!((ran.status, ran.verdicts().join(", ")), (0, "patient holds, ends holds".into()));
    assert_eq!(folder.tas("check vote.ta --json --kind liveness").verdicts(), ["ends holds"]);
    assert_eq!(folder.tas("check vote.ta --json --kind safety").verdicts().len(), 2);
    folder.tas("check vote.ta --property patent").assert_refused("did you mean `patient`?");
    folder.tas("check vote.ta --property ends --kind safety").assert_refused("of that kind");
}

#[test]
fn a_command_that_checks_nothing_is_refused() {
    let folder = Folder::new().with("swing.sta", SWING);
    folder.tas("check vote.sta").assert_refused("no property was checked");
    folder.tas("check swing.sta --kind liveness").assert_refused("no property was checked");
    let ran = folder.tas("check vote.sta vote.ta --property patient");
    assert!(ran.status == 0 && ran.err.contains("vote.sta: there is no property"), "{ran:?}");
}

#[test]
fn a_witness_holds_if_some_run_shows_it() {
    let claims = "witness decides: <>(decided > 0); witness more: <>(votes > n); ends:";
    let folder = Folder::new().with("w.sta", VOTE.replace("ends:", claims));
    let ran = folder.tas("check w.sta --json --property decides --property more");
    assert_eq!(ran.verdicts(), ["decides holds", "more violated"]);
    assert_eq!(ran.json()[0]["trace"]["states"][0]["idle"], json!({ "#bigint": "2" }));
    assert_eq!(folder.tas("check w.sta --property more").out.matches("no run shows").count(), 1);
}

#[test]
fn what_is_not_decided_has_status_3() {
    let folder = Folder::new().with("swing.sta", SWING);
    let ran = folder.tas("check swing.sta --json --bound 2");
    assert_eq!((ran.status, ran.verdicts()), (3, vec!["conserved bounded".into()]));
    assert_eq!(ran.json()[0]["cause"], "bound");
    let ran = folder.tas("check vote.ta --json --property patient --timeout 0");
    assert_eq!((ran.status, ran.verdicts()), (3, vec!["patient unknown".into()]));
    assert!(ran.json()[0]["reason"].as_str().unwrap().contains("time limit"));
    assert!(ran.json()[0]["cause"] == "timeout" && ran.err.contains("time limit"));
    assert_eq!(folder.tas("check swing.sta vote.ta --bound 2 --kind safety").status, 1);
}

#[test]
fn bad_input_has_status_2_and_spoils_no_other_verdict() {
    let folder = Folder::new()
        .with("typo.ta", VOTE.replace("votes >= n", "vtes >= n"))
        .with("premise.ta", VOTE.replace("patient:", "empty: n < 2 -> [](idle > 0); patient:"));
    let ran = folder.tas("check typo.ta missing.ta vote.ta --json");
    ran.assert_refused("did you mean `votes`?\n --> typo.ta:9:31");
    ran.assert_refused("cannot read missing.ta");
    assert_eq!(ran.verdicts().len(), 3);
    let ran = folder.tas("check premise.ta --json");
    ran.assert_refused("premise.ta: empty: vacuous");
    assert_eq!(
        ran.verdicts(),
        ["empty unknown", "patient holds", "undecided violated", "ends holds"]
    );
    for usage in ["", "check", "check vote.ta --jobs 0", "check vote.ta --timeout=-1", "check ."] {
        assert_eq!(folder.tas(usage).status, 2, "{usage}");
    }
}

#[test]
fn a_free_start_is_warned_of_and_comments_may_be_in_any_encoding() {
    let text = [b"/* gr\xf6\xdfer */", VOTE.replace("votes == 0;", "").as_bytes()].concat();
    let ran = Folder::new().with("free.ta", text).tas("check free.ta --json --property patient");
    assert_eq!(ran.verdicts(), ["patient violated"]);
    assert!(ran.err.starts_with("warning: free.ta: `inits` does not mention `votes`"));
}

#[test]
fn properties_are_proved_through_an_abstraction() {
    let text = VOTE.replace("patient:", "few: [](decided <= n); patient:");
    let folder = Folder::new().with("few.ta", text).with("swing.sta", SWING);
    let ran = folder.tas("check few.ta --via vote.sta --json --property few --property undecided");
    assert_eq!(ran.verdicts(), ["few holds", "undecided violated"]);
    folder.tas("check vote.ta --via swing.sta").assert_refused("swing.sta cannot replace vote.ta");
}

#[test]
fn a_run_found_through_an_abstraction_keeps_its_note() {
    // The shortest run of the smallest instance has millions of steps.
    let shuttle = "ta Shuttle {
      shared trips;
      parameters n;
      assumptions { n >= 1; }
      locations { near; far; home; }
      inits { near == n; far == 0; home == 0; trips == 0; }
      rules {
        near -> far when (true) do { trips' == trips + 1; };
        far -> near when (true) do { };
        near -> home when (trips >= 9000000) do { };
      }
      specifications { away: [](home == 0); }
    }";
    let folder = Folder::new().with("shuttle.ta", shuttle);
    let ran = folder.tas("check shuttle.ta --via shuttle.ta --timeout 6");
    assert_eq!(ran.status, 1);
    assert!(ran.out.contains("may not be the smallest"), "{}", ran.out);
}

#[test]
fn colour_is_for_terminals_and_obeys_no_color() {
    let folder = Folder::new();
    let coloured = |settings: &[&str]| {
        let mut command = folder.command("check vote.ta --property patient");
        Ran::of(command.envs(settings.iter().map(|it| (it, "1")))).out.contains('\u{1b}')
    };
    assert!(
        !coloured(&[])
            && coloured(&["CLICOLOR_FORCE"])
            && !coloured(&["CLICOLOR_FORCE", "NO_COLOR"])
    );
}
