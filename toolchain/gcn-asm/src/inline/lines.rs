//! The table that leads the emulator from an instruction back to its line.

use gcn_object::Kernel;

use super::Context;
use super::layout::Layout;
use super::output::{Line, Watch};
use super::program::{ItemKind, Program};
use super::token::Span;
use crate::text;

/// The lines of one kernel's statements. Asking the compiler is slow, so its binaries share them.
pub(super) struct Lines<'a> {
    context: Context<'a>,
    pub(super) files: Vec<String>,
    /// By token: the index of the file, and the line.
    known: Vec<Option<[u32; 2]>>,
}

impl<'a> Lines<'a> {
    pub(super) fn new(context: Context<'a>) -> Self {
        Lines { context, files: Vec::new(), known: vec![None; context.tokens.kinds.len()] }
    }

    fn file(&mut self, name: &str) -> u32 {
        let index = self.files.iter().position(|file| file == name).unwrap_or_else(|| {
            self.files.push(name.to_owned());
            self.files.len() - 1
        });
        index as u32
    }

    fn place(&mut self, offset: usize, span: Span) -> [u32; 3] {
        let [file, line] = match self.known[span.first as usize] {
            Some(known) => known,
            None => {
                let unknown = || Line { file: "gcn_kernel!".to_owned(), number: 0 };
                let line = self.context.line(span).unwrap_or_else(unknown);
                let known = [self.file(&line.file), line.number];
                *self.known[span.first as usize].insert(known)
            }
        };
        [offset as u32, file, line]
    }

    /// The lines of a file's kernel, `written`, in the binary that has it as `built`.
    pub(super) fn of_text(
        &mut self,
        lines: &[text::Line],
        written: &Kernel,
        built: &Kernel,
    ) -> Vec<[u32; 3]> {
        // Conversion puts at most a prologue before the code.
        let (prologue, entry) = (built.code_size.saturating_sub(written.code_size), written.entry);
        let is_own =
            |line: &&text::Line| line.location.section == entry.section && line.location >= entry;
        let row = |line: &text::Line| {
            [
                (prologue + line.location.offset - entry.offset) as u32,
                self.file(&line.file),
                line.line,
            ]
        };
        lines.iter().filter(is_own).map(row).collect()
    }

    pub(super) fn of(&mut self, program: &Program, layout: &Layout) -> (Vec<[u32; 3]>, Vec<Watch>) {
        let (mut lines, mut watches) = (Vec::with_capacity(program.items.len()), Vec::new());
        let (mut items, mut offsets) = (&program.items[..], &layout.offsets[..]);
        while let ([item, later @ ..], [offset, after @ ..]) = (items, offsets) {
            (items, offsets) = (later, after);
            let span = item.origin.span;
            match item.kind {
                ItemKind::Instruction(..) | ItemKind::Inserted(_) => {
                    lines.push(self.place(*offset, span))
                }
                ItemKind::Watch(register) => {
                    let name = self.context.tokens.quote(span);
                    watches.push(Watch { place: self.place(*offset, span), name, register });
                }
                _ => {}
            }
        }
        (lines, watches)
    }
}
