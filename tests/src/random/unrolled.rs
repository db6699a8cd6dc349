//! Random automata that repeat a round or a value, which is what blocks and symmetry are for.

use itertools::Itertools;
use tas_runtime::Automaton;
use tas_runtime::model::{Expression, Formula, Linear, Location, Parameter, Rule, Shared};

use super::{Dice, Globals, Shape};

impl Dice {
    /// A few rounds, nearly all alike. Some rules read an earlier round's messages, or draw on a
    /// budget that all rounds share, so that the steps of different rounds do not always commute.
    pub fn unrolled(&mut self, shape: Shape) -> Automaton {
        let mut builder = self.environment(shape.size);
        builder.processes(Parameter::new(0));
        let mut entries = ["A0", "B0"].map(|name| builder.initial(name));
        let (crashed, crashes) = (builder.location("Crashed"), builder.shared("crashes"));
        let (mut earlier, usual) = (crashes, self.fork());
        for round in 1..=self.number(3..=4) {
            let mut dice = if self.chance(80) { usual.clone() } else { self.fork() };
            let [wait, a, b] =
                ["W", "A", "B"].map(|name| builder.location(format!("{name}{round}")));
            let votes = ["x", "y"].map(|name| builder.shared(format!("{name}{round}")));
            let read =
                if dice.chance(25) { vec![votes[0], votes[1], earlier] } else { votes.to_vec() };
            let mut rules = entries
                .iter()
                .zip(votes)
                .map(|(&from, own)| Rule::new(from, wait).increment(own))
                .collect_vec();
            for to in [a, b].into_iter().chain(dice.several(0..=1, |dice| dice.pick(&[a, b]))) {
                let from = dice.pick(&[wait, wait, wait, entries[0], entries[1]]);
                rules.push(dice.exit(from, to, &read));
            }
            if dice.chance(40) {
                let crash = Rule::new(dice.pick(&[entries[0], wait]), crashed).increment(crashes);
                let crash = crash.when(crashes.below(Parameter::new(1) + dice.number(0..=1)));
                rules.push(if dice.chance(30) { crash.increment(votes[0]) } else { crash });
            }
            if shape.cycles && dice.chance(50) {
                rules.push(Rule::new(wait, entries[0]));
            }
            for rule in rules {
                builder.rule(if shape.fairness && dice.chance(85) {
                    rule.must_if(Formula::TRUE)
                } else {
                    rule
                });
            }
            if shape.globals == Globals::Layered && dice.chance(70) {
                let mut rule = dice.global_rule(&[wait], &[a, b]);
                rule.must = shape.fairness;
                builder.global_rule(rule.receive(crashed, crashed));
            }
            (entries, earlier) = ([a, b], votes[0]);
        }
        builder.build().expect("random automata are well formed")
    }

    /// Steps in a row, with one variable that rules near both ends read and write. It ties all steps
    /// together, as a decision does that is announced to all rounds.
    pub fn far_reaching(&mut self, shape: Shape) -> Automaton {
        let mut builder = self.environment(shape.size);
        builder.processes(Parameter::new(0));
        let (mut from, news) = (builder.initial("L0"), builder.shared("news"));
        let out = builder.location("Out");
        let steps = self.number(4..=5);
        for step in 1..=steps {
            let to = builder.location(format!("L{step}"));
            let passed = builder.shared(format!("x{step}"));
            let mut rules = vec![Rule::new(from, to).increment(passed)];
            if step == 1 || step == steps || self.chance(40) {
                let (target, read) = (self.pick(&[to, out]), self.pick(&[news, passed]));
                let rule = self.exit(from, target, &[news, read]);
                if self.chance(50) {
                    let guard = self.exit(from, target, &[passed]).guard;
                    rules.push(Rule { guard, ..rule.clone() });
                }
                rules.push(rule);
            }
            if self.chance(30) {
                rules[0].guard = self.exit(from, to, &[news]).guard;
            }
            if step == steps || self.chance(30) {
                let writer = self.index(rules.len());
                rules[writer].updates.retain(|update| update.0 != news);
                rules[writer] = rules[writer].clone().increment(news);
            }
            for rule in rules {
                builder.rule(if shape.fairness { rule.must_if(Formula::TRUE) } else { rule });
            }
            from = to;
        }
        builder.build().expect("random automata are well formed")
    }

    fn exit(&mut self, from: Location, to: Location, read: &[Shared]) -> Rule {
        let literals = self.several(1..=2, |dice| {
            let sum: Linear =
                dice.several(1..=2, |dice| dice.pick(read)).into_iter().unique().sum();
            let threshold = dice.pick(&[
                1.into(),
                Parameter::new(1) + 1,
                Parameter::new(0) - Parameter::new(1),
            ]);
            if dice.chance(65) { sum.at_least(threshold) } else { sum.below(threshold) }
        });
        let rule = Rule::new(from, to).when(Formula::all(literals));
        if self.chance(25) { rule.increment(self.pick(read)) } else { rule }
    }

    /// A vote among three values that are alike, or nearly, with the claim that no two are decided.
    pub fn vote(&mut self, shape: Shape) -> (Automaton, Formula) {
        let mut builder = self.environment(shape.size);
        builder.processes(Parameter::new(0));
        let (common, usual) = (self.chance(50).then(|| builder.initial("Any")), self.fork());
        let waiting = builder.location("Waiting");
        let decided = (0..3).map(|value| {
            let input = common.unwrap_or_else(|| builder.initial(format!("X{value}")));
            let (decided, votes) =
                (builder.location(format!("D{value}")), builder.shared(format!("x{value}")));
            let mut dice = if self.chance(75) { usual.clone() } else { self.fork() };
            builder.rule(Rule::new(input, waiting).increment(votes));
            builder.rule(dice.exit(waiting, decided, &[votes]));
            if common.is_none() && value < 2 && self.chance(15) {
                builder.init(input.at_most(0));
            }
            decided
        });
        let decided = decided.collect_vec();
        let apart =
            decided.iter().array_combinations().map(|[one, other]| one.equals(0) | other.equals(0));
        (builder.build().expect("random automata are well formed"), Formula::all(apart).always())
    }
}
