//! The body of an item. A name may be used above its declaration, except in a `let`.

use tas_model::{ConditionKind, Expression, Formula, Linear, Part, Resting, Start, Term, Value};

use super::draft::Draft;
use super::scope::Meaning;
use crate::syntax::{Item, Statement, StatementKind};

/// What an environment keeps of its body, besides its assumptions.
#[derive(Default)]
pub struct Body {
    pub definitions: Vec<(String, Value)>,
    pub processes: Option<Linear>,
}

impl<'a> Draft<'a> {
    /// Adds all statements but `remove` to the builder.
    pub fn body(&mut self, item: &'a Item) -> Body {
        let kinds = || item.statements.iter().map(|statement| &statement.kind);
        let mut body = Body::default();
        item.statements.iter().for_each(|statement| self.declare(statement));
        let modules = kinds().filter_map(|kind| match kind {
            StatementKind::Module(module) => Some(self.declare_module(module)),
            _ => None,
        });
        let mut modules = modules.collect::<Vec<_>>().into_iter();
        for kind in kinds() {
            if let StatementKind::Let(name, expr) = kind {
                let value = self.scope.define(name, expr);
                body.definitions.extend(value.map(|value| (name.text.clone(), value)));
            }
        }
        kinds().for_each(|kind| self.first_values(kind));
        for statement in &item.statements {
            let first_mention = self.scope.mentions.len();
            let may_be_dead =
                statement.attributes.allows_dead_code() || item.attributes.allows_dead_code();
            match &statement.kind {
                StatementKind::Condition(kind, expr) => {
                    let formula = match kind {
                        ConditionKind::Fairness => {
                            self.scope.temporal(expr).map_or(Formula::TRUE, |(formula, ..)| formula)
                        }
                        _ => self.scope.condition(expr),
                    };
                    let part = self.builder.condition(*kind, formula);
                    self.record(part, expr.at, first_mention);
                }
                StatementKind::Claim { kind, name, formula: expr } => {
                    let has = |attribute| statement.attributes.has(attribute);
                    if ["violated", "via", "bound"].into_iter().any(has) && item.has_thresholds() {
                        let message = "with a `threshold`, every claim must hold as it is, so none takes `#[violated]`, `#[via]` or `#[bound]`";
                        self.scope.errors.add(name, message);
                    }
                    let formula = self.scope.claimed(expr, *kind).unwrap_or(Formula::TRUE);
                    let part = self.builder.claim(*kind, name.text.clone(), formula);
                    self.record(part, expr.at, first_mention);
                }
                StatementKind::Processes(expr) => {
                    let count = self.scope.number(expr).unwrap_or_default();
                    self.builder.processes(&count);
                    if body.processes.replace(count).is_some() {
                        let message = "the number of processes is given twice";
                        self.scope.errors.add(statement.keyword, message);
                    }
                    // The count becomes an initial condition, which is the only one of an environment.
                    self.record(Part::Init(0), expr.at, first_mention);
                }
                StatementKind::RestWhenIdle => self.builder.resting(Resting::WhenIdle),
                StatementKind::Rule(rule) => self.rule(rule, statement, may_be_dead),
                StatementKind::Global(rule) => self.global_rule(rule, statement, may_be_dead),
                StatementKind::Thresholds(_) => self.thresholds(statement),
                StatementKind::Module(module) => {
                    let declared = modules.next().flatten().into_iter();
                    declared.for_each(|declared| self.include_module(module, declared));
                }
                _ => {}
            }
        }
        body
    }

    fn declare(&mut self, statement: &'a Statement) {
        let (common, scope, builder) = (&statement.attributes, &mut self.scope, &mut self.builder);
        let (name, meaning) = match &statement.kind {
            StatementKind::Locations { initial, names } => {
                return names.iter().for_each(|(own, name)| {
                    scope.declare(name, vec![common, own], || {
                        Meaning::Term(Term::Location(match initial {
                            true => builder.initial(&name.text),
                            false => builder.location(&name.text),
                        }))
                    });
                });
            }
            StatementKind::Shared(variables) => {
                return variables.iter().for_each(|(own, name, _)| {
                    scope.declare(name, vec![common, own], || {
                        Meaning::Term(Term::Shared(builder.shared_from(&name.text, Start::Free)))
                    });
                });
            }
            StatementKind::Thresholds(thresholds) => {
                return thresholds.iter().for_each(|threshold| {
                    scope.declare(&threshold.name, vec![common], || {
                        Meaning::Term(Term::Parameter(builder.parameter(&threshold.name.text)))
                    });
                });
            }
            StatementKind::Let(name, _) => (name, Meaning::Let(None)),
            StatementKind::Rule(rule) => match &rule.name {
                Some(name) if !rule.is_label => (name, Meaning::Rule),
                _ => return,
            },
            StatementKind::Global(rule) => (&rule.name, Meaning::Rule),
            StatementKind::Module(module) => (&module.name, Meaning::Module),
            StatementKind::Claim { name, .. } => (name, Meaning::Claim),
            _ => return,
        };
        scope.declare(name, vec![common], || meaning);
    }

    /// Gives shared variables their first values, which may use any name.
    fn first_values(&mut self, kind: &'a StatementKind) {
        let StatementKind::Shared(variables) = kind else { return };
        for (_, name, start) in variables {
            let first_mention = self.scope.mentions.len();
            let Some(start) = start else { continue };
            if let (Some(value), Some(Meaning::Term(variable))) =
                (self.scope.number(start), self.scope.meanings.get(&name.text).cloned())
            {
                self.record(Part::Init(self.builder.parts().init.len()), start.at, first_mention);
                self.builder.init(variable.equals(value));
            }
        }
    }
}
