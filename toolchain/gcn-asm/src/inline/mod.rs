//! The inline syntax: all that `gcn_kernel!` does between Rust's tokens and a kernel's binaries.
//!
//! ```text
//! token -> parse -> survey -> for each binary: header -> expand -> layout -> binary -> output
//! ```
//!
//! The syntax tree is built once. `survey` reads from it what all binaries must agree on, and each
//! is then expanded on its own, since `if gfx >= 9` and `arg(x)` differ between them. `report`
//! merges what they have to say. A kernel whose code is text goes through `file` instead.

mod abi;
mod ast;
mod binary;
mod checks;
mod documentation;
mod error;
mod evaluate;
mod expand;
mod file;
mod header;
mod kernel;
mod late;
mod layout;
mod lex;
mod limits;
mod lines;
mod listing;
mod metadata;
mod name;
mod output;
mod parse;
mod place;
mod program;
mod registers;
mod report;
mod scalar;
mod scope;
mod signature;
mod spell;
mod survey;
mod token;
mod value;

use std::path::PathBuf;

pub use output::{
    Argument, ArgumentKind, Binary, Binding, Constant, Expansion, Kernel, Line, Message, Patch,
    Piece, RustValue, Watch,
};
pub use token::{Delimiter, Spacing, TokenId, Tokens};

use evaluate::Globals;
use report::Report;

type Diagnostic = crate::Diagnostic<token::Span>;

/// What the assembler asks of the program that hands it tokens.
pub trait Caller {
    /// The folder that paths are relative to.
    fn directory(&self) -> PathBuf;

    /// The file and the line of a token, if they are known. They never change a binary's bytes.
    fn line(&self, token: TokenId) -> Option<Line>;
}

/// What every kernel of one `gcn_kernel!` shares.
#[derive(Clone, Copy)]
struct Context<'a> {
    tokens: &'a Tokens,
    globals: &'a Globals<'a>,
    caller: &'a dyn Caller,
}

/// Assembles the items of one `gcn_kernel!`.
pub fn expand(mut tokens: Tokens, caller: &dyn Caller) -> Expansion {
    let mut includes = parse::Includes { directory: caller.directory(), read: Vec::new() };
    let all = 0..tokens.kinds.len() as u32;
    let (unit, mut diagnostics) = parse::unit(&mut tokens, all, &mut includes);
    let globals = Globals::new(&tokens, &unit, &mut diagnostics);
    let context = Context { tokens: &tokens, globals: &globals, caller };
    let mut report = Report::default();
    report.extend(diagnostics);
    Expansion {
        constants: globals.for_rust(&tokens),
        kernels: unit.functions.iter().map(|function| kernel::build(context, function)).collect(),
        messages: report.finish(context, &[]),
        files: includes.read,
    }
}
