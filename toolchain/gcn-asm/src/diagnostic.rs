//! What the assembler has to say about a source, and two plain ways of printing it.

use std::fmt;
use std::ops::Range;

/// Whether a diagnostic stops the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The output is still written.
    Warning,
    /// There is no output.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Warning => "warning",
            Severity::Error => "error",
        })
    }
}

/// A stretch of one line of a text file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The file's name, as the user gave it.
    pub file: String,
    /// The line's number, from 1.
    pub line: u32,
    /// The line. Inside a macro, its arguments have been put in.
    pub text: String,
    /// The bytes of `text` that are meant.
    pub span: Range<usize>,
}

impl Place {
    /// The column, in characters and from 1.
    pub fn column(&self) -> usize {
        self.text.char_indices().take_while(|&(at, _)| at < self.span.start).count() + 1
    }

    fn write_snippet(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let margin = " ".repeat(self.line.to_string().len());
        let width = self.text.get(self.span.clone()).map_or(1, |text| text.chars().count().max(1));
        write!(f, "\n{margin}--> {self}\n{} | {}", self.line, self.text.replace('\t', " "))?;
        write!(f, "\n{margin} | {}{}", " ".repeat(self.column() - 1), "^".repeat(width))
    }
}

/// `FILE:LINE:COLUMN`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column())
    }
}

/// More about a diagnostic: its cause, or one link in the chain of macro calls and includes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Note<P = Place> {
    /// What there is to see.
    pub message: String,
    /// Where, if the note is about a place.
    pub place: Option<P>,
}

/// An error or a warning. `P` names a place: a line of a file, or a token of the inline syntax.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic<P = Place> {
    /// Whether it stops the build.
    pub severity: Severity,
    /// The name of the rule that raised it. Faults of syntax and encoding have none.
    pub rule: Option<&'static str>,
    /// Where the fault is. A file that cannot be read, for one, has no place.
    pub place: Option<P>,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
    /// The causes, then the macro calls and includes that led here, innermost first.
    pub notes: Vec<Note<P>>,
}

impl<P> Diagnostic<P> {
    /// A diagnostic with no rule, help or notes.
    pub fn new(severity: Severity, place: Option<P>, message: impl Into<String>) -> Self {
        let message = message.into();
        Diagnostic { severity, rule: None, place, message, help: None, notes: Vec::new() }
    }

    /// An error at a place.
    pub fn error(place: P, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, Some(place), message)
    }

    /// A warning at a place.
    pub fn warning(place: P, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, Some(place), message)
    }

    /// Sets the help, from a `String` or an `Option` of one.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<Option<String>>) -> Self {
        self.help = help.into();
        self
    }

    /// Adds a note.
    #[must_use]
    pub fn with_note(mut self, place: Option<P>, message: impl Into<String>) -> Self {
        self.notes.push(Note { message: message.into(), place });
        self
    }

    /// Whether it stops the build.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// `error`, `warning` or, with a rule, `error[missing_wait]`.
    pub fn heading(&self) -> String {
        match self.rule {
            Some(rule) => format!("{}[{rule}]", self.severity),
            None => self.severity.to_string(),
        }
    }
}

impl Diagnostic {
    /// One line: `FILE:LINE:COLUMN: error[rule]: text`. `input` stands for a missing place.
    pub fn short(&self, input: &str) -> String {
        let place = self.place.as_ref().map_or_else(|| format!("{input}:1:1"), Place::to_string);
        let help = self.help.as_ref().map_or(String::new(), |help| format!("; {help}"));
        format!("{place}: {}: {}{help}", self.heading(), self.message).replace('\n', " ")
    }
}

/// The message without its heading, then the source line with a caret, the notes and the help.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.place.iter().try_for_each(|place| place.write_snippet(f))?;
        for note in &self.notes {
            write!(f, "\nnote: {}", note.message)?;
            note.place.iter().try_for_each(|place| place.write_snippet(f))?;
        }
        self.help.iter().try_for_each(|help| write!(f, "\nhelp: {help}"))
    }
}
