//! A trace as text.

use std::fmt;

use itertools::Itertools;

use super::{Configuration, Ending, Model, Step, Trace};
use crate::{Automaton, Position, Term};

impl<A, M: Model> Trace<A, M> {
    /// The name of the rule that a step takes and how often, such as `vote0 ×3`.
    ///
    /// A rule without a name is `rule`, and one whose name is a number is `rule 3`.
    #[doc(hidden)]
    pub fn label(&self, step: &Step) -> String {
        match step {
            Step::Local { rule, times } => {
                let name = match self.automaton.rule(*rule).name.as_str() {
                    "" => "rule".to_owned(),
                    number if number.bytes().all(|byte| byte.is_ascii_digit()) => {
                        format!("rule {number}")
                    }
                    name => name.to_owned(),
                };
                if *times == 1 { name } else { format!("{name} ×{times}") }
            }
            Step::Global { rule, .. } => self.automaton.global_rule(*rule).name.clone(),
        }
    }

    /// The rule that a step takes as `tas!` writes it, and where it was written.
    #[doc(hidden)]
    pub fn source(&self, step: &Step) -> (String, Option<&Position>) {
        let automaton = &self.automaton;
        automaton.with_syntax(|syntax| match step {
            Step::Local { rule, .. } => {
                let rule = automaton.rule(*rule);
                (syntax.rule(rule), rule.position())
            }
            Step::Global { rule, counts } => {
                let rule = automaton.global_rule(*rule);
                let taken = syntax.moves(rule).zip(counts).filter(|(_, count)| **count > 0);
                let moves = taken.map(|(step, count)| format!("{step} ×{count};"));
                let head = syntax.global_head("", rule).replacen(" (", "(", 1);
                (format!("global {head} {{ {} }}", moves.format(" ")), rule.position())
            }
        })
    }
}

/// The locations and then the shared variables.
fn state_terms(automaton: &Automaton) -> impl Iterator<Item = Term> {
    automaton.locations().map(Term::Location).chain(automaton.shared().map(Term::Shared))
}

impl<A> Configuration<A> {
    /// The parameters: `n = 4, t = 1`.
    #[doc(hidden)]
    pub fn show_parameters(&self, automaton: &Automaton) -> String {
        self.show(automaton, automaton.parameters().map(Term::Parameter), "none")
    }

    /// The occupied locations and the variables that are not 0: `X0 = 2, votes = 1`.
    fn show_state(&self, automaton: &Automaton) -> String {
        let terms = state_terms(automaton).filter(|term| self.term(term) != 0);
        self.show(automaton, terms, "no processes")
    }

    fn show(&self, automaton: &Automaton, terms: impl Iterator<Item = Term>, none: &str) -> String {
        let mut values =
            terms.map(|term| format!("{} = {}", automaton.term_name(&term), self.term(&term)));
        Some(values.join(", ")).filter(|text| !text.is_empty()).unwrap_or(none.to_owned())
    }
}

/// `{:#}` adds the file and line of each rule, and `{:+}` adds the explanation.
impl<A, M: Model> fmt::Display for Trace<A, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Printing the untyped trace spares the user's crate a copy of this code for each automaton.
        self.untyped().write(f)
    }
}

impl<M: Model> Trace<(), M> {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let automaton = &self.automaton;
        writeln!(f, "parameters  {}", self.first().show_parameters(automaton))?;
        writeln!(f, "start       {}", self.first().show_state(automaton))?;
        for (index, step) in self.steps.iter().enumerate() {
            if self.ending == Ending::Loops(index) {
                writeln!(f, "loop")?;
            }
            let (source, position) = self.source(step);
            write!(f, "{:>4}. {}: {source}", index + 1, self.label(step))?;
            if let Some(position) = position.filter(|_| f.alternate()) {
                write!(f, "  ({position})")?;
            }
            let (before, after) = (&self.configurations[index], &self.configurations[index + 1]);
            let changed =
                state_terms(automaton).filter(|term| before.term(term) != after.term(term));
            writeln!(f, "\n            {}", after.show(automaton, changed, "no change"))?;
        }
        write!(f, "end         {}", self.last().show_state(automaton))?;
        match self.ending {
            Ending::Open => {}
            Ending::Rests => write!(f, "\nThe run rests here for ever.")?,
            Ending::Loops(start) => {
                write!(f, "\nThe run repeats from step {} for ever.", start + 1)?
            }
        }
        self.notes.iter().try_for_each(|note| write!(f, "\nnote: {note}"))?;
        let explanation = f.sign_plus().then(|| self.explanation()).flatten();
        explanation.iter().try_for_each(|explanation| write!(f, "\n{explanation}"))
    }
}

impl<A, M: Model> fmt::Debug for Trace<A, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
