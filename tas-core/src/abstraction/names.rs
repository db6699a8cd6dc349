//! Names for what an abstraction adds. In `tas!`, none may be a name of the module.

use rustc_hash::FxHashSet;

use crate::model::Automaton;

pub(super) struct Names(FxHashSet<String>);

impl Names {
    pub fn new(module: &Automaton) -> Self {
        let terms = module.terms().map(|term| module.term_name(&term).to_owned());
        let mut names: FxHashSet<_> = terms.collect();
        names.extend(module.rules().iter().map(|rule| rule.name.clone()));
        names.extend(module.global_rules().iter().map(|rule| rule.name.clone()));
        names.extend(module.claims().iter().map(|claim| claim.name.clone()));
        names.extend(module.instances().iter().map(|instance| instance.name.clone()));
        Self(names)
    }

    /// Takes the first free one of `stem`, `stem_2`, `stem_3` and so on.
    pub fn fresh(&mut self, stem: &str) -> String {
        let stem = stem.replace('.', "_");
        let (mut name, mut number) = (stem.clone(), 1);
        while !self.0.insert(name.clone()) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }
}
