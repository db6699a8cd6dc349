//! Runs the rules of a role on its local states, and splits it into strands where that is possible.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tas_core::logic::Prop;
use tas_core::verdict::Stop;

use super::cubes::Covers;
use super::graph::Graph;
use super::moves::{Move, Mover};
use super::quantity::Quantity;
use super::strands::{Strands, Ties};
use super::view::variables;
use crate::language::Temporal;

/// The moves of the local states of one stage, as far as they have been asked for.
#[derive(Default)]
pub(super) struct Moves {
    known: FxHashMap<(usize, usize), Rc<[Move]>>,
    pub covers: Covers,
}

impl Graph<'_> {
    pub(super) fn moves(
        &mut self,
        moves: &mut Moves,
        role: usize,
        state: usize,
    ) -> Result<Rc<[Move]>, Stop> {
        if let Some(known) = moves.known.get(&(role, state)) {
            return Ok(Rc::clone(known));
        }
        let Self { definition, states, explorer, vocabulary, .. } = self;
        let (own, covers, states) = (&definition.roles[role], &mut moves.covers, &mut states[role]);
        let found = Mover { role: own, states, explorer, vocabulary, covers }.moves(state)?;
        Ok(Rc::clone(moves.known.entry((role, state)).or_insert(found.into())))
    }

    /// Finds the strands of each role, if it is known what will be observed.
    pub(super) fn split(&mut self, moves: &mut Moves) -> Result<(), Stop> {
        let Some(observed) =
            self.observed.take().filter(|_| !self.definition.has_rounds && !self.remembers)
        else {
            return Ok(());
        };
        let mut all = vec![Vec::new(); self.sizes.len()];
        for (role, own) in all.iter_mut().enumerate() {
            while own.len() < self.states[role].len() {
                own.push(self.moves(moves, role, own.len())?);
                self.check_size(role)?;
            }
        }
        // This adds all that the claims count to the vocabulary.
        observed.iter().try_for_each(|formula| self.compile(formula).map(drop))?;
        let vocabulary = &self.vocabulary;
        let mut ties = vec![Ties::default(); all.len()];
        for pattern in vocabulary.awaited(vocabulary.literals()) {
            ties[pattern.role].patterns.push(pattern.may);
        }
        for (_, quantity) in vocabulary.quantities() {
            match *quantity {
                Quantity::Received { pattern, .. } => ties[pattern.role].patterns.push(pattern.may),
                Quantity::Sent { role, messages } => ties[role].patterns.push(messages),
                Quantity::Processes { role, states } => ties[role].predicates.push(states),
                _ => {}
            }
        }
        for role in (0..all.len()).filter(|&role| self.sizes[role].crash.is_none()) {
            let (own, states) = (&self.definition.roles[role], &self.states[role]);
            let strands = Strands::new(own, states, &all[role], &ties[role], vocabulary);
            self.strands.extend(strands.map(|strands| (role, strands)));
        }
        Ok(())
    }

    /// About how many locations the roles that are split would have if they were whole.
    pub fn size_unsplit(&self) -> usize {
        let sizes = self.locations.iter().counts_by(|location| (location.role, location.strand));
        let whole = self.strands.keys().map(|&role| {
            let own = (1..).map_while(|strand| sizes.get(&(role, strand)));
            own.map(|size| size.div_ceil(self.initial[role]).max(2)).fold(1, usize::saturating_mul)
        });
        whole.fold(0, usize::saturating_add)
    }

    /// Whether each count that `formula` has is that of one strand.
    pub fn can_follow(&self, formula: &Temporal<Prop>) -> bool {
        let (vocabulary, strands) = (&self.vocabulary, |role| self.strands.get(&role));
        variables(formula.atoms()).into_iter().all(|var| match *vocabulary.quantity(var) {
            Quantity::Processes { role, states } => {
                strands(role).is_none_or(|strands| strands.home(states, vocabulary).is_some())
            }
            Quantity::Sent { role, messages } => {
                strands(role).is_none_or(|strands| strands.is_tied(vocabulary.set(messages)))
            }
            _ => true,
        })
    }
}
