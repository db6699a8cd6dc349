//! The rules of a process that has spokes.
//!
//! The runtime runs each part of such a rule once for each way to answer its `any` and `all`. A
//! `for` over spokes gives the rule a copy of one spoke's value, which the updates may change.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Pat, Stmt, parse_quote};

use super::ports::define;
use super::process::Process;
use crate::local::{Rule, mention, private, text, translate};

/// The `spokes` variable that `values` is, in `for x in values`.
pub fn chosen_from<'a>(process: &Process, values: &'a Expr) -> Option<&'a Ident> {
    let Expr::Path(path) = values else { return None };
    path.path.get_ident().filter(|name| process.spokes().any(|spokes| spokes.name == **name))
}

/// Whether the rules treat all spokes alike, and write only with `set_all`.
pub fn is_oblivious(process: &Process) -> bool {
    process.program.rules.iter().all(|rule| {
        rule.choices.iter().all(|(_, values)| chosen_from(process, values).is_none())
            && mention(&rule.updates.to_token_stream(), "update_all", true).is_none()
    })
}

/// The code of `rule`.
pub fn rule(process: &Process, rule: &Rule) -> TokenStream {
    let (define, steps, program) = (define(), private("steps"), &process.program);
    let index = |choice: usize| format_ident!("{}{choice}", private("index"));
    let copies =
        rule.choices.iter().enumerate().filter_map(|(choice, (pattern, values))| match pattern {
            Pat::Ident(copy) => Some((chosen_from(process, values)?, index(choice), &copy.ident)),
            _ => None,
        });
    let (mut before, mut reconcile, mut watched) = (quote!(), quote!(), Vec::new());
    for (spokes, index, copy) in copies {
        before.extend(quote!(let mut #copy = #copy;));
        reconcile.extend(quote!(#define::reconcile(&mut #spokes, #index, &mut #copy);));
        watched.push(text(spokes));
    }
    let mut rule = rule.clone();
    if let Some(updates) = rule.updates.as_mut().filter(|_| !watched.is_empty()) {
        Reconciling(watched).visit_block_mut(updates);
        // The names in a macro mean what they do where it is defined, whatever the updates shadow.
        let definition = quote!(
            macro_rules! __tas_reconcile { () => { #reconcile } }
        );
        updates.stmts.insert(0, parse_quote!(#[allow(unused_macros)] #definition));
    }
    let names = process.spokes().map(|spokes| &spokes.name);
    let label = quote!({ #reconcile #define::accessed([#(#names),*])? });
    let mut code = translate::attempt(program, &rule, &before, &label);
    let done = quote!(::core::result::Result::Ok(()));
    let each_answer = |code| quote!(#define::each_answer(#steps, |#steps| { #code #done }););
    let choices = std::mem::take(&mut rule.choices);
    for (choice, (pattern, values)) in choices.into_iter().enumerate().rev() {
        let index = index(choice);
        let inner = each_answer(code);
        code = match chosen_from(process, &values) {
            Some(spokes) => {
                quote!(#define::each_spoke(#spokes, |#pattern, #[allow(unused_variables)] #index| { #inner });)
            }
            None => translate::choice(&pattern, &values, &inner),
        };
    }
    translate::choices(program, &rule, each_answer(code))
}

/// Reconciles the spokes of these names with their copies around each statement that uses them.
struct Reconciling(Vec<String>);

impl VisitMut for Reconciling {
    fn visit_block_mut(&mut self, block: &mut Block) {
        visit_mut::visit_block_mut(self, block);
        let count = block.stmts.len();
        for (index, statement) in std::mem::take(&mut block.stmts).into_iter().enumerate() {
            let tokens = statement.to_token_stream();
            let uses_spokes = self.0.iter().any(|name| mention(&tokens, name, true).is_some());
            let reconcile: Option<Stmt> = uses_spokes.then(|| parse_quote!(__tas_reconcile!();));
            // After the value of a block, the statement around the block does it.
            let after = reconcile.clone().filter(|_| index + 1 < count);
            block.stmts.extend(reconcile.into_iter().chain([statement]).chain(after));
        }
    }

    fn visit_expr_closure_mut(&mut self, _: &mut syn::ExprClosure) {}

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
