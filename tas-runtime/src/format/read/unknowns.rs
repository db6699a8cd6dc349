//! The `unknowns` of a template, and their products with parameters and variables.

use indexmap::IndexMap;
use tas_core::model::{Automaton, Builder, Formula, Hole, Linear, Parameter, Template, Term};

use super::error::Misuse;

/// Each unknown, and each product of one with a term, is a parameter of the automaton that is read.
#[derive(Debug, Default)]
pub(super) struct Unknowns {
    /// Whether the file may have any.
    pub allowed: bool,
    names: IndexMap<Parameter, String>,
    /// By the position of the unknown, and the other factor.
    products: IndexMap<(usize, Term), Parameter>,
}

impl Unknowns {
    pub fn declare(&mut self, name: &str, builder: &mut Builder) -> Term {
        let parameter = builder.parameter(name);
        self.names.insert(parameter, name.to_owned());
        Term::Parameter(parameter)
    }

    /// The position of the unknown that `term` is.
    fn position(&self, term: &Term) -> Option<usize> {
        let Term::Parameter(parameter) = term else { return None };
        self.names.get_index_of(parameter)
    }

    /// The name of an unknown that `linear` depends on.
    fn within(&self, linear: &Linear) -> Option<&str> {
        let mut terms = Vec::new();
        if !self.names.is_empty() {
            linear.collect_terms(&mut terms);
        }
        let product =
            |term: &Term| self.products.iter().find(|(_, hole)| *term == Term::Parameter(**hole));
        let position =
            terms.iter().find_map(|term| self.position(term).or_else(|| Some(product(term)?.0.0)));
        Some(&self.names[position?])
    }

    /// The product of two expressions, of which one may be a sum of unknowns.
    pub fn multiply(
        &mut self,
        left: Linear,
        right: Linear,
        builder: &mut Builder,
    ) -> Result<Linear, Misuse> {
        let (unknowns, factor) = match (self.within(&left), self.within(&right)) {
            (Some(one), Some(other)) => {
                return Err(Misuse::TwoUnknowns(one.into(), other.into()));
            }
            (Some(_), None) => (left, right),
            (None, Some(_)) => (right, left),
            (None, None) => return Ok(left * right),
        };
        let mut product = factor.clone() * unknowns.constant();
        for (term, coefficient) in unknowns.terms() {
            let mut part = Linear::from(term.clone()) * factor.constant();
            for (other, by) in factor.terms() {
                let Some(unknown) = self.position(term) else { return Ok(unknowns * factor) };
                let name = format!("{} * #{}", self.names[unknown], self.products.len());
                let hole = self.products.entry((unknown, other.clone()));
                part = part + *hole.or_insert_with(|| builder.parameter(name)) * *by;
            }
            product = product + part * *coefficient;
        }
        Ok(product)
    }

    /// The template that `automaton` is. `defines` are the file's numbers with names.
    pub fn template(&self, automaton: Automaton, mut defines: Vec<(String, Linear)>) -> Template {
        defines.retain(|(_, value)| self.within(value).is_some());
        let hole = |unknown, factor: Linear| Hole { products: vec![(unknown, factor)], divisor: 1 };
        let alone = self.names.keys().zip(0..).map(|(id, unknown)| (*id, hole(unknown, 1.into())));
        let products = self
            .products
            .iter()
            .map(|((unknown, term), id)| (*id, hole(*unknown, term.clone().into())));
        let (holes, unknowns) =
            (alone.chain(products).collect(), self.names.values().cloned().collect());
        let is_bound =
            |assumption: &&Formula| !assumption.mentions(&|term| self.position(term).is_none());
        let renumber = |term: &Term| self.position(term).map(Parameter::new).into_iter().sum();
        let bounds = automaton.assumptions().iter().filter(is_bound);
        let bounds = bounds.map(|bound| bound.substitute(&renumber)).collect();
        Template { automaton, unknowns, holes, bounds, definitions: defines }
    }
}
