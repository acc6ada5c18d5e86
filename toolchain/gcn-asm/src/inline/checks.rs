//! Runs the checks on an expanded kernel, and puts their findings on its tokens.

use gcn_check::{Code, Entry, Insert, Rule, Rules};
use gcn_isa::{Bank, Encoding, Field, Instruction, op};
use gcn_object::{Format, Kernel, TargetId};

use super::Diagnostic;
use super::header::Settings;
use super::layout::{Layout, sopp};
use super::program::{ItemKind, Origin, Program, parse_register};
use super::registers::counted;
use super::report::Report;
use super::token::{Span, Tokens};
use crate::Note;
use crate::verify::{Levels, Origins, Reported, verify};

/// Padding can shrink when something is inserted before it, and with it the wait states that it gave.
const INSERTION_ROUNDS: usize = 8;

/// One binary's kernel, with its header complete.
pub(super) struct Subject<'a> {
    pub(super) tokens: &'a Tokens,
    pub(super) id: TargetId,
    pub(super) format: Format,
    pub(super) kernel: &'a Kernel,
    pub(super) settings: &'a Settings,
    /// The kernel's name, and the levels on it.
    pub(super) origin: Origin,
}

struct Located<'a> {
    subject: &'a Subject<'a>,
    program: &'a Program,
    layout: &'a Layout,
}

impl Located<'_> {
    fn origin(&self, offset: usize) -> &Origin {
        let index = self.layout.item_at(offset).filter(|_| !self.layout.code.is_empty());
        index.map_or(&self.subject.origin, |index| &self.program.items[index].origin)
    }
}

impl Origins for Located<'_> {
    type Place = Span;

    fn place(&self, offset: usize) -> Option<Span> {
        Some(self.origin(offset).span)
    }

    fn calls(&self, offset: usize) -> Vec<Note<Span>> {
        self.program.calls(self.origin(offset), self.subject.tokens)
    }

    fn levels(&self, offset: usize) -> Levels {
        self.origin(offset).levels
    }
}

impl Subject<'_> {
    fn code<'c>(&self, layout: &'c Layout, rules: Rules) -> Code<'c> {
        let code = Code::new(self.id, &layout.code);
        Code { format: Some(self.format), data: &layout.data, hints: &layout.hints, rules, ..code }
    }

    /// Lays out a program that has no errors, with what `insert` adds.
    pub(super) fn lay_out(&self, program: &mut Program) -> Layout {
        let mut layout = Layout::new(program, self.id.target, self.tokens, &[]);
        for _ in 0..INSERTION_ROUNDS {
            if self.settings.insert == Insert::default() || !layout.faults.is_empty() {
                break;
            }
            let code = self.code(&layout, Rules::ALL);
            let insertions =
                gcn_check::insert(&code, &[Entry::kernel(0, self.kernel)], self.settings.insert);
            if insertions.is_empty() {
                break;
            }
            layout.insert(program, &insertions);
            layout = Layout::new(program, self.id.target, self.tokens, &[]);
        }
        layout
    }

    pub(super) fn check(&self, program: &Program, layout: &Layout, report: &mut Report) {
        self.run(program, layout, Rules::ALL, true, report);
    }

    /// Finds what is wrong whatever the statements with errors were meant to be.
    pub(super) fn check_around_errors(&self, program: &mut Program, report: &mut Report) {
        let (target, insert) = (self.id.target, self.settings.insert);
        for (index, _) in Layout::new(program, target, self.tokens, &[]).faults {
            let item = &mut program.items[index];
            (item.kind, item.holes) = (ItemKind::Broken, Vec::new());
        }
        let some = |rules: &[(Rule, bool)]| {
            rules.iter().filter(|it| it.1).fold(Rules::NONE, |all, it| all.with(it.0))
        };
        // After a full wait and a long pause nothing is pending, so later findings stand on their own.
        let pause = [sopp(target, op::s_waitcnt, 0), sopp(target, op::s_nop, 7).repeat(3)].concat();
        let timing = some(&[
            (Rule::MissingWait, !insert.waits),
            (Rule::Hazard, !insert.nops),
            (Rule::RegisterBudget, !self.settings.is_partial),
        ]);
        // The other rules hold only for the paths that do not pass such a statement.
        let values = [
            Rule::Uninitialized,
            Rule::M0Unset,
            Rule::KernargBounds,
            Rule::ReadOnly,
            Rule::FallsOffEnd,
            Rule::SuspiciousLiteral,
        ];
        let values = some(&values.map(|rule| (rule, !self.settings.is_partial)));
        for (stand_in, rules) in [(pause, timing), (sopp(target, op::s_endpgm, 0), values)] {
            let layout = Layout::new(program, target, self.tokens, &stand_in);
            if layout.faults.is_empty() {
                self.run(program, &layout, rules, false, report);
            }
        }
    }

    fn run(
        &self,
        program: &Program,
        layout: &Layout,
        rules: Rules,
        is_whole: bool,
        report: &mut Report,
    ) {
        let located = Located { subject: self, program, layout };
        let verdict = verify(&self.code(layout, rules), &[Entry::kernel(0, self.kernel)], &located);
        for Reported { offset, kind, mut diagnostic } in verdict.reported {
            if !is_whole && !diagnostic.is_error() {
                continue;
            }
            let origin = located.origin(offset);
            if diagnostic.rule == Some(Rule::RegisterBudget.name()) {
                let named = diagnostic.message.split('`').find_map(parse_register);
                if let Some((name, _)) =
                    named.and_then(|register| program.variable(origin, register))
                {
                    diagnostic.place = Some(name.span);
                }
            } else if diagnostic.rule == Some(Rule::Unportable.name()) && kind == "lds" {
                diagnostic.place = Some(self.settings.lds.map_or(self.origin.span, |it| it.1));
                diagnostic.notes.clear();
            }
            program.name_registers(&mut diagnostic, origin, self.tokens);
            report.add_as(diagnostic, kind.to_owned());
        }
        for stale in verdict.stale_kernargs {
            let help =
                "load the arguments before that, or use `arg_offset(x)` with a copy of the pointer";
            let mut error = Diagnostic::error(
                located.origin(stale.offset).span,
                "`kernarg` may have been overwritten before this load",
            )
            .with_note(located.place(stale.overwritten_at), "it is overwritten here")
            .with_help(help.to_owned());
            error.notes.extend(located.calls(stale.offset));
            report.add(error);
        }
    }

    /// Reports a breach of a rule by the header, unless the kernel allows the rule.
    fn raise(&self, rule: Rule, diagnostic: Diagnostic, report: &mut Report) {
        if let Some(breach) = self.origin.breach(rule, rule.level(), diagnostic) {
            report.add_as(breach, String::new());
        }
    }

    /// The declared counts must hold what is loaded at entry.
    pub(super) fn check_counts(&self, report: &mut Report) {
        for (given, bank) in [(self.settings.sgprs, Bank::Sgpr), (self.settings.vgprs, Bank::Vgpr)]
        {
            let loaded =
                self.kernel.header.entry_registers(self.id.target).into_iter().map(|it| it.1);
            let end = loaded
                .filter(|register| register.bank() == bank)
                .map(|register| register.end())
                .max();
            if let (Some((declared, span)), Some(end)) = (given, end)
                && declared < end.into()
            {
                let message = format!(
                    "the header declares {}, but a wave starts with {end} loaded",
                    counted(declared, bank)
                );
                let help =
                    "raise the count, or load fewer with `user_sgprs`, `group_ids` and `local_ids`";
                self.raise(
                    Rule::RegisterBudget,
                    Diagnostic::error(span, message).with_help(help.to_owned()),
                    report,
                );
            }
        }
    }

    pub(super) fn check_occupancy(&self, report: &mut Report) {
        if let Some((wanted, span)) = self.settings.occupancy
            && let Some(finding) = gcn_check::occupancy(self.id.target, self.kernel, wanted)
        {
            self.raise(
                finding.rule,
                Diagnostic::error(span, finding.message).with_help(finding.help),
                report,
            );
        }
    }
}

/// The global wave sync instructions have the bit too, but take no memory.
pub(super) fn needs_gds(instruction: &Instruction) -> bool {
    matches!(instruction.encoding(), Encoding::Ds)
        && instruction.flag(Field::Gds)
        && !instruction.opcode().name().starts_with("ds_gws")
}

/// The error for a GDS instruction in a format that has no field for the size of GDS.
pub(super) fn undeclarable_gds(span: Span, format: Format) -> Diagnostic {
    let help = "write `formats = [amdcl2]` or `[hsa_v2]`, or put it under `if format == amdcl2`";
    Diagnostic::error(span, format!("this uses GDS, which {format} cannot declare"))
        .with_help(help.to_owned())
}
