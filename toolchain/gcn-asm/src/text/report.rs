//! Turns faults into diagnostics, with their places and the calls that led there.

use gcn_check::{Level, Rule};
use rustc_hash::FxHashSet;

use super::assembler::Assembler;
use super::fault::{Fault, Span};
use super::limits;
use super::origin::Site;
use crate::{Diagnostic, Place, Severity};

/// How often loops may repeat errors before reading stops.
const MOST_REPEATS: usize = 2000;

#[derive(Debug, Default)]
pub(super) struct Report {
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) errors: usize,
    /// Whether nothing more is read.
    pub(super) stopped: bool,
    /// How many diagnostics have been raised, those that a loop repeats included.
    raised: usize,
    repeated: usize,
    seen: FxHashSet<(Site, String)>,
}

impl Report {
    pub(super) fn add(&mut self, diagnostic: Diagnostic) {
        self.errors += diagnostic.is_error() as usize;
        self.diagnostics.push(diagnostic);
    }

    /// Adds an error that belongs to no statement.
    #[cold]
    pub(super) fn fail_in_general(&mut self, Fault(fault): Fault) {
        self.stopped |= fault.fatal;
        self.add(Diagnostic::new(Severity::Error, None, fault.message).with_help(fault.help));
    }

    /// Whether a message is to be shown: a loop gives it once.
    fn admits(&mut self, site: Site, severity: Severity, message: &str) -> bool {
        self.raised += 1;
        if self.raised <= limits::DIAGNOSTICS {
            let is_new = self.seen.insert((site, message.to_owned()));
            self.repeated += usize::from(!is_new && severity == Severity::Error);
            self.stopped |= self.repeated > MOST_REPEATS;
            return is_new;
        }
        if severity == Severity::Error && !std::mem::replace(&mut self.stopped, true) {
            let message =
                format!("there are too many errors: the limit is {}", limits::DIAGNOSTICS);
            self.add(Diagnostic::new(Severity::Error, None, message));
        }
        false
    }
}

impl Assembler<'_> {
    /// Reports an error in the statement at hand, which reads `statement`.
    #[cold]
    pub(super) fn fail(&mut self, fault: Fault, statement: &str) {
        self.raise(Severity::Error, None, self.site, fault, Some(statement));
    }

    /// Reports a warning about the statement at hand.
    #[cold]
    pub(super) fn warn(&mut self, fault: Fault, statement: &str) {
        self.raise(Severity::Warning, None, self.site, fault, Some(statement));
    }

    /// Reports an error in an earlier statement.
    #[cold]
    pub(super) fn fail_at(&mut self, site: Site, fault: Fault) {
        self.raise(Severity::Error, None, site, fault, None);
    }

    /// Reports a warning about an earlier statement.
    #[cold]
    pub(super) fn warn_at(&mut self, site: Site, fault: Fault) {
        self.raise(Severity::Warning, None, site, fault, None);
    }

    /// Reports a warning of the instruction matcher, as its rule is allowed or denied.
    #[cold]
    pub(super) fn warn_under_levels(&mut self, warning: Diagnostic<Span>, statement: &str) {
        let severity = match Rule::ALL.iter().find(|rule| Some(rule.name()) == warning.rule) {
            Some(&rule) => self.levels.severity(rule, Level::Warning),
            None => Some(Severity::Warning),
        };
        if let Some(severity) = severity {
            self.raise(severity, warning.rule, self.site, warning.into(), Some(statement));
        }
    }

    fn raise(
        &mut self,
        severity: Severity,
        rule: Option<&'static str>,
        site: Site,
        Fault(fault): Fault,
        statement: Option<&str>,
    ) {
        if self.report.admits(site, severity, &fault.message) {
            let place: Place = match statement {
                Some(statement) => self.sources.place_in(site, statement, fault.span),
                None => self.sources.place(site, fault.span),
            };
            let (message, help, notes) = (fault.message, fault.help, self.sources.chain(site));
            self.report.add(Diagnostic {
                severity,
                rule,
                place: Some(place),
                message,
                help,
                notes,
            });
        }
        self.report.stopped |= fault.fatal;
    }

    /// The errors so far, and the references that will be errors.
    pub(super) fn count_faults(&mut self) -> usize {
        let unresolved =
            self.fixups.iter().filter(|fixup| self.symbols.resolve(fixup.value).is_err());
        self.report.errors + unresolved.count()
    }
}
