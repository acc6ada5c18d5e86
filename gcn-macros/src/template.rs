//! Builds Rust from text with holes. `quote` would add two crates to every user's build.

use std::path::PathBuf;

use proc_macro::{Group, Literal, Span, TokenStream, TokenTree};

/// Fills each `$0`, `$1`... in the text with that argument. `$S` is the runtime's support module.
macro_rules! rust {
    ($text:expr $(, $argument:expr)* $(,)?) => {
        $crate::template::fill($crate::template::parse($text), &[$($crate::template::Part::tokens($argument)),*])
    };
}
pub(crate) use rust;

/// What can fill a hole.
pub(crate) trait Part {
    fn tokens(self) -> TokenStream;
}

impl Part for TokenStream {
    fn tokens(self) -> TokenStream {
        self
    }
}

impl Part for &TokenStream {
    fn tokens(self) -> TokenStream {
        self.clone()
    }
}

/// Text stays text: it becomes a string literal.
impl Part for &str {
    fn tokens(self) -> TokenStream {
        TokenTree::from(Literal::string(self)).into()
    }
}

impl Part for &[u8] {
    fn tokens(self) -> TokenStream {
        TokenTree::from(Literal::byte_string(self)).into()
    }
}

/// The tokens of Rust that this crate or the assembler wrote.
pub(crate) fn parse(text: &str) -> TokenStream {
    text.parse().unwrap_or_else(|_| {
        rust!("::core::compile_error!($0)", format!("`{text}` is not Rust").as_str())
    })
}

pub(crate) fn fill(template: TokenStream, arguments: &[TokenStream]) -> TokenStream {
    let (mut parts, mut run, mut trees) = (Vec::new(), Vec::new(), template.into_iter());
    while let Some(tree) = trees.next() {
        match tree {
            TokenTree::Punct(punct) if punct == '$' => {
                let index = trees.next().and_then(|hole| hole.to_string().parse::<usize>().ok());
                parts.push(run.drain(..).collect());
                parts.push(
                    index.map_or_else(
                        || parse("::gcn_runtime::__support"),
                        |it| arguments[it].clone(),
                    ),
                );
            }
            TokenTree::Group(group) => {
                run.push(Group::new(group.delimiter(), fill(group.stream(), arguments)).into())
            }
            other => run.push(other),
        }
    }
    parts.push(run.into_iter().collect::<TokenStream>());
    parts.into_iter().collect()
}

/// Gives the outermost tokens another place, for the compiler's messages.
pub(crate) fn placed(tokens: TokenStream, span: Span) -> TokenStream {
    let place = |mut tree: TokenTree| {
        tree.set_span(span);
        tree
    };
    tokens.into_iter().map(place).collect()
}

/// Makes cargo rebuild the crate when one of the files changes.
pub(crate) fn depend_on(files: &[PathBuf]) -> TokenStream {
    let paths = files.iter().filter_map(|file| file.to_str());
    paths.map(|path| rust!("const _: &[u8] = ::core::include_bytes!($0);", path)).collect()
}
