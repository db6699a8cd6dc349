//! From a process to Rust: a struct for its local state, a function for each port, and the
//! function `process`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse_quote;

use super::ports::{define, pairs};
use super::process::{Process, Role, Symmetry};
use super::spokes;
use crate::local::translate::{self, docs};
use crate::local::{Kind, Rule, Variable, arithmetic, private, text};

/// Without `complete`, the process gets its type and functions but no behaviour.
pub fn process(mut process: Process, complete: bool) -> TokenStream {
    let wiring = wiring(&process);
    for (variable, role) in process.program.variables.iter_mut().zip(&process.roles) {
        if *role == Role::Spokes {
            let (of, name) = (&variable.values.of, text(&variable.name));
            variable.kind = Kind::Handle(quote!(::tas_runtime::network::Spokes::__next(#name)));
            variable.values.of = parse_quote!(::tas_runtime::network::Spokes<#of>);
        }
    }
    let Process { header, program, .. } = &process;
    let mut seen = std::collections::HashSet::new();
    let ports = process.ports().filter(|port| port.name != "process" && seen.insert(&port.name));
    let ports = ports.map(|variable| port(variable, &text(&header.name)));
    let inputs = program.parameters.iter().map(|(name, of)| quote!(#name: #of));
    let (allow, body) = if complete {
        let (definition, has_parameters) = (private("wiring"), !program.parameters.is_empty());
        let program =
            translate::definition(program, program.rules.iter().map(|each| rule(&process, each)));
        (None, quote!(#wiring #definition.finish(#has_parameters, #program)))
    } else {
        (Some(quote!(#[allow(unused_variables)])), quote!(::core::unreachable!()))
    };
    let visibility = &header.visibility;
    let members = quote! {
        /// The process, to be placed on the nodes of a network.
        #allow
        #visibility fn process(#(#inputs),*) -> ::tas_runtime::network::Process { #body }

        #(#ports)*
    };
    translate::structure(header, program, &members)
}

fn port(variable: &Variable, owner: &str) -> TokenStream {
    let (name, title, docs) = (&variable.name, text(&variable.name), docs(variable));
    let new = |at| quote!(::tas_runtime::network::Port::new::<Self>(#owner, #title, ::core::option::Option::#at));
    match &variable.length {
        Some(length) => {
            let index = private("index");
            let element = new(quote!(Some(#index)));
            quote!(#docs pub fn #name() -> [::tas_runtime::network::Port; #length] {
                ::core::array::from_fn(|#index| #element)
            })
        }
        None => {
            let port = new(quote!(None));
            quote!(#docs pub fn #name() -> ::tas_runtime::network::Port { #port })
        }
    }
}

/// Statements that tell the runtime how the process meets other nodes.
fn wiring(process: &Process) -> TokenStream {
    let (define, [wiring, messages]) = (define(), ["wiring", "messages"].map(private));
    let oblivious = spokes::is_oblivious(process);
    let variables = process.variables().map(|(variable, role)| {
        let (name, of, bounds) =
            (text(&variable.name), &variable.values.of, variable.values.bounds());
        let role = match role {
            Role::Spokes => return quote!(spokes::<#of>(#name, #bounds, #oblivious)),
            Role::Internal => quote!(Internal),
            Role::Port => quote!(Port),
            Role::ReadOnlyPort => quote!(ReadOnlyPort),
        };
        let count = variable.length.as_ref().map_or(quote!(1), |length| quote!(#length));
        quote!(variables(#define::Role::#role, #count))
    });
    let calls = variables.chain(process.symmetries.iter().map(symmetry));
    let messages = process.messages.iter().map(|values| {
        let (of, bounds) = (&values.of, values.bounds());
        quote!(let #messages = #bounds; #wiring.messages::<#of>(#messages);)
    });
    quote! {
        #[allow(unused_mut)]
        let mut #wiring = #define::Definition::default();
        #(#wiring.#calls;)*
        #(#messages)*
    }
}

fn symmetry(symmetry: &Symmetry) -> TokenStream {
    let this = quote!(Self);
    match symmetry {
        Symmetry::Interchangeable(ports) => {
            let ports = ports.iter().map(|port| port.of(&this));
            quote!(interchangeable(::core::iter::empty()#(.chain(#ports))*))
        }
        Symmetry::Swap(swaps) => {
            let pairs = pairs(&this, swaps);
            quote!(swap(#pairs))
        }
    }
}

fn rule(process: &Process, rule: &Rule) -> TokenStream {
    if process.roles.contains(&Role::Spokes) {
        return spokes::rule(process, rule);
    }
    let (define, [label, bounds]) = (define(), ["label", "messages"].map(private));
    let message = match (&rule.message, &process.messages) {
        (Some((verb, message)), Some(values)) => {
            let (message, of, sends) =
                (arithmetic::expression(message), &values.of, *verb == "send");
            quote!(#define::message::<#of>(#message, #bounds, #sends)?)
        }
        _ => quote!(#define::Label::Plain),
    };
    let attempt = translate::attempt(
        &process.program,
        rule,
        &quote!(let #label = #message;),
        &quote!(#label),
    );
    translate::choices(&process.program, rule, attempt)
}
