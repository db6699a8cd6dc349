//! The two sides of a module as automata of their own, without their names.
//!
//! Equal modules give equal automata wherever they sit in their hosts, so one proof serves for all.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::split::{Piece, Split};
use crate::model::{Automaton, Formula, Linear, Location, ModelError, Start, Term};

/// How much of its host a module is told. The less, the more hosts its proof is good for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    /// The number of processes, and the assumptions on the module's own parameters.
    Any,
    /// All assumptions, and the initial conditions if the module comes first.
    Host,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Local {
    pub sides: [Automaton; 2],
    /// The exits, in the first side.
    pub exits: Vec<Location>,
    /// Whether the module has exactly the inputs that its host gives it, and no more.
    pub same_inputs: bool,
}

impl Split<'_> {
    pub fn local(&self, context: Context) -> Result<Local, ModelError> {
        let first = context == Context::Host && self.before.is_empty();
        let processes = self.original.processes().filter(|_| !first);
        let known = |term: &Term| match term {
            Term::Parameter(_) => true,
            Term::Location(location) => first && self.entries.contains(location),
            _ => self.inside.contains(term),
        };
        let is_own =
            |condition: &&Formula| !condition.is_fixed() && condition.terms().iter().all(known);
        let init = self.halves.each_ref().map(|half| half.init.iter().filter(is_own).collect_vec());
        // Locations and variables are numbered in the order of their first use.
        let mut terms =
            self.halves.iter().flat_map(|half| &half.pieces).flat_map(Piece::terms).collect_vec();
        terms.extend(self.entries.iter().map(|&entry| Term::Location(entry)));
        terms.extend(init.iter().flatten().flat_map(|condition| condition.terms()));
        processes.iter().for_each(|count| count.collect_terms(&mut terms));
        let used: FxHashSet<_> = terms.iter().cloned().collect();
        let parameters = self.original.parameters().map(Term::Parameter);
        let parameters =
            parameters.filter(|term| context == Context::Host || used.contains(term)).collect_vec();
        let state = terms.into_iter().filter(|term| !matches!(term, Term::Parameter(_))).unique();
        let terms = parameters.iter().cloned().chain(state).collect_vec();
        let fixed = self.original.init().iter().filter(|condition| condition.is_fixed());
        let assumptions = (self.original.assumptions().iter().chain(fixed))
            .filter(|condition| !condition.mentions(&|term| !parameters.contains(term)));

        let mut exits = Vec::new();
        let [original, abstraction] = [0, 1].map(|side| {
            let mut builder = Automaton::builder("the module");
            let own = terms
                .iter()
                .enumerate()
                .filter(|term| !self.halves[1 - side].private.contains(term.1));
            let declared = own.map(|(number, term)| {
                let name = number.to_string();
                let new: Linear = match term {
                    Term::Location(location) if self.entries.contains(location) => {
                        builder.initial(name).into()
                    }
                    Term::Location(_) => builder.location(name).into(),
                    Term::Shared(_) => builder.shared_from(name, Start::Free).into(),
                    _ => builder.parameter(name).into(),
                };
                (term, new)
            });
            let declared: IndexMap<_, _, FxBuildHasher> = declared.collect();
            let image = |term: &Term| declared[term].clone();
            if !first {
                builder.initial("waiting");
            }
            processes.iter().for_each(|count| builder.processes(count.substitute(&image)));
            assumptions.clone().for_each(|condition| builder.assume(condition.substitute(&image)));
            init[side].iter().for_each(|condition| builder.init(condition.substitute(&image)));
            for piece in &self.halves[side].pieces {
                match piece {
                    Piece::Local(rule) => _ = builder.rule(rule.substitute(&image)),
                    Piece::Global(rule) => _ = builder.global_rule(rule.substitute(&image)),
                }
            }
            if side == 0 {
                exits = self.exits.iter().map(|exit| exit.substitute(&image)).sorted().collect();
            }
            builder.build()
        });
        let touches = |condition: &&Formula| condition.mentions(&|term| self.inside.contains(term));
        let same_inputs =
            first && self.halves[0].init.iter().filter(touches).count() == init[0].len();
        Ok(Local { sides: [original?, abstraction?], exits, same_inputs })
    }
}
