//! The writer. Reading its output gives the same automaton, with any modules written out in place.
//!
//! It uses an extension of ByMC's format only for a part that has no other spelling.

use itertools::Itertools;
use tas_core::model::{ClaimKind, Formula, GlobalRule, Resting, Rule, Syntax, Term, Update};

use super::text::{is_name_part, is_name_start};
use crate::Automaton;

/// A name that a model file cannot hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{name}` cannot be a name in a model file; use letters, digits, `_` and `.`")]
pub struct WriteError {
    /// The name.
    pub name: String,
}

/// An automaton as the text of a model file.
///
/// # Errors
///
/// If one of its names is not a name in that format.
pub fn write(automaton: &Automaton) -> Result<String, WriteError> {
    if let Some(name) = unwritable_name(automaton) {
        return Err(WriteError { name: name.to_owned() });
    }
    let name = |term: &Term| automaton.term_name(term).to_owned();
    let syntax = Syntax { name: &name, arrow: "->", always: "[]", eventually: "<>" };
    let formulas =
        |all: &[Formula]| all.iter().map(|formula| syntax.formula(formula)).collect_vec();

    let mut text = format!("ta {} {{\n", automaton.name());
    let shared = automaton.shared().map(|variable| automaton.shared_name(variable)).join(", ");
    let parameters =
        automaton.parameters().map(|parameter| automaton.parameter_name(parameter)).join(", ");
    let rest = if automaton.resting() == Resting::Anywhere { "anywhere" } else { "" };
    for (word, list) in [("shared", &*shared), ("parameters", &parameters), ("rest", rest)] {
        if !list.is_empty() {
            text += &format!("  {word} {list};\n");
        }
    }

    let locations =
        automaton.locations().map(|location| (location, automaton.location_name(location)));
    let empty = locations.clone().filter(|(location, _)| !automaton.is_initial(*location));
    let mut init = formulas(automaton.init());
    init.extend(empty.map(|(_, name)| format!("{name} == 0")));
    let claims = automaton.claims().iter().map(|claim| {
        let word = if claim.kind == ClaimKind::Witness { "witness " } else { "" };
        format!("{word}{}: {}", claim.name, syntax.formula(&claim.formula))
    });
    let actions = automaton.global_rules().iter().map(|rule| global_rule(&syntax, rule));
    for (section, items) in [
        ("assumptions", formulas(automaton.assumptions())),
        ("locations", locations.map(|(id, name)| format!("{name}: [{}]", id.index())).collect()),
        ("inits", init),
        ("rules", automaton.rules().iter().map(|local| rule(&syntax, local)).collect()),
        ("actions", actions.collect()),
        ("fairness", formulas(automaton.fairness())),
        ("specifications", claims.collect()),
    ] {
        // The other tools need their own sections, and do not know ours.
        if !items.is_empty() || !matches!(section, "actions" | "fairness") {
            let lines = items.iter().format_with("", |item, f| f(&format_args!("    {item};\n")));
            text += &format!("\n  {section} ({}) {{\n{lines}  }}\n", items.len());
        }
    }
    Ok(text + "}\n")
}

fn unwritable_name(automaton: &Automaton) -> Option<&str> {
    let is_label = |name: &str| name.chars().all(is_name_part);
    let is_name = |name: &str| name.starts_with(is_name_start) && is_label(name);
    let mut variables = automaton.terms().map(|term| automaton.term_name(&term));
    let local = automaton.rules().iter().map(|rule| rule.name.as_str());
    let mut rules = local.chain(automaton.global_rules().iter().map(|rule| rule.name.as_str()));
    let mut claims = automaton.claims().iter().map(|claim| claim.name.as_str());
    Some(automaton.name())
        .filter(|name| !is_name(name))
        .or_else(|| variables.find(|&name| !is_name(name) || matches!(name, "true" | "false")))
        .or_else(|| rules.find(|name| !is_label(name)))
        .or_else(|| claims.find(|name| name.is_empty() || !is_label(name)))
}

fn rule(syntax: &Syntax, rule: &Rule) -> String {
    let step = syntax.step(rule.from, rule.to);
    let must = rule.must.as_ref().map(|must| format!(" must ({})", syntax.formula(must)));
    let updates = rule.updates.iter().map(|&(variable, update)| {
        let name = (syntax.name)(&Term::Shared(variable));
        match update {
            Update::Add(by) if by < 0 => format!("{name}' == {name} - {};", by.unsigned_abs()),
            Update::Add(by) => format!("{name}' == {name} + {by};"),
            Update::Set(value) => format!("{name}' == {value};"),
        }
    });
    let (id, guard, must) = (id(&rule.name), syntax.formula(&rule.guard), must.unwrap_or_default());
    format!("{id}{step} when ({guard}){must} do {}", braces(updates))
}

fn global_rule(syntax: &Syntax, rule: &GlobalRule) -> String {
    let bounds =
        [&rule.low].into_iter().chain(&rule.high).map(|bound| syntax.linear(bound)).join(", ");
    let mut head = format!("{}{} ({bounds})", id(&rule.name), rule.kind.word());
    if rule.guard != Formula::TRUE {
        head += &format!(" when ({})", syntax.formula(&rule.guard));
    }
    if rule.must {
        head += " must";
    }
    format!("{head} {}", braces(syntax.moves(rule).map(|step| step + ";")))
}

fn id(name: &str) -> String {
    if name.is_empty() { String::new() } else { format!("{name}: ") }
}

fn braces(mut statements: impl Iterator<Item = String>) -> String {
    match statements.join(" ") {
        none if none.is_empty() => "{}".to_owned(),
        all => format!("{{ {all} }}"),
    }
}
