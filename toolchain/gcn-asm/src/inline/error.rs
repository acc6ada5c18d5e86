//! Boxed errors. The `fail`s of the parser and the evaluator are generic, so the work is done here,
//! where users compile it once.

use super::Diagnostic;
use super::token::Span;

pub(super) fn plain(span: Span, message: String) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(span, message))
}

pub(super) fn advised(span: Span, message: String, help: String) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(span, message).with_help(help))
}
