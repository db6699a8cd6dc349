//! Applying a module's replacement to one of its instances.
//!
//! The result has the module's abstraction as that instance, in the same place among the rules, so
//! it can be replaced further. Nothing is assumed of the result: it is checked like any other.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::automaton::Parts;
use crate::{
    Automaton, Builder, Formula, Instance, ModelError, ProblemKind, Removal, Replacement, Start,
};

impl Automaton {
    /// Applies `replacement` to a module instance, such as `"weak"` or the nested `"graded.weak"`.
    ///
    /// # Errors
    ///
    /// If there is no such instance, if its module is not what `replacement` replaces, or if the
    /// replacement removes a location that the host maps or a variable that the host uses.
    pub fn replace_module(
        &self,
        instance: &str,
        replacement: &Replacement,
    ) -> Result<Replacement, ModelError> {
        let (index, modules) = self.0.modules_after(instance, replacement)?;
        let name = format!("{} with {instance}: {}", self.name(), replacement.abstraction().name());
        let mut stages = vec![self.clone()];
        for module in &modules {
            let mut host = Host::new(&stages[stages.len() - 1], &name);
            host.swap(index, module)?;
            stages.push(host.finish()?);
        }
        Ok(Replacement { stages })
    }

    /// The instance that a path such as `"graded.weak"` starts with, and the rest of the path.
    #[doc(hidden)]
    pub fn instance_at<'a>(
        &self,
        path: &'a str,
    ) -> Result<(&Instance, Option<&'a str>), ModelError> {
        self.0.instance_at(path).map(|(index, rest)| (&self.instances()[index], rest))
    }
}

impl Parts {
    fn instance_at<'a>(&self, path: &'a str) -> Result<(usize, Option<&'a str>), ModelError> {
        let mut names = self.instances.iter().map(|instance| instance.name.as_str()).enumerate();
        let named = names.clone().find_map(|(index, name)| (name == path).then_some((index, None)));
        let within = |(index, name)| {
            Some((index, Some(path.strip_prefix::<&str>(name)?.strip_prefix('.')?)))
        };
        let missing = || ModelError::whole(&self.name, ProblemKind::NoInstance(path.into()));
        named.or_else(|| names.find_map(within)).ok_or_else(missing)
    }

    /// The index of the instance that `path` starts with, and its module after each stage.
    pub(super) fn modules_after(
        &self,
        path: &str,
        replacement: &Replacement,
    ) -> Result<(usize, Vec<Automaton>), ModelError> {
        let (index, rest) = self.instance_at(path)?;
        let module = &self.instances[index].module;
        let chain = match rest {
            Some(rest) => &module.replace_module(rest, replacement)?,
            None => replacement.expect_original(module, path).map(|()| replacement)?,
        };
        Ok((index, chain.stages[1..].to_vec()))
    }
}

/// An automaton whose modules are being swapped, with the private names that they no longer have.
pub(super) struct Host(Builder, Removal);

impl Host {
    pub fn new(automaton: &Automaton, name: &str) -> Self {
        Self(automaton.to_builder(name), Removal::default())
    }

    pub fn parts(&self) -> &Parts {
        &self.0.parts
    }

    /// Makes `module` that of the instance with this index. Their parts are matched by name.
    pub fn swap(&mut self, index: usize, module: &Automaton) -> Result<(), ModelError> {
        let Self(builder, removal) = self;
        let old = builder.parts.instances[index].clone();
        let (before, after) = (&old.module.0, &module.0);
        let private = |name: &String| format!("{}.{name}", old.name);

        // What is left in these tables at the end is what the new module lacks.
        let mut locations = by_name(&before.locations, &old.locations);
        let mut shared = by_name(&before.shared, &old.shared);
        let parameters = by_name(&before.parameters, &old.parameters);
        let mut new = Instance { module: module.clone(), ..old.clone() };
        new.parameters = after.parameters.iter().map(|name| parameters[name].clone()).collect();
        let location =
            |name| locations.remove(name).unwrap_or_else(|| builder.location(private(name)));
        new.locations = after.locations.iter().map(location).collect();
        let variable = |name| {
            shared.remove(name).unwrap_or_else(|| builder.shared_from(private(name), Start::Free))
        };
        new.shared = after.shared.iter().map(variable).collect();

        let parts = &mut builder.parts;
        for (inner, outer) in
            before.locations.iter().filter_map(|name| locations.get_key_value(name))
        {
            let (inner, outer) = (private(inner), &parts.locations[outer.index()]);
            if *outer != inner {
                return Err(ModelError::whole(
                    &parts.name,
                    ProblemKind::StillMapped(inner, outer.clone()),
                ));
            }
        }
        parts.copy_rules(&mut new, old.rules.clone(), old.global_rules.clone());
        swap_formulas(&mut parts.init, old.start_conditions(), new.start_conditions());
        swap_formulas(&mut parts.fairness, old.fairness(), new.fairness());
        for later in &mut parts.instances[index + 1..] {
            shift(&mut later.rules, &old.rules, &new.rules);
            shift(&mut later.global_rules, &old.global_rules, &new.global_rules);
        }
        parts.instances[index] = new;
        removal.locations.extend(locations.into_values());
        removal.shared.extend(shared.into_values());
        Ok(())
    }

    pub fn finish(self) -> Result<Automaton, ModelError> {
        self.1.apply(&self.0.parts, &self.0.parts)
    }
}

fn by_name<'a, T: Clone>(names: &'a [String], values: &[T]) -> FxHashMap<&'a String, T> {
    names.iter().zip(values.iter().cloned()).collect()
}

/// Takes one copy of each formula that is only in `old` out of `all`, and adds those only in `new`.
fn swap_formulas(all: &mut Vec<Formula>, old: Vec<Formula>, new: Vec<Formula>) {
    for dropped in old.iter().filter(|formula| !new.contains(formula)) {
        if let Some(index) = all.iter().position(|formula| formula == dropped) {
            all.remove(index);
        }
    }
    all.extend(new.into_iter().filter(|formula| !old.contains(formula)));
}

/// Moves a range of rules that follows `old`, which has become `new`.
fn shift(later: &mut Range<usize>, old: &Range<usize>, new: &Range<usize>) {
    *later = later.start - old.end + new.end..later.end - old.end + new.end;
}
