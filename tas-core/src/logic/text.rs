//! Conditions as text, for showing an invariant.

use itertools::Itertools;

use super::{Prop, Sum};

impl Sum {
    /// The summands whose sign is `sign`, without it.
    pub fn show(&self, sign: i64, names: &[String]) -> String {
        let terms = self.terms().iter().filter(|term| term.1.signum() == sign);
        let terms = terms.map(|&(var, factor)| match factor.abs() {
            1 => names[var.index()].clone(),
            factor => format!("{factor} * {}", names[var.index()]),
        });
        let constant = Some(self.constant() * i128::from(sign)).filter(|&it| it > 0);
        let text = terms.chain(constant.map(|it| it.to_string())).join(" + ");
        if text.is_empty() { "0".to_owned() } else { text }
    }

    fn show_compared(&self, relation: &str, names: &[String]) -> String {
        format!("{} {relation} {}", self.show(1, names), self.show(-1, names))
    }
}

impl Prop {
    /// Its conjuncts as `tas!` would write them, with `=>` where that reads better than `||`.
    pub fn show(&self, names: &[String]) -> Vec<String> {
        let is_empty = |prop: &Self| matches!(prop, Self::Natural(sum) if sum.is_all_zero());
        self.show_conjuncts(names, &|cases| {
            let (empty, others): (Vec<_>, Vec<_>) = cases.iter().cloned().partition(is_empty);
            if empty.is_empty() || others.is_empty() {
                return show_cases(cases, names);
            }
            let premise = !Self::any(empty);
            format!("{} => {}", show_cases(&[premise], names), show_cases(&others, names))
        })
    }

    fn show_conjuncts(&self, names: &[String], any: &dyn Fn(&[Self]) -> String) -> Vec<String> {
        let mut lines = Vec::new();
        for part in self.conjuncts().iter().unique() {
            lines.push(match part {
                Self::Natural(sum) if self.demands().contains(&-sum.clone()) => {
                    if sum.terms().last().is_some_and(|term| term.1 < 0) {
                        continue;
                    }
                    sum.show_compared("==", names)
                }
                Self::Natural(sum) if sum.is_all_zero() => {
                    (-sum.clone()).show_compared("==", names)
                }
                Self::Natural(sum) if sum.terms().iter().all(|term| term.1 < 0) => {
                    (-sum.clone()).show_compared("<=", names)
                }
                Self::Natural(sum) if sum.constant() == -1 => {
                    (sum.clone() + 1).show_compared(">", names)
                }
                Self::Natural(sum) => sum.show_compared(">=", names),
                Self::Flag(var, truth) => format!("{} == {truth}", names[var.index()]),
                Self::Any(parts) if parts.is_empty() => "false".to_owned(),
                Self::All(parts) | Self::Any(parts) => any(parts),
            });
        }
        lines
    }
}

fn show_cases(cases: &[Prop], names: &[String]) -> String {
    let nested = |cases: &[Prop]| format!("({})", show_cases(cases, names));
    cases.iter().map(|prop| prop.show_conjuncts(names, &nested).join(" && ")).join(" || ")
}
