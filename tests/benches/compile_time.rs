//! How long a crate with one large `tas!` takes to compile, in a debug build with its tests.
//!
//! With the argument `automata`, `chains`, `networks` or `protocols` it times only those.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// An automaton of named rules with guards that mostly differ, in an environment of another block.
fn automaton(rules: usize) -> String {
    let (locations, variables) = (rules / 20 + 2, 20);
    let list = |prefix: &str, count| {
        (1..count).fold(String::new(), |all, index| all + &format!("{prefix}{index}, "))
    };
    let mut text = format!(
        "use tas_runtime::tas;
        tas! {{ pub environment E(n, t, f) {{ assume n > 3 * t && t >= f; processes n - f; }} }}
        tas! {{ pub automaton Large in E {{
            initial L0; locations {}; shared x0, {};
            property bounded: always(L1 <= n);\n",
        list("L", locations),
        list("x", variables),
    );
    for rule in 0..rules {
        let from = rule % (locations - 1);
        let [a, b, c] = [1, 7, 131].map(|stride| rule / stride % variables);
        let guard = format!("x{a} + f >= n - t && (x{b} < {} * t + 1 || x{c} >= 1)", rule % 9);
        _ = writeln!(text, "rule r{rule}: L{from} => L{} if {guard} {{ x{c} += 1; }}", from + 1);
    }
    text + "} }\n"
}

/// A row of modules of ten rules, and a `with` that replaces each by one step.
fn chain(rules: usize) -> String {
    let each = |count, text: &dyn Fn(usize) -> String| (1..=count).map(text).collect::<String>();
    let (modules, inner) = (rules / 10, each(9, &|at| format!("P{at}, ")));
    let steps = each(10, &|at| format!("rule P{} => P{at} if x >= {at} - 1 {{ x += 1; }}", at - 1));
    let instances =
        each(modules, &|at| format!("module m{at}: M {{ P0: L{}, P10: L{at} }}", at - 1));
    let locations = each(modules, &|at| format!("L{at}, "));
    let links = each(modules, &|at| format!("m{at}: Step, "));
    format!(
        "tas_runtime::tas! {{
            environment E(n) {{ processes n; }}
            automaton M in E {{ initial P0; locations {inner} P10; shared x; {steps} }}
            replacement Step for M {{ remove {inner} x; global each go(n..) {{ send P0 => P10; }} }}
            automaton Row in E {{ initial L0; locations {locations}; {instances} }}
            automaton Steps = Row with {links};
        }}"
    )
}

/// A protocol whose rules each have a choice, two counts, an update and a broadcast.
fn protocol(rules: usize) -> String {
    let mut text = "use tas_runtime::{Finite, tas};
        #[derive(Clone, Copy, Debug, PartialEq, Finite)]
        pub enum Message { Echo(bool), Ready(bool) }
        use Message::*;
        tas! { pub environment E(n, t) { assume n > 3 * t; } }
        tas! { pub protocol Large in E {
            messages Message;
            property agreement: always(agree(|p: Node| p.value));
            role Node { processes n; byzantine t; state value: Option<bool> = None;\n"
        .to_owned();
    for rule in 0..rules {
        let guard = format!("received(Echo(v)) >= n - t || received(Ready(v)) > t + {rule}");
        let send = ["Echo", "Ready"][rule % 2];
        _ = writeln!(
            text,
            "rule r{rule} for v in bool::values() if {guard} {{ value = Some(v); broadcast({send}(v)); }}"
        );
    }
    text + "} } }\n"
}

/// A ring of processes whose rules each have a guard and an update.
fn network(rules: usize) -> String {
    let rule =
        |rule| format!("rule r{rule} if left && count == {} {{ right = !right; }}\n", rule % 8);
    let rules: String = (0..rules).map(rule).collect();
    format!(
        "tas_runtime::tas! {{
            process Node {{ state count: u8 in 0..8 = 0; port left, right: bool = false; {rules} }}
            network Ring = ring(Node, left <=> right) {{
                property low: always(|node: Node| node.count < 8);
            }}
        }}"
    )
}

/// The processor time of the processes that this one has waited for.
fn seconds_of_children() -> io::Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_milliseconds() as f64 / 1000.0)
}

fn main() -> io::Result<()> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compile-time");
    fs::create_dir_all(root.join("src"))?;
    let manifest = format!(
        "[package]\nname = 'large'\nedition = '2024'\n[workspace]\n\
         [dependencies]\ntas-runtime = {{ path = {:?} }}\n",
        workspace.join("tas-runtime"),
    );
    fs::write(root.join("Cargo.toml"), manifest)?;
    fs::copy(workspace.join("Cargo.lock"), root.join("Cargo.lock"))?;
    let compile = |source: String| {
        fs::write(root.join("src/lib.rs"), source)?;
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["test", "--lib", "--no-run", "--quiet"]).env("CARGO_INCREMENTAL", "0");
        let started = seconds_of_children()?;
        match cargo.current_dir(&root).status()?.success() {
            true => Ok(seconds_of_children()? - started),
            false => Err(io::Error::other("the crate did not compile")),
        }
    };
    // The first build is that of the dependencies.
    compile(automaton(1))?;
    let only = env::args().skip(1).find(|word| !word.starts_with('-'));
    let kinds = [
        ("automata", automaton as fn(_) -> _, [10, 1_000, 7_000, 70_000]),
        ("chains", chain, [10, 600, 2_000, 6_000]),
        ("networks", network, [2, 10, 100, 1_000]),
        ("protocols", protocol, [2, 10, 100, 1_000]),
    ];
    for (kind, source, sizes) in kinds {
        if only.as_ref().is_none_or(|only| only == kind) {
            println!("| Rules of {kind} | Processor seconds |\n|---:|---:|");
            for rules in sizes {
                let least = compile(source(rules))?.min(compile(source(rules))?);
                println!("| {rules} | {least:.2} |");
            }
        }
    }
    Ok(())
}
