//! Counts of honest senders, liars and crashes, written with as few counters as will do.

use tas_core::logic::{Prop, Sum, Var};

use super::graph::{Graph, Source};
use super::quantity::{Quantity, Senders};
use super::stage::Stage;
use crate::language::Set;

impl Graph<'_> {
    /// The number of liars of `role` in `stage`.
    pub fn liars(&mut self, role: usize, stage: Stage) -> Sum {
        let round = self.sizes[role].is_fresh.then(|| stage.round());
        match self.sizes[role].byzantine {
            Some(_) => self.vocabulary.sum(Quantity::Faulty { role, round }),
            None => Sum::default(),
        }
    }

    /// The processes that do not lie.
    pub fn honest(&mut self, role: usize, stage: Stage) -> Sum {
        self.sizes[role].processes.clone() - self.liars(role, stage)
    }

    /// The processes that crashed before `stage`.
    pub fn crashed_before(&mut self, role: usize, stage: Stage) -> Sum {
        let size = &self.sizes[role];
        let past = stage.past().into_iter().filter(|_| size.crash.is_some() && !size.is_fresh);
        Sum::of(past.map(|round| self.vocabulary.var(Quantity::Crashed { role, round })))
    }

    /// The counter of the processes that crashed in `stage`, if any may.
    pub fn crashed_in(&mut self, role: usize, stage: Stage) -> Option<Var> {
        let crashed = Quantity::Crashed { role, round: stage.round() };
        self.sizes[role].crash.is_some().then(|| self.vocabulary.var(crashed))
    }

    /// The processes that crashed in `stage` or before.
    pub fn crashed_by(&mut self, role: usize, stage: Stage) -> Sum {
        Sum::of(self.crashed_in(role, stage)) + self.crashed_before(role, stage)
    }

    /// How many processes of `role` may crash.
    pub fn most_crashes(&self, role: usize) -> Sum {
        self.sizes[role].crash.clone().unwrap_or_default()
    }

    /// That there are no more liars in `stage` than the protocol allows.
    pub fn bound_on_liars(&mut self, role: usize, stage: Stage) -> Prop {
        let (liars, size) = (self.liars(role, stage), &self.sizes[role]);
        let Some(most) = &size.byzantine else { return Prop::TRUE };
        liars.clone().at_most(most) & liars.at_most(&size.processes)
    }

    fn counter(&mut self, (role, stage): Source, kind: Senders, messages: Set) -> Var {
        let (round, messages) = (stage.round(), self.vocabulary.set_id(messages));
        self.vocabulary.var(Quantity::Senders { role, round, messages, kind })
    }

    fn senders(&mut self, source: Source, kind: Senders, messages: &Set) -> Sum {
        let parts = self.sendings[&source].parts(messages);
        Sum::of(parts.into_iter().map(|part| self.counter(source, kind, part)))
    }

    /// The senders of one of `messages` that every process hears in the end.
    pub(super) fn sure_senders(&mut self, source: Source, messages: &Set) -> Sum {
        self.senders(source, Senders::Whole, messages)
    }

    /// The honest senders of one of `messages` that a process may hear.
    pub fn possible_senders(&mut self, source: Source, messages: &Set) -> Sum {
        let sure = self.sure_senders(source, messages);
        match self.sizes[source.0].crash {
            Some(_) => sure + self.senders(source, Senders::Partial, messages),
            None => sure,
        }
    }

    /// A sum that is never positive, and is 0 once each honest process has sent one of `messages`
    /// or has crashed.
    pub(super) fn missing_senders(&mut self, source: Source, messages: &Set) -> Sum {
        let ((role, stage), mut settled) = (source, self.sure_senders(source, messages));
        if self.sizes[role].crash.is_some() {
            let sent = messages & &self.sendings[&source].all;
            settled = settled + self.counter(source, Senders::Excused, sent);
        }
        settled + self.crashed_before(role, stage) - self.honest(role, stage)
    }
}
