//! What the runs have reached.

use std::collections::BTreeSet;
use std::fmt;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::plan::Bench;
use super::system::System;
use crate::conform::code::Halt;
use crate::conform::monitor::{Blame, View};
use crate::conform::rules::{Table, Test};

/// What a test that passed has reached. It is a test, and no proof.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The name of the protocol.
    pub protocol: &'static str,
    /// The name of the role.
    pub role: &'static str,
    /// The number of runs.
    pub runs: u64,
    /// The number of events in them.
    pub events: u64,
    /// The parameters of the systems, as in `n = 4, t = 1`.
    pub sizes: Vec<String>,
    /// The rules of the role.
    pub rules: Vec<RuleReport>,
}

/// What a test has reached of one rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleReport {
    /// Its name.
    pub name: &'static str,
    /// The number of runs in which it explains something that the code did.
    pub runs: u64,
    /// Whether there are any. For a `may rule` it is enough that it was enabled.
    pub is_reached: bool,
    /// Whether the code was seen to wait for more messages than the rule needs, which then came.
    pub is_delayed: bool,
    /// Its comparisons of counts.
    pub thresholds: Vec<ThresholdReport>,
}

/// What a test has reached of one comparison.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ThresholdReport {
    /// The comparison, as in `received(Ready(v)) > 2 * t`.
    pub text: String,
    /// Whether a process was one message short of it.
    pub below: bool,
    /// Whether a process met it with none to spare.
    pub on: bool,
}

#[derive(Default)]
pub(super) struct Coverage {
    runs: u64,
    events: u64,
    taken: Vec<u64>,
    enabled: FixedBitSet,
    below: FixedBitSet,
    on: FixedBitSet,
    delayed: BTreeSet<&'static str>,
}

impl Coverage {
    pub fn note_run(&mut self, system: &System<'_>) {
        self.runs += 1;
        self.events += system.history.len() as u64;
        self.taken.resize(system.bench.role().optional.len(), 0);
        let monitors = system.processes.iter().map(|process| &process.monitor);
        let tested = monitors.filter(|monitor| monitor.role() == system.bench.subject.role);
        tested
            .flat_map(|monitor| monitor.taken.ones())
            .unique()
            .for_each(|rule| self.taken[rule] += 1);
    }

    pub fn note_enabled(&mut self, view: &View<'_>, table: &Table) {
        for outcome in &table.outcomes {
            if !self.enabled.contains(outcome.rule) && view.enables(outcome) {
                self.enabled.grow_and_insert(outcome.rule);
            }
        }
    }

    pub fn note_margin(&mut self, test: &Test, margin: i64) {
        let (Some(threshold), step) = (test.threshold, test.terms[0].1) else { return };
        if (-step..step).contains(&margin) {
            if margin < 0 { &mut self.below } else { &mut self.on }.grow_and_insert(threshold);
        }
    }

    pub fn note_delay(&mut self, system: &mut System<'_>, who: usize) -> Result<(), Halt> {
        let departure = system.watch(who, |monitor, scene, matches| {
            monitor.departure(scene, String::new(), &Blame::Rest, matches)
        })?;
        self.delayed.extend(departure.rule);
        Ok(())
    }

    pub fn report(&self, bench: &Bench, sizes: Vec<String>) -> Report {
        let (book, role) = (&bench.book, bench.role());
        let rules = role.program.rules.iter().enumerate().map(|(rule, named)| {
            let own = book.thresholds(bench.subject.role, rule).into_iter().map(|(at, text)| {
                ThresholdReport { text, below: self.below.contains(at), on: self.on.contains(at) }
            });
            let runs = self.taken.get(rule).copied().unwrap_or(0);
            RuleReport {
                name: named.name,
                runs,
                is_reached: runs > 0 || role.optional[rule] && self.enabled.contains(rule),
                is_delayed: self.delayed.contains(named.name),
                thresholds: own.collect(),
            }
        });
        let Self { runs, events, .. } = *self;
        let (protocol, rules) = (book.definition.name, rules.collect());
        Report { protocol, role: role.name(), runs, events, sizes, rules }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { protocol, role, runs, events, .. } = self;
        write!(
            f,
            "{role} followed {protocol} in {runs} runs with {events} events. This is a test, not a proof."
        )?;
        write!(f, "\nsizes: {}", self.sizes.join("; "))?;
        for rule in &self.rules {
            write!(f, "\nrule {}: ", rule.name)?;
            match (rule.runs, rule.is_reached) {
                (0, false) => f.write_str("never reached")?,
                (0, true) => f.write_str("enabled, but never taken")?,
                (runs, _) => write!(f, "taken in {runs} runs")?,
            }
            if rule.is_delayed {
                f.write_str(
                    "; the code waits for more messages than it needs, but they always came",
                )?;
            }
            for ThresholdReport { text, below, on } in &rule.thresholds {
                let reached = match (below, on) {
                    (true, true) => "one below and exactly on",
                    (true, false) => "only one below",
                    (false, true) => "only exactly on",
                    (false, false) => "never near",
                };
                write!(f, "\n    {text}: {reached}")?;
            }
        }
        Ok(())
    }
}
