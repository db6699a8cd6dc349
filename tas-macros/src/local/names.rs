//! Names in the generated code.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

/// A name as messages and traces show it, without `r#`.
pub fn text(name: &Ident) -> String {
    name.unraw().to_string()
}

/// The identifier for a name, raw if it is a keyword in some edition.
pub fn ident(name: &str, span: Span) -> Ident {
    let plain = Ident::new(name, span);
    let keyword = name == "gen" || syn::parse2::<Ident>(quote!(#plain)).is_err();
    if keyword { Ident::new_raw(name, span) } else { plain }
}

/// A local variable of the generated code, which the user's code cannot name.
pub fn private(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// The path of the runtime's side of this folder.
pub fn runtime() -> TokenStream {
    quote!(::tas_runtime::__private::local)
}
