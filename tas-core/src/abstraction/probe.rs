//! The *probe* of a module: a variant whose exits show from which entries their processes came.
//!
//! Where processes remember their input, it matters who gets to an exit, not only that some do.
//! The probe has a copy of such an exit for each set of entries that a rule into it serves.

use itertools::Itertools;

use super::names::Names;
use super::shape::Shape;
use crate::model::{Automaton, Location, ModelError, Rule, RuleId};

/// The probe, unless no exit needs copies. In `shape`, the copies take the place of their exits.
pub(super) fn probe(
    module: &Automaton,
    shape: &mut Shape,
) -> Result<Option<Automaton>, ModelError> {
    let (mut probe, mut names) = (module.replace(module.name()), Names::new(module));
    let is_plain = |exit: &Location| {
        let mut moves = module.global_rules().iter().flat_map(|rule| rule.moves());
        module.rules().iter().all(|rule| rule.from != *exit || rule.is_idle())
            && moves.all(|step| step.from != *exit && step.to != *exit)
    };
    for exit in shape.exits.iter().copied().filter(is_plain).collect_vec() {
        let rules = module.rules().iter().enumerate();
        let arrivals = rules.filter(|(_, rule)| rule.to == exit && rule.from != exit);
        let ways = arrivals.into_group_map_by(|(_, rule)| shape.entries_before(rule.from));
        if ways.len() < 2 {
            continue;
        }
        shape.exits.retain(|&other| other != exit);
        for (entries, rules) in ways.into_iter().sorted_by_key(|way| way.0.clone()) {
            let copy = probe.location(names.fresh(module.location_name(exit)));
            for (index, rule) in rules {
                probe.remove_rule(RuleId::new(index));
                probe.rule(Rule { to: copy, ..rule.clone().named("") });
            }
            shape.exits.push(copy);
            shape.paths.extend(entries.into_iter().map(|entry| (entry, copy)));
            shape.stand_ins.insert(copy, exit);
        }
    }
    if shape.stand_ins.is_empty() {
        return Ok(None);
    }
    Ok(Some(probe.build()?.abstraction().clone()))
}
