//! An abstraction that was found, as a `replacement` to paste into `tas!`.

use std::fmt;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::found::Abstraction;
use crate::model::{Automaton, GlobalRule, Location, Move, Syntax, Term};
use crate::rust_source::{is_keyword, wrap};

/// What is left of a line inside `tas!`.
const WIDTH: usize = 96;

impl fmt::Display for Abstraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (module, step) = (self.replacement().original(), self.replacement().abstraction());
        let exact = if self.is_exact() { "#[exact]\n" } else { "" };
        let [new, old] = [step, module].map(|automaton| spelled(automaton.name()));
        writeln!(f, "{}{exact}replacement {new} for {old} {{", self.comment())?;
        let heads = [("remove", removed(module, step)), ("locations", lacking(step, module))];
        for (word, names) in heads.iter().filter(|head| !head.1.is_empty()) {
            for line in wrap(&format!("{word} {};", names.join(", "))).lines() {
                writeln!(f, "{}", line.replacen("    ", "", 1))?;
            }
        }
        writeln!(f)?;
        let name = |term: &Term| spelled(step.term_name(term));
        let syntax = Syntax::rust(&name);
        for rule in step.rules() {
            let end = if rule.updates.is_empty() { ";" } else { "" };
            writeln!(f, "    rule {}{end}", syntax.rule(rule))?;
        }
        step.global_rules().iter().try_for_each(|rule| write_global_rule(f, &syntax, rule))?;
        write!(f, "}}")
    }
}

/// A name as it is written in `tas!`.
fn spelled(name: &str) -> String {
    name.split('.')
        .map(|part| if is_keyword(part) { format!("r#{part}") } else { part.into() })
        .join(".")
}

/// The locations and variables of `one` that `other` lacks.
fn lacking(one: &Automaton, other: &Automaton) -> Vec<String> {
    let theirs: FxHashSet<_> = other.terms().map(|term| other.term_name(&term)).collect();
    let ours = one.terms().map(|term| one.term_name(&term));
    ours.filter(|name| !theirs.contains(name)).map(spelled).collect()
}

/// What to `remove`: the names that `step` lacks, and the rules that do not go with them.
fn removed(module: &Automaton, step: &Automaton) -> Vec<String> {
    let name = |location: Location| module.location_name(location);
    let stays = |location: Location| {
        step.locations().any(|kept| step.location_name(kept) == name(location))
    };
    let local = module.rules().iter().filter(|rule| stays(rule.from) && stays(rule.to));
    let local = local.map(|rule| [rule.from, rule.to].map(name).map(spelled).join(" => "));
    let global = module.global_rules().iter();
    let global = global.filter(|rule| rule.moves().all(|step| stays(step.from) && stays(step.to)));
    let rules = local.chain(global.map(|rule| spelled(&rule.name)));
    lacking(module, step).into_iter().chain(rules.unique()).collect()
}

/// On one line if it fits, and with one statement for the locations that have the same targets.
fn write_global_rule(
    f: &mut fmt::Formatter<'_>,
    syntax: &Syntax,
    rule: &GlobalRule,
) -> fmt::Result {
    let list = |all: &[Location]| all.iter().map(|&one| syntax.location(one)).join(" | ");
    let statements = |verb: &str, moves: &[Move]| {
        let targets = moves.chunk_by(|one, other| one.from == other.from);
        let targets =
            targets.map(|moves| (moves.iter().map(|step| step.to).collect_vec(), moves[0].from));
        let sources = targets.into_group_map().into_iter().sorted_by_key(|group| group.1[0]);
        sources.map(|(to, from)| format!("{verb} {} => {};", list(&from), list(&to))).collect_vec()
    };
    let moves = [statements("send", &rule.sends), statements("recv", &rule.receives)].concat();
    let head = format!("    global {} {{", syntax.global_head(&rule.name, rule));
    match format!("{head} {} }}", moves.join(" ")) {
        line if line.len() <= WIDTH => writeln!(f, "{line}"),
        _ => writeln!(f, "{head}\n        {}\n    }}", moves.join("\n        ")),
    }
}
