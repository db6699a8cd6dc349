//! Including a module.

use tas_model::{
    Automaton, Instance, Location, MAX_RULES, MAX_VARIABLES, Parameter, Part, Term, Wiring,
};

use super::draft::Draft;
use super::scope::Meaning;
use crate::errors::suggestion;
use crate::syntax::{ExprKind, Module, Name};

/// The deepest nesting of modules.
const MAX_DEPTH: usize = 64;

impl<'a> Draft<'a> {
    /// Wires the locations of a module, and declares its private names.
    pub fn declare_module(&mut self, written: &'a Module) -> Option<(Instance, Wiring)> {
        let Module { name, automaton, mapping } = written;
        let module = self.automaton(automaton)?;
        let (inner, host) = (module.parts(), self.builder.parts());
        let names = [inner, host].map(|parts| parts.locations.len() + parts.shared.len());
        if depth(module) >= MAX_DEPTH || names[0] + names[1] > MAX_VARIABLES {
            self.scope.incomplete = true;
            let limits = format!("{MAX_DEPTH} nested modules or {MAX_VARIABLES} names");
            return self.scope.refuse(name, format!("this makes more than {limits}"));
        }
        let mut wiring = Wiring::new();
        for (key, value) in mapping {
            match (position(&inner.locations, key), &value.kind) {
                (Some(index), ExprKind::Name(outer)) => {
                    if let Some(outer) = self.scope.location(outer) {
                        wiring = wiring.location(Location::new(index), outer);
                    }
                }
                (Some(_), _) => {
                    let message = format!("expected a location, since `{key}` is one");
                    self.scope.errors.add(value.at, message);
                }
                _ if inner.parameters.contains(&key.text) => {}
                _ if inner.shared.contains(&key.text) => {
                    let advice = format!("it is private, and the host can call it `{name}.{key}`");
                    let message = format!("the shared variable `{key}` cannot be mapped: {advice}");
                    self.scope.errors.add(key, message);
                }
                _ => {
                    let keys = inner.locations.iter().chain(&inner.parameters).map(String::as_str);
                    let (module, near) = (&automaton.text, suggestion(&key.text, keys));
                    let message = format!("`{module}` has no location or parameter `{key}`{near}");
                    self.scope.errors.add(key, message);
                }
            }
        }
        let instance = self.builder.declare_module(name.text.clone(), module, &wiring);
        let host = self.builder.parts();
        let locations = instance.locations.iter().copied().map(Term::Location);
        for term in locations.chain(instance.shared.iter().copied().map(Term::Shared)) {
            let name = host.name_of(&term).ok()?.clone();
            self.scope.meanings.insert(name, Meaning::Term(term));
        }
        Some((instance, wiring))
    }

    /// Wires the parameters of a module that was declared, and copies its rules.
    pub fn include_module(
        &mut self,
        written: &'a Module,
        (instance, mut wiring): (Instance, Wiring),
    ) {
        let first_mention = self.scope.mentions.len();
        for (key, value) in &written.mapping {
            if let Some(index) = position(&instance.module.parts().parameters, key) {
                let value = self.scope.number(value).unwrap_or_default();
                wiring = wiring.parameter(Parameter::new(index), value);
            }
        }
        self.scope.mentions.extend(written.mapping.iter().map(|(key, _)| (&*key.text, key.at)));
        // Past the limit, which the model reports, more copies would only take time.
        if self.builder.parts().rules.len() <= MAX_RULES {
            let part = Part::Module(self.builder.parts().instances.len());
            self.record(part, written.automaton.at, first_mention);
            self.builder.include_module(instance, &wiring);
        }
    }
}

fn position(names: &[String], name: &Name) -> Option<usize> {
    names.iter().position(|candidate| *candidate == name.text)
}

/// How deep the modules of `automaton` nest.
fn depth(automaton: &Automaton) -> usize {
    automaton.instances().iter().map(|instance| depth(&instance.module) + 1).max().unwrap_or(0)
}
