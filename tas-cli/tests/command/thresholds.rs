//! `tas solve` and `tas when`

use std::fs;
use std::path::Path;

use itertools::Itertools;
use serde_json::Value;

use crate::{Folder, Ran, VOTE};

/// The vote, which may be decided once `z * votes` reaches `a * n + b`.
fn template(bounds: &str) -> Folder {
    let text = VOTE
        .replace("parameters n;", "parameters n; unknowns a, b, z; define ALL == a * n + b;")
        .replace("n >= 2;", &format!("n >= 2; {bounds}"))
        .replace("votes >= n", "z * votes >= ALL")
        .replace("undecided: [](decided == 0);", "");
    Folder::new().with("t.ta", text)
}

const BOUNDS: &str = "0 <= a; a <= 2; -3 <= b; b <= 3;";

#[test]
fn solutions_are_printed_as_defines_or_as_json() {
    let folder = template(&format!("{BOUNDS} 1 <= z; z <= 2;"));
    let ran = folder.tas("solve t.ta");
    let expected = "ALL = n, z = 1\nALL = 2 * n - 1, z = 2\nALL = 2 * n, z = 2\n";
    assert_eq!((ran.status, &*ran.out, &*ran.err), (0, expected, ""));
    let json = folder.tas("solve t.ta --json").out;
    assert_eq!(json.lines().nth(1), Some(r#"{"a":2,"b":-1,"z":2}"#));
    assert_eq!(template(&format!("{BOUNDS} z == 1;")).tas("solve t.ta").out, "ALL = n\n");
}

#[test]
fn solutions_that_a_division_makes_equal_are_printed_once() {
    let folder = template("0 <= a; a <= 2; 0 <= b; b <= 3; z == 1;");
    let halved = folder.read("t.ta").replace("a * n + b", "(a * n + b) / 2");
    let folder = folder.with("t.ta", halved);
    assert_eq!(folder.tas("solve t.ta").out, "ALL = n\n");
    assert_eq!(folder.tas("solve t.ta --json").out.lines().count(), 2);
}

#[test]
fn the_status_tells_no_solution_from_an_incomplete_list() {
    let folder = template(&format!("{BOUNDS} z == 3;"));
    let ran = folder.tas("solve t.ta --json");
    assert!(ran.status == 1 && ran.out.is_empty() && ran.err.contains("no solution"), "{ran:?}");
    let ran = folder.tas("solve t.ta --timeout 0");
    assert!(ran.status == 3 && ran.err.contains("may be incomplete"), "{ran:?}");
}

#[test]
fn bad_templates_are_refused_by_name() {
    let solve = |bounds: &str| template(&format!("{BOUNDS} {bounds}")).tas("solve t.ta");
    solve("z >= 1;").assert_refused("the unknown `z` has no bounds");
    solve("z <= -500000;").assert_refused("the unknown `z` has no bounds");
    solve("z == 1; z * ALL > 0;").assert_refused("multiplies the unknowns `z` and `b`");
    solve("z == 1; a * n * n > 0;").assert_refused("a product is not linear");
    solve("z == 1; n < 0;").assert_refused("no parameters satisfy the assumptions");
    solve("z == 1; n + z < 0;").assert_refused("no parameters satisfy the assumptions");
    template("").tas("check t.ta").assert_refused("`tas solve`");
    Folder::new().tas("solve vote.ta").assert_refused("nothing to solve");
}

#[test]
fn when_prints_one_line() {
    let folder = Folder::new().with("five.ta", VOTE.replace("votes >= n", "votes >= 5"));
    let when = |line: &str| folder.tas(&format!("when {line}"));
    for (line, condition) in [
        ("five.ta --property patient", "n <= 5\n"),
        ("five.ta --property ends", "n >= 5\n"),
        ("vote.ta --property patient", "true\n"),
        ("vote.ta --property undecided", "false\n"),
    ] {
        let ran = when(line);
        assert_eq!((ran.status, &*ran.out, &*ran.err), (0, condition, ""));
    }
    when("vote.ta --property patent").assert_refused("did you mean `patient`?");
    let ran = when("five.ta --property patient --timeout 0");
    assert!(ran.status == 3 && ran.out == "true\n" && ran.err.contains("necessary"), "{ran:?}");
}

#[test]
#[ignore = "needs TAS_SHARED"]
fn the_published_templates_have_the_expected_solutions() {
    let shared = std::env::var_os("TAS_SHARED").expect("TAS_SHARED is set");
    let folder = Path::new(&shared).join("synthesis");
    let table = fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let rows = table.lines().skip(1).map(|row| row.split_once('\t').unwrap()).collect_vec();
    assert_eq!(rows.len(), 8);
    for (file, solutions) in rows {
        let entry = |text: &str| {
            let (name, value) = text.split_once('=').unwrap();
            (name.to_owned(), Value::from(value.parse::<i64>().unwrap()))
        };
        let solutions = solutions.split_terminator("; ");
        let expected = solutions.map(|row| Value::Object(row.split(' ').map(entry).collect()));
        let expected = expected.collect_vec();
        let ran = Ran::of(Folder::new().command("solve --json").arg(folder.join(file)));
        assert_eq!((ran.status, ran.json()), (i32::from(expected.is_empty()), expected), "{file}");
    }
}
