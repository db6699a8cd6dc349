//! An automaton as `tas!` source with the same runs and the same verdicts.

mod names;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::model::{
    Automaton, Claim, ClaimKind, Comparison, Formula, GlobalRule, Linear, Relation, Resting, Rule,
    Shared, Syntax, Term,
};
use names::Names;
pub(crate) use names::is_keyword;

const INDENT: &str = "        ";
const WIDTH: usize = 100;

/// An automaton as a Rust file with one `tas!` block. Any modules are written out in place.
///
/// A name that Rust cannot take, or that two parts share, gets a suffix or has `_` in place of a
/// character. Where two parts share a name, the property keeps it.
pub fn source(automaton: &Automaton) -> String {
    let claims = automaton.claims().iter().map(|claim| claim.name.as_str());
    let terms = automaton.terms().map(|term| automaton.term_name(&term));
    let global_rules = automaton.global_rules().iter().map(|rule| rule.name.as_str());
    let mut names = Names::new();
    let mut spelled =
        names.take_all(&claims.chain(terms).chain(global_rules).collect_vec()).into_iter();
    let claims = spelled.by_ref().take(automaton.claims().len()).collect_vec();
    let terms: FxHashMap<_, _> = automaton.terms().zip(spelled.by_ref()).collect();
    let name = |term: &Term| terms[term].clone();
    let syntax = Syntax::rust(&name);
    let statement = |word: &str, formula| wrap(&format!("{word} {};", syntax.formula(formula)));

    let start = Start::of(automaton);
    let assumptions = automaton.assumptions().iter().map(|formula| statement("assume", formula));
    let processes =
        start.processes.map(|count| wrap(&format!("processes {};", syntax.linear(count))));
    let init = start.others.iter().map(|condition| statement("init", condition));
    let rest = (automaton.resting() == Resting::WhenIdle).then(|| wrap("rest when idle;"));
    let fairness = automaton.fairness().iter().map(|condition| statement("fairness", condition));
    let claims =
        automaton.claims().iter().zip(claims).map(|(own, name)| claim(&syntax, &name, own));
    let global_rules = automaton.global_rules().iter().zip(spelled);
    let paragraphs: [String; 5] = [
        declarations(automaton, &syntax, &start).into_iter().chain(init).collect(),
        automaton.rules().iter().map(|local| rule(&syntax, &mut names, local)).collect(),
        global_rules.map(|(rule, name)| global_rule(&syntax, &name, rule)).collect(),
        rest.into_iter().chain(fairness).collect(),
        claims.collect(),
    ];

    let title = title(automaton.name());
    let parameters = automaton.parameters().map(|id| name(&Term::Parameter(id))).join(", ");
    let environment: String = assumptions.chain(processes).collect();
    let body = paragraphs.iter().filter(|paragraph| !paragraph.is_empty()).join("\n");
    format!(
        "// `cargo test` checks each property. Mark those that should fail with `#[violated]`.

tas_runtime::tas! {{
    pub environment {title}Environment({parameters}) {{
{environment}    }}

    pub automaton {title} in {title}Environment {{
{body}    }}
}}
"
    )
}

/// The conditions on the first configuration, sorted by how `tas!` spells them.
#[derive(Default)]
struct Start<'a> {
    processes: Option<&'a Linear>,
    values: FxHashMap<Shared, &'a Linear>,
    others: Vec<&'a Formula>,
}

impl<'a> Start<'a> {
    fn of(automaton: &'a Automaton) -> Self {
        let (everyone, mut start) = (automaton.parts().starters(), Self::default());
        for condition in automaton.init() {
            if let Formula::Compare(comparison) = condition
                && let Comparison { left, relation: Relation::Equal, right } = &**comparison
                && right.is_fixed()
            {
                match left.as_term() {
                    Some(Term::Shared(variable)) if !start.values.contains_key(variable) => {
                        _ = start.values.insert(*variable, right)
                    }
                    _ if start.processes.is_none() && *left == everyone => {
                        start.processes = Some(right)
                    }
                    _ => start.others.push(condition),
                }
            } else {
                start.others.push(condition);
            }
        }
        start
    }
}

/// The name of the type.
fn title(name: &str) -> String {
    let (first, rest) = name.split_at_checked(1).unwrap_or(("", name));
    // The tests of `TasRuntime` would be a module that hides the crate.
    let hides = name.replace('_', "").eq_ignore_ascii_case("tasruntime");
    let usable = first.starts_with(|first: char| first.is_ascii_alphabetic()) && !hides;
    let name = if usable { first.to_uppercase() + rest } else { format!("Automaton{name}") };
    Names::new().take(&name)
}

/// The locations, in their order, and the shared variables.
fn declarations(automaton: &Automaton, syntax: &Syntax, start: &Start) -> Vec<String> {
    let runs = automaton.locations().chunk_by(|&location| automaton.is_initial(location));
    let locations = runs.into_iter().map(|(initial, run)| {
        let names = run.map(|location| syntax.location(location)).join(", ");
        wrap(&format!("{} {names};", if initial { "initial" } else { "locations" }))
    });
    let mut shared = automaton.shared().map(|variable| {
        let name = (syntax.name)(&Term::Shared(variable));
        match start.values.get(&variable) {
            Some(value) if value.as_constant() == Some(0) => name,
            Some(value) => format!("{name} = {}", syntax.linear(value)),
            None => format!("{name} = _"),
        }
    });
    let shared = (shared.len() > 0).then(|| wrap(&format!("shared {};", shared.join(", "))));
    locations.chain(shared).collect()
}

/// A number or a string labels a rule and declares nothing, so it may repeat.
fn rule(syntax: &Syntax, names: &mut Names, rule: &Rule) -> String {
    let label = match rule.name.as_str() {
        "" => String::new(),
        name if name.parse::<u32>().is_ok_and(|number| number.to_string() == name) => {
            format!("{name}: ")
        }
        name if names.take_exactly(name) => format!("{name}: "),
        name => format!("\"{}\": ", name.escape_default()),
    };
    let end = match &rule.must {
        Some(Formula::Constant(true)) => ", must;".to_owned(),
        Some(condition) => format!(", must if {};", syntax.formula(condition)),
        None if rule.updates.is_empty() => ";".to_owned(),
        None => String::new(),
    };
    format!("{}{INDENT}rule {label}{}{end}\n", excuse(rule.allows_dead_code()), syntax.rule(rule))
}

fn global_rule(syntax: &Syntax, name: &str, rule: &GlobalRule) -> String {
    let moves = syntax.moves(rule).map(|step| format!("{INDENT}    {step};\n")).join("");
    let (head, must) = (syntax.global_head(name, rule), if rule.must { ", must" } else { "" });
    let excuse = excuse(rule.allows_dead_code());
    format!("{excuse}{INDENT}global {head}{must} {{\n{moves}{INDENT}}}\n")
}

/// The attribute of a rule that need not be able to fire.
fn excuse(allows_dead_code: bool) -> String {
    if allows_dead_code { format!("{INDENT}#[allow(dead_code)]\n") } else { String::new() }
}

fn claim(syntax: &Syntax, name: &str, claim: &Claim) -> String {
    let word = if claim.kind == ClaimKind::Witness { "witness" } else { "property" };
    let formula = syntax.formula(&claim.formula);
    wrap(&match claim.formula.is_temporal() {
        true => format!("{word} {name}: {formula};"),
        false => format!("{word} {name}: initially({formula});"),
    })
}

/// A statement on as many lines as it needs. Lines break after a comma and before `&&`.
pub(crate) fn wrap(statement: &str) -> String {
    let (mut text, mut line_start) = (INDENT.to_owned(), 0);
    for (index, piece) in statement.replace(", ", ",\n").replace(" &&", "\n&&").lines().enumerate()
    {
        if index > 0 && text.len() - line_start + piece.len() >= WIDTH {
            line_start = text.len() + 1;
            text.extend(["\n    ", INDENT]);
        } else if index > 0 {
            text.push(' ');
        }
        text += piece;
    }
    text + "\n"
}
