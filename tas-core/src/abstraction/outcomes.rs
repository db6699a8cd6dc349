//! For each set of exits that a module can end in, what is true of all inputs that can lead there.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::shape::Shape;
use super::vocabulary::Vocabulary;
use crate::engine::{Endpoints, Prepared, Realised};
use crate::limits::Budget;
use crate::logic::{Prop, Sum};
use crate::model::{Location, Term};
use crate::system::Space;
use crate::verdict::Unknown;

/// The occupied exits, and the words of the vocabulary that hold of every input that leads to them.
pub(super) type Outcomes = BTreeMap<Vec<Location>, Vec<usize>>;

/// Asks again and again for a run that the outcomes so far do not allow, and strikes out the words
/// that it refutes. Only real runs count, so the result depends on the model alone.
pub(super) fn outcomes(
    prepared: &Prepared,
    shape: &Shape,
    vocabulary: &Vocabulary,
    space: &Space,
    budget: &Budget,
) -> Result<Outcomes, Unknown> {
    let exits = shape.exits.iter().map(|&exit| (Term::Location(exit), true)).collect();
    let endpoints = Endpoints::new(prepared, space, shape.done(), exits, budget)?;
    let (mut outcomes, mut relaxed) = (Outcomes::new(), endpoints.all(usize::MAX, budget)?);
    while let Some(solution) = relaxed.solver.solve()? {
        let counts = relaxed.point_of(&solution)?;
        let changed = match relaxed.realise(&solution)? {
            Realised::Run(run) => {
                let occupied = shape.exits.iter().zip(counts).filter(|(_, count)| *count > 0);
                let exits = occupied.map(|(exit, _)| *exit).collect_vec();
                let all_words = || (0..vocabulary.words.len()).collect();
                let words = outcomes.entry(exits.clone()).or_insert_with(all_words);
                words.retain(|&word| vocabulary.words[word].1.holds(&run.start));
                vec![exits]
            }
            Realised::Refined => outcomes.keys().cloned().collect(),
            Realised::Stuck => return Err(Unknown::unordered()),
        };
        for exits in changed {
            let occupied = |(exit, count): (_, &Sum)| match exits.contains(exit) {
                true => count.clone().at_least(1),
                false => count.clone().at_most(0),
            };
            let end = Prop::all(shape.exits.iter().zip(&relaxed.point).map(occupied));
            let input =
                Prop::all(outcomes[&exits].iter().map(|&word| vocabulary.words[word].1.clone()));
            relaxed.solver.assert(&!(end & relaxed.at_start(&input)));
        }
    }
    Ok(outcomes)
}
