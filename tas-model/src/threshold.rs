//! Thresholds: parameters that stand for terms over the others, which are yet to be found.

use std::collections::BTreeMap;

use crate::automaton::{Automaton, Parts, Threshold};
use crate::builder::Builder;
use crate::ids::Parameter;
use crate::linear::{Linear, Term};
use crate::problem::ModelError;

impl Builder {
    /// Makes `parameter` a threshold. To everything but the search for its terms, it remains a
    /// parameter.
    pub fn threshold(&mut self, parameter: Parameter, terms: Threshold) {
        self.parts.thresholds.push((parameter, terms));
    }
}

impl Automaton {
    /// The parameters that are thresholds.
    pub fn thresholds(&self) -> &[(Parameter, Threshold)] {
        &self.0.thresholds
    }

    /// The automaton without the parameters in `values`, each use of which becomes its value. The
    /// values are over the other parameters, the variables and the locations.
    #[doc(hidden)]
    pub fn with_values(&self, values: &BTreeMap<Parameter, Linear>) -> Result<Self, ModelError> {
        let renumber = |term: &Term| match term {
            Term::Parameter(old) => {
                Parameter::new(old.index() - values.range(..old).count()).into()
            }
            _ => Linear::from(term.clone()),
        };
        let images: Vec<_> = (self.parameters())
            .map(|old| values.get(&old).unwrap_or(&old.into()).substitute(&renumber))
            .collect();
        let image = |term: &Term| match term {
            Term::Parameter(old) => images[old.index()].clone(),
            _ => term.clone().into(),
        };
        let mut parts = Parts { thresholds: Vec::new(), ..Parts::clone(&self.0) };
        let kept = self.parameters().filter(|old| !values.contains_key(old));
        parts.parameters = kept.map(|old| self.parameter_name(old).to_owned()).collect();
        parts.substitute(&image);
        Builder::from_parts(parts).build()
    }
}
