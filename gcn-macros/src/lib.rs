//! The `gcn_kernel!` macro. Depend on `gcn-runtime`, which re-exports it and which its output calls.
//!
//! This crate only carries tokens: in to `gcn-asm`, and what that makes of them back out as Rust.

mod binary;
mod constant;
mod input;
mod kernel;
mod message;
mod template;

use proc_macro::TokenStream;

/// Defines GPU kernels in AMD GCN assembly, checked and assembled at compile time.
///
#[cfg_attr(not(doctest), doc = include_str!("language.md"))]
#[proc_macro]
pub fn gcn_kernel(body: TokenStream) -> TokenStream {
    let (input, tokens) = input::Input::read(body);
    let expansion = gcn_asm::inline::expand(tokens, &input);
    let mut output = message::show(&input, &expansion.messages);
    output.extend([template::depend_on(&expansion.files), constant::define(&input, &expansion)]);
    output.extend(expansion.kernels.iter().map(|kernel| kernel::define(&input, kernel)));
    output
}
