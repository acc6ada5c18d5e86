//! The compiler's tokens, numbered for the assembler.

use std::path::PathBuf;

use gcn_asm::inline::{self, Caller, Line, Piece, TokenId, Tokens};
use proc_macro::{Delimiter, Spacing, Span, TokenStream, TokenTree};

/// Every token of the macro's body, by its [`TokenId`].
pub(crate) struct Input {
    trees: Vec<TokenTree>,
}

impl Input {
    pub(crate) fn read(body: TokenStream) -> (Input, Tokens) {
        let (mut trees, mut tokens) = (Vec::new(), Tokens::default());
        // A stack and no recursion, since nothing has limited the depth yet.
        let mut groups = vec![body.into_iter().peekable()];
        while let Some(group) = groups.last_mut() {
            let Some(tree) = group.next() else {
                groups.pop();
                tokens.close();
                continue;
            };
            let id = TokenId(trees.len() as u32);
            match &tree {
                TokenTree::Ident(ident) => tokens.word(id, &ident.to_string()),
                TokenTree::Literal(literal) => tokens.literal(id, &literal.to_string()),
                TokenTree::Punct(punct) => {
                    let spacing = match (punct.as_char(), punct.spacing()) {
                        (';', _)
                            if group
                                .peek()
                                .is_some_and(|next| is_to_the_right(next.span(), punct.span())) =>
                        {
                            inline::Spacing::MidLine
                        }
                        (_, Spacing::Joint) => inline::Spacing::Joint,
                        (_, Spacing::Alone) => inline::Spacing::Alone,
                    };
                    tokens.mark(id, punct.as_char(), spacing);
                }
                TokenTree::Group(inner) => {
                    let delimiter = match inner.delimiter() {
                        Delimiter::Parenthesis => inline::Delimiter::Parenthesis,
                        Delimiter::Bracket => inline::Delimiter::Bracket,
                        Delimiter::Brace => inline::Delimiter::Brace,
                        Delimiter::None => inline::Delimiter::Invisible,
                    };
                    tokens.open(id, delimiter);
                    groups.push(inner.stream().into_iter().peekable());
                }
            }
            trees.push(tree);
        }
        (Input { trees }, tokens)
    }

    pub(crate) fn span(&self, token: TokenId) -> Span {
        self.trees[token.0 as usize].span()
    }

    pub(crate) fn tokens<'a>(&self, pieces: impl IntoIterator<Item = &'a Piece>) -> TokenStream {
        let stream = |piece: &Piece| match piece {
            Piece::Token(token) => self.trees[token.0 as usize].clone().into(),
            Piece::Text(text) => crate::template::parse(text),
        };
        pieces.into_iter().map(stream).collect()
    }
}

/// Without real positions, as under rust-analyzer, nothing is to the right of anything.
fn is_to_the_right(token: Span, of: Span) -> bool {
    token.line() == of.line() && token.column() > of.column() && token.file() == of.file()
}

impl Caller for Input {
    fn directory(&self) -> PathBuf {
        std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or(".".into()).into()
    }

    fn line(&self, token: TokenId) -> Option<Line> {
        let span = self.span(token);
        Some(Line { file: span.file(), number: span.line() as u32 })
            .filter(|line| !line.file.is_empty())
    }
}
