//! Merges what the binaries of a kernel have to say, so that one mistake gives one message.

use std::collections::HashMap;
use std::fmt::Write;

use gcn_isa::Target;
use gcn_object::{Format, sort};

use super::limits::MESSAGES;
use super::output::Message;
use super::program::is_call;
use super::token::Span;
use super::{Context, Diagnostic};
use crate::Note;

type Pair = (Target, Format);

struct Entry {
    diagnostic: Diagnostic,
    /// Those that it concerns. A mistake in the syntax or the signature has none.
    binaries: Vec<Pair>,
    /// The other calls, in the kernel itself, through which the same goes wrong.
    calls: Vec<Span>,
}

#[derive(Default)]
pub(super) struct Report {
    entries: Vec<Entry>,
    index: HashMap<(Option<Span>, Option<&'static str>, String), usize>,
    /// The binary that is being built.
    pub(super) binary: Option<Pair>,
    errors: usize,
}

impl Report {
    pub(super) fn add(&mut self, diagnostic: Diagnostic) {
        let gist = gist(&diagnostic.message);
        self.add_as(diagnostic, gist);
    }

    pub(super) fn extend(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        diagnostics.into_iter().for_each(|diagnostic| self.add(diagnostic));
    }

    /// `kind` tells this mistake from others that the same rule finds at the same place.
    pub(super) fn add_as(&mut self, diagnostic: Diagnostic, kind: String) {
        self.errors += usize::from(diagnostic.is_error());
        let index = *self
            .index
            .entry((diagnostic.place, diagnostic.rule, kind))
            .or_insert(self.entries.len());
        let Some(entry) = self.entries.get_mut(index) else {
            return self.entries.push(Entry {
                diagnostic,
                binaries: Vec::from_iter(self.binary),
                calls: Vec::new(),
            });
        };
        if let Some(binary) = self.binary.filter(|binary| !entry.binaries.contains(binary)) {
            entry.binaries.push(binary);
        }
        if let Some(call) = outermost_call(&diagnostic)
            && Some(call) != outermost_call(&entry.diagnostic)
            && entry.calls.len() < MESSAGES
            && !entry.calls.contains(&call)
        {
            entry.calls.push(call);
        }
        if diagnostic.severity > entry.diagnostic.severity {
            entry.diagnostic = diagnostic;
        }
    }

    /// How many errors have been added, repeated ones included.
    pub(super) fn errors(&self) -> usize {
        self.errors
    }

    /// `all` lists the kernel's binaries.
    pub(super) fn finish(mut self, context: Context<'_>, all: &[Pair]) -> Vec<Message> {
        sort::by_key(&mut self.entries, |entry| !entry.diagnostic.is_error());
        let omitted = self.entries.split_off(MESSAGES.min(self.entries.len())).len();
        sort::by_key(&mut self.entries, |entry| entry.diagnostic.place);
        let mut messages: Vec<_> =
            self.entries.into_iter().map(|entry| entry.render(context, all)).collect();
        if let Some(last) = messages.last_mut().filter(|_| omitted > 0) {
            _ = write!(last.text, "\nnote: {omitted} more messages are not shown");
        }
        messages
    }
}

/// What a message has in common with its repeats for other binaries and loop rounds.
pub(super) fn gist(message: &str) -> String {
    let targets = Target::ALL.iter().map(|target| target.name());
    let names = targets.chain(Format::ALL.iter().map(|format| format.name()));
    let message = names.fold(message.to_owned(), |message, name| message.replace(name, ""));
    message.replace(|c: char| c.is_ascii_digit(), "")
}

fn outermost_call(diagnostic: &Diagnostic) -> Option<Span> {
    diagnostic.notes.last().filter(|note| is_call(note)).and_then(|note| note.place)
}

impl Entry {
    fn render(self, context: Context<'_>, all: &[Pair]) -> Message {
        let Entry { diagnostic, binaries, calls } = self;
        let Diagnostic { severity, rule, place, message, help, notes } = diagnostic;
        let mut shown =
            crate::Diagnostic::new(severity, place.and_then(|span| context.in_file(span)), message)
                .with_help(help);
        let home = place.and_then(|span| context.line(span)).map(|line| line.file);
        for Note { message, place } in &notes {
            shown = match place.map(|span| (span, context.in_file(span))) {
                Some((span, None)) => shown
                    .with_note(None, format!("{message}: {}", context.cite(span, home.as_deref()))),
                other => shown.with_note(other.and_then(|it| it.1), message),
            };
        }
        if !calls.is_empty() {
            let plural = if calls.len() == 1 { "" } else { "s" };
            shown = shown.with_note(
                None,
                format!("the same goes wrong in {} more call{plural}", calls.len()),
            );
        }
        if let Some(which) = concerned(&binaries, all, rule.is_some()) {
            shown = shown.with_note(None, format!("this concerns {which}"));
        }
        // What stands in an included file is shown on the call that led there, or on the `include`.
        let mut spans = place
            .into_iter()
            .chain(notes.iter().filter(|note| is_call(note)).filter_map(|note| note.place));
        let span = spans.find(|span| context.in_file(*span).is_none()).or(place);
        Message {
            severity,
            rule,
            tokens: span.map(|span| context.callers_tokens(span)),
            text: shown.to_string(),
        }
    }
}

/// Names some of a kernel's binaries. All of them go without saying, unless `always` is set.
fn concerned(some: &[Pair], all: &[Pair], always: bool) -> Option<String> {
    if some.is_empty() || some.len() == all.len() && !always {
        return None;
    }
    let goes_by = |alike: fn(&Pair, &Pair) -> bool| {
        all.iter().all(|pair| some.contains(pair) == some.iter().any(|it| alike(it, pair)))
    };
    let (by_target, by_format) = (goes_by(|a, b| a.0 == b.0), goes_by(|a, b| a.1 == b.1));
    let mut names = Vec::new();
    for (target, format) in some {
        let name = match (by_target, by_format) {
            (true, _) => target.to_string(),
            (_, true) => format.to_string(),
            _ => format!("{target} in {format}"),
        };
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let last = names.pop()?;
    Some(if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) })
}
