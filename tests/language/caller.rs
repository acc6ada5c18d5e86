//! Stands in for the macro crate.

use std::path::{Path, PathBuf};

use gcn_asm::inline::{self, Caller, Expansion, Kernel, Line, TokenId, Tokens};
use gcn_object::CodeObject;
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

struct Folder<'a>(&'a Path);

impl Caller for Folder<'_> {
    fn directory(&self) -> PathBuf {
        self.0.to_owned()
    }

    fn line(&self, _: TokenId) -> Option<Line> {
        None
    }
}

fn feed(stream: TokenStream, tokens: &mut Tokens, texts: &mut Vec<String>) {
    for tree in stream {
        let id = TokenId(texts.len() as u32);
        texts.push(if let TokenTree::Group(_) = tree {
            "(..)".to_owned()
        } else {
            tree.to_string()
        });
        match tree {
            TokenTree::Ident(_) => tokens.word(id, &texts[id.0 as usize]),
            TokenTree::Literal(_) => tokens.literal(id, &texts[id.0 as usize]),
            TokenTree::Punct(mark) if mark.spacing() == Spacing::Joint => {
                tokens.mark(id, mark.as_char(), inline::Spacing::Joint)
            }
            TokenTree::Punct(mark) => tokens.mark(id, mark.as_char(), inline::Spacing::Alone),
            TokenTree::Group(group) => {
                let delimiter = match group.delimiter() {
                    Delimiter::Bracket => inline::Delimiter::Bracket,
                    Delimiter::Brace => inline::Delimiter::Brace,
                    _ => inline::Delimiter::Parenthesis,
                };
                tokens.open(id, delimiter);
                feed(group.stream(), tokens, texts);
                tokens.close();
            }
        }
    }
}

/// What comes of a block.
pub(crate) struct Outcome {
    pub(crate) expansion: Expansion,
    /// Each message as `first token: text`.
    pub(crate) messages: Vec<String>,
}

pub(crate) fn block_in(folder: &Path, source: &str) -> Outcome {
    let (mut tokens, mut texts) = (Tokens::default(), Vec::new());
    feed(source.parse().expect("Rust's tokens"), &mut tokens, &mut texts);
    let expansion = inline::expand(tokens, &Folder(folder));
    let all = expansion
        .messages
        .iter()
        .chain(expansion.kernels.iter().flat_map(|kernel| &kernel.messages));
    let messages = all
        .map(|it| format!("{}: {}", texts[it.tokens.expect("a place")[0].0 as usize], it.text))
        .collect();
    Outcome { expansion, messages }
}

pub(crate) fn block(source: &str) -> Outcome {
    block_in(Path::new(env!("CARGO_MANIFEST_DIR")), source)
}

impl Outcome {
    /// The first kernel, of a block that must have no messages.
    #[track_caller]
    pub(crate) fn kernel(&self) -> &Kernel {
        assert_eq!(self.messages, [""; 0]);
        &self.expansion.kernels[0]
    }

    /// The code of the first binary.
    #[track_caller]
    pub(crate) fn code(&self) -> Vec<u8> {
        let binary = &self.kernel().binaries[0];
        let object = CodeObject::read(&binary.bytes, Some(binary.target)).unwrap();
        object.code(&object.kernels[0]).to_vec()
    }
}

/// A body for gfx900, with no rule checked.
pub(crate) fn unchecked(body: &str) -> Outcome {
    block(&format!(
        "#[kernel(targets = [gfx900], formats = [hsa])] #[allow(all)] fn k(n: u32, x: &[f32]) {{ {body} }}"
    ))
}
