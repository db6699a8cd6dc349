//! Modules: one automaton copied into another.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    Automaton, Builder, Formula, GlobalRule, Instance, Linear, Location, Parameter, Part, Parts,
    Problem, ProblemKind, Rule, Start, Term,
};
use crate::validate::Scope;

/// How a module's locations and parameters map to those of its host.
#[derive(Clone, Debug, Default)]
pub struct Wiring {
    locations: Vec<(Location, Location)>,
    parameters: Vec<(Parameter, Linear)>,
}

impl Wiring {
    /// Keeps every location private, and maps each parameter to the host's of the same name.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes a location of the module the same as one of the host.
    pub fn location(mut self, of_module: Location, of_host: Location) -> Self {
        self.locations.push((of_module, of_host));
        self
    }

    /// Gives a parameter of the module a value over the host's parameters.
    pub fn parameter(mut self, of_module: Parameter, value: impl Into<Linear>) -> Self {
        self.parameters.push((of_module, value.into()));
        self
    }
}

impl Instance {
    /// A formula of the module, over the host's names.
    pub fn translate(&self, formula: &Formula) -> Formula {
        formula.substitute(&|term| self.image(term))
    }

    /// What the host's assumptions must imply: the module's, on natural numbers.
    #[doc(hidden)]
    pub fn obligations(&self) -> Vec<Formula> {
        use super::Expression;
        let natural = self.parameters.iter().map(|value| value.at_least(0));
        let nested = self.module.instances().iter().flat_map(Self::obligations);
        let assumed = self.module.assumptions().iter().cloned().chain(nested);
        natural.chain(assumed.map(|assumption| self.translate(&assumption))).collect()
    }

    /// The initial conditions that it brings to its host, which are those without locations.
    pub(crate) fn start_conditions(&self) -> Vec<Formula> {
        let conditions = self.module.init().iter().filter(|condition| !on_inputs(condition));
        conditions.map(|condition| self.translate(condition)).collect()
    }

    /// The fairness conditions that it brings to its host.
    pub(crate) fn fairness(&self) -> Vec<Formula> {
        self.module.fairness().iter().map(|condition| self.translate(condition)).collect()
    }

    fn image(&self, term: &Term) -> Linear {
        match term {
            Term::Parameter(id) => self.parameters[id.index()].clone(),
            Term::Shared(id) => self.shared[id.index()].into(),
            Term::Location(id) => self.locations[id.index()].into(),
            Term::Quotient(..) => term.clone().into(),
        }
    }

    /// The name of a rule's copy in the host.
    fn qualify(&self, name: &str) -> String {
        if name.is_empty() { String::new() } else { format!("{}.{name}", self.name) }
    }
}

impl Builder {
    /// Copies `module` into this automaton, with its rules and its fairness but not its claims.
    ///
    /// Its shared variables, and the locations that `wiring` leaves out, are private to the copy
    /// and come after everything declared so far. Its conditions on the initial locations are
    /// dropped, since the host supplies the processes. The checker verifies that the host's
    /// assumptions imply the module's.
    pub fn module(&mut self, name: impl Into<String>, module: &Automaton, wiring: Wiring) {
        let instance = self.declare_module(name.into(), module, &wiring);
        self.include_module(instance, &wiring);
    }

    /// The first half of [`module`](Self::module), which declares the private names. `tas!` calls
    /// the halves apart, since its statements may use names that a later one declares.
    #[doc(hidden)]
    pub fn declare_module(
        &mut self,
        name: String,
        module: &Automaton,
        wiring: &Wiring,
    ) -> Instance {
        let mapped: FxHashMap<_, _> = wiring.locations.iter().copied().collect();
        let locations = module.locations().map(|inner| match mapped.get(&inner) {
            Some(outer) => *outer,
            None => self.location(format!("{name}.{}", module.location_name(inner))),
        });
        let locations = locations.collect();
        let shared = module.shared().map(|inner| format!("{name}.{}", module.shared_name(inner)));
        let shared = shared.map(|name| self.shared_from(name, Start::Free)).collect();
        let (module, (parameters, rules, global_rules)) = (module.clone(), Default::default());
        Instance { name, module, parameters, locations, shared, rules, global_rules }
    }

    /// The second half, which gives the parameters their values and copies the rules.
    #[doc(hidden)]
    pub fn include_module(&mut self, mut instance: Instance, wiring: &Wiring) {
        let (module, parts) = (instance.module.clone(), &mut self.parts);
        let part = Part::Module(parts.instances.len());
        let mut note = |kind| self.problems.push(Problem { part, kind });
        let locations = wiring.locations.iter().map(|(inner, _)| Term::Location(*inner));
        let parameters = wiring.parameters.iter().map(|(inner, _)| Term::Parameter(*inner));
        for (count, inner) in locations.chain(parameters).sorted().dedup_with_count() {
            match module.0.name_of(&inner) {
                Ok(name) if count > 1 => note(ProblemKind::MappedTwice(name.clone())),
                Ok(_) => {}
                Err(foreign) => note(foreign),
            }
        }
        for (inner, name) in module.parameters().zip(&module.0.parameters) {
            let given = wiring.parameters.iter().find(|(key, _)| *key == inner);
            let namesake = || parts.parameters.iter().position(|outer| outer == name);
            let value = given.map(|(_, value)| value.clone());
            let value = value.or_else(|| Some(Parameter::new(namesake()?).into()));
            let checked = value.ok_or(ProblemKind::Unmapped(name.clone())).and_then(|value| {
                parts.linear(&value, (Scope::Parameters, "the value of a parameter"), 0)?;
                Ok(value)
            });
            instance.parameters.push(checked.map_err(&mut note).unwrap_or_default());
        }
        let on_variables =
            |condition: &Formula| condition.mentions(&|term| matches!(term, Term::Shared(_)));
        for tied in
            module.init().iter().filter(|condition| on_inputs(condition) && on_variables(condition))
        {
            note(ProblemKind::TiedToInputs(module.show(tied)));
        }
        let end = |length: usize| length..length;
        let (rules, global_rules) = (end(parts.rules.len()), end(parts.global_rules.len()));
        parts.init.extend(instance.start_conditions());
        parts.fairness.extend(instance.fairness());
        parts.copy_rules(&mut instance, rules, global_rules);
        parts.instances.push(instance);
    }
}

impl Parts {
    /// Puts the rules of `instance` in the place of these ranges, and notes in it where they are.
    pub(crate) fn copy_rules(
        &mut self,
        instance: &mut Instance,
        local: Range<usize>,
        global: Range<usize>,
    ) {
        let Parts { rules, global_rules, .. } = &*instance.module.0;
        instance.rules = local.start..local.start + rules.len();
        instance.global_rules = global.start..global.start + global_rules.len();
        let image = |term: &Term| instance.image(term);
        let copies = rules.iter().map(|rule| rule.substitute(&image));
        let named = copies.map(|rule| Rule { name: instance.qualify(&rule.name), ..rule });
        self.rules.splice(local, named);
        let copies = global_rules.iter().map(|rule| rule.substitute(&image));
        let named = copies.map(|rule| GlobalRule { name: instance.qualify(&rule.name), ..rule });
        self.global_rules.splice(global, named);
    }
}

fn on_inputs(condition: &Formula) -> bool {
    condition.mentions(&|term| matches!(term, Term::Location(_)))
}
