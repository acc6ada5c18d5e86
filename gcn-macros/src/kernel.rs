//! The struct that a `fn` becomes.

use gcn_asm::inline::{Argument, ArgumentKind, Kernel};
use proc_macro::{Ident, Span, TokenStream, TokenTree};

use crate::input::Input;
use crate::template::{depend_on, parse, rust};
use crate::{binary, message};

/// A kernel with errors gets all of this too, so that the Rust that uses it raises no more.
pub(crate) fn define(input: &Input, kernel: &Kernel) -> TokenStream {
    let documentation: TokenStream = (std::iter::once("").chain(kernel.documentation.lines()))
        .map(|line| rust!("#[doc = $0]", format!(" {line}").as_str()))
        .collect();
    let mut description =
        rust!("$S::kernel($0, __GCN_ARGUMENTS, __GCN_BINARIES)", kernel.name.as_str());
    if kernel.reads_offset {
        description = rust!("$S::reading_offset($0)", description);
    }
    let list = |each: fn(&Input, &Argument) -> TokenStream| -> TokenStream {
        kernel.arguments.iter().map(|argument| rust!("$0,", each(input, argument))).collect()
    };
    // An argument may be called `grid` too.
    let grid: TokenStream = TokenTree::from(Ident::new("grid", Span::mixed_site())).into();
    rust!(
        r#"
        $0 $1 $2
        #[allow(non_camel_case_types, dead_code)]
        #[derive(::core::clone::Clone, ::core::fmt::Debug)]
        $3 struct $4 { __function: ::gcn_runtime::Function }

        $0 const _: () = { $5 $6 };

        $0 const _: () = {
            const __GCN_ARGUMENTS: &[::gcn_runtime::Argument] = &[$7];
            $8

            #[allow(dead_code, deprecated, non_snake_case, clippy::too_many_arguments)]
            impl $4 {
                /// The kernel's name, arguments and binaries.
                pub const KERNEL: &'static ::gcn_runtime::Kernel = &$9;

                /// Loads the binary that suits the device.
                ///
                /// # Errors
                /// If there is none, or the driver refuses it.
                pub fn load(device: &::gcn_runtime::Device) -> ::gcn_runtime::Result<Self> {
                    $S::load(Self::KERNEL, device).map(|__function| Self { __function })
                }

                /// Queues the kernel behind the device's earlier launches.
                ///
                /// # Errors
                /// If the grid or an argument does not suit the kernel or the device.
                ///
                /// # Safety
                /// On a GPU the code can reach any memory. With this grid and these arguments it
                /// must stay inside its slices, and write only to the mutable ones.
                pub unsafe fn launch(&self, $10: ::gcn_runtime::Grid, $11) -> ::gcn_runtime::Result<::gcn_runtime::Launch> {
                    unsafe { $S::launch(Self::KERNEL, &self.__function, $10, &[$12]) }
                }

                /// Runs every binary on the emulator, with all checks on.
                ///
                /// # Errors
                /// If a check fails, or the binaries disagree. The slices are then left as they were.
                pub fn emulate($10: ::gcn_runtime::Grid, $13) -> ::gcn_runtime::Result<()> {
                    $S::emulate(Self::KERNEL, $10, &mut [$14])
                }
            }
        };
        "#,
        input.tokens(&kernel.conditions),
        input.tokens(&kernel.attributes),
        documentation,
        input.tokens(&kernel.visibility),
        input.tokens([&kernel.ident]),
        message::show(input, &kernel.messages),
        depend_on(&kernel.files),
        list(describe),
        binary::embed(input, &kernel.binaries),
        description,
        grid,
        list(|input, it| passing(input, it).0),
        list(|input, it| passing(input, it).1),
        list(|input, it| passing_host(input, it).0),
        list(|input, it| passing_host(input, it).1),
    )
}

fn describe(_: &Input, argument: &Argument) -> TokenStream {
    let constructor = parse(match argument.kind {
        ArgumentKind::Value | ArgumentKind::Unknown => "value",
        ArgumentKind::Slice => "slice",
        ArgumentKind::SliceMut => "slice_mut",
        ArgumentKind::Local => "local",
    });
    let described =
        rust!("$S::$0($1, $2)", constructor, argument.name.as_str(), argument.type_name.as_str());
    if argument.passes_len { rust!("$S::with_len($0)", described) } else { described }
}

/// The parameter of `launch`, and what it passes on.
fn passing(input: &Input, argument: &Argument) -> (TokenStream, TokenStream) {
    let forms = match argument.kind {
        ArgumentKind::Value => ["$0: $1", "$S::arg_value(&$0)"],
        ArgumentKind::Slice => {
            ["$0: &impl ::gcn_runtime::DeviceSlice<$1>", "$S::arg_slice::<$1>($0)"]
        }
        ArgumentKind::SliceMut => {
            ["$0: &mut impl ::gcn_runtime::DeviceSliceMut<$1>", "$S::arg_slice_mut::<$1>($0)"]
        }
        ArgumentKind::Local => ["$0: ::gcn_runtime::Local<$1>", "$S::arg_local($0)"],
        ArgumentKind::Unknown => ["_: impl ::core::marker::Sized", "$S::arg_value(&0u8)"],
    };
    spell(input, argument, forms)
}

/// The same for `emulate`.
fn passing_host(input: &Input, argument: &Argument) -> (TokenStream, TokenStream) {
    let forms = match argument.kind {
        ArgumentKind::Value => ["$0: $1", "$S::host_value(&$0)"],
        ArgumentKind::Slice => ["$0: &[$1]", "$S::host_slice($0)"],
        ArgumentKind::SliceMut => ["$0: &mut [$1]", "$S::host_slice_mut($0)"],
        ArgumentKind::Local => ["$0: ::gcn_runtime::Local<$1>", "$S::host_local($0)"],
        ArgumentKind::Unknown => ["_: impl ::core::marker::Sized", "$S::host_value(&0u8)"],
    };
    spell(input, argument, forms)
}

fn spell(input: &Input, argument: &Argument, forms: [&str; 2]) -> (TokenStream, TokenStream) {
    let (name, ty) = (raw(input.tokens([&argument.ident])), input.tokens(&argument.ty));
    forms.map(|form| rust!(form, &name, &ty)).into()
}

/// OpenCL's kernels often have an argument called `in`, which is a keyword in Rust.
fn raw(name: TokenStream) -> TokenStream {
    let Some(TokenTree::Ident(ident)) = name.clone().into_iter().next() else { return name };
    TokenTree::from(Ident::new_raw(ident.to_string().trim_start_matches("r#"), ident.span())).into()
}
