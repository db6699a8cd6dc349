//! How the runs of a system become traces of the user's automaton.

use itertools::Itertools;

use crate::logic::Var;
use crate::model::{Automaton, Formula, RuleId};
use crate::system::{Run, Space};
use crate::trace::{Configuration, Ending, Step, Trace};
use crate::verdict::{Stop, Unknown};

impl Run {
    /// Replays the run on `automaton` and confirms that it satisfies `formula`, fairly.
    pub fn replay(&self, automaton: &Automaton, formula: &Formula) -> Result<Trace, Stop> {
        // Steps are joined as far as `formula` stays visible.
        let joined = self.trace(automaton, &Formula::TRUE)?;
        let trace = if joined.shows(formula) { joined } else { self.trace(automaton, formula)? };
        if !trace.satisfies(formula) {
            return Err(Stop::internal(format!("this run does not show what it should:\n{trace}")));
        }
        match self.ending {
            _ if trace.can_end_so(formula) => Ok(trace),
            Ending::Loops(_) => {
                let why = "a loop keeps changing variables that the property compares both ways";
                Err(Unknown::Unsupported(why.to_owned()).into())
            }
            _ => Err(Stop::internal(format!("this run may not rest:\n{trace}"))),
        }
    }

    /// Picks an enabled rule for each firing, and ends steps where a comparison in `watched` changes.
    fn trace(&self, automaton: &Automaton, watched: &Formula) -> Result<Trace, Stop> {
        let space = Space::new(automaton);
        let values = |vars: &mut dyn Iterator<Item = Var>| {
            vars.map(|var| self.start[var.index()].unsigned_abs()).collect()
        };
        let start = Configuration::new(
            values(&mut space.parameter_vars()),
            values(&mut space.location_vars()),
            values(&mut space.shared_vars()),
        );
        let (prefix, cycle) = self.steps.split_at(match self.ending {
            Ending::Loops(start) => start,
            Ending::Open | Ending::Rests => self.steps.len(),
        });
        let (mut now, mut steps) = (start.clone(), Vec::new());
        let parallel = (0..automaton.rules().len()).map(RuleId::new);
        let parallel = parallel.into_group_map_by(|&rule| automaton.rule(rule).from);
        let mut take = |part: &[Step], steps: &mut Vec<Step>| {
            for step in part.iter().cloned().coalesce(join) {
                let (origin, mut left) = match step {
                    Step::Local { rule, times } => (automaton.rule(rule), times),
                    Step::Global { rule, ref counts } => {
                        now = now.after_global(automaton.global_rule(rule), counts)?;
                        steps.push(step);
                        continue;
                    }
                };
                while left > 0 {
                    let (id, rule) = parallel[&origin.from].iter().find_map(|&id| {
                        let rule = automaton.rule(id);
                        let same = (rule.to, &rule.updates) == (origin.to, &origin.updates);
                        (same && now.enables(rule)).then_some((id, rule))
                    })?;
                    let most = now.stamina(rule, left);
                    let times = now.first_change(rule, most, watched);
                    now = now.after(rule, times)?;
                    steps.push(Step::Local { rule: id, times });
                    left -= times;
                }
            }
            Some(steps.len())
        };
        let broken = || Stop::internal("the run that the checker found is not possible");
        let loop_start = take(prefix, &mut steps).ok_or_else(broken)?;
        take(cycle, &mut steps).ok_or_else(broken)?;
        let ending = if cycle.is_empty() { self.ending } else { Ending::Loops(loop_start) };
        Trace::replay(automaton, start, steps, ending)
            .map_err(|why| Stop::internal(why.to_string()))
    }
}

fn join(first: Step, second: Step) -> Result<Step, (Step, Step)> {
    match (&first, &second) {
        (&Step::Local { rule, times }, &Step::Local { rule: next, times: more })
            if rule == next && times.checked_add(more).is_some() =>
        {
            Ok(Step::Local { rule, times: times + more })
        }
        _ => Err((first, second)),
    }
}

impl Automaton {
    /// A local rule for a message, such as `` `vote: X0 => Voted` ``.
    pub(crate) fn describe_rule(&self, rule: RuleId) -> String {
        let rule = self.rule(rule);
        let text = self.with_syntax(|syntax| syntax.rule(rule));
        if rule.name.is_empty() { format!("`{text}`") } else { format!("`{}: {text}`", rule.name) }
    }
}
