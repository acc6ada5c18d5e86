//! A block's constants, as Rust's.

use std::hash::{DefaultHasher, Hash, Hasher};

use gcn_asm::inline::{Constant, Expansion, Piece};
use proc_macro::TokenStream;

use crate::input::Input;
use crate::message;
use crate::template::{parse, rust};

pub(crate) fn define(input: &Input, expansion: &Expansion) -> TokenStream {
    let item = |constant: &Constant, prefix: TokenStream| {
        // The compiler shows a repeated error once, and reports nothing that depends on it.
        let error = || message::show(input, &expansion.messages[..expansion.messages.len().min(1)]);
        let value = constant.value.as_deref().map_or_else(error, parse);
        rust!(
            "#[allow(dead_code)] $0 const $1: $2 = $3;",
            prefix,
            input.tokens([&constant.name]),
            parse(&constant.ty),
            value
        )
    };
    let (own, included): (Vec<_>, Vec<_>) =
        expansion.constants.iter().partition(|it| matches!(it.name, Piece::Token(_)));
    let mut output: TokenStream =
        own.iter().map(|constant| item(constant, input.tokens(&constant.prefix))).collect();
    // Two blocks of one module may include the same file, and only glob imports may collide.
    if !included.is_empty() {
        // What the block defines itself tells it from the others.
        let mut hasher = DefaultHasher::new();
        let kernel = expansion.kernels.first();
        kernel.map(|it| (&it.name, input.tokens(&it.conditions).to_string())).hash(&mut hasher);
        input.tokens(own.first().map(|it| &it.name)).to_string().hash(&mut hasher);
        expansion.files.hash(&mut hasher);
        let name = parse(&format!("__gcn_{:x}", hasher.finish()));
        let items: TokenStream =
            included.iter().map(|constant| item(constant, visibility(constant))).collect();
        output.extend([rust!(
            "#[allow(non_upper_case_globals, missing_docs)] mod $0 { $1 } #[allow(unused_imports)] pub use $0::*;",
            name,
            items
        )]);
    }
    output
}

/// That of an included constant, as seen from the module that holds it.
fn visibility(constant: &Constant) -> TokenStream {
    let words: Vec<_> = constant
        .prefix
        .iter()
        .filter_map(|piece| if let Piece::Text(text) = piece { Some(text.as_str()) } else { None })
        .collect();
    parse(match words[..] {
        [.., "pub"] => "pub",
        [.., "pub", _] => "pub(crate)",
        _ => "pub(super)",
    })
}
