//! Turns the atoms of a claim, which are Rust, into conditions on counts.

use std::cell::Cell;

use itertools::Itertools;
use tas_core::logic::Prop;
use tas_core::verdict::Stop;

use super::cubes::{Tree, cover};
use super::graph::Graph;
use super::quantity::Quantity;
use super::view::Wanted;
use super::vocabulary::{Cube, Test, Vocabulary};
use crate::error::ProtocolError;
use crate::language::{Agreement, Atom, Measure, Scope, Temporal};

/// The quantity that stands for a measure of `role`.
fn quantity(role: usize, measure: Measure, vocabulary: &mut Vocabulary) -> Quantity {
    match measure {
        Measure::Processes(states) => {
            Quantity::Processes { role, states: vocabulary.set_id(states) }
        }
        Measure::Sent(messages) => Quantity::Sent { role, messages: vocabulary.set_id(messages) },
        Measure::Faulty => Quantity::Liars(role),
        Measure::Crashed => Quantity::Stopped(role),
        Measure::Behind => Quantity::Behind(role),
        Measure::Fired(rule) => Quantity::Fired { role, rule },
        Measure::Inside => Quantity::Inside(role),
    }
}

impl Graph<'_> {
    /// The formula over the states explored so far. It is `None` if its truth depends on how two
    /// rounds of one class compare, which can happen in an abstract graph only.
    pub fn compile(&mut self, formula: &Temporal<Atom>) -> Result<Option<Temporal<Prop>>, Stop> {
        let Self { definition, explorer, vocabulary, states, .. } = self;
        let states = states.iter().map(|states| states.iter().cloned().collect());
        let roles = &definition.roles.iter().map(|role| &role.program).zip(states).collect_vec();
        let measure = &|role, measure| explorer.number(|words| quantity(role, measure, words));
        let scope = Scope {
            roles,
            measure,
            doubt: &Cell::new(false),
            agreement: Agreement::AtMostOneValue,
            all_needs_someone: false,
        };
        let compiled = formula.try_map(&mut |atom| -> Result<Prop, Stop> {
            let paths = explorer
                .paths(vocabulary, || Ok((atom.code)(&scope)))?
                .map_err(|fault| ProtocolError::Evaluation { what: "the claim".into(), fault })?;
            let (paths, truths): (Vec<_>, Vec<_>) =
                paths.into_iter().map(|path| (path.literals, path.result)).unzip();
            let is_count = |&literal: &_| matches!(vocabulary.test(literal), Test::Natural(_));
            if !paths.iter().flatten().all(is_count) {
                scope.doubt.set(true);
            }
            let (tree, lies) =
                (Tree { paths, shared: 0 }, truths.iter().map(|truth| !truth).collect_vec());
            let [holds, fails] = [&truths, &lies].map(|wanted| cover(&tree, wanted, vocabulary));
            let length = |cubes: &[Cube]| cubes.iter().map(Vec::len).sum::<usize>();
            Ok(match length(&holds) < length(&fails) {
                true => disjunction(&holds, vocabulary),
                false => !disjunction(&fails, vocabulary),
            })
        })?;
        Ok((!scope.doubt.get()).then_some(compiled))
    }

    /// The same for both parts of a question.
    pub fn compile_question(&mut self, wanted: &Wanted<Atom>) -> Result<Option<Wanted>, Stop> {
        let (start, body) = (self.compile(&wanted.start)?, self.compile(&wanted.body)?);
        Ok(start.zip(body).map(|(start, body)| Wanted { start, body }))
    }
}

fn disjunction(cubes: &[Cube], vocabulary: &Vocabulary) -> Prop {
    let literals = |cube| Prop::all(vocabulary.comparisons(cube).into_iter().map(Prop::natural));
    Prop::any(cubes.iter().map(literals))
}

impl Temporal<Prop> {
    /// Its truth in a run that stays in one configuration for ever.
    pub(crate) fn at_rest(&self) -> Prop {
        match self {
            Self::Atom(_, prop) => prop.clone(),
            Self::Not(part) => !part.at_rest(),
            Self::Any(parts) => Prop::any(parts.iter().map(Self::at_rest)),
            Self::Implies(premise, _, conclusion) => {
                premise.at_rest().implies(conclusion.at_rest())
            }
            _ => Prop::all(self.parts().into_iter().map(Self::at_rest)),
        }
    }

    /// Whether it only says that some configuration comes about.
    pub(super) fn asks_for_one_moment(&self) -> bool {
        match self {
            Self::Eventually(state) => !state.is_temporal(),
            Self::Not(part) => matches!(&**part, Self::Always(state) if !state.is_temporal()),
            Self::All(parts) => matches!(parts.as_slice(), [only] if only.asks_for_one_moment()),
            _ => false,
        }
    }

    /// Its atoms, from left to right.
    pub(crate) fn atoms(&self) -> Vec<&Prop> {
        match self {
            Self::Atom(_, prop) => vec![prop],
            _ => self.parts().into_iter().flat_map(Self::atoms).collect(),
        }
    }

    /// Those that stand inside an `always` or an `eventually`, or else those that do not.
    pub(super) fn atoms_where(&self, inside: bool) -> Vec<&Prop> {
        match self {
            Self::Always(_) | Self::Eventually(_) if inside => self.atoms(),
            Self::Atom(_, prop) if !inside => vec![prop],
            Self::Always(_) | Self::Eventually(_) => Vec::new(),
            _ => self.parts().into_iter().flat_map(|part| part.atoms_where(inside)).collect(),
        }
    }
}
