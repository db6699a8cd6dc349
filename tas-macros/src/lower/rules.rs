//! Local and global rules.

use itertools::{Itertools, iproduct};
use tas_model::{GlobalRule, MAX_RULES, Move, Part, Position, ProblemKind, Rule, Shared, Update};

use super::draft::Draft;
use crate::syntax::{self, Assignment, Moves, Name, Statement};

impl<'a> Draft<'a> {
    /// Adds a rule from each source to each target.
    pub fn rule(&mut self, rule: &'a syntax::Rule, statement: &Statement, may_be_dead: bool) {
        let first_mention = self.scope.mentions.len();
        let guard = self.scope.condition(rule.guard.as_ref());
        let must = rule.must.as_ref().map(|condition| self.scope.condition(condition));
        let updates: Vec<_> = rule.updates.iter().filter_map(|one| self.update(one)).collect();
        let name = rule.name.as_ref().map_or("", |name| &name.text);
        for Move { from, to } in self.moves(&rule.moves) {
            let mut rule = Rule::new(from, to).named(name).at(position(statement));
            (rule.guard, rule.must, rule.updates) = (guard.clone(), must.clone(), updates.clone());
            let id = self.builder.rule(if may_be_dead { rule.allow_dead_code() } else { rule });
            self.record(Part::Rule(id.index()), statement.keyword, first_mention);
        }
    }

    fn update(&mut self, (name, change, amount): &'a Assignment) -> Option<(Shared, Update)> {
        let (variable, value) = (self.scope.variable(name), self.scope.number(amount));
        let Some(value) = value?.as_constant() else {
            let message =
                format!("an update takes a constant, as in `{name} += 1` or `{name} = 0`");
            return self.scope.refuse(amount.at, message);
        };
        Some((variable?, change(value)))
    }

    pub fn global_rule(
        &mut self,
        written: &'a syntax::Global,
        statement: &Statement,
        may_be_dead: bool,
    ) {
        let first_mention = self.scope.mentions.len();
        let [low, high] =
            [&written.low, &written.high].map(|bound| self.scope.number(bound.as_ref()?));
        let mut rule = GlobalRule::new(&written.name.text, written.kind, low.unwrap_or_default())
            .when(self.scope.condition(written.guard.as_ref()))
            .at(position(statement));
        (rule.high, rule.must) = (high, written.must);
        [rule.receives, rule.sends] = [&written.receives, &written.sends]
            .map(|lines| lines.iter().flat_map(|moves| self.moves(moves)).collect());
        // If each send names an unknown location, the model would also report that there is none.
        if rule.sends.is_empty() == written.sends.is_empty() {
            let id =
                self.builder.global_rule(if may_be_dead { rule.allow_dead_code() } else { rule });
            self.record(Part::GlobalRule(id.index()), &written.name, first_mention);
        }
    }

    /// Each source with each target.
    fn moves(&mut self, (from, to): &'a Moves) -> Vec<Move> {
        if from.len().saturating_mul(to.len()) + self.builder.parts().rules.len() > MAX_RULES {
            self.scope.errors.add(&from[0], ProblemKind::TooManyRules);
            return Vec::new();
        }
        let mut locations = |names: &'a [Name]| {
            names.iter().filter_map(|name| self.scope.location(name)).collect_vec()
        };
        iproduct!(locations(from), locations(to)).map(|(from, to)| Move { from, to }).collect()
    }
}

fn position(statement: &Statement) -> Position {
    let line = statement.keyword.start().line.try_into().unwrap_or(u32::MAX);
    Position { file: statement.keyword.file().into(), line }
}
