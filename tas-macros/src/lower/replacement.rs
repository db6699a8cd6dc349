//! What a replacement removes, and applying one to an automaton or to a module instance.

use itertools::Itertools;
use tas_model::{
    Automaton, Chain, Declaration, GlobalRuleId, ProblemKind, Removal, Rule, RuleId, Term,
};

use super::draft::Draft;
use super::scope::Meaning;
use crate::errors::suggestion;
use crate::syntax::{Application, Name, Removed};

impl<'a> Draft<'a> {
    /// Adds one entry of `remove` to `removal`.
    pub fn remove(&mut self, removed: &'a Removed, removal: &mut Removal) -> Option<()> {
        let (from, to) = match removed {
            Removed::Named(name) => return self.remove_named(name, removal),
            Removed::Between(from, to) => (from, to),
        };
        let ends = (self.scope.location(from), self.scope.location(to));
        let ends = ends.0.zip(ends.1)?;
        let rules = self.rules_where(|rule| (rule.from, rule.to) == ends);
        if rules.is_empty() {
            return self.scope.refuse(from.at.to(to), format!("there is no rule `{from} => {to}`"));
        }
        removal.rules.extend(rules);
        Some(())
    }

    fn remove_named(&mut self, name: &'a Name, removal: &mut Removal) -> Option<()> {
        let removable = |meaning: &Meaning<'a>| match meaning {
            Meaning::Term(Term::Parameter(_)) | Meaning::Claim => None,
            _ => Some(meaning.clone()),
        };
        let parts = self.builder.parts();
        match self.scope.look_up(name, "location, variable, rule or module", removable)? {
            Meaning::Term(Term::Location(location)) => _ = removal.locations.insert(location),
            Meaning::Term(Term::Shared(variable)) => _ = removal.shared.insert(variable),
            Meaning::Module => {
                let instance =
                    parts.instances.iter().find(|instance| instance.name == name.text)?;
                removal.rules.extend(instance.rules.clone().map(RuleId::new));
                removal.global_rules.extend(instance.global_rules.clone().map(GlobalRuleId::new));
                let prefix = format!("{name}.");
                let locations = instance.locations.iter();
                let private = locations
                    .filter(|location| parts.locations[location.index()].starts_with(&prefix));
                removal.locations.extend(private);
                removal.shared.extend(&instance.shared);
            }
            _ => {
                removal.rules.extend(self.rules_where(|rule| rule.name == name.text));
                let global = parts.global_rules.iter().position(|rule| rule.name == name.text);
                removal.global_rules.extend(global.map(GlobalRuleId::new));
            }
        }
        self.scope.removed.insert(&name.text);
        Some(())
    }

    fn rules_where(&self, test: impl Fn(&Rule) -> bool) -> Vec<RuleId> {
        self.builder.parts().rules.iter().positions(test).map(RuleId::new).collect()
    }

    /// Applies the entries of `with`.
    pub fn chain(&mut self, original: &Automaton, entries: &[Application]) -> Option<Chain> {
        let links = entries.iter().map_while(|Application { instance, replacement }| {
            let next = self.item(replacement, "a replacement", Declaration::replacement)?;
            Some((instance.as_ref().map(Name::to_string), next.clone()))
        });
        let links = links.collect_vec();
        let (index, host, error) = match Chain::new(original, links.clone()) {
            Ok(chain) => return Some(chain).filter(|_| links.len() == entries.len()),
            Err(broken) => broken,
        };
        self.scope.incomplete = true;
        let Application { instance, replacement: path } = &entries[index];
        let (kind, paths) = (&error.problems.first()?.kind, instance_paths(&host));
        match (instance, kind) {
            (Some(instance), ProblemKind::NoInstance(_)) => {
                let near = suggestion(&instance.text, paths.iter().map(String::as_str));
                self.scope.refuse(instance, format!("{kind}{near}"))
            }
            (None, _) => {
                let fitting =
                    paths.iter().find(|inner| host.replace_module(inner, &links[index].1).is_ok());
                let near = fitting.map(|inner| format!("; did you mean `{inner}: {}`?", path.text));
                self.scope.refuse(path.at, format!("{kind}{}", near.unwrap_or_default()))
            }
            _ => self.scope.refuse(path.at, kind),
        }
    }
}

/// The paths of all instances, such as `graded` and `graded.weak`.
fn instance_paths(host: &Automaton) -> Vec<String> {
    let mut paths = Vec::new();
    for instance in host.instances() {
        let nested = instance_paths(&instance.module).into_iter();
        paths.push(instance.name.clone());
        paths.extend(nested.map(|path| format!("{}.{path}", instance.name)));
    }
    paths
}
