//! The steps of the search, from the module to its checked abstraction.

use super::found::{Abstraction, Obstacle};
use super::names::Names;
use super::rules::Writer;
use super::shape::Shape;
use super::vocabulary::Vocabulary;
use super::{crashes, outcomes, probe};
use crate::engine::{Outcome, Prepared, Want};
use crate::limits::{Budget, Options};
use crate::model::{Automaton, GlobalRuleId, ReplacementBuilder, RuleId, Shared};
use crate::replacement::Goal;
use crate::solver::{Solver, supervise};
use crate::verdict::{Error, Stop, Unknown, Verdict};

impl Automaton {
    /// Finds global rules that take the processes from its initial to its final locations in one
    /// step, proves them faithful, and decides whether they are exact.
    ///
    /// # Errors
    ///
    /// If nothing satisfies the assumptions or the initial conditions.
    pub fn find_abstraction(
        &self,
        options: &Options,
    ) -> Result<Verdict<Abstraction, Obstacle>, Error> {
        let module = self.clone();
        supervise(options, move |budget| abstraction_of(&module, budget))
            .or_else(Stop::into_verdict)
    }

    /// Finds the abstraction of a module instance, such as `"weak"` or the nested `"graded.weak"`.
    /// [`replace_module`](Self::replace_module) applies it.
    ///
    /// # Errors
    ///
    /// If there is no such instance, and those of [`find_abstraction`](Self::find_abstraction).
    pub fn find_abstraction_of(
        &self,
        instance: &str,
        options: &Options,
    ) -> Result<Verdict<Abstraction, Obstacle>, Error> {
        let (outer, rest) = self.instance_at(instance)?;
        let rules = self.rules().iter().enumerate();
        let hosts = rules.filter(|(index, _)| !outer.rules.contains(index));
        let is_used = |&variable: &Shared| hosts.clone().any(|(_, rule)| rule.uses(variable));
        let used = outer.shared.iter().copied().filter(is_used);
        let (mut names, prefix) = (used.map(|id| self.shared_name(id)), format!("{instance}."));
        if let Some(name) = names.find(|name| name.starts_with(&prefix)) {
            return Ok(Verdict::Violated(Obstacle::SharedVariable(name.to_owned())));
        }
        let module = Self::from(outer.module.clone());
        let Some(rest) = rest else { return module.find_abstraction(options) };
        Ok(match module.find_abstraction_of(rest, options)? {
            Verdict::Violated(Obstacle::SharedVariable(name)) => {
                Verdict::Violated(Obstacle::SharedVariable(format!("{}.{name}", outer.name)))
            }
            verdict => verdict,
        })
    }
}

fn abstraction_of(
    module: &Automaton,
    budget: &Budget,
) -> Result<Verdict<Abstraction, Obstacle>, Stop> {
    let prepared = Prepared::new(module, budget)?;
    let mut shape = Shape::new(module, &prepared.system)?;
    if let Some(cycle) = &prepared.cycle {
        return Err(Unknown::Unsupported(format!("the module is not layered: {cycle}")).into());
    }
    if let Outcome::Run(run) =
        prepared.find(&shape.half_done().eventually(), Want::Least, None, budget)?
    {
        return Ok(Verdict::Violated(Obstacle::Unsynchronised(run)));
    }
    let probe = probe::probe(module, &mut shape)?;
    let prepared = probe.map_or(Ok(prepared), |probe| Prepared::new(&probe, budget))?;
    let budgets = crashes::budgets(module, &shape);
    let mut space = prepared.system.space.clone();
    let vocabulary = Vocabulary::new(module, &shape, &budgets, &mut space);
    let outcomes = outcomes::outcomes(&prepared, &shape, &vocabulary, &space, budget)?;
    if outcomes.is_empty() {
        return Ok(Verdict::Violated(Obstacle::NoExit));
    }

    let (mut step, mut names) = (hollow(module, &shape, &budgets), Names::new(module));
    for crashed in shape.crashed.clone() {
        let waiting =
            crashes::add_rules(&mut step, &mut names, (module, &shape), &budgets, crashed);
        shape.stand_ins.insert(crashed, waiting);
    }
    let mut solver = Solver::new(budget);
    solver.assert(&(prepared.system.start.clone() & space.definitions()));
    let mut writer = Writer { automaton: module, shape: &shape, vocabulary: &vocabulary, solver };
    writer.rules(outcomes, &mut names)?.into_iter().for_each(|rule| step.global_rule(rule));

    let replacement = step.build()?;
    let added = match replacement.check_within(Goal::Exact, None, budget)? {
        Verdict::Holds(_) => None,
        Verdict::Violated(gap) if gap.is_added() => Some(gap),
        Verdict::Violated(gap) => {
            if shape.entries.iter().all(|&entry| gap.run().last().count(entry) == 0) {
                return Err(Stop::internal(format!("the rules found miss a run. {gap}")));
            }
            return Ok(Verdict::Violated(Obstacle::Unfinished(gap.run().clone())));
        }
        Verdict::Unknown(why) => return Err(why.into()),
        Verdict::Bounded(_) => return Err(Stop::internal("a layered check was not complete")),
    };
    Ok(Verdict::Holds(Abstraction { replacement, added }))
}

/// The module without its rules, its inner locations and all variables but `budgets`.
fn hollow(module: &Automaton, shape: &Shape, budgets: &[Shared]) -> ReplacementBuilder {
    let mut step = module.replace(format!("{}Step", module.name()));
    shape.inner.iter().for_each(|&location| step.remove_location(location));
    let others = module.shared().filter(|variable| !budgets.contains(variable));
    others.for_each(|variable| step.remove_shared(variable));
    (0..module.rules().len()).for_each(|index| step.remove_rule(RuleId::new(index)));
    (0..module.global_rules().len())
        .for_each(|index| step.remove_global_rule(GlobalRuleId::new(index)));
    step
}
