//! Rules that can never fire. Such a rule is usually a slip, which makes properties hold trivially.

use std::collections::BTreeSet;
use std::fmt;

use itertools::{Either, Itertools};

use super::proof::{Proof, Subject};
use crate::engine::{Outcome, Prepared, Want};
use crate::limits::{Budget, Options};
use crate::model::{Automaton, Formula, GlobalRuleId, RuleId};
use crate::solver::supervise;
use crate::trace::Trace;
use crate::verdict::{Error, Stop, Unknown, Verdict};

/// The rules of an automaton that no run can take, for any parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeadRules {
    automaton: Automaton,
    local: Vec<RuleId>,
    global: Vec<GlobalRuleId>,
}

impl DeadRules {
    /// The local ones.
    pub fn local(&self) -> &[RuleId] {
        &self.local
    }

    /// The global ones.
    pub fn global(&self) -> &[GlobalRuleId] {
        &self.global
    }
}

/// One line for each rule, with where it was written.
impl fmt::Display for DeadRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let automaton = &self.automaton;
        let local = self
            .local
            .iter()
            .map(|&id| (automaton.describe_rule(id), automaton.rule(id).position()));
        let global = self.global.iter().map(|&id| automaton.global_rule(id));
        let global = global.map(|rule| (format!("`{}`", rule.name), rule.position()));
        let lines = local.chain(global).map(|(rule, position)| match position {
            Some(position) => format!("the rule {rule} can never fire  ({position})"),
            None => format!("the rule {rule} can never fire"),
        });
        write!(f, "{}", lines.format("\n"))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum AnyRule {
    Local(RuleId),
    Global(GlobalRuleId),
}

impl Automaton {
    /// Decides whether each of its own rules fires in some run. Those of its modules are left out,
    /// and so are those that allow dead code.
    ///
    /// The verdict is unknown if no rule was proved dead, but some were not seen to fire.
    ///
    /// # Errors
    ///
    /// If nothing satisfies the assumptions or the initial conditions.
    pub fn every_rule_can_fire(
        &self,
        options: &Options,
    ) -> Result<Verdict<Proof, DeadRules>, Error> {
        let automaton = self.clone();
        supervise(options, move |budget| dead_rules(&automaton, budget)).or_else(Stop::into_verdict)
    }
}

fn dead_rules(automaton: &Automaton, budget: &Budget) -> Result<Verdict<Proof, DeadRules>, Stop> {
    let prepared = Prepared::new(automaton, budget)?;
    let is_decidable = prepared.is_monotone_and_layered();
    let (mut open, mut dead, mut undecided) = (own_rules(automaton), Vec::new(), None);
    // A run to one of the last rules takes many earlier ones on its way. Dead rules come in crowds,
    // so the more are found, the more are asked about at once.
    let mut batch = 1;
    while !open.is_empty() {
        let asked = open.iter().rev().take(batch).copied().collect_vec();
        let some_enabled = Formula::any(asked.iter().map(|&rule| enabled(automaton, rule)));
        // An undecidable question must leave time for the others.
        let share = if is_decidable || open.len() == 1 { *budget } else { budget.half() };
        match prepared.find(&some_enabled.eventually(), Want::Any, None, &share) {
            Ok(Outcome::Run(trace)) => {
                strike_out(&trace, &mut open, budget)?;
                batch = batch.div_ceil(2);
                continue;
            }
            Ok(_) => {
                dead.extend(&asked);
                batch *= 2;
            }
            // It may have enough memory when it is repeated alone.
            Err(full @ Stop::Unknown(Unknown::Memory(_))) => return Err(full),
            Err(Stop::Unknown(why)) if budget.remaining().is_err() => {
                undecided = Some(why);
                break;
            }
            Err(Stop::Unknown(_)) if batch > 1 => {
                batch = 1;
                continue;
            }
            Err(Stop::Unknown(why)) => undecided = Some(why),
            Err(error) => return Err(error),
        }
        asked.iter().for_each(|rule| _ = open.remove(rule));
    }
    let (local, global): (Vec<_>, Vec<_>) =
        dead.into_iter().sorted().partition_map(|rule| match rule {
            AnyRule::Local(id) => Either::Left(id),
            AnyRule::Global(id) => Either::Right(id),
        });
    Ok(match local.is_empty() && global.is_empty() {
        true => undecided.map_or(Verdict::Holds(Proof::of(Subject::Firing)), Verdict::Unknown),
        false => Verdict::Violated(DeadRules { automaton: automaton.clone(), local, global }),
    })
}

/// Removes the rules that are enabled along `trace`, and where taking those rules leads.
fn strike_out(trace: &Trace, open: &mut BTreeSet<AnyRule>, budget: &Budget) -> Result<(), Unknown> {
    let automaton = trace.automaton();
    let sources = open.iter().flat_map(|&rule| {
        let sources = match rule {
            AnyRule::Local(id) => vec![automaton.rule(id).from],
            AnyRule::Global(id) => {
                automaton.global_rule(id).sends.iter().map(|send| send.from).collect()
            }
        };
        sources.into_iter().map(move |source| (source, rule))
    });
    let mut leaving = sources.into_group_map().into_iter().sorted().collect_vec();
    let mut configurations = trace.configurations().to_vec();
    while let Some(now) = configurations.pop() {
        budget.remaining()?;
        for (_, rules) in leaving.iter_mut().filter(|(source, _)| now.count(*source) > 0) {
            let enabled = rules.extract_if(.., |rule| match *rule {
                AnyRule::Local(id) => now.enables(automaton.rule(id)),
                AnyRule::Global(id) => now.enables_global(automaton.global_rule(id)),
            });
            for rule in enabled {
                open.remove(&rule);
                if let AnyRule::Local(id) = rule {
                    let rule = automaton.rule(id);
                    let most = now.stamina(rule, now.count(rule.from));
                    configurations.extend(
                        [1, most].into_iter().dedup().filter_map(|times| now.after(rule, times)),
                    );
                }
            }
        }
    }
    Ok(())
}

fn own_rules(automaton: &Automaton) -> BTreeSet<AnyRule> {
    let modules = automaton.instances();
    let local = automaton.rules().iter().enumerate().filter(|(index, rule)| {
        !rule.allows_dead_code() && !modules.iter().any(|module| module.rules.contains(index))
    });
    let global = automaton.global_rules().iter().enumerate().filter(|(index, rule)| {
        !rule.allows_dead_code()
            && !modules.iter().any(|module| module.global_rules.contains(index))
    });
    let local = local.map(|(index, _)| AnyRule::Local(RuleId::new(index)));
    local.chain(global.map(|(index, _)| AnyRule::Global(GlobalRuleId::new(index)))).collect()
}

/// The condition under which `rule` can fire.
fn enabled(automaton: &Automaton, rule: AnyRule) -> Formula {
    match rule {
        AnyRule::Local(id) => automaton.rule(id).enabled(),
        AnyRule::Global(id) => automaton.global_rule(id).enabled(automaton.locations().len()),
    }
}
