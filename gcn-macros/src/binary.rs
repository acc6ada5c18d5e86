//! Embeds the binaries, and has rustc put in the values of `const { .. }`.

use std::collections::HashMap;
use std::fmt::Write;

use gcn_asm::inline::{Binary, Binding, Patch, RustValue};
use proc_macro::TokenStream;

use crate::input::Input;
use crate::template::{parse, placed, rust};

/// Defines `__GCN_BINARIES`.
pub(crate) fn embed(input: &Input, binaries: &[Binary]) -> TokenStream {
    let mut embedder = Embedder { input, items: Vec::new(), values: HashMap::new() };
    let list: TokenStream = binaries.iter().map(|binary| embedder.binary(binary)).collect();
    embedder.items.push(rust!("const __GCN_BINARIES: &[::gcn_runtime::Binary] = &[$0];", list));
    embedder.items.into_iter().collect()
}

struct Embedder<'a> {
    input: &'a Input,
    items: Vec<TokenStream>,
    /// The constant that holds each value, so that the binaries share it and its error.
    values: HashMap<(&'a RustValue, (i128, i128)), String>,
}

impl<'a> Embedder<'a> {
    /// Defines a constant, and returns its name. Only there do temporaries live for ever.
    fn constant(&mut self, ty: &str, value: TokenStream) -> String {
        let name = format!("__GCN_{}", self.items.len());
        let lints = "long_running_const_eval, unused, non_snake_case, non_upper_case_globals";
        self.items.push(rust!(&format!("#[allow({lints})] const {name}: {ty} = $0;"), value));
        name
    }

    fn binary(&mut self, binary: &'a Binary) -> TokenStream {
        let (mut bytes, mut listing) =
            (rust!("$0", &binary.bytes[..]), rust!("$0", binary.listing.as_str()));
        if !binary.patches.is_empty() {
            let mut table = String::new();
            for patch in &binary.patches {
                let Patch { bit, width, in_listing, .. } = patch;
                _ = write!(
                    table,
                    "({}, {bit}, {width}, {}),",
                    self.value(patch),
                    in_listing.unwrap_or(0)
                );
            }
            let table = parse(&self.constant("&[$S::Patch]", parse(&format!("&[{table}]"))));
            bytes =
                parse(&self.constant("&[u8]", rust!("&$S::patch_code(*$0, $1)", bytes, &table)));
            let text = rust!("&$S::patch_listing(*$0, $1)", binary.listing.as_bytes(), table);
            listing = rust!("$S::text($0)", parse(&self.constant("&[u8]", text)));
        }
        let watches = binary.watches.iter().map(|watch| {
            let register = watch.register;
            let (bank, first, count) = (register.bank(), register.first(), register.count());
            rust!(
                &format!("$S::watch({:?}, $0, $S::Bank::{bank:?}, {first}, {count}),", watch.place),
                watch.name.as_str()
            )
        });
        let watches =
            self.constant("&[$S::Watch]", rust!("&[$0]", watches.collect::<TokenStream>()));
        let files: TokenStream =
            binary.files.iter().map(|file| rust!("$0,", file.as_str())).collect();
        let mut lines = Vec::with_capacity(size_of_val(&binary.lines[..]));
        for number in binary.lines.as_flattened() {
            lines.extend_from_slice(&number.to_le_bytes());
        }
        let (Binary { target, format, .. }, it) = (binary, binary.resources);
        let counts = [it.sgprs, it.vgprs, it.agprs, it.lds, it.gds, it.scratch, it.occupancy];
        let text = format!(
            "$S::binary(::gcn_runtime::Target::{target:?}, ::gcn_runtime::Format::{format:?}, $0, $1,
                $S::Resources::from_parts({counts:?}, $S::Limit::{:?}), $S::source_map(&[$2], $3, {watches})),",
            it.limited_by
        );
        rust!(&text, bytes, listing, files, &lines[..])
    }

    /// The name of a constant that has the patch's value, if that fits.
    fn value(&mut self, patch: &'a Patch) -> String {
        if let Some(name) = self.values.get(&(&patch.value, patch.range)) {
            return name.clone();
        }
        let (min, max) = patch.range;
        let checked = rust!(&format!("$S::fitting($0, {min}, {max})"), self.integer(&patch.value));
        let name = self.constant("i128", placed(checked, self.input.span(patch.token)));
        self.values.insert((&patch.value, patch.range), name.clone());
        name
    }

    /// The value as an `i128`.
    fn integer(&self, value: &RustValue) -> TokenStream {
        match value {
            RustValue::Literal(number) => parse(&format!("({number}i128)")),
            RustValue::Binary(operator, operands) => {
                let [left, right] = operands.each_ref().map(|operand| self.integer(operand));
                rust!(&format!("($0 {operator} $1)"), left, right)
            }
            _ => rust!("($S::integer($0) as i128)", self.as_written(value)),
        }
    }

    /// The value in its own type.
    fn as_written(&self, value: &RustValue) -> TokenStream {
        match value {
            RustValue::Literal(text) => parse(text),
            RustValue::SizeOf(ty) => rust!("::core::mem::size_of::<$0>()", self.input.tokens(ty)),
            RustValue::Block(bindings, block) if bindings.is_empty() => self.input.tokens([block]),
            RustValue::Block(bindings, block) => {
                let bindings: TokenStream = bindings.iter().map(|it| self.binding(it)).collect();
                rust!("{ $0 $1 }", bindings, self.input.tokens([block]))
            }
            RustValue::Binary(..) => self.integer(value),
        }
    }

    fn binding(&self, Binding { name, ty, value }: &Binding) -> TokenStream {
        let (name, value) = (self.input.tokens([name]), self.as_written(value));
        match ty {
            // A `let` could not shadow the Rust constant of the same name.
            Some(ty) => rust!("const $0: $1 = $2;", name, parse(ty), value),
            None => rust!("let $0 = $1;", name, value),
        }
    }
}
