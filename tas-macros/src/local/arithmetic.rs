//! Makes `+`, `-` and `*` on integers panic on overflow even in a release build, where they would
//! wrap. Otherwise `cargo test --release` could prove a protocol that `cargo test` refuses.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr};

use super::names::runtime;

pub fn expression(expression: &Expr) -> TokenStream {
    let mut expression = expression.clone();
    Checked.visit_expr_mut(&mut expression);
    expression.into_token_stream()
}

pub fn block(block: &syn::Block) -> TokenStream {
    let mut block = block.clone();
    Checked.visit_block_mut(&mut block);
    block.into_token_stream()
}

/// Whether it is an operator such as `+=`.
pub fn assigns(operator: &BinOp) -> bool {
    let text = quote!(#operator).to_string();
    text.ends_with('=') && !["==", "!=", "<=", ">="].contains(&text.as_str())
}

struct Checked;

impl VisitMut for Checked {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        visit_mut::visit_expr_mut(self, expression);
        let Expr::Binary(syn::ExprBinary { left, op, right, .. }) = &*expression else { return };
        let operation = match op {
            BinOp::Add(_) | BinOp::AddAssign(_) => quote!(Add),
            BinOp::Sub(_) | BinOp::SubAssign(_) => quote!(Subtract),
            BinOp::Mul(_) | BinOp::MulAssign(_) => quote!(Multiply),
            _ => return,
        };
        // Errors point at the operator, and lints know that the code is generated.
        let span = Span::mixed_site().located_at(op.span());
        let [a, b] = ["a", "b"].map(|name| Ident::new(name, span));
        let (operands, value) = if assigns(op) {
            (quote_spanned!(span=> match (#right, &mut #left)), quote_spanned!(span=> *#a))
        } else {
            (quote_spanned!(span=> match (#left, #right)), quote!(#a))
        };
        let local = runtime();
        let names = if assigns(op) { quote!(#b, #a) } else { quote!(#a, #b) };
        *expression = Expr::Verbatim(quote_spanned! {span=>
            (#operands {
                (#names) => {
                    #[allow(unused_imports)]
                    use #local::overflow::{Integers as _, Others as _};
                    (&#local::overflow::Operands(&#value, &#b))
                        .refuse_overflow(#local::overflow::Operation::#operation);
                    #value #op #b
                }
            })
        });
    }

    // The compiler evaluates these, and refuses an overflow itself.
    fn visit_expr_repeat_mut(&mut self, repeat: &mut syn::ExprRepeat) {
        self.visit_expr_mut(&mut repeat.expr);
    }

    fn visit_expr_const_mut(&mut self, _: &mut syn::ExprConst) {}

    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
}
