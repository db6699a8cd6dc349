//! An automaton while it is built, and the way back from its problems to the user's tokens.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use tas_model::{Automaton, Builder, Declaration, ModelError, Part, Problem, ProblemKind};

use super::scope::Scope;
use crate::errors::At;
use crate::syntax::ItemPath;

/// The items that are known so far, by the path that the block uses for them.
pub type Known = BTreeMap<String, Declaration>;

pub struct Draft<'a> {
    pub known: &'a Known,
    pub builder: Builder,
    pub scope: Scope<'a>,
    /// For each part that the item adds, its tokens and its range of the scope's mentions.
    pub sources: HashMap<Part, (At, Range<usize>)>,
}

impl<'a> Draft<'a> {
    /// Notes that `part` was written at `at`, with the mentions from `first_mention` on.
    pub fn record(&mut self, part: Part, at: impl Into<At>, first_mention: usize) {
        self.sources.insert(part, (at.into(), first_mention..self.scope.mentions.len()));
    }

    /// Reports each problem at the name that is to blame, or else at its part.
    ///
    /// A problem in no statement of the item is laid at its `remove`s or its name. It may follow
    /// from an earlier error, such as a misspelt `remove`, so it waits until there is none.
    pub fn blame(&mut self, error: ModelError) {
        let (is_first, mut blamed) = (self.scope.errors.is_empty(), HashSet::new());
        for Problem { part, kind } in error.problems {
            let own = self.sources.get(&part).filter(|_| part != Part::Whole);
            let whole = self.sources.get(&Part::Whole).filter(|_| is_first);
            let Some((at, range)) = own.or(whole) else { continue };
            let mentions = self.scope.mentions[range.clone()].iter();
            let mut uses = mentions.filter(|(word, _)| Some(*word) == kind.culprit());
            let culprit = match kind {
                // A rule's receives are mentioned before its sends.
                ProblemKind::ReceivedTwice { .. } => uses.nth(1),
                ProblemKind::UpdatedTwice(_)
                | ProblemKind::Negative(_)
                | ProblemKind::LargeUpdate(_)
                | ProblemKind::SentTwice { .. }
                | ProblemKind::MappedTwice(_) => uses.next_back(),
                _ => uses.next(),
            };
            // Several rules may share a mistake in one name.
            if culprit.is_none_or(|(_, at)| blamed.insert(at.0.start())) {
                self.scope.errors.add(culprit.map_or(*at, |(_, at)| *at), kind);
            }
        }
    }

    /// What `pick` makes of the item at `path`, which has to be `expected`.
    pub fn item<T>(
        &mut self,
        path: &ItemPath,
        expected: &str,
        pick: impl Fn(&'a Declaration) -> Option<T>,
    ) -> Option<T> {
        let declaration = &self.known[&path.text];
        pick(declaration).or_else(|| {
            self.scope.incomplete = true;
            let found = match declaration {
                Declaration::Broken => return None,
                Declaration::Environment(_) => "an environment",
                _ => "an automaton",
            };
            self.scope
                .refuse(path.at, format!("expected {expected}, but `{}` is {found}", path.text))
        })
    }

    pub fn automaton(&mut self, path: &ItemPath) -> Option<&'a Automaton> {
        self.item(path, "an automaton", Declaration::automaton)
    }
}
