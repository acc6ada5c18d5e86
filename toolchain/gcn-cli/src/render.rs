//! Diagnostics as annotated source lines, and as JSON.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use gcn_asm::{Diagnostic, Place, Severity};
use serde_json::{Value, json};

/// Of a longer chain of macro calls, only the two ends are shown.
const MOST_NOTES: usize = 10;

/// The diagnostic in rustc's manner, with colours that the stream strips where they are unwanted.
pub(crate) fn snippet(diagnostic: &Diagnostic) -> String {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let mut title = level.primary_title(&diagnostic.message);
    if let Some(rule) = diagnostic.rule {
        title = title.id(rule);
    }
    let mut groups = Vec::new();
    let mut group = Group::with_title(title).elements(diagnostic.place.as_ref().map(marked));
    let notes = &diagnostic.notes;
    let skipped = MOST_NOTES / 2..notes.len().saturating_sub(MOST_NOTES / 2);
    for (index, note) in notes.iter().enumerate() {
        group = match &note.place {
            _ if skipped.contains(&index) && index > skipped.start => group,
            _ if skipped.contains(&index) => {
                group.element(Level::NOTE.message(format!("and {} more", skipped.len())))
            }
            None => group.element(Level::NOTE.message(&note.message)),
            Some(place) => {
                groups.push(group);
                Level::NOTE.primary_title(&note.message).element(marked(place))
            }
        };
    }
    groups.push(group.elements(diagnostic.help.as_ref().map(|help| Level::HELP.message(help))));
    Renderer::styled().render(&groups)
}

fn marked(place: &Place) -> Snippet<'_, Annotation<'_>> {
    let is_inside = place.text.get(place.span.clone()).is_some();
    let span = if is_inside { place.span.clone() } else { 0..place.text.len() };
    Snippet::source(&place.text)
        .path(&place.file)
        .line_start(place.line as usize)
        .annotation(AnnotationKind::Primary.span(span))
}

/// The line that closes a list of diagnostics.
pub(crate) fn summary(input: &str, errors: usize, warnings: usize) -> Diagnostic {
    let counts = [(errors, "error"), (warnings, "warning")].into_iter();
    let counts: Vec<_> =
        counts.filter(|(number, _)| *number > 0).map(|(n, noun)| count(n as u64, noun)).collect();
    let severity = if errors > 0 { Severity::Error } else { Severity::Warning };
    Diagnostic::new(severity, None, format!("`{input}` has {}", counts.join(" and ")))
}

/// `1 error`, `2 errors`.
pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn json(diagnostic: &Diagnostic) -> Value {
    let located = |message: &str, place: Option<&Place>| {
        json!({
            "message": message,
            "file": place.map(|place| &place.file),
            "line": place.map(|place| place.line),
            "column": place.map(Place::column),
        })
    };
    let notes = diagnostic.notes.iter().map(|note| located(&note.message, note.place.as_ref()));
    let mut value = located(&diagnostic.message, diagnostic.place.as_ref());
    value["severity"] = diagnostic.severity.to_string().into();
    value["rule"] = diagnostic.rule.into();
    value["help"] = diagnostic.help.as_deref().into();
    value["notes"] = notes.collect();
    value
}
