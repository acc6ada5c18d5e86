//! An error within one statement.

use crate::Diagnostic;
pub(super) use crate::instruction::Span;

/// Here a span is some bytes of the statement at hand.
impl Span {
    /// Stands for the whole statement.
    pub(super) const STATEMENT: Span = Span { start: 0, end: u32::MAX };

    pub(super) fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }
}

/// What is wrong with a statement. It is boxed to keep every [`Parsed`] small.
#[derive(Debug)]
pub(super) struct Fault(pub(super) Box<Details>);

#[derive(Debug)]
pub(super) struct Details {
    pub(super) span: Span,
    pub(super) message: String,
    pub(super) help: Option<String>,
    /// Whether nothing after this statement is read.
    pub(super) fatal: bool,
}

pub(super) type Parsed<T = ()> = Result<T, Fault>;

impl Fault {
    #[cold]
    pub(super) fn new(span: Span, message: impl Into<String>) -> Fault {
        Fault(Box::new(Details { span, message: message.into(), help: None, fatal: false }))
    }

    /// A fault of the statement as a whole.
    #[cold]
    pub(super) fn statement(message: impl Into<String>) -> Fault {
        Fault::new(Span::STATEMENT, message)
    }

    /// The fault of passing one of the [`limits`](super::limits).
    #[cold]
    pub(super) fn limit(what: &str, limit: impl std::fmt::Display) -> Fault {
        Fault::statement(format!("{what}: the limit is {limit}")).fatal()
    }

    pub(super) fn help(mut self, help: impl Into<Option<String>>) -> Fault {
        self.0.help = help.into();
        self
    }

    pub(super) fn fatal(mut self) -> Fault {
        self.0.fatal = true;
        self
    }

    /// The same fault, at another place.
    pub(super) fn at(mut self, span: Span) -> Fault {
        self.0.span = span;
        self
    }
}

/// Text from the source, cut to a length that suits a message.
pub(super) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 80;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

impl From<Diagnostic<Span>> for Fault {
    fn from(diagnostic: Diagnostic<Span>) -> Fault {
        Fault::new(diagnostic.place.unwrap_or(Span::STATEMENT), diagnostic.message)
            .help(diagnostic.help)
    }
}
