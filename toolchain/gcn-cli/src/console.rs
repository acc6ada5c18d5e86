//! Results on standard output, and diagnostics on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use clap::{Args, ColorChoice, ValueEnum};
use gcn_asm::{Diagnostic, Severity};
use serde_json::Value;

use crate::failure::{Failure, Result};
use crate::render;

/// More than this would scroll the first, which matter most, out of a terminal's memory.
const MOST_SNIPPETS: usize = 50;

#[derive(Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Output")]
pub(crate) struct Console {
    /// Print results as JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// short prints each diagnostic as `FILE:LINE:COLUMN: error[rule]: text`
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    message_format: MessageFormat,
    /// When to colour diagnostics
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum MessageFormat {
    Human,
    Short,
}

impl Console {
    pub(crate) fn is_short(self) -> bool {
        self.message_format == MessageFormat::Short
    }

    /// Prints a result in the form that was asked for.
    pub(crate) fn result(
        self,
        json: impl FnOnce() -> Value,
        text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result {
        output(|out| if self.json { writeln!(out, "{}", json()) } else { text(out) })
    }

    /// Prints the diagnostics of the file `input`.
    pub(crate) fn diagnostics(self, input: &str, diagnostics: &[Diagnostic]) {
        if self.is_short() {
            return self.messages(diagnostics.iter().map(|diagnostic| diagnostic.short(input)));
        }
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        let mut room_for_warnings = MOST_SNIPPETS.saturating_sub(errors);
        let fits = |diagnostic: &&Diagnostic| {
            diagnostic.is_error()
                || room_for_warnings.checked_sub(1).map(|rest| room_for_warnings = rest).is_some()
        };
        let shown = diagnostics.iter().filter(fits).take(MOST_SNIPPETS);
        self.messages(shown.map(|diagnostic| render::snippet(diagnostic) + "\n"));
        if diagnostics.len() > 1 {
            let summary = render::summary(input, errors, diagnostics.len() - errors);
            let help = (diagnostics.len() > MOST_SNIPPETS).then(|| {
                format!("{MOST_SNIPPETS} are shown; `--message-format short` lists them all")
            });
            self.messages([render::snippet(&summary.with_help(help))]);
        }
    }

    /// Says something that concerns no one line of `input`.
    pub(crate) fn say(self, severity: Severity, input: &str, message: impl Display) {
        let diagnostic = Diagnostic::new(severity, None, message.to_string());
        let short = self.is_short().then(|| diagnostic.short(input));
        self.messages([short.unwrap_or_else(|| render::snippet(&diagnostic))]);
    }

    /// Prints lines to standard error. If that fails there is nobody left to tell.
    pub(crate) fn messages(self, lines: impl IntoIterator<Item = String>) {
        let choice = match self.color {
            ColorChoice::Auto => anstream::ColorChoice::Auto,
            ColorChoice::Always => anstream::ColorChoice::Always,
            ColorChoice::Never => anstream::ColorChoice::Never,
        };
        let mut stream = anstream::AutoStream::new(io::stderr().lock(), choice);
        let _ = lines.into_iter().try_for_each(|line| stream.write_all((line + "\n").as_bytes()));
    }
}

/// Writes to standard output.
pub(crate) fn output(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    write(&mut out).and_then(|()| out.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Failure::fault(format!("cannot write to standard output: {error}")),
    })
}
