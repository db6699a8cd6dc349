//! From outcomes to few and readable global rules.
//!
//! A global rule can bound only one sum of entries, keep entries empty and restrict parameters.
//! Where an outcome's inputs need more than that, its rules allow more inputs.

use heck::ToSnakeCase;
use itertools::Itertools;

use super::names::Names;
use super::outcomes::Outcomes;
use super::shape::Shape;
use super::vocabulary::{Condition, Vocabulary};
use crate::logic::Prop;
use crate::model::{Automaton, GlobalKind, GlobalRule, Location};
use crate::solver::Solver;
use crate::verdict::Unknown;

/// A rule in the making.
struct Draft {
    exits: Vec<Location>,
    senders: Vec<Location>,
    /// Includes that the senders are not empty.
    words: Vec<usize>,
}

pub(super) struct Writer<'a> {
    pub automaton: &'a Automaton,
    pub shape: &'a Shape,
    pub vocabulary: &'a Vocabulary,
    /// Holds the module's initial conditions.
    pub solver: Solver,
}

impl Writer<'_> {
    pub fn rules(
        &mut self,
        outcomes: Outcomes,
        names: &mut Names,
    ) -> Result<Vec<GlobalRule>, Unknown> {
        let mut drafts = Vec::new();
        for (exits, words) in self.merged(outcomes) {
            self.draft(&exits, words, &mut drafts)?;
        }
        // A rule is not needed if, wherever it is enabled, one with more exits is.
        let mut needed = Vec::new();
        for draft in &drafts {
            let wider = |other: &&Draft| {
                other.exits != draft.exits
                    && draft.exits.iter().all(|exit| other.exits.contains(exit))
            };
            let covered =
                Prop::any(drafts.iter().filter(wider).map(|other| self.all(&other.words)));
            if self.solver.allows(&(self.all(&draft.words) & !covered))? {
                needed.push(draft);
            }
        }
        let rule = |draft: &Draft| {
            let exits = self.shape.targets(&draft.exits).into_iter();
            let exits = exits.map(|exit| self.automaton.location_name(exit).to_snake_case());
            self.rule(names.fresh(&format!("to_{}", exits.format("_or_"))), draft)
        };
        Ok(needed.into_iter().map(rule).collect())
    }

    /// The outcomes, those with few exits first. One that lacks the copy of an exit only because
    /// nobody starts on the way there is merged with the one that has it.
    fn merged(&self, outcomes: Outcomes) -> Vec<(Vec<Location>, Vec<usize>)> {
        let order = |senders: &[Location]| {
            (self.shape.targets(senders).len(), self.shape.targets(senders), senders.len())
        };
        let mut outcomes =
            outcomes.into_iter().sorted_by_key(|outcome| order(&outcome.0)).collect_vec();
        for index in (0..outcomes.len()).rev() {
            let (exits, words) = outcomes[index].clone();
            let is_empty =
                |exit| self.word(&Condition::Empty(exit)).is_some_and(|word| words.contains(&word));
            let is_unused =
                |location| self.shape.entries_before(location).into_iter().all(is_empty);
            let wider = outcomes[index + 1..].iter_mut().find(|(others, _)| {
                self.shape.targets(others) == self.shape.targets(&exits)
                    && exits.iter().all(|exit| others.contains(exit))
                    && others.iter().all(|&exit| exits.contains(&exit) || is_unused(exit))
            });
            if let Some((_, common)) = wider {
                common.retain(|word| words.contains(word));
                outcomes.remove(index);
            }
        }
        outcomes
    }

    fn condition(&self, word: usize) -> &Condition {
        &self.vocabulary.words[word].0
    }

    fn all(&self, words: &[usize]) -> Prop {
        Prop::all(words.iter().map(|&word| self.vocabulary.words[word].1.clone()))
    }

    fn word(&self, condition: &Condition) -> Option<usize> {
        self.vocabulary.words.iter().position(|word| word.0 == *condition)
    }

    /// Adds rules that cover the inputs that satisfy `words`, which include all their consequences.
    fn draft(
        &mut self,
        exits: &[Location],
        words: Vec<usize>,
        drafts: &mut Vec<Draft>,
    ) -> Result<(), Unknown> {
        let (region, mut choices) = (self.all(&words), Vec::new());
        let occupied = |this: &Self, locations: &[Location]| {
            this.word(&Condition::AtLeast(locations.to_vec(), 1.into()))
        };
        for senders in &self.vocabulary.senders {
            let Some(occupied) = occupied(self, senders).filter(|word| words.contains(word)) else {
                continue;
            };
            let usable = words.iter().copied().filter(|&word| match self.condition(word) {
                Condition::AtLeast(entries, _) | Condition::AtMost(entries, _) => {
                    entries == senders
                }
                Condition::Empty(_) | Condition::Parameters(_) => true,
            });
            let usable = usable.collect_vec();
            let is_loose = self.solver.allows(&(self.all(&usable) & !region.clone()))?;
            if !is_loose || senders.len() == 1 {
                let words = self.fewest(usable, occupied)?;
                let bounds = words.iter().filter(|&&word| {
                    word != occupied && !matches!(self.condition(word), Condition::Parameters(_))
                });
                let draft =
                    Draft { exits: exits.to_vec(), senders: senders.clone(), words: words.clone() };
                choices.push(((is_loose, bounds.max().copied()), draft));
            }
        }
        if let Some((_, best)) = choices.into_iter().min_by_key(|choice| choice.0) {
            drafts.push(best);
            return Ok(());
        }
        // No single entry is sure to be occupied, so tell the cases apart on one.
        let cases = self.shape.entries.iter().filter_map(|&entry| {
            Some([occupied(self, &[entry])?, self.word(&Condition::Empty(entry))?])
        });
        for case in { cases }.find(|[_, empty]| !words.contains(empty)).into_iter().flatten() {
            if let Some(words) = self.consequences(&(region.clone() & self.all(&[case])))? {
                self.draft(exits, words, drafts)?;
            }
        }
        Ok(())
    }

    /// The words that follow from `region`, unless it is empty.
    fn consequences(&mut self, region: &Prop) -> Result<Option<Vec<usize>>, Unknown> {
        let (mut words, mut inhabited) = ((0..self.vocabulary.words.len()).collect_vec(), false);
        while let Some(input) = self.solver.solve_with(&(region.clone() & !self.all(&words)))? {
            words.retain(|&word| self.vocabulary.words[word].1.holds(&input));
            inhabited = true;
        }
        Ok(inhabited.then_some(words))
    }

    /// Drops the words that the others imply, the least readable first, and all bounds but two.
    fn fewest(&mut self, mut words: Vec<usize>, occupied: usize) -> Result<Vec<usize>, Unknown> {
        for index in (0..words.len()).rev() {
            let word = words.remove(index);
            if word == occupied || self.solver.allows(&(self.all(&words) & !self.all(&[word])))? {
                words.insert(index, word);
            }
        }
        let kind = |&word: &usize| match self.condition(word) {
            condition @ (Condition::AtLeast(..) | Condition::AtMost(..)) if word != occupied => {
                Ok(std::mem::discriminant(condition))
            }
            _ => Err(word),
        };
        Ok(words.into_iter().unique_by(kind).collect())
    }

    /// Senders have no receive, so under `max` they all send, and their number is what is bounded.
    fn rule(&self, name: String, draft: &Draft) -> GlobalRule {
        let (mut rule, mut empty) = (GlobalRule::new(name, GlobalKind::Max, 1), Vec::new());
        for &word in &draft.words {
            match self.condition(word) {
                Condition::AtLeast(_, low) if low.as_constant() == Some(1) => {}
                Condition::AtLeast(_, low) => rule.low = low.clone(),
                Condition::AtMost(_, high) => rule.high = Some(high.clone()),
                Condition::Empty(entry) => empty.push(*entry),
                Condition::Parameters(condition) => rule = rule.when(condition.clone()),
            }
        }
        for &entry in self.shape.entries.iter().filter(|entry| !empty.contains(entry)) {
            let ends = draft.exits.iter().chain(&self.shape.crashed).copied();
            let ends = ends.filter(|&end| self.shape.paths.contains(&(entry, end))).collect_vec();
            for end in self.shape.targets(&ends) {
                rule = if draft.senders.contains(&entry) {
                    rule.send(entry, end)
                } else {
                    rule.receive(entry, end)
                };
            }
        }
        self.shape.bystanders.iter().fold(rule, |rule, &stay| rule.receive(stay, stay))
    }
}
